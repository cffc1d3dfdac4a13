//! Rays, and the conservative slab test of a ray against boxes.
//!
//! The triangle test and the slab test both round, by at most a few units in the last place of the
//! largest coordinate involved, be it the primitive's or the origin's. So each box is padded for
//! its own coordinates when it is built, and each ray is thickened for its origin's. No box then
//! culls a triangle that the triangle test would report, and a vast primitive blurs no small one.

use glam::{Vec3, Vec3A};
use tomales_math::Bounds;

/// The padding, as a part of the largest coordinate. The tests' errors add up to less than this.
pub(crate) const SLACK: f32 = 8.0 * f32::EPSILON;
/// Smaller slopes are raised to this, which keeps reciprocals finite and is far within the slack.
const LEAST_SLOPE: f32 = 1e-9;

/// The points `origin + t * direction` for `near < t <= far`. One with a NaN in it meets nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: Vec3A,
    /// Of any length, so that `t` means the same in every space.
    pub direction: Vec3A,
    pub near: f32,
    pub far: f32,
}

/// A primitive's padded box, as builders take it.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub extent: Extent,
    pub index: u32,
}

impl Item {
    /// `None` for empty and non-finite bounds.
    #[inline]
    pub fn new(index: usize, Extent { min, max }: Extent) -> Option<Self> {
        let slack = min.abs().max(max.abs()).max_element() * SLACK;
        let extent = Extent { min: (min - slack).max(Vec3A::MIN), max: (max + slack).min(Vec3A::MAX) };
        (min.cmple(max).all() && slack.is_finite()).then_some(Self { extent, index: index as u32 })
    }
}

/// [`Bounds`] in vector registers, which builders join by the million.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Extent {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline(always)]
    pub fn point(point: Vec3A) -> Self {
        Self { min: point, max: point }
    }

    pub fn of(items: &[Item]) -> Self {
        items.iter().fold(Self::EMPTY, |all, item| all.union(item.extent))
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    pub fn centre(&self) -> Vec3A {
        0.5 * self.min + 0.5 * self.max
    }

    #[inline(always)]
    pub fn size(&self) -> Vec3A {
        self.max - self.min
    }

    /// Half of the surface area, to which the chance of a random ray's meeting the box is proportional.
    #[inline(always)]
    pub fn area(&self) -> f32 {
        let size = self.size();
        size.dot(glam::Vec3Swizzles::yzx(size))
    }
}

impl From<Bounds> for Extent {
    #[inline]
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

impl From<Extent> for Bounds {
    fn from(extent: Extent) -> Self {
        Self { min: Vec3::from(extent.min), max: Vec3::from(extent.max) }
    }
}

/// A thick ray. It first touches the plane at `p` when `t = p * inverse + enter`, and last
/// when `t = p * inverse + leave`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slabs {
    pub inverse: Vec3A,
    pub enter: Vec3A,
    pub leave: Vec3A,
}

impl Slabs {
    /// `None` for a ray that can meet nothing.
    #[inline(always)]
    pub fn new(ray: &Ray) -> Option<Self> {
        let lengths = ray.direction.abs();
        let steepness = lengths.max(Vec3A::splat(lengths.max_element() * LEAST_SLOPE)).recip();
        let inverse = steepness.copysign(ray.direction);
        let slack = steepness * (ray.origin.abs().max_element() * SLACK);
        let offset = -ray.origin * inverse;
        let sound = (offset.abs() + slack + lengths).cmplt(Vec3A::INFINITY).all() & (ray.near <= ray.far);
        sound.then_some(Self { inverse, enter: offset - slack, leave: offset + slack })
    }

    /// A bit for each axis along which the ray runs backward.
    #[inline(always)]
    pub fn octant(&self) -> usize {
        self.inverse.is_negative_bitmask() as usize
    }

    #[inline(always)]
    pub fn backward(&self) -> [bool; 3] {
        let octant = self.octant();
        [octant & 1 != 0, octant & 2 != 0, octant & 4 != 0]
    }

    /// The part of `span` in which the ray is inside the box.
    #[inline(always)]
    pub fn clip(&self, extent: &Extent, span: Span) -> Option<Span> {
        let (low, high) = (extent.min * self.inverse, extent.max * self.inverse);
        let near = (low.min(high) + self.enter).max_element().max(span.near);
        let far = (low.max(high) + self.leave).min_element().min(span.far);
        (near <= far).then_some(Span { near, far })
    }
}

/// A closed interval of a ray's parameter.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub near: f32,
    pub far: f32,
}
