//! Decimal numbers, and runs of them, which are nearly all the bytes of a large scene.
//!
//! The blanks of a block of text give the ends of all its tokens at once (Langdale and Lemire 2019,
//! "Parsing gigabytes of JSON per second"). Eight tokens at a time are then converted in SIMD lanes,
//! and the few that are not plain decimals go to a general parser. Every float is the nearest to its text.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use tomales_scene::ri::Value;

use super::decimal::{self, LANES, LONGEST};

const BLOCK: usize = 64;
/// The bytes that are searched at a time, so that a place among them fits a byte.
const SPAN: usize = 256;
/// How far [`scan`] may look on either side of its range.
pub const MARGIN: usize = SPAN;

/// The value of a whole token, if it is a number. Floats that overflow become the largest there is.
pub fn parse(token: &[u8]) -> Option<Value> {
    i32::of_token(token).map(Value::Integer).or_else(|| f32::of_token(token).map(Value::Float))
}

pub trait Number: Copy + Default + Send {
    const IS_WHOLE: bool;

    fn of_token(token: &[u8]) -> Option<Self>;
    fn of_double(value: f64) -> Self;
}

impl Number for i32 {
    const IS_WHOLE: bool = true;

    /// Minus zero is a float.
    fn of_token(token: &[u8]) -> Option<Self> {
        let (sign, digits) = token.strip_prefix(b"-").map_or((1, token), |digits| (-1, digits));
        let append =
            |value: i64, digit: &u8| digit.is_ascii_digit().then(|| value * 10 + i64::from(digit - b'0'));
        let magnitude =
            Some(digits).filter(|digits| (1..=18).contains(&digits.len()))?.iter().try_fold(0, append)?;
        (sign * magnitude).try_into().ok().filter(|_| magnitude > 0 || sign > 0)
    }

    /// Adding this constant leaves the integer in the low bits, which unlike `as` is vectorised.
    #[inline(always)]
    fn of_double(value: f64) -> Self {
        (value + (3u64 << 51) as f64).to_bits() as i32
    }
}

impl Number for f32 {
    const IS_WHOLE: bool = false;

    fn of_token(token: &[u8]) -> Option<Self> {
        let value: f32 = fast_float2::parse(token).ok()?;
        let spelt_out = token.last()?.is_ascii_alphabetic();
        (!spelt_out).then_some(value.clamp(f32::MIN, f32::MAX))
    }

    #[inline(always)]
    fn of_double(value: f64) -> Self {
        value as f32
    }
}

/// Appends the numbers in `range` up to the first token that is something else, and returns where
/// that token starts. The range must end at a blank, and `text` must go on for [`MARGIN`] around it.
pub fn scan<T: Number>(level: Level, text: &[u8], range: Range<usize>, numbers: &mut Vec<T>) -> usize {
    if !decimal::parts_tokens(text[range.start - 1]) && text[range.start] > b' ' {
        return range.start;
    }
    dispatch!(level, simd => scan_spans(simd, text, range, numbers))
}

#[inline(always)]
fn scan_spans<S: Simd, T: Number>(simd: S, text: &[u8], range: Range<usize>, numbers: &mut Vec<T>) -> usize {
    let mut search = Search { stop: range.end, inside_token: 0, ends: [0; SPAN / 2 + BLOCK] };
    let mut start = range.start;
    while start <= search.stop {
        let Some(span) = text[start - LONGEST..].first_chunk::<{ LONGEST + SPAN }>() else { return start };
        let count = search.token_ends(simd, &span[LONGEST..], start);
        let first = numbers.len();
        numbers.resize(first + count.next_multiple_of(LANES), T::default());
        let mut others = 0u128;
        let groups = numbers[first..].as_chunks_mut::<LANES>().0.iter_mut().zip(search.ends.as_chunks().0);
        for (index, (group, ends)) in groups.enumerate() {
            let (values, plain) = decimal::convert(simd, span, ends, T::IS_WHOLE);
            for (number, value) in group.iter_mut().zip(values) {
                *number = T::of_double(value);
            }
            if plain != (1 << LANES) - 1 {
                others |= u128::from(!plain & ((1 << LANES) - 1)) << (index * LANES);
            }
        }
        numbers.truncate(first + count);
        while let index = others.trailing_zeros() as usize
            && index < count
        {
            others &= others - 1;
            let token = token_before(text, range.start..start + usize::from(search.ends[index]));
            let Some(number) = T::of_token(&text[token.clone()]) else {
                numbers.truncate(first + index);
                return token.start;
            };
            numbers[first + index] = number;
        }
        start += SPAN;
    }
    search.stop
}

/// The token that ends where `range` does.
fn token_before(text: &[u8], range: Range<usize>) -> Range<usize> {
    range.end - text[range.clone()].iter().rev().take_while(|&&byte| byte > b' ').count()..range.end
}

struct Search {
    /// The end of the range, or the first bracket.
    stop: usize,
    /// 1 if the last block ended in a token.
    inside_token: u64,
    /// The place in the span of the byte after each token.
    ends: [u8; SPAN / 2 + BLOCK],
}

impl Search {
    /// Lists the tokens that end in the span at `start`, and returns their count.
    #[inline(always)]
    fn token_ends<S: Simd>(&mut self, simd: S, span: &[u8], start: usize) -> usize {
        let mut count = 0;
        for (index, block) in span.as_chunks::<BLOCK>().0.iter().enumerate() {
            let (offset, bytes) = (index * BLOCK, u8x64::load_array_ref(simd, block));
            if start + offset > self.stop {
                break;
            }
            let brackets = (bytes.simd_eq(b'[') | bytes.simd_eq(b']')).to_bitmask();
            if brackets != 0 {
                self.stop = self.stop.min(start + offset + brackets.trailing_zeros() as usize);
            }
            let beyond = u64::MAX.unbounded_shl((self.stop - start - offset) as u32);
            let ink = bytes.simd_gt(b' ').to_bitmask() & !beyond;
            let mut ends = !ink & (ink << 1 | self.inside_token);
            self.inside_token = ink >> 63;
            let found = ends.count_ones() as usize;
            // Writing a few places too many costs less than a branch for each.
            for places in self.ends[count..].as_chunks_mut::<12>().0.iter_mut().take(found.div_ceil(12)) {
                for place in places {
                    *place = (offset as u32 + ends.trailing_zeros()) as u8;
                    ends &= ends.wrapping_sub(1);
                }
            }
            count += found;
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use tomales_math::hash::Stream;

    use super::*;

    fn scanned<T: Number + PartialEq>(text: &str) -> (Vec<T>, usize) {
        let padded = format!("{0:1$}[{text}{0:MARGIN$}", "", MARGIN - 1);
        let [best, baseline] = [Level::new(), Level::baseline()].map(|level| {
            let mut numbers = Vec::new();
            let stop = scan(level, padded.as_bytes(), MARGIN..MARGIN + text.len(), &mut numbers);
            (numbers, stop - MARGIN)
        });
        assert!(best == baseline);
        best
    }

    #[test]
    fn floats_have_the_bits_that_the_standard_library_gives() {
        let mut random = Stream::new(1);
        let mut tokens: Vec<String> =
            ["-0", ".5", "5.", "+1", "1e-3", "16777217", "8388609.5", "0.50000003"].map(String::from).into();
        for _ in 0..100_000 {
            let value = f64::from(random.between(-1.0, 1.0)) * 10f64.powi(random.below(14) as i32 - 4);
            tokens.push(format!("{value:.*}", random.below(12)));
        }
        let (floats, _) = scanned::<f32>(&tokens.join(" "));
        assert_eq!(floats.len(), tokens.len());
        for (float, token) in floats.iter().zip(&tokens) {
            assert_eq!(float.to_bits(), token.parse::<f32>().unwrap().to_bits(), "{token}");
        }
    }

    #[test]
    fn a_scan_stops_at_the_first_token_of_another_kind() {
        assert_eq!(scanned::<i32>("1 -20\n16777217] 4"), (vec![1, -20, 16_777_217], 14));
        assert_eq!(scanned::<i32>("1 2.5 3"), (vec![1], 2));
        assert_eq!(scanned::<i32>("1 -0"), (vec![1], 2));
        assert_eq!(scanned::<i32>("-2147483648 2147483647 2147483648"), (vec![i32::MIN, i32::MAX], 23));
        assert_eq!(scanned::<i32>(&"7 ".repeat(500)), (vec![7; 500], 1000));
        for damaged in
            ["nan", "-inf", "-", ".", "1.2.3", "1x", "1.23456789.1", "1-2", "1-2345678", "--1", "-.", "[3"]
        {
            assert_eq!(scanned::<f32>(&format!("1 {damaged} 2")), (vec![1.0], 2));
        }
    }
}
