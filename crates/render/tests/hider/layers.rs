//! What deep translucency, solids, trim curves and ray-casting shaders let the Reyes hider leave undone.

use std::f32::consts::PI;

use tomales_math::hash::Stream;

use crate::stage::{ONE_SAMPLE, array, assert_near, render};

const EXACT: &str = "Option \"limits\" \"othreshold\" [1 1 1]";
const SMALL_BUCKETS: &str = "Option \"limits\" \"bucketsize\" [7 5]";

fn square(z: f32) -> String {
    format!("Patch \"bilinear\" \"P\" [-2 -2 {z}  2 -2 {z}  -2 2 {z}  2 2 {z}]\n")
}

#[test]
fn what_hardly_any_light_comes_from_is_not_shaded() {
    let mut random = Stream::new(1);
    let points =
        (0..2 * 3000).flat_map(|_| [(-1.0, 1.0), (-1.0, 1.0), (1.0, 9.0)].map(|(a, b)| random.between(a, b)));
    let world = format!(
        "Surface \"places\" Opacity [.5 .6 .7] Curves \"linear\" {} \"nonperiodic\" \"P\" {} \"constantwidth\" .06",
        array([2; 3000]),
        array(points)
    );
    let [usual, small, exact] =
        ["", SMALL_BUCKETS, EXACT].map(|more| render(&format!("Format 32 32 1 {more}"), &world));
    assert!(usual.pixels == small.pixels);
    assert!(3 * usual.counter("listed visible points") < 2 * exact.counter("listed visible points"));
    for (found, expected) in usual.pixels.as_flattened().iter().zip(exact.pixels.as_flattened()) {
        assert_near(*found, *expected, 1.0 / 4096.0, "a closed sample");
    }
}

#[test]
fn a_threshold_of_one_lets_the_faintest_light_through() {
    let layers: String = (1..=20).map(|z| square(z as f32)).collect();
    let world = format!("Color 1048576 0 0 {} Color 0 0 0 Opacity .5 .5 .5 {layers}", square(30.0));
    assert_near(render(&format!("Format 8 8 1 {EXACT}"), &world).middle()[0], 1.0, 1e-4, "the light behind");
}

#[test]
fn hundreds_of_layers_composite_in_order() {
    let layer = |index: i32| format!("Color {} 0 0 {}", index % 2, square((1 + index * 7 % 500) as f32));
    let world = format!("Opacity .01 .01 .01 {}", (0..500).map(layer).collect::<String>());
    // Seven is odd, so every other layer is red, beginning with the second.
    let expected: f32 = (0..250).map(|pair| 0.01 * 0.99_f32.powi(2 * pair + 1)).sum();
    assert_near(render(&format!("Format 4 4 1 {ONE_SAMPLE}"), &world).middle()[0], expected, 1e-5, "red");
}

#[test]
fn a_solid_hides_what_is_behind_it_and_not_what_its_holes_show() {
    let wall =
        "SolidBegin \"difference\" TransformBegin Translate 0 0 3 Scale 9 9 .2 Sphere 1 -1 1 360 TransformEnd
        TransformBegin Translate .5 0 3 Sphere .4 -1 1 360 TransformEnd SolidEnd";
    let hidden: String = (0..30)
        .map(|z| format!("TransformBegin Translate -.5 0 {} Sphere .3 -1 1 360 TransformEnd ", 5 + z))
        .collect();
    let world = |behind: &str| format!("Color 1 0 0 {wall} Color 0 1 0 {behind} {}", square(50.0));
    let [alone, hiding] = ["", &hidden].map(|behind| render("Format 64 64 1", &world(behind)));
    assert_eq!((hiding.at(48, 32), hiding.at(16, 32)), ([0.0, 1.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]));
    assert_eq!(alone.counter("grids"), hiding.counter("grids"));
    assert!(render(&format!("Format 64 64 1 {SMALL_BUCKETS}"), &world(&hidden)).pixels == hiding.pixels);
}

#[test]
fn a_trim_curve_cuts_micropolygons_wherever_it_passes() {
    let ring: Vec<_> = (0..=64).map(|step| (step % 64) as f32 * PI / 32.0).collect();
    let curve = format!(
        "TrimCurve [1] [2] {} [0] [64] [65] {} {} {}",
        array([0].into_iter().chain(0..=64).chain([64])),
        array(ring.iter().map(|angle| 0.5 + 0.4 * angle.cos())),
        array(ring.iter().map(|angle| 0.5 + 0.4 * angle.sin())),
        array([1; 65])
    );
    let patch = "NuPatch 2 2 [0 0 1 1] 0 1 2 2 [0 0 1 1] 0 1 \"P\" [-1 -1 1  1 -1 1  -1 1 1  1 1 1]";
    for rate in [1, 64] {
        let picture =
            render("Format 100 100 1 PixelSamples 4 4", &format!("ShadingRate {rate} {curve} {patch}"));
        assert_near(picture.area(), 32.0 * 1600.0 * (PI / 32.0).sin(), 2.0, "a polygon of 64 sides");
    }
}

#[test]
fn rays_are_cast_only_from_what_is_seen_in_the_end() {
    // The slope reaches nearer than the screen, so its turn comes first.
    let slope = "Surface \"range\" ShadingRate 4 Patch \"bilinear\" \"P\" [-1.1 -1.1 1  1.1 -1.1 1  -1.1 1.1 41  1.1 1.1 41]";
    let screen = "Patch \"bilinear\" \"P\" [-2 -.9 2  2 -.9 2  -2 2 2  2 2 2]";
    let [open, screened] = ["", screen].map(|screen| render("Format 32 32 1", &format!("{screen} {slope}")));
    assert!(5 * screened.counter("specular rays") < open.counter("specular rays"));
    assert!(screened.pixels.iter().all(|pixel| pixel[3] == 1.0));
}
