//! The top level: a structure over anything that has bounds.

use std::ops::ControlFlow;

use fearless_simd::Simd;
use tomales_math::Bounds;

use crate::bvh::{BeamWalk, Bvh, Slots, Walk, members};
use crate::cells::Cells;
use crate::ray::{Extent, Item, Slabs};
use crate::{Build, Counts, Ray};

pub struct Boxes {
    /// Empty when there are cells.
    bvh: Bvh,
    cells: Option<Box<Cells>>,
    size: f32,
}

impl Boxes {
    /// Empty and non-finite bounds are left out.
    pub fn new(bounds: &[Bounds], build: Build) -> Self {
        assert!(bounds.len() < 1 << 31, "too many boxes in one structure");
        let mut items = Vec::with_capacity(bounds.len());
        items
            .extend(bounds.iter().enumerate().filter_map(|(index, &bounds)| Item::new(index, bounds.into())));
        let size = Extent::of(&items).size().max_element();
        let cells = Cells::new(&items, build.kind).map(Box::new);
        Self {
            bvh: Bvh::of_items(if cells.is_some() { Vec::new() } else { items }, build.parallel),
            cells,
            size,
        }
    }

    /// The longest side of the box around them all.
    #[inline]
    pub fn size(&self) -> f32 {
        self.size
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.bvh.bytes() + self.cells.as_ref().map_or(0, |cells| cells.bytes())
    }

    /// Visits the index of each box that the ray meets, once, and roughly from near to far.
    /// `visit` may shorten `ray.far`, and must leave the rest of the ray as it was.
    #[inline(always)]
    pub fn traverse<S: Simd>(
        &self,
        simd: S,
        ray: &mut Ray,
        counts: &mut Counts,
        mut visit: impl FnMut(u32, &mut Ray, &mut Counts) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(slabs) = Slabs::new(ray) else { return ControlFlow::Continue(()) };
        let mut slots = Slots::new();
        let mut walk = Walk::new(simd, &self.bvh, slabs, ray.near, &mut slots);
        let mut cells = self.cells.as_ref().and_then(|cells| cells.walk(*ray));
        // One loop for both, so that `visit` has one call, and is inlined.
        loop {
            let next = match &mut cells {
                None => walk.next::<true>(ray.far, &mut counts.nodes),
                Some(cells) => {
                    let next = cells.next(ray.far);
                    counts.nodes += std::mem::take(&mut cells.nodes);
                    next
                }
            };
            let Some(index) = next else { return ControlFlow::Continue(()) };
            counts.primitives += 1;
            visit(index, ray, counts)?;
        }
    }

    /// [`Self::traverse`] for the `live` ones of up to [`BEAM`](crate::BEAM) rays, which is quicker
    /// if they are coherent. `visit` gets a box with rays that meet it, each ray at most once a box.
    /// It gives back those that it stops, and so does this.
    #[inline(always)]
    pub fn traverse_beam<S: Simd>(
        &self,
        simd: S,
        rays: &mut [Ray],
        live: u64,
        counts: &mut Counts,
        mut visit: impl FnMut(u32, &mut [Ray], u64, &mut Counts) -> u64,
    ) -> u64 {
        let mut walk = BeamWalk::new(simd, &self.bvh);
        for index in members(live) {
            walk.add(index, &rays[index]);
        }
        let mut cells = self.cells.as_ref().map(|cells| cells.walk_each(live));
        let mut stopped = 0;
        loop {
            let next = match &mut cells {
                None => walk.next(!stopped, &mut counts.nodes),
                Some(cells) => cells.next(rays, !stopped, &mut counts.nodes),
            };
            let Some((index, meeting)) = next else { return stopped };
            counts.primitives += u64::from(meeting.count_ones());
            stopped |= visit(index, rays, meeting, counts) & meeting;
            for index in members(meeting) {
                walk.shorten(index, rays[index].far);
            }
        }
    }
}
