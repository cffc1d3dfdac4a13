//! Passes over the frame. Each adds samples to every tile, in an order that no thread count changes.

use std::sync::Mutex;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use tomales_diagnostics::lock;
use tomales_math::Rect;
use tomales_trace::Tally;

use crate::guide::Guide;
use crate::plate::{Footprint, Plate};
use crate::sobol::Sequences;
use crate::stage::Stage;
use crate::wave::{Aperture, Seed, Wave};

const TILE: i32 = 16;
/// Passes double the samples until each adds this many.
const LARGEST_PASS: u32 = 64;

/// All that a render has made so far.
pub struct Progress {
    pub plate: Plate,
    /// The samples that each pixel of each tile has had.
    pub samples: Vec<u32>,
}

impl Progress {
    /// What every pixel has had.
    pub fn least_samples(&self) -> u32 {
        self.samples.iter().copied().min().unwrap_or(0)
    }
}

pub struct Passes<'a> {
    pub stage: &'a Stage<'a>,
    pub guide: Option<&'a Guide>,
    pub sequences: Sequences,
    pub aperture: Aperture,
    pub footprint: Footprint,
    pub tiles: Vec<Rect>,
    pub tally: Mutex<Tally>,
}

/// Tiles over `window`, on a grid that is the same for any crop.
pub fn tiles(window: Rect) -> Vec<Rect> {
    let starts = |first: i32, end: i32| (first / TILE * TILE..end).step_by(TILE as usize);
    let tile = |left, top| Rect { left, top, right: left + TILE, bottom: top + TILE }.intersection(&window);
    starts(window.top, window.bottom)
        .flat_map(|top| starts(window.left, window.right).map(move |left| tile(left, top)))
        .collect()
}

/// The samples that a pixel has after the next pass.
pub fn next_goal(samples: u32) -> u32 {
    if samples < LARGEST_PASS {
        (samples + 1).next_power_of_two()
    } else {
        (samples + 1).next_multiple_of(LARGEST_PASS)
    }
}

/// A wave that hands in its tally when its thread is done with it.
struct Worker<'a>(Wave<'a>, &'a Mutex<Tally>);

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        lock(self.1).add(&self.0.tally());
    }
}

impl Passes<'_> {
    /// Brings these tiles up to `goal` samples, or as many of them as there is time for.
    pub fn advance(
        &self,
        progress: &mut Progress,
        tiles: std::ops::Range<usize>,
        goal: u32,
        must_stop: &(dyn Fn() -> bool + Sync),
    ) {
        let expose = |worker: &mut Worker, tile: usize| {
            let samples = progress.samples[tile]..goal;
            (!samples.is_empty())
                .then(|| self.expose(&mut worker.0, &progress.plate, self.tiles[tile], samples, must_stop))?
        };
        let new = || Worker(Wave::new(self.stage, self.guide), &self.tally);
        let parts: Vec<Option<Plate>> = tiles.clone().into_par_iter().map_init(new, expose).collect();
        for (tile, part) in tiles.zip(parts) {
            if let Some(part) = part {
                progress.plate.add(&part);
                progress.samples[tile] = goal;
            }
        }
    }

    fn expose(
        &self,
        wave: &mut Wave,
        plate: &Plate,
        tile: Rect,
        samples: std::ops::Range<u32>,
        must_stop: &dyn Fn() -> bool,
    ) -> Option<Plate> {
        let mut part = plate.part(tile, &self.footprint);
        let pixels: Vec<[i32; 2]> = tile.rows().flat_map(|y| tile.columns().map(move |x| [x, y])).collect();
        let mut seeds = Vec::new();
        for pixels in pixels.chunks(Wave::SIZE.div_ceil(samples.len())) {
            if must_stop() {
                return None;
            }
            seeds.clear();
            for pixel in pixels.iter().map(|pixel| pixel.map(i32::cast_unsigned)) {
                seeds.extend(samples.clone().map(self.sequences.keys(pixel)).map(|key| Seed { pixel, key }));
            }
            for (&pixel, outcomes) in
                pixels.iter().zip(wave.follow(&seeds, &self.aperture).chunks(samples.len()))
            {
                dispatch!(Level::new(), simd => part.expose(simd, pixel, outcomes, &self.footprint));
            }
        }
        Some(part)
    }
}
