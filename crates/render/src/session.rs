//! A stream of Ri calls, as between `RiBegin` and `RiEnd`.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use tomales_diagnostics::{Diagnostic, lock};
use tomales_formats::SceneReader;
use tomales_image::MapRequest;
use tomales_scene::ri::{Flow, Nowhere, Request, RequestKind, Sink};
use tomales_scene::{Call, Context, Generator, Scene, Target};

use crate::cancel::Until;
use crate::job::Job;
use crate::{Cancel, Frame, Input, Observer, Outcome, Renderer, Report};

/// Takes Ri calls one at a time, and renders at each `WorldEnd`. [`Renderer::begin`] makes one.
pub struct Session<'a> {
    context: Context<'a>,
    job: SharedJob<'a>,
    renderer: Renderer,
    cancel: Cancel,
    start: Instant,
    /// The log may have served other sessions.
    earlier_errors: usize,
}

/// Where a call is carried out.
enum Thread {
    Caller,
    Pool,
}

impl<'a> Session<'a> {
    /// `scene` is the file that will be read, if there is one.
    pub(crate) fn new(
        renderer: &Renderer,
        scene: Option<&std::path::Path>,
        observer: impl Deref<Target = dyn Observer + 'a> + Send + Sync + 'a,
        cancel: &Cancel,
    ) -> Self {
        let (start, log) = (Instant::now(), renderer.log.clone());
        let job = Job::new(renderer, scene, Box::new(observer), cancel);
        let job = SharedJob(Arc::new(Mutex::new(job)), renderer.clone());
        let (earlier_errors, reader) = (log.error_count(), Until(SceneReader, cancel.clone()));
        let context = Context::new(renderer.overrides(scene), reader, log, job.clone());
        Self { context, job, renderer: renderer.clone(), cancel: cancel.clone(), start, earlier_errors }
    }

    /// Makes one call. A request that is at fault is left out, and the session goes on; the error,
    /// like every message, is in the log too.
    pub fn call(&mut self, request: Request) -> Result<(), Diagnostic> {
        use RequestKind::{ObjectInstance, Procedural, Procedural2, ReadArchive};
        // Reading needs the pool's threads and their deep stacks. Most calls are too short for the trip.
        let reads = matches!(request.kind(), ReadArchive | Procedural | Procedural2 | ObjectInstance);
        self.run(if reads { Thread::Pool } else { Thread::Caller }, |context| {
            let _ = context.request(request, &Nowhere);
        })
    }

    /// Makes all the calls of a file, and returns the last error among them.
    pub fn read(&mut self, input: &Input) -> Result<(), Diagnostic> {
        let source = input.open().inspect_err(|error| self.renderer.log.report(error.clone()))?;
        self.run(Thread::Pool, |context| context.read(source))
    }

    /// Adds a procedural whose contents are made only if its bound is seen.
    pub fn procedural(&mut self, generator: Arc<dyn Generator>, bound: [f32; 6]) -> Result<(), Diagnostic> {
        self.run(Thread::Pool, |context| context.call(Call::Procedural(generator, bound)))
    }

    /// Lets a request that the program itself composed write its file, wherever that is.
    pub fn trust(&mut self, request: &Request) {
        use Request::*;
        let name = match request {
            Display { name, .. } => name.strip_prefix('+').unwrap_or(name),
            MakeTexture { texture, .. }
            | MakeBump { texture, .. }
            | MakeLatLongEnvironment { texture, .. }
            | MakeCubeFaceEnvironment { texture, .. }
            | MakeShadow { texture, .. } => texture,
            _ => return,
        };
        self.job.lock().policy.allow(name.as_ref());
    }

    /// The graphics state.
    pub fn context(&mut self) -> &mut Context<'a> {
        &mut self.context
    }

    /// Moves out the frames finished since the last call, so that a long animation need not keep its images.
    pub fn take_frames(&mut self) -> Vec<Frame> {
        std::mem::take(&mut self.job.lock().report.frames)
    }

    /// Ends the stream. A world that is still open is rendered as far as it goes.
    pub fn finish(self) -> Report {
        let Self { context, job, renderer, cancel, start, earlier_errors } = self;
        if !cancel.is_cancelled() {
            renderer.pool.install(|| context.finish());
        }
        let job = &mut *job.lock();
        let has_errors = renderer.log.error_count() > earlier_errors;
        let outcome = match (job.frames_made > 0, has_errors) {
            _ if cancel.is_cancelled() => Outcome::Cancelled,
            (true, true) => Outcome::Incomplete,
            (true, false) => Outcome::Complete,
            (false, false) if !job.report.maps.is_empty() => Outcome::Complete,
            (false, true) => Outcome::NothingRendered,
            (false, false) => {
                let cause = match renderer.settings.overrides.frames {
                    Some(_) => "the scene has no frame with one of the chosen numbers",
                    None => "the scene has no `WorldBegin`",
                };
                renderer.log.report(Diagnostic::error(format!("nothing to render: {cause}")));
                Outcome::NothingRendered
            }
        };
        let (time, threads) = (start.elapsed(), renderer.pool.current_num_threads());
        let read_time = time.saturating_sub(job.frame_time + job.report.map_time);
        Report { outcome, threads, time, read_time, ..std::mem::take(&mut job.report) }
    }

    fn run(&mut self, thread: Thread, work: impl FnOnce(&mut Context<'a>) + Send) -> Result<(), Diagnostic> {
        let (Renderer { log, pool, .. }, context) = (&self.renderer, &mut self.context);
        let errors = log.error_count();
        match thread {
            _ if self.cancel.is_cancelled() => {}
            Thread::Pool => pool.install(|| work(context)),
            Thread::Caller => work(context),
        }
        if self.cancel.is_cancelled() {
            return Err(Diagnostic::error("the render was cancelled"));
        }
        (log.error_count() > errors).then(|| log.latest_error()).flatten().map_or(Ok(()), Err)
    }
}

/// The job as the context's target, which works on the pool whichever thread makes the call.
#[derive(Clone)]
struct SharedJob<'a>(Arc<Mutex<Job<'a>>>, Renderer);

impl<'a> SharedJob<'a> {
    fn lock(&self) -> MutexGuard<'_, Job<'a>> {
        lock(&self.0)
    }
}

impl Target for SharedJob<'_> {
    fn render(&mut self, scene: Scene) -> Flow {
        self.1.pool.install(|| self.lock().render(scene))
    }

    fn make_map(&mut self, request: &MapRequest, texture_folders: &[PathBuf]) -> Result<(), Diagnostic> {
        self.1.pool.install(|| self.lock().make_map(request, texture_folders))
    }
}
