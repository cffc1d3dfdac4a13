//! A camera that frames a bare model, and lights that show its shape.

use std::rc::Rc;

use glam::{DMat3, DMat4, DVec2, DVec3, Vec3, Vec3Swizzles};
use tomales_scene::ri::{Handle, Request};

use super::{Material, Model};
use crate::script::{List, Script};

const SIZE: [f32; 2] = [1280.0, 960.0];
/// From the model to the eye, where x is to the model's right, y is up and z is its front.
const VIEW: DVec3 = DVec3::new(0.5, 0.42, 1.0);
/// The same for a survey, which is seen from higher up.
const AERIAL_VIEW: DVec3 = DVec3::new(0.35, 0.85, 1.0);
/// The eye's distance, in radii of the model.
const DISTANCE: f64 = 4.0;
const MARGIN: f64 = 1.08;
/// A model of more points than this is framed by a sample of them.
const MOST_POINTS: usize = 1 << 21;

/// Where each light is in camera space, and its colour: a warm key, a cool fill, and a rim.
const LIGHTS: [([f32; 3], [f32; 3]); 3] = [
    ([-0.6, 0.75, -0.65], [0.78, 0.74, 0.68]),
    ([0.9, 0.1, -0.45], [0.17, 0.2, 0.25]),
    ([0.35, 0.6, 0.8], [0.3, 0.3, 0.3]),
];
const AMBIENT: f32 = 0.2;
const CLAY: Vec3 = Vec3::new(0.62, 0.6, 0.57);

/// `None` if the model is too large for single precision.
pub fn around(mut model: Model) -> Option<Script> {
    let mut script = Script::default();
    script.push(Request::Format { width: SIZE[0], height: SIZE[1], pixel_aspect: Some(1.0) });
    script.push(Request::PixelSamples { x: 4.0, y: 4.0 });
    script.push(Request::Option {
        name: "display".into(),
        parameters: List::default().integer("srgb", 1).done(),
    });
    camera(&model, &mut script)?;
    script.push(Request::WorldBegin);
    script.push(Request::ShadingInterpolation { kind: "smooth".into() });
    lights(&mut script);
    for part in model.parts.iter_mut().filter(|part| part.material.is_none()) {
        let has_colors = part.mesh.colors.is_some() || part.mesh.packed_colors.is_some();
        let plain = if has_colors {
            Material { roughness: 0.8, ..Material::default() }
        } else {
            Material { color: CLAY, ..Material::default() }
        };
        part.material = Some(Rc::new(plain));
    }
    model.write("model", &mut script);
    script.push(Request::WorldEnd);
    Some(script)
}

fn lights(script: &mut Script) {
    script.0.extend([Request::TransformBegin, Request::CoordSysTransform { name: "camera".into() }]);
    let mut light = |name: &str, number: usize, list: &mut List| {
        let handle_and_parameters = (Handle::Number(number as i32), list.done());
        script.push(Request::LightSource { name: name.into(), handle_and_parameters });
    };
    for (number, (from, color)) in LIGHTS.into_iter().enumerate() {
        let mut list = List::default();
        light(
            "distantlight",
            number,
            list.floats("point from", from).floats("point to", [0.0; 3]).color("lightcolor", color.into()),
        );
    }
    light("ambientlight", LIGHTS.len(), List::default().float("intensity", AMBIENT));
    script.push(Request::TransformEnd);
}

impl Model {
    /// Points of the model that stand for all.
    fn points(&self) -> impl Iterator<Item = DVec3> {
        let all: usize = self.parts.iter().map(|part| part.mesh.points().len() * part.placements.len()).sum();
        self.parts.iter().flat_map(move |part| {
            let points = part.mesh.points();
            // A part of few points may still be large, so all of those count.
            let points = points.iter().step_by(all.div_ceil(MOST_POINTS).min(points.len().div_ceil(64)));
            let placed = move |placement: &DMat4| {
                let placement = *placement;
                points.clone().map(move |&point| placement.transform_point3(Vec3::from(point).as_dvec3()))
            };
            part.placements.iter().flat_map(placed)
        })
    }
}

fn extent(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    points.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], point| [min.min(point), max.max(point)])
}

fn camera(model: &Model, script: &mut Script) -> Option<()> {
    let [min, max] = extent(model.points());
    let (centre, size) = (min.midpoint(max), max - min);
    let radius = Some(0.5 * size.length()).filter(|&radius| radius > 0.0).unwrap_or(1.0);
    if !size.is_finite() || centre.length() + radius > 1e17 {
        return None;
    }
    // What is flat along z, or has survey coordinates, is taken for land.
    let is_land = 3.0 * size.z < size.x.min(size.y) || model.origin.xy().abs().min_element() > 0.0;
    let up = model.up.unwrap_or(if is_land { DVec3::Z } else { DVec3::Y });
    let front = DVec3::X.cross(up);
    let is_flat = 3.0 * size.dot(up) < size.x.min(size.dot(front.abs()));
    let back = (DMat3::from_cols(DVec3::X, up, front) * if is_flat { AERIAL_VIEW } else { VIEW }).normalize();
    let right = up.cross(back).normalize();
    // The model's space is right-handed, and the camera's left-handed.
    let turn = DMat3::from_cols(right, back.cross(right), -back).transpose();
    let to_camera = DMat4::from_mat3(turn) * DMat4::from_translation(-(centre + back * DISTANCE * radius));

    let seen = model.points().map(|point| to_camera.transform_point3(point));
    let [min, max] = extent(seen.map(|point| point / point.z)).map(|corner| corner.xy());
    // The camera steps aside to put the model in the middle.
    let to_camera = DMat4::from_translation(-min.midpoint(max).extend(0.0) * DISTANCE * radius) * to_camera;
    let seen = model.points().map(|point| to_camera.transform_point3(point));
    let half = MARGIN * seen.fold(DVec2::ZERO, |most, point| most.max(point.xy().abs() / point.z));
    let half = if half.max_element() > 1e-6 { half } else { DVec2::splat(0.25) };
    let parameters =
        List::default().float("fov", 90.0).floats("float[2] fit", half.as_vec2().to_array()).done();
    script.push(Request::Projection { name: Some("perspective".into()), parameters });
    script.push(Request::Clipping { near: (0.01 * radius) as f32, far: 1e38 });
    script.transform(to_camera);
    Some(())
}
