//! Puts translucent hits, and those on solids, on the bucket's lists, and closes samples that get too dark.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::cover::{Covered, ROWS};
use super::hit::Hits;
use super::lanes::{Lanes, append_lanes, bits, load};
use super::paint::{Planes, paint_row, planes};
use super::record::Recorder;
use crate::lists::Entry;
use crate::visible::{ALPHA, DEPTH, VisiblePoints};

/// The hits of some rows, between the loop that finds them and the one that lists them.
#[repr(align(32))]
pub struct Waiting {
    /// For each row, three weights and the depth.
    rows: [[[f32; 8]; 4]; ROWS],
    /// Each as eight times its row plus its lane.
    hits: [u32; 8 * ROWS + 8],
}

impl Default for Waiting {
    fn default() -> Self {
        Self { rows: [[[0.0; 8]; 4]; ROWS], hits: [0; 8 * ROWS + 8] }
    }
}

#[simd]
pub fn list<S: Simd, const BLUR: bool>(
    simd: S,
    covered: Covered,
    rows: Range<usize>,
    waiting: &mut Waiting,
    recorder: &mut Recorder,
) {
    let (least_light, is_in_solid) = (recorder.least_light(), recorder.is_in_solid());
    let VisiblePoints { planes: floats, plane_size, lists, .. } = recorder.points;
    let mut planes = planes(floats, *plane_size);
    let [light, deepest] = &mut lists.veils;
    let mut veils = [&mut light[..*plane_size], &mut deepest[..*plane_size]];
    let mut count = 0;
    for index in rows {
        let (micropolygon, cell) = covered.row(index);
        let hits = covered.hits::<S, BLUR>(simd, index, planes[DEPTH]);
        if micropolygon.is_listed {
            let [b, c, d] = hits.weights;
            waiting.rows[index % ROWS] = [b.to_array(), c.to_array(), d.to_array(), hits.depth.to_array()];
            count = append_lanes(&mut waiting.hits, count, 8 * index as u32, bits(hits.found));
            if least_light > 0.0 && micropolygon.clarity < 1.0 {
                veil(&mut veils, &mut planes, cell, &hits, micropolygon.clarity, least_light);
            }
        } else {
            paint_row(&mut planes, cell, &hits, micropolygon);
        }
    }
    lists.expect(count, is_in_solid);
    for &hit in &waiting.hits[..count] {
        let (index, lane) = (hit as usize / 8 % ROWS, hit as usize % 8);
        let ((micropolygon, cell), [b, c, d, depth]) = (covered.row(index), &waiting.rows[index]);
        let entry = lists.push(cell + lane);
        *entry = micropolygon.entry(simd, [b[lane], c[lane], d[lane]]);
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
    planes: &mut Planes,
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
    let alpha = alpha + (closes & alpha.simd_eq(0.0)).select(one, Lanes::splat(simd, 0.0));
    is_dark.select(one, light).store_slice(&mut veils[0][cell..cell + 8]);
    is_dark.select(nowhere, deepest).store_slice(&mut veils[1][cell..cell + 8]);
    limit.min(closes.select(deepest, -nowhere)).store_slice(&mut planes[DEPTH][cell..cell + 8]);
    alpha.store_slice(&mut planes[ALPHA][cell..cell + 8]);
}
