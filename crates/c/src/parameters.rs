//! Parameter lists. C gives bare pointers, whose types and lengths follow from the declarations.

use std::ffi::c_void;

use tomales_geometry::{Counts, Type};
use tomales_render::Diagnostic;
use tomales_scene::ri::Value;
use tomales_scene::{Declaration, Declarations};

use crate::arguments::{Token, Values, array};
use crate::errors::{Code, Fault};

/// As `TOMALES_MOST_PARAMETERS` in the header.
const MOST_PARAMETERS: usize = 1024;

/// What needs no `RiDeclare`, beyond the standard primitive variables: the parameters of the standard
/// shaders, options and attributes.
const STANDARD: [(&str, &[&str]); 8] = [
    (
        "float",
        &[
            "fov",
            "intensity",
            "coneangle",
            "conedeltaangle",
            "beamdistribution",
            "Ka",
            "Kd",
            "Ks",
            "Kr",
            "Km",
            "roughness",
            "mindistance",
            "maxdistance",
            "distance",
            "amplitude",
            "sphere",
            "bias",
            "bias0",
            "bias1",
        ],
    ),
    ("color", &["lightcolor", "specularcolor", "background", "othreshold"]),
    ("point", &["from", "to"]),
    ("int", &["jitter", "texturememory", "endofframe", "eyesplits", "gridsize", "maxdepth"]),
    ("int[2]", &["bucketsize", "origin"]),
    ("string", &["texturename", "shadowname", "name", "shadinggroup", "coordinatesystem", "sense"]),
    ("string", &["depthfilter", "compression", "shadows"]),
    ("string", &["shader", "texture", "archive", "procedural", "resource"]),
];

/// For what is not a primitive.
pub const ONE: Counts = Counts { uniform: 1, varying: 1, vertex: 1, face_varying: 1 };

/// The last three arguments of a `V` function.
pub struct List(pub i32, pub *const Token, pub *const *const c_void);

impl List {
    pub const EMPTY: Self = Self(0, std::ptr::null(), std::ptr::null());

    /// Returns the faults of the parameters that were left out.
    pub unsafe fn add_to(self, values: &mut Values<'_>, counts: Counts) -> Result<Vec<Fault>, Fault> {
        let length =
            usize::try_from(self.0).ok().filter(|&length| length <= MOST_PARAMETERS).ok_or_else(|| {
                let message =
                    format!("a parameter list is outside the limit of 0 to {MOST_PARAMETERS} parameters");
                Fault(Code::Limit, Diagnostic::error(message))
            })?;
        let mut faults = Vec::new();
        for (token, &first) in unsafe { array(self.1, length)?.iter().zip(array(self.2, length)?) } {
            let token = unsafe { token.text() };
            let Declaration { class, kind, is_integer, array_length, .. } =
                match declaration(&token, &values.conventions.declarations) {
                    Ok(declaration) => declaration,
                    Err(fault) => {
                        faults.push(fault);
                        continue;
                    }
                };
            let width =
                if kind == Type::Color { values.conventions.color_samples } else { kind.width().max(1) };
            let length = counts.of(class).saturating_mul(array_length * width);
            values.list.push_back(Value::String(token));
            match kind {
                Type::String => unsafe { values.strings(first.cast(), length) }?,
                _ if is_integer => unsafe { values.integers(first.cast(), length) }.map(drop)?,
                _ => unsafe { values.floats(first.cast(), length) }?,
            }
        }
        Ok(faults)
    }
}

fn declaration(token: &str, declarations: &Declarations) -> Result<Declaration, Fault> {
    let find = |token: &str| declarations.find(token).map_err(|error| Fault(Code::Syntax, error));
    let mut found = find(token)?;
    if found.is_none()
        && let Some((kind, _)) = STANDARD.iter().find(|(_, names)| names.contains(&token))
    {
        found = find(&format!("{kind} {token}"))?;
    }
    found.ok_or_else(|| {
        let error = Diagnostic::error(format!("the parameter `{token}` is not declared and is left out"));
        Fault(Code::BadToken, error.with_note(format!("use RiDeclare, or a token such as \"float {token}\"")))
    })
}
