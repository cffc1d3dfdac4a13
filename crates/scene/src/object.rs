//! The things of a finished scene. What neighbours have in common, they share.

use std::sync::Arc;

use glam::DMat4;
use tomales_geometry::Shape;
use tomales_math::Bounds;
use tomales_shading::Material;

use crate::{Attributes, Solid};

#[derive(Clone)]
pub struct Object {
    /// A hash of the object's place in the scene, the same in every run.
    pub identity: u32,
    pub content: Content,
    pub placement: Arc<Placement>,
    /// Whether the geometric normal is minus `dPdu x dPdv`, for tangents in camera space.
    pub reversed: bool,
    pub material: Arc<Material>,
    pub attributes: Arc<Attributes>,
    /// The object exists for the samples whose random number in `0..1` is at least the first of
    /// these and less than the second. Neighbouring levels of detail tile that range.
    pub presence: [f32; 2],
    /// The outermost solid that the object is part of, and the number of its leaf there.
    pub solid: Option<(Arc<Solid>, u32)>,
}

#[derive(Clone)]
pub enum Content {
    Shape(Arc<Shape>),
    Deforming(Arc<Deformation>),
    Procedural(Arc<dyn Procedural>),
}

impl Content {
    pub(crate) fn of_keys(times: Vec<f32>, shapes: Vec<Arc<Shape>>) -> Self {
        match <[_; 1]>::try_from(shapes) {
            Ok([still]) => Self::Shape(still),
            Err(shapes) => Self::Deforming(Arc::new(Deformation { times, shapes })),
        }
    }

    /// One shape, or one for each key of a deformation. A procedural has none.
    pub fn shapes(&self) -> &[Arc<Shape>] {
        match self {
            Self::Shape(shape) => std::slice::from_ref(shape),
            Self::Deforming(deformation) => &deformation.shapes,
            Self::Procedural(_) => &[],
        }
    }
}

/// Two or more shapes of one topology. Before the first time and after the last, the shape holds still.
pub struct Deformation {
    /// Increasing, with 0 at shutter open and 1 at shutter close. They may lie outside that range.
    pub times: Vec<f32>,
    pub shapes: Vec<Arc<Shape>>,
}

/// Contents that are made only if their bound is seen.
pub trait Procedural: Send + Sync {
    /// In the space of the object that holds the procedural.
    fn bound(&self) -> Bounds;

    /// Makes the contents, each with its whole placement, presence and solid. `detail` is the raster
    /// area of the bound. May be called from any thread, any number of times, and starts no parallel work.
    fn expand(&self, detail: f32) -> Vec<Object>;
}

/// From object space to camera space. A matrix is projective only after a `Perspective` request.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// At shutter open.
    pub to_camera: DMat4,
    /// If the object or the camera moves: 2 to 64 keys to interpolate linearly, whose times increase
    /// from 0 at shutter open to 1 at shutter close.
    pub keys: Option<Arc<[(f32, DMat4)]>>,
}

impl Placement {
    /// Every key, or the one matrix of a still object.
    pub fn matrices(&self) -> impl Iterator<Item = &DMat4> {
        let later = self.keys.iter().flat_map(|keys| keys[1..].iter().map(|key| &key.1));
        std::iter::once(&self.to_camera).chain(later)
    }
}
