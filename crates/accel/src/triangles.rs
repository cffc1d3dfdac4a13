//! The bottom level: a structure over triangles, which keeps its own copy of their corners.

use std::ops::ControlFlow;

use fearless_simd::Simd;
use glam::Vec3;
use rayon::prelude::*;
use tomales_math::Bounds;

use crate::bvh::{Bvh, Slots, Walk};
use crate::cells::Cells;
use crate::quads::{Mesh, Quads, extent_of};
use crate::ray::{Item, Slabs, Span};
use crate::watertight::{Shear, cross};
use crate::{Build, Counts, Kind, Ray};

/// Where a ray crosses a triangle. `u` and `v` weigh corners 1 and 2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    pub triangle: u32,
    pub t: f32,
    pub u: f32,
    pub v: f32,
}

/// What to do about a crossing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Go on as if it were not there.
    Ignore,
    /// End the ray here, and look for nearer crossings.
    Accept,
    /// End the ray here, and look no further.
    Stop,
}

pub struct Triangles {
    bounds: Bounds,
    structure: Structure,
}

enum Structure {
    Hierarchy { bvh: Bvh, leaves: Vec<Quads> },
    Cells { cells: Box<Cells>, corners: Vec<[Vec3; 3]> },
}

impl Triangles {
    /// Triangles with a missing or non-finite corner are left out. Two in a row that share an edge
    /// are stored as one quad, in two thirds of the memory.
    pub fn new(positions: &[Vec3], indices: &[[u32; 3]], build: Build) -> Self {
        let mesh = Mesh { positions, indices };
        let (mut quads, extent) = mesh.quads();
        let structure = Structure::cells(mesh, build.kind).unwrap_or_else(|| {
            let (bvh, groups) = Bvh::of_groups(&mut quads, build.parallel);
            let leaf = |group: &std::ops::Range<usize>| Quads::new(mesh, &quads[group.clone()]);
            let leaves = match build.parallel {
                true => groups.par_iter().with_min_len(256).map(leaf).collect(),
                false => groups.iter().map(leaf).collect(),
            };
            Structure::Hierarchy { bvh, leaves }
        });
        Self { bounds: extent.into(), structure }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.structure {
                Structure::Hierarchy { bvh, leaves } => bvh.bytes() + size_of_val(&leaves[..]),
                Structure::Cells { cells, corners } => cells.bytes() + size_of_val(&corners[..]),
            }
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Offers each crossing to `judge` at most once, roughly from near to far. The last one accepted
    /// is the nearest, and of equally near ones the lowest triangle. Breaks on [`Verdict::Stop`].
    #[inline(always)]
    pub fn intersect<S: Simd>(
        &self,
        simd: S,
        ray: &mut Ray,
        counts: &mut Counts,
        judge: impl FnMut(Crossing) -> Verdict,
    ) -> ControlFlow<()> {
        self.search::<S, true>(simd, ray, counts, judge)
    }

    /// [`Self::intersect`] in any order, which is quicker when any crossing will do.
    #[inline(always)]
    pub fn occluded<S: Simd>(
        &self,
        simd: S,
        ray: &mut Ray,
        counts: &mut Counts,
        judge: impl FnMut(Crossing) -> Verdict,
    ) -> ControlFlow<()> {
        self.search::<S, false>(simd, ray, counts, judge)
    }

    #[inline(always)]
    fn search<S: Simd, const ORDERED: bool>(
        &self,
        simd: S,
        ray: &mut Ray,
        counts: &mut Counts,
        mut judge: impl FnMut(Crossing) -> Verdict,
    ) -> ControlFlow<()> {
        let Some(slabs) = Slabs::new(ray) else { return ControlFlow::Continue(()) };
        let shear = Shear::new(ray);
        let mut accepted = u32::MAX;
        match &self.structure {
            Structure::Hierarchy { bvh, leaves } => {
                let mut slots = Slots::new();
                let mut walk = Walk::new(simd, bvh, slabs, ray.near, &mut slots);
                while let Some(leaf) = walk.next::<ORDERED>(ray.far, &mut counts.nodes) {
                    let quads = &leaves[leaf as usize];
                    counts.primitives += quads.len();
                    let mut candidates = quads.candidates(simd, &shear);
                    while candidates != 0 {
                        let slot = candidates.trailing_zeros() as usize;
                        candidates &= candidates - 1;
                        let corners = [
                            quads.corner(&shear, slot, 0),
                            quads.corner(&shear, slot, 1),
                            quads.corner(&shear, slot, 2),
                        ];
                        offer(ray, &mut accepted, quads.triangle(slot), corners, &mut judge)?;
                    }
                }
            }
            Structure::Cells { cells, corners } => {
                let span = Span { near: ray.near, far: ray.far };
                let Some(mut walk) = cells.walk(slabs, span) else { return ControlFlow::Continue(()) };
                loop {
                    let next = walk.next(ray.far);
                    counts.nodes += std::mem::take(&mut walk.nodes);
                    let Some(triangle) = next else { break };
                    counts.primitives += 1;
                    let [a, b, c] = corners[triangle as usize];
                    let corners = [shear.point(a.into()), shear.point(b.into()), shear.point(c.into())];
                    offer(ray, &mut accepted, triangle, corners, &mut judge)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

impl Structure {
    fn cells(mesh: Mesh, kind: Kind) -> Option<Self> {
        if kind == Kind::Bvh {
            return None;
        }
        let all = 0..mesh.indices.len();
        let items: Vec<_> = all.clone().filter_map(|i| Item::new(i, extent_of(mesh.corners(i)?))).collect();
        let corners = all.map(|i| mesh.corners(i).unwrap_or_default().map(Vec3::from)).collect();
        Some(Self::Cells { cells: Box::new(Cells::new(&items, kind)?), corners })
    }
}

/// Tests a triangle whose corners are in the ray's space, and acts on the verdict.
/// `accepted` is the triangle at which the ray now ends.
#[inline(always)]
fn offer(
    ray: &mut Ray,
    accepted: &mut u32,
    triangle: u32,
    [a, b, c]: [Vec3; 3],
    judge: &mut impl FnMut(Crossing) -> Verdict,
) -> ControlFlow<()> {
    let Some((t, u, v)) = cross(ray, a, b, c) else { return ControlFlow::Continue(()) };
    if (t == ray.far) & (triangle > *accepted) {
        return ControlFlow::Continue(());
    }
    let verdict = judge(Crossing { triangle, t, u, v });
    if verdict != Verdict::Ignore {
        (ray.far, *accepted) = (t, triangle);
    }
    if verdict == Verdict::Stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
