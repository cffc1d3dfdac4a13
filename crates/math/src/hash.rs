//! Integer hashes. All randomness in the renderer is a hash of some identity, so that no result
//! depends on the order in which work is done.

use fearless_simd::prelude::*;

const FIRST: u32 = 0x7feb_352d;
const SECOND: u32 = 0x846c_a68b;
const GOLDEN: u32 = 0x9e37_79b9;

/// Scrambles 32 bits, one to one (the constants are Chris Wellons's `lowbias32`).
#[inline]
pub fn mix(bits: u32) -> u32 {
    let bits = (bits ^ (bits >> 16)).wrapping_mul(FIRST);
    let bits = (bits ^ (bits >> 15)).wrapping_mul(SECOND);
    bits ^ (bits >> 16)
}

/// [`mix`] on every lane.
#[inline(always)]
pub fn mix_lanes<S: Simd, V: SimdInt<S, Element = u32>>(bits: V) -> V {
    let bits = (bits ^ (bits >> 16)) * FIRST;
    let bits = (bits ^ (bits >> 15)) * SECOND;
    bits ^ (bits >> 16)
}

/// The identity of the `part`th part of `whole`.
#[inline]
pub fn combine(whole: u32, part: u32) -> u32 {
    mix(whole.wrapping_add(part.wrapping_add(1).wrapping_mul(GOLDEN)))
}

/// A number in `[0, 1)` from the high bits of a hash.
#[inline]
pub fn unit(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// A repeatable stream of random numbers.
#[derive(Clone, Debug)]
pub struct Stream {
    seed: u32,
    drawn: u32,
}

impl Stream {
    pub fn new(seed: u32) -> Self {
        Self { seed: mix(seed), drawn: 0 }
    }

    pub fn bits(&mut self) -> u32 {
        self.drawn = self.drawn.wrapping_add(1);
        combine(self.seed, self.drawn)
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * unit(self.bits())
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.bits()) * count as u64) >> 32) as usize
    }
}
