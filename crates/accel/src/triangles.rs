//! The bottom level: a structure over triangles, which keeps its own copy of their corners.

use std::ops::ControlFlow;

use fearless_simd::Simd;
use glam::Vec3;
use rayon::prelude::*;
use tomales_math::Bounds;

use crate::batch::Hierarchy;
use crate::bvh::{Bvh, Slots, Walk, members};
use crate::cells::Cells;
use crate::quads::{Mesh, Quads, extent_of};
use crate::ray::{Item, Slabs};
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
    Hierarchy(Hierarchy),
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
            Structure::Hierarchy(Hierarchy { bvh, leaves })
        });
        Self { bounds: extent.into(), structure }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.structure {
                Structure::Hierarchy(Hierarchy { bvh, leaves }) => bvh.bytes() + size_of_val(&leaves[..]),
                Structure::Cells { cells, corners } => cells.bytes() + size_of_val(&corners[..]),
            }
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// None but in a hierarchy.
    #[inline]
    pub(crate) fn leaves(&self) -> &[Quads] {
        match &self.structure {
            Structure::Hierarchy(hierarchy) => &hierarchy.leaves,
            Structure::Cells { .. } => &[],
        }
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

    /// [`Self::intersect`] for the `live` ones of up to [`BEAM`](crate::BEAM) rays, with the same
    /// results. Coherent rays go as a beam and others interleaved, and both are quicker than one at a
    /// time. `judge` is told which ray crosses. Gives the rays that it stopped.
    #[inline(always)]
    pub fn intersect_beam<S: Simd>(
        &self,
        simd: S,
        rays: &mut [Ray],
        live: u64,
        counts: &mut Counts,
        mut judge: impl FnMut(usize, Crossing) -> Verdict,
    ) -> u64 {
        let size = self.bounds.size().max_element();
        if let Structure::Hierarchy(hierarchy) = &self.structure
            && let Some(stopped) = hierarchy.intersect(simd, (rays, live), size, counts, &mut judge)
        {
            return stopped;
        }
        let mut stopped = 0;
        for index in members(live) {
            let flow = self.intersect(simd, &mut rays[index], counts, |found| judge(index, found));
            stopped |= u64::from(flow.is_break()) << index;
        }
        stopped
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
            Structure::Hierarchy(Hierarchy { bvh, leaves }) => {
                let mut slots = Slots::new();
                let mut walk = Walk::new(simd, bvh, slabs, ray.near, &mut slots);
                while let Some(leaf) = walk.next::<ORDERED>(ray.far, &mut counts.nodes) {
                    let quads = &leaves[leaf as usize];
                    counts.primitives += quads.len();
                    // The second filter pays where most triangles on the line are outside the span.
                    match ORDERED {
                        true => offer_leaf::<S, false>(simd, quads, ray, &shear, &mut accepted, &mut judge)?,
                        false => offer_leaf::<S, true>(simd, quads, ray, &shear, &mut accepted, &mut judge)?,
                    }
                }
            }
            Structure::Cells { cells, corners } => {
                let Some(mut walk) = cells.walk(*ray) else { return ControlFlow::Continue(()) };
                loop {
                    let next = walk.next(ray.far);
                    counts.nodes += std::mem::take(&mut walk.nodes);
                    let Some(triangle) = next else { break };
                    counts.primitives += 1;
                    let [a, b, c] = corners[triangle as usize];
                    let corners = [shear.point(a.into()), shear.point(b.into()), shear.point(c.into())];
                    if let Some((t, u, v)) = cross(corners) {
                        offer(ray, &mut accepted, Crossing { triangle, t, u, v }, &mut judge)?;
                    }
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

#[inline(always)]
pub(crate) fn offer_leaf<S: Simd, const FILTERED: bool>(
    simd: S,
    quads: &Quads,
    ray: &mut Ray,
    shear: &Shear,
    accepted: &mut u32,
    judge: &mut impl FnMut(Crossing) -> Verdict,
) -> ControlFlow<()> {
    let pierced = quads.pierce(simd, shear);
    let slots = if FILTERED && pierced.slots != 0 { pierced.within(shear, ray).0 } else { pierced.slots };
    for slot in members(slots.into()) {
        if let Some(crossing) = quads.cross(shear, slot) {
            offer(ray, accepted, crossing, judge)?;
        }
    }
    ControlFlow::Continue(())
}

/// Has a crossing of the ray's line judged if it is within the span, and acts on the verdict.
/// `accepted` is the triangle at which the ray now ends.
#[inline(always)]
pub(crate) fn offer(
    ray: &mut Ray,
    accepted: &mut u32,
    crossing: Crossing,
    judge: &mut impl FnMut(Crossing) -> Verdict,
) -> ControlFlow<()> {
    let Crossing { triangle, t, .. } = crossing;
    if !(ray.near < t && (t < ray.far || (t == ray.far && triangle < *accepted))) {
        return ControlFlow::Continue(());
    }
    let verdict = judge(crossing);
    if verdict != Verdict::Ignore {
        (ray.far, *accepted) = (t, triangle);
    }
    if verdict == Verdict::Stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
