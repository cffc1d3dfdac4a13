//! The physical equals of surface and light shaders, for scenes that were not written for the path hider.

use std::collections::{HashMap, HashSet};
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Mat3, Vec3};
use tomales_diagnostics::Diagnostic;
use tomales_shading::{Instance, Value};

use super::bxdfs::complete;
use super::{Context, Outcome};
use crate::physical::{Bxdf, Distribution, Emission, Input, Light, Part, Pattern, Scattering, Slot, Spot};
use crate::shared::Shared;
use crate::{Hider, Object};

fn triple(instance: &Instance, name: &str) -> Option<Vec3> {
    match instance.get(name)? {
        Value::Numbers(numbers) => numbers.first_chunk().copied().map(Vec3::from_array),
        Value::Strings(_) => None,
    }
}

fn float(instance: &Instance, name: &str, default: f32) -> f32 {
    match instance.get(name) {
        Some(Value::Numbers(numbers)) => numbers.first().copied().unwrap_or(default),
        _ => default,
    }
}

/// The shader's name, if it is the built-in one of that name.
fn standard_name(instance: &Instance) -> &str {
    if instance.shader().is_standard() { instance.shader().name() } else { "" }
}

fn light_color(instance: &Instance) -> Vec3 {
    (triple(instance, "lightcolor").unwrap_or(Vec3::ONE) * float(instance, "intensity", 1.0)).max(Vec3::ZERO)
}

/// The lights of a world, for the path hider, and the equals that were made for it.
#[derive(Default)]
pub struct Lights {
    pub list: Vec<Light>,
    /// Those that shine on some object, in order and as a set.
    shaders: Vec<Arc<Instance>>,
    known: HashSet<Shared<Instance>>,
    surfaces: HashMap<Option<Shared<Instance>>, Shared<Bxdf>>,
    /// One for all surfaces, so that they can share programs.
    albedo_light: Option<Arc<Instance>>,
}

impl Context<'_> {
    /// Gives the next object a `Bxdf`, and the world the lights that shine on that object.
    pub(super) fn make_physical(&mut self) -> Outcome {
        let shaders = self.state.shaders.clone();
        if self.state.attributes.bxdf.is_none() {
            if !self.lights.surfaces.contains_key(&shaders.surface) {
                let own = shaders.surface.as_ref().map(|surface| surface.0.clone());
                let bxdf =
                    self.equal_surface(own.unwrap_or_else(|| self.session.library.default_surface()))?;
                self.lights.surfaces.insert(shaders.surface.clone(), Shared(Arc::new(bxdf)));
            }
            Arc::make_mut(&mut self.state.attributes).bxdf =
                self.lights.surfaces.get(&shaders.surface).cloned();
        }
        let Lights { shaders: listed, known, .. } = &mut self.lights;
        listed.extend(
            shaders.lights.iter().filter(|&light| known.insert(light.clone())).map(|light| light.0.clone()),
        );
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
    pub(super) fn take_lights(&mut self) -> Result<Vec<Light>, Diagnostic> {
        let Lights { mut list, shaders, surfaces, .. } = std::mem::take(&mut self.lights);
        for light in shaders {
            if light.casting.emitter.as_ref().is_none_or(|surface| surface.area() == 0.0) {
                list.push(self.equal_light(&light)?);
            }
        }
        let emits = |object: &Object| object.attributes.emission.is_some();
        if surfaces.contains_key(&None) && list.is_empty() && !self.objects.iter().any(emits) {
            list.push(ambient(Vec3::ONE));
        }
        Ok(list)
    }

    fn equal_surface(&mut self, instance: Arc<Instance>) -> Result<Bxdf, Diagnostic> {
        let light =
            self.lights.albedo_light.take().map_or_else(|| self.built_in("albedolight", Vec::new()), Ok)?;
        self.lights.albedo_light = Some(light.clone());
        let tinted = |name, default| Input::variable("Cs", Vec3::splat(float(&instance, name, default)));
        let shaded = |part| Input::from(Pattern::Shader(instance.clone(), part));
        let albedo = shaded(Part::Albedo(light));
        let is_traced = instance.get("texturename") == Some(&Value::Strings(vec!["raytrace".into()]));
        // `specular()` is Blinn's lobe with the exponent 8 / roughness (Walter et al. 2007, section 5.2).
        let roughness = float(&instance, "roughness", 0.1).max(0.0);
        let alpha = ("alpha", Input::grey((roughness / (4.0 + roughness)).sqrt()));
        let blur = ("alpha", Input::grey(float(&instance, "blur", 0.0) / 3.0));
        let mut glow = None;
        let (scattering, inputs) = match standard_name(&instance) {
            "matte" => (Scattering::Diffuse, vec![("reflectance", tinted("Kd", 1.0))]),
            "defaultsurface" | "standin" => (Scattering::Diffuse, vec![("reflectance", tinted("Kd", 0.8))]),
            "shinymetal" if is_traced => (Scattering::Conductor, vec![("specular", tinted("Kr", 1.0))]),
            "mirror" => (Scattering::Conductor, vec![("specular", tinted("Kr", 0.9)), blur]),
            "glass" => {
                let [ior, specular] = [("eta", 1.5), ("Kr", 1.0)]
                    .map(|(name, usual)| Input::grey(float(&instance, name, usual)));
                let inputs =
                    vec![("ior", ior), ("specular", specular), ("transmittance", tinted("Kt", 1.0)), blur];
                (Scattering::Dielectric, inputs)
            }
            "metal" | "shinymetal" => (Scattering::Conductor, vec![("specular", tinted("Ks", 1.0)), alpha]),
            name @ ("plastic" | "paintedplastic") => {
                // The usual `Ks` of 0.5 stands for a whole coat.
                let coat = triple(&instance, "specularcolor").unwrap_or(Vec3::ONE);
                let coat = Input::Constant(coat * 2.0 * float(&instance, "Ks", 0.5));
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

    /// `diffuse()` lacks the division by pi, so a shader's `Cl` is irradiance over pi.
    fn equal_light(&self, instance: &Arc<Instance>) -> Result<Light, Diagnostic> {
        let color = light_color(instance);
        let place = |name, default| {
            triple(instance, name).unwrap_or_else(|| instance.to_camera().transform_point3(default))
        };
        let position = place("from", Vec3::ZERO);
        let axis = (place("to", Vec3::Z) - position).normalize_or(Vec3::Z);
        Ok(match standard_name(instance) {
            "ambientlight" => ambient(color),
            "distantlight" | "shadowdistant" => {
                Light::Distant { direction: axis, irradiance: color * PI, radius: 0.0 }
            }
            "pointlight" | "shadowpoint" => Light::Point { position, intensity: color * PI, spot: None },
            "spotlight" | "shadowspot" => {
                let cutoff = float(instance, "coneangle", 30f32.to_radians());
                let beam = cutoff - float(instance, "conedeltaangle", 5f32.to_radians());
                let beam_distribution = Some(float(instance, "beamdistribution", 2.0));
                let spot = Some(Spot { axis, angles: [beam, cutoff], beam_distribution });
                Light::Point { position, intensity: color * PI, spot }
            }
            _ => Light::Shader { light: instance.clone(), meter: self.built_in("lightmeter", Vec::new())? },
        })
    }
}

fn ambient(radiance: Vec3) -> Light {
    Light::Environment { radiance, picture: None, to_camera: Mat3::IDENTITY, visible_to_camera: false }
}
