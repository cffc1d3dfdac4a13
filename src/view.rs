//! `tomales view`, and showing a render live.

use std::env;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use tomales_diagnostics::{Diagnostic, Log};
use tomales_render::{Cancel, Frame, Observer, Rows, Settings};
use tomales_scene::Scene;
use tomales_viewer::{Monitor, Server, Studio, Subject};

use crate::Status;
use crate::console::{Console, print};

/// How long a finished render waits for a browser that it has started, and for a page that is open already.
const BROWSER_START: Duration = Duration::from_secs(10);
const LAST_ROWS: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, clap::Args)]
#[group(id = "viewer")]
pub struct Options {
    /// The viewer's port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the viewer's address, but start no browser
    #[arg(long)]
    no_open: bool,
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Whether someone is at the terminal.
fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal() && !is_set("CI")
}

/// Whether a browser that is started here would appear before the user.
fn has_desktop() -> bool {
    let has_screen = cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].into_iter().any(is_set);
    has_screen && !is_set("SSH_CONNECTION")
}

impl Options {
    /// Prints the address, and tells whether a browser was started on it.
    fn announce(self, server: &Server, may_open: bool) -> bool {
        print(&format!("The viewer is at {}\n", server.address()));
        may_open && !self.no_open && has_desktop() && server.open_browser().is_ok()
    }

    /// Serves until it is interrupted.
    pub fn run(self, scene: &Path, settings: Settings, interrupt: &Cancel) -> Result<Status, Diagnostic> {
        let unreadable = |cause| Diagnostic::error(format!("cannot view `{}`: {cause}", scene.display()));
        match scene.metadata() {
            Ok(file) if file.is_file() => {}
            Err(cause) if scene != Path::new("-") => return Err(unreadable(cause.to_string())),
            _ => {
                let error = unreadable("the viewer needs a file that it can read again".into());
                return Err(error.with_note("`--view` shows a scene that is read only once"));
            }
        }
        let subject = Subject { scene: scene.into(), settings, command: rendering_command() };
        let studio = Studio::start(subject, self.port.unwrap_or(0))?;
        self.announce(&studio.server, true);
        while !interrupt.is_cancelled() {
            thread::sleep(GLANCE);
        }
        Ok(Status::Complete)
    }
}

/// This command, without what makes it a viewer.
fn rendering_command() -> Vec<String> {
    let mut words = env::args_os()
        .skip_while(|word| word != "view")
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    let mut command = vec!["tomales".into()];
    while let Some(word) = words.next() {
        match word.as_str() {
            "--port" => drop(words.next()),
            _ if word == "--no-open" || word.starts_with("--port=") => {}
            _ => command.push(word),
        }
    }
    command
}

/// The console, and a page too if the user or a framebuffer display asks for one.
pub struct Audience<'a> {
    console: &'a Console,
    log: &'a Log,
    options: Options,
    title: String,
    is_asked: bool,
    /// Whether a framebuffer display opens the page.
    heeds_scene: bool,
    /// With whether a browser was started.
    monitor: OnceLock<Option<(Monitor, bool)>>,
}

impl<'a> Audience<'a> {
    pub fn new(
        console: &'a Console,
        log: &'a Log,
        options: Options,
        scene: &Path,
        heeds_scene: bool,
    ) -> Self {
        let title = scene.file_name().unwrap_or_default().to_string_lossy().into();
        let heeds_scene = heeds_scene && !options.no_open && is_attended() && has_desktop();
        Self { console, log, options, title, is_asked: false, heeds_scene, monitor: OnceLock::new() }
    }

    /// `--view`.
    pub fn invite(&mut self) -> Result<(), Diagnostic> {
        (self.monitor, self.is_asked) = (Some(self.start()?).into(), true);
        Ok(())
    }

    fn start(&self) -> Result<(Monitor, bool), Diagnostic> {
        let monitor = Monitor::start(&self.title, self.options.port.unwrap_or(0), self.log)?;
        let has_browser = self.options.announce(&monitor.server, !is_set("CI"));
        Ok((monitor, has_browser))
    }

    fn each(&self, tell: impl Fn(&dyn Observer)) {
        tell(self.console);
        self.monitor.get().into_iter().flatten().for_each(|(monitor, _)| tell(monitor));
    }

    /// Sees the picture to the page. Only for `--view` at a terminal does the page keep the program running.
    pub fn dismiss(&self, interrupt: &Cancel) {
        let Some(Some((monitor, has_browser))) = self.monitor.get() else { return };
        let lingers = self.is_asked && is_attended();
        if lingers && !interrupt.is_cancelled() {
            print("The picture is done. Close its page, or press Ctrl-C, to end.\n");
            monitor.deliver(Duration::MAX, interrupt);
            monitor.outstay_visitors(interrupt);
        } else if *has_browser && is_attended() {
            monitor.deliver(BROWSER_START, interrupt);
        } else if monitor.has_visitor() {
            monitor.deliver(LAST_ROWS, interrupt);
        }
    }
}

impl Observer for Audience<'_> {
    fn wants_frame(&self, scene: &Scene) -> bool {
        if self.heeds_scene && scene.film.displays.iter().any(tomales_render::is_framebuffer) {
            // The picture goes to a file as well, so a viewer that fails is no error.
            let warn = |error: Diagnostic| self.log.report(Diagnostic::warning(error.message));
            self.monitor.get_or_init(|| self.start().map_err(warn).ok());
        }
        self.each(|observer| _ = observer.wants_frame(scene));
        true
    }

    fn frame_started(&self, main_file: &Path) {
        self.each(|observer| observer.frame_started(main_file));
    }

    fn progress(&self, share: f32) {
        self.each(|observer| observer.progress(share));
    }

    fn wants_rows(&self) -> bool {
        self.monitor.get().into_iter().flatten().any(|(monitor, _)| monitor.wants_rows())
    }

    fn rows(&self, rows: &Rows) {
        self.each(|observer| observer.rows(rows));
    }

    fn frame_ended(&self, frame: Option<&Frame>) {
        self.each(|observer| observer.frame_ended(frame));
    }
}
