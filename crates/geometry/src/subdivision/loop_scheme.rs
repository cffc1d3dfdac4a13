//! Loop faces: how a triangle splits into four, and the polynomial of a regular one.
//!
//! A triangle's parameters (a, b) put its corners at (0,0), (1,0) and (0,1).

use glam::{DVec3, DVec4};

use super::ring::{Ring, Spoke};

/// The triangles at the three corners, with the parent's directions of a and b, then the middle one, with
/// both reversed.
pub(super) fn children(refined: &[Ring]) -> [Box<[Ring]>; 4] {
    let at_corner = |corner: usize| {
        let (leaving, arriving) = (edge_ring(refined, corner, 0), edge_ring(refined, (corner + 2) % 3, 4));
        let mut rings: Box<[Ring]> = Box::new([refined[corner].clone(), leaving, arriving]);
        rings.rotate_right(corner);
        rings
    };
    [at_corner(0), at_corner(1), at_corner(2), Box::new([1, 2, 0].map(|edge| edge_ring(refined, edge, 5)))]
}

/// The ring of the new point on the edge that leaves `corner`, starting at spoke `first`.
fn edge_ring(refined: &[Ring], corner: usize, first: usize) -> Ring {
    let (start, end) = (&refined[corner], &refined[(corner + 1) % 3]);
    let edge = start.spokes[0];
    let ends = [
        start.spokes[1].end,
        start.centre,
        start.spoke(-1).end,
        end.spoke(2).end,
        end.centre,
        end.spokes[0].end,
    ];
    let spoke = |index: usize| {
        let sharpness = if index % 3 == 1 { edge.sharpness } else { 0.0 };
        Spoke { end: ends[index % 6], across: edge.end, sharpness }
    };
    Ring { centre: edge.end, sharpness: 0.0, spokes: (first..first + 6).map(spoke).collect() }
}

/// A regular ring's six neighbours. Those beyond a sharp edge are made up so that the smooth rules give
/// the sharp result.
fn neighbours(ring: &Ring) -> [DVec3; 6] {
    let [first, last] = ring.sector().unwrap_or([0, 5]);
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
pub(super) fn bezier(rings: &[Ring]) -> [DVec4; 25] {
    // The Bézier triangle, indexed by the powers of a and b.
    let mut triangle = [[DVec3::ZERO; 5]; 5];
    for (corner, ring) in rings.iter().enumerate() {
        let ends = neighbours(ring);
        for (mut powers, own, weights) in BOX_SPLINE {
            powers.rotate_right(corner);
            let sum: DVec3 = ends.iter().zip(weights).map(|(end, weight)| end * weight).sum();
            triangle[powers[1]][powers[2]] = (sum + ring.centre * own) / 24.0;
        }
    }
    // Forward differences turn it into powers of a and b, and sums of those into Bernstein form.
    for order in 1..5 {
        for (i, j) in (order..5).rev().flat_map(|i| (0..5 - i).map(move |j| (i, j))) {
            triangle[i][j] -= triangle[i - 1][j];
        }
    }
    for order in 1..5 {
        for (i, j) in (order..5).rev().flat_map(|j| (0..5 - j).map(move |i| (i, j))) {
            triangle[i][j] -= triangle[i][j - 1];
        }
    }
    std::array::from_fn(|index| {
        let (column, row) = (index % 5, index / 5);
        let powers = (0..=column).flat_map(|i| (0..=row.min(4 - i)).map(move |j| (i, j)));
        let weight =
            |i: usize, j: usize| CHOOSE[column][i] * CHOOSE[row][j] * CHOOSE[4 - i][j] / CHOOSE[4][j];
        powers.map(|(i, j)| triangle[i][j] * weight(i, j)).sum::<DVec3>().extend(1.0)
    })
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

const CHOOSE: [&[f64]; 5] =
    [&[1.0], &[1.0, 1.0], &[1.0, 2.0, 1.0], &[1.0, 3.0, 3.0, 1.0], &[1.0, 4.0, 6.0, 4.0, 1.0]];
