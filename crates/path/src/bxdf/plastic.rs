//! A diffuse body under a smooth or rough clear coat, with the bounces between the two summed.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_scene::physical::Slot;

use super::microfacet::{Microfacets, reflect};
use super::{Bxdfs, Response, Sample, diffuse, fresnel, mirrored};
use crate::lanes::{Floats, Triples, decide, only};

struct Coat<S: Simd> {
    ior: Floats<S>,
    /// Toward the outgoing direction.
    reflectance: Floats<S>,
    /// Of sampling the coat, and not the body.
    chance: Floats<S>,
}

#[inline(always)]
fn coat<S: Simd>(Bxdfs { values, outgoing, .. }: &Bxdfs<S>) -> Coat<S> {
    let ior = values.float(Slot::Ior).max(1.0);
    let reflectance = fresnel::dielectric(outgoing.z, ior);
    // Highlights are brighter than their share of the energy suggests.
    let coat = reflectance.sqrt() * values.color(Slot::Specular).largest();
    let body = (1.0 - reflectance) * values.color(Slot::Color).largest();
    Coat { ior, reflectance, chance: coat / (coat + body).max(1e-20) }
}

#[simd]
pub fn evaluate<S: Simd>(simd: S, bxdfs: &Bxdfs<S>, incoming: Triples<S>) -> Response<S> {
    let (values, Coat { ior, reflectance, chance }) = (&bxdfs.values, coat(bxdfs));
    let (color, white) = (values.color(Slot::Color), Triples::splat(simd, Vec3::ONE));
    let trapped = 1.0 - (1.0 - fresnel::diffuse_average(ior)) / (ior * ior);
    let body = color / (white - white.lerp(color, values.flag()) * trapped);
    let crossing = (1.0 - reflectance) * (1.0 - fresnel::dielectric(incoming.z, ior)) / (ior * ior);
    let density = diffuse::density(incoming);
    let mut response = Response { value: body * (crossing * density), density: (1.0 - chance) * density };
    if bxdfs.model.microfacets.is_some() {
        let facets = Microfacets::of(bxdfs).reflection(bxdfs.outgoing, incoming);
        let value = fresnel::dielectric(facets.cosine, ior) * facets.value;
        response.value = response.value + values.color(Slot::Specular) * value;
        response.density += chance * facets.density;
    }
    response.only(incoming.z.simd_gt(0.0))
}

#[simd]
pub fn sample<S: Simd>(simd: S, bxdfs: &Bxdfs<S>, mut random: [Floats<S>; 2]) -> Sample<S> {
    let (outgoing, coat) = (bxdfs.outgoing, coat(bxdfs));
    let on_coat = decide(&mut random[0], coat.chance);
    let body = diffuse::sample(random);
    if bxdfs.model.microfacets.is_some() {
        let normal = Microfacets::of(bxdfs).sample_normal(simd, outgoing, random);
        return Sample::spread(Triples::select(on_coat, reflect(outgoing, normal), body));
    }
    Sample {
        incoming: Triples::select(on_coat, mirrored(outgoing), body),
        is_specular: on_coat,
        weight: bxdfs.values.color(Slot::Specular) * only(on_coat, coat.reflectance / coat.chance),
    }
}
