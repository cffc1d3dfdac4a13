//! The objects of a scene, or of one procedural, bounded and clustered in camera space.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3Swizzles;
use tomales_diagnostics::Diagnostic;
use tomales_geometry::Hierarchy;
use tomales_math::Bounds;
use tomales_scene::{Content, Object, Solid};
use tomales_shading::Workspace;

use crate::bound::Extent;
use crate::displace::Probed;
use crate::frame::Frame;
use crate::subject::{Subject, label};

const LEAF_SIZE: usize = 4;
/// The hit test multiplies two coordinates, which overflows single precision past this.
const FARTHEST: f32 = 1e19;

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
    /// See [`Subject::surrounds_eye`].
    pub surrounds_eye: bool,
}

impl Member {
    pub fn new(index: usize, object: &Object, frame: &Frame, workspace: &mut Workspace) -> Option<Self> {
        if !object.attributes.visible_to_camera {
            return None;
        }
        let union = |boxes: &mut dyn Iterator<Item = Bounds>| boxes.fold(Bounds::EMPTY, Bounds::union);
        let (bounds, probed) = if let Content::Procedural(procedural) = &object.content {
            let reach =
                object.attributes.displacement_bound.as_ref().map_or(0.0, |bound| bound.camera_radius());
            let mut placed = object.placement.matrices().map(|matrix| procedural.bound().transformed(matrix));
            (union(&mut placed).padded(reach), None)
        } else {
            let subject = Subject::new(object, frame);
            let probed = frame.displacements.probe(frame, &subject, workspace);
            let subject = subject.with_displacement(probed);
            (
                union(&mut subject.motion.carry_bounds(subject.dicer.whole().bounds).into_iter()),
                subject.probed,
            )
        };
        if !bounds.is_empty() && bounds.magnitudes().max_element() > FARTHEST {
            let message = format!(
                "{} reaches beyond the distance limit of {FARTHEST:e} from the camera, and may have holes",
                label(&object.attributes)
            );
            frame.log.report(Diagnostic::error(message).with_note("scale the scene down"));
        }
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
