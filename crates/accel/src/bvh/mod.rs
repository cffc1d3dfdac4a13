//! A wide bounding volume hierarchy: a node keeps its children's boxes in vector lanes.
//! It is built as a binary tree of [`Cluster`]s, which is then collapsed.

mod beam;
mod top_down;
mod walk;

use std::ops::Range;

use smallvec::SmallVec;

use crate::ray::{Extent, Item};
pub(crate) use beam::BeamWalk;
pub use beam::members;
pub(crate) use walk::{Slots, Walk};

/// The children of a node, and the most items in a group.
pub(crate) const WIDTH: usize = 8;
pub(crate) type Floats<S> = fearless_simd::f32x8<S>;
/// No tree of clusters is deeper than this.
const MAX_DEPTH: usize = 72;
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

    fn set(&mut self, lane: usize, extent: &Extent, child: u32) {
        for axis in 0..3 {
            self.planes[axis][0][lane] = extent.min[axis];
            self.planes[axis][1][lane] = extent.max[axis];
        }
        self.children[lane] = child;
    }
}

/// A node of the binary tree. One without halves is a group, of at most [`WIDTH`] items.
struct Cluster {
    extent: Extent,
    items: Range<usize>,
    halves: Option<Box<[Cluster; 2]>>,
}

pub(crate) struct Bvh {
    nodes: Vec<Node>,
    root: u32,
}

impl Bvh {
    /// A hierarchy whose leaves are the items' indices, each under its own box.
    pub fn of_items(mut items: Vec<Item>, parallel: bool) -> Self {
        let tree = top_down::build(&mut items, parallel);
        let mut bvh = Self { nodes: Vec::new(), root: 0 };
        bvh.root = bvh.collapse(&tree, &mut |nodes, group| {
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
        let tree = top_down::build(items, parallel);
        let mut bvh = Self { nodes: Vec::new(), root: 0 };
        let mut groups = Vec::with_capacity(items.len() / (WIDTH / 2) + 1);
        bvh.root = bvh.collapse(&tree, &mut |_, group| {
            groups.push(group);
            (groups.len() as u32 - 1) | LEAF
        });
        bvh.nodes.shrink_to_fit();
        (bvh, groups)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
    }

    /// Makes a node of a cluster by opening its largest descendant until the lanes are full.
    fn collapse(
        &mut self,
        cluster: &Cluster,
        group: &mut impl FnMut(&mut Vec<Node>, Range<usize>) -> u32,
    ) -> u32 {
        let Some(halves) = &cluster.halves else { return group(&mut self.nodes, cluster.items.clone()) };
        let mut children: SmallVec<[&Cluster; WIDTH]> = halves.iter().collect();
        while children.len() < WIDTH {
            let openable = (0..children.len()).filter_map(|i| Some((i, children[i].halves.as_deref()?)));
            let area = |i: usize| children[i].extent.area();
            let Some((i, [left, right])) = openable.max_by(|a, b| area(a.0).total_cmp(&area(b.0))) else {
                break;
            };
            children[i] = left;
            children.insert(i + 1, right);
        }
        let index = self.nodes.len();
        self.nodes.push(Node::EMPTY);
        for (lane, child) in children.into_iter().enumerate() {
            let reference = self.collapse(child, group);
            self.nodes[index].set(lane, &child.extent, reference);
        }
        index as u32
    }
}
