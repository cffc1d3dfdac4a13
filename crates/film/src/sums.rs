//! Pixel filtering whose rounding does not depend on where the buckets' borders fall.
//!
//! A pixel is always summed in one order:
//!
//! ```text
//! pixel  = sum of columns, one for each horizontal offset
//! column = sum of source pixels, from the top down
//! source = sum of that pixel's weighted samples, row by row
//! ```
//!
//! A source pixel lies in one tile. A tile that holds the top of a column adds up as much of it as
//! it has; a tile that joins a column midway keeps its source pixels apart, so that [`Row::add`] can
//! carry on in order. Four planes are filtered at once, sixteen pixels to a vector.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use tomales_math::Rect;

use crate::Tile;
use crate::weights::{Tap, Weights};

const LANES: usize = 16;
/// Larger samples are clamped, so that no sum overflows.
const LARGEST: f32 = 1e30;

/// Sixteen pixels of four planes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Block([[f32; LANES]; 4]);

/// What one tile gives to the pixels around it.
pub struct Sums {
    left: i32,
    /// The rows of pixels that it reaches.
    targets: Range<i32>,
    /// For each of those rows, the index of its first term; then the number of terms.
    first_terms: Vec<usize>,
    /// Blocks in a term: for each sixteen pixels of the tile's width, one for each horizontal offset.
    term_size: usize,
    terms: Vec<Block>,
    pub saw_nan: bool,
}

impl Sums {
    fn empty(pixels: Rect, weights: &Weights) -> Self {
        let reach = weights.reach[1];
        let targets = pixels.padded(0, reach).rows();
        let mut first_terms = vec![0];
        for target in targets.clone() {
            let sources = (target + reach + 1).min(pixels.bottom) - pixels.top;
            let terms = if target - reach >= pixels.top { 1 } else { sources as usize };
            first_terms.push(first_terms[first_terms.len() - 1] + terms);
        }
        let term_size = pixels.width().div_ceil(LANES) * weights.columns();
        let terms = vec![Block::default(); first_terms[targets.len()] * term_size];
        Self { left: pixels.left, targets, first_terms, term_size, terms, saw_nan: false }
    }

    #[inline]
    fn terms_of(&self, target: i32) -> Range<usize> {
        let index = (target - self.targets.start) as usize;
        self.first_terms[index]..self.first_terms[index + 1]
    }
}

/// Filters four of a tile's planes.
#[simd]
pub fn sum_tile<S: Simd>(simd: S, tile: &Tile, planes: [usize; 4], weights: &Weights) -> Sums {
    let ([across, down], reach) = (weights.samples, weights.reach[1]);
    let mut sums = Sums::empty(tile.pixels, weights);
    let mut cells = vec![Block::default(); across * down];
    let mut short_run = vec![0.0; LANES * across];
    for (row, y) in tile.pixels.rows().enumerate() {
        for (run, x) in (0..tile.pixels.width()).step_by(LANES).enumerate() {
            let length = LANES.min(tile.pixels.width() - x) * across;
            for (line, cells) in cells.chunks_exact_mut(across).enumerate() {
                let start = (row * down + line) * tile.stride + x * across;
                for (lane, plane) in planes.into_iter().enumerate() {
                    let mut samples = &tile.planes[plane][start..start + length];
                    if length < short_run.len() {
                        short_run[..length].copy_from_slice(samples);
                        samples = &short_run;
                    }
                    sums.saw_nan |= sort_into_cells(simd, samples, cells, lane);
                }
            }
            for offset in -reach..=reach {
                let terms = sums.terms_of(y + offset);
                let term = (terms.start + row).min(terms.end - 1);
                let blocks = &mut sums.terms[term * sums.term_size + run * weights.columns()..];
                for (column, taps) in weights.row(offset).iter().enumerate() {
                    add_source(simd, taps, &cells, &mut blocks[column]);
                }
            }
        }
    }
    sums
}

/// Adds sixteen source pixels to their columns.
#[inline(always)]
fn add_source<S: Simd>(simd: S, taps: &[Tap], cells: &[Block], columns: &mut Block) {
    let [mut red, mut green, mut blue, mut alpha] = [f32x16::splat(simd, 0.0); 4];
    for tap in taps {
        let (samples, weight) = (&cells[tap.cell as usize].0, f32x16::splat(simd, tap.weight));
        red = f32x16::load_array_ref(simd, &samples[0]).mul_add(weight, red);
        green = f32x16::load_array_ref(simd, &samples[1]).mul_add(weight, green);
        blue = f32x16::load_array_ref(simd, &samples[2]).mul_add(weight, blue);
        alpha = f32x16::load_array_ref(simd, &samples[3]).mul_add(weight, alpha);
    }
    accumulate(red, &mut columns.0[0]);
    accumulate(green, &mut columns.0[1]);
    accumulate(blue, &mut columns.0[2]);
    accumulate(alpha, &mut columns.0[3]);
}

#[inline(always)]
fn accumulate<S: Simd>(values: f32x16<S>, sums: &mut [f32]) {
    (f32x16::from_slice(values.token(), sums) + values).store_slice(sums);
}

/// Turns one line of sixteen pixels' samples into a vector for each cell, with NaN made 0.
/// Returns whether there was a NaN.
#[inline(always)]
fn sort_into_cells<S: Simd>(simd: S, samples: &[f32], cells: &mut [Block], lane: usize) -> bool {
    let vectors = samples.as_chunks::<LANES>().0;
    let all_tame = match (vectors, &mut *cells) {
        ([a, b], [first, second]) => {
            let (a, b) = f32x16::load_array_ref(simd, a).deinterleave(f32x16::load_array_ref(simd, b));
            (store(a, first, lane) & store(b, second, lane)).all_true()
        }
        ([a, b, c, d], [first, second, third, fourth]) => {
            let (even, odd) = f32x16::load_array_ref(simd, a).deinterleave(f32x16::load_array_ref(simd, b));
            let rest = f32x16::load_array_ref(simd, c).deinterleave(f32x16::load_array_ref(simd, d));
            let ((a, c), (b, d)) = (even.deinterleave(rest.0), odd.deinterleave(rest.1));
            (store(a, first, lane) & store(b, second, lane) & store(c, third, lane) & store(d, fourth, lane))
                .all_true()
        }
        _ => {
            let mut all_tame = true;
            for (cell, block) in cells.iter_mut().enumerate() {
                let values = f32x16::from_fn(simd, |pixel| samples[pixel * vectors.len() + cell]);
                all_tame &= store(values, block, lane).all_true();
            }
            all_tame
        }
    };
    !all_tame && tame(cells, lane)
}

/// Returns which of the values are in range.
#[inline(always)]
fn store<S: Simd>(values: f32x16<S>, block: &mut Block, lane: usize) -> <f32x16<S> as SimdBase<S>>::Mask {
    values.store_array(&mut block.0[lane]);
    values.abs().simd_le(LARGEST)
}

#[cold]
fn tame(cells: &mut [Block], lane: usize) -> bool {
    let mut saw_nan = false;
    for value in cells.iter_mut().flat_map(|block| &mut block.0[lane]) {
        saw_nan |= value.is_nan();
        *value = if value.is_nan() { 0.0 } else { value.clamp(-LARGEST, LARGEST) };
    }
    saw_nan
}

/// One row of pixels being gathered from the tiles around it.
pub struct Row {
    window: Rect,
    /// Floats for one plane at one horizontal offset: the window's width, and room for a last vector.
    stride: usize,
    columns: Vec<f32>,
}

impl Row {
    pub fn new(window: Rect, weights: &Weights) -> Self {
        let stride = window.width() + LANES;
        Self { window, stride, columns: vec![0.0; weights.columns() * 4 * stride] }
    }

    /// Adds a tile's part of row `y`. Upper tiles must come first.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, y: i32, sums: &Sums, weights: &Weights) {
        if !sums.targets.contains(&y) {
            return;
        }
        for term in sums.terms_of(y) {
            let blocks = &sums.terms[term * sums.term_size..][..sums.term_size];
            for (run, blocks) in blocks.chunks_exact(weights.columns()).enumerate() {
                // Lanes beyond the tile's edge hold zeros, which change nothing.
                let x = (sums.left - self.window.left) as usize + run * LANES;
                for (line, values) in blocks.iter().flat_map(|block| &block.0).enumerate() {
                    accumulate(
                        f32x16::load_array_ref(simd, values),
                        &mut self.columns[line * self.stride + x..][..LANES],
                    );
                }
            }
        }
    }

    /// Writes four planes of pixels that begin at column `left`, and is then ready for another row.
    #[inline(always)]
    pub fn resolve(&mut self, left: i32, weights: &Weights, pixels: &mut [f32]) {
        for (plane, pixels) in pixels.chunks_exact_mut(pixels.len() / 4).enumerate() {
            pixels.fill(0.0);
            for column in 0..weights.columns() {
                let x = (left - self.window.left + weights.reach[0]) as usize - column;
                let sums = &self.columns[(4 * column + plane) * self.stride + x..];
                pixels.iter_mut().zip(sums).for_each(|(pixel, sum)| *pixel += sum);
            }
            pixels.iter_mut().for_each(|pixel| *pixel /= weights.total);
        }
        self.columns.fill(0.0);
    }
}
