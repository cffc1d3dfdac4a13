//! The film of the Tomales renderer: samples in, image files out.

mod spec;

pub use spec::{Channel, DepthFilter, Display, Driver, Exposure, FilmSpec, Quantize, Source};
pub use tomales_image::{Filter, Format, Kernel, View};
