//! Sends samples down a small tree of moving boxes over a grid, eight boxes or micropolygons at a time.
//!
//! The cost follows the number of samples that hit, not the size of the blur. The tree is built for
//! one bucket and one stretch of time, and its boxes lean along that bucket's line of sight, which
//! keeps them tight on slanted surfaces. The micropolygons themselves stay in camera space.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::groups::{DEPTH, Groups, LENS, SLOPE, TIME};
use super::hit::{Lanes, Points, Rays, bits, lanes, moved, quad_in, share_of};
use super::record::Recorder;
use super::{Stretch, Survivor};

/// Eight moving points, by axis.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Tracks {
    start: [[f32; 8]; 3],
    travel: [[f32; 8]; 3],
}

/// Eight micropolygons that are neighbours in the grid.
#[derive(Clone, Copy, Default)]
struct Leaf {
    corners: [Tracks; 4],
    radii: [f32; 8],
}

/// The least and greatest corners of eight moving boxes.
type Boxes = [Tracks; 2];

#[derive(Default)]
pub struct GridTree {
    leaves: Vec<Leaf>,
    /// The boxes of the leaves, eight to an entry.
    twigs: Vec<Boxes>,
    /// The boxes of the twigs.
    branches: Vec<Boxes>,
}

/// Boxes that nothing passes through.
const VACANT: Boxes = [
    Tracks { start: [[1e30; 8]; 3], travel: [[0.0; 8]; 3] },
    Tracks { start: [[-1e30; 8]; 3], travel: [[0.0; 8]; 3] },
];

impl Tracks {
    #[inline(always)]
    fn at<S: Simd>(&self, share: Lanes<S>) -> Points<S> {
        let (simd, [x, y, z], [dx, dy, dz]) = (share.simd, self.start, self.travel);
        let start = [x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)];
        moved(&start, &[dx.simd_into(simd), dy.simd_into(simd), dz.simd_into(simd)], share)
    }
}

impl GridTree {
    /// Records the hits of the samples that `groups` has gathered.
    pub fn descend(
        &mut self,
        stretch: &Stretch,
        groups: &mut Groups,
        recorder: &mut Recorder,
    ) -> Result<(), Survivor> {
        let lean = [0, 1].map(|axis| groups.samples[SLOPE + axis][groups.gathered[0] as usize]);
        dispatch!(Level::new(), simd => {
            build(simd, self, stretch, lean);
            descend(simd, self, stretch, lean, groups, recorder)
        })?;
        groups.measure(DEPTH);
        Ok(())
    }
}

/// Makes box `lane` of `boxes` hold eight others, given at both ends of the stretch.
#[inline(always)]
fn enclose<S: Simd>(boxes: &mut Boxes, lane: usize, [start, end]: &[[Points<S>; 2]; 2], padding: f32) {
    for axis in 0..3 {
        let least = [start[0][axis].reduce_min() - padding, end[0][axis].reduce_min() - padding];
        let greatest = [start[1][axis].reduce_max() + padding, end[1][axis].reduce_max() + padding];
        for (tracks, [start, end]) in boxes.iter_mut().zip([least, greatest]) {
            (tracks.start[axis][lane], tracks.travel[axis][lane]) = (start, end - start);
        }
    }
}

#[simd]
fn build<S: Simd>(simd: S, tree: &mut GridTree, stretch: &Stretch, lean: [f32; 2]) {
    let Stretch { grid, poses, test, .. } = stretch;
    let count = grid.micropolygons.len().div_ceil(8);
    if tree.leaves.len() < count {
        tree.leaves.resize(count, Leaf::default());
    }
    for (level, entries) in [(&mut tree.twigs, count.div_ceil(8)), (&mut tree.branches, count.div_ceil(64))] {
        level.clear();
        level.resize(entries, VACANT);
    }
    let ends = [Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0)];
    let sight =
        Rays { slope: [Lanes::splat(simd, lean[0]), Lanes::splat(simd, lean[1])], lens: [ends[0]; 2] };
    let nothing = [[Lanes::splat(simd, f32::INFINITY); 3], [Lanes::splat(simd, f32::NEG_INFINITY); 3]];
    let mut widest_padding = 0.0_f32;
    for (index, (leaf, members)) in tree.leaves.iter_mut().zip(grid.micropolygons.chunks(8)).enumerate() {
        for lane in 0..8 {
            let vertices = members[lane.min(members.len() - 1)];
            for (tracks, vertex) in leaf.corners.iter_mut().zip(vertices.map(usize::from)) {
                let (start, travel) = (poses[0][vertex], poses[1][vertex] - poses[0][vertex]);
                for axis in 0..3 {
                    (tracks.start[axis][lane], tracks.travel[axis][lane]) = (start[axis], travel[axis]);
                }
            }
            leaf.radii[lane] = grid.radii.get(usize::from(vertices[0])).copied().unwrap_or(0.0);
        }
        let radii: Lanes<S> = leaf.radii.simd_into(simd);
        let (mut bounds, mut magnitude) = ([nothing; 2], radii + test.optics.lens_radius);
        for ([least, greatest], share) in bounds.iter_mut().zip(ends) {
            for tracks in &leaf.corners {
                let point = tracks.at(share);
                let leaning = test.shear::<S, false>(point, &sight);
                for axis in 0..3 {
                    least[axis] = least[axis].min(leaning[axis] - radii);
                    greatest[axis] = greatest[axis].max(leaning[axis] + radii);
                    magnitude = magnitude.max(point[axis].abs());
                }
            }
        }
        let padding = 1e-6 * magnitude.reduce_max() * (1.0 + lean[0].abs() + lean[1].abs());
        widest_padding = widest_padding.max(padding);
        enclose(&mut tree.twigs[index / 8], index % 8, &bounds, padding);
    }
    for (index, [least, greatest]) in tree.twigs.iter().enumerate() {
        let bounds = [[least.at(ends[0]), greatest.at(ends[0])], [least.at(ends[1]), greatest.at(ends[1])]];
        enclose(&mut tree.branches[index / 8], index % 8, &bounds, widest_padding);
    }
}

#[simd]
fn descend<S: Simd>(
    simd: S,
    tree: &GridTree,
    stretch: &Stretch,
    lean: [f32; 2],
    groups: &mut Groups,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    let Stretch { grid, times, test, .. } = stretch;
    let Groups { samples, cells, gathered, .. } = groups;
    for sample in gathered.iter().map(|&sample| sample as usize) {
        let cell = cells[sample] as usize;
        let slope =
            [Lanes::splat(simd, samples[SLOPE][sample]), Lanes::splat(simd, samples[SLOPE + 1][sample])];
        let lens = [Lanes::splat(simd, samples[LENS][sample]), Lanes::splat(simd, samples[LENS + 1][sample])];
        let (ray, leaning) =
            (Rays { slope, lens }, Rays { slope: [slope[0] - lean[0], slope[1] - lean[1]], lens });
        let share = share_of(Lanes::splat(simd, samples[TIME][sample]), *times);
        let limit = Lanes::splat(simd, recorder.points.depths()[cell]);
        for (branch, [least, greatest]) in tree.branches.iter().enumerate() {
            for lane in lanes(bits(test.boxes([least.at(share), greatest.at(share)], &leaning, limit))) {
                let twig = 8 * branch + lane;
                let [least, greatest] = &tree.twigs[twig];
                for lane in lanes(bits(test.boxes([least.at(share), greatest.at(share)], &leaning, limit))) {
                    let (leaf, members) =
                        (&tree.leaves[8 * twig + lane], &grid.micropolygons[8 * (8 * twig + lane)..]);
                    let mut corners = [[limit; 3]; 4];
                    for (corner, tracks) in corners.iter_mut().zip(&leaf.corners) {
                        *corner = test.shear::<S, true>(tracks.at(share), &ray);
                    }
                    let cover = if grid.radii.is_empty() {
                        test.quads(&corners)
                    } else {
                        test.discs(&corners[0], leaf.radii.simd_into(simd))
                    };
                    if cover.touched == 0 {
                        continue;
                    }
                    let hits = test.hits(
                        cover.weights,
                        cover.total,
                        [corners[0][2], corners[1][2], corners[2][2], corners[3][2]],
                        limit,
                    );
                    for lane in
                        lanes(bits(hits.found) | cover.unsure).take_while(|&lane| lane < members.len())
                    {
                        if cover.unsure >> lane & 1 != 0 {
                            recorder.record_exactly(cell, test, quad_in(&corners, lane), members[lane])?;
                        } else if hits.depth[lane] + test.bias < recorder.points.depths()[cell] {
                            recorder.record(cell, hits.lane(lane), members[lane])?;
                        }
                    }
                }
            }
        }
        samples[DEPTH][sample] = recorder.points.depths()[cell];
    }
    Ok(())
}
