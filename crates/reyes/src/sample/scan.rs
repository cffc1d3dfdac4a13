//! Tests each micropolygon against the cells in its bound, a row of eight samples at a time.
//!
//! Rows go through short loops: one to [`cover`] them, then one to [`paint`] or [`list`] their hits. As one loop the
//! chain of dependent steps is too long for the processor to overlap rows.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use tomales_geometry::dice::Outline;

use super::batch::{BATCH, Batch, look_ahead, set_up};
use super::cover::{Covered, ROWS, Touched, cover, rays_at};
use super::hit::quad_in;
use super::lanes::{bits, lanes};
use super::list::{Waiting, list};
use super::paint::{paint, paint_round};
use super::record::Recorder;
use super::screen::Candidate;
use super::{Paint, Stretch, Survivor};

#[derive(Default)]
pub struct Scanner {
    batch: Batch,
    touched: Box<Touched>,
    waiting: Box<Waiting>,
}

/// What becomes of hits.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    /// They are opaque, and are painted over the samples.
    Paint,
    /// They are mostly translucent, or are on a solid.
    List,
    /// They are on opaque discs or splats, which are cut from their micropolygons.
    Round,
    /// They are left to the recorder, one at a time.
    Record,
}

impl Scanner {
    pub fn scan(
        &mut self,
        stretch: &Stretch,
        candidates: &[Candidate],
        recorder: &mut Recorder,
    ) -> Result<(), Survivor> {
        let first_trimmed = stretch.grid.trimmed.as_ref().map_or(u32::MAX, |trimmed| trimmed.first);
        let whole = candidates.partition_point(|candidate| candidate.micropolygon < first_trimmed);
        for (candidates, is_trimmed) in [(&candidates[..whole], false), (&candidates[whole..], true)] {
            recorder.is_trimmed = is_trimmed;
            self.scan_alike(stretch, candidates, recorder)?;
        }
        Ok(())
    }

    fn scan_alike(
        &mut self,
        stretch: &Stretch,
        candidates: &[Candidate],
        recorder: &mut Recorder,
    ) -> Result<(), Survivor> {
        let paint = recorder.plain_paint();
        let is_opaque = match paint {
            Paint::Nothing => None,
            Paint::Shading(shading) => Some(shading.opacities.is_opaque() && !recorder.is_in_solid()),
            Paint::Marks { .. } => Some(true),
        };
        let action = match (is_opaque, stretch.grid.outline == Outline::Whole) {
            (Some(true), true) => Action::Paint,
            (Some(false), true) => Action::List,
            (Some(true), false) => Action::Round,
            _ => Action::Record,
        };
        let mut batches = candidates.chunks(if recorder.is_probing() { 4 } else { BATCH });
        let mut ahead = [(); 2].map(|()| batches.next().unwrap_or_default());
        look_ahead(stretch, ahead, paint);
        while let [candidates @ [_, ..], next] = ahead {
            ahead = [next, batches.next().unwrap_or_default()];
            look_ahead(stretch, ahead, paint);
            dispatch!(Level::new(), simd => {
                set_up(simd, &mut self.batch, stretch, candidates, paint, recorder);
                if stretch.is_blurred { scan::<_, true>(simd, self, stretch, action, recorder) } else { scan::<_, false>(simd, self, stretch, action, recorder) }
            })?;
        }
        Ok(())
    }
}

#[simd]
fn scan<S: Simd, const BLUR: bool>(
    simd: S,
    scanner: &mut Scanner,
    stretch: &Stretch,
    action: Action,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    let (Scanner { batch, touched, waiting }, pattern) = (scanner, recorder.pattern);
    for rows in batch.rows(ROWS) {
        let (count, any_unsure) = cover::<S, BLUR>(simd, batch, rows, stretch, pattern, touched);
        let covered = Covered { batch, touched, stretch: *stretch, pattern };
        // Hits keep the order of their micropolygons, whichever way they are found.
        let mut start = 0;
        while start < count {
            let unsure =
                any_unsure.then(|| (start..count).find(|&index| touched.unsure[index] != 0)).flatten();
            let rows = start..unsure.map_or(count, |index| index + 1);
            start = rows.end;
            match action {
                Action::Paint => paint::<S, BLUR>(simd, covered, rows, recorder.points),
                Action::Round => paint_round::<S, BLUR>(simd, covered, rows, recorder.points),
                Action::List => list::<S, BLUR>(simd, covered, rows, waiting, recorder),
                Action::Record => record::<S, BLUR>(simd, covered, rows, recorder)?,
            }
            if let Some(index) = unsure {
                decide::<S, BLUR>(simd, covered, index, recorder)?;
            }
        }
    }
    Ok(())
}

#[simd]
fn record<S: Simd, const BLUR: bool>(
    simd: S,
    covered: Covered,
    rows: Range<usize>,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    for index in rows {
        let (micropolygon, cell) = covered.row(index);
        let hits = covered.hits::<S, BLUR>(simd, index, recorder.points.depths());
        for lane in lanes(bits(hits.found)) {
            recorder.record(cell + lane, hits.lane(lane), micropolygon.index)?;
        }
    }
    Ok(())
}

/// Settles the lanes of a row that the vector test was unsure of.
#[cold]
#[simd]
fn decide<S: Simd, const BLUR: bool>(
    simd: S,
    covered: Covered,
    index: usize,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    let (Covered { stretch, pattern, touched, .. }, (micropolygon, cell)) = (covered, covered.row(index));
    let (rays, share) =
        rays_at::<S, BLUR>(simd, cell, [&pattern.slopes[0], &pattern.slopes[1]], &stretch, pattern);
    let (corners, [start, end]) =
        (micropolygon.sheared::<S, BLUR>(&stretch.test, &rays, share), stretch.times);
    for lane in lanes(touched.unsure[index])
        .filter(|lane| !BLUR || (start..end).contains(&pattern.times[cell + lane]))
    {
        recorder.record_exactly(cell + lane, &stretch.test, quad_in(&corners, lane), micropolygon.index)?;
    }
    Ok(())
}
