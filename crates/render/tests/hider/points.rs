//! Points as surfaces.

use std::f32::consts::PI;
use std::num::NonZeroUsize;

use tomales_math::hash::Stream;
use tomales_render::Settings;

use crate::stage::{ONE_SAMPLE, array, assert_near, render, render_with};

const HIDERS: [&str; 2] = ["Hider \"hidden\"", "Hider \"raytrace\""];

/// Points at random on the plane z = 3 + x / 2, a little beyond the screen. The left half is red.
fn slope(count: usize) -> String {
    let mut random = Stream::new(7);
    let places: Vec<[f32; 2]> = (0..count).map(|_| [(); 2].map(|()| random.between(-1.1, 1.1))).collect();
    let positions = array(places.iter().flat_map(|&[x, y]| [x, y, 3.0 + 0.5 * x]));
    let colors = array(places.iter().flat_map(|&[x, _]| [u8::from(x < 0.0), 1, 0]));
    format!("Points \"P\" {positions} \"Cs\" {colors} \"constant float scan\" 1")
}

#[test]
fn each_type_covers_its_area() {
    let tilted = "\"N\" [0.8 0 0.6]";
    let cases = [
        ("disk", "", PI),
        ("disk", tilted, 0.6 * PI),
        ("splat", tilted, 0.6 * PI),
        ("square", "", 4.0),
        ("square", tilted, 2.4),
        ("sphere", tilted, PI),
        ("particle", tilted, PI),
    ];
    for hider in HIDERS {
        for (style, normal, area) in cases {
            let world = format!(
                "Attribute \"points\" \"type\" {style:?} Points \"P\" [0 0 2] \"constantwidth\" 1 {normal}"
            );
            let picture = render(&format!("Format 64 64 1 {hider}"), &world);
            assert_near(picture.area() / 256.0, area, 0.04, &format!("{style} {normal} under {hider}"));
        }
    }
}

#[test]
fn a_sphere_has_its_own_normals() {
    let world = "LightSource \"distantlight\" 1 Surface \"matte\" ShadingInterpolation \"smooth\"
        Attribute \"points\" \"type\" \"sphere\" Points \"P\" [0 0 2] \"constantwidth\" 2";
    for hider in HIDERS {
        let picture = render(&format!("Format 65 65 1 {hider}"), world);
        assert_near(picture.at(52, 32)[0], (1.0 - (20.0_f32 / 32.5).powi(2)).sqrt(), 0.01, hider);
    }
}

#[test]
fn splats_blend_at_one_depth_and_hide_what_is_further() {
    let pair = |depth: f32| {
        let world = format!(
            "Attribute \"points\" \"type\" \"splat\" Points \"P\" [-.2 0 2  .2 0 {depth}] \"Cs\" [1 0 0  0 0 1] \"constantwidth\" 1"
        );
        render(&format!("Format 33 33 1 {ONE_SAMPLE} Hider \"hidden\" \"jitter\" 0"), &world).middle()
    };
    pair(2.2)
        .into_iter()
        .zip([0.5, 0.0, 0.5, 1.0])
        .for_each(|(found, half)| assert_near(found, half, 1e-3, "blend"));
    assert_eq!(pair(3.0), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_scan_has_no_gaps_and_finds_its_normals() {
    for (count, hider) in [(1500, HIDERS[0]), (1500, HIDERS[1]), (40_000, HIDERS[0])] {
        let world = format!("LightSource \"distantlight\" 1 Surface \"matte\" {}", slope(count));
        let picture = render(&format!("Format 100 100 1 {ONE_SAMPLE} {hider}"), &world);
        assert_eq!(picture.area(), 10_000.0, "{count} points under {hider}");
        picture.pixels.iter().for_each(|pixel| assert_near(pixel[1], 0.8_f32.sqrt(), 0.01, "light"));
    }
}

#[test]
fn merging_keeps_the_picture_with_far_fewer_points() {
    let scan = slope(60_000);
    let [merged, whole] = [1, 0]
        .map(|merge| render("Format 32 32 1", &format!("Attribute \"points\" \"merge\" {merge} {scan}")));
    assert!(merged.counter("micropolygons") * 8 < whole.counter("micropolygons"));
    for picture in [merged, whole] {
        assert_near(picture.area(), 1024.0, 0.01, "area");
        assert_near(picture.pixels.iter().map(|pixel| pixel[0]).sum(), 512.0, 32.0, "red");
    }
}

#[test]
fn a_scan_is_the_same_however_the_work_is_divided() {
    let world = format!("{} Disk 3.02 .6 360", slope(3000));
    let picture = |threads: usize, buckets: &str| {
        let settings = Settings { threads: NonZeroUsize::new(threads), ..Settings::default() };
        render_with(settings, &format!("Format 90 90 1 Option \"limits\" \"bucketsize\" [{buckets}]"), &world)
            .pixels
    };
    assert!(picture(1, "32 32") == picture(3, "13 7"));
}
