//! Glass: smooth, rough, or a thin sheet.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_scene::physical::Slot;

use super::microfacet::{Microfacets, turn};
use super::{Bxdfs, Response, Sample, fresnel, mirrored};
use crate::lanes::{Floats, Triples, splat};

/// Between equal indices, refraction has no facets to go by.
#[inline(always)]
pub fn rough_ior<S: Simd>(ior: Floats<S>) -> Floats<S> {
    1.0 + (ior - 1.0).abs().max(0.005).copysign(ior - 1.0)
}

#[simd]
pub fn evaluate<S: Simd>(simd: S, bxdfs: &Bxdfs<S>, incoming: Triples<S>) -> Response<S> {
    let (values, reflects) = (&bxdfs.values, incoming.z.simd_gt(0.0));
    let ior = rough_ior(values.float(Slot::Ior));
    let facets = Microfacets::of(bxdfs).between(simd, bxdfs.outgoing, incoming, ior);
    let reflectance = fresnel::dielectric(facets.cosine, ior);
    let share = reflects.select(reflectance, 1.0 - reflectance);
    let tint = Triples::select(reflects, values.color(Slot::Specular), values.color(Slot::Transmittance));
    Response { value: tint * (share * facets.value), density: share * facets.density }
}

#[simd]
pub fn sample<S: Simd>(simd: S, bxdfs: &Bxdfs<S>, random: [Floats<S>; 2], extra: Floats<S>) -> Sample<S> {
    let (values, outgoing) = (&bxdfs.values, bxdfs.outgoing);
    let ior = values.float(Slot::Ior);
    if bxdfs.model.microfacets.is_some() {
        let (normal, ior) = (Microfacets::of(bxdfs).sample_normal(simd, outgoing, random), rough_ior(ior));
        let reflects = extra.simd_lt(fresnel::dielectric(normal.dot(outgoing), ior));
        return Sample::spread(turn(outgoing, normal, ior, reflects));
    }
    let reflects = random[0].simd_lt(fresnel::dielectric(outgoing.z, ior));
    let refracted = values.color(Slot::Transmittance) / (ior * ior);
    Sample::specular(
        turn(outgoing, Triples::splat(simd, Vec3::Z), ior, reflects),
        Triples::select(reflects, values.color(Slot::Specular), refracted),
    )
}

#[simd]
pub fn sample_thin<S: Simd>(simd: S, bxdfs: &Bxdfs<S>, random: Floats<S>) -> Sample<S> {
    let (values, outgoing) = (&bxdfs.values, bxdfs.outgoing);
    let once = fresnel::dielectric(outgoing.z, values.float(Slot::Ior));
    // The sum over all the bounces between the two faces.
    let reflects = random.simd_lt(2.0 * once / (splat(simd, 1.0) + once));
    Sample::specular(
        Triples::select(reflects, mirrored(outgoing), -outgoing),
        Triples::select(reflects, values.color(Slot::Specular), values.color(Slot::Transmittance)),
    )
}
