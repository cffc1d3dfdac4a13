//! Evaluated vertices, and the one place where they are rounded to single precision.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::lanes::{Jet, Lanes, MOST_LANES, Triple, cross, length_squared};

/// Vertices as planes of x, y and z.
#[derive(Clone, Debug, Default)]
pub struct Vertices {
    pub position: [Vec<f32>; 3],
    /// The unit cross product of the u and v tangents, or its limit where that vanishes.
    pub normal: [Vec<f32>; 3],
    pub u_tangent: [Vec<f32>; 3],
    pub v_tangent: [Vec<f32>; 3],
}

impl Vertices {
    /// Empties every plane and keeps its memory.
    pub fn clear(&mut self) {
        let Self { position, normal, u_tangent, v_tangent } = self;
        [position, normal, u_tangent, v_tangent].into_iter().flatten().for_each(Vec::clear);
    }
}

/// What to evaluate beside positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    pub normals: bool,
    pub tangents: bool,
}

/// Tangents span no plane if their cross product's square is below this, relative to the longer one's fourth power.
pub(crate) const DEGENERATE: f64 = 1e-18;

/// Adding and taking away this many times a vector's size leaves it 36 significant bits.
const SNAP: f64 = 90_001.0;

/// Rounds away the noise of double-precision arithmetic. Two faces reach a shared vertex by different sums,
/// and where the true value is zero, or half way between two floats, that noise would decide the result.
#[inline(always)]
fn snap<S: Simd>([x, y, z]: Triple<S>, size: Lanes<S>) -> Triple<S> {
    let offset = size * SNAP;
    // Far less than a step, and no round number, so that no round number lies on a step's edge.
    let bias = size * 1.234_567e-12;
    [(x + bias + offset) - offset, (y + bias + offset) - offset, (z + bias + offset) - offset]
}

/// Appends a known number of vertices, a vector at a time and in any order.
pub(crate) struct Writer<'a> {
    out: &'a mut Vertices,
    wanted: Wanted,
    count: usize,
    /// Whether some normal was written as zero, for want of a tangent plane.
    lacks_normals: bool,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut Vertices, wanted: Wanted, count: usize) -> Self {
        let mut writer = Self { out, wanted, count, lacks_normals: false };
        writer.for_each_plane(|plane| plane.resize(plane.len() + count + MOST_LANES, 0.0));
        writer
    }

    fn for_each_plane(&mut self, mut action: impl FnMut(&mut Vec<f32>)) {
        self.out.position.iter_mut().for_each(&mut action);
        if self.wanted.normals {
            self.out.normal.iter_mut().for_each(&mut action);
        }
        if self.wanted.tangents {
            self.out.u_tangent.iter_mut().chain(&mut self.out.v_tangent).for_each(&mut action);
        }
    }

    pub fn needs_slopes(&self) -> bool {
        self.wanted.normals || self.wanted.tangents
    }

    /// Writes a vector of vertices from `index` on, of which only the first need exist.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, index: usize, jet: &Jet<S>) {
        let from_end = self.count + MOST_LANES - index;
        let [x, y, z] = jet.position;
        store::<S>(
            &mut self.out.position,
            from_end,
            snap::<S>(jet.position, x.abs().max(y.abs()).max(z.abs())),
        );
        if self.wanted.normals {
            let (zero, one) = (S::f64s::splat(x.token(), 0.0), S::f64s::splat(x.token(), 1.0));
            let normal = cross::<S>(jet.u_tangent, jet.v_tangent);
            let square = length_squared::<S>(normal);
            let longer = length_squared::<S>(jet.u_tangent).max(length_squared::<S>(jet.v_tangent));
            let sound = square.simd_gt(longer * longer * DEGENERATE);
            self.lacks_normals |= sound.any_false();
            let scale = one / square.sqrt();
            let mut unit = [zero; 3];
            for axis in 0..3 {
                unit[axis] = sound.select(normal[axis] * scale, zero);
            }
            store::<S>(&mut self.out.normal, from_end, snap::<S>(unit, one));
        }
        if self.wanted.tangents {
            store::<S>(&mut self.out.u_tangent, from_end, jet.u_tangent);
            store::<S>(&mut self.out.v_tangent, from_end, jet.v_tangent);
        }
    }

    /// Drops the spare lanes, and asks `limit_normal` for the normal of each vertex that has none.
    pub fn finish(mut self, limit_normal: impl Fn(usize) -> DVec3) {
        self.for_each_plane(|plane| plane.truncate(plane.len() - MOST_LANES));
        if !self.lacks_normals {
            return;
        }
        let [xs, ys, zs] = self.out.normal.each_mut().map(|plane| {
            let first = plane.len() - self.count;
            &mut plane[first..]
        });
        for (index, ((x, y), z)) in xs.iter_mut().zip(ys).zip(zs).enumerate() {
            if [*x, *y, *z] == [0.0; 3] {
                [*x, *y, *z] = ((limit_normal(index) + SNAP) - SNAP).as_vec3().to_array();
            }
        }
    }
}

#[inline(always)]
fn store<S: Simd>(planes: &mut [Vec<f32>; 3], from_end: usize, values: Triple<S>) {
    for axis in 0..3 {
        let first = planes[axis].len() - from_end;
        let rounded = values[axis].narrow(values[axis]);
        planes[axis][first..][..S::f64s::LEN].copy_from_slice(&rounded.as_slice()[..S::f64s::LEN]);
    }
}
