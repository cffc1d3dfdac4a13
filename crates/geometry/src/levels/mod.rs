//! Levels of detail of a polygon mesh, in object space.
//!
//! Level 0 is the mesh itself, and each further level has about half the triangles of the one
//! before. Every vertex knows what it becomes in the next level, so one can turn into the other
//! smoothly (Hoppe 1996). That record is why no library for simplifying meshes is used.

mod collapse;
mod quadric;
mod wedges;

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use tomales_math::Bounds;

use self::collapse::Collapser;
use self::wedges::{Source, Wedges};
use crate::{Class, Form, Mesh, Shape, Variable};

/// A mesh of no more faces than this is not simplified.
const FEWEST_FACES: usize = 16;
/// Each level is said to be at least this much worse than the last, so that no change is abrupt.
const LEAST_GROWTH: f32 = 1.2;

/// The levels of one mesh. There are at least two.
#[derive(Clone, Copy, Debug)]
pub struct Levels<'a> {
    original: &'a Arc<Shape>,
    ladder: &'a Ladder,
}

#[derive(Debug)]
pub(crate) struct Ladder {
    bounds: Bounds,
    levels: Vec<Level>,
}

#[derive(Debug)]
struct Level {
    error: f32,
    indices: Vec<u32>,
    vertices: Vec<Vertex>,
    /// What each vertex becomes in the next level.
    heirs: Vec<Vertex>,
    shape: OnceLock<Arc<Shape>>,
}

#[derive(Clone, Copy, Debug)]
struct Vertex {
    position: Vec3,
    source: Source,
}

impl Shape {
    /// The levels of a polygon mesh that can be simplified. They are built on first use, on this
    /// thread alone, and shared by all instances.
    pub fn levels(self: &Arc<Self>) -> Option<Levels<'_>> {
        let Form::Mesh(mesh) = &self.form else { return None };
        if mesh.face_count() <= FEWEST_FACES {
            return None;
        }
        let ladder = self.ladder.get_or_init(|| Box::new(Ladder::new(mesh, &self.variables)));
        (ladder.levels.len() > 1).then_some(Levels { original: self, ladder })
    }
}

impl Ladder {
    fn new(mesh: &Mesh, variables: &[Variable]) -> Self {
        let mut collapser = Collapser::new(Wedges::new(mesh, variables));
        let vertex = |collapser: &Collapser, wedge: u32| Vertex {
            position: collapser.position(wedge),
            source: collapser.mesh.sources[wedge as usize],
        };
        let mut levels: Vec<Level> = Vec::new();
        loop {
            let (wedges, indices) =
                renumber(collapser.mesh.triangles.as_flattened(), collapser.mesh.sources.len());
            let error = collapser.error().max(levels.last().map_or(0.0, |last| LEAST_GROWTH * last.error));
            let vertices = wedges.iter().map(|&wedge| vertex(&collapser, wedge)).collect();
            let before = collapser.mesh.triangles.len();
            if before > FEWEST_FACES {
                collapser.reduce_to(before / 2);
            }
            let is_last = 5 * collapser.mesh.triangles.len() >= 4 * before;
            let heirs =
                wedges.iter().filter(|_| !is_last).map(|&wedge| vertex(&collapser, collapser.heir(wedge)));
            levels.push(Level { error, indices, vertices, heirs: heirs.collect(), shape: OnceLock::new() });
            if is_last {
                return Self { bounds: Bounds::of(collapser.mesh.points), levels };
            }
        }
    }
}

/// The wedges that `corners` use, in order of first use, and the corners as places in that list.
fn renumber(corners: &[u32], wedge_count: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut used, mut places) = (Vec::new(), vec![None; wedge_count]);
    let place = |&wedge: &u32| {
        *places[wedge as usize].get_or_insert_with(|| {
            used.push(wedge);
            used.len() as u32 - 1
        })
    };
    let indices = corners.iter().map(place).collect();
    (used, indices)
}

impl Levels<'_> {
    pub fn coarsest(&self) -> usize {
        self.ladder.levels.len() - 1
    }

    /// Of the original. A level may reach beyond them by its error.
    pub fn bounds(&self) -> Bounds {
        self.ladder.bounds
    }

    /// How far a level strays from the original where it is worst: the root mean square over that
    /// neighbourhood. Seams and textures that slide count too, and so do changes of colour and normal.
    pub fn error(&self, level: usize) -> f32 {
        self.ladder.levels[level].error
    }

    pub fn triangle_count(&self, level: usize) -> usize {
        self.ladder.levels[level].indices.len() / 3
    }

    /// The level that has this error, with a fraction for the way to the next.
    pub fn with_error(&self, error: f32) -> f32 {
        self.locate(error, |level| level.error)
    }

    /// The level that has this many triangles, with a fraction for the way to the next.
    pub fn with_triangles(&self, count: f32) -> f32 {
        self.locate(-count, |level| -((level.indices.len() / 3) as f32))
    }

    fn locate(&self, value: f32, rising: impl Fn(&Level) -> f32) -> f32 {
        let levels = &self.ladder.levels;
        let Some(level) = levels.iter().rposition(|level| rising(level) <= value) else { return 0.0 };
        let low = rising(&levels[level]);
        level as f32 + levels.get(level + 1).map_or(0.0, |next| (value - low) / (rising(next) - low))
    }

    /// Beyond level 0, a mesh of triangles with the original's variables in the same order. Those
    /// that were interpolated have one element for each vertex.
    pub fn shape(&self, level: usize) -> Arc<Shape> {
        match level {
            0 => self.original.clone(),
            _ => self.ladder.levels[level].shape.get_or_init(|| Arc::new(self.morphed(level, 0.0))).clone(),
        }
    }

    /// A level that has gone `share` of the way to the next, whose look it has at 1.
    pub fn morphed(&self, level: usize, share: f32) -> Shape {
        let Level { indices, vertices, heirs, .. } = &self.ladder.levels[level];
        let pairs = || vertices.iter().zip(if heirs.is_empty() { vertices } else { heirs });
        let weight = f64::from(share);
        let variable = |original: &Variable| {
            let mut variable = original.emptied();
            let element = |vertex: &Vertex| vertex.source.element(original.class);
            if original.class.is_interpolated() {
                variable.class = Class::Varying;
                for (own, heir) in pairs() {
                    variable.push_blend(original, &[(element(own), 1.0 - weight), (element(heir), weight)]);
                }
            } else if original.class == Class::Uniform {
                for &first in indices.iter().step_by(3) {
                    variable.push_blend(original, &[(element(&vertices[first as usize]), 1.0)]);
                }
            } else {
                variable = original.clone();
            }
            variable
        };
        let position = |(own, heir): (&Vertex, &Vertex)| {
            own.position.as_dvec3().lerp(heir.position.as_dvec3(), weight).as_vec3().to_array()
        };
        let mesh = Mesh::of_triangles(pairs().map(position).collect(), indices.clone());
        let detail = self.triangle_count(level) as f32 / self.triangle_count(0) as f32;
        Shape {
            detail,
            ..Shape::new(Form::Mesh(mesh), self.original.variables.iter().map(variable).collect())
        }
    }
}
