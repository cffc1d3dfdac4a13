//! Quadrics, against their equations.

use glam::{DVec3, Vec3};
use tomales_geometry::{Class, Domain, Shape, Type, Variable};

use crate::faces::{check_faces, cracks, faces, lattice, open_edges, vectors};

#[test]
fn quadrics_follow_the_equations_of_the_specification() {
    let (u, v) = (0.37_f64, 0.81_f64);
    let turned =
        |x: f64, y: f64, z: f64| glam::DMat3::from_rotation_z((u * 250.0).to_radians()) * DVec3::new(x, y, z);
    let latitude = (-0.25_f64).asin() * (1.0 - v) + 0.75_f64.asin() * v;
    let phi = (30.0 + 270.0 * v).to_radians();
    let height = 1.0 + 3.0 * v;
    let cases = [
        (
            Shape::sphere(2.0, -0.5, 1.5, 250.0, vec![]),
            turned(2.0 * latitude.cos(), 0.0, 2.0 * latitude.sin()),
        ),
        (Shape::cone(3.0, 2.0, 250.0, vec![]), turned(2.0 * (1.0 - v), 0.0, 3.0 * v)),
        (Shape::cylinder(2.0, 1.0, 4.0, 250.0, vec![]), turned(2.0, 0.0, height)),
        (Shape::disk(3.0, 2.0, 250.0, vec![]), turned(2.0 * (1.0 - v), 0.0, 3.0)),
        (
            Shape::hyperboloid([1.0, -1.0, 1.0], [2.0, 1.0, 4.0], 250.0, vec![]),
            turned(1.0 + v, 2.0 * v - 1.0, height),
        ),
        (Shape::paraboloid(2.0, 1.0, 4.0, 250.0, vec![]), turned(height.sqrt(), 0.0, height)),
        (
            Shape::torus(3.0, 0.5, 30.0, 300.0, 250.0, vec![]),
            turned(3.0 + 0.5 * phi.cos(), 0.0, 0.5 * phi.sin()),
        ),
    ];
    for (shape, expected) in cases {
        let shape = shape.unwrap();
        assert!(faces(&shape)[0].point(u, v).abs_diff_eq(expected, 1e-14), "{shape:?}");
        check_faces(&shape);
    }
}

#[test]
fn a_sphere_is_closed_and_its_normals_are_radial_even_at_the_poles() {
    let sphere = Shape::sphere(2.0, -2.0, 2.0, 360.0, vec![]).unwrap();
    check_faces(&sphere);
    assert_eq!(cracks(&sphere), 0);
    let vertices = lattice(&faces(&sphere)[0], 13);
    let normals = vectors(&vertices.normal);
    for (position, normal) in vectors(&vertices.position).iter().zip(&normals) {
        assert!(position.abs_diff_eq(normal * 2.0, 1e-6));
    }
    assert_eq!(normals[..14], [Vec3::NEG_Z; 14]);
    assert!(faces(&sphere)[0].bound(&Domain::UNIT).size().max_element() < 4.0 * 1.2);
}

#[test]
fn different_quadrics_share_their_rims_bit_for_bit() {
    let parts = [
        Shape::paraboloid(3.0, 0.0, 4.0, 360.0, vec![]),
        Shape::sphere(5.0, 4.0, 5.0, 360.0, vec![]),
        Shape::torus(3.0, 0.7, 0.0, 360.0, 360.0, vec![]),
        Shape::disk(0.0, 0.3, -360.0, vec![]),
        Shape::cone(1.0, 0.3, 360.0, vec![]),
    ];
    let all: Vec<_> = parts.iter().flat_map(|part| faces(part.as_ref().unwrap())).collect();
    assert_eq!(open_edges(&all, 11), 0);
}

#[test]
fn apexes_have_the_limit_of_the_normals_round_them() {
    let cone = lattice(&faces(&Shape::cone(1.0, 1.0, 360.0, vec![]).unwrap())[0], 4);
    let normals = vectors(&cone.normal);
    assert!((0..5).all(|column| normals[20 + column].abs_diff_eq(normals[column], 1e-6)));
    let bowl = Shape::paraboloid(1.0, 0.0, 2.0, 360.0, vec![]).unwrap();
    check_faces(&bowl);
    assert!(
        vectors(&lattice(&faces(&bowl)[0], 4).normal)[..5].iter().all(|n| n.abs_diff_eq(Vec3::NEG_Z, 1e-5))
    );
}

#[test]
fn a_sphere_of_no_size_is_still_finite() {
    let vertices = lattice(&faces(&Shape::sphere(0.0, 0.0, 0.0, 0.0, vec![]).unwrap())[0], 3);
    assert!(vertices.position.iter().chain(&vertices.normal).flatten().all(|value| value.is_finite()));
}

#[test]
fn bad_input_is_named() {
    let colours = |floats: Vec<f32>| vec![Variable::new("Cs", Class::Varying, Type::Color, floats)];
    let message = |variables| Shape::disk(0.0, 1.0, 360.0, variables).unwrap_err().to_string();
    assert_eq!(message(colours(vec![0.0; 9])), "\"Cs\" needs 12 values for 4 varying elements, but has 9");
    assert_eq!(message(colours(vec![f32::NAN; 12])), "value 0 of \"Cs\" is not a finite number");
    assert_eq!(Shape::disk(0.0, 1.0, 360.0, colours(vec![0.0; 15])).unwrap().variables[0].floats.len(), 12);
    assert!(Shape::sphere(f32::INFINITY, 0.0, 1.0, 360.0, vec![]).is_err());
}
