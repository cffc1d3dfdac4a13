//! Pictures that lie inside another file, as those of a glTF model do.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD_INDIFFERENT as BASE64;

/// Some bytes of a file, which have the name `FILE#OFFSET+LENGTH`. With `@TEXT` after that, they
/// are counted in what the Base64 that begins at byte `TEXT` of the file decodes to.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedded {
    pub file: PathBuf,
    pub offset: u64,
    pub length: u64,
    pub text: Option<u64>,
}

impl Embedded {
    pub fn name(&self) -> PathBuf {
        let mut name = self.file.clone().into_os_string();
        name.push(format!("#{}+{}", self.offset, self.length));
        name.extend(self.text.map(|text| std::ffi::OsString::from(format!("@{text}"))).as_deref());
        name.into()
    }

    pub(crate) fn named(name: &Path) -> Option<Self> {
        let (file, place) = name.to_str()?.rsplit_once('#').filter(|_| !name.is_file())?;
        let (range, text) = place.split_once('@').map_or((place, None), |(range, text)| (range, Some(text)));
        let (offset, length) = range.split_once('+')?;
        let number = |text: &str| text.parse().ok().filter(|&number: &u64| number < 1 << 60);
        let text = text.map(|text| number(text).ok_or(())).transpose().ok()?;
        Some(Self { file: file.into(), offset: number(offset)?, length: number(length)?, text })
    }

    pub(crate) fn read(&self) -> io::Result<Vec<u8>> {
        let read = |start: u64, length: u64| {
            let (mut file, mut bytes) = (File::open(&self.file)?, Vec::new());
            file.seek(SeekFrom::Start(start))?;
            file.take(length).read_to_end(&mut bytes).map(|_| bytes)
        };
        let Some(text) = self.text else { return read(self.offset, self.length) };
        let skipped = self.offset % 3;
        let mut letters = read(text + self.offset / 3 * 4, (skipped + self.length).div_ceil(3) * 4)?;
        letters.truncate(letters.iter().position(|&letter| letter == b'"').unwrap_or(letters.len()));
        let bytes = BASE64.decode(letters).map_err(io::Error::other)?;
        Ok(bytes.into_iter().skip(skipped as usize).take(self.length as usize).collect())
    }
}

/// Whether `name` is a regular file, or a part of one.
pub fn is_file_or_part(name: &Path) -> bool {
    name.is_file() || Embedded::named(name).is_some_and(|part| part.file.is_file())
}
