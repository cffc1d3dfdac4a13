//! A shader with values for its parameters.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use tomales_diagnostics::{Diagnostic, Location, nearest};

use crate::strings::Strings;
use crate::{Casting, Parameter, Shader, Type, Value, limits};

#[derive(Clone, Debug)]
pub struct Instance {
    shader: Arc<Shader>,
    shader_to_camera: Mat4,
    /// Values in camera space, each behind the index of its parameter, in order of index.
    values: Vec<(usize, Value)>,
    /// Of a light.
    pub casting: Casting,
    /// What a viewer knows the instance's request by.
    pub label: Option<u32>,
    /// Of a displacement's request, for what is found out about its bound.
    pub place: Option<Box<Location>>,
}

impl Instance {
    pub fn new(shader: Arc<Shader>, shader_to_camera: Mat4) -> Self {
        Self {
            shader,
            shader_to_camera,
            values: Vec::new(),
            casting: Casting::default(),
            label: None,
            place: None,
        }
    }

    pub fn shader(&self) -> &Arc<Shader> {
        &self.shader
    }

    pub fn to_camera(&self) -> Mat4 {
        self.shader_to_camera
    }

    /// The value that was set for a parameter, in camera space.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let parameters = self.shader.parameters();
        self.values.iter().find(|(index, _)| &*parameters[*index].name == name).map(|(_, value)| value)
    }

    /// The first number that was set for a parameter.
    pub fn float(&self, name: &str) -> Option<f32> {
        self.given_numbers(name).first().copied()
    }

    /// The first three.
    pub fn triple(&self, name: &str) -> Option<Vec3> {
        self.given_numbers(name).first_chunk().copied().map(Vec3::from_array)
    }

    fn given_numbers(&self, name: &str) -> &[f32] {
        if let Some(Value::Numbers(numbers)) = self.get(name) { numbers } else { &[] }
    }

    /// Point-like values are in shader space. The diagnostic (a warning for an unknown name, an error
    /// for a wrong type or length) has no location: the caller adds it and reports it.
    pub fn set(&mut self, name: &str, value: Value) -> Result<(), Diagnostic> {
        let (shader, parameters) = (self.shader.name(), self.shader.parameters());
        // `color` is a keyword, so the background imager cannot declare the name that some scenes use.
        let name = if (shader, name) == ("background", "color") { "bgcolor" } else { name };
        let Some(index) = parameters.iter().rposition(|parameter| &*parameter.name == name) else {
            let unknown = Diagnostic::warning(format!("the shader `{shader}` has no parameter `{name}`"));
            return Err(match nearest(name, parameters.iter().map(|parameter| &*parameter.name)) {
                Some(near) => unknown.with_note(format!("did you mean `{near}`?")),
                None => unknown,
            });
        };
        let parameter = &parameters[index];
        let mut value = fit(value, parameter).map_err(|given| {
            Diagnostic::error(format!("the parameter `{name}` of the shader `{shader}` is given {given}"))
                .with_note(format!("it is declared as `{parameter}`"))
        })?;
        if let Value::Numbers(numbers) = &mut value {
            self.move_to_camera(numbers, parameter.element);
        }
        match self.values.binary_search_by_key(&index, |(index, _)| *index) {
            Ok(position) => self.values[position].1 = value,
            Err(position) => self.values.insert(position, (index, value)),
        }
        Ok(())
    }

    fn move_to_camera(&self, numbers: &mut [f32], element: Type) {
        let matrix = self.shader_to_camera;
        for triple in numbers.as_chunks_mut().0 {
            let value = Vec3::from_array(*triple);
            *triple = match element {
                Type::Point => matrix.transform_point3(value),
                Type::Vector => matrix.transform_vector3(value),
                Type::Normal => {
                    matrix.try_inverse().map_or(value, |inverse| inverse.transpose().transform_vector3(value))
                }
                _ => return,
            }
            .to_array();
        }
    }

    /// The shader-to-camera matrix, and then all the values that were set.
    pub(crate) fn numbers<'a>(&'a self, strings: &'a Strings) -> impl Iterator<Item = f32> + 'a {
        // Adding zero turns -0, which no simplification knows, into 0.
        let values = self.values.iter().flat_map(|(_, value)| value.numbers(strings));
        self.shader_to_camera.to_cols_array().into_iter().chain(values).map(|number| number + 0.0)
    }

    /// Each parameter that was set, with its place among [`Self::numbers`].
    pub(crate) fn places(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.values.iter().scan(16, |end, (index, value)| {
            *end += value.len();
            Some((*index, *end - value.len()..*end))
        })
    }

    pub(crate) fn place_of(&self, parameter: usize) -> Option<Range<usize>> {
        self.places().find(|(index, _)| *index == parameter).map(|(_, place)| place)
    }

    pub(crate) fn number_count(&self) -> usize {
        self.places().last().map_or(16, |(_, place)| place.end)
    }
}

/// Cuts a value to its parameter's length, or says what is wrong with it.
fn fit(mut value: Value, parameter: &Parameter) -> Result<Value, String> {
    let components = parameter.element.components();
    let length =
        if parameter.resizable { value.len() / components } else { parameter.array_length.unwrap_or(1) };
    if length > limits::ARRAY_LENGTH {
        return Err(format!("more than the limit on array length ({})", limits::ARRAY_LENGTH));
    }
    let wanted = length * components;
    match (&mut value, parameter.element == Type::String) {
        (Value::Numbers(_), true) => return Err("numbers".into()),
        (Value::Strings(_), false) => return Err("a string".into()),
        (Value::Numbers(numbers), _) if numbers.len() == 1 && components == 3 => {
            *numbers = vec![numbers[0]; wanted]
        }
        (Value::Numbers(numbers), _) => numbers.truncate(wanted),
        (Value::Strings(texts), _) => texts.truncate(wanted),
    }
    if value.len() < wanted { Err(format!("{} of its {wanted} values", value.len())) } else { Ok(value) }
}
