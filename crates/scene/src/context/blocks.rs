//! Blocks that save and restore the graphics state, and what is done when they do not nest properly.

use std::sync::Arc;

use tomales_diagnostics::Diagnostic;

use super::options::Options;
use super::state::{Names, Space, State, Table};
use super::{Context, Outcome, choose, require};
use crate::ri::{Nowhere, Origin};
use crate::solid::Operation;

const DEEPEST_BLOCKS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Frame,
    World,
    Attribute,
    Transform,
    Solid,
    Resource,
    /// Surrounds the contents of an object instance. No request ends it.
    Object,
}

pub struct Block {
    kind: BlockKind,
    saved: Saved,
}

enum Saved {
    Everything(State, Arc<Options>, Names),
    Attributes(State),
    Transform(Space),
    Resources(Table<String, State>),
}

impl Context<'_> {
    pub(super) fn begin_block(&mut self, kind: BlockKind) -> Outcome {
        if self.blocks.len() >= DEEPEST_BLOCKS {
            self.stopped = true;
            return Err(Diagnostic::error(format!("blocks nest deeper than the limit of {DEEPEST_BLOCKS}")));
        }
        let saved = match kind {
            BlockKind::Frame | BlockKind::World => {
                Saved::Everything(self.state.clone(), self.options.clone(), self.names.clone())
            }
            BlockKind::Transform => Saved::Transform(self.state.space.clone()),
            BlockKind::Resource => Saved::Resources(self.names.resources.clone()),
            _ => Saved::Attributes(self.state.clone()),
        };
        self.blocks.push(Block { kind, saved });
        Ok(())
    }

    /// Runs `contents` in a block that they can neither end nor leave anything open in.
    pub(super) fn enclosed(&mut self, contents: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.begin_block(BlockKind::Object)?;
        let floor = self.blocks.len();
        let outcome = contents(self);
        self.close_from(floor, &Nowhere);
        self.close_innermost(&Nowhere);
        outcome
    }

    pub(super) fn begin_frame(&mut self, number: i32, origin: &dyn Origin) -> Outcome {
        require(!self.is_enclosed(), || "an object or a procedural cannot begin a frame".into())?;
        for kind in [BlockKind::World, BlockKind::Frame] {
            self.close_if_open(kind, origin);
        }
        self.skipping_frame =
            self.session.overrides.frames.as_ref().is_some_and(|frames| !frames.contains(&number));
        if self.skipping_frame {
            return Ok(());
        }
        self.begin_block(BlockKind::Frame)?;
        self.frame = Some(number);
        Ok(())
    }

    pub(super) fn is_enclosed(&self) -> bool {
        self.is_in_procedural() || self.blocks.iter().any(|block| block.kind == BlockKind::Object)
    }

    pub(super) fn begin_solid(&mut self, operation: &str) -> Outcome {
        let operations = [
            ("primitive", None),
            ("union", Some(Operation::Union)),
            ("intersection", Some(Operation::Intersection)),
            ("difference", Some(Operation::Difference)),
        ];
        let chosen = choose("solid operation", operation, &operations);
        self.begin_block(BlockKind::Solid)?;
        self.solids.begin(*chosen.as_ref().unwrap_or(&Some(Operation::Union)));
        chosen.map(drop)
    }

    /// Ends the innermost block of `kind`, and those that were left open inside it.
    pub(super) fn end_block(&mut self, kind: BlockKind, origin: &dyn Origin) -> Outcome {
        let is_barrier = |other: BlockKind| match other {
            BlockKind::Frame | BlockKind::Object => true,
            BlockKind::World => kind != BlockKind::Frame,
            _ => false,
        };
        let nearest = self.blocks.iter().rposition(|block| block.kind == kind || is_barrier(block.kind));
        let Some(index) = nearest.filter(|&index| self.blocks[index].kind == kind) else {
            return Err(Diagnostic::warning(format!(
                "`{kind:?}End` has no `{kind:?}Begin` and is passed over"
            )));
        };
        if matches!(kind, BlockKind::Transform | BlockKind::Resource) {
            // These hold so little that they can overlap other blocks without harm.
            let block = self.blocks.remove(index);
            self.restore(block, origin);
        } else {
            self.close_from(index + 1, origin);
            self.close_innermost(origin);
        }
        Ok(())
    }

    pub(super) fn close_if_open(&mut self, kind: BlockKind, origin: &dyn Origin) {
        if let Some(index) = self.blocks.iter().position(|block| block.kind == kind) {
            self.close_from(index, origin);
        }
    }

    pub(super) fn close_all(&mut self) {
        self.close_recorders(&Nowhere);
        self.close_motion(&Nowhere);
        if !std::mem::take(&mut self.branches).is_empty() {
            self.report(Diagnostic::error("`IfBegin` has no `IfEnd`"), &Nowhere);
        }
        self.close_from(0, &Nowhere);
    }

    /// Closes the blocks from `index` on, whose ends are missing.
    fn close_from(&mut self, index: usize, origin: &dyn Origin) {
        while let Some(kind) = self.blocks.get(index..).and_then(<[Block]>::last).map(|block| block.kind) {
            let message = format!("`{kind:?}Begin` has no `{kind:?}End`");
            let diagnostic = match kind {
                BlockKind::World => Diagnostic::error(message).with_note("the file may be cut off"),
                _ => Diagnostic::warning(message),
            };
            self.report(diagnostic, origin);
            self.close_innermost(origin);
        }
    }

    fn close_innermost(&mut self, origin: &dyn Origin) {
        self.close_motion(origin);
        if let Some(block) = self.blocks.pop() {
            self.restore(block, origin);
        }
    }

    fn restore(&mut self, block: Block, origin: &dyn Origin) {
        match block.kind {
            BlockKind::World => self.end_world(origin),
            BlockKind::Frame => self.frame = None,
            BlockKind::Solid => self.solids.end(),
            _ => {}
        }
        match block.saved {
            Saved::Everything(state, options, names) => {
                (self.state, self.options, self.names) = (state, options, names)
            }
            Saved::Attributes(state) => self.state = state,
            Saved::Transform(space) => self.state.space = space,
            Saved::Resources(resources) => self.names.resources = resources,
        }
    }
}
