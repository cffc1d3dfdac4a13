//! TIFF pictures and maps. A mip-map has one directory for each level, and Pixar's tags in the first.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use glam::Mat4;
use tiff::ColorType;
use tiff::decoder::{self, DecodingResult, Limits};
use tiff::tags::Tag;

use super::{Chunks, Contents, LevelShape};
use crate::error::Cause;
use crate::picture::{Picture, Values};
use crate::{MapKind, View, tags};

type Decoder = decoder::Decoder<BufReader<File>>;

const MAX_LEVELS: usize = 24;

fn open(path: &Path) -> Result<Decoder, Cause> {
    // Some programs write a whole picture as one strip.
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (1 << 30, 1 << 30);
    Ok(Decoder::new(BufReader::new(File::open(path)?))?.with_limits(limits))
}

pub fn contents(path: &Path) -> Result<Contents, Cause> {
    let mut decoder = open(path)?;
    let (channels, kind, view) = (channels(&mut decoder)?, kind(&mut decoder), view(&mut decoder));
    let extra = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).ok().flatten();
    let has_straight_alpha = extra.is_some_and(|meanings| meanings.contains(&tags::STRAIGHT_ALPHA));
    let mut levels = vec![shape(&mut decoder)?];
    while decoder.more_images() && levels.len() < MAX_LEVELS {
        decoder.next_image()?;
        let level = shape(&mut decoder)?;
        if !level.follows(&levels[levels.len() - 1]) {
            break;
        }
        levels.push(level);
    }
    Ok(Contents { levels, channels, kind, view, has_straight_alpha })
}

fn shape(decoder: &mut Decoder) -> Result<LevelShape, Cause> {
    let (size, chunk) = (decoder.dimensions()?, decoder.chunk_dimensions());
    // A single strip may claim any number of rows.
    let rows =
        if decoder.get_chunk_type() == decoder::ChunkType::Strip { chunk.1.min(size.1) } else { chunk.1 };
    Ok(LevelShape { size: size.into(), chunk: [chunk.0, rows] })
}

fn channels(decoder: &mut Decoder) -> Result<usize, Cause> {
    match decoder.colortype()? {
        ColorType::Gray(8 | 16 | 32 | 64) => Ok(1),
        ColorType::GrayA(8 | 16 | 32 | 64) => Ok(2),
        ColorType::RGB(8 | 16 | 32 | 64) => Ok(3),
        ColorType::RGBA(8 | 16 | 32 | 64) => Ok(4),
        ColorType::Multiband { bit_depth: 8 | 16 | 32 | 64, num_samples } => Ok(num_samples.into()),
        other => Err(format!("its pixels are {other:?}, not grey or RGB of 8 bits or more").into()),
    }
}

fn kind(decoder: &mut Decoder) -> MapKind {
    match decoder.get_tag_ascii_string(tags::TEXTURE_FORMAT).as_deref() {
        Ok(tags::LAT_LONG) => MapKind::LatLong,
        Ok(tags::SHADOW) => MapKind::Shadow,
        Ok(tags::CUBE) => {
            let cotangent =
                decoder.get_tag_f32(tags::FOV_COTANGENT).ok().filter(|cotangent| *cotangent > 0.0);
            MapKind::Cube { fov: 2.0 * cotangent.unwrap_or(1.0).recip().atan().to_degrees() }
        }
        _ => {
            let modes = decoder.get_tag_ascii_string(tags::WRAP_MODES).unwrap_or_default();
            MapKind::with_wrap_modes(&modes)
        }
    }
}

fn view(decoder: &mut Decoder) -> Option<View> {
    let mut matrix = |tag| Some(Mat4::from_cols_array(&decoder.get_tag_f32_vec(tag).ok()?.try_into().ok()?));
    Some(View {
        world_to_camera: matrix(tags::WORLD_TO_CAMERA)?,
        world_to_screen: matrix(tags::WORLD_TO_SCREEN)?,
    })
}

struct Level {
    decoder: Decoder,
    shape: LevelShape,
    channels: usize,
    /// Whether each channel has chunks of its own.
    is_planar: bool,
}

pub fn open_level(path: &Path, level: usize, shape: LevelShape) -> Result<Box<dyn Chunks>, Cause> {
    let mut decoder = open(path)?;
    for _ in 0..level {
        decoder.next_image()?;
    }
    let is_planar = decoder.find_tag_unsigned::<u16>(Tag::PlanarConfiguration)? == Some(2);
    Ok(Box::new(Level { channels: channels(&mut decoder)?, decoder, shape, is_planar }))
}

impl Level {
    fn values(&mut self, place: [u32; 2], plane: usize) -> Result<Values, Cause> {
        let index = plane as u64 * self.shape.chunk_count() + self.shape.chunk_index(place);
        fn floats<T>(values: Vec<T>, convert: impl Fn(T) -> f32) -> Values {
            Values::F32(values.into_iter().map(convert).collect())
        }
        Ok(match self.decoder.read_chunk(index.try_into()?)? {
            DecodingResult::U8(values) => Values::U8(values),
            DecodingResult::U16(values) => Values::U16(values),
            DecodingResult::F32(values) => Values::F32(values),
            DecodingResult::F16(values) => floats(values, f32::from),
            DecodingResult::F64(values) => floats(values, |value| value as f32),
            DecodingResult::U32(values) => floats(values, |value| value as f32 / u32::MAX as f32),
            DecodingResult::I8(values) => floats(values, |value| f32::from(value) / f32::from(i8::MAX)),
            DecodingResult::I16(values) => floats(values, |value| f32::from(value) / f32::from(i16::MAX)),
            DecodingResult::I32(values) => floats(values, |value| value as f32 / i32::MAX as f32),
            DecodingResult::U64(_) | DecodingResult::I64(_) => return Err("it holds 64-bit integers".into()),
        })
    }
}

impl Chunks for Level {
    fn read(&mut self, place: [u32; 2]) -> Result<Picture, Cause> {
        let (size, channels) = (self.shape.chunk_size(place), self.channels);
        let first = self.values(place, 0)?;
        if !self.is_planar {
            return Ok(Picture::new(size, channels, first));
        }
        let mut planes = vec![Picture::new(size, 1, first)];
        for plane in 1..channels {
            planes.push(Picture::new(size, 1, self.values(place, plane)?));
        }
        Ok(Picture::interleave(&planes))
    }
}
