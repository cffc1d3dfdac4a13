//! What becomes of each ray: it leaves the scene, passes a mask, finds light, or is to scatter.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_trace::{Arrival, Cone, Contact, Hit, Query, Ray};

use super::ledger::Account;
use super::{Errand, Harvest, Path, Vertex, Wave, power_heuristic};
use crate::guide::Finish;
use crate::lanes::{LANES, Triples};
use crate::light::Receivers;
use crate::skin::Skin;
use crate::stage::Stage;
use crate::surface::Surface;

/// The least cosine between a shading normal and the way that a path came from.
const GRAZING: f32 = 1e-3;
/// A lobe narrower than this is not guided, and one at least as broad as the next counts as matte.
const GLOSSY: f32 = 0.05;
const MATTE: f32 = 0.5;

/// A scattered ray's meeting with a source that a light's sample might have found too.
pub struct Sighting {
    ray: u32,
    source: u32,
    light: Vec3,
}

struct Meeting<'a> {
    ray: u32,
    path: &'a Path,
    query: &'a Query,
    hit: &'a Hit<'a>,
    skin: &'a Skin<'a>,
    contact: Contact,
    surface: Surface,
}

impl Wave<'_> {
    #[simd]
    pub(super) fn arrive<S: Simd>(&mut self, simd: S) {
        let Self { stage, wardrobe, current, harvest, .. } = self;
        let mut unseen = 0;
        self.batched.clear();
        for arrival in &self.arrivals {
            (unseen..arrival.ray as usize)
                .for_each(|ray| escape(stage, &current.items[ray], &current.queries[ray], harvest));
            unseen = arrival.ray as usize + 1;
            if wardrobe.skin(arrival.hit.object).needs_batch(&arrival.hit) {
                self.batched.push(*arrival);
            }
        }
        (unseen..current.items.len())
            .for_each(|ray| escape(stage, &current.items[ray], &current.queries[ray], harvest));
        wardrobe.shade(&self.caster, &current.queries, &self.batched, &mut self.surfaces);

        let mut batched = self.batched.iter().zip(&self.surfaces).peekable();
        for &Arrival { ray, ref hit } in &self.arrivals {
            let (path, query, skin) =
                (&current.items[ray as usize], &current.queries[ray as usize], &**wardrobe.skin(hit.object));
            let contact = hit.contact_with(query, skin.normals);
            let surface = match batched.next_if(|(arrival, _)| arrival.ray == ray) {
                Some((_, surface)) => *surface,
                None => skin.surface(hit, query, contact.normals()),
            };
            let meeting = Meeting { ray, path, query, hit, skin, contact, surface };
            if !meeting.passes(harvest) {
                meeting.gather(simd, stage, &mut self.sightings, harvest);
                if let Some(vertex) = meeting.vertex(stage, harvest) {
                    let (model, vertices) = &mut self.vertices[skin.model.index()];
                    *model = Some(skin.model);
                    vertices.push(vertex);
                }
            }
        }
        self.weigh_sightings(simd);
    }

    #[simd]
    fn weigh_sightings<S: Simd>(&mut self, simd: S) {
        let (queries, paths) = (&self.current.queries, &self.current.items);
        for sightings in self.sightings.chunks(LANES) {
            let position =
                Triples::gather(simd, sightings, |sighting| queries[sighting.ray as usize].ray.origin.into());
            let direction = Triples::gather(simd, sightings, |sighting| {
                queries[sighting.ray as usize].ray.direction.into()
            });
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
                stage.lights.skies(query.ray.direction.normalize().into(), path.normal, by_camera)
            {
                ledger.credit(
                    path.account,
                    path.throughput * radiance * power_heuristic(path.density, density),
                );
                let outcome = &mut ledger.outcomes[path.account.sample as usize];
                outcome.alpha = outcome.alpha.max(by_camera.into());
                if path.is_sharp {
                    outcome.albedo = (path.throughput * radiance).min(Vec3::ONE);
                }
            }
        }
        _ => {}
    }
}

impl Meeting<'_> {
    /// Sends the ray on if a mask lets it through. It keeps its origin, from which lights were sampled.
    #[inline(always)]
    fn passes(&self, harvest: &mut Harvest) -> bool {
        let (mut path, opacity) = (*self.path, self.surface.finish.opacity);
        if opacity >= 1.0 {
            return false;
        }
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

    /// Takes the light that the surface emits.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        stage: &Stage,
        sightings: &mut Vec<Sighting>,
        Harvest { ledger, .. }: &mut Harvest,
    ) {
        let Self { path, surface, .. } = self;
        if surface.emitted == Vec3::ZERO && surface.finish.glow == Vec3::ZERO {
            return;
        }
        let is_hidden = self.hit.object.attributes.matte || stage.frame.scene.integrator.hide_emitters;
        if path.depth == 0 && is_hidden {
            return;
        }
        let light = path.throughput * surface.emitted;
        let source = || self.skin.emitter?.source_along(simd, self.query, self.hit.t);
        match path.errand {
            Errand::Scatter => {
                ledger.credit(path.account, path.throughput * surface.finish.glow);
                match path.density.is_finite().then(source).flatten() {
                    Some(source) => sightings.push(Sighting { ray: self.ray, source, light }),
                    None => ledger.credit(path.account, light),
                }
            }
            Errand::Fetch(wanted) if source() == Some(wanted) => ledger.credit(path.account, light),
            _ => {}
        }
    }

    /// `None` if the path ends here.
    #[inline(always)]
    fn vertex(&self, stage: &Stage, Harvest { ledger, .. }: &mut Harvest) -> Option<Vertex> {
        let Self { path, query, hit, skin, contact, surface, .. } = self;
        if path.errand != Errand::Scatter {
            return None;
        }
        ledger.measure(path.account, hit.t);
        let Account { sample, .. } = path.account;
        let (scattering, mut values, mut outgoing) =
            (skin.model.scattering, surface.finish.values, -query.ray.direction);
        if path.depth == 0 {
            let outcome = &mut ledger.outcomes[sample as usize];
            (outgoing, outcome.depth) = (outgoing.normalize(), hit.t);
            if hit.object.attributes.matte {
                return None;
            }
            outcome.alpha = 1.0;
        }
        let (outgoing, refracts) = (Vec3::from(outgoing), values.refracts(scattering));
        let mut normal = if surface.is_front { surface.normal } else { -surface.normal };
        if normal.dot(outgoing) < GRAZING {
            normal = (normal + outgoing * (2.0 * GRAZING - normal.dot(outgoing))).normalize_or(outgoing);
        }
        if refracts && !surface.is_front {
            values.turn_inside_out();
        }
        let is_black = !(surface.is_front || skin.two_sided || values.transmits(scattering));
        let albedo = if is_black { Vec3::ZERO } else { values.albedo(scattering) };
        if path.is_sharp {
            let outcome = &mut ledger.outcomes[sample as usize];
            let bright = (albedo + surface.emitted + surface.finish.glow).min(Vec3::ONE);
            (outcome.albedo, outcome.normal) = ((path.throughput * bright).min(Vec3::ONE), normal);
        }
        if path.depth >= stage.max_depth || albedo * path.throughput == Vec3::ZERO {
            return None;
        }
        let breadth = if skin.model.is_specular() { 0.0 } else { values.breadth(scattering) };
        let finish = match breadth {
            ..GLOSSY => None,
            MATTE.. => Some(Finish::Matte),
            _ => Some(if path.depth == 0 { Finish::Highlight } else { Finish::Glossy }),
        };
        let mut departure = contact.departure;
        departure.smooth_normal = departure.normal;
        Some(Vertex {
            path: **path,
            position: contact.position.into(),
            departure,
            normal,
            tangent: surface.tangent,
            outgoing,
            values,
            albedo,
            finish,
            refracts,
            cone: Cone { width: query.cone.width_at(hit.t), spread: query.cone.spread.max(0.05 * breadth) },
            time: query.time,
            dissolve: query.dissolve,
        })
    }
}
