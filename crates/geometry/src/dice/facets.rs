//! The short way for small polygons whose shaders need no derivatives.
//!
//! Each triangle is cut by a ready pattern, chosen by the rates of its three edges. Those are the
//! rates that [`super::edge`] gives a straight edge, so facets and panels meet without cracks.

use std::sync::LazyLock;

use glam::{DVec3, Vec2, Vec3};
use tomales_math::Bounds;
use tomales_math::planes::extend_planes;

use super::cluster::Pack;
use super::sites::Layout;
use super::{Dicer, Grid, Part, Piece, Scratch, edge};
use crate::{Form, Mesh};

/// Edges of up to `2 ^ (LEVELS - 1)` segments have patterns.
const LEVELS: u32 = 4;
const UNIT: u8 = 1 << (LEVELS - 1);

/// The two triangles of a polygon, by its vertices in order, and by its [`crate::Corners`].
const TRIANGLE_VERTICES: [[usize; 3]; 2] = [[0, 1, 2], [0, 2, 3]];
pub const TRIANGLE_CORNERS: [[usize; 3]; 2] = [[0, 1, 3], [0, 3, 2]];

#[derive(Clone, Copy, Debug)]
pub struct Facet {
    face: u32,
    half: u8,
    pattern: u8,
}

#[derive(Debug, Default)]
struct Pattern {
    /// The weights of the triangle's second and third vertices.
    weights: Vec<[f64; 2]>,
    micropolygons: Vec<[u16; 4]>,
}

/// One for each three levels of a triangle's edges.
static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let pattern = |index: u32| {
        let mut pattern = Pattern::default();
        let levels = [index % LEVELS, index / LEVELS % LEVELS, index / (LEVELS * LEVELS)];
        pattern.cut([[0, 0], [UNIT, 0], [0, UNIT]].map(|corner| corner.map(f64::from)), levels);
        pattern.pair_triangles();
        pattern
    };
    (0..LEVELS.pow(3)).map(pattern).collect()
});

impl Pattern {
    /// Cuts a triangle whose edge from corner `i` to the next has `2 ^ levels[i]` segments.
    fn cut(&mut self, corners: [[f64; 2]; 3], levels: [u32; 3]) {
        let middle =
            |edge: usize| [0, 1].map(|axis| 0.5 * (corners[edge][axis] + corners[(edge + 1) % 3][axis]));
        let longest = (0..3).max_by_key(|&edge| levels[edge]).unwrap_or(0);
        if levels[longest] == 0 {
            let [a, b, c] = corners.map(|corner| self.vertex(corner));
            self.micropolygons.push([a, b, c, c]);
        } else if levels.iter().all(|&level| level > 0) {
            let ([a, b, c], [ab, bc, ca]) = (corners, [0, 1, 2].map(middle));
            for quarter in [[a, ab, ca], [bc, ca, ab], [ab, b, bc], [ca, bc, c]] {
                self.cut(quarter, levels.map(|level| level - 1));
            }
        } else {
            let [from, to, apex] = [0, 1, 2].map(|turn| (longest + turn) % 3);
            // Halves of the longest edge, and a median no finer than they or the other edges are.
            let half = levels[longest] - 1;
            let median = half.min(levels[to].max(levels[apex]).saturating_sub(1));
            self.cut([corners[from], middle(longest), corners[apex]], [half, median, levels[apex]]);
            self.cut([middle(longest), corners[to], corners[apex]], [half, levels[to], median]);
        }
    }

    fn vertex(&mut self, corner: [f64; 2]) -> u16 {
        let weights = corner.map(|weight| weight / f64::from(UNIT));
        self.weights.iter().position(|&known| known == weights).unwrap_or_else(|| {
            self.weights.push(weights);
            self.weights.len() - 1
        }) as u16
    }

    /// Two triangles that share an edge are sampled faster as one quad.
    fn pair_triangles(&mut self) {
        let mut single = std::mem::take(&mut self.micropolygons);
        while let Some(first) = single.pop() {
            let turned = |triangle: [u16; 4], turn: usize| [0, 1, 2].map(|step| triangle[(turn + step) % 3]);
            let pair = single.iter().enumerate().rev().find_map(|(index, &second)| {
                let turns = (0..9).map(|turns| (turned(first, turns / 3), turned(second, turns % 3)));
                let mut joined = turns.filter(|([a, _, c], [start, next, _])| (a, c) == (start, next));
                joined.next().map(|([a, b, c], [_, _, d])| (index, [a, b, c, d]))
            });
            self.micropolygons.push(pair.map_or(first, |(index, quad)| {
                single.remove(index);
                quad
            }));
        }
    }
}

impl Dicer {
    fn mesh(&self, key: usize) -> &Mesh {
        match &self.keys[key].form {
            Form::Mesh(mesh) => mesh,
            _ => unreachable!("only meshes are cut into facets"),
        }
    }

    #[inline]
    fn mesh_vertex(&self, mesh: &Mesh, vertex: u32) -> DVec3 {
        let point = self.to_camera * Vec3::from(mesh.positions[vertex as usize]).as_dvec3().extend(1.0);
        if point.w == 1.0 { point.truncate() } else { point.truncate() / point.w }
    }

    /// Packs the faces that are small enough, and returns the others.
    pub(super) fn pack_facets(
        &self,
        faces: &[u32],
        scratch: &mut Scratch,
        pieces: &mut Vec<Piece>,
    ) -> Vec<u32> {
        let Scratch { chords, lengths, points: [points, later], .. } = scratch;
        let mesh = self.mesh(0);
        let rounded = |mesh: &Mesh, vertex: u32| self.mesh_vertex(mesh, vertex).as_vec3();
        let is_quad = |vertices: [u32; 4]| vertices[2] != vertices[3];
        chords.clear();
        points.clear();
        later.clear();
        for &face in faces {
            let vertices = mesh.vertices(face as usize);
            let (count, first) = (3 + usize::from(is_quad(vertices)), points.len() as u16);
            points.extend(vertices[..count].iter().map(|&vertex| rounded(mesh, vertex)));
            if self.moves() {
                let last = self.mesh(self.last_key());
                later.extend(vertices[..count].iter().map(|&vertex| self.travelled(rounded(last, vertex))));
            }
            for triangle in &TRIANGLE_VERTICES[..count - 2] {
                chords.extend(
                    [0, 1, 2].map(|edge| [edge, (edge + 1) % 3].map(|end| first + triangle[end] as u16)),
                );
            }
        }
        lengths.resize(chords.len(), 0.0);
        self.ruler.measure(points, self.moves().then_some(later), chords, lengths);

        let mut large = Vec::new();
        let mut packs = [(); 2].map(|()| Pack::new(Part::Facets, Vec2::ZERO));
        let mut first = 0;
        for &face in faces {
            let vertices = mesh.vertices(face as usize);
            let edges = first..first + if is_quad(vertices) { 6 } else { 3 };
            first = edges.end;
            if lengths[edges.clone()].iter().any(|&length| edge::level(length) >= LEVELS) {
                large.push(face);
                continue;
            }
            for (half, start) in edges.step_by(3).enumerate() {
                let pattern =
                    (0..3).rev().fold(0, |index, edge| index * LEVELS + edge::level(lengths[start + edge]));
                let [a, b, c] = [0, 1, 2].map(|edge| points[usize::from(chords[start + edge][0])]);
                let mut bounds = Bounds::of([a, b, c]);
                for key in 1..self.keys.len() {
                    bounds = bounds.union(Bounds::of(vertices.map(|vertex| rounded(self.mesh(key), vertex))));
                }
                let sight = if self.ruler.perspective() { a } else { Vec3::Z };
                let pack = &mut packs[usize::from((b - a).cross(c - a).dot(sight) < 0.0)];
                let facet = Facet { face, half: half as u8, pattern: pattern as u8 };
                pack.add(facet, PATTERNS[pattern as usize].weights.len(), bounds, self, pieces);
            }
        }
        packs.iter_mut().for_each(|pack| pack.close(self, pieces));
        large
    }

    pub(super) fn dice_facets(&self, facets: &[Facet], scratch: &mut Scratch) -> Box<Grid> {
        let pattern = |facet: &Facet| &PATTERNS[usize::from(facet.pattern)];
        let count = facets.iter().map(|facet| pattern(facet).weights.len()).sum();
        let mut grid = Box::<Grid>::default();
        grid.micropolygons.reserve(facets.iter().map(|facet| pattern(facet).micropolygons.len()).sum());
        let mut first = 0;
        for pattern in facets.iter().map(pattern) {
            grid.micropolygons
                .extend(pattern.micropolygons.iter().map(|quad| quad.map(|vertex| vertex + first)));
            first += pattern.weights.len() as u16;
        }
        for key in 0..self.keys.len() {
            let mesh = self.mesh(key);
            let mut sites = scratch.sites(key, count);
            sites.spans.reserve(facets.len());
            let mut positions = Vec::with_capacity(count);
            let mut normals = Vec::with_capacity(count);
            for facet in facets {
                let vertices = mesh.vertices(facet.face as usize);
                let triangle = TRIANGLE_VERTICES[usize::from(facet.half)];
                let [a, b, c] = triangle.map(|corner| self.mesh_vertex(mesh, vertices[corner]));
                let weights = &pattern(facet).weights;
                positions.extend(weights.iter().map(|&[u, v]| ((1.0 - u - v) * a + u * b + v * c).as_vec3()));
                normals.resize(positions.len(), (b - a).cross(c - a).normalize_or(DVec3::NEG_Z).as_vec3());
                sites.push_scattered(facet.face, weights, Layout::Triangle(facet.half));
            }
            extend_planes(&mut sites.vertices.position, &positions);
            extend_planes(&mut sites.vertices.normal, &normals);
            self.orient(&mut sites);
            grid.add_key(sites, positions);
        }
        grid
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_cover_the_triangle_and_cut_its_edges_as_asked() {
        for (index, pattern) in PATTERNS.iter().enumerate() {
            let point = |vertex: u16| glam::DVec2::from(pattern.weights[usize::from(vertex)]);
            let mut total = 0.0;
            for quad in &pattern.micropolygons {
                let [a, b, c, d] = quad.map(point);
                let areas = [(b - a).perp_dot(c - a), (c - a).perp_dot(d - a)];
                assert!(areas[0] > 0.0 && areas[1] >= 0.0);
                total += areas[0] + areas[1];
            }
            assert_eq!(total, 1.0);
            let on =
                |edge: fn(f64, f64) -> bool| pattern.weights.iter().filter(|&&[u, v]| edge(u, v)).count() - 1;
            let segments = [on(|_, v| v == 0.0), on(|u, v| u + v == 1.0), on(|u, _| u == 0.0)];
            assert_eq!(segments, [index % 4, index / 4 % 4, index / 16].map(|level| 1 << level));
        }
    }
}
