//! The RenderMan Shading Language for the Tomales renderer.
//!
//! ```text
//! source --syntax--> tree --check--> Shader           once for a file      (Library)
//! Shaders + values --lower--> graph --program--> code once for a material  (Linker)
//! code + Batch --machine--> planes of results         once for a grid      (Material)
//! ```
//!
//! Most built-in functions are written in the language itself, in `prelude/`, and so are the
//! standard shaders, in `standard/`. "current" space is camera space.

mod batch;
mod check;
mod compiler;
mod emitter;
mod imager;
mod instance;
mod library;
mod limits;
mod linker;
mod lower;
mod machine;
mod material;
mod program;
mod rays;
mod shader;
mod standard;
mod strings;
mod syntax;
mod types;

pub use batch::{Batch, Filled, Input, Needs, Plane, Uses, stride};
pub use compiler::{Compiled, Compiler};
pub use emitter::{Casting, Emitter};
pub use imager::{Imager, Pixels};
pub use instance::Instance;
pub use library::Library;
pub use linker::{Frame, Linker, Look, Printer, Spaces};
pub use machine::Workspace;
pub use material::{Displaced, Material, Messages, Shaded};
pub use rays::{Probe, Radiance, RayInfo, RayKind, Rays, Tracer};
pub use shader::{Kind, Parameter, Shader};
pub use syntax::Options;
pub use tomales_math::Axis;
pub use types::{Facts, Output, Type, Value, Variable};
