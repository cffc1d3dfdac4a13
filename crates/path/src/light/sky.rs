//! Lights that are infinitely far away.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use tomales_image::{Raster, Wrap};

use crate::lanes::NEARLY_ONE;

/// The most cells across the table by which a picture is sampled.
const MOST_COLUMNS: u32 = 1024;

pub enum Sky {
    /// The same radiance throughout a cone, which is the whole sphere if `drop`, 1 less the cosine
    /// of its half angle, is 2.
    Even {
        axis: Vec3,
        drop: f32,
        radiance: Vec3,
    },
    Picture(Panorama),
}

/// Light from one direction.
#[derive(Clone, Copy, Default)]
pub struct Ray {
    pub direction: Vec3,
    pub radiance: Vec3,
    /// In solid angle.
    pub density: f32,
}

impl Sky {
    pub fn along(&self, direction: Vec3) -> Ray {
        match self {
            &Self::Even { axis, drop, radiance }
                if drop >= 2.0 || direction.distance_squared(axis) <= 2.0 * drop =>
            {
                Ray { direction, radiance, density: 1.0 / (TAU * drop) }
            }
            Self::Even { .. } => Ray::default(),
            Self::Picture(panorama) => panorama.along(direction),
        }
    }

    /// `normal` is that of a surface that takes light from above alone, or zero.
    pub fn sample(&self, random: Vec2, normal: Vec3) -> Ray {
        match *self {
            Self::Even { axis, drop, radiance } => {
                let is_halved = drop >= 2.0 && normal != Vec3::ZERO;
                let (axis, z) =
                    if is_halved { (normal, (1.0 - random.y).sqrt()) } else { (axis, 1.0 - random.y * drop) };
                let sine = if is_halved { random.y } else { random.y * drop * (1.0 + z) }.sqrt();
                let ((x, y), around) = (axis.any_orthonormal_pair(), Vec2::from_angle(random.x * TAU) * sine);
                let density = if is_halved { z / PI } else { 1.0 / (TAU * drop) };
                Ray { direction: x * around.x + y * around.y + axis * z, radiance, density }
            }
            Self::Picture(ref panorama) => panorama.sample(random),
        }
    }

    /// What [`Self::sample`] would say of a direction.
    pub fn seen(&self, direction: Vec3, normal: Vec3) -> Ray {
        match *self {
            Self::Even { drop: 2.0.., radiance, .. } if normal != Vec3::ZERO => {
                Ray { direction, radiance, density: normal.dot(direction).max(0.0) / PI }
            }
            _ => self.along(direction),
        }
    }
}

/// A latitude-longitude picture, sampled by a table of its brightness.
pub struct Panorama {
    raster: Arc<Raster>,
    scale: Vec3,
    to_camera: Mat3,
    /// The running sums of the rows, and of each row's cells; each from 0 to 1.
    rows: Vec<f32>,
    cells: Vec<Vec<f32>>,
}

fn running_sums(weights: &[f64]) -> Vec<f32> {
    let (total, mut sum) = (weights.iter().sum::<f64>(), 0.0);
    let sums = weights.iter().map(|weight| {
        sum += weight;
        (sum / total) as f32
    });
    std::iter::once(0.0).chain(sums).collect()
}

/// The step of `sums` that holds `random`, and the place in `0..1` that this stands for.
fn invert(sums: &[f32], random: f32) -> (usize, f32) {
    let step = sums[1..sums.len() - 1].partition_point(|&sum| sum <= random);
    let within = ((random - sums[step]) / (sums[step + 1] - sums[step])).clamp(0.001, 0.999);
    (step, (step as f32 + within) / (sums.len() - 1) as f32)
}

/// The step of `sums` at a place in `0..1`, and the density there.
fn slope(sums: &[f32], place: f32) -> (usize, f32) {
    let steps = (sums.len() - 1) as f32;
    let step = (place.min(NEARLY_ONE) * steps) as usize;
    (step, (sums[step + 1] - sums[step]) * steps)
}

impl Panorama {
    pub fn new(raster: Arc<Raster>, scale: Vec3, to_camera: Mat3) -> Self {
        let [width, height] = raster.size();
        let [columns, rows] = [width.min(MOST_COLUMNS), height.min(MOST_COLUMNS / 2)];
        // A cell takes in the texels around it too, since interpolation spreads them.
        let span = |cell: u32, cells: u32, size: u32| {
            let edge = |cell: u32| (u64::from(cell) * u64::from(size) / u64::from(cells)) as i32;
            edge(cell) - 1..edge(cell + 1) + 1
        };
        let weigh = |row: u32, column: u32| {
            let texels =
                span(row, rows, height).flat_map(|y| span(column, columns, width).map(move |x| [x, y]));
            let brightness = texels.map(|texel| raster.texel(texel, WRAP).truncate().element_sum().max(0.0));
            f64::from(
                (brightness.sum::<f32>().min(1e30) + 1e-12) * (PI * (row as f32 + 0.5) / rows as f32).sin(),
            )
        };
        let weights: Vec<Vec<f64>> =
            (0..rows).map(|row| (0..columns).map(|column| weigh(row, column)).collect()).collect();
        let totals: Vec<f64> = weights.iter().map(|row| row.iter().sum()).collect();
        let to_camera = Mat3::from_cols(
            to_camera.x_axis.normalize(),
            to_camera.y_axis.normalize(),
            to_camera.z_axis.normalize(),
        );
        Self {
            raster,
            scale,
            to_camera,
            rows: running_sums(&totals),
            cells: weights.iter().map(|row| running_sums(row)).collect(),
        }
    }

    fn at(&self, place: Vec2, direction: Vec3, sine: f32) -> Ray {
        let (row, down) = slope(&self.rows, place.y);
        let density = down * slope(&self.cells[row], place.x).1 / (2.0 * PI * PI * sine.max(1e-6));
        let radiance = (self.raster.bilinear(place, WRAP).truncate() * self.scale).max(Vec3::ZERO);
        Ray { direction, radiance, density }
    }

    fn along(&self, direction: Vec3) -> Ray {
        let local = self.to_camera.transpose_mul_vec3(direction);
        let sine = local.x.hypot(local.z);
        self.at(
            Vec2::new(local.x.atan2(-local.z).rem_euclid(TAU) / TAU, sine.atan2(local.y) / PI),
            direction,
            sine,
        )
    }

    fn sample(&self, random: Vec2) -> Ray {
        let (row, down) = invert(&self.rows, random.y);
        let place = Vec2::new(invert(&self.cells[row], random.x).1, down);
        let ((sine, y), (x, z)) = ((place.y * PI).sin_cos(), (place.x * TAU).sin_cos());
        self.at(place, (self.to_camera * Vec3::new(x * sine, y, -z * sine)).normalize(), sine)
    }
}

const WRAP: [Wrap; 2] = [Wrap::Periodic, Wrap::Clamp];
