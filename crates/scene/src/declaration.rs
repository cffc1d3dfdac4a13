//! The class and type of a named value: `Declare`, and declarations inline such as `varying float[2] st`.

use std::collections::HashMap;
use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
use tomales_geometry::{Class, Type};

use crate::shared::Shared;

const LONGEST_ARRAY: usize = 1 << 16;

const CLASSES: [Class; 6] =
    [Class::Constant, Class::Uniform, Class::Varying, Class::Vertex, Class::FaceVarying, Class::FaceVertex];

const TYPES: [(&str, Type); 10] = [
    ("float", Type::Float),
    ("integer", Type::Float),
    ("int", Type::Float),
    ("point", Type::Point),
    ("vector", Type::Vector),
    ("normal", Type::Normal),
    ("color", Type::Color),
    ("hpoint", Type::HPoint),
    ("matrix", Type::Matrix),
    ("string", Type::String),
];

const STANDARD: [(&str, Class, Type, usize); 12] = [
    ("P", Class::Vertex, Type::Point, 1),
    ("Pz", Class::Vertex, Type::Float, 1),
    ("Pw", Class::Vertex, Type::HPoint, 1),
    ("N", Class::Varying, Type::Normal, 1),
    ("Np", Class::Uniform, Type::Normal, 1),
    ("Cs", Class::Varying, Type::Color, 1),
    ("Os", Class::Varying, Type::Color, 1),
    ("s", Class::Varying, Type::Float, 1),
    ("t", Class::Varying, Type::Float, 1),
    ("st", Class::Varying, Type::Float, 2),
    ("width", Class::Varying, Type::Float, 1),
    ("constantwidth", Class::Constant, Type::Float, 1),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: Arc<str>,
    pub class: Class,
    pub kind: Type,
    /// Only C arrays care: the values become floats.
    pub is_integer: bool,
    pub array_length: usize,
}

impl Declaration {
    /// Reads `[class] type[[length]] name`. The length may also follow the name.
    fn parse(text: &str) -> Result<Self, Diagnostic> {
        let malformed = || {
            Diagnostic::error(format!("`{text}` is not a declaration"))
                .with_note("the form is `[class] type[[length]] name`, as in `varying float[2] st`")
        };
        let (words, array_length) = match text.split_once('[') {
            None => (text.to_owned(), 1),
            Some((before, rest)) => {
                let (length, after) = rest.split_once(']').ok_or_else(malformed)?;
                (format!("{before} {after}"), length.trim().parse().map_err(|_| malformed())?)
            }
        };
        if !(1..=LONGEST_ARRAY).contains(&array_length) {
            let message =
                format!("the array length in `{text}` is not between 1 and the limit of {LONGEST_ARRAY}");
            return Err(Diagnostic::error(message));
        }
        let (class, kind, name) = match words.split_whitespace().collect::<Vec<_>>()[..] {
            [kind, name] => ("uniform", kind, name),
            [class, kind, name] => (class, kind, name),
            _ => return Err(malformed()),
        };
        if kind == "mpoint" {
            return Err(Diagnostic::error(format!(
                "the type `mpoint` is not supported, so `{name}` is left out"
            )));
        }
        Ok(Self {
            name: name.into(),
            class: CLASSES.into_iter().find(|known| known.name() == class).ok_or_else(malformed)?,
            kind: TYPES.iter().find(|known| known.0 == kind).ok_or_else(malformed)?.1,
            is_integer: kind.starts_with("int"),
            array_length,
        })
    }
}

/// A type as the shading language has it, where a homogeneous point is divided out.
pub fn shading_type(kind: Type) -> tomales_shading::Type {
    use tomales_shading::Type as Shading;
    match kind {
        Type::Float => Shading::Float,
        Type::Point | Type::HPoint => Shading::Point,
        Type::Vector => Shading::Vector,
        Type::Normal => Shading::Normal,
        Type::Color => Shading::Color,
        Type::Matrix => Shading::Matrix,
        Type::String => Shading::String,
    }
}

pub fn type_named(name: &str) -> Option<Type> {
    TYPES.iter().find(|known| known.0 == name).map(|known| known.1)
}

#[derive(Clone)]
pub struct Declarations {
    table: Arc<HashMap<Arc<str>, Declaration>>,
    /// Two tables of one edition agree on the names that both have.
    pub edition: Shared<()>,
}

impl Default for Declarations {
    fn default() -> Self {
        let entry = |(name, class, kind, array_length): (&str, _, _, _)| {
            (name.into(), Declaration { name: name.into(), class, kind, is_integer: false, array_length })
        };
        Self { table: Arc::new(STANDARD.map(entry).into()), edition: Shared::default() }
    }
}

impl Declarations {
    /// A declaration that cannot be read is only a warning: nothing is lost until its name is used.
    pub fn declare(&mut self, name: &str, declaration: &str) -> Result<(), Diagnostic> {
        let declared = Declaration::parse(&format!("{declaration} {name}"))
            .map_err(|error| Diagnostic { severity: tomales_diagnostics::Severity::Warning, ..error })?;
        if self.table.get(&declared.name) != Some(&declared)
            && Arc::make_mut(&mut self.table).insert(declared.name.clone(), declared).is_some()
        {
            self.edition = Shared::default();
        }
        Ok(())
    }

    /// The declaration that a token holds or names, if any.
    pub fn find(&self, token: &str) -> Result<Option<Declaration>, Diagnostic> {
        let token = token.trim_ascii();
        if token.bytes().any(|byte| byte.is_ascii_whitespace() || byte == b'[') {
            return Declaration::parse(token).map(Some);
        }
        Ok(self.table.get(token).cloned())
    }
}
