//! The picture so far: weighted sums of samples, which can be developed at any time.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use tomales_film::Filter;
use tomales_math::Rect;

use crate::lanes::LANES;
use crate::wave::Outcome;

/// The filter is tabulated for this many places along each side of a pixel.
const PLACES: usize = 16;
/// The sums of a pixel: its weight, colour and alpha; and then, if kept, its albedo and normal.
const PLAIN: usize = 5;
const FEATURED: usize = 11;
/// Where the three planes of each start in a developed picture, after those of colour and alpha.
pub const ALBEDO: usize = 4;
pub const NORMAL: usize = 7;

/// The weights of a sample in the pixels around its own.
pub struct Footprint {
    pub reach: [i32; 2],
    /// For each place, the weights row by row, in runs of sixteen.
    weights: Vec<[f32; LANES]>,
    runs: usize,
}

impl Footprint {
    /// Without a filter, a sample counts for its own pixel alone.
    pub fn new(filter: Option<Filter>) -> Self {
        // A narrower filter could miss all of a pixel's samples.
        let filter = filter.map_or(Filter::UNIT_BOX, |filter| Filter {
            width: filter.width.map(|width| width.max(1.0)),
            ..filter
        });
        let reach = filter.width.map(|width| (0.5 * width + 0.5 - 0.5 / PLACES as f32) as i32);
        let [across, down] = reach.map(|reach| 2 * reach as usize + 1);
        let runs = (across * down).div_ceil(LANES);
        let mut weights = vec![[0.0; LANES]; PLACES * PLACES * runs];
        for (place, weights) in weights.chunks_mut(runs).enumerate() {
            let offset = |place: usize, tap: usize, reach: i32| {
                (place as f32 + 0.5) / PLACES as f32 - 0.5 - (tap as i32 - reach) as f32
            };
            for (tap, weight) in weights.as_flattened_mut().iter_mut().take(across * down).enumerate() {
                *weight = filter.weight(
                    offset(place % PLACES, tap % across, reach[0]),
                    offset(place / PLACES, tap / across, reach[1]),
                );
            }
        }
        Self { reach, weights, runs }
    }
}

#[derive(Clone)]
pub struct Plate {
    pub window: Rect,
    /// Floats a pixel.
    pub width: usize,
    pub sums: Vec<f32>,
    /// The least of each pixel's own samples.
    pub depths: Vec<f32>,
}

impl Plate {
    pub fn new(window: Rect, keeps_features: bool) -> Self {
        let (width, pixels) =
            (if keeps_features { FEATURED } else { PLAIN }, window.width() * window.height());
        Self { window, width, sums: vec![0.0; pixels * width], depths: vec![f32::INFINITY; pixels] }
    }

    /// An empty plate for the samples of these pixels.
    pub fn part(&self, pixels: Rect, footprint: &Footprint) -> Self {
        Self::new(pixels.padded(footprint.reach[0], footprint.reach[1]), self.width == FEATURED)
    }

    fn index(&self, x: i32, y: i32) -> usize {
        (y - self.window.top) as usize * self.window.width() + (x - self.window.left) as usize
    }

    /// Adds samples of one pixel, whose footprint must lie on the plate.
    #[simd]
    pub fn expose<S: Simd>(
        &mut self,
        simd: S,
        [x, y]: [i32; 2],
        outcomes: &[Outcome],
        footprint: &Footprint,
    ) {
        let own = self.index(x, y);
        self.depths[own] = outcomes.iter().fold(self.depths[own], |least, outcome| least.min(outcome.depth));
        let ([reach_x, reach_y], across) = (footprint.reach, 2 * footprint.reach[0] as usize + 1);
        let taps = across * (2 * reach_y as usize + 1);
        for run in 0..footprint.runs {
            let mut sums = [f32x16::splat(simd, 0.0); FEATURED];
            for Outcome { offset, color, alpha, albedo, normal, .. } in outcomes {
                let place = |offset: f32| ((offset * PLACES as f32) as usize).min(PLACES - 1);
                let weights =
                    &footprint.weights[(place(offset.y) * PLACES + place(offset.x)) * footprint.runs + run];
                let weights = f32x16::load_array_ref(simd, weights);
                let values = [
                    1.0, color.x, color.y, color.z, *alpha, albedo.x, albedo.y, albedo.z, normal.x, normal.y,
                    normal.z,
                ];
                for index in 0..FEATURED {
                    sums[index] = weights.mul_add(values[index], sums[index]);
                }
            }
            for tap in run * LANES..taps.min((run + 1) * LANES) {
                let first = self.width
                    * self.index(x - reach_x + (tap % across) as i32, y - reach_y + (tap / across) as i32);
                self.sums[first..first + self.width]
                    .iter_mut()
                    .zip(&sums)
                    .for_each(|(sum, more)| *sum += more[tap % LANES]);
            }
        }
    }

    pub fn add(&mut self, part: &Self) {
        let shared = self.window.intersection(&part.window);
        for y in shared.rows().filter(|_| !shared.is_empty()) {
            let (own, other, length) =
                (self.index(shared.left, y), part.index(shared.left, y), shared.width());
            let sums = self.sums[own * self.width..][..length * self.width].iter_mut();
            sums.zip(&part.sums[other * self.width..]).for_each(|(sum, more)| *sum += more);
            let depths = self.depths[own..][..length].iter_mut();
            depths.zip(&part.depths[other..]).for_each(|(depth, other)| *depth = depth.min(*other));
        }
    }

    /// A plane of pixels for each sum but the weight.
    pub fn develop(&self) -> Vec<Vec<f32>> {
        let mean = |sums: &[f32], index: usize| if sums[0] > 0.0 { sums[index] / sums[0] } else { 0.0 };
        (1..self.width)
            .map(|index| self.sums.chunks_exact(self.width).map(|sums| mean(sums, index)).collect())
            .collect()
    }
}
