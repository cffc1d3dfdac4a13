//! Up to 64 rays through the world's top group together. Each finds what it would find alone.

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use tomales_accel::{Counts, Ray, are_coherent, members};

use crate::caster::Tools;
use crate::query::Query;
use crate::search::{self, Goal, Search, Trail};
use crate::world::World;

/// Fewer rays than this go through the boxes one at a time.
const LEAST_RAYS: u32 = 16;

pub struct Beam<'w, 'a> {
    pub world: &'w World<'w>,
    pub tools: &'a mut Tools,
    pub queries: &'a [Query],
    pub subset: &'a str,
    pub goal: Goal,
    /// One for each ray.
    pub trails: Vec<Trail<'w>>,
}

impl<'w> Beam<'w, '_> {
    #[inline(always)]
    fn search(&mut self, ray: usize) -> Search<'w, '_> {
        let Self { world, subset, goal, .. } = *self;
        let trail = &mut self.trails[ray];
        Search { world, tools: self.tools, query: &self.queries[trail.query], subset, goal, trail }
    }
}

#[simd]
pub fn trace<S: Simd>(simd: S, beam: &mut Beam, rays: &mut [Ray], counts: &mut Counts) {
    let (objects, group) = (&beam.world.frame.scene.objects[..], beam.world.root());
    let mut live = u64::MAX >> (64 - rays.len());
    if let Some(pool) = &group.pool {
        live &= !pool.polygons.triangles.intersect_beam(
            simd,
            rays,
            live,
            counts,
            #[inline(always)]
            |ray, crossing| beam.search(ray).judge_pooled((objects, group), pool, crossing),
        );
    }
    let Some(boxes) = &group.boxes else { return };
    if live.count_ones() >= LEAST_RAYS && are_coherent(rays, live, boxes.size()) {
        boxes.traverse_beam(simd, rays, live, counts, |index, rays, meeting, counts| {
            let mut stopped = 0;
            for ray in members(meeting) {
                let flow = search::part(
                    simd,
                    &mut beam.search(ray),
                    (objects, group),
                    index,
                    &mut rays[ray],
                    counts,
                );
                stopped |= u64::from(flow.is_break()) << ray;
            }
            stopped
        });
    } else {
        for ray in members(live) {
            let search = &mut beam.search(ray);
            let _ = boxes.traverse(simd, &mut rays[ray], counts, |index, ray, counts| {
                search::part(simd, search, (objects, group), index, ray, counts)
            });
        }
    }
}
