//! The RenderMan Shading Language for the Tomales renderer.

mod batch;
mod contract;
mod types;

pub use batch::{Axis, Batch, Filled, Input, Needs, Plane, Uses, stride};
pub use contract::*;
pub use types::{Facts, Output, Type, Value, Variable};
