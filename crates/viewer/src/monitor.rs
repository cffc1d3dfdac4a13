//! Shows a render that someone else runs, and has no say in it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use tomales_render::{Cancel, Diagnostic, Frame, Log, Observer, Rows};
use tomales_scene::Scene;

use crate::board::{Board, Phase};
use crate::routes::Site;
use crate::server::Server;

/// A page that has not asked for news in this time is closed.
const ABSENCE: Duration = Duration::from_secs(4);
const GLANCE: Duration = Duration::from_millis(20);

pub struct Monitor {
    board: Arc<Board>,
    log: Log,
    is_showing: AtomicBool,
    pub server: Server,
}

impl Monitor {
    /// Serves on `port`, or on any free one for 0. The page lists the messages of `log`.
    pub fn start(title: &str, port: u16, log: &Log) -> Result<Self, Diagnostic> {
        let board = Arc::<Board>::default();
        board.change(|state| (state.title, state.log) = (title.into(), log.clone()));
        let server = Server::start(port, Site { board: board.clone(), workshop: None })?;
        Ok(Self { board, log: log.clone(), is_showing: AtomicBool::new(false), server })
    }

    pub fn has_visitor(&self) -> bool {
        self.board.look().last_visit.is_some_and(|(time, _)| time.elapsed() < ABSENCE)
    }

    /// Says that no more frames come, and waits until a page has the last one, or for `patience` at most.
    pub fn deliver(&self, patience: Duration, cancel: &Cancel) {
        self.board.change(|state| state.is_over = true);
        let (start, last) = (Instant::now(), self.board.look().version);
        while start.elapsed() < patience
            && !cancel.is_cancelled()
            && self.board.look().last_visit.is_none_or(|(_, known)| known < last)
        {
            thread::sleep(GLANCE);
        }
    }

    /// Waits until no page is open.
    pub fn outstay_visitors(&self, cancel: &Cancel) {
        while self.has_visitor() && !cancel.is_cancelled() {
            thread::sleep(GLANCE);
        }
    }
}

impl Observer for Monitor {
    fn wants_frame(&self, scene: &Scene) -> bool {
        let begin =
            || self.board.begin(scene, |description| description).map_err(|warning| self.log.report(warning));
        self.is_showing.store(!scene.is_pass && begin().is_ok(), Ordering::Relaxed);
        true
    }

    fn wants_rows(&self) -> bool {
        self.is_showing.load(Ordering::Relaxed)
    }

    fn rows(&self, rows: &Rows) {
        self.board.add_rows(rows);
    }

    fn progress(&self, share: f32) {
        if self.wants_rows() {
            self.board.set_progress(share);
        }
    }

    fn frame_ended(&self, frame: Option<&Frame>) {
        if self.wants_rows() {
            self.board.change(|state| {
                state.phase = if frame.is_some() { Phase::Done } else { Phase::Held };
                state.seconds = frame.map_or(0.0, |frame| frame.time.as_secs_f32());
            });
        }
    }
}
