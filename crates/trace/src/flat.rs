//! Polygons and flat patches, which rays meet as they are given.

use glam::{DMat4, Vec3, Vec3A};
use tomales_accel::{Build, Triangles};
use tomales_geometry::{Face, Form, Shape, warp};
use tomales_math::Bounds;

/// A quadrilateral is diced if it is more warped than this share of its size...
const FLAT: f32 = 1e-4;
/// ...unless its mesh has more faces than this, where the Reyes hider cuts triangles too.
const FEW_FACES: usize = 1024;

/// The first or the second triangle of a face.
#[derive(Clone, Copy, Debug)]
pub struct Facet(u32);

impl Facet {
    /// Among twice as many as there are faces.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn face(self) -> u32 {
        self.0 >> 1
    }

    /// Of the face's corners in order round it, those of this triangle.
    #[inline]
    pub fn pick<T: Copy>(self, [a, b, c, d]: [T; 4]) -> [T; 3] {
        if self.0 & 1 == 0 { [a, b, c] } else { [a, c, d] }
    }
}

/// A face's corners in order round it, in object space.
#[inline]
pub fn corners(shape: &Shape, face: u32) -> Option<[Vec3; 4]> {
    match &shape.form {
        Form::Mesh(mesh) => {
            Some(mesh.vertices(face as usize).map(|vertex| mesh.positions[vertex as usize].into()))
        }
        Form::Surface(surface) if surface.face_count() == 1 && surface.trim().is_none() => {
            let Face::Bilinear([a, b, c, d]) = surface.face(0) else { return None };
            Some([a, b, d, c].map(|corner| corner.as_vec3()))
        }
        _ => None,
    }
}

pub fn face_count(shape: &Shape) -> usize {
    if let Form::Mesh(mesh) = &shape.form { mesh.face_count() } else { 1 }
}

pub fn is_flat(shape: &Shape) -> bool {
    let is_plane = |corners @ [a, b, c, d]: [Vec3; 4]| {
        let is_convex = (b - a).cross(c - a).dot((c - a).cross(d - a)) >= 0.0
            && (c - b).cross(d - b).dot((d - b).cross(a - b)) >= 0.0;
        c == d || is_convex && warp(corners) <= FLAT * a.distance(c)
    };
    let count = face_count(shape);
    count > FEW_FACES || (0..count as u32).all(|face| corners(shape, face).is_some_and(is_plane))
}

pub fn bounds(shape: &Shape) -> Bounds {
    match &shape.form {
        Form::Mesh(mesh) => Bounds::of(mesh.positions.iter().map(|&position| position.into())),
        _ => Bounds::of(corners(shape, 0).into_iter().flatten()),
    }
}

/// In object space, and of any length.
#[inline]
pub fn normal(shape: &Shape, facet: Facet) -> Vec3A {
    let [a, b, c] = match &shape.form {
        Form::Mesh(mesh) => {
            let [a, b, c, d] = mesh.vertices(facet.face() as usize);
            let [b, c] = std::hint::select_unpredictable(facet.0 & 1 == 0, [b, c], [c, d]);
            let position = |vertex: u32| Vec3A::from_array(mesh.positions[vertex as usize]);
            [position(a), position(b), position(c)]
        }
        _ => facet.pick(corners(shape, facet.face()).unwrap_or_default()).map(Vec3A::from),
    };
    let (first, second) = (b - a, c - a);
    let normal = first.cross(second);
    if (1e-9..1e9).contains(&normal.abs().max_element()) {
        return normal;
    }
    // The square of a very large or small size would leave single precision.
    (first / first.abs().max_element()).cross(second / second.abs().max_element())
}

/// The triangles of flat shapes, on their way into an accelerator.
#[derive(Default)]
pub struct Soup {
    pub positions: Vec<Vec3>,
    pub indices: Vec<[u32; 3]>,
    pub facets: Vec<Facet>,
}

pub struct Polygons {
    pub triangles: Triangles,
    /// For each triangle.
    pub facets: Vec<Facet>,
}

impl Soup {
    pub fn add(&mut self, shape: &Shape, placement: &DMat4) {
        let first = self.positions.len() as u32;
        let place = |point: Vec3| placement.transform_point3(point.as_dvec3()).as_vec3();
        let mut add_face = |face: usize, vertices: [u32; 4]| {
            for half in 0..1 + u32::from(vertices[2] != vertices[3]) {
                let facet = Facet(2 * face as u32 + half);
                self.indices.push(facet.pick(vertices).map(|vertex| first + vertex));
                self.facets.push(facet);
            }
        };
        if let Form::Mesh(mesh) = &shape.form {
            (0..mesh.face_count()).for_each(|face| add_face(face, mesh.vertices(face)));
            self.positions.extend(mesh.positions.iter().map(|&position| place(position.into())));
        } else if let Some(corners) = corners(shape, 0) {
            add_face(0, [0, 1, 2, 3]);
            self.positions.extend(corners.map(place));
        }
    }

    pub fn build(mut self, build: Build) -> Polygons {
        self.facets.shrink_to_fit();
        Polygons { triangles: Triangles::new(&self.positions, &self.indices, build), facets: self.facets }
    }
}

impl Polygons {
    pub fn bytes(&self) -> usize {
        self.triangles.bytes() + size_of_val(&self.facets[..])
    }
}
