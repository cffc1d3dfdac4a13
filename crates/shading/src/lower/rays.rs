//! The intrinsics behind the prelude's ray tracing, and the volumes that traced rays cross.

use smallvec::smallvec;

use super::Lowering;
use super::activation::Role;
use super::expression::Storage;
use crate::check::globals::Global;
use crate::check::typed::{Call, Form, Shape};
use crate::machine::RAY_KINDS;
use crate::program::{Id, Ids, Lane, Operation, Query, Source, fan};
use crate::{Input, Output, RayKind};

impl Lowering<'_> {
    /// `None` if `name` is not one of these. `all` is the components of all the arguments.
    pub(super) fn ray_intrinsic(&mut self, name: &str, all: &[Id]) -> Option<Ids> {
        Some(match name {
            "__number" | "__text" => all.into(),
            "__hidden" => smallvec![self.graph.push(Operation::Lane(Lane::Copy), all, 1)],
            "__position" => self.input(Input::P, 3),
            "__ray" => self.ray_facts(),
            "__light" => self.way_to_light(),
            "__aim" => self.graph.apply(Operation::Lane(Lane::Aim), all, 4),
            "__scatter" => self.graph.apply(Operation::Lane(Lane::Scatter), all, 3),
            "__transmission" => self.cast(Query::Transmission, all, 3),
            "__occlusion" => self.cast(Query::Occlusion, all, 4),
            "__probe" => self.cast(Query::Probe, all, 4),
            "__radiance" => self.cast(Query::Radiance, all, 11),
            "__has_volumes" => smallvec![if self.has_volumes() { Id::ONE } else { Id::ZERO }],
            "__cross_volumes" => self.cross_volumes(&all[..3], &all[3..6], &all[6..]),
            "isarealight" => smallvec![if self.activation.is_area { Id::ONE } else { Id::ZERO }],
            _ => return None,
        })
    }

    pub(super) fn ray_facts(&mut self) -> Ids {
        self.graph.apply(Operation::Fetch(Source::Ray), &[], 6)
    }

    /// Casts `fan` from the points that have come this far.
    fn cast(&mut self, query: Query, fan: &[Id], results: usize) -> Ids {
        self.activation.casts_shadows |= query == Query::Transmission;
        let operands = [fan, &[self.reached(), Id::ONE]].concat();
        self.graph.apply(Operation::Cast(query), &operands, results)
    }

    /// In a light that has run, dims `Cl` by what lies between it and the points of `lit`.
    pub(super) fn shadow_light(&mut self, position: &[Id], lit: Id) {
        let light = self.way_to_light();
        let way = self.graph.apply(Operation::Lane(Lane::Aim), &[&light[..3], position].concat(), 4);
        let (is_distant, is_ray) = (self.graph.truth(light[3]), self.graph.truth(way[3]));
        let (is_endless, endless) = (self.graph.and(is_distant, is_ray), self.graph.constant(f32::INFINITY));
        let far = self.graph.select(is_endless, endless, way[3]);
        let kind = RAY_KINDS.iter().position(|kind| *kind == RayKind::Transmission).unwrap_or(0);
        let mut fan = [Id::ZERO; fan::MASK];
        fan[fan::ORIGIN..][..3].copy_from_slice(position);
        fan[fan::AXIS..][..3].copy_from_slice(&way[..3]);
        let [weight, kind] = [-1.0, kind as f32].map(|number| self.graph.constant(number));
        (fan[fan::FAR], fan[fan::WEIGHT], fan[fan::KIND], fan[fan::BIAS]) = (far, weight, kind, weight);
        let mask = std::mem::replace(&mut self.state.mask, lit);
        let passed = self.cast(Query::Transmission, &fan, 3);
        self.state.mask = mask;
        let color = self.graph.each(Lane::Multiply, &[&self.global(Global::Cl), &passed]);
        self.set_global(Global::Cl, &color);
    }

    /// The way to the light in hand, and then 1 if that is only a direction.
    fn way_to_light(&mut self) -> Ids {
        let mut way = self.global(Global::L);
        let is_distant = match (self.activation.emission, self.current_light) {
            (Some(emission), _) => {
                way = self.graph.each(Lane::Negate, &[&way]);
                self.state.slots[emission.distant]
            }
            (None, Some(light)) => self.shining[light].distant,
            (None, None) => Id::FALSE,
        };
        way.push(self.graph.indicator(is_distant));
        way
    }

    /// One ray of a `gather` statement. The fan is followed by pairs of a name and the variable that takes
    /// its value. Gives 1 for a hit.
    pub(super) fn gather(&mut self, call: &Call, storages: &[Storage], arguments: &[&[Id]]) -> Id {
        let fan = arguments[0];
        let pairs = call.arguments[1..].as_chunks().0.iter().zip(storages[1..].iter().skip(1).step_by(2));
        let outputs: Vec<_> = pairs
            .filter_map(|([name, variable], storage)| match (&name.form, variable.shape) {
                (Form::Text(name), Shape::One(element)) => {
                    Some((Output { name: name.clone(), element }, storage))
                }
                _ => None,
            })
            .collect();
        let of_surface = |output: &Output| !output.name.starts_with("ray:");
        let wanted: Vec<_> = outputs.iter().map(|(output, _)| output.clone()).filter(of_surface).collect();
        let found = if wanted.is_empty() {
            self.cast(Query::Probe, fan, 4)
        } else {
            let width = wanted.iter().map(|output| output.element.components()).sum::<usize>();
            let list = self.graph.tables.add_wanted(wanted);
            self.cast(Query::Gather(list), fan, 1 + width)
        };
        let farthest = self.graph.constant(1e38);
        let hit = self.graph.lane(Lane::Less, &[found[0], farthest]);
        let mut rest = &found[1..];
        for (output, storage) in outputs {
            let width = output.element.components();
            let (mask, values) = match (&*output.name, width) {
                ("ray:origin", 3) => (Id::TRUE, &fan[fan::ORIGIN..][..3]),
                ("ray:direction", 3) => (Id::TRUE, &fan[fan::AXIS..][..3]),
                ("ray:length", 1) => (hit, &found[..1]),
                _ if !of_surface(&output) => continue,
                _ => {
                    let values;
                    (values, rest) = rest.split_at(width);
                    let is_known = self.graph.lane(Lane::Equal, &[values[0], values[0]]);
                    (self.graph.and(hit, is_known), values)
                }
            };
            let before = self.load(storage);
            let after = self.graph.each(Lane::Select, &[&[mask], values, &before]);
            self.store(storage, &after);
        }
        self.graph.indicator(hit)
    }

    /// Only the rays of a surface shader cross its volumes.
    fn has_volumes(&self) -> bool {
        let look = &self.recipe.look;
        self.activation.role == Role::Surface && (look.interior.is_some() || look.exterior.is_some())
    }

    /// The colour and opacity that remain of `found` after a ray from `origin` has come back along `way`.
    fn cross_volumes(&mut self, origin: &[Id], way: &[Id], found: &[Id]) -> Ids {
        let (normal, end) = (self.input(Input::Ng, 3), self.graph.each(Lane::Add, &[origin, way]));
        let slope = self.graph.dot(way, &normal);
        let inward = self.graph.lane(Lane::Less, &[slope, Id::ZERO]);
        let mut sides = [Ids::from(found), Ids::from(found)];
        self.branch(inward, |lowering, side| {
            let role = [Role::Interior, Role::Exterior][side];
            let (Some(volume), reached) = (lowering.recipe.instance(role), lowering.reached()) else {
                return;
            };
            sides[side] = lowering.as_shader(role, volume, |lowering| {
                lowering.state.mask = reached;
                let globals = [
                    (Global::P, &*end),
                    (Global::I, way),
                    (Global::Ci, &found[..3]),
                    (Global::Oi, &found[3..]),
                ];
                globals.into_iter().for_each(|(global, values)| lowering.set_global(global, values));
                lowering.bind_parameters();
                lowering.run_shader();
                [Global::Ci, Global::Oi].into_iter().flat_map(|global| lowering.global(global)).collect()
            });
        });
        self.graph.each(Lane::Select, &[&[inward], &sides[0], &sides[1]])
    }
}
