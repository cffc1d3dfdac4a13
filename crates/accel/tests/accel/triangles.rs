//! Every structure finds the triangles that brute force does, and lets no ray through a closed mesh.

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec3A, vec3};
use tomales_accel::{Build, Counts, Kind, Ray, Triangles, Verdict, cross_triangle};
use tomales_math::hash::Stream;

use crate::scenes::{KINDS, Mesh, PLACES, level, offered, point, ray};

#[test]
fn a_crossing_has_the_distance_and_weights_of_its_point() {
    let corners = [vec3(1.0, 0.0, 2.0), vec3(5.0, 0.0, 2.0), vec3(1.0, 2.0, 2.0)].map(Vec3A::from);
    let ray = ray(Vec3::ZERO, vec3(4.0, 2.0, 4.0));
    assert_eq!(cross_triangle(&ray, corners), Some((0.5, 0.25, 0.5)));
    assert!(cross_triangle(&Ray { far: 0.5, ..ray }, corners).is_some());
    assert_eq!(cross_triangle(&Ray { near: 0.5, ..ray }, corners), None);
}

#[test]
fn every_structure_agrees_with_brute_force() {
    let random = &mut Stream::new(1);
    for (place, count) in PLACES.into_iter().flat_map(|place| [1, 9, 40, 900].map(|count| (place, count))) {
        let mesh = Mesh::soup(random, count).placed(place);
        let structures = KINDS.map(|kind| (kind, mesh.build(kind)));
        for _ in 0..400 {
            let (ray, level) = (mesh.ray(random, place.0), level(random));
            let expected = mesh.brute_force(&ray);
            let nearest = expected.iter().min_by(|a, b| a.t.partial_cmp(&b.t).unwrap());
            for (kind, triangles) in &structures {
                let (mut all, _) = offered(level, triangles, ray, Verdict::Ignore);
                all.sort_by_key(|crossing| crossing.triangle);
                assert_eq!(all, expected, "{kind:?} {ray:?}");
                let (accepted, after) = offered(level, triangles, ray, Verdict::Accept);
                assert_eq!(accepted.last(), nearest, "{kind:?} {ray:?}");
                assert_eq!(after.far, nearest.map_or(ray.far, |crossing| crossing.t));
                let (any, _) = offered(level, triangles, ray, Verdict::Stop);
                assert_eq!(any.len(), expected.len().min(1), "{kind:?} {ray:?}");
            }
        }
    }
}

#[test]
fn a_ray_leaves_a_closed_surface_exactly_once_even_across_structures() {
    let random = &mut Stream::new(2);
    let shapes: [fn(Vec3) -> Vec3; 3] = [|p| p, Vec3::normalize, |p| p * vec3(1.0, 300.0, 0.5)];
    for (place, shape) in PLACES.into_iter().flat_map(|place| shapes.map(|shape| (place, shape))) {
        let mesh = Mesh::closed(random, 4, shape).placed(place);
        for kind in KINDS {
            let build = |indices| Triangles::new(&mesh.positions, indices, Build { kind, parallel: false });
            let parts: Vec<_> = mesh.indices.chunks(151).map(build).collect();
            for _ in 0..500 {
                let inside = [Vec3::ZERO, (point(random) * 2.0).round() / 8.0, point(random) * 0.3];
                let origin = inside[random.below(3)] * place.0 + place.1;
                let (ray, level) = (ray(origin, mesh.target(random) - origin), level(random));
                let crossings = parts.iter().map(|part| offered(level, part, ray, Verdict::Ignore).0.len());
                assert_eq!(crossings.sum::<usize>(), 1, "{kind:?} {ray:?}");
            }
        }
    }
}

#[test]
fn unsound_rays_meet_nothing() {
    let mesh = Mesh::closed(&mut Stream::new(3), 3, |p| p);
    let sound = ray(Vec3::ZERO, vec3(0.1, 0.2, 0.3));
    let mut rays = vec![
        Ray { direction: Vec3A::ZERO, ..sound },
        Ray { near: f32::NAN, ..sound },
        Ray { far: f32::NAN, ..sound },
        Ray { near: 9.0, far: 1.0, ..sound },
    ];
    for (axis, bad) in (0..3).flat_map(|axis| [(axis, f32::NAN), (axis, f32::INFINITY)]) {
        let (mut origin, mut direction) = (sound.origin, sound.direction);
        (origin[axis], direction[axis]) = (bad, bad);
        rays.extend([Ray { origin, ..sound }, Ray { direction, ..sound }]);
    }
    for triangles in KINDS.map(|kind| mesh.build(kind)) {
        for ray in &rays {
            assert_eq!(offered(Level::new(), &triangles, *ray, Verdict::Ignore).0, [], "{ray:?}");
            assert_eq!(mesh.brute_force(ray), [], "{ray:?}");
        }
    }
}

#[test]
fn unsound_triangles_are_left_out() {
    let positions = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NAN, Vec3::INFINITY, Vec3::MAX, Vec3::MIN];
    let ray = ray(Vec3::ZERO, vec3(1.0, 2.0, 3.0));
    for build in KINDS.map(|kind| Build { kind, parallel: false }) {
        let unsound = [[0, 1, 3], [0, 4, 2], [0, 1, 99]];
        let none = Triangles::new(&positions, &unsound, build);
        assert!(none.bounds().is_empty());
        assert_eq!(offered(Level::new(), &none, ray, Verdict::Ignore).0, []);
        let indices = [&unsound[..], &[[0, 1, 2]], &[[5, 6, 6]; 40]].concat();
        let (found, _) =
            offered(Level::new(), &Triangles::new(&positions, &indices, build), ray, Verdict::Ignore);
        assert_eq!(found.iter().map(|crossing| crossing.triangle).collect::<Vec<_>>(), [3]);
    }
}

#[test]
fn piles_and_endless_ranges_of_size_stay_small_and_right() {
    let corners = [vec3(1.0, -1.0, -1.0), vec3(1.0, 2.0, -1.0), vec3(1.0, -1.0, 2.0)];
    for growth in [1.0f32, 1.02] {
        let positions = (-1500..1500).flat_map(|i| corners.map(|corner| corner * growth.powi(i))).collect();
        let mesh = Mesh { positions, indices: (0..3000).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect() };
        for triangles in KINDS.map(|kind| mesh.build(kind)) {
            assert!(triangles.bytes() < 3000 * 500);
            let (found, _) = offered(Level::new(), &triangles, ray(Vec3::ZERO, Vec3::X), Verdict::Ignore);
            assert_eq!(found.len(), 3000);
        }
    }
}

#[test]
fn the_hierarchy_is_small_does_little_work_and_is_the_same_on_any_threads() {
    let mesh = Mesh::closed(&mut Stream::new(4), 32, Vec3::normalize);
    let [serial, parallel] = [false, true].map(|parallel| {
        let triangles = Triangles::new(&mesh.positions, &mesh.indices, Build { kind: Kind::Bvh, parallel });
        let (random, mut counts) = (&mut Stream::new(5), Counts::default());
        for _ in 0..1000 {
            let mut ray = ray(point(random) * 0.5, point(random));
            let _ = dispatch!(Level::new(), simd => triangles.intersect(simd, &mut ray, &mut counts, |_| Verdict::Accept));
        }
        (triangles.bytes(), counts)
    });
    assert_eq!(serial, parallel);
    let (bytes, counts) = serial;
    assert!(bytes < 45 * mesh.indices.len(), "{bytes}");
    assert!(counts.nodes < 8000 && counts.primitives < 50_000, "{counts:?}");
}
