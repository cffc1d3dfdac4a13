//! Polygons, or bare points, with the values that model files give them.

use glam::{DVec3, Vec3};
use tomales_scene::ri::Request;

use crate::script::List;

/// Without faces, a cloud of points.
#[derive(Clone, Default)]
pub struct Mesh {
    pub positions: Vec<f32>,
    /// The corners of each face.
    pub counts: Vec<u32>,
    /// Each is below the number of positions.
    pub indices: Vec<u32>,
    pub normals: Option<Values>,
    /// Texture coordinates.
    pub coordinates: Option<Values>,
    /// Linear.
    pub colors: Option<Values>,
    /// The diameters of points.
    pub widths: Option<Vec<f32>>,
    /// A cloud's normals and colours take one float a point: see [`tomales_geometry::packed`].
    pub packed_normals: Option<Vec<f32>>,
    pub packed_colors: Option<Vec<f32>>,
}

#[derive(Clone)]
pub struct Values {
    pub class: Class,
    pub floats: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Class {
    Face,
    Vertex,
    Corner,
}

impl Values {
    pub fn of_vertices(floats: Vec<f32>) -> Self {
        Self { class: Class::Vertex, floats }
    }
}

impl Mesh {
    pub fn points(&self) -> &[[f32; 3]] {
        self.positions.as_chunks().0
    }

    pub fn is_cloud(&self) -> bool {
        self.counts.is_empty()
    }

    /// Turns `v` that runs up a picture into `t` that runs down it, or the reverse.
    pub fn flip_coordinates(&mut self) {
        let pairs = self.coordinates.iter_mut().flat_map(|values| values.floats.chunks_exact_mut(2));
        pairs.for_each(|pair| pair[1] = 1.0 - pair[1]);
    }

    /// Adds the triangles of a strip.
    pub fn add_strip(&mut self, strip: &[u32]) {
        for (index, &[a, b, c]) in strip.array_windows().enumerate() {
            self.indices.extend(if index % 2 == 0 { [a, b, c] } else { [b, a, c] });
            self.counts.push(3);
        }
    }

    /// The places in `indices` of each face.
    pub fn faces(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.counts.iter().scan(0, |start, &count| {
            *start += count as usize;
            Some(*start - count as usize..*start)
        })
    }

    /// Means of the faces' normals, weighted by the angles at their corners (Thürmer and Wüthrich 1998).
    /// `slots` gives the mean that each corner has a share in.
    pub fn mean_normals(&self, slots: &[u32], slot_count: usize) -> Vec<f32> {
        let mut sums = vec![Vec3::ZERO; slot_count];
        let point = |corner: usize| Vec3::from(self.points()[self.indices[corner] as usize]);
        for face in self.faces().filter(|face| face.len() >= 3) {
            let spoke = |corner: usize| (point(corner) - point(face.start)).as_dvec3();
            let area: DVec3 = (face.start + 2..face.end).map(|end| spoke(end - 1).cross(spoke(end))).sum();
            let normal = area.normalize_or_zero().as_vec3();
            let side = |corner: usize| {
                let next = if corner + 1 == face.end { face.start } else { corner + 1 };
                (point(next) - point(corner)).normalize_or_zero()
            };
            let mut arriving = side(face.end - 1);
            for corner in face.clone() {
                let leaving = side(corner);
                sums[slots[corner] as usize] += normal * (-arriving.dot(leaving)).clamp(-1.0, 1.0).acos();
                arriving = leaving;
            }
        }
        sums.into_iter().flat_map(|sum| sum.normalize_or(Vec3::Z).to_array()).collect()
    }

    /// Gives every vertex a smooth normal.
    pub fn smooth(&mut self) {
        self.normals = Some(Values::of_vertices(self.mean_normals(&self.indices, self.points().len())));
    }

    pub fn into_request(self) -> Request {
        let (is_cloud, mut list) = (self.is_cloud(), List::default());
        list.floats("P", self.positions);
        let variables =
            [("normal N", self.normals), ("float[2] st", self.coordinates), ("color Cs", self.colors)];
        for (declaration, values) in variables {
            let Some(Values { class, floats }) = values else { continue };
            let class = match class {
                Class::Face => "uniform",
                Class::Vertex => "varying",
                Class::Corner => "facevarying",
            };
            list.floats(&format!("{class} {declaration}"), floats);
        }
        if !is_cloud {
            let (vertex_counts, vertices) = (self.counts, self.indices);
            return Request::PointsPolygons { vertex_counts, vertices, parameters: list.done() };
        }
        for (name, floats) in
            [("width", self.widths), ("packedN", self.packed_normals), ("packedCs", self.packed_colors)]
        {
            let Some(floats) = floats else { continue };
            list.floats(&format!("varying float {name}"), floats);
        }
        Request::Points { parameters: list.floats("constant float scan", [1.0]).done() }
    }
}

/// Keeps the precision of survey coordinates, by measuring them from a point near the first.
#[derive(Default)]
pub struct Anchor(Option<DVec3>);

impl Anchor {
    /// Coordinates below this keep a thousandth of a unit in single precision.
    const NEAR: f64 = 8192.0;

    #[inline]
    pub fn measure(&mut self, point: DVec3) -> [f32; 3] {
        let far = |value: f64| if value.abs() < Self::NEAR { 0.0 } else { value.round() };
        (point - *self.0.get_or_insert_with(|| point.map(far))).as_vec3().into()
    }

    pub fn origin(&self) -> DVec3 {
        self.0.unwrap_or_default()
    }
}
