//! What the Reyes, raytrace and path hiders share, in camera space.
//!
//! A [`Frame`] holds the camera in terms of samples. A [`Subject`] is an object made ready to be
//! diced, and [`Points`] gives points on it to the shading interpreter.

mod aligned;
mod control;
mod displace;
mod explanation;
mod frame;
mod layers;
mod motion;
mod pattern;
mod points;
mod splits;
mod subject;

pub use aligned::Aligned;
pub use control::{Control, Statistics};
pub use displace::{Displacements, Displacer, Probed};
pub use explanation::{Explanation, heat};
pub use frame::{Frame, Optics};
pub use layers::Layers;
pub use motion::{Motion, Phase};
pub use pattern::Pattern;
pub use points::{Points, follow_given_normals, given_normals_at};
pub use subject::{Subject, bound_object, expand, is_opaque, is_two_sided, label};
pub use tomales_diagnostics::lock;
