//! Pixel filters and displays for the Tomales renderer.
