//! Long work runs on another thread, while the caller's waits without the interpreter's lock, passes
//! progress on, and listens for Ctrl-C.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use pyo3::prelude::*;
use tomales_render::{Cancel, Observer};

const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Watch {
    pub cancel: Cancel,
    /// The bits of a float that is not negative, which are ordered as it is.
    share: AtomicU32,
}

impl Observer for Watch {
    fn frame_started(&self, _: &std::path::Path) {
        self.share.store(0, Ordering::Relaxed);
    }

    fn progress(&self, share: f32) {
        self.share.fetch_max(share.to_bits(), Ordering::Relaxed);
    }
}

impl Watch {
    /// An exception from a signal or from `progress` cancels the work, and is raised once that has stopped.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        progress: Option<&Py<PyAny>>,
        work: impl FnOnce() -> T + Send,
    ) -> PyResult<T> {
        let mut told = self.share.load(Ordering::Relaxed);
        let mut attend = |py: Python<'_>| -> PyResult<()> {
            let share = self.share.load(Ordering::Relaxed);
            if let Some(progress) = progress.filter(|_| share != std::mem::replace(&mut told, share)) {
                progress.call1(py, (f32::from_bits(share),))?;
            }
            py.check_signals()
        };
        py.detach(|| {
            thread::scope(|scope| {
                let (alive, ended) = mpsc::channel::<()>();
                let worker = scope.spawn(move || {
                    let _alive = alive;
                    work()
                });
                let interruption = loop {
                    let has_ended = ended.recv_timeout(PATIENCE) != Err(RecvTimeoutError::Timeout);
                    let attended = Python::attach(&mut attend).inspect_err(|_| self.cancel.cancel());
                    if has_ended || attended.is_err() {
                        break attended;
                    }
                };
                let result = worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
                interruption.map(|()| result)
            })
        })
    }
}
