//! A scene as steps that separate processes can carry out: its frames and maps, and the order among them.

mod order;
mod perform;
mod survey;

use std::path::PathBuf;

pub use perform::{Share, part_file};
use tomales_film::Format;

/// One `WorldEnd` or `Make...` request.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub address: Address,
    /// The files that it writes.
    pub outputs: Vec<PathBuf>,
    /// `None` if the step cannot be shared out: a map, a pass, or a frame with a deep display.
    pub picture: Option<Picture>,
    /// It may begin when all steps of lower stages have ended.
    pub stage: usize,
    /// Earlier steps whose files it may read, and which a later step replaces or which replaced another's.
    pub fleeting_inputs: Vec<usize>,
}

/// How to find a step again, while passing over all other frame blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub frame: Option<i32>,
    /// How many steps come before it in that frame block and outside all blocks.
    pub ordinal: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Left, top, right and bottom, in pixels.
    pub window: [i32; 4],
    /// Of each output.
    pub formats: Vec<Format>,
    /// Samples a pixel, if the frame is path traced.
    pub path_samples: Option<u32>,
}
