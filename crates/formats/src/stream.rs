//! Reads a file piece by piece, as lines or as records, and says where a fault in it lies.

use std::fmt::Display;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tomales_diagnostics::{Diagnostic, Location};
use tomales_scene::ri::Source;

use crate::gzip::decompressed;

const CHUNK: u64 = 1 << 20;
const LONGEST_LINE: usize = 64 << 20;
const LONGEST_QUOTE: usize = 160;

pub const CUT_OFF: &str = "it holds less than its header declares";

pub type Fallible<T> = Result<T, Diagnostic>;

pub struct Stream<'a> {
    bytes: Box<dyn Read + Send + 'a>,
    pub name: Arc<str>,
    pub folder: Option<Arc<Path>>,
    /// How many bytes are still to come into the buffer, if that is known.
    unread: Option<u64>,
    buffer: Vec<u8>,
    start: usize,
    line: Range<usize>,
    line_number: usize,
}

impl<'a> Stream<'a> {
    pub fn new(source: Source<'a>) -> Fallible<Self> {
        let Source { bytes, name, folder, length, .. } = source;
        let (bytes, is_compressed) = decompressed(bytes).map_err(|cause| unreadable(&name, cause))?;
        let unread = length.filter(|_| !is_compressed);
        Ok(Self { bytes, name, folder, unread, buffer: Vec::new(), start: 0, line: 0..0, line_number: 0 })
    }

    /// How many bytes are left, if that is known.
    pub fn remaining(&self) -> Option<u64> {
        Some(self.unread? + (self.buffer.len() - self.start) as u64)
    }

    /// Returns whether there was more.
    #[cold]
    fn fill(&mut self) -> Fallible<bool> {
        self.buffer.drain(..self.start);
        (self.start, self.line) = (0, 0..0);
        let wanted = CHUNK.max(self.buffer.len() as u64);
        self.buffer.reserve(wanted.min(self.unread.unwrap_or(wanted)) as usize);
        let count = self.bytes.by_ref().take(wanted).read_to_end(&mut self.buffer);
        let count = count.map_err(|cause| self.error(cause))?;
        self.unread = self.unread.map(|unread| unread.saturating_sub(count as u64));
        Ok(count > 0)
    }

    /// The next `count` bytes. Memory is taken only for those that are really there.
    #[inline]
    pub fn take(&mut self, count: usize) -> Fallible<&[u8]> {
        while self.buffer.len() - self.start < count {
            if !self.fill()? {
                return Err(self.cut_off());
            }
        }
        self.start += count;
        Ok(&self.buffer[self.start - count..self.start])
    }

    /// All that is left.
    pub fn rest(&mut self) -> Fallible<Vec<u8>> {
        while self.fill()? {}
        Ok(std::mem::take(&mut self.buffer))
    }

    /// Moves to the next line, if there is one. Lines end with LF, CR or both.
    pub fn advance(&mut self) -> Fallible<bool> {
        let mut has_ended = false;
        let (length, ending) = loop {
            let rest = &self.buffer[self.start..];
            match memchr::memchr2(b'\n', b'\r', rest) {
                Some(end) if has_ended || end + 1 < rest.len() => {
                    break (end, 1 + usize::from(rest[end..].starts_with(b"\r\n")));
                }
                _ if has_ended => break (rest.len(), 0),
                _ if rest.len() > LONGEST_LINE => {
                    return Err(
                        self.error(format!("a line is longer than the limit of {LONGEST_LINE} bytes"))
                    );
                }
                _ => has_ended = !self.fill()?,
            }
        };
        self.line = self.start..self.start + length;
        self.start += length + ending;
        self.line_number += 1;
        if self.line_number == 1 && self.line().starts_with("\u{feff}".as_bytes()) {
            self.line.start += 3;
        }
        Ok(length + ending > 0)
    }

    pub fn line(&self) -> &[u8] {
        &self.buffer[self.line.clone()]
    }

    /// A fault of the whole file.
    pub fn error(&self, cause: impl Display) -> Diagnostic {
        unreadable(&self.name, cause)
    }

    pub fn cut_off(&self) -> Diagnostic {
        self.error(CUT_OFF)
    }

    /// A fault of the current line.
    pub fn line_error(&self, cause: impl Display) -> Diagnostic {
        let quote = String::from_utf8_lossy(&self.line()[..self.line.len().min(LONGEST_QUOTE)]).into_owned();
        let (file, span) = (self.name.clone(), 0..quote.len());
        Diagnostic::error(cause.to_string()).at(Location {
            file,
            line: self.line_number,
            column: 1,
            quote,
            span,
        })
    }
}

pub fn unreadable(name: &str, cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{name}`: {cause}"))
}

pub fn open(path: &Path) -> Fallible<Source<'static>> {
    Source::file(path).map_err(|cause| unreadable(&path.to_string_lossy(), cause))
}

/// The words of a line.
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Takes a number off the front of `text`, if one is there as a whole word.
#[inline]
pub fn take_number(text: &mut &[u8]) -> Option<f64> {
    let start = text.trim_ascii_start();
    let (number, length) = fast_float2::parse_partial(start).ok()?;
    start.get(length).is_none_or(|next| next.is_ascii_whitespace() || *next == b'#').then(|| {
        *text = &start[length..];
        number
    })
}
