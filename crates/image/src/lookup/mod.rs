//! Filtered look-ups for a batch of shading points.
//!
//! All but the reading of texels is done for sixteen points at a time.
//! No result depends on which points share a batch.

mod colors;
mod deep;
mod ellipse;
mod environment;
mod plain;
mod receivers;
mod shadow;
mod texels;

use fearless_simd::{f32x16, mask32x16, prelude::*};

use crate::{Error, Kernel, Texture};

const LANES: usize = 16;

/// The area that each point stands for, in texture coordinates (`N` = 2) or in space (`N` = 3).
///
/// Each slice has one value for all points, or at least one for each. A point whose centre is NaN is skipped.
#[derive(Clone, Copy)]
pub struct Footprints<'a, const N: usize> {
    pub center: [&'a [f32]; N],
    /// The two sides of a parallelogram, each at its full length.
    pub edges: [[&'a [f32]; N]; 2],
}

/// The named arguments of `texture`, `environment` and `shadow`. Slices are as in [`Footprints`].
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    /// The first channel to read.
    pub channel: usize,
    /// Width added to the area, as a share of the map's, in s and in t.
    pub blur: [&'a [f32]; 2],
    /// Scales the area.
    pub width: [f32; 2],
    pub samples: u32,
    /// How far a point must lie behind a shadow map's surface to be in shadow.
    pub bias: &'a [f32],
    /// The value of channels that the file lacks.
    pub fill: f32,
    pub filter: Kernel,
}

impl Default for Lookup<'_> {
    fn default() -> Self {
        Self {
            channel: 0,
            blur: [&[0.0]; 2],
            width: [1.0; 2],
            samples: 1,
            bias: &[0.0],
            fill: 0.0,
            filter: Kernel::Box,
        }
    }
}

impl Texture {
    fn require_flat(&self, lookup: &Lookup, out: &mut [&mut [f32]]) -> Result<(), Error> {
        self.file.require_flat().inspect_err(|_| fill(lookup, out))
    }
}

fn fill(lookup: &Lookup, out: &mut [&mut [f32]]) {
    out.iter_mut().for_each(|plane| plane.fill(lookup.fill));
}

/// The values of the sixteen points from `start` on.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], start: usize) -> f32x16<S> {
    if let [value] = values {
        return f32x16::splat(simd, *value);
    }
    match values[start..].first_chunk::<LANES>() {
        Some(lanes) => f32x16::load_array_ref(simd, lanes),
        None => {
            let mut lanes = [0.0; LANES];
            lanes[..values.len() - start].copy_from_slice(&values[start..]);
            f32x16::load_array(simd, lanes)
        }
    }
}

#[inline(always)]
fn load_all<S: Simd, const N: usize>(simd: S, planes: [&[f32]; N], start: usize) -> [f32x16<S>; N] {
    let mut vectors = [f32x16::splat(simd, 0.0); N];
    for (vector, values) in vectors.iter_mut().zip(planes) {
        *vector = load(simd, values, start);
    }
    vectors
}

#[inline(always)]
fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, (1 << count.min(LANES)) - 1)
}
