//! The graph of a program as it is built. Equal operations on equal operands share one node, and
//! operations on constants are done at once, by the interpreter's own kernels.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Lane, Operation, Tables};
use crate::machine::{self, Registers};
use crate::strings::Strings;
use crate::syntax::{Fault, Sources};

/// A value: the index of the node that makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    /// Also the mask that holds nowhere, and the empty string.
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    pub const FALSE: Self = Self::ZERO;
    pub const TRUE: Self = Self(2);

    pub(super) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Ids = SmallVec<[Id; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub operation: Operation,
    pub operands: Ids,
    /// A [`Operation::Part`] follows this node for each result after the first.
    pub results: usize,
}

pub struct Graph<'a> {
    pub(super) nodes: Vec<Node>,
    shared: HashMap<Node, Id>,
    pub(super) reports: Vec<(Fault, Arc<Sources>)>,
    pub strings: &'a Strings,
    pub tables: Tables,
    scratch: Registers,
    /// Operands of all the nodes ever asked for: a measure of time and memory.
    pub work: usize,
}

impl<'a> Graph<'a> {
    pub fn new(strings: &'a Strings) -> Self {
        let (nodes, shared, reports, tables, scratch) = Default::default();
        let mut graph = Self { nodes, shared, reports, strings, tables, scratch, work: 0 };
        for value in [0.0, 1.0, f32::from_bits(!0)] {
            graph.constant(value);
        }
        graph
    }

    /// A graph with the same nodes, of which new ones share only the leaves.
    pub(super) fn fork(&self) -> Self {
        let leaves = self.shared.iter().filter(|(node, _)| node.operation.is_leaf());
        let shared = leaves.map(|(node, &id)| (node.clone(), id)).collect();
        Self { nodes: self.nodes.clone(), shared, ..Self::new(self.strings) }
    }

    /// From now on, only the leaves among the nodes so far are shared.
    pub(super) fn forget(&mut self) {
        self.shared.retain(|node, _| node.operation.is_leaf());
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn constant(&mut self, value: f32) -> Id {
        self.shared(Operation::Constant(value.to_bits()), &[], 1)
    }

    pub fn text(&mut self, text: &str) -> Id {
        self.constant(self.strings.number(text))
    }

    pub fn value_of(&self, id: Id) -> Option<f32> {
        match self.nodes[id.index()].operation {
            Operation::Constant(bits) => Some(f32::from_bits(bits)),
            _ => None,
        }
    }

    /// The operands of `id`, if it is the result of `lane`.
    pub(super) fn operands_of(&self, id: Id, lane: Lane) -> Option<&[Id]> {
        let node = &self.nodes[id.index()];
        (node.operation == Operation::Lane(lane)).then_some(&node.operands)
    }

    pub fn add_report(&mut self, fault: Fault, sources: &Arc<Sources>) -> usize {
        self.work += 50;
        self.reports.push((fault, sources.clone()));
        self.reports.len() - 1
    }

    pub fn lane(&mut self, lane: Lane, operands: &[Id]) -> Id {
        self.simplify(lane, operands).unwrap_or_else(|| {
            let mut operands = Ids::from_slice(operands);
            match lane {
                Lane::Add | Lane::Multiply | Lane::Equal | Lane::Or => operands.sort_unstable(),
                Lane::Dot if operands[..3] > operands[3..] => operands.rotate_left(3),
                _ => {}
            }
            self.apply(Operation::Lane(lane), &operands, 1)[0]
        })
    }

    /// The results of any operation without side effects.
    pub fn apply(&mut self, operation: Operation, operands: &[Id], results: usize) -> Ids {
        let known: Option<SmallVec<[f32; 16]>> = operands.iter().map(|&id| self.value_of(id)).collect();
        let mut folded = SmallVec::<[f32; 16]>::from_elem(0.0, results);
        match (operation, known) {
            (Operation::Lane(lane), Some(known)) => {
                machine::evaluate(lane, &known, &mut folded, &mut self.scratch)
            }
            (Operation::Service(service), Some(known)) if service.is_pure() => {
                self.work += 1000;
                machine::compute(service, &known, &mut folded, self.strings);
            }
            (Operation::Differentiate(_), Some(_)) => {}
            _ => {
                let first = self.shared(operation, operands, results).index();
                return (first..first + results).map(Id::new).collect();
            }
        }
        folded.into_iter().map(|value| self.constant(value)).collect()
    }

    fn shared(&mut self, operation: Operation, operands: &[Id], results: usize) -> Id {
        self.work += operands.len() + 1;
        let node = Node { operation, operands: operands.into(), results };
        if let Some(&id) = self.shared.get(&node) {
            return id;
        }
        let id = self.push(operation, operands, results);
        self.shared.insert(node, id);
        id
    }

    /// Adds a node that is never shared.
    pub fn push(&mut self, operation: Operation, operands: &[Id], results: usize) -> Id {
        let id = Id::new(self.nodes.len());
        self.nodes.push(Node { operation, operands: operands.into(), results });
        for _ in 1..results {
            self.nodes.push(Node {
                operation: Operation::Part,
                operands: Ids::from_slice(&[id]),
                results: 1,
            });
        }
        id
    }

    /// Gives a loop's mask, or a value that it carries, its value for the next iteration.
    pub fn set_next(&mut self, carried: Id, next: Id) {
        self.nodes[carried.index()].operands[1] = next;
    }

    /// Ends a loop. What was computed inside it is stale afterwards, and so is shared no more.
    pub fn close_loop(&mut self, start: Id, report: usize) {
        for node in self.nodes[start.index()..].iter().filter(|node| !node.operation.is_leaf()) {
            self.shared.remove(node);
        }
        self.push(Operation::Repeat(report), &[start], 0);
    }

    /// Forgets all nodes but the first `size`.
    pub fn truncate(&mut self, size: usize) {
        for node in self.nodes.drain(size..) {
            self.shared.remove(&node);
        }
    }

    pub fn select(&mut self, mask: Id, yes: Id, no: Id) -> Id {
        self.lane(Lane::Select, &[mask, yes, no])
    }

    pub fn and(&mut self, first: Id, second: Id) -> Id {
        self.lane(Lane::And, &[first, second])
    }

    pub fn or(&mut self, first: Id, second: Id) -> Id {
        self.lane(Lane::Or, &[first, second])
    }

    pub fn not(&mut self, mask: Id) -> Id {
        self.lane(Lane::Not, &[mask])
    }

    /// The mask that holds where `value` is not zero.
    pub fn truth(&mut self, value: Id) -> Id {
        let zero = self.lane(Lane::Equal, &[value, Id::ZERO]);
        self.not(zero)
    }

    /// 1 where the mask holds and 0 elsewhere.
    pub fn indicator(&mut self, mask: Id) -> Id {
        self.select(mask, Id::ONE, Id::ZERO)
    }

    /// `lane` on the first components of all the operands, then on the second, and so on. An
    /// operand with a single component gives it every time.
    pub fn each(&mut self, lane: Lane, operands: &[&[Id]]) -> Ids {
        let width = operands.iter().map(|operand| operand.len()).max().unwrap_or(0);
        let component =
            |index| operands.iter().map(|operand| operand[index % operand.len()]).collect::<Ids>();
        (0..width).map(|index| self.lane(lane, &component(index))).collect()
    }

    pub fn dot(&mut self, first: &[Id], second: &[Id]) -> Id {
        self.lane(Lane::Dot, &[first, second].concat())
    }

    /// The sum of the products of pairs, from first to last.
    pub fn sum_of_products(&mut self, pairs: impl IntoIterator<Item = (Id, Id)>) -> Id {
        pairs.into_iter().fold(Id::ZERO, |sum, (first, second)| {
            let product = self.lane(Lane::Multiply, &[first, second]);
            self.lane(Lane::Add, &[sum, product])
        })
    }

    pub fn normalize(&mut self, vector: &[Id]) -> Ids {
        if self.negates_freely(vector) {
            let opposite = self.each(Lane::Negate, &[vector]);
            let unit = self.normalize(&opposite);
            return self.each(Lane::Negate, &[&unit]);
        }
        self.apply(Operation::Lane(Lane::Normalize), vector, 3)
    }
}
