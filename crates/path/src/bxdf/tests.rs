//! Every model's samples follow its density, and none gives out more light than it takes in.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_math::hash::Stream;
use tomales_scene::physical::{Distribution, Scattering, Slot};

use super::{Bxdfs, Columns, Model, Values};
use crate::chi_square::{self, Directions};
use crate::lanes::{LANES, Triples, gather};

#[derive(Clone, Copy, Debug)]
struct Case {
    model: Model,
    values: Values,
    outgoing: Vec3,
}

/// A sample's direction, whether it is specular, and its weight.
type Drawn = (Vec3, bool, Vec3);

impl Case {
    /// White, unless `inputs` say otherwise.
    fn new(scattering: Scattering, microfacets: Option<Distribution>, inputs: &[(Slot, f32)]) -> Self {
        use Slot::*;
        let usual: &[_] = match scattering {
            Scattering::Conductor => &[(K, 1.0), (Specular, 1.0), (Alpha, 0.3), (AlphaV, 0.2)],
            Scattering::Principled => &[(Color, 1.0), (Ior, 1.5), (Roughness, 0.6)],
            _ => &[
                (Color, 1.0),
                (Specular, 1.0),
                (Transmittance, 1.0),
                (Ior, 1.5),
                (Alpha, 0.3),
                (AlphaV, 0.4),
            ],
        };
        let mut values = Values::default();
        usual.iter().chain(inputs).for_each(|&(slot, value)| values.set(slot, Vec3::splat(value)));
        Self { model: Model { scattering, microfacets }, values, outgoing: Vec3::Z }
    }

    fn inside(mut self) -> Self {
        self.values.set(Slot::Ior, Vec3::splat(self.values.float(Slot::Ior).recip()));
        self.values.make_nonlinear();
        self
    }

    fn at(self, cosine: f32) -> Self {
        let sine = (1.0 - cosine * cosine).sqrt();
        Self { outgoing: Vec3::new(0.8 * sine, 0.6 * sine, cosine), ..self }
    }

    #[inline(always)]
    fn bxdfs<S: Simd>(&self, simd: S) -> Bxdfs<S> {
        let values = Columns::gather(simd, self.model.scattering, &[self.values; LANES], |values| values);
        Bxdfs { model: self.model, values, outgoing: Triples::splat(simd, self.outgoing) }
    }

    #[simd]
    fn draw<S: Simd>(&self, simd: S, random: &[Vec3; LANES]) -> [Drawn; LANES] {
        let (bxdfs, random) = (self.bxdfs(simd), Triples::gather(simd, random, |&random| random));
        let mut sample = bxdfs.sample([random.x, random.y], random.z);
        if !self.model.is_specular() {
            let response = bxdfs.evaluate(sample.incoming);
            let weight = (response.value / response.density).only(response.density.simd_gt(0.0));
            sample.weight = Triples::select(sample.is_specular, sample.weight, weight);
        }
        std::array::from_fn(|lane| {
            (sample.incoming.lane(lane), sample.is_specular.test(lane), sample.weight.lane(lane))
        })
    }

    #[simd]
    fn respond<S: Simd>(&self, simd: S, incoming: &[Vec3; LANES]) -> [[f32; LANES]; 2] {
        let response = self.bxdfs(simd).evaluate(Triples::gather(simd, incoming, |&incoming| incoming));
        [response.value.x.to_array(), response.density.to_array()]
    }

    /// The share of a beam's power that is scattered. Refraction changes radiance, but not power.
    fn albedo(&self) -> f32 {
        const PACKETS: usize = 2000;
        let mut stream = Stream::new(3);
        let squeeze = if self.values.refracts(self.model.scattering) {
            self.values.float(Slot::Ior).powi(2)
        } else {
            1.0
        };
        let drawn = (0..PACKETS).flat_map(|_| {
            let random = chi_square::random(&mut stream);
            dispatch!(Level::new(), simd => self.draw(simd, &random))
        });
        let power =
            |(incoming, _, weight): Drawn| f64::from(weight.x * if incoming.z < 0.0 { squeeze } else { 1.0 });
        drawn.filter(|drawn| drawn.0 != Vec3::ZERO).map(power).sum::<f64>() as f32 / (PACKETS * LANES) as f32
    }
}

impl Directions for Case {
    fn sample(&self, random: &[Vec3; LANES]) -> [Vec3; LANES] {
        let drawn = dispatch!(Level::new(), simd => self.draw(simd, random));
        drawn.map(|(incoming, is_specular, _)| if is_specular { Vec3::ZERO } else { incoming })
    }

    fn density(&self, directions: &[Vec3; LANES]) -> [f32; LANES] {
        dispatch!(Level::new(), simd => self.respond(simd, directions))[1]
    }
}

/// Each with the least that its albedo may be.
fn cases() -> Vec<(Case, f32)> {
    use Scattering::*;
    let principled = |inputs: &[_]| Case::new(Principled, Some(Distribution::Ggx), inputs);
    let mut nonlinear = Case::new(Plastic, None, &[]);
    nonlinear.values.make_nonlinear();
    let mut cases = vec![
        (Case::new(Diffuse, None, &[]), 0.999),
        (Case::new(Conductor, None, &[]), 0.999),
        (Case::new(Dielectric, None, &[]), 0.999),
        (Case::new(Dielectric, None, &[]).inside(), 0.999),
        (Case::new(ThinDielectric, None, &[]), 0.999),
        (Case::new(Plastic, None, &[]), 0.985),
        (nonlinear, 0.985),
        (principled(&[]), 0.7),
        (principled(&[(Slot::Metallic, 1.0), (Slot::Anisotropic, 0.7)]), 0.7),
        (principled(&[(Slot::Sheen, 1.0), (Slot::Clearcoat, 1.0), (Slot::Metallic, 0.3)]), 0.65),
        (principled(&[(Slot::Transmission, 0.7), (Slot::Metallic, 0.2)]), 0.7),
        (principled(&[(Slot::Transmission, 1.0)]).inside(), 0.6),
    ];
    for microfacets in [Distribution::Ggx, Distribution::Beckmann].map(Some) {
        let glass = Case::new(Dielectric, microfacets, &[]);
        cases.extend([(Case::new(Conductor, microfacets, &[]), 0.8), (glass, 0.75), (glass.inside(), 0.6)]);
        cases.push((Case::new(Plastic, microfacets, &[]), 0.7));
    }
    cases
}

#[test]
fn samples_follow_their_density() {
    for (case, _) in cases().into_iter().filter(|(case, _)| !case.model.is_specular()) {
        for case in [case.at(0.9), case.at(0.3)] {
            chi_square::assert_fits(&case, &format!("{case:?}"));
        }
    }
}

#[test]
fn white_surfaces_conserve_energy() {
    for (case, least) in cases() {
        for case in [1.0, 0.7, 0.4, 0.2].map(|cosine| case.at(cosine)) {
            let albedo = case.albedo();
            assert!((least..=1.01).contains(&albedo), "{albedo} for {case:?}");
        }
    }
}

#[test]
fn reflection_is_reciprocal() {
    let (a, b) = (Vec3::new(0.48, 0.36, 0.8), Vec3::new(-0.8, 0.0, 0.6));
    for (case, _) in cases().into_iter().filter(|(case, _)| !case.model.is_specular()) {
        let [there, back] = [(a, b), (b, a)].map(|(outgoing, incoming)| {
            let case = Case { outgoing, ..case };
            dispatch!(Level::new(), simd => case.respond(simd, &[incoming; LANES]))[0][0] / incoming.z
        });
        assert!(there > 0.0 && (there / back - 1.0).abs() < 1e-3, "{there} and {back} for {case:?}");
    }
}

#[test]
fn fresnel_reflectance_has_its_textbook_values() {
    fn at<S: Simd>(simd: S, cosine: f32, eta: f32, k: f32) -> [f32; 2] {
        let (cosine, eta) = (gather(simd, &[cosine], |&x| x), Triples::splat(simd, Vec3::splat(eta)));
        let metal = super::fresnel::conductor(cosine, eta, Triples::splat(simd, Vec3::splat(k)));
        [super::fresnel::dielectric(cosine, eta.x)[0], metal.x[0]]
    }
    let at = |cosine, eta, k| dispatch!(Level::new(), simd => at(simd, cosine, eta, k));
    let brewster = 1.5f32.atan().cos();
    let found =
        [at(1.0, 1.5, 0.0), at(brewster, 1.5, 0.0), at(0.5, 1.0 / 1.5, 0.0), [at(1.0, 0.2, 3.0)[1]; 2]];
    for (found, expected) in found.into_iter().zip([0.04, 25.0 / 338.0, 1.0, 9.64 / 10.44]) {
        assert!(found.iter().all(|found| (found - expected).abs() < 1e-5), "{found:?} for {expected}");
    }
}
