//! Specialises the shaders of a material into one graph, by running them on symbols.
//!
//! A variable is a run of slots, and a slot holds the node that is its current value. Calls and
//! lights are inlined, known conditions pick their branch, and loops with known bounds unroll. So a
//! shader costs only what its parameter values switch on.

mod activation;
mod answers;
mod expression;
mod flow;
mod intrinsic;
mod lighting;
mod query;
mod rays;
mod repetition;
mod space;
mod spline;
mod stages;

use std::ops::Range;

use tomales_diagnostics::Diagnostic;

pub use activation::Role;
pub use answers::{link_answers, link_opacity};
pub use stages::{Linked, link, link_imager};

use crate::check::typed::{Declaration, Statement};
use crate::linker::Recipe;
use crate::program::{Graph, Id, Ids, Operation, Service};
use crate::syntax::{Fault, Span};
use crate::{Linker, limits};
use activation::Activation;
use flow::{Exit, State, Target};
use lighting::Shining;

/// Slots that count the calls of `random()`, so that each gives another number.
const DRAWS: usize = 0;
const GRID_DRAWS: usize = 1;

struct Lowering<'a> {
    linker: &'a Linker,
    recipe: &'a Recipe,
    graph: Graph<'a>,
    state: State,
    /// Where the current function was called. `state.mask` is relative to this.
    outer_mask: Id,
    /// The places in the current function that `break`, `continue` and `return` go to.
    targets: Vec<Target>,
    /// The slots of the current function's result.
    result: Range<usize>,
    activation: Activation<'a>,
    /// The parameters of the shaders that are running or have run.
    peers: Vec<(Role, Vec<Range<usize>>)>,
    /// The lights that have run, each for some position.
    shining: Vec<Shining>,
    /// The entry of `shining` that the innermost `illuminance` is at.
    current_light: Option<usize>,
    effects: Vec<Id>,
    /// The latest place in the shader's own text, for messages.
    place: Span,
    depth: usize,
    /// The limit that was passed, after which nothing more is done.
    failure: Option<Diagnostic>,
}

impl<'a> Lowering<'a> {
    fn new(linker: &'a Linker, recipe: &'a Recipe, role: Role) -> Self {
        let mut graph = Graph::new(&linker.strings);
        let first_draw = graph.constant(if role == Role::Displacement { -1e6 } else { 0.0 });
        Self {
            linker,
            recipe,
            graph,
            state: State { slots: vec![first_draw; 2], mask: Id::TRUE },
            outer_mask: Id::TRUE,
            targets: Vec::new(),
            result: 0..0,
            activation: Activation::new(role, recipe.instance(role).unwrap_or(&recipe.look.surface)),
            peers: Vec::new(),
            shining: Vec::new(),
            current_light: None,
            effects: Vec::new(),
            place: Span::default(),
            depth: 0,
            failure: None,
        }
    }

    fn describe(&self, fault: Fault) -> Diagnostic {
        self.activation.shader().sources.describe(fault)
    }

    /// Notes where in the shader the work is, unless that is in the prelude.
    fn visit(&mut self, span: Span) {
        if !span.is_in_prelude() {
            self.place = span;
        }
    }

    /// Goes a level deeper, unless a limit has been passed. The caller comes back up.
    fn descend(&mut self) -> bool {
        self.graph.work += 1;
        let sizes = [
            ("nesting through function calls", self.depth, limits::INLINED_NESTING),
            ("size after inlining", self.graph.work, limits::INLINED_SIZE),
            ("operations", self.graph.size() + self.state.slots.len(), limits::OPERATIONS),
        ];
        if self.failure.is_none()
            && let Some(&(name, _, limit)) = sizes.iter().find(|(_, size, limit)| size > limit)
        {
            self.failure = Some(self.describe(self.place.over_limit(name, limit)));
        }
        self.depth += usize::from(self.failure.is_none());
        self.failure.is_none()
    }

    /// The points that have reached this place.
    fn reached(&mut self) -> Id {
        self.graph.and(self.outer_mask, self.state.mask)
    }

    /// A zero that reports `fault` if it is needed where `condition` holds at a point that is here.
    fn complaint(&mut self, fault: Fault, condition: Id) -> Id {
        let reached = self.reached();
        let mask = self.graph.and(reached, condition);
        if mask == Id::FALSE {
            return Id::ZERO;
        }
        let report = self.graph.add_report(fault, &self.activation.shader().sources);
        self.graph.apply(Operation::Service(Service::Report(report)), &[mask], 1)[0]
    }

    /// Reports `fault` if `condition` holds at a point that is here.
    fn complain(&mut self, fault: Fault, condition: Id) {
        let complaint = self.complaint(fault, condition);
        self.effects.extend((complaint != Id::ZERO).then_some(complaint));
    }

    fn allocate(&mut self, values: &[Id]) -> Range<usize> {
        self.graph.work += values.len();
        self.state.slots.extend_from_slice(values);
        self.state.slots.len() - values.len()..self.state.slots.len()
    }

    fn read(&self, slots: Range<usize>) -> Ids {
        self.state.slots[slots].into()
    }

    fn initial_value(&mut self, declaration: &Declaration) -> Ids {
        let (mut values, width) = (Ids::new(), declaration.shape.width());
        if let Some(initial) = &declaration.initial {
            values = self.evaluate(initial);
            if initial.shape.width() < width && initial.shape != declaration.shape {
                values = values.into_iter().cycle().take(width).collect();
            }
        }
        if width > 0 {
            values.resize(width, Id::ZERO);
        }
        values
    }

    fn bind(&mut self, declaration: &Declaration, values: &[Id]) {
        self.activation.places[declaration.variable] = self.allocate(values);
    }

    fn block(&mut self, statements: &[Statement]) {
        let height = self.state.slots.len();
        for statement in statements {
            if self.state.mask == Id::FALSE {
                break;
            }
            self.execute(statement);
        }
        self.state.slots.truncate(height);
    }

    fn execute(&mut self, statement: &Statement) {
        if !self.descend() {
            self.state.mask = Id::FALSE;
            return;
        }
        match statement {
            Statement::Block(statements) => self.block(statements),
            Statement::Declare(declaration) => {
                let values = self.initial_value(declaration);
                self.bind(declaration, &values);
            }
            Statement::Evaluate(expression) => drop(self.evaluate(expression)),
            Statement::If(condition, sides) => {
                let condition = self.condition(condition);
                self.branch(condition, |lowering, side| lowering.execute(&sides[side]));
            }
            Statement::Loop(repetition) => self.repeat(repetition),
            Statement::Break(levels) => self.leave(Exit::Break, *levels),
            Statement::Continue(levels) => self.leave(Exit::Continue, *levels),
            Statement::Return(value) => {
                if let Some(value) = value {
                    let values = self.evaluate(value);
                    self.write(self.result.clone(), &values);
                }
                self.leave(Exit::Return, 1);
            }
            Statement::Illuminance(illuminance) => self.illuminance(illuminance),
            Statement::Emit(emission) => self.emit(emission),
        }
        self.depth -= 1;
    }

    fn write(&mut self, slots: Range<usize>, values: &[Id]) {
        self.state.slots[slots].iter_mut().zip(values).for_each(|(slot, value)| *slot = *value);
    }
}
