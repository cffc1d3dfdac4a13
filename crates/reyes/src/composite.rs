//! Composite: collapses each sample's visible points, front to back, over its opaque hit.

use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};
use tomales_film::Crossing;
use tomales_hider::{Frame, Layers};
use tomales_scene::Inside;

use crate::lists::{ABREAST, Entry, Lists};
use crate::visible::{ALPHA, DEPTH, EXTRAS, VisiblePoints};

/// Past this many entries in one sample, comparing every pair is slower than a merge sort.
const MOST_TO_RANK: usize = 400;
/// Levels that are ranked in one pass over the others.
const RANKED_TOGETHER: usize = 4;

#[derive(Default)]
pub struct Compositor {
    /// Those of one stack, infinite where it has no entry.
    depths: Vec<[f32; ABREAST]>,
    /// The levels of each sample's entries, nearest first, and how many those are.
    order: Vec<[u32; ABREAST]>,
    counts: [u32; ABREAST],
    inside: Inside,
}

impl Compositor {
    /// Leaves each sample's result in the planes.
    pub fn composite(&mut self, points: &mut VisiblePoints, frame: &Frame) {
        if points.lists.is_used {
            dispatch!(Level::new(), simd => composite(simd, self, points, frame));
        }
        if frame.wants_depth {
            let depths = &mut points.planes[DEPTH * points.plane_size..][..points.plane_size];
            depths
                .iter_mut()
                .for_each(|depth| *depth = if *depth < frame.optics.far { *depth } else { f32::INFINITY });
        }
    }

    /// Paints the opaque boundaries of solids that are certain, so that they hide what is behind them.
    /// Every crossing nearer than `front` must have been listed. This changes only the time taken.
    pub fn settle(&mut self, points: &mut VisiblePoints, front: f32) {
        dispatch!(Level::new(), simd => settle(simd, self, points, front));
        points.lists.patience = points.lists.len().max(points.cells.width() * points.cells.height()) as isize;
    }

    /// Lists the surfaces that each sample of a row crosses, nearest first. This must come before compositing.
    pub fn list(&mut self, points: &VisiblePoints, row: usize, frame: &Frame, columns: &mut [Vec<Crossing>]) {
        for (cell, crossings) in (row * points.stride..).zip(columns) {
            let (stack, lane, limit) = (cell / ABREAST, cell % ABREAST, points.depths()[cell]);
            if lane == 0 {
                dispatch!(Level::new(), simd => self.sort(simd, &points.lists, stack));
            }
            self.keep_boundaries(&points.lists, cell, limit, 1);
            let shown = self.shown(&points.lists.stacks[stack], lane, limit);
            crossings.extend(
                shown.map(|(_, entry)| Crossing { depth: entry.depth(), opacity: entry.opacity().into() }),
            );
            crossings
                .extend((limit < frame.optics.far).then_some(Crossing { depth: limit, opacity: Vec3::ONE }));
        }
    }

    /// Sorts the samples of a stack by counting how many entries are in front of each, which has no
    /// branch to mispredict. Of two at one depth, the earlier is in front.
    #[inline(always)]
    fn sort<S: Simd>(&mut self, simd: S, lists: &Lists, stack: usize) {
        self.counts = lists.counts.as_chunks().0[stack];
        let counts = u32x8::load_array(simd, self.counts).bitcast::<i32x8<S>>();
        let levels = &lists.stacks[stack][..counts.reduce_max() as usize];
        self.depths.clear();
        for (level, entries) in levels.iter().enumerate() {
            let depths = f32x8::from_fn(simd, |lane| entries[lane].depth());
            let present = counts.simd_gt(level as i32);
            self.depths.push(present.select(depths, f32x8::splat(simd, f32::INFINITY)).to_array());
        }
        self.depths.resize(levels.len().next_multiple_of(RANKED_TOGETHER), [f32::INFINITY; ABREAST]);
        if self.order.len() <= levels.len() {
            self.order.resize(levels.len() + 1, [0; ABREAST]);
        }
        // Entries at one depth share a rank, which leaves the total short.
        let is_sorted = levels.len() <= MOST_TO_RANK
            && (self.rank(simd, levels.len(), counts) * 2 + counts).simd_eq(counts * counts).all_true();
        if !is_sorted {
            self.sort_one_by_one();
        }
    }

    /// Fills `order`, and returns the sum of each sample's ranks.
    #[inline(always)]
    fn rank<S: Simd>(&mut self, simd: S, levels: usize, counts: i32x8<S>) -> i32x8<S> {
        let (zero, order) = (i32x8::splat(simd, 0), &mut self.order[..]);
        let mut totals = zero;
        for (pass, own) in self.depths.as_chunks::<RANKED_TOGETHER>().0.iter().enumerate() {
            let mut ranks = [zero; RANKED_TOGETHER];
            for &other in &self.depths[..levels] {
                let other = f32x8::load_array(simd, other);
                for index in 0..RANKED_TOGETHER {
                    ranks[index] -= f32x8::load_array(simd, own[index]).simd_gt(other).to_vector();
                }
            }
            for (index, ranks) in ranks.iter().enumerate() {
                let level = pass * RANKED_TOGETHER + index;
                totals += counts.simd_gt(level as i32).select(*ranks, zero);
                for lane in 0..ABREAST {
                    order[ranks[lane] as usize][lane] = level as u32;
                }
            }
        }
        totals
    }

    #[cold]
    fn sort_one_by_one(&mut self) {
        for lane in 0..ABREAST {
            let mut levels: Vec<u32> = (0..self.counts[lane]).collect();
            levels.sort_by(|&a, &b| self.depths[a as usize][lane].total_cmp(&self.depths[b as usize][lane]));
            self.order.iter_mut().zip(levels).for_each(|(order, level)| order[lane] = level);
        }
    }

    /// Drops the crossings of solids' leaves at which the ray neither enters nor leaves the whole solid,
    /// and all that are beyond `limit` or follow so many opaque ones.
    #[inline]
    fn keep_boundaries(&mut self, lists: &Lists, cell: usize, limit: f32, mut opaque_wanted: usize) {
        let (stack, lane) = (&lists.stacks[cell / ABREAST], cell % ABREAST);
        let count = std::mem::take(&mut self.counts[lane]) as usize;
        self.inside.clear();
        // A ray starts inside a leaf that it crosses an odd number of times.
        for entries in stack[..count].iter().take_while(|_| lists.may_surround_eye) {
            let owner = &lists.owners[entries[lane].owner()];
            if let (Some((solid, leaf)), true) = (&owner.solid, owner.surrounds_eye) {
                self.inside.cross(solid, *leaf);
            }
        }
        for rank in 0..count {
            let level = self.order[rank][lane];
            let entry = &stack[level as usize][lane];
            if entry.depth() > limit {
                return;
            }
            let solid = lists.owners[entry.owner()].solid.as_ref();
            if solid.is_none_or(|(solid, leaf)| self.inside.cross(solid, *leaf)) {
                self.order[self.counts[lane] as usize][lane] = level;
                self.counts[lane] += 1;
                opaque_wanted -= usize::from(entry.is_opaque());
                if opaque_wanted == 0 {
                    return;
                }
            }
        }
    }

    /// One sample's entries up to its limit, nearest first, each with its place in the stack.
    #[inline(always)]
    fn shown<'a>(
        &'a self,
        stack: &'a [[Entry; ABREAST]],
        lane: usize,
        limit: f32,
    ) -> impl Iterator<Item = (usize, &'a Entry)> {
        let levels = self.order[..self.counts[lane] as usize].iter().map(move |levels| levels[lane] as usize);
        levels
            .map(move |level| (level * ABREAST + lane, &stack[level][lane]))
            .take_while(move |(_, entry)| entry.depth() <= limit)
    }
}

#[simd]
fn settle<S: Simd>(simd: S, compositor: &mut Compositor, points: &mut VisiblePoints, front: f32) {
    for stack in 0..points.stride * points.cells.height() / ABREAST {
        if points.lists.counts.as_chunks().0[stack] == [0; ABREAST] {
            continue;
        }
        compositor.sort(simd, &points.lists, stack);
        for (lane, cell) in (stack * ABREAST..).take(ABREAST).enumerate() {
            compositor.keep_boundaries(&points.lists, cell, front, 1);
            let shown = compositor.shown(&points.lists.stacks[stack], lane, points.depths()[cell]).next();
            if let Some((_, &entry)) = shown
                && entry.depth() < front
                && entry.is_opaque()
                && !points.lists.owners[entry.owner()].matte
            {
                points.paint(cell, entry.color(), 1.0, entry.depth());
                points.lists.counts[cell] = 0;
            }
        }
    }
}

#[simd]
fn composite<S: Simd>(simd: S, compositor: &mut Compositor, points: &mut VisiblePoints, frame: &Frame) {
    let VisiblePoints { planes, plane_size, lists, stride, cells, .. } = points;
    let (planes, extra_floats) = (&mut planes[..], frame.scene.film.extra_floats);
    let has_solids = lists.owners.iter().any(|owner| owner.solid.is_some());
    let has_mattes = lists.owners.iter().any(|owner| owner.matte);
    let is_matte = |entry: &Entry| has_mattes && lists.owners[entry.owner()].matte;
    for (index, stack) in lists.stacks[..*stride * cells.height() / ABREAST].iter().enumerate() {
        if lists.counts.as_chunks().0[index] == [0; ABREAST] {
            continue;
        }
        compositor.sort(simd, lists, index);
        for lane in 0..ABREAST {
            let cell = index * ABREAST + lane;
            let at = |plane: usize| plane * *plane_size + cell;
            let limit = planes[at(DEPTH)];
            if has_solids {
                compositor.keep_boundaries(lists, cell, limit, 1 + usize::from(frame.wants_midpoint));
            }
            if compositor.counts[lane] == 0 {
                continue;
            }
            let mut layers = Layers::CLEAR;
            for (_, entry) in compositor.shown(stack, lane, limit) {
                layers.add(entry.color(), entry.opacity(), is_matte(entry));
                if layers.is_closed() {
                    break;
                }
            }
            let color = layers.color + layers.clear * Vec3A::new(planes[at(0)], planes[at(1)], planes[at(2)]);
            [planes[at(0)], planes[at(1)], planes[at(2)]] = color.to_array();
            planes[at(ALPHA)] = layers.alpha(planes[at(ALPHA)]);

            for extra in 0..extra_floats {
                let mut layers = Layers::CLEAR;
                for (place, entry) in compositor.shown(stack, lane, limit) {
                    let value = Vec3A::splat(lists.extras[index][place * extra_floats + extra]);
                    layers.add(value, entry.opacity(), is_matte(entry));
                }
                let behind = planes[at(EXTRAS + extra)];
                planes[at(EXTRAS + extra)] = (layers.color + layers.clear * behind).element_sum() / 3.0;
            }
            if frame.wants_depth {
                let shown = compositor.shown(stack, lane, limit);
                let mut opaque = shown.filter(|(_, entry)| entry.is_opaque()).map(|(_, entry)| entry.depth());
                if let Some(first) = opaque.next() {
                    // A lone surface has no midpoint, and so cannot shadow itself.
                    let midpoint = opaque.next().map_or(f32::INFINITY, |second| 0.5 * (first + second));
                    planes[at(DEPTH)] = if frame.wants_midpoint { midpoint } else { first };
                }
            }
        }
    }
}
