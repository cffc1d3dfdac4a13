//! The film of the Tomales renderer: samples in, image files out.
//!
//! ```text
//! tile of samples -> partial sums -> row of pixels -> imager -> exposure -> quantiser -> file
//!       `sums`, `depth`        `bands`, `film`                    `output`
//! ```

mod bands;
mod deep;
mod depth;
mod error;
mod film;
mod image;
mod output;
mod spec;
mod sums;
mod weights;

pub use deep::{Crossing, ListCrossings};
pub use error::Error;
pub use film::{Film, Imager, PixelRow, Tile};
pub use image::{Image, Rows};
pub use spec::{Channel, DepthFilter, Display, Driver, Exposure, FilmSpec, Quantize, Source};
pub use tomales_image::{Filter, Format, Kernel, View};
