//! The materials of models: glTF's metal and roughness, as a `Bxdf` for the path hider and the
//! `model` shader for the others.

use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2, Vec3};
use tomales_scene::ri::{Numbers, Parameters, Request};
use tomales_scene::search;

use super::Mesh;
use crate::script::{List, Script};

/// Each map is the name of a picture, and multiplies the value beside it.
#[derive(Clone)]
pub struct Material {
    pub color: Vec3,
    pub color_map: Option<String>,
    pub opacity: f32,
    /// A picture and its channel.
    pub opacity_map: Option<(String, u8)>,
    /// Makes an opacity below it 0, and any other 1.
    pub cutoff: Option<f32>,
    pub roughness: f32,
    pub metallic: f32,
    /// Roughness in green, and metal in blue.
    pub finish_map: Option<String>,
    pub normal_map: Option<String>,
    pub emission: Vec3,
    pub emission_map: Option<String>,
    pub transmission: f32,
    pub ior: f32,
    pub is_unlit: bool,
    /// `periodic`, `clamp` or `mirror`.
    pub wrap: &'static str,
    /// From a mesh's coordinates to those of the maps, which start at the top left.
    pub to_map: Affine2,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            color_map: None,
            opacity: 1.0,
            opacity_map: None,
            cutoff: None,
            roughness: 0.55,
            metallic: 0.0,
            finish_map: None,
            normal_map: None,
            emission: Vec3::ZERO,
            emission_map: None,
            transmission: 0.0,
            ior: 1.5,
            is_unlit: false,
            wrap: "periodic",
            to_map: Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y),
        }
    }
}

/// A name that finds the file from any working directory.
pub fn full_name(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

/// A picture that is not beside its model may yet be on the texture path.
pub fn picture(name: &str, folder: Option<&Path>) -> String {
    let folders = [folder.map(PathBuf::from).unwrap_or_default()];
    search::find("picture", name, &folders).map_or_else(|_| name.into(), |path| full_name(&path))
}

impl Material {
    /// Adds the material's requests, and readies the mesh for its maps.
    pub fn apply(&self, mesh: &mut Mesh, script: &mut Script) {
        for pair in mesh.coordinates.iter_mut().flat_map(|values| values.floats.as_chunks_mut().0) {
            *pair = self.to_map.transform_point2((*pair).into()).into();
        }
        script.push(Request::Color { color: Numbers(vec![1.0; 3]) });
        let mut list = self.paint();
        list.float("roughness", self.roughness).float("metallic", self.metallic).float("ior", self.ior);
        list.color("emission", self.emission).float("transmission", self.transmission);
        list.float("unlit", self.is_unlit.into());
        let maps = [
            ("finishmap", &self.finish_map),
            ("normalmap", &self.normal_map),
            ("emissionmap", &self.emission_map),
        ];
        for (name, file) in maps {
            list.text(name, file.as_deref().unwrap_or_default());
        }
        let has_colors = mesh.colors.is_some() || mesh.packed_colors.is_some();
        script.push(Request::IfBegin {
            condition: "$Hider == 'path'".into(),
            parameters: Parameters::default(),
        });
        script.append(self.physical(has_colors));
        script.0.extend([
            Request::Else,
            Request::Surface { name: "model".into(), parameters: list.done() },
            Request::IfEnd,
        ]);
    }

    /// The shader's parameters for colour and opacity.
    fn paint(&self) -> List {
        let (mut list, (opacity_map, channel)) =
            (List::default(), self.opacity_map.clone().unwrap_or_default());
        list.color("basecolor", self.color).text("colormap", self.color_map.as_deref().unwrap_or_default());
        list.float("opacity", self.opacity)
            .text("opacitymap", &opacity_map)
            .float("opacitychannel", channel.into());
        list.float("cutoff", self.cutoff.unwrap_or(-1.0)).text("wrap", self.wrap);
        list
    }

    fn physical(&self, has_colors: bool) -> Script {
        let (mut script, mut bxdf) = (Script::default(), List::default());
        let mut pattern = |kind: &str, role: &str, list: &mut List| {
            let name = format!("model {role}");
            script.push(Request::Pattern { kind: kind.into(), name: name.clone(), parameters: list.done() });
            name
        };
        let bitmap = |file: &str, is_srgb: bool, scale: Vec3| {
            List::default()
                .text("filename", file)
                .integer("srgb", is_srgb)
                .text("wrap", self.wrap)
                .color("scale", scale)
                .clone()
        };
        let opaque = Self { opacity: 1.0, opacity_map: None, cutoff: None, ..self.clone() };
        let color = match (&self.color_map, has_colors) {
            (Some(_), true) => Some(pattern("model", "color", opaque.paint().float("unlit", 1.0))),
            (Some(file), false) => Some(pattern("bitmap", "color", &mut bitmap(file, true, self.color))),
            (None, true) => Some(pattern(
                "primvar",
                "color",
                List::default().text("name", "Cs").color("scale", self.color),
            )),
            (None, false) => None,
        };
        let glow = self
            .emission_map
            .as_ref()
            .map(|file| pattern("bitmap", "glow", &mut bitmap(file, true, self.emission)));
        if self.opacity_map.is_some() || self.cutoff.is_some() {
            bxdf.reference("float", "opacity", &(pattern("model", "opacity", &mut self.paint()) + ":a"));
        } else if self.opacity < 1.0 {
            bxdf.float("opacity", self.opacity);
        }
        if let Some(file) = &self.normal_map {
            bxdf.reference(
                "color",
                "normalmap",
                &pattern("bitmap", "normal", &mut bitmap(file, false, Vec3::ONE)),
            );
        }
        let wire = |list: &mut List, name: &str, pattern: &Option<String>, constant: Vec3| {
            match pattern {
                Some(pattern) => list.reference("color", name, pattern),
                None => list.color(name, constant),
            };
        };
        let (kind, glow, emission) = if self.is_unlit {
            bxdf.color("reflectance", Vec3::ZERO);
            ("diffuse", color, self.color)
        } else {
            wire(&mut bxdf, "basecolor", &color, self.color);
            let finish = Vec3::new(1.0, self.roughness, self.metallic);
            match self
                .finish_map
                .as_ref()
                .map(|file| pattern("bitmap", "finish", &mut bitmap(file, false, finish)))
            {
                Some(name) => bxdf.reference("float", "roughness", &format!("{name}:g")).reference(
                    "float",
                    "metallic",
                    &format!("{name}:b"),
                ),
                None => bxdf.float("roughness", self.roughness).float("metallic", self.metallic),
            };
            bxdf.float("transmission", self.transmission).float("ior", self.ior);
            ("principled", glow, self.emission)
        };
        script.push(Request::Bxdf { kind: kind.into(), name: "model".into(), parameters: bxdf.done() });
        if emission != Vec3::ZERO {
            let mut light = List::default();
            wire(light.integer("twosided", 1), "radiance", &glow, emission);
            script.push(Request::Light {
                kind: "area".into(),
                name: "model".into(),
                parameters: light.done(),
            });
        }
        script
    }
}
