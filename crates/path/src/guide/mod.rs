//! What pilot paths have learnt of the light in a scene: for each cell of a k-d tree, where it comes
//! from (`mixture`), and how much and how noisy it is, which sets Russian roulette and splitting
//! (Vorba and Křivánek 2016, Rath et al. 2022).
//!
//! The pilot paths add nothing to the picture, and the guide is fixed before the first path that does.
//! So whatever it has learnt, the picture is unbiased. Sums are made in the order of the paths, so it
//! learns the same on any number of threads.

mod fit;
mod learn;
mod mixture;

use glam::Vec3A;

pub use self::learn::{Lesson, Student};
pub use self::mixture::{Mixture, Window};

/// Surfaces that face different ways, or scatter differently, have trees of their own.
const ROOTS: usize = 18;

#[derive(Clone, Copy)]
struct Node {
    plane: f32,
    /// 3 in a leaf.
    axis: u8,
    /// The first of two children. A leaf leads to itself.
    first: u32,
    cell: u32,
}

impl Node {
    fn leaf(node: usize, cell: usize) -> Self {
        Self { plane: f32::INFINITY, axis: 3, first: node as u32, cell: cell as u32 }
    }
}

/// The light at surfaces in one place, over their albedo.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    /// The share of directions that its mixture should give.
    pub guided: f32,
    /// The root mean squares of a light's sample, and of what a scattered ray brings back.
    pub direct: f32,
    pub scattered: f32,
    /// The mean and the standard deviation of the two together. The last is 0 if nothing is known.
    pub mean: f32,
    pub deviation: f32,
}

pub struct Guide {
    nodes: Vec<Node>,
    pub cells: Vec<Cell>,
    pub mixtures: Vec<Mixture>,
}

impl Guide {
    fn new() -> Self {
        let nodes = (0..ROOTS).map(|root| Node::leaf(root, root)).collect();
        Self { nodes, cells: vec![Cell::default(); ROOTS], mixtures: vec![Mixture::default(); ROOTS] }
    }

    /// Glossy surfaces that are seen from the eye are seen from one side, unlike the other glossy ones.
    #[inline(always)]
    pub fn root(normal: Vec3A, is_matte: bool, is_first: bool) -> u32 {
        let axis =
            normal.abs().cmpeq(Vec3A::splat(normal.abs().max_element())).bitmask().trailing_zeros().min(2);
        6 * u32::from(!is_matte) * (1 + u32::from(is_first))
            + 2 * axis
            + (normal.is_negative_bitmask() >> axis & 1)
    }

    /// Replaces each root by its cell at that position. The walks take turns, to hide their waits.
    #[inline(always)]
    pub fn find<const N: usize>(&self, places: &mut [u32; N], positions: &[[f32; 4]; N]) {
        let mut axes = 0;
        while axes != 3 {
            axes = 3;
            for (place, position) in places.iter_mut().zip(positions) {
                let node = &self.nodes[*place as usize];
                *place = node.first + u32::from(position[usize::from(node.axis & 3)] >= node.plane);
                axes &= node.axis;
            }
        }
        places.iter_mut().for_each(|place| *place = self.nodes[*place as usize].cell);
    }
}
