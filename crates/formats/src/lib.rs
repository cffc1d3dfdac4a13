//! Scene files for the Tomales renderer.
