//! Quadrics as equations, which rays meet exactly. Everything is in object space.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::quadric::Profile;

/// A surface of revolution about the z axis, other than a torus.
#[derive(Clone, Debug)]
pub struct Implicit {
    /// The squared radius at height `z` is `terms[0] * z * z + 2 * terms[1] * z + terms[2]`.
    terms: [f64; 3],
    /// At `v = 0` and `v = 1`. They are equal for a disk, whose squared radius is `terms[2]`.
    heights: [f64; 2],
    profile: Profile,
    /// In radians.
    sweep: f64,
}

impl Implicit {
    /// `sweep` is in quarter turns.
    pub(crate) fn new(profile: Profile, sweep: f64) -> Option<Self> {
        let (terms, heights) = match profile {
            Profile::Line(ends) => {
                let [start, end] = ends.map(|end| DVec3::from(end.map(f64::from)));
                let heights = [start.z, end.z];
                if start.z == end.z && end.xy() == DVec2::ZERO {
                    ([0.0, 0.0, start.xy().length_squared()], heights)
                } else if (end.z - start.z).abs() > 1e-3 * start.distance(end) {
                    let slope = (end.xy() - start.xy()) / (end.z - start.z);
                    let base = start.xy() - slope * start.z;
                    ([slope.length_squared(), slope.dot(base), base.length_squared()], heights)
                } else {
                    return None;
                }
            }
            Profile::Arc { centre: 0.0, radius, angles } if angles.iter().all(|angle| angle.abs() <= 1.0) => {
                let radius = f64::from(radius);
                let heights = angles.map(|angle| radius * (angle * FRAC_PI_2).sin());
                (heights[0] != heights[1]).then_some(([-1.0, 0.0, radius * radius], heights))?
            }
            Profile::Arc { .. } => return None,
            Profile::Parabola { rim_radius, rim_height, heights } => {
                let (radius, height) = (f64::from(rim_radius), f64::from(rim_height));
                let terms = [0.0, 0.5 * radius * radius / height, 0.0];
                (heights[0] != heights[1]).then_some((terms, heights.map(|share| share * height)))?
            }
        };
        (sweep != 0.0).then_some(Self { terms, heights, profile, sweep: sweep * FRAC_PI_2 })
    }

    /// The radius, if this is all of a sphere about the origin.
    pub fn whole_sphere(&self) -> Option<f64> {
        let Profile::Arc { radius, angles, .. } = self.profile else { return None };
        ((angles[1] - angles[0]).abs() == 2.0 && self.sweep.abs() >= TAU).then_some(f64::from(radius.abs()))
    }

    fn is_disk(&self) -> bool {
        self.heights[0] == self.heights[1]
    }

    /// Where a line crosses the surface, in order. A missing crossing is NaN.
    #[inline]
    pub fn crossings(&self, origin: DVec3, direction: DVec3) -> [f64; 2] {
        let [a, b, c] = self.terms;
        let roots = if self.is_disk() {
            let t = (self.heights[0] - origin.z) / direction.z;
            [if (origin + direction * t).xy().length_squared() <= c { t } else { f64::NAN }, f64::NAN]
        } else {
            // Starting near the surface keeps the digits of a small, distant one.
            let centre = DVec3::Z * (0.5 * (self.heights[0] + self.heights[1]));
            let start = (centre - origin).dot(direction) / direction.length_squared();
            let near = origin + direction * start;
            let square = direction.xy().length_squared() - a * direction.z * direction.z;
            let half = near.xy().dot(direction.xy()) - (a * near.z + b) * direction.z;
            let constant = near.xy().length_squared() - ((a * near.z + 2.0 * b) * near.z + c);
            let discriminant = half * half - square * constant;
            if discriminant <= 0.0 {
                return [f64::NAN; 2];
            }
            let sum = -half - discriminant.sqrt().copysign(half);
            let (first, second) = (start + sum / square, start + constant / sum);
            if first < second { [first, second] } else { [second, first] }
        };
        roots.map(|t| if t.is_finite() && self.holds(origin + direction * t) { t } else { f64::NAN })
    }

    /// Whether a point of the unbounded surface is on this part of it.
    #[inline]
    fn holds(&self, point: DVec3) -> bool {
        let [start, end] = self.heights;
        // Rounding must not open the poles of a sphere.
        let is_pole = |height: f64| self.terms[0] < 0.0 && height * height >= self.terms[2];
        let within =
            |height: f64, other: f64| is_pole(height) || (point.z - height) * (other - height) >= 0.0;
        within(start, end)
            && within(end, start)
            && (self.sweep.abs() >= TAU || self.parameters(point)[0] <= 1.0)
    }

    /// Along `dPdu ^ dPdv`, and of any length.
    pub fn normal(&self, point: DVec3) -> DVec3 {
        if self.is_disk() {
            return DVec3::Z * self.sweep;
        }
        let gradient = point.with_z(-self.terms[0] * point.z - self.terms[1]);
        gradient * (self.sweep * (self.heights[1] - self.heights[0])).signum()
    }

    pub fn parameters(&self, point: DVec3) -> [f64; 2] {
        let by_height = (point.z - self.heights[0]) / (self.heights[1] - self.heights[0]);
        let (v, heading) = match self.profile {
            Profile::Line(ends) => {
                let [start, end] = ends.map(|end| DVec2::new(end[0].into(), end[1].into()));
                if self.is_disk() {
                    (1.0 - point.xy().length() / start.length(), start)
                } else {
                    (by_height, start.lerp(end, by_height))
                }
            }
            Profile::Arc { radius, angles: [start, end], .. } => {
                let sign = f64::from(radius.signum());
                let latitude = (point.z * sign).atan2(point.xy().length()) / FRAC_PI_2;
                ((latitude - start) / (end - start), DVec2::X * sign)
            }
            Profile::Parabola { rim_radius, .. } => (by_height, DVec2::X * f64::from(rim_radius)),
        };
        let turn = heading.perp_dot(point.xy()).atan2(heading.dot(point.xy())) * self.sweep.signum();
        [turn.rem_euclid(TAU) / self.sweep.abs(), v.clamp(0.0, 1.0)]
    }
}
