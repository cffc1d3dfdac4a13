//! Scene files for the Tomales renderer. Every format speaks in requests of the RenderMan Interface.

mod rib;

pub use rib::{Encoding, RibReader, RibWriter};
