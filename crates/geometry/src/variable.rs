//! Primitive variables: named values attached to a shape, and the checks on their lengths.

use std::sync::Arc;

use crate::ShapeError;

/// How many values a variable has, and how they are interpolated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Constant,
    Uniform,
    Varying,
    Vertex,
    FaceVarying,
    FaceVertex,
}

impl Class {
    /// Whether values change over a face or along a curve.
    #[inline]
    pub fn is_interpolated(self) -> bool {
        !matches!(self, Self::Constant | Self::Uniform)
    }

    /// The keyword that declares this class.
    pub fn name(self) -> &'static str {
        match self {
            Self::Constant => "constant",
            Self::Uniform => "uniform",
            Self::Varying => "varying",
            Self::Vertex => "vertex",
            Self::FaceVarying => "facevarying",
            Self::FaceVertex => "facevertex",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Float,
    Point,
    Vector,
    Normal,
    Color,
    HPoint,
    Matrix,
    String,
}

impl Type {
    /// The floats in one value.
    pub fn width(self) -> usize {
        match self {
            Self::String => 0,
            Self::Float => 1,
            Self::Point | Self::Vector | Self::Normal | Self::Color => 3,
            Self::HPoint => 4,
            Self::Matrix => 16,
        }
    }
}

/// A primitive variable, in object space. It has one element for each item of its class.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: Arc<str>,
    pub class: Class,
    pub kind: Type,
    /// 1 if the variable is not an array.
    pub array_length: usize,
    pub floats: Vec<f32>,
    pub strings: Vec<Arc<str>>,
}

impl Variable {
    /// A numeric variable that is not an array.
    pub fn new(name: &str, class: Class, kind: Type, floats: Vec<f32>) -> Self {
        Self { name: name.into(), class, kind, array_length: 1, floats, strings: Vec::new() }
    }

    /// The floats in one element; 0 for strings.
    pub fn width(&self) -> usize {
        self.kind.width().saturating_mul(self.array_length)
    }

    /// Whether this is `N`, with three floats to an element. One declared otherwise is like any other variable.
    #[inline]
    pub(crate) fn is_normals(&self) -> bool {
        &*self.name == "N" && self.width() == 3
    }

    /// The floats of one element.
    #[inline]
    pub fn element(&self, index: usize) -> &[f32] {
        let width = self.width();
        &self.floats[index * width..][..width]
    }

    /// The strings of one element; none if the variable is numeric.
    pub(crate) fn texts(&self, index: usize) -> &[Arc<str>] {
        self.strings.get(index * self.array_length..(index + 1) * self.array_length).unwrap_or_default()
    }

    /// The values in one element and in the whole variable, be they floats or strings.
    fn lengths(&self) -> (usize, usize) {
        match self.kind {
            Type::String => (self.array_length, self.strings.len()),
            _ => (self.width(), self.floats.len()),
        }
    }

    pub(crate) fn element_count(&self) -> usize {
        let (each, all) = self.lengths();
        all / each.max(1)
    }

    /// Checks that there are `count` finite elements, and drops any beyond them.
    pub(crate) fn fit(&mut self, count: usize) -> Result<(), ShapeError> {
        let (each, actual) = self.lengths();
        let expected = count.saturating_mul(each);
        if actual < expected {
            let (name, class) = (self.name.clone(), self.class.name());
            return Err(ShapeError::ShortVariable { name, class, count, expected, actual });
        }
        self.floats.truncate(expected);
        self.strings.truncate(expected);
        match first_non_finite(&self.floats) {
            Some(index) => Err(ShapeError::NonFiniteVariable { name: self.name.clone(), index }),
            None => Ok(()),
        }
    }

    /// Appends to `self` the weighted sum of elements of `source`. Of strings, the heaviest wins.
    pub(crate) fn push_blend(&mut self, source: &Self, terms: &[(usize, f64)]) {
        let width = source.width();
        self.floats.extend((0..width).map(|component| {
            let value = |index: usize| f64::from(source.floats[index * width + component]);
            terms.iter().map(|&(index, weight)| weight * value(index)).sum::<f64>() as f32
        }));
        if source.kind == Type::String {
            let heaviest = terms.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |term| term.0);
            let length = source.array_length;
            self.strings.extend_from_slice(&source.strings[heaviest * length..][..length]);
        }
    }

    /// The same declaration with no elements.
    pub(crate) fn emptied(&self) -> Self {
        Self { name: self.name.clone(), floats: Vec::new(), strings: Vec::new(), ..*self }
    }
}

/// How many elements each class has on one shape.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub uniform: usize,
    pub varying: usize,
    pub vertex: usize,
    pub face_varying: usize,
}

impl Counts {
    /// The counts of a shape whose face-varying values are laid out like its varying ones.
    pub fn new(uniform: usize, varying: usize, vertex: usize) -> Self {
        Self { uniform, varying, vertex, face_varying: varying }
    }

    pub fn of(&self, class: Class) -> usize {
        match class {
            Class::Constant => 1,
            Class::Uniform => self.uniform,
            Class::Varying => self.varying,
            Class::Vertex => self.vertex,
            Class::FaceVarying | Class::FaceVertex => self.face_varying,
        }
    }

    /// Checks every variable's length. A uniform variable may give one value for the whole shape.
    pub fn fit(&self, variables: &mut Vec<Variable>) -> Result<(), ShapeError> {
        for variable in variables.iter_mut() {
            if variable.class == Class::Uniform && self.uniform > 1 && variable.element_count() == 1 {
                variable.class = Class::Constant;
            }
            variable.fit(self.of(variable.class))?;
        }
        variables.shrink_to_fit();
        Ok(())
    }
}

/// Whether two lists have variables of the same names, classes, types and lengths, in any order.
pub(crate) fn correspond(first: &[Variable], second: &[Variable]) -> bool {
    let alike = |a: &Variable, b: &Variable| {
        (&a.name, a.class, a.kind, a.lengths()) == (&b.name, b.class, b.kind, b.lengths())
    };
    first.len() == second.len() && first.iter().all(|a| second.iter().any(|b| alike(a, b)))
}

/// Removes and returns the variable of this name.
pub(crate) fn take(variables: &mut Vec<Variable>, name: &str) -> Option<Variable> {
    let index = variables.iter().position(|variable| &*variable.name == name)?;
    Some(variables.remove(index))
}

pub(crate) fn first_non_finite(values: &[f32]) -> Option<usize> {
    // A fold with no early exit is vectorised.
    if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
        return None;
    }
    values.iter().position(|value| !value.is_finite())
}
