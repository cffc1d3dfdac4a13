//! Direct light: a packet samples the lights, and leaves the shadow rays that decide what arrives.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_shading::{RayKind, Workspace};

use super::ledger::Account;
use super::packet::Packet;
use super::{Errand, Harvest, Shadow};
use crate::bxdf::{Model, Response};
use crate::lanes::{Bits, Floats, LANES, Mask, NEARLY_ONE, Triples, decide, each, only};
use crate::light::Lights;
use crate::sobol;

/// A shadow ray stops this share of the way to its light.
const SHORT: f32 = 0.9995;

/// A sample of the lights, with what it would bring.
struct Candidate<S: Simd> {
    direction: Triples<S>,
    distance: Floats<S>,
    light: Triples<S>,
    /// As in [`Shadow`], and then what a mixture's density counts for.
    densities: [Floats<S>; 3],
    /// The source if it only suggests the direction, and otherwise all ones.
    fetches: Bits<S>,
}

/// The light tree knows nothing of where a glossy surface mirrors to, nor of the lights outside it.
/// There several samples are drawn, and one is kept in proportion to what it brings (Talbot et al. 2005).
pub fn candidates(model: Model, lights: &Lights) -> usize {
    if (model.microfacets.is_some() || lights.has_any_outside_tree()) && lights.places() > 1 { 4 } else { 1 }
}

impl<S: Simd> Packet<'_, S> {
    #[simd]
    fn candidate(
        &self,
        simd: S,
        lights: &Lights,
        random: [Floats<S>; 2],
        spare: Floats<S>,
        workspace: &mut Workspace,
    ) -> Candidate<S> {
        let samples = lights.sample(simd, &self.receivers(), random, spare, workspace);
        let (aim, response) = (samples.aim, self.respond(samples.aim.direction));
        let density = aim.density * self.light_chance * self.candidates as f32;
        let rival = only(!samples.is_beam, self.scatter_chance);
        Candidate {
            direction: aim.direction,
            distance: aim.distance,
            light: (self.throughput * response.value * samples.radiance / density).only(density.simd_gt(0.0)),
            densities: [density, rival * (1.0 - self.guided) * response.density, rival * self.guided],
            fetches: samples
                .is_suggestion
                .select(Bits::load_array(simd, samples.sources), Bits::splat(simd, u32::MAX)),
        }
    }

    #[simd]
    pub fn sample_lights(
        &self,
        simd: S,
        lights: &Lights,
        entries: &[[u32; 2]; LANES],
        harvest: &mut Harvest,
    ) {
        let [seeds, indices, pair] = self.keys;
        let [mut first, second] = sobol::point(seeds, indices, pair);
        let is_taken = decide(&mut first, self.light_chance) & self.is_live;
        if !is_taken.any_true() {
            return;
        }
        let (step, spare) = (1.0 / self.candidates as f32, sobol::noise(seeds, indices, pair));
        let mut kept = self.candidate(simd, lights, [first * step, second], spare, &mut harvest.workspace);
        if self.candidates > 1 {
            let (mut total, mut random) = (kept.worth(), sobol::noise(seeds, !indices, pair));
            for index in 1..self.candidates {
                let place = [((first + index as f32) * step).min(NEARLY_ONE), second];
                let other = self.candidate(simd, lights, place, spare, &mut harvest.workspace);
                total += other.worth();
                kept.replace(decide(&mut random, only(total.simd_gt(0.0), other.worth() / total)), &other);
            }
            kept.light = (kept.light * (total / kept.worth())).only(total.simd_gt(0.0));
        }
        let (directions, brought) = (kept.direction.rows(), kept.light.rows());
        let (far, [density, own, guided]) = (kept.distance * SHORT, kept.densities);
        for index in each(is_taken & kept.light.largest().simd_gt(0.0)) {
            let (lane, fetch) =
                (&self.lanes[index], Some(kept.fetches[index]).filter(|&source| source != u32::MAX));
            let far = if fetch.is_some() { -1.0 } else { far[index] - lane.contact.departure.tolerance() };
            let shadow = Shadow {
                light: brought.get(index),
                account: Account { sample: lane.path.account.sample, entry: entries[index][1] },
                key: lane.turn.key,
                densities: [density[index], own[index]],
                guided: (lane.turn.cell.unwrap_or(0), guided[index]),
                errand: Some(fetch.map_or(Errand::Scatter, Errand::Fetch)),
            };
            harvest.shadows.push(lane.query(directions.get(index), far, RayKind::Transmission), shadow);
        }
    }

    /// Sends a shadow ray the way that each surface scatters, which brings the sky if it leaves the scene.
    #[simd]
    pub fn sample_own_sky(&self, simd: S, radiance: Vec3, harvest: &mut Harvest) {
        let [seeds, indices, pair] = self.keys;
        let sample =
            self.bxdfs.sample(sobol::point(seeds, indices, pair), sobol::noise(seeds, indices, pair));
        let (direction, mut weight) = (self.frames.outward(sample.incoming), sample.weight);
        if !self.bxdfs.model.is_specular() {
            let Response { value, density } = self.respond(direction);
            weight =
                Triples::select(sample.is_specular, weight, (value / density).only(density.simd_gt(0.0)));
        }
        let light = self.throughput * weight * Triples::splat(simd, radiance);
        for index in each(self.is_live & light.largest().simd_gt(0.0) & direction.dot(direction).simd_gt(0.5))
        {
            let lane = &self.lanes[index];
            let shadow = Shadow {
                light: light.lane(index).into(),
                account: lane.path.account,
                key: lane.turn.key,
                densities: [1.0, 0.0],
                guided: (0, 0.0),
                errand: Some(Errand::Scatter),
            };
            harvest
                .shadows
                .push(lane.query(direction.lane(index).into(), f32::INFINITY, RayKind::Transmission), shadow);
        }
    }
}

impl<S: Simd> Candidate<S> {
    /// Roughly what it would add, once weighed against a scattered ray; zero only if nothing.
    #[inline(always)]
    fn worth(&self) -> Floats<S> {
        let ratio = self.densities[1] / self.densities[0];
        only(self.light.largest().simd_gt(0.0), self.light.largest() / (1.0 + ratio * ratio).min(1e6))
    }

    #[inline(always)]
    fn replace(&mut self, mask: Mask<S>, other: &Self) {
        self.direction = Triples::select(mask, other.direction, self.direction);
        self.distance = mask.select(other.distance, self.distance);
        self.light = Triples::select(mask, other.light, self.light);
        for index in 0..3 {
            self.densities[index] = mask.select(other.densities[index], self.densities[index]);
        }
        self.fetches = mask.select(other.fetches, self.fetches);
    }
}
