//! The renderer: its settings, its threads, and the reading of one scene.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tomales_diagnostics::{Diagnostic, Log};
use tomales_formats::RibReader;
use tomales_image::WritePolicy;
use tomales_scene::ri::Source;
use tomales_scene::{Context, Overrides};

use crate::job::Job;
use crate::{Frame, Outcome, Report, passes};

/// Archives, shaders and the split tree are walked recursively, each to a stated depth.
const STACK_BYTES: usize = 64 << 20;
/// Extensions of files that would give nothing but a flood of errors if read as RIB.
const NOT_RIB: [&str; 8] = ["xml", "obj", "ply", "gltf", "glb", "las", "laz", "sl"];

#[derive(Clone, Default)]
pub struct Settings {
    pub overrides: Overrides,
    /// Replaces the main display. A run of `#` in its name stands for the frame's number.
    pub output: Option<PathBuf>,
    /// By default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Bytes for all caches together.
    pub memory: Option<usize>,
    /// Where a scene may write, besides the working directory and its own folder.
    pub writable_folders: Vec<PathBuf>,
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

    fn open(&self) -> Result<Source<'_>, Diagnostic> {
        match self {
            Self::File(path)
                if path
                    .extension()
                    .is_some_and(|found| NOT_RIB.iter().any(|known| found.eq_ignore_ascii_case(known))) =>
            {
                Err(Diagnostic::error(format!(
                    "cannot render `{}`: only RIB scenes are supported",
                    path.display()
                )))
            }
            Self::File(path) => Source::file(path)
                .map_err(|cause| Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))),
            Self::StandardInput => Ok(Source::standard_input()),
            Self::Bytes(bytes) => Ok(Source::new("<memory>", &bytes[..])),
        }
    }
}

/// Hears how a render is going, on the render's threads. `()` ignores everything.
pub trait Observer: Sync {
    fn frame_started(&self, _main_file: &Path) {}
    /// The share of the frame that is done, from 0 to 1.
    fn progress(&self, _share: f32) {}
    /// `None` if the frame failed or was cancelled.
    fn frame_ended(&self, _frame: Option<&Frame>) {}
}

impl Observer for () {}

pub struct Renderer {
    pub(crate) settings: Settings,
    pub(crate) log: Log,
    pub(crate) cancelled: AtomicBool,
    pool: ThreadPool,
}

impl Renderer {
    /// Starts the threads. All messages go to `log`.
    pub fn new(settings: Settings, log: Log) -> Result<Self, Diagnostic> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(settings.threads.map_or(0, NonZeroUsize::get))
            .stack_size(STACK_BYTES)
            .build()
            .map_err(|cause| Diagnostic::error(format!("cannot start the threads: {cause}")))?;
        Ok(Self { settings, log, cancelled: AtomicBool::new(false), pool })
    }

    /// Renders every frame of a scene and makes its maps, in the scene's order.
    pub fn render(&self, input: &Input, observer: &dyn Observer) -> Report {
        let start = Instant::now();
        let mut job = Job::new(self, input, self.write_policy(input), observer);
        self.pool.install(|| match input.open() {
            Ok(source) => {
                let mut context = Context::new(self.overrides(input), RibReader, self.log.clone(), &mut job);
                context.read(source);
                context.finish();
            }
            Err(error) => self.log.report(error),
        });
        let time = start.elapsed();
        let read_time = time.saturating_sub(job.frame_time + job.report.map_time);
        let outcome = self.outcome(&job.report);
        Report { outcome, threads: self.pool.current_num_threads(), time, read_time, ..job.report }
    }

    /// Stops the frame in progress, which leaves no file, and all later ones. Any thread may call it.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    fn overrides(&self, input: &Input) -> Overrides {
        let mut overrides = self.settings.overrides.clone();
        if overrides.alter_pictures() || self.settings.output.is_some() {
            overrides.pass_displays.extend(input.path().into_iter().flat_map(passes::read_ahead));
        }
        overrides
    }

    fn write_policy(&self, input: &Input) -> WritePolicy {
        let mut policy = WritePolicy::default();
        let folders = self.settings.writable_folders.iter().map(PathBuf::as_path);
        for folder in folders.chain([Path::new(".")]).chain(input.path().and_then(Path::parent)) {
            policy.allow(folder);
        }
        policy
    }

    fn outcome(&self, report: &Report) -> Outcome {
        if self.is_cancelled() {
            return Outcome::Cancelled;
        }
        match (report.frames.is_empty(), self.log.has_errors()) {
            (false, true) => Outcome::Incomplete,
            (false, false) => Outcome::Complete,
            (true, false) if !report.maps.is_empty() => Outcome::Complete,
            (true, true) => Outcome::NothingRendered,
            (true, false) => {
                let cause = match self.settings.overrides.frames {
                    Some(_) => "the scene has no frame with one of the chosen numbers",
                    None => "the scene has no `WorldBegin`",
                };
                self.log.report(Diagnostic::error(format!("nothing to render: {cause}")));
                Outcome::NothingRendered
            }
        }
    }
}
