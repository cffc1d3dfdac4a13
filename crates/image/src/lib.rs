//! Image files and texture maps for the Tomales renderer.
