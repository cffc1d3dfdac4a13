//! Constructive solid geometry: set operations on closed surfaces.

use std::sync::{Arc, OnceLock};

/// One outermost solid block. Its objects hold it before its end completes the tree.
#[derive(Debug, Default)]
pub struct Solid {
    tree: OnceLock<(Node, u32)>,
}

impl Solid {
    /// Whether a point is in the solid, given whether it is inside each leaf.
    pub fn contains(&self, inside: &dyn Fn(u32) -> bool) -> bool {
        self.tree.get().is_some_and(|(root, _)| root.contains(inside))
    }

    /// Leaves are numbered from 0.
    pub fn leaf_count(&self) -> u32 {
        self.tree.get().map_or(0, |tree| tree.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Union,
    Intersection,
    Difference,
}

#[derive(Debug)]
enum Node {
    Leaf(u32),
    Combination(Operation, Vec<Node>),
}

impl Node {
    fn contains(&self, inside: &dyn Fn(u32) -> bool) -> bool {
        match self {
            Self::Leaf(leaf) => inside(*leaf),
            Self::Combination(operation, parts) => {
                let mut within = parts.iter().map(|part| part.contains(inside));
                match operation {
                    Operation::Union => within.any(|is| is),
                    Operation::Intersection => !parts.is_empty() && within.all(|is| is),
                    Operation::Difference => within.next() == Some(true) && !within.any(|is| is),
                }
            }
        }
    }
}

/// Follows the solid blocks that are open.
#[derive(Default)]
pub(crate) struct SolidBuilder {
    solid: Arc<Solid>,
    open: Vec<Node>,
    leaf_count: u32,
}

impl SolidBuilder {
    /// Opens an operation, or else a primitive. Blocks inside a primitive are part of that primitive.
    pub fn begin(&mut self, operation: Option<Operation>) {
        let node = match (self.open.last(), operation) {
            (Some(&Node::Leaf(leaf)), _) => Node::Leaf(leaf),
            (_, Some(operation)) => Node::Combination(operation, Vec::new()),
            (_, None) => {
                self.leaf_count += 1;
                Node::Leaf(self.leaf_count - 1)
            }
        };
        self.open.push(node);
    }

    pub fn end(&mut self) {
        match (self.open.pop(), self.open.last_mut()) {
            (Some(node), Some(Node::Combination(_, parts))) => parts.push(node),
            (Some(root), None) => {
                let finished = std::mem::take(self);
                finished.solid.tree.get_or_init(|| (root, finished.leaf_count));
            }
            _ => {}
        }
    }

    /// Whether an operation is open, and no primitive inside it.
    pub fn expects_operands(&self) -> bool {
        matches!(self.open.last(), Some(Node::Combination(..)))
    }

    /// The leaf for a new object. One that stands directly in an operation is a primitive by itself.
    pub fn place(&mut self) -> Option<(Arc<Solid>, u32)> {
        if let Node::Leaf(leaf) = self.open.last()? {
            return Some((self.solid.clone(), *leaf));
        }
        self.begin(None);
        let place = self.place();
        self.end();
        place
    }
}
