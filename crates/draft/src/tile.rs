//! One tile of a draft: what each pixel sees, and the depths that hide things.
//!
//! Above the pixels stand the greatest depth of each block of 8 by 8, and of the whole tile (Greene,
//! Kass and Miller 1993). Depths only fall, so an old value is still safe.

use std::ops::Range;

use glam::Vec4;
use tomales_math::Rect;

use crate::lens::Footprint;
use crate::model::PACK;

pub const WIDTH: usize = 128;
pub const HEIGHT: usize = 96;
/// Strips in a row of a tile.
pub const ACROSS: usize = WIDTH / PACK;
/// What a pixel that sees nothing has for its draw.
pub const NOTHING: u32 = u32::MAX;

/// Eight pixels side by side.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Strip {
    pub depth: [f32; PACK],
    /// A place in the tile's list.
    pub draw: [u32; PACK],
    pub element: [u32; PACK],
    /// Of a triangle's second and third corners.
    pub weights: [[f32; PACK]; 2],
}

/// An instance at one level, or a swarm.
#[derive(Clone, Copy)]
pub struct Draw {
    pub footprint: Footprint,
    pub instance: u32,
    pub level: u8,
    /// If not 0, this many instances from that one on are drawn as one splat each.
    pub members: u8,
}

pub struct Tile {
    /// In the draft.
    pub pixels: Rect,
    pub strips: Vec<Strip>,
    pub draws: Vec<Draw>,
    /// How many of the draws are rasterised.
    pub drawn: usize,
    /// For each draw, how many pixels see it. Known after shading.
    pub coverage: Vec<u32>,
    /// Red, green, blue and alpha, in rows of [`WIDTH`].
    pub colors: Vec<[u8; 4]>,
    blocks: [f32; ACROSS * HEIGHT / PACK],
    farthest: f32,
}

impl Tile {
    pub fn new(pixels: Rect) -> Self {
        Self {
            pixels,
            strips: vec![Strip::default(); ACROSS * pixels.height()],
            draws: Vec::new(),
            drawn: 0,
            coverage: Vec::new(),
            colors: vec![[0; 4]; WIDTH * pixels.height()],
            blocks: [0.0; _],
            farthest: 0.0,
        }
    }

    /// The tile's pixels, counted from its own corner.
    pub fn window(&self) -> Rect {
        Rect::sized(self.pixels.width() as i32, self.pixels.height() as i32)
    }

    pub fn clear(&mut self, far: f32) {
        for strip in &mut self.strips {
            (strip.depth, strip.draw) = ([far; _], [NOTHING; _]);
        }
        (self.blocks, self.farthest) = ([far; _], far);
    }

    /// Brings the greatest depths up to date.
    pub fn gather_depths(&mut self) {
        let columns = self.pixels.width().div_ceil(PACK);
        self.farthest = f32::NEG_INFINITY;
        for (blocks, rows) in self.blocks.chunks_mut(ACROSS).zip(self.strips.chunks(ACROSS * PACK)) {
            for (column, block) in blocks[..columns].iter_mut().enumerate() {
                let strips = rows[column..].iter().step_by(ACROSS);
                let halves = strips
                    .map(|strip| Vec4::from_slice(&strip.depth).max(Vec4::from_slice(&strip.depth[4..])));
                *block = halves.fold(Vec4::NEG_INFINITY, Vec4::max).max_element();
                self.farthest = self.farthest.max(*block);
            }
        }
    }

    /// Whether nothing at `nearest` or beyond can show in `pixels`, which are counted from the tile's corner.
    #[inline(always)]
    pub fn hides(&self, pixels: &Rect, nearest: f32) -> bool {
        let [columns, mut rows] = cells_under(pixels, PACK, PACK);
        nearest >= self.farthest
            || rows
                .all(|row| self.blocks[row * ACROSS..][columns.clone()].iter().all(|&block| nearest >= block))
    }

    /// The part of the draft's `pixels` in this tile, counted from its corner.
    #[inline]
    pub fn part_of(&self, pixels: &Rect) -> Rect {
        let (Rect { left, top, right, bottom }, Rect { left: x, top: y, .. }) =
            (pixels.intersection(&self.pixels), self.pixels);
        Rect { left: left - x, top: top - y, right: right - x, bottom: bottom - y }
    }
}

/// The tiles of a draft, row by row.
#[derive(Default)]
pub struct Tiles {
    pub window: Rect,
    pub tiles: Vec<Tile>,
    across: usize,
}

impl Tiles {
    /// Makes ready for a frame's draws.
    pub fn begin(&mut self, window: Rect) {
        if window != self.window {
            let tile =
                |left, top| Rect { left, top, right: left + WIDTH as i32, bottom: top + HEIGHT as i32 };
            let row =
                |top| window.columns().step_by(WIDTH).map(move |left| tile(left, top).intersection(&window));
            let tiles = window.rows().step_by(HEIGHT).flat_map(row).map(Tile::new).collect();
            *self = Self { window, tiles, across: window.width().div_ceil(WIDTH) };
        }
        for tile in &mut self.tiles {
            tile.draws.clear();
            tile.drawn = 0;
        }
    }

    #[inline]
    pub fn list(&mut self, draw: Draw) {
        let [columns, rows] = cells_under(&draw.footprint.pixels, WIDTH, HEIGHT);
        for row in rows {
            columns.clone().for_each(|column| self.tiles[row * self.across + column].draws.push(draw));
        }
    }

    #[inline(always)]
    pub fn hide(&self, Footprint { pixels, nearest }: &Footprint) -> bool {
        let [columns, mut rows] = cells_under(pixels, WIDTH, HEIGHT);
        let hides = |tile: &Tile| tile.hides(&tile.part_of(pixels), *nearest);
        rows.all(|row| self.tiles[row * self.across..][columns.clone()].iter().all(hides))
    }
}

/// The columns and rows of a lattice that lie under some pixels, none of which is negative.
#[inline(always)]
fn cells_under(pixels: &Rect, width: usize, height: usize) -> [Range<usize>; 2] {
    let cells = |start: i32, end: i32, size: usize| {
        start as u32 as usize / size..(end as u32 as usize - 1) / size + 1
    };
    [cells(pixels.left, pixels.right, width), cells(pixels.top, pixels.bottom, height)]
}
