//! The meshes of blobbies.

use std::sync::Arc;

use glam::{DVec3, Mat4, Vec3};
use tomales_geometry::{Blobby, Class, Form, Ground, Shape, Type, Variable};

use crate::faces::{faces, open_edges};

/// Two balls with fields of radius 2, at x = 0 and x = `apart`, then the constant 0.5.
fn balls(apart: f32) -> Vec<f32> {
    let ball =
        |x: f32| (Mat4::from_translation(Vec3::X * x) * Mat4::from_scale(Vec3::splat(2.0))).to_cols_array();
    [&ball(0.0)[..], &ball(apart), &[0.5]].concat()
}

fn closed_mesh(blobby: &Blobby) -> (Shape, Vec<Vec3>) {
    let shape = Blobby::polygonise(std::slice::from_ref(blobby), 4000.0).remove(0);
    assert_eq!(open_edges(&faces(&shape), 1), 0);
    let Form::Mesh(mesh) = &shape.form else { panic!("not a mesh") };
    let positions: Vec<Vec3> = mesh.positions.iter().copied().map(Vec3::from).collect();
    assert!(positions.iter().all(|&position| blobby.bound().contains(position)));
    (shape, positions)
}

/// The volume inside, in unit spheres. It is negative if the faces look inward.
fn volume(code: &[u32], floats: &[f32]) -> f64 {
    let (shape, _) = closed_mesh(&Blobby::new(3, code, floats, &[], vec![]).unwrap());
    let cone = |face: &tomales_geometry::Face| {
        face.point(0.0, 0.0).dot(face.point(1.0, 0.0).cross(face.point(0.0, 1.0)))
    };
    faces(&shape).iter().map(cone).sum::<f64>() / (8.0 * std::f64::consts::PI)
}

#[test]
fn a_lone_ellipsoid_is_a_sphere_of_half_its_radius() {
    let (shape, positions) = closed_mesh(&Blobby::new(1, &[1001, 0], &balls(0.0), &[], vec![]).unwrap());
    assert!(positions.len() > 500);
    for (index, position) in positions.iter().enumerate() {
        assert!(position.abs_diff_eq(Vec3::from_slice(shape.variables[0].element(index)), 2e-3));
    }
}

#[test]
fn each_operation_gives_the_volume_of_its_level_set() {
    // The volume where (1 - r^2 / 4)^3 exceeds a level.
    let ball = |level: f64| (4.0 * (1.0 - level.cbrt())).powf(1.5);
    let threshold = 27.0 / 64.0;
    let lens = 5.0 / 16.0;
    let cases: [(&[u32], f32, f64); 8] = [
        (&[0, 2, 0, 1], 0.0, ball(threshold / 2.0)),
        (&[1, 2, 0, 1], 0.0, ball(f64::sqrt(threshold))),
        (&[2, 2, 0, 1], 1.0, 2.0 - lens),
        (&[3, 2, 0, 1], 1.0, lens),
        (&[1000, 32, 1, 2, 1, 2, 4, 0, 3], 0.0, ball(threshold * 2.0)),
        (&[1000, 32, 5, 0, 2], 0.0, ball(threshold / 2.0)),
        (&[6, 1, 4, 0, 2], 0.0, ball(threshold / 2.0)),
        (&[7, 0], 1.0, 1.0),
    ];
    for (code, apart, expected) in cases {
        let actual = volume(&[&[1001, 0, 1001, 16], code].concat(), &balls(apart));
        assert!((actual / expected - 1.0).abs() < 0.06, "{code:?}: {actual} for {expected}");
    }
}

#[test]
fn segments_join_without_a_bulge() {
    let segment = |from: f32, to: f32| {
        [&[from, 0.0, 0.0, to, 0.0, 0.0, 1.0][..], &Mat4::IDENTITY.to_cols_array()].concat()
    };
    let floats = [segment(-2.0, 0.0), segment(0.0, 2.0)].concat();
    let (_, positions) =
        closed_mesh(&Blobby::new(2, &[1002, 0, 1002, 23, 0, 2, 0, 1], &floats, &[], vec![]).unwrap());
    let radius = (1.0 - (27.0_f32 / 64.0).powf(1.0 / 3.5)).sqrt();
    let middle: Vec<_> = positions.iter().filter(|position| position.x.abs() < 1.0).collect();
    assert!(middle.len() > 100 && middle.iter().all(|p| (p.y.hypot(p.z) - radius).abs() < 2e-3));
}

#[test]
fn variables_blend_by_field_strength() {
    let weights = vec![Variable::new("k", Class::Vertex, Type::Float, vec![0.0, 1.0])];
    let blobby = Blobby::new(2, &[1001, 0, 1001, 16, 0, 2, 0, 1], &balls(2.0), &[], weights).unwrap();
    let (shape, positions) = closed_mesh(&blobby);
    for (position, value) in positions.iter().zip(&shape.variables[1].floats) {
        let field = |x: f32| (1.0 - position.distance_squared(Vec3::X * x) / 4.0).max(0.0).powi(3);
        assert!((value - field(2.0) / (field(0.0) + field(2.0))).abs() < 1e-4);
    }
}

#[test]
fn vertices_follow_their_own_leaves_to_the_next_key() {
    let key = |apart| Blobby::new(2, &[1001, 0, 1001, 16, 0, 2, 0, 1], &balls(apart), &[], vec![]).unwrap();
    let keys = [key(4.0), key(7.0)];
    assert!(keys[0].same_topology(&keys[1]));
    let shapes = Blobby::polygonise(&keys, 1000.0);
    assert!(shapes[0].same_topology(&shapes[1]));
    for (before, after) in faces(&shapes[0]).iter().zip(faces(&shapes[1])) {
        let start = before.point(0.0, 0.0);
        let shift = if start.x > 2.0 { 3.0 } else { 0.0 };
        assert!(after.point(0.0, 0.0).abs_diff_eq(start + DVec3::X * shift, 1e-5));
    }
}

#[derive(Debug)]
struct Floor;

impl Ground for Floor {
    fn height(&self, point: DVec3) -> f64 {
        point.z + 0.5
    }
}

#[test]
fn a_repeller_keeps_the_surface_off_the_ground() {
    let floats = [&balls(0.0)[..16], &[0.4, 0.05, 0.3, 0.08]].concat();
    let blobby =
        Blobby::new(2, &[1001, 0, 1003, 0, 16, 0, 2, 0, 1], &floats, &[Some(Arc::new(Floor))], vec![]);
    let lowest = closed_mesh(&blobby.unwrap()).1.iter().map(|position| position.z).fold(0.0, f32::min);
    assert!((-0.5..-0.3).contains(&lowest), "{lowest}");
}

#[test]
fn bad_code_is_refused() {
    let message = |code: &[u32]| Blobby::new(1, code, &balls(0.0), &[], vec![]).unwrap_err().to_string();
    assert_eq!(message(&[1001, 0, 8]), "a blobby has no opcode 8");
    assert_eq!(message(&[1001, 0, 6, 1]), "there is no earlier instruction 1: there are 1, numbered from 0");
    assert_eq!(message(&[1001, 20]), "the array of floats needs 36 values, but has 33");
    assert!(message(&[1001, 0, 0, 5, 0]).contains("operands"));
}
