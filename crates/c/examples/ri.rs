//! The binding as a shared library, which `cargo test` builds for `.ci/c` without compiling anything twice.

extern crate tomales_c;
