//! Tests each micropolygon against the cells in its bound, a row of eight samples at a time.

use fearless_simd::{Level, dispatch, i32x4, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};

use super::hit::{Lanes, Points, Rays, bits, lanes, load, moved, quad_in, share_of, splat};
use super::record::Recorder;
use super::{Stretch, Survivor};
use crate::bound::nearest_depth;

pub fn scan(
    stretch: &Stretch,
    cells: &[[i32; 4]],
    blurred: bool,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    dispatch!(Level::new(), simd => match (blurred, !stretch.grid.radii.is_empty(), recorder.plain_colors()) {
        (false, false, Some(colors)) => scan_as::<_, false, false, true>(simd, stretch, cells, colors, recorder),
        (false, false, None) => scan_as::<_, false, false, false>(simd, stretch, cells, &[], recorder),
        (false, true, Some(colors)) => scan_as::<_, false, true, true>(simd, stretch, cells, colors, recorder),
        (false, true, None) => scan_as::<_, false, true, false>(simd, stretch, cells, &[], recorder),
        (true, false, Some(colors)) => scan_as::<_, true, false, true>(simd, stretch, cells, colors, recorder),
        (true, false, None) => scan_as::<_, true, false, false>(simd, stretch, cells, &[], recorder),
        (true, true, _) => scan_as::<_, true, true, false>(simd, stretch, cells, &[], recorder),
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

/// The least and the greatest depth.
#[inline(always)]
fn depth_range([a, b, c, d]: &[Vec3; 4]) -> (f32, f32) {
    let (least, greatest) =
        (|a: f32, b: f32| if a < b { a } else { b }, |a: f32, b: f32| if a > b { a } else { b });
    (least(least(a.z, b.z), least(c.z, d.z)), greatest(greatest(a.z, b.z), greatest(c.z, d.z)))
}

/// `PAINT` says that hits take the vertices' `colors` and need no other care.
#[simd]
fn scan_as<S: Simd, const BLUR: bool, const DISCS: bool, const PAINT: bool>(
    simd: S,
    stretch: &Stretch,
    cells: &[[i32; 4]],
    colors: &[Vec3A],
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    let Stretch { grid, poses, times, test } = *stretch;
    let (pattern, bucket, stride) = (recorder.pattern, recorder.points.cells, recorder.points.stride);
    let origin = i32x4::load_array(simd, [bucket.left, bucket.top, -bucket.left, -bucket.top]);
    let clip = i32x4::load_array(simd, [bucket.left, bucket.top, -bucket.right, -bucket.bottom]);
    let zero = Lanes::splat(simd, 0.0);
    for (&vertices, &cells) in grid.micropolygons.iter().zip(cells) {
        let [left, top, right, bottom] = (i32x4::load_array(simd, cells).max(clip) - origin).to_array();
        if (left >= -right) | (top >= -bottom) {
            continue;
        }
        let start = corners_of(poses[0], vertices);
        let end = if BLUR { corners_of(poses[1], vertices) } else { start };
        let ((least, greatest), (later_least, later_greatest)) = (depth_range(&start), depth_range(&end));
        let nearest = if BLUR {
            nearest_depth(least.min(later_least), greatest.max(later_greatest))
        } else {
            nearest_depth(least, greatest)
        };
        let travel =
            splat_corners(simd, [end[0] - start[0], end[1] - start[1], end[2] - start[2], end[3] - start[3]]);
        let start = splat_corners(simd, start);
        let colors = if PAINT { recorder.corners(colors, vertices) } else { [Vec3A::ZERO; 4] };
        let radius = if DISCS { Lanes::splat(simd, grid.radii[usize::from(vertices[0])]) } else { zero };

        for column in (left as usize..-right as usize).step_by(8) {
            for row in top as usize..-bottom as usize {
                let cell = row * stride + column;
                let mut limit = load(simd, recorder.points.depths(), cell);
                let slope = [load(simd, &pattern.slopes[0], cell), load(simd, &pattern.slopes[1], cell)];
                let (mut rays, mut corners) = (Rays { slope, lens: [zero; 2] }, start);
                if BLUR {
                    let time = load(simd, &pattern.times, cell);
                    limit = (time.simd_ge(times[0]) & time.simd_lt(times[1]))
                        .select(limit, zero + f32::NEG_INFINITY);
                    rays.lens = [load(simd, &pattern.lens[0], cell), load(simd, &pattern.lens[1], cell)];
                    for (corner, travel) in corners.iter_mut().zip(&travel) {
                        *corner = moved(corner, travel, share_of(time, times));
                    }
                }
                let open = bits(limit.simd_gt(nearest + test.bias));
                if open == 0 {
                    continue;
                }
                for corner in &mut corners {
                    *corner = test.shear::<S, BLUR>(*corner, &rays);
                }
                let hits =
                    if DISCS { test.discs(&corners[0], radius, limit) } else { test.quads(&corners, limit) };
                if PAINT {
                    recorder.paint(cell, &hits, &colors);
                } else {
                    recorder.record_lanes(cell, &hits, vertices)?;
                }
                if hits.unsure & open != 0 {
                    // Lanes past the bound may hold no sample at all.
                    for lane in lanes(hits.unsure & open).filter(|lane| column + lane < -right as usize) {
                        recorder.record_exactly(cell + lane, &test, quad_in(&corners, lane), vertices)?;
                    }
                }
            }
        }
    }
    Ok(())
}
