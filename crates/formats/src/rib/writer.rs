//! Writes requests as RIB. Reading the result gives every number the same bits again.

use std::io::{self, Write};

use tomales_scene::ri::{Flow, Origin, Request, Sink, Value};

use super::binary::{self, Encoder};
use super::string;

const NUMBERS_IN_A_LINE: usize = 24;
const DEEPEST_INDENT: usize = 16;
const BUFFER_SIZE: usize = 64 << 10;
/// From here on, a float is written with an exponent and never as an integer.
const LARGE: f32 = 1e7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Text,
    Binary,
}

/// A sink that writes a RIB stream. It stops at the first error of the output, which `finish` returns.
pub struct RibWriter<W> {
    output: W,
    encoding: Encoding,
    encoder: Encoder,
    buffer: Vec<u8>,
    depth: usize,
    failure: Option<io::Error>,
}

impl<W: Write> RibWriter<W> {
    pub fn new(output: W, encoding: Encoding) -> Self {
        let buffer = b"##RenderMan RIB\nversion 3.03\n".to_vec();
        Self { output, encoding, encoder: Encoder::default(), buffer, depth: 0, failure: None }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.failure.map_or(Ok(()), Err)?;
        self.output.write_all(&self.buffer)?;
        self.output.flush()?;
        Ok(self.output)
    }

    /// Writes a comment or any other text between two requests, and flushes the output.
    pub fn verbatim(&mut self, text: &[u8]) -> io::Result<()> {
        self.buffer.extend_from_slice(text);
        self.output.write_all(&std::mem::take(&mut self.buffer))?;
        self.output.flush()
    }

    fn write(&mut self, request: Request) -> io::Result<()> {
        let kind = request.kind();
        let mut values = Vec::new();
        request.into_values(&mut values);
        match self.encoding {
            Encoding::Binary => {
                self.encoder.request(kind, &mut self.buffer);
                values.iter().for_each(|value| write_binary(value, &mut self.buffer));
            }
            Encoding::Text => {
                let name = kind.name();
                let is_branch = name.starts_with("Else");
                self.depth = self.depth.saturating_sub((is_branch || name.ends_with("End")).into());
                write!(self.buffer, "{:1$}{name}", "", 2 * self.depth.min(DEEPEST_INDENT))?;
                self.depth += usize::from(is_branch || name.ends_with("Begin"));
                for value in &values {
                    self.buffer.push(b' ');
                    write_text(value, &mut self.buffer)?;
                }
                self.buffer.push(b'\n');
            }
        }
        if self.buffer.len() >= BUFFER_SIZE {
            self.output.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }
}

impl<W: Write> Sink for RibWriter<W> {
    fn request(&mut self, request: Request, _: &dyn Origin) -> Flow {
        if self.failure.is_none() {
            self.failure = self.write(request).err();
        }
        if self.failure.is_some() { Flow::Break(()) } else { Flow::Continue(()) }
    }
}

/// Whole numbers go out as integers, as they do in text: other readers refuse a float for an integer.
fn write_binary(value: &Value, output: &mut Vec<u8>) {
    match value {
        Value::Integer(integer) => binary::write_integer(*integer, output),
        Value::Float(float) if is_whole(float) => binary::write_integer(*float as i32, output),
        Value::Float(float) => binary::write_float(*float, output),
        Value::String(text) => binary::write_string(text, output),
        Value::Integers(integers) => write_binary_integers(integers.iter().copied(), output),
        Value::Floats(floats) if floats.iter().all(is_whole) => {
            write_binary_integers(floats.iter().map(|&float| float as i32), output);
        }
        Value::Floats(floats) => binary::write_floats(floats, output),
        Value::Strings(texts) => {
            output.push(b'[');
            texts.iter().for_each(|text| binary::write_string(text, output));
            output.push(b']');
        }
    }
}

fn is_whole(float: &f32) -> bool {
    float.abs() < LARGE && (*float as i32 as f32).to_bits() == float.to_bits()
}

fn write_binary_integers(integers: impl Iterator<Item = i32>, output: &mut Vec<u8>) {
    output.push(b'[');
    integers.for_each(|integer| binary::write_integer(integer, output));
    output.push(b']');
}

fn write_text(value: &Value, output: &mut Vec<u8>) -> io::Result<()> {
    match value {
        Value::Integer(integer) => write_integer(integer, output),
        Value::Float(float) => write_float(float, output),
        Value::String(text) => write_string(text, output),
        Value::Integers(integers) => write_array(integers.iter(), write_integer, output),
        Value::Floats(floats) => write_array(floats.iter(), write_float, output),
        Value::Strings(texts) => write_array(texts.iter().map(String::as_str), write_string, output),
    }
}

fn write_array<T>(
    elements: impl Iterator<Item = T>,
    write: impl Fn(T, &mut Vec<u8>) -> io::Result<()>,
    output: &mut Vec<u8>,
) -> io::Result<()> {
    output.push(b'[');
    for (index, element) in elements.enumerate() {
        if index > 0 {
            output.push(if index.is_multiple_of(NUMBERS_IN_A_LINE) { b'\n' } else { b' ' });
        }
        write(element, output)?;
    }
    output.write_all(b"]")
}

fn write_integer(integer: &i32, output: &mut Vec<u8>) -> io::Result<()> {
    write!(output, "{integer}")
}

/// The fewest digits that read back as the same float.
fn write_float(float: &f32, output: &mut Vec<u8>) -> io::Result<()> {
    if *float == 0.0 || (1e-4..LARGE).contains(&float.abs()) {
        write!(output, "{float}")
    } else {
        write!(output, "{float:e}")
    }
}

fn write_string(text: &str, output: &mut Vec<u8>) -> io::Result<()> {
    string::write(text, output);
    Ok(())
}
