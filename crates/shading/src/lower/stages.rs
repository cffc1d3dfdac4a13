//! The programs of a material: displacement, and then surface, lights and atmosphere together.

use smallvec::smallvec;

use super::Lowering;
use super::activation::Role;
use crate::check::globals::{self, Global};
use crate::linker::Recipe;
use crate::program::{Id, Ids, Lane, Program, compile};
use crate::{Input, Linker, Needs, Output, Value, limits};

#[derive(Debug)]
pub struct Linked {
    /// Gives `P`.
    pub positions: Program,
    /// Gives `P`, `N` and the messages that `shading` asks for.
    pub displacement: Program,
    /// Gives `Ci`, `Oi` and the extra outputs.
    pub shading: Program,
    pub needs: Needs,
}

pub fn link(linker: &Linker, recipe: &Recipe) -> Linked {
    let (shading, keeps_opacity) = Lowering::new(linker, recipe, Role::Surface).shading();

    let mut lowering = Lowering::new(linker, recipe, Role::Displacement);
    let before = [lowering.input(Input::P, 3), lowering.input(Input::N, 3)].concat();
    let mut after = before.clone();
    if recipe.look.displacement.is_some() {
        lowering.bind_globals();
        lowering.run_as_peer();
        after = [lowering.global(Global::P), lowering.global(Global::N)].concat();
        let parameters = lowering.parameters_of(Role::Displacement).concat();
        after.extend(
            shading.messages.iter().map(|&component| parameters.get(component).copied().unwrap_or(Id::ZERO)),
        );
    }
    let displacement = lowering.finish(&after, &before);
    let effects = std::mem::take(&mut lowering.effects);
    let positions = lowering.finish(&after[..3], &before);
    let needs = Needs {
        displaces: after != before || !effects.is_empty(),
        moves_points: after[..3] != before[..3],
        positions: positions.uses.clone(),
        displacement: displacement.uses.clone(),
        shading: shading.uses.clone(),
        keeps_opacity,
        traces: shading.uses.traces,
    };
    Linked { positions, displacement, shading, needs }
}

/// The program that takes `Ci`, `Oi` and `alpha` as the batch's variables 0, 1 and 2, and gives them back.
pub fn link_imager(linker: &Linker, recipe: &Recipe) -> Program {
    const PIXEL: [(Global, usize); 3] = [(Global::Ci, 3), (Global::Oi, 3), (Global::Alpha, 1)];
    let mut lowering = Lowering::new(linker, recipe, Role::Surface);
    lowering.bind_globals();
    let mut before = Vec::new();
    for (variable, (global, width)) in PIXEL.into_iter().enumerate() {
        let values = lowering.input(Input::Variable(variable), width);
        lowering.set_global(global, &values);
        before.extend(values);
    }
    lowering.set_imager_globals();
    lowering.run_as_peer();
    let mut after = PIXEL.map(|(global, _)| lowering.global(global)).concat();
    // The specification's imagers set `Oi` and leave `alpha` to follow it.
    if after[6] == before[6] && after[3..6] != before[3..6] {
        let sum = lowering.graph.dot(&after[3..6], &[Id::ONE; 3]);
        let count = lowering.graph.constant(3.0);
        after[6] = lowering.graph.lane(Lane::Divide, &[sum, count]);
    }
    lowering.finish(&after, &before)
}

impl Lowering<'_> {
    /// Runs the current shader, with its parameters open to the others.
    pub(super) fn run_as_peer(&mut self) {
        self.bind_parameters();
        self.peers.push((self.activation.role, self.parameter_places()));
        self.run_shader();
    }

    /// Also tells whether an opaque `Os` gives an opaque `Oi`.
    fn shading(mut self) -> (Program, bool) {
        self.bind_globals();
        self.run_as_peer();
        let outputs = &self.linker.frame.outputs;
        let mut extras: Vec<_> = outputs.iter().map(|output| self.extra(output)).collect();
        if let Some(atmosphere) = &self.recipe.look.atmosphere {
            let handed_on = [Global::Ci, Global::Oi].map(|global| (global, self.global(global)));
            let results = self.as_shader(Role::Atmosphere, atmosphere, |lowering| {
                handed_on.iter().for_each(|(global, values)| lowering.set_global(*global, values));
                lowering.run_as_peer();
                for (extra, output) in extras.iter_mut().zip(outputs) {
                    if extra.is_none() || ["Ci", "Oi"].contains(&&*output.name) {
                        *extra = lowering.extra(output);
                    }
                }
                lowering.peers.pop();
                [Global::Ci, Global::Oi].map(|global| (global, lowering.global(global)))
            });
            // The atmosphere lies between the camera and what it sees.
            let depth = self.ray_facts()[0];
            let is_traced = self.graph.truth(depth);
            for ((global, before), (_, after)) in handed_on.iter().zip(&results) {
                let values = self.graph.each(Lane::Select, &[&[is_traced], before, after]);
                self.set_global(*global, &values);
            }
        }
        let mut results = [self.global(Global::Ci), self.global(Global::Oi)].concat();
        for (extra, output) in extras.into_iter().zip(outputs) {
            let extra = extra.or_else(|| self.other_extra(output)).unwrap_or(smallvec![Id::ZERO]);
            results.extend(extra.into_iter().cycle().take(output.element.components()));
        }
        let unshaded = [self.input(Input::Cs, 3), self.input(Input::Os, 3)].concat();
        let keeps_opacity = (3..6).all(|index| [Id::ONE, unshaded[index]].contains(&results[index]));
        (self.finish(&results, &unshaded), keeps_opacity)
    }

    fn extra(&self, output: &Output) -> Option<Ids> {
        self.variable_named(&output.name).filter(|values| !values.is_empty())
    }

    /// An output channel that is a parameter of the displacement, or a primitive variable.
    pub(super) fn other_extra(&mut self, output: &Output) -> Option<Ids> {
        let parameters =
            self.recipe.look.displacement.as_ref().map_or(&[][..], |it| it.shader().parameters());
        match parameters.iter().position(|parameter| parameter.name == output.name) {
            Some(index) => {
                Some(self.parameters_of(Role::Displacement).swap_remove(index)).filter(|it| !it.is_empty())
            }
            None => self.primitive_variable(&output.name, output.element, Some(1)),
        }
    }

    /// `u` and `s`, and `v` and `t`, run from 0 to 1 over the image.
    fn set_imager_globals(&mut self) {
        let frame = &self.linker.frame;
        let size = match frame.options.get("Format") {
            Some(Value::Numbers(format)) if format.len() >= 2 => [format[0], format[1]],
            _ => [1.0; 2],
        };
        let position = self.global(Global::P);
        let [du, dv] = size.map(|size| self.graph.constant(size.recip()));
        let [u, v] =
            [[position[0], du], [position[1], dv]].map(|factors| self.graph.lane(Lane::Multiply, &factors));
        let [time, dtime] =
            [frame.shutter[0], frame.shutter[1] - frame.shutter[0]].map(|time| self.graph.constant(time));
        let globals = [
            ("u", u),
            ("s", u),
            ("v", v),
            ("t", v),
            ("du", du),
            ("dv", dv),
            ("time", time),
            ("dtime", dtime),
        ];
        for (variable, value) in
            globals.into_iter().filter_map(|(name, value)| Some((globals::find(name)?, value)))
        {
            self.set_global(variable, &[value]);
        }
    }

    /// Compiles `results`. If a limit was passed, that is reported and `plain` takes their place.
    pub(super) fn finish(&mut self, results: &[Id], plain: &[Id]) -> Program {
        if self.failure.is_none() {
            let program = compile(&self.graph, results, &self.effects);
            if program.register_count - program.presets.len() <= limits::REGISTERS {
                return program;
            }
            let span = self.activation.shader().code.span;
            self.failure =
                Some(self.describe(span.over_limit("values in use at one time", limits::REGISTERS)));
        }
        self.failure.iter().for_each(|failure| self.linker.frame.log.report(failure.clone()));
        let plain: Vec<_> =
            plain.iter().copied().chain(std::iter::repeat(Id::ZERO)).take(results.len()).collect();
        compile(&self.graph, &plain, &[])
    }
}
