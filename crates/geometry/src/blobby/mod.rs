//! Blobby implicit surfaces: the points where a field, built of blended bumps, equals a threshold.

mod contour;
mod key;
mod leaf;
mod program;

use std::sync::Arc;

use glam::DVec3;
use tomales_math::Bounds;

use crate::error::{leading, require_finite, require_index};
use crate::face::{Extent, extent_of};
use crate::variable::{self, Counts};
use crate::{Shape, ShapeError, Variable};
pub use leaf::Ground;
use leaf::{Bump, Leaf};
use program::{Operation, Program};

/// The field of a lone ellipsoid at half its radius.
const THRESHOLD: f64 = 27.0 / 64.0;

const PIXELS_IN_CELL: f64 = 2.0;
/// The least number of cells in the radius of a typical leaf, however small it looks.
const CELLS_IN_RADIUS: f64 = 4.0;
/// But thin leaves get no more cells along a pixel than this, once the lattice has a square of this side for each.
const MAX_CELLS_IN_PIXEL: f64 = 16.0;
const CELLS_FOR_LEAF: f64 = 48.0;
const MAX_CELLS_IN_SIDE: f64 = 2000.0;
/// A depth map gives no useful interval, so with a repeller the whole inside is searched.
const MAX_CELLS_IN_REPELLED_SIDE: f64 = 300.0;
/// A bound that covers more pixels than this is mostly out of the frame.
const MAX_DETAIL: f64 = 2e6;

/// A blobby in object space. It is rendered as the mesh that `polygonise` makes once its size is known.
#[derive(Debug)]
pub struct Blobby {
    leaves: Vec<Leaf>,
    program: Program,
    /// The box around every ellipsoid and segment. The surface is sought nowhere else.
    support: Extent,
    variables: Vec<Variable>,
}

impl Blobby {
    /// `grounds` has an entry for each string of the request: the depth map that it names, if that could be read.
    pub fn new(
        leaf_count: usize,
        mut code: &[u32],
        floats: &[f32],
        grounds: &[Option<Arc<dyn Ground>>],
        mut variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        require_finite("floats of a blobby", floats)?;
        let (mut leaves, mut program) = (Vec::new(), Program::new());
        while let [opcode, rest @ ..] = code {
            code = rest;
            let mut take = |count: usize| {
                let taken = leading("operands of a blobby's last instruction", code, count)?;
                code = &code[count..];
                Ok::<_, ShapeError>(taken)
            };
            if (1000..=1003).contains(opcode) {
                leaves.push(leaf(*opcode, take(if *opcode == 1003 { 2 } else { 1 })?, floats, grounds)?);
                program.push(Operation::Leaf(leaves.len() - 1), &[]);
                continue;
            }
            let (operation, count) = match opcode {
                0 => (Operation::Add, take(1)?[0]),
                1 => (Operation::Multiply, take(1)?[0]),
                2 => (Operation::Maximum, take(1)?[0]),
                3 => (Operation::Minimum, take(1)?[0]),
                4 => (Operation::Subtract, 2),
                5 => (Operation::Divide, 2),
                6 => (Operation::Negate, 1),
                7 => (Operation::Add, 1),
                _ => return Err(ShapeError::Invalid(format!("a blobby has no opcode {opcode}"))),
            };
            // The request counts instructions from 0, and the program from 1.
            let earlier = |&operand: &u32| {
                Ok(1 + require_index("earlier instruction", operand as usize, program.result)?)
            };
            let operands =
                take(count as usize)?.iter().map(earlier).collect::<Result<Vec<_>, ShapeError>>()?;
            program.push(operation, &operands);
        }
        if leaves.len() > leaf_count {
            let actual = leaves.len();
            return Err(ShapeError::Invalid(format!(
                "the blobby declares {leaf_count} leaves, but has {actual}"
            )));
        }
        // The field gives the normals.
        variable::take(&mut variables, "N");
        Counts::new(1, leaves.len(), leaves.len()).fit(&mut variables)?;
        let support = extent_of(bumps(&leaves).flat_map(|bump| bump.support));
        if !leaves.is_empty() && support[0].min(-support[1]).min_element() < f64::from(f32::MIN) {
            return Err(ShapeError::NonFinite { what: "extents of a blobby" });
        }
        Ok(Self { leaves, program, support, variables })
    }

    pub fn bound(&self) -> Bounds {
        if self.support[0].is_finite() { Bounds::of_precise(self.support) } else { Bounds::EMPTY }
    }

    /// Whether the two can be keys of one moving blobby: the same code and the same variables.
    pub fn same_topology(&self, other: &Self) -> bool {
        self.program == other.program
            && self.support[0].is_finite() == other.support[0].is_finite()
            && variable::correspond(&self.variables, &other.variables)
    }

    /// A closed mesh, with normals and blended variables, for each of some keys of one topology. The first
    /// is exact, and the rest follow its leaves, so blobs do not merge or part during the motion. Each stays
    /// within its key's bound. `detail` is the area of the bound in pixels.
    pub fn polygonise(keys: &[Self], detail: f32) -> Vec<Shape> {
        keys.first().map_or_else(Vec::new, |first| contour::contour(keys, first.cell_size(detail)))
    }

    fn cell_size(&self, detail: f32) -> f64 {
        let size = self.support[1] - self.support[0];
        let largest_side = (size * DVec3::new(size.y, size.z, size.x)).max_element();
        let pixel = (largest_side / f64::from(detail).clamp(0.0, MAX_DETAIL)).sqrt();
        let mut radii: Vec<f64> = bumps(&self.leaves).map(|bump| bump.radius).collect();
        radii.sort_by(f64::total_cmp);
        let typical_radius = radii.get(radii.len() / 2).copied().unwrap_or(1.0);
        let shared_out = size.max_element() / (CELLS_FOR_LEAF * (radii.len() as f64).sqrt());
        let for_leaves = (typical_radius / CELLS_IN_RADIUS).max(shared_out.min(pixel / MAX_CELLS_IN_PIXEL));
        let cell = (pixel * PIXELS_IN_CELL).min(for_leaves);
        let repelled = self.leaves.iter().any(|leaf| matches!(leaf, Leaf::Repeller { .. }));
        let most_cells = if repelled { MAX_CELLS_IN_REPELLED_SIDE } else { MAX_CELLS_IN_SIDE };
        cell.max(size.max_element() / most_cells).max(f64::MIN_POSITIVE)
    }
}

fn bumps(leaves: &[Leaf]) -> impl Iterator<Item = &Bump> {
    leaves.iter().filter_map(|leaf| if let Leaf::Bump(bump) = leaf { Some(bump) } else { None })
}

fn leaf(
    opcode: u32,
    operands: &[u32],
    floats: &[f32],
    grounds: &[Option<Arc<dyn Ground>>],
) -> Result<Leaf, ShapeError> {
    let first = operands[operands.len() - 1] as usize;
    let parameters =
        |count: usize| Ok::<_, ShapeError>(&leading("floats", floats, first.saturating_add(count))?[first..]);
    Ok(match opcode {
        1000 => Leaf::Constant(parameters(1)?[0].into()),
        1001 => Leaf::ellipsoid(parameters(16)?),
        1002 => Leaf::segment(parameters(23)?),
        _ => {
            let parameters = parameters(4)?;
            let [reach, sharpness, bulge_height, bulge] =
                [0, 1, 2, 3].map(|index| f64::from(parameters[index]));
            match grounds[require_index("string", operands[0] as usize, grounds.len())?].clone() {
                Some(ground) => Leaf::Repeller { ground, reach, sharpness, bulge_height, bulge },
                None => Leaf::Constant(0.0),
            }
        }
    })
}
