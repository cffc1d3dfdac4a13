//! Holds tessellations to a size.
//!
//! The first half of the memory goes to nodes that stay for the whole frame, and cost a ray nothing
//! to find. Later nodes share the other half, and are made again when they have been pushed out.

use std::convert::Infallible;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use quick_cache::{Weighter, sync};

use crate::tessellation::Node;

/// A guess at the bytes of a node.
const NODE_BYTES: usize = 1 << 18;

pub struct Cache {
    half: usize,
    /// The bytes of all nodes that have been made for a slot, kept or not.
    asked: AtomicUsize,
    /// Those of what cannot be made again.
    fixed: AtomicUsize,
    passing: OnceLock<sync::Cache<u64, Arc<Node>, NodeBytes>>,
    serial: AtomicU64,
}

/// The place of a node. It holds `None` if the node came too late to stay.
pub type Slot = OnceLock<Option<Box<Node>>>;

pub enum Held<'a> {
    Staying(&'a Node),
    Passing(Arc<Node>),
}

impl Deref for Held<'_> {
    type Target = Node;

    #[inline(always)]
    fn deref(&self) -> &Node {
        match self {
            Self::Staying(node) => node,
            Self::Passing(node) => node,
        }
    }
}

#[derive(Clone)]
struct NodeBytes;

impl Weighter<u64, Arc<Node>> for NodeBytes {
    fn weight(&self, _: &u64, node: &Arc<Node>) -> u64 {
        node.bytes() as u64
    }
}

impl Cache {
    pub fn new(memory: usize) -> Self {
        Self {
            half: memory / 2,
            asked: 0.into(),
            fixed: 0.into(),
            passing: OnceLock::new(),
            serial: 0.into(),
        }
    }

    /// A key that nothing else has.
    pub fn new_key(&self) -> u64 {
        self.serial.fetch_add(1, Ordering::Relaxed)
    }

    pub fn count(&self, bytes: usize) {
        self.fixed.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn bytes(&self) -> usize {
        let passing = self.passing.get().map_or(0, |passing| passing.weight() as usize);
        self.fixed.load(Ordering::Relaxed) + self.asked.load(Ordering::Relaxed).min(self.half) + passing
    }

    #[cold]
    pub fn fill<'a>(&self, slot: &'a Slot, key: u64, make: &mut dyn FnMut() -> Node) -> Held<'a> {
        let mut made = None;
        let staying = slot.get_or_init(|| {
            (self.asked.load(Ordering::Relaxed) < self.half).then_some(())?;
            let node = make();
            let bytes = node.bytes();
            if self.asked.fetch_add(bytes, Ordering::Relaxed) + bytes > self.half {
                made = Some(node);
                return None;
            }
            Some(Box::new(node))
        });
        if let Some(node) = staying {
            return Held::Staying(node);
        }
        let new = || sync::Cache::with_weighter(1 + self.half / NODE_BYTES, self.half as u64, NodeBytes);
        let made = || Ok::<_, Infallible>(Arc::new(made.unwrap_or_else(make)));
        let Ok(node) = self.passing.get_or_init(new).get_or_insert_with(&key, made);
        Held::Passing(node)
    }
}
