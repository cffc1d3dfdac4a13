//! PLY, the Stanford polygon format: text or binary, a mesh or a cloud of points.

mod header;

use glam::{DVec3, Vec3};
use tomales_diagnostics::{Diagnostic, Log};
use tomales_geometry::packed;

use self::header::{Column, Element, Header, Scalar};
use super::material::{Material, picture};
use super::mesh::Anchor;
use super::{Class, Mesh, Model, Values};
use crate::stream::{Fallible, Stream};

/// The constant term of spherical harmonics, in which files of Gaussian splats give colour.
const HARMONIC: f64 = 0.282_094_791_773_878_14;

pub fn read(mut stream: Stream, log: &Log) -> Fallible<Model> {
    let header = Header::read(&mut stream)?;
    let is_cloud = !header.elements.iter().any(|element| element.count > 0 && holds_faces(element));
    let (mut mesh, mut anchor) = (Mesh::default(), Anchor::default());
    for element in &header.elements {
        if element.name == "vertex" && mesh.positions.is_empty() {
            let layout =
                Vertices::of(element, is_cloud).ok_or_else(|| stream.error("its vertices lack x, y or z"))?;
            header.rows(element, &mut stream, |columns| layout.add(columns, &mut mesh, &mut anchor))?;
        } else if holds_faces(element) && element.count > 0 {
            let layout = Faces::of(element).ok_or_else(|| stream.error("its faces lack `vertex_indices`"))?;
            header.rows(element, &mut stream, |columns| layout.add(columns, &mut mesh))?;
        } else {
            header.rows(element, &mut stream, |_| Ok(()))?;
        }
    }
    let count = mesh.points().len();
    if let Some(index) = mesh.indices.iter().max().filter(|&&index| index as usize >= count) {
        return Err(stream.error(format!("a face uses vertex {}, but there are {count}", *index as i32)));
    }
    // Some writers declare normals and leave them zero.
    mesh.normals.take_if(|normals| normals.floats.iter().all(|&value| value == 0.0));
    let none = packed::from_normal(Vec3::ZERO);
    mesh.packed_normals.take_if(|normals| normals.iter().all(|&normal| normal == none));

    if header.textures.len() > 1 {
        log.report(Diagnostic::error(format!("only the first of the textures of `{}` is used", stream.name)));
    }
    let texture = header.textures.first().filter(|_| mesh.coordinates.is_some());
    let material = texture.map(|name| Material {
        color_map: Some(picture(name, stream.folder.as_deref())),
        ..Material::default()
    });
    Ok(Model { origin: anchor.origin(), ..Model::of_mesh(mesh, material) })
}

fn holds_faces(element: &Element) -> bool {
    matches!(element.name.as_str(), "face" | "tristrips")
}

fn find_all<const N: usize>(element: &Element, choices: &[[&str; N]]) -> Option<[usize; N]> {
    choices.iter().find_map(|names| {
        let places: Option<Vec<usize>> = names.iter().map(|&name| element.find(&[name], false)).collect();
        places?.try_into().ok()
    })
}

fn triples(columns: &[Column], places: [usize; 3]) -> impl Iterator<Item = DVec3> + Clone {
    let [x, y, z] = places.map(|place| &columns[place].values);
    x.iter().zip(y).zip(z).map(|((&x, &y), &z)| DVec3::new(x, y, z))
}

/// Columns of sRGB, and how their numbers come to lie between 0 and 1.
#[derive(Clone, Copy)]
struct Colors {
    places: [usize; 3],
    scale: f64,
    offset: f64,
}

impl Colors {
    fn of(element: &Element) -> Option<Self> {
        let names =
            [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
        let Some(places) = find_all(element, &names) else {
            let places = find_all(element, &[["f_dc_0", "f_dc_1", "f_dc_2"]])?;
            return Some(Self { places, scale: HARMONIC, offset: 0.5 });
        };
        let white = match element.properties[places[0]].kind {
            Scalar::F32 | Scalar::F64 => 1.0,
            Scalar::U16 => 65535.0,
            _ => 255.0,
        };
        Some(Self { places, scale: 1.0 / white, offset: 0.0 })
    }

    fn encoded(self, columns: &[Column]) -> impl Iterator<Item = Vec3> {
        triples(columns, self.places).map(move |color| (color * self.scale + self.offset).as_vec3())
    }

    fn linear(self, columns: &[Column]) -> impl Iterator<Item = f32> {
        self.encoded(columns).flat_map(|color| color.max(Vec3::ZERO).to_array().map(packed::linear))
    }
}

struct Vertices {
    is_cloud: bool,
    positions: [usize; 3],
    normals: Option<[usize; 3]>,
    coordinates: Option<[usize; 2]>,
    colors: Option<Colors>,
    radii: Option<usize>,
}

impl Vertices {
    fn of(element: &Element, is_cloud: bool) -> Option<Self> {
        let coordinates = [["u", "v"], ["s", "t"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
        Some(Self {
            is_cloud,
            positions: find_all(element, &[["x", "y", "z"]])?,
            normals: find_all(element, &[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]]),
            coordinates: find_all(element, &coordinates),
            colors: Colors::of(element),
            radii: element.find(&["radius"], false).filter(|_| is_cloud),
        })
    }

    fn add(&self, columns: &[Column], mesh: &mut Mesh, anchor: &mut Anchor) -> Result<(), String> {
        // Scanners mark a direction without a return by a position that is not a number.
        let kept: Vec<Column>;
        let mut columns = columns;
        if !triples(columns, self.positions).all(DVec3::is_finite) {
            if !self.is_cloud {
                return Err("a vertex is not finite".into());
            }
            let returns = |column: &Column| {
                let rows = column.values.iter().zip(triples(columns, self.positions));
                Column {
                    values: rows.filter(|row| row.1.is_finite()).map(|row| *row.0).collect(),
                    lengths: Vec::new(),
                }
            };
            kept = columns.iter().map(returns).collect();
            columns = &kept;
        }
        triples(columns, self.positions).for_each(|point| mesh.positions.extend(anchor.measure(point)));
        if let Some(places) = self.normals {
            let normals = triples(columns, places).map(|normal| normal.as_vec3());
            let normals = normals.map(|normal| if normal.is_finite() { normal } else { Vec3::ZERO });
            if self.is_cloud {
                mesh.packed_normals.get_or_insert_default().extend(normals.map(packed::from_normal));
            } else {
                extend(&mut mesh.normals, Class::Vertex, normals.flat_map(<[f32; 3]>::from));
            }
        }
        if let Some([u, v]) = self.coordinates {
            let pairs =
                columns[u].values.iter().zip(&columns[v].values).flat_map(|(&u, &v)| [u as f32, v as f32]);
            extend(&mut mesh.coordinates, Class::Vertex, pairs);
        }
        match self.colors {
            Some(colors) if self.is_cloud => {
                let bytes = colors
                    .encoded(columns)
                    .map(|color| (color * 255.0 + 0.5).to_array().map(|value| value as u8));
                mesh.packed_colors.get_or_insert_default().extend(bytes.map(packed::from_srgb));
            }
            Some(colors) => extend(&mut mesh.colors, Class::Vertex, colors.linear(columns)),
            None => {}
        }
        if let Some(place) = self.radii {
            mesh.widths
                .get_or_insert_default()
                .extend(columns[place].values.iter().map(|&radius| 2.0 * radius as f32));
        }
        Ok(())
    }
}

struct Faces {
    are_strips: bool,
    indices: usize,
    coordinates: Option<usize>,
    colors: Option<Colors>,
}

impl Faces {
    fn of(element: &Element) -> Option<Self> {
        Some(Self {
            are_strips: element.name == "tristrips",
            indices: element.find(&["vertex_indices", "vertex_index"], true)?,
            coordinates: element.find(&["texcoord"], true),
            colors: Colors::of(element),
        })
    }

    fn add(&self, columns: &[Column], mesh: &mut Mesh) -> Result<(), String> {
        let Column { values, lengths } = &columns[self.indices];
        let mut indices = values.iter().map(|&index| index as i32 as u32);
        if self.are_strips {
            for &length in lengths {
                let strips: Vec<u32> = indices.by_ref().take(length as usize).collect();
                strips.split(|&index| index == u32::MAX).for_each(|strip| mesh.add_strip(strip));
            }
            return Ok(());
        }
        mesh.counts.extend(lengths);
        mesh.indices.extend(indices);
        if let Some(coordinates) = self.coordinates.map(|place| &columns[place]) {
            let mut given = coordinates.values.iter().map(|&value| value as f32);
            for (&corners, &length) in lengths.iter().zip(&coordinates.lengths) {
                let count = 2 * corners as usize;
                if length != 0 && length as usize != count {
                    return Err("a face's `texcoord` needs two numbers for each corner".into());
                }
                let own = given.by_ref().take(length as usize).chain(std::iter::repeat(0.0));
                extend(&mut mesh.coordinates, Class::Corner, own.take(count));
            }
        }
        if let Some(colors) = self.colors {
            extend(&mut mesh.colors, Class::Face, colors.linear(columns));
        }
        Ok(())
    }
}

/// Of values that a file gives twice, those of corners win over those of vertices, and those over faces'.
fn extend(values: &mut Option<Values>, class: Class, floats: impl Iterator<Item = f32>) {
    values.take_if(|earlier| earlier.class < class);
    let values = values.get_or_insert(Values { class, floats: Vec::new() });
    if values.class == class {
        values.floats.extend(floats);
    }
}
