//! The head of a TIFF picture. Its strips are uncompressed, so their places are known in advance
//! and rows can follow the directory as they come.

use std::fs::File;
use std::io::{Cursor, Write};

use tiff::encoder::{Rational, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use super::PictureSpec;
use crate::error::Cause;
use crate::tags::{self, Layout};

const ROWS_PER_STRIP: usize = 32;

pub fn start(file: &mut File, spec: &PictureSpec) -> Result<(), Cause> {
    let small = row_bytes(spec) as u64 * (spec.window.height() as u64) < tags::SMALL_FILE_BYTES;
    let head = if small { head::<TiffKindStandard> } else { head::<TiffKindBig> };
    // The head's length does not depend on the offsets in it.
    let length = head(spec, 0)?.len();
    Ok(file.write_all(&head(spec, length)?)?)
}

fn row_bytes(spec: &PictureSpec) -> usize {
    spec.window.width() * spec.channels.len() * spec.sample.bytes()
}

fn head<K: TiffKind>(spec: &PictureSpec, first_strip: usize) -> Result<Vec<u8>, Cause> {
    let (window, height) = (spec.window, spec.window.height());
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::<_, K>::new_generic(&mut bytes)?;
    let mut directory = encoder.image_directory()?;
    let layout = Layout {
        size: [window.width() as u32, height as u32],
        channels: spec.channels.len(),
        alpha: spec.channels.iter().position(|name| name == "A"),
        is_straight: false,
        sample: spec.sample,
    };
    tags::write_layout(&mut directory, layout)?;

    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for row in (0..height).step_by(ROWS_PER_STRIP) {
        offsets.push(K::OffsetType::try_from(first_strip + row * row_bytes(spec))?);
        lengths.push(K::OffsetType::try_from(ROWS_PER_STRIP.min(height - row) * row_bytes(spec))?);
    }
    directory.write_tag(Tag::RowsPerStrip, ROWS_PER_STRIP as u32)?;
    directory.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    directory.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;

    // The unit of length is a pixel's width.
    let rows_in_a_thousand_units = spec.rows_in_a_thousand_widths();
    directory.write_tag(Tag::ResolutionUnit, 1_u16)?;
    directory.write_tag(Tag::XResolution, Rational { n: 1, d: 1 })?;
    directory.write_tag(Tag::YResolution, Rational { n: rows_in_a_thousand_units, d: 1000 })?;
    if layout.size != spec.resolution {
        directory.write_tag(tags::X_POSITION, Rational { n: window.left as u32, d: 1 })?;
        directory.write_tag(
            tags::Y_POSITION,
            Rational { n: 1000 * window.top as u32, d: rows_in_a_thousand_units },
        )?;
        directory.write_tag(tags::FULL_WIDTH, spec.resolution[0])?;
        directory.write_tag(tags::FULL_HEIGHT, spec.resolution[1])?;
    }
    if let Some(view) = &spec.view {
        tags::write_view(&mut directory, &view.cropped(window, spec.resolution))?;
    }
    directory.finish()?;
    Ok(bytes.into_inner())
}
