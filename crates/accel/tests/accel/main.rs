//! Seeded property tests of every structure against brute force.

mod beams;
mod boxes;
mod scenes;
mod triangles;
