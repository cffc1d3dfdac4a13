//! Elementary functions on vectors of floats, by range reduction and short polynomials (those of
//! Moshier's Cephes library). Each lane's result depends on that lane alone.
//!
//! Call them from a `#[simd]` function or under `dispatch!`: they are always inlined.

use std::f32::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI};

use fearless_simd::prelude::*;

/// A vector of `f32` of any width.
pub trait Floats<S: Simd>: SimdFloat<S, Element = f32> {
    /// `to_bits`, which a kernel would call instead of inlining.
    #[inline(always)]
    fn bits(self) -> Self::Bits {
        self.bitcast()
    }

    /// `from_bits`, likewise.
    #[inline(always)]
    fn with_bits(bits: Self::Bits) -> Self {
        bits.bitcast()
    }
}

impl<S: Simd, V: SimdFloat<S, Element = f32>> Floats<S> for V {}

/// Adding this to a small whole number leaves it, in two's complement, in the low bits of the sum.
pub(crate) const INTEGER_SHIFT: f32 = 12_582_912.0;

/// Horner's rule, highest power first.
#[inline(always)]
fn polynomial<S: Simd, V: Floats<S>, const N: usize>(x: V, coefficients: [f32; N]) -> V {
    let mut sum = V::splat(x.token(), coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// Sine and cosine, within 2e-7 for angles up to 10,000, and never outside `[-1, 1]`.
#[inline(always)]
pub fn sin_cos<S: Simd, V: Floats<S>>(angle: V) -> (V, V) {
    let quarters = (angle * FRAC_2_PI).round_ties_even();
    let rest = quarters.mul_add(-1.570_312_5, angle);
    let rest = quarters.mul_add(-4.837_513e-4, rest);
    let rest = quarters.mul_add(-7.549_79e-8, rest).min(1.0).max(-1.0);
    let square = rest * rest;
    let sine =
        polynomial(square, [-1.951_529_6e-4, 8.332_161e-3, -0.166_666_55]).mul_add(square * rest, rest);
    let cosine = polynomial(square, [2.443_315_7e-5, -1.388_731_6e-3, 4.166_664_6e-2, -0.5, 1.0]);
    let quadrant = (quarters + INTEGER_SHIFT).bits();
    let even = (quadrant & 1).simd_eq(0);
    (
        V::with_bits(even.select(sine, cosine).bits() ^ ((quadrant & 2) << 30)),
        V::with_bits(even.select(cosine, sine).bits() ^ (((quadrant + 1) & 2) << 30)),
    )
}

/// Two to the power `x`, within 2e-7 relatively. Results below about 1e-38 are zero.
#[inline(always)]
pub fn exp2<S: Simd, V: Floats<S>>(x: V) -> V {
    let x = x.min(128.0).max(-127.0);
    let shifted = x + INTEGER_SHIFT;
    let rest = x - (shifted - INTEGER_SHIFT);
    let coefficients =
        [1.535_336_2e-4, 1.339_887_4e-3, 9.618_437e-3, 5.550_332_5e-2, 0.240_226_48, LN_2, 1.0];
    polynomial(rest, coefficients) * V::with_bits((shifted.bits() + 127) << 23)
}

#[inline(always)]
pub fn exp<S: Simd, V: Floats<S>>(x: V) -> V {
    exp2(x * LOG2_E)
}

/// The binary logarithm of a positive, finite number.
#[inline(always)]
fn log2_of_positive<S: Simd, V: Floats<S>>(x: V) -> V {
    const HALF_ROOT_TWO: u32 = 0x3f35_04f3;
    let bits = x.bits() + (1f32.to_bits() - HALF_ROOT_TWO);
    let exponent = V::with_bits((bits >> 23) | INTEGER_SHIFT.to_bits()) - (INTEGER_SHIFT + 127.0);
    let mantissa = V::with_bits((bits & 0x007f_ffff) + HALF_ROOT_TWO);
    // The series of 2 atanh(ratio) / ln 2, with its last term raised to stand for the rest.
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    polynomial(ratio * ratio, [0.431_735, 0.576_714_4, 0.961_798_85, 2.0 * LOG2_E]).mul_add(ratio, exponent)
}

/// The binary logarithm, within 3e-7 relatively; minus infinity unless `x` is positive.
#[inline(always)]
pub fn log2<S: Simd, V: Floats<S>>(x: V) -> V {
    x.simd_gt(0.0).select(log2_of_positive(x), V::splat(x.token(), f32::NEG_INFINITY))
}

/// The natural logarithm.
#[inline(always)]
pub fn log<S: Simd, V: Floats<S>>(x: V) -> V {
    log2(x) * LN_2
}

/// `base` to the power `exponent`. Where C's `pow` has no answer (a negative base with a fractional
/// exponent) or an infinite one for a base of zero, this gives zero.
#[inline(always)]
pub fn pow<S: Simd, V: Floats<S>>(base: V, exponent: V) -> V {
    let zero = V::splat(base.token(), 0.0);
    let size = exp2(log2_of_positive(base.abs()) * exponent);
    let size = (base.simd_eq(0.0) & exponent.simd_ne(0.0)).select(zero, size);
    let negative = base.simd_lt(0.0);
    if !negative.any_true() {
        return size;
    }
    let half = exponent * 0.5;
    let signed = half.floor().simd_eq(half).select(size, -size);
    negative.select(exponent.floor().simd_eq(exponent).select(signed, zero), size)
}

/// The angle of `(x, y)` in `[-pi, pi]`, within 5e-7; zero at the origin.
#[inline(always)]
pub fn atan2<S: Simd, V: Floats<S>>(y: V, x: V) -> V {
    let (small, large) = (x.abs().min(y.abs()), x.abs().max(y.abs()).max(f32::MIN_POSITIVE));
    let folded = small.simd_gt(large * 0.414_213_57);
    let ratio = folded.select(small - large, small) / folded.select(small + large, large);
    let square = ratio * ratio;
    let angle = polynomial(square, [8.053_744_5e-2, -0.138_776_85, 0.199_777_11, -0.333_329_5]);
    let angle = angle.mul_add(square * ratio, ratio);
    let angle = folded.select(angle + FRAC_PI_4, angle);
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch, f32x4};

    use super::*;

    fn all<S: Simd>(simd: S, x: f32, y: f32) -> [f32; 6] {
        let (x, y) = (f32x4::splat(simd, x), f32x4::splat(simd, y));
        let (sine, cosine) = sin_cos(x);
        [sine, cosine, exp(y), log(x.abs()), pow(x, y), atan2(y, x)].map(|result| result[0])
    }

    fn results(x: f32, y: f32) -> [f32; 6] {
        dispatch!(Level::new(), simd => all(simd, x, y))
    }

    #[test]
    fn functions_agree_with_the_standard_library() {
        let mut random = crate::hash::Stream::new(1);
        for round in 0..5000 {
            let reach = [2.0, 1000.0][round % 2];
            let (x, y) = (random.between(-reach, reach), random.between(-4.0, 4.0));
            let power = if x > 0.0 { x.powf(y) } else { 0.0 };
            let wanted = [x.sin(), x.cos(), y.exp(), x.abs().ln(), power, y.atan2(x)];
            let tolerances = [2e-7, 2e-7, 5e-7, 3e-7, 5e-6, 3e-7];
            for ((got, wanted), tolerance) in results(x, y).into_iter().zip(wanted).zip(tolerances) {
                assert!((got - wanted).abs() <= tolerance * wanted.abs().max(1.0), "{x} {y}: {got} {wanted}");
            }
        }
    }

    #[test]
    fn edge_cases_are_exact() {
        assert_eq!(results(0.0, 0.0), [0.0, 1.0, 1.0, f32::NEG_INFINITY, 1.0, 0.0]);
        assert_eq!(
            [(-2.0, 3.0), (-2.0, 2.0), (0.0, 2.0), (1.0, 9.5)].map(|(x, y)| results(x, y)[4]),
            [-8.0, 4.0, 0.0, 1.0]
        );
    }
}
