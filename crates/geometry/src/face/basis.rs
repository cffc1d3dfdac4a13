//! The functions of one parameter that weight a net's control points.

use fearless_simd::prelude::*;

use super::lanes::{Lanes, cosine_and_sine, counting};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Basis {
    /// The Bernstein polynomials of this order, which is their degree plus one.
    Bernstein(usize),
    /// The cosine, the sine and 1, of an angle that runs between these, in quarter turns.
    Arc([f64; 2]),
    /// The square root of z, z and 1, where z runs between these and is never negative.
    Parabola([f64; 2]),
}

/// The values and derivatives of a basis. Those beyond its order stay zero.
pub(crate) struct Weights<S: Simd, const CAPACITY: usize> {
    pub value: [Lanes<S>; CAPACITY],
    pub slope: [Lanes<S>; CAPACITY],
}

impl<S: Simd, const CAPACITY: usize> Weights<S, CAPACITY> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        let zero = [S::f64s::splat(simd, 0.0); CAPACITY];
        Self { value: zero, slope: zero }
    }

    /// Raises Bernstein polynomials from `degree` to the next, by one step of de Casteljau's algorithm.
    #[inline(always)]
    fn raise(&mut self, degree: usize, t: Lanes<S>) {
        let rest = -t + 1.0;
        let mut previous = S::f64s::splat(t.token(), 0.0);
        for index in 0..live::<CAPACITY>(degree + 2) {
            let value = self.value[index];
            self.value[index] = value.mul_add(rest, previous * t);
            previous = value;
        }
    }
}

/// The most terms for which loops are unrolled, spare terms and all, in place of being counted.
pub(crate) const UNROLLED: usize = 4;

/// How many of `CAPACITY` terms to visit when only the first `count` are not zero.
#[inline(always)]
pub(crate) fn live<const CAPACITY: usize>(count: usize) -> usize {
    if CAPACITY <= UNROLLED { CAPACITY } else { count.min(CAPACITY) }
}

/// Exact at both ends.
#[inline(always)]
fn between<S: Simd>([start, end]: [f64; 2], t: Lanes<S>) -> Lanes<S> {
    t.mul_add(end, (-t + 1.0) * start)
}

#[inline(always)]
fn quarter_turns(angles: [f64; 2], range: [f64; 2]) -> f64 {
    (angles[1] - angles[0]) * (range[1] - range[0])
}

impl Basis {
    pub fn order(&self) -> usize {
        match *self {
            Self::Bernstein(order) => order,
            Self::Arc(_) | Self::Parabola(_) => 3,
        }
    }

    #[inline(always)]
    pub fn weights<S: Simd, const CAPACITY: usize>(&self, t: Lanes<S>) -> Weights<S, CAPACITY> {
        let one = S::f64s::splat(t.token(), 1.0);
        let mut weights = Weights::zero(t.token());
        match *self {
            Self::Bernstein(order) => {
                weights.value[0] = one;
                for degree in 0..order.saturating_sub(2) {
                    weights.raise(degree, t);
                }
                if order > 1 {
                    let mut previous = S::f64s::splat(t.token(), 0.0);
                    for index in 0..live::<CAPACITY>(order) {
                        weights.slope[index] = (previous - weights.value[index]) * (order - 1) as f64;
                        previous = weights.value[index];
                    }
                    weights.raise(order - 2, t);
                }
            }
            Self::Arc(angles) => {
                let (cosine, sine) = cosine_and_sine::<S>(between::<S>(angles, t));
                let speed = (angles[1] - angles[0]) * std::f64::consts::FRAC_PI_2;
                weights.value[..3].copy_from_slice(&[cosine, sine, one]);
                weights.slope[..2].copy_from_slice(&[sine * -speed, cosine * speed]);
            }
            Self::Parabola(heights) => {
                let height = between::<S>(heights, t).max(0.0);
                let (root, speed) = (height.sqrt(), one * (heights[1] - heights[0]));
                weights.value[..3].copy_from_slice(&[root, height, one]);
                // At the apex the root's slope is infinite, and only the tangent's direction is kept.
                let apex = root.simd_eq(0.0);
                weights.slope[0] = apex.select(speed, speed * 0.5 / root);
                weights.slope[1] = apex.select(root, speed);
            }
        }
        weights
    }

    /// How many corners `hull` has.
    pub fn hull_size(&self, range: [f64; 2]) -> usize {
        match *self {
            Self::Arc(angles) if quarter_turns(angles, range).abs() > 0.5 => 8,
            Self::Arc(_) => 4,
            _ => self.order(),
        }
    }

    /// Corners `first..` of a polygon, in the space of weights, whose convex hull holds the weights
    /// of every parameter in `range`. Spare lanes repeat the last corner.
    #[inline(always)]
    pub fn hull<S: Simd, const CAPACITY: usize>(
        &self,
        simd: S,
        range: [f64; 2],
        first: usize,
    ) -> Weights<S, CAPACITY> {
        let corner = counting(simd, first);
        let one = S::f64s::splat(simd, 1.0);
        let mut weights = Weights::zero(simd);
        match *self {
            // The Bézier points of a part of a curve are its blossoms at that part's two ends.
            Self::Bernstein(order) => {
                weights.value[0] = one;
                for degree in 0..order - 1 {
                    weights
                        .raise(degree, corner.simd_gt(degree as f64).select(one * range[1], one * range[0]));
                }
            }
            // The two ends, and between them the points where evenly spaced tangents meet.
            Self::Arc(angles) => {
                let steps = (self.hull_size(range) - 2) as f64;
                let along = ((corner - 0.5) * (1.0 / steps)).max(0.0).min(1.0);
                let (cosine, sine) = cosine_and_sine::<S>(between::<S>(angles, between::<S>(range, along)));
                let sweep = quarter_turns(angles, range) * std::f64::consts::FRAC_PI_2;
                let square = (0.5 * sweep / steps).powi(2);
                // At least the secant of half a step, for sweeps up to a whole turn.
                let secant = 1.0 + square * (0.5 + 0.24 * square);
                let radius = (corner.simd_gt(0.0) & corner.simd_le(steps)).select(one * secant, one);
                weights.value[..3].copy_from_slice(&[cosine * radius, sine * radius, one]);
            }
            // In terms of the root the curve is quadratic, so blossoms serve again.
            Self::Parabola(heights) => {
                let start = between::<S>(heights, one * range[0]).max(0.0).sqrt();
                let end = between::<S>(heights, one * range[1]).max(0.0).sqrt();
                let (a, b) = (corner.simd_gt(0.0).select(end, start), corner.simd_gt(1.0).select(end, start));
                weights.value[..3].copy_from_slice(&[(a + b) * 0.5, a * b, one]);
            }
        }
        weights
    }
}
