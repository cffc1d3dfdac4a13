//! An adaptive octree, after Glassner, "Space Subdivision for Fast Ray Tracing" (1984).
//! A cell is cut into eight until it holds few items or cutting stops parting them.

use std::ops::Range;

use glam::{BVec3A, Vec3A};
use smallvec::{SmallVec, smallvec};

use super::{Cursor, LISTINGS, Subdivision, touching};
use crate::ray::{Extent, Item, Slabs, Span};

const FEW: usize = 12;
const MAX_DEPTH: usize = 20;

#[derive(Clone)]
enum Node {
    /// The first of eight nodes in a row.
    Split(u32),
    Leaf(Range<u32>),
}

pub(super) struct Octree {
    extent: Extent,
    nodes: Vec<Node>,
    members: Vec<u32>,
}

/// The eighth of a cell that is on the high side of each axis whose bit is set.
fn eighth(cell: &Extent, corner: usize) -> Extent {
    let high = BVec3A::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
    let centre = cell.centre();
    Extent { min: Vec3A::select(high, centre, cell.min), max: Vec3A::select(high, cell.max, centre) }
}

impl Octree {
    pub fn new(items: &[Item], extent: Extent) -> Self {
        // A cube, or a flat scene would be listed twice over at every level.
        let cube = Extent { max: (extent.min + extent.size().max_element()).min(Vec3A::MAX), ..extent };
        let extent = extent.union(cube);
        let mut tree = Self { extent, nodes: vec![Node::Leaf(0..0)], members: Vec::new() };
        tree.nodes[0] =
            tree.grow(items, (0..items.len() as u32).collect(), extent, 0, LISTINGS * items.len());
        tree
    }

    /// Makes a subtree whose leaves list at most `budget` members.
    fn grow(&mut self, items: &[Item], members: Vec<u32>, cell: Extent, depth: usize, budget: usize) -> Node {
        if members.len() > FEW && depth < MAX_DEPTH {
            let parts: [_; 8] =
                std::array::from_fn(|corner| touching(items, &members, &eighth(&cell, corner)));
            let listed: usize = parts.iter().map(Vec::len).sum();
            if listed <= budget.min(4 * members.len()) {
                let first = self.nodes.len();
                self.nodes.resize(first + 8, Node::Leaf(0..0));
                for (corner, part) in parts.into_iter().enumerate() {
                    let share = budget * part.len() / listed.max(1);
                    self.nodes[first + corner] =
                        self.grow(items, part, eighth(&cell, corner), depth + 1, share);
                }
                return Node::Split(first as u32);
            }
        }
        let start = self.members.len() as u32;
        self.members.extend(members);
        Node::Leaf(start..self.members.len() as u32)
    }
}

impl Subdivision for Octree {
    fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.members[..])
    }

    fn walk(&self, slabs: Slabs, span: Span) -> Box<dyn Cursor<'_> + '_> {
        Box::new(Walk { tree: self, slabs, pending: smallvec![(0, self.extent, span)] })
    }
}

struct Walk<'a> {
    tree: &'a Octree,
    slabs: Slabs,
    pending: SmallVec<[(u32, Extent, Span); 16]>,
}

impl<'a> Cursor<'a> for Walk<'a> {
    fn next(&mut self, far: f32, nodes: &mut u64) -> Option<&'a [u32]> {
        loop {
            let (index, cell, span) = self.pending.pop()?;
            if span.near > far {
                continue;
            }
            *nodes += 1;
            let first = match self.tree.nodes[index as usize] {
                Node::Split(first) => first,
                Node::Leaf(Range { start, end }) => {
                    return Some(&self.tree.members[start as usize..end as usize]);
                }
            };
            // Counted from the corner that the ray comes from, no eighth hides an earlier one.
            for corner in (0..8).rev().map(|rank| rank ^ self.slabs.octant()) {
                let part = eighth(&cell, corner);
                if let Some(span) = self.slabs.clip(&part, span) {
                    self.pending.push((first + corner as u32, part, span));
                }
            }
        }
    }
}
