//! The RenderMan Interface and graphics state of the Tomales renderer.
//!
//! [`ri::Request`]s go into a [`Context`], which hands each finished [`Scene`] to a [`Target`].

mod attributes;
mod camera;
mod condition;
mod context;
mod declaration;
mod hider;
mod level_chooser;
mod lighting;
mod lod;
mod object;
mod overrides;
pub mod physical;
mod rays;
pub mod ri;
mod scene;
pub mod search;
mod settings;
mod shared;
mod solid;
mod steering;
mod step;
mod transform;

pub use attributes::{Attributes, DisplacementBound, LEAST_SHADING_RATE};
pub use camera::{Camera, Projection};
pub use context::{Call, Context, Conventions, Generator, Loader};
pub use declaration::{Declaration, Declarations};
pub use hider::{Accelerator, Hider, MOST_DEPTH, Tracing};
pub use level_chooser::LevelChooser;
pub use lighting::Lighting;
pub use lod::{Lod, Selection, Switching};
pub use object::{Content, Deformation, Object, Placement, Procedural};
pub use overrides::Overrides;
pub use rays::{RayAttributes, ShadowOpacity};
pub use scene::{Scene, Target};
pub use shared::Shared;
pub use solid::{Inside, Solid};
pub use steering::{Tweaks, Viewpoint};
pub use tomales_geometry::PointStyle;
