//! The walks of unrelated rays through a hierarchy, a step of each in turn.
//!
//! One ray's walk is a chain of steps that each wait for the last, and of branches that cannot be
//! foreseen. Here no step branches, and neighbouring steps belong to different rays, so the
//! processor overlaps them and their cache misses.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

use super::{Bvh, Floats, LEAF, WIDTH, members, prefetch};
use crate::ray::Slabs;
use crate::{BEAM, Ray};

/// The room in each ray's stack. It is no power of two, or the stacks would share cache sets.
const ROOM: usize = 104;
/// Covers what a key loses to its lane.
const KEY_SLACK: f32 = 2.0 * WIDTH as f32 * f32::EPSILON;

/// The children that a ray has yet to enter, the nearest on top.
#[repr(align(64))]
struct Stack {
    /// Where the ray enters each, with the child's lane in place of the lowest bits.
    keys: [MaybeUninit<f32>; ROOM],
    parents: [MaybeUninit<u32>; ROOM],
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct State {
    slabs: Slabs,
    backward: [bool; 3],
    height: u32,
    child: u32,
}

/// The memory of a [`StreamWalk`]. It is apart so that it is never moved.
pub(crate) struct Stacks([Stack; BEAM]);

impl Stacks {
    #[inline(always)]
    pub fn new() -> Self {
        const UNUSED: Stack =
            Stack { keys: [MaybeUninit::uninit(); ROOM], parents: [MaybeUninit::uninit(); ROOM] };
        Self([UNUSED; BEAM])
    }
}

pub(crate) struct StreamWalk<'a, S: Simd> {
    simd: S,
    bvh: &'a Bvh,
    states: [State; BEAM],
    stacks: &'a mut Stacks,
    /// The rays that have yet to enter the root.
    fresh: u64,
    /// The rays with something stacked.
    waiting: u64,
}

impl Bvh {
    /// Whether it has nodes, and is shallow enough for the stacks.
    #[inline]
    pub fn suits_streams(&self) -> bool {
        self.has_nodes() && self.most_stacked as usize + WIDTH <= ROOM
    }
}

impl<'a, S: Simd> StreamWalk<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, bvh: &'a Bvh, stacks: &'a mut Stacks) -> Self {
        Self { simd, bvh, states: [State::default(); BEAM], stacks, fresh: 0, waiting: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, index: usize, ray: &Ray) {
        let Some(slabs) = Slabs::new(ray) else { return };
        self.states[index] = State { slabs, backward: slabs.backward(), height: 0, child: self.bvh.root };
        self.fresh |= 1 << index;
    }

    /// Takes each `live` ray to its next child. Gives those that come to a node, which must be
    /// opened, and those that come to a leaf. `None` when all are done.
    #[inline(always)]
    pub fn advance(&mut self, rays: &[Ray], live: u64) -> Option<(u64, u64)> {
        let (mut entering, mut at_leaves) = (std::mem::take(&mut self.fresh), 0);
        if (entering | self.waiting) & live == 0 {
            return None;
        }
        for index in members(self.waiting & live) {
            let (near, child) = self.pop(index);
            let far = rays[index].far;
            let is_in_reach = near <= far + (far.abs() * KEY_SLACK + f32::MIN_POSITIVE);
            entering |= u64::from(is_in_reach) << index;
            at_leaves |= u64::from(child & LEAF != 0) << index;
        }
        for index in members(entering & !at_leaves) {
            prefetch(&self.bvh.nodes[self.states[index].child as usize]);
        }
        Some((entering & !at_leaves, entering & at_leaves))
    }

    /// The leaf that a ray has come to.
    #[inline(always)]
    pub fn leaf(&self, index: usize) -> usize {
        (self.states[index].child & !LEAF) as usize
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    fn pop(&mut self, index: usize) -> (f32, u32) {
        let (state, stack) = (&mut self.states[index], &self.stacks.0[index]);
        state.height -= 1;
        let top = state.height as usize;
        // SAFETY: `open` has written every entry below the height, and an empty stack fails the bounds check.
        let (key, parent) = unsafe { (stack.keys[top].assume_init(), stack.parents[top].assume_init()) };
        state.child = self.bvh.nodes[parent as usize].children[key.to_bits() as usize % WIDTH];
        self.waiting ^= u64::from(top == 0) << index;
        (key, state.child)
    }

    /// Stacks the children that a ray meets.
    #[inline(always)]
    pub fn open(&mut self, index: usize, ray: &Ray) {
        let (simd, state, stack) = (self.simd, &mut self.states[index], &mut self.stacks.0[index]);
        let node = &self.bvh.nodes[state.child as usize];
        let (enter, met) = node.meet(simd, &state.slabs, &state.backward, ray.near, ray.far);
        let lanes = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let keys = Floats::from_bits(enter.clamp(f32::MIN, f32::MAX).to_bits() & !(WIDTH as u32 - 1) | lanes);
        let keys = descending(simd, met.select(keys, Floats::splat(simd, f32::NEG_INFINITY)));
        let top = state.height as usize;
        stack.keys[top..top + WIDTH].write_copy_of_slice(keys.as_slice());
        stack.parents[top..top + WIDTH].write_copy_of_slice(&[state.child; WIDTH]);
        state.height += met.to_bitmask().count_ones();
        self.waiting |= u64::from(state.height != 0) << index;
    }
}

/// A bitonic sorting network.
#[inline(always)]
fn descending<S: Simd>(simd: S, keys: Floats<S>) -> Floats<S> {
    let twos = exchange::<S, 1>(simd, keys);
    let fours = exchange::<S, 1>(simd, exchange::<S, 3>(simd, twos));
    exchange::<S, 1>(simd, exchange::<S, 2>(simd, exchange::<S, 7>(simd, fours)))
}

/// Orders each lane with the one whose number differs in the bits of `FLIP`.
#[inline(always)]
fn exchange<S: Simd, const FLIP: usize>(simd: S, keys: Floats<S>) -> Floats<S> {
    let k = keys.to_array();
    let partners = Floats::load_array(
        simd,
        [k[FLIP], k[1 ^ FLIP], k[2 ^ FLIP], k[3 ^ FLIP], k[4 ^ FLIP], k[5 ^ FLIP], k[6 ^ FLIP], k[7 ^ FLIP]],
    );
    let is_first = mask32x8::from_bitmask(simd, const { [0x55, 0x33, 0x0f][FLIP.ilog2() as usize] });
    is_first.select(keys.max(partners), keys.min(partners))
}
