//! Which rows of pixels can be finished, given the tiles that have come so far.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use tomales_math::Rect;

/// A row of tiles.
pub struct Band<T> {
    rows: Range<i32>,
    width: usize,
    pub tiles: Vec<T>,
}

/// Rows that one worker is to finish, with all the bands that reach them, from the top down.
pub struct ReadyRows<T> {
    pub rows: Range<i32>,
    pub bands: Vec<Arc<Band<T>>>,
}

pub struct Bands<T> {
    window: Rect,
    /// How many rows above and below a pixel its samples lie.
    reach: i32,
    /// Bands by their top row, until they and all above them are full.
    filling: BTreeMap<i32, Band<T>>,
    /// Full bands that reach rows not yet handed out.
    full: Vec<Arc<Band<T>>>,
    full_down_to: i32,
    next_row: i32,
}

impl<T> Bands<T> {
    pub fn new(window: Rect, reach: i32) -> Self {
        let (full_down_to, next_row) = (window.top, window.top + reach);
        Self { window, reach, filling: BTreeMap::new(), full: Vec::new(), full_down_to, next_row }
    }

    pub fn add(&mut self, pixels: Rect, tile: T) -> Option<ReadyRows<T>> {
        let empty = || Band { rows: pixels.rows(), width: 0, tiles: Vec::new() };
        let band = self.filling.entry(pixels.top).or_insert_with(empty);
        band.width += pixels.width();
        band.tiles.push(tile);

        while let Some(first) = self.filling.first_entry()
            && *first.key() == self.full_down_to
            && first.get().width == self.window.width()
        {
            self.full_down_to = first.get().rows.end;
            self.full.push(Arc::new(first.remove()));
        }
        let rows = self.next_row..self.full_down_to - self.reach;
        if rows.is_empty() {
            return None;
        }
        self.next_row = rows.end;
        let ready = ReadyRows { rows, bands: self.full.clone() };
        self.full.retain(|band| band.rows.end + self.reach > self.next_row);
        Some(ready)
    }
}
