//! glTF 2.0, as JSON or as a binary GLB: the meshes of its default scene, at rest.

mod data;

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use glam::{Affine2, DMat4, DQuat, DVec3, DVec4, Vec2};
use serde_json::Value;
use tomales_diagnostics::{Diagnostic, Log};

use self::data::Data;
use super::mesh::Anchor;
use super::{Material, Mesh, Model, Part, Values};
use crate::stream::{Fallible, Stream};

type Outcome<T> = Result<T, String>;

const EXTENSIONS: [&str; 7] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn whole(value: &Value) -> Option<usize> {
    value.as_f64().filter(|&number| number >= 0.0).map(|number| number as u32 as usize)
}

fn numbers<const N: usize>(value: &Value) -> Option<[f64; N]> {
    list(value).iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// One of the model's meshes, accessors and so on.
fn item<'a>(root: &'a Value, kind: &str, index: &Value) -> Outcome<&'a Value> {
    whole(index)
        .and_then(|index| root[kind].get(index))
        .ok_or_else(|| format!("`{kind}` has no item {index}"))
}

pub fn read(mut stream: Stream, log: &Log) -> Fallible<Model> {
    let own_name = Path::new(&*stream.name).file_name().unwrap_or_default();
    let path = stream.folder.as_deref().unwrap_or(Path::new("")).join(own_name);
    let (root, data) = Data::open(stream.rest()?, path).map_err(|cause| stream.error(cause))?;
    let reader = Reader { root: &root, data, name: &stream.name, log, materials: HashMap::new() };
    reader.model().map_err(|cause| stream.error(cause))
}

struct Reader<'a> {
    root: &'a Value,
    data: Data,
    name: &'a str,
    log: &'a Log,
    /// Each with the set of texture coordinates that it uses.
    materials: HashMap<usize, (Rc<Material>, usize)>,
}

impl Reader<'_> {
    fn model(mut self) -> Outcome<Model> {
        let root = self.root;
        let unknown = |kind: &str| {
            list(&root[kind]).iter().filter_map(Value::as_str).filter(|name| !EXTENSIONS.contains(name))
        };
        if let Some(name) = unknown("extensionsRequired").next() {
            return Err(format!("it needs the extension `{name}`, which is not supported"));
        }
        unknown("extensionsUsed").for_each(|name| self.pass_over(&format!("the extension `{name}`")));
        let mut placements = self.placements()?;
        let mut anchor = Anchor::default();
        if let Some(first) = placements.iter().flatten().next() {
            anchor.measure(first.w_axis.truncate());
        }
        let mut model = Model { origin: anchor.origin(), up: Some(DVec3::Y), ..Model::default() };
        placements
            .iter_mut()
            .flatten()
            .for_each(|matrix| *matrix = DMat4::from_translation(-model.origin) * *matrix);
        for (mesh, placements) in
            list(&root["meshes"]).iter().zip(placements).filter(|(_, places)| !places.is_empty())
        {
            let placements = Rc::<[DMat4]>::from(placements);
            for primitive in list(&mesh["primitives"]) {
                if let Some(part) = self.part(primitive)? {
                    model.add(Part { placements: placements.clone(), ..part });
                }
            }
        }
        Ok(model)
    }

    fn pass_over(&self, what: &str) {
        self.log.report(Diagnostic::warning(format!(
            "{what} of `{}` is not supported and is passed over",
            self.name
        )));
    }

    /// Where each mesh stands. A file without a scene shows each of its meshes once.
    fn placements(&self) -> Outcome<Vec<Vec<DMat4>>> {
        let (root, meshes) = (self.root, list(&self.root["meshes"]).len());
        let Some(scene) = root["scenes"].get(whole(&root["scene"]).unwrap_or(0)) else {
            return Ok(vec![vec![DMat4::IDENTITY]; meshes]);
        };
        let (mut placements, mut is_seen) =
            (vec![Vec::new(); meshes], vec![false; list(&root["nodes"]).len()]);
        let mut waiting: Vec<_> =
            list(&scene["nodes"]).iter().rev().map(|node| (node, DMat4::IDENTITY)).collect();
        while let Some((index, parent)) = waiting.pop() {
            let node = item(root, "nodes", index)?;
            if std::mem::replace(&mut is_seen[whole(index).unwrap_or(0)], true) {
                return Err(format!("node {index} has more than one parent"));
            }
            let own = numbers(&node["matrix"]).map_or_else(
                || {
                    DMat4::from_scale_rotation_translation(
                        numbers(&node["scale"]).map_or(DVec3::ONE, DVec3::from),
                        DQuat::from_vec4(
                            numbers(&node["rotation"]).map_or(DVec4::W, DVec4::from).normalize_or(DVec4::W),
                        ),
                        numbers(&node["translation"]).map_or(DVec3::ZERO, DVec3::from),
                    )
                },
                |columns| DMat4::from_cols_array(&columns),
            );
            if let Some(mesh) = node.get("mesh") {
                item(root, "meshes", mesh)?;
                placements[whole(mesh).unwrap_or(0)].push(parent * own);
            }
            if node.get("skin").is_some() {
                self.pass_over("the skinning");
            }
            waiting.extend(list(&node["children"]).iter().rev().map(|child| (child, parent * own)));
        }
        Ok(placements)
    }

    fn part(&mut self, primitive: &Value) -> Outcome<Option<Part>> {
        let (material, set) = match primitive.get("material") {
            Some(index) => self.material(index).map(|(material, set)| (Some(material), set))?,
            None => (None, 0),
        };
        // Values beyond `width`, such as a colour's alpha, are dropped.
        let attribute = |name: &str, width: usize, count: Option<usize>| {
            let Some(index) = primitive["attributes"].get(name) else { return Ok(None) };
            let (mut floats, given) = self.data.array(self.root, index, |number| number as f32)?;
            if given < width || count.is_some_and(|count| floats.len() != count * given) {
                return Err(format!("`{name}` needs {width} numbers for each vertex"));
            }
            if given > width {
                floats = floats.chunks_exact(given).flat_map(|element| &element[..width]).copied().collect();
            }
            Ok(Some(floats))
        };
        let Some(positions) = attribute("POSITION", 3, None)? else { return Ok(None) };
        let count = positions.len() / 3;
        let values = |name: &str, width| {
            attribute(name, width, Some(count)).map(|floats| floats.map(Values::of_vertices))
        };
        let (normals, colors) = (values("NORMAL", 3)?, values("COLOR_0", 3)?);
        let coordinates = values(&format!("TEXCOORD_{set}"), 2)?;
        let mut mesh = Mesh { positions, normals, colors, coordinates, ..Mesh::default() };
        let mut indices = match primitive.get("indices") {
            Some(index) => self.data.array(self.root, index, |number| number as u32)?.0,
            None => (0..count as u32).collect(),
        };
        if let Some(index) = indices.iter().max().filter(|&&index| index as usize >= count) {
            return Err(format!("a primitive uses vertex {index}, but there are {count}"));
        }
        let mode = whole(&primitive["mode"]).unwrap_or(4);
        match mode {
            0 => {}
            4 => {
                indices.truncate(indices.len() / 3 * 3);
                (mesh.counts, mesh.indices) = (vec![3; indices.len() / 3], indices);
            }
            5 => mesh.add_strip(&indices),
            6 => indices.array_windows().skip(1).for_each(|&[b, c]| mesh.add_strip(&[indices[0], b, c])),
            _ => self.pass_over("a primitive of lines"),
        }
        if primitive.get("targets").is_some() {
            self.pass_over("the morphing");
        }
        Ok((mode == 0 || !mesh.is_cloud()).then(|| Part::new(mesh, material)))
    }

    /// All of a material's maps are placed and wrapped as the first is.
    fn material(&mut self, index: &Value) -> Outcome<(Rc<Material>, usize)> {
        let (root, key) = (self.root, whole(index).unwrap_or(0));
        let given = item(root, "materials", index)?;
        if let Some(known) = self.materials.get(&key) {
            return Ok(known.clone());
        }
        let (metal, extension) = (&given["pbrMetallicRoughness"], |name: &str| {
            &given["extensions"][format!("KHR_materials_{name}")]
        });
        let float = |value: &Value, default: f32| value.as_f64().map_or(default, |number| number as f32);
        let (glossy, is_glossy) =
            (extension("pbrSpecularGlossiness"), extension("pbrSpecularGlossiness").is_object());
        let (factor, color_map) = match is_glossy {
            true => (&glossy["diffuseFactor"], &glossy["diffuseTexture"]),
            false => (&metal["baseColorFactor"], &metal["baseColorTexture"]),
        };
        let maps = [
            color_map,
            &metal["metallicRoughnessTexture"],
            &given["normalTexture"],
            &given["emissiveTexture"],
        ];
        let [color_map, finish_map, normal_map, emission_map] = maps.map(|map| {
            let image = |index| {
                self.data.image(root, item(root, "images", &item(root, "textures", index)?["source"])?)
            };
            map.get("index").map(image).transpose()
        });
        let first = maps.into_iter().find(|map| map.is_object()).unwrap_or(&Value::Null);
        let placement = &first["extensions"]["KHR_texture_transform"];
        let pair = |name: &str, default: f32| {
            numbers(&placement[name]).map_or(Vec2::splat(default), |[x, y]| Vec2::new(x as f32, y as f32))
        };
        let sampler = item(root, "textures", &first["index"])
            .and_then(|texture| item(root, "samplers", &texture["sampler"]));
        let color = numbers(factor).map_or(DVec4::ONE, DVec4::from).as_vec4();
        let (color_map, is_cut_out) = (color_map?, given["alphaMode"] == "MASK");
        let has_alpha = is_cut_out || given["alphaMode"] == "BLEND";
        let material = Material {
            color: color.truncate(),
            opacity: if has_alpha { color.w } else { 1.0 },
            opacity_map: color_map.clone().filter(|_| has_alpha).map(|file| (file, 3)),
            color_map,
            cutoff: is_cut_out.then(|| float(&given["alphaCutoff"], 0.5)),
            roughness: if is_glossy {
                1.0 - float(&glossy["glossinessFactor"], 1.0)
            } else {
                float(&metal["roughnessFactor"], 1.0)
            },
            metallic: if is_glossy { 0.0 } else { float(&metal["metallicFactor"], 1.0) },
            finish_map: finish_map?,
            normal_map: normal_map?,
            emission: numbers(&given["emissiveFactor"]).map_or(DVec3::ZERO, DVec3::from).as_vec3()
                * float(&extension("emissive_strength")["emissiveStrength"], 1.0),
            emission_map: emission_map?,
            transmission: float(&extension("transmission")["transmissionFactor"], 0.0),
            ior: float(&extension("ior")["ior"], 1.5).max(1.0),
            is_unlit: extension("unlit").is_object(),
            wrap: match sampler.ok().map(|sampler| ["wrapS", "wrapT"].map(|axis| whole(&sampler[axis]))) {
                Some([Some(33071), Some(33071)]) => "clamp",
                Some([Some(33648), _] | [_, Some(33648)]) => "mirror",
                _ => "periodic",
            },
            to_map: Affine2::from_scale_angle_translation(
                pair("scale", 1.0),
                -float(&placement["rotation"], 0.0),
                pair("offset", 0.0),
            ),
        };
        let set = whole(&placement["texCoord"]).or(whole(&first["texCoord"])).unwrap_or(0);
        Ok(self.materials.entry(key).or_insert((Rc::new(material), set)).clone())
    }
}
