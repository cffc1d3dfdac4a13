//! Seeded property tests of every structure against brute force.

mod beams;
mod boxes;
mod light_buffer;
mod scenes;
mod triangles;
