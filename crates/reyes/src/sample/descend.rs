//! Sends samples down a small tree of moving boxes over a grid, eight boxes or micropolygons at a time.
//!
//! The cost follows the number of samples that hit, not the size of the blur. The tree is built for
//! one bucket and one stretch of time, and its boxes lean along that bucket's line of sight, which
//! keeps them tight on slanted surfaces. The micropolygons themselves stay in camera space.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::groups::{DEPTH, Groups, LENS, SLOPE, TIME};
use super::hit::{Hit, Rays, Test, normalised, quad_in};
use super::lanes::{Lanes, Points, append_lanes, bits, lanes, moved, share_of};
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
    /// Samples of a wave, each with a twig or a leaf that it reaches: see [`pair`].
    at_twigs: Vec<u32>,
    at_leaves: Vec<u32>,
}

/// So many samples go down a level together. One at a time, each would wait for its own last test.
const WAVE: usize = 64;

#[derive(Clone, Copy, Default)]
struct Sample {
    slope: [f32; 2],
    leaning: [f32; 2],
    lens: [f32; 2],
    /// Of the stretch.
    share: f32,
    limit: f32,
    cell: u32,
}

impl Sample {
    #[inline(always)]
    fn rays<S: Simd>(&self, simd: S, [x, y]: [f32; 2]) -> Rays<S> {
        let lens = [Lanes::splat(simd, self.lens[0]), Lanes::splat(simd, self.lens[1])];
        Rays { slope: [Lanes::splat(simd, x), Lanes::splat(simd, y)], lens }
    }

    /// The boxes that the sample passes through, as bits.
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, [least, greatest]: &Boxes, test: &Test) -> u8 {
        let share = Lanes::splat(simd, self.share);
        bits(test.boxes(
            [least.at(share), greatest.at(share)],
            &self.rays(simd, self.leaning),
            Lanes::splat(simd, self.limit),
        ))
    }

    #[inline(always)]
    fn sheared<S: Simd>(&self, simd: S, leaf: &Leaf, test: &Test) -> [Points<S>; 4] {
        let (share, rays) = (Lanes::splat(simd, self.share), self.rays(simd, self.slope));
        [
            test.shear::<S, true>(leaf.corners[0].at(share), &rays),
            test.shear::<S, true>(leaf.corners[1].at(share), &rays),
            test.shear::<S, true>(leaf.corners[2].at(share), &rays),
            test.shear::<S, true>(leaf.corners[3].at(share), &rays),
        ]
    }
}

/// A sample's place in its wave and a twig's or leaf's in its level, as one number.
#[inline(always)]
fn pair(sample: usize, node: usize) -> u32 {
    (sample << 16 | node) as u32
}

#[inline(always)]
fn unpair(pair: u32) -> (usize, usize) {
    ((pair >> 16) as usize % WAVE, pair as usize & 0xffff)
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

/// A sample that touches a leaf, after its hit test.
#[derive(Clone, Copy, Default)]
struct Touch {
    /// The weights, then the depth.
    vectors: [[f32; 8]; 4],
    pair: u32,
    found: u8,
    unsure: u8,
}

#[simd]
fn descend<S: Simd>(
    simd: S,
    tree: &mut GridTree,
    stretch: &Stretch,
    lean: [f32; 2],
    groups: &mut Groups,
    recorder: &mut Recorder,
) -> Result<(), Survivor> {
    let (&Stretch { grid, times, test, .. }, GridTree { leaves, twigs, branches, at_twigs, at_leaves }) =
        (stretch, tree);
    let Groups { samples, cells, gathered, .. } = groups;
    at_twigs.resize(at_twigs.len().max(8 * WAVE * branches.len()), 0);
    at_leaves.resize(at_leaves.len().max(8 * WAVE * twigs.len()), 0);
    let (mut wave, mut touches) = ([Sample::default(); WAVE], [Touch::default(); WAVE / 2]);
    for members in gathered.chunks(if recorder.is_probing() { WAVE / 8 } else { WAVE }) {
        let mut count = 0;
        for (index, &member) in members.iter().enumerate() {
            let (at, cell) = (|plane: usize| samples[plane][member as usize], cells[member as usize]);
            let (slope, lens) = ([at(SLOPE), at(SLOPE + 1)], [at(LENS), at(LENS + 1)]);
            let (share, limit) =
                (share_of(Lanes::splat(simd, at(TIME)), times)[0], recorder.points.depths()[cell as usize]);
            wave[index % WAVE] =
                Sample { slope, leaning: [slope[0] - lean[0], slope[1] - lean[1]], lens, share, limit, cell };
        }
        for (branch, boxes) in branches.iter().enumerate() {
            for (index, sample) in wave[..members.len()].iter().enumerate() {
                count =
                    append_lanes(at_twigs, count, pair(index, 8 * branch), sample.boxes(simd, boxes, &test));
            }
        }
        let reached = &at_twigs[..std::mem::take(&mut count)];
        for (index, twig) in reached.iter().copied().map(unpair) {
            count = append_lanes(
                at_leaves,
                count,
                pair(index, 8 * twig),
                wave[index].boxes(simd, &twigs[twig], &test),
            );
        }
        for pairs in at_leaves[..count].chunks(touches.len()) {
            let mut count = 0;
            for &pair in pairs {
                let (index, leaf) = unpair(pair);
                let (sample, leaf) = (&wave[index], &leaves[leaf]);
                let [a, b, c, d] = sample.sheared(simd, leaf, &test);
                let cover = if grid.radii.is_empty() {
                    test.quads(&[a, b, c, d])
                } else {
                    test.discs(&a, leaf.radii.simd_into(simd))
                };
                let hits = test.hits(
                    normalised(cover.weights, cover.total),
                    [a[2], b[2], c[2], d[2]],
                    Lanes::splat(simd, sample.limit),
                );
                let ([b, c, d], found) = (hits.weights, bits(hits.found));
                let vectors = [b.to_array(), c.to_array(), d.to_array(), hits.depth.to_array()];
                touches[count % (WAVE / 2)] = Touch { vectors, pair, found, unsure: cover.unsure };
                count += usize::from(found | cover.unsure != 0);
            }
            for Touch { vectors: [b, c, d, depth], pair, found, unsure } in &touches[..count] {
                let (index, leaf) = unpair(*pair);
                let (cell, first) = (wave[index].cell as usize, 8 * leaf);
                for lane in lanes(found | unsure).take_while(|&lane| first + lane < grid.micropolygons.len())
                {
                    let micropolygon = (first + lane) as u32;
                    if unsure >> lane & 1 != 0 {
                        let corners = quad_in(&wave[index].sheared(simd, &leaves[leaf], &test), lane);
                        recorder.record_exactly(cell, &test, corners, micropolygon)?;
                    } else if depth[lane] + test.bias < recorder.points.depths()[cell] {
                        recorder.record(
                            cell,
                            Hit { depth: depth[lane], weights: [b[lane], c[lane], d[lane]] },
                            micropolygon,
                        )?;
                    }
                }
            }
        }
        for (&member, sample) in members.iter().zip(&wave) {
            samples[DEPTH][member as usize] = recorder.points.depths()[sample.cell as usize];
        }
    }
    Ok(())
}
