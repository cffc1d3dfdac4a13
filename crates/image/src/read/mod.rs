//! Image files read chunk by chunk. A chunk is a tile, a strip, or the whole of a plain picture.

mod deep;
mod exr;
mod plain;
mod tiff;

use std::path::{Path, PathBuf};

use self::deep::DeepFile;
pub use self::deep::OWN_SIGNATURE;
pub use self::exr::channels as exr_channels;
use crate::error::Cause;
use crate::format::Signature;
use crate::picture::Picture;
use crate::{Embedded, Error, Format, MapKind, View};

/// The most texels along a side.
pub const MAX_SIDE: u32 = 1 << 20;
const MAX_CHANNELS: usize = 64;
/// The most values in a picture that is read whole.
const MAX_VALUES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub struct LevelShape {
    pub size: [u32; 2],
    /// Chunks at the right and bottom may be smaller.
    pub chunk: [u32; 2],
}

impl LevelShape {
    pub fn chunks(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.size[axis].div_ceil(self.chunk[axis]))
    }

    pub fn chunk_count(&self) -> u64 {
        self.chunk_index([0, self.chunks()[1]])
    }

    /// Chunks are counted row by row.
    pub fn chunk_index(&self, [column, row]: [u32; 2]) -> u64 {
        u64::from(row) * u64::from(self.chunks()[0]) + u64::from(column)
    }

    pub fn chunk_size(&self, place: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| self.chunk[axis].min(self.size[axis] - place[axis] * self.chunk[axis]))
    }

    /// Whether this can be the level of a mip-map that comes after `finer`.
    fn follows(&self, finer: &Self) -> bool {
        self.size != finer.size
            && [0, 1].iter().all(|&axis| self.size[axis].abs_diff(finer.size[axis] / 2) <= 2)
    }
}

/// What a file says of itself.
#[derive(Debug)]
pub struct Contents {
    pub levels: Vec<LevelShape>,
    pub channels: usize,
    pub kind: MapKind,
    pub view: Option<View>,
    /// Whether colours are not multiplied by alpha, if there is any.
    pub has_straight_alpha: bool,
}

impl Contents {
    /// Those of an ordinary picture.
    fn new(levels: Vec<LevelShape>, channels: usize) -> Self {
        Self { levels, channels, kind: MapKind::PICTURE, view: None, has_straight_alpha: false }
    }
}

/// Reads the chunks of one level.
pub trait Chunks: Send {
    fn read(&mut self, place: [u32; 2]) -> Result<Picture, Cause>;
}

#[derive(Debug)]
pub struct ImageFile {
    pub path: PathBuf,
    /// `None` for a kind of picture that is read but never written.
    signature: Option<Signature>,
    pub contents: Contents,
}

impl ImageFile {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let open = || -> Result<Self, Cause> {
            let signature = if Embedded::named(path).is_some() { None } else { Signature::of(path)? };
            let contents = match signature {
                Some(Signature::Picture(Format::Tiff)) => tiff::contents(path)?,
                Some(Signature::Picture(Format::Exr)) => exr::contents(path)?,
                Some(Signature::Picture(_)) | None => plain::contents(path)?,
                Some(Signature::DeepShadow) => DeepFile::open(path)?.contents(),
            };
            let mut sides = contents.levels.iter().flat_map(|level| [level.size, level.chunk]).flatten();
            if sides.any(|side| !(1..=MAX_SIDE).contains(&side)) {
                return Err(format!("it is outside the texture size limit of 1 to {MAX_SIDE} a side").into());
            }
            if !(1..=MAX_CHANNELS).contains(&contents.channels) {
                return Err(format!("it is outside the texture channel limit of 1 to {MAX_CHANNELS}").into());
            }
            Ok(Self { path: path.into(), signature, contents })
        };
        open().map_err(|cause| Error::read(path, cause))
    }

    pub fn is_deep(&self) -> bool {
        self.signature == Some(Signature::DeepShadow)
    }

    /// Fails unless the file holds ordinary pixels.
    pub fn require_flat(&self) -> Result<(), Error> {
        if self.is_deep() { Err(Error::Deep(self.path.clone())) } else { Ok(()) }
    }

    pub fn open_level(&self, level: usize) -> Result<Box<dyn Chunks>, Error> {
        let shape = self.contents.levels[level];
        match self.signature {
            Some(Signature::Picture(Format::Tiff)) => tiff::open_level(&self.path, level, shape),
            Some(Signature::Picture(Format::Exr)) => exr::open_level(&self.path, level, shape),
            Some(Signature::Picture(_)) | None => Ok(Box::new(plain::Plain(self.path.clone())) as _),
            Some(Signature::DeepShadow) => DeepFile::open(&self.path).map(|file| Box::new(file) as _),
        }
        .map_err(|cause| Error::read(&self.path, cause))
    }

    /// A chunk that is sure to have the size and channels that the contents promise.
    pub fn read_chunk(
        &self,
        chunks: &mut dyn Chunks,
        level: usize,
        place: [u32; 2],
    ) -> Result<Picture, Error> {
        let chunk = chunks.read(place).map_err(|cause| Error::read(&self.path, cause))?;
        if (chunk.size, chunk.channels)
            != (self.contents.levels[level].chunk_size(place), self.contents.channels)
        {
            return Err(Error::read(&self.path, "its pixels do not match its header"));
        }
        Ok(chunk)
    }

    /// All of the finest level.
    pub fn read_whole(&self) -> Result<Picture, Error> {
        self.require_flat()?;
        let (shape, channels) = (self.contents.levels[0], self.contents.channels);
        if u64::from(shape.size[0]) * u64::from(shape.size[1]) * channels as u64 > MAX_VALUES {
            let cause =
                format!("it is over the limit of {MAX_VALUES} values for an image that is read whole");
            return Err(Error::read(&self.path, cause));
        }
        let mut chunks = self.open_level(0)?;
        let first = self.read_chunk(&mut *chunks, 0, [0, 0])?;
        if first.size == shape.size {
            return Ok(first);
        }
        let mut whole = Picture::black(shape.size, channels, first.sample());
        whole.paste([0, 0], &first, [0, 0]);
        let [across, down] = shape.chunks();
        for [x, y] in (0..down).flat_map(|y| (0..across).map(move |x| [x, y])).skip(1) {
            let chunk = self.read_chunk(&mut *chunks, 0, [x, y])?;
            whole.paste([x * shape.chunk[0], y * shape.chunk[1]], &chunk, [0, 0]);
        }
        Ok(whole)
    }
}
