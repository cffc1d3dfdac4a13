//! The dicing rate of an edge, computed from that edge alone.
//!
//! Both patches along an edge therefore cut it at the same places, whatever their own rates are
//! (DiagSplit, Fisher et al. 2009). Rates are powers of two, so halving a patch lands on a vertex
//! of its edge, and patches stay rectangles in parameter space.

use glam::{Vec3, Vec4, Vec4Swizzles};

/// The most micropolygons along one side of a panel.
pub const MOST_CELLS: f32 = 32.0;
/// A micropolygon turns by at most this many radians, however small it is on screen. Without it, a
/// closed surface smaller than a pixel would be diced flat and vanish.
const GREATEST_TURN: f32 = 0.45;

/// In steps. A surface of straight lines may still be twisted.
pub const LONGEST_CHORD: f32 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// Too long for one panel, or not yet measured.
    Open,
    /// This many equal steps of the parameter.
    Cut(u8),
    /// A single point, like the pole of a sphere.
    Collapsed,
}

impl Edge {
    pub fn half(self) -> Self {
        match self {
            Self::Cut(segments) => Self::Cut(segments.div_ceil(2)),
            other => other,
        }
    }

    pub fn segments(self) -> u8 {
        match self {
            Self::Open => MOST_CELLS as u8,
            Self::Cut(segments) => segments,
            Self::Collapsed => 1,
        }
    }
}

/// The exponent of the power of two nearest to a length in shading steps.
pub fn level(length: f32) -> u32 {
    ((length * std::f32::consts::SQRT_2) as u32).max(1).ilog2()
}

/// Five probes at equal steps along a curve, with the lengths of the four chords between them.
pub struct Line {
    pub points: [Vec3; 5],
    pub lengths: [f32; 4],
}

impl Line {
    /// The largest second difference, and the largest first difference.
    fn differences(&self) -> (f32, f32) {
        let (mut second, mut first) = (Vec4::ZERO, Vec4::ZERO);
        for axis in 0..3 {
            let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|probe| self.points[probe][axis]);
            let (before, here) = (Vec4::new(a, b, c, d), Vec4::new(b, c, d, e));
            let bend = (before.xyzz() + here.yzww()) - 2.0 * here.xyzz();
            (second, first) = (second + bend * bend, first + (here - before) * (here - before));
        }
        (second.max_element().sqrt(), first.max_element().sqrt())
    }

    fn rounding(&self) -> f32 {
        4.0 * f32::EPSILON * self.points[0].abs().max(self.points[4].abs()).max_element()
    }

    /// How far the curve turns in all, in radians; exactly 0 if it is straight.
    pub fn turn(&self) -> f32 {
        let (second, first) = self.differences();
        if second > self.rounding() { 4.0 * second / first } else { 0.0 }
    }

    pub fn is_collapsed(&self) -> bool {
        let rounding = self.rounding();
        self.points.iter().all(|&point| point.abs_diff_eq(self.points[2], rounding))
    }

    fn longest(&self) -> f32 {
        self.lengths.iter().copied().fold(0.0, f32::max)
    }

    /// The share of its steps that the curve needs, if chords may sag by an eighth of a step.
    pub fn share_for_flatness(&self) -> f32 {
        let share = (self.turn() / (4.0 * self.longest())).sqrt();
        if share < 1.0 { share.max(1.0 / LONGEST_CHORD) } else { 1.0 }
    }

    /// The micropolygons that the curve needs as a row or column of a panel: one a step on average,
    /// and none much longer. Its `turn` is asked for only if that could matter.
    #[inline]
    pub fn cells([a, b, c, d]: [f32; 4], turn: impl FnOnce() -> f32) -> f32 {
        let cells = (a + b + c + d).max(3.0 * a.max(b).max(c.max(d)));
        // A second difference is at most two first ones.
        if cells * GREATEST_TURN >= 8.0 { cells } else { cells.max(turn() / GREATEST_TURN) }
    }

    /// The curve as an edge. A straight one goes by the length from `end_to_end`, as polygons' do.
    pub fn edge(&self, end_to_end: f32) -> Edge {
        if self.is_collapsed() {
            return Edge::Collapsed;
        }
        let turn = self.turn();
        let length = if turn == 0.0 { end_to_end } else { (4.0 * self.longest()).max(turn / GREATEST_TURN) };
        if length > MOST_CELLS * 1.4 { Edge::Open } else { Edge::Cut(1 << level(length)) }
    }
}
