//! The first ray of each path.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{UVec2, Vec2, Vec3A};
use tomales_film::Filter;
use tomales_hider::Frame;
use tomales_math::hash;
use tomales_trace::{Sample, camera_query};

use super::ledger::Account;
use super::{Harvest, Path};
use crate::lanes::{Bits, LANES, Triples, column, splat};
use crate::sobol::{self, Key, Sequences};

/// The pairs of dimensions that the camera takes. Those of the bounces follow.
pub const CAMERA_PAIRS: u32 = 3;
const QUANTILES: usize = 256;

#[derive(Clone, Copy)]
pub struct Seed {
    pub pixel: [u32; 2],
    pub key: Key,
}

impl Seed {
    /// So many paths through pixels that `stream` picks from the whole frame.
    pub fn scattered(count: u32, resolution: [u32; 2], seed: u32, stream: &mut hash::Stream) -> Vec<Self> {
        let keys = Sequences::separate(seed, count).keys([0, 0]);
        let mut pixel = || resolution.map(|side| stream.below(side as usize) as u32);
        (0..count).map(|index| Self { pixel: pixel(), key: keys(index) }).collect()
    }
}

/// Where a pixel's samples go.
pub enum Aperture {
    Square,
    /// Spread as the positive part of a filter is: along each axis, its quantiles.
    Filter([Vec<f32>; 2]),
}

impl Aperture {
    pub fn of(filter: Filter) -> Self {
        const STEPS: usize = 16 * QUANTILES;
        Self::Filter([0, 1].map(|axis| {
            let place = |step: usize| ((step as f32 + 0.5) / STEPS as f32 - 0.5) * filter.width[axis];
            let weight = |at: f32| if axis == 0 { filter.weight(at, 0.0) } else { filter.weight(0.0, at) };
            let add = |sum: &mut f32, step| {
                *sum += weight(place(step)).max(1e-9);
                Some(*sum)
            };
            let sums: Vec<f32> = (0..STEPS).scan(0.0, add).collect();
            let step = |share: f32| sums.partition_point(|&sum| sum < share * sums[STEPS - 1]);
            (0..QUANTILES).map(|index| 0.5 + place(step((index as f32 + 0.5) / QUANTILES as f32))).collect()
        }))
    }

    #[inline]
    fn offset(&self, random: Vec2) -> Vec2 {
        match self {
            Self::Square => random,
            Self::Filter([x, y]) => Vec2::new(
                x[(random.x * QUANTILES as f32) as usize],
                y[(random.y * QUANTILES as f32) as usize],
            ),
        }
    }
}

#[simd]
pub fn start<S: Simd>(simd: S, frame: &Frame, seeds: &[Seed], aperture: &Aperture, harvest: &mut Harvest) {
    let camera = &frame.scene.camera;
    let (centre, step) = (camera.offset.as_vec2(), camera.scale.recip().as_vec2());
    for (packet, seeds) in seeds.chunks(LANES).enumerate() {
        let keys = Bits::load_array(simd, column(seeds, |seed| seed.key.seed));
        let indices = Bits::load_array(simd, column(seeds, |seed| seed.key.index));
        let [x, y] = sobol::point(keys, indices, Bits::splat(simd, 0));
        let [time, dissolve] = sobol::point(keys, indices, Bits::splat(simd, 1));
        let mut lens = Triples::grey(splat(simd, 0.0));
        if frame.optics.lens_radius > 0.0 {
            let [turns, area] = sobol::point(keys, indices, Bits::splat(simd, 2));
            lens = Triples::cylindrical(area.sqrt() * frame.optics.lens_radius, turns, lens.z);
        }
        for (lane, &Seed { pixel, key }) in seeds.iter().enumerate() {
            let (sample, offset) = (packet * LANES + lane, aperture.offset(Vec2::new(x[lane], y[lane])));
            harvest.ledger.outcomes[sample].offset = offset;
            let slope = (UVec2::from(pixel).as_vec2() - centre + offset) * step;
            let sight = Sample {
                slope,
                lens: lens.lane(lane).truncate(),
                time: time[lane],
                dissolve: dissolve[lane],
            };
            let path = Path::new(Vec3A::ONE, Account::of_sample(sample), key);
            harvest.next.push(camera_query(frame, sight), path);
        }
    }
}
