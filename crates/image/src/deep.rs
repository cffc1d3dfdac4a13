//! Files of deep shadow maps (Lokovic and Veach 2000): for each texel, opacity as a function of depth.
//!
//! All numbers are little-endian.
//!
//! ```text
//! "TOMDEEP1", width and height (u32), world to camera and world to screen (16 f32 each, by columns)
//! where each tile of 32 by 32 texels begins, row by row, and where the last ends (u64)
//! each tile: every texel's number of steps, row by row (u8); then all the steps (4 f32 each)
//! ```

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use glam::Mat4;
use tomales_math::Rect;

use crate::error::Cause;
use crate::picture::{Picture, Values};
use crate::policy::PendingFile;
use crate::read::{Chunks, Contents, LevelShape};
use crate::{Error, MapKind, View, WritePolicy};

pub const SIGNATURE: &[u8; 8] = b"TOMDEEP1";
const HEAD_BYTES: u64 = 8 + 2 * 4 + 32 * 4;
const TILE_SIDE: u32 = 32;

/// A depth, and the red, green and blue opacity of all that lies no deeper.
pub type Step = [f32; 4];

/// A deep shadow map that appears under its name only when [`DeepWriter::finish`] succeeds.
pub struct DeepWriter {
    path: PathBuf,
    window: Rect,
    shape: LevelShape,
    queue: Mutex<Queue>,
    pending: PendingFile,
}

struct Queue {
    file: File,
    /// The tiles that are begun but not written, and how many texels each still lacks.
    filling: BTreeMap<usize, (Vec<Vec<Step>>, usize)>,
    /// Where each written tile begins, and the next will.
    table: Vec<u64>,
}

impl DeepWriter {
    /// The most steps in a texel.
    pub const MAX_STEPS: usize = u8::MAX as usize;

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
        let view = view.cropped(window, resolution);
        let mut head = SIGNATURE.to_vec();
        head.extend(shape.size.iter().flat_map(|side| side.to_le_bytes()));
        head.extend(
            [view.world_to_camera, view.world_to_screen]
                .iter()
                .flat_map(Mat4::to_cols_array)
                .flat_map(f32::to_le_bytes),
        );
        head.resize(head.len() + 8 * (tile_count(shape) + 1), 0);
        file.write_all(&head).map_err(|cause| Error::write(path, cause))?;
        let queue = Mutex::new(Queue { file, filling: BTreeMap::new(), table: vec![head.len() as u64] });
        Ok(Self { path: path.into(), window, shape, queue, pending })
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
            let (tile, lacking) = queue.filling.entry(tile_index(self.shape, place)).or_insert_with(empty);
            steps.truncate(Self::MAX_STEPS);
            tile[(y % TILE_SIDE * width + x % TILE_SIDE) as usize] = steps;
            *lacking -= 1;
        }
        while let Some(first) = queue.filling.first_entry()
            && (*first.key(), first.get().1) == (queue.table.len() - 1, 0)
        {
            let (tile, _) = first.remove();
            let mut bytes: Vec<u8> = tile.iter().map(|steps| steps.len() as u8).collect();
            bytes.extend(tile.iter().flatten().flatten().flat_map(|value| value.to_le_bytes()));
            queue.file.write_all(&bytes).map_err(|cause| Error::write(&self.path, cause))?;
            queue.table.push(queue.table[queue.table.len() - 1] + bytes.len() as u64);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        let Queue { mut file, table, .. } = self.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        let finish = || -> Result<(), Cause> {
            if table.len() <= tile_count(self.shape) {
                return Err("a tile was never finished".into());
            }
            file.seek(SeekFrom::Start(HEAD_BYTES))?;
            file.write_all(&table.iter().flat_map(|position| position.to_le_bytes()).collect::<Vec<_>>())?;
            Ok(self.pending.commit()?)
        };
        finish().map_err(|cause| Error::write(&self.path, cause))
    }
}

fn tile_index(shape: LevelShape, [column, row]: [u32; 2]) -> usize {
    row as usize * shape.chunks()[0] as usize + column as usize
}

fn tile_count(shape: LevelShape) -> usize {
    tile_index(shape, [0, shape.chunks()[1]])
}

fn numbers<T, const N: usize>(
    file: &mut File,
    count: usize,
    decode: fn([u8; N]) -> T,
) -> Result<Vec<T>, Cause> {
    let mut bytes = vec![0; N * count];
    file.read_exact(&mut bytes)?;
    Ok(bytes.as_chunks::<N>().0.iter().map(|&bytes| decode(bytes)).collect())
}

pub fn contents(path: &Path) -> Result<Contents, Cause> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(SIGNATURE.len() as u64))?;
    let (size, matrices) =
        (numbers(&mut file, 2, u32::from_le_bytes)?, numbers(&mut file, 32, f32::from_le_bytes)?);
    let [world_to_camera, world_to_screen] = [0, 16].map(|start| Mat4::from_cols_slice(&matrices[start..]));
    let levels = vec![LevelShape { size: [size[0], size[1]], chunk: [TILE_SIDE; 2] }];
    Ok(Contents {
        levels,
        channels: 2,
        kind: MapKind::Shadow,
        view: Some(View { world_to_camera, world_to_screen }),
    })
}

/// Gives a tile as a picture with the steps after its pixels. A pixel is the index of its first step's
/// first value and the index past its last.
struct DeepTiles {
    file: File,
    shape: LevelShape,
}

pub fn open_level(path: &Path, shape: LevelShape) -> Result<Box<dyn Chunks>, Cause> {
    Ok(Box::new(DeepTiles { file: File::open(path)?, shape }))
}

impl Chunks for DeepTiles {
    fn read(&mut self, place: [u32; 2]) -> Result<Picture, Cause> {
        let (file, size) = (&mut self.file, self.shape.chunk_size(place));
        file.seek(SeekFrom::Start(HEAD_BYTES + 8 * tile_index(self.shape, place) as u64))?;
        let position = numbers(file, 1, u64::from_le_bytes)?[0];
        file.seek(SeekFrom::Start(position))?;
        let counts = numbers(file, (size[0] * size[1]) as usize, u8::from_le_bytes)?;
        let (mut values, mut end) = (Vec::new(), 2 * counts.len());
        for count in counts {
            let start = end;
            end += 4 * usize::from(count);
            values.extend([start as f32, end as f32]);
        }
        let steps = numbers(file, end - values.len(), f32::from_le_bytes)?;
        Ok(Picture { size, channels: 2, values: Values::F32([values, steps].concat()) })
    }
}

/// The opacity in front of `depth`, at the pixel of a tile whose first value has `index`.
#[inline]
pub fn opacity(values: &[f32], index: usize, depth: f32) -> [f32; 3] {
    let steps: &[Step] = values[values[index] as usize..values[index + 1] as usize].as_chunks().0;
    let passed = steps.partition_point(|step| step[0] < depth);
    passed.checked_sub(1).map_or([0.0; 3], |last| [steps[last][1], steps[last][2], steps[last][3]])
}
