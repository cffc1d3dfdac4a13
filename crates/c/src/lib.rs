//! The C binding of the RenderMan Interface Specification 3.2, as `include/ri.h` declares it.
//!
//! Stable Rust cannot define a variadic function, so the header turns each variadic call into its
//! `V` form, and those are defined here.
//!
//! # Safety
//!
//! Every function trusts its caller as the specification does: a pointer is null, or leads to as many
//! elements as the other arguments and the declarations imply, and a string ends in a zero. That is
//! the argument for all `unsafe` here that gives none of its own. Nothing is kept after a call
//! returns, except a procedural's data.

#![allow(unsafe_code, non_snake_case, non_upper_case_globals)]

mod arguments;
mod calls;
mod constants;
mod contexts;
mod errors;
mod parameters;
mod primitives;
mod procedurals;
mod stream;

pub use procedurals::load;
