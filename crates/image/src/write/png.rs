//! PNG files. The encoder passes over some failures to write, and panics at others, so it writes only
//! to memory, and the bytes go to the file from here.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use png::ColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};
use png::{BitDepth, PixelDimensions, StreamWriter, Unit};

use super::PictureSpec;
use crate::SampleType;
use crate::error::Cause;
use crate::tags::SOFTWARE;

pub struct Sink {
    stream: StreamWriter<'static, Spool>,
    spool: Spool,
    file: File,
}

/// The bytes that are encoded but not yet in the file. Clones share them.
#[derive(Clone, Default)]
struct Spool(Arc<Mutex<Vec<u8>>>);

impl Spool {
    fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Sink {
    pub fn start(file: File, spec: &PictureSpec) -> Result<Self, Cause> {
        let (window, spool) = (spec.window, Spool::default());
        let mut encoder = png::Encoder::new(spool.clone(), window.width() as u32, window.height() as u32);
        encoder.set_color([Grayscale, GrayscaleAlpha, Rgb, Rgba][spec.channels.len() - 1]);
        encoder.set_depth(if spec.sample == SampleType::U8 { BitDepth::Eight } else { BitDepth::Sixteen });
        encoder.set_compression(png::Compression::Fast);
        let density =
            PixelDimensions { xppu: 1000, yppu: spec.rows_in_a_thousand_widths(), unit: Unit::Unspecified };
        encoder.set_pixel_dims((density.xppu != density.yppu).then_some(density));
        encoder.add_text_chunk("Software".into(), SOFTWARE.into())?;
        let mut writer = encoder.write_header()?;
        if (window.left, window.top) != (0, 0) {
            let offset_in_pixels = [&window.left.to_be_bytes()[..], &window.top.to_be_bytes(), &[0]].concat();
            writer.write_chunk(png::chunk::ChunkType(*b"oFFs"), &offset_in_pixels)?;
        }
        Ok(Self { stream: writer.into_stream_writer_with_size(1 << 16)?, spool, file })
    }

    pub fn append(&mut self, rows: &[u8]) -> io::Result<()> {
        self.stream.write_all(rows)?;
        self.file.write_all(&self.spool.take())
    }

    pub fn finish(mut self) -> Result<(), Cause> {
        self.stream.finish()?;
        Ok(self.file.write_all(&self.spool.take())?)
    }
}

/// Whether there is a file at `path` that is anything but a PNG picture that this renderer wrote.
pub fn is_foreign_png(path: &Path) -> bool {
    let is_ours = || {
        let reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
        Some(reader.info().uncompressed_latin1_text.iter().any(|chunk| chunk.text == SOFTWARE))
    };
    path.exists() && !(path.is_file() && is_ours() == Some(true))
}
