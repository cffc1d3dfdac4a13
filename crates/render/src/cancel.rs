//! Stopping a render from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tomales_diagnostics::Log;
use tomales_scene::ri::{Flow, Origin, Reader, Request, Sink, Source};

/// Stops the renders that were given it or one of its clones. The frame in progress leaves no file.
#[derive(Clone, Debug, Default)]
pub struct Cancel(pub(crate) Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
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
