//! What must hold for every face, and the ways in which the other tests make and look at shapes.

use std::collections::HashMap;

use glam::{DMat4, DVec3, Vec3};
use tomales_geometry::{Class, Domain, Face, Form, Shape, Surface, Type, Variable, Vertices, Wanted};

pub const EVERYTHING: Wanted = Wanted { normals: true, tangents: true };

pub fn points(floats: &[f32]) -> Vec<Variable> {
    vec![Variable::new("P", Class::Vertex, Type::Point, floats.to_vec())]
}

pub fn surface(shape: &Shape) -> &dyn Surface {
    match &shape.form {
        Form::Surface(surface) => &**surface,
        Form::Mesh(mesh) => mesh,
        _ => panic!("not a surface"),
    }
}

pub fn faces(shape: &Shape) -> Vec<Face> {
    (0..surface(shape).face_count()).map(|index| surface(shape).face(index)).collect()
}

pub fn steps(count: usize, [start, end]: [f64; 2]) -> Vec<f64> {
    (0..=count).map(|step| start + (end - start) * step as f64 / count as f64).collect()
}

pub fn vectors(planes: &[Vec<f32>; 3]) -> Vec<Vec3> {
    (0..planes[0].len()).map(|index| Vec3::from(planes.each_ref().map(|plane| plane[index]))).collect()
}

pub fn lattice(face: &Face, count: usize) -> Vertices {
    let mut vertices = Vertices::default();
    face.evaluate(&steps(count, [0.0, 1.0]), &steps(count, [0.0, 1.0]), EVERYTHING, &mut vertices);
    vertices
}

/// Repeatable numbers between -1 and 1.
pub fn scatter(count: usize) -> Vec<f32> {
    (1..=count).map(|index| ((index * index) as f64 * 12.9898).sin() as f32).collect()
}

pub fn skewed() -> DMat4 {
    DMat4::from_translation(DVec3::new(0.3, -2.0, 11.0))
        * DMat4::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7)
        * DMat4::from_scale(DVec3::new(1.0, -1.5, 0.8))
}

/// Bounds hold their points, the ways to evaluate agree, and tangents and normals are those of the positions.
pub fn check_faces(shape: &Shape) {
    let mut projective = skewed();
    projective.z_axis.w = 0.02;
    let domains =
        [Domain::UNIT, Domain { u: [0.13, 0.59], v: [0.5, 1.0] }, Domain { u: [0.0, 0.01], v: [0.0, 0.02] }];
    for (index, face) in faces(shape).into_iter().enumerate() {
        let rough = surface(shape).rough_bound(index).padded(1e-9);
        assert!(vectors(&lattice(&face, 4).position).into_iter().all(|position| rough.contains(position)));
        for transform in [skewed(), projective] {
            let moved = face.transformed(&transform);
            assert!(moved.point(0.3, 0.8).abs_diff_eq(transform.project_point3(face.point(0.3, 0.8)), 1e-12));
            domains.iter().for_each(|domain| check_domain(&moved, domain));
            check_tangents(&moved, 0.31, 0.62);
            check_tangents(&moved, 0.07, 0.04);
        }
    }
}

fn check_domain(face: &Face, domain: &Domain) {
    let (us, vs) = (steps(10, domain.u), steps(8, domain.v));
    let uv: Vec<[f64; 2]> = vs.iter().flat_map(|&v| us.iter().map(move |&u| [u, v])).collect();
    let mut vertices = Vertices::default();
    face.evaluate(&us, &vs, EVERYTHING, &mut vertices);
    face.evaluate_points(&uv, EVERYTHING, &mut vertices);
    for planes in [&vertices.position, &vertices.normal, &vertices.u_tangent, &vertices.v_tangent] {
        let all = vectors(planes);
        assert_eq!(all[..uv.len()], all[uv.len()..]);
    }
    let bound = face.bound(domain);
    for (position, &[u, v]) in vectors(&vertices.position).into_iter().zip(&uv) {
        assert!(bound.contains(position), "{position} at {u}, {v} is outside {bound:?}");
        assert!(position.as_dvec3().abs_diff_eq(face.point(u, v), 1e-5));
    }
    assert!(vectors(&vertices.normal).iter().all(|normal| normal.is_normalized()));
}

fn check_tangents(face: &Face, u: f64, v: f64) {
    const STEP: f64 = 1e-6;
    let u_tangent = (face.point(u + STEP, v) - face.point(u - STEP, v)) / (2.0 * STEP);
    let v_tangent = (face.point(u, v + STEP) - face.point(u, v - STEP)) / (2.0 * STEP);
    let mut vertices = Vertices::default();
    face.evaluate_points(&[[u, v]], EVERYTHING, &mut vertices);
    let agrees = |planes, expected: DVec3| vectors(planes)[0].as_dvec3().abs_diff_eq(expected, 1e-4);
    assert!(agrees(&vertices.u_tangent, u_tangent) && agrees(&vertices.v_tangent, v_tangent));
    assert!(agrees(&vertices.normal, u_tangent.cross(v_tangent).normalize()));
}

/// Dices the faces, and counts the lattice edges that no other runs back along, bit for bit.
pub fn open_edges(faces: &[Face], count: usize) -> usize {
    let mut balance: HashMap<[[u32; 3]; 2], i32> = HashMap::new();
    for face in faces {
        let positions = vectors(&lattice(face, count).position);
        let bits = |index: usize| positions[index].to_array().map(|value| (value + 0.0).to_bits());
        let row = count + 1;
        for first in (0..count).flat_map(|v| (0..count).map(move |u| v * row + u)) {
            for pair in [first, first + 1, first + row + 1, first + row, first].windows(2) {
                let (a, b) = (bits(pair[0]), bits(pair[1]));
                *balance.entry([a.min(b), a.max(b)]).or_default() += a.cmp(&b) as i32;
            }
        }
    }
    balance.values().filter(|&&sum| sum != 0).count()
}

/// The open edges of a shape, which must be as many in object space as after a transform.
pub fn cracks(shape: &Shape) -> usize {
    let moved: Vec<Face> = faces(shape).iter().map(|face| face.transformed(&skewed())).collect();
    open_edges(&faces(shape), 8).max(open_edges(&moved, 8))
}
