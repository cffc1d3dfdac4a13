//! How surfaces scatter light, sixteen at a time. Directions point away from the surface, in a frame
//! whose z is the shading normal. `outgoing`, toward the eye, is always above the surface.

mod conductor;
mod dielectric;
mod diffuse;
mod fresnel;
mod microfacet;
mod plastic;
mod principled;
#[cfg(test)]
mod tests;
mod values;

use fearless_simd::prelude::*;
use tomales_scene::physical::{Distribution, Scattering};

pub use self::diffuse::sample as cosine_lobe;
pub use self::values::{Columns, Values};
use crate::lanes::{Floats, Mask, Triples, only};

/// Surfaces of one model share a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Model {
    pub scattering: Scattering,
    /// `None` if smooth.
    pub microfacets: Option<Distribution>,
}

/// What a surface does between two directions, its perfectly specular parts aside.
#[derive(Clone, Copy)]
pub struct Response<S: Simd> {
    /// The BSDF times the cosine.
    pub value: Triples<S>,
    /// The density, in solid angle, with which `sample` gives this direction.
    pub density: Floats<S>,
}

impl<S: Simd> Response<S> {
    #[inline(always)]
    fn only(self, mask: Mask<S>) -> Self {
        Self { value: self.value.only(mask), density: only(mask, self.density) }
    }
}

#[derive(Clone, Copy)]
pub struct Sample<S: Simd> {
    /// Zero where the sample is lost.
    pub incoming: Triples<S>,
    pub is_specular: Mask<S>,
    /// Of a specular sample: its value over its chance. Others are to be evaluated.
    pub weight: Triples<S>,
}

impl<S: Simd> Sample<S> {
    #[inline(always)]
    fn spread(incoming: Triples<S>) -> Self {
        Self { incoming, is_specular: Mask::splat(incoming.z.simd, false), weight: incoming }
    }

    #[inline(always)]
    fn specular(incoming: Triples<S>, weight: Triples<S>) -> Self {
        Self { incoming, is_specular: Mask::splat(incoming.z.simd, true), weight }
    }
}

/// Sixteen surfaces, each seen from one direction.
pub struct Bxdfs<S: Simd> {
    pub model: Model,
    pub values: Columns<S>,
    pub outgoing: Triples<S>,
}

impl Model {
    pub const COUNT: usize = 18;

    pub fn index(self) -> usize {
        3 * self.scattering as usize + self.microfacets.map_or(0, |distribution| 1 + distribution as usize)
    }

    pub fn may_refract(self) -> bool {
        matches!(self.scattering, Scattering::Dielectric | Scattering::Principled)
    }

    /// Whether all its scattering is perfectly specular, so that it has no response.
    pub fn is_specular(self) -> bool {
        use Scattering::*;
        self.microfacets.is_none() && matches!(self.scattering, Conductor | Dielectric | ThinDielectric)
    }
}

impl<S: Simd> Bxdfs<S> {
    /// The model must not be specular.
    #[inline(always)]
    pub fn evaluate(&self, incoming: Triples<S>) -> Response<S> {
        match self.model.scattering {
            Scattering::Diffuse => diffuse::evaluate(incoming.z.simd, self, incoming),
            Scattering::Conductor => conductor::evaluate(incoming.z.simd, self, incoming),
            Scattering::Dielectric | Scattering::ThinDielectric => {
                dielectric::evaluate(incoming.z.simd, self, incoming)
            }
            Scattering::Plastic => plastic::evaluate(incoming.z.simd, self, incoming),
            Scattering::Principled => principled::evaluate(incoming.z.simd, self, incoming),
        }
    }

    #[inline(always)]
    pub fn sample(&self, random: [Floats<S>; 2], extra: Floats<S>) -> Sample<S> {
        let simd = extra.simd;
        match self.model.scattering {
            Scattering::Diffuse => Sample::spread(diffuse::sample(random)),
            Scattering::Conductor => conductor::sample(simd, self, random),
            Scattering::Dielectric => dielectric::sample(simd, self, random, extra),
            Scattering::ThinDielectric => dielectric::sample_thin(simd, self, random[0]),
            Scattering::Plastic => plastic::sample(simd, self, random),
            Scattering::Principled => principled::sample(simd, self, random, extra),
        }
    }
}

/// `outgoing`, mirrored about the surface's normal.
#[inline(always)]
fn mirrored<S: Simd>(outgoing: Triples<S>) -> Triples<S> {
    Triples { z: outgoing.z, ..-outgoing }
}
