//! The types of the language, and values of them as a scene gives them.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use crate::strings::Strings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Float,
    Color,
    Point,
    Vector,
    Normal,
    /// Sixteen numbers in the order of RIB, which is that of `Mat4::to_cols_array`.
    Matrix,
    String,
}

impl Type {
    const ALL: [Self; 7] =
        [Self::Float, Self::Color, Self::Point, Self::Vector, Self::Normal, Self::Matrix, Self::String];

    /// The numbers (or strings) in one value.
    pub fn components(self) -> usize {
        match self {
            Self::Float | Self::String => 1,
            Self::Color | Self::Point | Self::Vector | Self::Normal => 3,
            Self::Matrix => 16,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Color => "color",
            Self::Point => "point",
            Self::Vector => "vector",
            Self::Normal => "normal",
            Self::Matrix => "matrix",
            Self::String => "string",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|candidate| candidate.name() == name)
    }

    /// Whether this is a point, a vector or a normal.
    pub fn is_spatial(self) -> bool {
        matches!(self, Self::Point | Self::Vector | Self::Normal)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The components of a value, or of all the elements of an array, one after another.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Numbers(Vec<f32>),
    Strings(Vec<Arc<str>>),
}

impl Value {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Strings(texts) => texts.len(),
        }
    }

    /// The components as registers hold them.
    pub(crate) fn numbers<'a>(&'a self, strings: &'a Strings) -> impl Iterator<Item = f32> + 'a {
        (0..self.len()).map(move |index| match self {
            Self::Numbers(numbers) => numbers[index],
            Self::Strings(texts) => strings.number(&texts[index]),
        })
    }
}

/// What `option()` or `attribute()` can find, by names such as `Format` or `user:mood`.
pub type Facts = HashMap<String, Value>;

/// A primitive variable as a shader sees it. Point-like values are in camera space.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub name: Arc<str>,
    pub element: Type,
    /// 1 for a variable that is no array.
    pub length: usize,
}

/// An extra output channel: a global, or a parameter of the surface, atmosphere or displacement.
/// It is zero where no shader has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    pub name: Arc<str>,
    pub element: Type,
}
