//! The first bytes of any scene file: gzip is undone, within a limit, and UTF-16 is refused.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use tomales_diagnostics::refuse_utf16;

/// A stream may grow to this many bytes, and beyond that by [`MOST_GROWTH`] for each that is compressed.
/// Scenes shrink to about a tenth, and a run of one byte to a thousandth.
const FREE_BYTES: u64 = 256 << 20;
const MOST_GROWTH: u64 = 100;

type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// Also tells whether the bytes were compressed.
pub fn decompressed(mut bytes: Bytes<'_>) -> io::Result<(Bytes<'_>, bool)> {
    let mut head = Vec::new();
    bytes.by_ref().take(2).read_to_end(&mut head)?;
    refuse_utf16(&head)?;
    let is_gzip = head == [0x1f, 0x8b];
    let whole = Cursor::new(head).chain(bytes);
    Ok((if is_gzip { Box::new(Gzip::new(whole)) } else { Box::new(whole) }, is_gzip))
}

struct Gzip<R> {
    /// Its input counts down from the largest number.
    decoder: MultiGzDecoder<io::Take<R>>,
    produced: u64,
}

impl<R: Read> Gzip<R> {
    fn new(bytes: R) -> Self {
        Self { decoder: MultiGzDecoder::new(bytes.take(u64::MAX)), produced: 0 }
    }
}

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let consumed = u64::MAX - self.decoder.get_ref().limit();
        if self.produced > FREE_BYTES + MOST_GROWTH * consumed {
            let limit = format!("{} MiB and {MOST_GROWTH} times its size", FREE_BYTES >> 20);
            return Err(io::Error::other(format!(
                "it expands beyond the gzip limit of {limit}; unpack it first"
            )));
        }
        self.decoder.read(buffer).inspect(|&count| self.produced += count as u64)
    }
}
