//! A kd-tree: a BSP tree with axis-aligned planes, each chosen by surface-area cost.
//! A ray's span is cut at each plane, and the near part is walked first.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Cursor, LISTINGS, Subdivision, touching};
use crate::ray::{Extent, Item, Slabs, Span};

const BINS: usize = 32;
/// The cost of a step down the tree, where testing an item costs 1.
const STEP: f32 = 1.5;
const MAX_DEPTH: usize = 48;

enum Node {
    /// The child below the plane is the next node.
    Split {
        axis: u8,
        plane: f32,
        above: u32,
    },
    Leaf(Range<u32>),
}

pub(super) struct Kd {
    nodes: Vec<Node>,
    members: Vec<u32>,
}

impl Kd {
    pub fn new(items: &[Item], extent: Extent) -> Self {
        let mut tree = Self { nodes: Vec::new(), members: Vec::new() };
        tree.grow(items, (0..items.len() as u32).collect(), extent, 0, LISTINGS * items.len());
        tree
    }

    /// Adds a subtree whose leaves list at most `budget` members.
    fn grow(&mut self, items: &[Item], members: Vec<u32>, cell: Extent, depth: usize, budget: usize) {
        if let Some((axis, plane)) = cheapest_plane(items, &members, &cell).filter(|_| depth < MAX_DEPTH) {
            let (mut low, mut high) = (cell, cell);
            (low.max[axis], high.min[axis]) = (plane, plane);
            let (below, above) = (touching(items, &members, &low), touching(items, &members, &high));
            let listed = below.len() + above.len();
            if listed <= budget {
                let (index, share) = (self.nodes.len(), budget * below.len() / listed.max(1));
                self.nodes.push(Node::Leaf(0..0));
                self.grow(items, below, low, depth + 1, share);
                self.nodes[index] = Node::Split { axis: axis as u8, plane, above: self.nodes.len() as u32 };
                return self.grow(items, above, high, depth + 1, budget - share);
            }
        }
        let start = self.members.len() as u32;
        self.members.extend(members);
        self.nodes.push(Node::Leaf(start..self.members.len() as u32));
    }
}

/// The cheapest of evenly spaced planes on each axis, if it is cheaper than a leaf.
fn cheapest_plane(items: &[Item], members: &[u32], cell: &Extent) -> Option<(usize, f32)> {
    let (mut least, mut best) = ((members.len() as f32 - STEP) * cell.area(), None);
    for axis in 0..3 {
        let width = cell.size()[axis] / BINS as f32;
        let bin = |place: f32| (((place - cell.min[axis]) / width) as usize).min(BINS - 1);
        let (mut starts, mut ends) = ([0; BINS], [0; BINS]);
        for &member in members {
            starts[bin(items[member as usize].extent.min[axis])] += 1;
            ends[bin(items[member as usize].extent.max[axis])] += 1;
        }
        let (mut below, mut above) = (0, members.len());
        for step in 1..BINS {
            (below, above) = (below + starts[step - 1], above - ends[step - 1]);
            let (mut low, mut high, plane) = (*cell, *cell, cell.min[axis] + width * step as f32);
            (low.max[axis], high.min[axis]) = (plane, plane);
            let cost = low.area() * below as f32 + high.area() * above as f32;
            if cost < least {
                (least, best) = (cost, Some((axis, plane)));
            }
        }
    }
    best
}

impl Subdivision for Kd {
    fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.members[..])
    }

    fn walk(&self, slabs: Slabs, span: Span) -> Box<dyn Cursor<'_> + '_> {
        Box::new(Walk { tree: self, slabs, pending: smallvec![(0, span)] })
    }
}

struct Walk<'a> {
    tree: &'a Kd,
    slabs: Slabs,
    pending: SmallVec<[(u32, Span); 32]>,
}

impl<'a> Cursor<'a> for Walk<'a> {
    fn next(&mut self, far: f32, nodes: &mut u64) -> Option<&'a [u32]> {
        loop {
            let (mut index, mut span) = self.pending.pop()?;
            while span.near <= span.far.min(far) {
                *nodes += 1;
                let (axis, plane, above) = match self.tree.nodes[index as usize] {
                    Node::Split { axis, plane, above } => (usize::from(axis), plane, above),
                    Node::Leaf(Range { start, end }) => {
                        return Some(&self.tree.members[start as usize..end as usize]);
                    }
                };
                let Slabs { inverse, enter, leave } = self.slabs;
                let (first, second) =
                    if inverse[axis] < 0.0 { (above, index + 1) } else { (index + 1, above) };
                let beyond = Span { near: span.near.max(plane * inverse[axis] + enter[axis]), ..span };
                if beyond.near <= beyond.far {
                    self.pending.push((second, beyond));
                }
                (index, span.far) = (first, span.far.min(plane * inverse[axis] + leave[axis]));
            }
        }
    }
}
