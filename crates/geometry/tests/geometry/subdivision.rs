//! Subdivision surfaces, against their known limits.

use glam::{DVec3, Vec3};
use tomales_geometry::{Boundary, Class, CubicBasis, Scheme, Shape, Spline, Tag, Type, Variable};

use crate::faces::{check_faces, cracks, faces, lattice, points, scatter, surface, vectors};

const CUBE: [u32; 24] = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5];
const OCTAHEDRON: [u32; 24] = [0, 1, 2, 1, 3, 2, 3, 4, 2, 4, 0, 2, 1, 0, 5, 3, 1, 5, 4, 3, 5, 0, 4, 5];
const TIPS: [f32; 18] = [1., 0., 0., 0., 1., 0., 0., 0., 1., -1., 0., 0., 0., -1., 0., 0., 0., -1.];
const BORDER: Tag = Tag::InterpolateBoundary(Boundary::EdgesAndCorners);

fn cube_corners() -> Vec<f32> {
    (0..8).flat_map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })).collect()
}

fn cube(tags: &[Tag]) -> Shape {
    Shape::subdivision(Scheme::CatmullClark, &[4; 6], CUBE.to_vec(), tags, points(&cube_corners())).unwrap()
}

fn octahedron(scheme: Scheme, tags: &[Tag]) -> Shape {
    Shape::subdivision(scheme, &[3; 8], OCTAHEDRON.to_vec(), tags, points(&TIPS)).unwrap()
}

/// A sheet of 3 by 3 quadrilaterals, or of twice as many triangles.
fn sheet(scheme: Scheme, tags: &[Tag], control: &[f32]) -> Shape {
    let offsets: &[u32] = if scheme == Scheme::Loop { &[0, 1, 5, 0, 5, 4] } else { &[0, 1, 5, 4] };
    let indices = (0..9).flat_map(|cell| offsets.iter().map(move |offset| cell / 3 * 4 + cell % 3 + offset));
    let counts: &[u32] = if scheme == Scheme::Loop { &[3; 18] } else { &[4; 9] };
    Shape::subdivision(scheme, counts, indices.collect(), tags, points(control)).unwrap()
}

fn bumpy() -> Vec<f32> {
    scatter(16).iter().enumerate().flat_map(|(i, &z)| [(i % 4) as f32, (i / 4) as f32, z]).collect()
}

#[test]
fn limit_points_are_the_known_ones() {
    let face = &faces(&cube(&[]))[1];
    assert!(face.point(1.0, 1.0).abs_diff_eq(DVec3::splat(0.5), 1e-15));
    assert!(face.point(0.5, 0.5).abs_diff_eq(DVec3::Z * 68.0 / 81.0, 1e-15));
    assert!(vectors(&lattice(face, 1).normal)[3].abs_diff_eq(Vec3::ONE.normalize(), 1e-6));
    let face = &faces(&octahedron(Scheme::Loop, &[]))[0];
    assert!(face.point(0.4, 1.0).abs_diff_eq(DVec3::Z * 24.0 / 55.0, 1e-15));
    assert_eq!(vectors(&lattice(face, 1).normal), [Vec3::X, Vec3::Y, Vec3::Z, Vec3::Z]);
}

#[test]
fn a_regular_mesh_is_a_b_spline_and_its_boundary_faces_are_not_drawn() {
    let spline = Spline::Cubic(CubicBasis::named("b-spline", 1).unwrap());
    let expected = faces(&Shape::patch(spline, spline, points(&bumpy())).unwrap())[0].point(0.2, 0.7);
    let drawn = faces(&sheet(Scheme::CatmullClark, &[], &bumpy()));
    assert_eq!(drawn.len(), 1);
    assert!(drawn[0].point(0.2, 0.7).abs_diff_eq(expected, 1e-14));
}

#[test]
fn patches_of_regular_faces_equal_the_limit_of_the_refinement_rules() {
    // A trace of sharpness forces a level of refinement, and changes nothing else.
    let trace = Tag::Corner { vertices: &[1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14], sharpness: &[1e-30] };
    for scheme in [Scheme::CatmullClark, Scheme::Loop] {
        let [plain, refined] =
            [&[BORDER][..], &[BORDER, trace]].map(|tags| faces(&sheet(scheme, tags, &bumpy())));
        for (plain, refined) in plain.iter().zip(refined) {
            for [u, v] in [[0.1, 0.2], [0.9, 0.1], [0.5, 0.4], [0.7, 0.8], [0.0, 1.0]] {
                assert!(plain.point(u, v).abs_diff_eq(refined.point(u, v), 1e-12), "{scheme:?}");
            }
        }
    }
}

#[test]
fn closed_meshes_stay_closed_with_any_features() {
    for sharpness in [0.0, 0.4, 1.0, 2.5, 10.0] {
        let sharpness = &[sharpness];
        let tags =
            [Tag::Crease { vertices: &[0, 1, 3, 2], sharpness }, Tag::Corner { vertices: &[5], sharpness }];
        for shape in [cube(&tags), octahedron(Scheme::Loop, &tags), octahedron(Scheme::CatmullClark, &tags)] {
            check_faces(&shape);
            assert_eq!(cracks(&shape), 0, "sharpness {sharpness:?}");
            // The surface runs into each corner's limit point.
            assert!(
                faces(&shape)
                    .iter()
                    .all(|face| face.point(1e-9, 1e-9).abs_diff_eq(face.point(0.0, 0.0), 1e-5))
            );
        }
    }
}

#[test]
fn a_cube_with_every_edge_sharp_is_a_cube() {
    let chains: [&[u32]; 4] = [&[0, 1, 3, 2, 0, 4, 5, 7, 6, 4], &[1, 5], &[3, 7], &[2, 6]];
    let shape = cube(&chains.map(|vertices| Tag::Crease { vertices, sharpness: &[f32::INFINITY] }));
    assert!(faces(&shape)[1].point(0.25, 0.875).abs_diff_eq(DVec3::new(-0.5, 0.75, 1.0), 1e-15));
}

#[test]
fn boundaries_and_holes_follow_their_tags() {
    for scheme in [Scheme::CatmullClark, Scheme::Loop] {
        for boundary in [Boundary::EdgesAndCorners, Boundary::Edges] {
            let shape = sheet(scheme, &[Tag::InterpolateBoundary(boundary)], &bumpy());
            check_faces(&shape);
            assert_eq!(cracks(&shape), 12 * 8);
        }
    }
    let holed = sheet(Scheme::CatmullClark, &[BORDER, Tag::Hole(&[4])], &bumpy());
    assert_eq!((cracks(&holed), surface(&holed).corners(4).uniform), (16 * 8, 5));
    assert_eq!(faces(&holed)[0].point(0.0, 0.0).as_vec3(), Vec3::from_slice(&bumpy()));
}

#[test]
fn two_cubes_that_share_an_edge_are_mended() {
    let mut control = cube_corners();
    control.extend(cube_corners().chunks(3).flat_map(|p| [p[0] + 2.0, p[1] + 2.0, p[2]]));
    let second = CUBE.map(|vertex| if vertex % 4 == 0 { vertex + 3 } else { vertex + 8 });
    let shape =
        Shape::subdivision(Scheme::CatmullClark, &[4; 12], [CUBE, second].concat(), &[], points(&control))
            .unwrap();
    check_faces(&shape);
    assert_eq!((faces(&shape).len(), cracks(&shape)), (12, 0));
}

#[test]
fn tangled_meshes_stay_finite_and_within_their_bounds() {
    for (case, numbers) in scatter(24 * 60).chunks(24).enumerate() {
        let indices: Vec<u32> = numbers.iter().map(|number| (number.abs() * 1e4) as u32 % 7).collect();
        let (scheme, counts): (_, &[u32]) = match case % 3 {
            0 => (Scheme::Loop, &[3, 3, 3, 2, 3, 3, 3, 3]),
            1 => (Scheme::CatmullClark, &[4; 6]),
            _ => (Scheme::CatmullClark, &[5, 3, 1, 4, 6, 0, 5]),
        };
        for face in
            faces(&Shape::subdivision(scheme, counts, indices, &[BORDER], points(&scatter(21))).unwrap())
        {
            let (vertices, bound) = (lattice(&face, 3), face.bound(&tomales_geometry::Domain::UNIT));
            assert!(
                vectors(&vertices.position).iter().all(|&position| bound.contains(position)),
                "case {case}"
            );
            assert!(vectors(&vertices.normal).iter().all(|normal| normal.is_normalized()), "case {case}");
        }
    }
}

#[test]
fn linear_variables_are_split_with_the_faces() {
    let mut variables = points(&TIPS);
    variables.push(Variable::new("s", Class::FaceVarying, Type::Float, (0..24).map(|i| i as f32).collect()));
    let shape =
        Shape::subdivision(Scheme::CatmullClark, &[3; 8], OCTAHEDRON.to_vec(), &[], variables).unwrap();
    let corners = surface(&shape).corners(3);
    assert_eq!(corners.uniform, 1);
    assert_eq!(
        corners.face_varying.map(|index| shape.variables[0].floats[index as usize]),
        [3.0, 3.5, 4.0, 4.0]
    );
}
