//! One ray's walk through a hierarchy.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;

use super::{Bvh, LEAF, MAX_DEPTH, Node, WIDTH};
use crate::ray::Slabs;

/// A child that the ray enters at `near`.
#[derive(Clone, Copy)]
struct Pending {
    child: u32,
    near: f32,
}

/// Room for a walk's stack. It is apart from the walk so that the rest can live in registers, and
/// it is left unwritten, since it is 4.6 KB and most rays use a few slots.
#[repr(align(64))]
pub(crate) struct Slots([MaybeUninit<Pending>; MAX_DEPTH * WIDTH]);

impl Slots {
    #[inline(always)]
    pub fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; MAX_DEPTH * WIDTH])
    }
}

pub(crate) struct Walk<'a, S: Simd> {
    simd: S,
    nodes: &'a [Node],
    slabs: Slabs,
    backward: [bool; 3],
    near: f32,
    slots: &'a mut Slots,
    height: usize,
}

impl<'a, S: Simd> Walk<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, bvh: &'a Bvh, slabs: Slabs, near: f32, slots: &'a mut Slots) -> Self {
        let backward = slabs.backward();
        let mut walk = Self { simd, nodes: &bvh.nodes, slabs, backward, near, slots, height: 0 };
        walk.push(Pending { child: bvh.root, near });
        walk
    }

    #[inline(always)]
    fn push(&mut self, pending: Pending) {
        self.slots.0[self.height].write(pending);
        self.height += 1;
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    fn slot(&self, index: usize) -> Pending {
        // SAFETY: every slot below the height has been written.
        unsafe { self.slots.0[..self.height][index].assume_init() }
    }

    /// The next leaf whose box the ray enters by `far`; the nearest child first if `ORDERED`.
    #[inline(always)]
    pub fn next<const ORDERED: bool>(&mut self, far: f32, nodes: &mut u64) -> Option<u32> {
        loop {
            let top = self.slot(self.height.checked_sub(1)?);
            self.height -= 1;
            if top.near > far {
                continue;
            }
            let mut child = top.child;
            loop {
                if child & LEAF != 0 {
                    return Some(child & !LEAF);
                }
                *nodes += 1;
                let node = &self.nodes[child as usize];
                let (enter, met) = node.meet(self.simd, &self.slabs, &self.backward, self.near, far);
                let mut met = met.to_bitmask();
                if met == 0 {
                    break;
                }
                let lane = met.trailing_zeros() as usize % WIDTH;
                child = node.children[lane];
                met &= met - 1;
                if met == 0 {
                    continue;
                }
                let enter = enter.to_array();
                let mut nearest = Pending { child, near: enter[lane] };
                let floor = self.height;
                while met != 0 {
                    let lane = met.trailing_zeros() as usize % WIDTH;
                    met &= met - 1;
                    let mut other = Pending { child: node.children[lane], near: enter[lane] };
                    if ORDERED {
                        (nearest, other) = order(nearest, other);
                        for index in floor..self.height {
                            let (nearer, farther) = order(other, self.slot(index));
                            self.slots.0[index].write(farther);
                            other = nearer;
                        }
                    }
                    self.push(other);
                }
                child = nearest.child;
            }
        }
    }
}

#[inline(always)]
fn order(a: Pending, b: Pending) -> (Pending, Pending) {
    std::hint::select_unpredictable(b.near < a.near, (b, a), (a, b))
}
