//! Smooth and rough metal.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use tomales_scene::physical::Slot;

use super::microfacet::{Microfacets, reflect};
use super::{Bxdfs, Response, Sample, fresnel, mirrored};
use crate::lanes::{Floats, Triples};

#[inline(always)]
fn reflectance<S: Simd>(Bxdfs { values, .. }: &Bxdfs<S>, cosine: Floats<S>) -> Triples<S> {
    values.color(Slot::Specular) * fresnel::conductor(cosine, values.color(Slot::Eta), values.color(Slot::K))
}

#[simd]
pub fn evaluate<S: Simd>(_simd: S, bxdfs: &Bxdfs<S>, incoming: Triples<S>) -> Response<S> {
    let facets = Microfacets::of(bxdfs).reflection(bxdfs.outgoing, incoming);
    Response { value: reflectance(bxdfs, facets.cosine) * facets.value, density: facets.density }
}

#[simd]
pub fn sample<S: Simd>(simd: S, bxdfs: &Bxdfs<S>, random: [Floats<S>; 2]) -> Sample<S> {
    let outgoing = bxdfs.outgoing;
    if bxdfs.model.microfacets.is_none() {
        return Sample::specular(mirrored(outgoing), reflectance(bxdfs, outgoing.z));
    }
    Sample::spread(reflect(outgoing, Microfacets::of(bxdfs).sample_normal(simd, outgoing, random)))
}
