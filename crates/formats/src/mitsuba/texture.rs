//! Colours and numbers that may be textures, and the patterns that textures become.

use std::rc::Rc;

use glam::{DMat4, DVec3, Vec3};
use tomales_scene::physical::LUMINANCE;
use tomales_scene::ri::Request;

use super::plugin::{Plugin, Property};
use super::{Passage, Translator};
use crate::model::full_name;
use crate::script::List;
use crate::stream::Fallible;

#[derive(Clone)]
pub enum Input {
    Constant(Vec3),
    Pattern(String),
}

impl Input {
    pub fn as_color(&self, name: &str, list: &mut List) {
        match self {
            Self::Constant(color) => list.color(name, *color),
            Self::Pattern(pattern) => list.reference("color", name, pattern),
        };
    }

    pub fn as_float(&self, name: &str, list: &mut List) {
        match self {
            Self::Constant(color) if color.min_element() == color.max_element() => list.float(name, color.x),
            Self::Constant(color) => list.float(name, color.dot(LUMINANCE)),
            Self::Pattern(pattern) => list.reference("float", name, pattern),
        };
    }
}

impl Translator<'_> {
    pub(super) fn input(&mut self, plugin: &Plugin, name: &str) -> Fallible<Option<Input>> {
        let Some(entry) = plugin.get(name) else { return Ok(None) };
        Ok(Some(match &entry.property {
            Property::Number(number) => Input::Constant(Vec3::splat(*number as f32)),
            Property::Triple(color) => Input::Constant(color.as_vec3()),
            Property::Spectrum(spectrum) if plugin.tag == "emitter" => Input::Constant(spectrum.emission()),
            Property::Spectrum(spectrum) => Input::Constant(spectrum.reflectance()),
            _ => {
                let texture =
                    self.document.resolve(entry)?.ok_or_else(|| entry.needs("a colour or a texture"))?;
                self.texture(&texture)?
            }
        }))
    }

    pub(super) fn input_or(&mut self, plugin: &Plugin, name: &str, default: f32) -> Fallible<Input> {
        Ok(self.input(plugin, name)?.unwrap_or(Input::Constant(Vec3::splat(default))))
    }

    pub(super) fn texture(&mut self, texture: &Rc<Plugin>) -> Fallible<Input> {
        if let Some(name) = self.names.get(&Rc::as_ptr(texture)) {
            return Ok(Input::Pattern(name.clone()));
        }
        self.within(texture, |this| {
            let mut list = List::default();
            let kind = match texture.kind.as_str() {
                "uniform" => return this.input_or(texture, "value", 1.0),
                "srgb" => return this.input_or(texture, "color", 1.0),
                "bitmap" => {
                    let wraps = [("repeat", "periodic"), ("mirror", "mirror"), ("clamp", "clamp")];
                    let filters = [
                        ("bilinear", "bilinear"),
                        ("nearest", "nearest"),
                        ("trilinear", "bilinear"),
                        ("ewa", "bilinear"),
                    ];
                    list.text("filename", &this.picture(texture)?)
                        .integer("srgb", texture.flag("raw")? != Some(true))
                        .text("wrap", texture.choice("wrap_mode", &wraps)?)
                        .text("filter", texture.choice("filter_type", &filters)?);
                    to_uv(texture, &mut list)?;
                    "bitmap"
                }
                "checkerboard" => {
                    this.input_or(texture, "color0", 0.4)?.as_color("color0", &mut list);
                    this.input_or(texture, "color1", 0.2)?.as_color("color1", &mut list);
                    to_uv(texture, &mut list)?;
                    "checkerboard"
                }
                "mesh_attribute" => {
                    list.text(
                        "name",
                        texture.choice("name", &[("vertex_color", "Cs"), ("face_color", "Cs")])?,
                    );
                    "primvar"
                }
                _ => return Err(texture.unsupported()),
            };
            let name = format!("texture {}", this.names.len());
            let request = Request::Pattern { kind: kind.into(), name: name.clone(), parameters: list.done() };
            this.opening.push(Passage::of(request, texture));
            this.names.insert(Rc::as_ptr(texture), name.clone());
            Ok(Input::Pattern(name))
        })
    }

    /// A picture that is not found here may yet be on the texture path.
    pub(super) fn picture(&self, plugin: &Plugin) -> Fallible<String> {
        let name = plugin.text("filename")?.ok_or_else(|| plugin.place.error("this needs a `filename`"))?;
        Ok(self.document.find("texture", &name, &plugin.place).map_or(name, |path| full_name(&path)))
    }
}

fn to_uv(texture: &Plugin, list: &mut List) -> Fallible<()> {
    let number = |name, default| texture.number(name).map(|number| number.unwrap_or(default));
    let both = number("uvscale", 1.0)?;
    let old = DMat4::from_translation(DVec3::new(number("uoffset", 0.0)?, number("voffset", 0.0)?, 0.0))
        * DMat4::from_scale(DVec3::new(number("uscale", both)?, number("vscale", both)?, 1.0));
    let matrix = texture.transform("to_uv")?.unwrap_or(old).as_mat4();
    if matrix != glam::Mat4::IDENTITY {
        let [u, v] = [matrix.row(0), matrix.row(1)];
        list.floats("float[6] transform", [u.x, u.y, u.w, v.x, v.y, v.w]);
    }
    Ok(())
}
