//! Lights that shine on some objects alone: those that `Illuminate` or a block limits, and those of procedurals.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use glam::Vec3;
use tomales_diagnostics::{Diagnostic, lock};
use tomales_hider::{Frame, label};
use tomales_scene::Object;
use tomales_scene::physical::Light;

use super::Lights;
use crate::paint::Pictures;

/// An object's own lights. No scattered ray finds them, so their samples have no rival.
pub struct Rig {
    pub beams: Lights,
    /// The radiance of all its even skies.
    pub ambient: Vec3,
}

/// By the addresses of the light shaders that are on.
#[derive(Default)]
pub struct Rigs(Mutex<HashMap<Vec<usize>, Arc<Rig>>>);

impl Rigs {
    /// `None` if only the world's lights shine on the object.
    pub fn of(&self, object: &Object, frame: &Frame, pictures: &Pictures) -> Option<Arc<Rig>> {
        let (lighting, shaders) = (&frame.scene.lighting, object.material.lights());
        if lighting.is_any_off(shaders) {
            let name = label(&object.attributes);
            let message = format!(
                "a procedural switches off a light of the whole world, but it still shines on {name}"
            );
            let note = "for the path hider, switch it off before the `Procedural`";
            frame.log.report(Diagnostic::error(message).with_note(note));
        }
        let lights = lighting.own_lights(shaders);
        if lights.is_empty() {
            return None;
        }
        let key = shaders.iter().map(|shader| Arc::as_ptr(shader).addr()).collect();
        Some(lock(&self.0).entry(key).or_insert_with(|| Arc::new(Rig::new(lights, frame, pictures))).clone())
    }
}

impl Rig {
    fn new(mut lights: Vec<Light>, frame: &Frame, pictures: &Pictures) -> Self {
        let radiance = |light: &Light| match *light {
            Light::Environment { radiance, .. } => Some(radiance),
            _ => None,
        };
        let ambient = lights.iter().filter_map(radiance).sum();
        lights.retain(|light| radiance(light).is_none());
        Self { beams: Lights::new(&[], &lights, frame, pictures), ambient }
    }
}
