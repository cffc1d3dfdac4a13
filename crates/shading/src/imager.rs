//! Runs an imager shader over filtered pixels. `P` is the centre of a pixel in raster space.

use std::sync::{Arc, OnceLock};

use glam::Mat4;
use tomales_math::hash;

use crate::linker::Recipe;
use crate::lower::link_imager;
use crate::machine::Run;
use crate::program::Program;
use crate::{Axis, Batch, Filled, Input, Instance, Linker, Look, Messages, Workspace, stride};

/// A run of pixels in one row, as planes of equal length.
pub struct Pixels<'a> {
    /// The column and row of the first pixel.
    pub start: [usize; 2],
    /// The width of a pixel in raster space: 1, except in a reduced picture.
    pub spacing: f32,
    pub color: [&'a mut [f32]; 3],
    /// No coloured opacity is kept, so the shader's `Oi` starts as this too.
    pub alpha: &'a mut [f32],
}

#[derive(Debug)]
pub struct Imager {
    linker: Arc<Linker>,
    recipe: Recipe,
    program: OnceLock<Program>,
}

impl Imager {
    pub fn new(linker: &Arc<Linker>, instance: Arc<Instance>) -> Self {
        let recipe = Recipe::exact(Look::new(instance), &linker.strings);
        Self { linker: linker.clone(), recipe, program: OnceLock::new() }
    }

    pub fn run(&self, pixels: Pixels<'_>, workspace: &mut Workspace) {
        if pixels.is_empty() {
            return;
        }
        let program = self.program.get_or_init(|| link_imager(&self.linker, &self.recipe));
        Run { program, numbers: &[], batch: &pixels, messages: &Messages::default(), linker: &self.linker }
            .execute(workspace);
        let planes = pixels.color.into_iter().chain([pixels.alpha]);
        // The results are `Ci`, `Oi` and `alpha`.
        let results = program.results[..3].iter().chain(&program.results[6..]);
        planes.zip(results).for_each(|(plane, &result)| workspace.registers.plane(result).copy_to(plane));
    }
}

impl Batch for Pixels<'_> {
    fn len(&self) -> usize {
        self.alpha.len()
    }

    fn fill(&self, input: Input, out: &mut [f32]) -> Filled {
        let [x, y] = self.start;
        let value = |component: usize, point: usize| match input {
            Input::Variable(0) => self.color[component][point],
            Input::Variable(_) => self.alpha[point],
            Input::P => [(x + point) as f32 + 0.5, y as f32 + 0.5, 0.0][component] * self.spacing,
            Input::Seed => f32::from_bits(hash::combine(hash::mix(y as u32), (x + point) as u32)),
            Input::ObjectToCamera => Mat4::IDENTITY.to_cols_array()[component],
            _ => 0.0,
        };
        for (component, plane) in out.chunks_exact_mut(stride(self.len())).enumerate() {
            plane[..self.len()]
                .iter_mut()
                .enumerate()
                .for_each(|(point, out)| *out = value(component, point));
        }
        Filled::Varying
    }

    fn string(&self, _: usize, _: usize, _: usize) -> &str {
        ""
    }

    /// A pixel knows nothing of its neighbours.
    fn differentiate(&self, _: Axis, _: &[f32], out: &mut [f32]) {
        out.fill(0.0);
    }
}
