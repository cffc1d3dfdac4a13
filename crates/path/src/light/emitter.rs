//! Objects that emit, as triangles or a sphere to aim at.
//!
//! Where those are exactly the object and its radiance is even, a shadow ray settles a sample.
//! Otherwise they only suggest a direction, and a ray is sent to find what the object really emits
//! there. So curved, textured, trimmed, masked and moving lights all take one course.

use std::f32::consts::PI;

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_accel::{Build, Counts, Ray, Triangles, Verdict};
use tomales_hider::Frame;
use tomales_math::Bounds;
use tomales_scene::physical::{Emission, Input};
use tomales_scene::{Content, Object};
use tomales_shading::RayKind;
use tomales_trace::Query;

use super::Source;
use super::area::{Sphere, Triangle};
use super::tree::Outline;
use crate::skin::may_be_masked;

pub struct Emitter {
    /// The index of its first source.
    pub first: u32,
    /// `None` for a sphere.
    triangles: Option<Triangles>,
    is_exact: bool,
}

impl Emitter {
    pub(super) fn new(object: &Object, emission: &Emission, frame: &Frame) -> (Self, Vec<(Source, Outline)>) {
        let even = if let Input::Constant(radiance) = emission.spread() {
            Some(radiance.max(Vec3::ZERO))
        } else {
            None
        };
        let brightness = even.map_or(1.0, |radiance| radiance.element_sum() / 3.0);
        let is_plain = matches!(object.content, Content::Shape(_))
            && (object.placement.keys.is_none() && object.solid.is_none() && object.presence == [0.0, 1.0])
            && !(may_be_masked(object) || object.material.needs().moves_points)
            && [RayKind::Diffuse, RayKind::Transmission]
                .iter()
                .all(|&kind| object.attributes.is_visible_to(kind));
        let normal = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a);
        let mut corners = tomales_trace::triangles(object, frame);
        corners.retain(|corners| (normal(corners).length() * brightness).is_normal());

        if let (Some(radiance), Some(sphere), Some(first)) = (
            even,
            tomales_trace::whole_sphere(object).map(|(centre, radius)| Sphere { centre, radius }),
            corners.first(),
        ) && (is_plain && !emission.two_sided && normal(first).dot(first[0] - sphere.centre) > 0.0)
        {
            let bounds = Bounds::of([sphere.centre]).padded(sphere.radius);
            let outline = Outline {
                bounds,
                intensity: brightness * PI * sphere.radius.powi(2),
                axis: Vec3::Z,
                spread: PI,
            };
            return (
                Self { first: 0, triangles: None, is_exact: true },
                vec![(Source::Sphere(sphere, radiance), outline)],
            );
        }
        let radiance = even.filter(|_| is_plain && tomales_trace::is_flat(object));
        let source = |corners: &[Vec3; 3]| {
            let (axis, doubled_area) = normal(corners).normalize_and_length();
            let spread = if emission.two_sided { PI } else { 0.0 };
            let outline = Outline {
                bounds: Bounds::of(*corners),
                intensity: 0.5 * doubled_area * brightness,
                axis,
                spread,
            };
            (
                Source::Triangle(Triangle { corners: *corners, two_sided: emission.two_sided }, radiance),
                outline,
            )
        };
        let indices: Vec<_> =
            (0..corners.len() as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect();
        let triangles = Some(Triangles::new(corners.as_flattened(), &indices, Build::default()));
        (Self { first: 0, triangles, is_exact: radiance.is_some() }, corners.iter().map(source).collect())
    }

    /// The one source whose samples answer for a ray that meets the object at `t`.
    #[simd]
    pub fn source_along<S: Simd>(&self, simd: S, query: &Query, t: f32) -> Option<u32> {
        let Some(triangles) = &self.triangles else { return Some(self.first) };
        let near = t * if self.is_exact { 0.999 } else { 0.01 };
        let (mut ray, mut found) = (Ray { near, far: f32::INFINITY, ..query.ray }, None);
        let _ = triangles.intersect(simd, &mut ray, &mut Counts::default(), |crossing| {
            found = Some(self.first + crossing.triangle);
            Verdict::Accept
        });
        found
    }
}
