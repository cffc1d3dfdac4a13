//! Levels of detail of meshes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use tomales_geometry::{Class, Form, Mesh, Shape, Type, Variable};

use crate::faces::points;

const SIDE: u32 = 32;

fn corners_of_lattice() -> Vec<u32> {
    let cells = (0..SIDE * SIDE).map(|cell| cell / SIDE * (SIDE + 1) + cell % SIDE);
    cells.flat_map(|first| [first, first + 1, first + SIDE + 2, first + SIDE + 1]).collect()
}

fn places() -> impl Iterator<Item = Vec2> {
    (0..(SIDE + 1).pow(2))
        .map(|index| Vec2::new((index % (SIDE + 1)) as f32, (index / (SIDE + 1)) as f32) / SIDE as f32)
}

fn lattice(position: impl Fn(Vec2) -> Vec3, more: Option<Variable>) -> Arc<Shape> {
    let mut variables = points(&places().flat_map(|place| position(place).to_array()).collect::<Vec<_>>());
    variables.extend(more);
    Arc::new(Shape::points_polygons(&[4; (SIDE * SIDE) as usize], corners_of_lattice(), variables).unwrap())
}

/// Of radius 1, with repeated vertices at its poles and along its seam.
fn ball() -> Arc<Shape> {
    let position = |place: Vec2| {
        let round = Vec2::from_angle(place.x.fract() * std::f32::consts::TAU);
        let up = Vec2::from_angle(place.y * std::f32::consts::PI);
        (round * if place.y == 1.0 { 0.0 } else { up.y }).extend(-up.x)
    };
    lattice(position, None)
}

fn mesh(shape: &Shape) -> &Mesh {
    let Form::Mesh(mesh) = &shape.form else { panic!("a level is a mesh") };
    mesh
}

fn triangles(shape: &Shape) -> Vec<[Vec3; 3]> {
    let mesh = mesh(shape);
    let corners =
        |face| [0, 1, 2].map(|corner| Vec3::from(mesh.positions[mesh.vertices(face)[corner] as usize]));
    (0..mesh.face_count()).map(corners).collect()
}

fn area([a, b, c]: [Vec3; 3]) -> f32 {
    0.5 * (b - a).cross(c - a).length()
}

fn volume(shape: &Shape) -> f32 {
    triangles(shape).iter().map(|[a, b, c]| a.cross(*b).dot(*c) / 6.0).sum()
}

/// How many edges have no partner that runs the other way.
fn open_edges(shape: &Shape) -> usize {
    let mut balance: HashMap<_, i32> = HashMap::new();
    for triangle in triangles(shape) {
        let [a, b, c] = triangle.map(|point| (point + 0.0).to_array().map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().filter(|&&sum| sum != 0).count()
}

#[test]
fn the_levels_of_a_ball_are_closed_keep_its_volume_and_stray_about_as_far_as_they_say() {
    let ball = ball();
    let levels = ball.levels().unwrap();
    assert!(levels.triangle_count(levels.coarsest()) <= 16);
    let whole = volume(&levels.morphed(0, 0.0));
    for level in 1..=levels.coarsest() {
        let shape = levels.shape(level);
        assert_eq!(open_edges(&shape), 0);
        assert!(levels.error(level) > levels.error(level - 1));
        assert!((volume(&shape) / whole - 1.0).abs() < 0.15, "level {level}: {}", volume(&shape) / whole);
        let probes = triangles(&shape).into_iter().flat_map(|[a, b, c]| [a, (a + b + c) / 3.0]);
        let strays = probes.map(|point| (point.length() - 1.0).abs()).fold(0.0, f32::max);
        assert!((0.2..2.0).contains(&(strays / levels.error(level))), "level {level}: {strays}");
        assert_eq!(levels.with_error(levels.error(level)), level as f32);
        assert_eq!(levels.with_triangles(levels.triangle_count(level) as f32), level as f32);
    }
}

#[test]
fn a_level_stays_closed_as_it_turns_into_the_next() {
    let ball = ball();
    let levels = ball.levels().unwrap();
    for level in 0..levels.coarsest() {
        assert_eq!(open_edges(&levels.morphed(level, 0.4)), 0);
        let arrived: Vec<_> = triangles(&levels.morphed(level, 1.0));
        let arrived: Vec<_> = arrived.into_iter().filter(|[a, b, c]| a != b && b != c && c != a).collect();
        assert_eq!(arrived, triangles(&levels.shape(level + 1)));
    }
}

#[test]
fn a_border_keeps_every_vertex() {
    let hills = lattice(|place| place.extend(0.1 * (9.0 * place.x).sin() * (7.0 * place.y).cos()), None);
    let levels = hills.levels().unwrap();
    let coarsest = levels.shape(levels.coarsest());
    assert!(mesh(&coarsest).face_count() < 300);
    assert_eq!(open_edges(&coarsest), 4 * SIDE as usize);
    let on_border = |position: &&[f32; 3]| position[..2].iter().any(|&at| at == 0.0 || at == 1.0);
    assert!(mesh(&hills).positions.iter().filter(on_border).all(|at| mesh(&coarsest).positions.contains(at)));
}

#[test]
fn a_painted_square_keeps_its_outline_whichever_class_paints_it() {
    let is_inside = |cell: u32| (8..24).contains(&(cell % SIDE)) && (8..24).contains(&(cell / SIDE));
    for (class, repeats) in [(Class::Uniform, 1), (Class::FaceVarying, 4)] {
        let paint = (0..SIDE * SIDE * repeats).map(|index| f32::from(is_inside(index / repeats))).collect();
        let sheet =
            lattice(|place| place.extend(0.0), Some(Variable::new("paint", class, Type::Float, paint)));
        let levels = sheet.levels().unwrap();
        let shape = levels.shape(levels.with_error(1e-3) as usize);
        assert!(mesh(&shape).face_count() < 300);
        let paint = |face: usize| {
            shape.variables[0].floats
                [if repeats == 1 { face } else { mesh(&shape).vertices(face)[0] as usize }]
        };
        let painted: f32 =
            triangles(&shape).into_iter().enumerate().map(|(face, at)| paint(face) * area(at)).sum();
        assert!((painted - 0.25).abs() < 1e-5, "{painted}");
    }
}

#[test]
fn a_spot_of_colour_on_a_flat_sheet_outlasts_the_plain_part() {
    let spot = |place: Vec2| f32::from(place == Vec2::splat(0.5));
    let color =
        Variable::new("Cs", Class::Vertex, Type::Color, places().flat_map(|at| [spot(at); 3]).collect());
    let sheet = lattice(|place| place.extend(0.0), Some(color));
    let levels = sheet.levels().unwrap();
    let shape = levels.shape(levels.with_error(1e-3) as usize);
    assert!(mesh(&shape).face_count() < 300);
    assert_eq!(shape.variables[0].floats.iter().sum::<f32>(), 3.0);
}

#[test]
fn tangled_and_collapsed_meshes_do_no_harm() {
    assert!(lattice(|_| Vec3::ONE, None).levels().is_none());
    let mut random = tomales_math::hash::Stream::new(3);
    for scale in [1e-30, 1.0, 1e30] {
        let heights: Vec<f32> = places().map(|_| random.between(0.0, 2.0).floor()).collect();
        let height = |place: Vec2| heights[((place.y * (SIDE + 1) as f32 + place.x) * SIDE as f32) as usize];
        let shape = lattice(|place| (place * 20.0).round().extend(height(place)) * scale, None);
        let Some(levels) = shape.levels() else { continue };
        for level in 0..=levels.coarsest() {
            assert!(
                triangles(&levels.morphed(level, 0.5)).as_flattened().iter().all(|point| point.is_finite())
            );
        }
    }
}
