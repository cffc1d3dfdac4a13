//! The samples of a bucket, sorted into groups that are close in time, on the lens and on screen.
//!
//! Each group knows its ranges and its greatest depth, so this is the depth pyramid with time slices
//! of Boulos et al. 2010: a fast box can be hidden at each moment though never everywhere at once.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use tomales_hider::{Frame, Optics, Pattern};

use super::hit::{Rays, Test};
use super::lanes::{Lanes, Points, append_lanes, bits, lanes, load, moved, share_of, splat};
use crate::bound::Sweep;
use crate::visible::VisiblePoints;

/// The planes of a sample or of a range.
pub const SLOPE: usize = 0;
pub const LENS: usize = 2;
pub const TIME: usize = 4;
pub const DEPTH: usize = 5;
const PLANES: usize = 6;

#[derive(Default)]
pub struct Groups {
    is_made: bool,
    /// In order of group, each group padded to whole vectors with samples that can hit nothing.
    /// A depth here may be out of date, which only makes it too great.
    pub samples: [Vec<f32>; PLANES],
    pub cells: Vec<u32>,
    /// Where each group starts, and where the last one ends.
    starts: Vec<u32>,
    least: [Vec<f32>; PLANES],
    greatest: [Vec<f32>; PLANES],
    /// The group of each cell.
    keys: Vec<u16>,
    selected: Vec<u32>,
    /// The samples that the last [`Self::gather`] found.
    pub gathered: Vec<u32>,
}

impl Groups {
    pub fn clear(&mut self) {
        self.is_made = false;
    }

    pub fn make(&mut self, pattern: &mut Pattern, points: &VisiblePoints, frame: &Frame) {
        if std::mem::replace(&mut self.is_made, true) {
            return;
        }
        pattern.make_slopes(points.cells, points.stride, frame);
        pattern.make_blur(points.cells, points.stride, frame);
        let (width, height, radius) = (points.cells.width(), points.cells.height(), frame.optics.lens_radius);
        let (slices, zones) = match (frame.has_motion, radius > 0.0) {
            (true, false) => (32, 1),
            (true, true) => (4, 3),
            (false, _) => (1, 6),
        };
        let per_lens = if radius > 0.0 { 0.499 * zones as f32 / radius } else { 0.0 };
        let zone = |at: f32| ((at + radius) * per_lens) as i32;
        let groups = 4 * (slices * zones * zones) as usize;
        self.keys.clear();
        for row in 0..height {
            let cells = row * points.stride..row * points.stride + width;
            let samples = pattern.times[cells.clone()]
                .iter()
                .zip(&pattern.lens[0][cells.clone()])
                .zip(&pattern.lens[1][cells]);
            self.keys.extend(samples.enumerate().map(|(column, ((&time, &x), &y))| {
                let quadrant = i32::from(2 * row >= height) * 2 + i32::from(2 * column >= width);
                ((((time * slices as f32) as i32 * zones + zone(x)) * zones + zone(y)) * 4 + quadrant) as u16
            }));
        }

        let mut places = vec![0_u32; groups];
        self.keys.iter().for_each(|&key| places[usize::from(key)] += 1);
        let total = places
            .iter_mut()
            .fold(0, |start, count| start + std::mem::replace(count, start).next_multiple_of(8));
        self.starts.clear();
        self.starts.extend(places.iter().chain([&total]));
        self.cells.clear();
        self.cells.resize(total as usize, 0);
        for (row, keys) in self.keys.chunks(width).enumerate() {
            for (column, &key) in keys.iter().enumerate() {
                let place = &mut places[usize::from(key)];
                self.cells[*place as usize] = (row * points.stride + column) as u32;
                *place += 1;
            }
        }
        let paddings =
            || places.iter().zip(&self.starts[1..]).map(|(&end, &next)| end as usize..next as usize);
        for padding in paddings().filter(|padding| !padding.is_empty()) {
            let last = self.cells[padding.start - 1];
            self.cells[padding].fill(last);
        }
        let Pattern { slopes, lens, times, .. } = &*pattern;
        let sources = [&slopes[0][..], &slopes[1], &lens[0], &lens[1], times, points.depths()];
        for (plane, source) in self.samples.iter_mut().zip(sources) {
            plane.clear();
            plane.extend(self.cells.iter().map(|&cell| source[cell as usize]));
        }
        paddings().for_each(|padding| self.samples[DEPTH][padding].fill(f32::NEG_INFINITY));

        for plane in 0..PLANES {
            for (ends, nothing) in [(&mut self.least, f32::INFINITY), (&mut self.greatest, f32::NEG_INFINITY)]
            {
                ends[plane].clear();
                ends[plane].resize(groups.next_multiple_of(8), nothing);
            }
        }
        self.selected.clear();
        self.selected.extend(0..groups as u32);
        (0..PLANES).for_each(|plane| self.measure(plane));
    }

    /// Brings one range of the selected groups up to date.
    pub fn measure(&mut self, plane: usize) {
        dispatch!(Level::new(), simd => measure(simd, self, plane));
    }

    /// The groups that may see into a sweep.
    pub fn select(&mut self, sweep: &Sweep, optics: &Optics) -> &[u32] {
        dispatch!(Level::new(), simd => select(simd, self, sweep, optics, 0.0));
        &self.selected
    }

    /// Finds the samples that pass through a sweep, and tells whether there are any.
    pub fn gather(&mut self, sweep: &Sweep, test: &Test) -> bool {
        dispatch!(Level::new(), simd => {
            select(simd, self, sweep, &test.optics, test.bias);
            gather(simd, self, sweep, test);
        });
        !self.gathered.is_empty()
    }
}

#[simd]
fn measure<S: Simd>(simd: S, groups: &mut Groups, plane: usize) {
    for group in groups.selected.iter().map(|&group| group as usize) {
        let (mut least, mut greatest) =
            (Lanes::splat(simd, f32::INFINITY), Lanes::splat(simd, f32::NEG_INFINITY));
        for start in (groups.starts[group]..groups.starts[group + 1]).step_by(8) {
            let values = load(simd, &groups.samples[plane], start as usize);
            (least, greatest) = (least.min(values), greatest.max(values));
        }
        (groups.least[plane][group], groups.greatest[plane][group]) =
            (least.reduce_min(), greatest.reduce_max());
    }
}

/// The least and greatest corners of a sweep at `times`.
#[inline(always)]
fn boxes_at<S: Simd>(sweep: &Sweep, times: Lanes<S>) -> [Points<S>; 2] {
    let (simd, [from, to], share) = (times.simd, sweep.boxes, share_of(times, sweep.times));
    [
        moved(&splat(simd, from.min), &splat(simd, to.min - from.min), share),
        moved(&splat(simd, from.max), &splat(simd, to.max - from.max), share),
    ]
}

#[simd]
fn select<S: Simd>(simd: S, groups: &mut Groups, sweep: &Sweep, optics: &Optics, bias: f32) {
    groups.selected.clear();
    for first in (0..groups.least[TIME].len()).step_by(8) {
        let early = load(simd, &groups.least[TIME], first).max(sweep.times[0]);
        let late = load(simd, &groups.greatest[TIME], first).min(sweep.times[1]);
        let ([early_least, early_greatest], [late_least, late_greatest]) =
            (boxes_at(sweep, early), boxes_at(sweep, late));
        let front = early_least[2].min(late_least[2]).max(optics.near);
        let back = early_greatest[2].max(late_greatest[2]);
        let limit = load(simd, &groups.greatest[DEPTH], first);
        let mut inside = early.simd_le(late) & front.simd_le(back) & (front + bias).simd_le(limit);
        for axis in 0..2 {
            let slopes = [
                load(simd, &groups.least[SLOPE + axis], first),
                load(simd, &groups.greatest[SLOPE + axis], first),
            ];
            let lens = [
                load(simd, &groups.least[LENS + axis], first),
                load(simd, &groups.greatest[LENS + axis], first),
            ];
            let (mut lowest, mut highest) =
                (Lanes::splat(simd, f32::INFINITY), Lanes::splat(simd, f32::NEG_INFINITY));
            for z in [front, back] {
                let w = if optics.perspective { z } else { Lanes::splat(simd, 1.0) };
                let defocus = 1.0 - z * optics.inverse_focal_distance;
                lowest = lowest.min(w * slopes[0] + (defocus * lens[0]).min(defocus * lens[1]));
                highest = highest.max(w * slopes[1] + (defocus * lens[0]).max(defocus * lens[1]));
            }
            inside &= lowest.simd_le(early_greatest[axis].max(late_greatest[axis]));
            inside &= highest.simd_ge(early_least[axis].min(late_least[axis]));
        }
        groups.selected.extend(lanes(bits(inside)).map(|lane| (first + lane) as u32));
    }
}

#[simd]
fn gather<S: Simd>(simd: S, groups: &mut Groups, sweep: &Sweep, test: &Test) {
    let Groups { samples, starts, selected, gathered, .. } = groups;
    let mut count = 0;
    gathered.resize(
        selected.iter().map(|&group| starts[group as usize + 1] - starts[group as usize]).sum::<u32>()
            as usize,
        0,
    );
    for &group in selected.iter() {
        for first in (starts[group as usize] as usize..starts[group as usize + 1] as usize).step_by(8) {
            let slope = [load(simd, &samples[SLOPE], first), load(simd, &samples[SLOPE + 1], first)];
            let lens = [load(simd, &samples[LENS], first), load(simd, &samples[LENS + 1], first)];
            let time = load(simd, &samples[TIME], first);
            let inside =
                test.boxes(boxes_at(sweep, time), &Rays { slope, lens }, load(simd, &samples[DEPTH], first));
            let during = time.simd_ge(sweep.times[0]) & time.simd_lt(sweep.times[1]);
            count = append_lanes(gathered, count, first as u32, bits(inside & during));
        }
    }
    gathered.truncate(count);
}
