//! Stopping a render from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tomales_diagnostics::Log;
use tomales_scene::ri::{Flow, Origin, Reader, Request, Sink, Source};

/// Stops the renders that were given it or one of its clones. The frame in progress leaves no file,
/// unless it is path traced and every pixel has a sample: then it is finished as it stands.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    pub(crate) is_cancelled: Arc<AtomicBool>,
    pub(crate) is_progressive: Arc<AtomicBool>,
}

impl Cancel {
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    /// Whether the frame in progress would be finished as it stands, which may take a while.
    pub fn is_progressive(&self) -> bool {
        self.is_progressive.load(Ordering::Relaxed)
    }

    pub(crate) fn flow(&self) -> Flow {
        if self.is_cancelled() { Flow::Break(()) } else { Flow::Continue(()) }
    }
}

/// A reader or a sink that breaks off once the render is cancelled.
pub(crate) struct Until<T>(pub T, pub Cancel);

impl<R: Reader> Reader for Until<R> {
    fn read(&self, source: Source<'_>, sink: &mut dyn Sink, log: &Log) -> Flow {
        self.0.read(source, &mut Until(sink, self.1.clone()), log)
    }
}

impl Sink for Until<&mut dyn Sink> {
    fn request(&mut self, request: Request, origin: &dyn Origin) -> Flow {
        self.1.flow()?;
        self.0.request(request, origin)
    }

    fn damaged(&mut self) -> Flow {
        self.1.flow()?;
        self.0.damaged()
    }
}
