//! The physical equals of surface and light shaders, for scenes that were not written for the path hider.

use std::collections::HashSet;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Mat3, Vec3};
use tomales_diagnostics::Diagnostic;
use tomales_shading::{Instance, Value};

use super::bxdfs::complete;
use super::{Context, Outcome};
use crate::physical::{Bxdf, Distribution, Input, Light, Part, Pattern, Scattering, Slot, Spot};
use crate::shared::Shared;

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

/// The lights of a world, for the path hider.
#[derive(Default)]
pub struct Lights {
    pub list: Vec<Light>,
    /// The shaders that have their equal in the list.
    known: HashSet<Shared<Instance>>,
    has_default_surface: bool,
}

impl Context<'_> {
    /// Gives the next object a `Bxdf`, and the world the lights that shine on that object.
    pub(super) fn make_physical(&mut self) -> Outcome {
        if self.state.attributes.bxdf.is_none() {
            let surface = self.state.shaders.surface.as_ref().map(|surface| surface.0.clone());
            let bxdf =
                self.equal_surface(surface.unwrap_or_else(|| self.session.library.default_surface()))?;
            Arc::make_mut(&mut self.state.attributes).bxdf = Some(Shared(Arc::new(bxdf)));
        }
        let shaders = self.state.shaders.clone();
        self.lights.has_default_surface |= shaders.surface.is_none();
        for light in &shaders.lights {
            if self.lights.known.insert(light.clone()) {
                let equal = self.equal_light(&light.0)?;
                self.lights.list.push(equal);
            }
        }
        Ok(())
    }

    /// The lights of the world that is ending. The default surface shows without any, so it gets a sky.
    pub(super) fn take_lights(&mut self) -> Vec<Light> {
        let emits = |object: &crate::Object| object.attributes.emission.is_some();
        let Lights { mut list, has_default_surface, .. } = std::mem::take(&mut self.lights);
        if has_default_surface && list.is_empty() && !self.objects.iter().any(emits) {
            list.push(ambient(Vec3::ONE));
        }
        list
    }

    fn equal_surface(&self, instance: Arc<Instance>) -> Result<Bxdf, Diagnostic> {
        let tinted = |name, default| Input::variable("Cs", Vec3::splat(float(&instance, name, default)));
        let shaded =
            |part, channel| Input::Pattern(Arc::new(Pattern::Shader(instance.clone(), part)), channel);
        let albedo = || Ok(shaded(Part::Albedo(self.built_in("albedolight", Vec::new())?), None));
        // `specular()` is Blinn's lobe with the exponent 8 / roughness (Walter et al. 2007, section 5.2).
        let roughness = float(&instance, "roughness", 0.1).max(0.0);
        let alpha = ("alpha", Input::grey((roughness / (4.0 + roughness)).sqrt()));
        let mut glow = None;
        let (scattering, inputs) = match standard_name(&instance) {
            "matte" => (Scattering::Diffuse, vec![("reflectance", tinted("Kd", 1.0))]),
            "defaultsurface" | "standin" => (Scattering::Diffuse, vec![("reflectance", tinted("Kd", 0.8))]),
            "metal" | "shinymetal" => (Scattering::Conductor, vec![("specular", tinted("Ks", 1.0)), alpha]),
            name @ ("plastic" | "paintedplastic") => {
                // The usual `Ks` of 0.5 stands for a whole coat.
                let coat = triple(&instance, "specularcolor").unwrap_or(Vec3::ONE);
                let coat = Input::Constant(coat * 2.0 * float(&instance, "Ks", 0.5));
                let paint = if name == "plastic" { tinted("Kd", 0.5) } else { albedo()? };
                (Scattering::Plastic, vec![("reflectance", paint), ("specular", coat), alpha])
            }
            "constant" => {
                glow = Some(Input::variable("Cs", Vec3::ONE));
                (Scattering::Diffuse, vec![("reflectance", Input::grey(0.0))])
            }
            _ => {
                glow = Some(shaded(Part::Glow, None));
                (
                    Scattering::Diffuse,
                    vec![("reflectance", albedo()?), ("opacity", shaded(Part::Unlit, Some(3)))],
                )
            }
        };
        let given = |name| inputs.iter().find(|input| input.0 == name).map(|input| input.1.clone());
        let mut bxdf = Bxdf { distribution: Distribution::Beckmann, ..complete(scattering, given) };
        bxdf.inputs.extend(glow.map(|glow| (Slot::Glow, glow)));
        Ok(bxdf)
    }

    /// `diffuse()` lacks the division by pi, so a shader's `Cl` is irradiance over pi.
    fn equal_light(&self, instance: &Arc<Instance>) -> Result<Light, Diagnostic> {
        let color = triple(instance, "lightcolor").unwrap_or(Vec3::ONE) * float(instance, "intensity", 1.0);
        let color = color.max(Vec3::ZERO);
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
