//! Image files, mip-maps, the tile cache and filtered look-ups for the Tomales renderer.

mod cache;
mod deep;
mod embedded;
mod error;
mod filter;
mod format;
mod lookup;
mod make;
mod map;
mod merge;
mod mipmap;
mod picture;
mod policy;
mod raster;
mod read;
mod sample;
mod system;
mod tags;
mod texture;
mod write;

pub use deep::{DeepWriter, Step};
pub use embedded::{Embedded, is_file_or_part};
pub use error::Error;
pub use filter::{Filter, Kernel};
pub use format::Format;
pub use lookup::{Footprints, Lookup};
pub use make::make_map;
pub use map::{MapKind, MapRequest, View, Wrap};
pub use merge::Merger;
pub use policy::WritePolicy;
pub use raster::Raster;
pub use sample::SampleType;
pub use system::{TextureSystem, file_name, find};
pub use texture::{Info, Texture};
pub use write::{PackedRows, PictureSpec, PictureWriter, is_foreign_png};
