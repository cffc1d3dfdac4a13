//! Linear and cubic curves, handed out one Bézier segment at a time.

use glam::Vec3;

use crate::error::total;
use crate::points::{append_spread, take_widths};
use crate::positions::Positions;
use crate::shape::MOST_APPENDED;
use crate::spline::cubic_bernstein;
use crate::variable::Counts;
use crate::{Class, Form, Shape, ShapeError, Spline, Variable};

#[derive(Debug)]
pub struct Curves {
    positions: Vec<[f32; 3]>,
    widths: Vec<f32>,
    width_class: Class,
    /// Boxed, so that curves are no larger than the other forms of a shape.
    layout: Box<Layout>,
}

#[derive(Debug, PartialEq)]
struct Layout {
    spline: Spline,
    periodic: bool,
    /// Whether a curve's segments meet end to end.
    joined: bool,
    segment_count: u32,
    lengths: Lengths,
}

/// A number of vertices and of segments.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Run {
    vertices: u32,
    segments: u32,
}

#[derive(Debug, PartialEq)]
enum Lengths {
    /// Every curve has this length.
    Equal(Run),
    /// What comes before each curve, and after the last.
    Starts(Vec<Run>),
}

/// One piece of a curve. Each pair of values is for its start and its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// Cubic Bézier points, evenly spaced if the curve is linear.
    pub control: [Vec3; 4],
    pub widths: [f32; 2],
    pub uniform: u32,
    pub varying: [u32; 2],
    /// The parameter along the whole curve.
    pub v: [f32; 2],
    /// The vertex-class elements that `Curves::vertex_weights` weights.
    pub vertices: [u32; 4],
    /// The segments that join this one.
    pub previous: Option<u32>,
    pub next: Option<u32>,
}

impl Shape {
    /// Curves of `counts` control vertices each.
    pub fn curves(
        spline: Spline,
        counts: &[u32],
        periodic: bool,
        mut variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        let vertex_count = total("number of curve vertices", counts)?;
        let run = |vertices: u32| {
            spline
                .segment_count(vertices as usize, periodic)
                .map(|count| Run { vertices, segments: count as u32 })
        };
        let (lengths, segment_count) = match counts {
            [first, rest @ ..] if rest.iter().all(|count| count == first) => {
                let each = run(*first)?;
                (Lengths::Equal(each), each.segments * counts.len() as u32)
            }
            _ => {
                let mut end = Run::default();
                let mut starts = vec![end];
                for &count in counts {
                    end =
                        Run { vertices: end.vertices + count, segments: end.segments + run(count)?.segments };
                    starts.push(end);
                }
                (Lengths::Starts(starts), end.segments)
            }
        };
        let varying = segment_count as usize + if periodic { 0 } else { counts.len() };
        let counts = Counts::new(counts.len(), varying, vertex_count);
        let positions = Positions::take(&mut variables, Some(vertex_count))?.into_points()?;
        let (width_class, widths) = take_widths(&mut variables, &counts)?;
        counts.fit(&mut variables)?;
        let joined = !matches!(spline, Spline::Cubic(basis) if !basis.is_continuous());
        let layout = Box::new(Layout { spline, periodic, joined, segment_count, lengths });
        Ok(Self::new(Form::Curves(Curves { positions, widths, width_class, layout }), variables))
    }
}

impl Layout {
    fn curve_count(&self) -> usize {
        match &self.lengths {
            Lengths::Equal(each) => (self.segment_count / each.segments) as usize,
            Lengths::Starts(starts) => starts.len() - 1,
        }
    }

    /// What comes before a curve.
    #[inline]
    fn start(&self, curve: usize) -> Run {
        match &self.lengths {
            Lengths::Equal(each) => {
                Run { vertices: curve as u32 * each.vertices, segments: curve as u32 * each.segments }
            }
            Lengths::Starts(starts) => starts[curve],
        }
    }

    fn append(&mut self, more: &Self) {
        if !matches!((&self.lengths, &more.lengths), (Lengths::Equal(a), Lengths::Equal(b)) if a == b) {
            let mut starts = match &mut self.lengths {
                Lengths::Starts(starts) => std::mem::take(starts),
                Lengths::Equal(_) => (0..=self.curve_count()).map(|curve| self.start(curve)).collect(),
            };
            let end = starts[starts.len() - 1];
            starts.extend((1..=more.curve_count()).map(|curve| more.start(curve)).map(|start| Run {
                vertices: end.vertices + start.vertices,
                segments: end.segments + start.segments,
            }));
            self.lengths = Lengths::Starts(starts);
        }
        self.segment_count += more.segment_count;
    }

    /// The curve that holds a segment, what comes before that curve, and its length.
    #[inline]
    fn locate(&self, segment: u32) -> (u32, Run, Run) {
        match &self.lengths {
            &Lengths::Equal(each) => {
                let curve = if each.segments == 1 { segment } else { segment / each.segments };
                (curve, self.start(curve as usize), each)
            }
            Lengths::Starts(starts) => {
                let curve = starts.partition_point(|start| start.segments <= segment) - 1;
                let (start, end) = (starts[curve], starts[curve + 1]);
                let length =
                    Run { vertices: end.vertices - start.vertices, segments: end.segments - start.segments };
                (curve as u32, start, length)
            }
        }
    }
}

impl Curves {
    pub fn segment_count(&self) -> usize {
        self.layout.segment_count as usize
    }

    // Most callers want one or two fields, and inlining drops the work for the rest.
    #[inline(always)]
    pub fn segment(&self, index: usize) -> Segment {
        let Layout { ref spline, periodic, joined, .. } = *self.layout;
        let index = index as u32;
        let (curve, start, length) = self.layout.locate(index);
        let along = index - start.segments;
        let linear = matches!(spline, Spline::Linear);

        let first_vertex = along * spline.step() as u32;
        let vertex = |offset: u32| {
            let vertex = first_vertex + if linear { offset.min(1) } else { offset };
            start.vertices + if vertex < length.vertices { vertex } else { vertex % length.vertices }
        };
        let vertices = [vertex(0), vertex(1), vertex(2), vertex(3)];
        let (is_first, is_last) = (along == 0, along + 1 == length.segments);
        let previous = if is_first { index + length.segments - 1 } else { index - 1 };
        let next = if is_last { start.segments } else { index + 1 };
        let varying = if periodic { [index, next] } else { [index + curve, index + curve + 1] };
        let widths = match self.width_class {
            Class::Constant => [self.widths[0]; 2],
            Class::Uniform => [self.widths[curve as usize]; 2],
            Class::Vertex => [self.vertex_width(vertices, 0.0), self.vertex_width(vertices, 1.0)],
            _ => [self.widths[varying[0] as usize], self.widths[varying[1] as usize]],
        };
        Segment {
            control: self.bezier_points(vertices),
            widths,
            uniform: curve,
            varying,
            v: [along as f32 / length.segments as f32, (along + 1) as f32 / length.segments as f32],
            vertices,
            previous: (joined && (periodic || !is_first)).then_some(previous),
            next: (joined && (periodic || !is_last)).then_some(next),
        }
    }

    fn vertex_width(&self, vertices: [u32; 4], t: f32) -> f32 {
        let terms = vertices.iter().zip(self.vertex_weights(t));
        terms.map(|(&vertex, weight)| weight * self.widths[vertex as usize]).sum::<f32>().abs()
    }

    #[inline(always)]
    fn bezier_points(&self, vertices: [u32; 4]) -> [Vec3; 4] {
        let point = |index: usize| Vec3::from(self.positions[vertices[index] as usize]);
        let (a, b, c, d) = (point(0), point(1), point(2), point(3));
        match &self.layout.spline {
            Spline::Linear => [a, a.lerp(b, 1.0 / 3.0), a.lerp(b, 2.0 / 3.0), b],
            Spline::Cubic(basis) if basis.is_bezier() => [a, b, c, d],
            Spline::Cubic(basis) => {
                let (a, b, c, d) = (a.as_dvec3(), b.as_dvec3(), c.as_dvec3(), d.as_dvec3());
                let mut control = [Vec3::ZERO; 4];
                for (index, row) in basis.to_bezier.iter().enumerate() {
                    control[index] = (a * row[0] + b * row[1] + c * row[2] + d * row[3]).as_vec3();
                }
                control
            }
        }
    }

    /// The weights of a segment's `vertices` at parameter `t` along it.
    #[inline]
    pub fn vertex_weights(&self, t: f32) -> [f32; 4] {
        let Spline::Cubic(basis) = &self.layout.spline else { return [1.0 - t, t, 0.0, 0.0] };
        let bernstein = cubic_bernstein(f64::from(t));
        [0, 1, 2, 3]
            .map(|vertex| (0..4).map(|row| bernstein[row] * basis.to_bezier[row][vertex]).sum::<f64>() as f32)
    }

    pub(crate) fn append(&mut self, more: &Self) -> bool {
        let per_curve = |curves: &Self| !curves.width_class.is_interpolated();
        if (self.layout.spline, self.layout.periodic) != (more.layout.spline, more.layout.periodic)
            || !(self.width_class == more.width_class || (per_curve(self) && per_curve(more)))
            || self.segment_count() + more.segment_count() > MOST_APPENDED
            || u32::try_from(self.positions.len() + more.positions.len()).is_err()
        {
            return false;
        }
        if !per_curve(self) {
            self.widths.extend_from_slice(&more.widths);
        } else if self.width_class != Class::Constant || self.widths != more.widths {
            append_spread(
                &mut self.widths,
                &more.widths,
                [self.layout.curve_count(), more.layout.curve_count()],
            );
            self.width_class = Class::Uniform;
        }
        self.positions.extend_from_slice(&more.positions);
        self.layout.append(&more.layout);
        true
    }

    pub(crate) fn same_topology(&self, other: &Self) -> bool {
        self.layout == other.layout
    }
}
