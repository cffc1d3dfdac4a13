//! Primitives, splitting and dicing for the Tomales renderer.

mod blobby;
mod curves;
pub mod dice;
mod error;
mod face;
mod hierarchy;
mod mesh;
mod nurbs;
mod patch;
mod points;
mod polygon;
mod positions;
mod quadric;
mod shape;
mod spline;
mod subdivision;
mod surface;
mod teapot;
mod trim;
mod variable;

pub use blobby::{Blobby, Ground};
pub use curves::{Curves, Segment};
pub use error::ShapeError;
pub use face::{Domain, Face, MAX_ORDER, Net, Vertices, Wanted};
pub use hierarchy::{Cluster, Hierarchy};
pub use mesh::Mesh;
pub use nurbs::Knots;
pub use patch::PatchAxis;
pub use points::Points;
pub use shape::{Form, Shape};
pub use spline::{CubicBasis, Spline};
pub use subdivision::{Anchor, Boundary, MAX_VALENCE, Scheme, Subdivision, Tag};
pub use surface::{Corners, Surface};
pub use trim::{Coverage, Trim, TrimCurves, TrimLoops, TrimSense};
pub use variable::{Class, Type, Variable};
