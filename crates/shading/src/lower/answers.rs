//! The programs that rays ask of the materials they hit, which give less than all of shading does.

use smallvec::smallvec;

use super::Lowering;
use super::activation::Role;
use crate::check::globals::{self, Global};
use crate::linker::Recipe;
use crate::program::{Action, Ids, Program, Source};
use crate::{Input, Linker, Output};

/// Gives the surface's `Oi`.
pub fn link_opacity(linker: &Linker, recipe: &Recipe, shading: &Program) -> Program {
    let mut lowering = Lowering::new(linker, recipe, Role::Surface);
    lowering.bind_globals();
    lowering.run_as_peer();
    lowering.effects.clear();
    let (opacity, unshaded) = (lowering.global(Global::Oi), lowering.input(Input::Os, 3));
    with_messages_of(shading, lowering.finish(&opacity, &unshaded))
}

/// Gives the components of `wanted`, and NaN for what the material lacks.
pub fn link_answers(linker: &Linker, recipe: &Recipe, shading: &Program, wanted: &[Output]) -> Program {
    let mut lowering = Lowering::new(linker, recipe, Role::Surface);
    lowering.bind_globals();
    let mut answers: Vec<_> = wanted.iter().map(|output| lowering.primitive_answer(output)).collect();
    lowering.run_as_peer();
    for (answer, output) in answers.iter_mut().zip(wanted) {
        match output.name.split_once(':') {
            Some(("surface", name)) => *answer = lowering.variable_named(name),
            Some(("displacement", name)) => {
                *answer = lowering.other_extra(&Output { name: name.into(), element: output.element })
            }
            _ => {}
        }
    }
    lowering.effects.clear();
    let unknown = lowering.graph.constant(f32::NAN);
    let mut results = Vec::new();
    for (answer, output) in answers.into_iter().zip(wanted) {
        let width = output.element.components();
        results.extend(answer.filter(|values| values.len() == width).unwrap_or(smallvec![unknown; width]));
    }
    with_messages_of(shading, lowering.finish(&results, &[]))
}

/// Makes a program read the displacement's messages where `shading` has them. Any other is zero.
fn with_messages_of(shading: &Program, mut program: Program) -> Program {
    for instruction in &mut program.instructions {
        if let Action::Fetch(Source::Message(index)) = &mut instruction.action {
            let place = shading.messages.iter().position(|component| *component == program.messages[*index]);
            *index = place.unwrap_or(usize::MAX);
        }
    }
    program
}

impl Lowering<'_> {
    /// A global as it is before any shader has run, or a primitive variable.
    fn primitive_answer(&mut self, output: &Output) -> Option<Ids> {
        let name = output.name.strip_prefix("primitive:")?;
        let global = globals::find(name).map(|variable| self.global(variable));
        global.or_else(|| self.primitive_variable(name, output.element, Some(1)))
    }
}
