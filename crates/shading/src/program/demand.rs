//! Works out where each value is needed, so that the rest of a batch can be skipped.
//!
//! Both sides of a branch are in the graph, joined by selections. Going backwards from the results,
//! a value that feeds only one side of a selection is needed only where that side is taken. A value
//! that feeds a derivative is needed everywhere, which keeps derivatives smooth inside branches.

use smallvec::{SmallVec, smallvec};

use super::graph::Node;
use super::{Id, Lane, Operation, fan};

/// Conditions beyond this many are dropped, which costs only time.
const MOST_CONDITIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Condition {
    pub mask: Id,
    pub holds: bool,
}

/// A value is needed only at points that meet all of these.
pub(super) type Demand = SmallVec<[Condition; MOST_CONDITIONS]>;

/// The demand for each node, or `None` for a dead one. `uses` tells which loops are live.
pub(super) fn find(nodes: &[Node], roots: &[Id], uses: &[u32]) -> Vec<Option<Demand>> {
    let mut demands = vec![None; nodes.len()];
    for root in roots {
        demands[root.index()] = Some(Demand::new());
    }
    for (index, node) in nodes.iter().enumerate() {
        match node.operation {
            Operation::Loop | Operation::Carry if uses[index] > 0 => {
                demands[index] = Some(Demand::new());
                demands[node.operands[1].index()] = Some(Demand::new());
            }
            Operation::Repeat(_) if uses[node.operands[0].index()] > 0 => {
                demands[index] = Some(Demand::new())
            }
            _ => {}
        }
    }
    for (index, node) in nodes.iter().enumerate().rev() {
        let Some(demand) = &mut demands[index] else { continue };
        demand.retain(|condition| condition.mask.index() < index);
        let demand = demand.clone();
        for (position, operand) in node.operands.iter().enumerate() {
            let passed = passed_on(node, position, &demand);
            match &mut demands[operand.index()] {
                Some(known) => known.retain(|condition| passed.contains(condition)),
                unknown => *unknown = Some(passed),
            }
        }
    }
    demands
}

/// The demand that `node` puts on one of its operands.
fn passed_on(node: &Node, position: usize, own: &Demand) -> Demand {
    let holds = match (node.operation, position) {
        (Operation::Differentiate(_), _) | (Operation::Cast(_), fan::MASK) => return Demand::new(),
        (Operation::Cast(_), _) => {
            return smallvec![Condition { mask: node.operands[fan::MASK], holds: true }];
        }
        (Operation::Lane(Lane::Select | Lane::And), 1) | (Operation::Lane(Lane::MultiplyAddWhere), 1 | 2) => {
            true
        }
        (Operation::Lane(Lane::Select), 2) => false,
        _ => return own.clone(),
    };
    let condition = Condition { mask: node.operands[0], holds };
    let mut demand = own.clone();
    if demand.len() < MOST_CONDITIONS && !demand.contains(&condition) {
        demand.push(condition);
    }
    demand
}
