//! The material libraries of OBJ files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3};
use tomales_diagnostics::{Diagnostic, Log};
use tomales_scene::search;

use super::material::{Material, picture};
use crate::stream::{self, Fallible, Stream, take_number};

#[derive(Default)]
pub struct Library {
    materials: HashMap<String, Rc<Material>>,
    is_named: bool,
}

impl Library {
    /// `names` is one name, which may hold spaces, or else several.
    pub fn read(&mut self, names: &str, folder: Option<&Path>, log: &Log) {
        let folders = [folder.map(PathBuf::from).unwrap_or_default()];
        let find = |name: &str| search::find("material library", name.trim_matches('"'), &folders);
        let paths = find(names)
            .map(|path| vec![path])
            .or_else(|error| names.split_whitespace().map(find).collect::<Result<_, _>>().map_err(|_| error));
        let outcome = paths.and_then(|paths| paths.iter().try_for_each(|path| self.add(path, log)));
        self.is_named |= outcome.map_err(|error| log.report(error)).is_ok();
    }

    pub fn get(&self, name: &str, model: &str, log: &Log) -> Option<Rc<Material>> {
        let found = self.materials.get(name).cloned();
        if found.is_none() && self.is_named {
            log.report(Diagnostic::warning(format!("no library of `{model}` has the material `{name}`")));
        }
        found
    }

    fn add(&mut self, path: &Path, log: &Log) -> Fallible<()> {
        log.note_input(path);
        let mut stream = Stream::new(stream::open(path)?)?;
        let mut entries: Vec<(String, Entry)> = Vec::new();
        while stream.advance()? {
            let line = String::from_utf8_lossy(stream.line());
            let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
            match (keyword.to_ascii_lowercase().as_str(), entries.last_mut()) {
                ("newmtl", _) => entries.push((rest.trim().into(), Entry::default())),
                (keyword, Some((_, entry))) => {
                    if entry.set(keyword, rest.trim(), path.parent(), log).is_none() {
                        log.report(stream.line_error(format!("`{keyword}` needs a number")));
                    }
                }
                (_, None) => {}
            }
        }
        self.materials.extend(entries.into_iter().map(|(name, entry)| (name, Rc::new(entry.finish()))));
        Ok(())
    }
}

/// A material as its lines come, in any order.
#[derive(Default)]
struct Entry {
    material: Material,
    color: Option<Vec3>,
    dissolve: Option<f32>,
    roughness: Option<f32>,
    is_matte: bool,
    refracts: bool,
}

impl Entry {
    fn set(&mut self, keyword: &str, rest: &str, folder: Option<&Path>, log: &Log) -> Option<()> {
        let (material, mut text) = (&mut self.material, rest.trim_start_matches("-halo").as_bytes());
        let mut number =
            || take_number(&mut text).map(|number| number as f32).filter(|number| number.is_finite());
        let mut color =
            || number().map(|red| Vec3::new(red, number().unwrap_or(red), number().unwrap_or(red)));
        match keyword {
            "kd" => self.color = Some(color()?),
            "ke" => material.emission = color()?,
            "ks" => self.is_matte = color()? == Vec3::ZERO,
            "d" => self.dissolve = Some(number()?),
            "tr" => material.opacity = 1.0 - number()?,
            // Blinn's exponent, as the width of a microfacet lobe (Walter et al. 2007), and that as roughness.
            "ns" => material.roughness = (2.0 / (number()?.max(0.0) + 2.0)).powf(0.25),
            "pr" => self.roughness = Some(number()?),
            "pm" => material.metallic = number()?,
            "ni" => material.ior = Some(number()?).filter(|&ior| ior > 1.0).unwrap_or(1.5),
            "illum" => self.refracts = [6.0, 7.0].contains(&number()?),
            "map_kd" => {
                let (name, placement, clamps) = map(rest);
                material.color_map = Some(picture(name, folder));
                material.to_map = Material::default().to_map * placement;
                material.wrap = if clamps { "clamp" } else { "periodic" };
            }
            "map_d" => material.opacity_map = Some((picture(map(rest).0, folder), 0)),
            "map_ke" => material.emission_map = Some(picture(map(rest).0, folder)),
            "norm" => material.normal_map = Some(picture(map(rest).0, folder)),
            "bump" | "disp" | "map_bump" | "map_ks" | "map_ns" | "map_pr" | "map_pm" => {
                log.report(Diagnostic::warning(format!(
                    "a material's `{keyword}` is not supported and is passed over"
                )));
            }
            _ => {}
        }
        Some(())
    }

    fn finish(self) -> Material {
        let mut material = self.material;
        // Exporters write any `Kd` beside a map, and black is never meant.
        let has_map = material.color_map.is_some();
        material.color = self.color.filter(|&color| !has_map || color != Vec3::ZERO).unwrap_or(Vec3::ONE);
        material.roughness = self.roughness.unwrap_or(if self.is_matte { 1.0 } else { material.roughness });
        // Some write `Tr 1` for an opaque surface, which `d` settles.
        material.opacity =
            self.dissolve.or(Some(material.opacity).filter(|&opacity| opacity > 0.0)).unwrap_or(1.0);
        if let Some((file, channel)) = &mut material.opacity_map {
            *channel = if Some(&*file) == material.color_map.as_ref() { 3 } else { 0 };
        }
        if material.emission_map.is_some() && material.emission == Vec3::ZERO {
            material.emission = Vec3::ONE;
        }
        if self.refracts {
            (material.transmission, material.opacity) = (1.0 - material.opacity, 1.0);
        }
        material
    }
}

/// The file after a map's options, their scale and offset, and whether they clamp.
fn map(mut text: &str) -> (&str, Affine2, bool) {
    let (mut scale, mut offset, mut clamps) = (Vec2::ONE, Vec2::ZERO, false);
    while let Some((option, rest)) =
        text.strip_prefix('-').and_then(|text| text.split_once(char::is_whitespace))
    {
        let mut after = rest.as_bytes();
        let numbers: Vec<f32> = std::iter::from_fn(|| Some(take_number(&mut after)? as f32)).collect();
        text = rest[rest.len() - after.len()..].trim_start();
        let pair =
            |default: f32| Vec2::from([0, 1].map(|axis| numbers.get(axis).copied().unwrap_or(default)));
        match option {
            "s" => scale = pair(1.0),
            "o" => offset = pair(0.0),
            _ if numbers.is_empty() => {
                let (word, rest) = text.split_once(char::is_whitespace).unwrap_or(("", text));
                (clamps, text) = (clamps || (option, word) == ("clamp", "on"), rest.trim_start());
            }
            _ => {}
        }
    }
    (text.trim_matches('"'), Affine2::from_scale_angle_translation(scale, 0.0, offset), clamps)
}
