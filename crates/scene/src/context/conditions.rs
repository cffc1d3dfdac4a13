//! Conditional RIB: `IfBegin`, `ElseIf`, `Else` and `IfEnd`.

use tomales_diagnostics::Diagnostic;

use super::{Context, Outcome};
use crate::ri::Value;
use crate::{Hider, condition};

/// Where one conditional block stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    Taken,
    /// No condition has held yet.
    Waiting,
    /// An earlier branch was taken, or the whole block lies in a branch that is not.
    Done,
}

impl Context<'_> {
    pub(super) fn branch_is_taken(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    pub(super) fn begin_if(&mut self, condition: &str) -> Outcome {
        self.branches.push(if self.branch_is_taken() { Branch::Waiting } else { Branch::Done });
        self.next_branch(Some(condition))
    }

    pub(super) fn next_branch(&mut self, condition: Option<&str>) -> Outcome {
        let current = self.branches.last().copied();
        let next = match current.ok_or_else(|| Diagnostic::error("`Else` or `ElseIf` has no `IfBegin`"))? {
            Branch::Waiting if condition.map_or(Ok(true), |condition| self.holds(condition))? => {
                Branch::Taken
            }
            Branch::Waiting => Branch::Waiting,
            Branch::Taken | Branch::Done => Branch::Done,
        };
        self.branches.pop();
        self.branches.push(next);
        Ok(())
    }

    pub(super) fn end_if(&mut self) -> Outcome {
        self.branches.pop().map(drop).ok_or_else(|| Diagnostic::warning("`IfEnd` has no `IfBegin`"))
    }

    fn holds(&self, condition: &str) -> Result<bool, Diagnostic> {
        condition::holds(condition, &|name| self.variable(name)).map_err(|cause| {
            Diagnostic::error("a condition cannot be read, and is taken as false").with_note(cause)
        })
    }

    /// An attribute hides an option of the same name.
    fn variable(&self, name: &str) -> Option<Value> {
        let (attributes, options) = (&self.state.settings, &self.options.settings);
        match name.split_once(':') {
            None if name == "Frame" => self.frame.map(Value::Integer),
            None if name == "Hider" => {
                Some(Value::String(Hider::NAMES[self.tracing().hider.unwrap_or_default() as usize].into()))
            }
            Some(("Attribute", name)) => attributes.get(name).cloned(),
            Some(("Option", name)) => options.get(name).cloned(),
            _ => attributes.get(name).or_else(|| options.get(name)).cloned(),
        }
    }
}
