//! Paints opaque hits over their samples, a row at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use tomales_geometry::dice::Outline;

use super::batch::Micropolygon;
use super::cover::Covered;
use super::hit::Hits;
use super::lanes::{Lanes, load};
use super::splat;
use crate::visible::{ALPHA, DEPTH, VisiblePoints};

pub type Planes<'a> = [&'a mut [f32]; DEPTH + 1];

/// The planes up to depth, with one length so that one check of bounds serves all.
#[inline(always)]
pub fn planes(planes: &mut [f32], size: usize) -> Planes<'_> {
    let (red, rest) = planes.split_at_mut(size);
    let (green, rest) = rest.split_at_mut(size);
    let (blue, rest) = rest.split_at_mut(size);
    let (alpha, rest) = rest.split_at_mut(size);
    [red, green, blue, alpha, &mut rest[..size]]
}

/// All loads come before all stores. Otherwise the compiler makes masked stores, which on AMD
/// processors cost as much as the rest of sampling.
#[inline(always)]
pub fn paint_row<S: Simd>(planes: &mut Planes, cell: usize, hits: &Hits<S>, micropolygon: &Micropolygon) {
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
pub fn paint<S: Simd, const BLUR: bool>(
    simd: S,
    covered: Covered,
    rows: Range<usize>,
    points: &mut VisiblePoints,
) {
    let mut planes = planes(&mut points.planes, points.plane_size);
    for index in rows {
        let (micropolygon, cell) = covered.row(index);
        let hits = covered.hits::<S, BLUR>(simd, index, planes[DEPTH]);
        paint_row(&mut planes, cell, &hits, micropolygon);
    }
}

/// For discs and splats, which are cut from their micropolygons.
#[simd]
pub fn paint_round<S: Simd, const BLUR: bool>(
    simd: S,
    covered: Covered,
    rows: Range<usize>,
    points: &mut VisiblePoints,
) {
    for index in rows {
        let (micropolygon, cell) = covered.row(index);
        let hits = covered.hits::<S, BLUR>(simd, index, points.depths());
        if let Outline::Gaussian { depth } = covered.stretch.grid.outline {
            let [red, green, blue] = micropolygon.color();
            let values = [(0, red), (1, green), (2, blue), (ALPHA, 1.0)];
            splat::blend(points, cell, &hits, depth, values.into_iter());
        } else {
            let hits = Hits { found: hits.found & splat::offset_squared(hits.weights).simd_le(1.0), ..hits };
            paint_row(&mut planes(&mut points.planes, points.plane_size), cell, &hits, micropolygon);
        }
    }
}
