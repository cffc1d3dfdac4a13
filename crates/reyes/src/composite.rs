//! Composite: collapses each sample's visible points, front to back, over its opaque hit.

use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};
use tomales_film::Crossing;
use tomales_hider::{Frame, Inside, Layers};

use crate::visible::{ALPHA, DEPTH, EXTRAS, Entry, Owner, VisiblePoints};

/// Past this many entries in one sample, comparing every pair is slower than a merge sort.
const MOST_TO_RANK: usize = 400;

#[derive(Default)]
pub struct Compositor {
    /// Where each column's entries end among those of one row.
    ends: Vec<u32>,
    /// One row's entries by column, in order of arrival, and their depths.
    by_column: Vec<u32>,
    depths: Vec<f32>,
    ranks: Vec<i32>,
    /// One sample's entries, nearest first.
    sorted: Vec<u32>,
    inside: Inside,
}

impl Compositor {
    /// Leaves each sample's result in the planes.
    pub fn composite(&mut self, points: &mut VisiblePoints, frame: &Frame) {
        for row in 0..points.cells.height() {
            if !points.lists.rows[row].is_empty() {
                dispatch!(Level::new(), simd => composite_row(simd, self, points, row, frame));
            }
        }
        if frame.wants_depth {
            let depths = &mut points.planes[DEPTH * points.plane_size..][..points.plane_size];
            depths
                .iter_mut()
                .for_each(|depth| *depth = if *depth < frame.optics.far { *depth } else { f32::INFINITY });
        }
    }

    /// Lists the surfaces that each sample of a row crosses, nearest first. This must come before compositing.
    pub fn list(&mut self, points: &VisiblePoints, row: usize, frame: &Frame, columns: &mut [Vec<Crossing>]) {
        let (entries, mut start) = (&points.lists.rows[row], 0);
        self.sort_by_column(entries, columns.len());
        for (column, crossings) in columns.iter_mut().enumerate() {
            let (end, limit) = (self.ends[column] as usize, points.depths()[row * points.stride + column]);
            dispatch!(Level::new(), simd => self.sort_by_depth(simd, start, end, entries));
            self.keep_boundaries(entries, &points.lists.owners);
            let shown = self
                .sorted
                .iter()
                .map(|&index| &entries[index as usize])
                .take_while(|entry| entry.depth() <= limit);
            crossings.extend(
                shown.map(|entry| Crossing { depth: entry.depth(), opacity: entry.opacity().into() }),
            );
            crossings
                .extend((limit < frame.optics.far).then_some(Crossing { depth: limit, opacity: Vec3::ONE }));
            start = end;
        }
    }

    fn sort_by_column(&mut self, entries: &[Entry], columns: usize) {
        self.ends.clear();
        self.ends.resize(columns, 0);
        self.by_column.resize(entries.len(), 0);
        // Ranking reads whole vectors.
        self.depths.resize(entries.len() + 16, 0.0);
        let (ends, by_column, depths) = (&mut self.ends[..], &mut self.by_column[..], &mut self.depths[..]);
        entries.iter().for_each(|entry| ends[entry.column()] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for (index, entry) in entries.iter().enumerate() {
            let place = ends[entry.column()] as usize;
            (by_column[place], depths[place]) = (index as u32, entry.depth());
            ends[entry.column()] += 1;
        }
    }

    /// Sorts one column by counting, for sixteen entries at a time, how many are in front of each.
    /// That has no branch to mispredict. Of two at one depth, the earlier is in front.
    #[inline(always)]
    fn sort_by_depth<S: Simd>(&mut self, simd: S, start: usize, end: usize, entries: &[Entry]) {
        let (members, depths) = (&self.by_column[start..end], &self.depths[start..end]);
        let count = members.len();
        self.sorted.resize(count, 0);
        if count <= MOST_TO_RANK {
            self.ranks.resize(MOST_TO_RANK + 16, 0);
            for first in (0..count).step_by(16) {
                let own = f32x16::from_slice(simd, &self.depths[start + first..start + first + 16]);
                let mut rank = i32x16::splat(simd, 0);
                for &other in depths {
                    rank -= own.simd_gt(other).to_vector();
                }
                rank.store_slice(&mut self.ranks[first..first + 16]);
            }
            let (sorted, ranks, mut total) = (&mut self.sorted[..], &self.ranks[..count], 0);
            for index in 0..count {
                sorted[ranks[index] as usize] = members[index];
                total += ranks[index] as usize;
            }
            // Entries at one depth share a rank, which leaves the total short.
            if 2 * total + count == count * count {
                return;
            }
        }
        self.sorted.copy_from_slice(members);
        self.sorted.sort_by(|&a, &b| entries[a as usize].depth().total_cmp(&entries[b as usize].depth()));
    }

    /// Drops the crossings of solids' leaves at which the ray neither enters nor leaves the whole solid.
    fn keep_boundaries(&mut self, entries: &[Entry], owners: &[Owner]) {
        let owner = |index: u32| &owners[entries[index as usize].owner()];
        // A ray starts inside a leaf that it crosses an odd number of times.
        self.inside.clear();
        for owner in self.sorted.iter().map(|&index| owner(index)).filter(|owner| owner.surrounds_eye) {
            if let Some((solid, leaf)) = &owner.solid {
                self.inside.toggle(solid, *leaf);
            }
        }
        self.sorted.retain(|&index| {
            owner(index).solid.as_ref().is_none_or(|(solid, leaf)| self.inside.cross(solid, *leaf))
        });
    }
}

#[inline(always)]
fn mean(channels: Vec3A) -> f32 {
    channels.element_sum() / 3.0
}

#[simd]
fn composite_row<S: Simd>(
    simd: S,
    compositor: &mut Compositor,
    points: &mut VisiblePoints,
    row: usize,
    frame: &Frame,
) {
    let VisiblePoints { planes, plane_size, lists, stride, cells, .. } = points;
    let (entries, owners, extra_floats) =
        (&lists.rows[row][..], &lists.owners[..], frame.scene.film.extra_floats);
    let has_solids = owners.iter().any(|owner| owner.solid.is_some());
    let has_mattes = owners.iter().any(|owner| owner.matte);
    compositor.sort_by_column(entries, cells.width());
    let mut start = 0;
    for column in 0..cells.width() {
        let end = compositor.ends[column] as usize;
        if start == end {
            continue;
        }
        compositor.sort_by_depth(simd, std::mem::replace(&mut start, end), end, entries);
        if has_solids {
            compositor.keep_boundaries(entries, owners);
        }
        let at = |plane: usize| plane * *plane_size + row * *stride + column;
        let limit = planes[at(DEPTH)];
        let shown = || {
            compositor
                .sorted
                .iter()
                .map(|&index| index as usize)
                .take_while(|&index| entries[index].depth() <= limit)
        };
        let mut layers = Layers::CLEAR;
        for index in shown() {
            let entry = &entries[index];
            layers.add(entry.color(), entry.opacity(), has_mattes && owners[entry.owner()].matte);
            if layers.is_closed() {
                break;
            }
        }
        let color = layers.color + layers.clear * Vec3A::new(planes[at(0)], planes[at(1)], planes[at(2)]);
        [planes[at(0)], planes[at(1)], planes[at(2)]] = color.to_array();
        planes[at(ALPHA)] = layers.alpha(planes[at(ALPHA)]);

        for extra in 0..extra_floats {
            let mut layers = Layers::CLEAR;
            for index in shown() {
                let value = Vec3A::splat(lists.extras[row][index * extra_floats + extra]);
                layers.add(value, entries[index].opacity(), owners[entries[index].owner()].matte);
            }
            planes[at(EXTRAS + extra)] = mean(layers.color + layers.clear * planes[at(EXTRAS + extra)]);
        }
        if frame.wants_depth {
            let mut opaque =
                shown().map(|index| &entries[index]).filter(|entry| entry.opacity().cmpge(Vec3A::ONE).all());
            if let Some(first) = opaque.next() {
                // A lone surface has no midpoint, and so cannot shadow itself.
                let midpoint =
                    opaque.next().map_or(f32::INFINITY, |second| 0.5 * (first.depth() + second.depth()));
                planes[at(DEPTH)] = if frame.wants_midpoint { midpoint } else { first.depth() };
            }
        }
    }
}
