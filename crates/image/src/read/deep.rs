//! Deep shadow maps: OpenEXR's uncompressed deep tiles, and files that begin with `TOMDEEP1`.
//! `docs/textures.md` has both layouts.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use exr::meta::MetaData;
use exr::meta::attribute::SampleType;
use exr::prelude::Compression;
use glam::Mat4;

use super::{Chunks, Contents, LevelShape};
use crate::deep::{self, CHANNELS, TILE_SIDE};
use crate::error::Cause;
use crate::picture::Picture;
use crate::{MapKind, View};

pub const OWN_SIGNATURE: &[u8; 8] = b"TOMDEEP1";

type Reader = BufReader<File>;
type ReadTile = fn(&mut Reader, [u32; 2]) -> Result<Picture, Cause>;

pub struct DeepFile {
    file: Reader,
    shape: LevelShape,
    view: Option<View>,
    /// Where the table of the tiles' positions begins.
    table: u64,
    read_tile: ReadTile,
}

impl DeepFile {
    pub fn open(path: &Path) -> Result<Self, Cause> {
        let mut file = BufReader::new(File::open(path)?);
        let is_own = numbers(&mut file, OWN_SIGNATURE.len(), u8::from_le_bytes)? == OWN_SIGNATURE;
        let (size, view) = if is_own { own_head(&mut file)? } else { exr_head(&mut file)? };
        let (shape, table) = (LevelShape { size, chunk: [TILE_SIDE; 2] }, file.stream_position()?);
        Ok(Self { file, shape, view, table, read_tile: if is_own { own_tile } else { exr_tile } })
    }

    pub fn contents(&self) -> Contents {
        Contents { kind: MapKind::Shadow, view: self.view, ..Contents::new(vec![self.shape], 2) }
    }
}

impl Chunks for DeepFile {
    fn read(&mut self, place: [u32; 2]) -> Result<Picture, Cause> {
        self.file.seek(SeekFrom::Start(self.table + 8 * self.shape.chunk_index(place)))?;
        let position = numbers(&mut self.file, 1, u64::from_le_bytes)?[0];
        self.file.seek(SeekFrom::Start(position))?;
        (self.read_tile)(&mut self.file, self.shape.chunk_size(place))
    }
}

fn numbers<T, const N: usize>(
    file: &mut Reader,
    count: usize,
    decode: fn([u8; N]) -> T,
) -> Result<Vec<T>, Cause> {
    let mut bytes = vec![0; N * count];
    file.read_exact(&mut bytes)?;
    Ok(bytes.as_chunks::<N>().0.iter().map(|&bytes| decode(bytes)).collect())
}

fn exr_head(file: &mut Reader) -> Result<([u32; 2], Option<View>), Cause> {
    file.rewind()?;
    let meta = MetaData::read_from_buffered(file, false)?;
    let header = meta.headers.first().ok_or("it has no header")?;
    let (shape, channels) = (super::exr::shape(header, header.layer_size), &header.channels);
    let is_ours = header.compression == Compression::Uncompressed
        && header.blocks.has_tiles()
        && shape.chunk == [TILE_SIDE; 2]
        && channels.uniform_sample_type == Some(SampleType::F32)
        && channels.list.iter().map(|channel| channel.name.to_string()).eq(CHANNELS);
    if !is_ours {
        return Err("it holds deep pixels that are not those of a `deepshad` display".into());
    }
    Ok((shape.size, super::exr::view(header)))
}

fn exr_tile(file: &mut Reader, size: [u32; 2]) -> Result<Picture, Cause> {
    const DAMAGED: &str = "a tile is damaged";
    // The tile's place and level come first, and then the lengths of its counts and its samples.
    let counts_length = numbers(file, 5, u64::from_le_bytes)?[2];
    let [width, height] = size.map(|side| side as usize);
    let ends = numbers(file, width * height, u32::from_le_bytes)?;
    let padding = counts_length.checked_sub(size_of_val(&ends[..]) as u64).ok_or(DAMAGED)?;
    file.seek_relative(u16::try_from(padding).map_err(|_| DAMAGED)?.into())?;
    let (mut counts, mut steps) = (Vec::new(), Vec::new());
    for ends in ends.chunks(width) {
        let texels =
            || [&0].into_iter().chain(ends).zip(ends).map(|(&start, &end)| start as usize..end as usize);
        for texel in texels() {
            counts.push(u8::try_from(texel.end.wrapping_sub(texel.start)).map_err(|_| DAMAGED)?);
        }
        let total = ends[width - 1] as usize;
        let values = numbers(file, CHANNELS.len() * total, f32::from_le_bytes)?;
        let sample = |index: usize| std::array::from_fn(|channel| values[channel * total + index]);
        steps.extend(texels().flat_map(|texel| deep::steps(texel.map(sample))));
    }
    Ok(deep::tile(size, &counts, steps.as_flattened()))
}

fn own_head(file: &mut Reader) -> Result<([u32; 2], Option<View>), Cause> {
    let (size, matrices) = (numbers(file, 2, u32::from_le_bytes)?, numbers(file, 32, f32::from_le_bytes)?);
    let [world_to_camera, world_to_screen] = [0, 16].map(|start| Mat4::from_cols_slice(&matrices[start..]));
    Ok(([size[0], size[1]], Some(View { world_to_camera, world_to_screen })))
}

fn own_tile(file: &mut Reader, size: [u32; 2]) -> Result<Picture, Cause> {
    let counts = numbers(file, (size[0] * size[1]) as usize, u8::from_le_bytes)?;
    let total: usize = counts.iter().map(|&count| usize::from(count)).sum();
    Ok(deep::tile(size, &counts, &numbers(file, 4 * total, f32::from_le_bytes)?))
}
