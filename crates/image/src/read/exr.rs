//! The first part of an OpenEXR file: scan lines, tiles or a tiled mip-map.

use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};
use std::path::Path;

use exr::block::UncompressedBlock;
use exr::block::chunk::Chunk;
use exr::io::Data;
use exr::meta::attribute::{AttributeValue, EnvironmentMap, LevelMode, SampleType, Text};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData, mip_map_levels};
use exr::prelude::{Vec2, f16};
use glam::Mat4;
use tomales_math::Rect;

use super::{Chunks, Contents, LevelShape};
use crate::error::Cause;
use crate::picture::{Picture, Values};
use crate::{MapKind, View};

/// The file is left at its table of chunks.
fn open(path: &Path) -> Result<(BufReader<File>, MetaData), Cause> {
    let mut file = BufReader::new(File::open(path)?);
    let meta = MetaData::read_from_buffered(&mut file, false)?;
    MetaData::validate(&meta.headers, false)?;
    let is_flat = |header: &Header| {
        !header.deep && header.channels.list.iter().all(|channel| channel.sampling == Vec2(1, 1))
    };
    if !meta.headers.first().is_some_and(is_flat) {
        return Err("it holds deep or subsampled pixels".into());
    }
    Ok((file, meta))
}

pub fn contents(path: &Path) -> Result<Contents, Cause> {
    let header = &open(path)?.1.headers[0];
    let wrap_modes = header.own_attributes.wrap_mode_name.as_ref().map(Text::to_string);
    let kind = match header.own_attributes.environment_map {
        Some(EnvironmentMap::LatitudeLongitude) => MapKind::LatLong,
        Some(EnvironmentMap::Cube) => return Err("OpenEXR's own cube layout is not supported".into()),
        None => MapKind::with_wrap_modes(&wrap_modes.unwrap_or_default()),
    };
    Ok(Contents { kind, view: view(header), ..Contents::new(levels(header), header.channels.list.len()) })
}

pub fn shape(header: &Header, size: Vec2<usize>) -> LevelShape {
    let pair = |Vec2(x, y): Vec2<usize>| [x, y].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    LevelShape { size: pair(size), chunk: pair(header.max_block_pixel_size()) }
}

fn levels(header: &Header) -> Vec<LevelShape> {
    match header.blocks {
        BlockDescription::Tiles(tiles) if tiles.level_mode == LevelMode::MipMap => {
            mip_map_levels(tiles.rounding_mode, header.layer_size)
                .map(|(_, size)| shape(header, size))
                .collect()
        }
        _ => vec![shape(header, header.layer_size)],
    }
}

pub fn view(header: &Header) -> Option<View> {
    let attributes = &header.own_attributes;
    let world_to_screen = match attributes.other.get(&Text::from("worldtoscreen")) {
        Some(AttributeValue::Matrix4x4(matrix)) => Mat4::from_cols_array(matrix),
        _ => View::SCREEN_TO_NDC.inverse() * Mat4::from_cols_array(&attributes.world_to_normalized_device?),
    };
    let (data, frame) = (header.data_window(), header.shared_attributes.display_window);
    let (start, end) = (data.position - frame.position, data.end() - frame.position);
    let window = Rect { left: start.x(), top: start.y(), right: end.x(), bottom: end.y() };
    let view = View { world_to_camera: Mat4::from_cols_array(&attributes.world_to_camera?), world_to_screen };
    Some(view.cropped(window, [frame.size.width() as u32, frame.size.height() as u32]))
}

struct Level {
    file: BufReader<File>,
    meta: MetaData,
    shape: LevelShape,
    /// Where this level's part of the table of chunks begins.
    table: u64,
    /// For each of the file's channels, its place among ours: R, G, B and A come first.
    places: Vec<usize>,
}

fn rank(channel: &str) -> usize {
    ["R", "G", "B", "Y", "A"].iter().position(|&name| name == channel).unwrap_or(usize::MAX)
}

/// The names of the channels, in the order in which they are read.
pub fn channels(header: &Header) -> Vec<String> {
    let mut names: Vec<String> =
        header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    names.sort_by_key(|name| rank(name));
    names
}

pub fn open_level(path: &Path, level: usize, shape: LevelShape) -> Result<Box<dyn Chunks>, Cause> {
    let (mut file, meta) = open(path)?;
    let table = file.stream_position()?
        + 8 * levels(&meta.headers[0]).iter().take(level).map(LevelShape::chunk_count).sum::<u64>();
    let channels = &meta.headers[0].channels.list;
    let rank = |channel: usize| (rank(&channels[channel].name.to_string()), channel);
    let place = |channel| (0..channels.len()).filter(|&other| rank(other) < rank(channel)).count();
    let places = (0..channels.len()).map(place).collect();
    Ok(Box::new(Level { file, meta, shape, table, places }))
}

impl Chunks for Level {
    fn read(&mut self, place: [u32; 2]) -> Result<Picture, Cause> {
        self.file.seek(SeekFrom::Start(self.table + 8 * self.shape.chunk_index(place)))?;
        let position = u64::read_le(&mut self.file)?;
        self.file.seek(SeekFrom::Start(position))?;
        let block =
            UncompressedBlock::decompress_chunk(Chunk::read(&mut self.file, &self.meta)?, &self.meta, false)?;
        let (Vec2(width, height), list) = (block.index.pixel_size, &self.meta.headers[0].channels);
        if block.index.layer != 0 || block.data.len() != width * height * list.bytes_per_pixel {
            return Err("a chunk is damaged".into());
        }
        let channels = self.places.len();
        let mut values = vec![0.0; width * height * channels];
        for line in block.lines(list) {
            let row = line.location.position.y() - block.index.pixel_position.y();
            let start = row * width * channels + self.places[line.location.channel];
            let targets = values[start..].iter_mut().step_by(channels);
            let bytes = line.value;
            match list.list[line.location.channel].sample_type {
                SampleType::F16 => decode(targets, bytes, |bytes| f16::from_ne_bytes(bytes).into()),
                SampleType::F32 => decode(targets, bytes, f32::from_ne_bytes),
                SampleType::U32 => decode(targets, bytes, |bytes| u32::from_ne_bytes(bytes) as f32),
            }
        }
        Ok(Picture::new([width as u32, height as u32], channels, Values::F32(values)))
    }
}

fn decode<'a, const N: usize>(
    targets: impl Iterator<Item = &'a mut f32>,
    bytes: &[u8],
    value: impl Fn([u8; N]) -> f32,
) {
    targets.zip(bytes.as_chunks::<N>().0).for_each(|(target, &bytes)| *target = value(bytes));
}
