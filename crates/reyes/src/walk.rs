//! Walks the split tree front to back, for one bucket after another of a job.
//!
//! A worker keeps its own map of the part of the tree that the job has visited. Its next bucket then
//! takes no lock and counts no reference there, which other workers would be fighting over.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use tomales_math::Rect;

use crate::bound::{Extent, Sweep};
use crate::bust::Busted;
use crate::split::{Growth, Node};

/// Set in the order of a grid.
const IS_GRID: u128 = 1 << 95;

#[derive(Default)]
pub struct Walk<'a> {
    job: Rect,
    bucket: Rect,
    /// The first is the root.
    stops: Vec<Stop<'a>>,
    /// From the top: depth, whether it is a grid, rank, identity, and the stop. Nodes come before grids
    /// at one depth, so grids are sampled in an order that is the same in every bucket. The first hit at
    /// a depth wins; that is how ties go by identity.
    queue: BinaryHeap<Reverse<u128>>,
}

struct Stop<'a> {
    order: u128,
    extent: Extent,
    is_swept: bool,
    node: Arc<Node<'a>>,
    below: Below,
}

enum Below {
    Unknown,
    Stops(Range<usize>),
    /// One that the tree does not keep is let go as soon as it has had its turn.
    Grid {
        grid: Arc<Busted>,
        is_kept: bool,
    },
}

/// What has come to the front.
#[derive(Clone, Copy)]
pub struct Turn(usize);

fn order(depth: f32, node: &Node, stop: usize) -> u128 {
    let depth = if depth.is_sign_negative() { !depth.to_bits() } else { depth.to_bits() | 1 << 31 };
    [depth, node.rank, node.identity, stop as u32]
        .into_iter()
        .fold(0, |order, word| order << 32 | u128::from(word))
}

impl<'a> Walk<'a> {
    pub fn begin_job(&mut self, root: &Arc<Node<'a>>, cells: Rect) {
        self.job = cells;
        self.stops.clear();
        self.add(root);
    }

    pub fn begin_bucket(&mut self, cells: Rect) {
        self.bucket = cells;
        self.enqueue(0..self.stops.len().min(1));
    }

    /// The next node or grid. No node that is wholly beyond `farthest` is given.
    pub fn next(&mut self, farthest: f32) -> Option<Turn> {
        let Reverse(order) = self.queue.pop()?;
        let stop = order as u32 as usize;
        if order & IS_GRID == 0 && self.stops[stop].extent.nearest >= farthest {
            // A sheet waits beyond its nearest depth, so it may still show.
            self.queue.retain(|order| order.0 & IS_GRID != 0);
            return self.next(farthest);
        }
        Some(Turn(stop))
    }

    pub fn bounds(&self, Turn(stop): Turn) -> (&Extent, Option<&Sweep>) {
        let stop = &self.stops[stop];
        let is_node = stop.order & IS_GRID == 0;
        (&stop.extent, if stop.is_swept && is_node { stop.node.sweep.as_deref() } else { None })
    }

    /// `None` if it is a node's turn.
    pub fn grid(&self, Turn(stop): Turn) -> Option<&Arc<Busted>> {
        if let Below::Grid { grid, .. } = &self.stops[stop].below { Some(grid) } else { None }
    }

    /// Ends a grid's turn.
    pub fn release(&mut self, Turn(index): Turn) {
        let stop = &mut self.stops[index];
        if let Below::Grid { is_kept: false, .. } = stop.below {
            (stop.below, stop.order) = (Below::Unknown, order(stop.extent.nearest, &stop.node, index));
        }
    }

    /// Queues what is below a node. `grow` also tells whether the tree keeps that.
    pub fn descend(&mut self, Turn(index): Turn, grow: impl FnOnce(&Arc<Node<'a>>) -> (Growth<'a>, bool)) {
        if let Below::Stops(stops) = &self.stops[index].below {
            return self.enqueue(stops.clone());
        }
        match grow(&self.stops[index].node) {
            (Growth::Children(children), _) => {
                let first = self.stops.len();
                children.iter().for_each(|child| self.add(child));
                self.stops[index].below = Below::Stops(first..self.stops.len());
                self.enqueue(first..self.stops.len());
            }
            (Growth::Grid(grid), is_kept) => {
                let stop = &mut self.stops[index];
                (stop.extent, stop.order) = (grid.extent, order(grid.turn(), &stop.node, index) | IS_GRID);
                stop.below = Below::Grid { grid, is_kept };
                if stop.extent.cells.intersection(&self.bucket).is_empty() {
                    return self.release(Turn(index));
                }
                self.enqueue(index..index + 1);
            }
        }
    }

    fn add(&mut self, node: &Arc<Node<'a>>) {
        let extent = *node.known_extent();
        if !extent.cells.intersection(&self.job).is_empty() {
            let (order, is_swept) = (order(extent.nearest, node, self.stops.len()), node.sweep.is_some());
            self.stops.push(Stop { order, extent, is_swept, node: node.clone(), below: Below::Unknown });
        }
    }

    fn enqueue(&mut self, stops: Range<usize>) {
        for stop in &self.stops[stops] {
            if !stop.extent.cells.intersection(&self.bucket).is_empty() {
                self.queue.push(Reverse(stop.order));
            }
        }
    }
}
