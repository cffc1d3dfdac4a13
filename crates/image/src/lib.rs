//! Image files, mip-maps, the tile cache and filtered look-ups for the Tomales renderer.

mod error;
mod filter;
mod format;
mod map;
mod policy;
mod sample;
mod tags;
mod write;

pub use error::Error;
pub use filter::{Filter, Kernel};
pub use format::Format;
pub use map::{MapKind, MapRequest, View, Wrap};
pub use policy::WritePolicy;
pub use sample::SampleType;
pub use write::{PackedRows, PictureSpec, PictureWriter};
