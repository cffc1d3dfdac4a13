//! The renderer: its settings, its threads, and the reading of one scene.

use std::num::NonZeroUsize;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tomales_diagnostics::{Diagnostic, Log};
use tomales_image::WritePolicy;
use tomales_scene::Overrides;
use tomales_scene::ri::Source;

use crate::{Cancel, Explanation, Observer, Report, Session, passes};

/// Archives, shaders and the split tree are walked recursively, each to a stated depth.
const STACK_BYTES: usize = 64 << 20;
/// Extensions of files that would give nothing but a flood of errors if read as RIB.
const NOT_RIB: [&str; 1] = ["sl"];

#[derive(Clone, Default)]
pub struct Settings {
    pub overrides: Overrides,
    /// Replaces the main display. A run of `#` in its name stands for the frame's number.
    pub output: Option<PathBuf>,
    pub destination: Destination,
    /// A run of `#` in the name of the checkpoint stands for the frame's number.
    pub paths: tomales_path::Options,
    /// Drawn in place of each picture that is no pass.
    pub explanation: Option<Explanation>,
    /// By default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Bytes for all caches together.
    pub memory: Option<usize>,
    /// Where a scene may write, besides the working directory and its own folder.
    pub writable_folders: Vec<PathBuf>,
}

/// Where the pixels of the displays go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Destination {
    #[default]
    Files,
    /// [`Frame::images`](crate::Frame::images). The only files are the `output`, and the maps and passes
    /// that the scene itself reads.
    Memory,
    /// Both, except that a framebuffer gets no file.
    Both,
}

/// A RIB stream: text or binary, plain or gzipped.
#[derive(Clone, Debug)]
pub enum Input {
    File(PathBuf),
    StandardInput,
    Bytes(Vec<u8>),
}

impl Input {
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub(crate) fn open(&self) -> Result<Source<'_>, Diagnostic> {
        match self {
            Self::File(path)
                if path
                    .extension()
                    .is_some_and(|found| NOT_RIB.iter().any(|known| found.eq_ignore_ascii_case(known))) =>
            {
                Err(Diagnostic::error(format!("cannot render `{}`: it is not a scene", path.display())))
            }
            Self::File(path) => Source::file(path)
                .map_err(|cause| Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))),
            Self::StandardInput => Ok(Source::standard_input()),
            Self::Bytes(bytes) => Ok(Source::new("<memory>", &bytes[..])),
        }
    }
}

/// Threads whose stacks are deep enough to read and to dice any scene. 0 stands for one a core.
pub fn thread_pool(threads: usize) -> Result<ThreadPool, Diagnostic> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    pool.map_err(|cause| Diagnostic::error(format!("cannot start the threads: {cause}")))
}

/// Threads, and the settings and the log of what is rendered on them. Clones share all three.
#[derive(Clone)]
pub struct Renderer {
    pub(crate) settings: Arc<Settings>,
    pub(crate) log: Log,
    pub(crate) pool: Arc<ThreadPool>,
}

impl Renderer {
    /// Starts the threads. All messages go to `log`.
    pub fn new(settings: Settings, log: Log) -> Result<Self, Diagnostic> {
        let pool = thread_pool(settings.threads.map_or(0, NonZeroUsize::get))?;
        Ok(Self { settings: Arc::new(settings), log, pool: Arc::new(pool) })
    }

    /// The same threads, whatever `settings` says of those, with other settings and another log.
    pub fn with(&self, settings: Settings, log: Log) -> Self {
        Self { settings: Arc::new(settings), log, pool: self.pool.clone() }
    }

    /// Renders every frame of a scene and makes its maps, in the scene's order.
    pub fn render(&self, input: &Input, observer: &dyn Observer) -> Report {
        self.render_until(input, observer, &Cancel::default())
    }

    /// As [`Self::render`], but returns soon after `cancel` is used. The renderer stays usable.
    pub fn render_until(&self, input: &Input, observer: &dyn Observer, cancel: &Cancel) -> Report {
        let mut session = Session::new(self, input.path(), observer, cancel);
        // Errors are in the log, and decide the outcome.
        let _ = session.read(input);
        session.finish()
    }

    /// Begins a scene that is given call by call. The observer is a `&dyn Observer` or an `Arc<dyn Observer>`.
    pub fn begin<'a>(
        &self,
        observer: impl Deref<Target = dyn Observer + 'a> + Send + Sync + 'a,
        cancel: &Cancel,
    ) -> Session<'a> {
        Session::new(self, None, observer, cancel)
    }

    pub(crate) fn overrides(&self, scene_file: Option<&Path>) -> Overrides {
        let Settings { overrides, output, destination, explanation, .. } = &*self.settings;
        let mut overrides = overrides.clone();
        if overrides.alter_pictures()
            || explanation.is_some()
            || output.is_some()
            || *destination == Destination::Memory
        {
            overrides.pass_displays.extend(scene_file.into_iter().flat_map(passes::read_ahead));
        }
        overrides
    }

    pub(crate) fn write_policy(&self, scene_file: Option<&Path>) -> WritePolicy {
        let mut policy = WritePolicy::default();
        let folders = self.settings.writable_folders.iter().map(PathBuf::as_path);
        for folder in folders.chain([Path::new(".")]).chain(scene_file.and_then(Path::parent)) {
            policy.allow(folder);
        }
        policy
    }
}
