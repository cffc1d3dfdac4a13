//! A filter tabulated at the centres of a pixel's sample cells.

use tomales_image::Filter;

/// One sample's share in a pixel.
#[derive(Clone, Copy)]
pub struct Tap {
    /// The sample's index within its own pixel, row by row.
    pub cell: u32,
    pub weight: f32,
}

pub struct Weights {
    pub samples: [usize; 2],
    /// How many pixels away a sample can still count.
    pub reach: [i32; 2],
    /// For each offset from a source pixel to a target pixel, row by row, the taps that are not zero.
    taps: Vec<Vec<Tap>>,
    /// What the taps sum to, in the order in which pixels are summed, so that ones filter to exactly 1.
    pub total: f32,
}

impl Weights {
    pub fn new(filter: Filter, samples: [u32; 2]) -> Self {
        let samples = samples.map(|count| count as usize);
        let reach = [0, 1].map(|axis| (0.5 * filter.width[axis] + 0.5 - 0.5 / samples[axis] as f32) as i32);
        let offsets =
            (-reach[1]..=reach[1]).flat_map(|down| (-reach[0]..=reach[0]).map(move |right| [right, down]));
        let taps = offsets.map(|offset| taps(filter, samples, offset)).collect();
        let mut weights = Self { samples, reach, taps, total: 0.0 };
        for column in 0..weights.columns() {
            // Source pixels come top first, so their offsets to the target fall.
            let pixels = (-reach[1]..=reach[1]).rev().map(|down| &weights.row(down)[column]);
            weights.total += pixels.map(|taps| taps.iter().map(|tap| tap.weight).sum::<f32>()).sum::<f32>();
        }
        // A filter can be so narrow that it misses every centre.
        if weights.total > 1e-3 {
            weights
        } else {
            Self::new(Filter::UNIT_BOX, samples.map(|count| count as u32))
        }
    }

    /// The number of horizontal offsets.
    #[inline]
    pub fn columns(&self) -> usize {
        2 * self.reach[0] as usize + 1
    }

    /// The taps for the targets `down` rows below the source, from left to right.
    #[inline]
    pub fn row(&self, down: i32) -> &[Vec<Tap>] {
        &self.taps[(down + self.reach[1]) as usize * self.columns()..][..self.columns()]
    }
}

fn taps(filter: Filter, samples: [usize; 2], offset: [i32; 2]) -> Vec<Tap> {
    let tap = |cell: usize| {
        let place = [cell % samples[0], cell / samples[0]];
        let distance =
            [0, 1].map(|axis| (place[axis] as f32 + 0.5) / samples[axis] as f32 - 0.5 - offset[axis] as f32);
        // A cell whose centre is on the filter's edge is half inside it.
        let share = |axis: usize| if distance[axis].abs() == 0.5 * filter.width[axis] { 0.5 } else { 1.0 };
        Tap { cell: cell as u32, weight: filter.weight(distance[0], distance[1]) * share(0) * share(1) }
    };
    (0..samples[0] * samples[1]).map(tap).filter(|tap| tap.weight != 0.0).collect()
}
