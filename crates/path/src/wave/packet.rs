//! Sixteen vertices of one model side by side, each of which samples a light and scatters a ray.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};
use tomales_shading::RayKind;
use tomales_trace::{Cone, Contact, Query, Ray};

use super::allot::Turn;
use super::camera::CAMERA_PAIRS;
use super::direct;
use super::{Bounce, Harvest, Path, Vertex};
use crate::bxdf::{Bxdfs, Columns, Model, Response};
use crate::lanes::{Bits, Floats, Frames, LANES, Mask, Triples, column, gather, splat};
use crate::light::{Lights, Receivers};
use crate::skin::Finish;

/// The spread of a ray's cone after a diffuse surface.
const DIFFUSE_SPREAD: f32 = 0.05;

/// What one lane is made from.
#[derive(Clone, Copy)]
pub struct Lane<'a> {
    pub turn: &'a Turn,
    pub vertex: &'a Vertex,
    pub path: &'a Path,
    pub query: &'a Query,
    pub contact: &'a Contact,
    pub finish: &'a Finish,
    pub t: f32,
}

pub struct Packet<'a, S: Simd> {
    pub lanes: &'a [Lane<'a>; LANES],
    pub is_live: Mask<S>,
    pub bxdfs: Bxdfs<S>,
    pub frames: Frames<S>,
    pub position: Triples<S>,
    /// The geometric normal on the side of the path, or zero if the surface refracts.
    pub plane: Triples<S>,
    /// Of one turn.
    pub throughput: Triples<S>,
    pub guided: Floats<S>,
    pub light_chance: Floats<S>,
    pub scatter_chance: Floats<S>,
    /// How many samples of the lights are drawn, of which one gets a shadow ray.
    pub candidates: usize,
    /// The seeds and the indices of the keys, and this bounce's first pair of dimensions.
    pub keys: [Bits<S>; 3],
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
        serve(simd, bounce, Group { turns, ..group }, Task::OwnBeams(&rig.beams), harvest);
    }
    for (rig, turns) in packets.filter(|(rig, _)| rig.ambient != Vec3::ZERO) {
        serve(simd, bounce, Group { turns, ..group }, Task::OwnSky(rig.ambient), harvest);
    }
}

/// The group has 1 to 16 turns.
#[simd]
pub fn serve<S: Simd>(simd: S, bounce: &Bounce, group: Group, task: Task, harvest: &mut Harvest) {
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
        candidates: direct::candidates(model, lights),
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
    pub fn query(&self, direction: Vec3A, far: f32, kind: RayKind) -> Query {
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
    pub fn respond(&self, direction: Triples<S>) -> Response<S> {
        let Response { value, density } = self.bxdfs.evaluate(self.frames.inward(direction));
        Response { value: value.only(direction.dot(self.plane).simd_ge(0.0)), density }
    }

    /// What the lights are told of the surfaces.
    #[inline(always)]
    pub fn receivers(&self) -> Receivers<S> {
        Receivers {
            position: self.position,
            normal: self.frames.z.only(self.plane.dot(self.plane).simd_gt(0.0)),
        }
    }
}
