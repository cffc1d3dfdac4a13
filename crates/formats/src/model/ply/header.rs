//! The header of a PLY file, and reading the rows that it declares into columns of numbers.

use crate::stream::{Fallible, Stream, take_number, words};

/// Rows are read this many at a time.
const BATCH: usize = 2048;
const MOST_PROPERTIES: usize = 1024;

pub struct Header {
    encoding: Encoding,
    pub elements: Vec<Element>,
    /// What a `TextureFile` comment names.
    pub textures: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Text,
    Little,
    Big,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Property {
    pub name: String,
    pub kind: Scalar,
    /// The type of its length, if it is a list.
    length: Option<Scalar>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

/// One property in a batch of rows.
#[derive(Clone, Default)]
pub struct Column {
    pub values: Vec<f64>,
    /// The length of each row's list.
    pub lengths: Vec<u32>,
}

impl Scalar {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// Appends the number at `offset` in each record of `stride` bytes.
    #[inline]
    fn decode(self, records: &[u8], [offset, stride]: [usize; 2], encoding: Encoding, values: &mut Vec<f64>) {
        macro_rules! each {
            ($type:ty) => {
                values.extend(records.chunks_exact(stride).map(|record| {
                    let bytes = record[offset..].first_chunk().copied().unwrap_or_default();
                    let is_big = encoding == Encoding::Big;
                    f64::from(if is_big {
                        <$type>::from_be_bytes(bytes)
                    } else {
                        <$type>::from_le_bytes(bytes)
                    })
                }))
            };
        }
        match self {
            Self::I8 => each!(i8),
            Self::U8 => each!(u8),
            Self::I16 => each!(i16),
            Self::U16 => each!(u16),
            Self::I32 => each!(i32),
            Self::U32 => each!(u32),
            Self::F32 => each!(f32),
            Self::F64 => each!(f64),
        }
    }
}

impl Header {
    pub fn read(stream: &mut Stream) -> Fallible<Self> {
        if !stream.advance()? || !stream.line().trim_ascii().eq_ignore_ascii_case(b"ply") {
            return Err(stream.error("a PLY file begins with the line `ply`"));
        }
        let mut header = Self { encoding: Encoding::Text, elements: Vec::new(), textures: Vec::new() };
        while stream.line().trim_ascii() != b"end_header" {
            if !stream.advance()? {
                return Err(stream.error("it has no `end_header`"));
            }
            header.add(&String::from_utf8_lossy(stream.line())).map_err(|cause| stream.line_error(cause))?;
        }
        let least = |element: &Element| {
            let size = |property: &Property| match header.encoding {
                Encoding::Text => 2,
                _ => property.length.unwrap_or(property.kind).size() as u128,
            };
            element.count as u128 * element.properties.iter().map(size).sum::<u128>()
        };
        // The last line of text need not end.
        let needed = header.elements.iter().map(least).sum::<u128>();
        match stream.remaining() {
            Some(left) if needed > u128::from(left) + u128::from(header.encoding == Encoding::Text) => {
                Err(stream
                    .cut_off()
                    .with_note(format!("the header needs {needed} bytes or more, and {left} follow it")))
            }
            _ => Ok(header),
        }
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        let scalar = |name: &str| Scalar::named(name).ok_or_else(|| format!("unknown type `{name}`"));
        let (kind, length, name) = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["property", "list", length, kind, name] => (scalar(kind)?, Some(scalar(length)?), name),
            ["property", kind, name] => (scalar(kind)?, None, name),
            ref other => return self.add_other(other, line),
        };
        let element = self.elements.last_mut().ok_or("a property must follow an element")?;
        element.properties.push(Property { name: name.to_ascii_lowercase(), kind, length });
        if element.properties.len() > MOST_PROPERTIES {
            return Err(format!("an element has more than the limit of {MOST_PROPERTIES} properties"));
        }
        Ok(())
    }

    fn add_other(&mut self, words: &[&str], line: &str) -> Result<(), String> {
        match *words {
            ["format", "ascii", _] => self.encoding = Encoding::Text,
            ["format", "binary_little_endian", _] => self.encoding = Encoding::Little,
            ["format", "binary_big_endian", _] => self.encoding = Encoding::Big,
            ["element", name, count] => {
                let count: i32 = count.parse().ok().filter(|&count| count >= 0).ok_or_else(|| {
                    format!("an element's count must be a whole number up to the limit of {}", i32::MAX)
                })?;
                self.elements.push(Element {
                    name: name.into(),
                    count: count as usize,
                    properties: Vec::new(),
                });
            }
            ["comment", key @ "TextureFile", _, ..] => {
                self.textures.extend(line.split_once(key).map(|(_, name)| name.trim().into()));
            }
            [] | ["comment" | "obj_info", ..] | ["end_header"] => {}
            _ => return Err("this is not a line of a PLY header".into()),
        }
        Ok(())
    }

    /// Reads the rows of the next element, and hands them to `take` in batches.
    pub fn rows(
        &self,
        element: &Element,
        stream: &mut Stream,
        mut take: impl FnMut(&[Column]) -> Result<(), String>,
    ) -> Fallible<()> {
        let mut columns = vec![Column::default(); element.properties.len()];
        let has_lists = element.properties.iter().any(|property| property.length.is_some());
        let mut left = if columns.is_empty() { 0 } else { element.count };
        while left > 0 {
            let count = left.min(BATCH);
            for column in &mut columns {
                column.values.clear();
                column.lengths.clear();
            }
            match self.encoding {
                Encoding::Text => (0..count).try_for_each(|_| element.text_row(stream, &mut columns))?,
                encoding if has_lists => {
                    (0..count).try_for_each(|_| element.binary_row(stream, encoding, &mut columns))?
                }
                encoding => element.records(count, stream, encoding, &mut columns)?,
            }
            take(&columns).map_err(|cause| stream.error(cause))?;
            left -= count;
        }
        Ok(())
    }
}

impl Element {
    /// The place of the first of `names` that is here, as a list or not.
    pub fn find(&self, names: &[&str], is_list: bool) -> Option<usize> {
        let place = |name: &&str| {
            self.properties.iter().position(|found| found.name == *name && found.length.is_some() == is_list)
        };
        names.iter().find_map(place)
    }

    fn records(
        &self,
        count: usize,
        stream: &mut Stream,
        encoding: Encoding,
        columns: &mut [Column],
    ) -> Fallible<()> {
        let stride = self.properties.iter().map(|property| property.kind.size()).sum();
        let (records, mut offset) = (stream.take(count * stride)?, 0);
        for (property, column) in self.properties.iter().zip(columns) {
            property.kind.decode(records, [offset, stride], encoding, &mut column.values);
            offset += property.kind.size();
        }
        Ok(())
    }

    fn binary_row(&self, stream: &mut Stream, encoding: Encoding, columns: &mut [Column]) -> Fallible<()> {
        for (property, Column { values, lengths }) in self.properties.iter().zip(columns) {
            let mut length = 1;
            if let Some(kind) = property.length {
                kind.decode(stream.take(kind.size())?, [0, kind.size()], encoding, values);
                length = values.pop().unwrap_or_default() as u32;
                lengths.push(length);
            }
            let size = property.kind.size();
            property.kind.decode(stream.take(length as usize * size)?, [0, size], encoding, values);
        }
        Ok(())
    }

    fn text_row(&self, stream: &mut Stream, columns: &mut [Column]) -> Fallible<()> {
        loop {
            match stream.advance()? {
                false => return Err(stream.cut_off()),
                true if words(stream.line()).next().is_some() => break,
                true => {}
            }
        }
        let mut line = stream.line();
        for (property, Column { values, lengths }) in self.properties.iter().zip(columns) {
            let mut number = || {
                take_number(&mut line)
                    .ok_or_else(|| stream.line_error(format!("`{}` needs a number", property.name)))
            };
            let length = if property.length.is_some() { *lengths.push_mut(number()? as u32) } else { 1 };
            for _ in 0..length {
                values.push(number()?);
            }
        }
        match words(line).next() {
            Some(_) => {
                Err(stream
                    .line_error(format!("this `{}` has more values than the header declares", self.name)))
            }
            None => Ok(()),
        }
    }
}
