//! A sample counts each crossing of a surface once, wherever the eye is.
//!
//! A ray from inside a closed surface crosses it an odd number of times, and from outside an even
//! number. One crack or one overlap breaks that.

use std::f32::consts::TAU;

use tomales_math::hash::Stream;

use crate::stage::{CUBE_FACES, CUBE_POINTS, HIDERS, ONE_SAMPLE, Picture, array, assert_near, render};

/// A closed surface around the origin.
pub struct Closed {
    pub rib: String,
    /// Where the x axis leaves it.
    reach: f32,
    /// The radius of a ball that it holds.
    room: f32,
    /// Whether it is one primitive with continuous normals.
    pub smooth: bool,
}

fn ball_of_triangles(rings: usize) -> String {
    let sides = 2 * rings;
    let point = |ring: usize, side: usize| {
        let (latitude, longitude) =
            (0.5 * TAU * ring as f32 / rings as f32, TAU * side as f32 / sides as f32);
        let radius = if ring.is_multiple_of(rings) { 0.0 } else { latitude.sin() };
        [latitude.cos(), radius * longitude.cos(), radius * longitude.sin()]
    };
    let points = array((0..=rings).flat_map(|ring| (0..sides).flat_map(move |side| point(ring, side))));
    let corners = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)];
    let quad =
        |index: usize| corners.map(|(down, round)| (index / sides + down) * sides + (index + round) % sides);
    let counts = array(vec![3; 2 * rings * sides]);
    format!(
        "PointsPolygons {counts} {} \"P\" {points} \"N\" {points}",
        array((0..rings * sides).flat_map(quad))
    )
}

/// A ring whose tube holds the origin. Uniform cubic B-splines reach two thirds of a diamond of control points.
fn spline_ring() -> String {
    let diamond = [(1.5, 0.0), (0.0, 1.5), (-1.5, 0.0), (0.0, -1.5)];
    let net = diamond
        .iter()
        .flat_map(|&(out, up)| diamond.map(|(x, y)| [x * (3.0 + out) - 3.0, y * (3.0 + out), up]));
    let mesh = "PatchMesh \"bicubic\" 4 \"periodic\" 4 \"periodic\"";
    format!("Basis \"b-spline\" 1 \"b-spline\" 1 {mesh} \"P\" {}", array(net.flatten()))
}

pub fn closed_surfaces() -> Vec<Closed> {
    let closed = |rib: &str, reach, room, smooth| Closed { rib: rib.into(), reach, room, smooth };
    vec![
        closed("Sphere 1 -1 1 360", 1.0, 1.0, true),
        closed("Rotate 90 0 1 0 Sphere 1 -1 1 360", 1.0, 1.0, true),
        closed("Translate -3 0 0 Torus 3 1 0 360 360", 1.0, 0.9, true),
        closed(&spline_ring(), 1.0, 0.7, true),
        closed(&ball_of_triangles(6), 1.0, 0.9, true),
        closed(&ball_of_triangles(90), 1.0, 0.9, true),
        closed(
            &format!("SubdivisionMesh \"catmull-clark\" {CUBE_FACES} {CUBE_POINTS}"),
            68.0 / 81.0,
            0.8,
            true,
        ),
        closed(&format!("PointsPolygons {CUBE_FACES} {CUBE_POINTS}"), 1.0, 1.0, false),
        closed("Cylinder 1 -1 1 360 Disk -1 1 360 Translate 0 0 1 Cone 1 1 360", 1.0, 1.0, false),
    ]
}

fn turn(random: &mut Stream) -> String {
    format!(
        "Rotate {} {}",
        random.between(0.0, 360.0),
        [0; 3].map(|_| random.between(-1.0, 1.0).to_string()).join(" ")
    )
}

/// Looks in a random direction from a point of the surface's x axis.
fn look(random: &mut Stream, eye: f32, options: &str, world: &str) -> (Picture, String) {
    let (fov, rate, scale) =
        (random.between(30.0, 140.0), [1, 4, 30][random.below(3)], [1e-3, 1.0, 1e3][random.below(3)]);
    let options = format!("Format 96 96 1 {ONE_SAMPLE} Projection \"perspective\" \"fov\" {fov} {options}");
    let place = format!("Scale {scale} {scale} {scale} {} Translate {} 0 0", turn(random), -eye);
    let world = format!("ShadingRate {rate} Opacity [.5 .5 .5] {place} {world}");
    (render(&options, &world), format!("{options}\n{:.400}", world))
}

fn assert_parity(parity: u32, (picture, scene): (Picture, String)) {
    let wrong = picture.crossings().filter(|crossings| crossings % 2 != parity).count();
    assert_eq!(wrong, 0, "samples with the wrong number of crossings in\n{scene}");
}

#[test]
fn from_inside_and_outside_however_near_the_surface() {
    let random = &mut Stream::new(1);
    for surface in closed_surfaces() {
        for gap in [0.6, 1e-2, 1e-4] {
            for hider in HIDERS {
                assert_parity(1, look(random, surface.reach - gap, hider, &surface.rib));
                assert_parity(0, look(random, surface.reach + gap, hider, &surface.rib));
            }
        }
    }
}

#[test]
fn a_convex_surface_is_crossed_exactly_once_from_inside() {
    let random = &mut Stream::new(2);
    for surface in closed_surfaces()
        .iter()
        .filter(|surface| !surface.rib.contains("Torus") && !surface.rib.contains("Patch"))
    {
        for jitter in [0, 1] {
            let (picture, scene) =
                look(random, 0.5, &format!("Hider \"hidden\" \"jitter\" [{jitter}]"), &surface.rib);
            assert!(picture.pixels.iter().all(|pixel| pixel[3] == 0.5), "{scene}");
        }
    }
}

#[test]
fn an_eye_on_the_surface_sees_nothing_torn() {
    let random = &mut Stream::new(3);
    for surface in closed_surfaces() {
        // The surface is on one side of the eye or the other by rounding, and is enclosed in any case.
        let world =
            format!("Opacity [1 1 1] TransformBegin {} TransformEnd Sphere 20 -20 20 360", surface.rib);
        let (picture, scene) = look(random, surface.reach, "", &world);
        assert!(picture.pixels.iter().all(|pixel| pixel[3] == 1.0), "{scene}");
        assert!(picture.counter("micropolygons") < 1_000_000, "{scene}");
    }
    let options = format!("Format 96 96 1 {ONE_SAMPLE} Projection \"perspective\"");
    let picture = render(&options, "Opacity [.5 .5 .5] Translate 0 0 1 Rotate 37 1 2 3 Sphere 1 -1 1 360 ");
    assert!(picture.crossings().all(|crossings| crossings == 1 || crossings == 2));
}

#[test]
fn after_displacement() {
    let random = &mut Stream::new(4);
    for surface in closed_surfaces().iter().filter(|surface| surface.smooth) {
        for shader in ["bumps", "filtered"] {
            // Noise lies between 0 and 1, so the surface moves one way by less than the height.
            let scale_free =
                |height: f32| format!("Displacement \"{shader}\" \"height\" {height} {}", surface.rib);
            let options = format!("Format 96 96 1 {ONE_SAMPLE} Projection \"perspective\" \"fov\" 100");
            for (parity, eye) in [(1, 0.0), (1, surface.reach - 0.16), (0, surface.reach + 0.16)] {
                let world = format!(
                    "Opacity [.5 .5 .5] {} Translate {} 0 0 {}",
                    turn(random),
                    -eye,
                    scale_free(0.15)
                );
                assert_parity(parity, (render(&options, &world), format!("{world:.400}")));
            }
        }
    }
}

#[test]
fn while_moving_and_out_of_focus() {
    let random = &mut Stream::new(5);
    for surface in closed_surfaces() {
        for distance in [0.01, 0.3] {
            let travel = distance * surface.room;
            let slide = format!(
                "MotionBegin [0 .4 1] Translate 0 0 0 Translate {travel} 0 0 Translate 0 {travel} {travel} MotionEnd"
            );
            let spin =
                format!("MotionBegin [0 1] Rotate 0 1 0 0 Rotate {} 1 0 0 MotionEnd", 200.0 * distance);
            let bumps = if surface.smooth { "Displacement \"bumps\"" } else { "" };
            for (lens, shader) in [("", ""), ("DepthOfField 4 .5 2", bumps)] {
                let options =
                    format!("Format 64 64 1 {ONE_SAMPLE} Shutter 0 1 {lens} Projection \"perspective\"");
                let world =
                    format!("Opacity [.5 .5 .5] {} {slide} {spin} {shader} {}", turn(random), surface.rib);
                assert_parity(1, (render(&options, &world), format!("{options}\n{world:.400}")));
            }
        }
    }
}

#[test]
fn a_camera_that_flies_through_a_ball_is_inside_for_its_share_of_the_time() {
    let camera = "MotionBegin [0 1] Translate 0 0 4 Translate 0 0 -4 MotionEnd";
    let options = format!("Format 128 128 1 {ONE_SAMPLE} Shutter 0 1 Projection \"perspective\" {camera}");
    let picture = render(&options, "Opacity [.5 .5 .5] Rotate 50 1 1 0 Sphere 1 -1 1 360");
    let inside = picture.crossings().filter(|crossings| crossings % 2 == 1).count();
    assert_near(inside as f32 / picture.pixels.len() as f32, 0.25, 0.015, "the share of samples from inside");
}

#[test]
fn samples_exactly_on_edges_and_vertices_count_once() {
    // Without jitter, every sample lies on a vertex of this sheet of triangles.
    let options =
        format!("Format 16 16 1 {ONE_SAMPLE} Hider \"hidden\" \"jitter\" [0] ScreenWindow 0 16 0 16");
    let points = (0..18 * 18).flat_map(|index| [(index % 18) as f32 - 0.5, (index / 18) as f32 - 0.5, 1.0]);
    let corners =
        (0..17 * 17).flat_map(|cell| [0, 1, 19, 0, 19, 18].map(|step| cell / 17 * 18 + cell % 17 + step));
    let sheet =
        format!("PointsPolygons {} {} \"P\" {}", array(vec![3; 2 * 17 * 17]), array(corners), array(points));
    assert!(
        render(&options, &format!("Opacity [.5 .5 .5] {sheet}")).crossings().all(|crossings| crossings == 1)
    );
}
