//! Low-discrepancy samples: the first two dimensions of Sobol's sequence, Owen-scrambled and shuffled
//! anew for each pair of dimensions (Burley 2020). Neighbouring pixels take neighbouring runs of one
//! sequence (Ahmed and Wonka 2020), so their errors partly cancel under the pixel filter.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use tomales_math::hash;

use crate::lanes::{Bits, Floats};

/// A path's place in a sequence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Key {
    pub seed: u32,
    /// With its bits in reverse order.
    pub index: u32,
}

impl Key {
    /// For one of the paths that a path splits into. Together they take a run of the sequence.
    #[inline]
    pub fn split(self, copy: u16, copies: u16) -> Self {
        let bits = copies.next_power_of_two().trailing_zeros();
        Self {
            seed: self.seed.wrapping_add(bits << 24),
            index: self.index >> bits | u32::from(copy).reverse_bits(),
        }
    }

    /// A number that is not stratified.
    pub fn random(self, purpose: u32) -> f32 {
        hash::unit(hash::combine(hash::combine(self.seed, self.index), purpose))
    }
}

/// How pixels share sequences.
#[derive(Clone, Copy)]
pub struct Sequences {
    seed: u32,
    /// A pixel's run has two to this power points.
    run_bits: u32,
    /// Squares of two to this power pixels a side share a sequence.
    side_bits: u32,
}

impl Sequences {
    /// Each pixel has a sequence of its own, so that the noise of neighbours is independent.
    pub fn separate(seed: u32, samples: u32) -> Self {
        let run_bits = samples.next_power_of_two().ilog2().min(20);
        Self { seed: hash::combine(hash::mix(seed), run_bits), run_bits, side_bits: 0 }
    }

    pub fn shared(seed: u32, samples: u32) -> Self {
        Self { side_bits: 4, ..Self::separate(seed, samples) }
    }

    pub fn keys(self, [x, y]: [u32; 2]) -> impl Fn(u32) -> Key {
        let seed = hash::combine(hash::combine(self.seed, x >> self.side_bits), y >> self.side_bits);
        let digit = |bit: u32| (x >> bit & 1 | (y >> bit & 1) << 1) << (2 * bit);
        let run = (0..self.side_bits).map(digit).sum::<u32>() << self.run_bits;
        move |sample| Key {
            seed: seed.wrapping_add(sample >> self.run_bits),
            index: (run | sample & ((1 << self.run_bits) - 1)).reverse_bits(),
        }
    }
}

/// Flips each bit by a hash of those below it (Laine and Karras 2011, with Nathan Vegdahl's constants).
#[inline(always)]
fn scramble<S: Simd>(mut bits: Bits<S>, seed: Bits<S>) -> Bits<S> {
    bits ^= bits * 0x3d20_adea;
    bits = (bits + seed) * (seed >> 16 | 1);
    bits ^= bits * 0x0552_6c56;
    bits ^ (bits * 0x53a2_2864)
}

#[inline(always)]
fn unit<S: Simd>(digits: Bits<S>) -> Floats<S> {
    (digits.reverse_bits() >> 8).cast_signed().to_float::<Floats<S>>() * (1.0 / (1 << 24) as f32)
}

/// The `pair`th point of the unit square for the parts of sixteen keys.
#[simd]
pub fn point<S: Simd>(seeds: Bits<S>, indices: Bits<S>, pair: Bits<S>) -> [Floats<S>; 2] {
    let shuffle = hash::mix_lanes(hash::mix_lanes(seeds) + pair);
    let first = scramble(indices, shuffle).reverse_bits();
    // The second dimension's matrix is Pascal's triangle modulo 2.
    let mut second = first ^ (first >> 1 & 0x5555_5555);
    second ^= second >> 2 & 0x3333_3333;
    second ^= second >> 4 & 0x0f0f_0f0f;
    second ^= second >> 8 & 0x00ff_00ff;
    second ^= second >> 16;
    let seed = hash::mix_lanes(shuffle + 1);
    [unit(scramble(first, seed)), unit(scramble(second, hash::mix_lanes(seed)))]
}

/// A third number for the same keys and pair, which is not stratified.
#[inline(always)]
pub fn noise<S: Simd>(seeds: Bits<S>, indices: Bits<S>, pair: Bits<S>) -> Floats<S> {
    unit(hash::mix_lanes(hash::mix_lanes(hash::mix_lanes(!seeds) + pair) ^ indices))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use fearless_simd::{Level, dispatch};

    use super::*;

    fn first_lane<S: Simd>(simd: S, key: Key, pair: u32) -> [f32; 2] {
        let [x, y] =
            point(Bits::splat(simd, key.seed), Bits::splat(simd, key.index), Bits::splat(simd, pair));
        [x[0], y[0]]
    }

    #[test]
    fn a_pixel_and_a_square_of_pixels_fill_every_elementary_interval() {
        let sequences = Sequences::shared(7, 64);
        for (pixels, pair) in [(&[[5, 9]][..], 0), (&[[2, 4], [3, 4], [2, 5], [3, 5]], 3)] {
            let keys = pixels.iter().flat_map(|&pixel| (0..64).map(sequences.keys(pixel)));
            let points: Vec<_> =
                keys.map(|key| dispatch!(Level::new(), simd => first_lane(simd, key, pair))).collect();
            for columns in (0..=points.len().ilog2()).map(|bits| 1 << bits) {
                let cell = |[x, y]: &[f32; 2]| {
                    [x * columns as f32, y * (points.len() / columns) as f32].map(|at| at as u32)
                };
                assert_eq!(points.iter().map(cell).collect::<HashSet<_>>().len(), points.len());
            }
        }
    }
}
