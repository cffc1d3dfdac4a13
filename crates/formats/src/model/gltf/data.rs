//! The container of a glTF model, its buffers, and the typed arrays in them.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD_INDIFFERENT as BASE64;
use serde_json::Value;
use tomales_image::Embedded;
use tomales_scene::search;

use super::{Outcome, item, list, whole};
use crate::model::material::{full_name, picture};
use crate::stream::CUT_OFF;

/// An accessor without a buffer view is all zeros, and the file holds nothing to check its count against.
/// So this is the most elements in all of those together.
const MOST_ZEROS: usize = 1 << 24;

pub struct Data {
    file: Vec<u8>,
    path: PathBuf,
    buffers: Vec<Buffer>,
    zeros: Cell<usize>,
}

/// Bytes, and where they are stored.
struct Buffer {
    /// `None` if they are part of the model's own file.
    own: Option<Vec<u8>>,
    place: Embedded,
}

impl Data {
    pub fn open(file: Vec<u8>, path: PathBuf) -> Outcome<(Value, Self)> {
        let word = |offset: usize| Some(u32::from_le_bytes(*file.get(offset..)?.first_chunk()?) as usize);
        let chunk = |offset: usize| {
            let range = word(offset).map(|length| offset + 8..offset + 8 + length);
            range.filter(|range| range.end <= file.len()).ok_or(CUT_OFF)
        };
        let is_binary = file.starts_with(b"glTF");
        if is_binary && word(4) != Some(2) {
            return Err("only version 2 of glTF is supported".into());
        }
        let text = if is_binary { chunk(12)? } else { 0..file.len() };
        let json = String::from_utf8_lossy(&file[text.clone()]);
        let root: Value =
            serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|cause| cause.to_string())?;
        if !root["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
            return Err("only version 2 of glTF is supported".into());
        }
        // Chunks of any other type are to be passed over.
        let has_binary = is_binary && file.get(text.end + 4..text.end + 8) == Some(b"BIN\0");
        let binary = has_binary.then(|| chunk(text.end)).transpose()?;
        let mut data = Self { file, path, buffers: Vec::new(), zeros: Cell::new(0) };
        for buffer in list(&root["buffers"]) {
            let buffer = match (buffer["uri"].as_str(), &binary) {
                (Some(uri), _) => data.load(uri)?,
                (None, range) => {
                    let range = range.clone().unwrap_or_default();
                    let (file, offset, length) = (data.path.clone(), range.start as u64, range.len() as u64);
                    Buffer { own: None, place: Embedded { file, offset, length, text: None } }
                }
            };
            data.buffers.push(buffer);
        }
        Ok((root, data))
    }

    fn load(&self, uri: &str) -> Outcome<Buffer> {
        let (bytes, file, text) = if let Some(inline) = uri.strip_prefix("data:") {
            let letters = inline.split_once(";base64,").ok_or("a `data:` address must be in Base64")?.1;
            let bytes =
                BASE64.decode(letters).map_err(|cause| format!("a `data:` address is damaged: {cause}"))?;
            // Where JSON has escaped some letters they are not found, and neither are pictures among them.
            let text = memchr::memmem::find(&self.file, letters.as_bytes()).unwrap_or(self.file.len());
            (bytes, self.path.clone(), Some(text as u64))
        } else {
            let folders = [self.folder().into()];
            let path = search::find("buffer", &unescaped(uri), &folders).map_err(|error| error.message)?;
            (std::fs::read(&path).map_err(|cause| format!("`{uri}`: {cause}"))?, path, None)
        };
        Ok(Buffer { place: Embedded { file, offset: 0, length: bytes.len() as u64, text }, own: Some(bytes) })
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The name that the texture system finds an image by.
    pub fn image(&self, root: &Value, image: &Value) -> Outcome<String> {
        let place = match image["uri"].as_str() {
            Some(uri) if uri.starts_with("data:") => self.load(uri)?.place,
            Some(uri) => return Ok(picture(&unescaped(uri), Some(self.folder()))),
            None => self.view(item(root, "bufferViews", &image["bufferView"])?)?.1,
        };
        Ok(full_name(&place.name()))
    }

    fn view(&self, view: &Value) -> Outcome<(&[u8], Embedded)> {
        let buffer = whole(&view["buffer"]).and_then(|index| self.buffers.get(index));
        let Buffer { own, place } = buffer.ok_or("a buffer view has no buffer")?;
        let bytes =
            own.as_deref().unwrap_or_else(|| &self.file[place.offset as usize..][..place.length as usize]);
        let [offset, length] = ["byteOffset", "byteLength"].map(|name| whole(&view[name]).unwrap_or(0));
        let bytes = bytes.get(offset..offset + length).ok_or("a buffer holds less than its view declares")?;
        Ok((bytes, Embedded { offset: place.offset + offset as u64, length: length as u64, ..place.clone() }))
    }

    /// The numbers of an accessor, each through `convert`, and how many make an element.
    pub fn array<T: Copy>(
        &self,
        root: &Value,
        index: &Value,
        convert: fn(f64) -> T,
    ) -> Outcome<(Vec<T>, usize)> {
        let accessor = item(root, "accessors", index)?;
        let width = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|&name| accessor["type"] == name);
        let width = 1 + width.ok_or("an accessor of a mesh must hold scalars or vectors")?;
        let count = whole(&accessor["count"]).ok_or("an accessor has no count")?;
        let mut numbers = match accessor.get("bufferView") {
            Some(_) => self.numbers(root, accessor, accessor, [count, width], convert)?,
            None if self.zeros.get() + count <= MOST_ZEROS => {
                self.zeros.update(|zeros| zeros + count);
                vec![convert(0.0); count * width]
            }
            None => {
                return Err(format!("its accessors without data are longer than the limit of {MOST_ZEROS}"));
            }
        };
        if let Some(sparse) = accessor.get("sparse") {
            let (count, indices) = (whole(&sparse["count"]).unwrap_or(0), &sparse["indices"]);
            let places = self.numbers(root, indices, indices, [count, 1], |place| place as usize)?;
            let values = self.numbers(root, &sparse["values"], accessor, [count, width], convert)?;
            for (place, value) in places.into_iter().zip(values.chunks_exact(width)) {
                let element =
                    numbers.chunks_exact_mut(width).nth(place).ok_or("a sparse index is out of range")?;
                element.copy_from_slice(value);
            }
        }
        Ok((numbers, width))
    }

    /// `place` says where the numbers are, and `kind` what they are.
    fn numbers<T>(
        &self,
        root: &Value,
        place: &Value,
        kind: &Value,
        [count, width]: [usize; 2],
        convert: fn(f64) -> T,
    ) -> Outcome<Vec<T>> {
        type Decode = fn(&[u8]) -> f64;
        let (size, one, decode): (usize, f64, Decode) = match whole(&kind["componentType"]) {
            Some(5120) => (1, 127.0, |bytes| (bytes[0] as i8).into()),
            Some(5121) => (1, 255.0, |bytes| bytes[0].into()),
            Some(5122) => (2, 32767.0, |bytes| i16::from_le_bytes([bytes[0], bytes[1]]).into()),
            Some(5123) => (2, 65535.0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]).into()),
            Some(5125) => {
                (4, 1.0, |bytes| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into())
            }
            Some(5126) => {
                (4, 1.0, |bytes| f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into())
            }
            _ => return Err("an accessor has an unknown `componentType`".into()),
        };
        let view = item(root, "bufferViews", &place["bufferView"])?;
        let bytes = self.view(view)?.0.get(whole(&place["byteOffset"]).unwrap_or(0)..).unwrap_or_default();
        let stride = whole(&view["byteStride"]).unwrap_or(0).max(size * width);
        if count > 0 && (count - 1).saturating_mul(stride).saturating_add(size * width) > bytes.len() {
            return Err("a buffer view holds less than its accessor declares".into());
        }
        let (unit, least) =
            if kind["normalized"] == true { (1.0 / one, -1.0) } else { (1.0, f64::NEG_INFINITY) };
        let mut numbers = Vec::with_capacity(count * width);
        for element in bytes.chunks(stride).take(count) {
            numbers.extend(
                element[..size * width]
                    .chunks_exact(size)
                    .map(|bytes| convert((decode(bytes) * unit).clamp(least, f64::INFINITY))),
            );
        }
        Ok(numbers)
    }
}

/// Undoes the percent-encoding of an address.
fn unescaped(uri: &str) -> String {
    let mut pieces = uri.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
