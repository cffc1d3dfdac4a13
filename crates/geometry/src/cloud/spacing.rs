//! Widths and normals from each point's nearest neighbours (Hoppe et al. 1992).
//!
//! Neighbours are sought in the point's own cell of the k-d tree. At the cell's border they then
//! seem further away than they are, which can only close gaps.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_math::Bounds;

use super::both;
use crate::{PointStyle, Points, packed};

const CELL: usize = 64;
const LANES: usize = 16;
/// A point reaches to its neighbour of this rank. Points strewn at random then leave less than
/// a millionth of their surface bare.
const NEIGHBOURS: usize = 8;
/// A stray point reaches no further than this many times the median of its cell.
const MOST_REACH: f32 = 1.5;
/// The plane at a point is fitted to what lies within this many times the reach.
const PLANE_REACH: f32 = 1.5;

/// What is found for each point. A list that is not wanted is empty.
struct Findings<'a> {
    widths: &'a mut [f32],
    normals: &'a mut [f32],
}

impl Points {
    /// The points must be sorted.
    pub(crate) fn survey(&mut self, wants_widths: bool, parallel: bool) {
        let count = self.positions.len();
        let wants_normals = self.normals.is_empty() && self.style != PointStyle::Sphere;
        let [mut widths, mut normals] =
            [wants_widths, wants_normals].map(|wanted| vec![0.0; count * usize::from(wanted)]);
        // For points with too few distinct neighbours: the spacing if all were spread evenly.
        let sample =
            self.positions.iter().step_by(count.div_ceil(4096)).map(|&position| Vec3::from(position));
        let even = 0.5 * Bounds::of(sample).size().max_element() / (count as f32).sqrt();
        let even = if even.is_normal() { even } else { 0.25 };
        if wants_widths || wants_normals {
            let findings = Findings { widths: &mut widths, normals: &mut normals };
            survey(&self.positions, 0..count, even, findings, parallel);
        }
        for (list, found) in [(&mut self.widths, widths), (&mut self.normals, normals)] {
            if !found.is_empty() {
                *list = found;
            }
        }
    }
}

fn survey(
    positions: &[[f32; 3]],
    run: std::ops::Range<usize>,
    even: f32,
    findings: Findings,
    parallel: bool,
) {
    if run.len() <= CELL {
        // The last run may be short, and borrows from the one before.
        let cell = &positions[run.end.saturating_sub(CELL)..run.end];
        return dispatch!(Level::new(), simd => survey_cell(simd, cell, even, findings));
    }
    let half = run.len().next_power_of_two() / 2;
    let [widths, normals] =
        [findings.widths, findings.normals].map(|list| list.split_at_mut(half.min(list.len())));
    let (middle, parallel) = (run.start + half, parallel && half > 64 * CELL);
    let part = |run, widths, normals| survey(positions, run, even, Findings { widths, normals }, parallel);
    both(
        parallel,
        || part(run.start..middle, widths.0, normals.0),
        || part(middle..run.end, widths.1, normals.1),
    );
}

/// The findings are for the last points of the cell.
#[simd]
fn survey_cell<S: Simd>(simd: S, cell: &[[f32; 3]], even: f32, findings: Findings) {
    let mut planes = [[0.0; CELL]; 3];
    for (index, &[x, y, z]) in cell.iter().enumerate() {
        (planes[0][index], planes[1][index], planes[2][index]) = (x, y, z);
    }
    let mut reaches = [0.0; CELL];
    for first in (0..cell.len()).step_by(LANES) {
        let reach = neighbour_distance(load(simd, &planes, first), cell);
        reach
            .simd_lt(f32::INFINITY)
            .select(reach, f32x16::splat(simd, even))
            .store_slice(&mut reaches[first..first + LANES]);
    }
    let mut ranked = reaches;
    let most = MOST_REACH
        * *ranked[..cell.len()].select_nth_unstable_by_key(cell.len() / 2, |reach| reach.to_bits()).1;
    for (width, reach) in findings.widths.iter_mut().rev().zip(reaches[..cell.len()].iter().rev()) {
        *width = 2.0 * reach.min(most);
    }
    if findings.normals.is_empty() {
        return;
    }
    let mut normals = [[0.0; CELL]; 3];
    for first in (0..cell.len()).step_by(LANES) {
        let reach = f32x16::from_slice(simd, &reaches[first..first + LANES]) * PLANE_REACH;
        let found = flattest(moments(load(simd, &planes, first), reach, cell));
        for axis in 0..3 {
            found[axis].store_slice(&mut normals[axis][first..first + LANES]);
        }
    }
    for (normal, index) in findings.normals.iter_mut().rev().zip((0..cell.len()).rev()) {
        *normal = packed::from_normal(Vec3::new(normals[0][index], normals[1][index], normals[2][index]));
    }
}

type Triple<S> = [f32x16<S>; 3];
/// A symmetric matrix: xx, yy and zz, and then yz, zx and xy.
type Symmetric<S> = [Triple<S>; 2];

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &[[f32; CELL]; 3], first: usize) -> Triple<S> {
    let lanes = first..first + LANES;
    [
        f32x16::from_slice(simd, &x[lanes.clone()]),
        f32x16::from_slice(simd, &y[lanes.clone()]),
        f32x16::from_slice(simd, &z[lanes]),
    ]
}

/// Infinite if there are too few. Points that coincide with this one do not count.
#[inline(always)]
fn neighbour_distance<S: Simd>([x, y, z]: Triple<S>, cell: &[[f32; 3]]) -> f32x16<S> {
    let far = f32x16::splat(x.simd, f32::INFINITY);
    let mut nearest = [far; NEIGHBOURS];
    for other in cell {
        let (dx, dy, dz) = (x - other[0], y - other[1], z - other[2]);
        let square = dx.mul_add(dx, dy.mul_add(dy, dz * dz));
        let mut square = square.simd_gt(0.0).select(square, far);
        for kept in &mut nearest {
            (*kept, square) = (kept.min(square), kept.max(square));
        }
    }
    nearest[NEIGHBOURS - 1].sqrt()
}

/// The covariance of the points within `reach`, in units of that.
#[inline(always)]
fn moments<S: Simd>([x, y, z]: Triple<S>, reach: f32x16<S>, cell: &[[f32; 3]]) -> Symmetric<S> {
    let (zero, unit) = (f32x16::splat(x.simd, 0.0), 1.0 / reach);
    let [mut total, mut mx, mut my, mut mz, mut xx, mut yy, mut zz, mut yz, mut zx, mut xy] = [zero; 10];
    for other in cell {
        let (dx, dy, dz) = ((x - other[0]) * unit, (y - other[1]) * unit, (z - other[2]) * unit);
        let weight = (1.0 - dx.mul_add(dx, dy.mul_add(dy, dz * dz))).max(0.0);
        let (wx, wy, wz) = (dx * weight, dy * weight, dz * weight);
        (total, mx, my, mz) = (total + weight, mx + wx, my + wy, mz + wz);
        (xx, yy, zz) = (wx.mul_add(dx, xx), wy.mul_add(dy, yy), wz.mul_add(dz, zz));
        (yz, zx, xy) = (wy.mul_add(dz, yz), wz.mul_add(dx, zx), wx.mul_add(dy, xy));
    }
    // The small term gives points on a line one of the planes through it.
    let (share, least) = (1.0 / total, (xx + yy + zz) * 1e-4);
    [
        [xx - mx * mx * share + least, yy - my * my * share + least, zz - mz * mz * share + least],
        [yz - my * mz * share, zx - mz * mx * share, xy - mx * my * share],
    ]
}

/// The eigenvector of the least eigenvalue, which is that of the adjugate's greatest. Squaring brings it out.
#[inline(always)]
fn flattest<S: Simd>([[a, b, c], [d, e, f]]: Symmetric<S>) -> Triple<S> {
    let (mut diagonal, mut off) =
        ([b * c - d * d, c * a - e * e, a * b - f * f], [e * f - a * d, f * d - b * e, d * e - c * f]);
    for _ in 0..3 {
        let ([a, b, c], [d, e, f]) = (diagonal, off);
        let scale = 1.0 / ((a + b + c) * (a + b + c)).max(1e-30);
        diagonal = [
            (a * a + f * f + e * e) * scale,
            (f * f + b * b + d * d) * scale,
            (e * e + d * d + c * c) * scale,
        ];
        off = [(f * e + (b + c) * d) * scale, (f * d + (a + c) * e) * scale, (e * d + (a + b) * f) * scale];
    }
    let ([a, b, c], [d, e, f]) = (diagonal, off);
    let (first, second) = (a.simd_gt(b.max(c)), b.simd_gt(c));
    [
        first.select(a, second.select(f, e)),
        first.select(f, second.select(b, d)),
        first.select(e, second.select(d, c)),
    ]
}
