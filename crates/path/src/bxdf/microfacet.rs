//! Rough surfaces as microfacets with separable Smith shadowing (Walter et al. 2007). GGX is sampled
//! by its visible normals (Dupuy and Benyoub 2023), and Beckmann by all of its normals.

use std::f32::consts::FRAC_1_PI;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use tomales_math::transcendental::{exp, log};
use tomales_scene::physical::{Distribution, Slot};

use super::{Bxdfs, fresnel};
use crate::lanes::{Floats, Mask, Triples, cofunction, only, splat};

#[derive(Clone, Copy)]
pub struct Microfacets<S: Simd> {
    pub distribution: Distribution,
    pub alpha: [Floats<S>; 2],
}

/// The facets that turn one direction into another. Fresnel's factor is left to the caller.
#[derive(Clone, Copy)]
pub struct Facets<S: Simd> {
    /// Between the facets' normal and the outgoing direction.
    pub cosine: Floats<S>,
    /// The BSDF times the cosine.
    pub value: Floats<S>,
    pub density: Floats<S>,
}

impl<S: Simd> Microfacets<S> {
    #[inline(always)]
    pub fn of(bxdfs: &Bxdfs<S>) -> Self {
        let alpha = [bxdfs.values.float(Slot::Alpha), bxdfs.values.float(Slot::AlphaV)];
        Self { distribution: bxdfs.model.microfacets.unwrap_or_default(), alpha }
    }

    #[inline(always)]
    fn stretched(&self, vector: Triples<S>) -> Triples<S> {
        Triples { x: vector.x * self.alpha[0], y: vector.y * self.alpha[1], z: vector.z }
    }

    #[inline(always)]
    fn normal_density(&self, normal: Triples<S>) -> Floats<S> {
        let (x, y, z2) = (normal.x / self.alpha[0], normal.y / self.alpha[1], normal.z * normal.z);
        let (tilt, scale) = (x * x + y * y, FRAC_1_PI / (self.alpha[0] * self.alpha[1]));
        match self.distribution {
            Distribution::Ggx => scale / ((tilt + z2) * (tilt + z2)),
            Distribution::Beckmann => scale * exp((-tilt / z2).max(-60.0)) / (z2 * z2).max(1e-12),
        }
    }

    #[inline(always)]
    fn visible_share(&self, direction: Triples<S>) -> Floats<S> {
        let Triples { x, y, z } = self.stretched(direction);
        let (tilt, z) = (x * x + y * y, z.abs());
        match self.distribution {
            Distribution::Ggx => 2.0 * z / (z + (tilt + z * z).sqrt()),
            Distribution::Beckmann => {
                let a = (z / tilt.max(1e-20).sqrt()).min(1.6);
                (a * (3.535 + 2.181 * a) / (1.0 + a * (2.276 + 2.577 * a))).min(1.0)
            }
        }
    }

    /// Reflection where `incoming` is above the surface, and refraction where it is below.
    #[simd]
    pub fn between(&self, simd: S, outgoing: Triples<S>, incoming: Triples<S>, ior: Floats<S>) -> Facets<S> {
        let reflects = incoming.z.simd_gt(0.0);
        let ior = reflects.select(splat(simd, 1.0), ior);
        let sum = outgoing + incoming * ior;
        let length2 = sum.dot(sum).max(1e-12);
        let normal = sum / length2.sqrt().copysign(sum.z);
        let (near, far) = (normal.dot(outgoing), normal.dot(incoming));
        // The normal's solid angle over the incoming direction's, without the square of the index,
        // which radiance loses again on its way out.
        let change = far.abs() / length2;
        let normals = self.normal_density(normal);
        let visible = normals * self.visible_share(outgoing) * near / outgoing.z;
        let sampled = if self.distribution == Distribution::Ggx { visible } else { normals * normal.z };
        let exists = near.simd_gt(0.0) & (far * incoming.z).simd_gt(0.0) & normal.z.simd_gt(0.0);
        Facets {
            cosine: near,
            value: only(exists, visible * self.visible_share(incoming) * change),
            density: only(exists, sampled * change * ior * ior),
        }
    }

    /// Zero below the surface.
    #[inline(always)]
    pub fn reflection(&self, outgoing: Triples<S>, incoming: Triples<S>) -> Facets<S> {
        let simd = outgoing.z.simd;
        let Facets { cosine, value, density } = self.between(simd, outgoing, incoming, splat(simd, 1.5));
        let above = incoming.z.simd_gt(0.0);
        Facets { cosine, value: only(above, value), density: only(above, density) }
    }

    #[simd]
    pub fn sample_normal(&self, simd: S, outgoing: Triples<S>, [turns, share]: [Floats<S>; 2]) -> Triples<S> {
        let normal = match self.distribution {
            Distribution::Ggx => {
                let view = self.stretched(outgoing).normalize();
                let z = 1.0 - share * (1.0 + view.z);
                Triples::cylindrical(cofunction(z), turns, z) + view
            }
            Distribution::Beckmann => {
                Triples::cylindrical((-log(1.0 - share)).max(0.0).sqrt(), turns, splat(simd, 1.0))
            }
        };
        self.stretched(normal).normalize()
    }
}

/// Zero if it would go below the surface.
#[inline(always)]
pub fn reflect<S: Simd>(outgoing: Triples<S>, normal: Triples<S>) -> Triples<S> {
    let incoming = normal * (2.0 * normal.dot(outgoing)) - outgoing;
    incoming.only(incoming.z.simd_gt(0.0))
}

/// Reflects or refracts. Zero if the result is on the wrong side of the surface.
#[inline(always)]
pub fn turn<S: Simd>(
    outgoing: Triples<S>,
    normal: Triples<S>,
    ior: Floats<S>,
    reflects: Mask<S>,
) -> Triples<S> {
    let cosine = normal.dot(outgoing);
    let refracted = normal * (cosine / ior - fresnel::refracted_cosine(cosine, ior)) - outgoing / ior;
    let refracted = refracted.only(refracted.z.simd_lt(0.0) & cosine.simd_gt(0.0));
    Triples::select(reflects, reflect(outgoing, normal), refracted)
}
