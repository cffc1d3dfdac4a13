//! `Attribute`: the attributes that go by a category and a name.

use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
use tomales_geometry::{PointStyle, TrimSense};

use super::{Context, Outcome, choose};
use crate::ShadowOpacity::{self, Opaque, Primitive, Shader};
use crate::ri::{Parameter, Value};
use crate::{Attributes, DisplacementBound, Selection, Switching};

/// The attributes that have an effect.
const KNOWN: &[&str] = &[
    "identifier:name",
    "displacementbound:sphere",
    "displacementbound:coordinatesystem",
    "bound:displacement",
    "bound:coordinatesystem",
    "GeometricApproximation:motionfactor",
    "GeometricApproximation:focusfactor",
    "dice:motionfactor",
    "dice:focusfactor",
    "visibility:camera",
    "visibility:diffuse",
    "visibility:specular",
    "visibility:transmission",
    "visibility:trace",
    "render:visibility",
    "render:casts_shadows",
    "shade:transmissionhitmode",
    "trace:bias",
    "trace:maxdiffusedepth",
    "trace:maxspeculardepth",
    "trace:displacements",
    "grouping:membership",
    "cull:backfacing",
    "lod:switch",
    "lod:error",
    "lod:area",
    "lod:visiblearea",
    "lod:range",
    "lod:hysteresis",
    "lod:fade",
    "trimcurve:sense",
    "points:type",
    "points:merge",
    "points:scale",
    "light:shadows",
    "light:shadow",
    "light:nsamples",
];

/// The words for the shadow that an object casts.
const SHADOWS: &[(&str, Option<ShadowOpacity>)] = &[
    ("transparent", None),
    ("none", None),
    ("opaque", Some(Opaque)),
    ("Os", Some(Primitive)),
    ("shader", Some(Shader)),
    ("shade", Some(Shader)),
    ("surface", Some(Shader)),
];

impl Context<'_> {
    /// Attributes that are not named here are kept for `attribute()` and conditions to find.
    pub(super) fn attribute(&mut self, category: &str, parameter: Parameter) -> Outcome {
        let (name, value) = (parameter.name(), &parameter.value);
        let needs = |what: &str| Diagnostic::error(format!("the attribute `{category}:{name}` needs {what}"));
        let number = || value.float().ok_or_else(|| needs("a number"));
        let text = || value.text().ok_or_else(|| needs("a string"));
        let flag = || value.flag().ok_or_else(|| needs("0 or 1"));
        match (category, name) {
            ("identifier", "name") => self.attributes().name = Some(text()?.into()),
            ("displacementbound", "sphere") | ("bound", "displacement") => {
                self.bound_displacement(number()?.abs())
            }
            ("displacementbound" | "bound", "coordinatesystem") => {
                self.state.settings.set("displacementbound:coordinatesystem", Value::String(text()?.into()));
                if let Some(radius) =
                    self.state.attributes.displacement_bound.as_ref().map(|bound| bound.radius)
                {
                    self.bound_displacement(radius);
                }
            }
            ("GeometricApproximation" | "dice", "motionfactor") => {
                self.attributes().motion_factor = Some(number()?.max(0.0))
            }
            ("GeometricApproximation" | "dice", "focusfactor") => {
                self.attributes().focus_factor = Some(number()?.max(0.0))
            }
            ("visibility", "camera") => self.attributes().visible_to_camera = flag()?,
            // BMRT's mask has a bit each for the camera, reflections and shadows.
            ("render", "visibility") => {
                let mask = number()? as i32;
                let Attributes { visible_to_camera, rays, .. } = self.attributes();
                *visible_to_camera = mask & 1 != 0;
                (rays.visible_to_specular, rays.visible_to_diffuse) = (mask & 2 != 0, mask & 2 != 0);
                rays.visible_to_transmission = mask & 4 != 0;
            }
            ("visibility", "diffuse") => self.attributes().rays.visible_to_diffuse = flag()?,
            ("visibility", "specular") => self.attributes().rays.visible_to_specular = flag()?,
            ("visibility", "trace") => {
                let rays = &mut self.attributes().rays;
                (rays.visible_to_specular, rays.visible_to_diffuse) = (flag()?, flag()?);
            }
            ("visibility", "transmission") | ("render", "casts_shadows") if value.is_text() => {
                let opacity = choose("kind of shadow", text()?, SHADOWS)?;
                let rays = &mut self.attributes().rays;
                rays.visible_to_transmission = opacity.is_some();
                rays.shadow_opacity = opacity.unwrap_or(rays.shadow_opacity);
            }
            ("visibility", "transmission") | ("render", "casts_shadows") => {
                self.attributes().rays.visible_to_transmission = flag()?
            }
            ("shade", "transmissionhitmode") => {
                let modes = [("primitive", Primitive), ("shader", Shader), ("cache", Shader)];
                self.attributes().rays.shadow_opacity = choose("hit mode", text()?, &modes)?
            }
            ("trace", "bias") => self.attributes().rays.bias = Some(number()?.max(0.0)),
            ("trace", "maxdiffusedepth") => self.attributes().rays.max_diffuse_depth = Some(number()? as u8),
            ("trace", "maxspeculardepth") => {
                self.attributes().rays.max_specular_depth = Some(number()? as u8)
            }
            ("trace", "displacements") => self.attributes().rays.displacements = flag()?,
            ("grouping", "membership") => self.attributes().rays.set_membership(text()?),
            ("cull", "backfacing") => self.attributes().cull_backfacing = flag()?,
            ("points", "type") => {
                let style = choose("type of point", text()?, &PointStyle::NAMED)?;
                Arc::make_mut(&mut self.state.modelling).points.style = Some(style);
            }
            ("points", "merge") => Arc::make_mut(&mut self.state.modelling).points.merges = Some(flag()?),
            ("points", "scale") => {
                Arc::make_mut(&mut self.state.modelling).points.scale = Some(number()?.abs())
            }
            ("lod", _) => self.set_lod(name, value)?,
            ("trimcurve", "sense") => {
                let senses = [("inside", TrimSense::Inside), ("outside", TrimSense::Outside)];
                Arc::make_mut(&mut self.state.modelling).trim_sense = choose("trim sense", text()?, &senses)?;
            }
            ("light", "shadow") => self.state.settings.set("light:shadows", value.clone()),
            _ => {}
        }
        let name = format!("{category}:{name}");
        self.state.settings.set(&name, parameter.value);
        self.check_spelling("attribute", &name, KNOWN)
    }

    /// Any of these attributes turns levels of detail on, unless `switch` has turned them off.
    fn set_lod(&mut self, name: &str, value: &Value) -> Outcome {
        let needs = |what: &str| Diagnostic::error(format!("the attribute `lod:{name}` needs {what}"));
        let positive =
            || value.float().filter(|&number| number > 0.0).ok_or_else(|| needs("a positive number"));
        let mut lod = self.state.attributes.lod.as_deref().copied().unwrap_or_default();
        match name {
            "switch" => {
                lod.switching =
                    choose("switch", value.text().ok_or_else(|| needs("a string"))?, &Switching::NAMES)?
            }
            "error" => lod.selection = Selection::Error(positive()?),
            "area" => lod.selection = Selection::Area(positive()?),
            "visiblearea" => lod.selection = Selection::VisibleArea(positive()?),
            "range" => lod.selection = Selection::Range(positive()?),
            "hysteresis" => {
                lod.hysteresis = value
                    .float()
                    .filter(|&levels| levels >= 0.0)
                    .ok_or_else(|| needs("a number of levels"))?
            }
            "fade" => {
                let sizes = value
                    .floats()
                    .first_chunk()
                    .copied()
                    .filter(|&[gone, whole]| 0.0 <= gone && gone < whole);
                lod.fade = sizes.ok_or_else(|| needs("two rising sizes in pixels"))?
            }
            _ => return Ok(()),
        }
        self.attributes().lod = Some(Arc::new(lod));
        Ok(())
    }

    /// Each object measures the unit of the bound's space for itself.
    fn bound_displacement(&mut self, radius: f32) {
        let space = self.state.settings.get("displacementbound:coordinatesystem").and_then(Value::text);
        let bound = DisplacementBound { radius, space: space.unwrap_or("object").into(), unit: 1.0 };
        self.attributes().displacement_bound = Some(bound);
    }
}
