//! An object made ready to be split, diced and shaded.

use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
use tomales_geometry::dice::{Dicer, Ruler};
use tomales_geometry::{Form, Trim};
use tomales_math::Bounds;
use tomales_scene::{Attributes, Content, Object};
use tomales_shading::{Input, Workspace};

use crate::displace::Probed;
use crate::frame::{Frame, Optics};
use crate::motion::Motion;
use crate::splits::Splits;

/// The hit test multiplies two coordinates, which overflows single precision past this.
const FARTHEST: f32 = 1e19;

pub struct Subject {
    pub object: Object,
    pub dicer: Dicer,
    pub motion: Motion,
    /// The frame's, with this object's clipping planes.
    pub optics: Optics,
    /// If displacement moves its points.
    pub probed: Option<Arc<Probed>>,
    /// Whether it is part of a solid that the eye may be inside. Which side of such a solid a ray
    /// starts on is known only from all its crossings, so nothing may hide it.
    pub surrounds_eye: bool,
    pub(crate) splits: Splits,
}

/// Whether an object is known to be opaque without shading it.
pub fn is_opaque(object: &Object) -> bool {
    let mut variables = object.content.shapes().iter().flat_map(|shape| &shape.variables);
    object.material.needs().keeps_opacity
        && object.attributes.opacity.iter().all(|&opacity| opacity >= 1.0)
        && variables.all(|variable| &*variable.name != "Os")
}

/// Whether both sides can be hit. A solid needs all its crossings, and curves and points have no back.
pub fn is_two_sided(object: &Object) -> bool {
    let (attributes, form) = (&object.attributes, object.content.shapes().first().map(|shape| &shape.form));
    let has_sides = form.is_some_and(Form::has_sides);
    attributes.two_sided || !attributes.cull_backfacing || object.solid.is_some() || !has_sides
}

/// What messages call an object.
pub fn label(attributes: &Attributes) -> String {
    attributes.name.as_ref().map_or("an unnamed object".into(), |name| format!("\"{name}\""))
}

/// An object's bounds over the whole shutter, and what probing its displacement found.
pub fn bound_object(
    object: &Object,
    frame: &Frame,
    workspace: &mut Workspace,
) -> (Bounds, Option<Arc<Probed>>) {
    let union = |boxes: &mut dyn Iterator<Item = Bounds>| boxes.fold(Bounds::EMPTY, Bounds::union);
    let (bounds, probed) = if let Content::Procedural(procedural) = &object.content {
        let reach = object.attributes.displacement_bound.as_ref().map_or(0.0, |bound| bound.camera_radius());
        let mut placed = object.placement.matrices().map(|matrix| procedural.bound().transformed(matrix));
        (union(&mut placed).padded(reach), None)
    } else if let Content::Shape(shape) = &object.content
        && let Form::Mesh(mesh) = &shape.form
        && object.placement.keys.is_none()
        && !object.material.needs().moves_points
    {
        // A mesh that turns out to be hidden is never clustered.
        let bounds = mesh.bounds().transformed(&object.placement.to_camera);
        (bounds.padded(1e-10 * bounds.magnitudes().max_element().min(FARTHEST)), None)
    } else if !object.material.needs().moves_points {
        // A subject would count a reference to the material, for which all threads would then fight.
        let motion = Motion::of(object);
        let shapes = object.content.shapes().iter().cloned();
        let whole = Dicer::new(shapes, motion.to_camera, Ruler::new(frame.frustum, 1.0)).whole();
        (union(&mut motion.carry_bounds(whole.bounds).into_iter()), None)
    } else {
        let subject = Subject::new(object, frame);
        let probed = frame.displacements.probe(frame, &subject, workspace);
        let subject = subject.with_displacement(probed);
        (union(&mut subject.motion.carry_bounds(subject.dicer.whole().bounds).into_iter()), subject.probed)
    };
    if !bounds.is_empty() && bounds.magnitudes().max_element() > FARTHEST {
        let message = format!(
            "{} reaches beyond the distance limit of {FARTHEST:e} from the camera, and may have holes",
            label(&object.attributes)
        );
        frame.log.report(Diagnostic::error(message).with_note("scale the scene down"));
    }
    (bounds, probed)
}

/// The contents of a procedural.
pub fn expand(object: &Object, frame: &Frame) -> Vec<Object> {
    let Content::Procedural(procedural) = &object.content else { return Vec::new() };
    procedural
        .expand(frame.scene.camera.detail(&procedural.bound().corners_under(&object.placement.to_camera)))
}

impl Subject {
    /// `object` must have a shape.
    pub fn new(object: &Object, frame: &Frame) -> Self {
        Self::at_rate(object, frame, object.attributes.shading_rate)
    }

    pub fn at_rate(object: &Object, frame: &Frame, shading_rate: f32) -> Self {
        let mut ruler = Ruler::new(frame.frustum, shading_rate);
        ruler.motion_factor = object.attributes.motion_factor.unwrap_or(0.0);
        ruler.focus_factor = object.attributes.focus_factor.unwrap_or(0.0);
        Self::with_ruler(object, frame, ruler)
    }

    pub fn with_ruler(object: &Object, frame: &Frame, ruler: Ruler) -> Self {
        let motion = Motion::of(object);
        let mut dicer = Dicer::new(object.content.shapes().iter().cloned(), motion.to_camera, ruler);
        let needs = object.material.needs();
        let uses = [&needs.displacement, &needs.shading];
        dicer.travel = motion.travel();
        dicer.reversed = object.reversed;
        dicer.wants_tangents = uses.iter().any(|uses| uses.reads(Input::DPdu) || uses.reads(Input::DPdv));
        dicer.wants_neighbours = uses.iter().any(|uses| uses.depends_on_spacing());
        Self {
            object: object.clone(),
            optics: frame.optics.lenient(dicer.rounding),
            dicer,
            motion,
            probed: None,
            surrounds_eye: false,
            splits: Splits::default(),
        }
    }

    pub fn with_displacement(mut self, probed: Option<Arc<Probed>>) -> Self {
        if let Some(probed) = &probed {
            self.dicer.set_displacement(probed.displacement);
        }
        Self { probed, ..self }
    }

    pub fn is_two_sided(&self) -> bool {
        is_two_sided(&self.object)
    }

    pub fn trim(&self) -> Option<&Trim> {
        match &self.dicer.shape().form {
            Form::Surface(surface) => surface.trim(),
            _ => None,
        }
    }
}
