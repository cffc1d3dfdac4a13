//! Renders a scene again whenever its files or the page's order change.
//!
//! A scene is read anew for each picture, since its objects and shaders are fixed in camera space.
//! Its passes and maps are made again only after a file or a parameter has changed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tomales_draft::Paint;
use tomales_hider::{Explanation, lock};
use tomales_render::{
    Cancel, Destination, Diagnostic, Frame, Input, Log, Observer, Renderer, Rows, Settings, Severity,
};
use tomales_scene::{Scene, Tweaks};

use crate::board::{Board, Phase};
use crate::controls::{CONTROLS, in_effect};
use crate::drafts::Drafts;
use crate::inspect::describe_camera;
use crate::order::{Order, viewpoint};
use crate::routes::{Reply, Site};
use crate::server::Server;
use crate::watch::Watch;

/// Files are looked at this often, unless that would take more than a twentieth of the time.
const LOOK: Duration = Duration::from_millis(12);

/// What a studio shows.
pub struct Subject {
    pub scene: PathBuf,
    pub settings: Settings,
    /// The command that would render the scene with those settings.
    pub command: Vec<String>,
}

/// Works until it is dropped.
pub struct Studio {
    workshop: Arc<Workshop>,
    painter: Option<thread::JoinHandle<()>>,
    pub server: Server,
}

pub(crate) struct Workshop {
    subject: Subject,
    board: Arc<Board>,
    drafts: Arc<Drafts>,
    watch: Arc<Watch>,
    desk: Mutex<Desk>,
    bell: Condvar,
    past: Mutex<Past>,
}

#[derive(Default)]
struct Desk {
    order: Order,
    /// Counts the orders, and the times that a file was saved.
    number: u64,
    edition: u64,
    is_pending: bool,
    is_closed: bool,
    cancel: Cancel,
}

/// What earlier renders have left behind.
#[derive(Default)]
struct Past {
    /// What the passes and maps on disk, and the stage, were made from.
    passes: Option<(u64, Tweaks)>,
    stage: Option<(u64, Tweaks, Option<Value>)>,
    /// The edition whose files are watched.
    watched: u64,
    /// The errors of the picture that is shown. `None` before the first.
    errors: Option<HashSet<String>>,
}

impl Studio {
    /// Serves on `port`, or on any free one for 0.
    pub fn start(subject: Subject, port: u16) -> Result<Self, Diagnostic> {
        let renderer = Renderer::new(subject.settings.clone(), Log::default())?;
        let drafts = Arc::new(Drafts::new(subject.settings.threads.map_or(0, usize::from))?);
        let (board, title) =
            (Arc::<Board>::default(), subject.scene.file_name().unwrap_or_default().to_string_lossy());
        board.change(|state| (state.title, state.stages) = (title.into(), Some(0)));
        let desk = Mutex::new(Desk { is_pending: true, ..Desk::default() });
        let (watch, bell, past) = Default::default();
        let workshop = Arc::new(Workshop { subject, board: board.clone(), drafts, watch, desk, bell, past });
        let server = Server::start(port, Site { board, workshop: Some(workshop.clone()) })?;
        let (painter, watcher) = (workshop.clone(), workshop.clone());
        thread::spawn(move || watcher.watch_files());
        Ok(Self { workshop, painter: Some(thread::spawn(move || painter.work(&renderer))), server })
    }
}

/// Waits for the render in progress to remove its temporary files.
impl Drop for Studio {
    fn drop(&mut self) {
        self.workshop.drafts.abandon();
        self.workshop.interrupt(|desk| desk.is_closed = true);
        drop(self.painter.take().map(thread::JoinHandle::join));
    }
}

impl Workshop {
    /// Stops the render in progress, and changes what is to be done next.
    fn interrupt(&self, change: impl FnOnce(&mut Desk)) {
        let desk = &mut *lock(&self.desk);
        desk.cancel.cancel();
        change(desk);
        self.bell.notify_all();
    }

    pub fn describe_order(&self) -> Value {
        let desk = lock(&self.desk);
        let controls: Value = CONTROLS.iter().map(|control| control.describe()).collect();
        let explanation =
            |explanation: Explanation| json!({"title": explanation.title(), "legend": explanation.legend()});
        let explanations: Value =
            Explanation::NAMES.into_iter().zip(Explanation::ALL.map(explanation)).collect();
        json!({
            "order": desk.order.describe(),
            "number": desk.number,
            "command": desk.order.command(&self.subject.command),
            "controls": controls,
            "explanations": explanations,
        })
    }

    pub fn render(&self, body: &Value) -> Result<Reply, String> {
        let order = Order::parse(body)?;
        self.interrupt(|desk| (desk.order, desk.number, desk.is_pending) = (order, desk.number + 1, true));
        Ok(Reply::json(&self.describe_order()))
    }

    pub fn draft(&self, body: &Value) -> Result<Reply, String> {
        let viewpoint = viewpoint(body)?;
        let rate = body["rate"]
            .as_f64()
            .filter(|rate| (1.0..=240.0).contains(rate))
            .ok_or("the rate is out of range")?;
        self.interrupt(|desk| desk.is_pending = false);
        if self.board.look().phase != Phase::Moving {
            self.board.change(|state| state.phase = Phase::Moving);
        }
        let paint = if body["levels"] == true { Paint::Levels } else { Paint::Shaders };
        Ok(self.drafts.draw(&viewpoint, rate as f32, paint))
    }

    pub fn pick(&self, body: &Value) -> Result<Reply, String> {
        Ok(self.drafts.pick(&viewpoint(body)?, ["x", "y"].map(|axis| body[axis].as_f64().unwrap_or(0.5))))
    }

    fn watch_files(&self) {
        while !lock(&self.desk).is_closed {
            let (start, is_paused) = (Instant::now(), lock(&self.desk).order.is_paused);
            if !is_paused && self.watch.has_news() {
                self.interrupt(|desk| {
                    (desk.edition, desk.is_pending, desk.order.is_forced) = (desk.edition + 1, true, false)
                });
            }
            thread::sleep(LOOK.max(20 * start.elapsed()).min(Duration::from_secs(1)));
        }
    }

    fn work(&self, renderer: &Renderer) {
        loop {
            let waited = self.bell.wait_while(lock(&self.desk), |desk| !desk.is_pending && !desk.is_closed);
            let mut desk = waited.unwrap_or_else(PoisonError::into_inner);
            if desk.is_closed {
                return;
            }
            (desk.is_pending, desk.cancel) = (false, Cancel::default());
            let (order, number, edition, cancel) =
                (desk.order.clone(), desk.number, desk.edition, desk.cancel.clone());
            drop(desk);
            Sitting::new(self, order, number, edition, cancel).run(renderer);
        }
    }
}

/// One reading and rendering of the scene, up to its first frame that is not a pass.
struct Sitting<'a> {
    workshop: &'a Workshop,
    order: Order,
    number: u64,
    edition: u64,
    cancel: Cancel,
    settings: Settings,
    log: Log,
    start: Instant,
    needs_passes: bool,
    is_showing: AtomicBool,
    has_ended: AtomicBool,
}

impl<'a> Sitting<'a> {
    fn new(workshop: &'a Workshop, order: Order, number: u64, edition: u64, cancel: Cancel) -> Self {
        let mut settings =
            Settings { destination: Destination::Memory, output: None, ..workshop.subject.settings.clone() };
        order.apply(&mut settings);
        let past = &mut *lock(&workshop.past);
        if std::mem::replace(&mut past.watched, edition) != edition {
            workshop.watch.clear();
        }
        past.passes.take_if(|made| (made.0, &made.1) != (edition, &order.tweaks));
        let watch = workshop.watch.clone();
        let log = Log::default().with_watcher(move |path| watch.add(path));
        log.note_input(&workshop.subject.scene);
        let (start, needs_passes, (is_showing, has_ended)) =
            (Instant::now(), past.passes.is_none(), Default::default());
        Self {
            workshop,
            order,
            number,
            edition,
            cancel,
            settings,
            log,
            start,
            needs_passes,
            is_showing,
            has_ended,
        }
    }

    fn run(&self, renderer: &Renderer) {
        let Workshop { subject, board, .. } = self.workshop;
        board.change(|state| state.phase = Phase::Reading);
        let renderer = renderer.with(self.settings.clone(), self.log.clone());
        renderer.render_until(&Input::File(subject.scene.clone()), self, &self.cancel);
        if !self.cancel.is_cancelled() {
            if !self.log.has_errors() {
                self.log.report(Diagnostic::error("nothing to show: the scene makes only maps and passes"));
            }
            self.end(Phase::Held);
        }
        if self.has_ended.load(Ordering::Relaxed) && self.log.has_errors() {
            // What is missing may yet be saved beside the scene.
            self.log.note_input(&Path::new(".").join(&subject.scene).with_file_name(""));
        }
    }

    /// Shows how it went, and stops the reading of later frames.
    fn end(&self, phase: Phase) {
        self.workshop.board.change(|state| {
            (state.phase, state.seconds, state.log) =
                (phase, self.start.elapsed().as_secs_f32(), self.log.clone());
            state.order = self.number;
        });
        self.has_ended.store(true, Ordering::Relaxed);
        self.cancel.cancel();
    }

    fn errors(&self) -> HashSet<String> {
        let errors =
            self.log.entries().into_iter().filter(|(diagnostic, _)| diagnostic.severity == Severity::Error);
        errors.map(|(diagnostic, _)| diagnostic.message).collect()
    }

    /// Whether there are errors that the picture on show does not have.
    fn is_worse(&self) -> bool {
        let past = lock(&self.workshop.past);
        !self.order.is_forced && past.errors.as_ref().is_some_and(|known| !self.errors().is_subset(known))
    }

    fn show(&self, scene: &Scene) -> Result<(), Diagnostic> {
        let (Workshop { board, drafts, .. }, Order { viewpoint, tweaks, choices, .. }) =
            (self.workshop, &self.order);
        board.begin(scene, |mut description| {
            description["camera"] = describe_camera(scene, viewpoint);
            description["settings"] = in_effect(&self.settings, scene);
            description
        })?;
        board.change(|state| (state.log, state.order) = (self.log.clone(), self.number));
        if self.settings.explanation.is_none() {
            drafts.set_display(scene.film.displays.first().cloned().unwrap_or_default());
        }
        let past = &mut *lock(&self.workshop.past);
        (past.passes, past.errors) = (Some((self.edition, tweaks.clone())), Some(self.errors()));
        let recipe = Some((self.edition, tweaks.clone(), choices.get("hider").cloned()));
        if std::mem::replace(&mut past.stage, recipe) != past.stage {
            let board = board.clone();
            let announce = move || board.change(|state| state.stages = state.stages.map(|count| count + 1));
            drafts.restage(scene.clone(), *viewpoint, announce);
        }
        Ok(())
    }
}

impl Observer for Sitting<'_> {
    fn wants_map(&self) -> bool {
        self.needs_passes
    }

    fn wants_frame(&self, scene: &Scene) -> bool {
        if scene.is_pass || self.cancel.is_cancelled() {
            return self.needs_passes && !self.is_worse() && !self.cancel.is_cancelled();
        }
        let is_showing =
            !self.is_worse() && self.show(scene).map_err(|refusal| self.log.report(refusal)).is_ok();
        self.is_showing.store(is_showing, Ordering::Relaxed);
        if !is_showing {
            self.end(Phase::Held);
        }
        is_showing
    }

    fn wants_rows(&self) -> bool {
        self.is_showing.load(Ordering::Relaxed)
    }

    fn rows(&self, rows: &Rows) {
        if !self.cancel.is_cancelled() {
            self.workshop.board.add_rows(rows);
        }
    }

    fn progress(&self, share: f32) {
        if self.wants_rows() {
            self.workshop.board.set_progress(share);
        }
    }

    fn frame_ended(&self, frame: Option<&Frame>) {
        if self.wants_rows() && !self.cancel.is_cancelled() {
            self.end(if frame.is_some() { Phase::Done } else { Phase::Held });
        }
    }
}
