//! Tests each micropolygon against the cells in its bound, a row of eight samples at a time.
//!
//! Rows go through short loops: one for coverage, then one for depth and colour. As one loop the
//! chain of dependent steps is too long for the processor to overlap rows.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use tomales_geometry::dice::Outline;
use tomales_hider::Pattern;

use super::batch::{BATCH, Batch, Micropolygon, Row, set_up};
use super::hit::{Hits, Rays, normalised, quad_in};
use super::lanes::{Lanes, append_lanes, bits, lanes, load, share_of};
use super::record::Recorder;
use super::screen::Candidate;
use super::{Paint, Stretch, Survivor, splat};
use crate::lists::Entry;
use crate::visible::{ALPHA, DEPTH, VisiblePoints};

/// Rows that go through a loop together.
const ROWS: usize = 64;

#[derive(Default)]
pub struct Scanner {
    batch: Batch,
    touched: Box<Touched>,
}

/// The rows that their micropolygons touch.
#[repr(align(32))]
struct Touched {
    /// Three weights and their total; once they are listed, three weights and the depth.
    covers: [[[f32; 8]; 4]; ROWS],
    rows: [Row; ROWS],
    unsure: [u8; ROWS],
    /// The hits to list, each as eight times its row plus its lane.
    hits: [u32; 8 * ROWS + 8],
}

impl Default for Touched {
    fn default() -> Self {
        Self {
            covers: [[[0.0; 8]; 4]; ROWS],
            rows: [Row::default(); ROWS],
            unsure: [0; ROWS],
            hits: [0; 8 * ROWS + 8],
        }
    }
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
        for candidates in candidates.chunks(if recorder.is_probing() { 4 } else { BATCH }) {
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
    let (Scanner { batch, touched }, pattern) = (scanner, recorder.pattern);
    for rows in batch.rows(ROWS) {
        let (count, any_unsure) = cover::<S, BLUR>(simd, batch, rows, stretch, pattern, touched);
        // Hits keep the order of their micropolygons, whichever way they are found.
        let mut start = 0;
        while start < count {
            let unsure =
                any_unsure.then(|| (start..count).find(|&index| touched.unsure[index] != 0)).flatten();
            let span = start..unsure.map_or(count, |index| index + 1);
            start = span.end;
            match action {
                Action::Paint => {
                    paint::<S, BLUR>(simd, batch, touched, span, stretch, pattern, recorder.points)
                }
                Action::Round => {
                    round::<S, BLUR>(simd, batch, touched, span, stretch, pattern, recorder.points)
                }
                Action::List => list::<S, BLUR>(simd, batch, touched, span, stretch, recorder),
                Action::Record => record::<S, BLUR>(simd, batch, touched, span, stretch, recorder)?,
            }
            if let Some(index) = unsure {
                let (row, unsure) = (touched.rows[index], touched.unsure[index]);
                decide::<S, BLUR>(
                    simd,
                    &batch.micropolygons[row.slot()],
                    row.cell(),
                    unsure,
                    stretch,
                    recorder,
                )?;
            }
        }
    }
    Ok(())
}

/// The rays of a row, and how far through the stretch they are.
#[inline(always)]
fn rays_at<S: Simd, const BLUR: bool>(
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
fn cover<S: Simd, const BLUR: bool>(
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

/// The hits on one of the touched rows, whose samples have the depths `limit`.
#[inline(always)]
fn hits_at<S: Simd, const BLUR: bool>(
    micropolygon: &Micropolygon,
    touched: &Touched,
    index: usize,
    limit: Lanes<S>,
    stretch: &Stretch,
    pattern: &Pattern,
) -> Hits<S> {
    let (simd, [b, c, d, total]) = (limit.simd, touched.covers[index % ROWS]);
    let weights =
        normalised([b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)], total.simd_into(simd));
    if !BLUR {
        return stretch.test.hits_at(weights, micropolygon.shade(Entry::DEPTH, weights), limit);
    }
    let time = load(simd, &pattern.times, touched.rows[index % ROWS].cell());
    let share = share_of(time, stretch.times);
    let depths = [
        micropolygon.corner(0, share)[2],
        micropolygon.corner(1, share)[2],
        micropolygon.corner(2, share)[2],
        micropolygon.corner(3, share)[2],
    ];
    let hits = stretch.test.hits(weights, depths, limit);
    Hits { found: hits.found & time.simd_ge(stretch.times[0]) & time.simd_lt(stretch.times[1]), ..hits }
}

/// The planes up to depth, with one length so that one check of bounds serves all.
#[inline(always)]
pub fn planes(planes: &mut [f32], size: usize) -> [&mut [f32]; DEPTH + 1] {
    let (red, rest) = planes.split_at_mut(size);
    let (green, rest) = rest.split_at_mut(size);
    let (blue, rest) = rest.split_at_mut(size);
    let (alpha, rest) = rest.split_at_mut(size);
    [red, green, blue, alpha, &mut rest[..size]]
}

/// All loads come before all stores. Otherwise the compiler makes masked stores, which on AMD
/// processors cost as much as the rest of sampling.
#[inline(always)]
fn paint_row<S: Simd>(
    planes: &mut [&mut [f32]; DEPTH + 1],
    cell: usize,
    hits: &Hits<S>,
    micropolygon: &Micropolygon,
) {
    let (simd, found) = (hits.depth.simd, hits.found);
    let old = [load(simd, planes[0], cell), load(simd, planes[1], cell), load(simd, planes[2], cell)];
    let alpha = found.select(Lanes::splat(simd, micropolygon.alpha), load(simd, planes[ALPHA], cell));
    let depth =
        load(simd, planes[DEPTH], cell).min(found.select(hits.depth, Lanes::splat(simd, f32::INFINITY)));
    depth.store_slice(&mut planes[DEPTH][cell..cell + 8]);
    alpha.store_slice(&mut planes[ALPHA][cell..cell + 8]);
    found.select(micropolygon.shade(0, hits.weights), old[0]).store_slice(&mut planes[0][cell..cell + 8]);
    found.select(micropolygon.shade(1, hits.weights), old[1]).store_slice(&mut planes[1][cell..cell + 8]);
    found.select(micropolygon.shade(2, hits.weights), old[2]).store_slice(&mut planes[2][cell..cell + 8]);
}

#[simd]
fn paint<S: Simd, const BLUR: bool>(
    simd: S,
    batch: &Batch,
    touched: &Touched,
    span: Range<usize>,
    stretch: &Stretch,
    pattern: &Pattern,
    points: &mut VisiblePoints,
) {
    let (mut planes, stretch) = (planes(&mut points.planes, points.plane_size), *stretch);
    for index in span {
        let row = touched.rows[index % ROWS];
        let (micropolygon, cell) = (&batch.micropolygons[row.slot()], row.cell());
        let hits = hits_at::<S, BLUR>(
            micropolygon,
            touched,
            index,
            load(simd, planes[DEPTH], cell),
            &stretch,
            pattern,
        );
        paint_row(&mut planes, cell, &hits, micropolygon);
    }
}

#[simd]
fn round<S: Simd, const BLUR: bool>(
    simd: S,
    batch: &Batch,
    touched: &Touched,
    span: Range<usize>,
    stretch: &Stretch,
    pattern: &Pattern,
    points: &mut VisiblePoints,
) {
    let (stretch, outline) = (*stretch, stretch.grid.outline);
    for index in span {
        let row = touched.rows[index % ROWS];
        let (micropolygon, cell) = (&batch.micropolygons[row.slot()], row.cell());
        let limit = load(simd, points.depths(), cell);
        let hits = hits_at::<S, BLUR>(micropolygon, touched, index, limit, &stretch, pattern);
        if let Outline::Gaussian { depth } = outline {
            let [red, green, blue] = micropolygon.color();
            splat::blend(
                points,
                cell,
                &hits,
                depth,
                [(0, red), (1, green), (2, blue), (ALPHA, 1.0)].into_iter(),
            );
        } else {
            let hits = Hits { found: hits.found & splat::offset_squared(hits.weights).simd_le(1.0), ..hits };
            paint_row(&mut planes(&mut points.planes, points.plane_size), cell, &hits, micropolygon);
        }
    }
}

#[simd]
fn list<S: Simd, const BLUR: bool>(
    simd: S,
    batch: &Batch,
    touched: &mut Touched,
    span: Range<usize>,
    stretch: &Stretch,
    recorder: &mut Recorder,
) {
    let (least_light, pattern, stretch) = (recorder.least_light(), recorder.pattern, *stretch);
    let is_in_solid = recorder.is_in_solid();
    let VisiblePoints { planes: floats, plane_size, lists, .. } = recorder.points;
    let mut planes = planes(floats, *plane_size);
    let [light, deepest] = &mut lists.veils;
    let mut veils = [&mut light[..*plane_size], &mut deepest[..*plane_size]];
    let mut count = 0;
    for index in span {
        let row = touched.rows[index % ROWS];
        let (micropolygon, cell) = (&batch.micropolygons[row.slot()], row.cell());
        let limit = load(simd, planes[DEPTH], cell);
        let hits = hits_at::<S, BLUR>(micropolygon, touched, index, limit, &stretch, pattern);
        if micropolygon.is_listed {
            let [b, c, d] = hits.weights;
            touched.covers[index % ROWS] = [b.to_array(), c.to_array(), d.to_array(), hits.depth.to_array()];
            count = append_lanes(&mut touched.hits, count, 8 * index as u32, bits(hits.found));
            if least_light > 0.0 && micropolygon.clarity < 1.0 {
                veil(&mut veils, &mut planes, cell, &hits, micropolygon.clarity, least_light);
            }
        } else {
            paint_row(&mut planes, cell, &hits, micropolygon);
        }
    }
    lists.expect(count, is_in_solid);
    for &hit in &touched.hits[..count] {
        let (index, lane) = (hit as usize / 8 % ROWS, hit as usize % 8);
        let (row, [b, c, d, depth]) = (touched.rows[index], &touched.covers[index]);
        let entry = lists.push(row.cell() + lane);
        *entry = batch.micropolygons[row.slot()].entry(simd, [b[lane], c[lane], d[lane]]);
        if BLUR {
            entry.0[Entry::DEPTH] = depth[lane];
        }
    }
}

/// Dims a row of samples by hits that let `clarity` through. One that gets too dark is closed behind
/// the deepest of the hits that dimmed it, and starts afresh, so that nearer hits can close it sooner.
#[inline(always)]
fn veil<S: Simd>(
    veils: &mut [&mut [f32]; 2],
    planes: &mut [&mut [f32]; DEPTH + 1],
    cell: usize,
    hits: &Hits<S>,
    clarity: f32,
    least_light: f32,
) {
    let simd = hits.depth.simd;
    let (one, nowhere) = (Lanes::splat(simd, 1.0), Lanes::splat(simd, f32::NEG_INFINITY));
    let light = load(simd, veils[0], cell) * hits.found.select(Lanes::splat(simd, clarity), one);
    let deepest = load(simd, veils[1], cell).max(hits.found.select(hits.depth, nowhere));
    let (is_dark, limit) = (light.simd_lt(least_light), load(simd, planes[DEPTH], cell));
    let closes = is_dark & deepest.simd_lt(limit);
    let alpha = load(simd, planes[ALPHA], cell);
    let alpha = alpha + (closes & alpha.simd_eq(0.0)).select(one, one - one);
    is_dark.select(one, light).store_slice(&mut veils[0][cell..cell + 8]);
    is_dark.select(nowhere, deepest).store_slice(&mut veils[1][cell..cell + 8]);
    limit.min(closes.select(deepest, -nowhere)).store_slice(&mut planes[DEPTH][cell..cell + 8]);
    alpha.store_slice(&mut planes[ALPHA][cell..cell + 8]);
}

#[simd]
fn record<S: Simd, const BLUR: bool>(
    simd: S,
    batch: &Batch,
    touched: &Touched,
    span: Range<usize>,
    stretch: &Stretch,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    for index in span {
        let row = touched.rows[index % ROWS];
        let (micropolygon, limit) =
            (&batch.micropolygons[row.slot()], load(simd, recorder.points.depths(), row.cell()));
        let hits = hits_at::<S, BLUR>(micropolygon, touched, index, limit, stretch, recorder.pattern);
        for lane in lanes(bits(hits.found)) {
            recorder.record(row.cell() + lane, hits.lane(lane), micropolygon.index)?;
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
    let (pattern, [start, end]) = (recorder.pattern, stretch.times);
    let (rays, share) =
        rays_at::<S, BLUR>(simd, cell, [&pattern.slopes[0], &pattern.slopes[1]], stretch, pattern);
    let corners = micropolygon.sheared::<S, BLUR>(&stretch.test, &rays, share);
    lanes(unsure).filter(|lane| !BLUR || (start..end).contains(&pattern.times[cell + lane])).try_for_each(
        |lane| {
            recorder.record_exactly(cell + lane, &stretch.test, quad_in(&corners, lane), micropolygon.index)
        },
    )
}
