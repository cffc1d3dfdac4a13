//! Tests of the geometry crate through its public interface.

mod blobbies;
mod faces;
mod levels;
mod patches;
mod polygons;
mod quadrics;
mod strands;
mod subdivision;
