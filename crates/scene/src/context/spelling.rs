//! Warns of names that are a slip away from one that has an effect. Any other name may be meant for
//! another renderer or for a shader, and is passed over quietly.

use tomales_diagnostics::{Diagnostic, nearest_within};

use super::{Context, Outcome};

const MOST_SLIPS: usize = 2;

impl Context<'_> {
    /// Each `name` is weighed once, because exporters repeat theirs for every object.
    pub(super) fn check_spelling(&mut self, what: &'static str, name: &str, known: &[&str]) -> Outcome {
        if known.contains(&name) || !self.weighed_names.insert((what, name.into())) {
            return Ok(());
        }
        nearest_within(MOST_SLIPS, name, known.iter().copied()).map_or(Ok(()), |meant| {
            Err(Diagnostic::warning(format!("the {what} `{name}` has no effect"))
                .with_note(format!("did you mean `{meant}`?")))
        })
    }
}
