//! Patches, patch meshes, NURBS and their trim curves.

use glam::{DVec3, Vec3};
use tomales_geometry::{
    Class, Coverage, CubicBasis, Knots, PatchAxis, Shape, Spline, TrimCurves, TrimLoops, TrimSense, Type,
    Variable,
};

use crate::faces::{check_faces, cracks, faces, lattice, points, scatter, surface, vectors};

#[rustfmt::skip]
const MATRICES: [(&str, usize, f32, [f32; 16]); 5] = [
    ("bezier", 3, 1.0, [-1., 3., -3., 1., 3., -6., 3., 0., -3., 3., 0., 0., 1., 0., 0., 0.]),
    ("b-spline", 1, 6.0, [-1., 3., -3., 1., 3., -6., 3., 0., -3., 0., 3., 0., 1., 4., 1., 0.]),
    ("catmull-rom", 1, 2.0, [-1., 3., -3., 1., 2., -5., 4., -1., -1., 0., 1., 0., 0., 2., 0., 0.]),
    ("hermite", 2, 1.0, [2., 1., -2., 1., -3., -2., 3., -1., 0., 1., 0., 0., 1., 0., 0., 0.]),
    ("power", 4, 1.0, [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.]),
];

#[test]
fn bicubic_patches_equal_their_matrix_form() {
    let control = scatter(48);
    for (name, step, divisor, matrix) in MATRICES {
        let matrix = matrix.map(|entry| entry / divisor);
        let weight = |t: f32, vertex: usize| (0..4).fold(0.0, |sum, row| sum * t + matrix[4 * row + vertex]);
        let term = |i: usize| Vec3::from_slice(&control[3 * i..]) * weight(0.3, i % 4) * weight(0.9, i / 4);
        let expected = (0..16).map(term).sum::<Vec3>().as_dvec3();
        for basis in [CubicBasis::named(name, step).unwrap(), CubicBasis::new(matrix, step)] {
            let patch = Shape::patch(Spline::Cubic(basis), Spline::Cubic(basis), points(&control)).unwrap();
            assert!(faces(&patch)[0].point(0.3, 0.9).abs_diff_eq(expected, 1e-5), "{name}");
            check_faces(&patch);
        }
    }
}

#[test]
fn periodic_meshes_are_closed_in_any_continuous_basis() {
    let cubic = |&(_, step, divisor, matrix): &(_, _, f32, [f32; 16])| {
        Spline::Cubic(CubicBasis::new(matrix.map(|entry| entry / divisor), step))
    };
    for spline in MATRICES[..4].iter().map(cubic).chain([Spline::Linear]) {
        let axis = PatchAxis { spline, count: 6, periodic: true };
        assert_eq!(cracks(&Shape::patch_mesh(axis, axis, points(&scatter(108))).unwrap()), 0, "{spline:?}");
    }
}

#[test]
fn mesh_corners_wrap_and_cover_the_unit_square() {
    let u = PatchAxis { spline: Spline::Linear, count: 4, periodic: true };
    let mesh =
        Shape::patch_mesh(u, PatchAxis { count: 3, periodic: false, ..u }, points(&scatter(36))).unwrap();
    let last = surface(&mesh).corners(7);
    assert_eq!((last.uniform, last.varying), (7, [7, 4, 11, 8]));
    assert_eq!(last.uv, [[0.75, 0.5], [1.0, 0.5], [0.75, 1.0], [1.0, 1.0]]);
}

#[test]
fn a_height_field_lies_over_its_parameters() {
    let axis = PatchAxis {
        spline: Spline::Cubic(CubicBasis::named("b-spline", 1).unwrap()),
        count: 5,
        periodic: false,
    };
    let heights = Variable::new("Pz", Class::Vertex, Type::Float, vec![2.0; 25]);
    let field = Shape::patch_mesh(axis, axis, vec![heights]).unwrap();
    assert!(faces(&field)[1].point(0.2, 0.6).abs_diff_eq(DVec3::new(0.6, 0.3, 2.0), 1e-14));
}

const CIRCLE_KNOTS: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0, 4.0, 4.0, 4.0];
const CIRCLE_X: [f32; 9] = [1.0, 1.0, 0.0, -1.0, -1.0, -1.0, 0.0, 1.0, 1.0];
const CIRCLE_Y: [f32; 9] = [0.0, 1.0, 2.0, 1.0, 0.0, -1.0, -2.0, -1.0, 0.0];
const CIRCLE_W: [f32; 9] = [1.0, 1.0, 2.0, 1.0, 1.0, 1.0, 2.0, 1.0, 1.0];
const LINE: Knots = Knots { count: 2, order: 2, knots: &[-2.0, -2.0, 2.0, 2.0], min: -2.0, max: 2.0 };

#[test]
fn a_rational_cylinder_is_round() {
    let vertex =
        |i: usize| [CIRCLE_X[i % 9], CIRCLE_Y[i % 9], (i / 9) as f32 * CIRCLE_W[i % 9], CIRCLE_W[i % 9]];
    let control = Variable::new("Pw", Class::Vertex, Type::HPoint, (0..18).flat_map(vertex).collect());
    let round = Knots { count: 9, order: 3, knots: &CIRCLE_KNOTS, min: 0.0, max: 4.0 };
    let cylinder = Shape::nurbs(round, LINE, None, vec![control]).unwrap();
    check_faces(&cylinder);
    assert_eq!(cracks(&cylinder), 2 * 4 * 8);
    for face in faces(&cylinder) {
        assert!((face.point(0.3, 0.6).truncate().length() - 1.0).abs() < 1e-14);
    }
}

/// The recurrence of Cox and de Boor.
fn b_spline(knots: &[f32], t: f64) -> f64 {
    let last = knots.len() - 1;
    if last == 1 {
        return f64::from(f64::from(knots[0]) <= t && t < f64::from(knots[1]));
    }
    let ramp =
        |from: f32, to: f32| if from == to { 0.0 } else { (t - f64::from(from)) / f64::from(to - from) };
    ramp(knots[0], knots[last - 1]) * b_spline(&knots[..last], t)
        + ramp(knots[last], knots[1]) * b_spline(&knots[1..], t)
}

#[test]
fn nurbs_of_any_order_equal_their_definition_within_their_range() {
    for order in [2, 3, 4, 6, 11] {
        let count = order + 4;
        let knots: Vec<f32> = (0..count + order).map(|i| (i * i / 3) as f32).collect();
        let (min, max) = (knots[order - 1] + 0.5, knots[count] - 0.25);
        let control = scatter(6 * count);
        let shape =
            Shape::nurbs(Knots { count, order, knots: &knots, min, max }, LINE, None, points(&control))
                .unwrap();
        check_faces(&shape);
        for (index, face) in faces(&shape).iter().enumerate() {
            let [[start, _], [end, _], ..] = surface(&shape).corners(index).uv;
            let t = f64::from(min + (max - min) * (0.6 * start + 0.4 * end));
            let vertex = |i: usize| Vec3::from_slice(&control[3 * i..]).as_dvec3();
            let expected: DVec3 = (0..count).map(|i| vertex(i) * b_spline(&knots[i..=i + order], t)).sum();
            assert!(face.point(0.4, 0.0).abs_diff_eq(expected, 1e-5), "order {order}");
            let field = surface(&shape).vertex_field(index, &vertex).unwrap();
            assert_eq!(field.point(0.4, 0.7), face.point(0.4, 0.7));
        }
    }
}

#[test]
fn varying_values_follow_a_cut_range() {
    let mut variables = points(&scatter(12));
    variables.push(Variable::new("s", Class::Varying, Type::Float, vec![0.0, 4.0, 0.0, 4.0]));
    let shape = Shape::nurbs(Knots { min: -1.0, max: 1.0, ..LINE }, LINE, None, variables).unwrap();
    let values = surface(&shape).corners(0).varying.map(|index| shape.variables[0].floats[index as usize]);
    assert_eq!(values, [1.0, 3.0, 1.0, 3.0]);
}

#[test]
fn bad_knots_are_refused() {
    let message = |u: Knots| Shape::nurbs(u, LINE, None, points(&scatter(12))).unwrap_err().to_string();
    assert_eq!(message(Knots { knots: &[0.0, 1.0], ..LINE }), "the array of knots needs 4 values, but has 2");
    assert_eq!(
        message(Knots { knots: &[0.0, 2.0, 1.0, 3.0], ..LINE }),
        "knots must not decrease, but 1 follows 2"
    );
    assert!(message(Knots { min: 5.0, max: 6.0, ..LINE }).contains("leaves nothing"));
    assert!(message(Knots { order: 99, ..LINE }).contains("limit of 32"));
}

#[test]
fn a_circular_trim_keeps_a_disk_or_the_rest() {
    let (min, max, u, v, w) = (&[0.0], &[4.0], &CIRCLE_X, &CIRCLE_Y, &CIRCLE_W);
    let curves = TrimCurves {
        curve_counts: &[1],
        orders: &[3],
        knots: &CIRCLE_KNOTS,
        min,
        max,
        counts: &[9],
        u,
        v,
        w,
    };
    let loops = TrimLoops::new(&curves).unwrap();
    for (sense, middle) in [(TrimSense::Inside, Coverage::Kept), (TrimSense::Outside, Coverage::Removed)] {
        let shape = Shape::nurbs(LINE, LINE, Some((&loops, sense)), points(&scatter(12))).unwrap();
        let trim = surface(&shape).trim().unwrap();
        for (sine, cosine) in (0..500).map(|step| (step as f32).sin_cos()) {
            for radius in [0.1, 0.2499, 0.2501, 0.4] {
                let kept = trim.keeps(0.5 + radius * cosine, 0.5 + radius * sine);
                assert_eq!(kept, (radius < 0.25) == (sense == TrimSense::Inside));
            }
        }
        assert_eq!(trim.classify([0.4, 0.4], [0.65, 0.65]), middle);
        assert_eq!(trim.classify([0.4, 0.4], [0.7, 0.7]), Coverage::Mixed);
        assert_eq!(trim.classify([0.0, 0.0], [1.0, 1.0]), Coverage::Mixed);
        assert!(![middle, Coverage::Mixed].contains(&trim.classify([0.7, 0.7], [1.0, 1.0])));
    }
}

#[test]
fn the_teapot_faces_outward() {
    let teapot = Shape::teapot();
    check_faces(&teapot);
    let faces = faces(&teapot);
    assert_eq!(faces.len(), 32);
    // The rim, the lid's edge, and both ends of the spout and of the handle.
    assert_eq!(cracks(&teapot), (4 + 4 + 4 + 4) * 8);
    for row in [&[4, 5, 6, 7][..], &[12, 13, 14, 15], &[25, 27], &[28, 30]] {
        let part = row[0];
        let centre =
            row.iter().map(|&face| faces[face].point(0.5, 0.5)).sum::<DVec3>().as_vec3() / row.len() as f32;
        let vertices = lattice(&faces[part], 2);
        assert!(
            vectors(&vertices.normal)[4].dot(vectors(&vertices.position)[4] - centre) > 0.0,
            "face {part}"
        );
    }
}
