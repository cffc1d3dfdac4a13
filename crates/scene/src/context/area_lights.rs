//! Lights that rays shadow, and the surfaces of area lights.

use std::sync::Arc;

use glam::{DMat4, DVec2, DVec3};
use tomales_diagnostics::Diagnostic;
use tomales_geometry::{Class, Corners, Face, Form, Shape, Trim};
use tomales_shading::{Casting, Emitter};

use super::Context;
use crate::Object;
use crate::ri::{Origin, Value};

const DEFAULT_SAMPLES: usize = 16;

/// A curved shape is cut into about this many quadrilaterals, and each face into at least one.
const QUADRILATERALS: usize = 1024;

impl Context<'_> {
    /// How a light that is made now will be run. An area light has shadows unless they are switched off.
    pub(super) fn casting(&mut self, is_area: bool, origin: &dyn Origin) -> Casting {
        let settings = &self.state.settings;
        let shadows = settings.get("light:shadows").and_then(Value::flag).unwrap_or(is_area);
        let samples = settings.get("light:nsamples").and_then(Value::float).map(|count| count as usize);
        if is_area && samples > Some(Emitter::MOST_SAMPLES) {
            let message = format!("an area light takes at most {} samples", Emitter::MOST_SAMPLES);
            self.settle(Err(Diagnostic::warning(message)), origin);
        }
        Casting {
            shadows,
            emitter: is_area.then(|| Arc::new(Emitter::new(samples.unwrap_or(DEFAULT_SAMPLES)))),
        }
    }

    /// Makes an object part of the area light that is being defined, if there is one. A procedural's
    /// contents come too late for that.
    pub(super) fn add_to_area_light(&mut self, object: &mut Object) {
        let Some(emitter) = self.state.area_light.as_ref().filter(|_| self.lineage.depth == 0) else {
            return;
        };
        let Some(shape) = object.content.shapes().first() else { return };
        let add = |face: Face, corners: Corners, cuts: usize, trim: Option<&Trim>| {
            let face = face.transformed(&object.placement.to_camera);
            let given = given_normal(shape, &corners, &object.placement.to_camera);
            emitter.extend(triangles(&face, &corners, cuts, trim).map(|[a, b, c]| {
                let is_reversed =
                    given.map_or(object.reversed, |normal| (b - a).cross(c - a).dot(normal) < 0.0);
                if is_reversed { [a, c, b] } else { [a, b, c] }.map(|corner| corner.as_vec3())
            }));
        };
        match &shape.form {
            Form::Mesh(mesh) => (0..mesh.face_count()).map(|face| mesh.corners(face)).for_each(|corners| {
                let positions =
                    corners.varying.map(|vertex| mesh.positions[vertex as usize].map(f64::from).into());
                add(Face::Bilinear(positions), corners, 1, None)
            }),
            Form::Surface(surface) => {
                for index in 0..surface.face_count() {
                    let face = surface.face(index);
                    let is_plain = is_parallelogram(&face) && surface.trim().is_none();
                    let cuts = if is_plain {
                        1
                    } else {
                        1 << (QUADRILATERALS / surface.face_count()).max(1).isqrt().ilog2()
                    };
                    add(face, surface.corners(index), cuts, surface.trim());
                }
            }
            _ => return,
        }
        // It would shadow its own light, unless that is emitted from it.
        if object.attributes.emission.is_none() {
            Arc::make_mut(&mut object.attributes).rays.visible_to_transmission = false;
        }
    }
}

fn is_parallelogram(face: &Face) -> bool {
    matches!(*face, Face::Bilinear([a, b, c, d]) if (a + d).distance(b + c) <= 1e-6 * a.distance(d))
}

/// The shape's own normal on a face, in camera space. It says which side is out, whatever the winding.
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
fn triangles<'a>(
    face: &'a Face,
    corners: &Corners,
    cuts: usize,
    trim: Option<&'a Trim>,
) -> impl Iterator<Item = [DVec3; 3]> + 'a {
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
