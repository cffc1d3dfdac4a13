//! Light loops. Each light is inlined once for each position that is lit, and the body of
//! `illuminance` once for each light. An area light counts as one light for each of its samples.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use smallvec::smallvec;

use super::Lowering;
use super::activation::{EmissionSlots, Role};
use super::flow::Exit;
use crate::check::globals::Global;
use crate::check::typed::{Cone, Emission, Illuminance};
use crate::machine::GOLDEN;
use crate::program::{Id, Ids, Lane, Operation, Service};
use crate::{Emitter, Input};

/// What one light gives to one position.
pub(super) struct Shining {
    pub light: usize,
    sample: usize,
    position: Ids,
    /// `L`, towards the light.
    direction: Ids,
    color: Ids,
    opacity: Ids,
    /// Where an `illuminate` or `solar` reached the position.
    lit: Id,
    /// Where one was run at all. Elsewhere the light is ambient.
    directed: Id,
    /// Where the light comes from infinitely far away.
    pub distant: Id,
    pub parameters: Vec<Ids>,
}

impl<'a> Lowering<'a> {
    /// The surface of a light, if it has one.
    fn emitter(&self, light: usize) -> Option<&'a Arc<Emitter>> {
        self.recipe.look.lights[light].casting.emitter.as_ref().filter(|emitter| !emitter.is_empty())
    }

    /// The lights that the current shader sees, each with the number of each of its samples.
    fn sources(&self) -> Vec<(usize, usize)> {
        let count =
            if matches!(self.activation.role, Role::Light(_)) { 0 } else { self.recipe.look.lights.len() };
        let samples = |light| 0..self.emitter(light).map_or(1, |emitter| emitter.samples);
        (0..count).flat_map(|light| samples(light).map(move |sample| (light, sample))).collect()
    }

    /// Moves the current light to a sample of its surface. Each point that is lit has its own shift of one lattice.
    fn move_to_sample(&mut self, emitter: &Arc<Emitter>, (light, sample): (usize, usize)) {
        let seed = self.input(Input::Seed, 1)[0];
        let graph = &mut self.graph;
        // No count of the draws of `random()` has a fraction.
        let shifts = [0.25, 0.75].map(|draw| {
            let draw = graph.constant(light as f32 + draw);
            graph.lane(Lane::Random, &[seed, draw])
        });
        let starts = [sample as f32, (sample as f32 * GOLDEN).fract()].map(|start| graph.constant(start));
        let (shifted, count) =
            (graph.each(Lane::Add, &[&starts, &shifts]), graph.constant(emitter.samples as f32));
        let square =
            [graph.lane(Lane::Divide, &[shifted[0], count]), graph.lane(Lane::Mod, &[shifted[1], Id::ONE])];
        let operation = Operation::Emit(graph.tables.add_emitter(emitter.clone()));
        let place = graph.apply(operation, &square, 6);
        for (global, values) in
            [(Global::P, &place[..3]), (Global::N, &place[3..]), (Global::Ng, &place[3..])]
        {
            self.set_global(global, values);
        }
        self.activation.is_area = true;
    }

    /// Runs a light unless it has run, and gives its index in `shining`.
    fn shine(&mut self, source @ (light, sample): (usize, usize), position: &Ids) -> usize {
        self.graph.work += self.shining.len() / 16;
        let is_same = |known: &Shining| (known.light, known.sample) == source && known.position == *position;
        if let Some(index) = self.shining.iter().position(is_same) {
            return index;
        }
        let (instance, emitter) = (&self.recipe.look.lights[light], self.emitter(light));
        let shining = self.as_shader(Role::Light(light), instance, |lowering| {
            let first = lowering.allocate(&[Id::FALSE; 3]).start;
            let emission = EmissionSlots { lit: first, directed: first + 1, distant: first + 2 };
            lowering.activation.emission = Some(emission);
            let origin = lowering.shader_to_camera();
            lowering.set_global(Global::P, &origin[12..]);
            lowering.set_global(Global::Ps, position);
            emitter.into_iter().for_each(|emitter| lowering.move_to_sample(emitter, source));
            lowering.bind_parameters();
            lowering.run_shader();
            if let Some(emitter) = emitter {
                let share = lowering.graph.constant((emitter.samples as f32).recip());
                let color = lowering.graph.each(Lane::Multiply, &[&lowering.global(Global::Cl), &[share]]);
                lowering.set_global(Global::Cl, &color);
            }
            let lit = lowering.state.slots[emission.lit];
            if instance.casting.shadows && !lowering.activation.casts_shadows && lit != Id::FALSE {
                lowering.shadow_light(position, lit);
            }
            let outward = lowering.global(Global::L);
            Shining {
                light,
                sample,
                position: position.clone(),
                direction: lowering.graph.each(Lane::Negate, &[&outward]),
                color: lowering.global(Global::Cl),
                opacity: lowering.global(Global::Ol),
                lit,
                directed: lowering.state.slots[emission.directed],
                distant: lowering.state.slots[emission.distant],
                parameters: lowering
                    .parameter_places()
                    .into_iter()
                    .map(|slots| lowering.read(slots))
                    .collect(),
            }
        });
        self.shining.push(shining);
        self.shining.len() - 1
    }

    pub(super) fn ambient(&mut self) -> Ids {
        let position = self.global(Global::P);
        let mut sum: Ids = smallvec![Id::ZERO; 3];
        for source in self.sources() {
            let index = self.shine(source, &position);
            let Shining { color, directed, .. } = &self.shining[index];
            let share = self.graph.each(Lane::Select, &[&[*directed], &[Id::ZERO], color]);
            sum = self.graph.each(Lane::Add, &[&sum, &share]);
        }
        sum
    }

    pub(super) fn illuminance(&mut self, statement: &Illuminance) {
        let category = statement.category.as_ref().map(|category| self.evaluate(category)[0]);
        let position = self.evaluate(&statement.position);
        let cone = self.cone(statement.cone.as_ref());
        let saved = [Global::L, Global::Cl, Global::Ol].map(|global| (global, self.global(global)));
        let outer_light = self.current_light;
        self.with_target(Exit::Break, |lowering| {
            for source in lowering.sources() {
                if lowering.state.mask == Id::FALSE || lowering.failure.is_some() {
                    break;
                }
                let index = lowering.shine(source, &position);
                let seen = lowering.select_light(index, category, cone.as_ref());
                lowering.branch(seen, |lowering, side| {
                    if side == 0 {
                        lowering.with_target(Exit::Continue, |lowering| lowering.execute(&statement.body));
                    }
                });
            }
        });
        self.current_light = outer_light;
        saved.iter().for_each(|(global, values)| self.set_global(*global, values));
    }

    /// Makes a light the current one, and gives the mask of the points that see it.
    fn select_light(&mut self, index: usize, category: Option<Id>, cone: Option<&(Ids, Id)>) -> Id {
        self.current_light = Some(index);
        let Shining { light, direction, color, opacity, lit, parameters, .. } = &self.shining[index];
        let mut seen = *lit;
        if let Some(wanted) = category {
            let declared = self.recipe.look.lights[*light].shader().parameters.iter().zip(parameters);
            let mut declared = declared.filter(|(parameter, _)| &*parameter.name == "__category");
            let own = declared.find_map(|(_, values)| values.first().copied()).unwrap_or(Id::ZERO);
            let belongs = self.graph.apply(Operation::Service(Service::InCategory), &[wanted, own], 1)[0];
            let belongs = self.graph.truth(belongs);
            seen = self.graph.and(belongs, seen);
        }
        let given =
            [(Global::L, direction.clone()), (Global::Cl, color.clone()), (Global::Ol, opacity.clone())];
        given.iter().for_each(|(global, values)| self.set_global(*global, values));
        let inside = self.inside(&given[0].1, cone);
        self.graph.and(seen, inside)
    }

    fn cone(&mut self, cone: Option<&Cone>) -> Option<(Ids, Id)> {
        cone.map(|cone| (self.evaluate(&cone.axis), self.evaluate(&cone.angle)[0]))
    }

    /// The mask of the points where a direction lies in a cone.
    fn inside(&mut self, direction: &[Id], cone: Option<&(Ids, Id)>) -> Id {
        const SLACK: f32 = 1e-5;
        let Some((axis, angle)) = cone else { return Id::TRUE };
        let graph = &mut self.graph;
        let direction = graph.normalize(direction);
        match graph.value_of(*angle) {
            Some(angle) if angle > PI - SLACK => Id::TRUE,
            Some(angle) if (angle - FRAC_PI_2).abs() < SLACK => {
                let cosine = graph.dot(&direction, axis);
                graph.lane(Lane::Less, &[Id::ZERO, cosine])
            }
            _ => {
                let (axis, half_turn) = (graph.normalize(axis), graph.constant(PI - SLACK));
                let (cosine, least) = (graph.dot(&direction, &axis), graph.lane(Lane::Cos, &[*angle]));
                let within = graph.lane(Lane::LessOrEqual, &[least, cosine]);
                let is_sphere = graph.lane(Lane::Less, &[half_turn, *angle]);
                graph.or(within, is_sphere)
            }
        }
    }

    /// `illuminate` or `solar`. A wide `solar` shines along its axis, and one with no axis comes
    /// straight down on the surface.
    pub(super) fn emit(&mut self, statement: &Emission) {
        let origin = statement.position.as_ref().map(|position| self.evaluate(position));
        let cone = self.cone(statement.cone.as_ref());
        let Some(EmissionSlots { lit, directed, distant }) = self.activation.emission else { return };
        let (direction, inside) = match (origin, cone) {
            (Some(origin), cone) => {
                // As the opposite of the surface's `L`, so that the two share their length and direction.
                let inward = self.graph.each(Lane::Subtract, &[&origin, &self.global(Global::Ps)]);
                let direction = self.graph.each(Lane::Negate, &[&inward]);
                let inside = self.inside(&direction, cone.as_ref());
                (direction, inside)
            }
            (None, Some((axis, _))) => (axis, Id::TRUE),
            (None, None) => (self.graph.each(Lane::Negate, &[&self.global(Global::N)]), Id::TRUE),
        };
        // An earlier statement keeps the points that this one does not reach.
        let missed = self.graph.not(inside);
        let kept = self.graph.and(self.state.slots[lit], missed);
        let direction = self.graph.each(Lane::Select, &[&[kept], &self.global(Global::L), &direction]);
        self.set_global(Global::L, &direction);
        self.state.slots[lit] = self.graph.or(self.state.slots[lit], inside);
        self.state.slots[directed] = Id::TRUE;
        let is_distant = if statement.position.is_none() { Id::TRUE } else { Id::FALSE };
        self.state.slots[distant] = self.graph.select(kept, self.state.slots[distant], is_distant);
        self.branch(inside, |lowering, side| {
            if side == 0 {
                lowering.execute(&statement.body);
            }
        });
    }
}
