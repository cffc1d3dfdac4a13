//! The kinds of image file, by name and by signature.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::read::OWN_SIGNATURE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Tiff,
    Png,
    Exr,
    Jpeg,
    Bmp,
}

impl Format {
    /// The format of a file extension or a display type.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "tif" | "tiff" => Some(Self::Tiff),
            "png" => Some(Self::Png),
            "exr" | "openexr" => Some(Self::Exr),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "bmp" => Some(Self::Bmp),
            _ => None,
        }
    }

    pub fn of_extension(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }
}

/// What a file's first bytes announce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signature {
    Picture(Format),
    DeepShadow,
}

impl Signature {
    pub fn of(path: &Path) -> io::Result<Option<Self>> {
        let mut start = Vec::new();
        File::open(path)?.take(10).read_to_end(&mut start)?;
        let format = match start[..] {
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Format::Tiff,
            [0x89, b'P', b'N', b'G', ..] => Format::Png,
            // The flags of a file with one part, which is deep.
            [0x76, 0x2f, 0x31, 0x01, _, 0x08 | 0x0c, ..] => return Ok(Some(Self::DeepShadow)),
            [0x76, 0x2f, 0x31, 0x01, ..] => Format::Exr,
            [0xff, 0xd8, 0xff, ..] => Format::Jpeg,
            [b'B', b'M', _, _, _, _, 0, 0, 0, 0] => Format::Bmp,
            _ => return Ok(start.starts_with(OWN_SIGNATURE).then_some(Self::DeepShadow)),
        };
        Ok(Some(Self::Picture(format)))
    }
}
