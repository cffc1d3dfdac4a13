//! Reading archives, within limits that stop those that include themselves.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use tomales_diagnostics::{Diagnostic, lock};

use super::recording::Recording;
use super::{Context, Outcome, require};
use crate::ri::{Origin, Source};
use crate::search;

pub const DEEPEST_NESTING: usize = 64;
/// The most uses of objects and archives that one request may lead to.
const MOST_EXPANSIONS: usize = 1 << 24;
/// Opening a file counts as this many uses, and as more where it lies so deep that the uses may be doubling.
const COST_OF_A_FILE: usize = 16;
const COST_OF_A_DEEP_FILE: usize = 1024;
const USUAL_DEPTH: usize = 16;

#[derive(Default)]
pub struct Nesting {
    depth: usize,
    expansions: usize,
    /// How many objects there were before the outermost request.
    first_object: usize,
    /// A limit has been reached, so nothing more is expanded until the outermost request is done.
    runaway: bool,
}

impl Nesting {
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

/// The most bytes of files that one world keeps parsed.
const MOST_KEPT: u64 = 64 << 20;

type Kept = Arc<OnceLock<io::Result<Recording>>>;

/// A file that is read a second time is kept as an inline archive is, so that all its later uses share
/// their shapes. This changes time and memory only.
#[derive(Default)]
pub struct RepeatedFiles(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    files: HashMap<(PathBuf, SystemTime), Option<Kept>>,
    bytes_kept: u64,
}

impl RepeatedFiles {
    fn place_for(&self, path: &Path) -> Option<Kept> {
        let metadata = path.metadata().ok()?;
        let Seen { files, bytes_kept } = &mut *lock(&self.0);
        let kept = match files.entry((path.to_owned(), metadata.modified().ok()?)) {
            Entry::Vacant(first_use) => return first_use.insert(None).clone(),
            Entry::Occupied(earlier) => earlier.into_mut(),
        };
        if kept.is_none() && *bytes_kept + metadata.len() <= MOST_KEPT {
            *bytes_kept += metadata.len();
            *kept = Some(Kept::default());
        }
        kept.clone()
    }
}

impl Context<'_> {
    /// Refuses what is known in advance to go beyond a limit.
    pub(super) fn admit(&mut self, expansions: usize, depth: usize) -> Outcome {
        let outcome = self.nesting.check(expansions, depth);
        self.nesting.runaway |= outcome.is_err() && self.nesting.depth > 0;
        // A flood that could not be foreseen would take long to render even in part.
        if outcome.is_err() && self.nesting.expansions > MOST_EXPANSIONS / 2 {
            self.objects.truncate(self.nesting.first_object);
        }
        outcome
    }

    /// Runs the contents of an archive or object.
    pub(super) fn nested(&mut self, cost: usize, contents: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.nesting.runaway {
            return Ok(());
        }
        self.admit(cost, 0)?;
        if self.nesting.depth == 0 {
            self.nesting.first_object = self.objects.len();
        }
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
        let folders =
            self.folders(&self.session.overrides.archive_folders, &self.options.paths.archive, origin);
        let path = search::find("archive", name, &folders)?;
        let unreadable =
            |error: &io::Error| Diagnostic::error(format!("cannot read `{}`: {error}", path.display()));
        let cost = if self.nesting.depth < USUAL_DEPTH { COST_OF_A_FILE } else { COST_OF_A_DEEP_FILE };
        let stage = self.world.as_ref().and_then(|world| world.stage.as_ref());
        let Some(kept) = stage.and_then(|stage| stage.repeated_files.place_for(&path)) else {
            let source = Source::file(&path).map_err(|error| unreadable(&error))?;
            return self.read_nested(cost, source);
        };
        // Other threads may wait for this, so it must start no parallel work.
        let recording = kept.get_or_init(|| {
            let (source, mut recording) =
                (Source { parallel: false, is_archive: true, ..Source::file(&path)? }, Recording::default());
            self.stopped |= self.session.reader.read(source, &mut recording, &self.session.log).is_break();
            Ok(recording)
        });
        let recording = recording.as_ref().map_err(unreadable)?;
        self.nested(cost, |context| context.play(recording))
    }

    pub(super) fn read_nested(&mut self, cost: usize, source: Source<'_>) -> Outcome {
        let (session, parallel) = (self.session.clone(), !self.is_in_procedural());
        self.nested(cost, |context| {
            context.stopped |= session
                .reader
                .read(Source { parallel, is_archive: true, ..source }, context, &session.log)
                .is_break();
            Ok(())
        })
    }
}
