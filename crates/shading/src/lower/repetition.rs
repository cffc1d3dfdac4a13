//! Loops. One is unrolled for as long as its condition is known, and the rest becomes a real loop,
//! which runs until no point is left in it.

use super::Lowering;
use super::flow::{Exit, State};
use crate::check::typed::Loop;
use crate::limits;
use crate::program::{Id, Operation};

/// The work after which unrolling stops.
const UNROLLED_WORK: usize = 200_000;
/// The iterations after which it stops if some points have left the loop.
const UNROLLED_AFTER_DIVERGING: usize = 4;

/// All that an abandoned attempt must undo.
struct Checkpoint {
    state: State,
    nodes: usize,
    effects: usize,
    lights: usize,
    arrivals: Vec<usize>,
}

impl Lowering<'_> {
    pub(super) fn repeat(&mut self, repetition: &Loop) {
        self.with_target(Exit::Break, |lowering| {
            if !lowering.unroll(repetition) {
                lowering.real_loop(repetition);
            }
        });
    }

    /// Tells whether the whole loop could be unrolled.
    fn unroll(&mut self, repetition: &Loop) -> bool {
        let (mask, work) = (self.state.mask, self.graph.work);
        let mut iterations = 0;
        while self.state.mask != Id::FALSE && self.failure.is_none() {
            let checkpoint = self.checkpoint();
            let condition = self.condition(&repetition.condition);
            if condition == Id::FALSE {
                break;
            }
            let has_diverged = self.state.mask != mask && iterations >= UNROLLED_AFTER_DIVERGING;
            if condition != Id::TRUE || has_diverged || self.graph.work - work > UNROLLED_WORK {
                self.roll_back(&checkpoint);
                return false;
            }
            self.iterate(repetition);
            iterations += 1;
        }
        true
    }

    fn iterate(&mut self, repetition: &Loop) {
        self.with_target(Exit::Continue, |lowering| lowering.execute(&repetition.body));
        if let Some(step) = repetition.step.as_ref().filter(|_| self.state.mask != Id::FALSE) {
            self.evaluate(step);
        }
    }

    fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint {
            state: self.snapshot(),
            nodes: self.graph.size(),
            effects: self.effects.len(),
            lights: self.shining.len(),
            arrivals: self.targets.iter().map(|target| target.arrivals.len()).collect(),
        }
    }

    fn roll_back(&mut self, checkpoint: &Checkpoint) {
        self.state.clone_from(&checkpoint.state);
        self.graph.truncate(checkpoint.nodes);
        self.effects.truncate(checkpoint.effects);
        self.shining.truncate(checkpoint.lights);
        for (target, &count) in self.targets.iter_mut().zip(&checkpoint.arrivals) {
            target.arrivals.truncate(count);
        }
    }

    /// Finds the slots that the loop changes by trial: it is built with those known so far carried
    /// from one iteration to the next, and built again if any other turns out to change.
    fn real_loop(&mut self, repetition: &Loop) {
        let checkpoint = self.checkpoint();
        let mut carried = vec![false; self.state.slots.len()];
        while !self.try_loop(repetition, &checkpoint, &mut carried) && self.failure.is_none() {
            self.roll_back(&checkpoint);
        }
        self.shining.truncate(checkpoint.lights);
    }

    fn try_loop(&mut self, repetition: &Loop, before: &Checkpoint, carried: &mut [bool]) -> bool {
        self.visit(repetition.condition.span);
        let runaway = self.place.over_limit("loop iterations", limits::LOOP_ITERATIONS);
        let reached = self.reached();
        let active = self.graph.push(Operation::Loop, &[reached, reached], 1);
        let mut carry = |first| self.graph.push(Operation::Carry, &[first, first, active], 1);
        for (slot, _) in self.state.slots.iter_mut().zip(&*carried).filter(|(_, is_carried)| **is_carried) {
            *slot = carry(*slot);
        }
        // For each open target, the points that have gone there.
        let gone: Vec<_> = self.targets.iter().map(|_| carry(Id::FALSE)).collect();
        let start = self.state.slots.clone();

        self.state.mask = active;
        let condition = self.condition(&repetition.condition);
        let mut paths = vec![self.snapshot()];
        self.state.mask = self.graph.and(active, condition);
        self.iterate(repetition);
        let next_active = self.state.mask;
        paths.push(self.snapshot());

        let mut arrived = Vec::new();
        for (index, target) in self.targets.iter_mut().enumerate() {
            let arrivals = target.arrivals.split_off(before.arrivals[index]);
            let next = arrivals.iter().fold(gone[index], |mask, arrival| self.graph.or(mask, arrival.mask));
            self.graph.set_next(gone[index], next);
            arrived.extend((!arrivals.is_empty()).then_some(index));
            paths.extend(arrivals);
        }
        // A point that has left keeps the values it had then.
        self.state = State { slots: start.clone(), mask: Id::TRUE };
        paths.iter().for_each(|path| self.join(path, path.mask));
        let mut is_complete = true;
        for ((&first, &next), is_carried) in start.iter().zip(&self.state.slots).zip(carried) {
            if *is_carried {
                self.graph.set_next(first, next);
            } else if next != first {
                (*is_carried, is_complete) = (true, false);
            }
        }
        self.graph.set_next(active, next_active);
        let report = self.graph.add_report(runaway, &self.activation.shader().sources);
        self.graph.close_loop(active, report);

        // The last target is this loop's own end, where the points that remain arrive anyway.
        self.state = State { slots: start, mask: before.state.mask };
        for index in arrived.into_iter().filter(|&index| index + 1 < gone.len()) {
            let arrival = State { mask: gone[index], ..self.snapshot() };
            self.targets[index].arrivals.push(arrival);
            let stayed = self.graph.not(gone[index]);
            self.state.mask = self.graph.and(self.state.mask, stayed);
        }
        is_complete
    }
}
