//! Seeded property tests of every structure against brute force.

mod boxes;
mod scenes;
mod triangles;
