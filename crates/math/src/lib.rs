//! Bounds, hashes, noise and SIMD maths for the Tomales renderer.

pub mod bezier;
mod bounds;
pub mod hash;
pub mod noise;
pub mod planes;
mod rect;
pub mod transcendental;

pub use bounds::Bounds;
pub use rect::Rect;

/// The widest SIMD vector in floats. Planes of values are padded to a multiple of this.
pub const MAX_LANES: usize = 16;

/// One of a surface's two parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    U,
    V,
}
