//! Surface splatting (Zwicker et al. 2001): a sample's colour is the mean of the splats that cover it
//! at about one depth, each weighted by a Gaussian of the distance from its centre.

use fearless_simd::{mask32x8, prelude::*};

use super::hit::Hits;
use super::lanes::{Lanes, load};
use crate::visible::{DEPTH, VisiblePoints};

/// The square of the distance from a point's centre, in radii, from the weights of its last three
/// [corners](tomales_geometry::dice::Outline::CORNERS).
#[inline(always)]
pub fn offset_squared<T>([b, c, d]: [T; 3]) -> T
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Mul<Output = T> + std::ops::Add<f32, Output = T>,
{
    let (x, y) = (b + c, c + d);
    let (x, y) = (x + x + -1.0, y + y + -1.0);
    x * x + y * y
}

/// Takes in the hits of an opaque splat on the row of samples at `cell`. `values` are its colour,
/// alpha and extra variables, each with its plane. It blends with splats within `reach` of its depth.
#[inline(always)]
pub fn blend<S: Simd>(
    points: &mut VisiblePoints,
    cell: usize,
    hits: &Hits<S>,
    reach: f32,
    values: impl Iterator<Item = (usize, f32)>,
) {
    let (simd, size, row) = (hits.depth.simd, points.plane_size, cell..cell + 8);
    let [depths, totals] = &mut points.splats;
    if totals.is_empty() {
        depths.resize(size, f32::NAN);
        totals.resize(size, 0.0);
    }
    let (zero, inner) = (Lanes::splat(simd, 0.0), 1.0 - offset_squared(hits.weights));
    let (nearest, total) = (load(simd, &points.planes, DEPTH * size + cell), load(simd, totals, cell));
    let last = load(simd, depths, cell);
    let joins = last.simd_eq(nearest) & (hits.depth + reach).simd_ge(nearest);
    let counts: mask32x8<S> = hits.found & inner.simd_ge(0.0) & (joins | hits.depth.simd_lt(nearest));
    // Close to a Gaussian whose deviation is 0.28 radii, and zero at the rim.
    let cube = inner.max(0.01) * inner.max(0.01) * inner.max(0.01);
    let sum = cube.mul_add(cube, joins.select(total, zero));
    let (share, depth) =
        (counts.select(cube * cube / sum, zero), counts.select(hits.depth.min(nearest), nearest));
    depth.store_slice(&mut points.planes[DEPTH * size + cell..][..8]);
    counts.select(depth, last).store_slice(&mut depths[row.clone()]);
    counts.select(sum, total).store_slice(&mut totals[row]);
    for (plane, value) in values {
        let old = load(simd, &points.planes, plane * size + cell);
        counts
            .select((value - old).mul_add(share, old), old)
            .store_slice(&mut points.planes[plane * size + cell..][..8]);
    }
}
