//! Rasterises a tile's draws, nearest first, in clip space.
//!
//! Eight triangles are set up at a time, and each then covers eight pixels at a time. The edge
//! functions are homogeneous (Olano and Greer 1997), so a triangle may cross the eye plane. Their
//! products are not fused, so two triangles give their shared edge exactly opposite values.

use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::Affine3A;
use tomales_math::Rect;

use crate::lens::Lens;
use crate::model::{CHUNK, Elements, PACK};
use crate::stage::{Speck, Stage};
use crate::tile::{ACROSS, Draw, Strip, Tile};

/// The greatest depths are gathered again after draws over this many pixels, with each draw counted as 16 more.
const STALE: i32 = 32768;
/// More than the rounding of a projected corner, in pixels.
const SLACK: f32 = 1e-3;

const OFFSETS: [f32; PACK] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

type Lanes<S> = f32x8<S>;
type Points<S> = [Lanes<S>; 3];

/// One draw in one tile.
struct Brush<'a> {
    lens: &'a Lens,
    to_clip: Affine3A,
    window: Rect,
    draw: u32,
    /// Triangles whose determinant has this sign face away; 0 keeps them all.
    back: f32,
    /// Takes a splat's radius to clip space.
    magnification: f32,
}

/// Rasterises the draws that were added since the last call.
pub fn rasterise(tile: &mut Tile, stage: &Stage, lens: &Lens) {
    if tile.drawn < tile.draws.len() {
        dispatch!(Level::new(), simd => rasterise_draws(simd, tile, stage, lens));
    }
}

#[simd]
fn rasterise_draws<S: Simd>(simd: S, tile: &mut Tile, stage: &Stage, lens: &Lens) {
    let (stage_to_clip, window) = (lens.within(&tile.pixels, &lens.to_clip), tile.window());
    let key =
        |(index, draw): (usize, &Draw)| u64::from(depth_order(draw.footprint.nearest)) << 32 | index as u64;
    let mut order: Vec<u64> = tile.draws.iter().enumerate().skip(tile.drawn).map(key).collect();
    order.sort_unstable();
    let mut touched = 0;
    for key in order {
        let draw @ Draw { footprint, instance, level, members } = tile.draws[key as u32 as usize];
        if touched > STALE {
            tile.gather_depths();
            touched = 0;
        }
        let part = tile.part_of(&footprint.pixels);
        if tile.hides(&part, footprint.nearest) {
            continue;
        }
        touched += (part.right - part.left) * (part.bottom - part.top) + 16;
        if members > 0 {
            let brush = Brush {
                lens,
                to_clip: stage_to_clip,
                window,
                draw: 0,
                back: 0.0,
                magnification: lens.magnification,
            };
            swarm(simd, &brush, &stage.specks[instance as usize..][..members.into()], &draw, tile);
            continue;
        }
        let instance = &stage.instances[instance as usize];
        let level = &stage.models[instance.model as usize].levels[usize::from(level)];
        let to_clip = stage_to_clip * instance.to_stage;
        let back = if instance.is_two_sided { 0.0 } else { to_clip.matrix3.determinant().signum() };
        let magnification = lens.magnification * instance.scale;
        let brush = Brush { lens, to_clip, window, draw: key as u32, back, magnification };
        for chunk in 0..level.chunks.len().max(1) {
            if let Some(bounds) = level.chunks.get(chunk)
                && lens
                    .footprint(bounds, &to_clip, &window)
                    .is_none_or(|seen| tile.hides(&seen.pixels, seen.nearest))
            {
                continue;
            }
            for pack in chunk * CHUNK..level.corners.len().div_ceil(PACK).min((chunk + 1) * CHUNK) {
                let first = (pack * PACK) as u32;
                match &level.elements {
                    Elements::Triangles(packs) => {
                        triangles(simd, &brush, &packs[pack], first, &mut tile.strips)
                    }
                    Elements::Splats(packs) => splats(simd, &brush, &packs[pack], first, &mut tile.strips),
                }
            }
        }
    }
    tile.drawn = tile.draws.len();
}

/// Bits that order as the depths do.
fn depth_order(depth: f32) -> u32 {
    if depth.is_sign_negative() { !depth.to_bits() } else { depth.to_bits() | 1 << 31 }
}

impl Brush<'_> {
    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, planes: &[[f32; PACK]]) -> Points<S> {
        let point = [
            Lanes::load_array(simd, planes[0]),
            Lanes::load_array(simd, planes[1]),
            Lanes::load_array(simd, planes[2]),
        ];
        [self.row(point, 0), self.row(point, 1), self.row(point, 2)]
    }

    #[inline(always)]
    fn row<S: Simd>(&self, [x, y, z]: Points<S>, axis: usize) -> Lanes<S> {
        let map = &self.to_clip;
        x.mul_add(
            map.x_axis[axis],
            y.mul_add(map.y_axis[axis], z.mul_add(map.z_axis[axis], map.w_axis[axis])),
        )
    }

    #[inline(always)]
    fn w<S: Simd>(&self, depth: Lanes<S>) -> Lanes<S> {
        if self.lens.is_perspective { depth } else { Lanes::splat(depth.simd, 1.0) }
    }
}

#[inline(always)]
fn cross<S: Simd>([ax, ay, aw]: Points<S>, [bx, by, bw]: Points<S>) -> Points<S> {
    [ay * bw - aw * by, aw * bx - ax * bw, ax * by - ay * bx]
}

/// The first and last pixel that triangles may cover along one axis. `ahead` tells which can be projected.
#[inline(always)]
fn reach<S: Simd>(
    at: Points<S>,
    w: Points<S>,
    inverse_w: Points<S>,
    ahead: mask32x8<S>,
    size: i32,
) -> [Lanes<S>; 2] {
    let [a, b, c] = [at[0] * inverse_w[0], at[1] * inverse_w[1], at[2] * inverse_w[2]];
    let (zero, last) = (Lanes::splat(a.simd, 0.0), Lanes::splat(a.simd, size as f32 - 1.0));
    let is_before = at[0].max(at[1]).max(at[2]).simd_lt(0.0);
    let is_after = (at[0] - last * w[0]).min(at[1] - last * w[1]).min(at[2] - last * w[2]).simd_gt(0.0);
    let anywhere = (is_before | is_after).select(zero - 1.0, last);
    [
        ahead.select((a.min(b).min(c) - SLACK).ceil().max(zero), zero),
        ahead.select((a.max(b).max(c) + SLACK).floor().min(last), anywhere),
    ]
}

/// Eight triangles, ready for their pixels.
struct Setup {
    /// For the edge opposite each corner, `[a, b, c]` such that `a * x + b * y + c` is not negative inside.
    edges: [[[f32; PACK]; 3]; 3],
    depths: [[f32; PACK]; 3],
    /// Left, right, top and bottom, all included.
    sides: [[u32; PACK]; 4],
}

#[inline(always)]
fn signed<S: Simd>([a, b, c]: Points<S>, sign: Lanes<S>) -> [[f32; PACK]; 3] {
    [(a * sign).to_array(), (b * sign).to_array(), (c * sign).to_array()]
}

#[inline(always)]
fn whole<S: Simd>(value: Lanes<S>) -> [u32; PACK] {
    value.to_int::<i32x8<S>>().bitcast::<u32x8<S>>().to_array()
}

#[inline(always)]
fn triangles<S: Simd>(simd: S, brush: &Brush, pack: &[[f32; PACK]; 9], first: u32, strips: &mut [Strip]) {
    let [a, b, c] =
        [brush.place(simd, &pack[..3]), brush.place(simd, &pack[3..6]), brush.place(simd, &pack[6..])];
    let w = [brush.w(a[2]), brush.w(b[2]), brush.w(c[2])];
    let inverse_w = [1.0 / w[0], 1.0 / w[1], 1.0 / w[2]];
    let ahead = w[0].min(w[1]).min(w[2]).simd_gt(0.0);
    let [left, right] = reach([a[0], b[0], c[0]], w, inverse_w, ahead, brush.window.right);
    let [top, bottom] = reach([a[1], b[1], c[1]], w, inverse_w, ahead, brush.window.bottom);
    let shows = left.simd_le(right) & top.simd_le(bottom) & a[2].max(b[2]).max(c[2]).simd_ge(brush.lens.near);
    if !shows.any_true() {
        return;
    }
    let corners = [[a[0], a[1], w[0]], [b[0], b[1], w[1]], [c[0], c[1], w[2]]];
    let edges = [cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1])];
    let determinant = edges[0][0] * a[0] + edges[0][1] * a[1] + edges[0][2] * w[0];
    let faces = determinant.abs().simd_gt(0.0) & (determinant * brush.back).simd_le(0.0);
    let sign = Lanes::splat(simd, 1.0).copysign(determinant);
    let setup = Setup {
        edges: [signed(edges[0], sign), signed(edges[1], sign), signed(edges[2], sign)],
        depths: [a[2].to_array(), b[2].to_array(), c[2].to_array()],
        sides: [whole(left), whole(right), whole(top), whole(bottom)],
    };
    let mut lanes = (shows & faces).to_bitmask();
    while let Some(lane) = next_lane(&mut lanes) {
        cover(simd, brush, &setup, lane, first + lane as u32, strips);
    }
}

#[inline(always)]
fn cover<S: Simd>(simd: S, brush: &Brush, setup: &Setup, lane: usize, element: u32, strips: &mut [Strip]) {
    let Setup { edges: [first, second, third], depths, sides: [left, right, top, bottom] } = setup;
    let (offsets, is_small) = (Lanes::load_array(simd, OFFSETS), bottom[lane] - top[lane] < 16);
    for column in left[lane] as usize / PACK..right[lane] as usize / PACK + 1 {
        let x = offsets + (column * PACK) as f32;
        let along = [
            x.mul_add(first[0][lane], first[2][lane]),
            x.mul_add(second[0][lane], second[2][lane]),
            x.mul_add(third[0][lane], third[2][lane]),
        ];
        let mut y = Lanes::splat(simd, top[lane] as f32);
        for row in top[lane] as usize..bottom[lane] as usize + 1 {
            let a = y.mul_add(first[1][lane], along[0]);
            let b = y.mul_add(second[1][lane], along[1]);
            let c = y.mul_add(third[1][lane], along[2]);
            y += 1.0;
            let strip = &mut strips[row * ACROSS + column];
            let share = 1.0 / (a + b + c);
            let depth = a.mul_add(depths[0][lane], b.mul_add(depths[1][lane], c * depths[2][lane])) * share;
            let known = Lanes::load_array(simd, strip.depth);
            let wins = a.min(b).min(c).simd_ge(0.0) & depth.simd_lt(known) & depth.simd_ge(brush.lens.near);
            // In a small triangle, guessing wrong here costs more than the writing does.
            if is_small || wins.any_true() {
                claim(simd, strip, wins, depth, [brush.draw, element]);
                strip.weights = [
                    wins.select(b * share, Lanes::load_array(simd, strip.weights[0])).to_array(),
                    wins.select(c * share, Lanes::load_array(simd, strip.weights[1])).to_array(),
                ];
            }
        }
    }
}

/// Eight discs, ready for their pixels.
struct Discs {
    /// The lanes that may cover any.
    lanes: u64,
    /// `x`, `y`, depth and the square of the radius.
    values: [[f32; PACK]; 4],
    sides: [[u32; PACK]; 4],
}

impl Discs {
    #[inline(always)]
    fn new<S: Simd>(simd: S, brush: &Brush, pack: &[[f32; PACK]; 4]) -> Self {
        let [x, y, depth] = brush.place(simd, &pack[..3]);
        let inverse_w = 1.0 / brush.w(depth);
        let (x, y) = (x * inverse_w, y * inverse_w);
        let radius = Lanes::load_array(simd, pack[3]) * inverse_w * brush.magnification;
        let [left, top] = [(x - radius).ceil().max(0.0), (y - radius).ceil().max(0.0)];
        let right = (x + radius).floor().min(brush.window.right as f32 - 1.0);
        let bottom = (y + radius).floor().min(brush.window.bottom as f32 - 1.0);
        let shows =
            left.simd_le(right) & top.simd_le(bottom) & depth.simd_ge(brush.lens.near) & radius.simd_gt(0.0);
        Self {
            lanes: shows.to_bitmask(),
            values: [x.to_array(), y.to_array(), depth.to_array(), (radius * radius).to_array()],
            sides: [whole(left), whole(right), whole(top), whole(bottom)],
        }
    }

    /// Tells whether the disc won any pixel.
    #[inline(always)]
    fn cover<S: Simd>(&self, simd: S, lane: usize, [draw, element]: [u32; 2], strips: &mut [Strip]) -> bool {
        let Self { values: [x, y, depth, square], sides: [left, right, top, bottom], .. } = self;
        let (depth, mut has_won) = (Lanes::splat(simd, depth[lane]), false);
        for column in left[lane] as usize / PACK..right[lane] as usize / PACK + 1 {
            let across = Lanes::load_array(simd, OFFSETS) + ((column * PACK) as f32 - x[lane]);
            let room = square[lane] - across * across;
            for row in top[lane]..bottom[lane] + 1 {
                let (strip, down) = (&mut strips[row as usize * ACROSS + column], row as f32 - y[lane]);
                let wins = room.simd_ge(down * down) & depth.simd_lt(Lanes::load_array(simd, strip.depth));
                claim(simd, strip, wins, depth, [draw, element]);
                has_won |= wins.any_true();
            }
        }
        has_won
    }
}

#[inline(always)]
fn claim<S: Simd>(simd: S, strip: &mut Strip, wins: mask32x8<S>, depth: Lanes<S>, [draw, element]: [u32; 2]) {
    strip.depth = wins.select(depth, Lanes::load_array(simd, strip.depth)).to_array();
    strip.draw = wins.select(u32x8::splat(simd, draw), u32x8::load_array(simd, strip.draw)).to_array();
    strip.element =
        wins.select(u32x8::splat(simd, element), u32x8::load_array(simd, strip.element)).to_array();
}

/// Takes the lowest of a set of lanes out of it.
#[inline(always)]
fn next_lane(lanes: &mut u64) -> Option<usize> {
    let lane = lanes.trailing_zeros() as usize;
    *lanes &= lanes.wrapping_sub(1);
    (lane < PACK).then_some(lane)
}

#[inline(always)]
fn splats<S: Simd>(simd: S, brush: &Brush, pack: &[[f32; PACK]; 4], first: u32, strips: &mut [Strip]) {
    let mut discs = Discs::new(simd, brush, pack);
    while let Some(lane) = next_lane(&mut discs.lanes) {
        discs.cover(simd, lane, [brush.draw, first + lane as u32], strips);
    }
}

/// Each member that wins a pixel becomes a draw of its own, at its coarsest level, to be shaded as that.
#[inline(always)]
fn swarm<S: Simd>(simd: S, brush: &Brush, specks: &[Speck], swarm: &Draw, tile: &mut Tile) {
    for (specks, first) in specks.chunks(PACK).zip((swarm.instance..).step_by(PACK)) {
        let mut pack = [[0.0; PACK]; 4];
        for (lane, &Speck { centre, girth, .. }) in specks.iter().enumerate().take(PACK) {
            [pack[0][lane], pack[1][lane], pack[2][lane], pack[3][lane]] =
                [centre.x, centre.y, centre.z, girth];
        }
        let mut discs = Discs::new(simd, brush, &pack);
        while let Some(lane) = next_lane(&mut discs.lanes) {
            if discs.cover(simd, lane, [tile.draws.len() as u32, 0], &mut tile.strips) {
                tile.draws.push(Draw { instance: first + lane as u32, members: 0, ..*swarm });
            }
        }
    }
}
