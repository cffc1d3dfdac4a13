//! Deep shadow maps, as OpenEXR files of uncompressed deep tiles.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use exr::math::{RoundingMode, Vec2};
use exr::meta::attribute::{self, AttributeValue, BlockType, LevelMode, LineOrder, Text, TileDescription};
use exr::meta::header::standard_names::BLOCK_TYPE;
use exr::meta::{BlockDescription, Requirements, magic_number};
use exr::prelude::Compression;
use tomales_math::Rect;

use crate::deep::{CHANNELS, MAX_STEPS, TILE_SIDE, samples};
use crate::error::Cause;
use crate::pending::PendingFile;
use crate::read::LevelShape;
use crate::{Error, Format, PictureSpec, SampleType, Step, View, WritePolicy};

/// A deep shadow map that appears under its name only when [`DeepWriter::finish`] succeeds.
pub struct DeepWriter {
    path: PathBuf,
    window: Rect,
    shape: LevelShape,
    table_position: u64,
    queue: Mutex<Queue>,
    pending: PendingFile,
}

struct Queue {
    file: File,
    /// The tiles that are begun but not written, and how many texels each still lacks.
    filling: BTreeMap<u64, (Vec<Vec<Step>>, usize)>,
    /// Where each written tile begins, and the next will.
    table: Vec<u64>,
}

impl DeepWriter {
    /// Starts a map of `window`, which is part of a frame of `resolution` pixels.
    pub fn create(
        path: &Path,
        resolution: [u32; 2],
        window: Rect,
        view: View,
        policy: &WritePolicy,
    ) -> Result<Self, Error> {
        let (mut file, pending) = policy.create(path)?;
        let shape =
            LevelShape { size: [window.width() as u32, window.height() as u32], chunk: [TILE_SIDE; 2] };
        let spec = PictureSpec {
            format: Format::Exr,
            resolution,
            window,
            pixel_aspect: 1.0,
            channels: CHANNELS.map(String::from).into(),
            sample: SampleType::F32,
            view: Some(view),
        };
        let mut head = head(&spec).map_err(|cause| Error::write(path, cause))?;
        let table_position = head.len() as u64;
        head.resize(head.len() + size_of::<u64>() * shape.chunk_count() as usize, 0);
        file.write_all(&head).map_err(|cause| Error::write(path, cause))?;
        let queue = Mutex::new(Queue { file, filling: BTreeMap::new(), table: vec![head.len() as u64] });
        Ok(Self { path: path.into(), window, shape, table_position, queue, pending })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes the texels of a part of the window, row by row. Each has its steps in order of depth.
    pub fn write(&self, pixels: Rect, texels: Vec<Vec<Step>>) -> Result<(), Error> {
        let queue = &mut *self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let places = pixels.rows().flat_map(|y| pixels.columns().map(move |x| (x, y)));
        for ((x, y), mut steps) in places.zip(texels) {
            let (x, y) = ((x - self.window.left) as u32, (y - self.window.top) as u32);
            let place = [x / TILE_SIDE, y / TILE_SIDE];
            let [width, height] = self.shape.chunk_size(place);
            let empty = || (vec![Vec::new(); (width * height) as usize], (width * height) as usize);
            let (tile, lacking) = queue.filling.entry(self.shape.chunk_index(place)).or_insert_with(empty);
            steps.truncate(MAX_STEPS);
            tile[(y % TILE_SIDE * width + x % TILE_SIDE) as usize] = steps;
            *lacking -= 1;
        }
        while let Some(first) = queue.filling.first_entry()
            && (*first.key(), first.get().1) == (queue.table.len() as u64 - 1, 0)
        {
            let (index, (tile, _)) = first.remove_entry();
            let across = self.shape.chunks()[0];
            let place = [index as u32 % across, index as u32 / across];
            let bytes = chunk(place, tile.chunks(self.shape.chunk_size(place)[0] as usize));
            queue.file.write_all(&bytes).map_err(|cause| Error::write(&self.path, cause))?;
            queue.table.push(queue.table[queue.table.len() - 1] + bytes.len() as u64);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        let Queue { mut file, mut table, .. } =
            self.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        let finish = || -> Result<(), Cause> {
            table.pop();
            if (table.len() as u64) < self.shape.chunk_count() {
                return Err("a tile was never finished".into());
            }
            file.seek(SeekFrom::Start(self.table_position))?;
            file.write_all(&table.iter().flat_map(|position| position.to_le_bytes()).collect::<Vec<_>>())?;
            Ok(self.pending.commit()?)
        };
        finish().map_err(|cause| Error::write(&self.path, cause))
    }
}

/// The `exr` library knows the parts of a deep file's head, but writes no such file.
fn head(spec: &PictureSpec) -> Result<Vec<u8>, Cause> {
    let tiles = BlockDescription::Tiles(TileDescription {
        tile_size: Vec2(TILE_SIDE as usize, TILE_SIDE as usize),
        level_mode: LevelMode::Singular,
        rounding_mode: RoundingMode::Down,
    });
    let mut header =
        super::exr::header(spec)?.with_encoding(Compression::Uncompressed, tiles, LineOrder::Increasing);
    (header.deep_data_version, header.max_samples_per_pixel) = (Some(1), Some(MAX_STEPS));
    header.own_attributes.layer_name = Some(Text::from("opacity"));
    let requirements = Requirements {
        file_format_version: 2,
        is_single_layer_and_tiled: false,
        has_long_names: false,
        has_deep_data: true,
        has_multiple_layers: false,
    };
    let mut head = Vec::new();
    magic_number::write(&mut head)?;
    requirements.write(&mut head)?;
    for (name, value) in header.all_named_attributes() {
        let value = if name == BLOCK_TYPE { AttributeValue::BlockType(BlockType::DeepTile) } else { value };
        attribute::write(name, &value, &mut head)?;
    }
    head.push(0);
    Ok(head)
}

/// A tile's place and level, three lengths, the running count of samples along each row, and then each
/// row's samples, one channel after another.
fn chunk<'a>([column, row]: [u32; 2], rows: impl Iterator<Item = &'a [Vec<Step>]>) -> Vec<u8> {
    let (mut counts, mut values) = (Vec::new(), Vec::new());
    for texels in rows {
        let mut line = Vec::new();
        for steps in texels {
            line.extend(samples(steps));
            counts.extend((line.len() as u32).to_le_bytes());
        }
        for channel in 0..CHANNELS.len() {
            values.extend(line.iter().flat_map(|sample| sample[channel].to_le_bytes()));
        }
    }
    // OpenEXR takes counts that are shorter than a whole tile's to be compressed.
    counts.resize(size_of::<u32>() * (TILE_SIDE * TILE_SIDE) as usize, 0);
    let place = [column, row, 0, 0].map(u32::to_le_bytes);
    let lengths = [counts.len(), values.len(), values.len()].map(|length| (length as u64).to_le_bytes());
    [place.as_flattened(), lengths.as_flattened(), &counts, &values].concat()
}
