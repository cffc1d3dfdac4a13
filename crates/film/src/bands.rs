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
    /// By their top row.
    filling: BTreeMap<i32, Band<T>>,
    /// The full bands that reach rows not yet handed out, by their top row.
    full: BTreeMap<i32, Arc<Band<T>>>,
    /// For each row of the window, whether its band is or was full.
    has_come: Vec<bool>,
}

impl<T> Bands<T> {
    pub fn new(window: Rect, reach: i32) -> Self {
        let has_come = vec![false; window.height()];
        Self { window, reach, filling: BTreeMap::new(), full: BTreeMap::new(), has_come }
    }

    /// A row waits only for the bands within its reach, so one slow tile holds up few others.
    pub fn add(&mut self, pixels: Rect, tile: T) -> Option<ReadyRows<T>> {
        let empty = || Band { rows: pixels.rows(), width: 0, tiles: Vec::new() };
        let band = self.filling.entry(pixels.top).or_insert_with(empty);
        band.width += pixels.width();
        band.tiles.push(tile);
        if band.width < self.window.width() {
            return None;
        }
        let (band, window, reach) = (self.filling.remove(&pixels.top)?, self.window, self.reach);
        self.full.insert(pixels.top, Arc::new(band));
        self.has_come[(pixels.top - window.top) as usize..][..pixels.height()].fill(true);

        let has_come = |row: &i32| window.rows().contains(row) && self.has_come[(row - window.top) as usize];
        let above = (pixels.top - 2 * reach..pixels.top).rev().take_while(has_come).count() as i32;
        let below = (pixels.bottom..pixels.bottom + 2 * reach).take_while(has_come).count() as i32;
        let sources = pixels.top - above..pixels.bottom + below;
        let reaching =
            self.full.values().filter(|band| band.rows.end > sources.start && band.rows.start < sources.end);
        let ready = ReadyRows {
            rows: sources.start + reach..sources.end - reach,
            bands: reaching.cloned().collect(),
        };
        self.full.retain(|_, band| {
            let mut around =
                (band.rows.start - 2 * reach).max(window.top)..(band.rows.end + 2 * reach).min(window.bottom);
            !around.all(|row| has_come(&row))
        });
        (!ready.rows.is_empty()).then_some(ready)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_any_order_each_row_comes_once_with_all_that_reaches_it_and_nothing_is_left() {
        for (height, reach, step) in [(1, 0, 1), (1, 3, 5), (2, 1, 7), (3, 4, 11), (8, 2, 5)] {
            let window = Rect { left: 0, top: -reach, right: 1, bottom: 12 * height - reach };
            let (mut bands, mut rows) = (Bands::new(window, reach), Vec::new());
            for top in (0..12).map(|index| window.top + index * step % 12 * height) {
                let Some(ready) = bands.add(Rect { top, bottom: top + height, ..window }, ()) else {
                    continue;
                };
                let sources: Vec<i32> = ready.bands.iter().flat_map(|band| band.rows.clone()).collect();
                assert!(
                    sources.is_sorted()
                        && (ready.rows.start - reach..ready.rows.end + reach)
                            .all(|row| sources.contains(&row))
                );
                rows.extend(ready.rows);
            }
            rows.sort_unstable();
            assert!(rows.into_iter().eq(0..window.bottom - reach) && bands.full.is_empty());
        }
    }
}
