//! Tests each micropolygon against the cells in its bound, a row of eight samples at a time.
//!
//! Rows go through two short loops, one for coverage and one for depth and colour. As one loop the
//! chain of dependent steps is too long for the processor to overlap rows.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};

use super::hit::{Hits, Rays, quad_in};
use super::lanes::{Lanes, Points, append_lanes, bits, lanes, load, moved, share_of, splat};
use super::record::Recorder;
use super::screen::Candidate;
use super::{Stretch, Survivor};
use crate::pattern::Pattern;
use crate::shade::Shading;
use crate::visible::{ALPHA, DEPTH, Entry};

/// Micropolygons and rows that are worked on together, few enough to stay in the first cache.
const BATCH: usize = 32;
const ROWS: usize = 64;

/// What becomes of hits: they are painted over the samples, listed as translucent, or left to the recorder.
const PAINT: u8 = 0;
const LIST: u8 = 1;
const RECORD: u8 = 2;

#[derive(Default)]
pub struct Scanner {
    rows: Vec<Row>,
    row_count: usize,
    batch: [Micropolygon; BATCH],
    work: Box<Work>,
}

/// Eight cells side by side, to test against one micropolygon of the batch.
#[derive(Clone, Copy, Default)]
struct Row {
    cell: u32,
    y: u16,
    slot: u16,
}

/// What one loop leaves for the next.
#[repr(align(32))]
struct Work {
    /// For each row that a micropolygon touches, its cover and then its hits.
    vectors: [[[f32; 8]; 4]; ROWS],
    rows: [Row; ROWS],
    unsure: [u8; ROWS],
    /// Each hit as eight times its row plus its lane.
    hits: [u32; 8 * ROWS + 8],
}

impl Default for Work {
    fn default() -> Self {
        Self {
            vectors: [[[0.0; 8]; 4]; ROWS],
            rows: [Row::default(); ROWS],
            unsure: [0; ROWS],
            hits: [0; 8 * ROWS + 8],
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Micropolygon {
    corners: [Vec3; 4],
    travel: [Vec3; 4],
    /// Laid out like an [`Entry`]: the first corner's, then how the others' differ from it.
    shades: [[f32; 8]; 4],
    is_translucent: bool,
    vertices: [u16; 4],
    radius: f32,
}

impl Scanner {
    pub fn scan(
        &mut self,
        stretch: &Stretch,
        candidates: &[Candidate],
        blurred: bool,
        recorder: &mut Recorder,
    ) -> Result<(), Survivor> {
        let shading = recorder.plain_shading();
        let action =
            shading.map_or(RECORD, |shading| if shading.opacities.is_empty() { PAINT } else { LIST });
        for batch in candidates.chunks(if recorder.is_probing() { 4 } else { BATCH }) {
            dispatch!(Level::new(), simd => {
                set_up(simd, self, stretch, batch, blurred, shading, recorder);
                match (blurred, action) {
                    (false, PAINT) => scan::<_, false, PAINT>(simd, self, stretch, recorder),
                    (false, LIST) => scan::<_, false, LIST>(simd, self, stretch, recorder),
                    (false, _) => scan::<_, false, RECORD>(simd, self, stretch, recorder),
                    (true, PAINT) => scan::<_, true, PAINT>(simd, self, stretch, recorder),
                    (true, _) => scan::<_, true, RECORD>(simd, self, stretch, recorder),
                }
            })?;
        }
        Ok(())
    }
}

#[simd]
fn set_up<S: Simd>(
    _: S,
    scanner: &mut Scanner,
    stretch: &Stretch,
    batch: &[Candidate],
    blurred: bool,
    shading: Option<&Shading>,
    recorder: &Recorder,
) {
    let (Stretch { grid, poses, .. }, stride) = (stretch, recorder.points.stride as u32);
    let mut count = 0;
    for (slot, candidate) in batch.iter().enumerate() {
        let (micropolygon, vertices) =
            (&mut scanner.batch[slot % BATCH], grid.micropolygons[candidate.micropolygon as usize]);
        micropolygon.vertices = vertices;
        for corner in 0..4 {
            let vertex = usize::from(vertices[corner]);
            micropolygon.corners[corner] = poses[0][vertex];
            if blurred {
                micropolygon.travel[corner] = poses[1][vertex] - poses[0][vertex];
            }
        }
        if let Some(Shading { colors, opacities, .. }) = shading {
            let colors = recorder.corners(colors, vertices);
            let opacities =
                if opacities.is_empty() { [Vec3A::ONE; 4] } else { recorder.corners(opacities, vertices) };
            micropolygon.is_translucent =
                opacities[0].min(opacities[1]).min(opacities[2].min(opacities[3])).cmplt(Vec3A::ONE).any();
            for corner in 0..4 {
                let less =
                    |values: &[Vec3A; 4]| if corner == 0 { values[0] } else { values[corner] - values[0] };
                micropolygon.shades[corner][..4].copy_from_slice(&less(&colors).extend(0.0).to_array());
                micropolygon.shades[corner][4..].copy_from_slice(&less(&opacities).extend(0.0).to_array());
            }
        }
        micropolygon.radius = grid.radii.get(usize::from(vertices[0])).copied().unwrap_or(0.0);

        let ([left, right], [top, bottom]) = (candidate.columns, candidate.rows);
        let height = usize::from(bottom - top);
        for column in (left..right).step_by(8) {
            if scanner.rows.len() < count + height + 8 {
                scanner.rows.resize(2 * (count + height + 8), Row::default());
            }
            // Writing eight rows and keeping some saves a mispredicted loop.
            for first in (0..height).step_by(8) {
                for (offset, row) in scanner.rows[count + first..][..8].iter_mut().enumerate() {
                    let y = top + (first + offset) as u16;
                    *row = Row { cell: u32::from(y) * stride + u32::from(column), y, slot: slot as u16 };
                }
            }
            count += height;
        }
    }
    scanner.row_count = count;
}

impl Micropolygon {
    /// Where a corner is at the times of a row's samples.
    #[inline(always)]
    fn corner<S: Simd, const BLUR: bool>(&self, corner: usize, share: Lanes<S>) -> Points<S> {
        let start = splat(share.simd, self.corners[corner]);
        if BLUR { moved(&start, &splat(share.simd, self.travel[corner]), share) } else { start }
    }

    #[inline(always)]
    fn sheared<S: Simd, const BLUR: bool>(
        &self,
        simd: S,
        stretch: &Stretch,
        pattern: &Pattern,
        cell: usize,
    ) -> [Points<S>; 4] {
        let (test, zero) = (&stretch.test, Lanes::splat(simd, 0.0));
        let slope = [load(simd, &pattern.slopes[0], cell), load(simd, &pattern.slopes[1], cell)];
        let lens = if BLUR {
            [load(simd, &pattern.lens[0], cell), load(simd, &pattern.lens[1], cell)]
        } else {
            [zero; 2]
        };
        let share = if BLUR { share_of(load(simd, &pattern.times, cell), stretch.times) } else { zero };
        let rays = Rays { slope, lens };
        [
            test.shear::<S, BLUR>(self.corner::<S, BLUR>(0, share), &rays),
            test.shear::<S, BLUR>(self.corner::<S, BLUR>(1, share), &rays),
            test.shear::<S, BLUR>(self.corner::<S, BLUR>(2, share), &rays),
            test.shear::<S, BLUR>(self.corner::<S, BLUR>(3, share), &rays),
        ]
    }

    #[inline(always)]
    fn color<S: Simd>(&self, channel: usize, [b, c, d]: [Lanes<S>; 3]) -> Lanes<S> {
        let shades = &self.shades;
        d.mul_add(
            shades[3][channel],
            c.mul_add(shades[2][channel], b.mul_add(shades[1][channel], shades[0][channel])),
        )
    }

    #[inline(always)]
    fn entry<S: Simd>(&self, simd: S, [b, c, d]: [f32; 3]) -> Entry {
        let shade = |corner: usize| Lanes::load_array(simd, self.shades[corner]);
        Entry(shade(3).mul_add(d, shade(2).mul_add(c, shade(1).mul_add(b, shade(0)))).to_array())
    }
}

/// All loads come before all stores. Otherwise the compiler makes masked stores, which on AMD
/// processors cost as much as the rest of sampling.
#[inline(always)]
fn paint<S: Simd>(planes: &mut [f32], size: usize, hits: &Hits<S>, micropolygon: &Micropolygon) {
    let (simd, found) = (hits.depth.simd, hits.found);
    let old = [load(simd, planes, 0), load(simd, planes, size), load(simd, planes, 2 * size)];
    let alpha =
        load(simd, planes, ALPHA * size).max(found.select(Lanes::splat(simd, 1.0), Lanes::splat(simd, 0.0)));
    let depth =
        load(simd, planes, DEPTH * size).min(found.select(hits.depth, Lanes::splat(simd, f32::INFINITY)));
    depth.store_slice(&mut planes[DEPTH * size..][..8]);
    alpha.store_slice(&mut planes[ALPHA * size..][..8]);
    found.select(micropolygon.color(0, hits.weights), old[0]).store_slice(&mut planes[..8]);
    found.select(micropolygon.color(1, hits.weights), old[1]).store_slice(&mut planes[size..][..8]);
    found.select(micropolygon.color(2, hits.weights), old[2]).store_slice(&mut planes[2 * size..][..8]);
}

#[simd]
fn scan<S: Simd, const BLUR: bool, const ACTION: u8>(
    simd: S,
    scanner: &mut Scanner,
    stretch: &Stretch,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    let (&Stretch { times, test, .. }, pattern) = (stretch, recorder.pattern);
    let (are_discs, size, stride) =
        (!stretch.grid.radii.is_empty(), recorder.points.plane_size, recorder.points.stride as u32);
    let (batch, work) = (&scanner.batch, &mut *scanner.work);
    for rows in scanner.rows[..scanner.row_count].chunks(ROWS) {
        let mut count = 0;
        for &row in rows {
            let micropolygon = &batch[usize::from(row.slot) % BATCH];
            let corners = micropolygon.sheared::<S, BLUR>(simd, stretch, pattern, row.cell as usize);
            let cover = if are_discs {
                test.discs(&corners[0], Lanes::splat(simd, micropolygon.radius))
            } else {
                test.quads(&corners)
            };
            let [b, c, d] = cover.weights;
            work.vectors[count % ROWS] = [b.to_array(), c.to_array(), d.to_array(), cover.total.to_array()];
            (work.rows[count % ROWS], work.unsure[count % ROWS]) = (row, cover.unsure);
            count += usize::from(cover.touched != 0);
        }

        let mut listed = 0;
        for index in 0..count.min(ROWS) {
            let (row, [b, c, d, total]) = (work.rows[index], work.vectors[index]);
            let (micropolygon, cell) = (&batch[usize::from(row.slot) % BATCH], row.cell as usize);
            let planes = &mut recorder.points.planes[cell..][..DEPTH * size + 8];
            let (mut limit, mut share) = (load(simd, planes, DEPTH * size), Lanes::splat(simd, 0.0));
            if BLUR {
                let time = load(simd, &pattern.times, cell);
                let during = time.simd_ge(times[0]) & time.simd_lt(times[1]);
                (limit, share) =
                    (during.select(limit, Lanes::splat(simd, f32::NEG_INFINITY)), share_of(time, times));
            }
            let depths = [
                micropolygon.corner::<S, BLUR>(0, share)[2],
                micropolygon.corner::<S, BLUR>(1, share)[2],
                micropolygon.corner::<S, BLUR>(2, share)[2],
                micropolygon.corner::<S, BLUR>(3, share)[2],
            ];
            let hits = test.hits(
                [b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)],
                total.simd_into(simd),
                depths,
                limit,
            );
            if ACTION == PAINT || (ACTION == LIST && !micropolygon.is_translucent) {
                paint(planes, size, &hits, micropolygon);
            } else if ACTION == LIST {
                let [b, c, d] = hits.weights;
                work.vectors[index] = [b.to_array(), c.to_array(), d.to_array(), hits.depth.to_array()];
                listed = append_lanes(&mut work.hits, listed, 8 * index as u32, bits(hits.found));
            } else {
                recorder.record_lanes(cell, &hits, micropolygon.vertices)?;
            }
            if work.unsure[index] != 0 {
                // Hits are listed in the order of their micropolygons, whichever way they are found.
                list(simd, work, std::mem::take(&mut listed), batch, stride, &mut recorder.points.lists.rows);
                // Padding, and samples of another stretch, have no limit.
                let unsure = work.unsure[index] & bits(limit.simd_gt(f32::NEG_INFINITY));
                decide::<S, BLUR>(simd, micropolygon, cell, unsure, stretch, recorder)?;
            }
        }
        list(simd, work, listed, batch, stride, &mut recorder.points.lists.rows);
    }
    Ok(())
}

#[inline(always)]
fn list<S: Simd>(
    simd: S,
    work: &Work,
    count: usize,
    batch: &[Micropolygon; BATCH],
    stride: u32,
    lists: &mut [Vec<Entry>],
) {
    for &hit in &work.hits[..count] {
        let (index, lane) = (hit as usize / 8 % ROWS, hit as usize % 8);
        let (row, [b, c, d, depth]) = (work.rows[index], &work.vectors[index]);
        let list = &mut lists[usize::from(row.y)];
        let entry =
            list.push_mut(batch[usize::from(row.slot) % BATCH].entry(simd, [b[lane], c[lane], d[lane]]));
        entry.0[Entry::DEPTH] = depth[lane];
        entry.0[Entry::TAG] = Entry::tag(0, row.cell - u32::from(row.y) * stride + lane as u32);
    }
}

#[cold]
#[simd]
fn decide<S: Simd, const BLUR: bool>(
    simd: S,
    micropolygon: &Micropolygon,
    cell: usize,
    unsure: u8,
    stretch: &Stretch,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    let corners = micropolygon.sheared::<S, BLUR>(simd, stretch, recorder.pattern, cell);
    lanes(unsure).try_for_each(|lane| {
        recorder.record_exactly(cell + lane, &stretch.test, quad_in(&corners, lane), micropolygon.vertices)
    })
}
