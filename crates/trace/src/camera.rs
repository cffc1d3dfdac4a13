//! Rays from the camera.

use glam::{Vec2, Vec3A};
use tomales_accel::Ray;
use tomales_hider::Frame;
use tomales_shading::RayKind;

use crate::{Cone, Leaving, Query};

/// Where and when one sample looks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    /// `(x / z, y / z)` through the middle of the lens, or `(x, y)` without perspective.
    pub slope: Vec2,
    /// In camera units.
    pub lens: Vec2,
    pub time: f32,
    pub dissolve: f32,
}

/// The ray's `t` is depth, and its cone is a pixel wide. It ends at the clipping planes.
#[inline]
pub fn camera_query(frame: &Frame, Sample { slope, lens, time, dissolve }: Sample) -> Query {
    let (optics, pixel) = (&frame.optics, frame.frustum.pixels.abs().max_element().recip());
    let toward_focus = -lens * optics.inverse_focal_distance;
    let (origin, direction, cone) = if optics.perspective {
        (lens, slope + toward_focus, Cone { width: 0.0, spread: pixel })
    } else {
        (lens + slope, toward_focus, Cone { width: pixel, spread: 0.0 })
    };
    let (origin, direction) = (Vec3A::from(origin.extend(0.0)), Vec3A::from(direction.extend(1.0)));
    let near = optics.lenient(frame.rounding + 4.0 * f32::EPSILON * optics.near.abs()).near;
    let mut ray = Ray { origin, direction, near, far: optics.far };
    for plane in &frame.clipping_planes {
        let (height, climb) = (plane.dot(origin.extend(1.0)), plane.dot(direction.extend(0.0)));
        if climb < 0.0 {
            ray.near = ray.near.max(-height / climb);
        } else if climb > 0.0 || height > 0.0 {
            ray.far = ray.far.min(-height / climb.abs());
        }
    }
    Query { ray, kind: RayKind::Camera, time, dissolve, cone, leaving: Leaving::NOTHING }
}
