//! Lambert's reflection.

use std::f32::consts::FRAC_1_PI;

use fearless_simd::prelude::*;
use tomales_scene::physical::Slot;

use super::{Bxdfs, Response};
use crate::lanes::{Floats, Triples};

#[inline(always)]
pub fn density<S: Simd>(incoming: Triples<S>) -> Floats<S> {
    incoming.z.max(0.0) * FRAC_1_PI
}

#[inline(always)]
pub fn evaluate<S: Simd>(_: S, bxdfs: &Bxdfs<S>, incoming: Triples<S>) -> Response<S> {
    let density = density(incoming);
    Response { value: bxdfs.values.color(Slot::Color) * density, density }
}

#[inline(always)]
pub fn sample<S: Simd>([turns, area]: [Floats<S>; 2]) -> Triples<S> {
    Triples::cylindrical(area.sqrt(), turns, (1.0 - area).sqrt())
}
