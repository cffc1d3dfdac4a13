//! Fresnel's reflectances for unpolarised light. `ior` is the far side's index over the near side's.

use fearless_simd::prelude::*;

use crate::lanes::{Floats, Triples};

/// The cosine of the refracted direction, or 0 if there is none.
#[inline(always)]
pub fn refracted_cosine<S: Simd>(cosine: Floats<S>, ior: Floats<S>) -> Floats<S> {
    (1.0 - (1.0 - cosine * cosine) / (ior * ior)).max(0.0).sqrt()
}

#[inline(always)]
pub fn dielectric<S: Simd>(cosine: Floats<S>, ior: Floats<S>) -> Floats<S> {
    let (near, far) = (cosine.max(1e-6), refracted_cosine(cosine, ior));
    let across = (near - ior * far) / (near + ior * far);
    let along = (far - ior * near) / (far + ior * near);
    0.5 * (across * across + along * along)
}

/// [`dielectric`] averaged over diffuse light from the thinner side (the fit of Kulla and Conty 2017).
#[inline(always)]
pub fn diffuse_average<S: Simd>(ior: Floats<S>) -> Floats<S> {
    (ior - 1.0) / (4.085_67 + 1.000_71 * ior)
}

/// The weight of white in Schlick's approximation.
#[inline(always)]
pub fn schlick<S: Simd>(cosine: Floats<S>) -> Floats<S> {
    let rest = (1.0 - cosine).max(0.0).min(1.0);
    (rest * rest) * (rest * rest) * rest
}

#[inline(always)]
fn conductor_channel<S: Simd>(cosine: Floats<S>, eta: Floats<S>, k: Floats<S>) -> Floats<S> {
    let (cosine2, sine2) = (cosine * cosine, 1.0 - cosine * cosine);
    let real = eta * eta - k * k - sine2;
    let modulus = (real * real + 4.0 * (eta * k) * (eta * k)).sqrt();
    let mixed = (2.0 * (modulus + real)).max(0.0).sqrt() * cosine;
    let across = (modulus + cosine2 - mixed) / (modulus + cosine2 + mixed);
    let sum = modulus * cosine2 + sine2 * sine2 + 1e-20;
    0.5 * across * (1.0 + (sum - mixed * sine2) / (sum + mixed * sine2))
}

#[inline(always)]
pub fn conductor<S: Simd>(cosine: Floats<S>, eta: Triples<S>, k: Triples<S>) -> Triples<S> {
    let cosine = cosine.max(1e-6).min(1.0);
    Triples {
        x: conductor_channel(cosine, eta.x, k.x),
        y: conductor_channel(cosine, eta.y, k.y),
        z: conductor_channel(cosine, eta.z, k.z),
    }
}
