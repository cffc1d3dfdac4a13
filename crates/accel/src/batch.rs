//! Many rays through one hierarchy of triangles: as a beam if they are coherent, or else interleaved.
//!
//! Each stage of the leaf test is a loop over rays with no branch that is hard to foresee, so the
//! processor overlaps the rays' long chains of arithmetic.

use fearless_simd::prelude::*;

use crate::bvh::{BeamWalk, Bvh, Floats, Stacks, StreamWalk, members, prefetch};
use crate::quads::{Quads, beyond, nearest};
use crate::ray::Extent;
use crate::sheaf::{Crossings, Sheaf};
use crate::triangles::offer;
use crate::watertight::Shear;
use crate::{BEAM, Counts, Crossing, Ray, Verdict};

/// Fewer rays than this are quicker one at a time.
const LEAST_RAYS: u32 = 8;

/// With this many rays for each triangle that a beam may cross, it pays to put the rays in lanes.
const RAYS_A_TRIANGLE: u32 = 4;

/// Whether the `live` rays stay close together on their way through something of this size, so that
/// they are best traced as a beam.
#[inline]
pub fn are_coherent(rays: &[Ray], live: u64, size: f32) -> bool {
    let (mut origins, mut directions) = (Extent::EMPTY, Extent::EMPTY);
    for index in members(live) {
        origins = origins.union(Extent::point(rays[index].origin));
        directions = directions.union(Extent::point(rays[index].direction));
    }
    directions.size().max_element() <= 0.25 * directions.centre().abs().max_element()
        && origins.size().max_element() <= 0.1 * size
}

pub(crate) struct Hierarchy {
    pub bvh: Bvh,
    pub leaves: Vec<Quads>,
}

impl Hierarchy {
    /// Gives the rays that were stopped, or `None`, having done nothing, if they should go one at a time.
    #[inline(always)]
    pub fn intersect<S: Simd>(
        &self,
        simd: S,
        (rays, live): (&mut [Ray], u64),
        size: f32,
        counts: &mut Counts,
        judge: &mut impl FnMut(usize, Crossing) -> Verdict,
    ) -> Option<u64> {
        if live.count_ones() < LEAST_RAYS || !self.bvh.has_nodes() {
            None
        } else if are_coherent(rays, live, size) {
            Some(self.beam(simd, rays, live, counts, judge))
        } else if self.bvh.suits_streams() {
            Some(self.stream(simd, rays, live, counts, judge))
        } else {
            None
        }
    }

    // These two are never inlined, so that callers who recurse do not carry their large frames.
    #[inline(never)]
    fn beam<S: Simd>(
        &self,
        simd: S,
        rays: &mut [Ray],
        live: u64,
        counts: &mut Counts,
        judge: &mut impl FnMut(usize, Crossing) -> Verdict,
    ) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut walk, mut batch) = (BeamWalk::new(simd, &self.bvh), Batch::new(simd));
                for index in members(live) {
                    walk.add(index, &rays[index]);
                    batch.shears[index] = Shear::new(&rays[index]);
                }
                let (sheaf, mut crossings) =
                    (Sheaf::new(&batch.shears, walk.rays()), Crossings([[0.0; BEAM]; 3]));
                while let Some((leaf, mut meeting)) = walk.next(!batch.stopped, &mut counts.nodes) {
                    let (quads, together) = (&self.leaves[leaf as usize], meeting & sheaf.rays);
                    if together.count_ones() >= LEAST_RAYS
                        && let pierced = quads.pierce(simd, &sheaf.middle)
                        && let mut slots = pierced.near_misses(sheaf.stray)
                        && slots.count_ones() * RAYS_A_TRIANGLE <= together.count_ones()
                    {
                        let least = pierced.within(&sheaf.middle, &rays[0]).1;
                        while slots != 0 {
                            let (slot, testing) = (nearest(slots, least), together & !batch.stopped);
                            slots ^= 1 << slot;
                            counts.primitives += u64::from(testing.count_ones());
                            let (triangle, corners) =
                                (quads.triangle(slot), quads.corners(sheaf.middle.axes, slot));
                            let (mut inside, unclear) =
                                sheaf.weigh(simd, corners, testing, walk.spans(), &mut crossings);
                            for index in members(unclear) {
                                inside |=
                                    u64::from(quads.cross(&batch.shears[index], slot).is_some()) << index;
                            }
                            let Crossings([t, u, v]) = &crossings;
                            for index in members(inside) {
                                batch.offer(
                                    rays,
                                    index,
                                    Crossing { triangle, t: t[index], u: u[index], v: v[index] },
                                    judge,
                                );
                                walk.shorten(index, rays[index].far);
                            }
                        }
                        meeting ^= together;
                    }
                    counts.primitives += batch.test(rays, meeting, |_| quads, judge);
                    for index in members(meeting) {
                        walk.shorten(index, rays[index].far);
                    }
                }
                batch.stopped
            },
        )
    }

    #[inline(never)]
    fn stream<S: Simd>(
        &self,
        simd: S,
        rays: &mut [Ray],
        live: u64,
        counts: &mut Counts,
        judge: &mut impl FnMut(usize, Crossing) -> Verdict,
    ) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut stacks = Stacks::new();
                let (mut walk, mut batch) = (StreamWalk::new(simd, &self.bvh, &mut stacks), Batch::new(simd));
                for index in members(live) {
                    walk.add(index, &rays[index]);
                    batch.shears[index] = Shear::new(&rays[index]);
                }
                while let Some((at_nodes, at_leaves)) = walk.advance(rays, !batch.stopped) {
                    for index in members(at_leaves) {
                        prefetch(&self.leaves[walk.leaf(index)]);
                    }
                    for index in members(at_nodes) {
                        walk.open(index, &rays[index]);
                    }
                    counts.nodes += u64::from(at_nodes.count_ones());
                    counts.primitives +=
                        batch.test(rays, at_leaves, |ray| &self.leaves[walk.leaf(ray)], judge);
                }
                batch.stopped
            },
        )
    }
}

/// The state of each ray's leaf tests.
struct Batch<S: Simd> {
    simd: S,
    shears: [Shear; BEAM],
    /// The triangle at which each ray now ends.
    accepted: [u32; BEAM],
    /// The slots of its leaf that it may yet cross, the least distance to each, and the one to test next.
    slots: [u32; BEAM],
    least: [[Floats<S>; 2]; BEAM],
    next: [u8; BEAM],
    stopped: u64,
}

impl<S: Simd> Batch<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            simd,
            shears: [Shear::default(); BEAM],
            accepted: [u32::MAX; BEAM],
            slots: [0; BEAM],
            least: [[Floats::splat(simd, 0.0); 2]; BEAM],
            next: [0; BEAM],
            stopped: 0,
        }
    }

    #[inline(always)]
    fn offer(
        &mut self,
        rays: &mut [Ray],
        index: usize,
        found: Crossing,
        judge: &mut impl FnMut(usize, Crossing) -> Verdict,
    ) {
        let flow =
            offer(&mut rays[index], &mut self.accepted[index], found, &mut |found| judge(index, found));
        self.stopped |= u64::from(flow.is_break()) << index;
    }

    /// Tests each ray that has `arrived` against its leaf, and gives the number of triangles tested.
    #[inline(always)]
    fn test<'a>(
        &mut self,
        rays: &mut [Ray],
        arrived: u64,
        leaf: impl Fn(usize) -> &'a Quads,
        judge: &mut impl FnMut(usize, Crossing) -> Verdict,
    ) -> u64 {
        let (mut crossing, mut tested) = (0, 0);
        for index in members(arrived) {
            let (quads, shear) = (leaf(index), &self.shears[index]);
            (self.slots[index], self.least[index]) =
                quads.pierce(self.simd, shear).within(shear, &rays[index]);
            crossing |= u64::from(self.slots[index] != 0) << index;
            tested += quads.len();
        }
        // The nearest first, so that the rest can mostly be dropped untested.
        while crossing != 0 {
            for index in members(crossing) {
                self.next[index] = nearest(self.slots[index], self.least[index]) as u8;
            }
            for index in members(crossing) {
                if let Some(found) = leaf(index).cross(&self.shears[index], self.next[index].into()) {
                    self.offer(rays, index, found, judge);
                }
            }
            for index in members(crossing) {
                self.slots[index] &= !(beyond(self.least[index], rays[index].far) | 1 << self.next[index]);
                crossing ^= u64::from(self.slots[index] == 0) << index;
            }
            crossing &= !self.stopped;
        }
        tested
    }
}
