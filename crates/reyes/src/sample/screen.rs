//! Culls single micropolygons: those outside the bucket, and those behind all of their samples.
//!
//! Most micropolygons of a typical frame end here, so the test has no branch that is hard to predict.
//! Where nothing is hidden it is wasted, so it backs off while its own figures show that.

use fearless_simd::{Level, dispatch, i32x4, i32x8, prelude::*};
use fearless_simd_macros::simd;
use tomales_accel::prefetch;

use super::lanes::{Lanes, load};
use crate::footprints::{Footprints, RUN};
use crate::statistics::{Counter, Tally};
use crate::visible::VisiblePoints;

/// A micropolygon that may show, and its cells from the corner of the bucket.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    pub micropolygon: u32,
    pub columns: [u16; 2],
    pub rows: [u16; 2],
}

/// Testing a micropolygon's depth costs about this many times less than sampling it.
const COST_RATIO: usize = 16;
/// After this many grids in a row on which the test did not pay, it is tried on one grid in so many.
const PATIENCE: usize = 8;

#[derive(Default)]
pub struct Screen {
    pub candidates: Vec<Candidate>,
    /// The grids since the test of depth last paid.
    barren: usize,
}

impl Screen {
    /// `bias` is added to every depth. Whether depths are tested changes only the time taken.
    pub fn run(&mut self, footprints: &Footprints, bias: f32, points: &VisiblePoints, tally: &mut Tally) {
        let candidates = &mut self.candidates;
        candidates.resize(footprints.insets.len(), Candidate::default());
        let tests_depth = self.barren < PATIENCE || self.barren.is_multiple_of(PATIENCE);
        let [inside, kept] = dispatch!(Level::new(), simd => if tests_depth {
            screen::<_, true>(simd, footprints, bias, points, candidates)
        } else {
            screen::<_, false>(simd, footprints, bias, points, candidates)
        });
        candidates.truncate(kept);
        self.barren = if (inside - kept) * COST_RATIO > inside { 0 } else { self.barren + 1 };
        tally.count(Counter::CulledMicropolygons, inside - kept);
        tally.count(Counter::UntestedMicropolygons, if tests_depth { 0 } else { inside });
    }
}

/// Returns how many micropolygons are in the bucket, and how many of those are candidates.
#[simd]
fn screen<S: Simd, const DEPTH: bool>(
    simd: S,
    footprints: &Footprints,
    bias: f32,
    points: &VisiblePoints,
    candidates: &mut [Candidate],
) -> [usize; 2] {
    let (bucket, stride, depths) = (points.cells, points.stride, points.depths());
    let origin = i32x4::load_array(simd, [bucket.left, bucket.top, -bucket.left, -bucket.top]);
    let clip = i32x4::load_array(simd, [bucket.left, bucket.top, -bucket.right, -bucket.bottom]);
    let lane = i32x8::from_fn(simd, |lane| lane as i32);
    for (run, &around) in footprints.runs.iter().enumerate() {
        let [left, top, right, bottom] = i32x4::load_array(simd, around).max(clip).to_array();
        if (left < -right) & (top < -bottom) {
            let last = footprints.insets.len().min((run + 1) * RUN) - 1;
            prefetch(&footprints.insets[run * RUN]);
            prefetch(&footprints.insets[last]);
            prefetch(&footprints.nearest[last]);
        }
    }
    let (mut inside, mut count) = (0, 0);
    let runs = footprints.insets.chunks(RUN).zip(footprints.nearest.chunks(RUN));
    for (run, ((insets, nearest), &around)) in runs.zip(&footprints.runs).enumerate() {
        let around = i32x4::load_array(simd, around);
        let [left, top, right, bottom] = around.max(clip).to_array();
        if (left >= -right) | (top >= -bottom) {
            continue;
        }
        for (offset, (inset, &nearest)) in insets.iter().zip(nearest).enumerate() {
            let cells = around + i32x4::from_fn(simd, |side| inset[side].into());
            let [left, top, right, bottom] = (cells.max(clip) - origin).to_array();
            let (right, bottom) = (-right, -bottom);
            if (left >= right) | (top >= bottom) {
                continue;
            }
            let (columns, rows) = ([left as u16, right as u16], [top as u16, bottom as u16]);
            candidates[count] = Candidate { micropolygon: (run * RUN + offset) as u32, columns, rows };
            inside += 1;
            if !DEPTH {
                count += 1;
                continue;
            }
            let (first, last) =
                (top as usize * stride + left as usize, (bottom - 1) as usize * stride + left as usize);
            let block = &depths[first..last + 8];
            let mut farthest = Lanes::splat(simd, f32::NEG_INFINITY);
            for row in 0..8 {
                farthest = farthest.max(load(simd, block, (row * stride).min(block.len() - 8)));
            }
            let shows = (farthest.simd_gt(nearest + bias) & lane.simd_lt(right - left)).any_true();
            count += usize::from(shows | (right - left > 8) | (bottom - top > 8));
        }
    }
    [inside, count]
}
