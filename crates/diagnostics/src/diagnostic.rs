//! One message to the user, and its layout on a terminal.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Note,
    /// The image is still what the scene asked for.
    Warning,
    /// Something is missing from the image.
    Error,
}

/// A place in a file, with enough of its line to quote after the file is closed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1.
    pub column: usize,
    /// The line, or the part of a long line around the fault.
    pub quote: String,
    /// The bytes of `quote` to underline.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: Option<Box<Location>>,
    /// Mends and further facts, a line each.
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), location: None, notes: Vec::new() }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub fn at(self, location: Location) -> Self {
        Self { location: Some(Box::new(location)), ..self }
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Note => codespan::Severity::Note,
            Severity::Warning => codespan::Severity::Warning,
            Severity::Error => codespan::Severity::Error,
        };
        let location = self.location.as_deref();
        let report = codespan::Diagnostic::new(severity)
            .with_message(printable(&self.message))
            .with_labels_iter(location.map(|location| codespan::Label::primary((), location.span.clone())))
            .with_notes_iter(self.notes.iter().map(|note| printable(note)));
        let quote = Quote { location, text: location.map_or_else(String::new, |at| printable(&at.quote)) };
        let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        let text = term::emit_into_string(&config, &quote, &report).map_err(|_| fmt::Error)?;
        formatter.write_str(text.trim_end())
    }
}

impl std::error::Error for Diagnostic {}

/// Keeps a scene's text from steering the terminal. Byte offsets are preserved.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() && letter != '\t' {
            shown.extend(std::iter::repeat_n(' ', letter.len_utf8()));
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// A one-line file that knows where it came from.
struct Quote<'a> {
    location: Option<&'a Location>,
    text: String,
}

impl<'a> Files<'a> for Quote<'a> {
    type FileId = ();
    type Name = String;
    type Source = &'a str;

    fn name(&self, _: ()) -> Result<String, Error> {
        self.location.map(|location| printable(&location.file)).ok_or(Error::FileMissing)
    }

    fn source(&'a self, _: ()) -> Result<&'a str, Error> {
        Ok(&self.text)
    }

    fn line_index(&self, _: (), _: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&self, _: (), _: usize) -> Result<usize, Error> {
        self.location.map(|location| location.line).ok_or(Error::FileMissing)
    }

    fn column_number(&self, _: (), _: usize, _: usize) -> Result<usize, Error> {
        self.location.map(|location| location.column).ok_or(Error::FileMissing)
    }

    fn line_range(&self, _: (), _: usize) -> Result<Range<usize>, Error> {
        Ok(0..self.text.len())
    }
}

/// Fails for a file that begins as UTF-16 does, which would otherwise give a flood of baffling errors.
pub fn refuse_utf16(start: &[u8]) -> std::io::Result<()> {
    match start {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            Err(std::io::Error::other("it is UTF-16 text; save it as UTF-8"))
        }
        _ => Ok(()),
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest_within(name.len().div_ceil(3), name, candidates)
}

/// The nearest candidate that is at most `slips` letters away from `name`, case aside.
pub fn nearest_within<'a>(
    slips: usize,
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= slips)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_gives_the_place_and_quotes_the_line() {
        let location = Location {
            file: "a.rib".into(),
            line: 7,
            column: 3,
            quote: "  Spehre 1\x1b[2J".into(),
            span: 2..8,
        };
        let text = Diagnostic::error("unknown request").at(location).with_note("try `Sphere`").to_string();
        for part in
            ["error: unknown request", "a.rib:7:3", "7 |   Spehre 1 [2J", "|   ^^^^^^", "try `Sphere`"]
        {
            assert!(text.contains(part), "{part:?} is not in {text}");
        }
    }

    #[test]
    fn only_close_names_are_suggested() {
        assert_eq!(nearest("spehre", ["Cone", "Sphere"]), Some("Sphere"));
        assert_eq!(nearest("Teapot", ["Cone", "Sphere"]), None);
    }
}
