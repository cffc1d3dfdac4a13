//! Where a thread's calls go: to a renderer, to a RIB file, or into the reply of a procedural.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Write;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use tomales_diagnostics::lock;
use tomales_formats::RibWriter;
use tomales_geometry::Counts;
use tomales_render::{Diagnostic, Session, Severity};
use tomales_scene::ri::{Nowhere, Request, RequestKind, Sink};
use tomales_scene::{Call, Conventions};

use crate::arguments::{Handle, Values};
use crate::errors::{Code, Fault};
use crate::parameters::List;
use crate::procedurals::Brood;

pub enum Output {
    /// The messages arrive from any thread, and wait for the caller's.
    Renderer(Box<Session<'static>>, Receiver<Diagnostic>),
    Rib(RibWriter<Box<dyn Write + Send>>),
    Reply(Vec<Call>),
}

/// What a procedural inherits.
#[derive(Clone, Default)]
pub struct Heritage {
    pub conventions: Conventions,
    /// How many lights and objects there have been.
    pub handles: usize,
    pub brood: Brood,
}

pub struct Stream {
    pub output: Output,
    pub heritage: Heritage,
    /// The steps and colour samples outside each open block.
    saved: Vec<([usize; 2], usize)>,
    /// The procedurals from before the open world.
    pub outer_brood: Option<Brood>,
    /// How deep in procedurals the writing of RIB is, and whether it went too deep.
    pub depth: usize,
    pub is_runaway: bool,
    /// Not yet given to the handler.
    pub faults: Vec<Fault>,
}

pub type SharedStream = Arc<Mutex<Stream>>;

thread_local! {
    pub static CURRENT: RefCell<Option<SharedStream>> = const { RefCell::new(None) };
}

/// Runs `work` on this thread's stream, and then tells the handler of all faults.
pub fn with_stream<T>(work: impl FnOnce(&mut Stream) -> Result<T, Fault>) -> Option<T> {
    let Some(shared) = CURRENT.with_borrow(Clone::clone) else {
        Fault(Code::NotStarted, Diagnostic::error("an Ri call came outside RiBegin and RiEnd")).raise();
        return None;
    };
    let mut stream = lock(&shared);
    let result = work(&mut stream).map_err(|fault| stream.faults.push(fault)).ok();
    // A reply is made on a render thread, and its faults go to the render's log.
    if !matches!(stream.output, Output::Reply(_)) {
        let faults = std::mem::take(&mut stream.faults);
        drop(stream);
        faults.into_iter().for_each(Fault::raise);
    }
    result
}

/// Makes one request. `arguments` adds those before the parameter list, and tells its counts.
pub unsafe fn send(
    kind: RequestKind,
    list: List,
    arguments: impl FnOnce(&mut Values) -> Result<Counts, Fault>,
) {
    with_stream(|stream| unsafe { stream.send(kind, list, arguments) });
}

impl Stream {
    pub fn new(output: Output, heritage: Heritage) -> SharedStream {
        let (saved, faults) = (Vec::new(), Vec::new());
        Arc::new(Mutex::new(Self {
            output,
            heritage,
            saved,
            outer_brood: None,
            depth: 0,
            is_runaway: false,
            faults,
        }))
    }

    pub fn new_handle(&mut self) -> usize {
        self.heritage.handles += 1;
        self.heritage.handles
    }

    pub unsafe fn send(
        &mut self,
        kind: RequestKind,
        list: List,
        arguments: impl FnOnce(&mut Values) -> Result<Counts, Fault>,
    ) -> Result<(), Fault> {
        let named = |Fault(code, error): Fault| {
            Fault(code, Diagnostic { message: format!("Ri{}: {}", kind.name(), error.message), ..error })
        };
        let mut values = Values { list: VecDeque::new(), conventions: &self.heritage.conventions };
        let counts = arguments(&mut values).map_err(named)?;
        self.faults
            .extend(unsafe { list.add_to(&mut values, counts) }.map_err(named)?.into_iter().map(named));
        let request = Request::from_values(kind, &mut values.list);
        self.request(
            request.map_err(|error| named(Fault(Code::Range, Diagnostic::error(error.to_string()))))?,
        )
    }

    pub fn request(&mut self, request: Request) -> Result<(), Fault> {
        let kind = request.kind();
        self.follow(&request)?;
        match &mut self.output {
            Output::Reply(calls) => calls.push(Call::Request(request)),
            // `RiEnd` tells why a writer broke off.
            Output::Rib(writer) => drop(writer.request(request, &Nowhere)),
            Output::Renderer(session, _) => {
                session.trust(&request);
                let outcome = session.call(request);
                if kind == RequestKind::ReadArchive {
                    self.heritage.conventions = session.context().conventions();
                }
                self.collect(Code::of(kind), outcome);
                if kind == RequestKind::WorldBegin && self.outer_brood.is_none() {
                    self.outer_brood = Some(std::mem::replace(&mut self.heritage.brood, Brood::holding()));
                } else if kind == RequestKind::WorldEnd
                    && let Some(outer) = self.outer_brood.take()
                {
                    std::mem::replace(&mut self.heritage.brood, outer).free();
                }
            }
        }
        Ok(())
    }

    /// Takes the renderer's messages. Its log tells of an error only once, and `outcome` of each repeat.
    pub fn collect(&mut self, code: Code, outcome: Result<(), Diagnostic>) {
        if let Output::Renderer(_, messages) = &self.output {
            self.faults.extend(messages.try_iter().map(|message| Fault(code, message)));
            let is_told = self.faults.iter().any(|fault| fault.1.severity == Severity::Error);
            self.faults.extend(outcome.err().filter(|_| !is_told).map(|error| Fault(code, error)));
        }
    }

    /// Keeps the conventions current.
    fn follow(&mut self, request: &Request) -> Result<(), Fault> {
        use Request::*;
        let conventions = &mut self.heritage.conventions;
        match request {
            Declare { name, declaration } => conventions
                .declarations
                .declare(name, declaration)
                .map_err(|error| Fault(Code::Syntax, error))?,
            Basis { u_step, v_step, .. } => conventions.steps = [*u_step as usize, *v_step as usize],
            ColorSamples { to_rgb, .. } => conventions.color_samples = to_rgb.len() / 3,
            FrameBegin { .. }
            | WorldBegin
            | AttributeBegin
            | SolidBegin { .. }
            | ObjectBegin { .. }
            | ArchiveBegin { .. } => self.saved.push((conventions.steps, conventions.color_samples)),
            FrameEnd | WorldEnd | AttributeEnd | SolidEnd | ObjectEnd | ArchiveEnd => {
                let Some((steps, color_samples)) = self.saved.pop() else { return Ok(()) };
                conventions.steps = steps;
                if matches!(request, FrameEnd | WorldEnd) {
                    conventions.color_samples = color_samples;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl From<Option<usize>> for Handle {
    fn from(number: Option<usize>) -> Self {
        Self(std::ptr::without_provenance_mut(number.unwrap_or(0)))
    }
}
