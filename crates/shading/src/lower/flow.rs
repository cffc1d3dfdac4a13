//! Branches and early exits. Each path through the code has its own slots and a mask of the points
//! that take it; where paths meet, selections join their slots.

use super::Lowering;
use crate::check::typed::{Expression, Statement};
use crate::program::Id;

#[derive(Clone)]
pub(super) struct State {
    pub slots: Vec<Id>,
    /// The points on this path. What the slots hold at other points is of no consequence.
    pub mask: Id,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Break,
    Continue,
    Return,
}

/// The end of a loop, an iteration or a function, with the paths that have jumped there.
pub(super) struct Target {
    exit: Exit,
    pub arrivals: Vec<State>,
}

impl Lowering<'_> {
    pub(super) fn condition(&mut self, expression: &Expression) -> Id {
        let value = self.evaluate(expression)[0];
        self.graph.truth(value)
    }

    pub(super) fn snapshot(&mut self) -> State {
        self.graph.work += self.state.slots.len() / 4;
        self.state.clone()
    }

    /// How many paths wait at the open targets.
    fn departures(&self) -> usize {
        self.targets.iter().map(|target| target.arrivals.len()).sum()
    }

    /// Runs side 0 where `condition` holds and side 1 elsewhere.
    pub(super) fn branch(&mut self, condition: Id, mut side: impl FnMut(&mut Self, usize)) {
        if condition == Id::TRUE || condition == Id::FALSE {
            return side(self, usize::from(condition == Id::FALSE));
        }
        let (before, departures) = (self.snapshot(), self.departures());
        let mask = before.mask;
        self.state.mask = self.graph.and(mask, condition);
        side(self, 0);
        let taken = std::mem::replace(&mut self.state, before);
        let opposite = self.graph.not(condition);
        self.state.mask = self.graph.and(mask, opposite);
        side(self, 1);
        // Selecting by the condition alone keeps values smooth at the edge of any outer branch.
        self.join(&taken, condition);
        if self.departures() == departures {
            self.state.mask = mask;
        }
    }

    /// Adds the points of `other`, which are those where `selector` holds, to the current path.
    pub(super) fn join(&mut self, other: &State, selector: Id) {
        if other.mask == Id::FALSE {
            return;
        }
        let selector = if self.state.mask == Id::FALSE { Id::TRUE } else { selector };
        for (slot, &value) in self.state.slots.iter_mut().zip(&other.slots) {
            if *slot != value {
                *slot = self.graph.select(selector, value, *slot);
            }
        }
        self.state.mask = self.graph.or(self.state.mask, other.mask);
    }

    /// Sends the current path to the `levels`th open target of a kind.
    pub(super) fn leave(&mut self, exit: Exit, levels: usize) {
        let state = self.snapshot();
        if let Some(target) =
            self.targets.iter_mut().rev().filter(|target| target.exit == exit).nth(levels - 1)
        {
            target.arrivals.push(state);
        }
        self.state.mask = Id::FALSE;
    }

    /// Runs `body` and gives the paths that jumped to its end.
    pub(super) fn collect(&mut self, exit: Exit, body: impl FnOnce(&mut Self)) -> Vec<State> {
        self.targets.push(Target { exit, arrivals: Vec::new() });
        body(self);
        self.targets.pop().map(|target| target.arrivals).unwrap_or_default()
    }

    /// Runs `body`, and joins the paths that jumped to its end.
    pub(super) fn with_target(&mut self, exit: Exit, body: impl FnOnce(&mut Self)) {
        let (mask, departures) = (self.state.mask, self.departures());
        for arrival in self.collect(exit, body).iter().rev() {
            self.join(arrival, arrival.mask);
        }
        if self.departures() == departures {
            self.state.mask = mask;
        }
    }

    /// Runs the body of a function or a shader, and gives its result of `width` components.
    pub(super) fn run_body(&mut self, body: &[Statement], width: usize) -> std::ops::Range<usize> {
        let result = self.allocate(&[Id::ZERO; 16][..width]);
        let reached = self.reached();
        let outer_result = std::mem::replace(&mut self.result, result.clone());
        let outer_mask = std::mem::replace(&mut self.outer_mask, reached);
        let mask = std::mem::replace(&mut self.state.mask, Id::TRUE);
        let targets = std::mem::take(&mut self.targets);
        self.with_target(Exit::Return, |lowering| lowering.block(body));
        (self.result, self.outer_mask, self.state.mask, self.targets) =
            (outer_result, outer_mask, mask, targets);
        result
    }
}
