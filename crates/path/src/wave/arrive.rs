//! What becomes of each ray: it leaves the scene, passes a mask, finds light, or is to scatter.
//!
//! Each step is a short loop over the whole wave, so that the processor overlaps many rays' waits.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};
use tomales_trace::{Arrival, Contact, Hit, Query, Ray};

use super::{Errand, Harvest, Path, Vertex, Wave, power_heuristic};
use crate::lanes::{LANES, Triples};
use crate::light::Receivers;
use crate::skin::{Finish, Skin};
use crate::stage::Stage;
use crate::surface::Surface;

/// The least cosine between a shading normal and the way that a path came from.
const GRAZING: f32 = 1e-3;

/// A scattered ray's meeting with a source that a light's sample might have found too.
pub struct Sighting {
    ray: u32,
    source: u32,
    light: Vec3A,
}

#[derive(Clone, Copy)]
struct Meeting<'a> {
    ray: u32,
    path: &'a Path,
    query: &'a Query,
    hit: &'a Hit<'a>,
    skin: &'a Skin<'a>,
    contact: &'a Contact,
    finish: &'a Finish,
    is_front: bool,
}

impl Wave<'_> {
    #[simd]
    pub(super) fn arrive<S: Simd>(&mut self, simd: S) {
        self.describe_hits(simd);
        let Self { stage, current, harvest, .. } = self;
        let has_sky = stage.lights.has_sky();
        if has_sky || stage.has_masks {
            self.marks.clear();
            self.marks.resize(current.items.len(), false);
            self.arrivals.iter().for_each(|arrival| self.marks[arrival.ray as usize] = true);
            for (ray, _) in self.marks.iter().enumerate().filter(|(_, has_hit)| !**has_hit) {
                escape(stage, &current.items[ray], &current.queries[ray], harvest);
            }
        }
        for (index, Arrival { ray, hit }) in self.arrivals.iter().enumerate() {
            let (path, query) = (&current.items[*ray as usize], &current.queries[*ray as usize]);
            let (contact, (skin, own)) = (&self.contacts[index], &self.skins[index]);
            let (finish, mut normal, tangent, is_front) = match self.surfaces.get(*own as usize) {
                Some(Surface { finish, normal, tangent, is_front }) => (finish, *normal, *tangent, *is_front),
                None => {
                    (&skin.finish, contact.outward_normal(), Vec3A::ZERO, contact.is_seen_from_outside(query))
                }
            };
            let meeting = Meeting { ray: *ray, path, query, hit, skin, contact, finish, is_front };
            if finish.opacity < 1.0 && meeting.passes(harvest) {
                continue;
            }
            if finish.shines {
                meeting.gather(simd, stage, &mut self.sightings, harvest);
            }
            let outgoing =
                if path.depth == 0 { -query.ray.direction.normalize() } else { -query.ray.direction };
            normal *= std::hint::select_unpredictable(is_front, 1.0, -1.0);
            if normal.dot(outgoing) < GRAZING {
                normal = (normal + outgoing * (2.0 * GRAZING - normal.dot(outgoing))).normalize_or(outgoing);
            }
            if meeting.scatters(stage, normal, harvest) {
                let (model, vertices) = &mut self.vertices[skin.model.index()];
                *model = Some(skin.model);
                let is_inside = finish.refracts & !is_front;
                vertices.push(Vertex {
                    normal,
                    tangent,
                    outgoing,
                    ray: *ray,
                    arrival: index as u32,
                    is_inside,
                });
            }
        }
        self.weigh_sightings(simd);
    }

    /// Gives each arrival its skin and its contact, and a surface if the skin is not the same all over.
    #[simd]
    fn describe_hits<S: Simd>(&mut self, _: S) {
        let Self { wardrobe, arrivals, skins, contacts, surfaces, current, .. } = self;
        skins.clear();
        skins.extend(arrivals.iter().map(|arrival| (wardrobe.skin(arrival.hit.object), u32::MAX)));
        contacts.clear();
        for (Arrival { ray, hit }, (skin, _)) in arrivals.iter().zip(&*skins) {
            let front = self.stage.few.as_ref().and_then(|few| few.front(hit));
            contacts.push(hit.contact_with(&current.queries[*ray as usize], skin.normals, front));
        }
        self.batched.clear();
        for (arrival, (_, own)) in
            arrivals.iter().zip(&mut *skins).filter(|(arrival, (skin, _))| skin.needs_batch(&arrival.hit))
        {
            *own = self.batched.len() as u32;
            self.batched.push(*arrival);
        }
        wardrobe.shade(&self.caster, &current.queries, &self.batched, surfaces);
        for (index, (skin, own)) in
            skins.iter_mut().enumerate().filter(|(_, (skin, own))| skin.varies && *own == u32::MAX)
        {
            let Arrival { ray, hit } = &arrivals[index];
            *own = surfaces.len() as u32;
            surfaces.push(skin.surface(hit, &current.queries[*ray as usize], &contacts[index]));
        }
    }

    #[simd]
    fn weigh_sightings<S: Simd>(&mut self, simd: S) {
        let (queries, paths) = (&self.current.queries, &self.current.items);
        for sightings in self.sightings.chunks(LANES) {
            let position =
                Triples::gather(simd, sightings, |sighting| queries[sighting.ray as usize].ray.origin);
            let direction =
                Triples::gather(simd, sightings, |sighting| queries[sighting.ray as usize].ray.direction);
            let normal = Triples::gather(simd, sightings, |sighting| paths[sighting.ray as usize].normal);
            let sources = std::array::from_fn(|lane| sightings[lane.min(sightings.len() - 1)].source);
            let densities =
                self.stage.lights.density(simd, &Receivers { position, normal }, sources, direction);
            for (lane, sighting) in sightings.iter().enumerate() {
                let path = &paths[sighting.ray as usize];
                self.harvest
                    .ledger
                    .credit(path.account, sighting.light * power_heuristic(path.density, densities[lane]));
            }
        }
        self.sightings.clear();
    }
}

fn escape(stage: &Stage, path: &Path, query: &Query, Harvest { ledger, .. }: &mut Harvest) {
    let by_camera = path.depth == 0;
    match path.errand {
        Errand::Pass => ledger.credit(path.account, path.throughput),
        Errand::Scatter if !(by_camera && stage.frame.scene.integrator.hide_emitters) => {
            for (radiance, density) in
                stage.lights.skies(query.ray.direction.normalize().into(), path.normal.into(), by_camera)
            {
                let light = path.throughput * Vec3A::from(radiance);
                ledger.credit(path.account, light * power_heuristic(path.density, density));
                let outcome = &mut ledger.outcomes[path.account.sample as usize];
                outcome.alpha = outcome.alpha.max(by_camera.into());
                if path.is_sharp {
                    outcome.albedo = light.min(Vec3A::ONE);
                }
            }
        }
        _ => {}
    }
}

impl Meeting<'_> {
    /// Sends the ray on if a mask lets it through. It keeps its origin, from which lights were sampled.
    #[inline(always)]
    fn passes(self, harvest: &mut Harvest) -> bool {
        let (mut path, opacity) = (*self.path, self.finish.opacity);
        if path.errand == Errand::Pass {
            path.throughput *= 1.0 - opacity;
        } else if path.key.random(self.hit.t.to_bits()) < opacity {
            return false;
        }
        // Rounding must not let the ray meet the same surface again on a neighbouring triangle.
        let near =
            self.hit.t + (4.0 * f32::EPSILON * self.hit.t.abs()).max(self.contact.departure.tolerance());
        harvest.next.push(Query { ray: Ray { near, ..self.query.ray }, ..*self.query }, path);
        true
    }

    #[inline(always)]
    fn emitted(self) -> Vec3A {
        if self.is_front || self.skin.emits_from_back { self.finish.emitted } else { Vec3::ZERO }.into()
    }

    /// Takes the light that the surface emits.
    #[inline(always)]
    fn gather<S: Simd>(
        self,
        simd: S,
        stage: &Stage,
        sightings: &mut Vec<Sighting>,
        Harvest { ledger, .. }: &mut Harvest,
    ) {
        let (path, light) = (self.path, self.path.throughput * self.emitted());
        if path.depth == 0 && (self.hit.object.attributes.matte || stage.frame.scene.integrator.hide_emitters)
        {
            return;
        }
        let may_be_sampled = path.density.is_finite() || path.errand != Errand::Scatter;
        let source = self
            .skin
            .emitter
            .filter(|_| may_be_sampled)
            .and_then(|emitter| emitter.source_along(simd, self.query, self.hit.t));
        match path.errand {
            Errand::Scatter => {
                ledger.credit(path.account, path.throughput * Vec3A::from(self.finish.glow));
                match source {
                    Some(source) => sightings.push(Sighting { ray: self.ray, source, light }),
                    None => ledger.credit(path.account, light),
                }
            }
            Errand::Fetch(wanted) if source == Some(wanted) => ledger.credit(path.account, light),
            _ => {}
        }
    }

    /// Notes what the picture's other channels need, and says whether the path goes on.
    #[inline(always)]
    fn scatters(self, stage: &Stage, normal: Vec3A, Harvest { ledger, .. }: &mut Harvest) -> bool {
        let Self { path, hit, finish, .. } = self;
        if path.errand != Errand::Scatter {
            return false;
        }
        ledger.measure(path.account, hit.t);
        let is_black = !(self.is_front | self.skin.two_sided | finish.transmits);
        let albedo = if is_black { Vec3A::ZERO } else { finish.albedo };
        if path.is_sharp {
            let outcome = &mut ledger.outcomes[path.account.sample as usize];
            if path.depth == 0 {
                outcome.depth = hit.t;
                if hit.object.attributes.matte {
                    return false;
                }
                outcome.alpha = 1.0;
            }
            let bright =
                if finish.shines { albedo + self.emitted() + Vec3A::from(finish.glow) } else { albedo };
            (outcome.albedo, outcome.normal) = ((path.throughput * bright).min(Vec3A::ONE), normal);
        }
        path.depth < stage.max_depth && albedo * path.throughput != Vec3A::ZERO
    }
}
