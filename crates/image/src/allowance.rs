//! A limit on the pictures that a frame holds whole, which no cache can evict.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Error;

pub struct Allowance {
    limit: usize,
    taken: AtomicUsize,
}

impl Allowance {
    pub fn new(limit: usize) -> Self {
        Self { limit, taken: AtomicUsize::new(0) }
    }

    /// Sets `bytes` aside for the picture at `path`.
    pub fn take(&self, path: &Path, bytes: usize) -> Result<(), Error> {
        let add = |taken: usize| taken.checked_add(bytes).filter(|&sum| sum <= self.limit);
        let outcome = self.taken.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        outcome.map(drop).map_err(|_| Error::NoRoom { path: path.into(), limit: self.limit })
    }

    pub fn taken(&self) -> usize {
        self.taken.load(Ordering::Relaxed)
    }
}
