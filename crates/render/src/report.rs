//! What a render made, and what it cost.

use std::path::PathBuf;
use std::time::Duration;

use tomales_film::Image;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// The images are what the scene asked for.
    Complete,
    /// Something was written, but errors were reported.
    Incomplete,
    #[default]
    NothingRendered,
    Cancelled,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub outcome: Outcome,
    pub threads: usize,
    pub frames: Vec<Frame>,
    /// The files of the `Make...` requests.
    pub maps: Vec<PathBuf>,
    /// Wall time in all.
    pub time: Duration,
    /// The part of it that went to `Make...` requests.
    pub map_time: Duration,
    /// The part of it that went to reading the scene and compiling its shaders.
    pub read_time: Duration,
}

/// One finished frame.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The number of its `FrameBegin`.
    pub number: Option<i32>,
    pub files: Vec<PathBuf>,
    /// One for each display but the deep ones, unless the [`Destination`](crate::Destination) is files alone.
    pub images: Vec<Image>,
    /// Wall time from `WorldEnd` until the files were in place.
    pub time: Duration,
    /// The hider's time by stage, summed over the threads.
    pub stages: Vec<(&'static str, Duration)>,
    pub counters: Vec<(&'static str, u64)>,
    /// Advice, such as displacement bounds that could be tighter.
    pub notes: Vec<String>,
    /// Whether the scene itself asks for statistics.
    pub wants_statistics: bool,
}
