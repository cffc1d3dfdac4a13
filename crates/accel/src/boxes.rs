//! The top level: a structure over anything that has bounds.

use std::ops::ControlFlow;

use fearless_simd::Simd;
use tomales_math::Bounds;

use crate::bvh::{Bvh, Slots, Walk};
use crate::cells::Cells;
use crate::ray::{Item, Slabs, Span};
use crate::{Build, Counts, Ray};

pub struct Boxes {
    /// Empty when there are cells.
    bvh: Bvh,
    cells: Option<Box<Cells>>,
}

impl Boxes {
    /// Empty and non-finite bounds are left out.
    pub fn new(bounds: &[Bounds], build: Build) -> Self {
        assert!(bounds.len() < 1 << 31, "too many boxes in one structure");
        let mut items = Vec::with_capacity(bounds.len());
        items
            .extend(bounds.iter().enumerate().filter_map(|(index, &bounds)| Item::new(index, bounds.into())));
        let cells = Cells::new(&items, build.kind).map(Box::new);
        Self { bvh: Bvh::of_items(if cells.is_some() { Vec::new() } else { items }, build.parallel), cells }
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
        let span = Span { near: ray.near, far: ray.far };
        let mut cells = self.cells.as_ref().and_then(|cells| cells.walk(slabs, span));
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
}
