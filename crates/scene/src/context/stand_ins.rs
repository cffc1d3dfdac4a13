//! The shaders that stand in for a `Bxdf` or a `Light` under the hiders that run shaders.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine2, Mat4, Vec3};
use tomales_diagnostics::Diagnostic;
use tomales_shading::{Instance, Value};

use super::{Context, Outcome};
use crate::physical::{Bxdf, Input, Light, Pattern, Scattering, Slot, facing_reflectance};
use crate::shared::Shared;

type Values = Vec<(&'static str, Value)>;

fn numbers(name: &'static str, numbers: impl AsRef<[f32]>) -> (&'static str, Value) {
    (name, Value::Numbers(numbers.as_ref().into()))
}

fn triple(name: &'static str, value: Vec3) -> (&'static str, Value) {
    numbers(name, value.to_array())
}

fn constant(input: Option<&Input>) -> Option<Vec3> {
    match input? {
        Input::Constant(color) => Some(*color),
        Input::Pattern(..) => None,
    }
}

/// The parameters of `standin` that give a colour. Patterns that it lacks show as grey.
fn paint(input: &Input) -> Values {
    let grey = Vec3::splat(0.5);
    let placed = |transform: &Affine2| numbers("mapping", transform.to_cols_array());
    let pattern = match input {
        Input::Constant(color) => return vec![triple("paint", *color)],
        Input::Pattern(pattern, _) => pattern,
    };
    match &**pattern {
        Pattern::Bitmap { bitmap, transform, scale } => {
            let file = std::path::absolute(&bitmap.file).unwrap_or_else(|_| bitmap.file.clone());
            let name = ("texturename", Value::Strings(vec![file.to_string_lossy().into()]));
            vec![name, numbers("srgb", [bitmap.srgb.into()]), triple("paint", *scale), placed(transform)]
        }
        Pattern::Checkerboard { colors, transform } => {
            let [even, odd] = colors.each_ref().map(|color| constant(Some(color)).unwrap_or(grey));
            vec![numbers("checked", [1.0]), triple("paint", even), triple("other", odd), placed(transform)]
        }
        Pattern::Variable { name, scale } if &**name == "Cs" => {
            vec![numbers("tinted", [1.0]), triple("paint", *scale)]
        }
        _ => vec![triple("paint", grey)],
    }
}

fn surface(bxdf: &Bxdf) -> Values {
    let mut values = bxdf.input(Slot::Color).or(bxdf.input(Slot::Specular)).map(paint).unwrap_or_default();
    let mut cover = constant(bxdf.input(Slot::Opacity)).map_or(1.0, Vec3::max_element);
    if let (Some(eta), Some(k)) = (constant(bxdf.input(Slot::Eta)), constant(bxdf.input(Slot::K))) {
        values.push(triple("Kd", facing_reflectance(eta, k)));
    }
    if matches!(bxdf.scattering, Scattering::Dielectric | Scattering::ThinDielectric) {
        cover *= 0.25;
    }
    let shine = if bxdf.scattering == Scattering::Diffuse { 0.0 } else { 0.3 };
    values.extend([numbers("cover", [cover]), numbers("Ks", [shine])]);
    values
}

impl Context<'_> {
    /// A built-in shader, whose points are given in camera space.
    pub(super) fn built_in(&self, name: &str, values: Values) -> Result<Arc<Instance>, Diagnostic> {
        let mut instance = Instance::new(self.session.library.standard(name)?, Mat4::IDENTITY);
        values.into_iter().try_for_each(|(name, value)| instance.set(name, value))?;
        Ok(Arc::new(instance))
    }

    /// Makes the surface shader follow the `Bxdf`, the area light and whether any light is on.
    pub(super) fn choose_stand_in(&mut self) -> Outcome {
        let state = &self.state;
        let bxdf = state.attributes.bxdf.as_ref().filter(|_| state.has_bxdf);
        if bxdf.is_none() && (state.attributes.emission.is_none() || state.shaders.surface.is_some()) {
            return Ok(());
        }
        let mut values = bxdf.map(|bxdf| surface(&bxdf.0)).unwrap_or_default();
        values.push(numbers("headlight", [state.shaders.lights.is_empty().into()]));
        if let Some(Shared(emission)) = &state.attributes.emission {
            values.push(triple("glow", constant(Some(&emission.radiance)).unwrap_or(Vec3::ONE)));
        }
        Arc::make_mut(&mut self.state.shaders).surface = Some(Shared(self.built_in("standin", values)?));
        Ok(())
    }

    /// An environment has no stand-in. A shader's `Cl` is irradiance over pi.
    pub(super) fn add_stand_in_light(&mut self, light: &Light) -> Outcome {
        let (name, values) = match *light {
            Light::Point { position, intensity, spot } => {
                let mut values = vec![triple("lightcolor", intensity / PI), triple("from", position)];
                if let Some(spot) = spot {
                    values.extend([
                        triple("to", position + spot.axis),
                        numbers("coneangle", [spot.angles[1]]),
                        numbers("conedeltaangle", [spot.angles[1] - spot.angles[0]]),
                        numbers("beamdistribution", [0.0]),
                    ]);
                }
                (if spot.is_some() { "spotlight" } else { "pointlight" }, values)
            }
            Light::Distant { direction, irradiance, .. } => {
                ("distantlight", vec![triple("lightcolor", irradiance / PI), triple("to", direction)])
            }
            _ => return Ok(()),
        };
        let instance = Shared(self.built_in(name, values)?);
        Arc::make_mut(&mut self.state.shaders).lights.push(instance);
        self.choose_stand_in()
    }
}
