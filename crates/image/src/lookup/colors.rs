//! The colours of sixteen points, summed from bilinear probes.

use fearless_simd::{f32x4, f32x16, i32x16, prelude::*};

use super::texels::{Lanes, Levels, Texels, four, scale};
use super::{LANES, Lookup};
use crate::picture::with_values;
use crate::{Texture, Wrap};

/// Four channels for each point.
#[derive(Default)]
pub struct Colors([[f32; 4]; LANES]);

impl Colors {
    /// Adds, wherever `weight` is positive, an interpolation between the centres of four texels.
    /// The position is in texels of each lane's level.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        texels: &mut Texels,
        levels: &Levels<S>,
        position: [f32x16<S>; 2],
        weight: f32x16<S>,
        wrap: [Wrap; 2],
    ) {
        let simd = weight.token();
        let (x, y) = (position[0] - 0.5, position[1] - 0.5);
        let (left, top) = (x.floor(), y.floor());
        let (across, lower) = (x - left, (y - top) * weight);
        let upper = weight - lower;
        let weights = [upper - upper * across, upper * across, lower - lower * across, lower * across];
        let corner: [i32x16<S>; 2] = [left.to_int(), top.to_int()];
        let mut squares = texels.locate(levels, corner, 2, Lanes(weight.simd_gt(0.0).to_bitmask() as u32));
        while let Some((tile, lanes)) = texels.next_tile(&mut squares) {
            let Some(tile) = tile else { continue };
            with_values!(&tile.values, values => for lane in lanes {
                let upper = squares.index[lane] as u32 as usize;
                let lower = upper + squares.stride[lane] as u32 as usize;
                let mut sum = f32x4::load_array(simd, four(values, upper)) * weights[0][lane];
                sum = f32x4::load_array(simd, four(values, upper + tile.channels)).mul_add(weights[1][lane], sum);
                sum = f32x4::load_array(simd, four(values, lower)).mul_add(weights[2][lane], sum);
                sum = f32x4::load_array(simd, four(values, lower + tile.channels)).mul_add(weights[3][lane], sum);
                self.0[lane] = sum.mul_add(scale(values), f32x4::load_array(simd, self.0[lane])).to_array();
            });
        }
        for lane in squares.straddling {
            let mut sum = f32x4::load_array(simd, self.0[lane]);
            for step in 0..4 {
                let place = [corner[0][lane].wrapping_add(step % 2), corner[1][lane].wrapping_add(step / 2)];
                if let Some(texel) = texels.texel(levels.number[lane], place, wrap) {
                    sum = f32x4::load_array(simd, texel).mul_add(weights[step as usize][lane], sum);
                }
            }
            self.0[lane] = sum.to_array();
        }
    }

    /// Writes the output planes from `start` on.
    #[inline(always)]
    pub fn store(&self, texture: &Texture, lookup: &Lookup, start: usize, out: &mut [&mut [f32]]) {
        let channels = texture.info().channels;
        let is_grey_as_color = channels < 3 && lookup.channel == 0 && out.len() == 3;
        for (plane, out) in out.iter_mut().enumerate() {
            let channel = if is_grey_as_color { 0 } else { plane };
            let is_stored = channel < 4 && lookup.channel.saturating_add(channel) < channels;
            for (lane, out) in out[start..].iter_mut().take(LANES).enumerate() {
                *out = if is_stored { self.0[lane][channel] } else { lookup.fill };
            }
        }
    }
}
