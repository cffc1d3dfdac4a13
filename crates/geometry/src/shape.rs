//! A primitive as the scene describes it, in object space. Each kind's constructors are in its own file.

use std::sync::{Arc, OnceLock};

use crate::dice::Clusters;
use crate::variable::correspond;
use crate::{Curves, Mesh, Points, Surface, Variable};

#[derive(Debug)]
pub struct Shape {
    pub form: Form,
    /// Every primitive variable but the positions and widths, which the form holds.
    pub variables: Vec<Variable>,
    /// Built on first use, and shared by all instances.
    pub(crate) clusters: OnceLock<Arc<Clusters>>,
}

#[derive(Debug)]
pub enum Form {
    Surface(Box<dyn Surface>),
    Mesh(Mesh),
    Curves(Curves),
    Points(Points),
}

impl Shape {
    pub(crate) fn new(form: Form, variables: Vec<Variable>) -> Self {
        Self { form, variables, clusters: OnceLock::new() }
    }

    /// Whether the two can be keys of one deforming shape: their parts and variables correspond.
    pub fn same_topology(&self, other: &Self) -> bool {
        let same_form = match (&self.form, &other.form) {
            (Form::Surface(a), Form::Surface(b)) => {
                a.face_count() == b.face_count()
                    && (0..a.face_count()).all(|face| a.corners(face).varying == b.corners(face).varying)
            }
            (Form::Mesh(a), Form::Mesh(b)) => a.same_topology(b),
            (Form::Curves(a), Form::Curves(b)) => a.same_topology(b),
            (Form::Points(a), Form::Points(b)) => a.positions.len() == b.positions.len(),
            _ => false,
        };
        same_form && correspond(&self.variables, &other.variables)
    }

    /// Cuts this shape's polygons as those of `first` are cut, if both have the same vertex indices.
    /// Left alone, two keys of a deforming concave polygon may be cut along different diagonals.
    pub fn cut_like(&mut self, first: &Self) {
        if let (Form::Mesh(mesh), Form::Mesh(first)) = (&mut self.form, &first.form) {
            mesh.cut_like(first);
        }
    }
}
