//! What a viewer changes in a scene without changing its file: the camera's place, and shaders' parameters.

use std::collections::BTreeMap;

use glam::DMat4;
use tomales_math::hash;
use tomales_shading::{Instance, Type, Value};

/// A camera, as it stands to the scene's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// From the space of the scene's camera to that of this one: a rotation and a translation.
    pub movement: DMat4,
    /// Enlarges the picture about the camera's axis.
    pub zoom: f64,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self { movement: DMat4::IDENTITY, zoom: 1.0 }
    }
}

/// Numbers for shaders' parameters, by the [`Instance::label`] of a request and the parameter's name.
///
/// A label is a hash of a request's place among the objects, and of all that it says. So it lasts
/// from one reading of a scene to the next, until that request is edited.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tweaks(pub BTreeMap<u32, BTreeMap<String, Vec<f32>>>);

impl Tweaks {
    /// Labels an instance whose request stands at `place`, and gives it its numbers.
    pub(crate) fn apply(&self, instance: &mut Instance, place: u32) {
        let shader = instance.shader().clone();
        let mut label = shader.name().bytes().map(u32::from).fold(place, hash::combine);
        for parameter in shader.parameters() {
            if let Some(Value::Numbers(numbers)) = instance.get(&parameter.name)
                // The others are in camera space, which moves.
                && matches!(parameter.element, Type::Float | Type::Color)
            {
                label = numbers.iter().map(|number| number.to_bits()).fold(label, hash::combine);
            }
        }
        instance.label = Some(label);
        for (name, numbers) in self.0.get(&label).into_iter().flatten() {
            // The shader may have lost the parameter since it was changed.
            drop(instance.set(name, Value::Numbers(numbers.clone())));
        }
    }
}
