//! The parameters of Burley's principled material (2012, 2015), over layers that conserve energy:
//! a clear coat above a blend of metal, rough glass, and a diffuse body under a rough interface.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_scene::physical::{Distribution, Slot};

use super::dielectric::rough_ior;
use super::microfacet::{Microfacets, turn};
use super::values::LEAST_ALPHA;
use super::{Bxdfs, Response, Sample, diffuse, fresnel};
use crate::lanes::{Floats, Triples, decide};

struct Layers<S: Simd> {
    facets: Microfacets<S>,
    coat_facets: Microfacets<S>,
    ior: Floats<S>,
    /// The shares of the surface. From inside there is only glass.
    metal: Floats<S>,
    glass: Floats<S>,
    body: Floats<S>,
    coat: Floats<S>,
    /// The chances of sampling the coat; failing that, the body; and failing that, reflection for sure.
    chances: [Floats<S>; 3],
}

#[inline(always)]
fn coat_reflectance<S: Simd>(cosine: Floats<S>) -> Floats<S> {
    0.04 + 0.96 * fresnel::schlick(cosine)
}

#[inline(always)]
fn layers<S: Simd>(Bxdfs { values, outgoing, .. }: &Bxdfs<S>) -> Layers<S> {
    let outside = 1.0 - values.flag();
    let alpha = values.float(Slot::Roughness) * values.float(Slot::Roughness);
    let aspect = (1.0 - 0.9 * values.float(Slot::Anisotropic)).sqrt();
    let alpha = [(alpha / aspect).max(LEAST_ALPHA), (alpha * aspect).max(LEAST_ALPHA)];
    let coat_alpha = 0.1 - 0.095 * values.float(Slot::ClearcoatGloss);
    let metal = values.float(Slot::Metallic) * outside;
    let body = (1.0 - metal) * (1.0 - values.float(Slot::Transmission)) * outside;
    let (glass, coat) = ((1.0 - metal - body).max(0.0), 0.25 * values.float(Slot::Clearcoat) * outside);
    let ior = rough_ior(values.float(Slot::Ior));
    let diffuse = body * (values.color(Slot::Color).largest() + 0.05 * values.float(Slot::Sheen));
    let mirror = metal + body * fresnel::dielectric(outgoing.z, ior).sqrt();
    Layers {
        facets: Microfacets { distribution: Distribution::Ggx, alpha },
        coat_facets: Microfacets { distribution: Distribution::Ggx, alpha: [coat_alpha; 2] },
        ior,
        metal,
        glass,
        body,
        coat,
        chances: [
            coat * coat_reflectance(outgoing.z).sqrt(),
            diffuse / (diffuse + mirror + glass),
            mirror / (mirror + glass),
        ],
    }
}

#[simd]
pub fn evaluate<S: Simd>(simd: S, bxdfs: &Bxdfs<S>, incoming: Triples<S>) -> Response<S> {
    let (values, outgoing) = (&bxdfs.values, bxdfs.outgoing);
    let Layers { facets, coat_facets, ior, metal, glass, body, coat, chances } = layers(bxdfs);
    let (color, white) = (values.color(Slot::Color), Triples::splat(simd, Vec3::ONE));
    let hue = Triples::select(color.largest().simd_gt(0.0), color / color.largest(), white);
    let facets = facets.between(simd, outgoing, incoming, ior);
    let (reflectance, grazing) = (fresnel::dielectric(facets.cosine, ior), fresnel::schlick(facets.cosine));

    let tint = white.lerp(hue, values.float(Slot::SpecularTint) * (1.0 - grazing));
    let reflected = color.lerp(white, grazing) * metal + tint * ((1.0 - metal) * reflectance);
    let refracted = color.sqrt() * (glass * (1.0 - reflectance));
    let reflects = incoming.z.simd_gt(0.0);
    let specular = Triples::select(reflects, reflected, refracted) * facets.value;
    let refraction_chance = (1.0 - chances[2]) * (1.0 - reflectance);
    let specular_density = reflects.select(1.0 - refraction_chance, refraction_chance) * facets.density;

    let sheen = white.lerp(hue, values.float(Slot::SheenTint));
    let crossing = (1.0 - fresnel::dielectric(outgoing.z, ior))
        * (1.0 - fresnel::dielectric(incoming.z, ior))
        / (1.0 - fresnel::diffuse_average(ior.max(1.0)));
    let diffuse_density = diffuse::density(incoming);
    let diffuse =
        color.lerp(sheen, values.float(Slot::Sheen) * grazing) * (body * crossing * diffuse_density);

    let coat_facets = coat_facets.reflection(outgoing, incoming);
    let under_coat =
        (1.0 - coat * coat_reflectance(outgoing.z)) * (1.0 - coat * coat_reflectance(incoming.z.abs()));
    let under_density = chances[1] * diffuse_density + (1.0 - chances[1]) * specular_density;
    Response {
        value: (specular + diffuse) * under_coat
            + Triples::grey(coat * coat_reflectance(coat_facets.cosine) * coat_facets.value),
        density: chances[0] * coat_facets.density + (1.0 - chances[0]) * under_density,
    }
}

#[simd]
pub fn sample<S: Simd>(simd: S, bxdfs: &Bxdfs<S>, mut random: [Floats<S>; 2], extra: Floats<S>) -> Sample<S> {
    let (outgoing, Layers { mut facets, coat_facets, ior, chances, .. }) = (bxdfs.outgoing, layers(bxdfs));
    let on_coat = decide(&mut random[0], chances[0]);
    let on_body = decide(&mut random[0], crate::lanes::only(!on_coat, chances[1]));
    facets.alpha = [
        on_coat.select(coat_facets.alpha[0], facets.alpha[0]),
        on_coat.select(coat_facets.alpha[1], facets.alpha[1]),
    ];
    let normal = facets.sample_normal(simd, outgoing, random);
    let refraction_chance = (1.0 - chances[2]) * (1.0 - fresnel::dielectric(normal.dot(outgoing), ior));
    let specular = turn(outgoing, normal, ior, on_coat | extra.simd_ge(refraction_chance));
    Sample::spread(Triples::select(on_body, diffuse::sample(random), specular))
}
