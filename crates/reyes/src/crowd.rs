//! The objects of a scene, or of one procedural, bounded and clustered in camera space.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3Swizzles;
use tomales_geometry::Hierarchy;
use tomales_hider::{Frame, Probed, bound_object};
use tomales_math::Bounds;
use tomales_scene::{Object, Solid};
use tomales_shading::Workspace;

use crate::bound::{Extent, Project};

const LEAF_SIZE: usize = 4;

pub struct Crowd<'a> {
    pub objects: Cow<'a, [Object]>,
    /// Those that the camera may see.
    pub members: Vec<Member>,
    pub hierarchy: Hierarchy,
    /// Whether any member is part of a solid around the eye.
    pub surrounds_eye: bool,
}

pub struct Member {
    pub object: u32,
    /// Over the whole shutter.
    pub bounds: Bounds,
    pub probed: Option<Arc<Probed>>,
    /// See [`tomales_hider::Subject::surrounds_eye`].
    pub surrounds_eye: bool,
}

impl Member {
    pub fn new(index: usize, object: &Object, frame: &Frame, workspace: &mut Workspace) -> Option<Self> {
        if !object.attributes.visible_to_camera {
            return None;
        }
        let (bounds, probed) = bound_object(object, frame, workspace);
        Some(Self { object: index as u32, bounds, probed, surrounds_eye: false })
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
            objects[member.object as usize].solid.as_ref().map(|(solid, leaf)| (Arc::as_ptr(solid), *leaf))
        };
        let mut leaves: HashMap<(*const Solid, u32), Bounds> = HashMap::new();
        for (leaf, bounds) in members.iter().filter_map(|member| Some((leaf_of(member)?, member.bounds))) {
            leaves.entry(leaf).and_modify(|whole| *whole = whole.union(bounds)).or_insert(bounds);
        }
        for member in &mut members {
            member.surrounds_eye =
                leaf_of(member).is_some_and(|leaf| surrounds_eye || holds_ray_starts(&leaves[&leaf], frame));
        }
        members.retain(|member| {
            member.surrounds_eye
                || is_in_view(frame.optics.lenient(f32::INFINITY).bound(&member.bounds), frame)
        });
        let hierarchy = Hierarchy::new(members.len(), LEAF_SIZE, |member| members[member].bounds);
        Self { surrounds_eye: members.iter().any(|member| member.surrounds_eye), objects, members, hierarchy }
    }
}

fn is_in_view(extent: Extent, frame: &Frame) -> bool {
    !extent.cells.intersection(&frame.cells(frame.window)).is_empty()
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
