//! The directions that light comes from, as a mixture of eight soft, elliptical windows in space.
//!
//! A window is a Student's t distribution on a plane, `1 / (pi (1 + u² + v²)²)`, and a direction is
//! drawn by aiming at a point of it. So a lobe can be as thin as the gap of a door, has the right
//! parallax from anywhere nearby (as in Ruppert et al. 2020), and has tails heavy enough to forgive
//! a poor fit. A window that is as wide as it is far is exactly a cosine lobe.

use std::f32::consts::FRAC_1_PI;

use fearless_simd::{f32x8, prelude::*};
use glam::{Mat3, Vec3};

pub const LOBES: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    pub weight: f32,
    pub centre: Vec3,
    /// The steps for a unit of u and of v.
    pub axes: [Vec3; 2],
}

/// Windows laid out to be evaluated side by side.
#[derive(Clone, Default)]
#[repr(align(64))]
pub struct Mixture {
    centers: [[f32; LOBES]; 3],
    /// The matrices from space to u, v and the height above the plane.
    rows: [[[f32; LOBES]; 3]; 3],
    scales: [f32; LOBES],
    /// The running sums of the weights.
    sums: [f32; LOBES],
    windows: [Window; LOBES],
}

/// Where a ray crosses each window.
pub struct Crossings<S: Simd> {
    /// Weighted, in solid angle.
    pub densities: f32x8<S>,
    /// u and v, each times the third.
    pub place: [f32x8<S>; 3],
}

#[inline(always)]
fn dot<S: Simd>(simd: S, row: &[[f32; LOBES]; 3], vector: [f32x8<S>; 3]) -> f32x8<S> {
    let sum = f32x8::load_array_ref(simd, &row[0]) * vector[0];
    let sum = f32x8::load_array_ref(simd, &row[1]).mul_add(vector[1], sum);
    f32x8::load_array_ref(simd, &row[2]).mul_add(vector[2], sum)
}

impl Mixture {
    /// The weights must sum to 1.
    pub fn new(windows: [Window; LOBES]) -> Self {
        let (mut mixture, mut sum) = (Self { windows, ..Self::default() }, 0.0);
        for (lobe, Window { weight, centre, axes: [u, v] }) in windows.into_iter().enumerate() {
            let area = u.cross(v).length();
            let rows = Mat3::from_cols(u, v, u.cross(v) / area).inverse().transpose().to_cols_array_2d();
            for axis in 0..3 {
                mixture.centers[axis][lobe] = centre[axis];
                (0..3).for_each(|row| mixture.rows[row][axis][lobe] = rows[row][axis]);
            }
            sum += weight;
            (mixture.scales[lobe], mixture.sums[lobe]) = (weight * FRAC_1_PI / area, sum);
        }
        mixture.sums[LOBES - 1] = 1.0;
        mixture
    }

    pub fn windows(&self) -> [Window; LOBES] {
        self.windows
    }

    #[inline(always)]
    pub fn cross<S: Simd>(&self, simd: S, position: Vec3, direction: Vec3) -> Crossings<S> {
        let offset = [
            position.x - f32x8::load_array_ref(simd, &self.centers[0]),
            position.y - f32x8::load_array_ref(simd, &self.centers[1]),
            position.z - f32x8::load_array_ref(simd, &self.centers[2]),
        ];
        let along = [
            f32x8::splat(simd, direction.x),
            f32x8::splat(simd, direction.y),
            f32x8::splat(simd, direction.z),
        ];
        let (height, climb) = (dot(simd, &self.rows[2], offset), dot(simd, &self.rows[2], along));
        let u = dot(simd, &self.rows[0], offset) * climb - height * dot(simd, &self.rows[0], along);
        let v = dot(simd, &self.rows[1], offset) * climb - height * dot(simd, &self.rows[1], along);
        let falloff = height / u.mul_add(u, v.mul_add(v, climb * climb)).max(1e-15);
        let densities = f32x8::load_array_ref(simd, &self.scales) * climb.abs() * falloff * falloff;
        Crossings {
            densities: (height * climb).simd_lt(0.0).select(densities, f32x8::splat(simd, 0.0)),
            place: [u, v, climb],
        }
    }

    #[inline(always)]
    pub fn density<S: Simd>(&self, simd: S, position: Vec3, direction: Vec3) -> f32 {
        self.cross(simd, position, direction).densities.reduce_sum()
    }

    /// A window, and `random` made uniform again.
    #[inline(always)]
    pub fn choose(&self, random: f32) -> (&Window, f32) {
        let lobe = self.sums[..LOBES - 1].iter().filter(|&&sum| sum <= random).count();
        let window = &self.windows[lobe];
        (window, 1.0 - (self.sums[lobe] - random) / window.weight)
    }
}

impl Window {
    pub const NONE: Self = Self { weight: 0.0, centre: Vec3::ZERO, axes: [Vec3::ZERO; 2] };
}
