//! The geometry of one hit, without a batch or a shader.

use glam::{Vec3, Vec3A};
use tomales_geometry::dice::{Spot, Strike};
use tomales_geometry::{Class, Form, Shape, Variable};

use crate::flat::Facet;
use crate::member::Body;
use crate::query::Place;
use crate::{Departure, Hit, Query};

/// In roundings of the coordinates: how far rays start from a surface, and how far an object may be out of place.
pub(crate) const LIFT: f32 = 8.0 * f32::EPSILON;
pub(crate) const TOLERANCE: f32 = 32.0 * f32::EPSILON;

/// Where a ray meets a surface, in camera space at the ray's time.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub position: Vec3A,
    /// Its `smooth_normal` is the primitive's own `N` on polygons, turned to the front, and the true
    /// normal on quadrics. On other surfaces it is that of a triangle: see [`Hit::is_diced`].
    pub departure: Departure,
    /// Whether the primitive's own `N` points to the back.
    pub is_inverted: bool,
}

impl Contact {
    /// The smooth normal, on the side that `N` says is out.
    #[inline(always)]
    pub fn outward_normal(&self) -> Vec3A {
        self.departure.smooth_normal * if self.is_inverted { -1.0 } else { 1.0 }
    }

    #[inline(always)]
    pub fn is_seen_from_outside(&self, query: &Query) -> bool {
        (self.departure.normal.dot(query.ray.direction) < 0.0) != self.is_inverted
    }
}

/// A variable of a flat shape at a point of one of its triangles.
#[inline]
pub(crate) fn interpolate<const N: usize>(
    shape: &Shape,
    variable: &Variable,
    facet: Facet,
    [u, v]: [f32; 2],
) -> [f32; N] {
    let corners = match &shape.form {
        Form::Mesh(mesh) => mesh.corners(facet.face() as usize),
        _ => tomales_geometry::Corners::WHOLE,
    };
    let [a, b, c, d] = match variable.class {
        Class::Constant => [0; 4],
        Class::Uniform => [corners.uniform; 4],
        Class::Varying | Class::Vertex => corners.varying,
        Class::FaceVarying | Class::FaceVertex => corners.face_varying,
    };
    let [a, b, c] = facet.pick([a, b, d, c]).map(|element| &variable.floats[N * element as usize..][..N]);
    std::array::from_fn(|index| a[index] + (b[index] - a[index]) * u + (c[index] - a[index]) * v)
}

impl Hit<'_> {
    /// Whether only [`crate::Caster::shade`] can give the true normal.
    pub fn is_diced(&self) -> bool {
        matches!(self.place, Place::Diced { .. })
    }

    /// One of the shape's variables, of `N` floats and in object space, if the hit is on a polygon or a flat patch.
    #[inline]
    pub fn flat_variable_at<const N: usize>(&self, index: usize) -> Option<[f32; N]> {
        let Place::Flat { facet, weights } = self.place else { return None };
        let shape = &self.object.content.shapes()[0];
        let variable = Some(&shape.variables[index]).filter(|variable| variable.width() == N)?;
        Some(interpolate(shape, variable, facet, weights))
    }

    #[inline]
    fn normals_index(&self) -> Option<usize> {
        self.object.content.shapes()[0].normals_index()
    }

    /// Whether it is on a polygon or a flat patch.
    #[inline]
    pub fn is_flat(&self) -> bool {
        matches!(self.place, Place::Flat { .. })
    }

    /// Curves and points have none.
    pub fn has_sides(&self) -> bool {
        !matches!(self.place, Place::Strand { .. })
    }

    /// Turns a normal from the pose in which the object is shaded to that at `time`.
    #[inline]
    pub fn at_time(&self, normal: Vec3A, time: f32) -> Vec3A {
        let turn =
            |carry: glam::Affine3A| (carry.matrix3.inverse().transpose() * normal).normalize_or(normal);
        self.member.carry(time).map_or(normal, turn)
    }

    #[inline]
    pub fn contact(&self, query: &Query) -> Contact {
        self.contact_with(query, self.normals_index(), None)
    }

    /// `normals` is the index of the variable `N`, and `front` the unit geometric normal if that is known.
    #[inline(always)]
    pub fn contact_with(&self, query: &Query, normals: Option<usize>, front: Option<Vec3A>) -> Contact {
        let (mut departure, is_inverted) = self.departure_with(query, normals, front);
        if self.member.motion.is_some() {
            [departure.normal, departure.smooth_normal] =
                [departure.normal, departure.smooth_normal].map(|normal| self.at_time(normal, query.time));
        }
        Contact { position: query.ray.origin + query.ray.direction * self.t, departure, is_inverted }
    }

    /// In the pose in which the object is shaded.
    #[inline]
    pub(crate) fn departure(&self, query: &Query) -> Departure {
        self.departure_with(query, self.normals_index(), None).0
    }

    #[inline(always)]
    fn departure_with(
        &self,
        query: &Query,
        normals: Option<usize>,
        front: Option<Vec3A>,
    ) -> (Departure, bool) {
        let (ray, member) = (&query.ray, self.member);
        let facing = || -member.posed(ray, query.time).direction.normalize_or(Vec3A::Z);
        let normal = match front {
            Some(front) => front,
            None => self.front().and_then(Vec3A::try_normalize).unwrap_or_else(facing),
        };
        let (smooth_normal, is_inverted) =
            normals.map_or((normal, false), |index| self.given_normal(index, normal));
        let travelled = (ray.direction * self.t).abs() + ray.origin.abs();
        let placed = if matches!(member.body, Body::Pooled) {
            0.0
        } else {
            self.object.placement.to_camera.w_axis.truncate().abs().max_element() as f32
        };
        let lift = LIFT * (travelled.max_element() + placed);
        let departure = Departure {
            normal,
            smooth_normal,
            lift,
            tolerance: lift + TOLERANCE * member.magnitude,
            identity: self.object.identity,
            level: if let Place::Diced { level, .. } = self.place { level } else { 0 },
        };
        (departure, is_inverted)
    }

    /// The variable `N` turned to the `front`, and whether it had to be turned.
    #[inline(never)]
    fn given_normal(&self, index: usize, front: Vec3A) -> (Vec3A, bool) {
        let Some(given) = self.flat_variable_at(index) else { return (front, false) };
        let Some(given) = self.member.normal_to_camera(given.into()).try_normalize() else {
            return (front, false);
        };
        (given * 1_f32.copysign(given.dot(front)), (given.dot(front) < 0.0) != self.member.is_flipped)
    }

    /// For the dicer, in the pose in which the object is shaded.
    pub(crate) fn strike(&self, query: &Query) -> Strike {
        let ray = self.member.posed(&query.ray, query.time);
        let spot = match (self.place, &self.member.body) {
            // A ribbon turns to face the ray, so a mirror does not swap its sides.
            (Place::Strand { spot: Spot { element, parameters: [u, v] }, .. }, _)
                if self.member.is_flipped =>
            {
                Spot { element, parameters: [1.0 - u, v] }
            }
            (Place::Diced { spot, .. } | Place::Strand { spot, .. }, _) => spot,
            (Place::Quadric { point }, Body::Quadric(implicit)) => {
                Spot { element: 0, parameters: implicit.parameters(point.as_dvec3()).map(|at| at.min(1.0)) }
            }
            _ => Spot { element: self.element(), parameters: [0.0; 2] },
        };
        Strike {
            spot,
            position: (ray.origin + ray.direction * self.t).into(),
            direction: Vec3::from(ray.direction).normalize_or(Vec3::Z),
            width: query.cone.width_at(self.t),
        }
    }
}
