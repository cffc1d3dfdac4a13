//! The files that make up a shader, and places in them.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use tomales_diagnostics::{Diagnostic, Location, Severity, refuse_utf16};

use crate::limits;

/// A range of bytes in one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn is_in_prelude(self) -> bool {
        self.file == 0
    }

    /// From the start of this span to the end of `last`, if that follows it in the same file.
    pub fn to(self, last: Self) -> Self {
        if last.file == self.file { Self { end: last.end.max(self.end), ..self } } else { self }
    }

    pub fn error(self, message: impl Into<String>) -> Fault {
        Fault(Box::new((self, Diagnostic::error(message))))
    }

    pub fn warning(self, message: impl Into<String>) -> Fault {
        Fault(Box::new((self, Diagnostic::new(Severity::Warning, message))))
    }

    pub fn over_limit(self, name: &str, limit: usize) -> Fault {
        self.error(format!("the shader passes the limit on {name} ({limit})"))
    }
}

/// A diagnostic whose place is not yet worked out as a line and column.
#[derive(Clone, Debug)]
pub struct Fault(Box<(Span, Diagnostic)>);

impl Fault {
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.1.notes.push(note.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.0.1.severity == Severity::Error
    }
}

#[derive(Clone, Debug)]
pub struct Sources {
    files: Vec<(Arc<str>, Arc<str>)>,
}

impl Sources {
    /// File 0 is the prelude. Messages about a shader never point there, so it may be left empty.
    pub fn new(prelude: &str) -> Self {
        Self { files: vec![("<prelude>".into(), prelude.into())] }
    }

    pub fn add(&mut self, name: &str, text: Arc<str>) -> u32 {
        self.files.push((name.into(), text));
        self.files.len() as u32 - 1
    }

    pub fn name(&self, file: u32) -> &str {
        &self.files[file as usize].0
    }

    /// Of all files but the prelude.
    pub fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.files[1..].iter().map(|(name, _)| name)
    }

    pub fn text(&self, file: u32) -> &Arc<str> {
        &self.files[file as usize].1
    }

    pub fn locate(&self, span: Span) -> Location {
        const CONTEXT: usize = 100;
        let (file, text) = &self.files[span.file as usize];
        let start = span.start as usize;
        let before = &text[..start];
        let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let line_end = text[start..].find(['\n', '\r']).map_or(text.len(), |at| start + at);
        let first = text.ceil_char_boundary(line_start.max(start.saturating_sub(CONTEXT)));
        let last = text.floor_char_boundary(line_end.min(start + CONTEXT));
        Location {
            file: file.clone(),
            line: 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count(),
            column: 1 + before[line_start..].chars().count(),
            quote: text[first..last].into(),
            span: start - first..last.min(span.end as usize) - first,
        }
    }

    pub fn describe(&self, fault: Fault) -> Diagnostic {
        let (span, diagnostic) = *fault.0;
        diagnostic.at(self.locate(span))
    }
}

/// The text of a regular file.
pub fn read(path: &Path) -> io::Result<Arc<str>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES;
        return Err(io::Error::other(format!("it passes the limit on source file size ({limit} bytes)")));
    }
    let bytes = fs::read(path)?;
    refuse_utf16(&bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
