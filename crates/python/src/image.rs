//! A finished display.

use std::path::PathBuf;

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use tomales_render::{Format, Frame, Log};

#[pyclass(frozen)]
pub struct Image(tomales_render::Image);

/// The images of each frame.
pub fn images(frames: Vec<Frame>) -> Vec<Vec<Image>> {
    frames.into_iter().map(|frame| frame.images.into_iter().map(Image).collect()).collect()
}

#[pymethods]
impl Image {
    fn name(&self) -> String {
        self.0.display().name.to_string_lossy().into()
    }

    fn channels(&self) -> Vec<String> {
        self.0.display().channels.iter().map(|channel| channel.name.clone()).collect()
    }

    /// Left, top, width and height.
    fn window(&self) -> (i32, i32, usize, usize) {
        let window = self.0.window();
        (window.left, window.top, window.width(), window.height())
    }

    fn copy_to(&self, py: Python<'_>, array: PyBuffer<f32>) -> PyResult<()> {
        array.copy_from_slice(py, self.0.pixels())
    }

    /// Returns the warnings.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<Vec<String>> {
        if Format::of_extension(&path).is_none() {
            return Err(PyValueError::new_err("the name must end in .tif, .png, .exr, .jpg or .bmp"));
        }
        let log = Log::default();
        py.detach(|| self.0.save(&path, &log)).map_err(|error| PyOSError::new_err(error.to_string()))?;
        Ok(log.entries().iter().map(|(warning, _)| warning.to_string()).collect())
    }
}
