//! A fixed, rough cutting of a shape into triangles, over which an area light spreads its samples.
//!
//! Unlike dicing it needs no camera, so it can be done while a scene is read.

use glam::{DMat4, DVec2, DVec3};

use crate::{Class, Corners, Face, Form, Shape, Surface, Trim};

/// A curved shape is cut into about this many quadrilaterals, and each face into at least one.
const QUADRILATERALS: usize = 1024;

pub struct RoughTriangle {
    pub corners: [DVec3; 3],
    /// Whether `(b - a) ^ (c - a)` points away from the shape's own normals, if it has any.
    pub is_against_normals: Option<bool>,
}

impl Shape {
    /// In camera space. Curves and points have none.
    pub fn rough_triangles<'a>(&'a self, to_camera: &'a DMat4) -> impl Iterator<Item = RoughTriangle> + 'a {
        let (face_count, trim) = match &self.form {
            Form::Mesh(mesh) => (mesh.face_count(), None),
            Form::Surface(surface) => (surface.face_count(), surface.trim()),
            Form::Curves(_) | Form::Points(_) => (0, None),
        };
        (0..face_count).filter_map(|index| self.rough_face(index)).flat_map(move |(face, corners, cuts)| {
            let given = given_normal(self, &corners, to_camera);
            triangles(face.transformed(to_camera), corners, cuts, trim).map(move |corners @ [a, b, c]| {
                RoughTriangle {
                    corners,
                    is_against_normals: given.map(|normal| (b - a).cross(c - a).dot(normal) < 0.0),
                }
            })
        })
    }

    /// A face, and into how many parts each of its sides is cut.
    fn rough_face(&self, index: usize) -> Option<(Face, Corners, usize)> {
        match &self.form {
            Form::Mesh(mesh) => Some((mesh.face(index), mesh.corners(index), 1)),
            Form::Surface(surface) => {
                let face = surface.face(index);
                let is_plain = is_parallelogram(&face) && surface.trim().is_none();
                let parts = if is_plain { 1 } else { (QUADRILATERALS / surface.face_count()).max(1) };
                Some((face, surface.corners(index), 1 << parts.isqrt().ilog2()))
            }
            Form::Curves(_) | Form::Points(_) => None,
        }
    }
}

fn is_parallelogram(face: &Face) -> bool {
    matches!(*face, Face::Bilinear([a, b, c, d]) if (a + d).distance(b + c) <= 1e-6 * a.distance(d))
}

/// The shape's own normal on a face, in camera space.
fn given_normal(shape: &Shape, corners: &Corners, to_camera: &DMat4) -> Option<DVec3> {
    let normals = shape.normals()?;
    let index = match (normals.class, &shape.form) {
        (Class::Constant, _) => 0,
        (Class::Uniform, _) => corners.uniform,
        (Class::Varying, _) | (Class::Vertex, Form::Mesh(_)) => corners.varying[0],
        (Class::FaceVarying, _) => corners.face_varying[0],
        _ => return None,
    };
    let normal = glam::Vec3::from_slice(normals.element(index as usize)).as_dvec3();
    Some(to_camera.try_inverse()?.transpose().transform_vector3(normal))
}

/// Two triangles for each of `cuts` x `cuts` parts of a face that its trim keeps. `cuts` is a power
/// of two. They come in Z order, so that samples which are spread along the list are spread over the face.
fn triangles(
    face: Face,
    corners: Corners,
    cuts: usize,
    trim: Option<&Trim>,
) -> impl Iterator<Item = [DVec3; 3]> {
    let [first, .., last] = corners.uv.map(|uv| DVec2::from(uv.map(f64::from)));
    let step = 1.0 / cuts as f64;
    let even_bits =
        move |part: usize| (0..cuts.ilog2()).map(|bit| (part >> (2 * bit) & 1) << bit).sum::<usize>() as f64;
    let starts = (0..cuts * cuts).map(move |part| DVec2::new(even_bits(part), even_bits(part >> 1)) * step);
    let is_kept = move |start: &DVec2| {
        let middle = (first + (last - first) * (start + step / 2.0)).as_vec2();
        trim.is_none_or(|trim| trim.keeps(middle.x, middle.y))
    };
    starts.filter(is_kept).flat_map(move |start| {
        let offsets = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
        let [a, b, c, d] = offsets.map(|offset| start + offset * step).map(|at| face.point(at.x, at.y));
        [[a, b, d], [a, d, c]]
    })
}
