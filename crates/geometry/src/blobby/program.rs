//! A blobby's field as a list of instructions, which can be cut down to those that matter in a box.
//!
//! The pruning follows Duff (1992) and Keeter (2020). It only drops terms that are exactly zero,
//! so every pruned program gives the values of the whole one.

use std::ops::Range;

use glam::{DVec3, DVec4};

use super::leaf::{Interval, Leaf};
use crate::face::Extent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    Leaf(usize),
    Add,
    Multiply,
    Maximum,
    Minimum,
    /// The first operand less the second.
    Subtract,
    /// Dividing by zero gives zero.
    Divide,
    Negate,
}

/// Instruction 0 is always zero, a sum of nothing.
#[derive(Debug, PartialEq)]
pub(super) struct Program {
    instructions: Vec<(Operation, Range<usize>)>,
    operands: Vec<usize>,
    pub result: usize,
}

impl Program {
    pub fn new() -> Self {
        Self { instructions: vec![(Operation::Add, 0..0)], operands: Vec::new(), result: 0 }
    }

    /// Appends an instruction over earlier ones, and makes it the result.
    pub fn push(&mut self, operation: Operation, operands: &[usize]) -> usize {
        let first = self.operands.len();
        self.operands.extend(operands);
        self.instructions.push((operation, first..self.operands.len()));
        self.result = self.instructions.len() - 1;
        self.result
    }

    fn steps(&self) -> impl DoubleEndedIterator<Item = (Operation, &[usize])> + ExactSizeIterator {
        self.instructions.iter().map(|(operation, range)| (*operation, &self.operands[range.clone()]))
    }

    /// The program for a box, and the interval of its values there.
    pub fn pruned(&self, leaves: &[Leaf], region: &Extent) -> (Self, Interval) {
        let (mut pruned, mut intervals) = (Self::new(), vec![[0.0; 2]]);
        let (mut renamed, mut kept) = (Vec::with_capacity(self.instructions.len()), Vec::new());
        for (operation, operands) in self.steps() {
            kept.clear();
            kept.extend(operands.iter().map(|&operand| renamed[operand]));
            match operation {
                Operation::Add => kept.retain(|&operand| operand != 0),
                Operation::Maximum | Operation::Minimum => kept.dedup(),
                _ => {}
            }
            let interval = match operation {
                Operation::Leaf(leaf) => leaves[leaf].interval(region),
                _ => combined_interval(operation, kept.iter().map(|&operand| intervals[operand])),
            };
            renamed.push(match (operation, &kept[..]) {
                _ if interval == [0.0; 2] => 0,
                (Operation::Add, &[only]) => only,
                _ => {
                    intervals.push(interval);
                    pruned.push(operation, &kept)
                }
            });
        }
        pruned.result = renamed[self.result];
        let interval = intervals[pruned.result];
        (pruned, interval)
    }

    /// The gradient and the value at a point. `samples` is left holding those of every instruction.
    pub fn sample(&self, leaves: &[Leaf], point: DVec3, samples: &mut Vec<DVec4>) -> DVec4 {
        samples.clear();
        for (operation, operands) in self.steps() {
            let operands = operands.iter().map(|&operand| samples[operand]);
            let sample = match operation {
                Operation::Leaf(leaf) => Some(leaves[leaf].sample(point)),
                Operation::Add => operands.reduce(|a, b| a + b),
                Operation::Multiply => operands.reduce(|a, b| (a * b.w + b * a.w).with_w(a.w * b.w)),
                Operation::Maximum => operands.reduce(|a, b| if b.w > a.w { b } else { a }),
                Operation::Minimum => operands.reduce(|a, b| if b.w < a.w { b } else { a }),
                Operation::Subtract => operands.reduce(|a, b| a - b),
                Operation::Divide => operands.reduce(|a, b| match b.w == 0.0 {
                    true => DVec4::ZERO,
                    false => ((a - b * (a.w / b.w)) / b.w).with_w(a.w / b.w),
                }),
                Operation::Negate => operands.map(|a| -a).next(),
            };
            samples.push(sample.unwrap_or(DVec4::ZERO));
        }
        samples[self.result]
    }

    /// Each leaf's share in the variables at the point of `samples`. Sums and products blend their operands by
    /// field strength, a maximum or minimum takes the winner's, and the rest take the first operand's.
    pub fn shares(&self, samples: &[DVec4], flow: &mut Vec<f64>, shares: &mut Vec<(usize, f64)>) {
        flow.clear();
        flow.resize(samples.len(), 0.0);
        flow[self.result] = 1.0;
        shares.clear();
        for (index, (operation, operands)) in self.steps().enumerate().rev() {
            let share = flow[index];
            let strength = |&operand: &usize| samples[operand].w.abs();
            let heir = match operation {
                _ if share == 0.0 => None,
                Operation::Leaf(leaf) => {
                    shares.push((leaf, share));
                    None
                }
                Operation::Add | Operation::Multiply => {
                    let total = operands.iter().map(strength).sum::<f64>().max(f64::MIN_POSITIVE);
                    operands.iter().for_each(|operand| flow[*operand] += share * strength(operand) / total);
                    None
                }
                Operation::Maximum | Operation::Minimum => {
                    operands.iter().find(|&&operand| samples[operand].w == samples[index].w)
                }
                _ => operands.first(),
            };
            if let Some(&heir) = heir {
                flow[heir] += share;
            }
        }
    }
}

fn combined_interval(operation: Operation, mut operands: impl Iterator<Item = Interval>) -> Interval {
    let span =
        |values: [f64; 4]| [f64::min, f64::max].map(|pick| values[1..].iter().copied().fold(values[0], pick));
    let first = operands.next().unwrap_or([0.0; 2]);
    if operation == Operation::Negate {
        return [-first[1], -first[0]];
    }
    operands.fold(first, |[a, b], [c, d]| match operation {
        Operation::Multiply => span([a * c, a * d, b * c, b * d]),
        Operation::Maximum => [a.max(c), b.max(d)],
        Operation::Minimum => [a.min(c), b.min(d)],
        Operation::Subtract => [a - d, b - c],
        Operation::Divide if [a, b] == [0.0; 2] || [c, d] == [0.0; 2] => [0.0; 2],
        Operation::Divide if c <= 0.0 && d >= 0.0 => [f64::MIN, f64::MAX],
        Operation::Divide => span([a / c, a / d, b / c, b / d]),
        _ => [a + c, b + d],
    })
}
