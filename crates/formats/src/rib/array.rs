//! Collects the elements of one bracketed array, scanning long stretches of text on all threads.

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;
use tomales_scene::ri::Value;

use super::binary;
use super::number::{Number, scan};
use super::window::Window;

/// The bytes that one thread scans at a time.
const PIECE: usize = 16 << 10;
/// Shorter arrays are copied out, so that their buffer serves again.
const COPIED_LENGTH: usize = 16 << 10;

/// An array holds integers until its first number that is not one.
#[derive(Default)]
pub struct ArrayBuilder {
    integers: Run<i32>,
    floats: Run<f32>,
    strings: Vec<String>,
}

impl ArrayBuilder {
    pub fn len(&self) -> usize {
        self.integers.numbers.len() + self.floats.numbers.len() + self.strings.len()
    }

    /// Adds one element, unless that would mix strings with numbers.
    pub fn push(&mut self, element: Value) -> bool {
        let (integers, floats) = (&mut self.integers.numbers, &mut self.floats.numbers);
        match element {
            Value::String(text) if integers.is_empty() && floats.is_empty() => self.strings.push(text),
            _ if !self.strings.is_empty() => return false,
            Value::Integer(integer) if floats.is_empty() => integers.push(integer),
            Value::Integer(integer) => floats.push(integer as f32),
            Value::Float(float) => {
                floats.extend(integers.drain(..).map(|integer| integer as f32));
                floats.push(float);
            }
            _ => return false,
        }
        true
    }

    /// Consumes as many plain numbers as the window holds.
    pub fn scan(&mut self, window: &mut Window<'_>, parallel: bool) {
        let Some(first) = window.peek().filter(|_| self.strings.is_empty()) else { return };
        if first >= binary::FIXED_POINT {
            if self.floats.numbers.is_empty() {
                window.advance(binary::scan_integers(window.rest(), &mut self.integers.numbers));
            }
            return;
        }
        let (text, range) = window.rest_with_margins();
        let (level, start) = (Level::new(), range.start);
        // Starting with integers would be wasted on an array whose first number has a point.
        let after_digits = text[start..].iter().take(8).find(|byte| !matches!(byte, b'-' | b'0'..=b'9'));
        let starts_with_float = self.integers.numbers.is_empty() && after_digits == Some(&b'.');
        let stop = if self.floats.numbers.is_empty() && !starts_with_float {
            self.integers.scan(level, text, range, parallel)
        } else {
            self.floats.scan(level, text, range, parallel)
        };
        window.advance(stop - start);
    }

    pub fn finish(&mut self) -> Value {
        if !self.strings.is_empty() {
            Value::Strings(std::mem::take(&mut self.strings))
        } else if self.floats.numbers.is_empty() {
            Value::Integers(self.integers.finish())
        } else {
            Value::Floats(self.floats.finish())
        }
    }
}

#[derive(Default)]
struct Run<T> {
    numbers: Vec<T>,
    /// Each piece's numbers and where its scan stopped, kept for their memory.
    pieces: Vec<(Vec<T>, usize)>,
}

impl<T: Number> Run<T> {
    /// Returns where in `range` the scan stopped.
    fn scan(&mut self, level: Level, text: &[u8], range: Range<usize>, parallel: bool) -> usize {
        // A token that touches the end of the window may go on beyond it.
        let Range { start, end } = range;
        let blank_before =
            |limit: usize| start + text[start..limit].iter().rposition(|&byte| byte <= b' ').unwrap_or(0);
        let first_end = blank_before(if parallel { end.min(start + PIECE) } else { end });
        let stop = scan(level, text, start..first_end, &mut self.numbers);
        if stop < first_end || !parallel || end <= start + PIECE {
            return stop;
        }
        let length = memchr::memchr2(b']', b'#', &text[start..end]).unwrap_or(end - start);
        let mut cuts = vec![first_end];
        cuts.extend(
            (2..=length.div_ceil(PIECE)).map(|index| blank_before(start + length.min(index * PIECE))),
        );
        if self.pieces.len() < cuts.len() {
            self.pieces.resize(cuts.len(), (Vec::new(), 0));
        }
        self.pieces.par_iter_mut().zip(cuts.par_windows(2)).for_each(|((buffer, stop), cut)| {
            // Pushing to the shared list would have neighbours fight over its cache lines.
            let mut numbers = std::mem::take(buffer);
            numbers.clear();
            *stop = scan(level, text, cut[0]..cut[1], &mut numbers);
            *buffer = numbers;
        });
        for ((numbers, stop), &end) in self.pieces.iter().zip(&cuts[1..]) {
            self.numbers.extend_from_slice(numbers);
            if *stop < end {
                return *stop;
            }
        }
        cuts[cuts.len() - 1]
    }

    fn finish(&mut self) -> Vec<T> {
        if self.numbers.len() < COPIED_LENGTH {
            let copy = self.numbers.clone();
            self.numbers.clear();
            return copy;
        }
        self.numbers.shrink_to_fit();
        std::mem::take(&mut self.numbers)
    }
}
