//! Where diagnostics go while a scene is read and rendered.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::{Diagnostic, Location, Severity, lock};

/// A shared list of diagnostics. Repeats of a message are counted, not repeated.
#[derive(Clone, Default)]
pub struct Log {
    entries: Arc<Mutex<Entries>>,
    listener: Option<Arc<Listener>>,
    watcher: Option<Arc<Watcher>>,
}

type Watcher = dyn Fn(&Path) + Send + Sync;
type Listener = dyn Fn(&Diagnostic) + Send + Sync;

#[derive(Default)]
struct Entries {
    counted: Vec<(Diagnostic, usize)>,
    by_message: HashMap<String, usize>,
    /// Repeats count too.
    errors: usize,
    latest_error: Option<usize>,
    /// Where the scene first names each file that is opened only later.
    mentions: HashMap<String, Option<Location>>,
}

impl Log {
    /// A log that passes each new message to `listener` as it arrives.
    pub fn with_listener(listener: impl Fn(&Diagnostic) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..Self::default() }
    }

    /// The same log, which also tells `watcher` of each [`Self::note_input`].
    pub fn with_watcher(self, watcher: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// Says that the picture depends on a file, or on there being none at that path.
    pub fn note_input(&self, path: &Path) {
        self.watcher.iter().for_each(|watcher| watcher(path));
    }

    /// Keeps the `place` of the first request that names a file, for [`Self::report_about`].
    pub fn note_mention(&self, file: &str, place: impl FnOnce() -> Option<Location>) {
        let mentions = &mut lock(&self.entries).mentions;
        if !mentions.contains_key(file) {
            mentions.insert(file.into(), place());
        }
    }

    /// Reports a fault of a file at the request that names it, if there was one.
    pub fn report_about(&self, file: &str, diagnostic: Diagnostic) {
        let location = lock(&self.entries).mentions.get(file).cloned().flatten().map(Box::new);
        self.report(Diagnostic { location, ..diagnostic });
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        let entries = &mut *lock(&self.entries);
        let known = entries.by_message.get(&diagnostic.message).copied();
        if diagnostic.severity == Severity::Error {
            entries.errors += 1;
            entries.latest_error = known.or(Some(entries.counted.len()));
        }
        if let Some(index) = known {
            entries.counted[index].1 += 1;
            return;
        }
        if let Some(listener) = &self.listener {
            listener(&diagnostic);
        }
        entries.by_message.insert(diagnostic.message.clone(), entries.counted.len());
        entries.counted.push((diagnostic, 1));
    }

    /// Each distinct message in order of arrival, with the number of times that it was reported.
    pub fn entries(&self) -> Vec<(Diagnostic, usize)> {
        lock(&self.entries).counted.clone()
    }

    pub fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    /// How many errors have been reported, with their repeats.
    pub fn error_count(&self) -> usize {
        lock(&self.entries).errors
    }

    pub fn latest_error(&self) -> Option<Diagnostic> {
        let entries = lock(&self.entries);
        entries.latest_error.map(|index| entries.counted[index].0.clone())
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.entries()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_are_counted() {
        let log = Log::default();
        log.report(Diagnostic::warning("again"));
        log.report(Diagnostic::warning("again"));
        assert_eq!(log.entries(), [(Diagnostic::warning("again"), 2)]);
        assert!(!log.has_errors());
    }
}
