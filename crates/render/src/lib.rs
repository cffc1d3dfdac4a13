//! The Tomales renderer as a library: a scene in, frames out.
//!
//! ```
//! use tomales_render::ri::{Parameters, Request};
//! use tomales_render::{Cancel, Destination, Input, Log, Observer, Renderer, Settings};
//!
//! let log = Log::with_listener(|message| eprintln!("{message}"));
//! let renderer = Renderer::new(Settings { destination: Destination::Memory, ..Settings::default() }, log)?;
//!
//! // A whole scene. `Input::File` takes RIB, Mitsuba XML or a model.
//! let scene = Input::Bytes(b"Format 8 8 1 WorldBegin Disk 5 1 360 WorldEnd".into());
//! let report = renderer.render(&scene, &());
//! assert_eq!(report.frames[0].images[0].pixels().len(), 8 * 8 * 4);
//!
//! // A scene call by call, which any thread may stop with a clone of `cancel`.
//! struct Progress;
//! impl Observer for Progress {
//!     fn progress(&self, share: f32) {
//!         eprintln!("{:.0}%", 100.0 * share);
//!     }
//! }
//! let cancel = Cancel::default();
//! let mut session = renderer.begin(&Progress as &dyn Observer, &cancel);
//! session.call(Request::Format { width: 8.0, height: 8.0, pixel_aspect: None })?;
//! session.call(Request::WorldBegin)?;
//! let parameters = Parameters::default().with("constant color Cs", [1.0, 0.0, 0.0]);
//! session.call(Request::Disk { height: 5.0, radius: 1.0, sweep: 360.0, parameters })?;
//! session.call(Request::WorldEnd)?;
//! let image = &session.finish().frames[0].images[0];
//! assert_eq!(image.pixel(4, 4).map(|pixel| pixel[3]), Some(1.0));
//! # Ok::<(), tomales_render::Diagnostic>(())
//! ```

mod cancel;
mod displays;
mod job;
mod memory;
mod observer;
mod occlusion;
mod passes;
pub mod plan;
mod renderer;
mod report;
mod session;

pub use cancel::Cancel;
pub use displays::is_framebuffer;
pub use memory::peak_memory;
pub use observer::Observer;
pub use occlusion::Occlusion;
pub use renderer::{Destination, Input, Renderer, Settings, thread_pool};
pub use report::{Frame, Outcome, Report};
pub use session::Session;
pub use tomales_diagnostics::{Diagnostic, Log, Severity};
pub use tomales_film::{FilmSpec, Format, Image, Rows};
pub use tomales_hider::Explanation;
pub use tomales_path::Options as PathOptions;
pub use tomales_scene::{Accelerator, Hider, MOST_DEPTH, Overrides, Switching, Tracing, ri};
