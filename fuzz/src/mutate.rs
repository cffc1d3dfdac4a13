//! Mutations that know words, numbers and lines, and so leave most of a text parseable.

use std::ops::Range;

use tomales_math::hash::Stream;

const NUMBERS: [&str; 18] = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "0.5",
    "255",
    "65536",
    "16777217",
    "2147483647",
    "4294967295",
    "1e10",
    "1e38",
    "-1e38",
    "1e39",
    "1e-20",
    "1e-45",
    "1e308",
];
const WORDS_OF_FOUR_BYTES: [u32; 8] =
    [0, 1, u32::MAX, 0x7fff_ffff, 0x8000_0000, 0x7f80_0000, 0x7fc0_0000, 0x7f7f_ffff];

/// `donor` is a seed, which serves as the dictionary.
pub fn text(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Stream) {
    let at = random.below(bytes.len());
    let (place, new): (_, &[u8]) = match random.below(10) {
        0..3 => (pick(bytes, is_number, random), NUMBERS[random.below(NUMBERS.len())].as_bytes()),
        3 | 4 => (pick(bytes, is_word, random), &donor[pick(donor, is_word, random)]),
        5 | 6 => {
            let end = pick(bytes, is_line, random).end;
            (end..end, &[b"\n", &donor[pick(donor, is_line, random)]].concat())
        }
        7 => (pick(bytes, is_line, random), &[]),
        8 => (at..bytes.len().min(at + 1), &[random.bits() as u8]),
        _ => {
            let word = WORDS_OF_FOUR_BYTES[random.below(WORDS_OF_FOUR_BYTES.len())];
            (at..bytes.len().min(at + 4), &[word.to_le_bytes(), word.to_be_bytes()][random.below(2)])
        }
    };
    bytes.splice(place, new.iter().copied());
}

fn is_number(byte: u8) -> bool {
    byte.is_ascii_digit() || byte == b'.'
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn is_line(byte: u8) -> bool {
    byte != b'\n'
}

/// One of the runs of bytes that `belong`.
fn pick(bytes: &[u8], belongs: fn(u8) -> bool, random: &mut Stream) -> Range<usize> {
    let is_start = |&at: &usize| belongs(bytes[at]) && (at == 0 || !belongs(bytes[at - 1]));
    let mut starts = (0..bytes.len()).filter(is_start);
    let start = starts.nth(random.below(starts.clone().count())).unwrap_or(0);
    start..start + bytes[start..].iter().take_while(|&&byte| belongs(byte)).count()
}
