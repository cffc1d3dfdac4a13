//! Errors and warnings of the Tomales renderer: what went wrong, where, and how to mend it.

mod diagnostic;
mod log;

pub use diagnostic::{Diagnostic, Location, Severity, nearest, nearest_within};
pub use log::Log;
