//! The RenderMan Interface and graphics state of the Tomales renderer.

pub mod ri;
