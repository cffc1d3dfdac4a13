//! `shadow()`: percentage-closer filtering (Reeves, Salesin and Cook 1987), in the map's texels.
//!
//! A point's area is a box, at least a texel wide. A small box weighs every texel under it by its
//! overlap, four by four at a time, which has no noise; a large one takes jittered samples.
//! The receiver is taken to be a tilted plane, so that a wide box does not find it in its own shadow.

use std::f32::consts::GOLDEN_RATIO;

use fearless_simd::{Level, dispatch, f32x4, f32x16, i32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{Mat4, Vec3, Vec4};
use tomales_math::hash;

use super::texels::{Lanes, Levels, Texels, four, scale};
use super::{Footprints, LANES, Lookup, first_lanes, load, load_all};
use crate::picture::{Picture, Values, with_values};
use crate::{Error, Texture, View, Wrap};

const MAX_SAMPLES: u32 = 4096;
/// A block of sixteen texels costs about as much as this many scattered samples.
const SAMPLES_PER_BLOCK: f32 = 2.0;
const BLOCK_ROWS: [f32; LANES] =
    [0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5, 2.5, 2.5, 2.5, 2.5, 3.5, 3.5, 3.5, 3.5];
/// The steepest tilt that is allowed for. Steeper would let light leak near silhouettes.
const MAX_SLOPE: f32 = 4.0;

impl Texture {
    /// How much of each point's area is in shadow, from 0 to 1. What lies outside the map is lit.
    pub fn shadow(
        &self,
        footprints: &Footprints<3>,
        to_world: &Mat4,
        lookup: &Lookup,
        out: &mut [f32],
    ) -> Result<(), Error> {
        let Some(view) = self.info().view.filter(|_| self.info().channels == 1) else {
            out.fill(lookup.fill);
            return Err(Error::NotAShadowMap(self.file.path.clone()));
        };
        let projection = Projection::new(view, self.info().resolution, to_world);
        dispatch!(Level::new(), simd => look_up(simd, self, &projection, footprints, lookup, out))
    }
}

/// From the space of the points to the map.
struct Projection {
    /// The matrix rows that give x and y in texels before the division, the divisor, and depth.
    rows: [Vec4; 4],
    size: [f32; 2],
    /// The width and height of a texel, as lengths at a divisor of 1.
    texel_size: [f32; 2],
}

impl Projection {
    fn new(view: View, resolution: [u32; 2], to_world: &Mat4) -> Self {
        let size = resolution.map(|side| side as f32);
        let world_to_raster =
            Mat4::from_scale(Vec3::new(size[0], size[1], 1.0)) * View::SCREEN_TO_NDC * view.world_to_screen;
        let (to_raster, to_camera) = (world_to_raster * *to_world, view.world_to_camera * *to_world);
        let camera_to_raster = world_to_raster * view.world_to_camera.inverse();
        Self {
            rows: [to_raster.row(0), to_raster.row(1), to_raster.row(3), to_camera.row(2)],
            size,
            texel_size: [0, 1].map(|axis| camera_to_raster.row(axis).truncate().truncate().length().recip()),
        }
    }

    /// `w` is 1 for points and 0 for vectors.
    #[inline(always)]
    fn apply<S: Simd>(&self, [x, y, z]: [f32x16<S>; 3], w: f32) -> [f32x16<S>; 4] {
        let mut result = [x; 4];
        for (result, row) in result.iter_mut().zip(self.rows) {
            *result = x * row.x + y * row.y + z * row.z + w * row.w;
        }
        result
    }
}

/// Sixteen points' boxes, and their planes.
struct Receivers<S: Simd> {
    center: [f32x16<S>; 2],
    half_size: [f32x16<S>; 2],
    /// Less the bias.
    depth: f32x16<S>,
    /// The change of depth from one texel to the next.
    slope: [f32x16<S>; 2],
    is_in_view: mask32x16<S>,
}

#[simd]
fn look_up<S: Simd>(
    simd: S,
    texture: &Texture,
    projection: &Projection,
    footprints: &Footprints<3>,
    lookup: &Lookup,
    out: &mut [f32],
) -> Result<(), Error> {
    let samples = lookup.samples.clamp(1, MAX_SAMPLES).next_multiple_of(LANES as u32);
    let mut texels = Texels::new(texture, 0);
    for (start, out) in (0..).step_by(LANES).zip(out.chunks_mut(LANES)) {
        let receivers = Receivers::new(simd, projection, footprints, lookup, start);
        let wanted = receivers.is_in_view & first_lanes(simd, out.len());
        let [across, down] = receivers.blocks();
        let is_small = (across * down * SAMPLES_PER_BLOCK).simd_le(samples as f32);
        let mut hidden = receivers.weigh_texels(&mut texels, wanted & is_small);
        for lane in Lanes((wanted & !is_small).to_bitmask() as u32) {
            hidden[lane] = receivers.sample_texels(&mut texels, lane, samples);
        }
        out.copy_from_slice(&hidden[..out.len()]);
    }
    texels.finish()
}

impl<S: Simd> Receivers<S> {
    #[inline(always)]
    fn new(
        simd: S,
        projection: &Projection,
        footprints: &Footprints<3>,
        lookup: &Lookup,
        start: usize,
    ) -> Self {
        let [x, y, divisor, depth] = projection.apply(load_all(simd, footprints.center, start), 1.0);
        let inverse = divisor.recip();
        let center = [x * inverse, y * inverse];
        let a = projection.apply(load_all(simd, footprints.edges[0], start), 0.0);
        let b = projection.apply(load_all(simd, footprints.edges[1], start), 0.0);
        let (ax, ay) = ((a[0] - center[0] * a[2]) * inverse, (a[1] - center[1] * a[2]) * inverse);
        let (bx, by) = ((b[0] - center[0] * b[2]) * inverse, (b[1] - center[1] * b[2]) * inverse);
        let area = ax * by - ay * bx;
        let mut slope = [(a[3] * by - b[3] * ay) / area, (b[3] * ax - a[3] * bx) / area];
        let mut half_size = [(ax * ax + bx * bx).sqrt(), (ay * ay + by * by).sqrt()];
        let mut is_in_view = divisor.simd_gt(0.0);
        for axis in 0..2 {
            let (size, steepest) =
                (projection.size[axis], divisor * (MAX_SLOPE * projection.texel_size[axis]));
            slope[axis] = slope[axis]
                .is_nan()
                .select(f32x16::splat(simd, 0.0), slope[axis].max(-steepest).min(steepest));
            let blur = load(simd, lookup.blur[axis], start) * size;
            half_size[axis] = (half_size[axis].max_precise(0.0) * lookup.width[axis] + blur)
                .max_precise(1.0)
                .min(2.0 * size)
                * 0.5;
            let (low, high) = (center[axis] - half_size[axis], center[axis] + half_size[axis]);
            is_in_view &= high.simd_gt(0.0) & low.simd_lt(size);
        }
        Self { center, half_size, depth: depth - load(simd, lookup.bias, start), slope, is_in_view }
    }

    /// The first texel under each box.
    #[inline(always)]
    fn corner(&self) -> [f32x16<S>; 2] {
        [(self.center[0] - self.half_size[0]).floor(), (self.center[1] - self.half_size[1]).floor()]
    }

    /// How many blocks of four by four texels lie across and down each box.
    #[inline(always)]
    fn blocks(&self) -> [f32x16<S>; 2] {
        let ([left, top], [x, y]) = (self.corner(), self.center);
        [((x + self.half_size[0] - left) * 0.25).ceil(), ((y + self.half_size[1] - top) * 0.25).ceil()]
    }

    #[inline(always)]
    fn weigh_texels(&self, texels: &mut Texels, wanted: mask32x16<S>) -> [f32; LANES] {
        let (simd, [left, top], [across, down]) = (self.depth.token(), self.corner(), self.blocks());
        let (zero, level) =
            (f32x16::splat(simd, 0.0), Levels::new(simd, texels.texture, i32x16::splat(simd, 0)));
        let mut tally = Tally { hidden: [0.0; LANES], lit_lanes: 0 };
        for row in 0..wanted.select(down, zero).reduce_max() as u32 {
            for column in 0..wanted.select(across, zero).reduce_max() as u32 {
                let lanes = wanted & across.simd_gt(column as f32) & down.simd_gt(row as f32);
                let corner = [left + (4 * column) as f32, top + (4 * row) as f32];
                let offset = [corner[0] - self.center[0], corner[1] - self.center[1]];
                let corner = [corner[0].to_int(), corner[1].to_int()];
                let mut squares = texels.locate(&level, corner, 4, Lanes(lanes.to_bitmask() as u32));
                while let Some((tile, lanes)) = texels.next_tile(&mut squares) {
                    let Some(Picture { values: Values::F32(values), .. }) = tile else {
                        squares.straddling.0 |= lanes.0;
                        continue;
                    };
                    for lane in lanes {
                        let depths = block(simd, values, squares.index[lane], squares.stride[lane]);
                        self.weigh_block(lane, &offset, depths, &mut tally);
                    }
                }
                for lane in squares.straddling {
                    let depths = straddling_block(texels, corner[0][lane], corner[1][lane]);
                    self.weigh_block(lane, &offset, f32x16::load_array(simd, depths), &mut tally);
                }
            }
        }
        let share = f32x16::load_array(simd, tally.hidden) / (self.half_size[0] * self.half_size[1] * 4.0);
        wanted
            .select(mask32x16::from_bitmask(simd, tally.lit_lanes).select(share.min(1.0), zero + 1.0), zero)
            .to_array()
    }

    /// `offset` is that of the block's corner from the box's centre.
    #[inline(always)]
    fn weigh_block(&self, lane: usize, offset: &[f32x16<S>; 2], depths: f32x16<S>, tally: &mut Tally) {
        let simd = depths.token();
        let x = f32x16::block_splat(f32x4::load_array(simd, [0.5, 1.5, 2.5, 3.5])) + offset[0][lane];
        let y = f32x16::load_array(simd, BLOCK_ROWS) + offset[1][lane];
        let rise = x * self.slope[0][lane] + y * self.slope[1][lane];
        let is_hidden = depths.simd_lt(rise.min(0.0) + self.depth[lane]);
        tally.lit_lanes |= u64::from(is_hidden.any_false()) << lane;
        if is_hidden.any_true() {
            let across = (-x.abs() + (self.half_size[0][lane] + 0.5)).max(0.0).min(1.0);
            let down = (-y.abs() + (self.half_size[1][lane] + 0.5)).max(0.0).min(1.0);
            tally.hidden[lane] += is_hidden.select(across * down, f32x16::splat(simd, 0.0)).reduce_sum();
        }
    }

    /// Samples, sixteen at a time, form a lattice on the golden ratio, shifted by a hash of the point's position.
    #[inline(always)]
    fn sample_texels(&self, texels: &mut Texels, lane: usize, samples: u32) -> f32 {
        let (simd, center) = (self.depth.token(), [self.center[0][lane], self.center[1][lane]]);
        let level = Levels::new(simd, texels.texture, i32x16::splat(simd, 0));
        let seed = hash::combine(center[0].to_bits(), center[1].to_bits());
        let mut hidden = 0;
        for first in (0..samples).step_by(LANES) {
            let number = f32x16::from_fn(simd, |sample| sample as f32) + first as f32;
            let turns = number * GOLDEN_RATIO.fract() + hash::unit(seed);
            let place =
                [turns - turns.floor(), (number + hash::unit(hash::mix(seed))) * (samples as f32).recip()];
            let x = ((place[0] * 2.0 - 1.0) * self.half_size[0][lane] + center[0]).floor();
            let y = ((place[1] * 2.0 - 1.0) * self.half_size[1][lane] + center[1]).floor();
            let mut depths = [f32::INFINITY; LANES];
            let mut squares = texels.locate(&level, [x.to_int(), y.to_int()], 1, Lanes((1 << LANES) - 1));
            while let Some((Some(tile), samples)) = texels.next_tile(&mut squares) {
                with_values!(&tile.values, values => for sample in samples {
                    depths[sample] = four(values, squares.index[sample] as usize)[0] * scale(values);
                });
            }
            let rise =
                (x + (0.5 - center[0])) * self.slope[0][lane] + (y + (0.5 - center[1])) * self.slope[1][lane];
            hidden += f32x16::load_array(simd, depths)
                .simd_lt(rise.min(0.0) + self.depth[lane])
                .to_bitmask()
                .count_ones();
        }
        hidden as f32 / samples as f32
    }
}

/// What the blocks under sixteen boxes have shown so far.
struct Tally {
    /// The area in shadow.
    hidden: [f32; LANES],
    /// A bit for each box that has a texel in the light. The others are exactly 1, whatever the rounding.
    lit_lanes: u64,
}

/// The depths of four by four texels, row by row.
#[inline(always)]
fn block<S: Simd>(simd: S, values: &[f32], index: i32, stride: i32) -> f32x16<S> {
    let (index, stride) = (index as u32 as usize, stride as u32 as usize);
    let mut rows = [f32x4::splat(simd, 0.0); 4];
    for (row, depths) in rows.iter_mut().enumerate() {
        *depths = f32x4::load_array(simd, four(values, index + row * stride));
    }
    rows[0].combine(rows[1]).combine(rows[2].combine(rows[3]))
}

#[inline(never)]
fn straddling_block(texels: &mut Texels, left: i32, top: i32) -> [f32; LANES] {
    let mut depths = [f32::INFINITY; LANES];
    for (index, depth) in depths.iter_mut().enumerate() {
        if let Some(texel) =
            texels.texel(0, [left + index as i32 % 4, top + index as i32 / 4], [Wrap::Black; 2])
        {
            *depth = texel[0];
        }
    }
    depths
}
