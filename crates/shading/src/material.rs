//! A material: the shaders of an object, ready to displace and shade its batches.

use std::sync::{Arc, OnceLock};

use crate::linker::{Answers, Recipe};
use crate::lower::{Linked, link, link_answers, link_opacity};
use crate::machine::{Registers, Run};
use crate::program::{Program, Register};
use crate::{Batch, Filled, Instance, Linker, Look, Needs, Output, Plane, Uses, Workspace, stride};

/// Aligned, so that threads which read it do not lose its line of the cache to those that count references.
#[derive(Debug)]
#[repr(align(64))]
pub struct Material {
    linker: Arc<Linker>,
    recipe: Arc<Recipe>,
    /// The matrices and parameter values of the shaders, for programs that do not have them built in.
    numbers: Vec<f32>,
    instances: [Option<Arc<Instance>>; 3],
}

/// What the displacement shader leaves for the other shaders. It is usually empty.
#[derive(Clone, Debug, Default)]
pub struct Messages {
    planes: Vec<f32>,
}

impl Messages {
    /// Those of the `chosen` among a batch of `len` points.
    pub fn select(&self, len: usize, chosen: &[usize]) -> Self {
        let mut planes = Vec::new();
        for plane in self.planes.chunks_exact(stride(len)) {
            planes.extend(chosen.iter().map(|&point| plane[point]));
            planes.resize(planes.len().next_multiple_of(stride(chosen.len())), 0.0);
        }
        Self { planes }
    }

    pub(crate) fn fill(&self, index: usize, out: &mut [f32]) -> Filled {
        match self.planes.chunks_exact(out.len()).nth(index) {
            Some(plane) => out.copy_from_slice(plane),
            None => out.fill(0.0),
        }
        Filled::Varying
    }
}

pub struct Displaced<'a> {
    pub position: [Plane<'a>; 3],
    pub normal: [Plane<'a>; 3],
    pub messages: Messages,
}

pub struct Shaded<'a> {
    pub color: [Plane<'a>; 3],
    pub opacity: [Plane<'a>; 3],
    results: Results<'a>,
}

impl<'a> Shaded<'a> {
    /// The components of all of [`crate::Frame::outputs`], one after another.
    pub fn extras(&self) -> impl Iterator<Item = Plane<'a>> + use<'a> {
        self.results.rest()
    }
}

/// The results of a program: two triples, and perhaps more planes.
#[derive(Clone, Copy)]
struct Results<'a> {
    registers: &'a Registers,
    list: &'a [Register],
}

impl<'a> Results<'a> {
    fn triple(self, index: usize) -> [Plane<'a>; 3] {
        [0, 1, 2].map(|component| self.registers.plane(self.list[3 * index + component]))
    }

    fn rest(self) -> impl ExactSizeIterator<Item = Plane<'a>> {
        self.list[6..].iter().map(move |&register| self.registers.plane(register))
    }
}

impl Material {
    /// Cheap: programs are made on first use, and shared with like materials.
    pub fn new(linker: &Arc<Linker>, look: Look) -> Self {
        let instances = [Some(look.surface.clone()), look.displacement.clone(), look.atmosphere.clone()];
        let (recipe, numbers) = linker.enrol(look);
        Self { linker: linker.clone(), recipe, numbers, instances }
    }

    /// The surface, and the displacement and atmosphere if there are any.
    pub fn instances(&self) -> impl Iterator<Item = &Arc<Instance>> {
        self.instances.iter().flatten()
    }

    /// The lights that are on.
    pub fn lights(&self) -> &[Arc<Instance>] {
        &self.recipe.look.lights
    }

    /// A material for the same batches, with only this surface and these lights.
    pub fn with_shaders(&self, surface: Arc<Instance>, lights: Vec<Arc<Instance>>) -> Self {
        let Look { variables, attributes, spaces, .. } = self.recipe.look.clone();
        Self::new(&self.linker, Look { lights, variables, attributes, spaces, ..Look::new(surface) })
    }

    fn linked(&self) -> &Linked {
        self.recipe.linked.get_or_init(|| link(&self.linker, &self.recipe))
    }

    pub fn needs(&self) -> &Needs {
        &self.linked().needs
    }

    /// The number of instructions that `shade` runs through: a measure of its cost.
    pub fn instruction_count(&self) -> usize {
        self.linked().shading.instructions.len()
    }

    fn run<'a>(
        &self,
        program: &'a Program,
        batch: &dyn Batch,
        messages: &Messages,
        workspace: &'a mut Workspace,
    ) -> Results<'a> {
        Run { program, numbers: &self.numbers, batch, messages, linker: &self.linker }.execute(workspace);
        Results { registers: &workspace.registers, list: &program.results }
    }

    pub fn displace<'a>(&'a self, batch: &dyn Batch, workspace: &'a mut Workspace) -> Displaced<'a> {
        let results = self.run(&self.linked().displacement, batch, &Messages::default(), workspace);
        let stride = stride(batch.len());
        let mut planes = vec![0.0; results.rest().len() * stride];
        results.rest().zip(planes.chunks_exact_mut(stride)).for_each(|(plane, out)| plane.copy_to(out));
        Displaced { position: results.triple(0), normal: results.triple(1), messages: Messages { planes } }
    }

    /// Only the positions that [`Self::displace`] would give, to the bit.
    pub fn displace_positions<'a>(
        &'a self,
        batch: &dyn Batch,
        workspace: &'a mut Workspace,
    ) -> [Plane<'a>; 3] {
        self.run(&self.linked().positions, batch, &Messages::default(), workspace).triple(0)
    }

    /// Runs the surface, its lights and the atmosphere. The batch gives the displaced `P` and `N`.
    pub fn shade<'a>(
        &'a self,
        batch: &dyn Batch,
        messages: &Messages,
        workspace: &'a mut Workspace,
    ) -> Shaded<'a> {
        let results = self.run(&self.linked().shading, batch, messages, workspace);
        Shaded { color: results.triple(0), opacity: results.triple(1), results }
    }

    fn opacity_program(&self) -> &Program {
        self.recipe.opacity.get_or_init(|| link_opacity(&self.linker, &self.recipe, &self.linked().shading))
    }

    /// What [`Self::opacity`] asks of a batch.
    pub fn opacity_uses(&self) -> &Uses {
        &self.opacity_program().uses
    }

    /// Only the surface's `Oi`, which is all that a transmission ray needs.
    pub fn opacity<'a>(
        &'a self,
        batch: &dyn Batch,
        messages: &Messages,
        workspace: &'a mut Workspace,
    ) -> [Plane<'a>; 3] {
        self.run(self.opacity_program(), batch, messages, workspace).triple(0)
    }

    fn answers_program(&self, wanted: &[Output]) -> &Program {
        let mut place = &self.recipe.answers;
        loop {
            let answers = place.get_or_init(|| {
                let program = link_answers(&self.linker, &self.recipe, &self.linked().shading, wanted);
                Box::new(Answers { wanted: wanted.into(), program, next: OnceLock::new() })
            });
            if answers.wanted == wanted {
                return &answers.program;
            }
            place = &answers.next;
        }
    }

    /// What [`Self::answer`] asks of a batch.
    pub fn answer_uses(&self, wanted: &[Output]) -> &Uses {
        &self.answers_program(wanted).uses
    }

    /// A plane for each component of the values that `gather` wants, which have names such as
    /// `surface:Ci` and `primitive:N`. What the material lacks is NaN.
    pub fn answer<'a>(
        &'a self,
        wanted: &[Output],
        batch: &dyn Batch,
        messages: &Messages,
        workspace: &'a mut Workspace,
    ) -> impl Iterator<Item = Plane<'a>> + use<'a> {
        let Results { registers, list } = self.run(self.answers_program(wanted), batch, messages, workspace);
        list.iter().map(|&register| registers.plane(register))
    }
}
