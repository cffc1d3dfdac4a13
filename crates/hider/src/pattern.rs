//! Where and when each sample of a bucket looks. All of it is a hash of the sample's place in the frame.
//!
//! Positions are jittered within their cells. Times, lens positions and the numbers that choose a
//! level of detail are lattices over each pixel's samples, shifted at random from pixel to pixel.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch, f32x8, f32x16, i32x8, i32x16, prelude::*, u32x8, u32x16};
use fearless_simd_macros::simd;
use tomales_math::Rect;
use tomales_math::hash::{self, mix_lanes};
use tomales_math::transcendental::sin_cos;

use crate::{Aligned, Frame};

/// Steps of the lattice on the lens, in `2^-32` turns: the inverse powers of the plastic number.
const LENS_STEPS: [u32; 2] = [0xc13f_a9a9, 0x91e1_0da6];
/// The step of the dissolve: the fractional part of the square root of two.
const DISSOLVE_STEP: u32 = 0x6a09_e668;
const COLUMN_STEP: u32 = 0x9e37_79b9;

/// Planes with the layout of the bucket's visible points. Each group is made when first needed.
#[derive(Default)]
pub struct Pattern {
    pub slopes: [Aligned; 2],
    pub times: Vec<f32>,
    /// In camera space.
    pub lens: [Vec<f32>; 2],
    /// In `0..1`.
    pub dissolve: Vec<f32>,
    has_slopes: bool,
    has_blur: bool,
}

impl Pattern {
    pub fn clear(&mut self) {
        (self.has_slopes, self.has_blur) = (false, false);
    }

    pub fn make_slopes(&mut self, cells: Rect, stride: usize, frame: &Frame) {
        if !std::mem::replace(&mut self.has_slopes, true) {
            if self.slopes[0].len() < stride * cells.height() {
                self.slopes = [(); 2].map(|()| Aligned::zeros(stride * cells.height()));
            }
            dispatch!(Level::new(), simd => slopes(simd, self, cells, stride, frame));
        }
    }

    /// Makes times, lens positions and the dissolve.
    pub fn make_blur(&mut self, cells: Rect, stride: usize, frame: &Frame) {
        if !std::mem::replace(&mut self.has_blur, true) {
            let planes = self.lens.iter_mut().chain([&mut self.times, &mut self.dissolve]);
            planes.for_each(|plane| plane.resize(stride * cells.height(), 0.0));
            dispatch!(Level::new(), simd => blur(simd, self, cells, stride, frame));
        }
    }
}

/// Numbers in `[0, 1)` from the high bits.
#[inline(always)]
fn wide_unit<S: Simd>(bits: u32x16<S>) -> f32x16<S> {
    (bits >> 8).bitcast::<i32x16<S>>().to_float::<f32x16<S>>() * (1.0 / (1 << 24) as f32)
}

#[inline(always)]
fn unit<S: Simd>(bits: u32x8<S>) -> f32x8<S> {
    (bits >> 8).bitcast::<i32x8<S>>().to_float::<f32x8<S>>() * (1.0 / (1 << 24) as f32)
}

#[simd]
fn slopes<S: Simd>(simd: S, pattern: &mut Pattern, cells: Rect, stride: usize, frame: &Frame) {
    let (per_cell, offset) = (frame.optics.scale.recip(), frame.optics.offset);
    let amount = if frame.scene.jitter { 1.0 } else { 0.0 };
    let [xs, ys] = &mut pattern.slopes;
    for ((y, xs), ys) in cells.rows().zip(xs.chunks_exact_mut(stride)).zip(ys.chunks_exact_mut(stride)) {
        let row = hash::combine(frame.scene.film.seed, y as u32);
        let mut x = i32x16::from_fn(simd, |lane| cells.left + lane as i32);
        for (xs, ys) in xs.chunks_exact_mut(16).zip(ys.chunks_exact_mut(16)).take(cells.width().div_ceil(16))
        {
            let bits = mix_lanes(x.bitcast::<u32x16<S>>() * COLUMN_STEP + row);
            let across = (wide_unit(bits) - 0.5) * amount + (x.to_float::<f32x16<S>>() + (0.5 - offset.x));
            let down = (wide_unit(bits << 16) - 0.5) * amount + (y as f32 + (0.5 - offset.y));
            (across * per_cell.x).store_slice(xs);
            (down * per_cell.y).store_slice(ys);
            x += 16;
        }
    }
}

/// A step that visits each of `count` equal parts of the shutter once, well mixed.
fn time_step(count: u32) -> u32 {
    let shares_factor =
        |step: u32| (2..=step).any(|factor| step.is_multiple_of(factor) && count.is_multiple_of(factor));
    let step = (1..=(count * 2 / 5).max(1)).rev().find(|&step| !shares_factor(step)).unwrap_or(1);
    ((u64::from(step) << 32) / u64::from(count)) as u32
}

#[simd]
fn blur<S: Simd>(simd: S, pattern: &mut Pattern, cells: Rect, stride: usize, frame: &Frame) {
    let samples = frame.samples;
    let time_step = time_step(samples.element_product() as u32);
    for column in (0..cells.width()).step_by(8) {
        let x = |lane: usize| cells.left + (column + lane) as i32;
        let pixel_x = u32x8::from_fn(simd, |lane| x(lane).div_euclid(samples.x) as u32) * COLUMN_STEP;
        let within_x = u32x8::from_fn(simd, |lane| x(lane).rem_euclid(samples.x) as u32);
        for (row, y) in cells.rows().enumerate() {
            let shift =
                mix_lanes(pixel_x + hash::combine(!frame.scene.film.seed, y.div_euclid(samples.y) as u32));
            let index = within_x + (y.rem_euclid(samples.y) * samples.x) as u32;
            let at = row * stride + column..row * stride + column + 8;
            unit(index * time_step + shift).store_slice(&mut pattern.times[at.clone()]);
            unit(index * DISSOLVE_STEP + (shift << 16)).store_slice(&mut pattern.dissolve[at.clone()]);
            if frame.optics.lens_radius > 0.0 {
                let shift = mix_lanes(shift);
                let radius = unit(index * LENS_STEPS[0] + shift).sqrt() * frame.optics.lens_radius;
                let (sine, cosine) = sin_cos(unit(index * LENS_STEPS[1] + (shift << 16)) * TAU);
                (radius * cosine).store_slice(&mut pattern.lens[0][at.clone()]);
                (radius * sine).store_slice(&mut pattern.lens[1][at]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_part_of_the_shutter_gets_one_sample_of_a_pixel() {
        for count in [1, 4, 9, 16, 30, 289] {
            let time = |index: u32| index.wrapping_mul(super::time_step(count)).wrapping_add(0x1234_5678);
            let mut parts: Vec<u64> =
                (0..count).map(|index| (u64::from(time(index)) * u64::from(count)) >> 32).collect();
            parts.sort_unstable();
            assert!(parts.into_iter().eq(0..u64::from(count)));
        }
    }
}
