//! One material for each distinct combination of shaders, lights and primitive variables.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tomales_diagnostics::{Diagnostic, lock};
use tomales_geometry::Variable;
use tomales_shading::{Instance, Library, Look, Material, Spaces};

use super::Context;
use crate::declaration::shading_type;
use crate::settings::Settings;
use crate::shared::Shared;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Shaders {
    pub surface: Option<Shared<Instance>>,
    pub displacement: Option<Shared<Instance>>,
    pub atmosphere: Option<Shared<Instance>>,
    pub interior: Option<Shared<Instance>>,
    pub exterior: Option<Shared<Instance>>,
    pub lights: Vec<Shared<Instance>>,
    pub spaces: Shared<Spaces>,
}

impl Shaders {
    fn query_attributes(&self) -> bool {
        let instances = [&self.surface, &self.displacement, &self.atmosphere, &self.interior, &self.exterior]
            .into_iter()
            .flatten();
        instances.chain(&self.lights).any(|instance| instance.0.shader().queries_attributes())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    shaders: Arc<Shaders>,
    layout: Vec<tomales_shading::Variable>,
    /// Only if a shader asks about attributes.
    settings: Option<Settings>,
}

/// The materials of one world, which its procedurals add to from any thread.
#[derive(Default)]
pub struct Materials(Mutex<HashMap<Key, Arc<Material>>>);

/// The last object's material, which is most often the next one's too.
pub struct RecentMaterial(Key, Arc<Material>);

impl Context<'_> {
    /// The material's layout lists `variables` in their order.
    pub(super) fn material(&mut self, variables: &[Variable]) -> Result<Arc<Material>, Diagnostic> {
        let layout = variables.iter().map(|variable| tomales_shading::Variable {
            name: variable.name.clone(),
            element: shading_type(variable.kind),
            length: variable.array_length,
        });
        let (shaders, settings) = (&self.state.shaders, &self.state.settings);
        if let Some(RecentMaterial(key, material)) = &self.recent_material
            && key.shaders == *shaders
            && key.settings.as_ref().is_none_or(|recent| recent == settings)
            && layout.clone().eq(key.layout.iter().cloned())
        {
            return Ok(material.clone());
        }
        let settings = shaders.query_attributes().then(|| settings.clone());
        let key = Key { shaders: shaders.clone(), layout: layout.collect(), settings };
        let session = self.session.clone();
        let stage = self.stage()?;
        let mut materials = lock(&stage.materials.0);
        let make = || Arc::new(Material::new(&stage.linker, key.look(&session.library)));
        let material = materials.entry(key.clone()).or_insert_with(make).clone();
        drop(materials);
        self.recent_material = Some(RecentMaterial(key, material.clone()));
        Ok(material)
    }
}

impl Key {
    fn look(&self, library: &Library) -> Look {
        let instance = |shared: &Shared<Instance>| shared.0.clone();
        Look {
            surface: self.shaders.surface.as_ref().map_or_else(|| library.default_surface(), instance),
            displacement: self.shaders.displacement.as_ref().map(instance),
            atmosphere: self.shaders.atmosphere.as_ref().map(instance),
            interior: self.shaders.interior.as_ref().map(instance),
            exterior: self.shaders.exterior.as_ref().map(instance),
            lights: self.shaders.lights.iter().map(instance).collect(),
            variables: self.layout.clone(),
            attributes: Arc::new(self.settings.as_ref().map(Settings::facts).unwrap_or_default()),
            spaces: self.shaders.spaces.0.clone(),
        }
    }
}
