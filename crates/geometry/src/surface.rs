//! What the dicer needs of any surface: smooth faces, and where their variables are.

use std::fmt::Debug;

use glam::DVec3;
use tomales_math::Bounds;

use crate::{Domain, Face, Implicit, Trim};

/// A surface made of faces that meet edge to edge, with the same or the reversed parameterisation.
pub trait Surface: Send + Sync + Debug {
    fn face_count(&self) -> usize;

    /// One face, in object space.
    fn face(&self, index: usize) -> Face;

    /// A box that holds a face in object space. It may be looser than the face's own, if that is quicker.
    fn rough_bound(&self, index: usize) -> Bounds {
        self.face(index).bound(&Domain::UNIT)
    }

    fn corners(&self, index: usize) -> Corners;

    /// Up to three components of a vertex-class variable, as a face whose position is the value.
    /// `value` gives the variable's elements by index. `None` means: interpolate it as if varying.
    fn vertex_field(&self, _index: usize, _value: &dyn Fn(usize) -> DVec3) -> Option<Face> {
        None
    }

    /// The whole surface as an equation, if it has a simple one.
    fn implicit(&self) -> Option<Implicit> {
        None
    }

    /// Its radius, if it is a whole sphere about the origin.
    fn sphere(&self) -> Option<f32> {
        None
    }

    fn trim(&self) -> Option<&Trim> {
        None
    }
}

/// The elements of each class that belong to a face, at its corners (0,0), (1,0), (0,1) and (1,1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corners {
    pub uniform: u32,
    pub varying: [u32; 4],
    pub face_varying: [u32; 4],
    /// The whole primitive's surface parameters.
    pub uv: [[f32; 2]; 4],
}

impl Corners {
    /// The corners of a primitive that is one face.
    pub const WHOLE: Self = Self {
        uniform: 0,
        varying: [0, 1, 2, 3],
        face_varying: [0, 1, 2, 3],
        uv: [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]],
    };
}
