//! Primitive variables at the points of a batch, in camera space.
//!
//! Interpolation is in double precision, so two faces give a shared point the same bits.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{DMat3, DVec3, Mat3, Mat4, Vec2};
use tomales_math::Axis;

use super::facets::TRIANGLE_CORNERS;
use super::sites::{Layout, Span};
use super::{Dicer, POSITIONS, Sites};
use crate::{Class, Corners, Form, Type, Variable, Vertices};

impl Dicer {
    /// The elements of each class at the corners of a span's face, or at the ends of its segment.
    #[inline]
    fn corners(&self, span: &Span) -> Corners {
        let element = span.element as usize;
        match &self.shape().form {
            Form::Surface(surface) => surface.corners(element),
            Form::Mesh(mesh) if matches!(span.layout, Layout::Triangle(_)) => mesh.corners(element),
            Form::Mesh(mesh) => {
                let Corners { uniform, varying, face_varying, uv } = mesh.corners(element);
                let order = self.needle_order(span.element).unwrap_or([0, 1, 2, 3]);
                let [varying, face_varying] =
                    [varying, face_varying].map(|elements| order.map(|corner| elements[corner]));
                Corners { uniform, varying, face_varying, uv: order.map(|corner| uv[corner]) }
            }
            Form::Curves(curves) => {
                let segment = curves.segment(element);
                let ([start, end], [from, to]) = (segment.varying, segment.v);
                let varying = [start, start, end, end];
                let uv = [[0.0, from], [1.0, from], [0.0, to], [1.0, to]];
                Corners { uniform: segment.uniform, varying, face_varying: varying, uv }
            }
            Form::Points(_) => unreachable!("points have no spans"),
        }
    }

    /// How much of the primitive's own parameter a span's element covers.
    pub(super) fn extent(&self, span: &Span, axis: Axis) -> f32 {
        let uv = self.corners(span).uv.map(Vec2::from);
        let extent = uv[0].distance(uv[1 + axis as usize]);
        if extent > 0.0 { extent } else { 1.0 }
    }

    /// Writes `value(u, v)`, which must be bilinear in the primitive's parameters.
    pub fn parametric(&self, sites: &Sites, value: impl Fn(f32, f32) -> f32, out: &mut [f32]) {
        out[..sites.particles.len()].fill(value(0.0, 0.0));
        for span in &sites.spans {
            let corners = self.corners(span).uv.map(|[u, v]| value(u, v));
            dispatch!(Level::new(), simd => bilinear(simd, sites, span, corners, out));
        }
    }

    /// An element of a string variable at one point.
    pub fn string(&self, sites: &Sites, variable: usize, element: usize, point: usize) -> &str {
        let variable = &self.shape().variables[variable];
        let span = sites.spans.get(sites.spans.partition_point(|span| span.end as usize <= point));
        let owner = match (variable.class, span) {
            (Class::Uniform, Some(span)) => self.corners(span).uniform as usize,
            _ => 0,
        };
        variable.strings.get(owner * variable.array_length + element).map_or("", |text| text)
    }

    /// Writes a plane of `out`, `stride` floats apart, for each float of a numeric variable.
    /// A homogeneous point comes out as an ordinary one.
    pub fn variable(&self, sites: &Sites, index: usize, stride: usize, out: &mut [f32]) {
        // The keys of a deformation may list their variables in different orders.
        let named = &self.shape().variables[index];
        let alike = |other: &&Variable| other.name == named.name;
        let variable = self.keys[sites.key].variables.iter().find(alike).unwrap_or(named);
        if let Form::Points(points) = &self.keys[sites.key].form
            && !points.colors.is_empty()
            && &*named.name == "Cs"
        {
            let colors = sites.particles.iter().filter_map(|&particle| points.color(particle as usize));
            for (point, color) in colors.enumerate() {
                [out[point], out[stride + point], out[2 * stride + point]] = color.to_array();
            }
            return;
        }
        let interpolate = |out: &mut [f32]| dispatch!(Level::new(), simd => interpolate(simd, self, sites, variable, stride, out));
        if variable.kind == Type::HPoint {
            let mut weighted = vec![0.0; variable.width() * stride];
            interpolate(&mut weighted);
            for (out, weighted) in out.chunks_mut(3 * stride).zip(weighted.chunks(4 * stride)) {
                let (points, weights) = weighted.split_at(3 * stride);
                out.iter_mut()
                    .zip(points)
                    .zip(weights.iter().cycle())
                    .for_each(|((out, at), weight)| *out = at / weight);
            }
        } else {
            interpolate(out);
        }
        self.transform(variable.kind, sites.len(), stride, out);
    }

    /// Fills a span from the weights of the element's own basis, if it has one.
    fn by_vertex(
        &self,
        sites: &Sites,
        span: &Span,
        variable: &Variable,
        stride: usize,
        out: &mut [f32],
    ) -> bool {
        let width = variable.width();
        match &self.shape().form {
            Form::Surface(surface) => {
                let parameters = sites.parameters_of(span);
                for first in (0..width).step_by(3) {
                    let value = |vertex: usize| {
                        let at =
                            |offset: usize| variable.floats[vertex * width + (first + offset).min(width - 1)];
                        DVec3::new(at(0).into(), at(1).into(), at(2).into())
                    };
                    let Some(field) = surface.vertex_field(span.element as usize, &value) else {
                        return false;
                    };
                    let mut values = Vertices::default();
                    parameters
                        .chunks(128)
                        .for_each(|chunk| field.evaluate_points(chunk, POSITIONS, &mut values));
                    for (plane, values) in out.chunks_mut(stride).skip(first).zip(&values.position) {
                        plane[span.points()].copy_from_slice(values);
                    }
                }
                true
            }
            Form::Curves(curves) => {
                let vertices = curves.segment(span.element as usize).vertices;
                for (point, [_, v]) in span.points().zip(sites.parameters_of(span)) {
                    let weights = curves.vertex_weights(v as f32);
                    for (component, plane) in out.chunks_mut(stride).enumerate() {
                        let values =
                            vertices.map(|vertex| variable.floats[vertex as usize * width + component]);
                        plane[point] = values.iter().zip(weights).map(|(value, weight)| value * weight).sum();
                    }
                }
                true
            }
            Form::Mesh(_) | Form::Points(_) => false,
        }
    }

    /// Carries geometric values from object space to camera space.
    fn transform(&self, kind: Type, count: usize, stride: usize, planes: &mut [f32]) {
        let linear = DMat3::from_mat4(self.to_camera);
        let matrix = match kind {
            Type::Point | Type::HPoint => self.to_camera.as_mat4(),
            Type::Vector => Mat4::from_mat3(linear.as_mat3()),
            Type::Normal => Mat4::from_mat3(normal_transform(linear)),
            Type::Float | Type::Color | Type::Matrix | Type::String => return,
        };
        for element in planes.chunks_exact_mut(3 * stride) {
            dispatch!(Level::new(), simd => transform(simd, &matrix, count, stride, element));
        }
    }
}

/// The inverse transpose, or what is left of it where a transform flattens space.
pub(super) fn normal_transform(linear: DMat3) -> Mat3 {
    let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis];
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let determinant = linear.determinant();
    (if determinant.abs() > 1e-60 { cofactors / determinant } else { cofactors }).as_mat3()
}

#[simd]
fn transform<S: Simd>(_: S, matrix: &Mat4, count: usize, stride: usize, planes: &mut [f32]) {
    let (xs, rest) = planes.split_at_mut(stride);
    let (ys, zs) = rest.split_at_mut(stride);
    let rows = matrix.transpose().to_cols_array_2d();
    for ((x, y), z) in xs[..count].iter_mut().zip(ys).zip(zs) {
        let along = |row: [f32; 4]| row[0] * *x + row[1] * *y + row[2] * *z + row[3];
        (*x, *y, *z) = (along(rows[0]), along(rows[1]), along(rows[2]));
    }
}

#[simd]
fn interpolate<S: Simd>(
    simd: S,
    dicer: &Dicer,
    sites: &Sites,
    variable: &Variable,
    stride: usize,
    out: &mut [f32],
) {
    let (width, class) = (variable.width(), variable.class);
    let value = |element: u32, component: usize| variable.floats[element as usize * width + component];
    let shared = !class.is_interpolated();
    for (component, plane) in out.chunks_mut(stride).enumerate() {
        for (out, &particle) in plane.iter_mut().zip(&sites.particles) {
            *out = value(if shared { 0 } else { particle }, component);
        }
    }
    for span in &sites.spans {
        let own_basis = class == Class::Vertex && !matches!(span.layout, Layout::Triangle(_));
        if own_basis && dicer.by_vertex(sites, span, variable, stride, out) {
            continue;
        }
        let corners = dicer.corners(span);
        let elements = match class {
            Class::Constant => [0; 4],
            Class::Uniform => [corners.uniform; 4],
            Class::Varying | Class::Vertex => corners.varying,
            Class::FaceVarying | Class::FaceVertex => corners.face_varying,
        };
        for component in 0..width {
            let [a, b, c, d] = elements;
            let corners =
                [value(a, component), value(b, component), value(c, component), value(d, component)];
            bilinear(simd, sites, span, corners, &mut out[component * stride..]);
        }
    }
}

#[inline(always)]
fn bilinear<S: Simd>(_: S, sites: &Sites, span: &Span, corners: [f32; 4], plane: &mut [f32]) {
    let out = &mut plane[span.points()];
    let [a, b, c, d] = [corners[0], corners[1], corners[2], corners[3]].map(f64::from);
    let at = |u: f64, v: f64| ((1.0 - u) * ((1.0 - v) * a + v * c) + u * ((1.0 - v) * b + v * d)) as f32;
    match span.layout {
        Layout::Lattice([us, vs]) => {
            for (row, out) in out.chunks_exact_mut(us.count.into()).enumerate() {
                let v = vs.at(row as u16);
                out.iter_mut().enumerate().for_each(|(column, out)| *out = at(us.at(column as u16), v));
            }
        }
        Layout::Triangle(half) => {
            let [first, second, third] = TRIANGLE_CORNERS[usize::from(half)];
            let (first, second, third) = ([a, b, c, d][first], [a, b, c, d][second], [a, b, c, d][third]);
            for (index, &[u, v]) in sites.parameters[span.points()].iter().enumerate() {
                out[index] = ((1.0 - u - v) * first + u * second + v * third) as f32;
            }
        }
        Layout::Scattered | Layout::Offset => {
            out.iter_mut().zip(&sites.parameters[span.points()]).for_each(|(out, &[u, v])| *out = at(u, v));
        }
    }
}
