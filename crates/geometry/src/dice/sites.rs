//! A batch of points on one shape that are shaded or displaced together, in camera space.

use std::ops::Range;

use glam::Vec3;
use smallvec::SmallVec;
use tomales_math::Axis;
use tomales_math::planes::vectors;

use super::Dicer;
use crate::Vertices;

/// The evenly spaced parameters of the columns, or of the rows, of a lattice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Steps {
    pub first: f64,
    pub step: f64,
    pub count: u16,
}

impl Steps {
    #[inline]
    pub fn at(&self, index: u16) -> f64 {
        self.first + self.step * f64::from(index)
    }

    pub fn list(&self) -> SmallVec<[f64; 36]> {
        if self.count > 36 {
            return (0..self.count).map(|index| self.at(index)).collect();
        }
        SmallVec::from_buf_and_len(std::array::from_fn(|index| self.at(index as u16)), self.count.into())
    }
}

#[derive(Debug, Default)]
pub struct Sites {
    /// `normal` is the unit geometric normal. Tangents are by the parameters of each face.
    pub vertices: Vertices,
    /// Absent until displacement or the primitive's own normals set it.
    pub shading_normal: Option<[Vec<f32>; 3]>,
    /// The furthest that displacement asked to move a point.
    pub(super) furthest_move: f32,
    /// Of the deformation.
    pub(super) key: usize,
    pub(super) spans: Vec<Span>,
    /// Where each point is on its element, unless the spans are lattices.
    pub(super) parameters: Vec<[f64; 2]>,
    /// For points in [`Layout::Offset`], the signed step to each neighbour.
    pub(super) offsets: Vec<[f32; 2]>,
    /// Of a point cloud, in place of spans.
    pub(super) particles: Vec<u32>,
}

/// Consecutive points on one face, or on one segment of a curve.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub element: u32,
    pub start: u32,
    pub end: u32,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    /// Row by row.
    Lattice([Steps; 2]),
    /// Unrelated points, with no derivatives.
    Scattered,
    /// Unrelated points, then a neighbour of each in `u`, then one in `v`.
    Offset,
    /// Unrelated points on the first or second triangle of a polygon, whose parameters are the
    /// weights of its second and third vertices.
    Triangle(u8),
}

impl Span {
    pub fn points(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Sites {
    /// Empties the batch and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.vertices.clear();
        self.spans.clear();
        self.parameters.clear();
        self.offsets.clear();
        self.particles.clear();
        (self.shading_normal, self.furthest_move) = (None, 0.0);
    }

    pub fn len(&self) -> usize {
        self.vertices.position[0].len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        vectors(&self.vertices.position)
    }

    pub(super) fn push_span(&mut self, element: u32, count: usize, layout: Layout) {
        let start = self.spans.last().map_or(0, |span| span.end);
        self.spans.push(Span { element, start, end: start + count as u32, layout });
    }

    pub(super) fn push_lattice(&mut self, element: u32, steps: [Steps; 2]) {
        self.push_span(
            element,
            usize::from(steps[0].count) * usize::from(steps[1].count),
            Layout::Lattice(steps),
        );
    }

    /// A batch that has such points has no lattices.
    #[inline]
    pub(super) fn push_scattered(&mut self, element: u32, parameters: &[[f64; 2]], layout: Layout) {
        self.parameters.extend_from_slice(parameters);
        self.push_span(element, parameters.len(), layout);
    }

    /// Where each point of a span is on its element.
    pub(super) fn parameters_of(&self, span: &Span) -> Vec<[f64; 2]> {
        match span.layout {
            Layout::Lattice([us, vs]) => (0..vs.count)
                .flat_map(|row| (0..us.count).map(move |column| [us.at(column), vs.at(row)]))
                .collect(),
            _ => self.parameters[span.points()].to_vec(),
        }
    }
}

/// The slope at the first of three equally spaced values, to second order, so that derivatives
/// agree across the borders of grids.
fn slope_at_end(first: f32, second: f32, third: f32) -> f32 {
    2.0 * (second - first) - 0.5 * (third - first)
}

/// Differences between neighbours `pitch` apart in lines of `count`, starting at each of `starts`.
fn differences(
    values: &[f32],
    out: &mut [f32],
    pitch: usize,
    count: usize,
    starts: impl Iterator<Item = usize>,
) {
    let ahead = values.get(2 * pitch..).unwrap_or_default();
    for ((out, after), before) in out[pitch..].iter_mut().zip(ahead).zip(values) {
        *out = 0.5 * (after - before);
    }
    for first in starts {
        let last = first + (count - 1) * pitch;
        (out[first], out[last]) = if count == 2 {
            (values[last] - values[first], values[last] - values[first])
        } else {
            (
                slope_at_end(values[first], values[first + pitch], values[first + 2 * pitch]),
                -slope_at_end(values[last], values[last - pitch], values[last - 2 * pitch]),
            )
        };
    }
}

impl Dicer {
    /// Turns normals from `dPdu ^ dPdv` to the outside of the surface.
    pub(super) fn orient(&self, sites: &mut Sites) {
        if self.orientation() < 0.0 {
            sites.vertices.normal.iter_mut().flatten().for_each(|component| *component = -*component);
        }
    }

    /// Writes the derivative of `values` by the primitive's `u` or `v`.
    pub fn differentiate(&self, sites: &Sites, axis: Axis, values: &[f32], out: &mut [f32]) {
        out[..sites.particles.len()].fill(0.0);
        for span in &sites.spans {
            let (values, out) = (&values[span.points()], &mut out[span.points()]);
            match span.layout {
                Layout::Lattice(steps) => {
                    let [width, height] = steps.map(|steps| usize::from(steps.count));
                    match axis {
                        Axis::U => differences(values, out, 1, width, (0..values.len()).step_by(width)),
                        Axis::V => differences(values, out, width, height, 0..width),
                    }
                    let per_step = 1.0 / (steps[axis as usize].step as f32 * self.extent(span, axis));
                    out.iter_mut().for_each(|difference| *difference *= per_step);
                }
                Layout::Offset => {
                    let count = values.len() / 3;
                    for (index, offsets) in sites.offsets[span.points()][..count].iter().enumerate() {
                        let slope = (values[index + count * (1 + axis as usize)] - values[index])
                            / offsets[axis as usize];
                        (0..3).for_each(|copy| out[index + copy * count] = slope);
                    }
                }
                Layout::Scattered | Layout::Triangle(_) => out.fill(0.0),
            }
        }
    }

    /// Writes `du` or `dv`: the change of the primitive's parameter from one point to the next.
    pub fn spacing(&self, sites: &Sites, axis: Axis, out: &mut [f32]) {
        out[..sites.len()].fill(1.0);
        for span in &sites.spans {
            let out = &mut out[span.points()];
            match span.layout {
                Layout::Lattice(steps) => {
                    out.fill(steps[axis as usize].step as f32 * self.extent(span, axis))
                }
                Layout::Offset => {
                    let offsets = sites.offsets[span.points()].iter();
                    out.iter_mut()
                        .zip(offsets)
                        .for_each(|(out, offsets)| *out = offsets[axis as usize].abs());
                }
                Layout::Scattered | Layout::Triangle(_) => {}
            }
        }
    }

    /// Writes one component of `dPdu` or `dPdv`, before displacement. Needs `wants_tangents`.
    pub fn tangent(&self, sites: &Sites, axis: Axis, component: usize, out: &mut [f32]) {
        let tangents = if axis == Axis::U { &sites.vertices.u_tangent } else { &sites.vertices.v_tangent };
        out[..sites.len()].copy_from_slice(&tangents[component]);
        for span in &sites.spans {
            let per_extent = 1.0 / self.extent(span, axis);
            out[span.points()].iter_mut().for_each(|value| *value *= per_extent);
        }
    }
}
