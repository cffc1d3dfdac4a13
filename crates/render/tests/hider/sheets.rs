//! Flat opaque faces are sampled whole. They must look as their micropolygons would, and leave no gaps.

use tomales_math::hash::Stream;

use crate::stage::{CUBE_POINTS, ONE_SAMPLE, render};

/// Clips nothing, but makes every hit go the careful way.
const NO_SHEETS: &str = "ClippingPlane 0 0 1000 0 0 1";

#[test]
fn sheets_look_like_micropolygons() {
    let colors = "\"Cs\" [1 0 0  0 1 0  0 0 1  1 1 1]";
    let shapes = [
        format!("Polygon \"P\" [-1 -1 0  1 -1 0  1 1 0  -1 1 0] {colors}"),
        format!("Polygon \"P\" [-1 -1 0  1.2 -0.7 0  0.5 0.4 0  -0.8 1 0] {colors}"),
        format!("Polygon \"P\" [-1 -1 0  1 -1 0  0 1 0] {colors}"),
        format!("Sides 1 Patch \"bilinear\" \"P\" [-1 1 0  1 1 0  -1 -1 0  1 -1 0] {colors}"),
        format!(
            "Sides 1 Scale -1 1 1 Rotate 180 0 1 0 Patch \"bilinear\" \"P\" [-1 -1 0  1 -1 0  -1 1 0  1 1 0] {colors}"
        ),
    ];
    let mut drawn = 0;
    for (shape, turn) in shapes.iter().flat_map(|shape| [(shape, 40), (shape, 200)]) {
        for (projection, shading) in [
            ("\"perspective\" \"fov\" 50", "smooth"),
            ("\"perspective\" \"fov\" 50 DepthOfField 1 .5 2", "smooth"),
            ("\"orthographic\"", "constant"),
        ] {
            let options = format!("Format 100 100 1 {ONE_SAMPLE} Projection {projection}");
            let world =
                format!("ShadingInterpolation {shading:?} Translate 0 0 3 Rotate {turn} 1 0.7 0.3 {shape}");
            let (whole, diced) =
                (render(&options, &world), render(&format!("{options} {NO_SHEETS}"), &world));
            assert!(whole.counter("flat sheets") > 0 && diced.counter("flat sheets") == 0);
            let tolerance = if shading == "smooth" { 2e-3 } else { 0.1 };
            let differs =
                |(a, b): &(&[f32; 4], &[f32; 4])| (0..4).any(|at| (a[at] - b[at]).abs() > tolerance);
            assert!(whole.pixels.iter().zip(&diced.pixels).filter(differs).count() <= 1, "{world}");
            drawn += usize::from(whole.area() > 500.0);
        }
    }
    assert_eq!(drawn, 24);
}

#[test]
fn no_ray_leaves_a_room_of_sheets_and_micropolygons() {
    let mut random = Stream::new(5);
    for case in 0..12 {
        let [angle, x, y] =
            [180.0, 0.9, 0.9].map(|most| if case < 4 { 0.0 } else { random.between(-most, most) });
        // Regular samples of an upright room fall exactly on edges.
        let options = format!(
            "Format 129 129 1 {ONE_SAMPLE} Hider \"hidden\" \"jitter\" {} Clipping 0.01 1e4 Projection \"perspective\" \"fov\" 126.8699 {}",
            case % 2,
            if case % 3 == 2 { "DepthOfField 1 20 300" } else { "" }
        );
        let walls =
            ["0 2 3 1", "4 5 7 6", "0 1 5 4", "2 6 7 3", "0 4 6 2", "1 3 7 5"].into_iter().enumerate();
        let wall = |(index, corners)| {
            let opacity = if (index + case / 2) % 3 == 0 { 0.5 } else { 1.0 };
            let points = CUBE_POINTS;
            format!("Opacity {opacity} {opacity} {opacity} PointsPolygons [4] [{corners}] {points}\n")
        };
        let world = format!(
            "Scale 700 700 700 Rotate {angle} 1 2 3 Translate {x} {y} 0 {}",
            walls.map(wall).collect::<String>()
        );
        let picture = render(&options, &world);
        assert!(picture.pixels.iter().all(|pixel| pixel[3] >= 0.5), "{world}");
    }
}

#[test]
fn a_lens_sees_both_sides_of_a_sheet_whose_plane_passes_through_it() {
    let options = format!("Format 256 256 1 {ONE_SAMPLE} Projection \"perspective\" DepthOfField 1 .4 4");
    for sides in [1, 2] {
        let world = format!("Sides {sides} Patch \"bilinear\" \"P\" [.1 -2 3  .1 2 3  .1 -2 5  .1 2 5]");
        let (whole, diced) = (render(&options, &world), render(&format!("{options} {NO_SHEETS}"), &world));
        assert!(
            whole.counter("flat sheets") > 0 && diced.area() > 4.0 && whole.area() == diced.area(),
            "{world}"
        );
    }
}
