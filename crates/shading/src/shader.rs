//! A checked shader, and what the outside may know of it.

use std::fmt;
use std::sync::Arc;

use crate::Type;
use crate::check::typed::Code;
use crate::syntax::Sources;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Surface,
    Displacement,
    Light,
    Volume,
    Imager,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Surface, Self::Displacement, Self::Light, Self::Volume, Self::Imager];

    pub fn name(self) -> &'static str {
        match self {
            Self::Surface => "surface",
            Self::Displacement => "displacement",
            Self::Light => "light",
            Self::Volume => "volume",
            Self::Imager => "imager",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Arc<str>,
    pub element: Type,
    pub array_length: Option<usize>,
    /// An array declared with `[]`, which takes any number of elements.
    pub resizable: bool,
    pub output: bool,
    pub varying: bool,
    /// The default as the source spells it.
    pub default: String,
}

/// The declaration, as in a shader.
impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let output = if self.output { "output " } else { "" };
        let class = if self.varying { "varying" } else { "uniform" };
        write!(formatter, "{output}{class} {} {}", self.element, self.name)?;
        match self.array_length {
            _ if self.resizable => write!(formatter, "[]")?,
            Some(length) => write!(formatter, "[{length}]")?,
            None => {}
        }
        if self.default.is_empty() { Ok(()) } else { write!(formatter, " = {}", self.default) }
    }
}

pub struct Shader {
    pub(crate) name: Arc<str>,
    pub(crate) kind: Kind,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) queries_attributes: bool,
    pub(crate) sources: Arc<Sources>,
    pub(crate) code: Code,
}

impl Shader {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The file that the shader is written in.
    pub fn file(&self) -> &str {
        self.sources.name(self.code.span.file)
    }

    /// Its name, if it is one of the standard shaders.
    pub fn standard_name(&self) -> Option<&str> {
        self.file().starts_with("<standard ").then(|| self.name())
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().rfind(|parameter| &*parameter.name == name)
    }

    /// Whether the shader calls `attribute()`. If none of a material's shaders does, objects with
    /// different attributes can share it.
    pub fn queries_attributes(&self) -> bool {
        self.queries_attributes
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.kind, self.name)
    }
}
