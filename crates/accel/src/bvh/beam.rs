//! A beam's walk through a hierarchy, after Wald, Boulos and Shirley, "Ray Tracing Deformable Scenes
//! using Dynamic Bounding Volume Hierarchies" (2007).
//!
//! One test of the beam's frustum culls a node's children for all of its rays. A child that passes
//! is then tested against the rays themselves, one in each lane, so each ray reaches just the leaves
//! that it would reach alone. Rays that head into different octants are walked in turn.

use fearless_simd::prelude::*;
use glam::Vec3A;
use smallvec::SmallVec;

use super::{Bvh, Floats, LEAF, Node, WIDTH};
use crate::ray::{Extent, SLACK, Slabs};
use crate::{BEAM, Ray};

/// The set bits of a mask of rays, lowest first.
#[inline(always)]
pub fn members(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then_some(mask.trailing_zeros() as usize % BEAM);
        mask &= mask.wrapping_sub(1);
        index
    })
}

/// A child, and the rays that met its parent.
struct Pending<'a> {
    parent: &'a Node,
    lane: usize,
    near: f32,
    rays: u64,
}

/// [`Slabs`] and spans, with a ray in each lane.
#[repr(align(64))]
struct Lanes {
    inverse: [[f32; BEAM]; 3],
    enter: [[f32; BEAM]; 3],
    leave: [[f32; BEAM]; 3],
    near: [f32; BEAM],
    far: [f32; BEAM],
}

/// The ranges of the origins and of the directions' reciprocals, for rays into one octant.
#[derive(Clone, Copy)]
struct Frustum {
    origins: Extent,
    inverses: Extent,
    rays: u64,
}

pub(crate) struct BeamWalk<'a, S: Simd> {
    simd: S,
    bvh: &'a Bvh,
    lanes: Lanes,
    frusta: [Frustum; 8],
    /// The octant being walked. It counts down.
    octant: usize,
    stack: SmallVec<[Pending<'a>; 64]>,
}

impl<'a, S: Simd> BeamWalk<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, bvh: &'a Bvh) -> Self {
        let (row, rows) = ([0.0; BEAM], [[0.0; BEAM]; 3]);
        Self {
            simd,
            bvh,
            lanes: Lanes { inverse: rows, enter: rows, leave: rows, near: row, far: row },
            frusta: [Frustum { origins: Extent::EMPTY, inverses: Extent::EMPTY, rays: 0 }; 8],
            octant: 8,
            stack: SmallVec::new(),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, index: usize, ray: &Ray) {
        let Some(slabs) = Slabs::new(ray) else { return };
        for axis in 0..3 {
            self.lanes.inverse[axis][index] = slabs.inverse[axis];
            self.lanes.enter[axis][index] = slabs.enter[axis];
            self.lanes.leave[axis][index] = slabs.leave[axis];
        }
        (self.lanes.near[index], self.lanes.far[index]) = (ray.near, ray.far);
        let frustum = &mut self.frusta[slabs.octant() % 8];
        frustum.origins = frustum.origins.union(Extent::point(ray.origin));
        frustum.inverses = frustum.inverses.union(Extent::point(slabs.inverse));
        frustum.rays |= 1 << index;
    }

    #[inline(always)]
    pub fn shorten(&mut self, index: usize, far: f32) {
        self.lanes.far[index] = far;
    }

    /// Those of the rays added that can meet anything.
    #[inline(always)]
    pub fn rays(&self) -> u64 {
        self.frusta.iter().fold(0, |all, frustum| all | frustum.rays)
    }

    /// The near and far end of each ray.
    #[inline(always)]
    pub fn spans(&self) -> [&[f32; BEAM]; 2] {
        [&self.lanes.near, &self.lanes.far]
    }

    /// The next leaf, and those of the `live` rays that meet its box.
    #[inline(always)]
    pub fn next(&mut self, live: u64, nodes: &mut u64) -> Option<(u32, u64)> {
        loop {
            let (child, rays) = match self.stack.pop() {
                Some(Pending { parent, lane, rays, .. }) => {
                    (parent.children[lane], self.meeting(parent, lane, rays & live))
                }
                None => {
                    self.octant = self.octant.checked_sub(1)?;
                    (self.bvh.root, self.frusta[self.octant].rays & live)
                }
            };
            if rays == 0 {
                continue;
            }
            if child & LEAF != 0 {
                return Some((child & !LEAF, rays));
            }
            *nodes += 1;
            self.open(&self.bvh.nodes[child as usize], rays);
        }
    }

    /// Stacks the children that the frustum touches, the nearest on top.
    #[inline(always)]
    fn open(&mut self, node: &'a Node, rays: u64) {
        let Frustum { origins, inverses, .. } = self.frusta[self.octant];
        let slack = Vec3A::splat(origins.min.abs().max(origins.max.abs()).max_element() * 2.0 * SLACK);
        let sides = [origins.max + slack, origins.min - slack];
        let mut enter = Floats::splat(self.simd, f32::NEG_INFINITY);
        let mut leave = Floats::splat(self.simd, f32::INFINITY);
        for (axis, planes) in node.planes.iter().enumerate() {
            let side = self.octant >> axis & 1;
            let first = Floats::load_array_ref(self.simd, &planes[side]) - sides[side][axis];
            let last = Floats::load_array_ref(self.simd, &planes[1 - side]) - sides[1 - side][axis];
            enter = enter.max((first * inverses.min[axis]).min(first * inverses.max[axis]));
            leave = leave.min((last * inverses.min[axis]).max(last * inverses.max[axis]));
        }
        let floor = self.stack.len();
        for lane in members(enter.simd_le(leave).to_bitmask()) {
            let near = enter.as_array()[lane % WIDTH];
            self.stack.push(Pending { parent: node, lane, near, rays });
            let stacked = &mut self.stack[floor..];
            let mut place = stacked.len() - 1;
            while place > 0 && stacked[place - 1].near < near {
                stacked.swap(place - 1, place);
                place -= 1;
            }
        }
    }

    /// Those of `rays` that meet a child's box.
    #[inline(always)]
    fn meeting(&self, node: &Node, lane: usize, rays: u64) -> u64 {
        let (simd, lanes, width) = (self.simd, &self.lanes, S::f32s::LEN);
        let mut planes = [[S::f32s::splat(simd, 0.0); 2]; 3];
        for (axis, [first, last]) in planes.iter_mut().enumerate() {
            let side = self.octant >> axis & 1;
            *first = S::f32s::splat(simd, node.planes[axis][side][lane % WIDTH]);
            *last = S::f32s::splat(simd, node.planes[axis][1 - side][lane % WIDTH]);
        }
        let mut met = 0;
        for vector in 0..BEAM / width {
            let part = vector * width..(vector + 1) * width;
            let mut enter = S::f32s::from_slice(simd, &lanes.near[part.clone()]);
            let mut leave = S::f32s::from_slice(simd, &lanes.far[part.clone()]);
            for (axis, [first, last]) in planes.iter().enumerate() {
                let inverse = S::f32s::from_slice(simd, &lanes.inverse[axis][part.clone()]);
                enter = enter
                    .max(first.mul_add(inverse, S::f32s::from_slice(simd, &lanes.enter[axis][part.clone()])));
                leave = leave
                    .min(last.mul_add(inverse, S::f32s::from_slice(simd, &lanes.leave[axis][part.clone()])));
            }
            met |= enter.simd_le(leave).to_bitmask() << part.start;
        }
        met & rays
    }
}
