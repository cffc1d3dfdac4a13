//! Compiles and runs shaders through the public interface.

mod diagnostics;
mod expressions;
mod flow;
mod lighting;
mod materials;
mod support;
