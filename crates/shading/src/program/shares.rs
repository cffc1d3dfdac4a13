//! Works out, before each ray is cast, what share its result will have in the results of the program.
//!
//! This is differentiation in reverse, on magnitudes: going backwards, a product scales the share of
//! one factor by the other, and a selection confines it to the points of its mask. Only values that
//! wait for no ray can be used. So in `Kr * trace(...)` the ray weighs `Kr`, and a light casts no
//! shadow ray where it is dark or outside the cone of every `illuminance`.
//!
//! Nothing is carried past either end of a loop that was not unrolled.

use super::graph::Node;
use super::{Graph, Id, Lane, Operation, fan};

/// A value matters only where `mask` holds, and there by `factor`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Share {
    mask: Id,
    factor: Id,
}

const WHOLE: Share = Share { mask: Id::TRUE, factor: Id::ONE };

/// The nodes of `graph`, with a share in each cast and in an order that has it ready in time.
/// Changes `roots` to their new places. `uses` tells which nodes are live.
pub(super) fn with_shares(graph: &Graph<'_>, roots: &mut [Id], uses: &[u32]) -> Vec<Node> {
    let count = graph.size();
    let mut pass = Pass {
        graph: graph.fork(),
        stretches: Vec::with_capacity(count),
        waits: Vec::with_capacity(count),
        shares: vec![None; count],
    };
    pass.survey();
    roots.iter().for_each(|root| pass.shares[root.index()] = Some(WHOLE));
    for (node, _) in graph.nodes.iter().zip(uses).filter(|(_, uses)| **uses > 0) {
        if matches!(node.operation, Operation::Loop | Operation::Carry) {
            pass.shares[node.operands[1].index()] = Some(WHOLE);
        }
    }
    for index in (0..count).rev() {
        if pass.stretches.get(index + 1).is_some_and(|later| *later != pass.stretches[index]) {
            pass.graph.forget();
        }
        if uses[index] > 0 {
            pass.pass_on(index, &graph.nodes[index]);
        }
    }
    reorder(pass.graph.nodes, count, roots)
}

struct Pass<'a> {
    graph: Graph<'a>,
    /// For each node, how many starts and ends of loops lie before it.
    stretches: Vec<u32>,
    /// Whether it depends on a cast in its own stretch.
    waits: Vec<bool>,
    shares: Vec<Option<Share>>,
}

impl Pass<'_> {
    fn survey(&mut self) {
        let mut stretch = 0;
        for node in &self.graph.nodes {
            stretch += u32::from(matches!(node.operation, Operation::Loop | Operation::Repeat(_)));
            let waits = match node.operation {
                Operation::Cast(_) => true,
                Operation::Loop | Operation::Carry => false,
                _ => node.operands.iter().any(|&operand| self.waits_in(stretch, operand)),
            };
            self.stretches.push(stretch);
            self.waits.push(waits);
        }
    }

    fn waits_in(&self, stretch: u32, id: Id) -> bool {
        self.waits[id.index()] && self.stretches[id.index()] == stretch
    }

    fn pass_on(&mut self, index: usize, node: &Node) {
        let (stretch, own) = (self.stretches[index], self.shares[index].unwrap_or(WHOLE));
        if let Operation::Cast(_) = node.operation {
            let needed = self.unscaled(own).mask;
            let mask = self.graph.and(node.operands[fan::MASK], needed);
            let operands = &mut self.graph.nodes[index].operands;
            (operands[fan::MASK], operands[fan::SHARE]) = (mask, own.factor);
        }
        for (position, operand) in node.operands.iter().enumerate() {
            if self.waits[operand.index()] {
                let is_near = self.stretches[operand.index()] == stretch;
                let share = if is_near { self.through(node, position, own, stretch) } else { WHOLE };
                // The results of a cast are the channels of one ray.
                let lane = if node.operation == Operation::Part { Lane::Max } else { Lane::Add };
                self.add(*operand, share, lane);
            }
        }
    }

    /// The share of an operand of `node`, whose own share is `own`.
    fn through(&mut self, node: &Node, position: usize, own: Share, stretch: u32) -> Share {
        let known = |other: usize| Some(node.operands[other]).filter(|&id| !self.waits_in(stretch, id));
        let lane = match node.operation {
            Operation::Lane(lane) => lane,
            Operation::Part => return own,
            Operation::Differentiate(_) => return WHOLE,
            _ => return self.unscaled(own),
        };
        let (lane, by) = match (lane, position) {
            (
                Lane::Add | Lane::Subtract | Lane::Negate | Lane::Abs | Lane::Copy | Lane::Min | Lane::Max,
                _,
            ) => {
                return own;
            }
            (Lane::Select, 1 | 2) => {
                let Some(mask) = known(0) else { return own };
                let taken = if position == 1 { mask } else { self.graph.not(mask) };
                return Share { mask: self.graph.and(own.mask, taken), ..own };
            }
            (Lane::Clamp, 0) => return own,
            (Lane::Multiply, _) => (Lane::Multiply, known(1 - position)),
            (Lane::Dot, _) => (Lane::Multiply, known((position + 3) % 6)),
            (Lane::Divide, 0) => (Lane::Divide, known(1)),
            (Lane::Mix, 0) => {
                (Lane::Multiply, known(2).map(|t| self.graph.lane(Lane::Subtract, &[Id::ONE, t])))
            }
            (Lane::Mix, 1) => (Lane::Multiply, known(2)),
            _ => (lane, None),
        };
        let Some(by) = by else { return self.unscaled(own) };
        let size = self.graph.lane(Lane::Abs, &[by]);
        Share { factor: self.graph.lane(lane, &[own.factor, size]), ..own }
    }

    /// The share behind an operation that may do anything with its operand.
    fn unscaled(&mut self, share: Share) -> Share {
        let matters = self.graph.truth(share.factor);
        Share { mask: self.graph.and(share.mask, matters), factor: Id::ONE }
    }

    fn add(&mut self, id: Id, more: Share, lane: Lane) {
        let sum = match self.shares[id.index()] {
            None => more,
            Some(known) if known == WHOLE || more == WHOLE => WHOLE,
            Some(known) if known.mask == more.mask => {
                Share { factor: self.graph.lane(lane, &[known.factor, more.factor]), ..known }
            }
            Some(known) => {
                let factors =
                    [known, more].map(|share| self.graph.select(share.mask, share.factor, Id::ZERO));
                Share { mask: self.graph.or(known.mask, more.mask), factor: self.graph.lane(lane, &factors) }
            }
        };
        self.shares[id.index()] = Some(sum);
    }
}

/// Keeps the first `count` nodes in order, except that each comes after all that it depends on.
fn reorder(mut nodes: Vec<Node>, count: usize, roots: &mut [Id]) -> Vec<Node> {
    let mut places: Vec<Option<Id>> = vec![None; nodes.len()];
    let mut order = Vec::with_capacity(nodes.len());
    let mut pending: Vec<_> = (0..count).rev().collect();
    while let Some(&index) = pending.last() {
        let Node { operation, operands, results } = &nodes[index];
        if places[index].is_none() {
            let height = pending.len();
            if !matches!(operation, Operation::Loop | Operation::Carry) {
                pending.extend(operands.iter().rev().map(|id| id.index()).filter(|&id| places[id].is_none()));
            }
            if pending.len() > height {
                continue;
            }
            for (part, place) in (index..).zip(&mut places[index..index + results.max(&1)]) {
                *place = Some(Id::new(order.len()));
                order.push(part);
            }
        }
        pending.pop();
    }
    let moved = |id: &mut Id| *id = places[id.index()].unwrap_or(Id::ZERO);
    roots.iter_mut().for_each(moved);
    nodes.iter_mut().flat_map(|node| &mut node.operands).for_each(moved);
    order.into_iter().map(|index| nodes[index].clone()).collect()
}
