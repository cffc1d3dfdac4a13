//! Anisotropic filtering as a row of trilinear probes (Feline: McCormack et al. 1999).
//!
//! A footprint becomes an ellipse. Its short axis picks the mip-map level, and probes one texel of
//! that level apart cover its long axis. Blurred and smoothly filtered look-ups use a finer level
//! and several rows, because one probe of a coarse level shows that level's grid.
//! Lengths are in texels of the finest level.

use fearless_simd::{f32x4, f32x16, i32x16, mask32x16, prelude::*};
use tomales_math::transcendental::log2;

use super::{LANES, Lookup};
use crate::Kernel;

/// Longer ellipses are widened.
const MAX_PROBES: f32 = 16.0;
/// Rows of probes for a smooth look-up.
const SMOOTH_ROWS: f32 = 4.0;
/// A tent of probes spreads like a box of this share of its width.
const TENT_TO_BOX: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// The ellipses of sixteen points.
pub struct Ellipses {
    /// The direction of the long axis.
    direction: [[f32; LANES]; 2],
    /// Along the long and the short axis: the probes' number, and the distance between them.
    counts: [[i32; LANES]; 2],
    spacing: [[f32; LANES]; 2],
    level: [f32; LANES],
    /// 1 where the probes' weights fall off like a tent, 0 where they are even.
    falloff: [f32; LANES],
}

impl Ellipses {
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        edges: [[f32x16<S>; 2]; 2],
        blur: [f32x16<S>; 2],
        lookup: &Lookup,
        levels: usize,
    ) -> Self {
        let splat = |value: f32| f32x16::splat(simd, value);
        let [[ax, ay], [bx, by]] = edges;
        // The ellipse's matrix, whose eigenvalues are the squares of its axes. NaN counts as a point.
        let xx = (ax * ax + bx * bx + blur[0] * blur[0]).max_precise(0.0).min(1e16);
        let yy = (ay * ay + by * by + blur[1] * blur[1]).max_precise(0.0).min(1e16);
        let limit = (xx * yy).sqrt();
        let xy = (ax * ay + bx * by).max_precise(-limit).min(limit);
        let (mean, half_difference) = ((xx + yy) * 0.5, (xx - yy) * 0.5);
        let spread = (half_difference * half_difference + xy * xy).sqrt();
        let lean = spread + half_difference.abs() + 1e-12;
        let is_wide = half_difference.simd_ge(0.0);
        let (x, y) = (is_wide.select(lean, xy), is_wide.select(xy, lean));
        let length = (x * x + y * y).sqrt();

        let is_smooth = (blur[0].abs() + blur[1].abs()).simd_gt(0.0)
            | mask32x16::splat(simd, lookup.filter != Kernel::Box);
        let stretch = is_smooth.select(splat(TENT_TO_BOX.recip()), splat(1.0));
        let axes = [(mean + spread).sqrt() * stretch, (mean - spread).max(0.0).sqrt() * stretch];
        let rows = is_smooth
            .select(splat(SMOOTH_ROWS), splat(1.0))
            .max((lookup.samples as f32).sqrt().floor().min(SMOOTH_ROWS));
        let texel = (axes[1] / rows).max(axes[0] / MAX_PROBES).max(1.0);
        let (mut counts, mut spacing) = ([[0; LANES]; 2], [[0.0; LANES]; 2]);
        for axis in 0..2 {
            let count = (axes[axis] / texel - 0.25).ceil().max(1.0);
            counts[axis] = count.to_int::<i32x16<S>>().to_array();
            spacing[axis] = ((axes[axis] - texel).max(0.0) / (count - 1.0).max(1.0)).to_array();
        }
        Self {
            direction: [(x / length).to_array(), (y / length).to_array()],
            counts,
            spacing,
            level: log2(texel).max(0.0).min((levels - 1) as f32).to_array(),
            falloff: is_smooth.select(splat(1.0), splat(0.0)).to_array(),
        }
    }

    /// Averages one point's probes.
    #[inline(always)]
    pub fn average<S: Simd>(&self, simd: S, lane: usize, map: &mut impl Probe) -> [f32; 4] {
        let fine = self.level[lane] as u8;
        let coarse_share = self.level[lane] - f32::from(fine);
        let (x, y) = (self.direction[0][lane], self.direction[1][lane]);
        let (mut sum, mut total) = (f32x4::splat(simd, 0.0), 0.0);
        for row in 0..self.counts[1][lane] {
            let (aside, row_weight) = self.place(lane, 1, row);
            for column in 0..self.counts[0][lane] {
                let (along, column_weight) = self.place(lane, 0, column);
                let (offset, weight) =
                    ([along * x - aside * y, along * y + aside * x], row_weight * column_weight);
                let spot = map.aim(offset);
                let mut color = map.read(simd, fine.into(), spot);
                if coarse_share > 0.0 {
                    color =
                        (map.read(simd, usize::from(fine) + 1, spot) - color).mul_add(coarse_share, color);
                }
                (sum, total) = (color.mul_add(weight, sum), total + weight);
            }
        }
        (sum / total).to_array()
    }

    /// A probe's distance from the centre along one axis, and its weight.
    #[inline(always)]
    fn place(&self, lane: usize, axis: usize, index: i32) -> (f32, f32) {
        let half_count = 0.5 * self.counts[axis][lane] as f32;
        let steps = index as f32 + 0.5 - half_count;
        (steps * self.spacing[axis][lane], half_count - self.falloff[lane] * steps.abs())
    }
}

/// A map as seen from the centre of one footprint.
pub trait Probe {
    /// The s and t of the place at an offset from the centre.
    fn aim(&mut self, offset: [f32; 2]) -> [f32; 2];
    /// Interpolates one level at the place last aimed at.
    fn read<S: Simd>(&mut self, simd: S, level: usize, spot: [f32; 2]) -> f32x4<S>;
}
