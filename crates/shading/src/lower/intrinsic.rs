//! The functions that the prelude declares without a body.

use smallvec::smallvec;

use super::expression::{Storage, is_text};
use super::{DRAWS, GRID_DRAWS, Lowering};
use crate::check::typed::{Call, Function};
use crate::program::{Id, Ids, Lane, Map, Operation, Service, Source};
use crate::{Axis, Input, Type};

/// Functions that are one operation on each component.
const COMPONENTWISE: [(&str, Lane); 13] = [
    ("abs", Lane::Abs),
    ("floor", Lane::Floor),
    ("sqrt", Lane::Sqrt),
    ("sin", Lane::Sin),
    ("cos", Lane::Cos),
    ("exp", Lane::Exp),
    ("log", Lane::Log),
    ("pow", Lane::Pow),
    ("atan", Lane::Atan2),
    ("mod", Lane::Mod),
    ("clamp", Lane::Clamp),
    ("mix", Lane::Mix),
    ("smoothstep", Lane::Smoothstep),
];

impl Lowering<'_> {
    pub(super) fn intrinsic(&mut self, function: &Function, call: &Call, storages: &[Storage]) -> Ids {
        let loaded: Vec<_> = storages.iter().map(|storage| self.load(storage)).collect();
        let arguments: Vec<_> = loaded.iter().map(|values| &values[..]).collect();
        let (name, width) = (&*function.name, function.returns.width());
        if let Some(&(_, lane)) = COMPONENTWISE.iter().find(|(known, _)| *known == name) {
            return self.graph.each(lane, &arguments);
        }
        let all = arguments.concat();
        if let Some(mut results) = self.ray_intrinsic(name, &all) {
            results.resize(width, Id::ZERO);
            return results;
        }
        match name {
            "__hit" => smallvec![self.gather(call, storages, &arguments)],
            "min" => self.reduce(Operation::Lane(Lane::Min), &all, width),
            "max" => self.reduce(Operation::Lane(Lane::Max), &all, width),
            "concat" => self.reduce(Operation::Service(Service::Concat), &all, width),
            "normalize" => self.graph.normalize(&all),
            "Du" => self.differentiate(Axis::U, &all),
            "Dv" => self.differentiate(Axis::V, &all),
            "noise" => self.channels(Lane::Noise, &all, width),
            "pnoise" => self.channels(Lane::PeriodicNoise, &all, width),
            "cellnoise" => self.channels(Lane::CellNoise, &all, width),
            "random" => (0..width).map(|_| self.random(call.uniform)).collect(),
            "spline" if is_text(call.arguments[0].shape) => self.spline(all[0], all[1], &all[2..], width),
            "spline" => self.spline(Id::ZERO, all[0], &all[1..], width),
            "match" => self.graph.apply(Operation::Service(Service::Match), &all, 1),
            "format" | "printf" => self.format(call, &arguments, width),
            "arraylength" => {
                let components =
                    call.arguments.first().and_then(|array| array.shape.element()).map(Type::components);
                smallvec![self.graph.constant((all.len() / components.unwrap_or(1)) as f32)]
            }
            "ambient" => self.ambient(),
            "shadername" => smallvec![self.shader_name(all.first().copied())],
            "__texture" => self.look_up(Map::Texture, &all, width),
            "__environment" => self.look_up(Map::Environment, &all, width),
            "__shadow" => self.look_up(Map::Shadow, &all, width),
            "__between" => self.between(all[0], all[1]),
            "__orientation" => self.input(Input::Orientation, 1),
            "__clipping" => {
                smallvec![self.graph.constant(self.linker.frame.clipping[usize::from(all[0] != Id::ZERO)])]
            }
            "__error" => smallvec![self.error(all[0])],
            "__failure" => {
                let complaint = self.error(all[0]);
                self.effects.push(complaint);
                smallvec![Id::ZERO]
            }
            _ => smallvec![self.query(function, call, storages, &arguments)],
        }
    }

    pub(super) fn input(&mut self, input: Input, width: usize) -> Ids {
        self.graph.apply(Operation::Fetch(Source::Input(input)), &[], width)
    }

    fn error(&mut self, message: Id) -> Id {
        let message = self.graph.strings.text(self.graph.value_of(message).unwrap_or(0.0));
        self.complaint(self.place.error(&*message), Id::TRUE)
    }

    /// Combines values of `width` components, from first to last.
    fn reduce(&mut self, operation: Operation, all: &[Id], width: usize) -> Ids {
        let mut combine = |so_far, &next| self.graph.apply(operation, &[so_far, next], 1)[0];
        (0..width)
            .map(|part| all[width + part..].iter().step_by(width).fold(all[part], &mut combine))
            .collect()
    }

    fn differentiate(&mut self, axis: Axis, values: &[Id]) -> Ids {
        values.iter().map(|&value| self.graph.apply(Operation::Differentiate(axis), &[value], 1)[0]).collect()
    }

    fn channels(&mut self, lane: fn(u8) -> Lane, operands: &[Id], width: usize) -> Ids {
        (0..width as u8).map(|channel| self.graph.lane(lane(channel), operands)).collect()
    }

    fn random(&mut self, uniform: bool) -> Id {
        let (seed, counter) = if uniform { (Input::GridSeed, GRID_DRAWS) } else { (Input::Seed, DRAWS) };
        let seed = self.input(seed, 1)[0];
        let step = self.graph.constant(if uniform { -1.0 } else { 1.0 });
        self.state.slots[counter] = self.graph.lane(Lane::Add, &[self.state.slots[counter], step]);
        self.graph.lane(Lane::Random, &[seed, self.state.slots[counter]])
    }

    /// `format`, or with no result `printf`.
    fn format(&mut self, call: &Call, arguments: &[&[Id]], width: usize) -> Ids {
        let mut operands = vec![arguments[0][0]];
        for (argument, values) in call.arguments.iter().zip(arguments).skip(1) {
            if is_text(argument.shape) {
                operands.extend(values.iter().flat_map(|&text| [Id::ZERO, text]));
            } else if !values.is_empty() {
                operands.push(self.graph.constant(values.len() as f32));
                operands.extend_from_slice(values);
            }
        }
        if width > 0 {
            return self.graph.apply(Operation::Service(Service::Format), &operands, 1);
        }
        operands.insert(0, self.reached());
        self.graph.work += operands.len();
        self.effects.push(self.graph.push(Operation::Service(Service::Print), &operands, 0));
        Ids::new()
    }

    fn look_up(&mut self, map: Map, arguments: &[Id], width: usize) -> Ids {
        if arguments[0] == Id::ZERO {
            return smallvec![arguments[2]; width];
        }
        self.activation.casts_shadows |= map == Map::Shadow;
        let operands = [&[self.reached()], arguments].concat();
        self.graph.apply(Operation::Lookup(map), &operands, width)
    }

    /// The candidates that a string may equal, each with the mask of the points where it does.
    pub(super) fn matching<'n, T>(
        &mut self,
        name: Id,
        candidates: impl IntoIterator<Item = (&'n str, T)>,
    ) -> Vec<(Id, T)> {
        let known = self.graph.value_of(name).map(|number| self.graph.strings.text(number));
        let test = |(text, candidate): (&str, T)| match &known {
            Some(known) => (**known == *text).then_some((Id::TRUE, candidate)),
            None => {
                let text = self.graph.text(text);
                Some((self.graph.lane(Lane::Equal, &[name, text]), candidate))
            }
        };
        candidates.into_iter().filter_map(test).collect()
    }

    /// Reports that `name` is none of the things that [`Self::matching`] found.
    pub(super) fn require_match<T>(&mut self, name: Id, matches: &[(Id, T)], thing: &str) {
        let found = matches.iter().fold(Id::FALSE, |found, (mask, _)| self.graph.or(found, *mask));
        if found != Id::TRUE {
            let message = match self.graph.value_of(name) {
                Some(number) => format!("there is no {thing} `{}`", self.graph.strings.text(number)),
                None => format!("there is no {thing} of the name that is given"),
            };
            let missing = self.graph.not(found);
            self.complain(self.place.error(message), missing);
        }
    }
}
