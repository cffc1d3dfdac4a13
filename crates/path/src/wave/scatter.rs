//! Sixteen vertices of one model each sample a light and scatter a ray.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_shading::RayKind;
use tomales_trace::{Query, Ray};

use super::allot::Turn;
use super::camera::CAMERA_PAIRS;
use super::ledger::{Account, Record};
use super::{Errand, Harvest, Path, Shadow, Vertex};
use crate::bxdf::{self, Bxdfs, Columns, Model, Response};
use crate::guide::{Guide, Lesson};
use crate::lanes::{
    Bits, Floats, Frames, LANES, Mask, NEARLY_ONE, Triples, column, decide, each, gather, only, splat,
};
use crate::light::Receivers;
use crate::sobol;
use crate::stage::Stage;

/// A shadow ray stops this share of the way to its light.
const SHORT: f32 = 0.9995;

struct Packet<'a, S: Simd> {
    turns: &'a [Turn],
    vertices: &'a [&'a Vertex],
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
    /// The seeds and the indices of the keys, and this bounce's first pair of dimensions.
    keys: [Bits<S>; 3],
}

#[simd]
pub fn scatter<S: Simd>(
    simd: S,
    (stage, guide): (&Stage, Option<&Guide>),
    model: Model,
    vertices: &[Vertex],
    turns: &[Turn],
    harvest: &mut Harvest,
) {
    let vertices: [&Vertex; LANES] =
        std::array::from_fn(|lane| &vertices[turns[lane.min(turns.len() - 1)].vertex as usize]);
    let mut frames = Frames::around(Triples::gather(simd, &vertices, |vertex| vertex.normal));
    if model.microfacets.is_some() {
        frames = frames.along(Triples::gather(simd, &vertices, |vertex| vertex.tangent));
    }
    let outgoing = Triples::gather(simd, &vertices, |vertex| vertex.outgoing);
    let plane = Triples::gather(simd, &vertices, |vertex| {
        if vertex.refracts { Vec3::ZERO } else { vertex.departure.normal.into() }
    });
    let copies = gather(simd, turns, |turn| turn.copies.into());
    let packet = Packet {
        turns,
        vertices: &vertices,
        is_live: copies.simd_gt(0.0),
        bxdfs: Bxdfs {
            model,
            values: Columns::gather(simd, model.scattering, &vertices, |vertex| &vertex.values),
            outgoing: frames.inward(outgoing),
        },
        frames,
        position: Triples::gather(simd, &vertices, |vertex| vertex.position),
        plane: plane * splat(simd, 1.0).copysign(plane.dot(outgoing)),
        throughput: Triples::gather(simd, &vertices, |vertex| vertex.path.throughput) / copies,
        guided: gather(simd, turns, |turn| turn.guided),
        light_chance: gather(simd, turns, |turn| turn.light_chance),
        scatter_chance: gather(simd, turns, |turn| turn.scatter_chance),
        keys: [
            Bits::load_array(simd, column(turns, |turn| turn.key.seed)),
            Bits::load_array(simd, column(turns, |turn| turn.key.index)),
            Bits::load_array(
                simd,
                column(&vertices, |vertex| CAMERA_PAIRS + 2 * u32::from(vertex.path.depth)),
            ),
        ],
    };
    let accounts = packet.send_rays(simd, guide, harvest);
    if !model.is_specular() && stage.lights.len() > 0 {
        packet.sample_lights(simd, stage, &accounts, harvest);
    }
}

impl Vertex {
    #[inline(always)]
    fn query(&self, direction: Vec3, far: f32, kind: RayKind) -> Query {
        let (origin, leaving) = self.departure.start(self.position.into(), direction.into());
        let ray = Ray { origin, direction: direction.into(), near: 0.0, far };
        Query { ray, kind, time: self.time, dissolve: self.dissolve, cone: self.cone, leaving }
    }

    /// What the lights are told of it.
    #[inline(always)]
    fn receiving_normal(&self) -> Vec3 {
        if self.refracts { Vec3::ZERO } else { self.normal }
    }
}

impl<S: Simd> Packet<'_, S> {
    /// No light leaks through a surface whose shading normal leans away from its true one.
    #[inline(always)]
    fn respond(&self, direction: Triples<S>) -> Response<S> {
        let Response { value, density } = self.bxdfs.evaluate(self.frames.inward(direction));
        Response { value: value.only(direction.dot(self.plane).simd_ge(0.0)), density }
    }

    #[simd]
    fn sample_lights(&self, simd: S, stage: &Stage, accounts: &[Account; LANES], harvest: &mut Harvest) {
        let [seeds, indices, pair] = self.keys;
        let mut random = sobol::point(seeds, indices, pair);
        let is_taken = decide(&mut random[0], self.light_chance) & self.is_live;
        if !is_taken.any_true() {
            return;
        }
        let normal = self.frames.z.only(self.plane.dot(self.plane).simd_gt(0.0));
        let (receivers, spare) =
            (Receivers { position: self.position, normal }, sobol::noise(seeds, indices, pair));
        let samples = stage.lights.sample(simd, &receivers, random, spare, &mut harvest.workspace);
        let (aim, response) = (samples.aim, self.respond(samples.aim.direction));
        let density = aim.density * self.light_chance;
        let light = self.throughput * response.value * samples.radiance / density;
        let rival = only(!samples.is_beam, self.scatter_chance);
        let (own, guided) = (rival * (1.0 - self.guided) * response.density, rival * self.guided);
        let suggestions = samples.is_suggestion.to_bitmask();
        for lane in each(is_taken & density.simd_gt(0.0) & light.largest().simd_gt(0.0)) {
            let (vertex, turn) = (self.vertices[lane], &self.turns[lane]);
            let errand = if suggestions >> lane & 1 == 0 {
                Errand::Scatter
            } else {
                Errand::Fetch(samples.sources[lane])
            };
            let far = aim.distance[lane] * SHORT - vertex.departure.tolerance();
            let query = vertex.query(
                aim.direction.lane(lane),
                if errand == Errand::Scatter { far } else { -1.0 },
                RayKind::Transmission,
            );
            let path = Path {
                throughput: light.lane(lane),
                account: accounts[lane],
                key: turn.key,
                depth: vertex.path.depth + 1,
                errand,
                ..vertex.path
            };
            let guided = (turn.cell.unwrap_or(0), guided[lane]);
            harvest.shadows.push(
                query,
                Shadow { path, densities: [density[lane], own[lane]], guided, is_blocked: false },
            );
        }
    }

    /// Directions from the mixtures of the cells, in `lanes`.
    #[inline(always)]
    fn ask_guide(&self, guide: &Guide, lanes: Mask<S>, mut random: [Floats<S>; 2]) -> Triples<S> {
        let mut windows = [None; LANES];
        for lane in each(lanes) {
            let (window, rest) =
                guide.mixtures[self.turns[lane].cell.unwrap_or(0) as usize].choose(random[0][lane]);
            (windows[lane], random[0][lane]) = (Some(window), rest);
        }
        let mut directions = bxdf::cosine_lobe([random[0].max(0.0).min(NEARLY_ONE), random[1]]);
        for (lane, window) in windows.into_iter().enumerate() {
            if let Some(window) = window {
                directions.set(lane, window.aim(self.vertices[lane].position, directions.lane(lane)));
            }
        }
        directions.normalize()
    }

    /// Returns the accounts of the lights' samples.
    #[simd]
    fn send_rays(&self, simd: S, guide: Option<&Guide>, harvest: &mut Harvest) -> [Account; LANES] {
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
        let mut weight = sample.weight / (1.0 - self.guided);
        let [mut own, mut density] = [splat(simd, f32::INFINITY); 2];
        if !self.bxdfs.model.is_specular() {
            let response = self.respond(direction);
            let mut guided = splat(simd, 0.0);
            if let Some(guide) = guide {
                for lane in each(survives & self.guided.simd_gt(0.0) & response.value.largest().simd_gt(0.0))
                {
                    let mixture = &guide.mixtures[self.turns[lane].cell.unwrap_or(0) as usize];
                    guided[lane] = mixture.density(simd, self.vertices[lane].position, direction.lane(lane));
                }
            }
            own = is_specular.select(own, response.density);
            density =
                is_specular.select(density, response.density + self.guided * (guided - response.density));
            weight = Triples::select(is_specular, weight, response.value / density);
        }
        let throughput = self.throughput * weight / self.scatter_chance;
        let goes_on = survives
            & density.simd_gt(0.0)
            & throughput.largest().simd_gt(0.0)
            & direction.dot(direction).simd_gt(0.5);

        let mut accounts = [[Account::of_sample(0); LANES]; 2];
        for (lane, vertex) in self.vertices.iter().enumerate() {
            [accounts[0][lane], accounts[1][lane]] = [vertex.path.account; 2];
        }
        if harvest.ledger.is_learning {
            for lane in each(survives) {
                let (vertex, turn) = (self.vertices[lane], &self.turns[lane]);
                let Some(cell) = turn.cell else { continue };
                let (position, entry) = (vertex.position, 2 * harvest.ledger.records.len() as u32);
                let lesson = Lesson {
                    cell,
                    position,
                    direction: direction.lane(lane),
                    density: density[lane],
                    own_density: own[lane],
                    ..Lesson::default()
                };
                let scale = f32::from(turn.copies) / vertex.path.throughput.dot(vertex.albedo);
                let (parent, scales) = (vertex.path.account, [scale * turn.scatter_chance, scale]);
                let known = guide.map(|guide| guide.cells[cell as usize]).unwrap_or_default();
                let trust = match vertex.finish {
                    _ if known.deviation == 0.0 => 0.0,
                    Some(crate::guide::Finish::Matte) => crate::tune!("BOOT", 0.0),
                    _ => crate::tune!("BOOTG", 0.0),
                };
                let expected =
                    [(known.mean - known.direct_mean) / scales[0] + known.direct_mean / scales[1], trust];
                harvest.ledger.records.push(Record {
                    lesson,
                    parent,
                    scales,
                    light: [0.0; 2],
                    expected,
                    smoothing: 0.0,
                });
                [accounts[0][lane].entry, accounts[1][lane].entry] = [entry, entry + 1];
            }
        }
        let (rivalry, specular) =
            (density * self.scatter_chance / self.light_chance, is_specular.to_bitmask());
        for lane in each(goes_on) {
            let (vertex, turn, is_specular) =
                (self.vertices[lane], &self.turns[lane], specular >> lane & 1 != 0);
            let path = Path {
                throughput: throughput.lane(lane),
                account: accounts[0][lane],
                key: turn.key,
                depth: vertex.path.depth + 1,
                kin: vertex.path.kin * turn.copies,
                density: rivalry[lane],
                normal: vertex.receiving_normal(),
                is_sharp: vertex.path.is_sharp && self.bxdfs.model.is_specular(),
                ..vertex.path
            };
            let kind = if is_specular { RayKind::Specular } else { RayKind::Diffuse };
            harvest.next.push(vertex.query(direction.lane(lane), f32::INFINITY, kind), path);
        }
        accounts[1]
    }
}
