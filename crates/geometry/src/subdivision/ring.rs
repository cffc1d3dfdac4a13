//! A control vertex with the edges and faces round it: all that its refinement and its limit depend on.
//!
//! The rules are those of Catmull and Clark (1978) and of Loop (1987), with the semi-sharp creases of
//! DeRose, Kass and Truong (1998). A boundary is two infinitely sharp spokes with a dummy face between them.

use std::f64::consts::TAU;

use glam::DVec3;

use super::Scheme;
use super::rings::Rings;

pub(super) const SHARP: f32 = f32::INFINITY;

#[derive(Clone, Copy, Debug)]
pub(super) struct Spoke {
    pub end: DVec3,
    /// The far corner of the quadrilateral between this spoke and the next. Loop's scheme has none.
    pub across: DVec3,
    pub sharpness: f32,
}

/// A ring belongs to one corner of a face. Spoke 0 leads to the face's next corner, and spoke 1 to its previous.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ring<'a> {
    pub centre: DVec3,
    pub sharpness: f32,
    /// Whether neither the centre nor any spoke has a sharpness.
    pub smooth: bool,
    pub spokes: &'a [Spoke],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    Smooth,
    /// Smooth, at the end of one sharp edge.
    Dart,
    /// Along these two spokes.
    Crease(usize, usize),
    Corner,
}

impl<'a> Ring<'a> {
    /// Counts up to once round the ring, in either direction.
    #[inline]
    pub fn spoke(&self, index: isize) -> &'a Spoke {
        let count = self.spokes.len() as isize;
        let turns = isize::from(index < 0) - isize::from(index >= count);
        &self.spokes[(index + turns * count) as usize]
    }

    /// The rule that holds after this many more refinements.
    #[inline]
    fn rule(&self, level: f32) -> Rule {
        if self.smooth { Rule::Smooth } else { self.sharp_rule(level) }
    }

    fn sharp_rule(&self, level: f32) -> Rule {
        let mut sharp = (0..self.spokes.len()).filter(|&index| self.spokes[index].sharpness > level);
        match (sharp.next(), sharp.next(), sharp.next()) {
            _ if self.sharpness > level => Rule::Corner,
            (None, ..) => Rule::Smooth,
            (Some(_), None, _) => Rule::Dart,
            (Some(first), Some(second), None) => Rule::Crease(first, second),
            _ => Rule::Corner,
        }
    }

    fn sharpnesses(&self) -> impl Iterator<Item = f32> {
        self.spokes.iter().map(|spoke| spoke.sharpness).chain([self.sharpness])
    }

    /// Whether refining changes no rule any more.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.smooth || self.sharpnesses().all(|sharpness| sharpness == 0.0 || sharpness == SHARP)
    }

    /// The sharp spokes on either side of the ring's own face, if it has any.
    pub fn sector(&self) -> Option<[isize; 2]> {
        let count = self.spokes.len() as isize;
        let is_sharp = |index: &isize| self.spoke(*index).sharpness > 0.0;
        Some([(1 - count..=0).rev().find(is_sharp)?, (1..=count).find(is_sharp)?])
    }

    /// Whether the surface at this corner is a plain spline.
    #[inline]
    pub fn is_regular(&self, scheme: Scheme) -> bool {
        let faces = || self.sector().map_or(0, |[first, last]| (last - first) as usize);
        self.is_settled()
            && match self.rule(0.0) {
                Rule::Smooth => self.spokes.len() == scheme.regular_valence(),
                Rule::Dart => false,
                Rule::Crease(..) => faces() == scheme.regular_valence() / 2,
                Rule::Corner => faces() == 1,
            }
    }

    /// Appends the ring after one level of subdivision.
    pub fn refine(&self, scheme: Scheme, out: &mut Rings) {
        let softened = |sharpness: f32| (sharpness - 1.0).max(0.0);
        let face_point =
            |spoke: &Spoke, next: &Spoke| (self.centre + spoke.end + next.end + spoke.across) * 0.25;
        let mut previous = self.spoke(-1);
        let mut previous_face = face_point(previous, &self.spokes[0]);
        for (index, spoke) in self.spokes.iter().enumerate() {
            let next = self.spokes.get(index + 1).unwrap_or(&self.spokes[0]);
            let middle = (self.centre + spoke.end) * 0.5;
            let face = face_point(spoke, next);
            let smooth = match scheme {
                Scheme::CatmullClark => middle * 0.5 + (previous_face + face) * 0.25,
                Scheme::Loop => middle * 0.75 + (previous.end + next.end) * 0.125,
            };
            let end = smooth.lerp(middle, f64::from(spoke.sharpness.min(1.0)));
            out.spokes.push(Spoke { end, across: face, sharpness: softened(spoke.sharpness) });
            (previous, previous_face) = (spoke, face);
        }
        let (rule, next_rule) = (self.rule(0.0), self.rule(1.0));
        let mut centre = self.vertex_point(scheme, rule);
        if rule != next_rule {
            let fading = self.sharpnesses().filter(|&sharpness| sharpness > 0.0 && sharpness <= 1.0);
            let (sum, count) =
                fading.fold((0.0, 0.0), |(sum, count), each| (sum + f64::from(each), count + 1.0));
            centre = self.vertex_point(scheme, next_rule).lerp(centre, sum / count);
        }
        out.close(centre, softened(self.sharpness));
    }

    /// The centre moved by these multiples of each spoke and each diagonal.
    fn pulled(&self, spoke_weight: f64, diagonal_weight: f64) -> DVec3 {
        let (mut ends, mut diagonals) = (DVec3::ZERO, DVec3::ZERO);
        for spoke in self.spokes {
            ends += spoke.end - self.centre;
            diagonals += spoke.across - self.centre;
        }
        self.centre + ends * spoke_weight + diagonals * diagonal_weight
    }

    fn vertex_point(&self, scheme: Scheme, rule: Rule) -> DVec3 {
        let valence = self.spokes.len() as f64;
        match (rule, scheme) {
            (Rule::Corner, _) => self.centre,
            (Rule::Crease(a, b), _) => self.centre * 0.75 + (self.spokes[a].end + self.spokes[b].end) * 0.125,
            (_, Scheme::CatmullClark) => self.pulled(1.5 / (valence * valence), 0.25 / (valence * valence)),
            (_, Scheme::Loop) => self.pulled(loop_weight(valence), 0.0),
        }
    }

    /// Where the centre of a settled ring ends up.
    pub fn limit(&self, scheme: Scheme) -> DVec3 {
        let valence = self.spokes.len() as f64;
        match (self.rule(0.0), scheme) {
            (Rule::Corner, _) => self.centre,
            (Rule::Crease(a, b), _) => (self.centre * 4.0 + self.spokes[a].end + self.spokes[b].end) / 6.0,
            // A dart has no simple mask. Each refinement leaves at most two thirds of the error.
            (Rule::Dart, _) => self.refined_often(scheme, 90).at(0).centre,
            (Rule::Smooth, Scheme::CatmullClark) => {
                let weight = 1.0 / (valence * (valence + 5.0));
                self.pulled(4.0 * weight, weight)
            }
            (Rule::Smooth, Scheme::Loop) => self.pulled(1.0 / (valence + 0.375 / loop_weight(valence)), 0.0),
        }
    }

    fn refined_often(&self, scheme: Scheme, times: i32) -> Rings {
        let mut alone = Rings::new();
        alone.push(*self);
        (0..times).fold(alone, |rings, _| rings.refined(scheme))
    }

    /// The limit's tangents along spokes 0 and 1 of a settled ring. Faces of one sector get the same plane.
    pub fn tangents(&self, scheme: Scheme) -> [DVec3; 2] {
        if self.rule(0.0) == Rule::Smooth && self.spokes.len() > 2 {
            return self.smooth_tangents(scheme);
        }
        const LEVELS: i32 = 12;
        let fine = self.refined_often(scheme, LEVELS);
        let fine = fine.at(0);
        let along = |index: isize| (fine.spoke(index).end - fine.centre) * 2.0_f64.powi(LEVELS);
        let [first, last] = self.sector().unwrap_or([0, self.spokes.len() as isize]);
        let normal = (first..last).map(|index| along(index).cross(along(index + 1))).sum::<DVec3>();
        [0, 1].map(|index| along(index).reject_from_normalized(normal.normalize_or_zero()))
    }

    /// The tangent masks of Halstead, Kass and DeRose (1993), and of Loop.
    fn smooth_tangents(&self, scheme: Scheme) -> [DVec3; 2] {
        let valence = self.spokes.len() as f64;
        let step = (TAU / valence).cos();
        let (spoke_weight, diagonal_weight) = match scheme {
            Scheme::CatmullClark => (1.0 + step + ((1.0 + step) * (9.0 + step)).sqrt(), 1.0),
            Scheme::Loop => (1.0, 0.0),
        };
        let mut tangents = [DVec3::ZERO; 2];
        // The cosines of the angles of the last spoke and of this one.
        let (mut before, mut here) = (step, 1.0);
        for spoke in self.spokes {
            let after = 2.0 * step * here - before;
            let end = (spoke.end - self.centre) * spoke_weight;
            let across = (spoke.across - self.centre) * diagonal_weight;
            tangents[0] += end * here + across * (here + after);
            tangents[1] += end * before + across * (before + here);
            (before, here) = (here, after);
        }
        tangents.map(|tangent| tangent * 2.0 / (valence * (spoke_weight + 2.0 * diagonal_weight)))
    }
}

/// The weight of each neighbour in Loop's vertex rule.
fn loop_weight(valence: f64) -> f64 {
    let cosine = if valence == 6.0 { 0.5 } else { (TAU / valence).cos() };
    (0.625 - (0.375 + 0.25 * cosine).powi(2)) / valence
}
