//! The interpreter. It does one instruction at a time on a whole batch, so the cost of decoding
//! is shared by all the points.

mod cast;
mod cone;
mod kernels;
mod maps;
mod registers;
mod services;
mod text;

pub use cast::RAY_KINDS;
pub use cone::GOLDEN;
pub use kernels::evaluate;
pub use maps::{MAP_FACTS, describe_map};
pub use registers::Registers;
pub use services::compute;

use tomales_math::MAX_LANES;

use crate::program::{Action, Preset, Program, Register, Service, Source};
use crate::{Axis, Batch, Emitter, Filled, Linker, Messages, Plane, stride};

/// Scratch memory of one thread. It grows to the largest batch and is then used again.
#[derive(Debug, Default)]
pub struct Workspace {
    pub(crate) registers: Registers,
    scratch: Vec<f32>,
    rays: cast::RayBuffers,
}

/// One run of a program.
pub struct Run<'a> {
    pub program: &'a Program,
    /// The values of [`Preset::Parameter`].
    pub numbers: &'a [f32],
    pub batch: &'a dyn Batch,
    pub messages: &'a Messages,
    pub linker: &'a Linker,
}

impl Run<'_> {
    /// Leaves the results in the program's result registers.
    pub fn execute(&self, workspace: &mut Workspace) {
        let program = self.program;
        workspace.registers.reset(self.batch.len(), program.presets.len(), program.register_count);
        for (register, &preset) in program.presets.iter().enumerate() {
            let value = match preset {
                Preset::Constant(value) => value,
                Preset::Parameter(index) => self.numbers[index],
            };
            workspace.registers.set_uniform(register as Register, value);
        }
        let (mut position, mut iterations) = (0, 0);
        while let Some(instruction) = program.instructions.get(position) {
            position += 1;
            let inputs = &program.operands[instruction.inputs.clone()];
            let outputs = &program.operands[instruction.outputs.clone()];
            match &instruction.action {
                Action::Lane(_) => {
                    let run = &program.instructions[position - 1..];
                    position += kernels::run(run, &program.operands, &mut workspace.registers) - 1;
                }
                Action::Fetch(source) => self.fetch(*source, outputs, workspace),
                Action::Differentiate(axis) => self.differentiate(*axis, inputs[0], outputs[0], workspace),
                Action::Service(Service::Report(report)) => {
                    if workspace.registers.any(inputs[0]) {
                        program.reports[*report].send(&self.linker.frame.log);
                    }
                    workspace.registers.set_uniform(outputs[0], 0.0);
                }
                Action::Service(service) => iterations += self.serve(*service, inputs, outputs, workspace),
                Action::Lookup(map, opened) => {
                    self.look_up(*map, opened, inputs, outputs, workspace);
                    iterations += workspace.registers.points() / 32;
                }
                Action::Cast(query, unused) => {
                    let rays = self.cast((*query, *unused), inputs, outputs, workspace);
                    iterations += rays.max(workspace.registers.points()) / 32;
                }
                Action::Emit(emitter) => emit(&program.tables.emitters[*emitter], inputs, outputs, workspace),
                Action::Guard { negated, end } => {
                    if !workspace.registers.guard(inputs, *negated) {
                        position = *end;
                    }
                }
                // A loop that has once run away is not given the time to do so again.
                Action::Repeat { start, report } if workspace.registers.any(inputs[0]) => {
                    iterations += 1 + (position - start) / 100;
                    if self.linker.has_run_away(iterations) || program.reports[*report].was_sent() {
                        program.reports[*report].send(&self.linker.frame.log);
                    } else {
                        position = *start;
                    }
                }
                Action::Repeat { .. } => {}
            }
        }
    }

    fn fetch(&self, source: Source, outputs: &[Register], workspace: &mut Workspace) {
        let Workspace { registers, scratch, .. } = workspace;
        let planes = registers.planes_mut(outputs[0], outputs.len());
        let len = self.batch.len();
        let filled = match source {
            Source::Input(input) => self.batch.fill(input, planes),
            Source::Message(index) => self.messages.fill(index, planes),
            Source::Ray => {
                self.describe_ray(planes);
                Filled::Uniform
            }
            Source::Text { variable, element } => {
                let mut last = ("", 0.0);
                for (point, number) in planes[..len].iter_mut().enumerate() {
                    let text = self.batch.string(variable, element, point);
                    if text != last.0 {
                        last = (text, self.linker.strings.number(text));
                    }
                    *number = last.1;
                }
                if planes[..len].iter().all(|&number| number == last.1) {
                    Filled::Uniform
                } else {
                    Filled::Varying
                }
            }
        };
        if filled == Filled::Varying {
            return outputs.iter().for_each(|&register| registers.pad(register));
        }
        scratch.clear();
        scratch.extend_from_slice(&planes[..outputs.len()]);
        outputs.iter().zip(scratch).for_each(|(&register, value)| registers.set_uniform(register, *value));
    }

    fn differentiate(&self, axis: Axis, input: Register, output: Register, workspace: &mut Workspace) {
        let Workspace { registers, scratch, .. } = workspace;
        let Plane::Varying(values) = registers.plane(input) else {
            return registers.set_uniform(output, 0.0);
        };
        scratch.resize(stride(self.batch.len()), 0.0);
        self.batch.differentiate(axis, values, scratch);
        registers.planes_mut(output, 1).copy_from_slice(scratch);
        registers.pad(output);
    }
}

fn emit(emitter: &Emitter, inputs: &[Register], outputs: &[Register], workspace: &mut Workspace) {
    let Workspace { registers, scratch, .. } = workspace;
    let (stride, [u, v]) = (stride(registers.points()), [0, 1].map(|axis| registers.plane(inputs[axis])));
    scratch.resize(outputs.len() * stride, 0.0);
    let points = registers.active().iter().flat_map(|&block| (block as usize * MAX_LANES..).take(MAX_LANES));
    emitter.sample(points.map(|point| (point, [u.at(point), v.at(point)])), |point, found| {
        for (plane, &value) in found.map(<[f32; 3]>::from).as_flattened().iter().enumerate() {
            scratch[plane * stride + point] = value;
        }
    });
    registers.set_planes(outputs, scratch);
}
