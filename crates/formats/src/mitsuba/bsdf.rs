//! Materials. Mitsuba's wrappers, such as `twosided` and `mask`, become parameters of what they wrap.

use std::rc::Rc;

use glam::Vec3;
use tomales_scene::ri::Request;

use super::Translator;
use super::indices::{CONDUCTORS, DIELECTRICS};
use super::plugin::{Plugin, Property};
use super::texture::Input;
use crate::script::List;
use crate::stream::Fallible;

const AIR: f32 = 1.000_277;
const GLASS: f32 = 1.5046;
const POLYPROPYLENE: f32 = 1.49;

/// Mitsuba's names for the numbers of `principled`, and ours.
const PRINCIPLED: [(&str, &str); 9] = [
    ("roughness", "roughness"),
    ("metallic", "metallic"),
    ("anisotropic", "anisotropic"),
    ("spec_trans", "transmission"),
    ("spec_tint", "speculartint"),
    ("sheen", "sheen"),
    ("sheen_tint", "sheentint"),
    ("clearcoat", "clearcoat"),
    ("clearcoat_gloss", "clearcoatgloss"),
];

#[derive(Default)]
struct Bxdf {
    kind: &'static str,
    is_two_sided: bool,
    list: List,
}

impl Translator<'_> {
    /// The material of a shape. One that is at fault is reported, and a grey one takes its place.
    pub(super) fn material(&mut self, bsdf: Option<Rc<Plugin>>, emits: bool) -> Request {
        let plain = |is_two_sided| {
            let mut list = List::default();
            list.color("reflectance", Vec3::splat(if emits { 0.0 } else { 0.5 }));
            Bxdf { kind: "diffuse", is_two_sided, list }
        };
        let outcome = bsdf.map_or_else(|| Ok(plain(false)), |bsdf| self.bsdf(&bsdf));
        let Bxdf { kind, is_two_sided, mut list } = outcome.unwrap_or_else(|error| {
            self.log.report(error);
            plain(true)
        });
        let parameters = list.integer("twosided", is_two_sided).done();
        Request::Bxdf { kind: kind.into(), name: kind.into(), parameters }
    }

    fn bsdf(&mut self, bsdf: &Plugin) -> Fallible<Bxdf> {
        self.within(bsdf, |this| match bsdf.kind.as_str() {
            "twosided" | "mask" | "bumpmap" | "normalmap" | "blendbsdf" => this.wrapper(bsdf),
            _ => this.base(bsdf),
        })
    }

    fn wrapper(&mut self, bsdf: &Plugin) -> Fallible<Bxdf> {
        let (kind, inner) = (bsdf.kind.as_str(), self.document.nested(bsdf, "bsdf")?);
        let second = kind == "blendbsdf"
            && matches!(self.input_or(bsdf, "weight", 0.5)?, Input::Constant(weight) if weight.x > 0.5);
        let chosen = inner.get(usize::from(second));
        let mut bxdf =
            self.bsdf(chosen.ok_or_else(|| bsdf.place.error(format!("`{kind}` lacks a bsdf")))?)?;
        if inner.iter().any(|other| !Rc::ptr_eq(other, &inner[0])) {
            self.log.report(
                bsdf.place.error(format!("`{kind}` of two bsdfs is not supported, so one of them is used")),
            );
        }
        match kind {
            "twosided" => bxdf.is_two_sided = true,
            "mask" => self.input_or(bsdf, "opacity", 0.5)?.as_float("opacity", &mut bxdf.list),
            "bumpmap" | "normalmap" => {
                let map = self.first_nested(bsdf, "texture")?;
                let map =
                    self.texture(&map.ok_or_else(|| bsdf.place.error(format!("`{kind}` lacks a texture")))?)?;
                if kind == "bumpmap" {
                    map.as_float("bump", bxdf.list.float("bumpscale", bsdf.float("scale", 1.0)?));
                } else {
                    map.as_color("normalmap", &mut bxdf.list);
                }
            }
            _ => {}
        }
        Ok(bxdf)
    }

    fn base(&mut self, bsdf: &Plugin) -> Fallible<Bxdf> {
        let mut list = List::default();
        let smooth = bsdf.kind.strip_prefix("rough");
        let (kind, colors): (_, &[_]) = match smooth.unwrap_or(&bsdf.kind) {
            "diffuse" if smooth.is_none() => {
                let name = if bsdf.get("diffuse_reflectance").is_some() {
                    "diffuse_reflectance"
                } else {
                    "reflectance"
                };
                self.input_or(bsdf, name, 0.5)?.as_color("reflectance", &mut list);
                ("diffuse", &[])
            }
            "null" => {
                list.float("opacity", 0.0);
                ("diffuse", &[])
            }
            "conductor" => {
                let outside = index(bsdf, "ext_eta", 1.0)?;
                for (name, named) in ["eta", "k"].into_iter().zip(bsdf.choice("material", CONDUCTORS)?) {
                    match self.input(bsdf, name)?.unwrap_or(Input::Constant(named.into())) {
                        Input::Constant(value) => Input::Constant(value / outside),
                        pattern => pattern,
                    }
                    .as_color(name, &mut list);
                }
                ("conductor", &[("specular_reflectance", "specular")])
            }
            kind @ ("dielectric" | "thindielectric") => {
                list.float("ior", index(bsdf, "int_ior", GLASS)? / index(bsdf, "ext_ior", AIR)?);
                let kind = if kind == "dielectric" { "dielectric" } else { "thindielectric" };
                (kind, &[("specular_reflectance", "specular"), ("specular_transmittance", "transmittance")])
            }
            "plastic" => {
                self.input_or(bsdf, "diffuse_reflectance", 0.5)?.as_color("reflectance", &mut list);
                list.float("ior", index(bsdf, "int_ior", POLYPROPYLENE)? / index(bsdf, "ext_ior", AIR)?)
                    .integer("nonlinear", bsdf.flag("nonlinear")? == Some(true));
                ("plastic", &[("specular_reflectance", "specular")])
            }
            "principled" => {
                self.input_or(bsdf, "base_color", 0.5)?.as_color("basecolor", &mut list);
                for (theirs, ours) in PRINCIPLED {
                    self.input(bsdf, theirs)?.inspect(|input| input.as_float(ours, &mut list));
                }
                let head_on = 0.08 * bsdf.float("specular", 0.5)?.clamp(1e-3, 12.0);
                list.float("ior", bsdf.float("eta", 2.0 / (1.0 - head_on.sqrt()) - 1.0)?);
                ("principled", &[])
            }
            _ => return Err(bsdf.unsupported()),
        };
        for (theirs, ours) in colors {
            self.input(bsdf, theirs)?.inspect(|input| input.as_color(ours, &mut list));
        }
        if smooth.is_some() {
            let along = self.input(bsdf, "alpha_u")?;
            along.map_or_else(|| self.input_or(bsdf, "alpha", 0.1), Ok)?.as_float("alpha", &mut list);
            self.input(bsdf, "alpha_v")?.inspect(|input| input.as_float("alphav", &mut list));
            list.text(
                "distribution",
                bsdf.choice("distribution", &[("beckmann", "beckmann"), ("ggx", "ggx")])?,
            );
        }
        Ok(Bxdf { kind, is_two_sided: false, list })
    }
}

/// An index of refraction, as a number or the name of a substance.
fn index(bsdf: &Plugin, name: &str, default: f32) -> Fallible<f32> {
    match bsdf.get(name).map(|entry| &entry.property) {
        Some(Property::Text(_)) => bsdf.choice(name, DIELECTRICS),
        _ => bsdf.float(name, default),
    }
}
