//! Errors and warnings of the Tomales renderer: what went wrong, where, and how to mend it.

mod diagnostic;
mod lock;
mod log;

pub use diagnostic::{Diagnostic, Location, Severity, nearest, nearest_within, refuse_utf16};
pub use lock::lock;
pub use log::Log;
