//! Time-critical drafts: as good a picture of a loaded scene as fits in a given time, from any viewpoint.
//!
//! ```text
//! once     Scene -> tessellate -> models with levels -> Stage
//!
//! a frame  last frame's visible set -> choose levels -> rasterise -+
//!          all else that those do not hide <------ cull <----------+
//!                    +-> choose levels -> rasterise -> shade each pixel with the scene's own shaders
//! ```
//!
//! Levels are chosen by predicted cost and benefit (Funkhouser and Séquin 1993). A [`Draft`] spends the
//! work that a [`Plan`] allows, and a [`Governor`] turns a time into a plan by watching the clock.
//!
//! *Scene space* is the camera space that the scene was read in. Shaders always run in it.

mod cast;
mod choose;
mod draft;
mod governor;
mod lens;
mod model;
mod palette;
mod pixels;
mod raster;
mod record;
mod samples;
mod shade;
mod splats;
mod stage;
mod survey;
mod tessellate;
mod tile;

pub use draft::{Draft, Drawn, Plan};
pub use governor::Governor;
pub use lens::View;
pub use palette::Palette;
pub use shade::Paint;
pub use stage::Stage;
