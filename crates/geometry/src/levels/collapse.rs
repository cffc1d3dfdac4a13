//! Edge collapse: a point moves onto a neighbour, and the two triangles between them vanish.
//!
//! Each pass finds every point's cheapest move, and makes the cheapest of those that do not meet.
//! Points on borders never move, so meshes that abut stay joined at any two levels. Positions here
//! are scaled to a unit box.

use glam::{DVec3, Vec3, Vec4};
use smallvec::SmallVec;

use super::quadric::Quadric;
use super::wedges::{Channel, Wedges};

/// A point with more triangles than this waits until its neighbours have merged.
const MOST_TRIANGLES: usize = 48;
/// The share of the possible moves that a pass may try. The rest may be much dearer than what the next pass finds.
const SHARE_TRIED: f32 = 0.3;
/// The cosine of the furthest that a move may turn a triangle.
const LEAST_COSINE: f32 = 0.2;
/// A patch whose shade is wholly wrong counts as an error of half its width.
const SHADE_WEIGHT: f32 = 0.25;
/// Among moves that cost nothing else, the shortest go first.
const LENGTH_WEIGHT: f32 = 1e-9;
const DEAD: [u32; 3] = [u32::MAX; 3];

pub struct Collapser {
    pub mesh: Wedges,
    /// The wedge that each has become, which is itself while it lasts.
    merged_into: Vec<u32>,
    points: Vec<Point>,
    /// For each channel of each wedge.
    channels: Vec<Quadric>,
    /// The corners of triangles at point `i` are `fans[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
    fans: Vec<u32>,
    /// The length in object space of one unit here.
    unit: f32,
    /// The square of the error of the dearest move so far.
    dearest: f32,
}

#[derive(Clone)]
struct Point {
    position: Vec3,
    /// The planes of all the triangles that it stands for, weighted by their `area`.
    planes: Quadric,
    area: f32,
    /// Its share of the volume that collapses have cut off.
    lost_volume: f32,
    is_fixed: bool,
    /// The point that it has moved onto, which is itself while it lasts.
    moved_onto: u32,
}

/// A triangle seen from one of its points: its wedges and its points, starting with that one.
#[derive(Clone, Copy)]
struct Blade {
    triangle: u32,
    wedges: [u32; 3],
    points: [u32; 3],
}

/// Each wedge of a point that moves, and the wedge that it becomes.
type Pairs = SmallVec<[[u32; 2]; 4]>;

impl Collapser {
    pub fn new(mesh: Wedges) -> Self {
        let [least, most] = crate::face::extent_of(mesh.points.iter().map(|point| point.as_dvec3()));
        let unit = (most - least).max_element();
        let point = |(position, moved_onto): (&Vec3, u32)| Point {
            moved_onto,
            position: ((position.as_dvec3() - DVec3::midpoint(least, most)) / unit).as_vec3(),
            planes: Quadric::ZERO,
            area: 0.0,
            lost_volume: 0.0,
            is_fixed: false,
        };
        let mut collapser = Self {
            merged_into: (0..mesh.sources.len() as u32).collect(),
            points: mesh.points.iter().zip(0..).map(point).collect(),
            channels: vec![Quadric::ZERO; mesh.values.len()],
            mesh,
            starts: Vec::new(),
            fans: Vec::new(),
            unit: unit as f32,
            dearest: 0.0,
        };
        collapser.index();
        (0..collapser.mesh.triangles.len()).for_each(|triangle| collapser.add_planes(triangle));
        (0..collapser.points.len() as u32).for_each(|point| collapser.find_borders_and_seams(point));
        collapser
    }

    /// In object space.
    pub fn error(&self) -> f32 {
        self.dearest.sqrt() * self.unit
    }

    /// Collapses edges until `wanted` triangles are left, or hardly any more can go.
    pub fn reduce_to(&mut self, wanted: usize) {
        while self.mesh.triangles.len() > wanted + 1 {
            let before = self.mesh.triangles.len();
            self.pass((before - wanted) / 2);
            if before - self.mesh.triangles.len() <= before / 200 {
                break;
            }
        }
    }

    /// What a wedge has become.
    pub fn heir(&self, mut wedge: u32) -> u32 {
        while self.merged_into[wedge as usize] != wedge {
            wedge = self.merged_into[wedge as usize];
        }
        wedge
    }

    /// Where a wedge is drawn, in object space. Cutting corners thins a mesh, and a crowd of thin
    /// meshes covers too little, so each point moves out far enough to restore the volume that it lost.
    pub fn position(&self, wedge: u32) -> Vec3 {
        // A wedge that has lost all its triangles is not told when its point moves.
        let mut index = self.mesh.point_of[wedge as usize];
        while self.points[index as usize].moved_onto != index {
            index = self.points[index as usize].moved_onto;
        }
        let (point, original) = (&self.points[index as usize], self.mesh.points[index as usize]);
        if point.is_fixed || point.lost_volume == 0.0 {
            return original;
        }
        let normal: Vec3 = self.fan(index).map(|blade| self.area_vector(blade.points)).sum();
        let offset = normal * (3.0 * point.lost_volume / normal.length_squared());
        if offset.is_finite() {
            original + (offset * self.unit).clamp_length_max(self.error())
        } else {
            original
        }
    }

    fn at(&self, point: u32) -> Vec3 {
        self.points[point as usize].position
    }

    fn area_vector(&self, [a, b, c]: [u32; 3]) -> Vec3 {
        0.5 * (self.at(b) - self.at(a)).cross(self.at(c) - self.at(a))
    }

    fn channels_of(&self, wedge: u32) -> std::ops::Range<usize> {
        let count = self.mesh.channels.len();
        wedge as usize * count..(wedge as usize + 1) * count
    }

    /// Drops dead triangles, and lists those of each point.
    fn index(&mut self) {
        let Self { mesh, starts, fans, .. } = self;
        mesh.triangles.retain(|triangle| *triangle != DEAD);
        let points =
            || mesh.triangles.as_flattened().iter().map(|&wedge| mesh.point_of[wedge as usize] as usize);
        starts.clear();
        starts.resize(mesh.points.len() + 2, 0);
        points().for_each(|point| starts[point + 2] += 1);
        (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
        fans.resize(3 * mesh.triangles.len(), 0);
        for (corner, point) in points().enumerate() {
            fans[starts[point + 1] as usize] = corner as u32;
            starts[point + 1] += 1;
        }
    }

    fn corners(&self, point: u32) -> &[u32] {
        &self.fans[self.starts[point as usize] as usize..self.starts[point as usize + 1] as usize]
    }

    fn fan(&self, point: u32) -> impl Iterator<Item = Blade> {
        self.corners(point).iter().filter_map(|&corner| {
            let [a, b, c] =
                Some(self.mesh.triangles[corner as usize / 3]).filter(|wedges| *wedges != DEAD)?;
            let wedges = [[a, b, c], [b, c, a], [c, a, b]][corner as usize % 3];
            let points = wedges.map(|wedge| self.mesh.point_of[wedge as usize]);
            Some(Blade { triangle: corner / 3, wedges, points })
        })
    }

    fn add_planes(&mut self, triangle: usize) {
        let wedges = self.mesh.triangles[triangle];
        let points = wedges.map(|wedge| self.mesh.point_of[wedge as usize]);
        let Some(normal) = self.area_vector(points).try_normalize() else { return };
        let area = self.area_vector(points).length();
        for point in points {
            self.points[point as usize].planes.add_plane(normal.extend(0.0), area);
            self.points[point as usize].area += area;
        }
        let [a, b, c] = points.map(|point| self.at(point));
        // The gradients of the second and third corners' weights.
        let [to_b, to_c] = [a - c, b - a].map(|edge| normal.cross(edge) / (2.0 * area));
        for (index, &channel) in self.mesh.channels.iter().enumerate() {
            let slots = wedges.map(|wedge| self.channels_of(wedge).start + index);
            let [at_a, at_b, at_c] = slots.map(|slot| self.mesh.values[slot]);
            let gradient = to_b * (at_b - at_a) + to_c * (at_c - at_a);
            let weight = match channel {
                Channel::Shade => area * SHADE_WEIGHT,
                // Where a coordinate hardly changes, its range is taken to span ten times the mesh.
                Channel::Coordinate => area / gradient.length_squared().max(0.01),
            };
            if gradient.length_squared().is_finite() {
                slots
                    .into_iter()
                    .for_each(|slot| self.channels[slot].add_plane(gradient.extend(-1.0), weight));
            }
        }
    }

    /// Fixes a point unless each of its edges joins two triangles that are wound alike. A seam gets
    /// a plane that stands upright on it, so that moving the seam is an error too.
    fn find_borders_and_seams(&mut self, point: u32) {
        let mut edges: SmallVec<[(u32, usize, Blade); 16]> =
            self.fan(point).flat_map(|blade| [1, 2].map(|end| (blade.points[end], end, blade))).collect();
        edges.sort_unstable_by_key(|&(neighbour, end, _)| (neighbour, end));
        for sides in edges.chunk_by(|a, b| a.0 == b.0) {
            let [(neighbour, 1, left), (_, 2, right)] = *sides else {
                self.points[point as usize].is_fixed = true;
                continue;
            };
            if (left.wedges[0], left.wedges[1]) != (right.wedges[0], right.wedges[2]) {
                let edge = self.at(neighbour) - self.at(point);
                let across = edge.cross(self.area_vector(left.points)).normalize_or_zero();
                self.points[point as usize].planes.add_plane(across.extend(0.0), edge.length_squared());
            }
        }
    }

    /// A wedge with no triangle on the edge has nothing to become, and keeps its values.
    fn pairs(fan: &[Blade], to: u32) -> Pairs {
        let mut pairs = Pairs::new();
        for blade in fan {
            let own = blade.wedges[0];
            let heir = (1..3).find(|&end| blade.points[end] == to).map(|end| blade.wedges[end]);
            match pairs.iter_mut().find(|pair| pair[0] == own) {
                Some(pair) => pair[1] = heir.unwrap_or(pair[1]),
                None => pairs.push([own, heir.unwrap_or(own)]),
            }
        }
        pairs
    }

    /// The square of the error that moving `from` onto `to` makes.
    fn cost(&self, fan: &[Blade], from: u32, to: u32) -> f32 {
        let (point, offset) = (&self.points[from as usize], self.at(to) - self.at(from));
        let (mut distances, mut shades) = (point.planes.at(offset.extend(0.0)), 0.0);
        if !self.channels.is_empty() {
            for [own, heir] in Self::pairs(fan, to) {
                let slots = self.channels_of(own).zip(self.channels_of(heir));
                for ((own, heir), channel) in slots.zip(&self.mesh.channels) {
                    let error =
                        self.channels[own].at(offset.extend(self.mesh.values[heir] - self.mesh.values[own]));
                    *if *channel == Channel::Shade { &mut shades } else { &mut distances } += error;
                }
            }
        }
        (distances / point.area + shades).max(0.0) + LENGTH_WEIGHT * offset.length_squared()
    }

    /// Whether a move neither folds the surface nor pinches it.
    fn is_sound(&self, fan: &[Blade], to: u32) -> bool {
        let stays_upright = |blade: &Blade| {
            let [_, b, c] = blade.points;
            let (before, after) = (self.area_vector(blade.points), self.area_vector([to, b, c]));
            b == to
                || c == to
                || before == Vec3::ZERO
                || before.dot(after) > LEAST_COSINE * before.length() * after.length()
        };
        let is_neighbour = |point: u32| fan.iter().any(|blade| blade.points[1] == point);
        let mut shared: SmallVec<[u32; 8]> = SmallVec::new();
        let mut others = 0;
        for point in self.fan(to).flat_map(|blade| [blade.points[1], blade.points[2]]) {
            others += 1;
            if is_neighbour(point) && !shared.contains(&point) {
                shared.push(point);
            }
        }
        let is_tetrahedron = fan.len() == 3 && others == 6 && !self.points[to as usize].is_fixed;
        shared.len() == 2 && !is_tetrahedron && fan.iter().all(stays_upright)
    }

    /// Makes at most `wanted` moves.
    fn pass(&mut self, mut wanted: usize) {
        let is_simple = |point: u32| (1..=MOST_TRIANGLES).contains(&self.corners(point).len());
        let (mut fan, mut choices, mut moves) = (Vec::new(), Vec::new(), Vec::new());
        for from in
            (0..self.points.len() as u32).filter(|&at| is_simple(at) && !self.points[at as usize].is_fixed)
        {
            fan.clear();
            fan.extend(self.fan(from));
            let neighbours = fan.iter().map(|blade| blade.points[1]).filter(|&to| is_simple(to));
            choices.clear();
            // The bits of floats that are not negative are in the floats' order.
            choices.extend(neighbours.map(|to| (self.cost(&fan, from, to).to_bits(), from, to)));
            choices.sort_unstable();
            moves.extend(choices.iter().copied().find(|&(_, _, to)| self.is_sound(&fan, to)));
        }
        moves.sort_unstable();
        moves.truncate((SHARE_TRIED * moves.len() as f32).ceil() as usize);
        let mut is_stale = vec![false; self.points.len()];
        for (cost, from, to) in moves {
            if wanted == 0 || is_stale[from as usize] || is_stale[to as usize] {
                continue;
            }
            fan.clear();
            fan.extend(self.fan(from));
            if self.is_sound(&fan, to) {
                self.collapse(&fan, from, to);
                self.dearest = self.dearest.max(f32::from_bits(cost));
                (is_stale[from as usize], is_stale[to as usize]) = (true, true);
                wanted -= 1;
            }
        }
        self.index();
    }

    fn collapse(&mut self, fan: &[Blade], from: u32, to: u32) {
        let (gone, offset) = (self.points[from as usize].clone(), self.at(to) - self.at(from));
        let cut_off = -fan.iter().map(|blade| self.area_vector(blade.points)).sum::<Vec3>().dot(offset) / 3.0;
        self.points[from as usize].moved_onto = to;
        let heir = &mut self.points[to as usize];
        heir.planes.add(&gone.planes.moved(offset.extend(0.0)));
        heir.area += gone.area;
        for blade in fan {
            self.points[blade.points[1] as usize].lost_volume +=
                (gone.lost_volume + cut_off) / fan.len() as f32;
        }
        for [own, heir] in Self::pairs(fan, to) {
            for (own, heir) in self.channels_of(own).zip(self.channels_of(heir)) {
                let change: Vec4 = offset.extend(self.mesh.values[heir] - self.mesh.values[own]);
                let moved = std::mem::replace(&mut self.channels[own], Quadric::ZERO).moved(change);
                self.channels[heir].add(&moved);
            }
            self.merged_into[own as usize] = heir;
            self.mesh.point_of[own as usize] = to;
        }
        for blade in fan {
            let triangle = &mut self.mesh.triangles[blade.triangle as usize];
            *triangle = if blade.points.contains(&to) {
                DEAD
            } else {
                triangle.map(|wedge| self.merged_into[wedge as usize])
            };
        }
    }
}
