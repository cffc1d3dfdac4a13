//! Pictures written a few rows at a time.
//!
//! Any thread packs rows into bytes on its own; only appending them to the file takes a lock.

mod deep;
mod exr;
mod png;
mod tiff;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use image::{ExtendedColorType, ImageEncoder};
use tomales_math::Rect;

pub use self::deep::DeepWriter;
pub use self::png::is_foreign_png;
use crate::error::Cause;
use crate::pending::PendingFile;
use crate::{Error, Format, SampleType, View, WritePolicy};

/// The most pixels in a picture that is held in memory until it is finished.
const MAX_WHOLE_PIXELS: u64 = 1 << 28;

#[derive(Clone, Debug)]
pub struct PictureSpec {
    pub format: Format,
    /// The size of the whole frame.
    pub resolution: [u32; 2],
    /// The part of the frame that the file holds.
    pub window: Rect,
    pub pixel_aspect: f32,
    /// `A` is alpha.
    pub channels: Vec<String>,
    /// `F32` for EXR, `U8` for JPEG and BMP, and not `F32` for PNG.
    pub sample: SampleType,
    /// Kept by TIFF and EXR.
    pub view: Option<View>,
}

impl PictureSpec {
    /// The pixels' aspect, as TIFF and PNG keep it.
    fn rows_in_a_thousand_widths(&self) -> u32 {
        (self.pixel_aspect * 1000.0).round().max(1.0) as u32
    }
}

/// A picture that appears under its name only when [`PictureWriter::finish`] succeeds.
pub struct PictureWriter {
    path: PathBuf,
    spec: PictureSpec,
    exr: Option<exr::Packer>,
    queue: Mutex<Queue>,
    pending: PendingFile,
}

/// Consecutive rows in the file's own encoding.
#[derive(Default)]
pub struct PackedRows {
    top: i32,
    bytes: Vec<u8>,
    /// Where each row ends in `bytes`.
    ends: Vec<usize>,
}

struct Queue {
    next_row: i32,
    early: BTreeMap<i32, PackedRows>,
    sink: Sink,
}

enum Sink {
    Tiff(File),
    Png(Box<png::Sink>),
    Exr(exr::Sink),
    /// JPEG and BMP are encoded at the end, from the whole picture.
    Whole(File, Vec<u8>),
}

impl PictureWriter {
    pub fn create(path: &Path, spec: PictureSpec, policy: &WritePolicy) -> Result<Self, Error> {
        let (file, pending) = policy.create(path)?;
        let (sink, exr) = start(file, &spec).map_err(|cause| Error::write(path, cause))?;
        let queue = Mutex::new(Queue { next_row: spec.window.top, early: BTreeMap::new(), sink });
        Ok(Self { path: path.into(), spec, exr, queue, pending })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds row `y`, which must follow the last of `rows`. `values` holds the row one channel after
    /// another, as whole numbers if the file stores integers.
    pub fn pack(&self, y: i32, values: &[f32], rows: &mut PackedRows) -> Result<(), Error> {
        if rows.ends.is_empty() {
            rows.top = y;
        }
        let (width, bytes) = (self.spec.window.width(), &mut rows.bytes);
        match (&self.exr, self.spec.sample) {
            (Some(packer), _) => {
                packer.pack(y, values, bytes).map_err(|cause| Error::write(&self.path, cause))?
            }
            (_, SampleType::U8) => interleave(values, width, bytes, |value| [whole(value) as u8]),
            (_, SampleType::U16) if self.spec.format == Format::Png => {
                interleave(values, width, bytes, |value| whole(value).to_be_bytes());
            }
            (_, SampleType::U16) => interleave(values, width, bytes, |value| whole(value).to_ne_bytes()),
            (_, SampleType::F32) => interleave(values, width, bytes, f32::to_ne_bytes),
        }
        rows.ends.push(rows.bytes.len());
        Ok(())
    }

    /// Appends rows, or keeps them until those above them have come.
    pub fn write(&self, rows: PackedRows) -> Result<(), Error> {
        let queue = &mut *self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        queue.early.insert(rows.top, rows);
        while let Some(rows) = queue.early.remove(&queue.next_row) {
            queue.next_row += rows.ends.len() as i32;
            match &mut queue.sink {
                Sink::Tiff(file) => file.write_all(&rows.bytes),
                Sink::Png(sink) => sink.append(&rows.bytes),
                Sink::Exr(sink) => sink.append(&rows),
                Sink::Whole(_, pixels) => pixels.write_all(&rows.bytes),
            }
            .map_err(|cause| Error::write(&self.path, cause))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        let queue = self.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        if queue.next_row != self.spec.window.bottom {
            return Err(Error::write(&self.path, format!("row {} was never finished", queue.next_row)));
        }
        end(queue.sink, &self.spec).map_err(|cause| Error::write(&self.path, cause))?;
        self.pending.commit().map_err(|cause| Error::write(&self.path, cause))
    }
}

fn start(mut file: File, spec: &PictureSpec) -> Result<(Sink, Option<exr::Packer>), Cause> {
    let channels = spec.channels.len();
    let sink = match spec.format {
        Format::Tiff => {
            tiff::start(&mut file, spec)?;
            Sink::Tiff(file)
        }
        Format::Exr => {
            let packer = exr::Packer::new(spec)?;
            return Ok((Sink::Exr(exr::Sink::start(file, &packer)?), Some(packer)));
        }
        _ if channels > 4 || (spec.format == Format::Jpeg && channels.is_multiple_of(2)) => {
            return Err(format!("this format cannot hold {channels} channels; use TIFF or EXR").into());
        }
        Format::Png => Sink::Png(Box::new(png::Sink::start(file, spec)?)),
        _ if spec.window.width() as u64 * spec.window.height() as u64 > MAX_WHOLE_PIXELS => {
            return Err(format!("it is over the JPEG and BMP size limit of {MAX_WHOLE_PIXELS} pixels").into());
        }
        Format::Jpeg | Format::Bmp => Sink::Whole(file, Vec::new()),
    };
    Ok((sink, None))
}

fn end(sink: Sink, spec: &PictureSpec) -> Result<(), Cause> {
    use ExtendedColorType::{L8, La8, Rgb8, Rgba8};
    match sink {
        Sink::Tiff(_) => {}
        Sink::Png(sink) => sink.finish()?,
        Sink::Exr(sink) => sink.finish()?,
        Sink::Whole(file, pixels) => {
            let (width, height) = (spec.window.width() as u32, spec.window.height() as u32);
            let color = [L8, La8, Rgb8, Rgba8][spec.channels.len() - 1];
            let mut file = BufWriter::new(file);
            if spec.format == Format::Jpeg {
                let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 95);
                encoder.write_image(&pixels, width, height, color)?;
            } else {
                image::codecs::bmp::BmpEncoder::new(&mut file).write_image(&pixels, width, height, color)?;
            }
            file.flush()?;
        }
    }
    Ok(())
}

/// A whole number from 0 to 65535. Unlike `as`, which saturates, this becomes vector code.
#[inline(always)]
pub(crate) fn whole(value: f32) -> u16 {
    (value + (1 << 23) as f32).to_bits() as u16
}

fn interleave<const N: usize>(
    values: &[f32],
    width: usize,
    bytes: &mut Vec<u8>,
    encode: impl Fn(f32) -> [u8; N],
) {
    let (start, channels) = (bytes.len(), values.len() / width);
    bytes.resize(start + N * values.len(), 0);
    let samples = bytes[start..].as_chunks_mut::<N>().0;
    if channels == 4 {
        let [red, green, blue, alpha] = std::array::from_fn(|channel| &values[channel * width..][..width]);
        for (x, pixel) in samples.as_chunks_mut::<4>().0[..width].iter_mut().enumerate() {
            *pixel = [encode(red[x]), encode(green[x]), encode(blue[x]), encode(alpha[x])];
        }
        return;
    }
    for (channel, plane) in values.chunks_exact(width).enumerate() {
        for (pixel, &value) in samples.chunks_exact_mut(channels).zip(plane) {
            pixel[channel] = encode(value);
        }
    }
}
