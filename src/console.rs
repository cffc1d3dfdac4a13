//! Messages and the progress bar on standard error, and results on standard output.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use indicatif::{ProgressBar, ProgressStyle};
use tomales_diagnostics::{Diagnostic, Log, Severity, lock};
use tomales_render::{Frame, Observer};

use crate::Status;

/// Further messages are only counted, unless all are asked for.
const MOST_MESSAGES: usize = 100;
const PROGRESS_STEPS: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

pub struct Console {
    verbosity: Verbosity,
    pub is_interactive: bool,
    bar: Mutex<Option<ProgressBar>>,
    messages: AtomicUsize,
    /// The last percentage printed, if those are asked for in place of the bar.
    percent: Mutex<Option<u32>>,
}

impl Console {
    /// Does a command's `work`, with a log whose messages are printed as they come. An error fails the command.
    pub fn attend(
        verbosity: Verbosity,
        work: impl FnOnce(&Self, &Log) -> Result<Status, Diagnostic>,
    ) -> Status {
        let is_interactive = verbosity != Verbosity::Quiet && io::stderr().is_terminal();
        let console = Arc::new(Self {
            verbosity,
            is_interactive,
            bar: Mutex::new(None),
            messages: AtomicUsize::new(0),
            percent: Mutex::new(None),
        });
        let listener = console.clone();
        let log = Log::with_listener(move |diagnostic| listener.show(diagnostic));
        let status = work(&console, &log).unwrap_or_else(|error| {
            log.report(error);
            Status::Failed
        });
        console.summarize(&log);
        status
    }

    /// Has progress go to standard output, in the lines that tools expect from `prman -Progress`.
    pub fn print_percents(&self) {
        *lock(&self.percent) = Some(0);
    }

    /// Tells how often messages were repeated, and how many were not shown.
    fn summarize(&self, log: &Log) {
        let entries: Vec<_> =
            log.entries().into_iter().filter(|(diagnostic, _)| self.cares_for(diagnostic)).collect();
        let shown = entries.len().min(self.most_messages());
        for (diagnostic, count) in entries[..shown].iter().filter(|(_, count)| *count > 1) {
            self.print(Diagnostic::new(
                Severity::Note,
                format!("{count} times in all: {}", diagnostic.message),
            ));
        }
        if entries.len() > shown {
            self.print(format_args!(
                "note: {} more messages are not shown; -v shows them all",
                entries.len() - shown
            ));
        }
    }

    fn show(&self, diagnostic: &Diagnostic) {
        if self.cares_for(diagnostic) && self.messages.fetch_add(1, Ordering::Relaxed) < self.most_messages()
        {
            self.print(diagnostic);
        }
    }

    fn cares_for(&self, diagnostic: &Diagnostic) -> bool {
        self.verbosity != Verbosity::Quiet || diagnostic.severity == Severity::Error
    }

    fn most_messages(&self) -> usize {
        if self.verbosity == Verbosity::Verbose { usize::MAX } else { MOST_MESSAGES }
    }

    pub fn print(&self, line: impl Display) {
        // With standard error closed, there is no one left to tell.
        let print = || drop(io::stderr().write_all(format!("{line}\n").as_bytes()));
        lock(&self.bar).as_ref().map_or_else(print, |bar| bar.suspend(print));
    }
}

impl Observer for Console {
    fn frame_started(&self, main_file: &Path) {
        if let Some(percent) = &mut *lock(&self.percent) {
            *percent = 0;
        } else if self.is_interactive {
            let style =
                ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed} (about {eta} left)");
            let bar =
                ProgressBar::new(PROGRESS_STEPS).with_style(style.expect("the template is well formed"));
            *lock(&self.bar) = Some(bar.with_message(printable(main_file)));
        }
    }

    fn progress(&self, share: f32) {
        let percent = (100.0 * share) as u32;
        if let Some(last) = lock(&self.percent).as_mut().filter(|last| percent > **last) {
            *last = percent;
            print(&format!("R90000 {percent:3}%\n"));
        }
        if self.is_interactive
            && let Some(bar) = &*lock(&self.bar)
        {
            bar.set_position(bar.position().max((share * PROGRESS_STEPS as f32) as u64));
        }
    }

    fn frame_ended(&self, frame: Option<&Frame>) {
        if let Some(bar) = lock(&self.bar).take() {
            bar.finish_and_clear();
        }
        if let Some(frame) = frame.filter(|_| self.is_interactive || self.verbosity == Verbosity::Verbose) {
            for file in &frame.files {
                self.print(format_args!("wrote {} ({:.2} s)", printable(file), frame.time.as_secs_f64()));
            }
        }
    }
}

/// Standard output may be a closed pipe, which is no reason to stop a render. The text may come from a
/// scene, which must not steer the terminal.
pub fn print(text: &str) {
    let text = text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), " ");
    drop(io::stdout().write_all(text.as_bytes()));
}

/// A scene chooses its files' names, and must not steer the terminal with them.
pub fn printable(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, " ")
}
