//! Scene files for the Tomales renderer. Every format speaks in requests of the RenderMan Interface.

mod gzip;
mod mitsuba;
mod model;
mod reader;
mod rib;
mod script;
mod stream;

pub use reader::SceneReader;
pub use rib::{Encoding, RibReader, RibWriter};
