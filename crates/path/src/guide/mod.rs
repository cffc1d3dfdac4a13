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

use glam::Vec3;

pub use self::learn::{Lesson, Student};
pub use self::mixture::Mixture;

/// Surfaces that face different ways, or scatter differently, have trees of their own.
const ROOTS: usize = 18;

#[derive(Clone, Copy)]
struct Node {
    plane: f32,
    /// 3 in a leaf.
    axis: u8,
    /// The first of two children, or a leaf's cell.
    index: u32,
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
    pub direct_mean: f32,
    pub deviation: f32,
}

pub struct Guide {
    nodes: Vec<Node>,
    pub cells: Vec<Cell>,
    pub mixtures: Vec<Mixture>,
}

/// How light at a surface depends on where it is seen from.
#[derive(Clone, Copy)]
pub enum Finish {
    Matte,
    /// Glossy, and seen from the eye.
    Highlight,
    Glossy,
}

impl Guide {
    fn new() -> Self {
        let nodes = (0..ROOTS as u32).map(|index| Node { plane: 0.0, axis: 3, index }).collect();
        Self { nodes, cells: vec![Cell::default(); ROOTS], mixtures: vec![Mixture::default(); ROOTS] }
    }

    #[inline]
    pub fn root(normal: Vec3, finish: Finish) -> u32 {
        let axis = normal.abs().max_position();
        (6 * finish as usize + 2 * axis + usize::from(normal[axis] < 0.0)) as u32
    }

    /// Replaces each root by its cell at that position. The walks take turns, to hide their waits.
    #[inline]
    pub fn find(&self, places: &mut [u32], positions: &[[f32; 4]]) {
        let mut is_walking = true;
        while is_walking {
            is_walking = false;
            for (place, position) in places.iter_mut().zip(positions) {
                let node = self.nodes[*place as usize];
                let child = node.index + u32::from(position[usize::from(node.axis & 3)] >= node.plane);
                *place = std::hint::select_unpredictable(node.axis < 3, child, *place);
                is_walking |= node.axis < 3;
            }
        }
        places.iter_mut().for_each(|place| *place = self.nodes[*place as usize].index);
    }
}
