//! What a hider is told while it runs, and what it tells afterwards.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tomales_diagnostics::Log;

pub struct Control<'a> {
    pub log: &'a Log,
    /// Told the share of the frame that is done.
    pub progress: &'a (dyn Fn(f32) + Sync),
    /// Once this is set, no further bucket is begun.
    pub cancelled: &'a AtomicBool,
    /// The bytes that diced geometry may hold. Past that it is made again.
    pub memory: usize,
}

impl Control<'_> {
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Statistics {
    pub counters: Vec<(&'static str, u64)>,
    /// Summed over all threads.
    pub stages: Vec<(&'static str, Duration)>,
    /// Advice on the scene.
    pub notes: Vec<String>,
}
