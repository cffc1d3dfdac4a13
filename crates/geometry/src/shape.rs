//! A primitive as the scene describes it, in object space. Each kind's constructors are in its own file.

use std::sync::{Arc, OnceLock};

use crate::dice::Clusters;
use crate::levels::Ladder;
use crate::variable::correspond;
use crate::{Class, Curves, Mesh, Points, Surface, Variable};

/// Appending stops at this many corners of polygons, segments or points.
pub(crate) const MOST_APPENDED: usize = 1 << 22;

#[derive(Debug)]
pub struct Shape {
    pub form: Form,
    /// Every primitive variable but the positions and widths, which the form holds.
    pub variables: Vec<Variable>,
    /// For a level of detail, its share of the original's triangles; otherwise 1.
    pub detail: f32,
    /// Built on first use, and shared by all instances.
    pub(crate) clusters: OnceLock<Arc<Clusters>>,
    pub(crate) ladder: OnceLock<Box<Ladder>>,
}

#[derive(Debug)]
pub enum Form {
    Surface(Box<dyn Surface>),
    Mesh(Mesh),
    Curves(Curves),
    Points(Points),
}

impl Form {
    /// Curves and points have no front and back.
    pub fn has_sides(&self) -> bool {
        matches!(self, Self::Surface(_) | Self::Mesh(_))
    }
}

impl Shape {
    pub(crate) fn new(form: Form, variables: Vec<Variable>) -> Self {
        Self { form, variables, detail: 1.0, clusters: OnceLock::new(), ladder: OnceLock::new() }
    }

    /// The index among `variables` of the shape's own normals, `N`.
    #[inline]
    pub fn normals_index(&self) -> Option<usize> {
        self.variables.iter().position(Variable::is_normals)
    }

    /// The shape's own normals, `N`. They say which side is out, whatever the winding.
    pub fn normals(&self) -> Option<&Variable> {
        self.normals_index().map(|index| &self.variables[index])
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

    /// Adds the curves, points or polygons of `other` to this shape's, if one shape can stand for both,
    /// and says whether it did. Thousands of sparse or tiny shapes dice far better as one.
    pub fn append(&mut self, other: &Self) -> bool {
        let has_parts = !matches!(self.form, Form::Points(_));
        let is_whole = |class: Class| class == Class::Constant || (class == Class::Uniform && !has_parts);
        let continues = |(own, more): (&Variable, &Variable)| {
            (&own.name, own.class, own.kind, own.array_length)
                == (&more.name, more.class, more.kind, more.array_length)
                && (!is_whole(own.class) || own == more)
        };
        let appended = self.variables.len() == other.variables.len()
            && self.variables.iter().zip(&other.variables).all(continues)
            && match (&mut self.form, &other.form) {
                (Form::Mesh(mesh), Form::Mesh(more)) => mesh.append(more),
                (Form::Curves(curves), Form::Curves(more)) => curves.append(more),
                (Form::Points(points), Form::Points(more)) => points.append(more),
                _ => false,
            };
        if appended {
            for (own, more) in
                self.variables.iter_mut().zip(&other.variables).filter(|(own, _)| !is_whole(own.class))
            {
                own.floats.extend_from_slice(&more.floats);
                own.strings.extend_from_slice(&more.strings);
            }
            self.clusters.take();
            self.ladder.take();
        }
        appended
    }

    /// Cuts this shape's polygons as those of `first` are cut, if both have the same vertex indices.
    /// Left alone, two keys of a deforming concave polygon may be cut along different diagonals.
    pub fn cut_like(&mut self, first: &Self) {
        if let (Form::Mesh(mesh), Form::Mesh(first)) = (&mut self.form, &first.form) {
            mesh.cut_like(first);
        }
    }
}
