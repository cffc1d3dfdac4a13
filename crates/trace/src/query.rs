//! A ray with all that decides what it hits, and the hit.

use glam::{Vec3, Vec3A};
use tomales_accel::Ray;
use tomales_geometry::dice::Spot;
use tomales_scene::Object;
use tomales_shading::RayKind;

use crate::flat::{self, Facet};
use crate::member::{Body, Member};

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub ray: Ray,
    pub kind: RayKind,
    /// From 0 at shutter open to 1 at shutter close.
    pub time: f32,
    /// In `0..1`; it chooses among levels of detail.
    pub dissolve: f32,
    pub cone: Cone,
    pub leaving: Leaving,
}

/// What a ray stands for. Its width chooses the detail of textures and of displaced surfaces.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cone {
    pub width: f32,
    /// The growth of the width for each unit of `t`.
    pub spread: f32,
}

impl Cone {
    pub fn width_at(&self, t: f32) -> f32 {
        self.width + self.spread * t
    }
}

/// The surface that a ray starts on.
///
/// A ray that leaves the front of a surface can next meet only a front. If it meets the back of the
/// same object close by, that is the surface itself, a little out of place.
#[derive(Clone, Copy, Debug)]
pub struct Leaving {
    pub(crate) identity: u32,
    pub(crate) from_front: bool,
    /// The `t` up to which the ray is that close.
    pub(crate) reach: f32,
    /// Of the tessellation that the ray starts on.
    pub(crate) level: u8,
}

impl Leaving {
    pub const NOTHING: Self = Self { identity: 0, from_front: true, reach: f32::NEG_INFINITY, level: 0 };

    pub(crate) fn is_from(&self, object: &Object) -> bool {
        self.identity == object.identity && self.reach >= 0.0
    }
}

/// How to start rays at one point of a surface.
#[derive(Clone, Copy, Debug)]
pub struct Departure {
    /// The unit geometric normal, toward the front.
    pub normal: Vec3A,
    /// The unit normal of the smooth surface that the triangles stand for, toward the front.
    pub smooth_normal: Vec3A,
    /// How far from the surface a ray starts, so that it clears the neighbouring objects.
    pub(crate) lift: f32,
    /// How far out of place the object itself may be.
    pub(crate) tolerance: f32,
    pub(crate) identity: u32,
    pub(crate) level: u8,
}

impl Departure {
    /// `normal` may have any length, and point to either side.
    pub(crate) fn with_smooth_normal(self, normal: Vec3A) -> Self {
        Self {
            smooth_normal: (normal * 1_f32.copysign(normal.dot(self.normal))).normalize_or(self.normal),
            ..self
        }
    }

    /// A unit direction that is above the smooth surface but below its triangle, or the other way
    /// round, is turned to skim the triangle. A coarse ball then casts no shadows of its facets, and
    /// no light gets into it.
    #[inline]
    pub fn skim(&self, direction: Vec3A) -> Vec3A {
        let (rise, smooth_rise) = (direction.dot(self.normal), direction.dot(self.smooth_normal));
        if rise * smooth_rise >= 0.0 {
            return direction;
        }
        (direction + self.normal * (1e-3_f32.copysign(smooth_rise) - rise)).normalize_or(direction)
    }

    /// How far out of place the surface may be.
    #[inline]
    pub fn tolerance(&self) -> f32 {
        self.tolerance
    }

    /// The origin of a ray from `point`, and what it must not hit.
    #[inline]
    pub fn start(&self, point: Vec3A, direction: Vec3A) -> (Vec3A, Leaving) {
        let rise = direction.dot(self.normal);
        let (from_front, reach) = (rise.is_sign_positive(), self.tolerance / rise.abs().max(1e-30));
        let leaving = Leaving { identity: self.identity, from_front, reach, level: self.level };
        (point + self.normal * self.lift.copysign(rise), leaving)
    }
}

#[derive(Clone, Copy)]
pub struct Hit<'w> {
    pub object: &'w Object,
    pub t: f32,
    pub(crate) member: &'w Member,
    pub(crate) place: Place,
}

/// Points and normals here are in the space of the member's body.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// The weights are of the triangle's second and third corners.
    Flat {
        facet: Facet,
        weights: [f32; 2],
    },
    Quadric {
        point: Vec3,
    },
    Diced {
        spot: Spot,
        normal: Vec3,
        level: u8,
    },
    /// On a curve or a point, which faces the ray.
    Strand {
        spot: Spot,
        radius: f32,
    },
}

impl Hit<'_> {
    /// The geometric normal toward the front, of any length, in the pose in which the object is
    /// shaded. Curves and points have none.
    #[inline]
    pub(crate) fn front(&self) -> Option<Vec3A> {
        let normal = match (self.place, &self.member.body) {
            (Place::Flat { facet, .. }, _) => flat::normal(&self.object.content.shapes()[0], facet),
            (Place::Quadric { point }, Body::Quadric(implicit)) => {
                implicit.normal(point.as_dvec3()).normalize_or(glam::DVec3::Z).as_vec3a()
            }
            (Place::Diced { normal, .. }, _) => normal.into(),
            _ => return None,
        };
        Some(self.member.normal_to_camera(normal))
    }

    /// The face, segment or point.
    pub(crate) fn element(&self) -> u32 {
        match self.place {
            Place::Flat { facet, .. } => facet.face(),
            Place::Quadric { .. } => 0,
            Place::Diced { spot, .. } | Place::Strand { spot, .. } => spot.element,
        }
    }

    /// Hits along a ray are in this order. At one distance, the object that the scene gives first is in front.
    #[inline]
    pub(crate) fn order(&self) -> (f32, u32, u32) {
        (self.t, self.member.rank, self.object.identity)
    }
}
