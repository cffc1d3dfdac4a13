//! The Tomales renderer as a library.
