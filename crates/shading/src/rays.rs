//! How shaders cast rays: what they hand to a [`Tracer`], and what it gives back. Everything is in
//! camera space.
//!
//! The interpreter chooses directions, takes means, and runs volume shaders. The tracer
//! keeps a ray from hitting the surface that it leaves, holds rays to the limits on depth and
//! weight, and shades what they hit.

use glam::Vec3;

use crate::Output;

/// It decides which objects a ray can see, and which limit on depth it counts against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RayKind {
    #[default]
    Camera,
    Specular,
    Diffuse,
    Transmission,
}

/// Rays that leave the points of one batch. The lists are equally long and never empty, the rays of
/// one point are adjacent, and all numbers but `far` are finite.
#[derive(Clone, Copy, Debug)]
pub struct Rays<'a> {
    pub kind: RayKind,
    /// The point of the batch that each ray belongs to; they never decrease.
    pub points: &'a [u32],
    /// Most often the point's `P`, but a shader may start a ray anywhere, and a shadow ray may end there.
    pub origins: &'a [Vec3],
    /// Of unit length.
    pub directions: &'a [Vec3],
    /// The distance at which each ray ends; positive, and perhaps infinite.
    pub far: &'a [f32],
    /// The half-angle of the cone that each ray stands for, beyond its point's own footprint.
    pub spreads: &'a [f32],
    /// The share in its point's colour of the call that casts each ray; 1 if that is not known.
    pub weights: &'a [f32],
    /// Replaces `Attribute "trace" "bias"`.
    pub bias: Option<f32>,
    /// The groups that the rays can hit; empty for all.
    pub subset: &'a str,
    pub label: &'a str,
}

impl Rays<'_> {
    pub fn len(&self) -> usize {
        self.points.len()
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }
}

/// The nearest hit of a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// Infinite for a miss.
    pub distance: f32,
    /// The geometric normal, of any length.
    pub normal: Vec3,
}

impl Probe {
    pub const MISS: Self = Self { distance: f32::INFINITY, normal: Vec3::ZERO };
}

/// All that lies along a ray, shaded and composited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Radiance {
    pub color: Vec3,
    pub opacity: Vec3,
    /// To the nearest hit; infinite for a miss.
    pub distance: f32,
}

impl Radiance {
    pub const MISS: Self = Self { color: Vec3::ZERO, opacity: Vec3::ZERO, distance: f32::INFINITY };
}

/// The rays that found the points of a batch. The default is that of the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayInfo<'a> {
    pub kind: RayKind,
    pub label: &'a str,
    /// How many rays lie between the camera's and these points: in all, and of each kind.
    pub depth: u32,
    pub diffuse_depth: u32,
    pub specular_depth: u32,
    pub shadow_depth: u32,
}

impl RayInfo<'_> {
    /// That of the hits of `rays`, which leave points with this one.
    pub fn after<'a>(&self, rays: &Rays<'a>) -> RayInfo<'a> {
        let counted = |depth: u32, kind| depth + u32::from(rays.kind == kind);
        RayInfo {
            kind: rays.kind,
            label: rays.label,
            depth: self.depth + 1,
            diffuse_depth: counted(self.diffuse_depth, RayKind::Diffuse),
            specular_depth: counted(self.specular_depth, RayKind::Specular),
            shadow_depth: counted(self.shadow_depth, RayKind::Transmission),
        }
    }
}

/// Traces rays for one batch. Each `out` has an entry for each ray, and starts as for a miss.
///
/// The batch's [`crate::Workspace`] is in use meanwhile, so hits are shaded in another. A result must
/// not depend on which other rays are in the call.
pub trait Tracer {
    /// The share of light that passes along each ray, through all translucent surfaces; 1 for a miss.
    fn transmission(&self, rays: &Rays<'_>, out: &mut [Vec3]);

    /// 1 where a ray hits anything, and 0 for a miss.
    fn occluded(&self, rays: &Rays<'_>, out: &mut [f32]);

    /// Shades nothing.
    fn probe(&self, rays: &Rays<'_>, out: &mut [Probe]);

    fn radiance(&self, rays: &Rays<'_>, out: &mut [Radiance]);

    /// Writes the distance to each ray's nearest hit, and to that ray's row of `values` what
    /// [`crate::Material::answer`] gives there. A row has a float for each component of `wanted`.
    fn gather(&self, rays: &Rays<'_>, wanted: &[Output], distances: &mut [f32], values: &mut [f32]);

    fn info(&self) -> RayInfo<'_>;
}
