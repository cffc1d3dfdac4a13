//! Catmull-Clark and Loop subdivision surfaces, evaluated exactly on their limit.
//!
//! The mesh is never refined as a whole. A face gathers the rings of its corners, and is a Bézier patch
//! if they are regular, or else a tree of patches.

mod catmull_clark;
mod loop_scheme;
mod ring;
mod rings;
mod topology;
mod tree;

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::{DVec3, DVec4, Vec3};
use tomales_math::Bounds;

use crate::face::net::Control;
use crate::mesh::indexed_positions;
use crate::variable::Counts;
use crate::{Class, Corners, Domain, Face, Form, Net, Shape, ShapeError, Surface, Variable};
use rings::Rings;
pub use topology::MAX_VALENCE;
use topology::Topology;
use tree::Node;
pub use tree::{Anchor, Subdivision};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    CatmullClark,
    Loop,
}

impl Scheme {
    fn regular_valence(self) -> usize {
        match self {
            Self::CatmullClark => 4,
            Self::Loop => 6,
        }
    }
}

/// What becomes of faces at the mesh's boundary: the values 0, 1 and 2 of the "interpolateboundary" tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    /// They shape their neighbours, but are not drawn.
    None,
    /// Boundary edges are sharp creases, and a vertex with only two edges is a sharp corner.
    EdgesAndCorners,
    /// Boundary edges are sharp creases.
    Edges,
}

/// A tag has one sharpness for all its edges or vertices, or one for each.
#[derive(Clone, Copy, Debug)]
pub enum Tag<'a> {
    Hole(&'a [u32]),
    /// A chain of vertices. A pair that no edge joins has no effect.
    Crease {
        vertices: &'a [u32],
        sharpness: &'a [f32],
    },
    Corner {
        vertices: &'a [u32],
        sharpness: &'a [f32],
    },
    InterpolateBoundary(Boundary),
}

#[derive(Debug)]
struct ControlMesh {
    scheme: Scheme,
    positions: Vec<[f32; 3]>,
    topology: Topology,
    /// The corner at which each face of the surface starts.
    first_corners: Vec<u32>,
    /// Whether each corner of the mesh has a face of its own, because the mesh is not all quadrilaterals.
    split: bool,
    /// For each face, the tree that is in use, if one is. So memory follows the faces being diced.
    trees: Vec<Mutex<Weak<Node>>>,
}

impl Shape {
    pub fn subdivision(
        scheme: Scheme,
        counts: &[u32],
        mut indices: Vec<u32>,
        tags: &[Tag],
        mut variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        let positions = indexed_positions(counts, &mut indices, &mut variables)?;
        let vertex = positions.len();
        Counts { uniform: counts.len(), varying: vertex, vertex, face_varying: indices.len() }
            .fit(&mut variables)?;
        if scheme == Scheme::Loop
            && let Some(face) = counts.iter().position(|&count| count > 3)
        {
            let sides = counts[face];
            return Err(ShapeError::Invalid(format!(
                "Loop's scheme needs triangles, but face {face} has {sides} sides"
            )));
        }
        let (topology, shown) = Topology::new(counts, indices, vertex, tags)?;
        let split = scheme == Scheme::CatmullClark && counts.iter().any(|&count| count != 4);
        let starts_of =
            |&face: &u32| topology.corners(face as usize).take(if split { usize::MAX } else { 1 });
        let first_corners: Vec<u32> = shown.iter().flat_map(starts_of).map(|corner| corner as u32).collect();
        if split {
            variables.iter_mut().for_each(|variable| split_variable(variable, &topology, counts.len()));
        }
        let trees = first_corners.iter().map(|_| Mutex::default()).collect();
        let mesh = ControlMesh { scheme, positions, topology, first_corners, split, trees };
        Ok(Self::new(Form::Surface(Box::new(mesh)), variables))
    }
}

/// Gives a linear variable an element at each corner and at the middle of each half-edge, in turn,
/// and then one at the middle of each face.
fn split_variable(variable: &mut Variable, topology: &Topology, face_count: usize) {
    let element = match variable.class {
        Class::Varying => |topology: &Topology, corner: usize| topology.vertices[corner] as usize,
        Class::FaceVarying | Class::FaceVertex => |_: &Topology, corner: usize| corner,
        _ => return,
    };
    let mut split = variable.emptied();
    for corner in 0..topology.vertices.len() {
        let (here, next) = (element(topology, corner), element(topology, topology.next(corner)));
        split.push_blend(variable, &[(here, 1.0)]);
        split.push_blend(variable, &[(here, 0.5), (next, 0.5)]);
    }
    let mut terms = Vec::new();
    for corners in (0..face_count).map(|face| topology.corners(face)) {
        let weight = 1.0 / corners.len() as f64;
        terms.clear();
        terms.extend(corners.map(|corner| (element(topology, corner), weight)));
        split.push_blend(variable, &terms);
    }
    *variable = split;
}

impl ControlMesh {
    #[inline]
    fn position(&self, vertex: usize) -> DVec3 {
        Vec3::from(self.positions[vertex]).as_dvec3()
    }

    /// The corners of the mesh's face that a face of the surface lies on.
    fn parent_corners(&self, index: usize) -> Range<usize> {
        self.topology.corners(self.topology.faces[self.first_corners[index] as usize] as usize)
    }

    fn rings(&self, index: usize, value: &impl Fn(usize) -> DVec3) -> Rings {
        let (corners, mut rings) = (self.parent_corners(index), Rings::new());
        for corner in corners.clone() {
            self.topology.ring(corner, value, &mut rings);
        }
        if self.split {
            let refined = rings.refined(self.scheme);
            rings.clear();
            catmull_clark::child(&refined, self.first_corners[index] as usize - corners.start, 0, &mut rings);
        }
        rings
    }

    /// The face, if it is a plain B-spline of the mesh's own vertices.
    fn b_spline(&self, index: usize, value: &impl Fn(usize) -> DVec3) -> Option<Face> {
        if self.scheme != Scheme::CatmullClark || self.split {
            return None;
        }
        let grid = self.topology.smooth_grid(self.first_corners[index] as usize)?;
        let mut control = [DVec4::ZERO; 16];
        for place in 0..16 {
            control[place] = value(grid[place] as usize).extend(1.0);
        }
        catmull_clark::convert_b_spline(&mut control);
        Some(Face::Net(Net::bezier([4, 4], Control::from_buf(control))))
    }

    fn limit_face(&self, index: usize, value: &impl Fn(usize) -> DVec3, tree: &mut Weak<Node>) -> Face {
        if let Some(root) = tree.upgrade() {
            return Face::Subdivision(Subdivision::new(self.scheme, root));
        }
        if let Some(face) = self.b_spline(index, value) {
            return face;
        }
        let rings = self.rings(index, value);
        if self.scheme == Scheme::CatmullClark && rings.are_regular(self.scheme) {
            return Face::Net(Net::bezier([4, 4], Control::from_buf(catmull_clark::bezier(&rings))));
        }
        let root = Arc::new(Node::new(self.scheme, &rings));
        *tree = Arc::downgrade(&root);
        Face::Subdivision(Subdivision::new(self.scheme, root))
    }
}

impl Surface for ControlMesh {
    fn face_count(&self) -> usize {
        self.first_corners.len()
    }

    fn face(&self, index: usize) -> Face {
        let mut tree = self.trees[index].lock().unwrap_or_else(PoisonError::into_inner);
        self.limit_face(index, &|vertex| self.position(vertex), &mut tree)
    }

    /// An irregular face lies within the hull of the faces round it.
    fn rough_bound(&self, index: usize) -> Bounds {
        if let Some(face) = self.b_spline(index, &|vertex| self.position(vertex)) {
            return face.bound(&Domain::UNIT);
        }
        let mut bounds = Bounds::EMPTY;
        for corner in self.parent_corners(index) {
            for vertices in self.topology.vertices_round(corner) {
                for &vertex in vertices {
                    bounds = bounds.including(self.positions[vertex as usize].into());
                }
            }
        }
        bounds
    }

    fn corners(&self, index: usize) -> Corners {
        let first = self.first_corners[index];
        let uniform = self.topology.faces[first as usize];
        if self.split {
            let previous = self.topology.previous(first as usize) as u32;
            let middle = 2 * self.topology.vertices.len() as u32 + uniform;
            let elements = [2 * first, 2 * first + 1, 2 * previous + 1, middle];
            return Corners { uniform, varying: elements, face_varying: elements, ..Corners::WHOLE };
        }
        let offsets = if self.scheme == Scheme::Loop { [0, 1, 2, 2] } else { [0, 1, 3, 2] };
        let face_varying = offsets.map(|offset| first + offset);
        let varying = face_varying.map(|corner| self.topology.vertices[corner as usize]);
        Corners { uniform, varying, face_varying, ..Corners::WHOLE }
    }

    fn vertex_field(&self, index: usize, value: &dyn Fn(usize) -> DVec3) -> Option<Face> {
        Some(self.limit_face(index, &value, &mut Weak::new()))
    }
}
