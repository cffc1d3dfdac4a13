//! Finds the nodes that the results depend on, and merges chains of them into wider operations,
//! which saves the interpreter a store and a load for each link.

use super::graph::Node;
use super::{Id, Ids, Lane, Operation};

/// How often each node is an operand of a live node or a root. Zero marks a dead one.
pub(super) fn count_uses(nodes: &[Node], roots: &[Id]) -> Vec<u32> {
    let mut uses = vec![0; nodes.len()];
    let mut pending = roots.to_vec();
    while let Some(id) = pending.pop() {
        uses[id.index()] += 1;
        if uses[id.index()] == 1 {
            pending.extend(&nodes[id.index()].operands);
        }
    }
    uses
}

pub(super) fn fuse(nodes: &mut [Node], uses: &[u32]) {
    for index in (0..nodes.len()).filter(|&index| uses[index] > 0) {
        let only_here = |id: Id, lane| {
            let node = &nodes[id.index()];
            (node.operation == Operation::Lane(lane) && uses[id.index()] == 1).then_some(&node.operands[..])
        };
        let (lane, operands) = match (nodes[index].operation, &nodes[index].operands[..]) {
            (Operation::Lane(Lane::Add), &[x, y]) => {
                match (only_here(y, Lane::Multiply), only_here(x, Lane::Multiply)) {
                    (Some(&[a, b]), _) => (Lane::MultiplyAdd, Ids::from_slice(&[a, b, x])),
                    (_, Some(&[a, b])) => (Lane::MultiplyAdd, Ids::from_slice(&[a, b, y])),
                    _ => continue,
                }
            }
            (Operation::Lane(Lane::Select), &[mask, yes, no]) => {
                match (only_here(yes, Lane::MultiplyAdd), only_here(yes, Lane::Multiply)) {
                    (Some(&[a, b, c]), _) if c == no => (Lane::MultiplyAddWhere, [mask, a, b, no].into()),
                    (_, Some(&[a, b])) if no == Id::ZERO => (Lane::MultiplyAddWhere, [mask, a, b, no].into()),
                    _ => continue,
                }
            }
            _ => continue,
        };
        nodes[index] = Node { operation: Operation::Lane(lane), operands, results: 1 };
    }
}
