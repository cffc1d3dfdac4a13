//! Laser scans in LAS 1.0 to 1.4 (ASPRS), plain or compressed as LAZ.

mod compressed;

use glam::{DVec3, IVec3, Vec3};
use tomales_geometry::packed;

use super::mesh::Anchor;
use super::{Mesh, Model};
use crate::stream::{Fallible, Stream};

/// The part of the header that every version has, and that up to the end of version 1.4's count of points.
const COMMON_HEADER: usize = 227;
const LONG_HEADER: usize = 255;
const BATCH: usize = 1024;
/// For each format of point, the least length of its record, and where its colour is.
const FORMATS: [(usize, Option<usize>); 11] = [
    (20, None),
    (28, None),
    (26, Some(20)),
    (34, Some(28)),
    (57, None),
    (63, Some(28)),
    (30, None),
    (36, Some(30)),
    (38, Some(30)),
    (59, None),
    (67, Some(30)),
];

/// Zeros beyond the end.
fn bytes<const N: usize>(data: &[u8], offset: usize) -> [u8; N] {
    data.get(offset..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
}

fn short(data: &[u8], offset: usize) -> usize {
    u16::from_le_bytes(bytes(data, offset)).into()
}

fn long(data: &[u8], offset: usize) -> usize {
    u32::from_le_bytes(bytes(data, offset)) as usize
}

pub fn read(mut stream: Stream) -> Fallible<Model> {
    let mut head = stream.take(COMMON_HEADER).map(Vec::from).unwrap_or_default();
    let start = long(&head, 96);
    if !head.starts_with(b"LASF") || start < COMMON_HEADER {
        return Err(stream.error("it has no LAS header"));
    }
    head.extend(stream.take(start - COMMON_HEADER)?);
    let (format, is_compressed, stride) =
        (usize::from(head[104] & 0x3f), head[104] >= 0x40, short(&head, 105));
    let Some(&(_, color)) = FORMATS.get(format).filter(|(least, _)| *least <= stride) else {
        return Err(stream.error(format!("there is no point format {format} with records of {stride} bytes")));
    };
    let is_long = head[25] >= 4 && short(&head, 94) >= LONG_HEADER;
    // Where a file has both counts, the specification gives the older one the say.
    let count = match long(&head, 107) {
        0 if is_long => u64::from_le_bytes(bytes(&head, 247)),
        count => count as u64,
    };
    if !is_compressed && stream.remaining().is_some_and(|left| left / (stride as u64) < count) {
        return Err(stream.cut_off().with_note(format!("the header has {count} points of {stride} bytes")));
    }
    if count > i32::MAX as u64 {
        return Err(stream.error(format!("it has more than the limit of {} points", i32::MAX)));
    }
    let triple =
        |offset: usize| DVec3::from([0, 8, 16].map(|axis| f64::from_le_bytes(bytes(&head, offset + axis))));
    let mut scan = Scan { scale: triple(131), offset: triple(155), stride, color, format, ..Scan::default() };
    let batches =
        (0..count as usize).step_by(BATCH).map(|first| (count as usize - first).min(BATCH) * stride);
    if is_compressed {
        head.append(&mut stream.rest()?);
        compressed::read(&head, count, batches, &mut scan).map_err(|cause| stream.error(cause))?;
    } else {
        for length in batches {
            scan.add(stream.take(length)?);
        }
    }
    Ok(Model { origin: scan.anchor.origin(), up: Some(DVec3::Z), ..Model::of_mesh(scan.into_mesh(), None) })
}

#[derive(Default)]
struct Scan {
    scale: DVec3,
    offset: DVec3,
    format: usize,
    stride: usize,
    color: Option<usize>,
    anchor: Anchor,
    positions: Vec<f32>,
    colors: Vec<[u16; 3]>,
}

impl Scan {
    fn add(&mut self, records: &[u8]) {
        let withheld = if self.format < 6 { 0x80 } else { 0x04 };
        for record in records.chunks_exact(self.stride).filter(|record| record[15] & withheld == 0) {
            let steps = IVec3::from([0, 4, 8].map(|axis| i32::from_le_bytes(bytes(record, axis))));
            self.positions.extend(self.anchor.measure(steps.as_dvec3() * self.scale + self.offset));
            self.colors.extend(
                self.color.map(|first| [0, 2, 4].map(|channel| short(record, first + channel) as u16)),
            );
        }
    }

    fn into_mesh(self) -> Mesh {
        // Colours should fill 16 bits, but many files have 8, or leave them all zero.
        let packed_colors = match self.colors.as_flattened().iter().max() {
            None | Some(0) => by_height(self.positions.as_chunks().0),
            Some(&brightest) => {
                let shift = if brightest > 255 { 8 } else { 0 };
                self.colors
                    .iter()
                    .map(|color| packed::from_srgb(color.map(|value| (value >> shift) as u8)))
                    .collect()
            }
        };
        Mesh { positions: self.positions, packed_colors: Some(packed_colors), ..Mesh::default() }
    }
}

/// The tints of a relief map, between the heights that hold all but the outermost hundredths of the points.
fn by_height(points: &[[f32; 3]]) -> Vec<f32> {
    const TINTS: [Vec3; 4] = [
        Vec3::new(0.08, 0.2, 0.22),
        Vec3::new(0.2, 0.38, 0.16),
        Vec3::new(0.6, 0.48, 0.22),
        Vec3::new(0.8, 0.76, 0.72),
    ];
    let mut sample: Vec<f32> = points.iter().step_by(points.len() / 4096 + 1).map(|point| point[2]).collect();
    sample.sort_by(f32::total_cmp);
    let [low, high] = [1, 99].map(|rank| sample.get(sample.len() * rank / 100).copied().unwrap_or(0.0));
    let tint = |point: &[f32; 3]| {
        let place = (3.0 * (point[2] - low) / (high - low).max(f32::MIN_POSITIVE)).clamp(0.0, 2.999);
        packed::from_color(TINTS[place as usize].lerp(TINTS[place as usize + 1], place.fract()))
    };
    points.iter().map(tint).collect()
}
