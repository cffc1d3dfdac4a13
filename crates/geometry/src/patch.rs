//! Patches and patch meshes, and the grid of Bézier faces that they share with NURBS.

use glam::{DVec3, DVec4};

use crate::face::net::{Control, de_casteljau};
use crate::positions::Positions;
use crate::variable::Counts;
use crate::{Corners, Face, Form, MAX_ORDER, Net, Shape, ShapeError, Spline, Surface, Trim, Variable};

/// One direction of a patch mesh.
#[derive(Clone, Copy, Debug)]
pub struct PatchAxis {
    pub spline: Spline,
    /// The number of control vertices.
    pub count: usize,
    pub periodic: bool,
}

impl Shape {
    pub fn patch(u: Spline, v: Spline, variables: Vec<Variable>) -> Result<Self, ShapeError> {
        let axis = |spline: Spline| PatchAxis { spline, count: spline.order(), periodic: false };
        Self::patch_mesh(axis(u), axis(v), variables)
    }

    pub fn patch_mesh(u: PatchAxis, v: PatchAxis, mut variables: Vec<Variable>) -> Result<Self, ShapeError> {
        let segments =
            [u.spline.segment_count(u.count, u.periodic)?, v.spline.segment_count(v.count, v.periodic)?];
        let positions = Positions::take(&mut variables, Some(u.count.saturating_mul(v.count)))?;
        let axes = [Axis::uniform(&u, segments[0]), Axis::uniform(&v, segments[1])];
        let varying = axes[0].varying_count * axes[1].varying_count;
        Counts::new(segments[0] * segments[1], varying, u.count * v.count).fit(&mut variables)?;
        let grid = PatchGrid { axes, positions, trim: None };
        grid.require_no_pole()?;
        Ok(Self::new(Form::Surface(Box::new(grid)), variables))
    }
}

/// One polynomial piece of an axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub first_vertex: u32,
    /// Which uniform element it has, along this axis.
    pub segment: u32,
    pub varying: [u32; 2],
    /// Its part of the whole axis, which runs from 0 to 1.
    pub range: [f32; 2],
}

#[derive(Debug)]
pub(crate) struct Axis {
    pub order: usize,
    pub vertex_count: usize,
    pub segment_count: usize,
    pub varying_count: usize,
    pub spans: Vec<Span>,
    /// Square matrices that make Bézier points of control vertices: one for each span, one for all, or none.
    pub to_bezier: Vec<f64>,
}

impl Axis {
    fn uniform(axis: &PatchAxis, segment_count: usize) -> Self {
        let varying_count = segment_count + usize::from(!axis.periodic);
        let spans = (0..segment_count).map(|segment| Span {
            first_vertex: (segment * axis.spline.step()) as u32,
            segment: segment as u32,
            varying: [segment, (segment + 1) % varying_count].map(|index| index as u32),
            range: [segment, segment + 1].map(|end| end as f32 / segment_count as f32),
        });
        let to_bezier = match axis.spline {
            Spline::Cubic(basis) if !basis.is_bezier() => basis.to_bezier.as_flattened().to_vec(),
            _ => Vec::new(),
        };
        let (order, vertex_count) = (axis.spline.order(), axis.count);
        Self { order, vertex_count, segment_count, varying_count, spans: spans.collect(), to_bezier }
    }

    /// A span's control vertex, wrapped round the end of a periodic axis.
    #[inline]
    fn vertex(&self, span: usize, offset: usize) -> usize {
        let index = self.spans[span].first_vertex as usize + offset;
        if index < self.vertex_count { index } else { index % self.vertex_count }
    }

    /// Converts, in place, the curves whose points lie `stride` apart in `control`.
    pub fn convert(&self, span: usize, control: &mut [DVec4], stride: usize) {
        if self.to_bezier.is_empty() {
            return;
        }
        let size = self.order * self.order;
        let matrix = &self.to_bezier[if self.to_bezier.len() == size { 0 } else { span * size }..][..size];
        // The same call, but with a constant order the loops unroll.
        match self.order {
            4 => multiply::<4>(4, matrix, control, stride),
            order => multiply::<MAX_ORDER>(order, matrix, control, stride),
        }
    }
}

/// Multiplies each curve of `order` points, `stride` apart, by a square matrix.
#[inline(always)]
fn multiply<const CAPACITY: usize>(order: usize, matrix: &[f64], control: &mut [DVec4], stride: usize) {
    let matrix = &matrix[..order * order];
    let mut curve = [DVec4::ZERO; CAPACITY];
    for block in control.chunks_exact_mut(stride * order) {
        for first in 0..stride {
            for index in 0..order {
                curve[index] = block[first + index * stride];
            }
            for row in 0..order {
                let mut sum = DVec4::ZERO;
                for column in 0..order {
                    sum += curve[column] * matrix[row * order + column];
                }
                block[first + row * stride] = sum;
            }
        }
    }
}

#[derive(Debug)]
pub(crate) struct PatchGrid {
    pub axes: [Axis; 2],
    pub positions: Positions,
    pub trim: Option<Box<Trim>>,
}

impl PatchGrid {
    /// Refuses a face whose weight is seen to change sign: it runs through infinity, and would split for ever.
    /// Negative control weights alone are fine, as in arcs of more than half a turn, and a trim may cut a pole away.
    pub fn require_no_pole(&self) -> Result<(), ShapeError> {
        let Positions::Homogeneous(points) = &self.positions else { return Ok(()) };
        if self.trim.is_some() || points.iter().all(|point| point[3] >= 0.0) {
            return Ok(());
        }
        let probes = [0.0, 0.25, 0.5, 0.75, 1.0];
        let changes_sign = |face: usize| {
            let control = self.bezier_points(face, |vertex| self.positions.homogeneous(vertex));
            let weights = probes.map(|u| {
                let rows = control.chunks(self.axes[0].order);
                let column: Control = rows.map(|row| de_casteljau(Control::from_slice(row), u)).collect();
                probes.map(|v| de_casteljau(column.clone(), v).w)
            });
            let weights = weights.as_flattened();
            weights.iter().any(|&weight| weight < -1e-6) && weights.iter().any(|&weight| weight > 1e-6)
        };
        if (0..self.face_count()).any(changes_sign) {
            let cause =
                "the weight of \"Pw\" changes sign within the patch, which then runs through infinity";
            return Err(ShapeError::Invalid(cause.into()));
        }
        Ok(())
    }

    /// A face's span along each axis.
    fn spans(&self, face: usize) -> [usize; 2] {
        let columns = self.axes[0].spans.len();
        [face % columns, face / columns]
    }

    fn bezier_points(&self, face: usize, vertex: impl Fn(usize) -> DVec4) -> Control {
        let ([u, v], [u_span, v_span]) = (&self.axes, self.spans(face));
        let mut control = Control::new();
        for row in 0..v.order {
            let first = v.vertex(v_span, row) * u.vertex_count;
            control.extend((0..u.order).map(|column| vertex(first + u.vertex(u_span, column))));
        }
        u.convert(u_span, &mut control, 1);
        v.convert(v_span, &mut control, u.order);
        control
    }

    fn face_of(&self, control: Control) -> Face {
        let orders = [self.axes[0].order, self.axes[1].order];
        let rational = matches!(self.positions, Positions::Homogeneous(_));
        if orders == [2, 2] && !rational {
            return Face::Bilinear([0, 1, 2, 3].map(|corner| control[corner].truncate()));
        }
        let mut net = Net { rational, ..Net::bezier(orders, control) };
        if !rational {
            // Not every basis sums to one: Hermite's does not.
            net.control.iter_mut().for_each(|point| point.w = 1.0);
        }
        Face::Net(net)
    }
}

impl Surface for PatchGrid {
    fn face_count(&self) -> usize {
        self.axes[0].spans.len() * self.axes[1].spans.len()
    }

    fn face(&self, index: usize) -> Face {
        let mut control = self.bezier_points(index, |vertex| self.positions.homogeneous(vertex));
        if let Positions::Heights(_) = self.positions {
            let spans = self.spans(index);
            let parameter = |axis: usize, offset: usize| {
                let [start, end] = self.axes[axis].spans[spans[axis]].range.map(f64::from);
                start + (end - start) * offset as f64 / (self.axes[axis].order - 1).max(1) as f64
            };
            let columns = self.axes[0].order;
            for (offset, point) in control.iter_mut().enumerate() {
                (point.x, point.y) = (parameter(0, offset % columns), parameter(1, offset / columns));
            }
        }
        self.face_of(control)
    }

    fn corners(&self, index: usize) -> Corners {
        let spans = self.spans(index);
        let [u, v] = [0, 1].map(|axis| &self.axes[axis].spans[spans[axis]]);
        let row_length = self.axes[0].varying_count as u32;
        let varying = [0, 1, 2, 3].map(|corner| v.varying[corner / 2] * row_length + u.varying[corner % 2]);
        Corners {
            uniform: v.segment * self.axes[0].segment_count as u32 + u.segment,
            varying,
            face_varying: varying,
            uv: [0, 1, 2, 3].map(|corner| [u.range[corner % 2], v.range[corner / 2]]),
        }
    }

    fn vertex_field(&self, index: usize, value: &dyn Fn(usize) -> DVec3) -> Option<Face> {
        let weighted = |vertex: usize| value(vertex).extend(1.0) * self.positions.homogeneous(vertex).w;
        Some(self.face_of(self.bezier_points(index, weighted)))
    }

    fn trim(&self) -> Option<&Trim> {
        self.trim.as_deref()
    }
}
