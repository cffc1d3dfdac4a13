//! Renders a scene again whenever its files or the page's order change.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tomales_diagnostics::lock;
use tomales_draft::Paint;
use tomales_render::{Cancel, Diagnostic, Explanation, Log, Renderer, Settings};

use crate::board::{Board, Phase};
use crate::controls::CONTROLS;
use crate::drafts::Drafts;
use crate::order::{Order, viewpoint};
use crate::routes::{Reply, Site};
use crate::server::Server;
use crate::sitting::{Commission, Past, Sitting};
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
    pub subject: Subject,
    pub board: Arc<Board>,
    pub drafts: Arc<Drafts>,
    pub watch: Arc<Watch>,
    desk: Mutex<Desk>,
    bell: Condvar,
    pub past: Mutex<Past>,
}

#[derive(Default)]
struct Desk {
    latest: Commission,
    is_pending: bool,
    is_closed: bool,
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
        desk.latest.cancel.cancel();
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
            "order": desk.latest.order.describe(),
            "number": desk.latest.number,
            "command": desk.latest.order.command(&self.subject.command),
            "controls": controls,
            "explanations": explanations,
        })
    }

    pub fn render(&self, body: &Value) -> Result<Reply, String> {
        let order = Order::parse(body)?;
        self.interrupt(|desk| {
            (desk.latest.order, desk.latest.number, desk.is_pending) = (order, desk.latest.number + 1, true)
        });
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
            let (start, is_paused) = (Instant::now(), lock(&self.desk).latest.order.is_paused);
            if !is_paused && self.watch.has_news() {
                self.interrupt(|desk| {
                    (desk.latest.edition, desk.is_pending, desk.latest.order.is_forced) =
                        (desk.latest.edition + 1, true, false)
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
            (desk.is_pending, desk.latest.cancel) = (false, Cancel::default());
            let commission = desk.latest.clone();
            drop(desk);
            Sitting::new(self, commission).run(renderer);
        }
    }
}
