//! The hit test, in camera space (homogeneous rasterisation, Olano and Greer 1997).
//!
//! Vertices are sheared so that the sample's ray becomes the z axis. Then each edge has one number,
//! the 2D cross product of its ends. Three of one sign are a hit, and are its perspective-correct
//! weights. Nothing is divided by depth, so vertices behind the eye need no special case.
//!
//! The promise: a ray crosses a closed mesh an even number of times. A shared vertex is sheared to
//! the same bits in every micropolygon. The two products of an edge are not fused, so neighbours get
//! exactly opposite numbers, and rounding can turn a sign into zero but never into the other sign.
//! Zeros are decided again, exactly, by [`Test::exact`].

use fearless_simd::{mask32x8, prelude::*};
use tomales_hider::Optics;

use tomales_geometry::dice::Linear;

use super::lanes::{Lanes, Points, bits};
use crate::bound::UNHIDDEN;
use crate::bust::Busted;

#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub slope: [Lanes<S>; 2],
    pub lens: [Lanes<S>; 2],
}

/// One crossing of a micropolygon.
#[derive(Clone, Copy)]
pub struct Hit {
    pub depth: f32,
    /// Of the second, third and fourth corner.
    pub weights: [f32; 3],
}

/// Where eight rays pass through their micropolygons, whatever the depth.
#[derive(Clone, Copy)]
pub struct Cover<S: Simd> {
    /// Of the second, third and fourth corner, as shares of `total`.
    pub weights: [Lanes<S>; 3],
    /// NaN unless the ray is certainly inside.
    pub total: Lanes<S>,
    /// The lanes that are inside or unsure, as bits.
    pub touched: u8,
    /// The lanes on an edge, or in both triangles of a folded quad.
    pub unsure: u8,
}

/// Eight pairs of a ray and a micropolygon.
pub struct Hits<S: Simd> {
    /// The lanes with one certain hit that is beyond the near plane and not hidden.
    pub found: mask32x8<S>,
    pub depth: Lanes<S>,
    pub weights: [Lanes<S>; 3],
}

impl<S: Simd> Hits<S> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Hit {
        let [b, c, d] = &self.weights;
        Hit { depth: self.depth[lane], weights: [b[lane], c[lane], d[lane]] }
    }
}

#[derive(Clone, Copy)]
pub struct Test {
    pub optics: Optics,
    /// `w = z * w_terms[0] + w_terms[1]`.
    w_terms: [f32; 2],
    /// For positive edges and for negative ones: 0 if that side can be hit, else minus infinity.
    sides: [f32; 2],
    /// Added to a depth before it is compared with a sample's.
    pub bias: f32,
}

impl Test {
    pub fn new(grid: &Busted) -> Self {
        let subject = &grid.subject;
        let sides = match (subject.is_two_sided(), subject.object.reversed) {
            (true, _) => [0.0, 0.0],
            (false, true) => [0.0, f32::NEG_INFINITY],
            (false, false) => [f32::NEG_INFINITY, 0.0],
        };
        let w_terms = if subject.optics.perspective { [1.0, 0.0] } else { [0.0, 1.0] };
        Self {
            optics: subject.optics,
            w_terms,
            sides,
            bias: if subject.surrounds_eye { UNHIDDEN } else { -grid.outline.depth() },
        }
    }

    #[inline(always)]
    pub fn w<S: Simd>(&self, z: Lanes<S>) -> Lanes<S> {
        z.mul_add(self.w_terms[0], self.w_terms[1])
    }

    #[inline(always)]
    pub fn defocus<S: Simd>(&self, z: Lanes<S>) -> Lanes<S> {
        z.mul_add(-self.optics.inverse_focal_distance, 1.0)
    }

    /// Moves a point so that the ray is the z axis.
    #[inline(always)]
    pub fn shear<S: Simd, const BLUR: bool>(&self, [x, y, z]: Points<S>, rays: &Rays<S>) -> Points<S> {
        let w = -self.w(z);
        let (x, y) = (w.mul_add(rays.slope[0], x), w.mul_add(rays.slope[1], y));
        if !BLUR {
            return [x, y, z];
        }
        let defocus = -self.defocus(z);
        [defocus.mul_add(rays.lens[0], x), defocus.mul_add(rays.lens[1], y), z]
    }

    /// Whether rays pass through boxes, given as their least and greatest corners, before `limit`.
    #[inline(always)]
    pub fn boxes<S: Simd>(
        &self,
        [least, greatest]: [Points<S>; 2],
        rays: &Rays<S>,
        limit: Lanes<S>,
    ) -> mask32x8<S> {
        let (front, back) = (least[2].max(self.optics.near), greatest[2]);
        let mut inside = front.simd_le(back) & (front + self.bias).simd_le(limit);
        for axis in 0..2 {
            let at_front = self.w(front).mul_add(rays.slope[axis], self.defocus(front) * rays.lens[axis]);
            let at_back = self.w(back).mul_add(rays.slope[axis], self.defocus(back) * rays.lens[axis]);
            inside &=
                at_front.min(at_back).simd_le(greatest[axis]) & at_front.max(at_back).simd_ge(least[axis]);
        }
        inside
    }

    /// Positive inside a triangle, zero on its border, and negative outside or on a culled side.
    #[inline(always)]
    fn margin<S: Simd>(&self, first: Lanes<S>, second: Lanes<S>, third: Lanes<S>) -> Lanes<S> {
        (first.min(second).min(third) + self.sides[0]).max(self.sides[1] - first.max(second).max(third))
    }

    /// Tests sheared quads.
    #[inline(always)]
    pub fn quads<S: Simd>(&self, [a, b, c, d]: &[Points<S>; 4]) -> Cover<S> {
        let (ab, bc, ca, cd, da) = (cross(a, b), cross(b, c), cross(c, a), cross(c, d), cross(d, a));
        let (first, second) = (self.margin(ab, bc, ca), self.margin(-ca, cd, da));
        let (inner, outer) = (first.max(second), first.min(second));
        let (touched, certain) = (inner.simd_ge(0.0), inner.simd_gt(0.0) & outer.simd_lt(0.0));
        let (in_first, zero) = (first.simd_gt(0.0), Lanes::splat(ab.simd, 0.0));
        let weights = [in_first.select(ca, zero), in_first.select(ab, da), in_first.select(zero, -ca)];
        let total =
            certain.select(in_first.select(ab + bc + ca, cd + da - ca), Lanes::splat(ab.simd, f32::NAN));
        Cover { weights, total, touched: bits(touched), unsure: bits(touched) & !bits(certain) }
    }

    #[inline(always)]
    pub fn discs<S: Simd>(&self, &[x, y, _]: &Points<S>, radius: Lanes<S>) -> Cover<S> {
        let (inside, zero) = (x.mul_add(x, y * y).simd_lt(radius * radius), Lanes::splat(x.simd, 0.0));
        Cover {
            weights: [zero; 3],
            total: inside.select(zero + 1.0, zero + f32::NAN),
            touched: bits(inside),
            unsure: 0,
        }
    }

    /// The hits before `limit` on micropolygons whose corners are at `depths`.
    #[inline(always)]
    pub fn hits<S: Simd>(&self, weights: [Lanes<S>; 3], depths: [Lanes<S>; 4], limit: Lanes<S>) -> Hits<S> {
        self.hits_at(weights, interpolate(depths, &weights), limit)
    }

    #[inline(always)]
    pub fn hits_at<S: Simd>(&self, weights: [Lanes<S>; 3], depth: Lanes<S>, limit: Lanes<S>) -> Hits<S> {
        Hits { found: depth.simd_ge(self.optics.near) & (depth + self.bias).simd_lt(limit), depth, weights }
    }

    /// The crossings of one sheared quad, with signs that are exact. A ray through an edge or a
    /// vertex is taken to pass an endlessly small step beside it, the same for all who share it.
    #[cold]
    pub fn exact(&self, corners: [[f32; 3]; 4]) -> [Option<Hit>; 2] {
        let edge = |from: usize, to: usize| {
            let ([ax, ay, _], [bx, by, _]) = (corners[from].map(f64::from), corners[to].map(f64::from));
            let value = ax * by - ay * bx;
            (value, [value, ay - by, bx - ax].into_iter().find(|&term| term != 0.0).unwrap_or(0.0))
        };
        [1, 2].map(|second| {
            let edges = [edge(second, second + 1), edge(second + 1, 0), edge(0, second)];
            let on_side = |side: usize, sign: f64| {
                self.sides[side] == 0.0 && edges.iter().all(|edge| edge.1 * sign > 0.0)
            };
            if !on_side(0, 1.0) && !on_side(1, -1.0) {
                return None;
            }
            let total: f64 = edges.iter().map(|edge| edge.0).sum();
            let mut weights = [0.0; 3];
            (weights[second - 1], weights[second]) =
                ((edges[1].0 / total) as f32, (edges[2].0 / total) as f32);
            let depth = blend(corners.map(|corner| corner[2]), weights);
            (depth >= self.optics.near).then_some(Hit { depth, weights })
        })
    }
}

/// The weights of a [`Cover`] as shares of one.
#[inline(always)]
pub fn normalised<S: Simd>([b, c, d]: [Lanes<S>; 3], total: Lanes<S>) -> [Lanes<S>; 3] {
    let share = 1.0 / total;
    [b * share, c * share, d * share]
}

#[inline(always)]
fn cross<S: Simd>(from: &Points<S>, to: &Points<S>) -> Lanes<S> {
    from[0] * to[1] - from[1] * to[0]
}

/// A value inside micropolygons from the values at their corners; exact where those are equal.
#[inline(always)]
fn interpolate<S: Simd>([a, b, c, d]: [Lanes<S>; 4], weights: &[Lanes<S>; 3]) -> Lanes<S> {
    (d - a).mul_add(weights[2], (c - a).mul_add(weights[1], (b - a).mul_add(weights[0], a)))
}

/// [`interpolate`] for one hit.
#[inline(always)]
pub fn blend<T: Linear>([a, b, c, d]: [T; 4], weights: [f32; 3]) -> T {
    a + ((b - a) * weights[0] + (c - a) * weights[1] + (d - a) * weights[2])
}

/// One lane of sheared quads.
#[inline(always)]
pub fn quad_in<S: Simd>(corners: &[Points<S>; 4], lane: usize) -> [[f32; 3]; 4] {
    corners.each_ref().map(|[x, y, z]| [x[lane], y[lane], z[lane]])
}
