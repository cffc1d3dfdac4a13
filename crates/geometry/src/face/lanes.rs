//! One SIMD vector of surface points at a time, in double precision.

use fearless_simd::prelude::*;
use glam::{DMat4, DVec3, DVec4};

/// The lanes of the widest vector.
pub(crate) const MOST_LANES: usize = 8;

pub(crate) type Lanes<S> = <S as Simd>::f64s;

/// The x, y and z of a vector in each lane.
pub(crate) type Triple<S> = [Lanes<S>; 3];

/// Positions and their derivatives.
#[derive(Clone, Copy)]
pub(crate) struct Jet<S: Simd> {
    pub position: Triple<S>,
    pub u_tangent: Triple<S>,
    pub v_tangent: Triple<S>,
}

impl<S: Simd> Jet<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        let zero = [S::f64s::splat(simd, 0.0); 3];
        Self { position: zero, u_tangent: zero, v_tangent: zero }
    }

    #[inline(always)]
    pub fn transformed(&self, transform: &DMat4) -> Self {
        let mut jet = *self;
        for axis in 0..3 {
            [jet.position[axis], jet.u_tangent[axis], jet.v_tangent[axis]] = self.times(transform.row(axis));
        }
        if transform.row(3) != DVec4::W {
            jet.divide(self.times(transform.row(3)));
        }
        jet
    }

    /// One coordinate of the transformed position and tangents.
    #[inline(always)]
    fn times(&self, row: DVec4) -> Triple<S> {
        let mut products = [self.position[0]; 3];
        for (product, [x, y, z]) in products.iter_mut().zip([self.position, self.u_tangent, self.v_tangent]) {
            *product = x.mul_add(row.x, y.mul_add(row.y, z * row.z));
        }
        products[0] += row.w;
        products
    }

    /// Turns a homogeneous jet into a plain one, given the weight and its two derivatives.
    #[inline(always)]
    pub fn divide(&mut self, [weight, u_slope, v_slope]: Triple<S>) {
        // Where the weight vanishes the point is far away, but stays finite.
        let scale = S::f64s::splat(weight.token(), 1.0) / weight.abs().max(1e-18).copysign(weight);
        for axis in 0..3 {
            let position = self.position[axis] * scale;
            self.position[axis] = position;
            self.u_tangent[axis] = (self.u_tangent[axis] - position * u_slope) * scale;
            self.v_tangent[axis] = (self.v_tangent[axis] - position * v_slope) * scale;
        }
    }
}

/// Loads the start of a list that is not empty, repeating its last value in any spare lanes.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f64]) -> Lanes<S> {
    match values.get(..S::f64s::LEN) {
        Some(full) => S::f64s::from_slice(simd, full),
        None => S::f64s::from_fn(simd, |lane| values[lane.min(values.len() - 1)]),
    }
}

/// The numbers from `first` upward.
#[inline(always)]
pub(crate) fn counting<S: Simd>(simd: S, first: usize) -> Lanes<S> {
    load(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + first as f64
}

#[inline(always)]
pub(crate) fn lane<S: Simd>(vectors: &Triple<S>, lane: usize) -> DVec3 {
    DVec3::new(vectors[0][lane], vectors[1][lane], vectors[2][lane])
}

#[inline(always)]
pub(crate) fn length_squared<S: Simd>([x, y, z]: Triple<S>) -> Lanes<S> {
    x.mul_add(x, y.mul_add(y, z * z))
}

#[inline(always)]
pub(crate) fn cross<S: Simd>(a: Triple<S>, b: Triple<S>) -> Triple<S> {
    [a[1].mul_sub(b[2], a[2] * b[1]), a[2].mul_sub(b[0], a[0] * b[2]), a[0].mul_sub(b[1], a[1] * b[0])]
}

/// The cosine and sine of angles in quarter turns: exact at whole numbers, within 2e-16 between them.
#[inline(always)]
pub(crate) fn cosine_and_sine<S: Simd>(quarters: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let nearest = quarters.round_ties_even();
    let angle = (quarters - nearest) * std::f64::consts::FRAC_PI_2;
    let square = angle * angle;
    let mut cosine = S::f64s::splat(quarters.token(), 0.0);
    let mut sine = cosine;
    for [even, odd] in TAYLOR_SERIES {
        cosine = cosine.mul_add(square, even);
        sine = sine.mul_add(square, odd);
    }
    sine *= angle;
    // Turn by the whole quarters, counted from -2 to 2.
    let turn = nearest - (nearest * 0.25).round_ties_even() * 4.0;
    let (turn_cosine, turn_sine) = (-turn.abs() + 1.0, turn * (-turn.abs() + 2.0));
    (cosine * turn_cosine - sine * turn_sine, sine * turn_cosine + cosine * turn_sine)
}

/// The coefficients of cos(x) and sin(x) / x in powers of x squared, highest first.
const TAYLOR_SERIES: [[f64; 2]; 9] = {
    let mut series = [[1.0; 2]; 9];
    let mut term = 1;
    while term < 9 {
        let power = 2.0 * term as f64;
        let even = -series[9 - term][1] / power;
        series[8 - term] = [even, even / (power + 1.0)];
        term += 1;
    }
    series
};
