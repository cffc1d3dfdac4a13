//! `shadow()`: percentage-closer filtering (Reeves, Salesin and Cook 1987), in the map's texels.
//!
//! A point's area is a box, at least a texel wide. A small box weighs every texel under it by its
//! overlap, four by four at a time, which has no noise; a large one takes jittered samples.
//! The receiver is taken to be a tilted plane, so that a wide box does not find it in its own shadow.

use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{Mat4, Vec3, Vec4};
use tomales_math::hash;

use super::texels::Texels;
use super::{Footprints, LANES, Lookup, load, load_all};
use crate::picture::{Picture, Values};
use crate::{Error, Texture, View, Wrap};

const MIN_SAMPLES: u32 = 16;
const MAX_SAMPLES: u32 = 4096;
/// A block of sixteen texels costs about as much as this many scattered samples.
const SAMPLES_PER_BLOCK: i32 = 2;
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

/// One point's box, and its plane.
#[derive(Clone, Copy)]
struct Receiver {
    center: [f32; 2],
    half_size: [f32; 2],
    /// Less the bias.
    depth: f32,
    /// The change of depth from one texel to the next.
    slope: [f32; 2],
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
    let samples = lookup.samples.clamp(MIN_SAMPLES, MAX_SAMPLES);
    let mut texels = Texels::new(texture, 0);
    for (start, out) in (0..).step_by(LANES).zip(out.chunks_mut(LANES)) {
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
        let (mut first, mut blocks) = ([[0; LANES]; 2], [[0; LANES]; 2]);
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
            first[axis] = low.floor().to_int::<i32x16<S>>().to_array();
            blocks[axis] =
                ((high - low.floor()) * 0.25).ceil().min(MAX_SAMPLES as f32).to_int::<i32x16<S>>().to_array();
        }
        let (depth, is_in_view) = (depth - load(simd, lookup.bias, start), is_in_view.to_bitmask());

        for (lane, out) in out.iter_mut().enumerate() {
            let receiver = Receiver {
                center: [center[0][lane], center[1][lane]],
                half_size: [half_size[0][lane], half_size[1][lane]],
                depth: depth[lane],
                slope: [slope[0][lane], slope[1][lane]],
            };
            let blocks = [blocks[0][lane], blocks[1][lane]];
            *out = if is_in_view >> lane & 1 == 0 {
                0.0
            } else if blocks[0] * blocks[1] * SAMPLES_PER_BLOCK <= samples as i32 {
                weigh_texels(simd, &mut texels, receiver, [first[0][lane], first[1][lane]], blocks)
            } else {
                sample_texels(&mut texels, receiver, samples)
            };
        }
    }
    texels.finish()
}

#[inline(always)]
fn weigh_texels<S: Simd>(
    simd: S,
    texels: &mut Texels,
    receiver: Receiver,
    first: [i32; 2],
    blocks: [i32; 2],
) -> f32 {
    let Receiver { center, half_size, depth, slope } = receiver;
    let columns = f32x16::from_fn(simd, |lane| (lane % 4) as f32 + 0.5);
    let rows = f32x16::from_fn(simd, |lane| (lane / 4) as f32 + 0.5);
    let zero = f32x16::splat(simd, 0.0);
    let (mut hidden, mut total) = (zero, zero);
    for top in (0..blocks[1]).map(|block| first[1] + 4 * block) {
        let y = rows + (top as f32 - center[1]);
        let row_weights = (-y.abs() + (half_size[1] + 0.5)).max(0.0).min(1.0);
        for left in (0..blocks[0]).map(|block| first[0] + 4 * block) {
            let x = columns + (left as f32 - center[0]);
            let weights = (-x.abs() + (half_size[0] + 0.5)).max(0.0).min(1.0) * row_weights;
            let depths = (x * slope[0] + y * slope[1]).min(0.0) + depth;
            hidden +=
                f32x16::load_array(simd, block(texels, left, top)).simd_lt(depths).select(weights, zero);
            total += weights;
        }
    }
    hidden.reduce_sum() / total.reduce_sum()
}

/// The depths of four by four texels, row by row.
#[inline(always)]
fn block(texels: &mut Texels, left: i32, top: i32) -> [f32; LANES] {
    let [width, height] = texels.texture.info().resolution;
    if (left as u32) < width
        && (top as u32) < height
        && let Some((tile @ Picture { values: Values::F32(values), .. }, x, y)) =
            texels.locate(0, left as u32, top as u32)
        && x + 4 <= tile.size[0]
        && y + 4 <= tile.size[1]
    {
        let mut depths = [0.0; LANES];
        for (row, depths) in (y..).zip(depths.as_chunks_mut::<4>().0) {
            depths.copy_from_slice(&values[tile.index(x, row)..][..4]);
        }
        return depths;
    }
    block_across_tiles(texels, left, top)
}

#[inline(never)]
fn block_across_tiles(texels: &mut Texels, left: i32, top: i32) -> [f32; LANES] {
    std::array::from_fn(|lane| depth_at(texels, left + lane as i32 % 4, top + lane as i32 / 4))
}

#[inline(always)]
fn depth_at(texels: &mut Texels, x: i32, y: i32) -> f32 {
    let [width, height] = texels.texture.info().resolution;
    if x as u32 >= width || y as u32 >= height {
        return f32::INFINITY;
    }
    match texels.locate(0, x as u32, y as u32) {
        Some((tile @ Picture { values: Values::F32(values), .. }, x, y)) => values[tile.index(x, y)],
        _ => texels.texel(0, [x, y], [Wrap::Black; 2]).map_or(f32::INFINITY, |channels| channels[0]),
    }
}

/// Samples form a lattice on the golden ratio, shifted by a hash of the point's position.
#[inline(always)]
fn sample_texels(texels: &mut Texels, receiver: Receiver, samples: u32) -> f32 {
    const GOLDEN: u32 = 0x9e37_79b9;
    let Receiver { center, half_size, depth, slope } = receiver;
    let seed = hash::combine(center[0].to_bits(), center[1].to_bits());
    let shift = hash::unit(hash::mix(seed));
    let mut hidden = 0;
    for sample in 0..samples {
        let place = [
            hash::unit(seed.wrapping_add(sample.wrapping_mul(GOLDEN))),
            (sample as f32 + shift) / samples as f32,
        ];
        let x = (center[0] + (2.0 * place[0] - 1.0) * half_size[0]).floor();
        let y = (center[1] + (2.0 * place[1] - 1.0) * half_size[1]).floor();
        let rise = (x + 0.5 - center[0]) * slope[0] + (y + 0.5 - center[1]) * slope[1];
        hidden += u32::from(depth_at(texels, x as i32, y as i32) < depth + rise.min(0.0));
    }
    hidden as f32 / samples as f32
}
