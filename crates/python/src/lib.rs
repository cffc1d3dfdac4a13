//! `tomales._native`, which the Python files beside this crate wrap. `_native.pyi` has its types.

#![cfg(feature = "extension")]

mod image;
mod stream;
mod watch;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::image::Image;
    #[pymodule_export]
    use crate::stream::{Stream, render};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn command(py: Python<'_>, program: std::path::PathBuf, words: Vec<OsString>) -> u8 {
        py.detach(|| tomales::run(program, words))
    }
}
