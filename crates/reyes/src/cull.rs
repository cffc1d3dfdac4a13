//! Cull: the depth pyramid of one bucket (Greene, Kass and Miller 1993).
//!
//! Above the samples stand the greatest depth of each tile of cells, and of the whole bucket. Depths
//! only ever fall, so an old value is still safe, and a tile is looked at again only when that could
//! hide something.
//!
//! Approximate culling passes over a tile's few deepest samples, as the opacity threshold of a
//! hierarchical occlusion map does (Zhang et al. 1997).

use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;
use smallvec::SmallVec;
use tomales_math::Rect;

use crate::bound::Extent;
use crate::visible::VisiblePoints;

/// Cells on a side of a tile: one SIMD vector.
const TILE: usize = 8;

#[derive(Default)]
pub struct DepthPyramid {
    tiles: Vec<Tile>,
    across: usize,
    /// How many samples of a tile may be open without counting.
    ignored: usize,
    farthest: f32,
}

#[derive(Clone, Copy)]
struct Tile {
    farthest: f32,
    touched: bool,
}

impl DepthPyramid {
    pub fn clear(&mut self, points: &VisiblePoints, threshold: f32) {
        self.ignored = ((1.0 - threshold.clamp(0.5, 1.0)) * (TILE * TILE) as f32) as usize;
        self.across = points.cells.width().div_ceil(TILE);
        self.farthest = f32::INFINITY;
        self.tiles.clear();
        let tile = Tile { farthest: f32::INFINITY, touched: false };
        self.tiles.resize(self.across * points.cells.height().div_ceil(TILE), tile);
    }

    /// Nothing at this depth or beyond can show in the bucket.
    pub fn farthest(&self) -> f32 {
        self.farthest
    }

    /// Notes that depths in `cells` may have fallen.
    pub fn touch(&mut self, cells: &Rect, points: &VisiblePoints) {
        let [columns, rows] = tiles_over(cells, points);
        for row in rows {
            self.tiles[row * self.across..][columns.clone()].iter_mut().for_each(|tile| tile.touched = true);
        }
    }

    pub fn hides(&mut self, extent: &Extent, points: &VisiblePoints) -> bool {
        dispatch!(Level::new(), simd => hides(simd, self, extent, points))
    }
}

fn tiles_over(cells: &Rect, points: &VisiblePoints) -> [std::ops::Range<usize>; 2] {
    let (bucket, cells) = (points.cells, cells.intersection(&points.cells));
    if cells.is_empty() {
        return [0..0, 0..0];
    }
    let range = |start: i32, end: i32| start as usize / TILE..(end as usize).div_ceil(TILE);
    [
        range(cells.left - bucket.left, cells.right - bucket.left),
        range(cells.top - bucket.top, cells.bottom - bucket.top),
    ]
}

/// The greatest depth of a tile but for `ignored` samples, or as many in proportion if the frame's edge cuts it.
#[inline(never)]
fn farthest_but<'a>(ignored: usize, lines: impl Iterator<Item = &'a [f32]>) -> f32 {
    let mut depths: SmallVec<[f32; TILE * TILE]> =
        lines.flatten().copied().filter(|&depth| depth > f32::NEG_INFINITY).collect();
    let rank = ignored * depths.len() / (TILE * TILE);
    *depths.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1
}

/// Whether any sample that is both in a tile and in an extent is deeper than that. A small object
/// covers little of a tile, and in a crowd most tiles have a gap somewhere.
#[inline(always)]
fn shows_in<S: Simd>(simd: S, [column, row]: [usize; 2], extent: &Extent, points: &VisiblePoints) -> bool {
    let (left, top) = (points.cells.left + (column * TILE) as i32, points.cells.top + (row * TILE) as i32);
    let rows = extent.cells.top.max(top)..extent.cells.bottom.min(points.cells.bottom).min(top + TILE as i32);
    let mut farthest = f32x8::splat(simd, f32::NEG_INFINITY);
    for y in rows {
        let start = (y - points.cells.top) as usize * points.stride + column * TILE;
        farthest = farthest.max(f32x8::from_slice(simd, &points.depths()[start..start + TILE]));
    }
    let xs = i32x8::from_fn(simd, |lane| left + lane as i32);
    (farthest.simd_gt(extent.nearest) & xs.simd_ge(extent.cells.left) & xs.simd_lt(extent.cells.right))
        .any_true()
}

#[simd]
fn hides<S: Simd>(simd: S, pyramid: &mut DepthPyramid, extent: &Extent, points: &VisiblePoints) -> bool {
    let [columns, rows] = tiles_over(&extent.cells, points);
    let depths = points.depths();
    let mut fell = false;
    for row in rows {
        for column in columns.clone() {
            let tile = &mut pyramid.tiles[row * pyramid.across + column];
            if tile.farthest > extent.nearest && tile.touched {
                let lines = (row * TILE..points.cells.height().min((row + 1) * TILE))
                    .map(|y| &depths[y * points.stride + column * TILE..][..TILE]);
                let farthest = if pyramid.ignored == 0 {
                    let mut farthest = f32x8::splat(simd, f32::NEG_INFINITY);
                    for line in lines {
                        farthest = farthest.max(f32x8::from_slice(simd, line));
                    }
                    farthest.reduce_max()
                } else {
                    farthest_but(pyramid.ignored, lines)
                };
                *tile = Tile { farthest, touched: false };
                fell = true;
            }
            if tile.farthest > extent.nearest && shows_in(simd, [column, row], extent, points) {
                return false;
            }
        }
    }
    if fell {
        pyramid.farthest = pyramid
            .tiles
            .iter()
            .fold(f32::NEG_INFINITY, |far, tile| if tile.farthest > far { tile.farthest } else { far });
    }
    true
}
