//! `shadow()` in a deep map: the mean, over a point's box, of the opacity in front of it.

use fearless_simd::{f32x16, prelude::*};
use glam::{Vec3, Vec4};

use super::LANES;
use super::receivers::{Receivers, block};
use super::texels::{Lanes, Texels};
use crate::deep::opacity;
use crate::picture::{Picture, Values};

impl<S: Simd> Receivers<S> {
    /// Takes that many `samples`, or else weighs every texel.
    #[inline(always)]
    pub fn deep_opacity(&self, texels: &mut Texels, lane: usize, samples: Option<u32>) -> Vec3 {
        let (simd, corner, blocks) = (self.depth.token(), self.corner(), self.blocks());
        let (across, down) = (blocks[0][lane] as u32, blocks[1][lane] as u32);
        // The last component sums the weights in step with the colours, so that full shadow is exactly 1.
        let mut sum = Vec4::ZERO;
        for round in 0..samples.map_or_else(|| across * down, |samples| samples / LANES as u32) {
            let (places, weights) = match samples {
                Some(samples) => {
                    (self.samples(lane, round * LANES as u32, samples), f32x16::splat(simd, 1.0))
                }
                None => {
                    let (left, top) = ((round % across * 4) as f32, (round / across * 4) as f32);
                    let places = block(simd, corner[0][lane] + left, corner[1][lane] + top);
                    (places, self.overlaps(lane, places))
                }
            };
            let depths = self.depths(lane, places);
            let mut squares = texels.locate_singles(places, Lanes(weights.simd_gt(0.0).to_bitmask() as u32));
            sum.w += squares.straddling.map(|outside| weights[outside]).sum::<f32>();
            while let Some((Some(Picture { values: Values::F32(values), .. }), lanes)) =
                texels.next_tile(&mut squares)
            {
                for texel in lanes {
                    let [red, green, blue] = opacity(values, squares.index[texel] as usize, depths[texel]);
                    sum += Vec4::new(red, green, blue, 1.0) * weights[texel];
                }
            }
        }
        sum.truncate() / sum.w.max(f32::MIN_POSITIVE)
    }
}
