//! The viewer: a page in the browser, served on loopback, with all rendering done here.
//!
//! A [`Studio`] renders a scene again whenever its files, its camera or the page's settings change.
//! A [`Monitor`] only shows a render that someone else runs.
//!
//! ```text
//! page --draft--> Drafts ---------------------------- JPEG -> page
//!      --render-> Studio -> Renderer -> Board --rows-- PNG -> page
//!        files --> Watch ---^                 --state- JSON -> page
//! ```

mod board;
mod controls;
mod drafts;
mod guard;
mod inspect;
mod monitor;
mod order;
mod picture;
mod routes;
mod server;
mod sitting;
mod studio;
mod watch;

pub use monitor::Monitor;
pub use server::Server;
pub use studio::{Studio, Subject};
