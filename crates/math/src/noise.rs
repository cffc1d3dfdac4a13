//! Gradient noise and cell noise in one to four dimensions, on vectors of points.
//!
//! Gradient noise follows Perlin's "Improving Noise" (2002) in its lattice, its quintic fade and
//! its variance. Gradients come from an integer hash, because a permutation table needs gathers.
//! Call these from a `#[simd]` function or under `dispatch!`: they are always inlined.

use fearless_simd::prelude::*;

use crate::hash::{mix, mix_lanes};
use crate::transcendental::{Floats, INTEGER_SHIFT};

/// Odd numbers that spread the cells of each axis over all 32 bits.
const AXIS_KEYS: [u32; 4] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f, 0x5bd1_e995];
const SCRAMBLE: u32 = 0x27d4_eb2d;
/// The largest component of a gradient, by dimension. It gives each a deviation of about 0.135.
const STEEPNESS: [f32; 4] = [0.94, 0.78, 0.707, 0.68];

#[inline(always)]
fn key<S: Simd>(cell: S::f32s, axis: usize) -> S::u32s {
    (cell + INTEGER_SHIFT).bits() * AXIS_KEYS[axis]
}

/// Smooth noise in `[0, 1]` with a mean of 0.5, which is also its value at whole coordinates.
/// Each `channel` is another noise. It repeats along each axis with a period of at least 1.
#[inline(always)]
pub fn gradient<S: Simd, const D: usize>(
    simd: S,
    position: [S::f32s; D],
    periods: Option<[S::f32s; D]>,
    channel: u32,
) -> S::f32s {
    let mut keys = [[S::u32s::splat(simd, 0); 2]; D];
    let mut offsets = position;
    for axis in 0..D {
        let cell = position[axis].floor();
        offsets[axis] -= cell;
        let low = key::<S>(cell, axis);
        keys[axis] = match periods {
            None => [low, low + AXIS_KEYS[axis]],
            Some(periods) => {
                let period = (periods[axis] + 0.5).floor();
                [key::<S>(wrap::<S>(cell, period), axis), key::<S>(wrap::<S>(cell + 1.0, period), axis)]
            }
        };
    }
    keys[0] = [keys[0][0] ^ mix(channel), keys[0][1] ^ mix(channel)];
    let lattice = Cell::<S, D> { keys, offsets };
    let mut sum = lattice.solid(0);
    if D > 3 {
        sum = lattice.blend(3, sum, lattice.solid(8));
    }
    sum.mul_add(STEEPNESS[D - 1] / (1u32 << 31) as f32, 0.5).min(1.0).max(0.0)
}

#[inline(always)]
fn wrap<S: Simd>(cell: S::f32s, period: S::f32s) -> S::f32s {
    period.simd_ge(1.0).select(cell - (cell / period).floor() * period, cell)
}

/// One cell of the lattice. Bit `axis` of a corner's number says which side of the cell it is on.
struct Cell<S: Simd, const D: usize> {
    keys: [[S::u32s; 2]; D],
    offsets: [S::f32s; D],
}

impl<S: Simd, const D: usize> Cell<S, D> {
    /// The height at the point of the slope through one corner.
    #[inline(always)]
    fn corner(&self, corner: usize) -> S::f32s {
        let mut hash = self.keys[0][corner & 1];
        for axis in 1..D {
            hash ^= self.keys[axis][corner >> axis & 1];
        }
        if D == 1 {
            hash = mix_lanes(hash);
        }
        hash *= SCRAMBLE;
        let mut height = S::f32s::splat(hash.token(), 0.0);
        for axis in 0..D {
            let slope = S::f32s::float_from((hash << (5 * axis as u32)).bitcast::<S::i32s>());
            let offset = if corner >> axis & 1 == 0 { self.offsets[axis] } else { self.offsets[axis] - 1.0 };
            height = if axis == 0 { slope * offset } else { slope.mul_add(offset, height) };
        }
        height
    }

    #[inline(always)]
    fn blend(&self, axis: usize, low: S::f32s, high: S::f32s) -> S::f32s {
        let t = self.offsets[axis];
        let fade = t * t * t * t.mul_add(6.0, -15.0).mul_add(t, 10.0);
        (high - low).mul_add(fade, low)
    }

    #[inline(always)]
    fn edge(&self, first: usize) -> S::f32s {
        self.blend(0, self.corner(first), self.corner(first + 1))
    }

    #[inline(always)]
    fn face(&self, first: usize) -> S::f32s {
        if D > 1 { self.blend(1, self.edge(first), self.edge(first + 2)) } else { self.edge(first) }
    }

    #[inline(always)]
    fn solid(&self, first: usize) -> S::f32s {
        if D > 2 { self.blend(2, self.face(first), self.face(first + 4)) } else { self.face(first) }
    }
}

/// A number in `[0, 1)` that is constant in each unit cell and unrelated between cells.
#[inline(always)]
pub fn cell<S: Simd, const D: usize>(simd: S, position: [S::f32s; D], channel: u32) -> S::f32s {
    let mut hash = S::u32s::splat(simd, mix(channel + 1));
    for coordinate in &position {
        // Adding zero turns -0 into +0.
        hash = mix_lanes(hash ^ (coordinate.floor() + 0.0).bits());
    }
    unit::<S>(hash)
}

/// [`crate::hash::unit`] on every lane.
#[inline(always)]
pub fn unit<S: Simd>(bits: S::u32s) -> S::f32s {
    S::f32s::float_from((bits >> 8).bitcast::<S::i32s>()) * (1.0 / (1 << 24) as f32)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::hash::Stream;

    fn one<S: Simd, const D: usize>(simd: S, position: [f32; D], period: Option<f32>) -> f32 {
        let splat = |value| S::f32s::splat(simd, value);
        gradient(simd, position.map(splat), period.map(|period| [splat(period); D]), 0)[0]
    }

    fn at<const D: usize>(position: [f32; D], period: Option<f32>) -> f32 {
        dispatch!(Level::new(), simd => one(simd, position, period))
    }

    fn check_statistics<const D: usize>() {
        const COUNT: usize = 20_000;
        let mut random = Stream::new(D as u32);
        let (mut sum, mut squares, mut distant) = (0.0, 0.0, 0.0);
        for _ in 0..COUNT {
            let position: [f32; D] = std::array::from_fn(|_| random.between(-8000.0, 8000.0));
            let mut moved = position;
            moved[random.below(D)] += 2.0;
            let value = at(position, None) - 0.5;
            assert!((at(position.map(|x| x + 1e-3), None) - 0.5 - value).abs() < 0.01);
            sum += value;
            squares += value * value;
            distant += value * (at(moved, None) - 0.5);
        }
        let deviation = (squares / COUNT as f32).sqrt();
        assert!((sum / COUNT as f32).abs() < 0.005, "{D}: mean {sum}");
        assert!((deviation - 0.135).abs() < 0.006, "{D}: deviation {deviation}");
        assert!((distant / squares).abs() < 0.05, "{D}: correlation {}", distant / squares);
    }

    #[test]
    fn noise_is_smooth_centred_and_uncorrelated_at_a_distance() {
        check_statistics::<1>();
        check_statistics::<2>();
        check_statistics::<3>();
        check_statistics::<4>();
    }

    #[test]
    fn periodic_noise_repeats() {
        assert_eq!(at([2.75, 0.5], Some(3.0)), at([-0.25, 6.5], Some(3.0)));
        assert_ne!(at([2.75, 0.5], Some(3.0)), at([1.75, 0.5], Some(3.0)));
    }
}
