//! A sliding window on a stream of bytes, which keeps enough of what has passed to say where requests were.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;

use tomales_diagnostics::Location;

use super::number::MARGIN;
use super::page::Page;

/// The window starts small, for the sake of scenes with thousands of small archives.
const FIRST_SIZE: usize = 16 << 10;
/// Long enough to share among threads, and short enough to stay in the cache.
const FULL_SIZE: usize = 512 << 10;

pub struct Window<'a> {
    stream: Box<dyn Read + Send + 'a>,
    page: Page,
    position: usize,
    ended: bool,
    failure: Option<io::Error>,
    /// Where the current token starts, and its location if that has slid out of the window.
    token: usize,
    lost_token: Option<Location>,
    /// From the first to the last request on the page that no excerpt holds yet.
    requests: Option<Range<usize>>,
    excerpts: Vec<Page>,
}

impl<'a> Window<'a> {
    pub fn new(stream: Box<dyn Read + Send + 'a>, name: Arc<str>) -> Self {
        Self {
            stream,
            page: Page::blank(name, FIRST_SIZE + MARGIN, MARGIN),
            position: MARGIN,
            ended: false,
            failure: None,
            token: MARGIN,
            lost_token: None,
            requests: None,
            excerpts: Vec::new(),
        }
    }

    /// The bytes that are in the window and not yet consumed.
    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.page.text[self.position..self.page.end]
    }

    /// A text with a [`MARGIN`] around the range that is [`Self::rest`].
    #[inline]
    pub fn rest_with_margins(&self) -> (&[u8], Range<usize>) {
        (&self.page.text, self.position..self.page.end)
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.position += count;
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.peek_at(0)
    }

    /// Looks ahead, by much less than the window's first size.
    #[inline]
    pub fn peek_at(&mut self, distance: usize) -> Option<u8> {
        while self.position + distance >= self.page.end {
            if !self.slide() {
                return None;
            }
        }
        Some(self.page.text[self.position + distance])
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
        let mut distance = from;
        while distance < limit && self.peek_at(distance).is_some_and(&wanted) {
            distance += 1;
        }
        distance
    }

    /// Reads more, after dropping the consumed bytes if need be. Returns false at the end of the stream.
    #[cold]
    fn slide(&mut self) -> bool {
        if self.ended {
            return false;
        }
        if self.page.end + MARGIN == self.page.text.len() {
            self.drop_consumed();
            self.page.text.resize(FULL_SIZE.min(self.page.text.len() * 4) + MARGIN, b' ');
        }
        let room = self.page.end..self.page.text.len() - MARGIN;
        let count = loop {
            match self.stream.read(&mut self.page.text[room.clone()]) {
                Ok(count) => break count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => {
                    self.failure = Some(error);
                    break 0;
                }
            }
        };
        self.page.end += count;
        self.ended = count == 0;
        !self.ended
    }

    fn drop_consumed(&mut self) {
        self.keep_requests();
        let dropped = self.position - MARGIN;
        if self.token < dropped && self.lost_token.is_none() {
            self.lost_token = Some(self.page.locate(self.token));
        }
        self.page.drop_front(dropped);
        self.position -= dropped;
        self.token = self.token.saturating_sub(dropped);
    }

    fn keep_requests(&mut self) {
        self.excerpts.extend(self.requests.take().map(|requests| self.page.excerpt(requests)));
    }

    /// Why the stream ended early, if it did.
    pub fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    #[inline]
    pub fn begin_token(&mut self) {
        (self.token, self.lost_token) = (self.position, None);
    }

    pub fn token_location(&self) -> Location {
        self.lost_token.clone().unwrap_or_else(|| self.page.locate(self.token))
    }

    /// Takes the current token as the name of a request, and returns a mark for [`Page::find`].
    pub fn mark_request(&mut self) -> usize {
        self.requests.get_or_insert(self.token..self.token).end = self.token;
        self.page.skipped + self.token
    }

    /// Locates a mark that was made since the excerpts were last taken.
    pub fn find(&self, mark: usize) -> Option<Location> {
        Page::find(self.excerpts.iter().chain([&self.page]), mark)
    }

    /// Whether a request has slid out of the window since the excerpts were last taken.
    pub fn has_excerpts(&self) -> bool {
        !self.excerpts.is_empty()
    }

    /// The pages that locate all the marks so far.
    pub fn take_excerpts(&mut self) -> Vec<Page> {
        self.keep_requests();
        std::mem::take(&mut self.excerpts)
    }
}
