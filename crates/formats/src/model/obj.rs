//! Wavefront OBJ: polygons, grouped by material, or bare vertices as a cloud of points.

use std::collections::HashMap;

use glam::{DVec3, Vec3};
use tomales_diagnostics::{Diagnostic, Log};
use tomales_geometry::packed;

use super::mesh::Anchor;
use super::{Class, Mesh, Model, Part, Values, mtl};
use crate::stream::{Fallible, Stream, take_number, words};

/// Stands for an index that a corner does not give.
const NONE: u32 = u32::MAX;

#[derive(Default)]
struct File {
    anchor: Anchor,
    positions: Vec<[f32; 3]>,
    /// As written: sRGB up to 1, or up to 255.
    colors: Vec<Option<Vec3>>,
    coordinates: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    groups: Vec<Group>,
    by_material: HashMap<String, usize>,
    current: usize,
    /// 0 is none.
    smoothing: u32,
    libraries: Vec<String>,
    /// Whether materials are passed over.
    is_plain: bool,
    unsupported: Option<Diagnostic>,
}

/// The faces of one material. The lists of what no face has given yet are short.
#[derive(Default)]
struct Group {
    material: Option<String>,
    counts: Vec<u32>,
    smoothing: Vec<u32>,
    /// Positions, coordinates and normals.
    corners: [Vec<u32>; 3],
}

pub fn read(stream: Stream, log: &Log) -> Fallible<Model> {
    let (name, folder) = (stream.name.clone(), stream.folder.clone());
    let mut file = File::read(stream, false, log)?;
    let mut library = mtl::Library::default();
    file.libraries.iter().for_each(|names| library.read(names, folder.as_deref(), log));
    let mut model = Model { origin: file.anchor.origin(), ..Model::default() };
    for (mesh, material) in file.meshes() {
        let material = material.and_then(|material| library.get(&material, &name, log));
        model.add(Part::new(mesh, material));
    }
    Ok(model)
}

/// All faces as one mesh, with no heed to materials or smoothing groups.
pub fn read_plain(stream: Stream, log: &Log) -> Fallible<Model> {
    let mut file = File::read(stream, true, log)?;
    let mesh = file.meshes().pop().unwrap_or_default().0;
    Ok(Model { origin: file.anchor.origin(), ..Model::of_mesh(mesh, None) })
}

impl File {
    fn read(mut stream: Stream, is_plain: bool, log: &Log) -> Fallible<Self> {
        let mut file = Self { groups: vec![Group::default()], is_plain, ..Self::default() };
        let mut joined = Vec::new();
        while stream.advance()? {
            let mut line = stream.line().trim_ascii();
            if let Some(start) = line.strip_suffix(b"\\").filter(|_| !line.starts_with(b"#")) {
                joined.extend(start.iter().chain(b" "));
                continue;
            }
            if !joined.is_empty() {
                joined.extend(line);
                line = &joined;
            }
            file.add(line, &stream).map_err(|cause| stream.line_error(cause))?;
            joined.clear();
        }
        file.unsupported.take().into_iter().for_each(|error| log.report(error));
        Ok(file)
    }

    fn add(&mut self, line: &[u8], stream: &Stream) -> Result<(), String> {
        let (keyword, mut rest) =
            line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
        let text = |rest: &[u8]| String::from_utf8_lossy(rest.trim_ascii()).into_owned();
        match keyword {
            b"v" => {
                let point = triple(&mut rest).ok_or("a vertex needs three finite numbers")?;
                if let Some(color) = Some(&mut rest).filter(|rest| !rest.is_empty()).and_then(triple) {
                    self.colors.resize(self.positions.len(), None);
                    self.colors.push(Some(color.as_vec3()));
                }
                self.positions.push(self.anchor.measure(point));
            }
            b"vn" => {
                let normal = [(); 3].map(|()| take_number(&mut rest));
                let [Some(x), Some(y), Some(z)] = normal else {
                    return Err("a normal needs three numbers".into());
                };
                let normal = Some(DVec3::new(x, y, z).as_vec3()).filter(|normal| normal.is_finite());
                self.normals.push(normal.unwrap_or_default().into());
            }
            b"vt" => {
                let u = take_number(&mut rest).ok_or("texture coordinates need a number")?;
                let pair = [u, take_number(&mut rest).unwrap_or(0.0)].map(|value| value as f32);
                self.coordinates.push(pair.map(|value| if value.is_finite() { value } else { 0.0 }));
            }
            b"f" => self.add_face(rest)?,
            b"s" if !self.is_plain => {
                self.smoothing = text(rest).parse().unwrap_or(u32::from(text(rest) == "on"))
            }
            b"mtllib" => self.libraries.push(text(rest)),
            b"usemtl" if !self.is_plain => {
                self.current = *self.by_material.entry(text(rest)).or_insert_with(|| {
                    self.groups.push(Group { material: Some(text(rest)), ..Group::default() });
                    self.groups.len() - 1
                });
            }
            b"curv" | b"surf" => {
                let message = "free-form curves and surfaces are not supported and are left out";
                self.unsupported.get_or_insert_with(|| stream.line_error(message));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_face(&mut self, text: &[u8]) -> Result<(), String> {
        let lengths = [self.positions.len(), self.coordinates.len(), self.normals.len()];
        let group = &mut self.groups[self.current];
        let first = group.corners[0].len();
        for word in words(text).take_while(|word| word[0] != b'#') {
            let corner = group.corners[0].len();
            for (kind, digits) in word.splitn(3, |&byte| byte == b'/').enumerate() {
                if kind > 0 && digits.is_empty() {
                    continue;
                }
                let index = index(digits, lengths[kind]).ok_or_else(|| {
                    let (what, given) =
                        (["vertices", "texture coordinates", "normals"][kind], digits.escape_ascii());
                    format!("`{given}` is not one of the {} {what} before this face", lengths[kind])
                })?;
                let list = &mut group.corners[kind];
                if list.len() < corner {
                    list.resize(corner, NONE);
                }
                list.push(index);
            }
        }
        if self.smoothing != 0 {
            group.smoothing.resize(group.counts.len(), 0);
            group.smoothing.push(self.smoothing);
        }
        group.counts.push((group.corners[0].len() - first) as u32);
        Ok(())
    }

    fn meshes(&mut self) -> Vec<(Mesh, Option<String>)> {
        let white =
            if self.colors.iter().flatten().any(|color| color.max_element() > 1.5) { 255.0 } else { 1.0 };
        let color = |vertex: u32| {
            let given = self.colors.get(vertex as usize).copied().flatten();
            given.map_or(Vec3::ONE, |color| (color / white).max(Vec3::ZERO).map(packed::linear)).to_array()
        };
        let colors = |vertices: &[u32]| {
            let floats = vertices.iter().flat_map(|&vertex| color(vertex));
            (!self.colors.is_empty()).then(|| Values::of_vertices(floats.collect()))
        };
        let mut groups = std::mem::take(&mut self.groups);
        groups.retain(|group| !group.counts.is_empty());
        if groups.is_empty() {
            let has_normals = self.normals.len() == self.positions.len();
            let normals = has_normals.then(|| Values::of_vertices(self.normals.concat()));
            let colors = colors(&(0..self.positions.len() as u32).collect::<Vec<_>>());
            return vec![(
                Mesh { positions: self.positions.concat(), normals, colors, ..Mesh::default() },
                None,
            )];
        }
        let mut renumbered = vec![NONE; self.positions.len()];
        let mesh = |Group { material, counts, smoothing, corners: [mut indices, coordinates, normals] }| {
            let mut used = Vec::new();
            for index in &mut indices {
                let new = &mut renumbered[*index as usize];
                if *new == NONE {
                    *new = used.len() as u32;
                    used.push(*index);
                }
                *index = *new;
            }
            used.iter().for_each(|&vertex| renumbered[vertex as usize] = NONE);
            let positions = used.iter().flat_map(|&vertex| self.positions[vertex as usize]).collect();
            let mut mesh = Mesh { positions, counts, indices, colors: colors(&used), ..Mesh::default() };
            mesh.coordinates =
                (!coordinates.is_empty()).then(|| spread(&mesh, &coordinates, &self.coordinates));
            mesh.normals = self.normals_of(&mesh, normals, &smoothing);
            (mesh, material)
        };
        groups.into_iter().map(mesh).collect()
    }

    /// A corner without a normal shares one with the corners of its vertex and smoothing group.
    fn normals_of(&self, mesh: &Mesh, mut given: Vec<u32>, smoothing: &[u32]) -> Option<Values> {
        if given.is_empty() && smoothing.is_empty() {
            return None;
        }
        given.resize(mesh.indices.len(), NONE);
        if !given.contains(&NONE) {
            return Some(spread(mesh, &given, &self.normals));
        }
        // Most vertices are in one group, whose slot is the vertex's own number.
        let (mut owners, mut others) = (vec![None; mesh.points().len()], HashMap::new());
        let mut slots = mesh.indices.clone();
        for (face, corners) in mesh.faces().enumerate() {
            let group = smoothing.get(face).copied().filter(|&group| group != 0).ok_or(face);
            for slot in &mut slots[corners] {
                if *owners[*slot as usize].get_or_insert(group) != group {
                    let next = (owners.len() + others.len()) as u32;
                    *slot = *others.entry((*slot, group)).or_insert(next);
                }
            }
        }
        let mut table = mesh.mean_normals(&slots, owners.len() + others.len());
        for (slot, given) in slots.iter_mut().zip(given).filter(|(_, given)| *given != NONE) {
            *slot = table.len() as u32 / 3;
            table.extend(self.normals[given as usize]);
        }
        Some(spread(mesh, &slots, table.as_chunks::<3>().0))
    }
}

/// The entries of `table` that corners choose: one for each vertex, if all its corners agree.
fn spread<const N: usize>(mesh: &Mesh, choices: &[u32], table: &[[f32; N]]) -> Values {
    let choices = choices.iter().copied().chain(std::iter::repeat(NONE)).take(mesh.indices.len());
    let entry = |choice: u32| table.get(choice as usize).copied().unwrap_or([0.0; N]);
    let mut chosen = vec![None; mesh.points().len()];
    let mut corners = mesh.indices.iter().zip(choices.clone());
    if corners.all(|(&vertex, choice)| *chosen[vertex as usize].get_or_insert(entry(choice)) == entry(choice))
    {
        return Values::of_vertices(chosen.into_iter().flat_map(|entry| entry.unwrap_or([0.0; N])).collect());
    }
    Values { class: Class::Corner, floats: choices.flat_map(entry).collect() }
}

#[inline]
fn triple(text: &mut &[u8]) -> Option<DVec3> {
    Some(DVec3::new(take_number(text)?, take_number(text)?, take_number(text)?))
        .filter(|triple| triple.is_finite())
}

/// Indices count from 1, or back from the last of the `length` so far.
#[inline]
fn index(text: &[u8], length: usize) -> Option<u32> {
    let (digits, counts_back) = text.strip_prefix(b"-").map_or((text, false), |digits| (digits, true));
    let number = digits.iter().try_fold(0, |number: usize, digit| {
        (digit.is_ascii_digit() && number <= length).then(|| 10 * number + usize::from(digit - b'0'))
    })?;
    (1..=length).contains(&number).then(|| if counts_back { length - number } else { number - 1 } as u32)
}
