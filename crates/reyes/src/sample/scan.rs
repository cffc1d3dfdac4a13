//! Tests each micropolygon against the cells in its bound, a row of eight samples at a time.
//!
//! Rows go through two short loops, one for coverage and one for depth and colour. As one loop the
//! chain of dependent steps is too long for the processor to overlap rows, and takes twice the time.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};

use super::hit::{
    Cover, Hits, Lanes, Points, Rays, bits, interpolate, lanes, load, moved, quad_in, share_of, splat,
};
use super::record::Recorder;
use super::screen::Candidate;
use super::{Stretch, Survivor};
use crate::pattern::Pattern;
use crate::visible::{ALPHA, DEPTH};

/// Micropolygons and rows that are worked on together, few enough to stay in the first cache.
const BATCH: usize = 32;
const ROWS: usize = 64;

#[derive(Default)]
pub struct Scanner {
    rows: Vec<Row>,
    batch: [Micropolygon; BATCH],
}

/// Eight cells side by side, to test against one micropolygon of the batch.
#[derive(Clone, Copy, Default)]
struct Row {
    cell: u32,
    slot: u32,
}

#[derive(Clone, Copy, Default)]
struct Micropolygon {
    corners: [Vec3; 4],
    travel: [Vec3; 4],
    colors: [Vec3A; 4],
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
        let colors = recorder.plain_colors();
        for batch in candidates.chunks(if recorder.is_probing() { 4 } else { BATCH }) {
            self.set_up(stretch, batch, blurred, colors, recorder);
            dispatch!(Level::new(), simd => match (blurred, colors.is_some()) {
                (false, true) => scan::<_, false, true>(simd, self, stretch, recorder),
                (false, false) => scan::<_, false, false>(simd, self, stretch, recorder),
                (true, true) => scan::<_, true, true>(simd, self, stretch, recorder),
                (true, false) => scan::<_, true, false>(simd, self, stretch, recorder),
            })?;
        }
        Ok(())
    }

    fn set_up(
        &mut self,
        stretch: &Stretch,
        batch: &[Candidate],
        blurred: bool,
        colors: Option<&[Vec3A]>,
        recorder: &Recorder,
    ) {
        let (Stretch { grid, poses, .. }, stride) = (stretch, recorder.points.stride as u32);
        self.rows.clear();
        for (slot, (candidate, micropolygon)) in (0..).zip(batch.iter().zip(&mut self.batch)) {
            let vertices = grid.micropolygons[candidate.micropolygon as usize];
            micropolygon.vertices = vertices;
            for (corner, vertex) in vertices.into_iter().map(usize::from).enumerate() {
                micropolygon.corners[corner] = poses[0][vertex];
                if blurred {
                    micropolygon.travel[corner] = poses[1][vertex] - poses[0][vertex];
                }
            }
            if let Some(colors) = colors {
                micropolygon.colors = recorder.corners(colors, vertices);
            }
            micropolygon.radius = grid.radii.get(usize::from(vertices[0])).copied().unwrap_or(0.0);

            let ([left, right], [top, bottom]) =
                (candidate.columns.map(u32::from), candidate.rows.map(u32::from));
            if right - left <= 8 && bottom - top <= 8 {
                // Writing eight rows and keeping some saves a mispredicted loop.
                let end = self.rows.len() + (bottom - top) as usize;
                self.rows.extend_from_slice(
                    &[0, 1, 2, 3, 4, 5, 6, 7].map(|row| Row { cell: (top + row) * stride + left, slot }),
                );
                self.rows.truncate(end);
            } else {
                for column in (left..right).step_by(8) {
                    self.rows.extend((top..bottom).map(|row| Row { cell: row * stride + column, slot }));
                }
            }
        }
    }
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
    fn color<S: Simd>(&self, channel: usize, hits: &Hits<S>) -> Lanes<S> {
        let (simd, [a, b, c, d]) = (hits.depth.simd, &self.colors);
        let corners = [
            a[channel].simd_into(simd),
            b[channel].simd_into(simd),
            c[channel].simd_into(simd),
            d[channel].simd_into(simd),
        ];
        interpolate(corners, &hits.weights)
    }
}

#[inline(always)]
fn paint<S: Simd>(plane: &mut [f32], cell: usize, hits: &Hits<S>, value: Lanes<S>) {
    hits.found.select(value, load(value.simd, plane, cell)).store_slice(&mut plane[cell..cell + 8]);
}

/// `PAINT` says that hits take their micropolygon's colours and need no other care.
#[simd]
fn scan<S: Simd, const BLUR: bool, const PAINT: bool>(
    simd: S,
    scanner: &Scanner,
    stretch: &Stretch,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    let (&Stretch { times, test, .. }, pattern) = (stretch, recorder.pattern);
    let (are_discs, size) = (!stretch.grid.radii.is_empty(), recorder.points.plane_size);
    let (mut covers, mut covered) = ([Cover::none(simd); ROWS], [Row::default(); ROWS]);
    for rows in scanner.rows.chunks(ROWS) {
        let mut count = 0;
        for &row in rows {
            let micropolygon = &scanner.batch[row.slot as usize % BATCH];
            let corners = micropolygon.sheared::<S, BLUR>(simd, stretch, pattern, row.cell as usize);
            let cover = if are_discs {
                test.discs(&corners[0], Lanes::splat(simd, micropolygon.radius))
            } else {
                test.quads(&corners)
            };
            (covers[count % ROWS], covered[count % ROWS]) = (cover, row);
            count += usize::from(cover.touched != 0);
        }
        for (cover, row) in covers.iter().zip(&covered).take(count) {
            let (micropolygon, cell) = (&scanner.batch[row.slot as usize % BATCH], row.cell as usize);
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
            let hits = test.hits(cover, depths, limit);
            if PAINT {
                paint(planes, 0, &hits, micropolygon.color(0, &hits));
                paint(planes, size, &hits, micropolygon.color(1, &hits));
                paint(planes, 2 * size, &hits, micropolygon.color(2, &hits));
                paint(planes, ALPHA * size, &hits, Lanes::splat(simd, 1.0));
                paint(planes, DEPTH * size, &hits, hits.depth);
            } else {
                recorder.record_lanes(cell, &hits, micropolygon.vertices)?;
            }
            if cover.unsure != 0 {
                // Padding, and samples of another stretch, have no limit.
                let unsure = cover.unsure & bits(limit.simd_gt(f32::NEG_INFINITY));
                decide::<S, BLUR>(simd, micropolygon, cell, unsure, stretch, recorder)?;
            }
        }
    }
    Ok(())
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
