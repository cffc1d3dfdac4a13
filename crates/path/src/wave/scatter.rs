//! Sixteen vertices of one model each sample a light and scatter a ray.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};
use tomales_shading::{RayKind, Workspace};
use tomales_trace::{Cone, Contact, Query, Ray};

use super::allot::Turn;
use super::camera::CAMERA_PAIRS;
use super::ledger::{Account, Record};
use super::{Bounce, Errand, Harvest, Path, Shadow, Vertex};
use crate::bxdf::{self, Bxdfs, Columns, Model, Response};
use crate::guide::{Guide, Lesson};
use crate::lanes::{
    Bits, Floats, Frames, LANES, Mask, NEARLY_ONE, Triples, column, decide, each, gather, only, splat,
};
use crate::light::{Lights, Receivers};
use crate::skin::Finish;
use crate::sobol;

/// A shadow ray stops this share of the way to its light.
const SHORT: f32 = 0.9995;
/// The spread of a ray's cone after a diffuse surface.
const DIFFUSE_SPREAD: f32 = 0.05;

/// What one lane is made from.
#[derive(Clone, Copy)]
struct Lane<'a> {
    turn: &'a Turn,
    vertex: &'a Vertex,
    path: &'a Path,
    query: &'a Query,
    contact: &'a Contact,
    finish: &'a Finish,
    t: f32,
}

struct Packet<'a, S: Simd> {
    lanes: &'a [Lane<'a>; LANES],
    is_live: Mask<S>,
    bxdfs: Bxdfs<S>,
    frames: Frames<S>,
    position: Triples<S>,
    /// The geometric normal on the side of the path, or zero if the surface refracts.
    plane: Triples<S>,
    /// Of one turn.
    throughput: Triples<S>,
    guided: Floats<S>,
    light_chance: Floats<S>,
    scatter_chance: Floats<S>,
    /// How many samples of the lights are drawn, of which one gets a shadow ray.
    candidates: usize,
    /// The seeds and the indices of the keys, and this bounce's first pair of dimensions.
    keys: [Bits<S>; 3],
}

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
fn candidates(model: Model, lights: &Lights) -> usize {
    if (model.microfacets.is_some() || lights.has_any_outside_tree()) && lights.places() > 1 { 4 } else { 1 }
}

/// Turns of vertices that have one model.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub model: Model,
    pub vertices: &'a [Vertex],
    pub turns: &'a [Turn],
}

/// What a packet is made for.
#[derive(Clone, Copy)]
pub enum Task<'a> {
    /// A scattered ray, and a sample of the world's lights.
    Scatter,
    /// A sample of the lights that only these surfaces have, or of their even sky.
    OwnBeams(&'a Lights),
    OwnSky(Vec3),
}

/// Adds the light of their own rigs to the turns that have one. All beams come before all skies, so that
/// a sample's sum has the same order however its turns fall into packets.
#[cold]
#[inline(never)]
pub fn light_by_rigs<S: Simd>(simd: S, bounce: &Bounce, group: Group, harvest: &mut Harvest) {
    let rig = |turn: &Turn| bounce.rig(&group.vertices[turn.vertex as usize]);
    let lit = group.turns.iter().filter(|turn| rig(turn).is_some());
    let turns: Vec<Turn> = lit.map(|&turn| Turn { light_chance: 1.0, ..turn }).collect();
    let runs = turns.chunk_by(|a, b| rig(a).map(std::ptr::from_ref) == rig(b).map(std::ptr::from_ref));
    let packets = runs.flat_map(|run| run.chunks(LANES)).filter_map(|turns| Some((rig(&turns[0])?, turns)));
    for (rig, turns) in packets.clone().filter(|(rig, _)| rig.beams.len() > 0 && !group.model.is_specular()) {
        scatter(simd, bounce, Group { turns, ..group }, Task::OwnBeams(&rig.beams), harvest);
    }
    for (rig, turns) in packets.filter(|(rig, _)| rig.ambient != Vec3::ZERO) {
        scatter(simd, bounce, Group { turns, ..group }, Task::OwnSky(rig.ambient), harvest);
    }
}

/// The group has 1 to 16 turns.
#[simd]
pub fn scatter<S: Simd>(simd: S, bounce: &Bounce, group: Group, task: Task, harvest: &mut Harvest) {
    let Group { model, vertices, turns } = group;
    let lights = if let Task::OwnBeams(lights) = task { lights } else { &bounce.stage.lights };
    let lane = |turn| Lane::new(turn, vertices, bounce);
    let mut lanes = [lane(&turns[0]); LANES];
    lanes.iter_mut().zip(turns).for_each(|(slot, turn)| *slot = lane(turn));
    let mut frames = Frames::around(Triples::gather(simd, &lanes, |lane| lane.vertex.normal));
    if model.microfacets.is_some() {
        frames = frames.along(Triples::gather(simd, &lanes, |lane| lane.vertex.tangent));
    }
    let outgoing = Triples::gather(simd, &lanes, |lane| lane.vertex.outgoing);
    let mut plane = Triples::gather(simd, &lanes, |lane| lane.contact.departure.normal);
    let mut values = Columns::gather(simd, model.scattering, &lanes, |lane| &lane.finish.values);
    if model.may_refract() {
        plane = plane.only(gather(simd, &lanes, |lane| lane.finish.refracts.into()).simd_eq(0.0));
        values.turn_inside_out(gather(simd, &lanes, |lane| lane.vertex.is_inside.into()).simd_gt(0.0));
    }
    let packet = Packet {
        lanes: &lanes,
        is_live: Mask::from_bitmask(simd, (1 << turns.len()) - 1),
        bxdfs: Bxdfs { model, values, outgoing: frames.inward(outgoing) },
        frames,
        position: Triples::gather(simd, &lanes, |lane| lane.contact.position),
        plane: plane * splat(simd, 1.0).copysign(plane.dot(outgoing)),
        throughput: Triples::gather(simd, &lanes, |lane| lane.path.throughput)
            / gather(simd, &lanes, |lane| lane.turn.copies.into()),
        guided: gather(simd, &lanes, |lane| lane.turn.guided),
        light_chance: gather(simd, &lanes, |lane| lane.turn.light_chance),
        scatter_chance: gather(simd, &lanes, |lane| lane.turn.scatter_chance),
        candidates: candidates(model, lights),
        keys: [
            Bits::load_array(simd, column(&lanes, |lane| lane.turn.key.seed)),
            Bits::load_array(simd, column(&lanes, |lane| lane.turn.key.index)),
            Bits::load_array(simd, column(&lanes, |lane| CAMERA_PAIRS + 2 * u32::from(lane.path.depth))),
        ],
    };
    let mut entries = column(&lanes, |lane| [lane.path.account.entry; 2]);
    match task {
        Task::Scatter => packet.send_rays(simd, bounce.guide, &mut entries, harvest),
        Task::OwnBeams(_) => {}
        Task::OwnSky(radiance) => return packet.sample_own_sky(simd, radiance, harvest),
    }
    if !model.is_specular() && lights.len() > 0 {
        packet.sample_lights(simd, lights, &entries, harvest);
    }
}

impl<'a> Lane<'a> {
    #[inline(always)]
    fn new(turn: &'a Turn, vertices: &'a [Vertex], bounce: &'a Bounce) -> Self {
        let vertex = &vertices[turn.vertex as usize];
        let (path, contact, finish) = (bounce.path(vertex), bounce.contact(vertex), bounce.finish(vertex));
        let (query, t) =
            (&bounce.rays.queries[vertex.ray as usize], bounce.arrivals[vertex.arrival as usize].hit.t);
        Self { turn, vertex, path, query, contact, finish, t }
    }

    #[inline(always)]
    fn query(&self, direction: Vec3A, far: f32, kind: RayKind) -> Query {
        let (origin, leaving) = self.contact.departure.start(self.contact.position, direction);
        let Query { time, dissolve, cone, .. } = *self.query;
        let cone = Cone {
            width: cone.width_at(self.t),
            spread: cone.spread.max(DIFFUSE_SPREAD * self.finish.breadth),
        };
        Query { ray: Ray { origin, direction, near: 0.0, far }, kind, time, dissolve, cone, leaving }
    }
}

impl<S: Simd> Packet<'_, S> {
    /// No light leaks through a surface whose shading normal leans away from its true one.
    #[inline(always)]
    fn respond(&self, direction: Triples<S>) -> Response<S> {
        let Response { value, density } = self.bxdfs.evaluate(self.frames.inward(direction));
        Response { value: value.only(direction.dot(self.plane).simd_ge(0.0)), density }
    }

    /// What the lights are told of the surfaces.
    #[inline(always)]
    fn receivers(&self) -> Receivers<S> {
        Receivers {
            position: self.position,
            normal: self.frames.z.only(self.plane.dot(self.plane).simd_gt(0.0)),
        }
    }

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
    fn sample_lights(&self, simd: S, lights: &Lights, entries: &[[u32; 2]; LANES], harvest: &mut Harvest) {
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
    fn sample_own_sky(&self, simd: S, radiance: Vec3, harvest: &mut Harvest) {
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

    /// Directions from the mixtures of the cells, in `lanes`.
    #[inline(always)]
    fn ask_guide(&self, guide: &Guide, lanes: Mask<S>, mut random: [Floats<S>; 2]) -> Triples<S> {
        let (simd, mut windows) = (self.guided.simd, [&crate::guide::Window::NONE; LANES]);
        for lane in each(lanes) {
            (windows[lane], random[0][lane]) =
                guide.mixtures[self.lanes[lane].turn.cell.unwrap_or(0) as usize].choose(random[0][lane]);
        }
        // A window is a cosine lobe whose three axes are its own two and the way to its centre.
        let frames = Frames {
            x: Triples::gather(simd, &windows, |window| window.axes[0]),
            y: Triples::gather(simd, &windows, |window| window.axes[1]),
            z: Triples::gather(simd, &windows, |window| window.center) - self.position,
        };
        frames.outward(bxdf::cosine_lobe([random[0].max(0.0).min(NEARLY_ONE), random[1]])).normalize()
    }

    /// `entries` are where the ledger takes what the ray and the light's sample bring.
    #[simd]
    fn send_rays(
        &self,
        simd: S,
        guide: Option<&Guide>,
        entries: &mut [[u32; 2]; LANES],
        harvest: &mut Harvest,
    ) {
        let [seeds, indices, pair] = self.keys;
        let mut random = sobol::point(seeds, indices, pair + 1);
        let survives = decide(&mut random[0], self.scatter_chance) & self.is_live;
        let is_guided = decide(&mut random[0], self.guided) & survives;
        let sample = self.bxdfs.sample(random, sobol::noise(seeds, indices, pair + 1));
        let (mut direction, is_specular) =
            (self.frames.outward(sample.incoming), sample.is_specular & !is_guided);
        if let Some(guide) = guide.filter(|_| is_guided.any_true()) {
            direction = Triples::select(is_guided, self.ask_guide(guide, is_guided, random), direction);
        }
        let (directions, mut weight) = (direction.rows(), sample.weight / (1.0 - self.guided));
        let [mut own, mut density] = [splat(simd, f32::INFINITY); 2];
        if !self.bxdfs.model.is_specular() {
            let response = self.respond(direction);
            let mut guided = [0.0; LANES];
            if let Some(guide) = guide {
                for index in each(survives & self.guided.simd_gt(0.0) & response.value.largest().simd_gt(0.0))
                {
                    let Lane { turn, contact, .. } = self.lanes[index];
                    let mixture = &guide.mixtures[turn.cell.unwrap_or(0) as usize];
                    guided[index] =
                        mixture.density(simd, contact.position.into(), directions.get(index).into());
                }
            }
            own = is_specular.select(own, response.density);
            density =
                is_specular.select(density, own + self.guided * (Floats::load_array(simd, guided) - own));
            weight = Triples::select(is_specular, weight, response.value / density);
        }
        if harvest.ledger.is_learning {
            for index in each(survives) {
                let lesson = Lesson {
                    direction: directions.get(index).into(),
                    density: density[index],
                    own_density: own[index],
                    ..Lesson::default()
                };
                self.lanes[index].record(lesson, &mut entries[index], harvest);
            }
        }
        let throughput = self.throughput * weight / self.scatter_chance;
        let goes_on = survives
            & density.simd_gt(0.0)
            & throughput.largest().simd_gt(0.0)
            & direction.dot(direction).simd_gt(0.5);
        let rivalry = density * self.scatter_chance / (self.light_chance * self.candidates as f32);
        let (throughputs, normals, specular) =
            (throughput.rows(), self.receivers().normal.rows(), is_specular.to_bitmask());
        for index in each(goes_on) {
            let lane @ Lane { path, turn, .. } = &self.lanes[index];
            let path = Path {
                throughput: throughputs.get(index),
                account: Account { sample: path.account.sample, entry: entries[index][0] },
                key: turn.key,
                depth: path.depth + 1,
                kin: path.kin * turn.copies,
                density: rivalry[index],
                normal: normals.get(index),
                sensitivity: turn.sensitivity,
                is_sharp: path.is_sharp & self.bxdfs.model.is_specular(),
                errand: Errand::Scatter,
            };
            let kind = if specular >> index & 1 != 0 { RayKind::Specular } else { RayKind::Diffuse };
            harvest.next.push(lane.query(directions.get(index), f32::INFINITY, kind), path);
        }
    }
}

impl Lane<'_> {
    /// Opens a record of this scattering, if it has a cell.
    fn record(&self, lesson: Lesson, entries: &mut [u32; 2], Harvest { ledger, .. }: &mut Harvest) {
        let Some(cell) = self.turn.cell else { return };
        let scale = f32::from(self.turn.copies) / self.path.throughput.dot(self.finish.albedo);
        *entries = [0, 1].map(|kind| 2 * ledger.records.len() as u32 + kind);
        ledger.records.push(Record {
            lesson: Lesson { cell, position: self.contact.position.into(), ..lesson },
            parent: self.path.account,
            scales: [scale * self.turn.scatter_chance, scale],
            light: [0.0; 2],
        });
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
