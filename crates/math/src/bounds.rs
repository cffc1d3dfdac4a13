//! Axis-aligned boxes, in whichever space the caller works.

use glam::{BVec3, DMat4, DVec3, Vec3};

/// An axis-aligned box. Every constructor rounds outward, so a box may be used to cull.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// From the RenderMan Interface's `xmin xmax ymin ymax zmin zmax`, in which either end may come first.
    pub fn of_ranges([left, right, bottom, top, near, far]: [f32; 6]) -> Self {
        Self::of([Vec3::new(left, bottom, near), Vec3::new(right, top, far)])
    }

    /// The box around double-precision points, wide enough to hold them after rounding.
    pub fn of_precise(points: impl IntoIterator<Item = DVec3>) -> Self {
        let rounded = Self::of(points.into_iter().map(|point| point.as_vec3()));
        if rounded.is_empty() {
            return rounded;
        }
        let slack = rounded.magnitudes() * (2.0 * f32::EPSILON);
        Self { min: rounded.min - slack, max: rounded.max + slack }
    }

    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    #[inline]
    pub fn including(self, point: Vec3) -> Self {
        Self { min: point.min(self.min), max: point.max(self.max) }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn padded(self, distance: f32) -> Self {
        Self { min: self.min - distance, max: self.max + distance }
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    pub fn centre(&self) -> Vec3 {
        0.5 * self.min + 0.5 * self.max
    }

    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The largest absolute coordinate on each axis.
    pub fn magnitudes(&self) -> Vec3 {
        self.min.abs().max(self.max.abs())
    }

    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }

    /// The corners' images under an affine or projective transform.
    pub fn corners_under(&self, transform: &DMat4) -> [DVec3; 8] {
        self.corners().map(|corner| transform.project_point3(corner.as_dvec3()))
    }

    /// The box around this one's image under an affine or projective transform.
    pub fn transformed(&self, transform: &DMat4) -> Self {
        if self.is_empty() {
            return *self;
        }
        if transform.row(3) == glam::DVec4::W {
            let [least, most] = [self.min, self.max].map(|corner| corner.as_dvec3());
            let mut ends = [transform.w_axis.truncate(); 2];
            for axis in 0..3 {
                let column = transform.col(axis).truncate();
                let (first, second) = (column * least[axis], column * most[axis]);
                ends = [ends[0] + first.min(second), ends[1] + first.max(second)];
            }
            return Self::of_precise(ends);
        }
        Self::of_precise(self.corners_under(transform))
    }
}
