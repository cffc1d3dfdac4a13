//! Starts a shader: gives it its globals and its parameters.

use std::ops::Range;

use smallvec::smallvec;

use super::Lowering;
use crate::check::globals::{self, GLOBALS, Global};
use crate::check::typed::VariableId;
use crate::program::{Id, Ids, Operation, Source};
use crate::{Input, Instance, Shader, Type, Variable};

/// The part that a shader plays in a material. An imager plays the surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Surface,
    Displacement,
    Atmosphere,
    Interior,
    Exterior,
    Light(usize),
}

/// One run of one shader.
pub(super) struct Activation<'a> {
    pub role: Role,
    pub instance: &'a Instance,
    /// The slots of each variable that is in scope.
    pub places: Vec<Range<usize>>,
    /// In a light.
    pub emission: Option<EmissionSlots>,
    /// Whether this is a light at a point of its own surface.
    pub is_area: bool,
    /// Whether the shader has so far read a shadow map or cast a transmission ray.
    pub casts_shadows: bool,
}

/// The slots of a light's masks.
#[derive(Clone, Copy)]
pub(super) struct EmissionSlots {
    /// Where an `illuminate` or `solar` has reached the point that is lit.
    pub lit: usize,
    /// Where one has been run at all.
    pub directed: usize,
    /// Where the light comes from infinitely far away.
    pub distant: usize,
}

impl<'a> Activation<'a> {
    pub fn new(role: Role, instance: &'a Instance) -> Self {
        let places = vec![0..0; instance.shader().code.variable_count];
        Self { role, instance, places, emission: None, is_area: false, casts_shadows: false }
    }

    pub fn shader(&self) -> &'a Shader {
        self.instance.shader()
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn global(&self, global: impl Into<VariableId>) -> Ids {
        self.read(self.activation.places[global.into()].clone())
    }

    pub(super) fn set_global(&mut self, global: impl Into<VariableId>, values: &[Id]) {
        self.write(self.activation.places[global.into()].clone(), values);
    }

    pub(super) fn bind_globals(&mut self) {
        self.place = self.activation.shader().code.span;
        for (variable, global) in GLOBALS.iter().enumerate() {
            let width = global.element.components();
            let may_be_replaced = matches!(global.input, Some(Input::Cs | Input::Os | Input::S | Input::T));
            let replaced =
                may_be_replaced.then(|| self.primitive_variable(global.name, global.element, Some(1)));
            let values = match (replaced.flatten(), global.input) {
                (Some(values), _) => values,
                (None, Some(input @ (Input::S | Input::T)))
                    if let Some(both) = self.primitive_variable("st", Type::Float, Some(2)) =>
                {
                    smallvec![both[usize::from(input == Input::T)]]
                }
                (None, Some(input)) => self.input(input, width),
                (None, None) => smallvec![Id::ZERO; width],
            };
            self.activation.places[variable] = self.allocate(&values);
        }
        for (global, value) in [(Global::Oi, 1.0), (Global::Ol, 1.0), (Global::Ncomps, 3.0)] {
            let value = self.graph.constant(value);
            self.set_global(global, &[value; 3]);
        }
        let pi = self.graph.constant(std::f32::consts::PI);
        self.set_global(Global::Pi, &[pi]);
    }

    /// Gives each parameter the value from the primitive, the instance or its default, in that order.
    pub(super) fn bind_parameters(&mut self) {
        let Activation { role, instance, .. } = self.activation;
        let shader = instance.shader();
        shader.code.preamble.iter().for_each(|statement| self.execute(statement));
        for (index, (parameter, declaration)) in
            shader.parameters.iter().zip(&shader.code.parameters).enumerate()
        {
            let length = (!parameter.resizable).then_some(parameter.array_length.unwrap_or(1));
            let attached = match role {
                Role::Light(_) => None,
                _ => self.primitive_variable(&parameter.name, parameter.element, length),
            };
            let values = match (attached, instance.place_of(index)) {
                (Some(values), _) => values,
                (None, Some(numbers)) => self.instance_numbers(numbers),
                (None, None) => self.initial_value(declaration),
            };
            self.bind(declaration, &values);
        }
    }

    /// The slots of the current shader's parameters.
    pub(super) fn parameter_places(&self) -> Vec<Range<usize>> {
        let parameters = self.activation.shader().code.parameters.iter();
        parameters.map(|parameter| self.activation.places[parameter.variable].clone()).collect()
    }

    pub(super) fn run_shader(&mut self) {
        self.run_body(&self.activation.shader().code.body, 0);
    }

    /// Some of the numbers of the current instance: constants, unless the program is shared by
    /// materials that differ in them.
    pub(super) fn instance_numbers(&mut self, range: Range<usize>) -> Ids {
        let Activation { role, instance, .. } = self.activation;
        let Some(first) = self.recipe.first_number(role) else {
            let numbers: Vec<_> = instance.numbers(self.graph.strings).collect();
            return numbers[range].iter().map(|&number| self.graph.constant(number)).collect();
        };
        let number = |index: usize| match self.recipe.pinned[first + index] {
            Some(bits) => self.graph.constant(f32::from_bits(bits)),
            None => self.graph.apply(Operation::Parameter(first + index), &[], 1)[0],
        };
        range.map(number).collect()
    }

    /// The shape's variable of this name, if it has as many components as are wanted.
    pub(super) fn primitive_variable(
        &mut self,
        name: &str,
        element: Type,
        length: Option<usize>,
    ) -> Option<Ids> {
        let width = |variable: &Variable| variable.element.components() * variable.length;
        let (index, variable) =
            self.recipe.look.variables.iter().enumerate().rfind(|(_, variable)| *variable.name == *name)?;
        let fits = match length {
            Some(length) => width(variable) == element.components() * length,
            None => variable.element.components() == element.components(),
        };
        if !fits || width(variable) == 0 || (variable.element == Type::String) != (element == Type::String) {
            let message =
                format!("the primitive variable `{name}` is ignored: the shader gives it another type");
            self.complain(self.place.warning(message), Id::TRUE);
            return None;
        }
        if element != Type::String {
            return Some(self.input(Input::Variable(index), width(variable)));
        }
        let text = |element| {
            self.graph.apply(Operation::Fetch(Source::Text { variable: index, element }), &[], 1)[0]
        };
        Some((0..variable.length).map(text).collect())
    }

    /// Runs `work` as another shader of the material, at all points, and then comes back.
    pub(super) fn as_shader<T>(
        &mut self,
        role: Role,
        instance: &'a Instance,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (height, place) = (self.state.slots.len(), self.place);
        self.graph.work += instance.shader().code.variable_count / 4;
        let activation = std::mem::replace(&mut self.activation, Activation::new(role, instance));
        let masks =
            [&mut self.state.mask, &mut self.outer_mask].map(|mask| std::mem::replace(mask, Id::TRUE));
        let light = self.current_light.take();
        self.bind_globals();
        let result = work(self);
        (self.activation, self.current_light, self.place) = (activation, light, place);
        [self.state.mask, self.outer_mask] = masks;
        self.state.slots.truncate(height);
        result
    }

    /// The current value of a global or a parameter.
    pub(super) fn variable_named(&self, name: &str) -> Option<Ids> {
        let shader = self.activation.shader();
        let parameter = shader.code.parameters.iter().rfind(|parameter| *parameter.name == *name);
        parameter
            .map(|parameter| parameter.variable)
            .or_else(|| globals::find(name))
            .map(|variable| self.global(variable))
    }
}
