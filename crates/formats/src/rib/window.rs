//! A sliding window on a stream of bytes, which can say where in the file its tokens are.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;

use tomales_diagnostics::Location;

use super::number::MARGIN;

/// The window starts small, for the sake of scenes with thousands of small archives.
const FIRST_SIZE: usize = 16 << 10;
/// Long enough to share among threads, and short enough to stay in the cache.
const FULL_SIZE: usize = 512 << 10;
/// How much of a long line is quoted on either side of a token.
const QUOTED: usize = 60;

pub struct Window<'a> {
    stream: Box<dyn Read + Send + 'a>,
    name: Arc<str>,
    buffer: Vec<u8>,
    position: usize,
    end: usize,
    ended: bool,
    failure: Option<io::Error>,
    /// Where the current token starts, unless it has slid out of the window.
    token: Mark,
    request: Mark,
    /// The place of the first byte after the margin, and the last place that was asked for.
    first: Place,
    latest: Cell<Place>,
}

#[derive(Clone)]
enum Mark {
    Offset(usize),
    Saved(Location),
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

impl<'a> Window<'a> {
    pub fn new(stream: Box<dyn Read + Send + 'a>, name: Arc<str>) -> Self {
        let first = Place { offset: MARGIN, line: 1, column: 1, after_return: false };
        Self {
            stream,
            name,
            buffer: vec![b' '; FIRST_SIZE + MARGIN],
            position: MARGIN,
            end: MARGIN,
            ended: false,
            failure: None,
            token: Mark::Offset(MARGIN),
            request: Mark::Offset(MARGIN),
            first,
            latest: Cell::new(first),
        }
    }

    /// The bytes that are in the window and not yet consumed.
    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.position..self.end]
    }

    /// A text with a [`MARGIN`] around the range that is [`Self::rest`].
    pub fn rest_with_margins(&self) -> (&[u8], Range<usize>) {
        (&self.buffer, self.position..self.end)
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.position += count;
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.peek_at(0)
    }

    /// Looks ahead, by less than the window's first size.
    #[inline]
    pub fn peek_at(&mut self, distance: usize) -> Option<u8> {
        while self.position + distance >= self.end {
            if !self.slide() {
                return None;
            }
        }
        Some(self.buffer[self.position + distance])
    }

    #[inline]
    pub fn next_byte(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.position += 1;
        Some(byte)
    }

    /// The distance to the first byte at or after `from` that is not `wanted`, but at most `limit`.
    #[inline]
    pub fn span(&mut self, from: usize, limit: usize, wanted: impl Fn(u8) -> bool) -> usize {
        (from..limit).find(|&distance| !self.peek_at(distance).is_some_and(&wanted)).unwrap_or(limit)
    }

    /// Drops the consumed bytes and reads more. Returns false at the end of the stream.
    #[cold]
    fn slide(&mut self) -> bool {
        if self.ended {
            return false;
        }
        if self.end + MARGIN == self.buffer.len() {
            self.drop_consumed();
            self.buffer.resize(FULL_SIZE.min(self.buffer.len() * 4) + MARGIN, b' ');
        }
        let room = self.end..self.buffer.len() - MARGIN;
        let count = loop {
            match self.stream.read(&mut self.buffer[room.clone()]) {
                Ok(count) => break count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => {
                    self.failure = Some(error);
                    break 0;
                }
            }
        };
        self.end += count;

        self.ended = count == 0;
        !self.ended
    }

    fn drop_consumed(&mut self) {
        let dropped = self.position - MARGIN;
        let moved = |mark: &Mark| match *mark {
            Mark::Offset(offset) if offset >= self.position => Mark::Offset(offset - dropped),
            _ => Mark::Saved(self.locate(mark)),
        };
        (self.request, self.token) = (moved(&self.request), moved(&self.token));
        self.first = Place { offset: MARGIN, ..self.place(self.position) };
        self.latest.set(self.first);
        self.buffer.copy_within(dropped..self.end, 0);
        self.position -= dropped;
        self.end -= dropped;
    }

    /// Why the stream ended early, if it did.
    pub fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    #[inline]
    pub fn begin_token(&mut self) {
        self.token = Mark::Offset(self.position);
    }

    /// Remembers the current token as the name of the current request.
    pub fn begin_request(&mut self) {
        self.request = self.token.clone();
    }

    pub fn token_location(&self) -> Location {
        self.locate(&self.token)
    }

    pub fn request_location(&self) -> Location {
        self.locate(&self.request)
    }

    fn place(&self, offset: usize) -> Place {
        let from = Some(self.latest.get()).filter(|latest| latest.offset <= offset).unwrap_or(self.first);
        self.latest.set(from.after(&self.buffer[from.offset..offset]));
        self.latest.get()
    }

    fn locate(&self, mark: &Mark) -> Location {
        let offset = match mark {
            Mark::Saved(location) => return location.clone(),
            Mark::Offset(offset) => *offset,
        };
        let Place { line, column, .. } = self.place(offset);
        let reach = |limit: usize, stops: fn(&u8) -> bool| {
            let ahead = &self.buffer[offset..self.end.min(offset + limit)];
            offset + ahead.iter().position(stops).unwrap_or(ahead.len())
        };
        let token_end = reach(QUOTED, |&byte| byte <= b' ');
        let line_end = reach(2 * QUOTED, |&byte| byte == b'\n' || byte == b'\r');
        let text = |range: Range<usize>| String::from_utf8_lossy(&self.buffer[range]);
        let before = text(offset.saturating_sub(QUOTED.min(column - 1))..offset);
        let (token, after) = (text(offset..token_end), text(token_end..line_end));
        let span = before.len()..before.len() + token.len();
        Location { file: self.name.clone(), line, column, quote: [before, token, after].concat(), span }
    }
}
