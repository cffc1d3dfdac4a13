//! The pictures that explain a render.

use std::collections::HashSet;

use glam::Vec3;
use tomales_render::{Explanation, Image, Overrides, Settings, Switching};

use crate::render;

/// 16 pixels to a unit. The exposure and the imager are not for an explanation.
fn explain(explanation: Explanation, world: &str, overrides: Overrides) -> Image {
    let rib = format!(
        "Format 128 128 1 ScreenWindow -4 4 -4 4 Exposure 3 2.2 Imager \"background\" \"color bgcolor\" [1 0 1] WorldBegin {world} WorldEnd"
    );
    render(&rib, Settings { explanation: Some(explanation), overrides, ..Settings::default() }).1
}

fn square(left: f32, right: f32, depth: f32) -> String {
    format!(
        "Patch \"bilinear\" \"P\" [{left} -3 {depth}  {right} -3 {depth}  {left} 3 {depth}  {right} 3 {depth}]\n"
    )
}

fn color(image: &Image, x: i32) -> Vec3 {
    Vec3::from_slice(image.pixel(x, 60).unwrap())
}

#[test]
fn depth_complexity_counts_hidden_surfaces_too() {
    let world: String =
        [(-3.0, 1.0), (-1.0, 2.0), (1.0, 3.0)].map(|(left, depth)| square(left, 3.0, depth)).concat();
    let image = explain(Explanation::Depth, &world, Overrides::default());
    assert_eq!(color(&image, 4), Vec3::ZERO);
    for (x, count) in [(32, 1.0), (64, 2.0), (96, 3.0)] {
        assert!(color(&image, x).abs_diff_eq(Explanation::Depth.color(count), 1e-3), "{count}");
    }
}

#[test]
fn the_size_of_micropolygons_follows_the_shading_rate() {
    let world =
        format!("ShadingRate 0.25 {} ShadingRate 4 {}", square(-4.0, 0.0, 1.0), square(0.0, 4.0, 1.0))
            .replace("3 1", "4 1");
    let image = explain(Explanation::Size, &world, Overrides::default());
    for (x, area) in [(30, 0.25), (90, 4.0)] {
        assert!(color(&image, x).abs_diff_eq(Explanation::Size.color(area), 0.05), "{area}");
    }
}

#[test]
fn a_hidden_object_shows_as_culled_and_a_partly_hidden_one_does_not() {
    let world =
        [square(-3.0, 3.0, 1.0), square(-2.0, -1.0, 2.0).replace("3 2", "1 2"), square(2.0, 4.0, 2.0)]
            .concat();
    let image = explain(Explanation::Culled, &world, Overrides::default());
    let is_orange = |x| color(&image, x).x > color(&image, x).z + 0.1;
    assert_eq!([40, 64, 104, 120].map(is_orange), [true, false, false, false]);
}

#[test]
fn grids_differ_in_colour_and_cost_is_known_everywhere() {
    let ball = "Translate 0 0 5 Sphere 3.5 -4 4 360";
    let image = explain(Explanation::Grids, ball, Overrides::default());
    let hue = |x| (8.0 * color(&image, x).normalize_or_zero()).as_ivec3();
    assert!((16..112).map(hue).collect::<HashSet<_>>().len() > 3);
    let image = explain(Explanation::Cost, ball, Overrides::default());
    assert!(image.pixels().chunks(3).all(|pixel| pixel.iter().sum::<f32>() > 0.5));
}

#[test]
fn a_simplified_mesh_shows_its_level() {
    let corners = (0..20 * 21)
        .filter(|at| at % 21 < 20)
        .map(|at| format!("{} {} {} {} ", at, at + 1, at + 22, at + 21));
    let points =
        (0..21 * 21).map(|at| format!("{} {} 1 ", 0.3 * (at % 21 - 10) as f32, 0.3 * (at / 21 - 10) as f32));
    let mesh = format!(
        "PointsPolygons [{}] [{}] \"P\" [{}]",
        "4 ".repeat(400),
        corners.collect::<String>(),
        points.collect::<String>()
    );
    let shown =
        |lod| color(&explain(Explanation::Detail, &mesh, Overrides { lod, ..Overrides::default() }), 64);
    assert!(shown(None).abs_diff_eq(Explanation::Detail.color(1.0), 1e-3));
    assert!(shown(Some(Switching::Discrete)).y > Explanation::Detail.color(0.2).y);
}
