//! The Tomales renderer as a library: a scene in, frames out.
//!
//! ```no_run
//! use tomales_render::{Input, Log, Renderer, Settings};
//!
//! let log = Log::with_listener(|message| eprintln!("{message}"));
//! let settings = Settings { output: Some("teapot.png".into()), ..Settings::default() };
//! let report = Renderer::new(settings, log)?.render(&Input::File("teapot.rib".into()), &());
//! println!("{} frames in {:?}", report.frames.len(), report.time);
//! # Ok::<(), tomales_render::Diagnostic>(())
//! ```

mod displays;
mod job;
mod memory;
mod passes;
mod renderer;
mod report;

pub use memory::peak_memory;
pub use renderer::{Input, Observer, Renderer, Settings};
pub use report::{Frame, Outcome, Report};
pub use tomales_diagnostics::{Diagnostic, Log, Severity};
pub use tomales_film::{FilmSpec, Format};
pub use tomales_scene::{Accelerator, Hider, MOST_DEPTH, Overrides, Tracing};
