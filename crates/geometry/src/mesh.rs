//! Polygons of all four requests, as one mesh of triangles and convex quadrilaterals.

use glam::{DVec3, Vec3};
use tomales_math::Bounds;

use crate::error::{leading, total};
use crate::polygon::{Cutter, is_convex_quad};
use crate::positions::Positions;
use crate::shape::MOST_APPENDED;
use crate::variable::Counts;
use crate::{Corners, Face, Form, Shape, ShapeError, Surface, Variable};

/// A mesh of more faces than this fills its own grids, and is not worth copying onto another.
const SMALL: usize = 1024;

#[derive(Debug)]
pub struct Mesh {
    pub positions: Vec<[f32; 3]>,
    /// The vertex of each corner of each polygon, as given.
    indices: Vec<u32>,
    faces: Faces,
    bounds: Bounds,
}

#[derive(Clone, Debug, PartialEq)]
enum Faces {
    /// Every polygon is a triangle.
    Triangles,
    /// Every polygon is a convex quadrilateral.
    Quadrilaterals,
    Cut {
        polygon_count: u32,
        pieces: Vec<Piece>,
    },
}

/// A triangle or quadrilateral cut from a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Piece {
    polygon: u32,
    /// Places in the mesh's indices. A triangle repeats its third.
    corners: [u32; 4],
}

impl Shape {
    pub fn polygon(mut variables: Vec<Variable>) -> Result<Self, ShapeError> {
        let positions = Positions::take(&mut variables, None)?.into_points()?;
        let count = positions.len() as u32;
        mesh(None, &[count], (0..count).collect(), positions, variables)
    }

    /// One polygon whose loops have `counts` vertices. The first is its outline, and the rest are holes.
    pub fn general_polygon(counts: &[u32], mut variables: Vec<Variable>) -> Result<Self, ShapeError> {
        let count = total("number of polygon vertices", counts)?;
        let positions = Positions::take(&mut variables, Some(count))?.into_points()?;
        mesh(Some(&[counts.len() as u32]), counts, (0..count as u32).collect(), positions, variables)
    }

    pub fn points_polygons(
        counts: &[u32],
        mut indices: Vec<u32>,
        mut variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        let positions = indexed_positions(counts, &mut indices, &mut variables)?;
        mesh(None, counts, indices, positions, variables)
    }

    /// Polygons with `loops` loops each, which have `counts` vertices each.
    pub fn points_general_polygons(
        loops: &[u32],
        counts: &[u32],
        mut indices: Vec<u32>,
        mut variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        let counts = leading("vertex counts", counts, total("number of polygon loops", loops)?)?;
        let positions = indexed_positions(counts, &mut indices, &mut variables)?;
        mesh(Some(loops), counts, indices, positions, variables)
    }
}

/// Cuts `indices` to the length that `counts` asks for, and takes as many positions as they refer to.
pub(crate) fn indexed_positions(
    counts: &[u32],
    indices: &mut Vec<u32>,
    variables: &mut Vec<Variable>,
) -> Result<Vec<[f32; 3]>, ShapeError> {
    let length = leading("vertex indices", indices, total("number of polygon vertices", counts)?)?.len();
    indices.truncate(length);
    indices.shrink_to_fit();
    let count = indices.iter().copied().reduce(u32::max).map_or(0, |last| (last as usize).saturating_add(1));
    Positions::take(variables, Some(count))?.into_points()
}

fn mesh(
    loops: Option<&[u32]>,
    counts: &[u32],
    indices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    mut variables: Vec<Variable>,
) -> Result<Shape, ShapeError> {
    let (uniform, vertex) = (loops.unwrap_or(counts).len(), positions.len());
    Counts { uniform, varying: vertex, vertex, face_varying: indices.len() }.fit(&mut variables)?;
    let mut mesh = Mesh::of_triangles(positions, indices);
    let all_equal =
        |values: &[u32], wanted: u32| values.iter().fold(0, |bits, value| bits | (value ^ wanted)) == 0;
    let all_have = |sides: u32| loops.is_none_or(|loops| all_equal(loops, 1)) && all_equal(counts, sides);
    let convex = |quad: &[u32; 4]| is_convex_quad(quad.map(|vertex| mesh.position(vertex)));
    if all_have(4) && mesh.indices.as_chunks().0.iter().all(convex) {
        mesh.faces = Faces::Quadrilaterals;
    } else if !all_have(3) {
        mesh.faces = Faces::Cut { polygon_count: uniform as u32, pieces: mesh.cut(loops, counts) };
    }
    Ok(Shape::new(Form::Mesh(mesh), variables))
}

/// How far the bilinear surface between four corners, in order round it, lies from its two triangles.
pub fn warp([a, b, c, d]: [Vec3; 4]) -> f32 {
    0.25 * (a - b + c - d).dot((c - a).cross(d - b).normalize_or_zero()).abs() * f32::from(c != d)
}

impl Mesh {
    pub(crate) fn of_triangles(positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Self {
        let bounds = Bounds::of(positions.iter().copied().map(Vec3::from));
        Self { positions, indices, faces: Faces::Triangles, bounds }
    }

    /// Of all the positions, whether or not a face uses them.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn cut(&self, loops: Option<&[u32]>, mut counts: &[u32]) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(counts.len());
        let (mut cutter, mut points, mut first) = (Cutter::default(), Vec::new(), 0);
        for polygon in 0..loops.unwrap_or(counts).len() {
            let own_counts;
            (own_counts, counts) = counts.split_at(loops.map_or(1, |loops| loops[polygon] as usize));
            let length: u32 = own_counts.iter().sum();
            points.clear();
            points.extend(
                self.indices[first as usize..][..length as usize].iter().map(|&vertex| self.position(vertex)),
            );
            cutter.cut(&points, own_counts, |corners| {
                pieces.push(Piece { polygon: polygon as u32, corners: corners.map(|corner| first + corner) });
            });
            first += length;
        }
        pieces.shrink_to_fit();
        pieces
    }

    #[inline]
    fn position(&self, vertex: u32) -> DVec3 {
        Vec3::from(self.positions[vertex as usize]).as_dvec3()
    }

    #[inline]
    fn piece(&self, face: usize) -> Piece {
        let polygon = face as u32;
        match &self.faces {
            Faces::Triangles => Piece { polygon, corners: [0, 1, 2, 2].map(|corner| 3 * polygon + corner) },
            Faces::Quadrilaterals => {
                Piece { polygon, corners: [0, 1, 2, 3].map(|corner| 4 * polygon + corner) }
            }
            Faces::Cut { pieces, .. } => pieces[face],
        }
    }

    #[inline]
    pub fn face_count(&self) -> usize {
        match &self.faces {
            Faces::Triangles => self.indices.len() / 3,
            Faces::Quadrilaterals => self.indices.len() / 4,
            Faces::Cut { pieces, .. } => pieces.len(),
        }
    }

    /// A face's vertices in order round it. A triangle repeats its third.
    #[inline]
    pub fn vertices(&self, face: usize) -> [u32; 4] {
        self.piece(face).corners.map(|corner| self.indices[corner as usize])
    }

    /// A triangle is collapsed along v = 1. The surface parameters of a polygon are its x and y.
    #[inline]
    pub fn corners(&self, face: usize) -> Corners {
        let Piece { polygon, corners: [a, b, c, d] } = self.piece(face);
        let face_varying = [a, b, d, c];
        let varying = face_varying.map(|corner| self.indices[corner as usize]);
        let uv = varying.map(|vertex| self.positions[vertex as usize]).map(|[x, y, _]| [x, y]);
        Corners { uniform: polygon, varying, face_varying, uv }
    }

    /// How far a face's bilinear surface lies from its two triangles, at most.
    pub fn warp(&self, face: usize) -> f32 {
        warp(self.vertices(face).map(|vertex| self.positions[vertex as usize].into()))
    }

    fn polygon_count(&self) -> u32 {
        if let Faces::Cut { polygon_count, .. } = self.faces {
            polygon_count
        } else {
            self.face_count() as u32
        }
    }

    pub(crate) fn append(&mut self, more: &Self) -> bool {
        let is_cut = matches!(self.faces, Faces::Cut { .. });
        let needs_cutting = !is_cut && self.faces != more.faces;
        let lengths =
            self.indices.len().max(self.positions.len()) + more.indices.len().max(more.positions.len());
        if more.face_count() > SMALL
            || (needs_cutting && self.face_count() > SMALL)
            || lengths > MOST_APPENDED
        {
            return false;
        }
        if needs_cutting {
            let pieces = (0..self.face_count()).map(|face| self.piece(face)).collect();
            self.faces = Faces::Cut { polygon_count: self.polygon_count(), pieces };
        }
        let (first_corner, first_vertex) = (self.indices.len() as u32, self.positions.len() as u32);
        if let Faces::Cut { polygon_count, pieces } = &mut self.faces {
            pieces.extend((0..more.face_count()).map(|face| more.piece(face)).map(|piece| Piece {
                polygon: *polygon_count + piece.polygon,
                corners: piece.corners.map(|corner| first_corner + corner),
            }));
            *polygon_count += more.polygon_count();
        }
        self.indices.extend(more.indices.iter().map(|vertex| first_vertex + vertex));
        self.positions.extend_from_slice(&more.positions);
        self.bounds = self.bounds.union(more.bounds);
        true
    }

    pub(crate) fn same_topology(&self, other: &Self) -> bool {
        self.indices == other.indices && self.faces == other.faces
    }

    pub(crate) fn cut_like(&mut self, other: &Self) {
        if self.indices == other.indices {
            self.faces = other.faces.clone();
        }
    }
}

impl Surface for Mesh {
    fn face_count(&self) -> usize {
        self.face_count()
    }

    fn face(&self, index: usize) -> Face {
        let [a, b, c, d] = self.vertices(index);
        Face::Bilinear([a, b, d, c].map(|vertex| self.position(vertex)))
    }

    fn corners(&self, index: usize) -> Corners {
        self.corners(index)
    }
}
