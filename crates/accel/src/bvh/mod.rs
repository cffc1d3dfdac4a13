//! A wide bounding volume hierarchy: a node keeps its children's boxes in vector lanes.
//! It is built as a binary tree of [`Cluster`]s, which is then collapsed.

mod beam;
mod cluster;
mod stream;
mod top_down;
mod walk;

use std::ops::Range;

use fearless_simd::mask32x8;
use fearless_simd::prelude::*;

use cluster::{Cluster, Prices};

use crate::ray::{Extent, Item, Slabs};
pub(crate) use beam::BeamWalk;
pub use beam::members;
pub(crate) use stream::{Stacks, StreamWalk};
pub(crate) use walk::{Slots, Walk};

/// The children of a node, and the most items in a group.
pub(crate) const WIDTH: usize = 8;
pub(crate) type Floats<S> = fearless_simd::f32x8<S>;
/// No tree of clusters is deeper than this.
const MAX_DEPTH: usize = 72;
/// Boxes with this much of the root's area are met so often, and are so few, that they are built with more care.
const LARGE: f32 = 1.0 / 128.0;
/// Marks a child that is a leaf.
const LEAF: u32 = 1 << 31;

#[derive(Clone)]
#[repr(C, align(32))]
struct Node {
    /// By axis, then low or high, then child. An unused child's box is inside out.
    planes: [[[f32; WIDTH]; 2]; 3],
    children: [u32; WIDTH],
}

impl Node {
    const EMPTY: Self =
        Self { planes: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3], children: [LEAF; WIDTH] };

    /// Where a ray enters each child, and which of them it meets.
    #[inline(always)]
    fn meet<S: Simd>(
        &self,
        simd: S,
        slabs: &Slabs,
        backward: &[bool; 3],
        near: f32,
        far: f32,
    ) -> (Floats<S>, mask32x8<S>) {
        let mut spans = [[Floats::splat(simd, 0.0); 2]; 3];
        for axis in 0..3 {
            let first = Floats::load_array_ref(simd, &self.planes[axis][usize::from(backward[axis])]);
            let last = Floats::load_array_ref(simd, &self.planes[axis][usize::from(!backward[axis])]);
            let inverse = slabs.inverse[axis];
            spans[axis] =
                [first.mul_add(inverse, slabs.enter[axis]), last.mul_add(inverse, slabs.leave[axis])];
        }
        let [x, y, z] = spans;
        let enter = x[0].max(y[0]).max(z[0].max(near));
        (enter, enter.simd_le(x[1].min(y[1]).min(z[1].min(far))))
    }

    fn set(&mut self, lane: usize, extent: &Extent, child: u32) {
        for axis in 0..3 {
            self.planes[axis][0][lane] = extent.min[axis];
            self.planes[axis][1][lane] = extent.max[axis];
        }
        self.children[lane] = child;
    }
}

pub(crate) struct Bvh {
    nodes: Vec<Node>,
    root: u32,
    /// The most children that a walk can have waiting.
    most_stacked: u32,
}

impl Bvh {
    /// A hierarchy whose leaves are the items' indices, each under its own box.
    pub fn of_items(mut items: Vec<Item>, parallel: bool) -> Self {
        let extent = Extent::of(&items);
        let share = extent.area() / items.len() as f32;
        let large = if items.len() <= 1024 { 0.0 } else { extent.area() * LARGE };
        let prices = Prices { group: 1.0, single: 0.0, rent: share, large };
        let tree = top_down::build(&mut items, extent, &prices, parallel);
        let mut bvh = Self { nodes: Vec::new(), root: 0, most_stacked: 0 };
        bvh.root = bvh.collapse(&tree, 0, &mut |nodes, group| {
            // A lone item goes straight under its parent, if it has one to hold its box.
            if group.len() == 1 && items.len() > 1 {
                return items[group.start].index | LEAF;
            }
            let mut node = Node::EMPTY;
            for (lane, item) in items[group].iter().enumerate() {
                node.set(lane, &item.extent, item.index | LEAF);
            }
            nodes.push(node);
            nodes.len() as u32 - 1
        });
        bvh.nodes.shrink_to_fit();
        bvh
    }

    /// A hierarchy whose leaves are indices into the list of groups, which are ranges of the
    /// reordered items.
    pub fn of_groups(items: &mut [Item], parallel: bool) -> (Self, Vec<Range<usize>>) {
        let extent = Extent::of(items);
        let share = extent.area() / items.len() as f32;
        let prices =
            Prices { group: 1.5, single: 1.5, rent: share, large: (32.0 * share).max(extent.area() * LARGE) };
        let tree = top_down::build(items, extent, &prices, parallel);
        let mut bvh = Self { nodes: Vec::new(), root: 0, most_stacked: 0 };
        let mut groups = Vec::with_capacity(items.len() / (WIDTH / 2) + 1);
        bvh.root = bvh.collapse(&tree, 0, &mut |_, group| {
            groups.push(group);
            (groups.len() as u32 - 1) | LEAF
        });
        bvh.nodes.shrink_to_fit();
        (bvh, groups)
    }

    #[inline]
    pub fn has_nodes(&self) -> bool {
        self.root & LEAF == 0
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
    }

    /// Adds the nodes for a cluster, and gives what its parent should point to.
    fn collapse(
        &mut self,
        cluster: &Cluster,
        stacked: usize,
        group: &mut impl FnMut(&mut Vec<Node>, Range<usize>) -> u32,
    ) -> u32 {
        if cluster.is_group {
            return group(&mut self.nodes, cluster.items.clone());
        }
        let index = self.nodes.len();
        self.nodes.push(Node::EMPTY);
        let children = cluster.children();
        let stacked = stacked + children.len() - 1;
        self.most_stacked = self.most_stacked.max(stacked as u32 + 1);
        for (lane, child) in children.into_iter().enumerate() {
            let reference = self.collapse(child, stacked, group);
            self.nodes[index].set(lane, &child.extent, reference);
        }
        index as u32
    }
}

/// Starts loading from memory. It doubles the speed of interleaved rays in a mesh that outgrows the cache.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(data: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it has no effect but on the cache.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(data).cast::<i8>().wrapping_add(offset)) };
    }
}
