//! Sample: finds the samples of a bucket that a grid's micropolygons cover.
//!
//! Two searches share one [`hit`] test. [`scan`] takes each micropolygon to the samples in its
//! bound. Under large blur those are too many, and [`descend`] takes each sample to the
//! micropolygons that are in its way at its own time. Opaque [`flat`] sheets need neither.

mod batch;
mod cover;
mod descend;
mod flat;
mod groups;
mod hit;
mod lanes;
mod list;
mod paint;
mod record;
mod scan;
mod screen;
mod splat;

use glam::Vec3;
use tomales_hider::{Frame, Pattern};
use tomales_math::Rect;

use self::descend::GridTree;
use self::flat::Found;
pub use self::flat::{Flat, strips};
use self::groups::Groups;
use self::hit::Test;
pub use self::hit::blend;
use self::record::Recorder;
use self::scan::Scanner;
use self::screen::Screen;
use crate::bound::Sweep;
use crate::bust::{Busted, Reach};
use crate::shade::Shading;
use crate::statistics::Tally;
use crate::visible::VisiblePoints;

#[derive(Default)]
pub struct Sampler {
    pattern: Pattern,
    groups: Groups,
    tree: GridTree,
    scanner: Scanner,
    screen: Screen,
    found: Box<Found>,
    poses: [Vec<Vec3>; 2],
}

/// A grid between two neighbouring time keys. A still grid has one such stretch, the whole shutter.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    grid: &'a Busted,
    poses: [&'a [Vec3]; 2],
    /// The stretch has the samples from the first time up to, but without, the second.
    times: [f32; 2],
    test: Test,
    is_blurred: bool,
}

/// What hits are recorded with.
#[derive(Clone, Copy)]
pub enum Paint<'a> {
    /// The question is only whether any sample survives.
    Nothing,
    Shading(&'a Shading),
    /// See [`crate::deferred`]. `first` is the number of the grid's first micropolygon.
    Marks {
        first: u32,
    },
}

/// The search found that a sample survives, and was asked no more than that.
struct Survivor;

impl Sampler {
    pub fn clear(&mut self) {
        self.pattern.clear();
        self.groups.clear();
    }

    /// Whether no sample can see into a moving or defocused box, at its time and from its point of the lens.
    pub fn misses(&mut self, sweep: &Sweep, points: &VisiblePoints, frame: &Frame) -> bool {
        self.groups.make(&mut self.pattern, points, frame);
        self.groups.select(sweep, &frame.optics.lenient(f32::INFINITY)).is_empty()
    }

    /// Takes up a grid, and tells whether any of it may show.
    pub fn screen(&mut self, grid: &Busted, points: &VisiblePoints, tally: &mut Tally) -> bool {
        let Reach::Footprints(footprints) = &grid.reach else { return true };
        self.screen.run(footprints, Test::new(grid).bias, points, tally);
        !self.screen.candidates.is_empty()
    }

    /// The samples that survive in one of a sheet's [`strips`], if any do.
    pub fn find(
        &mut self,
        flat: &Flat,
        strip: Rect,
        points: &VisiblePoints,
        frame: &Frame,
    ) -> Option<&Found> {
        self.pattern.make_slopes(points.cells, points.stride, frame);
        if frame.optics.lens_radius > 0.0 {
            self.pattern.make_blur(points.cells, points.stride, frame);
        }
        flat.find(strip, &self.pattern, points, &mut self.found).then_some(&self.found)
    }

    /// Records the hits of the grid that was last screened. Tells whether there would be any, if `paint` is nothing.
    pub fn sample(&mut self, grid: &Busted, paint: Paint, points: &mut VisiblePoints, frame: &Frame) -> bool {
        let motion = &grid.subject.motion;
        let is_blurred = !motion.is_still() || frame.optics.lens_radius > 0.0;
        self.pattern.make_slopes(points.cells, points.stride, frame);
        if is_blurred || grid.subject.object.presence != [0.0, 1.0] {
            self.pattern.make_blur(points.cells, points.stride, frame);
        }
        if let Reach::Swept(_) = grid.reach {
            self.groups.make(&mut self.pattern, points, frame);
        }
        let mut recorder = Recorder::new(grid, paint, &self.pattern, points, frame);
        let last = motion.times.len() - 1;
        (0..last.max(1)).any(|start| {
            let end = last.min(start + 1);
            let times = if last == 0 { [0.0, 1.0] } else { [motion.times[start], motion.times[end]] };
            if let Reach::Swept(keys) = &grid.reach {
                let sweep = Sweep::between([keys[start], keys[end]], times);
                if !self.groups.gather(&sweep, &Test::new(grid)) {
                    return false;
                }
            }
            let [first, second] = &mut self.poses;
            let poses =
                [motion.pose(start, &grid.positions, first), motion.pose(end, &grid.positions, second)];
            let stretch = Stretch { grid, poses, times, test: Test::new(grid), is_blurred };
            match &grid.reach {
                Reach::Footprints(_) => self.scanner.scan(&stretch, &self.screen.candidates, &mut recorder),
                Reach::Swept(_) => self.tree.descend(&stretch, &mut self.groups, &mut recorder),
                Reach::Flat(_) => unreachable!("a sheet has no micropolygons to sample"),
            }
            .is_err()
        })
    }
}
