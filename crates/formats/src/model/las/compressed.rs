//! The points of a LAZ file. The `laz` library trusts what it reads, so sizes are checked here first.

use std::cell::Cell;
use std::io::Cursor;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use laz::{LasZipDecompressor, LazItemRecordBuilder, LazVlr};

use super::{BATCH, FORMATS, Scan, bytes, long, short};
use crate::stream::CUT_OFF;

const RECORD_HEADER: usize = 54;
/// The layers of a chunk in the point formats from 6 on, beside one for each extra byte of a record.
const LAYERS: [usize; 5] = [9, 10, 11, 10, 12];

/// `batches` has the lengths in bytes in which to take the `count` points.
pub fn read(
    file: &[u8],
    count: u64,
    batches: impl Iterator<Item = usize>,
    scan: &mut Scan,
) -> Result<(), String> {
    let settings = settings(file, scan).ok_or("it has no valid LASzip record")?;
    if !holds_table(file, &settings, count, scan) || !holds_layers(file, &settings, count, scan) {
        return Err(CUT_OFF.into());
    }
    let decompress = || {
        let mut cursor = Cursor::new(file);
        cursor.set_position(long(file, 96) as u64);
        let mut decompressor =
            LasZipDecompressor::new(cursor, settings).map_err(|cause| cause.to_string())?;
        let mut records = vec![0; BATCH * scan.stride];
        for length in batches {
            decompressor.decompress_many(&mut records[..length]).map_err(|_| CUT_OFF)?;
            scan.add(&records[..length]);
        }
        Ok(())
    };
    unless_it_panics(decompress).unwrap_or_else(|| Err("its compressed points are damaged".into()))
}

fn settings(file: &[u8], &Scan { format, stride, .. }: &Scan) -> Option<LazVlr> {
    let mut records = file.get(short(file, 94)..long(file, 96))?;
    while records.get(2..16)? != b"laszip encoded" {
        records = records.get(RECORD_HEADER + short(records, 20)..)?;
    }
    let settings = LazVlr::from_buffer(records.get(RECORD_HEADER..)?).ok()?;
    let usual =
        LazItemRecordBuilder::default_for_point_format_id(format as u8, (stride - FORMATS[format].0) as u16)
            .ok()?;
    let sizes =
        |items: &[laz::LazItem]| items.iter().map(|item| (item.item_type(), item.size())).collect::<Vec<_>>();
    (sizes(settings.items()) == sizes(&usual)).then_some(settings)
}

/// The points begin with the place of a table of their chunks, or with -1 if that place ends the file.
fn holds_table(file: &[u8], settings: &LazVlr, count: u64, scan: &Scan) -> bool {
    let place = |offset: usize| usize::try_from(i64::from_le_bytes(bytes(file, offset)));
    let (start, is_chunked) = (long(file, 96), settings.chunk_size() != 0);
    let table = place(start).ok().filter(|&table| table > start).or(place(file.len().saturating_sub(8)).ok());
    table.filter(|&table| is_chunked && table > start && table < file.len()).is_none_or(|table| {
        let chunks = long(file, table + 4);
        chunks <= file.len() / scan.stride && count <= chunks as u64 * u64::from(settings.chunk_size())
    })
}

/// A layered chunk is its first point, its count of points, the size of each layer, and the layers.
fn holds_layers(file: &[u8], settings: &LazVlr, count: u64, scan: &Scan) -> bool {
    let Some(layers) = scan.format.checked_sub(6).map(|index| LAYERS[index]) else { return true };
    let layers = layers + scan.stride - FORMATS[scan.format].0;
    let (mut chunk, mut points) = (long(file, 96) + 8, 0);
    while points < count && chunk <= file.len() {
        let sizes = chunk + scan.stride + 4;
        points += (long(file, sizes - 4) as u64).min(settings.chunk_size().into());
        chunk = sizes + (0..layers).map(|layer| 4 + long(file, sizes + 4 * layer)).sum::<usize>();
    }
    chunk <= file.len()
}

/// The library panics at damage that only decoding can find. Such a panic is not printed; all others are.
fn unless_it_panics<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_EXPECTED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_EXPECTED.get() {
                usual(panic);
            }
        }));
    });
    IS_EXPECTED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_EXPECTED.set(false);
    outcome.ok()
}
