//! The path hider (Kajiya 1986). Everything is in camera space.
//!
//! ```text
//! stage -> pilot paths -> guide -> passes -> plate -> denoiser -> film
//!               \                    /         \
//!                wave: bxdf, light, surface     checkpoint
//! ```

mod bxdf;
mod channels;
mod checkpoint;
#[cfg(test)]
mod chi_square;
mod denoise;
mod guide;
mod hider;
mod lanes;
mod light;
mod paint;
mod passes;
mod pilot;
mod plate;
mod sheet;
mod skin;
mod sobol;
mod stage;
mod surface;
mod wave;

use std::path::PathBuf;
use std::time::Duration;

use tomales_film::{FilmSpec, Filter};

pub use self::hider::render;

/// What the user asks of the path hider beyond what a scene can say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// For each frame. Every pixel gets one sample even so.
    pub time_limit: Option<Duration>,
    /// Read if it exists, and written as the render goes.
    pub checkpoint: Option<PathBuf>,
    pub denoise: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Film(#[from] tomales_film::Error),
    #[error("cannot resume from `{0}`: {1}; the file is left as it is, so name another or remove it")]
    Resume(PathBuf, String),
    #[error("cannot write the checkpoint `{0}`: {1}")]
    Save(PathBuf, std::io::Error),
    #[error(
        "denoising needs Open Image Denoise 2 ({0}). Install it with `conda install -c conda-forge openimagedenoise` \
         or from https://www.openimagedenoise.org, and if it is still not found, set TOMALES_OIDN to the library's file"
    )]
    NoDenoiser(String),
    #[error("Open Image Denoise failed, so the picture is left noisy: {0}")]
    Denoise(String),
}

/// The film to open for [`render`], which filters its own samples.
pub fn film_spec(spec: &FilmSpec) -> FilmSpec {
    let mut spec = FilmSpec { samples: [1, 1], ..spec.clone() };
    spec.displays.iter_mut().for_each(|display| display.filter = Filter::UNIT_BOX);
    spec
}

/// The filter of all the displays.
fn main_filter(spec: &FilmSpec) -> Filter {
    spec.displays.first().map_or_else(Filter::default, |display| display.filter)
}
