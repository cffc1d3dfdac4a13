//! Beams and streams find what each ray finds alone.

use fearless_simd::{Level, dispatch};
use glam::Vec3A;
use tomales_accel::{BEAM, Boxes, Build, Counts, Crossing, Ray, Triangles, Verdict, members};
use tomales_math::hash::Stream;

use crate::boxes::{bounds_of, visited};
use crate::scenes::{KINDS, Mesh, PLACES, level, point};

/// Rays that fan out, converge, run side by side or have nothing in common, and which of them live.
fn beam(random: &mut Stream, mesh: &Mesh, size: f32) -> (Vec<Ray>, u64) {
    let (axis, form) = (mesh.ray(random, size), random.below(4));
    let spread = [0.0, 1e-7, 1e-3, 0.1][random.below(4)] * axis.direction.length();
    let mut rays = vec![axis; [BEAM, BEAM, 23, 3][random.below(4)]];
    for ray in &mut rays {
        let aside = Vec3A::from(point(random)) * spread;
        *ray = match form {
            0 => Ray { direction: axis.direction + aside, ..axis },
            1 => Ray { origin: axis.origin + aside, direction: axis.direction - aside, ..axis },
            2 => Ray { origin: axis.origin + aside, ..axis },
            _ => mesh.ray(random, size),
        };
    }
    if random.below(4) == 0 {
        let index = [1, rays.len() - 2][random.below(2)];
        (rays[index].origin, rays[index].direction) = (Vec3A::NAN, Vec3A::NAN);
    }
    let live = (0..rays.len()).filter(|_| random.below(8) != 0).map(|index| 1 << index).sum();
    (rays, live)
}

fn offered(
    level: Level,
    triangles: &Triangles,
    rays: &[Ray],
    live: u64,
    verdict: Verdict,
) -> Vec<Vec<Crossing>> {
    let (mut found, mut after) = (vec![Vec::new(); rays.len()], rays.to_vec());
    let judge = |index: usize, crossing| {
        found[index].push(crossing);
        verdict
    };
    let counts = &mut Counts::default();
    let stopped = dispatch!(level, simd => triangles.intersect_beam(simd, &mut after, live, counts, judge));
    for (index, found) in found.iter().enumerate() {
        let last = found.last().filter(|_| verdict != Verdict::Ignore);
        assert_eq!(stopped >> index & 1 != 0, last.is_some() && verdict == Verdict::Stop);
        assert_eq!(after[index].far.to_bits(), last.map_or(rays[index].far, |crossing| crossing.t).to_bits());
    }
    found
}

#[test]
fn beams_agree_with_brute_force() {
    let random = &mut Stream::new(8);
    for (place, count) in PLACES.into_iter().flat_map(|place| [0, 5, 500].map(|count| (place, count))) {
        let mesh = if count == 0 { Mesh::closed(random, 2, |p| p) } else { Mesh::soup(random, count) };
        let mesh = mesh.placed(place);
        let structures = KINDS.map(|kind| mesh.build(kind));
        for round in 0..80 {
            let ((rays, live), level) = (beam(random, &mesh, place.0), level(random));
            let triangles = &structures[if round < 4 { round } else { 0 }];
            let [mut all, accepted, any] = [Verdict::Ignore, Verdict::Accept, Verdict::Stop]
                .map(|verdict| offered(level, triangles, &rays, live, verdict));
            for (index, ray) in rays.iter().enumerate() {
                let expected = if live >> index & 1 != 0 { mesh.brute_force(ray) } else { Vec::new() };
                all[index].sort_by_key(|crossing| crossing.triangle);
                assert_eq!(all[index], expected, "{ray:?}");
                let nearest = expected.iter().min_by(|a, b| a.t.partial_cmp(&b.t).unwrap());
                assert_eq!(accepted[index].last(), nearest, "{ray:?}");
                assert_eq!(any[index].len(), expected.len().min(1), "{ray:?}");
            }
        }
    }
}

#[test]
fn a_beam_visits_the_boxes_that_its_rays_visit_alone_until_they_stop() {
    let random = &mut Stream::new(9);
    for (place, kind) in PLACES.into_iter().flat_map(|place| KINDS.map(|kind| (place, kind))) {
        let mesh = Mesh::soup(random, 300).placed(place);
        let boxes = Boxes::new(&bounds_of(&mesh), Build { kind, parallel: false });
        for _ in 0..40 {
            let ((mut rays, live), level) = (beam(random, &mesh, place.0), level(random));
            let (mut found, stopping) = (vec![Vec::new(); rays.len()], 0x1111_1111_1111_1111);
            let visit = |item, _: &mut [Ray], meeting, _: &mut Counts| {
                members(meeting).for_each(|index| found[index].push(item));
                stopping
            };
            let counts = &mut Counts::default();
            let stopped = dispatch!(level, simd => boxes.traverse_beam(simd, &mut rays, live, counts, visit));
            for (index, mut found) in found.into_iter().enumerate() {
                let mut alone = visited(level, &boxes, rays[index], |_, _| ());
                alone.retain(|_| live >> index & 1 != 0);
                if stopping >> index & 1 != 0 {
                    assert_eq!(
                        (found.len(), stopped >> index & 1 != 0),
                        (alone.len().min(1), !alone.is_empty())
                    );
                } else {
                    found.sort();
                    alone.sort();
                    assert_eq!(found, alone, "{kind:?} {:?}", rays[index]);
                }
            }
        }
    }
}
