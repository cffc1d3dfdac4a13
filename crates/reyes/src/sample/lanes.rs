//! Eight of everything: the small steps that the sampling kernels are made of.

use fearless_simd::{f32x8, mask32x8, prelude::*};

pub type Lanes<S> = f32x8<S>;
pub type Points<S> = [Lanes<S>; 3];

/// For each set of lanes, their numbers.
static LANES_OF: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (set, lane) = (index / 8, index % 8);
        if set >> lane & 1 != 0 {
            table[set][(set % (1 << lane)).count_ones() as usize] = lane as u8;
        }
        index += 1_usize;
    }
    table
};

/// The numbers of the bits that are set.
#[inline(always)]
pub fn lanes(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % 8);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
pub fn bits<S: Simd>(mask: mask32x8<S>) -> u8 {
    mask.to_bitmask() as u8
}

/// Writes `base` plus the number of each set bit to `list` at `length`, and returns the new length.
/// It needs room for eight, and in return has no branch.
#[inline(always)]
pub fn append_lanes(list: &mut [u32], length: usize, base: u32, bits: u8) -> usize {
    let lanes = &LANES_OF[usize::from(bits)];
    for (index, item) in list[length..length + 8].iter_mut().enumerate() {
        *item = base + u32::from(lanes[index]);
    }
    length + bits.count_ones() as usize
}

/// Where a vertex is at `share` of a stretch. Both searches must move a vertex to the same bits.
#[inline(always)]
pub fn moved<S: Simd>(start: &Points<S>, travel: &Points<S>, share: Lanes<S>) -> Points<S> {
    [
        travel[0].mul_add(share, start[0]),
        travel[1].mul_add(share, start[1]),
        travel[2].mul_add(share, start[2]),
    ]
}

/// How far `times` are through a stretch.
#[inline(always)]
pub fn share_of<S: Simd>(times: Lanes<S>, [start, end]: [f32; 2]) -> Lanes<S> {
    (times - start) * (1.0 / (end - start))
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, point: glam::Vec3) -> Points<S> {
    [Lanes::splat(simd, point.x), Lanes::splat(simd, point.y), Lanes::splat(simd, point.z)]
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, plane: &[f32], start: usize) -> Lanes<S> {
    Lanes::from_slice(simd, &plane[start..start + 8])
}
