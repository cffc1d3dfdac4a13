//! Finds the rows of samples that a batch of micropolygons touches, and then the hits on each.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use tomales_hider::Pattern;

use super::Stretch;
use super::batch::{Batch, Micropolygon, Row};
use super::hit::{Hits, Rays, normalised};
use super::lanes::{Lanes, load, share_of};
use crate::lists::Entry;

/// Rows that go through a loop together.
pub const ROWS: usize = 64;

/// The rows that their micropolygons touch.
#[repr(align(32))]
pub struct Touched {
    /// Three weights and their total.
    covers: [[[f32; 8]; 4]; ROWS],
    rows: [Row; ROWS],
    pub unsure: [u8; ROWS],
}

impl Default for Touched {
    fn default() -> Self {
        Self { covers: [[[0.0; 8]; 4]; ROWS], rows: [Row::default(); ROWS], unsure: [0; ROWS] }
    }
}

/// Touched rows, with all that is needed to find their hits.
#[derive(Clone, Copy)]
pub struct Covered<'a> {
    pub batch: &'a Batch,
    pub touched: &'a Touched,
    pub stretch: Stretch<'a>,
    pub pattern: &'a Pattern,
}

/// The rays of a row, and how far through the stretch they are.
#[inline(always)]
pub fn rays_at<S: Simd, const BLUR: bool>(
    simd: S,
    cell: usize,
    slopes: [&[f32]; 2],
    stretch: &Stretch,
    pattern: &Pattern,
) -> (Rays<S>, Lanes<S>) {
    let (slope, zero) = ([load(simd, slopes[0], cell), load(simd, slopes[1], cell)], Lanes::splat(simd, 0.0));
    if !BLUR {
        return (Rays { slope, lens: [zero; 2] }, zero);
    }
    let lens = [load(simd, &pattern.lens[0], cell), load(simd, &pattern.lens[1], cell)];
    (Rays { slope, lens }, share_of(load(simd, &pattern.times, cell), stretch.times))
}

/// Fills `touched`, and returns the number of rows in it and whether any has an unsure lane.
#[simd]
pub fn cover<S: Simd, const BLUR: bool>(
    simd: S,
    batch: &Batch,
    rows: impl Iterator<Item = Row>,
    stretch: &Stretch,
    pattern: &Pattern,
    touched: &mut Touched,
) -> (usize, bool) {
    let (test, are_discs) = (stretch.test, !stretch.grid.radii.is_empty());
    let slopes = [&pattern.slopes[0][..], &pattern.slopes[1][..pattern.slopes[0].len()]];
    let (mut count, mut unsure) = (0, 0);
    for row in rows {
        let micropolygon = &batch.micropolygons[row.slot()];
        let (rays, share) = rays_at::<S, BLUR>(simd, row.cell(), slopes, stretch, pattern);
        let corners = micropolygon.sheared::<S, BLUR>(&test, &rays, share);
        let cover = if are_discs {
            test.discs(&corners[0], Lanes::splat(simd, micropolygon.radius))
        } else {
            test.quads(&corners)
        };
        let [b, c, d] = cover.weights;
        touched.covers[count % ROWS] = [b.to_array(), c.to_array(), d.to_array(), cover.total.to_array()];
        (touched.rows[count % ROWS], touched.unsure[count % ROWS]) = (row, cover.unsure);
        count += usize::from(cover.touched != 0);
        unsure |= cover.unsure;
    }
    (count, unsure != 0)
}

impl<'a> Covered<'a> {
    /// The micropolygon of a row, and its first cell.
    #[inline(always)]
    pub fn row(&self, index: usize) -> (&'a Micropolygon, usize) {
        let row = self.touched.rows[index % ROWS];
        (&self.batch.micropolygons[row.slot()], row.cell())
    }

    /// The hits on a row that are nearer than the bucket's `depths`.
    #[inline(always)]
    pub fn hits<S: Simd, const BLUR: bool>(&self, simd: S, index: usize, depths: &[f32]) -> Hits<S> {
        let ((micropolygon, cell), Stretch { test, times, .. }) = (self.row(index), &self.stretch);
        let (limit, [b, c, d, total]) = (load(simd, depths, cell), self.touched.covers[index % ROWS]);
        let weights =
            normalised([b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)], total.simd_into(simd));
        if !BLUR {
            return test.hits_at(weights, micropolygon.shade(Entry::DEPTH, weights), limit);
        }
        let time = load(simd, &self.pattern.times, cell);
        let share = share_of(time, *times);
        let depths = [
            micropolygon.corner(0, share)[2],
            micropolygon.corner(1, share)[2],
            micropolygon.corner(2, share)[2],
            micropolygon.corner(3, share)[2],
        ];
        let hits = test.hits(weights, depths, limit);
        Hits { found: hits.found & time.simd_ge(times[0]) & time.simd_lt(times[1]), ..hits }
    }
}
