//! Anisotropic filtering as a row of trilinear probes (Feline: McCormack et al. 1999).
//!
//! A footprint becomes an ellipse. Its short axis picks the mip-map level, and probes one texel of
//! that level apart cover its long axis. Blurred and smoothly filtered look-ups use a finer level
//! and several rows, because one probe of a coarse level shows that level's grid.
//! Lengths are in texels of the finest level.

use fearless_simd::{f32x16, mask32x16, prelude::*};
use tomales_math::transcendental::log2;

use super::Lookup;
use super::colors::Colors;
use super::texels::{Levels, Texels};
use crate::{Kernel, Wrap};

/// Longer ellipses are widened.
const MAX_PROBES: f32 = 16.0;
/// Rows of probes for a smooth look-up.
const SMOOTH_ROWS: f32 = 4.0;
/// A tent of probes spreads like a box of this share of its width.
const TENT_TO_BOX: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// A map as seen from the centres of sixteen footprints.
pub trait Probe<S: Simd> {
    type Spot: Copy;
    /// The place on the map that lies at an offset from the centre.
    fn aim(&self, offset: [f32x16<S>; 2]) -> Self::Spot;
    /// That place in the texels of a level of the given size.
    fn position(&self, spot: Self::Spot, size: [f32x16<S>; 2]) -> [f32x16<S>; 2];
    fn wrap(&self) -> [Wrap; 2];
}

/// The ellipses of sixteen points.
pub struct Ellipses<S: Simd> {
    /// The direction of the long axis.
    direction: [f32x16<S>; 2],
    /// Along the long and the short axis: the probes' number, and the distance between them.
    counts: [f32x16<S>; 2],
    spacing: [f32x16<S>; 2],
    level: f32x16<S>,
    /// Where the probes' weights fall off like a tent instead of being even.
    is_smooth: mask32x16<S>,
}

impl<S: Simd> Ellipses<S> {
    /// Points that are not `wanted` get no probes.
    #[inline(always)]
    pub fn new(
        edges: [[f32x16<S>; 2]; 2],
        blur: [f32x16<S>; 2],
        lookup: &Lookup,
        wanted: mask32x16<S>,
    ) -> Self {
        let simd = blur[0].token();
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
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

        let is_blurred = (blur[0].abs() + blur[1].abs()).simd_gt(0.0);
        let is_smooth = is_blurred | mask32x16::splat(simd, lookup.filter != Kernel::Box);
        let stretch = is_smooth.select(one / TENT_TO_BOX, one);
        let axes = [(mean + spread).sqrt() * stretch, (mean - spread).max(0.0).sqrt() * stretch];
        let rows =
            is_smooth.select(one * SMOOTH_ROWS, one * SMOOTH_ROWS.min(lookup.samples.max(1).isqrt() as f32));
        let texel = (axes[1] / rows).max(axes[0] * MAX_PROBES.recip()).max(1.0);
        let (mut counts, mut spacing) = ([zero; 2], [zero; 2]);
        for axis in 0..2 {
            counts[axis] = wanted.select((axes[axis] / texel - 0.25).ceil().max(1.0), zero);
            spacing[axis] = (axes[axis] - texel).max(0.0) / (counts[axis] - 1.0).max(1.0);
        }
        Self { direction: [x / length, y / length], counts, spacing, level: log2(texel).max(0.0), is_smooth }
    }

    /// Averages each point's probes.
    #[inline(always)]
    pub fn average(&self, texels: &mut Texels, map: &impl Probe<S>) -> Colors {
        let (simd, texture) = (self.level.token(), texels.texture);
        let level = self.level.min((texture.levels.len() - 1) as f32);
        let fine = Levels::new(simd, texture, level.floor().to_int());
        let levels = [fine, Levels::new(simd, texture, fine.number + 1)];
        let total = self.total_weight(0) * self.total_weight(1);
        let shares = [(level.floor() + 1.0 - level) / total, (level - level.floor()) / total];
        let used_levels = if shares[1].simd_gt(0.0).any_true() { 2 } else { 1 };
        let ([x, y], mut colors) = (self.direction, Colors::default());
        for row in 0..self.counts[1].reduce_max() as u32 {
            let (aside, row_weight) = self.place(1, row);
            for column in 0..self.counts[0].reduce_max() as u32 {
                let (along, column_weight) = self.place(0, column);
                let spot = map.aim([along * x - aside * y, along * y + aside * x]);
                for (index, levels) in levels[..used_levels].iter().enumerate() {
                    let position = map.position(spot, [levels.size[0].to_float(), levels.size[1].to_float()]);
                    colors.add(
                        texels,
                        levels,
                        position,
                        row_weight * column_weight * shares[index],
                        map.wrap(),
                    );
                }
            }
        }
        colors
    }

    /// A probe's distance from the centre along one axis, and its weight, which is 0 past the last probe.
    #[inline(always)]
    fn place(&self, axis: usize, index: u32) -> (f32x16<S>, f32x16<S>) {
        let (half_count, zero) = (self.counts[axis] * 0.5, f32x16::splat(self.level.token(), 0.0));
        let steps = -half_count + (index as f32 + 0.5);
        let weight = self.is_smooth.select(half_count - steps.abs(), zero + 1.0);
        (steps * self.spacing[axis], steps.simd_lt(half_count).select(weight, zero))
    }

    #[inline(always)]
    fn total_weight(&self, axis: usize) -> f32x16<S> {
        let count = self.counts[axis];
        self.is_smooth.select((count * count * 0.5).ceil() * 0.5, count).max(0.5)
    }
}
