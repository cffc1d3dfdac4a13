//! Bound: from boxes in camera space to the sample cells that can see into them.
//!
//! A box is cut at the near plane before it is projected, so one that crosses the eye plane has a
//! bound like any other and forces no split.

use glam::{Vec2, Vec3Swizzles};
use tomales_hider::Optics;
use tomales_math::{Bounds, Rect};

/// Cell coordinates are clamped to this, far outside any image.
pub const REMOTE: f32 = 1e9;
/// The depth at which things that nothing may hide are said to be. It is finite, so it is still
/// behind the padding of a bucket's rows.
pub const UNHIDDEN: f32 = -1e38;

/// Where on screen something may show, at any time and from any point of the lens.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub cells: Rect,
    /// No hit is nearer than this.
    pub nearest: f32,
}

/// A box that moves linearly between two times.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub boxes: [Bounds; 2],
    pub times: [f32; 2],
}

impl Extent {
    pub const EMPTY: Self = Self {
        cells: Rect { left: i32::MAX, top: i32::MAX, right: i32::MIN, bottom: i32::MIN },
        nearest: f32::INFINITY,
    };

    pub fn union(self, other: Self) -> Self {
        let (a, b) = (self.cells, other.cells);
        let cells = Rect {
            left: a.left.min(b.left),
            top: a.top.min(b.top),
            right: a.right.max(b.right),
            bottom: a.bottom.max(b.bottom),
        };
        Self { cells, nearest: self.nearest.min(other.nearest) }
    }

    /// What two bounds of one thing say together.
    pub fn within(self, outer: Self) -> Self {
        Self { cells: self.cells.intersection(&outer.cells), nearest: self.nearest.max(outer.nearest) }
    }

    pub fn area(&self) -> f32 {
        self.cells.width() as f32 * self.cells.height() as f32
    }
}

/// A depth that no interpolation between depths in `least..=greatest` falls below by rounding.
#[inline]
pub fn nearest_depth(least: f32, greatest: f32) -> f32 {
    least - 1e-6 * greatest.abs().max(least.abs())
}

/// What a camera makes of boxes.
pub trait Project {
    fn bound(&self, bounds: &Bounds) -> Extent;

    /// The cells that hold the slopes from `least` to `greatest`.
    fn cells_between(&self, least: Vec2, greatest: Vec2) -> Rect;

    /// The extent of a box that moves linearly from each of `keys` to the next.
    fn bound_moving(&self, keys: &[Bounds]) -> Extent;
}

impl Project for Optics {
    fn bound(&self, bounds: &Bounds) -> Extent {
        let depths = [bounds.min.z.max(self.near), bounds.max.z.min(self.far)];
        if bounds.is_empty() || depths[0] > depths[1] {
            return Extent::EMPTY;
        }
        let (mut least, mut greatest) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        for z in depths {
            let blur = self.lens_radius * self.defocus(z).abs();
            least = least.min((bounds.min.xy() - blur) / self.w(z));
            greatest = greatest.max((bounds.max.xy() + blur) / self.w(z));
        }
        Extent {
            cells: self.cells_between(least, greatest),
            nearest: nearest_depth(bounds.min.z, bounds.max.z),
        }
    }

    fn cells_between(&self, least: Vec2, greatest: Vec2) -> Rect {
        let [a, b] = [least, greatest]
            .map(|slope| (slope * self.scale + self.offset).clamp(-Vec2::splat(REMOTE), Vec2::splat(REMOTE)));
        let (start, end) =
            ((a.min(b) - self.slack).floor().as_ivec2(), (a.max(b) + self.slack).floor().as_ivec2() + 1);
        Rect { left: start.x, top: start.y, right: end.x, bottom: end.y }
    }

    fn bound_moving(&self, keys: &[Bounds]) -> Extent {
        let step = |pair: &[Bounds]| {
            let whole = pair[0].union(pair[1]);
            if whole.min.z >= self.near && whole.max.z <= self.far {
                self.bound(&pair[0]).union(self.bound(&pair[1]))
            } else {
                self.bound(&whole)
            }
        };
        keys.windows(2).map(step).reduce(Extent::union).unwrap_or_else(|| self.bound(&keys[0]))
    }
}

impl Sweep {
    /// The sweep over the whole shutter that holds a box at each of `times`.
    pub fn around(keys: &[Bounds], times: &[f32]) -> Self {
        let [first, last] = [keys[0], keys[keys.len() - 1]];
        let (mut below, mut above) = (glam::Vec3::ZERO, glam::Vec3::ZERO);
        for (key, &time) in keys.iter().zip(times) {
            below = below.min(key.min - first.min.lerp(last.min, time));
            above = above.max(key.max - first.max.lerp(last.max, time));
        }
        Self::between(
            [first, last].map(|end| Bounds { min: end.min + below, max: end.max + above }),
            [0.0, 1.0],
        )
    }

    /// Padded for the rounding of interpolation.
    pub fn between(boxes: [Bounds; 2], times: [f32; 2]) -> Self {
        let rounding = 1e-6 * boxes[0].union(boxes[1]).magnitudes().max_element();
        Self { boxes: boxes.map(|end| end.padded(rounding)), times }
    }
}
