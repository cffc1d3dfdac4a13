//! Awkward meshes and rays, and brute force.

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec3A};
use tomales_accel::{Build, Counts, Crossing, Kind, Ray, Triangles, Verdict, cross_triangle};
use tomales_math::hash::Stream;

pub const KINDS: [Kind; 4] = [Kind::Bvh, Kind::Kd, Kind::Octree, Kind::Grid];
/// Sizes, and distances from the origin.
pub const PLACES: [(f32, f32); 5] = [(1.0, 0.0), (1e-6, 0.0), (1e6, 0.0), (1.0, 1000.0), (1e-6, 3e-5)];

#[derive(Clone, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub indices: Vec<[u32; 3]>,
}

pub fn point(random: &mut Stream) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.between(-1.0, 1.0)))
}

pub fn ray(origin: Vec3, direction: Vec3) -> Ray {
    Ray { origin: origin.into(), direction: direction.into(), near: 0.0, far: f32::INFINITY }
}

impl Mesh {
    /// Triangles of all sizes: loose, joined, flat in an axis, repeated and degenerate.
    pub fn soup(random: &mut Stream, count: usize) -> Self {
        let mut mesh = Self::default();
        while mesh.indices.len() < count {
            let (centre, mut size) = (point(random), Vec3::splat(random.between(0.0, 1.0).powi(6) + 0.03));
            if random.below(3) == 0 {
                size[random.below(3)] = 0.0;
            }
            let first = mesh.positions.len() as u32;
            mesh.positions.extend([(); 4].map(|()| centre + size * point(random)));
            for _ in 0..1 + random.below(3) {
                let (turn, step) = (random.below(4), [1, 3, 1, 3, 1, 3, 2][random.below(7)]);
                mesh.indices.push([0, 1, 2].map(|corner| first + (turn + corner * step) as u32 % 4));
            }
        }
        mesh
    }

    /// The surface of a cube in `2 * half` squares a side, wound at random, with `shape` applied.
    pub fn closed(random: &mut Stream, half: i32, shape: impl Fn(Vec3) -> Vec3) -> Self {
        let mut mesh = Self::default();
        for (axis, side) in (0..3).flat_map(|axis| [(axis, -half), (axis, half)]) {
            for (i, j) in (-half..half).flat_map(|i| (-half..half).map(move |j| (i, j))) {
                let first = mesh.positions.len() as u32;
                for (i, j) in [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)] {
                    let mut place = [side, i, j];
                    place.rotate_right(axis);
                    mesh.positions.push(shape(Vec3::from_array(place.map(|n| n as f32 / half as f32))));
                }
                let turn = random.below(4) as u32;
                for corners in [[[0, 1, 2], [2, 1, 0]], [[0, 2, 3], [0, 3, 2]]] {
                    mesh.indices.push(corners[random.below(2)].map(|corner| first + (corner + turn) % 4));
                }
            }
        }
        mesh
    }

    pub fn placed(mut self, (size, offset): (f32, f32)) -> Self {
        self.positions.iter_mut().for_each(|point| *point = *point * size + offset);
        self
    }

    pub fn build(&self, kind: Kind) -> Triangles {
        Triangles::new(&self.positions, &self.indices, Build { kind, parallel: false })
    }

    pub fn corners(&self, triangle: usize) -> [Vec3A; 3] {
        self.indices[triangle].map(|index| self.positions[index as usize].into())
    }

    /// A vertex, the middle of an edge, or a point on an edge or a face.
    pub fn target(&self, random: &mut Stream) -> Vec3 {
        let [a, b, c] = self.corners(random.below(self.indices.len()));
        let along = a.lerp(b, random.between(0.0, 1.0));
        [a, a.midpoint(c), along, along.midpoint(c)][random.below(4)].into()
    }

    /// A ray at a target, from near or far, of any length, and often parallel to an axis or two.
    pub fn ray(&self, random: &mut Stream, size: f32) -> Ray {
        let mut direction = point(random) * size * [1.0, 1.0, 1e-3, 1e3][random.below(4)];
        for _ in 0..random.below(3) {
            direction[random.below(3)] = [0.0, -0.0][random.below(2)];
        }
        let length = [1.0, 1e-3, 1e3][random.below(3)];
        let mut ray = ray(self.target(random) - direction, direction * length);
        if random.below(4) == 0 {
            (ray.near, ray.far) = (random.between(-1.0, 0.9) / length, random.between(0.9, 2.0) / length);
        }
        ray
    }

    pub fn brute_force(&self, ray: &Ray) -> Vec<Crossing> {
        let cross = |i| {
            cross_triangle(ray, self.corners(i)).map(|(t, u, v)| Crossing { triangle: i as u32, t, u, v })
        };
        (0..self.indices.len()).filter_map(cross).collect()
    }
}

/// This machine's best instructions, and the least that its kind has, which lack fused multiplies.
pub fn level(random: &mut Stream) -> Level {
    [Level::new(), Level::baseline()][random.below(2)]
}

/// What a judge with one verdict is offered, in order, and the ray afterward.
pub fn offered(level: Level, triangles: &Triangles, mut ray: Ray, verdict: Verdict) -> (Vec<Crossing>, Ray) {
    let mut found = Vec::new();
    let judge = |crossing| {
        found.push(crossing);
        verdict
    };
    let counts = &mut Counts::default();
    let flow = match verdict {
        Verdict::Stop => dispatch!(level, simd => triangles.occluded(simd, &mut ray, counts, judge)),
        _ => dispatch!(level, simd => triangles.intersect(simd, &mut ray, counts, judge)),
    };
    assert_eq!(flow.is_break(), verdict == Verdict::Stop && !found.is_empty());
    (found, ray)
}
