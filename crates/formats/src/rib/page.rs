//! A stretch of a stream that knows its line numbers. Lines are counted only when asked for.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use tomales_diagnostics::Location;

/// How much of a long line is quoted before a token. Twice as much is quoted from the token on.
pub const QUOTED: usize = 60;

pub struct Page {
    name: Arc<str>,
    /// Only the bytes before `end` are of the stream.
    pub text: Vec<u8>,
    pub end: usize,
    /// How many bytes of the stream come before the text.
    pub skipped: usize,
    /// The earliest place that can be located, and the last that was.
    first: Place,
    latest: Cell<Place>,
}

#[derive(Clone, Copy)]
struct Place {
    offset: usize,
    line: usize,
    column: usize,
    after_return: bool,
}

impl Place {
    /// The place after `bytes`. Lines end with LF, CR or both.
    fn after(self, bytes: &[u8]) -> Self {
        let offset = self.offset + bytes.len();
        let Some(last) = memchr::memrchr2(b'\n', b'\r', bytes) else {
            let after_return = self.after_return && bytes.is_empty();
            return Self { offset, column: self.column + bytes.len(), after_return, ..self };
        };
        let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
        let breaks = memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count();
        let counted_already = usize::from(self.after_return && bytes[0] == b'\n');
        Self {
            offset,
            line: self.line + breaks - counted_already,
            column: bytes.len() - last,
            after_return: bytes.ends_with(b"\r"),
        }
    }
}

impl Page {
    /// A page of blanks, on which the stream will begin at `start`.
    pub fn blank(name: Arc<str>, size: usize, start: usize) -> Self {
        let first = Place { offset: start, line: 1, column: 1, after_return: false };
        Self { name, text: vec![b' '; size], end: start, skipped: 0, first, latest: Cell::new(first) }
    }

    /// A page that holds all of a file.
    pub fn whole(name: Arc<str>, text: Vec<u8>) -> Self {
        Self { end: text.len(), text, ..Self::blank(name, 0, 0) }
    }

    /// Moves the text to the front, over its first `count` bytes.
    pub fn drop_front(&mut self, count: usize) {
        self.first = Place { offset: 0, ..self.place(count) };
        self.latest.set(self.first);
        self.text.copy_within(count..self.end, 0);
        self.end -= count;
        self.skipped += count;
    }

    /// A copy that can locate the offsets in `range`.
    pub fn excerpt(&self, range: Range<usize>) -> Self {
        let start = range.start.saturating_sub(QUOTED);
        let text = self.text[start..self.end.min(range.end + 2 * QUOTED)].to_vec();
        let first = Place { offset: range.start - start, ..self.place(range.start) };
        let skipped = self.skipped + start;
        Self { name: self.name.clone(), end: text.len(), text, skipped, first, latest: Cell::new(first) }
    }

    /// Locates a token by its offset in the whole stream, on the last of `pages` that begins before it.
    pub fn find<'a>(pages: impl DoubleEndedIterator<Item = &'a Self>, mark: usize) -> Option<Location> {
        let page = pages.rev().find(|page| page.skipped + page.first.offset <= mark)?;
        Some(page.locate(mark - page.skipped))
    }

    pub fn locate(&self, offset: usize) -> Location {
        let Place { line, column, .. } = self.place(offset);
        let reach = |limit: usize, stops: fn(&u8) -> bool| {
            let ahead = &self.text[offset..self.end.min(offset + limit)];
            offset + ahead.iter().position(stops).unwrap_or(ahead.len())
        };
        let token_end = reach(QUOTED, |&byte| byte <= b' ');
        let line_end = reach(2 * QUOTED, |&byte| byte == b'\n' || byte == b'\r');
        let text = |range: Range<usize>| String::from_utf8_lossy(&self.text[range]);
        let before = text(offset.saturating_sub(QUOTED.min(column - 1))..offset);
        let (token, after) = (text(offset..token_end), text(token_end..line_end));
        let span = before.len()..before.len() + token.len();
        Location { file: self.name.clone(), line, column, quote: [before, token, after].concat(), span }
    }

    fn place(&self, offset: usize) -> Place {
        let from = Some(self.latest.get()).filter(|latest| latest.offset <= offset).unwrap_or(self.first);
        self.latest.set(from.after(&self.text[from.offset..offset]));
        self.latest.get()
    }
}
