//! Catmull-Clark faces: how one splits into quadrilaterals, and the Bézier patch of a regular one.

use glam::{DVec3, DVec4};

use super::Scheme;
use super::ring::{Ring, Spoke};

/// The rings of the quadrilateral at one corner of a face, from the face's refined rings.
/// It starts at that corner, and its third corner is the face's middle.
pub(super) fn child(refined: &[Ring], corner: usize) -> [Ring; 4] {
    let count = refined.len();
    let previous = (corner + count - 1) % count;
    let spoke = |step: usize| {
        let ring = &refined[(corner + step) % count];
        Spoke { end: ring.spokes[1].end, across: ring.centre, sharpness: 0.0 }
    };
    let middle =
        Ring { centre: refined[0].spokes[0].across, sharpness: 0.0, spokes: (0..count).map(spoke).collect() };
    [refined[corner].clone(), edge_ring(refined, corner, 0), middle, edge_ring(refined, previous, 3)]
}

/// The ring of the new point on the edge that leaves `corner`, starting at spoke `first`.
fn edge_ring(refined: &[Ring], corner: usize, first: usize) -> Ring {
    let (start, end) = (&refined[corner], &refined[(corner + 1) % refined.len()]);
    let (edge, outside) = (start.spokes[0], start.spoke(-1));
    let spokes = [
        Spoke { end: edge.across, across: start.spokes[1].end, sharpness: 0.0 },
        Spoke { end: start.centre, across: outside.end, sharpness: edge.sharpness },
        Spoke { end: outside.across, across: end.spoke(2).end, sharpness: 0.0 },
        Spoke { end: end.centre, across: end.spokes[0].end, sharpness: edge.sharpness },
    ];
    Ring { centre: edge.end, sharpness: 0.0, spokes: (0..4).map(|step| spokes[(first + step) % 4]).collect() }
}

/// The four quarters of a quadrilateral, each with the parent's directions of u and v.
pub(super) fn children(refined: &[Ring]) -> [Box<[Ring]>; 4] {
    [0, 1, 2, 3].map(|corner| {
        let mut rings: Box<[Ring]> = Box::new(child(refined, corner));
        rings.rotate_right(corner);
        rings
    })
}

/// The bicubic Bézier points of a face whose rings are all regular. Each ring gives the four nearest it.
pub(super) fn bezier(rings: &[Ring]) -> [DVec4; 16] {
    const PLACES: [[usize; 4]; 4] = [[0, 1, 4, 5], [3, 7, 2, 6], [15, 14, 11, 10], [12, 8, 13, 9]];
    let mut control = [DVec4::ZERO; 16];
    for (ring, places) in rings.iter().zip(PLACES) {
        let inner = |face: isize| -> DVec3 {
            let (spoke, next) = (ring.spoke(face), ring.spoke(face + 1));
            (ring.centre * 4.0 + (spoke.end + next.end) * 2.0 + spoke.across) * (1.0 / 9.0)
        };
        let own = inner(0);
        let edge = |spoke: &Spoke, other_face: isize| match spoke.sharpness > 0.0 {
            true => (ring.centre * 2.0 + spoke.end) * (1.0 / 3.0),
            false => (own + inner(other_face)) * 0.5,
        };
        let points =
            [ring.limit(Scheme::CatmullClark), edge(&ring.spokes[0], -1), edge(&ring.spokes[1], 1), own];
        for (place, point) in places.into_iter().zip(points) {
            control[place] = point.extend(1.0);
        }
    }
    control
}

/// Turns the vertices of a uniform bicubic B-spline into its Bézier points.
pub(super) fn convert_b_spline(control: &mut [DVec4; 16]) {
    for (stride, starts) in [(1, [0, 4, 8, 12]), (4, [0, 1, 2, 3])] {
        for start in starts {
            let (i, j, k, l) = (start, start + stride, start + 2 * stride, start + 3 * stride);
            let (a, b, c, d) = (control[i], control[j], control[k], control[l]);
            control[i] = (a + c + b * 4.0) * (1.0 / 6.0);
            control[j] = (b + b + c) * (1.0 / 3.0);
            control[k] = (c + c + b) * (1.0 / 3.0);
            control[l] = (b + d + c * 4.0) * (1.0 / 6.0);
        }
    }
}
