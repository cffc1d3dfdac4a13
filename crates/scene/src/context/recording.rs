//! Retained objects and inline archives: requests that are kept and carried out later, any number of times.
//!
//! A primitive among them becomes a shape only once, which all its instances share.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use tomales_diagnostics::{Diagnostic, Location};
use tomales_geometry::Shape;

use super::primitives::Modelling;
use super::{Call, Context, Generator, Outcome, require};
use crate::declaration::Declarations;
use crate::ri::{Flow, Handle, Nowhere, Origin, Request, RequestKind, Sink};
use crate::shared::Shared;

const MOST_REQUESTS: usize = 1 << 28;

#[derive(Default)]
pub struct Recording {
    entries: Vec<Entry>,
    /// The basis and trim curves at the definition of an object, if there were any.
    modelling: Option<Arc<Modelling>>,
    /// How many other recordings one use of this leads to, and how deeply they nest.
    expansions: usize,
    depth: usize,
    /// How many requests those hold.
    nested_requests: usize,
}

enum Entry {
    Request(Box<Recorded>),
    Instance(Arc<Recording>),
    Procedural(Arc<dyn Generator>, [f32; 6]),
}

struct Recorded {
    request: Request,
    place: Place,
    /// An object is bound by the declarations at its definition, and an archive by those at each use.
    declarations: Option<Declarations>,
    made: OnceLock<Made>,
}

/// A shape, and all that it depends on besides its request.
struct Made {
    shape: Arc<Shape>,
    modelling: Arc<Modelling>,
    edition: Shared<()>,
}

/// An origin that outlives the reading of its file.
#[derive(Clone)]
pub struct Place {
    location: Option<Location>,
    folder: Option<Arc<Path>>,
}

impl Place {
    pub fn of(origin: &dyn Origin) -> Self {
        Self { location: origin.location(), folder: origin.folder() }
    }
}

impl Origin for Place {
    fn location(&self) -> Option<Location> {
        self.location.clone()
    }

    fn folder(&self) -> Option<Arc<Path>> {
        self.folder.clone()
    }
}

pub struct Recorder {
    purpose: Purpose,
    recording: Recording,
}

impl Recorder {
    pub fn keep(&mut self, generator: Arc<dyn Generator>, bound: [f32; 6]) {
        self.recording.entries.push(Entry::Procedural(generator, bound));
    }
}

enum Purpose {
    Object(Handle),
    /// `inner` counts the archive definitions that are open inside this one.
    Archive {
        name: String,
        inner: usize,
    },
}

impl Sink for Recording {
    fn request(&mut self, request: Request, origin: &dyn Origin) -> Flow {
        self.push(request, origin, None);
        Flow::Continue(())
    }
}

impl Recording {
    fn push(&mut self, request: Request, origin: &dyn Origin, declarations: Option<Declarations>) {
        let recorded = Recorded { request, place: Place::of(origin), declarations, made: OnceLock::new() };
        self.entries.push(Entry::Request(Box::new(recorded)));
    }

    /// How many requests one use of this leads to.
    fn requests(&self) -> usize {
        self.nested_requests.saturating_add(self.entries.len())
    }

    fn include(&mut self, other: &Self) {
        self.nested_requests = self.nested_requests.saturating_add(other.requests());
        self.expansions = self.expansions.saturating_add(other.expansions).saturating_add(1);
        self.depth = self.depth.max(other.depth + 1);
    }
}

impl Context<'_> {
    /// An archive keeps everything as it is, while an object settles conditions and reads files at once.
    pub(super) fn records_verbatim(&mut self, kind: RequestKind) -> bool {
        let Some(Recorder { purpose: Purpose::Archive { inner, .. }, .. }) = self.recorders.last_mut() else {
            return false;
        };
        match kind {
            RequestKind::ArchiveEnd if *inner == 0 => return false,
            RequestKind::ArchiveEnd => *inner -= 1,
            RequestKind::ArchiveBegin => *inner += 1,
            _ => {}
        }
        true
    }

    pub(super) fn record(&mut self, request: Request, origin: &dyn Origin) -> Outcome {
        if let Some(Recorder { recording, purpose }) = self.recorders.last_mut() {
            if let Request::ReadArchive { name, .. } = &request
                && let Some(inner) = self.names.archives.get(name)
            {
                recording.include(inner);
            }
            recording.push(
                request,
                origin,
                matches!(purpose, Purpose::Object(_)).then(|| self.declarations.clone()),
            );
        }
        Ok(())
    }

    pub(super) fn begin_object(&mut self, handle: Handle) -> Outcome {
        let modelling =
            Some(self.state.modelling.clone()).filter(|modelling| **modelling != Modelling::default());
        let recording = Recording { modelling, ..Recording::default() };
        self.recorders.push(Recorder { purpose: Purpose::Object(handle), recording });
        Ok(())
    }

    pub(super) fn end_object(&mut self) -> Outcome {
        let Some(Recorder { purpose: Purpose::Object(handle), recording }) = self.recorders.pop() else {
            return Err(Diagnostic::warning("`ObjectEnd` has no `ObjectBegin`"));
        };
        Arc::make_mut(&mut self.names.objects).insert(handle, Arc::new(recording));
        Ok(())
    }

    pub(super) fn begin_archive(&mut self, name: String) -> Outcome {
        self.recorders
            .push(Recorder { purpose: Purpose::Archive { name, inner: 0 }, recording: Recording::default() });
        Ok(())
    }

    pub(super) fn end_archive(&mut self) -> Outcome {
        let recorder = self.recorders.pop_if(|recorder| matches!(recorder.purpose, Purpose::Archive { .. }));
        let Some(Recorder { purpose: Purpose::Archive { name, .. }, recording }) = recorder else {
            return Err(Diagnostic::warning("`ArchiveEnd` has no `ArchiveBegin`"));
        };
        Arc::make_mut(&mut self.names.archives).insert(name, Arc::new(recording));
        Ok(())
    }

    pub(super) fn close_recorders(&mut self, origin: &dyn Origin) {
        for recorder in std::mem::take(&mut self.recorders) {
            let block = if matches!(recorder.purpose, Purpose::Object(_)) { "Object" } else { "Archive" };
            self.report(Diagnostic::error(format!("`{block}Begin` has no `{block}End`")), origin);
        }
    }

    pub(super) fn instance(&mut self, handle: &Handle) -> Outcome {
        let object = self.names.objects.get(handle).cloned();
        self.place_instance(object.ok_or_else(|| Diagnostic::error(format!("there is no object {handle}")))?)
    }

    fn place_instance(&mut self, object: Arc<Recording>) -> Outcome {
        if let Some(open) = self.recorders.len().checked_sub(1) {
            self.admit(object.expansions, object.depth + 1)?;
            let recording = &mut self.recorders[open].recording;
            recording.include(&object);
            recording.entries.push(Entry::Instance(object));
            return Ok(());
        }
        require(self.motion.is_none(), || "an `ObjectInstance` cannot be a key of a motion block".into())?;
        self.enclosed(|context| {
            context.state.base = Arc::new(context.state.space.transform().clone());
            if let Some(modelling) = &object.modelling {
                context.state.modelling = modelling.clone();
            }
            context.replay(&object)
        })
    }

    pub(super) fn replay(&mut self, recording: &Recording) -> Outcome {
        self.admit(recording.expansions, recording.depth)?;
        require(recording.requests() <= MOST_REQUESTS, || {
            format!("an object or archive leads to more than the limit of {MOST_REQUESTS} requests")
        })?;
        self.nested(1, |context| context.play(recording))
    }

    pub(super) fn play(&mut self, recording: &Recording) -> Outcome {
        for entry in &recording.entries {
            match entry {
                _ if self.stopped => break,
                Entry::Instance(object) => self.place_instance(object.clone())?,
                Entry::Procedural(generator, bound) => {
                    self.call_from(Call::Procedural(generator.clone(), *bound), &Nowhere)
                }
                Entry::Request(recorded) => {
                    let outer = recorded
                        .declarations
                        .clone()
                        .map(|own| std::mem::replace(&mut self.declarations, own));
                    let outcome = if recorded.request.kind().makes_shape() && self.is_live() {
                        self.shared_shape(recorded).and_then(|shape| self.add_shape(shape))
                    } else {
                        self.route(recorded.request.clone(), &recorded.place)
                    };
                    self.settle(outcome, &recorded.place);
                    if let Some(outer) = outer {
                        self.declarations = outer;
                    }
                }
            }
        }
        Ok(())
    }

    fn shared_shape(&mut self, recorded: &Recorded) -> Result<Arc<Shape>, Diagnostic> {
        let (modelling, edition) = (self.state.modelling.clone(), self.declarations.edition.clone());
        if let Some(made) =
            recorded.made.get().filter(|made| made.modelling == modelling && made.edition == edition)
        {
            return Ok(made.shape.clone());
        }
        self.met_undeclared = false;
        let shape = self.shape(recorded.request.clone(), &recorded.place)?;
        if !self.met_undeclared {
            recorded.made.get_or_init(|| Made { shape: shape.clone(), modelling, edition });
        }
        Ok(shape)
    }
}
