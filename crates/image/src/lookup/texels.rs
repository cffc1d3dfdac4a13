//! Texels for one batch. The tiles in use are held here, so that reading one takes no lock.
//!
//! Sixteen squares of texels are located at once. Those inside one tile, which are nearly all, are then
//! read straight from it; those across a border are read texel by texel.

use std::sync::Arc;

use fearless_simd::{f32x16, i32x16, prelude::*};

use super::LANES;
use crate::picture::{Picture, Value, with_values};
use crate::texture::TILE_PLACE_BITS;
use crate::{Error, Texture, Wrap};

/// Four by four neighbouring tiles on each of two levels.
const SLOTS: usize = 32;

pub struct Texels<'a> {
    pub texture: &'a Texture,
    /// The first of the four channels that are read.
    channel: usize,
    /// Level, row and column, packed; negative if the slot is unused.
    keys: [i32; SLOTS],
    /// `None` if the tile cannot be read.
    tiles: [Option<Arc<Picture>>; SLOTS],
    failure: Option<Error>,
}

/// Where sixteen squares of texels lie.
pub struct Squares<S: Simd> {
    keys: i32x16<S>,
    /// The index of the square's first value in its tile.
    pub index: [i32; LANES],
    /// Values from one row of that tile to the next.
    pub stride: [i32; LANES],
    /// The wanted squares that lie inside one tile and are still to be read.
    pending: Lanes,
    /// The other wanted squares.
    pub straddling: Lanes,
}

/// A set of lanes, one bit each.
#[derive(Clone, Copy)]
pub struct Lanes(pub u32);

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize % LANES;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// A level of the mip-map for each lane.
#[derive(Clone, Copy)]
pub struct Levels<S: Simd> {
    pub number: i32x16<S>,
    pub size: [i32x16<S>; 2],
}

impl<S: Simd> Levels<S> {
    /// Numbers beyond the last level stand for it.
    #[inline(always)]
    pub fn new(simd: S, texture: &Texture, number: i32x16<S>) -> Self {
        let number = number.max(0).min(texture.levels.len() as i32 - 1);
        let mut size = [i32x16::splat(simd, 0); 2];
        for level in number.reduce_min()..number.reduce_max() + 1 {
            let ([width, height], is_here) = (texture.levels[level as usize], number.simd_eq(level));
            size[0] = is_here.select(i32x16::splat(simd, width as i32), size[0]);
            size[1] = is_here.select(i32x16::splat(simd, height as i32), size[1]);
        }
        Self { number, size }
    }
}

impl<'a> Texels<'a> {
    pub fn new(texture: &'a Texture, channel: usize) -> Self {
        let channel = channel.min(texture.info().channels - 1);
        Self { texture, channel, keys: [-1; SLOTS], tiles: Default::default(), failure: None }
    }

    /// Texels that could not be read have been left out.
    pub fn finish(self) -> Result<(), Error> {
        self.failure.map_or(Ok(()), Err)
    }

    /// Finds the squares of `side` texels that begin at `corner`.
    #[inline(always)]
    pub fn locate<S: Simd>(
        &self,
        levels: &Levels<S>,
        corner: [i32x16<S>; 2],
        side: i32,
        wanted: Lanes,
    ) -> Squares<S> {
        let ([shift_x, shift_y], channels) = (self.texture.tile_shift, self.texture.info().channels as i32);
        let (column, row) = (corner[0] >> shift_x, corner[1] >> shift_y);
        let (left, top) = (column << shift_x, row << shift_y);
        let (x, y) = (corner[0] - left, corner[1] - top);
        let (width, height) =
            ((levels.size[0] - left).min(1 << shift_x), (levels.size[1] - top).min(1 << shift_y));
        let is_inside =
            (corner[0] | corner[1]).simd_ge(0) & (x + side).simd_le(width) & (y + side).simd_le(height);
        let (inside, stride) = (is_inside.to_bitmask() as u32, width * channels);
        Squares {
            keys: (levels.number << (2 * TILE_PLACE_BITS)) | (row << TILE_PLACE_BITS) | column,
            index: (y * stride + x * channels + self.channel as i32).to_array(),
            stride: stride.to_array(),
            pending: Lanes(wanted.0 & inside),
            straddling: Lanes(wanted.0 & !inside),
        }
    }

    /// Finds sixteen texels of the finest level by their centres.
    #[inline(always)]
    pub fn locate_singles<S: Simd>(&self, [x, y]: [f32x16<S>; 2], wanted: Lanes) -> Squares<S> {
        let (simd, [width, height]) = (x.token(), self.texture.levels[0]);
        let size = [i32x16::splat(simd, width as i32), i32x16::splat(simd, height as i32)];
        self.locate(
            &Levels { number: i32x16::splat(simd, 0), size },
            [x.floor().to_int(), y.floor().to_int()],
            1,
            wanted,
        )
    }

    /// A tile that has squares still to be read, and their lanes.
    #[inline(always)]
    pub fn next_tile<S: Simd>(&mut self, squares: &mut Squares<S>) -> Option<(Option<&Picture>, Lanes)> {
        let key = squares.keys[squares.pending.clone().next()?];
        let lanes = Lanes(squares.keys.simd_eq(key).to_bitmask() as u32 & squares.pending.0);
        squares.pending.0 &= !lanes.0;
        Some((self.tile(key), lanes))
    }

    /// Four channels of a texel, which may lie outside the level. Channels that the file lacks hold junk.
    #[inline(always)]
    pub fn texel(&mut self, level: i32, [x, y]: [i32; 2], wrap: [Wrap; 2]) -> Option<[f32; 4]> {
        let ([width, height], [shift_x, shift_y]) =
            (self.texture.levels[level as usize], self.texture.tile_shift);
        let (x, y, channel) = (wrap[0].apply(x, width)?, wrap[1].apply(y, height)?, self.channel);
        let (column, row) = (x >> shift_x, y >> shift_y);
        let tile = self.tile(level << (2 * TILE_PLACE_BITS) | (row << TILE_PLACE_BITS | column) as i32)?;
        let index = tile.index(x - (column << shift_x), y - (row << shift_y)) + channel;
        with_values!(&tile.values, values => {
            let ([a, b, c, d], scale) = (four(values, index), scale(values));
            Some([a * scale, b * scale, c * scale, d * scale])
        })
    }

    #[inline(always)]
    fn tile(&mut self, key: i32) -> Option<&Picture> {
        let slot =
            ((key >> (2 * TILE_PLACE_BITS) & 1) << 4 | (key >> TILE_PLACE_BITS & 3) << 2 | key & 3) as usize;
        if self.keys[slot] != key {
            self.fetch(slot, key);
        }
        self.tiles[slot].as_deref()
    }

    #[cold]
    fn fetch(&mut self, slot: usize, key: i32) {
        let place = [key, key >> TILE_PLACE_BITS].map(|bits| bits as u32 % (1 << TILE_PLACE_BITS));
        let tile = self.texture.tile((key >> (2 * TILE_PLACE_BITS)) as usize, place);
        self.keys[slot] = key;
        self.tiles[slot] = tile.map_err(|error| self.failure = Some(error)).ok();
    }
}

/// Four stored values, not yet scaled.
#[inline(always)]
pub fn four<T: Value>(values: &[T], index: usize) -> [f32; 4] {
    let values = &values[index..index + 4];
    [values[0].into(), values[1].into(), values[2].into(), values[3].into()]
}

#[inline(always)]
pub fn scale<T: Value>(_: &[T]) -> f32 {
    1.0 / T::ONE
}
