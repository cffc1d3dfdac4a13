//! The graphics state: takes requests, and hands a [`Scene`](crate::Scene) to its target at each `WorldEnd`.
//!
//! ```text
//! request -> dispatch -+-> conditions, recording            passed over, or kept for later
//!                      +-> options, camera, displays        fixed for a frame in `world`
//!                      +-> blocks, attributes, shaders ...  the `state`
//!                      +-> primitives -> objects            a shape, with the state as it stands
//! ```
//!
//! A request that is at fault is reported and left out, and the rest of the scene still renders.

mod archives;
mod area_lights;
mod attributes;
mod blobbies;
mod blocks;
mod brood;
mod bxdfs;
mod camera;
mod conditions;
mod dispatch;
mod display_options;
mod displays;
mod equals;
mod generators;
mod given;
mod lights;
mod maps;
mod materials;
mod motion;
mod named_attributes;
mod objects;
mod options;
mod primitives;
mod procedurals;
mod programs;
mod recording;
mod resources;
mod shaders;
mod spelling;
mod stand_ins;
mod state;
mod subdivision;
mod transforms;
mod variables;
mod view;
mod world;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tomales_diagnostics::{Diagnostic, Log, Severity};
use tomales_shading::Library;

use self::archives::Nesting;
use self::blocks::Block;
use self::conditions::Branch;
use self::equals::Equals;
pub use self::generators::{Call, Conventions, Generator, Loader};
use self::materials::RecentMaterial;
use self::motion::MotionBlock;
use self::objects::Lineage;
use self::options::Options;
use self::programs::Programs;
use self::recording::Recorder;
use self::state::{Names, State};
use self::world::World;
use crate::declaration::Declarations;
use crate::physical::Light;
use crate::ri::{Flow, Origin, Reader, Request, Sink, Source};
use crate::solid::SolidBuilder;
use crate::{Object, Overrides, Target};

/// What became of one request. The caller gives a diagnostic its location.
type Outcome = Result<(), Diagnostic>;

pub struct Context<'a> {
    /// A procedural's context has none.
    target: Option<Box<dyn Target + 'a>>,
    session: Arc<Session>,
    /// The folder of the scene's first file.
    home: Option<Arc<Path>>,
    frame: Option<i32>,
    options: Arc<Options>,
    declarations: Declarations,
    names: Names,
    state: State,
    world: Option<World>,

    blocks: Vec<Block>,
    branches: Vec<Branch>,
    recorders: Vec<Recorder>,
    motion: Option<MotionBlock>,
    solids: SolidBuilder,
    nesting: Nesting,
    skipping_frame: bool,
    /// Set by a primitive with a variable that has no declaration.
    met_undeclared: bool,
    /// The options and attributes whose spelling has been checked.
    weighed_names: HashSet<(&'static str, String)>,
    aborts_on_error: bool,
    stopped: bool,

    lineage: Lineage,
    recent_material: Option<RecentMaterial>,
    objects: Vec<Object>,
    may_have_levels: bool,
    /// Those of the `Light` requests.
    lights: Vec<Light>,
    equals: Equals,
}

/// What a context shares with the contexts of its procedurals.
struct Session {
    overrides: Overrides,
    reader: Box<dyn Reader>,
    library: Library,
    programs: Programs,
    log: Log,
}

impl<'a> Context<'a> {
    /// `reader` reads the scene's archives. Faults go to `log`.
    pub fn new(
        overrides: Overrides,
        reader: impl Reader + 'static,
        log: Log,
        target: impl Target + 'a,
    ) -> Self {
        let library = Library::new(log.clone());
        let session =
            Session { overrides, reader: Box::new(reader), library, programs: Programs::default(), log };
        Self { target: Some(Box::new(target)), ..Self::from_snapshot(Snapshot::initial(session)) }
    }

    /// Takes all the requests of one file. A scene may be given as several.
    pub fn read(&mut self, source: Source<'_>) {
        self.home = self.home.take().or_else(|| source.folder.clone());
        let session = self.session.clone();
        self.stopped |= session.reader.read(source, self, &session.log).is_break();
    }

    /// Ends the stream. A world that is still open is rendered as far as it goes.
    pub fn finish(mut self) {
        if !self.stopped {
            self.close_all();
        }
    }

    fn report(&mut self, mut diagnostic: Diagnostic, origin: &dyn Origin) {
        self.stopped |= self.aborts_on_error && diagnostic.severity == Severity::Error;
        diagnostic.location = diagnostic.location.or_else(|| origin.location().map(Box::new));
        self.session.log.report(diagnostic);
    }

    fn settle(&mut self, outcome: Outcome, origin: &dyn Origin) {
        if let Err(diagnostic) = outcome {
            self.report(diagnostic, origin);
        }
    }

    /// Whether it makes the contents of a procedural, on some worker of a hider.
    fn is_in_procedural(&self) -> bool {
        self.target.is_none()
    }

    fn flow(&self) -> Flow {
        if self.stopped { Flow::Break(()) } else { Flow::Continue(()) }
    }

    /// Where to look for an input: the user's folders, the scene's search path, beside the file that
    /// names it, beside the scene, and in the working directory.
    fn folders(&self, given: &[PathBuf], path: &[PathBuf], origin: &dyn Origin) -> Vec<PathBuf> {
        let beside = origin.folder();
        let listed = given.iter().chain(path).chain(&self.options.paths.resource).map(PathBuf::as_path);
        let mut folders = Vec::new();
        for folder in listed.chain(beside.as_deref()).chain(self.home.as_deref()).chain([Path::new("")]) {
            if !folders.iter().any(|earlier: &PathBuf| earlier.as_os_str() == folder.as_os_str()) {
                folders.push(folder.to_owned());
            }
        }
        folders
    }

    fn texture_folders(&self, origin: &dyn Origin) -> Vec<PathBuf> {
        self.folders(&self.session.overrides.texture_folders, &self.options.paths.texture, origin)
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot {
            session: self.session.clone(),
            home: self.home.clone(),
            frame: self.frame,
            options: self.options.clone(),
            declarations: self.declarations.clone(),
            names: self.names.clone(),
            state: self.state.clone(),
            world: self.world.clone(),
        }
    }

    fn from_snapshot(snapshot: Snapshot) -> Self {
        let Snapshot { session, home, frame, options, declarations, names, state, world } = snapshot;
        Self {
            target: None,
            session,
            home,
            frame,
            options,
            declarations,
            names,
            state,
            world,
            blocks: Vec::new(),
            branches: Vec::new(),
            recorders: Vec::new(),
            motion: None,
            solids: SolidBuilder::default(),
            nesting: Nesting::default(),
            skipping_frame: false,
            met_undeclared: false,
            weighed_names: HashSet::new(),
            aborts_on_error: false,
            stopped: false,
            lineage: Lineage::default(),
            recent_material: None,
            objects: Vec::new(),
            may_have_levels: false,
            lights: Vec::new(),
            equals: Equals::default(),
        }
    }
}

impl Sink for Context<'_> {
    fn request(&mut self, request: Request, origin: &dyn Origin) -> Flow {
        if !self.stopped {
            let outcome = self.route(request, origin);
            self.settle(outcome, origin);
        }
        self.flow()
    }

    fn damaged(&mut self) -> Flow {
        self.stopped |= self.aborts_on_error;
        self.flow()
    }
}

/// All of a context that a procedural's contents inherit.
#[derive(Clone)]
struct Snapshot {
    session: Arc<Session>,
    home: Option<Arc<Path>>,
    frame: Option<i32>,
    options: Arc<Options>,
    declarations: Declarations,
    names: Names,
    state: State,
    world: Option<World>,
}

impl Snapshot {
    fn initial(session: Session) -> Self {
        Self {
            session: Arc::new(session),
            home: None,
            frame: None,
            options: Arc::default(),
            declarations: Declarations::default(),
            names: Names::default(),
            state: State::default(),
            world: None,
        }
    }
}

/// An error about a word that is none of the `known`.
fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> Diagnostic {
    let error = Diagnostic::error(format!("unknown {what} `{word}`"));
    if let Some(meant) = tomales_diagnostics::nearest(word, known.clone()) {
        return error.with_note(format!("did you mean `{meant}`?"));
    }
    let choices: Vec<&str> = known.into_iter().take(16).collect();
    if choices.is_empty() { error } else { error.with_note(format!("known: {}", choices.join(", "))) }
}

/// The meaning of `word` in a table of `choices`.
fn choose<T: Copy>(what: &str, word: &str, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
    let found = choices.iter().find(|choice| choice.0 == word);
    found.map(|choice| choice.1).ok_or_else(|| unknown(what, word, choices.iter().map(|choice| choice.0)))
}

fn require(condition: bool, message: impl FnOnce() -> String) -> Outcome {
    if condition { Ok(()) } else { Err(Diagnostic::error(message())) }
}
