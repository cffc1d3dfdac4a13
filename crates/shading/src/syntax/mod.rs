//! From the text of a shader to its syntax tree: lex, preprocess, parse.

mod condition;
mod expression;
mod lexer;
mod macros;
mod parser;
mod preprocess;
mod source;
mod statement;
pub mod tree;

pub use parser::parse;
pub use preprocess::{Options, preprocess};
pub use source::{Fault, Sources, Span, read};
