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

mod cancel;
mod displays;
mod job;
mod memory;
mod observer;
mod passes;
mod renderer;
mod report;
mod session;

pub use cancel::Cancel;
pub use memory::peak_memory;
pub use observer::Observer;
pub use renderer::{Destination, Input, Renderer, Settings};
pub use report::{Frame, Outcome, Report};
pub use session::Session;
pub use tomales_diagnostics::{Diagnostic, Log, Severity};
pub use tomales_film::{FilmSpec, Format, Image, Rows};
pub use tomales_scene::{Accelerator, Hider, MOST_DEPTH, Overrides, Tracing, ri};
