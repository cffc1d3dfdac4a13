//! Reading archives, within limits that stop those that include themselves.

use std::path::PathBuf;

use tomales_diagnostics::Diagnostic;

use super::{Context, Outcome, require};
use crate::ri::{Origin, Source};
use crate::search;

pub const DEEPEST_NESTING: usize = 64;
/// The most uses of objects and archives that one request may lead to.
const MOST_EXPANSIONS: usize = 1 << 24;
/// Opening a file counts as this many uses.
const COST_OF_A_FILE: usize = 16;

#[derive(Default)]
pub struct Nesting {
    depth: usize,
    expansions: usize,
    /// A limit has been reached, so nothing more is expanded until the outermost request is done.
    runaway: bool,
}

impl Nesting {
    /// Refuses what is known in advance to go beyond a limit.
    pub fn admit(&mut self, expansions: usize, depth: usize) -> Outcome {
        self.check(expansions, depth).inspect_err(|_| self.runaway = self.depth > 0)
    }

    fn check(&self, expansions: usize, depth: usize) -> Outcome {
        require(self.depth + depth < DEEPEST_NESTING, || {
            format!("archives and objects nest deeper than the limit of {DEEPEST_NESTING}")
        })
        .map_err(|error| error.with_note("an archive may be reading itself"))?;
        require(self.expansions.saturating_add(expansions) <= MOST_EXPANSIONS, || {
            format!(
                "one request leads to more than the limit of {MOST_EXPANSIONS} uses of archives and objects"
            )
        })
    }
}

impl Context<'_> {
    /// Runs the contents of an archive or object.
    pub(super) fn nested(&mut self, cost: usize, contents: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.nesting.runaway {
            return Ok(());
        }
        self.nesting.admit(cost, 0)?;
        self.nesting.depth += 1;
        self.nesting.expansions += cost;
        let outcome = contents(self);
        self.nesting.depth -= 1;
        if self.nesting.depth == 0 {
            self.nesting = Nesting::default();
        }
        outcome
    }

    pub(super) fn read_archive(&mut self, name: &str, origin: &dyn Origin) -> Outcome {
        if let Some(inline) = self.names.archives.get(name).cloned() {
            return self.replay(&inline);
        }
        let path = self.find_archive(name, origin)?;
        self.nested(COST_OF_A_FILE, |context| {
            let unreadable = |error| Diagnostic::error(format!("cannot read `{}`: {error}", path.display()));
            context.read_nested(Source::file(&path).map_err(unreadable)?);
            Ok(())
        })
    }

    pub(super) fn find_archive(&self, name: &str, origin: &dyn Origin) -> Result<PathBuf, Diagnostic> {
        let folders =
            self.folders(&self.session.overrides.archive_folders, &self.options.paths.archive, origin);
        search::find("archive", name, &folders)
    }

    pub(super) fn read_nested(&mut self, source: Source<'_>) {
        let (session, parallel) = (self.session.clone(), self.target.is_some());
        self.stopped |= session.reader.read(Source { parallel, ..source }, self, &session.log).is_break();
    }
}
