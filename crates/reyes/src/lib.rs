//! The Reyes hider of the Tomales renderer.
