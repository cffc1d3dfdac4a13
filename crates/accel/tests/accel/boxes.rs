//! Every structure visits the boxes that a ray meets.

use std::ops::ControlFlow;

use fearless_simd::{Level, dispatch};
use glam::Vec3;
use tomales_accel::{Boxes, Build, Counts, Ray};
use tomales_math::Bounds;
use tomales_math::hash::Stream;

use crate::scenes::{KINDS, Mesh, PLACES, level, point, ray};

pub fn bounds_of(mesh: &Mesh) -> Vec<Bounds> {
    (0..mesh.indices.len()).map(|i| Bounds::of(mesh.corners(i).map(Vec3::from))).collect()
}

/// The slab test in double precision.
pub fn meets(ray: &Ray, bounds: Bounds) -> bool {
    let (mut near, mut far) = (f64::from(ray.near), f64::from(ray.far));
    for axis in 0..3 {
        let [low, high] = [bounds.min, bounds.max].map(|p| f64::from(p[axis]) - f64::from(ray.origin[axis]));
        let slope = f64::from(ray.direction[axis]);
        if slope != 0.0 {
            near = near.max((low / slope).min(high / slope));
            far = far.min((low / slope).max(high / slope));
        } else if low > 0.0 || high < 0.0 {
            return false;
        }
    }
    near <= far
}

pub fn visited(level: Level, boxes: &Boxes, mut ray: Ray, mut visit: impl FnMut(u32, &mut Ray)) -> Vec<u32> {
    let mut found = Vec::new();
    let visit = |index, ray: &mut Ray, _: &mut Counts| {
        found.push(index);
        visit(index, ray);
        ControlFlow::Continue(())
    };
    let _ = dispatch!(level, simd => boxes.traverse(simd, &mut ray, &mut Counts::default(), visit));
    found
}

#[test]
fn each_box_that_a_ray_meets_is_visited_once_and_no_other() {
    let random = &mut Stream::new(6);
    for (place, count) in PLACES.into_iter().flat_map(|place| [1, 12, 600].map(|count| (place, count))) {
        let mesh = Mesh::soup(random, count).placed(place);
        let bounds = bounds_of(&mesh);
        let structures = KINDS.map(|kind| (kind, Boxes::new(&bounds, Build { kind, parallel: false })));
        for _ in 0..200 {
            let ray = mesh.ray(random, place.0);
            let slack = 1e-5 * (ray.origin.length() + 2.0 * (place.0 + place.1));
            for (kind, boxes) in &structures {
                let mut visits = vec![0; bounds.len()];
                visited(level(random), boxes, ray, |index, _| visits[index as usize] += 1);
                for (&bounds, visits) in bounds.iter().zip(visits) {
                    let allowed =
                        u32::from(meets(&ray, bounds))..=u32::from(meets(&ray, bounds.padded(slack)));
                    assert!(allowed.contains(&visits), "{kind:?} {ray:?} {bounds:?}");
                }
            }
        }
    }
}

#[test]
fn a_shortened_ray_spares_the_boxes_behind() {
    let row: Vec<_> = (0..500).map(|i| Bounds::of([Vec3::X * i as f32]).padded(0.25)).collect();
    for boxes in KINDS.map(|kind| Boxes::new(&row, Build { kind, parallel: false })) {
        for (ray, first) in [(ray(Vec3::X * 99.5, Vec3::X), 100), (ray(Vec3::X * 99.5, -Vec3::X), 99)] {
            let end = |index: u32, ray: &mut Ray| ray.far = (index as f32 - 99.5).abs();
            let found = visited(Level::new(), &boxes, ray, end);
            assert!(found.len() <= 12 && found.last() == Some(&first), "{found:?}");
        }
    }
}

#[test]
fn unsound_boxes_are_left_out_and_vast_ones_are_not() {
    let unit = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE };
    let bounds = [
        Bounds::EMPTY,
        Bounds { max: Vec3::ONE.with_y(f32::NAN), ..unit },
        Bounds { max: Vec3::ONE.with_x(f32::INFINITY), ..unit },
        unit,
        Bounds { min: Vec3::MIN, max: Vec3::MAX },
    ];
    for build in KINDS.map(|kind| Build { kind, parallel: false }) {
        for count in [0, 3, 4, 5] {
            let boxes = Boxes::new(&bounds[..count], build);
            let mut found = visited(Level::new(), &boxes, ray(Vec3::ZERO, Vec3::Z), |_, _| ());
            found.sort();
            assert_eq!(found, (3..count as u32).collect::<Vec<_>>(), "{build:?}");
        }
    }
}

#[test]
fn many_boxes_take_little_memory() {
    let random = &mut Stream::new(7);
    let bounds: Vec<_> = (0..30_000).map(|_| Bounds::of([point(random)]).padded(0.01)).collect();
    let bytes = Boxes::new(&bounds, Build::default()).bytes();
    assert!(bytes < 50 * bounds.len(), "{bytes}");
}
