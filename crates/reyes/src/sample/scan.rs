//! Tests each micropolygon against the cells in its bound, a row of eight samples at a time.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};

use super::hit::{Lanes, Points, Rays, bits, lanes, load, moved, quad_in, share_of, splat};
use super::record::Recorder;
use super::{Stretch, Survivor};
use super::screen::Candidate;

pub fn scan(
    stretch: &Stretch,
    candidates: &[Candidate],
    blurred: bool,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    dispatch!(Level::new(), simd => match (blurred, !stretch.grid.radii.is_empty(), recorder.plain_colors()) {
        (false, false, Some(colors)) => scan_as::<_, false, false, true>(simd, stretch, candidates, colors, recorder),
        (false, false, None) => scan_as::<_, false, false, false>(simd, stretch, candidates, &[], recorder),
        (false, true, Some(colors)) => scan_as::<_, false, true, true>(simd, stretch, candidates, colors, recorder),
        (false, true, None) => scan_as::<_, false, true, false>(simd, stretch, candidates, &[], recorder),
        (true, false, Some(colors)) => scan_as::<_, true, false, true>(simd, stretch, candidates, colors, recorder),
        (true, false, None) => scan_as::<_, true, false, false>(simd, stretch, candidates, &[], recorder),
        (true, true, _) => scan_as::<_, true, true, false>(simd, stretch, candidates, &[], recorder),
    })
}

#[inline(always)]
fn corners_of(pose: &[Vec3], [a, b, c, d]: [u16; 4]) -> [Vec3; 4] {
    [pose[usize::from(a)], pose[usize::from(b)], pose[usize::from(c)], pose[usize::from(d)]]
}

#[inline(always)]
fn splat_corners<S: Simd>(simd: S, [a, b, c, d]: [Vec3; 4]) -> [Points<S>; 4] {
    [splat(simd, a), splat(simd, b), splat(simd, c), splat(simd, d)]
}

/// `PAINT` says that hits take the vertices' `colors` and need no other care.
#[simd]
fn scan_as<S: Simd, const BLUR: bool, const DISCS: bool, const PAINT: bool>(
    simd: S,
    stretch: &Stretch,
    candidates: &[Candidate],
    colors: &[Vec3A],
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    let Stretch { grid, poses, times, test } = *stretch;
    let (pattern, stride) = (recorder.pattern, recorder.points.stride);
    let zero = Lanes::splat(simd, 0.0);
    for &Candidate { micropolygon, columns: [left, right], rows: [top, bottom] } in candidates {
        let vertices = grid.micropolygons[micropolygon as usize];
        let start = corners_of(poses[0], vertices);
        let end = if BLUR { corners_of(poses[1], vertices) } else { start };
        let travel = splat_corners(simd, [end[0] - start[0], end[1] - start[1], end[2] - start[2], end[3] - start[3]]);
        let start = splat_corners(simd, start);
        let colors = if PAINT { recorder.corners(colors, vertices) } else { [Vec3A::ZERO; 4] };
        let radius = if DISCS { Lanes::splat(simd, grid.radii[usize::from(vertices[0])]) } else { zero };

        let (mut column, mut row) = (left, top);
        while column < right {
            let cell = usize::from(row) * stride + usize::from(column);
            let mut limit = load(simd, recorder.points.depths(), cell);
            let slope = [load(simd, &pattern.slopes[0], cell), load(simd, &pattern.slopes[1], cell)];
            let (mut rays, mut corners) = (Rays { slope, lens: [zero; 2] }, start);
            if BLUR {
                let time = load(simd, &pattern.times, cell);
                limit = (time.simd_ge(times[0]) & time.simd_lt(times[1])).select(limit, zero + f32::NEG_INFINITY);
                rays.lens = [load(simd, &pattern.lens[0], cell), load(simd, &pattern.lens[1], cell)];
                for (corner, travel) in corners.iter_mut().zip(&travel) {
                    *corner = moved(corner, travel, share_of(time, times));
                }
            }
            for corner in &mut corners {
                *corner = test.shear::<S, BLUR>(*corner, &rays);
            }
            let hits = if DISCS { test.discs(&corners[0], radius, limit) } else { test.quads(&corners, limit) };
            if PAINT {
                recorder.paint(cell, &hits, &colors);
            } else {
                recorder.record_lanes(cell, &hits, vertices)?;
            }
            if hits.unsure != 0 {
                // Padding, and samples of another stretch, have no limit.
                let unsure = hits.unsure & bits(limit.simd_gt(f32::NEG_INFINITY));
                for lane in lanes(unsure).filter(|&lane| column + (lane as u16) < right) {
                    recorder.record_exactly(cell + lane, &test, quad_in(&corners, lane), vertices)?;
                }
            }
            (column, row) = if row + 1 < bottom { (column, row + 1) } else { (column + 8, top) };
        }
    }
    Ok(())
}
