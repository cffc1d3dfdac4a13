//! Catmull-Clark faces: how one splits into quadrilaterals, and the Bézier patch of a regular one.

use glam::{DVec3, DVec4};

use super::Scheme;
use super::ring::Spoke;
use super::rings::Rings;

/// Appends the rings of the quadrilateral at one corner of a face, given the face's refined rings.
/// That corner becomes the quadrilateral's corner number `place`, and the face's middle lies opposite it.
pub(super) fn child(refined: &Rings, corner: usize, place: usize, out: &mut Rings) {
    for index in 0..4 {
        match (index + 4 - place) % 4 {
            0 => out.push(refined.at(corner)),
            1 => edge_ring(refined, corner, 0, out),
            2 => middle_ring(refined, corner, out),
            _ => edge_ring(refined, corner + refined.count() - 1, 3, out),
        }
    }
}

/// The ring of the new point in the middle of the face.
fn middle_ring(refined: &Rings, corner: usize, out: &mut Rings) {
    for step in 0..refined.count() {
        let ring = refined.at(corner + step);
        out.spokes.push(Spoke { end: ring.spokes[1].end, across: ring.centre, sharpness: 0.0 });
    }
    out.close(refined.at(0).spokes[0].across, 0.0);
}

/// The ring of the new point on the edge that leaves `corner`, starting at spoke `first`.
#[inline]
fn edge_ring(refined: &Rings, corner: usize, first: usize, out: &mut Rings) {
    let (start, end) = (refined.at(corner), refined.at((corner + 1) % refined.count()));
    let (edge, outside) = (&start.spokes[0], start.spoke(-1));
    let spokes = [
        Spoke { end: edge.across, across: start.spokes[1].end, sharpness: 0.0 },
        Spoke { end: start.centre, across: outside.end, sharpness: edge.sharpness },
        Spoke { end: outside.across, across: end.spoke(2).end, sharpness: 0.0 },
        Spoke { end: end.centre, across: end.spokes[0].end, sharpness: edge.sharpness },
    ];
    for step in 0..4 {
        out.spokes.push(spokes[(first + step) % 4]);
    }
    out.close(edge.end, 0.0);
}

/// The bicubic Bézier points of a face whose rings are all regular. Each ring gives the four nearest it.
pub(super) fn bezier(rings: &Rings) -> [DVec4; 16] {
    const PLACES: [[usize; 4]; 4] = [[0, 1, 4, 5], [3, 7, 2, 6], [15, 14, 11, 10], [12, 8, 13, 9]];
    let mut control = [DVec4::ZERO; 16];
    for (corner, &[on_corner, leaving, arriving, inside]) in PLACES.iter().enumerate() {
        let ring = rings.at(corner);
        let (next, previous) = (&ring.spokes[0], &ring.spokes[1]);
        let own = inner_point(ring.centre, next, previous);
        let on_edge = |spoke: &Spoke, beyond: DVec3| match spoke.sharpness > 0.0 {
            true => (ring.centre * 2.0 + spoke.end) * (1.0 / 3.0),
            false => (own + beyond) * 0.5,
        };
        control[on_corner] = ring.limit(Scheme::CatmullClark).extend(1.0);
        control[leaving] = on_edge(next, inner_point(ring.centre, ring.spoke(-1), next)).extend(1.0);
        control[arriving] = on_edge(previous, inner_point(ring.centre, previous, ring.spoke(2))).extend(1.0);
        control[inside] = own.extend(1.0);
    }
    control
}

/// The Bézier point nearest a vertex, inside the face between two of its spokes.
#[inline]
fn inner_point(centre: DVec3, spoke: &Spoke, next: &Spoke) -> DVec3 {
    (centre * 4.0 + (spoke.end + next.end) * 2.0 + spoke.across) * (1.0 / 9.0)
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
