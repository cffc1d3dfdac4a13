//! Which faces of a control mesh meet, and how sharply.
//!
//! A corner of a face also names the half-edge that leaves it. Where a mesh is not a manifold it is mended:
//! faces part along the edge, and its ends become sharp corners, so the parts still meet.

use std::ops::Range;

use glam::DVec3;

use super::ring::{SHARP, Spoke};
use super::rings::Rings;
use super::{Boundary, Tag};
use crate::ShapeError;
use crate::error::{leading, require_index, require_within};

/// The most faces round a vertex, and the most sides of a face. Time grows with the square of each.
pub const MAX_VALENCE: usize = 4096;

/// From this sharpness on, a crease is rounded over less than a thousandth of a face, and counts as sharp.
const SHARP_ENOUGH: f32 = 10.0;

const NO_TWIN: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Topology {
    /// The vertex at each corner.
    pub vertices: Vec<u32>,
    /// The face of each corner.
    pub faces: Vec<u32>,
    /// The first corner of each face, and the end of the last.
    starts: Vec<u32>,
    twins: Vec<u32>,
    edge_sharpness: Vec<f32>,
    vertex_sharpness: Vec<f32>,
}

/// Every half-edge, sorted by its two vertices, the lesser first.
struct Edges(Vec<(u64, u32)>);

impl Edges {
    fn key(a: u32, b: u32) -> u64 {
        u64::from(a.min(b)) << 32 | u64::from(a.max(b))
    }

    fn between(&self, a: u32, b: u32) -> impl Iterator<Item = usize> {
        let key = Self::key(a, b);
        let rest = &self.0[self.0.partition_point(|edge| edge.0 < key)..];
        rest.iter().take_while(move |edge| edge.0 == key).map(|edge| edge.1 as usize)
    }
}

impl Topology {
    /// The topology, and the faces that are part of the surface.
    pub fn new(
        counts: &[u32],
        vertices: Vec<u32>,
        vertex_count: usize,
        tags: &[Tag],
    ) -> Result<(Self, Vec<u32>), ShapeError> {
        let (mut starts, mut faces) = (vec![0], Vec::with_capacity(vertices.len()));
        for (face, &count) in counts.iter().enumerate() {
            require_within("number of sides of a subdivision face", count as usize, MAX_VALENCE)?;
            faces.resize(faces.len() + count as usize, face as u32);
            starts.push(faces.len() as u32);
        }
        let (twins, edge_sharpness) = (vec![NO_TWIN; faces.len()], vec![SHARP; faces.len()]);
        let vertex_sharpness = vec![0.0; vertex_count];
        let mut topology = Self { vertices, faces, starts, twins, edge_sharpness, vertex_sharpness };
        let mut shown: Vec<bool> = counts.iter().map(|&count| count >= 3).collect();

        let corners = (0..topology.faces.len()).filter(|&corner| shown[topology.faces[corner] as usize]);
        let key =
            |corner: usize| Edges::key(topology.vertices[corner], topology.vertices[topology.next(corner)]);
        let mut edges = Edges(corners.map(|corner| (key(corner), corner as u32)).collect());
        edges.0.sort_unstable();
        let on_boundary = topology.join(&edges);
        let valences = topology.pin_shared_vertices(&edges)?;

        match topology.apply(tags, &edges, &mut shown)? {
            Boundary::None => {
                for (&vertex, &face) in topology.vertices.iter().zip(&topology.faces) {
                    shown[face as usize] &= !on_boundary[vertex as usize];
                }
            }
            Boundary::EdgesAndCorners => {
                for vertex in (0..vertex_count).filter(|&vertex| valences[vertex] == 1) {
                    topology.vertex_sharpness[vertex] = SHARP;
                }
            }
            Boundary::Edges => {}
        }
        Ok((topology, (0..counts.len() as u32).filter(|&face| shown[face as usize]).collect()))
    }

    /// Pairs the half-edges, and says which vertices are on a boundary.
    fn join(&mut self, edges: &Edges) -> Vec<bool> {
        let mut on_boundary = vec![false; self.vertex_sharpness.len()];
        for group in edges.0.chunk_by(|a, b| a.0 == b.0) {
            let corner = group[0].1 as usize;
            let ends = [corner, self.next(corner)].map(|corner| self.vertices[corner] as usize);
            match *group {
                [(_, a), (_, b)] if self.vertices[a as usize] != self.vertices[b as usize] => {
                    (self.twins[a as usize], self.twins[b as usize]) = (b, a);
                    (self.edge_sharpness[a as usize], self.edge_sharpness[b as usize]) = (0.0, 0.0);
                }
                [_] if ends[0] != ends[1] => ends.into_iter().for_each(|end| on_boundary[end] = true),
                _ => ends.into_iter().for_each(|end| self.vertex_sharpness[end] = SHARP),
            }
        }
        on_boundary
    }

    /// Makes a sharp corner of each vertex that joins separate fans of faces. Returns the faces at each vertex.
    fn pin_shared_vertices(&mut self, edges: &Edges) -> Result<Vec<u32>, ShapeError> {
        let mut valences = vec![0_u32; self.vertex_sharpness.len()];
        let mut any_corner = vec![0; valences.len()];
        for &(_, corner) in &edges.0 {
            let vertex = self.vertices[corner as usize] as usize;
            valences[vertex] += 1;
            any_corner[vertex] = corner;
        }
        for (vertex, &valence) in valences.iter().enumerate().filter(|(_, valence)| **valence > 0) {
            require_within("number of subdivision faces round a vertex", valence as usize, MAX_VALENCE)?;
            if self.fan(any_corner[vertex] as usize).count() != valence as usize {
                self.vertex_sharpness[vertex] = SHARP;
            }
        }
        Ok(valences)
    }

    fn apply(&mut self, tags: &[Tag], edges: &Edges, shown: &mut [bool]) -> Result<Boundary, ShapeError> {
        let vertex_count = self.vertex_sharpness.len();
        let mut boundary = Boundary::None;
        for tag in tags {
            match *tag {
                Tag::InterpolateBoundary(wanted) => boundary = wanted,
                Tag::Hole(faces) => {
                    for &face in faces {
                        shown[require_index("face", face as usize, shown.len())?] = false;
                    }
                }
                Tag::Corner { vertices, sharpness } => {
                    for (index, &vertex) in vertices.iter().enumerate() {
                        let own = &mut self.vertex_sharpness
                            [require_index("vertex", vertex as usize, vertex_count)?];
                        *own = own.max(sharpness_at(sharpness, index)?);
                    }
                }
                Tag::Crease { vertices, sharpness } => {
                    for (index, pair) in vertices.windows(2).enumerate() {
                        require_index("vertex", pair[0].max(pair[1]) as usize, vertex_count)?;
                        let sharpness = sharpness_at(sharpness, index)?;
                        for corner in edges.between(pair[0], pair[1]) {
                            self.edge_sharpness[corner] = self.edge_sharpness[corner].max(sharpness);
                        }
                    }
                }
            }
        }
        Ok(boundary)
    }

    #[inline]
    pub fn corners(&self, face: usize) -> Range<usize> {
        self.starts[face] as usize..self.starts[face + 1] as usize
    }

    #[inline]
    pub fn next(&self, corner: usize) -> usize {
        let corners = self.corners(self.faces[corner] as usize);
        if corner + 1 == corners.end { corners.start } else { corner + 1 }
    }

    #[inline]
    pub fn previous(&self, corner: usize) -> usize {
        let corners = self.corners(self.faces[corner] as usize);
        if corner == corners.start { corners.end - 1 } else { corner - 1 }
    }

    #[inline]
    fn twin(&self, corner: usize) -> Option<usize> {
        Some(self.twins[corner]).filter(|&twin| twin != NO_TWIN).map(|twin| twin as usize)
    }

    /// The corners that share a vertex and are joined by edges, in order round it and across any boundary.
    #[inline]
    fn fan(&self, first: usize) -> impl Iterator<Item = usize> {
        let rewound = move || {
            let backward = |&corner: &usize| self.twin(corner).map(|twin| self.next(twin));
            std::iter::successors(Some(first), backward).last().unwrap_or(first)
        };
        std::iter::successors(Some(first), move |&corner| {
            Some(self.twin(self.previous(corner)).unwrap_or_else(rewound)).filter(|&next| next != first)
        })
    }

    /// In a mesh of quadrilaterals, the 4 by 4 vertices round the face that starts at `first`,
    /// if each of its corners has four smooth edges. Most faces do, and this is far quicker than their rings.
    pub fn smooth_grid(&self, first: usize) -> Option<[u32; 16]> {
        // For each corner: its place, then those of the rest of the face diagonally across it.
        const PLACES: [[usize; 4]; 4] = [[5, 4, 0, 1], [6, 2, 3, 7], [10, 11, 15, 14], [9, 13, 12, 8]];
        let along = |corner: usize, steps: usize| (corner & !3) | ((corner + steps) & 3);
        let turn =
            |corner: usize| self.twin(along(corner, 3)).filter(|&twin| self.edge_sharpness[twin] == 0.0);
        let mut grid = [0; 16];
        for (corner, places) in (first..).zip(PLACES) {
            let diagonal = turn(turn(corner)?)?;
            let smooth = self.vertex_sharpness[self.vertices[corner] as usize] == 0.0;
            if !smooth || diagonal == corner || turn(turn(diagonal)?)? != corner {
                return None;
            }
            for (steps, place) in places.into_iter().enumerate() {
                grid[place] = self.vertices[along(diagonal, steps)];
            }
        }
        Some(grid)
    }

    /// Appends the ring at a corner, over any values of the vertices.
    pub fn ring(&self, first: usize, value: &impl Fn(usize) -> DVec3, out: &mut Rings) {
        let at = |corner: usize| value(self.vertices[corner] as usize);
        let centre = at(first);
        for corner in self.fan(first) {
            let (next, previous) = (self.next(corner), self.previous(corner));
            let (end, corners) = (at(next), self.corners(self.faces[corner] as usize));
            let across = match corners.len() {
                4 => at(self.next(next)),
                // Any other face stands in as a quadrilateral with the same middle.
                3 => (centre + end + at(previous)) * (1.0 / 3.0),
                sides => corners.map(at).sum::<DVec3>() * (4.0 / sides as f64) - centre - end - at(previous),
            };
            out.spokes.push(Spoke { end, across, sharpness: self.edge_sharpness[corner] });
            if self.twin(previous).is_none() {
                out.spokes.push(Spoke { end: at(previous), across: centre, sharpness: SHARP });
            }
        }
        out.close(centre, self.vertex_sharpness[self.vertices[first] as usize]);
    }

    /// The vertices of each face in the fan round a corner.
    pub fn vertices_round(&self, corner: usize) -> impl Iterator<Item = &[u32]> {
        self.fan(corner).map(|corner| &self.vertices[self.corners(self.faces[corner] as usize)])
    }
}

/// A tag has one sharpness, or one for each of its edges or vertices.
fn sharpness_at(values: &[f32], index: usize) -> Result<f32, ShapeError> {
    let index = if values.len() == 1 { 0 } else { index };
    let sharpness = leading("sharpnesses of a tag", values, index + 1)?[index];
    Ok(if sharpness >= SHARP_ENOUGH { SHARP } else { sharpness.max(0.0) })
}
