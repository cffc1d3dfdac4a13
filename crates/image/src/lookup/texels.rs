//! Texels for one batch. The tiles in use are held here, so that reading one takes no lock.

use std::sync::Arc;

use fearless_simd::{f32x4, i32x4, prelude::*};

use super::Lookup;
use crate::picture::{Picture, Value, with_values};
use crate::{Error, Texture, Wrap};

/// Four by four neighbouring tiles on each of two levels.
const SLOTS: usize = 32;

pub struct Texels<'a> {
    pub texture: &'a Texture,
    /// The first of the four channels that are read.
    channel: usize,
    /// Level and place, packed; all ones if the slot is unused.
    keys: [u64; SLOTS],
    /// `None` if the tile cannot be read.
    tiles: [Option<Arc<Picture>>; SLOTS],
    failure: Option<Error>,
}

impl<'a> Texels<'a> {
    pub fn new(texture: &'a Texture, channel: usize) -> Self {
        let channel = channel.min(texture.info().channels - 1);
        Self { texture, channel, keys: [u64::MAX; SLOTS], tiles: Default::default(), failure: None }
    }

    /// Texels that could not be read have counted as black.
    pub fn finish(self) -> Result<(), Error> {
        self.failure.map_or(Ok(()), Err)
    }

    /// The tile that holds a texel of the level, and the texel's place in it.
    #[inline(always)]
    pub fn locate(&mut self, level: usize, x: u32, y: u32) -> Option<(&Picture, u32, u32)> {
        let [shift_x, shift_y] = self.texture.levels[level].tile_shift;
        let place = [x >> shift_x, y >> shift_y];
        let slot = (level & 1) << 4 | (place[1] as usize & 3) << 2 | place[0] as usize & 3;
        let key = (level as u64) << 48 | u64::from(place[1]) << 24 | u64::from(place[0]);
        if self.keys[slot] != key {
            self.keys[slot] = key;
            self.fetch(slot, level, place);
        }
        Some((self.tiles[slot].as_deref()?, x - (place[0] << shift_x), y - (place[1] << shift_y)))
    }

    #[cold]
    fn fetch(&mut self, slot: usize, level: usize, place: [u32; 2]) {
        self.tiles[slot] = self.texture.tile(level, place).map_err(|error| self.failure = Some(error)).ok();
    }

    /// Four channels of a texel, which may lie outside the level. Channels that the file lacks hold junk.
    #[inline(never)]
    pub fn texel(&mut self, level: usize, [x, y]: [i32; 2], wrap: [Wrap; 2]) -> Option<[f32; 4]> {
        let ([width, height], channel) = (self.texture.levels[level].size, self.channel);
        let (tile, x, y) = self.locate(level, wrap[0].apply(x, width)?, wrap[1].apply(y, height)?)?;
        Some(
            with_values!(&tile.values, values => four(values, tile.index(x, y) + channel).map(|value| value * scale(values))),
        )
    }

    /// Interpolates between the centres of four texels. The position is in texels of the level.
    #[inline(always)]
    pub fn bilinear<S: Simd>(
        &mut self,
        simd: S,
        level: usize,
        position: [f32; 2],
        wrap: [Wrap; 2],
    ) -> f32x4<S> {
        let ([width, height], channel) = (self.texture.levels[level].size, self.channel);
        let position = f32x4::load_array(simd, [position[0], position[1], 0.0, 0.0]) - 0.5;
        let corner = position.floor();
        let ([left, top, ..], [across, down, ..]) =
            (corner.to_int::<i32x4<S>>().to_array(), (position - corner).to_array());
        if (left as u32) < width
            && (top as u32) < height
            && let Some((tile, x, y)) = self.locate(level, left as u32, top as u32)
            && x + 1 < tile.size[0]
            && y + 1 < tile.size[1]
        {
            let (upper, lower, next) =
                (tile.index(x, y) + channel, tile.index(x, y + 1) + channel, tile.channels);
            return with_values!(&tile.values, values => {
                let corners = [four(values, upper), four(values, upper + next), four(values, lower), four(values, lower + next)];
                blend(simd, corners, across, down) * scale(values)
            });
        }
        let (right, bottom) = (left.wrapping_add(1), top.wrapping_add(1));
        let corners = [[left, top], [right, top], [left, bottom], [right, bottom]];
        blend(simd, corners.map(|place| self.texel(level, place, wrap).unwrap_or_default()), across, down)
    }
}

#[inline(always)]
fn four<T: Value>(values: &[T], index: usize) -> [f32; 4] {
    let values = &values[index..index + 4];
    [values[0].into(), values[1].into(), values[2].into(), values[3].into()]
}

#[inline(always)]
fn scale<T: Value>(_: &[T]) -> f32 {
    T::ONE.recip()
}

#[inline(always)]
fn blend<S: Simd>(simd: S, [a, b, c, d]: [[f32; 4]; 4], across: f32, down: f32) -> f32x4<S> {
    let (a, c) = (f32x4::load_array(simd, a), f32x4::load_array(simd, c));
    let upper = (f32x4::load_array(simd, b) - a).mul_add(across, a);
    let lower = (f32x4::load_array(simd, d) - c).mul_add(across, c);
    (lower - upper).mul_add(down, upper)
}

/// Copies sixteen points' channels, as [`Texels`] reads them, to the output planes from `start` on.
pub fn store(texture: &Texture, lookup: &Lookup, colors: &[[f32; 4]], start: usize, out: &mut [&mut [f32]]) {
    let channels = texture.info().channels;
    let is_grey_as_color = channels < 3 && lookup.channel == 0 && out.len() == 3;
    for (plane, out) in out.iter_mut().enumerate() {
        let lane = if is_grey_as_color { 0 } else { plane };
        let is_stored = lane < 4 && lookup.channel.saturating_add(lane) < channels;
        for (out, color) in out[start..].iter_mut().zip(colors) {
            *out = if is_stored { color[lane] } else { lookup.fill };
        }
    }
}
