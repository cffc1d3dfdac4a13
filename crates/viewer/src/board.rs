//! What the page is shown of a render: its picture, progress and messages. The page waits here for news.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tomales_diagnostics::lock;
use tomales_render::{Diagnostic, Log, Rows, Severity};
use tomales_scene::Scene;

use crate::inspect::describe_scene;
use crate::picture::Picture;
use crate::routes::Reply;

/// A page that is open asks at least this often.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const MOST_MESSAGES: usize = 30;
/// Browsers hold no larger picture.
const MOST_PIXELS: u64 = 1 << 26;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Reading,
    Rendering,
    Done,
    /// The camera moves, and drafts are shown.
    Moving,
    /// There are errors, and the last picture stays.
    Held,
}

#[derive(Default)]
pub struct State {
    /// Counts all changes.
    pub version: u64,
    pub title: String,
    pub phase: Phase,
    pub progress: f32,
    pub seconds: f32,
    pub log: Log,
    /// Counts the stages that have been made ready for drafts. `None` if there will be none.
    pub stages: Option<u64>,
    /// The order that the picture answers.
    pub order: u64,
    /// Whether no further render will come.
    pub is_over: bool,
    pub scene: Value,
    picture: Picture,
    /// When a page last asked for news, and the version that it had by then.
    pub last_visit: Option<(Instant, u64)>,
}

#[derive(Default)]
pub struct Board {
    state: Mutex<State>,
    news: Condvar,
}

impl Board {
    pub fn look(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn change(&self, change: impl FnOnce(&mut State)) {
        let state = &mut *self.look();
        state.version += 1;
        change(state);
        self.news.notify_all();
    }

    /// Starts a new picture, unless it would be too large.
    pub fn begin(&self, scene: &Scene, description: impl FnOnce(Value) -> Value) -> Result<(), Diagnostic> {
        let [width, height] = scene.film.resolution;
        if u64::from(width) * u64::from(height) > MOST_PIXELS {
            let message = format!("{width} by {height} pixels is beyond the viewer's limit of {MOST_PIXELS}");
            return Err(Diagnostic::warning(message).with_note("choose a smaller size with `--size`"));
        }
        let (picture, description) = (Picture::new(&scene.film), description(describe_scene(scene)));
        self.change(|state| {
            (state.picture, state.scene) = (picture, description);
            (state.phase, state.progress) = (Phase::Rendering, 0.0);
        });
        Ok(())
    }

    pub fn add_rows(&self, rows: &Rows) {
        self.change(|state| state.picture.paste(rows, state.version));
    }

    pub fn set_progress(&self, share: f32) {
        // Rows come with most progress, and wake the page.
        let state = &mut *self.look();
        state.progress = state.progress.max(share);
    }

    /// Waits a while for a version after `since`.
    pub fn state_after(&self, since: u64) -> Value {
        let mut state = self.look();
        state.last_visit = Some((Instant::now(), since));
        let waited = self.news.wait_timeout_while(state, LONGEST_WAIT, |state| state.version == since);
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let mut reply = json!({
            "version": state.version,
            "title": state.title,
            "phase": format!("{:?}", state.phase).to_lowercase(),
            "progress": state.progress,
            "seconds": state.seconds,
            "stages": state.stages,
            "order": state.order,
            "over": state.is_over,
            "scene": state.scene,
            "rows": state.picture.version(),
        });
        // A log's listener may be waiting for the board.
        let log = state.log.clone();
        drop(state);
        let mut entries = log.entries();
        entries.sort_by_key(|(diagnostic, _)| std::cmp::Reverse(diagnostic.severity));
        entries.retain(|(diagnostic, _)| diagnostic.severity > Severity::Note);
        reply["unlisted"] = entries.len().saturating_sub(MOST_MESSAGES).into();
        reply["messages"] = entries.iter().take(MOST_MESSAGES).map(describe_message).collect();
        reply
    }

    /// The rows that have changed after version `since`, as a PNG file in which all else is clear.
    pub fn rows(&self, display: usize, channel: Option<usize>, since: u64) -> Option<Reply> {
        let Some(band) = self.look().picture.band(display, channel, since) else {
            return Some(Reply::refusal(204, ""));
        };
        let place = json!({"left": band.window.left, "top": band.window.top, "version": band.version});
        Some(Reply::new("image/png", band.encode().ok()?).with_header("Tomales-Rows", place.to_string()))
    }

    /// Each channel's value, as text, since JSON has no infinity.
    pub fn pixel(&self, display: usize, x: i32, y: i32) -> Value {
        let state = self.look();
        state
            .picture
            .pixel(display, x, y)
            .map(|values| values.iter().map(f32::to_string).collect::<Value>())
            .into()
    }

    /// The picture as a file called `name`, just as a render would write it.
    pub fn file(&self, display: usize, name: &str) -> Option<Reply> {
        let image = self.look().picture.image(display)?.clone();
        let save = || -> Result<Vec<u8>, Box<dyn std::error::Error>> {
            let folder = tempfile::tempdir()?;
            image.save(&folder.path().join(name), &Log::default())?;
            Ok(std::fs::read(folder.path().join(name))?)
        };
        Some(match save() {
            Ok(bytes) => Reply::new("application/octet-stream", bytes),
            Err(cause) => Reply::refusal(500, &cause.to_string()),
        })
    }
}

fn describe_message((diagnostic, count): &(Diagnostic, usize)) -> Value {
    let place = diagnostic.location.as_ref().map(|at| {
        let part = |range: std::ops::Range<usize>| at.quote.get(range).unwrap_or_default();
        let quote = [part(0..at.span.start), part(at.span.clone()), part(at.span.end..at.quote.len())];
        json!({"file": *at.file, "line": at.line, "column": at.column, "quote": quote})
    });
    json!({
        "error": diagnostic.severity == Severity::Error,
        "text": diagnostic.message,
        "notes": diagnostic.notes,
        "place": place,
        "count": count,
    })
}
