//! A hierarchy over lights, which picks one in proportion to a bound on what it gives to a point
//! (Conty Estevez and Kulla 2018). Sixteen points walk down it together.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_math::Bounds;

use super::Receivers;
use crate::lanes::{Floats, LANES, Mask, Triples, cofunction, decide, gather, only, splat};

const BINS: usize = 8;
/// Below this depth lights are split in halves, which bounds the depth.
const UNEVEN_LEVELS: usize = 32;
const LEAF: u32 = 1 << 31;

/// What the tree knows of a light.
#[derive(Clone, Copy)]
pub struct Outline {
    pub bounds: Bounds,
    /// The greatest intensity in any direction; positive.
    pub intensity: f32,
    /// Its normals lie within the angle `spread` of this.
    pub axis: Vec3,
    pub spread: f32,
}

#[derive(Clone, Copy, Default)]
struct Cluster {
    centre: Vec3,
    radius: f32,
    axis: Vec3,
    cosine: f32,
    intensity: f32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    clusters: [Cluster; 2],
    children: [u32; 2],
    parent: Option<Link>,
}

/// A node, and one of its two sides.
type Link = (u32, bool);

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    /// Above each light.
    links: Vec<Option<Link>>,
}

type Member = (u32, Outline);

impl Cluster {
    fn of(members: &[Member]) -> Self {
        let outlines = || members.iter().map(|member| &member.1);
        let bounds = Bounds::of(outlines().flat_map(|outline| [outline.bounds.min, outline.bounds.max]));
        let axis = outlines().map(|outline| outline.axis).sum::<Vec3>().normalize_or(Vec3::Z);
        let spread =
            outlines().map(|outline| outline.axis.angle_between(axis) + outline.spread).fold(0.0, f32::max);
        Self {
            centre: bounds.min.midpoint(bounds.max),
            radius: 0.5 * bounds.min.distance(bounds.max),
            axis,
            cosine: spread.min(std::f32::consts::PI).cos(),
            intensity: outlines().map(|outline| outline.intensity).sum(),
        }
    }
}

/// Orders `members` and returns where to part them, so as to make intensity times area least.
fn part(members: &mut [Member], depth: usize) -> usize {
    let centre = |member: &Member| member.1.bounds.min.midpoint(member.1.bounds.max);
    let extent = Bounds::of(members.iter().map(centre));
    let axis = (extent.max - extent.min).max_position();
    members.sort_by(|a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
    let cost = |members: &[Member]| {
        let bounds = Bounds::of(members.iter().flat_map(|member| [member.1.bounds.min, member.1.bounds.max]));
        bounds.min.distance_squared(bounds.max) * members.iter().map(|member| member.1.intensity).sum::<f32>()
    };
    let planes = (1..BINS).map(|bin| extent.min.lerp(extent.max, bin as f32 / BINS as f32)[axis]);
    let cuts = planes.map(|plane| members.partition_point(|member| centre(member)[axis] < plane));
    let cuts = cuts.filter(|cut| depth < UNEVEN_LEVELS && (1..members.len()).contains(cut));
    let costs = cuts.map(|cut| (cut, cost(&members[..cut]) + cost(&members[cut..])));
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(members.len() / 2, |best| best.0)
}

impl Tree {
    pub fn new(outlines: impl Iterator<Item = Outline>) -> Self {
        let mut members: Vec<Member> = (0..).zip(outlines).collect();
        let mut tree = Self { nodes: Vec::new(), links: vec![None; members.len()] };
        if !members.is_empty() {
            tree.grow(&mut members, None, 0);
        }
        tree
    }

    fn grow(&mut self, members: &mut [Member], parent: Option<Link>, depth: usize) -> u32 {
        if let [(light, _)] = *members {
            self.links[light as usize] = parent;
            return light | LEAF;
        }
        let (index, cut) = (self.nodes.len(), part(members, depth));
        let (left, right) = members.split_at_mut(cut);
        self.nodes.push(Node { clusters: [Cluster::of(left), Cluster::of(right)], children: [0; 2], parent });
        self.nodes[index].children = [(left, false), (right, true)]
            .map(|(members, side)| self.grow(members, Some((index as u32, side)), depth + 1));
        index as u32
    }

    /// A light for each point, and its chance. `random` is left uniform.
    #[simd]
    pub fn choose<S: Simd>(
        &self,
        simd: S,
        receivers: &Receivers<S>,
        random: &mut Floats<S>,
    ) -> ([u32; LANES], Floats<S>) {
        let mut places = [if self.nodes.is_empty() { LEAF } else { 0 }; LANES];
        let mut chance = splat(simd, 1.0);
        while places.iter().any(|place| place & LEAF == 0) {
            let is_done =
                places.iter().enumerate().fold(0, |bits, (lane, place)| bits | (place >> 31) << lane);
            let is_done = Mask::from_bitmask(simd, is_done.into());
            let nodes = places.map(|place| &self.nodes[if place & LEAF == 0 { place as usize } else { 0 }]);
            let left = is_done.select(splat(simd, 1.0), left_chance(simd, &nodes, receivers));
            let goes_left = decide(random, left);
            chance *= goes_left.select(left, 1.0 - left);
            let sides = !goes_left.to_bitmask();
            for (lane, place) in places.iter_mut().enumerate().filter(|(_, place)| **place & LEAF == 0) {
                *place = nodes[lane].children[(sides >> lane & 1) as usize];
            }
        }
        (places.map(|place| place & !LEAF), chance)
    }

    /// The chance with which [`Self::choose`] gives these lights.
    #[simd]
    pub fn chance<S: Simd>(&self, simd: S, receivers: &Receivers<S>, lights: [u32; LANES]) -> Floats<S> {
        let mut links = lights.map(|light| self.links[light as usize]);
        let mut chance = splat(simd, 1.0);
        while links.iter().any(Option::is_some) {
            let nodes = links.map(|link| &self.nodes[link.map_or(0, |link| link.0 as usize)]);
            let left = left_chance(simd, &nodes, receivers);
            for (lane, link) in links.iter_mut().enumerate() {
                if let Some((_, is_right)) = *link {
                    chance[lane] *= if is_right { 1.0 - left[lane] } else { left[lane] };
                    *link = nodes[lane].parent;
                }
            }
        }
        chance
    }
}

/// The cosine of one angle less another, or 1 if that is negative.
#[inline(always)]
fn narrowed<S: Simd>(cosine: Floats<S>, by: Floats<S>) -> Floats<S> {
    cosine.simd_lt(by).select(cosine * by + cofunction(cosine) * cofunction(by), splat(by.simd, 1.0))
}

#[inline(always)]
fn importance<S: Simd>(simd: S, nodes: &[&Node; LANES], side: usize, receivers: &Receivers<S>) -> Floats<S> {
    let offset = receivers.position - Triples::gather(simd, nodes, |node| node.clusters[side].centre);
    let radius = gather(simd, nodes, |node| node.clusters[side].radius);
    let distance = offset.length().max(1e-15);
    let direction = offset / distance;
    let subtended = distance.simd_gt(radius).select(cofunction(radius / distance), splat(simd, -1.0));
    let facing = direction.dot(Triples::gather(simd, nodes, |node| node.clusters[side].axis));
    let emitted =
        narrowed(narrowed(facing, gather(simd, nodes, |node| node.clusters[side].cosine)), subtended);
    let received = narrowed(-direction.dot(receivers.normal), subtended);
    let received = receivers.normal.dot(receivers.normal).simd_gt(0.0).select(received, splat(simd, 1.0));
    let reach = distance.max(radius);
    gather(simd, nodes, |node| node.clusters[side].intensity) * emitted.max(0.0) * received.max(0.0)
        / (reach * reach)
}

#[simd]
fn left_chance<S: Simd>(simd: S, nodes: &[&Node; LANES], receivers: &Receivers<S>) -> Floats<S> {
    let (left, right) = (importance(simd, nodes, 0, receivers), importance(simd, nodes, 1, receivers));
    let chance = left / (left + right);
    only(chance.simd_gt(0.0), chance)
}
