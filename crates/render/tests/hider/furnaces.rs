//! Path-traced scenes whose radiance is known in closed form.

use std::f32::consts::PI;

use crate::stage::{CUBE_FACES, CUBE_POINTS, Picture, assert_near, render};

pub const SKY: &str = r#"Light "environment" "sky""#;
/// It faces the eye from z = 4.
pub const WALL: &str = r#"Patch "bilinear" "P" [-99 99 4  99 99 4  -99 -99 4  99 -99 4]"#;
const GREY: &str = r#"Bxdf "diffuse" "grey" "color reflectance" 0.5"#;
const BLACK: &str = r#"Bxdf "diffuse" "black" "color reflectance" 0"#;

pub fn options(depth: u32, window: f32) -> String {
    format!(
        r#"Format 8 8 1 PixelSamples 16 16 PixelFilter "box" 1 1 Integrator "path" "i" "int maxdepth" {depth}
        ScreenWindow -{window} {window} -{window} {window}"#
    )
}

pub fn mean(picture: &Picture) -> f32 {
    picture.pixels.iter().map(|pixel| pixel[0]).sum::<f32>() / picture.pixels.len() as f32
}

/// The direct light on the middle of a grey wall, as irradiance. The camera does not see `lights`.
fn irradiance(lights: &str) -> f32 {
    let hidden =
        format!(r#"AttributeBegin Attribute "visibility" "int camera" 0 {BLACK} {lights} AttributeEnd"#);
    mean(&render(&options(1, 0.001), &format!("{hidden} {GREY} {WALL}"))) * PI / 0.5
}

#[test]
fn white_balls_vanish_under_an_even_sky() {
    for (bxdf, tolerance) in [
        (r#""diffuse" "b""#, 0.002),
        (r#""conductor" "b""#, 0.001),
        (r#""dielectric" "b""#, 0.002),
        (r#""thindielectric" "b""#, 0.001),
        (r#""plastic" "b""#, 0.01),
        (r#""diffuse" "b" "float opacity" 0.4"#, 0.015),
        (r#""dielectric" "b" "float alpha" 0.05 "string distribution" "beckmann""#, 0.02),
    ] {
        let picture =
            render(&options(200, 0.6), &format!("{SKY} Bxdf {bxdf} Translate 0 0 3 Sphere 1 -1 1 360"));
        assert_near(mean(&picture), 1.0, tolerance, bxdf);
    }
}

#[test]
fn every_primitive_vanishes_in_white_and_shows_in_black() {
    for shape in [
        "Torus 0.6 0.3 0 360 360",
        r#"Scale 0.4 0.4 0.4 Geometry "teapot""#,
        &format!(r#"SubdivisionMesh "catmull-clark" {CUBE_FACES} {CUBE_POINTS}"#),
        r#"Attribute "displacementbound" "sphere" 0.1 Displacement "bumps" "height" 0.05 Sphere 0.8 -1 1 360"#,
        r#"Points "P" [0 0 0  0.5 0.5 0] "constantwidth" 0.8"#,
        r#"Curves "linear" [2] "nonperiodic" "P" [-1 0 0  1 0 0] "constantwidth" 0.7"#,
        r#"SolidBegin "difference" SolidBegin "primitive" Sphere 0.9 -1 1 360 SolidEnd
           SolidBegin "primitive" Translate 0 0 -1 Sphere 0.5 -1 1 360 SolidEnd SolidEnd"#,
        "MotionBegin [0 1] Rotate 0 1 0 0 Rotate 60 1 0 0 MotionEnd Disk 0 0.8 360",
    ] {
        let [white, black] = [1, 0].map(|color| {
            let world =
                format!(r#"{SKY} Bxdf "diffuse" "b" "color reflectance" {color} Translate 0 0 3 {shape}"#);
            mean(&render(
                &format!("{} Format 32 32 1 PixelSamples 3 3 Shutter 0 1", options(50, 1.0)),
                &world,
            ))
        });
        assert_near(white, 1.0, 0.02, shape);
        assert!(black < 0.85, "{black} for {shape}");
    }
}

#[test]
fn a_glowing_room_sums_a_geometric_series() {
    let rooms = ["Sphere 2 -2 2 360".into(), format!("PointsPolygons {CUBE_FACES} {CUBE_POINTS}")];
    for (room, (depth, sum)) in
        rooms.iter().flat_map(|room| [(0, 1.0), (2, 1.75), (60, 2.0)].map(|case| (room, case)))
    {
        let world = format!(r#"Light "area" "l" "int twosided" 1 {GREY} {room}"#);
        assert_near(
            mean(&render(&options(depth, 0.5), &world)),
            sum,
            0.01,
            &format!("{room} at depth {depth}"),
        );
    }
}

#[test]
fn lights_give_their_irradiance() {
    let lamp = r#"Light "area" "l" "color radiance" 3"#;
    let disk = 3.0 * PI / 5.0;
    let square = 3.0 * 4.0 * 0.2_f32.sqrt() * 0.2_f32.sqrt().atan();
    let corners = r#""P" [-1 -1 2  1 -1 2  1 1 2  -1 1 2]"#;
    let checks = r#"Pattern "checkerboard" "c" "color color0" 6 "color color1" 0"#;
    let many: String = (0..50)
        .map(|index| {
            format!(r#"Rotate {index} 0 0 1 TransformBegin Translate 3 0 0 Light "point" "p" TransformEnd "#)
        })
        .collect();
    for (lights, expected) in [
        (r#"Light "point" "p" "color intensity" 8"#.into(), 0.5),
        (many, 50.0 * 0.8 / 25.0),
        (r#"Rotate 16 1 0 0 Light "spot" "s" "color intensity" 16"#.into(), 0.8),
        (r#"Rotate 60 1 0 0 Light "distant" "d""#.into(), 0.5),
        (r#"Rotate 60 1 0 0 Light "distant" "d" "float angle" 20"#.into(), 0.5),
        (format!(r#"{SKY} Light "distant" "d" Light "point" "p" "color intensity" 16"#), PI + 2.0),
        (format!("{lamp} Translate 0 0 2 Sphere 1 -1 1 360"), 3.0 * PI / 4.0),
        (format!("{lamp} Disk 2 1 360"), disk),
        (format!("{lamp} ReverseOrientation Disk 2 1 360"), 0.0),
        (format!("{lamp} Polygon {corners}"), square),
        (format!(r#"{lamp} ReverseOrientation Polygon {corners} "N" [0 0 1  0 0 1  0 0 1  0 0 1]"#), square),
        (format!("{lamp} Opacity 0.5 0.5 0.5 Polygon {corners}"), square / 2.0),
        (format!(r#"{checks} Light "area" "l" "reference color radiance" "c" Polygon {corners}"#), square),
        (r#"Light "distant" "d" Opacity 0.5 0.5 0.5 Disk 2 1 360 Disk 3 1 360"#.into(), 0.25),
        (r#"AreaLightSource "arealight" 1 "intensity" 3 Disk 2 1 360"#.to_owned(), disk),
    ] {
        assert_near(irradiance(&lights), expected, 0.012 * expected, &lights);
    }
}

#[test]
fn old_scenes_keep_their_direct_light() {
    let view = r#"Format 8 8 1 PixelSamples 8 8 PixelFilter "box" 1 1"#;
    for world in [
        r#"LightSource "pointlight" 1 "intensity" 9 "from" [1 0 0] Surface "matte" "Kd" 0.6"#,
        r#"LightSource "spotlight" 1 "intensity" 9 "coneangle" 0.3 Color 0.5 1 1 Surface "matte""#,
        r#"LightSource "distantlight" 1 "to" [1 0 1] LightSource "ambientlight" 2 "intensity" 0.2 Surface "matte""#,
        r#"LightSource "arealight" 1 "intensity" 9 Surface "checkerboard" "size" 0.5"#,
        r#"Color 0.3 1 1 Surface "constant""#,
    ] {
        let [old, new] = ["hidden", "path"].map(|hider| {
            mean(&render(&format!("{view} Hider {hider:?} ShadingRate 0.05"), &format!("{world} {WALL}")))
        });
        assert_near(new, old, 0.02 * old, world);
    }
}
