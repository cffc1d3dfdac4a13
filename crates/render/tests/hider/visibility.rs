//! Sides, translucency, solids, culling and rates.

use std::f32::consts::PI;

use crate::stage::{CUBE_FACES, CUBE_POINTS, array, assert_near, render, render_channels, render_with};

const FRAME: &str = "Format 32 32 1";
const BALL: &str = "Sphere 1 -1 1 360";

#[test]
fn translucent_layers_composite_in_depth_order_with_coloured_opacity() {
    let layers = [
        "Color [1 0 0] Opacity [.5 .25 0] Disk 1 2 360",
        "Color [1 1 1] Opacity [.5 .5 .5] Disk 2 2 360",
        "Color [0 0 1] Opacity [1 1 1] Disk 3 2 360",
    ];
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let world = order.map(|layer| layers[layer]).join(" ");
        for (found, expected) in render(FRAME, &world).middle().into_iter().zip([0.75, 0.375, 1.0, 1.0]) {
            assert_near(found, expected, 1e-5, &world);
        }
    }
}

#[test]
fn a_matte_object_holds_out_what_is_behind_it() {
    for (opacity, left) in [(1.0, 0.0), (0.25, 0.75)] {
        let world = format!("Disk 2 2 360 Matte 1 Opacity {} Disk 1 2 360", array([opacity; 3]));
        render(FRAME, &world).middle().into_iter().for_each(|found| assert_near(found, left, 1e-5, &world));
    }
}

#[test]
fn the_first_of_two_coincident_surfaces_shows() {
    let square = "Polygon \"P\" [-2 -2 1  2 -2 1  2 2 1  -2 2 1]";
    let picture = render(FRAME, &format!("Color [0 1 0] {square} Color [1 0 0] {square}"));
    assert!(picture.pixels.iter().all(|pixel| pixel[0] == 0.0));
}

#[test]
fn one_sided_surfaces_show_their_outside_under_mirroring() {
    let cube = format!("PointsPolygons {CUBE_FACES} {CUBE_POINTS}");
    for shape in [BALL, &cube] {
        for (camera, place) in [("", ""), ("", "Scale -1 1 1"), ("", "ReverseOrientation")] {
            let world = format!("Surface \"facing\" Sides 1 Translate 0 0 3 {place} {shape}");
            let picture = render(&format!("{FRAME} Clipping .1 3 {camera}"), &world);
            // The far half is clipped away, so an inside-out surface shows nothing.
            let expected = if place == "ReverseOrientation" { 0.0 } else { 1.0 };
            assert_near(picture.middle()[1], expected, 1e-5, &world);
            assert_eq!(picture.middle()[0], 0.0);
        }
    }
}

#[test]
fn solids_are_cut_also_around_the_eye() {
    let difference = |first: &str, second: &str| {
        let leaf = |rib: &str| format!("SolidBegin \"primitive\" {rib} SolidEnd");
        format!("SolidBegin \"difference\" {} {} SolidEnd", leaf(first), leaf(second))
    };
    let drilled = difference("Color [1 0 0] Sphere .9 -1 1 360", "Scale .5 .5 2 Sphere 1 -1 1 360");
    let picture = render(FRAME, &format!("Translate 0 0 3 {drilled}"));
    assert_eq!((picture.middle()[3], picture.at(16, 5)[1], picture.at(16, 5)[3]), (0.0, 0.0, 1.0));

    let cave = difference("Color [1 0 0] Sphere 5 -5 5 360", "Color [0 1 0] Sphere 2 -2 2 360");
    let picture = render(&format!("{FRAME} Projection \"perspective\""), &cave);
    assert!(picture.pixels.iter().all(|pixel| pixel[0] == 0.0 && pixel[3] == 1.0));
}

#[test]
fn clipping_planes_and_levels_of_detail_cut_samples() {
    let halved = render(&format!("{FRAME} ClippingPlane 0 0 0 1 0 0"), "Disk 1 2 360");
    assert_near(halved.area(), 512.0, 1.0, "half of the frame");
    // The detail is 1024 pixels, a quarter of the way through the transition.
    let levels = "Detail [-1 1 -1 1 1 1] DetailRange 0 0 1000 1096 Color [1 0 0] Disk 1 2 360
        DetailRange 1000 1096 1e9 1e9 Color [0 1 0] Disk 2 2 360";
    let picture = render(FRAME, levels);
    assert_eq!(picture.area(), 1024.0);
    assert_near(
        picture.pixels.iter().map(|pixel| pixel[1]).sum::<f32>() / 1024.0,
        0.25,
        0.02,
        "the finer level",
    );
}

#[test]
fn hidden_objects_are_not_diced() {
    let crowd: String = (0..100).map(|_| format!("Translate 0 0 2 {BALL}\n")).collect();
    let [alone, hiding] =
        ["", &crowd].map(|behind| render("Format 128 128 1", &format!("Disk 0.5 2 360 {behind}")));
    assert_eq!(alone.counter("grids"), hiding.counter("grids"));
}

#[test]
fn shading_is_as_fine_as_the_scene_asks_and_not_much_finer() {
    for shape in [
        "Polygon \"P\" [-1 -1 1  1 -1 1  1 1 1  -1 1 1]",
        "Disk 1 1 360",
        "Polygon \"P\" [-1 -1 1  1 -1 1  0 1 1]",
    ] {
        for rate in [0.25, 1.0, 4.0] {
            let picture = render("Format 256 256 1", &format!("ShadingRate {rate} {shape}"));
            let density = picture.counter("points shaded") as f32 * rate / picture.area();
            assert!(
                (1.0..2.0).contains(&density),
                "{density} points for each one asked, at rate {rate} on {shape}"
            );
        }
    }
}

#[test]
fn balls_smaller_than_a_pixel_keep_their_area() {
    let ball = |index: i32| {
        format!(
            "TransformBegin Translate {} {} 1 Rotate 50 1 0 0 Sphere .3 -1 1 360 TransformEnd\n",
            index % 20,
            index / 20
        )
    };
    let picture = render(
        "Format 32 32 1 PixelSamples 8 8 ScreenWindow -6 26 -6 26",
        &(0..400).map(ball).collect::<String>(),
    );
    assert_near(picture.area() / (400.0 * PI * 0.09), 1.0, 0.1, "the share of the true area");
}

#[test]
fn small_faces_share_grids() {
    let points = (0..101 * 101)
        .flat_map(|index| [(index % 101) as f32 / 50.0 - 1.0, (index / 101) as f32 / 50.0 - 1.0, 1.0]);
    let corners =
        (0..10_000).flat_map(|cell| [0, 1, 102, 101].map(|step| cell / 100 * 101 + cell % 100 + step));
    let sheet =
        format!("PointsPolygons {} {} \"P\" {}", array(vec![4; 10_000]), array(corners), array(points));
    assert!(render("Format 64 64 1", &sheet).counter("grids") < 300);
}

#[test]
fn derivatives_are_right_up_to_the_borders_of_grids() {
    let picture = render(
        "Format 128 128 1",
        "Surface \"slopes\" Patch \"bilinear\" \"P\" [-2 -2 1  2 -2 1  -2 2 1  3 2 1]",
    );
    for pixel in &picture.pixels {
        pixel
            .iter()
            .zip([0.0, 1.0, 0.0])
            .for_each(|(&found, expected)| assert_near(found, expected, 1e-3, "derivative"));
    }
}

#[test]
fn a_long_thin_triangle_is_cheap_and_keeps_its_colours_whichever_vertex_is_first() {
    let vertices = [("-1 0 1", "1 0 0"), ("1 -.05 1", "0 1 0"), ("1 .05 1", "0 1 0")];
    for first in 0..3 {
        let [a, b, c] = [0, 1, 2].map(|step| vertices[(first + step) % 3]);
        let triangle = format!("Polygon \"P\" [{} {} {}] \"Cs\" [{} {} {}]", a.0, b.0, c.0, a.1, b.1, c.1);
        let picture = render("Format 400 400 1", &triangle);
        assert!(picture.counter("points shaded") < 8000, "{triangle}");
        assert_near(picture.at(300, 200)[1], 0.75, 0.01, &triangle);
    }
}

#[test]
fn a_curve_that_passes_the_eye_is_shaded_as_finely_as_asked() {
    let curve = "Curves \"linear\" [2] \"nonperiodic\" \"P\" [.1 -.1 -5  .1 -.1 50] \"constantwidth\" .1";
    let picture = render("Format 256 256 1 Projection \"perspective\" \"fov\" 60", curve);
    assert!(picture.area() > 5000.0 && picture.counter("points shaded") as f32 > picture.area());
}

#[test]
fn geometry_beyond_the_distance_limit_is_reported() {
    let picture = render_with(Default::default(), FRAME, &format!("Scale 1e25 1e25 1e25 {BALL}"));
    assert!(picture.log.entries()[0].0.message.contains("distance limit"));
}

#[test]
fn midpoint_depth_is_between_the_first_two_surfaces_and_absent_for_one() {
    let options = format!("{FRAME} Clipping 1 10 Hider \"hidden\" \"depthfilter\" \"midpoint\"");
    let picture =
        render_channels("z", Default::default(), &options, "Disk 9.99 2 360 Disk 4 .5 360 Disk 2 .5 360");
    let depths = picture.pixels.as_flattened();
    assert_eq!(depths[16 * 32 + 16], 3.0);
    assert!(depths[33] > 1e30);
}

#[test]
fn translucent_surfaces_at_one_depth_all_count_in_the_order_of_the_scene() {
    let picture = render(
        FRAME,
        "Opacity [.5 .5 .5] Color [1 0 0] Disk 1 2 360 Color [0 1 0] Disk 1 2 360 Color [0 0 1] Disk 1 2 360",
    );
    for (found, expected) in picture.at(5, 9).into_iter().zip([0.5, 0.25, 0.125, 0.875]) {
        assert_near(found, expected, 1e-5, "three layers");
    }
}
