//! One thread's means of casting rays.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use fearless_simd::{Level, dispatch};
use tomales_accel::{BEAM, Counts, Ray};
use tomales_geometry::dice::Scratch;
use tomales_hider::Subject;
use tomales_shading::Workspace;

use crate::beam::{self, Beam};
use crate::search::{Goal, Trail};
use crate::{Arrival, Hit, Query, Tally, World};

/// Shaders that it runs may cast rays through it in turn.
pub struct Caster<'w> {
    pub world: &'w World<'w>,
    level: Level,
    /// One set for each depth of ray that has been reached.
    idle: RefCell<Vec<Tools>>,
    /// Of the objects that were shaded last.
    pub(crate) subjects: RefCell<Vec<Option<KeptSubject>>>,
}

/// By the address of its object and what it was made for.
type KeptSubject = (usize, Rc<Subject>);

/// Told the index of a query, the hit that ended its search, and those that did not.
type Done<'a, 'w> = &'a mut dyn FnMut(usize, Option<Hit<'w>>, &[Hit<'w>]);

#[derive(Default)]
pub(crate) struct Tools {
    pub workspace: Workspace,
    pub dicing: Scratch,
    pub tally: Tally,
    /// To the inner nodes of tessellations.
    pub visits: u64,
}

impl<'w> Caster<'w> {
    pub fn new(world: &'w World<'w>) -> Self {
        Self { world, level: Level::new(), idle: RefCell::default(), subjects: RefCell::default() }
    }

    pub fn tally(&self) -> Tally {
        let mut sum = Tally::default();
        self.idle.borrow().iter().for_each(|tools| sum.add(&tools.tally));
        sum
    }

    pub(crate) fn with_tools<T>(&self, work: impl FnOnce(&mut Tools) -> T) -> T {
        let mut tools = self.idle.borrow_mut().pop().unwrap_or_default();
        let result = work(&mut tools);
        self.idle.borrow_mut().push(tools);
        result
    }

    /// Runs a search for each of `rays`, which are indices of `queries` with the hit to go on from, if any.
    pub(crate) fn search(
        &self,
        queries: &[Query],
        rays: &mut dyn Iterator<Item = (usize, Option<&Hit<'w>>)>,
        (goal, subset): (Goal, &str),
        done: Done<'_, 'w>,
    ) {
        let (world, start) = (self.world, Instant::now());
        self.with_tools(|tools| {
            let mut counts = Counts::default();
            let room = queries.len().min(BEAM);
            let mut beam = Beam { world, tools, queries, subset, goal, trails: Vec::new() };
            beam.trails.resize_with(room, Trail::default);
            let mut lines = Vec::with_capacity(room);
            loop {
                lines.clear();
                for (trail, (index, after)) in beam.trails.iter_mut().zip(&mut *rays) {
                    let Query { ray, kind, .. } = queries[index];
                    // Another surface may lie at the very distance of the last.
                    lines.push(Ray { near: after.map_or(ray.near, |hit| hit.t.next_down()), ..ray });
                    (trail.query, trail.after) = (index, after.map(Hit::order));
                    beam.tools.tally.rays[kind as usize] += 1;
                }
                if lines.is_empty() {
                    break;
                }
                dispatch!(self.level, simd => beam::trace(simd, &mut beam, &mut lines, &mut counts));
                for Trail { query, found, passed, .. } in &mut beam.trails[..lines.len()] {
                    // The order in which they were met depends on the other rays.
                    passed.sort_by(|a, b| a.t.total_cmp(&b.t).then(a.order().1.cmp(&b.order().1)));
                    done(*query, found.take(), passed);
                    passed.clear();
                }
            }
            tools.tally.counts += counts;
            tools.tally.searching += start.elapsed();
        });
    }

    pub(crate) fn search_all(&self, queries: &[Query], how: (Goal, &str), done: Done<'_, 'w>) {
        self.search(queries, &mut (0..queries.len()).map(|index| (index, None)), how, done);
    }

    /// Appends the nearest hit of each query that has one, in order. `subset` holds rays to groups of objects.
    pub fn nearest(&self, queries: &[Query], subset: &str, arrivals: &mut Vec<Arrival<'w>>) {
        self.search_all(queries, (Goal::Nearest, subset), &mut |ray, hit, _| {
            arrivals.extend(hit.map(|hit| Arrival { ray: ray as u32, hit }))
        });
    }

    /// Tells `blocked` the index of each query that hits anything, with some hit of it.
    pub fn occluded(&self, queries: &[Query], subset: &str, mut blocked: impl FnMut(usize, Hit<'w>)) {
        self.search_all(queries, (Goal::Any, subset), &mut |ray, hit, _| {
            hit.into_iter().for_each(|hit| blocked(ray, hit))
        });
    }
}
