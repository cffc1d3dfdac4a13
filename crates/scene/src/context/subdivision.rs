//! Unpacks the tags of a subdivision mesh.

use tomales_diagnostics::Diagnostic;
use tomales_geometry::{Boundary, Form, Scheme, Shape, Tag};

use super::{Outcome, choose};
use crate::ri::Tags;

pub fn scheme(name: &str) -> Result<Scheme, Diagnostic> {
    choose("subdivision scheme", name, &[("catmull-clark", Scheme::CatmullClark), ("loop", Scheme::Loop)])
}

/// Warns of a mesh of which nothing is drawn.
pub fn check_shown(shape: &Shape) -> Outcome {
    match &shape.form {
        Form::Surface(surface) if surface.face_count() == 0 => {
            Err(Diagnostic::warning("no face of a subdivision mesh is drawn")
                .with_note("faces that touch its boundary need the tag `interpolateboundary`"))
        }
        _ => Ok(()),
    }
}

/// The tags that are understood, and a warning for each that is not.
pub fn unpack(tags: &Tags) -> Result<(Vec<Tag<'_>>, Vec<Diagnostic>), Diagnostic> {
    let short = |what: &str| Diagnostic::error(format!("a subdivision mesh has too few {what} for its tags"));
    // A hierarchical mesh also counts each tag's strings.
    let stride = if tags.strings.is_some() { 3 } else { 2 };
    let mut counts = tags.counts.chunks_exact(stride);
    let (mut integers, mut floats) = (tags.integers.as_slice(), tags.floats.as_slice());
    let (mut known, mut warnings) = (Vec::new(), Vec::new());
    for name in &tags.names {
        let count = counts.next().ok_or_else(|| short("argument counts"))?;
        let vertices = integers.split_off(..count[0] as usize).ok_or_else(|| short("integers"))?;
        let sharpness = floats.split_off(..count[1] as usize).ok_or_else(|| short("floats"))?;
        match name.as_str() {
            "hole" => known.push(Tag::Hole(vertices)),
            "crease" => known.push(Tag::Crease { vertices, sharpness }),
            "corner" => known.push(Tag::Corner { vertices, sharpness }),
            "interpolateboundary" => known.push(Tag::InterpolateBoundary(match vertices.first() {
                Some(0) => Boundary::None,
                Some(2) => Boundary::Edges,
                _ => Boundary::EdgesAndCorners,
            })),
            // These tune rules that are fixed here, or mend cracks that do not arise.
            "facevaryinginterpolateboundary"
            | "facevaryingpropagatecorners"
            | "creasemethod"
            | "smoothtriangles"
            | "stitch" => {}
            _ => warnings.push(Diagnostic::warning(format!("the subdivision tag `{name}` is passed over"))),
        }
    }
    Ok((known, warnings))
}
