//! The RenderMan Shading Language for the Tomales renderer.
