//! Decimal numbers, and runs of them, which are nearly all the bytes of a large scene.
//!
//! A block's blanks give the start of every token in it at once, so the processor can work on several
//! numbers together, and each number is read eight digits at a time without branches (Lemire 2021,
//! "Number parsing at a gigabyte per second"). Every float is the nearest to its text.

use std::ops::Range;

use tomales_scene::ri::Value;

const BLOCK: usize = 64;
/// Enough for a sign, two runs of eight digits, a point and the byte after them.
const REACH: usize = 32;
const ONES: u64 = u64::MAX / 255;
const HIGH_BITS: u64 = 0x80 * ONES;
const POWERS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The value of a whole token, if it is a number. Floats that overflow become the largest there is.
pub fn parse(token: &[u8]) -> Option<Value> {
    let integer = str::from_utf8(token).ok()?.parse::<i32>().ok();
    match integer.filter(|&integer| integer != 0 || token[0] != b'-') {
        Some(integer) => Some(Value::Integer(integer)),
        None => general(token).filter(|parsed| parsed.1 == token.len()).map(|parsed| Value::Float(parsed.0)),
    }
}

fn general(text: &[u8]) -> Option<(f32, usize)> {
    let (value, length) = fast_float2::parse_partial::<f32, _>(text).ok()?;
    let spelt_out = text[length - 1].is_ascii_alphabetic();
    (!spelt_out).then_some((value.clamp(f32::MIN, f32::MAX), length))
}

pub trait Number: Copy + Send {
    /// The number at the start of `text` and its length, if it is of this type.
    fn read(text: &[u8]) -> Option<(Self, usize)>;
}

impl Number for i32 {
    #[inline(always)]
    fn read(text: &[u8]) -> Option<(Self, usize)> {
        let text: &[u8; REACH] = text.first_chunk()?;
        let sign = usize::from(text[0] == b'-');
        let (magnitude, count) = digits(text, sign);
        let value = if sign == 0 { magnitude as i32 } else { -(magnitude as i32) };
        // Minus zero is a float.
        (count > 0 && magnitude >= sign as u64).then_some((value, sign + count))
    }
}

impl Number for f32 {
    #[inline(always)]
    fn read(text: &[u8]) -> Option<(Self, usize)> {
        let near: &[u8; REACH] = text.first_chunk()?;
        let sign = usize::from(near[0] == b'-');
        let (whole, whole_count) = digits(near, sign);
        let point = usize::from(near[sign + whole_count] == b'.');
        let (fraction, fraction_count) = digits(near, sign + whole_count + point);
        let length = sign + whole_count + point + fraction_count;
        // Both sides are exact, so the quotient is the nearest double. Rounding that again can only
        // go wrong when it lies just between two floats.
        let scaled = (whole * POWERS[fraction_count] + fraction).cast_signed() as f64;
        let quotient = scaled / POWERS[fraction_count * point].cast_signed() as f64;
        let tie = quotient.to_bits() & 0x1fff_ffff == 0x1000_0000;
        if (1..=15).contains(&(whole_count + fraction_count)) & ends_number(near[length]) & !tie {
            Some((f32::from_bits((quotient as f32).to_bits() | (sign as u32) << 31), length))
        } else {
            general(text)
        }
    }
}

#[inline(always)]
fn ends_number(byte: u8) -> bool {
    (byte <= b' ') | (byte == b']')
}

/// The value and count of up to eight digits at `start`.
#[inline(always)]
fn digits(text: &[u8; REACH], start: usize) -> (u64, usize) {
    let word = text[start..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes)) ^ (0x30 * ONES);
    let not_digits = (word.wrapping_add(0x76 * ONES) | word) & HIGH_BITS;
    let count = not_digits.trailing_zeros() / 8;
    let word = word.unbounded_shl(64 - 8 * count);
    let pairs = (word.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(1 + (10_000 << 32)) >> 32, count as usize)
}

/// One bit for each byte that is not a blank.
#[inline(always)]
fn ink(block: &[u8]) -> u64 {
    block.as_chunks::<8>().0.iter().enumerate().fold(0, |mask, (index, bytes)| {
        let word = u64::from_le_bytes(*bytes);
        let above_blank = (((word & !HIGH_BITS) + 0x5f * ONES) | word) & HIGH_BITS;
        mask | (above_blank.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * index)
    })
}

/// Appends the numbers in `range` up to the first token that is something else, and returns where
/// that token starts. The range must end at a blank, and `text` must be padded beyond it.
pub fn scan<T: Number>(text: &[u8], range: Range<usize>, numbers: &mut Vec<T>) -> usize {
    let mut inside_token = 0;
    for block in range.clone().step_by(BLOCK) {
        let ink = ink(&text[block..][..BLOCK]) & !u64::MAX.unbounded_shl((range.end - block) as u32);
        let mut starts = ink & !(ink << 1 | inside_token);
        inside_token = ink >> 63;
        while starts != 0 {
            let start = block + starts.trailing_zeros() as usize;
            starts &= starts - 1;
            match T::read(&text[start..]) {
                Some((number, length)) if text[start + length] <= b' ' => numbers.push(number),
                Some((number, length)) if text[start + length] == b']' => {
                    numbers.push(number);
                    return start + length;
                }
                _ => return start,
            }
        }
    }
    range.end
}

#[cfg(test)]
mod tests {
    use tomales_math::hash::Stream;

    use super::*;

    fn scanned<T: Number>(text: &str) -> (Vec<T>, usize) {
        let mut numbers = Vec::new();
        let stop = scan(format!("{text}{:128}", "").as_bytes(), 0..text.len(), &mut numbers);
        (numbers, stop)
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
        for damaged in ["nan", "-inf", "-", ".", "1.2.3", "1x"] {
            assert_eq!(scanned::<f32>(&format!("1 {damaged} 2")), (vec![1.0], 2));
        }
    }
}
