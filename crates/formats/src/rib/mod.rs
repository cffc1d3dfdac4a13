//! The RenderMan Interface Bytestream (appendix C of specification 3.2): text, binary and gzip.
//!
//! Bytes pass through a sliding `window`, the `lexer` makes values of them, the `parser` groups values
//! into requests, and the `reader` delivers those. The file as a whole is never in memory.

mod array;
mod binary;
mod decimal;
mod lexer;
mod number;
mod page;
mod parser;
mod reader;
mod string;
mod window;
mod writer;

pub(crate) use page::Page;
pub use reader::RibReader;
pub use writer::{Encoding, RibWriter};
