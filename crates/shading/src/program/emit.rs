//! Turns the live part of a graph into instructions. Operands are node numbers until
//! [`super::allocate`] replaces them with registers.

use std::sync::OnceLock;

use super::allocate::allocate;
use super::demand::{self, Demand};
use super::fuse::{count_uses, fuse};
use super::graph::Node;
use super::shares::with_shares;
use super::{Action, Graph, Id, Instruction, Lane, Operation, Preset, Program, Report, Source};
use crate::Input;

/// The least work, in additions, that is worth testing a mask for.
const WORTH_A_GUARD: usize = 8;

/// The program that computes `results` and has the side effects of `effects`.
pub fn compile(graph: &Graph<'_>, results: &[Id], effects: &[Id]) -> Program {
    let mut roots = [results, effects].concat();
    let mut uses = count_uses(&graph.nodes, &roots);
    let is_live_cast =
        |(node, uses): (&Node, &u32)| matches!(node.operation, Operation::Cast(_)) && *uses > 0;
    let traces = graph.nodes.iter().zip(&uses).any(is_live_cast);
    let mut nodes = if traces { with_shares(graph, &mut roots, &uses) } else { graph.nodes.clone() };
    if traces {
        uses = count_uses(&nodes, &roots);
    }
    fuse(&mut nodes, &uses);
    let demands = demand::find(&nodes, &roots, &uses);
    let live =
        || demands.iter().enumerate().filter_map(|(index, demand)| Some((Id::new(index), demand.as_ref()?)));

    let mut emitter = Emitter { nodes: &nodes, uses: &uses, ..Emitter::default() };
    let mut presets = Vec::new();
    let mut work = Vec::new();
    for (id, demand) in live() {
        match nodes[id.index()].operation {
            Operation::Constant(bits) => presets.push((id, Preset::Constant(f32::from_bits(bits)))),
            Operation::Parameter(index) => presets.push((id, Preset::Parameter(index))),
            Operation::Fetch(source) => emitter.fetch(id, source),
            Operation::Part => {}
            _ => work.push((id, demand)),
        }
    }
    for run in work.chunk_by(|first, second| first.1 == second.1) {
        emitter.guard(run[0].1, run.iter().map(|(id, _)| nodes[id.index()].operation.cost()).sum());
        run.iter().for_each(|&(id, _)| emitter.node(id));
    }
    emitter.close_guard();

    let mut program = emitter.program;
    let reports = graph.reports.iter().cloned();
    program.reports = reports.map(|(fault, sources)| Report { fault, sources, sent: false.into() }).collect();
    (program.tables, program.uses.traces) = (graph.tables.clone(), traces);
    program.results = roots[..results.len()].iter().map(|id| id.index() as u32).collect();
    allocate(&mut program, &presets, nodes.len());
    program
}

#[derive(Default)]
struct Emitter<'a> {
    nodes: &'a [Node],
    uses: &'a [u32],
    program: Program,
    /// The conditions in force, and the guard that set them.
    guard: (Demand, Option<usize>),
    loops: Vec<OpenLoop>,
}

struct OpenLoop {
    start: usize,
    /// The loop's mask, and then its other values.
    carried: Vec<Id>,
}

impl Emitter<'_> {
    fn push(&mut self, action: Action, inputs: &[Id], first_output: Id, outputs: usize) {
        let operands = &mut self.program.operands;
        let start = operands.len();
        operands.extend(inputs.iter().map(|id| id.index() as u32));
        let middle = operands.len();
        operands.extend((0..outputs).map(|part| (first_output.index() + part) as u32));
        self.program.instructions.push(Instruction {
            action,
            inputs: start..middle,
            outputs: middle..operands.len(),
        });
    }

    fn fetch(&mut self, id: Id, mut source: Source) {
        let Program { uses, messages, .. } = &mut self.program;
        match &mut source {
            Source::Input(input) => uses.inputs.push(*input),
            Source::Text { variable, .. } => uses.inputs.push(Input::Variable(*variable)),
            Source::Ray => {}
            Source::Message(component) => {
                messages.push(*component);
                *component = messages.len() - 1;
            }
        }
        self.push(Action::Fetch(source), &[], id, self.nodes[id.index()].results);
    }

    /// Puts conditions in force under which a run of nodes with this demand and cost may be done.
    fn guard(&mut self, demand: &Demand, cost: usize) {
        let conditions = match self.guard.0.iter().all(|condition| demand.contains(condition)) {
            _ if cost >= WORTH_A_GUARD => demand.clone(),
            true => return,
            false => Demand::new(),
        };
        if conditions == self.guard.0 {
            return;
        }
        self.close_guard();
        let masks: Vec<_> = conditions.iter().map(|condition| condition.mask).collect();
        let negated =
            conditions.iter().rev().fold(0, |bits, condition| bits << 1 | u8::from(!condition.holds));
        self.guard = (conditions, Some(self.program.instructions.len()));
        self.push(Action::Guard { negated, end: 0 }, &masks, Id::ZERO, 0);
    }

    fn close_guard(&mut self) {
        let here = self.program.instructions.len();
        if let Some(Action::Guard { end, .. }) =
            self.guard.1.map(|at| &mut self.program.instructions[at].action)
        {
            *end = here;
        }
    }

    fn node(&mut self, id: Id) {
        let Node { operation, operands, results } = &self.nodes[id.index()];
        let action = match *operation {
            Operation::Lane(lane) => Action::Lane(lane),
            Operation::Service(service) => Action::Service(service),
            Operation::Lookup(map) => Action::Lookup(map, OnceLock::new()),
            Operation::Cast(query) => {
                let unused = (1..16.min(*results)).filter(|part| self.uses[id.index() + part] == 0);
                Action::Cast(query, unused.map(|part| 1 << part).sum())
            }
            Operation::Emit(emitter) => Action::Emit(emitter),
            Operation::Differentiate(axis) => {
                self.program.uses.differentiates = true;
                Action::Differentiate(axis)
            }
            Operation::Loop => {
                self.loops.push(OpenLoop { start: 0, carried: Vec::new() });
                return self.carry(id);
            }
            Operation::Carry => return self.carry(id),
            Operation::Repeat(report) => return self.repeat(operands[0], report),
            Operation::Constant(_) | Operation::Parameter(_) | Operation::Fetch(_) | Operation::Part => {
                return;
            }
        };
        self.push(action, operands, id, *results);
    }

    fn carry(&mut self, id: Id) {
        self.push(Action::Lane(Lane::Copy), &self.nodes[id.index()].operands[..1], id, 1);
        if let Some(open) = self.loops.last_mut() {
            open.start = self.program.instructions.len();
            open.carried.push(id);
        }
    }

    /// No next value is another carried value, except the mask, which is therefore set last.
    fn repeat(&mut self, mask: Id, report: usize) {
        let Some(open) = self.loops.pop() else { return };
        for &id in open.carried.iter().rev() {
            self.push(Action::Lane(Lane::Copy), &self.nodes[id.index()].operands[1..2], id, 1);
        }
        self.push(Action::Repeat { start: open.start, report }, &[mask], Id::ZERO, 0);
    }
}
