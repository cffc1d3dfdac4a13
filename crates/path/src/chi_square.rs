//! Pearson's test of whether sampled directions follow the density that is claimed for them.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use tomales_math::hash::Stream;

use crate::lanes::LANES;

const ROWS: usize = 12;
const COLUMNS: usize = 16;
/// Points along each side of a bin at which the density is integrated.
const STEPS: usize = 2 * LANES;
const PACKETS: usize = 3000;

pub trait Directions {
    /// A lost sample is zero.
    fn sample(&self, random: &[Vec3; LANES]) -> [Vec3; LANES];
    fn density(&self, directions: &[Vec3; LANES]) -> [f32; LANES];
}

pub fn random(stream: &mut Stream) -> [Vec3; LANES] {
    std::array::from_fn(|_| Vec3::from_array([(); 3].map(|()| stream.between(0.0, 1.0))))
}

/// The statistic's distance above its mean in standard deviations, by Wilson and Hilferty's cube root.
fn surprise(directions: &impl Directions) -> f32 {
    let (mut observed, mut stream) = ([0.0; ROWS * COLUMNS], Stream::new(1));
    for direction in (0..PACKETS).flat_map(|_| directions.sample(&random(&mut stream))) {
        if direction != Vec3::ZERO {
            assert!((direction.length() - 1.0).abs() < 1e-3, "{direction} is no direction");
            let row = direction.z.clamp(-1.0, 1.0).acos() / PI * ROWS as f32;
            let column = direction.y.atan2(direction.x).rem_euclid(TAU) / TAU * COLUMNS as f32;
            observed[(row as usize).min(ROWS - 1) * COLUMNS + column as usize % COLUMNS] += 1.0;
        }
    }
    let step = [PI / (ROWS * STEPS) as f32, TAU / (COLUMNS * STEPS) as f32];
    let angle = |axis: usize, index: usize| ((index as f32 + 0.5) * step[axis]).sin_cos();
    let around: Vec<_> = (0..COLUMNS * STEPS).map(|index| angle(1, index)).collect();
    let mut expected = [0.0; ROWS * COLUMNS];
    for line in 0..ROWS * STEPS {
        let (sine, z) = angle(0, line);
        for (run, angles) in around.as_chunks::<LANES>().0.iter().enumerate() {
            let densities = directions.density(&angles.map(|(y, x)| Vec3::new(x * sine, y * sine, z)));
            expected[line / STEPS * COLUMNS + run * LANES / STEPS] +=
                densities.iter().sum::<f32>() * sine * step[0] * step[1] * (PACKETS * LANES) as f32;
        }
    }
    let (mut bins, scarce): (Vec<_>, Vec<_>) =
        observed.into_iter().zip(expected).partition(|bin| bin.1 >= 10.0);
    bins.push(scarce.iter().fold((1.0, 1.0), |sum, bin| (sum.0 + bin.0, sum.1 + bin.1)));
    let statistic: f32 =
        bins.iter().map(|(observed, expected)| (observed - expected).powi(2) / expected).sum();
    let variance = 2.0 / (9.0 * bins.len() as f32);
    ((statistic / bins.len() as f32).cbrt() - (1.0 - variance)) / variance.sqrt()
}

/// A true density fails once in 30,000 seeds.
#[track_caller]
pub fn assert_fits(directions: &impl Directions, what: &str) {
    let surprise = surprise(directions);
    assert!(surprise < 4.0, "{surprise} standard deviations off for {what}");
}

#[test]
fn a_density_that_is_a_tenth_off_is_refused() {
    struct Uniform(f32);
    impl Directions for Uniform {
        fn sample(&self, random: &[Vec3; LANES]) -> [Vec3; LANES] {
            random.map(|Vec3 { x, y, .. }| {
                (glam::Vec2::from_angle(x * TAU) * 2.0 * (y * (1.0 - y)).sqrt()).extend(1.0 - 2.0 * y)
            })
        }
        fn density(&self, directions: &[Vec3; LANES]) -> [f32; LANES] {
            directions.map(|direction| (1.0 + self.0 * direction.x) / (4.0 * PI))
        }
    }
    assert_fits(&Uniform(0.0), "the sphere");
    assert!(surprise(&Uniform(0.1)) > 4.0);
}
