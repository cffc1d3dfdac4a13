//! Cuts one polygon, which may be concave or have holes, into triangles and convex quadrilaterals.

use earcut::{Earcut, Refiner};
use glam::{DVec2, DVec3};

use crate::face::extent_of;

/// Twice the area of a loop, along its normal.
#[inline]
fn area_vector(points: &[DVec3]) -> DVec3 {
    points[1..].windows(2).map(|pair| (pair[0] - points[0]).cross(pair[1] - points[0])).sum()
}

/// Whether a loop of three or more points turns the same way at each of them.
#[inline]
fn is_convex(points: &[DVec3]) -> bool {
    let normal = area_vector(points);
    let (mut before, mut corner) = (points[points.len() - 2], points[points.len() - 1]);
    let mut arriving = corner - before;
    points.iter().all(|&after| {
        (before, corner) = (corner, after);
        let leaving = corner - before;
        let convex = arriving.cross(leaving).dot(normal) >= 0.0;
        // A repeated point must not hide the turn that is made there.
        if leaving != DVec3::ZERO {
            arriving = leaving;
        }
        convex
    })
}

/// A quadrilateral is surely convex if its diagonals cross, which is much quicker to find.
#[inline]
pub(crate) fn is_convex_quad(points: [DVec3; 4]) -> bool {
    let [a, b, c, d] = points;
    let (first, second, side) = (c - a, d - b, b - a);
    let [firsts, both, seconds] = [first.dot(first), first.dot(second), second.dot(second)];
    let (along_first, along_second) = (side.dot(first), side.dot(second));
    let whole = firsts * seconds - both * both;
    let shares = [along_first * seconds - along_second * both, along_first * both - along_second * firsts];
    (shares[0].min(shares[1]) > 0.01 * whole && shares[0].max(shares[1]) < 0.99 * whole) || is_convex(&points)
}

/// Working memory that serves one polygon after another.
#[derive(Default)]
pub(crate) struct Cutter {
    earcut: Earcut<f64>,
    refiner: Refiner,
    flat: Vec<[f64; 2]>,
    holes: Vec<u32>,
    triangles: Vec<u32>,
}

impl Cutter {
    /// Calls `piece` with indices of `points`, wound like the first loop. A triangle repeats its third.
    pub fn cut(&mut self, points: &[DVec3], loop_lengths: &[u32], mut piece: impl FnMut([u32; 4])) {
        let Some(&length @ 3..) = loop_lengths.first() else { return };
        let outline = &points[..length as usize];
        if points.len() == outline.len() && (length == 3 || is_convex(outline)) {
            for second in (1..length - 1).step_by(2) {
                piece([0, second, second + 1, (second + 2).min(length - 1)]);
            }
            return;
        }
        // The two halves of a loop that crosses itself may cancel. One with no area at all draws nothing.
        let mut areas = [area_vector(outline)].into_iter().chain(outline.windows(3).map(area_vector));
        let Some(normal) = areas.find_map(DVec3::try_normalize) else { return };
        self.project(points, normal);
        self.holes.clear();
        let mut first = length;
        for &hole in loop_lengths[1..].iter().filter(|&&hole| hole > 0) {
            self.holes.push(first);
            first += hole;
        }
        self.earcut.earcut_slice(&self.flat, &self.holes, &mut self.triangles);
        self.refiner.refine(&mut self.triangles, &self.flat);
        let triangles = self.triangles.as_chunks::<3>().0;
        let area =
            |triangle: &[u32; 3]| area_vector(&triangle.map(|corner| points[corner as usize])).dot(normal);
        let reversed = triangles.iter().map(area).sum::<f64>() < 0.0;
        for &[a, b, c] in triangles {
            piece(if reversed { [a, c, b, b] } else { [a, b, c, c] });
        }
    }

    /// Lays the points flat, each moved by far less than its precision. Ear clipping drops a vertex that lies
    /// exactly between its neighbours, and that would open a crack to the next polygon.
    fn project(&mut self, points: &[DVec3], normal: DVec3) {
        let (across, up) = normal.any_orthonormal_pair();
        let [min, max] = extent_of(points.iter().copied());
        let scale = 1.0 / (max - min).max_element();
        self.flat.clear();
        self.flat.extend(points.iter().map(|&point| {
            let offset = (point - min) * scale;
            let flat = DVec2::new(offset.dot(across), offset.dot(up));
            // A function of the position, so that points which coincide still do.
            let wobble =
                DVec2::new(flat.dot(DVec2::new(7919.3, 6151.7)), flat.dot(DVec2::new(3571.9, -8867.1)));
            (flat + (wobble * wobble).fract() * 1e-10).to_array()
        }));
    }
}
