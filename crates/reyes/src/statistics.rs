//! Work counters, and the time that each stage takes.

use std::time::{Duration, Instant};

use tomales_hider::Statistics;

#[derive(Clone, Copy)]
pub enum Counter {
    Splits,
    Culled,
    Objects,
    Sheets,
    Grids,
    Micropolygons,
    CulledMicropolygons,
    UntestedMicropolygons,
    ShadedGrids,
    ShadedPoints,
    ListedPoints,
}

const COUNTERS: [&str; 11] = [
    "splits",
    "bounds culled",
    "objects opened",
    "flat sheets",
    "grids",
    "micropolygons",
    "micropolygons culled",
    "micropolygons spared culling",
    "grids shaded",
    "points shaded",
    "listed visible points",
];

#[derive(Clone, Copy, Default)]
pub enum Stage {
    Bound,
    Cull,
    Dice,
    Bust,
    Shade,
    Sample,
    Composite,
    Filter,
    #[default]
    Idle,
}

const STAGES: [&str; 8] =
    ["bound", "cull", "split, dice and displace", "bust", "shade", "sample", "composite", "filter and write"];

/// The statistics of one thread.
#[derive(Default)]
pub struct Tally {
    counts: [u64; COUNTERS.len()],
    times: [Duration; STAGES.len() + 1],
    stage: Stage,
    since: Option<Instant>,
}

impl Tally {
    pub fn count(&mut self, counter: Counter, amount: usize) {
        self.counts[counter as usize] += amount as u64;
    }

    pub fn enter(&mut self, stage: Stage) {
        let now = Instant::now();
        self.times[self.stage as usize] += self.since.map_or(Duration::ZERO, |since| now - since);
        (self.stage, self.since) = (stage, Some(now));
    }

    /// Takes from a stage the time that is reported elsewhere.
    pub fn discount(&mut self, stage: Stage, time: Duration) {
        self.times[stage as usize] = self.times[stage as usize].saturating_sub(time);
    }

    pub fn add(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
        self.times.iter_mut().zip(other.times).for_each(|(sum, time)| *sum += time);
    }

    pub fn into_statistics(self) -> Statistics {
        Statistics {
            counters: COUNTERS.into_iter().zip(self.counts).collect(),
            stages: STAGES.into_iter().zip(self.times).collect(),
            notes: Vec::new(),
        }
    }
}
