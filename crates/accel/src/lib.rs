//! Finds what a ray meets among many boxes or triangles. It knows nothing of scenes.
//!
//! [`Boxes`] is the top level, over anything with bounds, and [`Triangles`] the bottom level.
//! The queries are always inlined: call them from a `#[simd]` function or under `dispatch!`,
//! and mark a closure that runs kernels of its own `#[inline(always)]`.

mod batch;
mod boxes;
mod bvh;
mod cells;
mod light_buffer;
mod quads;
mod ray;
mod sheaf;
mod triangles;
mod watertight;

pub use batch::are_coherent;
pub use boxes::Boxes;
pub use bvh::{members, prefetch};
pub use light_buffer::LightBuffer;
pub use ray::Ray;
pub use triangles::{Crossing, Triangles, Verdict};
pub use watertight::cross_triangle;

/// The most rays in a beam. A `u64` with a bit for each picks some of them.
pub const BEAM: usize = 64;

/// Which structure to build. All give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A wide bounding volume hierarchy.
    #[default]
    Bvh,
    /// An axis-aligned BSP tree.
    Kd,
    /// An adaptive octree.
    Octree,
    /// A uniform grid.
    Grid,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Build {
    pub kind: Kind,
    /// Whether the build may use the thread pool. The structure is the same either way.
    pub parallel: bool,
}

/// The work that queries have done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Tree nodes and cells entered.
    pub nodes: u64,
    /// Triangles tested and boxes visited.
    pub primitives: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.primitives += other.primitives;
    }
}
