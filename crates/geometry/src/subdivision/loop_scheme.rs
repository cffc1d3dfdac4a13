//! Loop faces: how a triangle splits into four, and the polynomial of a regular one.
//!
//! A triangle's parameters (a, b) put its corners at (0,0), (1,0) and (0,1).

use glam::{DVec3, DVec4};

use super::ring::{Ring, Spoke};
use super::rings::Rings;

/// Appends the rings of one of a triangle's children, given its refined rings. Children 0 to 2 are at its
/// corners and keep its directions of a and b. Child 3 is in the middle, with both reversed.
pub(super) fn child(refined: &Rings, child: usize, out: &mut Rings) {
    for index in 0..3 {
        match (index + 3 - child) % 3 {
            _ if child == 3 => edge_ring(refined, index + 1, 5, out),
            0 => out.push(refined.at(child)),
            1 => edge_ring(refined, child, 0, out),
            _ => edge_ring(refined, child + 2, 4, out),
        }
    }
}

/// The ring of the new point on the edge that leaves `corner`, starting at spoke `first`.
fn edge_ring(refined: &Rings, corner: usize, first: usize, out: &mut Rings) {
    let (start, end) = (refined.at(corner), refined.at(corner + 1));
    let edge = start.spokes[0];
    let ends = [
        start.spokes[1].end,
        start.centre,
        start.spoke(-1).end,
        end.spoke(2).end,
        end.centre,
        end.spokes[0].end,
    ];
    for index in first..first + 6 {
        let sharpness = if index % 3 == 1 { edge.sharpness } else { 0.0 };
        out.spokes.push(Spoke { end: ends[index % 6], across: edge.end, sharpness });
    }
    out.close(edge.end, 0.0);
}

/// A regular ring's six neighbours. Those beyond a sharp edge are made up so that the smooth rules give
/// the sharp result.
fn neighbours(ring: &Ring) -> [DVec3; 6] {
    let [first, last] = if ring.smooth { None } else { ring.sector() }.unwrap_or([0, 5]);
    let place = |index: isize| index.rem_euclid(6) as usize;
    let mut ends = [DVec3::ZERO; 6];
    for index in first..=last {
        ends[place(index)] = ring.spoke(index).end;
    }
    if last - first < 5 {
        ends[place(first - 1)] = ring.centre + ends[place(first)] - ends[place(first + 1)];
    }
    for index in last + 1..first + 5 {
        ends[place(index)] = ring.centre + ends[place(index - 1)] - ends[place(index - 2)];
    }
    ends
}

/// The quartic of a face whose rings are all regular, as a Bézier patch over the whole square of (a, b).
pub(super) fn bezier(rings: &Rings) -> [DVec4; 25] {
    // The Bézier triangle, indexed by the powers of a and b.
    let mut triangle = [[DVec3::ZERO; 5]; 5];
    for corner in 0..3 {
        let ring = rings.at(corner);
        let ends = neighbours(&ring);
        for (powers, own, weights) in &BOX_SPLINE {
            let mut sum = ring.centre * *own;
            for index in 0..6 {
                sum += ends[index] * weights[index];
            }
            triangle[powers[(4 - corner) % 3]][powers[(5 - corner) % 3]] = sum * (1.0 / 24.0);
        }
    }
    // Forward differences turn it into powers of a and b, and running sums turn those into Bernstein form.
    for order in 1..5 {
        for i in (order..5).rev() {
            let before = triangle[i - 1];
            for (j, point) in triangle[i][..5 - i].iter_mut().enumerate() {
                *point -= before[j];
            }
        }
    }
    for (i, row) in triangle.iter_mut().enumerate() {
        for order in 1..5 - i {
            for j in (order..5 - i).rev() {
                row[j] -= row[j - 1];
            }
        }
        let mut share = 1.0;
        for (j, point) in row[..5 - i].iter_mut().enumerate().skip(1) {
            share *= (5 - i - j) as f64 / (5 - j) as f64;
            *point *= share;
        }
        running_sums(row);
    }
    let mut control = [DVec4::ZERO; 25];
    for (j, points) in control.chunks_exact_mut(5).enumerate() {
        let mut curve = [triangle[0][j], triangle[1][j], triangle[2][j], triangle[3][j], triangle[4][j]];
        running_sums(&mut curve);
        for i in 0..5 {
            points[i] = curve[i].extend(1.0);
        }
    }
    control
}

/// Undoes forward differences.
#[inline]
fn running_sums(values: &mut [DVec3; 5]) {
    for order in (1..5).rev() {
        for index in order..5 {
            values[index] += values[index - 1];
        }
    }
}

/// Five Bézier points for each corner: their barycentric powers, then the centre's and the neighbours'
/// weights in twenty-fourths.
const BOX_SPLINE: [([usize; 3], f64, [f64; 6]); 5] = [
    ([4, 0, 0], 12.0, [2.0, 2.0, 2.0, 2.0, 2.0, 2.0]),
    ([3, 1, 0], 12.0, [4.0, 3.0, 1.0, 0.0, 1.0, 3.0]),
    ([3, 0, 1], 12.0, [3.0, 4.0, 3.0, 1.0, 0.0, 1.0]),
    ([2, 2, 0], 8.0, [8.0, 4.0, 0.0, 0.0, 0.0, 4.0]),
    ([2, 1, 1], 10.0, [6.0, 6.0, 1.0, 0.0, 0.0, 1.0]),
];
