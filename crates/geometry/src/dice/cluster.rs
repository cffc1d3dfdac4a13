//! Splitting shapes of many elements in space, and packing small elements into shared grids.

use std::sync::Arc;

use glam::{DVec3, DVec4, Vec2, Vec3};
use smallvec::SmallVec;
use tomales_math::Bounds;

use super::patch::Patch;
use super::{Dicer, Displace, GRID_POINTS, Part, Piece, Refined, Scratch};
use crate::{Domain, Form, Hierarchy, Points, Shape};

/// A pack with this many points spreads no further than this many shading steps. A grid is kept,
/// and looked at, by every bucket under its bounds.
const FEWEST_POINTS: usize = 100;
const PACK_STEPS: f32 = 64.0;

const FEW_ELEMENTS: usize = 8;

/// Faces, segments of curves, or points.
pub fn element_count(shape: &Shape) -> usize {
    match &shape.form {
        Form::Surface(surface) => surface.face_count(),
        Form::Mesh(mesh) => mesh.face_count(),
        Form::Curves(curves) => curves.segment_count(),
        Form::Points(points) => points.positions.len(),
    }
}

/// About a grid's worth of elements, if each is as small as its kind usually gets. Curves get more, since
/// they are cut into parts, and each part is packed with the nearest others of its leaf.
fn leaf_size(shape: &Shape) -> usize {
    match &shape.form {
        Form::Surface(_) => 24,
        Form::Mesh(_) => 128,
        Form::Curves(_) => 192,
        Form::Points(_) => 256,
    }
}

/// In object space.
#[inline]
fn element_bounds(shape: &Shape, element: usize) -> Bounds {
    match &shape.form {
        Form::Surface(surface) => surface.rough_bound(element),
        Form::Mesh(mesh) => {
            Bounds::of(mesh.vertices(element).map(|vertex| Vec3::from(mesh.positions[vertex as usize])))
        }
        Form::Curves(curves) => Bounds::of(curves.segment(element).control),
        Form::Points(points) => Bounds::of([Vec3::from(points.positions[element])]),
    }
}

/// The clusters of a shape, in object space. They bound the middles of curves and points, whose
/// widths are not bent by the placement.
#[derive(Debug)]
pub struct Clusters {
    /// Absent if there are so few elements that each instance may as well bound them itself.
    hierarchy: Option<Hierarchy>,
    widest: f32,
}

impl Clusters {
    /// Shared among the instances of a shape; `None` for a small surface, or a cloud with levels of its own.
    pub fn of(keys: &[Arc<Shape>]) -> Option<Arc<Self>> {
        let (count, leaf_size) = (element_count(&keys[0]), leaf_size(&keys[0]));
        let has_levels = matches!(&keys[0].form, Form::Points(points) if points.levels.is_some());
        if has_levels || (count <= leaf_size && matches!(keys[0].form, Form::Surface(_) | Form::Mesh(_))) {
            return None;
        }
        let build = || {
            let bound = |element| {
                keys.iter().map(|key| element_bounds(key, element)).fold(Bounds::EMPTY, Bounds::union)
            };
            let hierarchy = (count > FEW_ELEMENTS).then(|| match (&keys[0].form, keys.len()) {
                (Form::Points(Points { positions, .. }), 1) => Hierarchy::new(count, leaf_size, |point| {
                    let position = Vec3::from(positions[point]);
                    Bounds { min: position, max: position }
                }),
                _ => Hierarchy::new(count, leaf_size, bound),
            });
            Arc::new(Self { hierarchy, widest: keys.iter().map(|key| widest(key)).fold(0.0, f32::max) })
        };
        Some(if let [shape] = keys { shape.clusters.get_or_init(build).clone() } else { build() })
    }

    pub fn root(&self) -> u32 {
        self.hierarchy.as_ref().map_or(0, Hierarchy::root)
    }
}

fn widest(shape: &Shape) -> f32 {
    let elements = 0..element_count(shape);
    match &shape.form {
        Form::Curves(curves) => {
            elements.flat_map(|index| curves.segment(index).widths).map(f32::abs).fold(0.0, f32::max)
        }
        Form::Points(points) => points.widths.iter().copied().fold(0.0, f32::max),
        Form::Surface(_) | Form::Mesh(_) => 0.0,
    }
}

/// An element that is yet to be packed.
pub struct Item<T> {
    pub content: T,
    pub points: usize,
    pub bounds: Bounds,
}

/// Elements gathered for one grid.
pub struct Pack<T> {
    items: Vec<T>,
    bounds: Bounds,
    /// Of the bounds.
    lean: Vec2,
    points: usize,
    part: fn(Vec<T>) -> Part,
}

impl<T> Pack<T> {
    pub fn new(part: fn(Vec<T>) -> Part, lean: Vec2) -> Self {
        Self { items: Vec::new(), bounds: Bounds::EMPTY, lean, points: 0, part }
    }

    pub fn add(&mut self, item: T, points: usize, bounds: Bounds, dicer: &Dicer, pieces: &mut Vec<Piece>) {
        let widest = || PACK_STEPS * dicer.ruler.step_at(bounds.min);
        if self.points + points > GRID_POINTS
            || (self.points >= FEWEST_POINTS && self.bounds.union(bounds).size().max_element() > widest())
        {
            self.close(dicer, pieces);
        }
        self.items.push(item);
        self.bounds = self.bounds.union(bounds);
        self.points += points;
    }

    /// Halves a set of items in space until each half fills one grid. Compact grids are kept for few
    /// buckets, and come in good order of depth.
    pub fn add_by_place(&mut self, items: &mut [Item<T>], dicer: &Dicer, pieces: &mut Vec<Piece>)
    where
        T: Clone,
    {
        let points: usize = items.iter().map(|item| item.points).sum();
        if points <= GRID_POINTS || items.len() == 1 {
            items
                .iter()
                .for_each(|item| self.add(item.content.clone(), item.points, item.bounds, dicer, pieces));
            return self.close(dicer, pieces);
        }
        let axis = Bounds::of(items.iter().map(|item| item.bounds.centre())).size().max_position();
        let grids = points.div_ceil(GRID_POINTS - GRID_POINTS / 8);
        let middle = (items.len() * (grids / 2) / grids).max(1);
        items.select_nth_unstable_by(middle, |a, b| {
            a.bounds.centre()[axis].total_cmp(&b.bounds.centre()[axis])
        });
        let (first, second) = items.split_at_mut(middle);
        self.add_by_place(first, dicer, pieces);
        self.add_by_place(second, dicer, pieces);
    }

    pub fn close(&mut self, dicer: &Dicer, pieces: &mut Vec<Piece>) {
        let full = std::mem::replace(self, Self::new(self.part, self.lean));
        if !full.items.is_empty() {
            pieces.push(dicer.piece(full.bounds, full.lean, (full.part)(full.items)));
        }
    }
}

impl Dicer {
    pub(super) fn clusters(&self) -> Option<&Clusters> {
        self.clusters.get_or_init(|| Clusters::of(&self.keys)).as_deref()
    }

    /// The greatest width of a curve or a point, in camera space.
    pub fn widest(&self) -> f32 {
        self.clusters().map_or(0.0, |clusters| clusters.widest * self.scale())
    }

    fn hierarchy(&self) -> Option<&Hierarchy> {
        self.clusters()?.hierarchy.as_ref()
    }

    pub(super) fn cluster(&self, index: u32) -> Piece {
        let count = element_count(self.shape());
        let bounds = match (self.hierarchy(), &self.shape().form) {
            (Some(hierarchy), _) => hierarchy.cluster(index).bounds.transformed(&self.to_camera),
            (None, Form::Surface(_)) if count == 1 => self.over_keys(|key| {
                self.sphere_bounds(key).unwrap_or_else(|| self.face(key, 0).bound(&Domain::UNIT))
            }),
            (None, Form::Mesh(mesh)) if self.keys.len() == 1 => mesh.bounds().transformed(&self.to_camera),
            (None, _) => {
                let elements =
                    |key: usize| (0..count).map(move |element| element_bounds(&self.keys[key], element));
                self.over_keys(|key| elements(key).fold(Bounds::EMPTY, Bounds::union))
                    .transformed(&self.to_camera)
            }
        };
        let widest = self.clusters().map_or(0.0, |clusters| clusters.widest);
        let are_points = matches!(self.shape().form, Form::Points(_));
        let padding = if are_points { self.point_padding(widest) } else { 0.501 * self.widest() };
        self.piece(bounds.padded(padding), Vec2::ZERO, Part::Cluster(index))
    }

    /// Spheres come in hundreds of thousands, and this is quicker and tighter than the hull of their net.
    fn sphere_bounds(&self, key: usize) -> Option<Bounds> {
        let radius = self.surface(key)?.sphere().filter(|_| self.to_camera.row(3) == DVec4::W)?;
        let reach = DVec3::from([0, 1, 2].map(|axis| self.to_camera.row(axis).truncate().length()))
            * f64::from(radius);
        let centre = self.to_camera.w_axis.truncate();
        let bounds = Bounds::of_precise([centre - reach, centre + reach]);
        Some(bounds.padded(1e-10 * bounds.magnitudes().max_element()))
    }

    pub(super) fn split_cluster(
        &self,
        index: u32,
        bounds: &Bounds,
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Refined {
        if let Some(levels) = self.levels() {
            return self.split_cloud(levels, index, bounds, shader, scratch);
        }
        let all: SmallVec<[u32; 8]>;
        let elements = match self.hierarchy() {
            Some(hierarchy) => match hierarchy.grandchildren(index) {
                Some(below) => return Refined::Split(below.map(|child| self.cluster(child)).collect()),
                None => hierarchy.members(index),
            },
            None => {
                all = (0..element_count(self.shape()) as u32).collect();
                &all
            }
        };
        let (mut pieces, lean) = (Vec::new(), self.lean_at(bounds.centre()));
        match &self.shape().form {
            Form::Points(_) => return self.split_points(elements, shader, scratch),
            Form::Curves(_) => self.pack_segments(elements, &mut pieces),
            Form::Mesh(_)
                if self.displacement.is_none() && !self.wants_neighbours && !self.wants_tangents =>
            {
                let large = self.pack_facets(elements, scratch, &mut pieces);
                self.pack_faces(&large, lean, shader, scratch, &mut pieces);
            }
            Form::Mesh(_) | Form::Surface(_) => self.pack_faces(elements, lean, shader, scratch, &mut pieces),
        }
        Refined::Split(pieces)
    }

    /// Faces that look toward the eye are packed apart from the rest, which they often hide.
    fn pack_faces(
        &self,
        faces: &[u32],
        lean: Vec2,
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
        pieces: &mut Vec<Piece>,
    ) {
        let mut packs = [(); 2].map(|()| Pack::new(Part::Panels, lean));
        for &index in faces {
            let face = self.face(0, index);
            let survey = self.survey(&Patch::whole(index), &face, shader, scratch);
            if let Some(sheet) = self.sheet(&survey, &face) {
                pieces.push(sheet);
            } else if let Some(panel) = survey.panel() {
                let (points, bounds) = (panel.points(), self.face_bounds(index, &face, lean)(&Domain::UNIT));
                packs[usize::from(survey.faces_eye)].add(panel, points, bounds, self, pieces);
            } else {
                self.halve(&survey, &face, pieces);
            }
        }
        packs.iter_mut().for_each(|pack| pack.close(self, pieces));
    }
}
