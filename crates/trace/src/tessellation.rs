//! Surfaces that are diced for rays, a node at a time and on demand.
//!
//! A smooth surface is cut until it is flat enough. A displaced one is cut exactly as the Reyes hider
//! cuts it, or 4 or 16 times more coarsely for a wide ray (Christensen et al. 2003). A ray keeps one
//! level for the whole object, so it finds no cracks.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, OnceLock};

use glam::{DMat4, Vec3};
use tomales_accel::Build;
use tomales_diagnostics::Diagnostic;
use tomales_geometry::Shape;
use tomales_geometry::dice::{Dicer, Piece, Refined, Ruler};
use tomales_hider::{Displacer, Frame, Motion, Probed, Subject, bound_object, label};
use tomales_math::Bounds;
use tomales_scene::Object;

use crate::cache::Slot;
use crate::caster::Tools;
use crate::contact::interpolate;
use crate::fit::Fits;
use crate::flat::{self, Soup};
use crate::query::Query;
use crate::sheet::{Sheet, Weave};
use crate::strands::{Strands, Yarn};
use crate::world::World;

const LEVELS: usize = 3;
/// How many times coarser each level is, along each side.
const COARSER: f32 = 4.0;
/// A node is refined until it has this many triangles, or this many pieces that wait.
const NODE_TRIANGLES: usize = 4096;
const NODE_PIECES: usize = 48;
/// A surface that is held whole has at most this many triangles, and some for each face, at one of these levels.
const WHOLE_TRIANGLES: usize = 1 << 20;
const WHOLE_TRIANGLES_A_FACE: usize = 1024;
const WHOLE_LEVELS: u8 = 16;
/// What a piece that waits is expected to give.
const TRIANGLES_A_PIECE: usize = 512;

pub struct Tessellation {
    space: Space,
    key: u64,
    levels: [OnceLock<Box<Level>>; LEVELS],
}

enum Space {
    Camera {
        probed: Option<Arc<Probed>>,
        bounds: Bounds,
    },
    /// Shared among instances.
    Object {
        step: f32,
    },
}

pub struct Level {
    subject: Subject,
    pub is_trimmed: bool,
    pub root: Branch,
}

/// A part of the surface that may not have been refined yet.
pub struct Branch {
    piece: Piece,
    /// The same whenever this part is made again.
    pub key: u64,
    pub slot: Slot,
}

pub struct Node {
    pub sheet: Option<Sheet>,
    pub discs: Option<Box<Strands>>,
    pub branches: Vec<Branch>,
    pub fits: Fits,
    /// Of what has been diced here.
    own_bounds: Bounds,
}

fn key_below(key: u64, index: usize) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((key, index))
}

impl Tessellation {
    fn new(space: Space, world: &World) -> Self {
        Self { space, key: world.cache.new_key(), levels: Default::default() }
    }

    pub fn in_camera_space(probed: Option<Arc<Probed>>, bounds: Bounds, world: &World) -> Self {
        Self::new(Space::Camera { probed, bounds }, world)
    }

    pub fn in_object_space(step: f32, world: &World) -> Self {
        Self::new(Space::Object { step }, world)
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.space, Space::Object { .. })
    }

    pub fn probed(&self) -> Option<&Arc<Probed>> {
        if let Space::Camera { probed, .. } = &self.space { probed.as_ref() } else { None }
    }

    /// The coarsest level whose micropolygons are nowhere wider than half the ray.
    #[inline]
    pub fn level_for(&self, query: &Query, object: &Object, frame: &Frame) -> u8 {
        let Space::Camera { probed: Some(_), bounds } = &self.space else { return 0 };
        if query.leaving.is_from(object) {
            return query.leaving.level;
        }
        let origin = Vec3::from(query.ray.origin);
        let entry = origin.distance(origin.clamp(bounds.min, bounds.max)) / query.ray.direction.length();
        let step = Ruler::new(frame.frustum, object.attributes.shading_rate).step_at(bounds.magnitudes());
        let steps = 0.5 * query.cone.width_at(entry) / step;
        u8::from(steps >= COARSER) + u8::from(steps >= COARSER * COARSER)
    }

    #[inline]
    pub fn level(&self, level: u8, object: &Object, frame: &Frame) -> &Level {
        self.levels[usize::from(level)].get_or_init(|| {
            let subject = match &self.space {
                Space::Camera { probed, .. } => subject_at(level, probed.clone(), object, frame),
                Space::Object { step } => smooth(object, DMat4::IDENTITY, Ruler::uniform(*step), frame),
            };
            let root = Branch {
                piece: subject.dicer.whole(),
                key: key_below(self.key, level.into()),
                slot: Slot::new(),
            };
            Box::new(Level { is_trimmed: subject.trim().is_some(), subject, root })
        })
    }
}

fn subject_at(level: u8, probed: Option<Arc<Probed>>, object: &Object, frame: &Frame) -> Subject {
    let coarsening = COARSER.powi(2 * i32::from(level));
    if probed.is_none() {
        return smooth(object, Motion::of(object).to_camera, Ruler::new(frame.frustum, coarsening), frame);
    }
    Subject::at_rate(object, frame, object.attributes.shading_rate * coarsening).with_displacement(probed)
}

fn smooth(object: &Object, placement: DMat4, ruler: Ruler, frame: &Frame) -> Subject {
    let mut subject = Subject::new(object, frame);
    let travel = subject.dicer.travel.filter(|_| placement != DMat4::IDENTITY);
    subject.dicer = Dicer::new(object.content.shapes().iter().cloned(), placement, ruler.for_rays());
    subject.dicer.travel = travel;
    // Facets do not say where on their faces their vertices are.
    subject.dicer.wants_tangents = true;
    subject
}

/// Refines pieces, the largest first, while `goes_on` says so.
fn refine(
    subject: &Subject,
    pieces: &mut VecDeque<Piece>,
    frame: &Frame,
    tools: &mut Tools,
    goes_on: impl Fn(&Weave, &Yarn, usize) -> bool,
) -> (Weave, Yarn) {
    let (mut weave, mut yarn) = (Weave::default(), Yarn::default());
    while goes_on(&weave, &yarn, pieces.len())
        && let Some(piece) = pieces.pop_front()
    {
        let mut displacer = Displacer { frame, subject, workspace: &mut tools.workspace, messages: None };
        match displacer.refine(&piece, &mut tools.dicing) {
            Refined::Split(more) => pieces.extend(more),
            Refined::Diced(grid) if grid.radii.is_empty() => {
                weave.add(&grid);
                tools.dicing.recycle(grid.sites);
            }
            Refined::Diced(grid) => yarn.add_discs(&grid),
        }
    }
    (weave, yarn)
}

impl Level {
    pub fn grow(&self, branch: &Branch, frame: &Frame, build: Build, tools: &mut Tools) -> Node {
        let mut pieces = VecDeque::from([branch.piece.clone()]);
        let (weave, yarn) = refine(&self.subject, &mut pieces, frame, tools, |weave, yarn, waiting| {
            weave.indices.len() + yarn.len() < NODE_TRIANGLES && waiting < NODE_PIECES
        });
        tools.tally.triangles_diced += weave.indices.len() as u64;
        let bounds: Vec<Bounds> = pieces.iter().map(Piece::upright_bounds).collect();
        let below = |(index, piece)| Branch { piece, key: key_below(branch.key, index), slot: Slot::new() };
        let fits = Fits::default();
        fits.offer(&bounds, build);
        let vertices = Bounds::of(weave.positions.iter().flatten().copied());
        Node {
            own_bounds: if yarn.len() > 0 { branch.piece.upright_bounds() } else { vertices },
            sheet: weave.build(build),
            discs: (yarn.len() > 0).then(|| Box::new(yarn.build(build))),
            branches: pieces.into_iter().enumerate().map(below).collect(),
            fits,
        }
    }
}

impl Node {
    /// Shrinks the boxes of the branches to what dicing has found in them.
    #[cold]
    pub fn refit(&self, build: Build) {
        let known = |branch: &Branch| match branch.slot.get() {
            Some(Some(node)) => {
                node.fits.newest().map_or(node.own_bounds, |fit| fit.bounds.union(node.own_bounds))
            }
            _ => branch.piece.upright_bounds(),
        };
        self.fits.offer(&self.branches.iter().map(known).collect::<Vec<_>>(), build);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.sheet.as_ref().map_or(0, Sheet::bytes)
            + self.discs.as_ref().map_or(0, |discs| discs.bytes())
            + size_of_val(&self.branches[..])
            + self.fits.newest().map_or(0, |fit| 2 * fit.boxes.bytes())
    }
}

/// Whether [`triangles`] are exactly an object's surface.
pub fn is_flat(object: &Object) -> bool {
    let is_flat = |shape: &Arc<Shape>| flat::is_flat(shape);
    !object.material.needs().moves_points && object.content.shapes().first().is_some_and(is_flat)
}

/// All of an object at the finest level that is not too large to hold.
fn whole_weave(object: &Object, frame: &Frame) -> Weave {
    let mut tools = Tools::default();
    let probed = bound_object(object, frame, &mut tools.workspace).1;
    for level in 0..WHOLE_LEVELS {
        let subject = subject_at(level, probed.clone(), object, frame);
        let most = WHOLE_TRIANGLES + WHOLE_TRIANGLES_A_FACE * subject.dicer.element_count();
        let mut pieces = VecDeque::from([subject.dicer.whole()]);
        let (weave, _) = refine(&subject, &mut pieces, frame, &mut tools, |weave, _, waiting| {
            weave.indices.len() + TRIANGLES_A_PIECE * waiting < most
        });
        if pieces.is_empty() {
            return weave;
        }
    }
    let name = label(&object.attributes);
    frame.log.report(Diagnostic::error(format!("{name} cannot be cut into triangles, so it is no light")));
    Weave::default()
}

/// An object's surface in camera space, for sampling it as a light. Of corners `a`, `b` and `c`,
/// `(b - a) ^ (c - a)` points to the front, or on polygons with an `N` to its side.
/// Trim curves and solids are not applied.
pub fn triangles(object: &Object, frame: &Frame) -> Vec<[Vec3; 3]> {
    let Some(shape) = object.content.shapes().first() else { return Vec::new() };
    let (positions, indices) = if is_flat(object) {
        let mut soup = Soup::default();
        soup.add(shape, &object.placement.to_camera);
        if let Some(normals) = shape.normals() {
            let turn = glam::DMat3::from_mat4(object.placement.to_camera).inverse().transpose().as_mat3();
            for (triangle, &facet) in soup.indices.iter_mut().zip(&soup.facets) {
                let [a, b, c] = triangle.map(|vertex| soup.positions[vertex as usize]);
                let given = turn * Vec3::from(interpolate(shape, normals, facet, [1.0 / 3.0; 2]));
                if ((b - a).cross(c - a).dot(given) < 0.0) != object.reversed {
                    triangle.swap(1, 2);
                }
            }
        }
        (soup.positions, soup.indices)
    } else {
        let weave = whole_weave(object, frame);
        (weave.positions.into_iter().next().unwrap_or_default(), weave.indices)
    };
    let order = if object.reversed { [0, 2, 1] } else { [0, 1, 2] };
    indices.iter().map(|triangle| order.map(|corner| positions[triangle[corner] as usize])).collect()
}
