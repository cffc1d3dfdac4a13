//! The binary encoding of tokens (table C.1 of the specification), read and written.
//! All quantities have their most significant byte first.

use std::collections::HashMap;

use tomales_scene::ri::{RequestKind, Value};

use super::lexer::{Fault, LONGEST_ARRAY, Token, array_too_long};
use super::string::{self, LONGEST_STRING};
use super::window::Window;

pub const FIXED_POINT: u8 = 0o200;
const SHORT_STRING: u8 = 0o220;
const LONG_STRING: u8 = 0o240;
const FLOAT: u8 = 0o244;
const DOUBLE: u8 = 0o245;
const REQUEST: u8 = 0o246;
const RESERVED: u8 = 0o247;
const FLOAT_ARRAY: u8 = 0o310;
const DEFINE_REQUEST: u8 = 0o314;
const DEFINE_STRING: u8 = 0o315;
const DEFINED_STRING: u8 = 0o317;
const LAST: u8 = 0o320;

/// The requests and strings that a stream has given numbers to.
#[derive(Default)]
pub struct Decoder {
    requests: HashMap<u64, String>,
    strings: HashMap<u64, String>,
}

impl Decoder {
    /// Reads the token that `code` introduces. A definition gives none.
    pub fn token(&mut self, code: u8, window: &mut Window<'_>) -> Result<Option<Token>, Fault> {
        let value = match code {
            FIXED_POINT..SHORT_STRING => {
                let (width, fraction) = ((code & 3) + 1, (code >> 2) & 3);
                let unused = 64 - 8 * width;
                let signed = (unsigned(window, width)? << unused).cast_signed() >> unused;
                match fraction {
                    0 => Value::Integer(signed as i32),
                    _ => Value::Float(signed as f32 / (1 << (8 * fraction)) as f32),
                }
            }
            FLOAT => float(f32::from_bits(unsigned(window, 4)? as u32).into())?,
            DOUBLE => float(f64::from_bits(unsigned(window, 8)?))?,
            FLOAT_ARRAY..DEFINE_REQUEST => Value::Floats(floats(window, code - FLOAT_ARRAY + 1)?),
            REQUEST => {
                let name = self.requests.get(&unsigned(window, 1)?);
                let name = name.ok_or_else(|| Fault::new("a binary request is used before it is defined"))?;
                return Ok(Some(Token::named(name.as_bytes())));
            }
            DEFINE_REQUEST => {
                let (number, name) = self.definition(window, 1)?;
                self.requests.insert(number, name);
                return Ok(None);
            }
            DEFINE_STRING..DEFINED_STRING => {
                let (number, text) = self.definition(window, code - DEFINE_STRING + 1)?;
                self.strings.insert(number, text);
                return Ok(None);
            }
            RESERVED..FLOAT_ARRAY => return Err(stray()),
            _ => Value::String(self.string(code, window)?),
        };
        Ok(Some(Token::Value(value)))
    }

    fn definition(&self, window: &mut Window<'_>, width: u8) -> Result<(u64, String), Fault> {
        let number = unsigned(window, width)?;
        let code = std::iter::from_fn(|| window.next_byte()).find(|&byte| byte > b' ').ok_or_else(cut_off)?;
        Ok((number, self.string(code, window)?))
    }

    fn string(&self, code: u8, window: &mut Window<'_>) -> Result<String, Fault> {
        let length = match code {
            b'"' => return string::read(window),
            SHORT_STRING..LONG_STRING => usize::from(code - SHORT_STRING),
            LONG_STRING..FLOAT => unsigned(window, code - LONG_STRING + 1)? as usize,
            DEFINED_STRING..=LAST => {
                let text = self.strings.get(&unsigned(window, code - DEFINED_STRING + 1)?);
                return text
                    .cloned()
                    .ok_or_else(|| Fault::new("a binary string is used before it is defined"));
            }
            _ => return Err(stray()),
        };
        if length > LONGEST_STRING {
            return Err(string::too_long());
        }
        let bytes: Option<Vec<u8>> = (0..length).map(|_| window.next_byte()).collect();
        bytes.map(string::text).ok_or_else(cut_off)
    }
}

fn stray() -> Fault {
    Fault::new("this byte is neither text nor binary RIB")
        .with_note("RIB is ASCII outside strings and comments")
}

fn cut_off() -> Fault {
    Fault::new("the file ends inside a binary token")
}

fn unsigned(window: &mut Window<'_>, width: u8) -> Result<u64, Fault> {
    (0..width).try_fold(0, |value, _| Some(value << 8 | u64::from(window.next_byte()?))).ok_or_else(cut_off)
}

fn float(value: f64) -> Result<Value, Fault> {
    if !value.is_finite() {
        return Err(Fault::new(format!("`{value}` is not a number")));
    }
    Ok(Value::Float((value as f32).clamp(f32::MIN, f32::MAX)))
}

/// Appends the integers that `bytes` begin with, and returns how many bytes they took.
pub fn scan_integers(bytes: &[u8], integers: &mut Vec<i32>) -> usize {
    let mut taken = 0;
    while let Some(&[code, a, b, c, d]) = bytes[taken..].first_chunk()
        && code & !3 == FIXED_POINT
    {
        let width = usize::from(code & 3) + 1;
        integers.push(i32::from_be_bytes([a, b, c, d]) >> (32 - 8 * width));
        taken += 1 + width;
    }
    taken
}

/// Memory grows with the bytes that are really there, whatever length is declared.
fn floats(window: &mut Window<'_>, width: u8) -> Result<Vec<f32>, Fault> {
    let length = unsigned(window, width)? as usize;
    if length > LONGEST_ARRAY {
        return Err(array_too_long());
    }
    let mut values = Vec::new();
    while values.len() < length {
        if window.peek_at(3).is_none() {
            window.advance(window.rest().len());
            let found = values.len();
            return Err(Fault::new(format!(
                "an array declares {length} numbers, but the file ends after {found}"
            )));
        }
        let words = window.rest().as_chunks::<4>().0;
        let count = words.len().min(length - values.len());
        values.extend(words[..count].iter().map(|&word| f32::from_be_bytes(word)));
        window.advance(4 * count);
    }
    values.shrink_to_fit();
    values.iter().find(|value| !value.is_finite()).map(|&value| float(value.into())).transpose()?;
    Ok(values)
}

/// The requests that have been given numbers so far.
#[derive(Default)]
pub struct Encoder {
    defined: Vec<RequestKind>,
}

impl Encoder {
    pub fn request(&mut self, kind: RequestKind, output: &mut Vec<u8>) {
        if !self.defined.contains(&kind) {
            self.defined.push(kind);
            output.extend([DEFINE_REQUEST, kind as u8]);
            write_string(kind.name(), output);
        }
        output.extend([REQUEST, kind as u8]);
    }
}

/// A negative number takes all four bytes, since Aqsis does not extend the sign of fewer.
pub fn write_integer(value: i32, output: &mut Vec<u8>) {
    let width = ((32 - value.leading_zeros() as usize) / 8 + 1).min(4);
    output.push(FIXED_POINT + width as u8 - 1);
    output.extend(&value.to_be_bytes()[4 - width..]);
}

pub fn write_float(value: f32, output: &mut Vec<u8>) {
    output.push(FLOAT);
    output.extend(value.to_be_bytes());
}

pub fn write_floats(values: &[f32], output: &mut Vec<u8>) {
    write_length(FLOAT_ARRAY, values.len(), output);
    output.extend(values.iter().flat_map(|value| value.to_be_bytes()));
}

pub fn write_string(text: &str, output: &mut Vec<u8>) {
    match text.len() {
        length @ 0..16 => output.push(SHORT_STRING + length as u8),
        length => write_length(LONG_STRING, length, output),
    }
    output.extend(text.bytes());
}

fn write_length(code: u8, length: usize, output: &mut Vec<u8>) {
    let length = length as u32;
    let width = length.max(1).ilog2() as usize / 8 + 1;
    output.push(code + width as u8 - 1);
    output.extend(&length.to_be_bytes()[4 - width..]);
}
