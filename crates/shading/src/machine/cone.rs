//! Spreads rays evenly over a cone. The samples are a Fibonacci lattice, which each point shifts by
//! its own random amount, so a mean over them is unbiased and far steadier than one over random rays.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::prelude::*;
use tomales_math::transcendental::{Floats, sin_cos};
use tomales_math::{hash, noise};

/// The step of the lattice: the fractional part of the golden ratio.
pub const GOLDEN: f32 = 0.618_034;

/// A cone in each lane, and the shift of its lattice.
pub struct Cone<S: Simd> {
    /// Two tangents and the axis.
    frame: [[S::f32s; 3]; 3],
    /// Not zero where the density follows the cosine to the axis.
    by_cosine: S::f32s,
    /// At the rim: the squared sine for such a cone, and one minus the cosine for any other.
    extent: S::f32s,
    shift: [S::f32s; 2],
}

impl<S: Simd> Cone<S> {
    /// The axis has unit length, and the seed is a random number from 0 to 1.
    #[inline(always)]
    pub fn new(simd: S, [x, y, z, angle, by_cosine, seed]: [S::f32s; 6]) -> Self {
        let one = S::f32s::splat(simd, 1.0);
        // Duff and others, "Building an orthonormal basis, revisited".
        let sign = z.simd_lt(0.0).select(-one, one);
        let a = -one / (sign + z);
        let b = x * y * a;
        let frame = [[sign * x * x * a + 1.0, sign * b, -sign * x], [b, y * y * a + sign, -y], [x, y, z]];
        let is_even = by_cosine.simd_eq(0.0);
        let sine = sin_cos(is_even.select(angle.min(PI) * 0.5, angle.min(FRAC_PI_2))).0;
        let extent = is_even.select(sine * sine * 2.0, sine * sine);
        Self { frame, by_cosine, extent, shift: [seed, noise::unit::<S>(hash::mix_lanes(seed.bits()))] }
    }

    /// Sample `index` of `count`. They go round the axis in order, so neighbours point much the same way.
    #[inline(always)]
    pub fn direction(&self, index: S::f32s, count: S::f32s) -> [S::f32s; 3] {
        let turns = index.mul_add(GOLDEN, self.shift[1]);
        let share = (turns - turns.floor()) * self.extent;
        let is_even = self.by_cosine.simd_eq(0.0);
        let across = is_even.select(share * (-share + 2.0), share).max(0.0).sqrt();
        let along = is_even.select(-share + 1.0, (-share + 1.0).max(0.0).sqrt());
        let (sine, cosine) = sin_cos((index + self.shift[0]) * TAU / count);
        let (first, second, [t, b, n]) = (across * cosine, across * sine, &self.frame);
        [
            t[0].mul_add(first, b[0].mul_add(second, n[0] * along)),
            t[1].mul_add(first, b[1].mul_add(second, n[1] * along)),
            t[2].mul_add(first, b[2].mul_add(second, n[2] * along)),
        ]
    }
}
