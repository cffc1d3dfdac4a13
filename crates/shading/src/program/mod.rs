//! Programs: a graph of operations on single floats, and the instructions that it compiles to.
//!
//! Every value is one float for each point of a batch. A triple is three values, a string is its
//! number in the frame's table, and a mask has all bits set or clear. Branches have become
//! selections; only loops that could not be unrolled remain.

mod allocate;
mod demand;
mod emit;
mod fuse;
mod graph;
mod operation;
mod shares;
mod simplify;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use tomales_diagnostics::Log;
use tomales_image::Texture;

pub use emit::compile;
pub use graph::{Graph, Id, Ids};
pub use operation::{Lane, Map, Operation, Query, Service, Source, fan};

use crate::syntax::{Fault, Sources};
use crate::{Axis, Emitter, Output, Uses};

pub type Register = u32;

#[derive(Debug)]
pub enum Action {
    Lane(Lane),
    Fetch(Source),
    Differentiate(Axis),
    Service(Service),
    /// With the first texture that it opened, by the number of its name.
    Lookup(Map, OnceLock<(u32, Option<Arc<Texture>>)>),
    /// With a bit for each of its first results that nothing reads.
    Cast(Query, u16),
    Emit(usize),
    /// Until the next guard, work only on blocks with a point where all the input masks hold
    /// (or, by a bit of `negated`, do not hold). If there is none, go on at `end`.
    Guard {
        negated: u8,
        end: usize,
    },
    /// Go back to `start` if the input mask holds anywhere.
    Repeat {
        start: usize,
        report: usize,
    },
}

#[derive(Debug)]
pub struct Instruction {
    pub action: Action,
    /// Ranges of [`Program::operands`].
    pub inputs: Range<usize>,
    pub outputs: Range<usize>,
}

/// A register that is set before the first instruction.
#[derive(Clone, Copy, Debug)]
pub enum Preset {
    Constant(f32),
    /// An index into the material's numbers.
    Parameter(usize),
}

/// A diagnostic that is due only if some point reaches its place in the shader.
#[derive(Debug)]
pub struct Report {
    fault: Fault,
    sources: Arc<Sources>,
    sent: AtomicBool,
}

impl Report {
    pub fn send(&self, log: &Log) {
        if !self.was_sent() && !self.sent.swap(true, Ordering::Relaxed) {
            log.report(self.sources.describe(self.fault.clone()));
        }
    }

    pub fn was_sent(&self) -> bool {
        self.sent.load(Ordering::Relaxed)
    }
}

/// What operations refer to by number.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    pub wanted: Vec<Vec<Output>>,
    pub emitters: Vec<Arc<Emitter>>,
}

impl Tables {
    pub fn add_wanted(&mut self, wanted: Vec<Output>) -> usize {
        enter(&mut self.wanted, wanted, PartialEq::eq)
    }

    pub fn add_emitter(&mut self, emitter: Arc<Emitter>) -> usize {
        enter(&mut self.emitters, emitter, Arc::ptr_eq)
    }
}

fn enter<T>(table: &mut Vec<T>, entry: T, same: fn(&T, &T) -> bool) -> usize {
    table.iter().position(|known| same(known, &entry)).unwrap_or_else(|| {
        table.push(entry);
        table.len() - 1
    })
}

#[derive(Debug, Default)]
pub struct Program {
    /// These are the first registers.
    pub presets: Vec<Preset>,
    pub register_count: usize,
    pub instructions: Vec<Instruction>,
    pub operands: Vec<Register>,
    pub results: Vec<Register>,
    pub reports: Vec<Report>,
    /// Which component of the displacement's parameters each [`Source::Message`] is.
    pub messages: Vec<usize>,
    pub tables: Tables,
    pub uses: Uses,
}
