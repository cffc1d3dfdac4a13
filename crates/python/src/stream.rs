//! Whole scenes, and streams of Ri calls.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::{PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyInt, PyList, PyString};
use tomales_formats::{Encoding, RibWriter};
use tomales_render::ri::{Nowhere, Request, RequestKind, Sink, Value};
use tomales_render::{Destination, Diagnostic, Input, Log, Observer, Renderer, Session, Settings, Severity};

use crate::image::{Image, images};
use crate::watch::Watch;

/// The images of each frame that was finished, the errors and the warnings.
type Results = (Vec<Vec<Image>>, Vec<String>, Vec<String>);

fn results(frames: Vec<Vec<Image>>, messages: impl Iterator<Item = Diagnostic>) -> Results {
    let messages = messages.filter(|message| message.severity != Severity::Note);
    let (errors, warnings): (Vec<_>, _) = messages.partition(|message| message.severity == Severity::Error);
    let [errors, warnings] = [errors, warnings].map(|list| list.iter().map(ToString::to_string).collect());
    (frames, errors, warnings)
}

/// `options` are words of the command line.
fn renderer(options: Vec<OsString>, destination: Destination) -> PyResult<(Renderer, Receiver<Diagnostic>)> {
    let settings = Settings { destination, ..tomales::settings(options).map_err(PyValueError::new_err)? };
    let (sender, messages) = mpsc::channel();
    let log = Log::with_listener(move |message| drop(sender.send(message.clone())));
    Ok((Renderer::new(settings, log).map_err(|error| PyOSError::new_err(error.message))?, messages))
}

#[pyfunction]
pub fn render(
    py: Python<'_>,
    scene: &Bound<'_, PyAny>,
    options: Vec<OsString>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Results> {
    let input = match scene.cast::<PyBytes>() {
        Ok(bytes) => Input::Bytes(bytes.as_bytes().into()),
        Err(_) => Input::File(scene.extract()?),
    };
    let ((renderer, messages), watch) = (renderer(options, Destination::Memory)?, Watch::default());
    let report = watch.run(py, progress.as_ref(), || renderer.render_until(&input, &watch, &watch.cancel))?;
    Ok(results(images(report.frames), messages.try_iter()))
}

enum Output {
    Renderer(Box<Session<'static>>, Receiver<Diagnostic>),
    Rib(RibWriter<File>),
    Ended,
}

#[pyclass]
pub struct Stream {
    /// Only ever reached through `&mut self`. The lock makes the class `Sync`.
    output: Mutex<Output>,
    watch: Arc<Watch>,
    progress: Option<Py<PyAny>>,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(rib: Option<PathBuf>, options: Vec<OsString>, progress: Option<Py<PyAny>>) -> PyResult<Self> {
        let watch = Arc::new(Watch::default());
        let output = match rib {
            Some(path) => Output::Rib(RibWriter::new(File::create(path)?, Encoding::Text)),
            None => {
                let (renderer, messages) = renderer(options, Destination::Both)?;
                let session = renderer.begin(watch.clone() as Arc<dyn Observer>, &watch.cancel);
                Output::Renderer(Box::new(session), messages)
            }
        };
        Ok(Self { output: output.into(), watch, progress })
    }

    fn call(&mut self, py: Python<'_>, name: &str, values: Vec<Bound<'_, PyAny>>) -> PyResult<Results> {
        let request = request(name, &values)?;
        let (session, messages) = match self.output.get_mut().unwrap_or_else(PoisonError::into_inner) {
            Output::Renderer(session, messages) if !self.watch.cancel.is_cancelled() => (session, messages),
            Output::Rib(writer) => {
                // `end` tells why a writer broke off.
                let _ = writer.request(request, &Nowhere);
                return Ok(Results::default());
            }
            _ => return Err(PyValueError::new_err("this Ri has ended")),
        };
        session.trust(&request);
        let is_long = ["World", "Frame", "Read", "Make", "Procedural", "System"]
            .iter()
            .any(|start| name.starts_with(start));
        let outcome = match is_long {
            true => self.watch.run(py, self.progress.as_ref(), || session.call(request))?,
            false => session.call(request),
        };
        let mut results = results(images(session.take_frames()), messages.try_iter());
        // The log tells of an error only once.
        if results.1.is_empty() {
            results.1.extend(outcome.err().map(|error| error.to_string()));
        }
        Ok(results)
    }

    /// Without `finish`, a world that is still open is not rendered.
    fn end(&mut self, py: Python<'_>, finish: bool) -> PyResult<Results> {
        if !finish {
            self.watch.cancel.cancel();
        }
        match std::mem::replace(self.output.get_mut().unwrap_or_else(PoisonError::into_inner), Output::Ended)
        {
            Output::Renderer(session, messages) => {
                let report = self.watch.run(py, self.progress.as_ref(), || session.finish())?;
                Ok(results(images(report.frames), messages.try_iter()))
            }
            Output::Rib(writer) => Ok(writer.finish().map(|_| Results::default())?),
            Output::Ended => Ok(Results::default()),
        }
    }
}

fn request(name: &str, values: &[Bound<'_, PyAny>]) -> PyResult<Request> {
    let refuse = |cause: &str| PyTypeError::new_err(format!("{name} {cause}"));
    let kind = RequestKind::named(name.as_bytes()).ok_or_else(|| refuse("is not a request"))?;
    let mut values = values.iter().map(value).collect::<PyResult<VecDeque<_>>>()?;
    let request = Request::from_values(kind, &mut values).map_err(|error| refuse(&error.to_string()))?;
    if values.is_empty() { Ok(request) } else { Err(refuse("was given too many arguments")) }
}

/// Arrays come as lists of strings, or as flat buffers of 32-bit or 64-bit numbers. Those are copied once.
fn value(object: &Bound<'_, PyAny>) -> PyResult<Value> {
    Ok(if object.is_instance_of::<PyInt>() {
        object.extract().map(Value::Integer).or_else(|_| object.extract().map(Value::Float))?
    } else if object.is_instance_of::<PyFloat>() {
        Value::Float(object.extract()?)
    } else if object.is_instance_of::<PyString>() {
        Value::String(object.extract()?)
    } else if object.is_instance_of::<PyList>() {
        Value::Strings(object.extract()?)
    } else if let Ok(floats) = PyBuffer::get(object) {
        Value::Floats(floats.to_vec(object.py())?)
    } else if let Ok(integers) = PyBuffer::get(object) {
        Value::Integers(integers.to_vec(object.py())?)
    } else if let Ok(floats) = PyBuffer::<f64>::get(object) {
        Value::Floats(converted(&floats, |number| number as f32)?)
    } else {
        narrowed(&PyBuffer::get(object)?)?
    })
}

/// Converts in one pass, where `PyBuffer::to_vec` would need a wide copy first.
#[allow(unsafe_code)]
fn converted<T: Element, U>(buffer: &PyBuffer<T>, mut convert: impl FnMut(T) -> U) -> PyResult<Vec<U>> {
    let numbers = buffer.as_slice_ptr().ok_or_else(|| PyTypeError::new_err("an array is not contiguous"))?;
    // SAFETY: the buffer keeps so many aligned numbers alive, and no reference to them is made.
    Ok((0..numbers.len()).map(|index| convert(unsafe { numbers.cast::<T>().add(index).read() })).collect())
}

/// Integers, or floats if one of them is too large.
fn narrowed(wide: &PyBuffer<i64>) -> PyResult<Value> {
    let mut lost_bits = 0;
    let integers = converted(wide, |number| {
        lost_bits |= number.wrapping_sub(i32::MIN.into()) >> 32;
        number as i32
    })?;
    Ok(if lost_bits == 0 {
        Value::Integers(integers)
    } else {
        Value::Floats(converted(wide, |number| number as f32)?)
    })
}
