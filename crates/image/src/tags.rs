//! The TIFF tags that pictures and maps share, Pixar's private ones among them.

use std::io::{Seek, Write};

use tiff::TiffResult;
use tiff::encoder::{DirectoryEncoder, TiffKind};
use tiff::tags::Tag;

use crate::{SampleType, View};

pub const SOFTWARE: &str = "Tomales";

pub const X_POSITION: Tag = Tag::Unknown(286);
pub const Y_POSITION: Tag = Tag::Unknown(287);
pub const FULL_WIDTH: Tag = Tag::Unknown(33300);
pub const FULL_HEIGHT: Tag = Tag::Unknown(33301);
pub const TEXTURE_FORMAT: Tag = Tag::Unknown(33302);
pub const WRAP_MODES: Tag = Tag::Unknown(33303);
pub const FOV_COTANGENT: Tag = Tag::Unknown(33304);
pub const WORLD_TO_SCREEN: Tag = Tag::Unknown(33305);
pub const WORLD_TO_CAMERA: Tag = Tag::Unknown(33306);

// The values of `TEXTURE_FORMAT`.
pub const PLAIN: &str = "Plain Texture";
pub const LAT_LONG: &str = "LatLong Environment";
pub const CUBE: &str = "CubeFace Environment";
pub const SHADOW: &str = "Shadow";

// The values of `ExtraSamples`.
pub const PREMULTIPLIED_ALPHA: u16 = 1;
pub const STRAIGHT_ALPHA: u16 = 2;

/// Beyond this many bytes of pixels, a file needs BigTIFF's 64-bit offsets.
pub const SMALL_FILE_BYTES: u64 = 0xf000_0000;

/// Uncompressed, interleaved pixels.
#[derive(Clone, Copy)]
pub struct Layout {
    pub size: [u32; 2],
    pub channels: usize,
    /// The channel that holds alpha, and whether the colours are not multiplied by it.
    pub alpha: Option<usize>,
    pub is_straight: bool,
    pub sample: SampleType,
}

pub fn write_layout<W: Write + Seek, K: TiffKind>(
    directory: &mut DirectoryEncoder<W, K>,
    layout: Layout,
) -> TiffResult<()> {
    let Layout { size, channels, alpha, is_straight, sample } = layout;
    let (colors, photometric) = if channels >= 3 { (3, 2_u16) } else { (1, 1) };
    let format: u16 = if sample == SampleType::F32 { 3 } else { 1 };
    directory.write_tag(Tag::ImageWidth, size[0])?;
    directory.write_tag(Tag::ImageLength, size[1])?;
    directory.write_tag(Tag::SamplesPerPixel, u16::try_from(channels)?)?;
    directory.write_tag(Tag::BitsPerSample, &vec![8 * sample.bytes() as u16; channels][..])?;
    directory.write_tag(Tag::SampleFormat, &vec![format; channels][..])?;
    directory.write_tag(Tag::PhotometricInterpretation, photometric)?;
    directory.write_tag(Tag::Compression, 1_u16)?;
    directory.write_tag(Tag::PlanarConfiguration, 1_u16)?;
    if channels > colors {
        let kind = if is_straight { STRAIGHT_ALPHA } else { PREMULTIPLIED_ALPHA };
        let meanings: Vec<u16> =
            (colors..channels).map(|channel| if alpha == Some(channel) { kind } else { 0 }).collect();
        directory.write_tag(Tag::ExtraSamples, &meanings[..])?;
    }
    directory.write_tag(Tag::Software, SOFTWARE)
}

/// The tags hold the rows of matrices for row vectors, which are the columns of ours.
pub fn write_view<W: Write + Seek, K: TiffKind>(
    directory: &mut DirectoryEncoder<W, K>,
    view: &View,
) -> TiffResult<()> {
    directory.write_tag(WORLD_TO_SCREEN, &view.world_to_screen.to_cols_array()[..])?;
    directory.write_tag(WORLD_TO_CAMERA, &view.world_to_camera.to_cols_array()[..])
}
