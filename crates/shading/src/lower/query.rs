//! The functions that ask for a value by name: message passing, `option`, `attribute`,
//! `rendererinfo` and `textureinfo`. Each stores what it finds and tells whether it found it.

use super::Lowering;
use super::activation::Role;
use super::expression::{Storage, is_text};
use crate::check::typed::{Call, Function};
use crate::machine::MAP_FACTS;
use crate::program::{Id, Ids, Lane, Operation, Service, Source};
use crate::{Facts, Type, Value};

/// A value that a query finds at the points of a mask.
struct Answer {
    mask: Id,
    is_text: bool,
    values: Ids,
}

impl Lowering<'_> {
    pub(super) fn query(
        &mut self,
        function: &Function,
        call: &Call,
        storages: &[Storage],
        arguments: &[&[Id]],
    ) -> Id {
        let (name, last) = (arguments[function.fixed - 1][0], function.fixed);
        let Some(storage) = storages.get(last) else {
            let message = format!("`{}` needs a variable to store its answer in", function.name);
            self.complain(self.place.error(message), Id::TRUE);
            return Id::ZERO;
        };
        let answers = match &*function.name {
            "surface" => self.messages(Role::Surface, name),
            "displacement" => self.messages(Role::Displacement, name),
            "atmosphere" | "incident" => self.messages(Role::Atmosphere, name),
            "lightsource" => self.light_messages(name),
            "option" => self.facts(&self.linker.frame.options, name),
            "attribute" => self.facts(&self.recipe.look.attributes, name),
            "rendererinfo" => self.facts(&renderer_facts(), name),
            "textureinfo" => self.map_facts(arguments[0][0], name),
            _ => Vec::new(),
        };
        let (mut values, mut found) = (Ids::from_slice(arguments[last]), Id::FALSE);
        for answer in answers.into_iter().filter(|answer| !answer.values.is_empty()) {
            if answer.is_text == is_text(call.arguments[last].shape) && answer.values.len() == values.len() {
                values = self.graph.each(Lane::Select, &[&[answer.mask], &answer.values, &values]);
                found = self.graph.or(found, answer.mask);
            }
        }
        self.store(storage, &values);
        self.graph.indicator(found)
    }

    fn facts(&mut self, facts: &Facts, name: Id) -> Vec<Answer> {
        let found = self.matching(name, facts.iter().map(|(name, value)| (&**name, value)));
        let answer = |(mask, value): (Id, &Value)| {
            let values =
                value.numbers(self.graph.strings).map(|number| self.graph.constant(number)).collect();
            Answer { mask, is_text: matches!(value, Value::Strings(_)), values }
        };
        found.into_iter().map(answer).collect()
    }

    fn map_facts(&mut self, map: Id, name: Id) -> Vec<Answer> {
        let count = MAP_FACTS.iter().map(|(_, _, width)| 1 + width).sum();
        let all = self.graph.apply(Operation::Service(Service::MapInfo), &[map], count);
        let mut rest = &all[..];
        let facts = MAP_FACTS.map(|(name, is_text, width)| {
            let fact;
            (fact, rest) = rest.split_at(1 + width);
            (name, (is_text, fact))
        });
        let found = self.matching(name, facts);
        let answer = |(asked, (is_text, fact)): (Id, (bool, &[Id]))| {
            let present = self.graph.truth(fact[0]);
            Answer { mask: self.graph.and(asked, present), is_text, values: fact[1..].into() }
        };
        found.into_iter().map(answer).collect()
    }

    /// The parameters of the shader in `role` that `name` may mean: a mask, an index and whether it is a string.
    fn parameters_called(&mut self, role: Role, name: Id) -> Vec<(Id, (usize, bool))> {
        let parameters =
            self.recipe.instance(role).into_iter().flat_map(|instance| &instance.shader().parameters);
        let named =
            parameters.enumerate().map(|(index, it)| (&*it.name, (index, it.element == Type::String)));
        self.matching(name, named)
    }

    fn light_messages(&mut self, name: Id) -> Vec<Answer> {
        let Some(current) = self.current_light else { return Vec::new() };
        let found = self.parameters_called(Role::Light(self.shining[current].light), name);
        let values = &self.shining[current].parameters;
        found
            .into_iter()
            .map(|(mask, (index, is_text))| Answer { mask, is_text, values: values[index].clone() })
            .collect()
    }

    fn messages(&mut self, role: Role, name: Id) -> Vec<Answer> {
        let found = self.parameters_called(role, name);
        let values = if found.is_empty() { Vec::new() } else { self.parameters_of(role) };
        found
            .into_iter()
            .map(|(mask, (index, is_text))| Answer { mask, is_text, values: values[index].clone() })
            .collect()
    }

    /// The parameters of the shader in `role`, as they are by now.
    pub(super) fn parameters_of(&mut self, role: Role) -> Vec<Ids> {
        if let Some((_, places)) = self.peers.iter().find(|(peer, _)| *peer == role) {
            return places.iter().map(|slots| self.read(slots.clone())).collect();
        }
        let Some(instance) = self.recipe.instance(role) else { return Vec::new() };
        let mut parameters: Vec<Ids> = self.as_shader(role, instance, |lowering| {
            lowering.bind_parameters();
            lowering.parameter_places().into_iter().map(|slots| lowering.read(slots)).collect()
        });
        // The displacement ran in a program of its own, which keeps the outputs that are asked for.
        if role == Role::Displacement {
            let components = instance.shader().parameters.iter().zip(&mut parameters);
            let components =
                components.flat_map(|(it, values)| values.iter_mut().map(|value| (it.output, value)));
            for (component, (_, value)) in components.enumerate().filter(|(_, (is_output, _))| *is_output) {
                *value = self.graph.apply(Operation::Fetch(Source::Message(component)), &[], 1)[0];
            }
        }
        parameters
    }

    /// The name of the current shader, or of the one of a given kind.
    pub(super) fn shader_name(&mut self, kind: Option<Id>) -> Id {
        let Some(kind) = kind else { return self.graph.text(self.activation.shader().name()) };
        let light = match self.activation.role {
            Role::Light(_) => Some(self.activation.role),
            _ => self.current_light.map(|current| Role::Light(self.shining[current].light)),
        };
        let roles = [
            ("surface", Role::Surface),
            ("displacement", Role::Displacement),
            ("atmosphere", Role::Atmosphere),
        ];
        let roles = self.matching(kind, roles.into_iter().chain(light.map(|light| ("lightsource", light))));
        roles.into_iter().fold(Id::ZERO, |others, (mask, role)| {
            let name =
                self.graph.text(self.recipe.instance(role).map_or("", |instance| instance.shader().name()));
            self.graph.select(mask, name, others)
        })
    }
}

fn renderer_facts() -> Facts {
    let version = env!("CARGO_PKG_VERSION");
    let numbers = version.split('.').map(|part| part.parse().unwrap_or(0.0)).chain([0.0]).take(4);
    Facts::from([
        ("renderer".into(), Value::Strings(vec!["Tomales".into()])),
        ("version".into(), Value::Numbers(numbers.collect())),
        ("versionstring".into(), Value::Strings(vec![version.into()])),
    ])
}
