//! Polygons, and how they are cut into faces.

use glam::DVec3;
use tomales_geometry::{Class, Shape, Type, Variable};

use crate::faces::{check_faces, faces, lattice, open_edges, points, surface, vectors};

fn flat(corners: &[[i8; 2]]) -> Vec<Variable> {
    points(&corners.iter().flat_map(|&[x, y]| [x.into(), y.into(), 0.0]).collect::<Vec<f32>>())
}

/// The area of each face as seen from +z.
fn areas(shape: &Shape) -> Vec<f64> {
    let diagonals = |face: tomales_geometry::Face| -> DVec3 {
        (face.point(1.0, 1.0) - face.point(0.0, 0.0)).cross(face.point(0.0, 1.0) - face.point(1.0, 0.0))
    };
    faces(shape).into_iter().map(|face| 0.5 * diagonals(face).z).collect()
}

#[test]
fn a_holed_polygon_keeps_its_area_its_winding_and_every_boundary_vertex() {
    let outline = [[0, 0], [2, 0], [4, 0], [6, 0], [6, 3], [6, 6], [3, 4], [0, 6], [0, 3]];
    let hole = [[1, 1], [2, 1], [3, 1], [3, 2], [1, 2]];
    for sign in [1, -1] {
        let corners: Vec<_> = outline.iter().chain(&hole).map(|&[x, y]| [x * sign, y]).collect();
        let shape = Shape::general_polygon(&[9, 5], flat(&corners)).unwrap();
        check_faces(&shape);
        assert_eq!(areas(&shape).iter().sum::<f64>(), f64::from(28 * sign));
        assert!(areas(&shape).iter().all(|area| area * f64::from(sign) > 0.0));
        assert_eq!(open_edges(&faces(&shape), 1), 14);
    }
}

#[test]
fn convex_quadrilaterals_stay_whole_and_concave_ones_are_cut() {
    let kite = |tip: i8| Shape::polygon(flat(&[[0, 0], [4, 0], [tip, tip], [0, 4]])).unwrap();
    assert_eq!(areas(&kite(3)), [12.0]);
    assert_eq!(areas(&kite(1)), [2.0, 2.0]);

    let (first, mut second) = (kite(1), kite(3));
    assert!(!first.same_topology(&second));
    second.cut_like(&first);
    assert!(first.same_topology(&second));
}

#[test]
fn pieces_refer_to_their_polygon_and_its_corners() {
    let corners = [[0, 0], [2, 0], [3, 2], [1, 3], [-1, 2], [1, -2]];
    let shape =
        Shape::points_polygons(&[3, 2, 5], vec![0, 5, 1, 0, 1, 0, 1, 2, 3, 4], flat(&corners)).unwrap();
    let described: Vec<_> = (0..3).map(|face| surface(&shape).corners(face)).collect();
    assert_eq!(described.iter().map(|corners| corners.uniform).collect::<Vec<_>>(), [0, 2, 2]);
    assert_eq!((described[0].varying, described[0].face_varying), ([0, 5, 1, 1], [0, 1, 2, 2]));
    assert_eq!((described[1].varying, described[1].face_varying), ([0, 1, 3, 2], [5, 6, 8, 7]));
    assert_eq!(vectors(&lattice(&faces(&shape)[0], 2).normal), [glam::Vec3::Z; 9]);
}

#[test]
fn short_arrays_are_named() {
    let triangle = || flat(&[[0, 0], [1, 0], [0, 1]]);
    let message = |indices: &[u32], variables| {
        Shape::points_polygons(&[3], indices.to_vec(), variables).unwrap_err().to_string()
    };
    assert_eq!(message(&[0, 1], triangle()), "the array of vertex indices needs 3 values, but has 2");
    assert_eq!(message(&[0, 1, 7], triangle()), "\"P\" needs 24 values for 8 vertex elements, but has 9");
    let colour = Variable::new("Cs", Class::Constant, Type::Color, vec![1.0; 3]);
    assert_eq!(message(&[0, 1, 2], vec![colour]), "the positions \"P\" are missing");
}

#[test]
fn tangled_polygons_are_cut_without_a_fault() {
    let numbers = crate::faces::scatter(6000);
    for (case, chunk) in numbers.chunks(30).enumerate() {
        let corners: Vec<_> =
            chunk.chunks(2).map(|pair| [0, 1].map(|axis| (pair[axis] * 3.0) as i8)).collect();
        let outline = (case % 13) as u32;
        let shape = Shape::general_polygon(&[outline, 2, 13 - outline], flat(&corners)).unwrap();
        assert!(areas(&shape).len() <= 17);
    }
}

#[test]
fn appended_polygons_equal_one_request_for_them_all() {
    let outlines: [&[[i8; 2]]; 5] = [
        &[[0, 0], [1, 0], [0, 1]],
        &[[2, 0], [3, 0], [2, 1]],
        &[[0, 0], [4, 0], [1, 1], [0, 4]],
        &[[0, 0], [1, 1]],
        &[[5, 5], [6, 5], [6, 6], [5, 6]],
    ];
    let numbered = |corners: &[[i8; 2]], numbers: Vec<f32>| {
        [flat(corners), vec![Variable::new("k", Class::Uniform, Type::Float, numbers)]].concat()
    };
    let polygon = |index: usize| Shape::polygon(numbered(outlines[index], vec![index as f32])).unwrap();
    let mut joined = polygon(0);
    assert!((1..5).all(|index| joined.append(&polygon(index))));
    assert!(!joined.append(&Shape::polygon(flat(outlines[0])).unwrap()));
    let variables = numbered(&outlines.concat(), vec![0.0, 1.0, 2.0, 3.0, 4.0]);
    let whole = Shape::points_polygons(&[3, 3, 4, 2, 4], (0..16).collect(), variables).unwrap();
    assert!(joined.same_topology(&whole));
    assert_eq!((areas(&joined), &joined.variables), (areas(&whole), &whole.variables));
}
