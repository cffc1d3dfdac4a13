//! Primitives, splitting and dicing for the Tomales renderer.
