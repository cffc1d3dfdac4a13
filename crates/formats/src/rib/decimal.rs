//! Converts eight plain decimals, such as `-12.0625`, at once.
//!
//! A token is the last sixteen bytes before its end, held as two words with its last byte lowest.
//! Each word gives eight digits, so the digits and their power of ten are both exact as doubles, and
//! their quotient is the double nearest to the text (Clinger 1990). Rounding that again gives the
//! nearest float, unless it lies just between two floats.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask8x64, u8x16, u8x64, u16x32, u32x16, u64x8};

pub const LANES: usize = 8;
/// A plain decimal is shorter than this.
pub const LONGEST: usize = 16;

/// Whether a token may begin after this byte.
pub fn parts_tokens(byte: u8) -> bool {
    byte <= b' ' || byte == b'['
}

/// The values of the tokens that end [`LONGEST`] bytes after `ends`, and a bit for each that is right.
#[inline(always)]
pub fn convert<S: Simd>(
    simd: S,
    text: &[u8; LONGEST + 256],
    ends: &[u8; LANES],
    whole: bool,
) -> ([f64; LANES], u64) {
    let (high, low) = four_tokens(simd, text, &ends[..4]).deinterleave(four_tokens(simd, text, &ends[4..]));
    let (zero, full) = (u64x8::splat(simd, 0), u64x8::splat(simd, u64::MAX));
    let mut half = Half::of(low.swap_bytes(), full);
    // Whole numbers are seldom long, while the lengths of floats vary too much to branch on.
    let goes_on = half.token.simd_eq(full);
    if !whole || goes_on.any_true() {
        half = half.after(&Half::of(high.swap_bytes(), goes_on.to_vector().bitcast()));
    }
    let negative = half.minus.simd_ne(zero);
    let (magnitude, unfit) = if whole {
        let out_of_range = half.value.simd_gt(f64::from(i32::MAX)) | (negative & half.value.simd_eq(0.0));
        (half.value, out_of_range | half.point.simd_ne(zero))
    } else {
        let quotient = half.value / half.scale.max(1.0);
        (quotient, (quotient.bitcast::<u64x8<S>>() & 0x1fff_ffff).simd_eq(0x1000_0000))
    };
    let plain = half.faults.simd_eq(zero) & half.digits.simd_ne(zero) & half.token.simd_ne(full) & !unfit;
    (negative.select(-magnitude, magnitude).to_array(), plain.to_bitmask())
}

#[inline(always)]
fn four_tokens<S: Simd>(simd: S, text: &[u8; LONGEST + 256], ends: &[u8]) -> u64x8<S> {
    let first = token(simd, text, ends[0]).combine(token(simd, text, ends[1]));
    first.combine(token(simd, text, ends[2]).combine(token(simd, text, ends[3]))).bitcast()
}

#[inline(always)]
fn token<S: Simd>(simd: S, text: &[u8; LONGEST + 256], end: u8) -> u8x16<S> {
    u8x16::from_slice(simd, &text[usize::from(end)..][..LONGEST])
}

/// Eight bytes of each token. The masks cover whole bytes.
struct Half<S: Simd> {
    token: u64x8<S>,
    digits: u64x8<S>,
    point: u64x8<S>,
    minus: u64x8<S>,
    faults: u64x8<S>,
    /// The digits as a whole number.
    value: f64x8<S>,
    /// Ten to the count of digits after the point, or 0 if the point is not here.
    scale: f64x8<S>,
}

impl<S: Simd> Half<S> {
    /// `reached` masks the lanes whose tokens are long enough to have this half.
    #[inline(always)]
    fn of(words: u64x8<S>, reached: u64x8<S>) -> Self {
        let bytes: u8x64<S> = words.bitcast();
        let token = below_first(spread(bytes.simd_le(b' ') | bytes.simd_eq(b'['))) & reached;
        let digits = spread((bytes - b'0').simd_le(9)) & token;
        let point = spread(bytes.simd_eq(b'.')) & token;
        let minus = spread(bytes.simd_eq(b'-')) & token;
        let fraction = below_first(point);
        let second_point = point & !(fraction << 8 | 0xff);
        let inner_minus = minus & (token >> 8);
        let values = words & digits & 0x0f0f_0f0f_0f0f_0f0f;
        Self {
            token,
            digits,
            point,
            minus,
            faults: (token & !(digits | point | minus)) | second_point | inner_minus,
            value: number((values & fraction) | (values >> 8 & !fraction)),
            scale: number(fraction + 1),
        }
    }

    /// Joins this half to the one before it. Of the masks, it then only matters which are empty or full.
    #[inline(always)]
    fn after(&self, high: &Self) -> Self {
        let (no_point, simd) = (self.point.simd_eq(0), self.point.simd);
        let pointless: u64x8<S> = no_point.to_vector().bitcast();
        let unsigned: u64x8<S> = self.minus.simd_eq(0).to_vector().bitcast();
        let shift = no_point.select(f64x8::splat(simd, 1e8), f64x8::splat(simd, 1e7));
        Self {
            token: high.token,
            digits: self.digits | high.digits,
            point: self.point | high.point,
            minus: self.minus | high.minus,
            faults: self.faults | high.faults | (high.point & !pointless) | (high.token & !unsigned),
            value: high.value * shift + self.value,
            scale: high.scale * 1e8 + self.scale,
        }
    }
}

#[inline(always)]
fn spread<S: Simd>(mask: mask8x64<S>) -> u64x8<S> {
    mask.to_vector().bitcast()
}

/// The bits below the lowest that is set, or all if none is.
#[inline(always)]
fn below_first<S: Simd>(bits: u64x8<S>) -> u64x8<S> {
    (bits - 1) & !bits
}

/// The number whose decimal digits are the bytes of a word, lowest first.
#[inline(always)]
fn number<S: Simd>(digits: u64x8<S>) -> f64x8<S> {
    /// The double whose lowest bit is worth 1.
    const INTEGERS: f64 = (1u64 << 52) as f64;
    let ones: u16x32<S> = digits.bitcast();
    let twos: u32x16<S> = ((ones & 0xff) + (ones >> 8) * 10).bitcast();
    let fours: u64x8<S> = ((twos & 0xffff) + (twos >> 16) * 100).bitcast();
    let upper: u64x8<S> = ((fours >> 32).bitcast::<u32x16<S>>() * 10_000).bitcast();
    ((upper + (fours & 0xffff)) | INTEGERS.to_bits()).bitcast::<f64x8<S>>() - INTEGERS
}
