//! The points that receive shadows, in the texels of a shadow map.
//!
//! A point's area is a box, at least a texel wide. A small box weighs every texel under it by its
//! overlap, four by four at a time, which has no noise; a large one takes jittered samples.
//! The receiver is taken to be a tilted plane, so that a wide box does not find it in its own shadow.

use std::f32::consts::GOLDEN_RATIO;

use fearless_simd::{f32x4, f32x16, mask32x16, prelude::*};
use glam::{Mat4, Vec3, Vec4};
use tomales_math::hash;

use super::{Footprints, LANES, Lookup, load, load_all};
use crate::View;

/// The steepest tilt that is allowed for. Steeper would let light leak near silhouettes.
const MAX_SLOPE: f32 = 4.0;
const BLOCK_ROWS: [f32; LANES] =
    [0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5, 2.5, 2.5, 2.5, 2.5, 3.5, 3.5, 3.5, 3.5];

/// The centres of sixteen texels.
pub type Places<S> = [f32x16<S>; 2];

/// From the space of the points to the map.
pub struct Projection {
    /// The matrix rows that give x and y in texels before the division, the divisor, and depth.
    rows: [Vec4; 4],
    size: [f32; 2],
    /// The width and height of a texel, as lengths at a divisor of 1.
    texel_size: [f32; 2],
}

impl Projection {
    pub fn new(view: View, resolution: [u32; 2], to_world: &Mat4) -> Self {
        let size = resolution.map(|side| side as f32);
        let world_to_raster =
            Mat4::from_scale(Vec3::new(size[0], size[1], 1.0)) * View::SCREEN_TO_NDC * view.world_to_screen;
        let (to_raster, to_camera) = (world_to_raster * *to_world, view.world_to_camera * *to_world);
        Self {
            rows: [to_raster.row(0), to_raster.row(1), to_raster.row(3), to_camera.row(2)],
            size,
            texel_size: view.pixel_size(resolution),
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
pub struct Receivers<S: Simd> {
    pub center: [f32x16<S>; 2],
    pub half_size: [f32x16<S>; 2],
    /// Less the bias.
    pub depth: f32x16<S>,
    /// The change of depth from one texel to the next.
    slope: [f32x16<S>; 2],
    pub is_in_view: mask32x16<S>,
}

impl<S: Simd> Receivers<S> {
    #[inline(always)]
    pub fn new(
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
    pub fn corner(&self) -> [f32x16<S>; 2] {
        [(self.center[0] - self.half_size[0]).floor(), (self.center[1] - self.half_size[1]).floor()]
    }

    /// How many blocks of four by four texels lie across and down each box.
    #[inline(always)]
    pub fn blocks(&self) -> [f32x16<S>; 2] {
        let ([left, top], [x, y]) = (self.corner(), self.center);
        [((x + self.half_size[0] - left) * 0.25).ceil(), ((y + self.half_size[1] - top) * 0.25).ceil()]
    }

    /// The depths of one point's plane at sixteen texels, but never deeper than the point.
    #[inline(always)]
    pub fn depths(&self, lane: usize, [x, y]: Places<S>) -> f32x16<S> {
        let rise = (x - self.center[0][lane]) * self.slope[0][lane]
            + (y - self.center[1][lane]) * self.slope[1][lane];
        rise.min(0.0) + self.depth[lane]
    }

    /// How much of each texel lies in one point's box.
    #[inline(always)]
    pub fn overlaps(&self, lane: usize, [x, y]: Places<S>) -> f32x16<S> {
        let across = -(x - self.center[0][lane]).abs() + (self.half_size[0][lane] + 0.5);
        let down = -(y - self.center[1][lane]).abs() + (self.half_size[1][lane] + 0.5);
        across.max(0.0).min(1.0) * down.max(0.0).min(1.0)
    }

    /// Sixteen of one point's samples, from the `first` on. They form a lattice on the golden ratio,
    /// shifted by a hash of the point's position.
    #[inline(always)]
    pub fn samples(&self, lane: usize, first: u32, samples: u32) -> Places<S> {
        let center = [self.center[0][lane], self.center[1][lane]];
        let seed = hash::combine(center[0].to_bits(), center[1].to_bits());
        let number = f32x16::from_fn(self.depth.token(), |sample| sample as f32) + first as f32;
        let turns = number * (GOLDEN_RATIO - 1.0) + hash::unit(seed);
        let place =
            [turns - turns.floor(), (number + hash::unit(hash::mix(seed))) * (samples as f32).recip()];
        [
            ((place[0] * 2.0 - 1.0) * self.half_size[0][lane] + center[0]).floor() + 0.5,
            ((place[1] * 2.0 - 1.0) * self.half_size[1][lane] + center[1]).floor() + 0.5,
        ]
    }
}

/// Four by four texels, row by row.
#[inline(always)]
pub fn block<S: Simd>(simd: S, left: f32, top: f32) -> Places<S> {
    [
        f32x16::block_splat(f32x4::load_array(simd, [0.5, 1.5, 2.5, 3.5])) + left,
        f32x16::load_array(simd, BLOCK_ROWS) + top,
    ]
}
