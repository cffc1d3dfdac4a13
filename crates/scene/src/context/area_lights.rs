//! Lights that rays shadow, and the surfaces of area lights.

use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
use tomales_shading::{Casting, Emitter};

use super::Context;
use crate::Object;
use crate::ri::{Origin, Value};

const DEFAULT_SAMPLES: usize = 16;

impl Context<'_> {
    /// How a light that is made now will be run. An area light has shadows unless they are switched off.
    pub(super) fn casting(&mut self, is_area: bool, origin: &dyn Origin) -> Casting {
        let settings = &self.state.settings;
        let shadows = settings.get("light:shadows").and_then(Value::flag).unwrap_or(is_area);
        let samples = settings.get("light:nsamples").and_then(Value::float).map(|count| count as usize);
        if is_area && samples > Some(Emitter::MOST_SAMPLES) {
            let message = format!("an area light takes at most {} samples", Emitter::MOST_SAMPLES);
            self.settle(Err(Diagnostic::warning(message)), origin);
        }
        Casting {
            shadows,
            emitter: is_area.then(|| Arc::new(Emitter::new(samples.unwrap_or(DEFAULT_SAMPLES)))),
        }
    }

    /// Makes an object part of the area light that is being defined, if there is one. A procedural's
    /// contents come too late for that.
    pub(super) fn add_to_area_light(&mut self, object: &mut Object) {
        let Some(emitter) = self.state.area_light.as_ref().filter(|_| self.lineage.depth == 0) else {
            return;
        };
        let Some(shape) = object.content.shapes().first().filter(|shape| shape.form.has_sides()) else {
            return;
        };
        emitter.extend(shape.rough_triangles(&object.placement.to_camera).map(|triangle| {
            let [a, b, c] = triangle.corners.map(|corner| corner.as_vec3());
            if triangle.is_against_normals.unwrap_or(object.reversed) { [a, c, b] } else { [a, b, c] }
        }));
        // It would shadow its own light, unless that is emitted from it.
        if object.attributes.emission.is_none() {
            Arc::make_mut(&mut object.attributes).rays.visible_to_transmission = false;
        }
    }
}
