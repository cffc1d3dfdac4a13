//! The objects of a scene, or of one procedural, bounded in camera space.
//!
//! They are sorted into an octree only as far as buckets look into it, so a hidden district costs a
//! box for each object and little more.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec3A, Vec3Swizzles};
use tomales_hider::{Frame, Probed, bound_object};
use tomales_math::Bounds;
use tomales_scene::{Object, Solid};
use tomales_shading::Workspace;

use crate::bound::{Extent, Project, UNHIDDEN};

const LEAF_SIZE: usize = 6;

/// Aligned, so that its count of references has a line of the cache to itself.
#[repr(align(64))]
pub struct Crowd<'a> {
    pub objects: Cow<'a, [Object]>,
    /// Those that the camera may see.
    pub members: Vec<Member>,
}

pub struct Member {
    pub object: u32,
    /// Over the whole shutter.
    pub bounds: Bounds,
    pub extent: Extent,
    pub probed: Option<Arc<Probed>>,
    /// See [`tomales_hider::Subject::surrounds_eye`].
    pub surrounds_eye: bool,
    in_solid: bool,
}

/// Members that are near each other.
pub struct Group {
    pub members: Vec<u32>,
    /// The least and the greatest corner, of the members and of their centres.
    corners: [Vec3A; 2],
    centres: [Vec3A; 2],
    /// The union of the members' own, which is far tighter than that of its box.
    pub extent: Extent,
}

impl Member {
    #[inline]
    fn centre(&self) -> Vec3A {
        0.5 * Vec3A::from(self.bounds.min) + 0.5 * Vec3A::from(self.bounds.max)
    }

    pub fn new(index: usize, object: &Object, frame: &Frame, workspace: &mut Workspace) -> Option<Self> {
        if !object.attributes.visible_to_camera {
            return None;
        }
        let (bounds, probed) = bound_object(object, frame, workspace);
        let mut extent = frame.optics.lenient(f32::INFINITY).bound(&bounds);
        extent.cells = extent.cells.intersection(&frame.cells(frame.window));
        let in_solid = object.solid.is_some();
        (in_solid || !extent.cells.is_empty()).then_some(Self {
            object: index as u32,
            bounds,
            extent,
            probed,
            surrounds_eye: false,
            in_solid,
        })
    }
}

impl<'a> Crowd<'a> {
    /// `surrounds_eye` tells whether the procedural that made the objects does.
    pub fn new(
        objects: Cow<'a, [Object]>,
        mut members: Vec<Member>,
        surrounds_eye: bool,
        frame: &Frame,
    ) -> Self {
        let leaf_of = |member: &Member| {
            let (solid, leaf) = member.in_solid.then(|| objects[member.object as usize].solid.as_ref())??;
            Some((Arc::as_ptr(solid), *leaf))
        };
        let mut leaves: HashMap<(*const Solid, u32), Bounds> = HashMap::new();
        for (leaf, bounds) in members.iter().filter_map(|member| Some((leaf_of(member)?, member.bounds))) {
            leaves.entry(leaf).and_modify(|whole| *whole = whole.union(bounds)).or_insert(bounds);
        }
        if !leaves.is_empty() {
            members.retain_mut(|member| {
                if leaf_of(member)
                    .is_some_and(|leaf| surrounds_eye || holds_ray_starts(&leaves[&leaf], frame))
                {
                    let cells =
                        frame.optics.lenient(f32::INFINITY).reaching(true).bound(&member.bounds).cells;
                    let cells = cells.intersection(&frame.cells(frame.window));
                    (member.surrounds_eye, member.extent) = (true, Extent { cells, nearest: UNHIDDEN });
                }
                !member.extent.cells.is_empty()
            });
        }
        Self { objects, members }
    }

    pub fn whole(&self) -> Group {
        let mut whole = Group::EMPTY;
        self.members.iter().zip(0..).for_each(|(member, index)| whole.add(index, member));
        whole
    }

    /// Cuts a group through the middle of its longer sides; `None` if it is a leaf.
    pub fn divide(&self, group: &Group) -> Option<impl Iterator<Item = Group>> {
        if group.members.len() <= LEAF_SIZE {
            return None;
        }
        let (middle, size) =
            (group.centres[0].midpoint(group.centres[1]), group.centres[1] - group.centres[0]);
        let is_long = (2.0 * size).cmpge(Vec3A::splat(size.max_element()));
        let sort = |part_of: &dyn Fn(usize, &Member) -> usize| {
            let mut parts = [Group::EMPTY; 8];
            for (place, &index) in group.members.iter().enumerate() {
                let member = &self.members[index as usize];
                parts[part_of(place, member) % 8].add(index, member);
            }
            parts
        };
        let mut parts = sort(&|_, member| (member.centre().cmpgt(middle) & is_long).bitmask() as usize);
        if parts.iter().any(|part| part.members.len() == group.members.len()) {
            parts = sort(&|place, _| 4 * place / group.members.len());
        }
        Some(parts.into_iter().filter(|part| !part.members.is_empty()))
    }
}

impl Group {
    const EMPTY: Self =
        Self { members: Vec::new(), corners: Self::NOWHERE, centres: Self::NOWHERE, extent: Extent::EMPTY };
    const NOWHERE: [Vec3A; 2] = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];

    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.corners[0].into(), max: self.corners[1].into() }
    }

    #[inline]
    fn add(&mut self, index: u32, member: &Member) {
        self.members.push(index);
        self.corners =
            [self.corners[0].min(member.bounds.min.into()), self.corners[1].max(member.bounds.max.into())];
        self.extent = self.extent.union(member.extent);
        self.centres = [member.centre().min(self.centres[0]), member.centre().max(self.centres[1])];
    }
}

/// Whether any ray may start inside a box, at the near plane.
fn holds_ray_starts(bounds: &Bounds, frame: &Frame) -> bool {
    let optics = &frame.optics;
    let [least, greatest] = frame.frustum.slopes.map(|slope| slope * optics.w(optics.near));
    let margin = 0.1 * (greatest - least) + optics.lens_radius * optics.defocus(optics.near).abs();
    (bounds.min.z..=bounds.max.z).contains(&optics.near)
        && bounds.min.xy().cmple(greatest + margin).all()
        && bounds.max.xy().cmpge(least - margin).all()
}
