//! The physical equals of surface shaders and area lights, for scenes that were not written for the path hider.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::Vec3;
use tomales_diagnostics::Diagnostic;
use tomales_shading::{Instance, Value};

use super::bxdfs::complete;
use super::{Context, Outcome};
use crate::lighting::{is_any_area_light_off, light_color};
use crate::physical::{Bxdf, Distribution, Emission, Input, Part, Pattern, Scattering, Slot};
use crate::shared::Shared;
use crate::{Hider, Lighting};

/// The equals that were made for one world.
#[derive(Default)]
pub struct Equals {
    surfaces: HashMap<Option<Shared<Instance>>, Shared<Bxdf>>,
    /// One for all surfaces, so that they can share programs.
    albedo_light: Option<Arc<Instance>>,
}

impl Context<'_> {
    /// Gives the next object a `Bxdf`.
    pub(super) fn make_physical(&mut self) -> Outcome {
        let shaders = self.state.shaders.clone();
        if self.state.attributes.bxdf.is_none() {
            if !self.equals.surfaces.contains_key(&shaders.surface) {
                let own = shaders.surface.as_ref().map(|surface| surface.0.clone());
                let bxdf =
                    self.equal_surface(own.unwrap_or_else(|| self.session.library.default_surface()))?;
                self.equals.surfaces.insert(shaders.surface.clone(), Shared(Arc::new(bxdf)));
            }
            Arc::make_mut(&mut self.state.attributes).bxdf =
                self.equals.surfaces.get(&shaders.surface).cloned();
        }
        Ok(())
    }

    /// Makes the primitives of an `AreaLightSource` emit.
    pub(super) fn emit_like(&mut self, light: Option<&Instance>) {
        if self.tracing().hider == Some(Hider::Path) {
            let emission = |light: &Instance| Emission {
                radiance: Input::Constant(light_color(light) * PI),
                two_sided: false,
                surface: light.casting.emitter.clone(),
            };
            Arc::make_mut(&mut self.state.attributes).emission =
                light.map(|light| Shared(Arc::new(emission(light))));
        }
    }

    /// The lights of the world that is ending. The default surface shows without any, so it gets a sky.
    pub(super) fn take_lighting(&mut self) -> Result<Lighting, Diagnostic> {
        let (lights, equals) = (std::mem::take(&mut self.lights), std::mem::take(&mut self.equals));
        if self.tracing().hider != Some(Hider::Path) {
            return Ok(Lighting::without_shaders(lights));
        }
        if is_any_area_light_off(&self.objects) {
            let message =
                "under the path hider an `AreaLightSource` also shines on objects for which it is off";
            self.session.log.report(Diagnostic::warning(message));
        }
        let mut lighting = Lighting::new(lights, &self.objects, self.built_in("lightmeter", Vec::new())?);
        if equals.surfaces.contains_key(&None) {
            lighting.add_sky_if_dark(&self.objects);
        }
        Ok(lighting)
    }

    fn equal_surface(&mut self, instance: Arc<Instance>) -> Result<Bxdf, Diagnostic> {
        let light =
            self.equals.albedo_light.take().map_or_else(|| self.built_in("albedolight", Vec::new()), Ok)?;
        self.equals.albedo_light = Some(light.clone());
        let float = |name, default| instance.float(name).unwrap_or(default);
        let tinted = |name, default| Input::variable("Cs", Vec3::splat(float(name, default)));
        let shaded = |part| Input::from(Pattern::Shader(instance.clone(), part));
        let albedo = shaded(Part::Albedo(light));
        let is_traced = instance.get("texturename") == Some(&Value::Strings(vec!["raytrace".into()]));
        // `specular()` is Blinn's lobe with the exponent 8 / roughness (Walter et al. 2007, section 5.2).
        let roughness = float("roughness", 0.1).max(0.0);
        let alpha = ("alpha", Input::grey((roughness / (4.0 + roughness)).sqrt()));
        let blur = ("alpha", Input::grey(float("blur", 0.0) / 3.0));
        let mut glow = None;
        let (scattering, inputs) = match instance.shader().standard_name().unwrap_or_default() {
            "matte" => (Scattering::Diffuse, vec![("reflectance", tinted("Kd", 1.0))]),
            "defaultsurface" | "standin" => (Scattering::Diffuse, vec![("reflectance", tinted("Kd", 0.8))]),
            "shinymetal" if is_traced => (Scattering::Conductor, vec![("specular", tinted("Kr", 1.0))]),
            "mirror" => (Scattering::Conductor, vec![("specular", tinted("Kr", 0.9)), blur]),
            "glass" => {
                let [ior, specular] =
                    [("eta", 1.5), ("Kr", 1.0)].map(|(name, usual)| Input::grey(float(name, usual)));
                let inputs =
                    vec![("ior", ior), ("specular", specular), ("transmittance", tinted("Kt", 1.0)), blur];
                (Scattering::Dielectric, inputs)
            }
            "metal" | "shinymetal" => (Scattering::Conductor, vec![("specular", tinted("Ks", 1.0)), alpha]),
            name @ ("plastic" | "paintedplastic") => {
                // The usual `Ks` of 0.5 stands for a whole coat.
                let coat = instance.triple("specularcolor").unwrap_or(Vec3::ONE);
                let coat = Input::Constant(coat * 2.0 * float("Ks", 0.5));
                let paint = if name == "plastic" { tinted("Kd", 0.5) } else { albedo };
                (Scattering::Plastic, vec![("reflectance", paint), ("specular", coat), alpha])
            }
            "constant" => {
                glow = Some(Input::variable("Cs", Vec3::ONE));
                (Scattering::Diffuse, vec![("reflectance", Input::grey(0.0))])
            }
            _ => {
                glow = Some(shaded(Part::Glow));
                (Scattering::Diffuse, vec![("reflectance", albedo), ("opacity", shaded(Part::Opacity))])
            }
        };
        let given = |name| inputs.iter().find(|input| input.0 == name).map(|input| input.1.clone());
        let mut bxdf = Bxdf { distribution: Distribution::Beckmann, ..complete(scattering, given) };
        bxdf.inputs.extend(glow.map(|glow| (Slot::Glow, glow)));
        Ok(bxdf)
    }
}
