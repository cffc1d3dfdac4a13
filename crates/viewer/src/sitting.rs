//! One picture for the studio.
//!
//! A scene is read anew for each, since its objects and shaders are fixed in camera space.
//! Its passes and maps are made again only after a file or a parameter has changed.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde_json::Value;
use tomales_diagnostics::lock;
use tomales_render::{
    Cancel, Destination, Diagnostic, Frame, Input, Log, Observer, Renderer, Rows, Settings, Severity,
};
use tomales_scene::{Scene, Tweaks};

use crate::board::Phase;
use crate::controls::in_effect;
use crate::inspect::describe_camera;
use crate::order::Order;
use crate::studio::Workshop;

/// What is to be rendered.
#[derive(Clone, Default)]
pub struct Commission {
    pub order: Order,
    /// Counts the orders.
    pub number: u64,
    /// Counts the times that a file was saved.
    pub edition: u64,
    pub cancel: Cancel,
}

/// What earlier renders have left behind.
#[derive(Default)]
pub struct Past {
    /// What the passes and maps on disk, and the stage, were made from.
    passes: Option<(u64, Tweaks)>,
    stage: Option<(u64, Tweaks, Option<Value>)>,
    /// The edition whose files are watched.
    watched: u64,
    /// The errors of the picture that is shown. `None` before the first.
    errors: Option<HashSet<String>>,
}

/// One reading and rendering of the scene, up to its first frame that is not a pass.
pub struct Sitting<'a> {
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
    pub fn new(workshop: &'a Workshop, Commission { order, number, edition, cancel }: Commission) -> Self {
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

    pub fn run(&self, renderer: &Renderer) {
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
