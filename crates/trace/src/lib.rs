//! Rays: what they hit, how hits are shaded, and the raytrace hider (Whitted 1980).
//!
//! ```text
//! World -> group -+-> pool of flat faces
//!                 +-> members -> mesh, quadric, strands, tessellation, procedural (a group), solid
//!
//! Caster: queries -> search -> hits -> batches -> shaders -> Launch -> queries
//! ```
//!
//! A [`World`] is shared by all threads, and each has its own [`Caster`]. Queries are in camera space.
//! A ray's direction is never normalised on its way into an instance, so its `t` is the same in every space.

mod beam;
mod bucket;
mod cache;
mod camera;
mod caster;
mod contact;
mod few;
mod fit;
mod flat;
mod group;
mod hider;
mod hits;
mod launch;
mod member;
mod query;
mod radiance;
mod search;
mod sheet;
mod solid;
mod strands;
mod tally;
mod tessellation;
mod world;

pub use camera::{Sample, camera_query};
pub use caster::Caster;
pub use contact::Contact;
pub use few::{Few, whole_sphere};
pub use hider::render;
pub use hits::{Arrival, Hits, Incoming};
pub use launch::Launch;
pub use query::{Cone, Departure, Hit, Leaving, Query};
pub use tally::Tally;
pub use tessellation::{is_flat, triangles};
pub use tomales_accel::Ray;
pub use world::World;
