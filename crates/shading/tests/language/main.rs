//! Compiles and runs shaders through the public interface.

mod diagnostics;
mod expressions;
mod flow;
mod lighting;
mod maps;
mod materials;
mod rays;
mod support;
