//! The current transform, from object space to camera space, as a function of time.

use std::sync::Arc;

use glam::{DMat3, DMat4};

use crate::Placement;
use crate::step::{Passage, Step};

/// The most motion blocks in one transform.
pub const MOST_MOTIONS: usize = 256;
const MOST_KEYS: usize = 64;
/// A chord of this angle falls short of its arc by 0.14% of the radius.
const LARGEST_TURN: f64 = 6f64.to_radians();
/// A product of straight motions is a curve, unless all are translations.
const STEPS_IN_A_PRODUCT: f64 = 4.0;

/// A product of motion blocks, with the still transforms between them multiplied out.
#[derive(Clone, Debug, Default)]
pub struct Transform {
    motions: Option<Arc<[Arc<Motion>]>>,
    last: DMat4,
}

#[derive(Clone, Debug)]
struct Motion {
    before: DMat4,
    /// At least two, increasing.
    times: Vec<f64>,
    passages: Vec<Passage>,
}

impl Motion {
    /// The passage that holds `time`, and how far along it that is. Outside its times, a motion rests.
    fn find(&self, time: f64) -> (&Passage, f64) {
        let index = self.times[1..self.passages.len()].partition_point(|&key| key <= time);
        let share = (time - self.times[index]) / (self.times[index + 1] - self.times[index]);
        (&self.passages[index], share.clamp(0.0, 1.0))
    }

    /// The angle turned between two times that no key lies between.
    fn turn(&self, start: f64, end: f64) -> f64 {
        let (passage, middle) = self.find(0.5 * (start + end));
        2.0 * (middle - self.find(start).1) * passage.turn()
    }
}

impl Transform {
    pub fn still(matrix: DMat4) -> Self {
        Self { motions: None, last: matrix }
    }

    pub fn append(&mut self, matrix: &DMat4) {
        self.last *= *matrix;
    }

    /// Applies `matrix` after all of this transform.
    pub fn prepend(&mut self, matrix: &DMat4) {
        match self.motions() {
            [] => self.last = *matrix * self.last,
            [first, later @ ..] => {
                let first = Arc::new(Motion { before: *matrix * first.before, ..Motion::clone(first) });
                self.motions = Some([first].into_iter().chain(later.iter().cloned()).collect());
            }
        }
    }

    /// Appends a motion block, with a step for each of two or more increasing times.
    pub fn append_motion(&mut self, times: &[f32], steps: &[Step]) {
        let motion = Motion {
            before: std::mem::take(&mut self.last),
            times: times.iter().map(|&time| f64::from(time)).collect(),
            passages: steps.windows(2).map(|pair| Passage::new(&pair[0], &pair[1])).collect(),
        };
        self.motions = Some(self.motions().iter().cloned().chain([Arc::new(motion)]).collect());
    }

    pub fn motion_count(&self) -> usize {
        self.motions().len()
    }

    fn motions(&self) -> &[Arc<Motion>] {
        self.motions.as_deref().unwrap_or_default()
    }

    pub fn at(&self, time: f64) -> DMat4 {
        self.motions().iter().rev().fold(self.last, |product, motion| {
            let (passage, share) = motion.find(time);
            motion.before * passage.at(share) * product
        })
    }

    /// Samples the transform closely enough that straight lines may join the samples.
    pub fn placement(&self, shutter: [f32; 2]) -> Placement {
        let [open, close] = shutter.map(f64::from);
        let to_camera = self.at(open);
        if self.motions.is_none() || close <= open {
            return Placement { to_camera, keys: None };
        }
        let key = |time: f64| (((time - open) / (close - open)) as f32, self.at(time));
        let mut keys: Vec<_> = self.sample_times(open, close).into_iter().map(key).collect();
        keys.dedup_by_key(|key| key.0);
        let moves = keys.iter().any(|key| key.1 != to_camera);
        Placement { to_camera, keys: moves.then(|| keys.into()) }
    }

    fn sample_times(&self, open: f64, close: f64) -> Vec<f64> {
        let keys = self.motions().iter().flat_map(|motion| motion.times.iter().copied());
        let mut corners: Vec<f64> =
            keys.filter(|&time| open < time && time < close).chain([open, close]).collect();
        corners.sort_by(f64::total_cmp);
        corners.dedup();
        let mut times = vec![open];
        for pair in corners.windows(2) {
            let steps = self.steps_between(pair[0], pair[1]);
            if times.len() + steps > MOST_KEYS {
                return [open].into_iter().chain(spaced(open, close, MOST_KEYS - 1)).collect();
            }
            times.extend(spaced(pair[0], pair[1], steps));
        }
        times
    }

    fn steps_between(&self, start: f64, end: f64) -> usize {
        let turn: f64 = self.motions().iter().map(|motion| motion.turn(start, end)).sum();
        let (first, last) = (self.at(start), self.at(end));
        let tolerance = 1e-6 * (last - first).abs().to_cols_array().into_iter().fold(0.0, f64::max);
        let straight = self.at(0.5 * (start + end)).abs_diff_eq((first + last) * 0.5, tolerance);
        let least = if straight || self.motion_count() == 1 { 1.0 } else { STEPS_IN_A_PRODUCT };
        (turn / LARGEST_TURN - 1e-6).ceil().max(least).min(MOST_KEYS as f64) as usize
    }
}

/// The ends of `steps` equal steps from `start` to `end`.
fn spaced(start: f64, end: f64, steps: usize) -> impl Iterator<Item = f64> {
    (1..steps).map(move |step| start + (end - start) * step as f64 / steps as f64).chain([end])
}

pub fn mirrors(matrix: &DMat4) -> bool {
    matrix.determinant() < 0.0
}

/// An upper bound on how much a matrix lengthens a vector, exact unless it shears (Gershgorin's theorem).
pub fn largest_stretch(matrix: &DMat4) -> f64 {
    let linear = DMat3::from_mat4(*matrix);
    let bound =
        |square: DMat3| (square.x_axis.abs() + square.y_axis.abs() + square.z_axis.abs()).max_element();
    bound(linear.transpose() * linear).min(bound(linear * linear.transpose())).sqrt() / matrix.w_axis.w.abs()
}
