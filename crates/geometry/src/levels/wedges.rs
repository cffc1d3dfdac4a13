//! A mesh as triangles of wedges, ready to be simplified.
//!
//! Vertices at one position are one *point*, whatever their numbers. The corners round a point that
//! agree in every variable are one *wedge*, so a seam in colour or texture runs between wedges.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Vec3;

use crate::dice::TRIANGLE_CORNERS;
use crate::{Class, Mesh, Type, Variable};

/// Further floats are carried along, but do not steer the simplification.
const MOST_CHANNELS: usize = 12;

/// Which elements of the mesh's variables a corner has.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub polygon: u32,
    pub vertex: u32,
    pub corner: u32,
}

impl Source {
    pub fn element(self, class: Class) -> usize {
        (match class {
            Class::Constant => 0,
            Class::Uniform => self.polygon,
            Class::Varying | Class::Vertex => self.vertex,
            Class::FaceVarying | Class::FaceVertex => self.corner,
        }) as usize
    }
}

pub struct Wedges {
    pub points: Vec<Vec3>,
    /// The point of each wedge.
    pub point_of: Vec<u32>,
    pub sources: Vec<Source>,
    pub triangles: Vec<[u32; 3]>,
    pub channels: Vec<Channel>,
    /// The value of each channel at each wedge, as a share of the channel's range.
    pub values: Vec<f32>,
}

/// What it means for one interpolated float to be wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// A pattern slides over the surface.
    Coordinate,
    /// A patch of the surface changes colour.
    Shade,
}

impl Wedges {
    pub fn new(mesh: &Mesh, variables: &[Variable]) -> Self {
        // Adding zero makes minus zero plain.
        let bits = |position: &[f32; 3]| position.map(|coordinate| (coordinate + 0.0).to_bits());
        let (point_of_vertex, vertices) = number_alike(mesh.positions.iter().map(bits));
        let point = |source: &Source| point_of_vertex[source.vertex as usize];
        let mut corners = Vec::with_capacity(3 * mesh.face_count());
        for face in (0..mesh.face_count()).map(|face| mesh.corners(face)) {
            for triangle in TRIANGLE_CORNERS {
                let sources = triangle.map(|corner| Source {
                    polygon: face.uniform,
                    vertex: face.varying[corner],
                    corner: face.face_varying[corner],
                });
                let [a, b, c] = sources.each_ref().map(point);
                if a != b && b != c && c != a {
                    corners.extend(sources);
                }
            }
        }
        let (wedge_of_corner, firsts) =
            number_alike(corners.iter().map(|source| (point(source), fingerprint(*source, variables))));
        let sources: Vec<Source> = firsts.iter().map(|&corner| corners[corner as usize]).collect();
        let (channels, values) = channels(&sources, variables);
        Self {
            points: vertices.iter().map(|&vertex| mesh.positions[vertex as usize].into()).collect(),
            point_of: sources.iter().map(point).collect(),
            triangles: wedge_of_corner.as_chunks().0.to_vec(),
            sources,
            channels,
            values,
        }
    }
}

/// Gives equal keys equal numbers, in order of first appearance. Also returns where each first appears.
fn number_alike<K: Ord>(keys: impl Iterator<Item = K>) -> (Vec<u32>, Vec<u32>) {
    let mut sorted: Vec<(K, u32)> = keys.zip(0..).collect();
    sorted.sort_unstable();
    let mut numbers = vec![0; sorted.len()];
    for alike in sorted.chunk_by(|a, b| a.0 == b.0) {
        alike.iter().for_each(|key| numbers[key.1 as usize] = alike[0].1);
    }
    let mut firsts = Vec::new();
    for index in 0..numbers.len() {
        let first = numbers[index] as usize;
        numbers[index] = if first == index {
            firsts.push(index as u32);
            firsts.len() as u32 - 1
        } else {
            numbers[first]
        };
    }
    (numbers, firsts)
}

fn fingerprint(source: Source, variables: &[Variable]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for variable in variables.iter().filter(|variable| variable.class != Class::Constant) {
        let element = source.element(variable.class);
        hasher.write(bytemuck::cast_slice(variable.element(element)));
        variable.texts(element).hash(&mut hasher);
    }
    hasher.finish()
}

fn channels(sources: &[Source], variables: &[Variable]) -> (Vec<Channel>, Vec<f32>) {
    let floats = variables
        .iter()
        .filter(|variable| variable.class.is_interpolated())
        .flat_map(|variable| (0..variable.width()).map(move |component| (variable, component)));
    let floats: Vec<_> = floats.take(MOST_CHANNELS).collect();
    let mut values = vec![0.0; floats.len() * sources.len()];
    let mut channels = Vec::new();
    for (index, &(variable, component)) in floats.iter().enumerate() {
        let value = |source: &Source| f64::from(variable.element(source.element(variable.class))[component]);
        let (least, most) =
            sources.iter().map(value).fold((f64::MAX, f64::MIN), |(a, b), x| (a.min(x), b.max(x)));
        // A faint tint, or the normals of a gentle slope, are not stretched into a strong one.
        let least_range = if matches!(variable.kind, Type::Color | Type::Normal) { 1.0 } else { 1e-30 };
        for (out, source) in values[index..].iter_mut().step_by(floats.len()).zip(sources) {
            *out = ((value(source) - least) / (most - least).max(least_range)) as f32;
        }
        let locates = variable.kind == Type::Point || matches!(&*variable.name, "s" | "t" | "st" | "uv");
        channels.push(if locates { Channel::Coordinate } else { Channel::Shade });
    }
    (channels, values)
}
