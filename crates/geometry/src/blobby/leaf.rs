//! The primitive fields of a blobby. A sample of a field is its gradient in x, y and z, and its value in w.

use std::fmt::Debug;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4, Mat4, Vec3};

use crate::face::{Extent, extent_of};

/// The depth map of a repelling plane.
pub trait Ground: Send + Sync + Debug {
    /// How far a point of the blobby's object space is in front of the map's surface, along the map's view.
    /// It is negative behind that surface, and infinite where the map shows nothing.
    fn height(&self, point: DVec3) -> f64;
}

/// The least and the greatest value of a field over some region.
pub(super) type Interval = [f64; 2];

#[derive(Debug)]
pub(super) enum Leaf {
    Constant(f64),
    Bump(Bump),
    Repeller { ground: Arc<dyn Ground>, reach: f64, sharpness: f64, bulge_height: f64, bulge: f64 },
}

/// The field (1 - r^2)^3 about a point, or its integral along a segment, so that segments join without a bulge.
#[derive(Debug)]
pub(super) struct Bump {
    /// To the space where the field's radius is 1, and it is centred on the origin or starts there.
    to_unit: DAffine3,
    /// The segment's direction and length there.
    segment: Option<(DVec3, f64)>,
    /// Outside this the field is zero.
    pub support: Extent,
    /// About the least radius of the field in object space.
    pub radius: f64,
}

fn affine(matrix: &[f32]) -> DAffine3 {
    DAffine3::from_mat4(Mat4::from_cols_slice(matrix).as_dmat4())
}

impl Leaf {
    /// From the 16 floats of a matrix.
    pub fn ellipsoid(floats: &[f32]) -> Self {
        Self::bump(affine(floats), None)
    }

    /// From 23 floats: two ends, a radius and a matrix.
    pub fn segment(floats: &[f32]) -> Self {
        let [start, end] = [0, 3].map(|first| Vec3::from_slice(&floats[first..]).as_dvec3());
        let radius = f64::from(floats[6]).abs();
        let placement = DAffine3::from_translation(start) * DAffine3::from_scale(DVec3::splat(radius));
        Self::bump(affine(&floats[7..]) * placement, Some(((end - start) / radius).normalize_and_length()))
    }

    fn bump(to_object: DAffine3, segment: Option<(DVec3, f64)>) -> Self {
        let to_unit = to_object.inverse();
        if !to_unit.is_finite() {
            return Self::Constant(0.0);
        }
        let lengths = |matrix: DMat3| DVec3::from([0, 1, 2].map(|axis| matrix.row(axis).length()));
        let reach = lengths(to_object.matrix3);
        let far_end = segment.map_or(DVec3::ZERO, |(direction, length)| direction * length);
        let [min, max] = extent_of([DVec3::ZERO, far_end].map(|end| to_object.transform_point3(end)));
        let radius = lengths(to_unit.matrix3).max_element().recip();
        Self::Bump(Bump { to_unit, segment, support: [min - reach, max + reach], radius })
    }

    /// The transform that carries this leaf's field onto the other's. Only bumps move.
    pub fn motion_to(&self, other: &Self) -> DAffine3 {
        let (Self::Bump(from), Self::Bump(to)) = (self, other) else { return DAffine3::IDENTITY };
        let turn = match (from.segment, to.segment) {
            (Some((direction, length)), Some((new_direction, new_length))) if length > 0.0 => {
                let growth = direction * (new_length / length - 1.0);
                let stretch =
                    DMat3::from_cols(growth * direction.x, growth * direction.y, growth * direction.z);
                DMat3::from_quat(DQuat::from_rotation_arc(direction, new_direction))
                    * (DMat3::IDENTITY + stretch)
            }
            _ => DMat3::IDENTITY,
        };
        to.to_unit.inverse() * DAffine3::from_mat3(turn) * from.to_unit
    }

    pub fn sample(&self, point: DVec3) -> DVec4 {
        match *self {
            Self::Constant(value) => DVec4::W * value,
            Self::Bump(ref bump) => bump.sample(point),
            Self::Repeller { ref ground, reach, sharpness, bulge_height, bulge } => {
                let value = |point: DVec3| {
                    let height = ground.height(point).max(1e-6);
                    if height >= reach {
                        return 0.0;
                    }
                    let (ease, swell) = (height / reach, (height / bulge_height).clamp(0.0, 2.0));
                    let fade = 1.0 - ease * ease * (3.0 - 2.0 * ease);
                    (bulge * (swell * (2.0 - swell)).powi(3) - sharpness / height) * fade
                };
                let (here, step) = (value(point), 1e-3 * reach.max(f64::MIN_POSITIVE));
                DVec3::from(DVec3::AXES.map(|axis| (value(point + axis * step) - here) / step)).extend(here)
            }
        }
    }

    /// Holds every value in a box. It is exactly zero only if they all are.
    pub fn interval(&self, region: &Extent) -> Interval {
        match *self {
            Self::Constant(value) => [value; 2],
            Self::Bump(ref bump) => bump.interval(region),
            Self::Repeller { sharpness, bulge, .. } => {
                let barrier = -sharpness * 1e6;
                [barrier.min(0.0) + bulge.min(0.0), barrier.max(0.0) + bulge.max(0.0)]
            }
        }
    }
}

impl Bump {
    fn sample(&self, point: DVec3) -> DVec4 {
        let point = self.to_unit.transform_point3(point);
        let (gradient, value) = match self.segment {
            None => {
                let room = (1.0 - point.length_squared()).max(0.0);
                (point * (-6.0 * room * room), room * room * room)
            }
            Some((direction, length)) => {
                let along = point.dot(direction);
                let aside = point - direction * along;
                let [value, by_room, by_along] = convolved(1.0 - aside.length_squared(), along, length);
                (aside * (-2.0 * by_room) + direction * by_along, value)
            }
        };
        (self.to_unit.matrix3.transpose() * gradient).extend(value)
    }

    fn interval(&self, &[min, max]: &Extent) -> Interval {
        if min.cmpgt(self.support[1]).any() || max.cmplt(self.support[0]).any() {
            return [0.0; 2];
        }
        let centre = self.to_unit.transform_point3(0.5 * (min + max));
        let reach = self.to_unit.matrix3.abs() * (0.5 * (max - min));
        let Some((direction, length)) = self.segment else {
            let (nearest, farthest) = ((centre.abs() - reach).max(DVec3::ZERO), centre.abs() + reach);
            return [farthest, nearest].map(|point| (1.0 - point.length_squared()).max(0.0).powi(3));
        };
        // The field falls away from the segment's line, and from its middle.
        let along = centre.dot(direction);
        let (aside, off_middle) = ((centre - direction * along).length(), (along - 0.5 * length).abs());
        [reach.length(), -reach.length()].map(|shift| {
            let room = 1.0 - (aside + shift).max(0.0).powi(2);
            convolved(room, 0.5 * length + (off_middle + shift).max(0.0), length)[0]
        })
    }
}

/// The integral of (room - s^2)^3 where that is positive, for s from `-along` to `length - along`, scaled to be 1
/// on an endless line. Then its derivatives by `room` and by `along`.
fn convolved(room: f64, along: f64, length: f64) -> [f64; 3] {
    let reach = room.max(0.0).sqrt();
    let [start, end] = [-along, length - along].map(|s| {
        let s = s.clamp(-reach, reach);
        let square = s * s;
        [
            s * (room * room * (room - square) + square * square * (0.6 * room - square / 7.0)),
            s * (3.0 * room * room + square * (0.6 * square - 2.0 * room)),
            -(room - square).max(0.0).powi(3),
        ]
    });
    [0, 1, 2].map(|term| (end[term] - start[term]) * (35.0 / 32.0))
}
