//! Shaders that cast rays, and lights that rays shadow. The camera looks along z at a floor at z = 5.

use std::f32::consts::PI;

use crate::stage::{HIDERS, Picture, assert_near, render};

const FLOOR: &str = "Patch \"bilinear\" \"P\" [-2 -2 5  2 -2 5  -2 2 5  2 2 5]";
const UNSEEN: &str = "Attribute \"visibility\" \"camera\" [0]";

/// Renders with both hiders a view that is 0.1 wide.
fn pictures(world: &str) -> [Picture; 2] {
    let view =
        "Format 7 7 1 PixelSamples 2 2 ScreenWindow -0.05 0.05 -0.05 0.05 ShadingInterpolation \"smooth\"";
    HIDERS.map(|hider| render(&format!("{view} {hider}"), world))
}

#[track_caller]
fn assert_middle(world: &str, expected: [f32; 3], tolerance: f32) {
    for picture in pictures(world) {
        (0..3)
            .for_each(|channel| assert_near(picture.middle()[channel], expected[channel], tolerance, world));
    }
}

/// A disc of radius 1 at a height of 1 fills half of the cosine-weighted hemisphere.
#[test]
fn a_disc_occludes_and_lights_by_its_form_factor() {
    let scene = |surface: &str, attributes: &str| {
        format!(
            "AttributeBegin {UNSEEN} {attributes} Color 1 0.5 0 Disk 4 1 360 AttributeEnd Surface {surface} {FLOOR}"
        )
    };
    assert_middle(&scene("\"ao\"", ""), [0.5; 3], 0.01);
    assert_middle(&scene("\"bounce\"", ""), [0.5, 0.25, 0.0], 0.01);
    assert_middle(&scene("\"ao\"", "Attribute \"visibility\" \"diffuse\" [0]"), [0.0; 3], 0.0);
    let groups = r#"Attribute "grouping" "membership" "a,b" Attribute "grouping" "membership" "+c"
        Attribute "grouping" "membership" "-a""#;
    for (subset, expected) in [("c", 0.5), ("x,b", 0.5), ("a", 0.0), ("-b", 0.0), ("-a", 0.5)] {
        assert_middle(&scene(&format!("\"ao\" \"only\" \"{subset}\""), groups), [expected; 3], 0.01);
    }
}

#[test]
fn a_shadow_has_the_tint_that_the_attributes_ask_for() {
    let cases = [
        ("", [0.0, 0.5, 0.75]),
        (r#"Attribute "visibility" "transmission" "opaque""#, [0.0; 3]),
        (r#"Attribute "visibility" "transmission" [0]"#, [1.0; 3]),
        (r#"Attribute "render" "casts_shadows" "none""#, [1.0; 3]),
        (r#"Attribute "render" "visibility" [2]"#, [1.0; 3]),
        (r#"Surface "glass" Color 1 0.5 0"#, [0.96, 0.48, 0.0]),
        (r#"Surface "glass" Attribute "shade" "transmissionhitmode" "primitive""#, [0.0, 0.5, 0.75]),
    ];
    for (attributes, expected) in cases {
        let world = format!(
            r#"Attribute "light" "shadows" "on" LightSource "distantlight" 1
            AttributeBegin {UNSEEN} Opacity 1 0.5 0.25 {attributes} Disk 4 1 360 AttributeEnd Surface "matte" {FLOOR}"#
        );
        assert_middle(&world, expected, 1e-4);
    }
}

/// The mean of cos cos / d^2 is the form factor times pi over the area: 1/2 for the disc. A sphere of
/// radius 1 at a distance of 2 has a form factor of 1/4.
#[test]
fn an_area_light_follows_its_form_factor_and_casts_a_soft_shadow() {
    let scene = |shape: &str, more: &str| {
        format!(
            r#"AttributeBegin {UNSEEN} Attribute "light" "nsamples" [128] AreaLightSource "arealight" 1 {shape} AttributeEnd
            Illuminate 1 1 AttributeBegin {UNSEEN} {more} AttributeEnd Surface "matte" {FLOOR}"#
        )
    };
    let disc = "Disk 4 1 360";
    assert_middle(&scene(disc, ""), [0.5; 3], 0.01);
    assert_middle(&scene(&format!("Scale -1 1 1 {disc}"), ""), [0.5; 3], 0.01);
    assert_middle(&scene(&format!("ReverseOrientation {disc}"), ""), [0.0; 3], 0.0);
    assert_middle(&scene(disc, "Disk 4.5 3 180"), [0.25; 3], 0.015);
    assert_middle(&scene("Translate 0 0 3 Sphere 1 -1 1 360", ""), [1.0 / 16.0; 3], 0.004);
    let square = "Polygon \"P\" [-1 -1 4  1 -1 4  1 1 4  -1 1 4]";
    let form_factor = 4.0 / PI * 0.5_f32.sqrt() * 0.5_f32.sqrt().atan();
    assert_middle(&scene(square, ""), [form_factor * PI / 4.0; 3], 0.01);
    assert_middle(&scene(&format!("{square} \"N\" [0 0 -1  0 0 -1  0 0 -1  0 0 -1]"), ""), [0.0; 3], 0.0);
}

/// Head on, each face passes 96%, and 4% of 4% comes round again.
#[test]
fn glass_passes_what_fresnel_and_its_interior_leave() {
    let scene = |interior: &str| {
        format!(
            "AttributeBegin Surface \"glass\" {interior} Translate 0 0 3 Rotate 70 1 0 0 Sphere 1 -1 1 360 AttributeEnd {FLOOR}"
        )
    };
    assert_middle(&scene(""), [0.96 * 0.96 / (1.0 - 0.04 * 0.04); 3], 0.003);
    assert_middle(&scene("Interior \"absorb\""), [0.96 * 0.96 * (-2_f32).exp(); 3], 0.002);
}

#[test]
fn a_mirror_shows_the_exterior_but_not_the_atmosphere_of_what_it_reflects() {
    let scene = |volume: &str| {
        format!(
            "AttributeBegin {UNSEEN} Atmosphere \"absorb\" Disk 4 1 360 AttributeEnd {volume} Surface \"mirror\" {FLOOR}"
        )
    };
    assert_middle(&scene("ReverseOrientation Interior \"absorb\""), [0.9; 3], 1e-4);
    assert_middle(&scene("ReverseOrientation Exterior \"absorb\""), [0.9 / 1_f32.exp(); 3], 1e-3);
}

#[test]
fn gather_fetches_from_the_surface_that_is_hit() {
    assert_middle(
        &format!("{FLOOR} \"constant float heat\" [7] Surface \"feeler\" Disk 4 1 360"),
        [7.0, 5.0, 1.0],
        1e-3,
    );
}

#[test]
fn a_checkerboard_alternates_in_object_space_and_fades_to_its_mean() {
    let scene = |place: &str, size: f32| {
        format!(
            "LightSource \"ambientlight\" 1 Surface \"checkerboard\" \"checkcolor\" [0 0 0] \"size\" [{size}] {place} {FLOOR}"
        )
    };
    assert_middle(&scene("Translate -0.5 -0.5 0", 1.0), [0.0; 3], 1e-3);
    assert_middle(&scene("Translate -1.5 -0.5 0", 1.0), [1.0; 3], 1e-3);
    assert_middle(&scene("", 1e-4), [0.5; 3], 0.01);
}
