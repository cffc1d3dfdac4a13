//! The RenderMan Interface Bytestream (appendix C of specification 3.2): text, binary and gzip.
//!
//! Bytes pass through a sliding `window`, the `lexer` makes values of them, and the `reader` groups
//! values into requests. No more than one window of the file is in memory at a time.

mod array;
mod binary;
mod decimal;
mod lexer;
mod number;
mod reader;
mod string;
mod window;
mod writer;

pub use reader::RibReader;
pub use writer::{Encoding, RibWriter};
