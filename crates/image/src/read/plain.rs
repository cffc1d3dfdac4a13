//! PNG, JPEG, BMP, Radiance HDR and TGA pictures, each of which is one chunk.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{Chunks, Contents, LevelShape};
use crate::Embedded;
use crate::error::Cause;
use crate::picture::{Picture, Values};

/// JPEG spends a bit or more on each block of 8 by 8 pixels.
const MAX_JPEG_PIXELS_IN_A_BYTE: u64 = 8 * 64;

pub struct Plain(pub PathBuf);

fn decoder(path: &Path) -> Result<impl ImageDecoder, Cause> {
    let bytes = Embedded::named(path).map_or_else(|| std::fs::read(path), |part| part.read())?;
    // TGA has no signature.
    let by_name = ImageFormat::from_path(path).ok().filter(|&format| format == ImageFormat::Tga);
    let format = image::guess_format(&bytes).ok().filter(ImageFormat::reading_enabled).or(by_name);
    let format = format.ok_or("it is not a TIFF, PNG, JPEG, EXR, BMP, HDR or TGA image")?;
    // Only the JPEG decoder makes up the pixels that a file lacks.
    let most_pixels = if format == ImageFormat::Jpeg { most_jpeg_pixels(&bytes) } else { u64::MAX };
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > most_pixels {
        return Err("it holds less than its header declares".into());
    }
    Ok(decoder)
}

/// None at all if the file is cut off before the marker that ends it.
fn most_jpeg_pixels(file: &[u8]) -> u64 {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // The segments before the pixels may hold a thumbnail, which has an end of its own.
    let mut rest = file.get(2..).unwrap_or_default();
    while let &[0xff, marker @ ..=0xfe, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    let end = rest.array_windows().rposition(|pair| *pair == END_OF_IMAGE);
    end.map_or(0, |length| length as u64 * MAX_JPEG_PIXELS_IN_A_BYTE)
}

pub fn contents(path: &Path) -> Result<Contents, Cause> {
    let decoder = decoder(path)?;
    let (size, channels) = (decoder.dimensions().into(), decoder.color_type().channel_count().into());
    Ok(Contents {
        has_straight_alpha: true,
        ..Contents::new(vec![LevelShape { size, chunk: size }], channels)
    })
}

impl Chunks for Plain {
    fn read(&mut self, _: [u32; 2]) -> Result<Picture, Cause> {
        let image = DynamicImage::from_decoder(decoder(&self.0)?)?;
        let (size, channels) = ([image.width(), image.height()], image.color().channel_count().into());
        let values = match (image.as_flat_samples_u16(), image.as_flat_samples_f32()) {
            (Some(flat), _) => Values::U16(flat.samples.to_vec()),
            (_, Some(flat)) => Values::F32(flat.samples.to_vec()),
            _ => Values::U8(image.into_bytes()),
        };
        Ok(Picture::new(size, channels, values))
    }
}
