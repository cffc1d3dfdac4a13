//! Constructive solid geometry: set operations on closed surfaces.

use std::sync::{Arc, OnceLock};

/// One outermost solid block. Its objects hold it before its end completes the tree.
#[derive(Debug, Default)]
pub struct Solid {
    /// In the order in which their blocks begin. An object knows its leaf by its place here.
    nodes: OnceLock<Vec<Node>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Union,
    Intersection,
    Difference,
}

#[derive(Debug)]
struct Node {
    parent: Option<u32>,
    /// Absent for a leaf.
    operation: Option<Operation>,
    operands: u32,
}

/// What the first operand of a difference counts for, so that it can be told from the others.
const MINUEND: u32 = 1 << 31;

impl Node {
    /// Whether it holds a point, given how many of its operands do, or how often a ray to there crossed the leaf.
    fn holds(&self, count: u32) -> bool {
        match self.operation {
            None => count % 2 == 1,
            Some(Operation::Union) => count > 0,
            Some(Operation::Intersection) => count == self.operands,
            Some(Operation::Difference) => count == MINUEND,
        }
    }
}

/// Where a ray is among solids: the count of each node that it has met, by the node's address.
#[derive(Default)]
pub struct Inside(Vec<(usize, u32)>);

impl Inside {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Crosses the surface of a leaf, and says whether that enters or leaves the whole solid.
    /// The change goes up the tree only as far as it changes anything.
    #[inline]
    pub fn cross(&mut self, solid: &Solid, leaf: u32) -> bool {
        let Some(nodes) = solid.nodes.get() else { return false };
        let (mut index, mut change) = (leaf, 1_u32);
        loop {
            let node = &nodes[index as usize];
            let count = self.count_of(node);
            let held = node.holds(*count);
            *count = count.wrapping_add(change);
            if node.holds(*count) == held {
                return false;
            }
            let Some(parent) = node.parent else { return true };
            let is_minuend =
                index == parent + 1 && nodes[parent as usize].operation == Some(Operation::Difference);
            let weight = if is_minuend { MINUEND } else { 1 };
            (index, change) = (parent, if held { weight.wrapping_neg() } else { weight });
        }
    }

    #[inline]
    fn count_of(&mut self, node: &Node) -> &mut u32 {
        let address = std::ptr::from_ref(node).addr();
        let place = self.0.iter().position(|known| known.0 == address).unwrap_or_else(|| {
            self.0.push((address, 0));
            self.0.len() - 1
        });
        &mut self.0[place].1
    }
}

/// Follows the solid blocks that are open.
#[derive(Default)]
pub(crate) struct SolidBuilder {
    solid: Arc<Solid>,
    nodes: Vec<Node>,
    open: Vec<u32>,
}

impl SolidBuilder {
    /// Opens an operation, or else a primitive. Blocks inside a primitive are part of that primitive.
    pub fn begin(&mut self, operation: Option<Operation>) {
        let parent = self.open.last().copied();
        if let Some(leaf) = parent.filter(|_| !self.expects_operands()) {
            return self.open.push(leaf);
        }
        parent.into_iter().for_each(|parent| self.nodes[parent as usize].operands += 1);
        self.open.push(self.nodes.len() as u32);
        self.nodes.push(Node { parent, operation, operands: 0 });
    }

    pub fn end(&mut self) {
        if self.open.pop().is_some() && self.open.is_empty() {
            let Self { solid, nodes, .. } = std::mem::take(self);
            solid.nodes.get_or_init(|| nodes);
        }
    }

    /// Whether an operation is open, and no primitive inside it.
    pub fn expects_operands(&self) -> bool {
        self.open.last().is_some_and(|&node| self.nodes[node as usize].operation.is_some())
    }

    /// The leaf for a new object. One that stands directly in an operation is a primitive by itself.
    pub fn place(&mut self) -> Option<(Arc<Solid>, u32)> {
        if !self.expects_operands() {
            return Some((self.solid.clone(), *self.open.last()?));
        }
        self.begin(None);
        let place = self.place();
        self.end();
        place
    }
}
