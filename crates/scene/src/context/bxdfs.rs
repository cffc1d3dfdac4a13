//! `Bxdf` and `Pattern`.

use std::sync::Arc;

use glam::Vec3;
use tomales_diagnostics::Diagnostic;
use tomales_shading::Kind;

use super::given::Given;
use super::{Context, Outcome, choose, require};
use crate::physical::{Bxdf, Distribution, Input, Part, Pattern, Scattering, Slot};
use crate::ri::{Origin, Parameters};
use crate::shared::Shared;

/// The most checkerboards inside one another.
const DEEPEST_PATTERN: usize = 8;

const KINDS: [(&str, Scattering); 6] = [
    ("diffuse", Scattering::Diffuse),
    ("conductor", Scattering::Conductor),
    ("dielectric", Scattering::Dielectric),
    ("thindielectric", Scattering::ThinDielectric),
    ("plastic", Scattering::Plastic),
    ("principled", Scattering::Principled),
];

/// A parameter's name, its slot, and its default if that is not `Cs`.
type Row = (&'static str, Slot, Option<f32>);

fn rows(scattering: Scattering) -> &'static [Row] {
    const REFLECTANCE: Row = ("reflectance", Slot::Color, None);
    const SPECULAR: Row = ("specular", Slot::Specular, Some(1.0));
    const TRANSMITTANCE: Row = ("transmittance", Slot::Transmittance, Some(1.0));
    const IOR: Row = ("ior", Slot::Ior, Some(1.5));
    const ALPHA: Row = ("alpha", Slot::Alpha, Some(0.0));
    match scattering {
        Scattering::Diffuse => &[REFLECTANCE],
        Scattering::Conductor => &[("eta", Slot::Eta, Some(0.0)), ("k", Slot::K, Some(1.0)), SPECULAR, ALPHA],
        Scattering::Dielectric => &[IOR, SPECULAR, TRANSMITTANCE, ALPHA],
        Scattering::ThinDielectric => &[IOR, SPECULAR, TRANSMITTANCE],
        Scattering::Plastic => &[REFLECTANCE, SPECULAR, IOR, ALPHA],
        Scattering::Principled => &[
            ("basecolor", Slot::Color, None),
            ("roughness", Slot::Roughness, Some(0.5)),
            IOR,
            ("metallic", Slot::Metallic, Some(0.0)),
            ("anisotropic", Slot::Anisotropic, Some(0.0)),
            ("transmission", Slot::Transmission, Some(0.0)),
            ("speculartint", Slot::SpecularTint, Some(0.0)),
            ("sheen", Slot::Sheen, Some(0.0)),
            ("sheentint", Slot::SheenTint, Some(0.0)),
            ("clearcoat", Slot::Clearcoat, Some(0.0)),
            ("clearcoatgloss", Slot::ClearcoatGloss, Some(0.0)),
        ],
    }
}

/// A `Bxdf` with the inputs that `given` knows, and defaults for the rest.
pub fn complete(scattering: Scattering, mut given: impl FnMut(&'static str) -> Option<Input>) -> Bxdf {
    let mut inputs = Vec::new();
    for &(name, slot, default) in rows(scattering) {
        let default = || default.map_or_else(|| Input::variable("Cs", Vec3::ONE), Input::grey);
        let input = given(name).unwrap_or_else(default);
        if slot == Slot::Alpha {
            inputs.push((Slot::AlphaV, given("alphav").unwrap_or_else(|| input.clone())));
        }
        inputs.push((slot, input));
    }
    inputs.push((Slot::Opacity, given("opacity").unwrap_or_else(|| Input::variable("Os", Vec3::ONE))));
    inputs.extend(given("bump").map(|height| (Slot::Bump, height)));
    inputs.extend(given("normalmap").map(|normal| (Slot::NormalMap, normal)));
    Bxdf::new(scattering, inputs)
}

fn bxdf(kind: &str, given: &mut Given) -> Result<Bxdf, Diagnostic> {
    let mut bxdf = complete(choose("kind of `Bxdf`", kind, &KINDS)?, |name| given.input(name));
    if bxdf.input(Slot::Alpha).is_some() {
        let names = [("ggx", Distribution::Ggx), ("beckmann", Distribution::Beckmann)];
        bxdf.distribution = given.choice("distribution", &names).unwrap_or_default();
    }
    bxdf.nonlinear = bxdf.scattering == Scattering::Plastic && given.flag("nonlinear") == Some(true);
    bxdf.two_sided = given.flag("twosided").unwrap_or(true);
    bxdf.bump_scale = given.float("bumpscale").unwrap_or(1.0);
    Ok(bxdf)
}

fn bitmap(given: &mut Given) -> Result<Pattern, Diagnostic> {
    let bitmap = given.bitmap()?.ok_or_else(|| Diagnostic::error("a bitmap needs a `filename`"))?;
    let scale = given.color("scale").unwrap_or(Vec3::ONE);
    Ok(Pattern::Bitmap { bitmap, transform: given.transform(), scale })
}

fn checkerboard(given: &mut Given) -> Result<Pattern, Diagnostic> {
    fn is_within(input: &Input, levels: usize) -> bool {
        let Input::Pattern(pattern, _) = input else { return true };
        let Pattern::Checkerboard { colors, .. } = &**pattern else { return true };
        levels > 0 && colors.iter().all(|color| is_within(color, levels - 1))
    }
    let defaults = [("color0", 0.4), ("color1", 0.2)];
    let colors = defaults.map(|(name, default)| given.input(name).unwrap_or(Input::grey(default)));
    require(colors.iter().all(|color| is_within(color, DEEPEST_PATTERN - 1)), || {
        format!("checkerboards are nested beyond the limit of {DEEPEST_PATTERN}")
    })?;
    Ok(Pattern::Checkerboard { colors, transform: given.transform() })
}

fn primvar(given: &mut Given) -> Result<Pattern, Diagnostic> {
    let name = given.text("name").ok_or_else(|| Diagnostic::error("a primvar needs a `name`"))?;
    Ok(Pattern::Variable { name: name.into(), scale: given.color("scale").unwrap_or(Vec3::ONE) })
}

impl Context<'_> {
    /// One that is at fault leaves a diffuse surface.
    pub(super) fn set_bxdf(&mut self, kind: &str, parameters: &Parameters, origin: &dyn Origin) -> Outcome {
        let made = self.take(kind, parameters, origin, |given| bxdf(kind, given));
        let bxdf = made.clone().unwrap_or_else(|_| complete(Scattering::Diffuse, |_| None));
        Arc::make_mut(&mut self.state.attributes).bxdf = Some(Shared(Arc::new(bxdf)));
        self.state.has_bxdf = true;
        self.choose_stand_in()?;
        made.map(drop)
    }

    pub(super) fn add_pattern(
        &mut self,
        kind: &str,
        name: String,
        parameters: Parameters,
        origin: &dyn Origin,
    ) -> Outcome {
        let made = match kind {
            "bitmap" => self.take(kind, &parameters, origin, bitmap),
            "checkerboard" => self.take(kind, &parameters, origin, checkerboard),
            "primvar" => self.take(kind, &parameters, origin, primvar),
            _ => self.instantiate(Kind::Surface, kind, parameters, origin).and_then(|instance| {
                let instance = instance.ok_or_else(|| Diagnostic::error("a `Pattern` needs a kind"))?;
                Ok(Pattern::Shader(instance, Part::Unlit))
            }),
        };
        let made = made.map(Arc::new);
        Arc::make_mut(&mut self.names.patterns).insert(name, made.as_ref().ok().cloned());
        made.map(drop)
    }
}
