//! `shadow()`: percentage-closer filtering (Reeves, Salesin and Cook 1987).

use fearless_simd::{Level, dispatch, f32x4, f32x16, i32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::Mat4;

use super::receivers::{Projection, Receivers, block};
use super::texels::{Lanes, Levels, Texels, four, scale};
use super::{Footprints, LANES, Lookup, fill, first_lanes};
use crate::picture::{Picture, Values, with_values};
use crate::{Error, Texture, Wrap};

const MAX_SAMPLES: u32 = 4096;
/// A block of sixteen texels costs about as much as this many scattered samples.
const SAMPLES_PER_BLOCK: f32 = 2.0;

impl Texture {
    /// How much of each point's area is in shadow, from 0 to 1, as one plane or as red, green and blue.
    /// What lies outside the map is lit.
    pub fn shadow(
        &self,
        footprints: &Footprints<3>,
        to_world: &Mat4,
        lookup: &Lookup,
        out: &mut [&mut [f32]],
    ) -> Result<(), Error> {
        let Some(view) = self.info().view.filter(|_| self.info().channels == 1 || self.file.is_deep()) else {
            fill(lookup, out);
            return Err(Error::NotAShadowMap(self.file.path.clone()));
        };
        let projection = Projection::new(view, self.info().resolution, to_world);
        dispatch!(Level::new(), simd => look_up(simd, self, &projection, footprints, lookup, out))
    }
}

#[simd]
fn look_up<S: Simd>(
    simd: S,
    texture: &Texture,
    projection: &Projection,
    footprints: &Footprints<3>,
    lookup: &Lookup,
    out: &mut [&mut [f32]],
) -> Result<(), Error> {
    let samples = lookup.samples.clamp(1, MAX_SAMPLES).next_multiple_of(LANES as u32);
    let (count, is_deep) = (out.first().map_or(0, |plane| plane.len()), texture.file.is_deep());
    let mut texels = Texels::new(texture, 0);
    for start in (0..count).step_by(LANES) {
        let (receivers, length) =
            (Receivers::new(simd, projection, footprints, lookup, start), LANES.min(count - start));
        let wanted = receivers.is_in_view & first_lanes(simd, length);
        let [across, down] = receivers.blocks();
        let is_small = (across * down * SAMPLES_PER_BLOCK).simd_le(samples as f32);
        let mut hidden = [0.0; LANES];
        if !is_deep {
            hidden = receivers.weigh_texels(&mut texels, wanted & is_small);
            for lane in Lanes((wanted & !is_small).to_bitmask() as u32) {
                hidden[lane] = receivers.sample_texels(&mut texels, lane, samples);
            }
        }
        out.iter_mut().for_each(|plane| plane[start..][..length].copy_from_slice(&hidden[..length]));
        for lane in Lanes(if is_deep { wanted.to_bitmask() as u32 } else { 0 }) {
            let opacity =
                receivers.deep_opacity(&mut texels, lane, (!is_small.test(lane)).then_some(samples));
            match out {
                [red, green, blue] => {
                    [red[start + lane], green[start + lane], blue[start + lane]] = opacity.to_array()
                }
                _ => out[0][start + lane] = opacity.element_sum() / 3.0,
            }
        }
    }
    texels.finish()
}

impl<S: Simd> Receivers<S> {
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
                let whole = [corner[0].to_int(), corner[1].to_int()];
                let mut squares = texels.locate(&level, whole, 4, Lanes(lanes.to_bitmask() as u32));
                while let Some((tile, lanes)) = texels.next_tile(&mut squares) {
                    let Some(Picture { values: Values::F32(values), .. }) = tile else {
                        squares.straddling.0 |= lanes.0;
                        continue;
                    };
                    for lane in lanes {
                        let depths = block_depths(simd, values, squares.index[lane], squares.stride[lane]);
                        self.weigh_block(lane, &corner, depths, &mut tally);
                    }
                }
                for lane in squares.straddling {
                    let depths = straddling_block(texels, whole[0][lane], whole[1][lane]);
                    self.weigh_block(lane, &corner, f32x16::load_array(simd, depths), &mut tally);
                }
            }
        }
        let share = f32x16::load_array(simd, tally.hidden) / (self.half_size[0] * self.half_size[1] * 4.0);
        wanted
            .select(mask32x16::from_bitmask(simd, tally.lit_lanes).select(share.min(1.0), zero + 1.0), zero)
            .to_array()
    }

    #[inline(always)]
    fn weigh_block(&self, lane: usize, corner: &[f32x16<S>; 2], depths: f32x16<S>, tally: &mut Tally) {
        let places = block(depths.token(), corner[0][lane], corner[1][lane]);
        let is_hidden = depths.simd_lt(self.depths(lane, places));
        tally.lit_lanes |= u64::from(is_hidden.any_false()) << lane;
        if is_hidden.any_true() {
            tally.hidden[lane] += is_hidden
                .select(self.overlaps(lane, places), f32x16::splat(depths.token(), 0.0))
                .reduce_sum();
        }
    }

    #[inline(always)]
    fn sample_texels(&self, texels: &mut Texels, lane: usize, samples: u32) -> f32 {
        let mut hidden = 0;
        for first in (0..samples).step_by(LANES) {
            let places = self.samples(lane, first, samples);
            let mut depths = [f32::INFINITY; LANES];
            let mut squares = texels.locate_singles(places, Lanes((1 << LANES) - 1));
            while let Some((Some(tile), samples)) = texels.next_tile(&mut squares) {
                with_values!(&tile.values, values => for sample in samples {
                    depths[sample] = four(values, squares.index[sample] as usize)[0] * scale(values);
                });
            }
            hidden += self
                .depths(lane, places)
                .simd_gt(f32x16::load_array(self.depth.token(), depths))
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
fn block_depths<S: Simd>(simd: S, values: &[f32], index: i32, stride: i32) -> f32x16<S> {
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
