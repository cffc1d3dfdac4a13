//! Levels of detail of meshes, as they are chosen and switched.

use tomales_render::{Overrides, Settings, Switching};

use crate::stage::{Picture, array, assert_near, render, render_with};

const VIEW: &str = "Format 32 32 1 PixelSamples 4 4 Clipping 1 1e4";

/// A ball of radius 0.9 and 2,048 faces.
fn ball() -> String {
    let point = |index: u32| {
        let (round, up) = (
            (index % 64) as f32 / 32.0 * std::f32::consts::PI,
            (index / 64) as f32 / 32.0 * std::f32::consts::PI,
        );
        let radius = if index / 64 == 32 { 0.0 } else { 0.9 * up.sin() };
        [radius * round.cos(), 0.9 * up.cos(), radius * round.sin()]
    };
    let face = |index: u32| {
        let next = index / 64 * 64 + (index + 1) % 64;
        [index, next, next + 64, index + 64]
    };
    let (indices, points) = (array((0..2048).flat_map(face)), array((0..33 * 64).flat_map(point)));
    format!("PointsPolygons {} {indices} \"P\" {points}", array([4; 2048]))
}

/// Without perspective, distance changes the level and nothing else.
fn at_distance(lod: &str, distance: f32) -> String {
    format!("Attribute \"lod\" {lod} Translate 0 0 {distance} {}", ball())
}

fn largest_change(first: &Picture, second: &Picture) -> f32 {
    first.pixels.iter().zip(&second.pixels).map(|(a, b)| (a[3] - b[3]).abs()).fold(0.0, f32::max)
}

#[test]
fn every_selection_and_switch_saves_work_and_keeps_the_outline() {
    let whole = render(VIEW, &at_distance("\"switch\" \"off\"", 50.0));
    for selection in ["\"error\" 0.25", "\"area\" 8", "\"visiblearea\" 4", "\"range\" 13"] {
        for switch in ["discrete", "blend", "fade", "geomorph"] {
            let lod = format!("{selection} \"switch\" {switch:?}");
            let picture = render(VIEW, &at_distance(&lod, 50.0));
            assert!(picture.counter("micropolygons") < whole.counter("micropolygons") * 3 / 2, "{lod}");
            assert!(picture.pixels != whole.pixels, "{lod}");
            assert_near(picture.area() / whole.area(), 1.0, 0.015, &lod);
            assert_near(picture.middle()[3], 1.0, 1e-6, &lod);
        }
    }
    let far = |lod: &str| render("Format 4 4 1", &at_distance(lod, 50.0)).counter("micropolygons");
    assert!(far("\"error\" 0.25") * 20 < far("\"switch\" \"off\""));
}

#[test]
fn the_users_option_reaches_rays_and_the_contents_of_procedurals() {
    let options = format!("{VIEW} ArchiveBegin \"ball\" {} ArchiveEnd", ball());
    let world = "Translate 0 0 50 Procedural \"DelayedReadArchive\" [\"ball\"] [-2 2 -2 2 -2 2]";
    let overrides = Overrides { lod: Some(Switching::Blend), lod_error: Some(3.0), ..Overrides::default() };
    let [diced, traced] = ["hidden", "raytrace"].map(|hider| {
        let settings = Settings { overrides: overrides.clone(), ..Settings::default() };
        render_with(settings, &format!("{options} Hider {hider:?}"), world)
    });
    assert!(largest_change(&diced, &render(&options, world)) > 0.3);
    assert!(largest_change(&diced, &traced) < 0.1);
}

#[test]
fn only_a_discrete_switch_pops() {
    // Levels of about 62 and 31 triangles meet within this dolly.
    let pop = |switch: &str| {
        let frame = |step: i32| {
            render(VIEW, &at_distance(&format!("\"range\" 10 \"switch\" {switch:?}"), 106.0 + step as f32))
        };
        let frames: Vec<Picture> = (0..14).map(frame).collect();
        frames.windows(2).map(|pair| largest_change(&pair[0], &pair[1])).fold(0.0, f32::max)
    };
    let [discrete, blend, geomorph] = ["discrete", "blend", "geomorph"].map(pop);
    assert!(discrete > 0.6 && blend < 0.2 && geomorph < 0.25, "{discrete} {blend} {geomorph}");
}

#[test]
fn hysteresis_keeps_the_last_frames_level_until_the_change_is_large() {
    let second = |hysteresis: f32, distances: [f32; 2]| {
        let [first, second] = distances.map(|at| {
            at_distance(&format!("\"range\" 10 \"switch\" \"discrete\" \"hysteresis\" {hysteresis}"), at)
        });
        render(&format!("{VIEW} WorldBegin {first} WorldEnd"), &second).pixels
    };
    let (near, far) = (second(0.0, [106.0; 2]), second(0.0, [106.0, 119.0]));
    assert!(near != far);
    assert!(second(0.5, [106.0, 119.0]) == near && second(0.5, [119.0, 106.0]) == far);
    assert!(second(0.5, [106.0, 150.0]) == second(0.0, [150.0; 2]));
}

#[test]
fn a_fading_object_shows_in_its_share_of_the_samples() {
    // The diagonal of the ball's bound is 49.9 pixels.
    let area = |sizes: &str| {
        render(VIEW, &at_distance(&format!("\"switch\" \"fade\" \"fade\" [{sizes}]"), 50.0)).area()
    };
    assert_near(area("39.9 79.9") / area("1 4"), 0.25, 0.02, "share");
    assert_eq!(area("50 60"), 0.0);
}

#[test]
fn what_is_mostly_hidden_gets_less_detail() {
    let wall = "Polygon \"P\" [-2 -2 5  0.8 -2 5  0.8 2 5  -2 2 5]";
    let seen = |lod: &str| render(VIEW, &format!("{wall} {}", at_distance(lod, 50.0)));
    let (open, hidden) = (render(VIEW, &at_distance("\"visiblearea\" 2", 50.0)), seen("\"visiblearea\" 2"));
    let strip = |picture: &Picture| (0..32).map(|y| picture.at(30, y)[3]).collect::<Vec<f32>>();
    assert!(strip(&hidden) != strip(&open));
    assert!(strip(&seen("\"area\" 2")) == strip(&render(VIEW, &at_distance("\"area\" 2", 50.0))));
}
