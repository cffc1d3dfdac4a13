//! Lights are sampled with the density that they claim.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_accel::{Ray, cross_triangle};
use tomales_math::Bounds;
use tomales_shading::Workspace;

use super::{Lights, Outline, Receivers, Sky, Source, Sphere, Triangle};
use crate::chi_square::{self, Directions};
use crate::lanes::{LANES, Triples};

/// Lights as seen from the origin.
struct Seen(Lights);

impl Seen {
    #[inline(always)]
    fn receivers<S: Simd>(simd: S) -> Receivers<S> {
        Receivers { position: Triples::splat(simd, Vec3::ZERO), normal: Triples::splat(simd, Vec3::X) }
    }

    #[simd]
    fn draw<S: Simd>(&self, simd: S, random: &[Vec3; LANES]) -> [Vec3; LANES] {
        let Triples { x, y, z } = Triples::gather(simd, random, |&random| random);
        let aim = self.0.sample(simd, &Self::receivers(simd), [x, y], z, &mut Workspace::default()).aim;
        let directions = aim.direction.only(aim.density.simd_gt(0.0));
        std::array::from_fn(|lane| directions.lane(lane))
    }

    #[simd]
    fn weigh<S: Simd>(&self, simd: S, directions: &[Vec3; LANES]) -> [f32; LANES] {
        let mut sums =
            directions.map(|direction| self.0.skies(direction, Vec3::X, false).map(|sky| sky.1).sum());
        let packet = Triples::gather(simd, directions, |&direction| direction);
        for (index, source) in self.0.sources[..self.0.in_tree].iter().enumerate() {
            let meets = directions.map(|direction| match source {
                Source::Triangle(triangle, _) => {
                    let ray = Ray {
                        origin: Default::default(),
                        direction: direction.into(),
                        near: 0.0,
                        far: 100.0,
                    };
                    cross_triangle(&ray, triangle.corners.map(Into::into)).is_some()
                }
                Source::Sphere(Sphere { centre, radius }, _) => {
                    centre.distance(direction * centre.dot(direction).max(0.0)) < *radius
                }
                _ => false,
            });
            if meets.contains(&true) {
                let densities = self.0.density(simd, &Self::receivers(simd), [index as u32; LANES], packet);
                (0..LANES).filter(|&lane| meets[lane]).for_each(|lane| sums[lane] += densities[lane]);
            }
        }
        sums
    }
}

impl Directions for Seen {
    fn sample(&self, random: &[Vec3; LANES]) -> [Vec3; LANES] {
        dispatch!(Level::new(), simd => self.draw(simd, random))
    }

    fn density(&self, directions: &[Vec3; LANES]) -> [f32; LANES] {
        dispatch!(Level::new(), simd => self.weigh(simd, directions))
    }
}

fn triangle(corners: [[f32; 3]; 3], two_sided: bool) -> (Source, Outline) {
    let corners @ [a, b, c] = corners.map(Vec3::from);
    let (axis, intensity) = (b - a).cross(c - a).normalize_and_length();
    let outline =
        Outline { bounds: Bounds::of(corners), intensity, axis, spread: if two_sided { 3.2 } else { 0.0 } };
    (Source::Triangle(Triangle { corners, two_sided }, Some(Vec3::ONE)), outline)
}

fn sphere(centre: Vec3, radius: f32) -> (Source, Outline) {
    let outline =
        Outline { bounds: Bounds::of([centre]).padded(radius), intensity: 2.0, axis: Vec3::Z, spread: 3.2 };
    (Source::Sphere(Sphere { centre, radius }, Vec3::ONE), outline)
}

#[test]
fn samples_of_a_tree_of_lights_and_of_skies_follow_their_density() {
    let near = vec![
        triangle([[0.3, -2.0, -1.0], [0.5, 0.0, 2.0], [0.2, 2.0, -1.5]], false),
        triangle([[1.0, 1.0, 0.0], [1.0, 3.0, 1.0], [2.0, 0.5, 2.0]], true),
        triangle([[3.0, -2.0, -1.0], [3.0, 2.0, -1.0], [3.0, 0.0, 2.0]], false),
        sphere(Vec3::new(1.0, -1.0, 1.0), 1.0),
        sphere(Vec3::new(2.0, 0.5, -2.0), 1.5),
        sphere(Vec3::new(-5.0, 0.0, 0.0), 1.0),
    ];
    let sky = |axis, drop| Source::Sky {
        sky: Sky::Even { axis, drop, radiance: Vec3::ONE },
        visible_to_camera: true,
    };
    chi_square::assert_fits(&Seen(Lights::of(near, vec![sky(Vec3::Z, 2.0), sky(Vec3::Y, 0.3)])), "a mixture");
}

#[test]
fn small_and_large_triangles_give_their_solid_angle() {
    for distance in [0.01, 1.0, 30.0, 60.0, 3000.0_f32] {
        let corners = [[distance, 0.0, 0.0], [distance, 0.0, 2.0], [distance, 2.0, 0.0]];
        let seen = Seen(Lights::of(vec![triangle(corners, false)], Vec::new()));
        let mut stream = tomales_math::hash::Stream::new(5);
        let densities =
            (0..20).flat_map(|_| seen.0.densities(&seen.sample(&chi_square::random(&mut stream))));
        let found = densities.map(f32::recip).sum::<f32>() / (20 * LANES) as f32;
        let (near, far) = (f64::from(distance), f64::from(distance).hypot(2.0));
        let expected = 2.0 * (4.0 / ((near + far) * (near + far))).atan() as f32;
        assert!((found / expected - 1.0).abs() < 1e-3, "{found} for {expected} at {distance}");
    }
}

impl Lights {
    /// Of the first source.
    fn densities(&self, directions: &[Vec3; LANES]) -> [f32; LANES] {
        dispatch!(Level::new(), simd => {
            let directions = Triples::gather(simd, directions, |&direction| direction);
            self.density(simd, &Seen::receivers(simd), [0; LANES], directions).to_array()
        })
    }
}
