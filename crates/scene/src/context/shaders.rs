//! Requests that name shaders, and the list of lights.

use std::path::Path;
use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
use tomales_shading::{Instance, Kind, Type, Value as ShaderValue};

use super::{Context, Outcome, require};
use crate::ri::{Handle, Origin, Parameter, Parameters, RequestKind};
use crate::search;
use crate::settings::fact;
use crate::shared::Shared;
use crate::transform::largest_stretch;

impl Context<'_> {
    /// A shader that is missing or broken leaves the default surface, or no shader of its kind.
    pub(super) fn set_shader(
        &mut self,
        kind: Kind,
        name: &str,
        parameters: Parameters,
        origin: &dyn Origin,
    ) -> Outcome {
        let mut made = self.instantiate(kind, name, parameters, origin);
        if let (Ok(Some(instance)), Some(tweaks)) = (&mut made, &self.session.overrides.tweaks) {
            tweaks.apply(Arc::make_mut(instance), self.lineage.place());
        }
        let instance = made.as_ref().ok().cloned().flatten();
        if kind == Kind::Imager {
            self.options().imager = instance;
            return made.map(drop);
        }
        if kind == Kind::Surface && self.state.attributes.bxdf.is_some() {
            (Arc::make_mut(&mut self.state.attributes).bxdf, self.state.has_bxdf) = (None, false);
        }
        let unit = largest_stretch(&self.to_camera()) as f32;
        let shaders = Arc::make_mut(&mut self.state.shaders);
        match kind {
            Kind::Surface => shaders.surface = instance.map(Shared),
            Kind::Displacement => {
                (shaders.displacement, self.state.displacement_unit) = (instance.map(Shared), unit)
            }
            _ => shaders.atmosphere = instance.map(Shared),
        }
        made.map(drop)
    }

    /// `Interior` or `Exterior`.
    pub(super) fn set_volume(
        &mut self,
        request: RequestKind,
        name: &str,
        parameters: Parameters,
        origin: &dyn Origin,
    ) -> Outcome {
        let made = self.instantiate(Kind::Volume, name, parameters, origin);
        let shaders = Arc::make_mut(&mut self.state.shaders);
        let volume =
            if request == RequestKind::Interior { &mut shaders.interior } else { &mut shaders.exterior };
        *volume = made.as_ref().ok().cloned().flatten().map(Shared);
        made.map(drop)
    }

    /// `LightSource` or `AreaLightSource`.
    pub(super) fn add_light(
        &mut self,
        request: RequestKind,
        name: &str,
        (handle, parameters): (Handle, Parameters),
        origin: &dyn Origin,
    ) -> Outcome {
        let mut made = self.instantiate(Kind::Light, name, parameters, origin);
        let is_area = request == RequestKind::AreaLightSource;
        let mut emitter = None;
        if let Ok(Some(light)) = &mut made {
            Arc::make_mut(light).casting = self.casting(is_area, origin);
            emitter.clone_from(&light.casting.emitter);
        }
        if is_area {
            self.state.area_light = emitter;
            self.emit_like(made.as_ref().ok().and_then(Option::as_deref));
        }
        Arc::make_mut(&mut self.names.lights).insert(handle, made.as_ref().ok().cloned().flatten());
        Arc::make_mut(&mut self.state.shaders).lights.extend(made?.map(Shared));
        self.choose_stand_in()
    }

    pub(super) fn illuminate(&mut self, handle: &Handle, on: bool) -> Outcome {
        let light = self.names.lights.get(handle).ok_or_else(|| {
            let message = format!("there is no light {handle}");
            if on { Diagnostic::error(message) } else { Diagnostic::warning(message) }
        })?;
        if let Some(light) = light.clone().map(Shared)
            && self.state.shaders.lights.contains(&light) != on
        {
            let lights = &mut Arc::make_mut(&mut self.state.shaders).lights;
            if on { lights.push(light) } else { lights.retain(|other| *other != light) }
        }
        Ok(())
    }

    pub(super) fn instantiate(
        &mut self,
        kind: Kind,
        name: &str,
        parameters: Parameters,
        origin: &dyn Origin,
    ) -> Result<Option<Arc<Instance>>, Diagnostic> {
        if name.is_empty() || (name == "null" && kind != Kind::Surface) {
            return Ok(None);
        }
        let folders =
            self.folders(&self.session.overrides.shader_folders, &self.options.paths.shader, origin);
        let shader = self.session.library.find(&search::portable(name), &folders)?;
        require(shader.kind() == kind, || {
            format!("the shader `{name}` is of type {}, where type {kind} is needed", shader.kind())
        })?;
        let mut instance = Instance::new(shader, self.to_camera().as_mat4());
        if kind == Kind::Displacement {
            instance.place = origin.location().map(Box::new);
        }
        for parameter in parameters.0 {
            let element = instance.shader().parameter(parameter.name()).map(|declared| declared.element);
            let value = self.shader_value(&parameter, element, origin);
            if let ShaderValue::Strings(texts) = &value {
                for file in texts.iter().filter(|text| text.contains('.')) {
                    self.session.log.note_mention(file, || origin.location());
                }
            }
            let outcome = instance.set(parameter.name(), value);
            self.settle(outcome, origin);
        }
        Ok(Some(Arc::new(instance)))
    }

    fn shader_value(&self, parameter: &Parameter, element: Option<Type>, origin: &dyn Origin) -> ShaderValue {
        match (fact(&parameter.value), origin.folder()) {
            (ShaderValue::Numbers(numbers), _) if element == Some(Type::Color) => {
                ShaderValue::Numbers(self.options.colors(numbers))
            }
            (ShaderValue::Strings(texts), Some(folder)) if Some(&folder) != self.home.as_ref() => {
                ShaderValue::Strings(
                    texts.into_iter().map(|text| self.beside_archive(text, &folder)).collect(),
                )
            }
            (value, _) => value,
        }
    }

    /// Textures are looked for at render time, when it is no longer known which archive named them.
    /// So a name that the search paths lack, but that lies beside its archive, is given in full.
    fn beside_archive(&self, name: Arc<str>, folder: &Path) -> Arc<str> {
        let paths = &self.options.paths;
        let mut listed =
            self.session.overrides.texture_folders.iter().chain(&paths.texture).chain(&paths.resource);
        let beside = folder.join(search::portable(&name));
        if !beside.is_file() || listed.any(|earlier| earlier.join(&*name).is_file()) {
            return name;
        }
        std::path::absolute(beside).map_or(name, |path| path.to_string_lossy().into())
    }
}
