//! Chooses a level for each object, or leaves it out, to get the most benefit for a given cost.
//!
//! This is the greedy algorithm of Funkhouser and Séquin (1993): take the step, from one level of
//! an object to its next, that adds the most benefit for its cost, until the work runs out. An
//! object's steps only lose value, so that comes to taking every step above some value, and a
//! histogram of cost by value finds it without sorting.

use crate::lens::Footprint;
use crate::model::Level;

/// In the units of [`Level::cost`]: for an object however simple, and for a pixel of its footprint.
const OBJECT_COST: f32 = 120.0;
const PIXEL_COST: f32 = 0.3;
/// For a member of a swarm.
const SPECK_COST: f32 = 12.0;
/// The share of an object's benefit that it has for being there at all.
const PRESENCE: f32 = 0.8;
/// An error of this many pixels is not worth mending.
const FINE_ENOUGH: f32 = 0.5;
/// Splats do not stand in for a surface with a greater radius in pixels, unless they are very many.
const COARSEST_SPLATS: f32 = 2.0;
const MANY_SPLATS: usize = 4096;
/// Hysteresis: steps that an object took in the last frame are worth this many times more, and
/// are kept down to an error this many times smaller.
const HABIT: f32 = 1.6;

/// Values are told apart to an eighth of an octave, from `2 ^ -24` up.
const GRADES: usize = 256;

/// An object that may show.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub footprint: Footprint,
    pub instance: u32,
    /// Its level in the last frame.
    pub habit: Option<u8>,
    /// As in a [`crate::tile::Draw`].
    pub members: u8,
    /// Whether it is drawn first in the next frame, if it shows in this one.
    pub may_occlude: bool,
}

/// To a level, from the one before it or from nothing.
#[derive(Clone, Copy)]
pub struct Step {
    pub level: u8,
    pub elements: u32,
    grade: u8,
}

/// Candidates, and the steps that they ask for.
pub struct Troop {
    /// Each with the number of its steps.
    candidates: Vec<(Candidate, u8)>,
    steps: Vec<Step>,
    demand: Demand,
}

/// The cost of all the steps of each grade of value.
pub struct Demand([f32; GRADES]);

fn grade(value: f32) -> u8 {
    (value.to_bits() >> 20).saturating_sub((127 - 24) << 3).min(GRADES as u32 - 1) as u8
}

/// Whether anything that covers `area` pixels could be worth drawing, when only steps of grade `least` are.
#[inline]
pub fn may_pay(area: f32, least: usize) -> bool {
    usize::from(grade(area / SPECK_COST)) >= least
}

/// The area in pixels below which drawing an object by itself, and not in a swarm, has less than grade `least`.
pub fn least_area(least: usize) -> f32 {
    // A truer shape needs a few elements, and brings about half the benefit that mere presence does not.
    f32::from_bits((least as u32 + ((127 - 24) << 3)) << 20) * 2.0 * OBJECT_COST / (0.5 * (1.0 - PRESENCE))
}

impl Troop {
    pub fn with_capacity(count: usize) -> Self {
        Self {
            candidates: Vec::with_capacity(count),
            steps: Vec::with_capacity(2 * count),
            demand: Demand([0.0; _]),
        }
    }

    /// The candidate is thought to cover `area` pixels, and has `magnification` of them to a unit of its model.
    #[inline]
    pub fn add(&mut self, candidate: Candidate, area: f32, magnification: f32, levels: &[Level]) {
        let (first, habit) = (self.steps.len(), candidate.habit.map_or(-1, i32::from));
        let (mut benefit, mut value) = (0.0, f32::MAX);
        let mut cost = -OBJECT_COST - PIXEL_COST * candidate.footprint.area();
        for (index, level) in (0..).zip(levels) {
            let error = level.error * magnification;
            let is_blotchy =
                level.grain * magnification > COARSEST_SPLATS && level.corners.len() < MANY_SPLATS;
            if is_blotchy && index + 1 < levels.len() as i32 {
                continue;
            }
            let new_benefit = area * (PRESENCE + (1.0 - PRESENCE) / (1.0 + error));
            if new_benefit <= benefit {
                continue;
            }
            let favour = |is_habit: bool| if is_habit { HABIT } else { 1.0 };
            value = value.min((new_benefit - benefit) / (level.cost - cost) * favour(index <= habit));
            let step = Step { level: index as u8, elements: level.corners.len() as u32, grade: grade(value) };
            self.demand.0[usize::from(step.grade)] += level.cost - cost;
            self.steps.push(step);
            if error * favour(index < habit) < FINE_ENOUGH {
                break;
            }
            (benefit, cost) = (new_benefit, level.cost);
        }
        self.candidates.push((candidate, (self.steps.len() - first) as u8));
    }

    /// The members are thought to cover `area` pixels each.
    pub fn add_swarm(&mut self, candidate: Candidate, area: f32) {
        let step = Step { level: 0, elements: candidate.members.into(), grade: grade(area / SPECK_COST) };
        self.demand.0[usize::from(step.grade)] += OBJECT_COST + SPECK_COST * f32::from(candidate.members);
        self.steps.push(step);
        self.candidates.push((candidate, 1));
    }

    /// Each candidate, with its last step of grade `least` or above.
    pub fn choices(&self, least: usize) -> impl Iterator<Item = (&Candidate, Option<&Step>)> {
        let mut rest = &self.steps[..];
        self.candidates.iter().map(move |(candidate, count)| {
            let steps = rest.split_off(..usize::from(*count)).unwrap_or_default();
            (candidate, steps.iter().rfind(|step| usize::from(step.grade) >= least))
        })
    }
}

impl Demand {
    pub fn of(troops: &[Troop]) -> Self {
        let mut sums = [0.0; GRADES];
        for troop in troops {
            sums.iter_mut().zip(&troop.demand.0).for_each(|(sum, cost)| *sum += cost);
        }
        Self(sums)
    }

    /// Of the steps of grade `least` and above.
    pub fn cost(&self, least: usize) -> f32 {
        self.0[least..].iter().sum()
    }

    /// The least grade that `work` pays for, with all those above it.
    pub fn affordable(&self, mut work: f32) -> usize {
        let is_unpaid = |cost: &f32| {
            work -= cost;
            work < 0.0
        };
        self.0.iter().rposition(is_unpaid).map_or(0, |grade| grade + 1)
    }
}
