//! Every primitive with every feature. Each feature does something known to a primitive's covered
//! area and to the middle of that area.

use crate::stage::{CUBE_FACES, CUBE_POINTS, Picture, assert_near, render};

/// Each fits in a ball of radius 2.
pub fn primitives() -> Vec<String> {
    let square = "\"P\" [-1 -1 0  1 -1 0  -1 1 0  1 1 .5]";
    let nurbs = format!("NuPatch 2 2 [0 0 1 1] 0 1 2 2 [0 0 1 1] 0 1 {square}");
    let net: String = (0..16)
        .map(|i| format!("{} {} {} ", (i % 4) as f32 / 1.5 - 1.0, (i / 4) as f32 / 1.5 - 1.0, i % 3 % 2))
        .collect();
    let hole = "-1 -1 0  1 -1 0  1 1 0  -1 1 0  0 0 0  0 .5 0  .5 0 0";
    let tetrahedron = "[3 3 3 3] [0 1 2  0 3 1  0 2 3  1 3 2] \"P\" [3 3 3  3 -3 -3  -3 3 -3  -3 -3 3]";
    let blob = |x: f32| format!("1.5 0 0 0  0 1.5 0 0  0 0 1.5 0  {x} 0 0 1");
    let strand = "\"P\" [-1 -1 0  -.5 1 0  .5 -1 0  1 1 0] \"constantwidth\" .3";
    [
        "Sphere 1 -1 1 300",
        "Cone 1 1 360",
        "Cylinder 1 -1 1 200",
        "Hyperboloid 1 0 -1 0 1 1 360",
        "Paraboloid 1 0 1 360",
        "Disk 0 1 270",
        "Torus 1 .4 0 360 360",
        &format!("Patch \"bilinear\" {square}"),
        &format!("Patch \"bicubic\" \"P\" [{net}]"),
        &nurbs,
        &format!("TrimCurve [1] [2] [0 0 1 2 3 3] [0] [3] [4] [.1 .9 .5 .1] [.1 .1 .9 .1] [1 1 1 1] {nurbs}"),
        &format!("PointsPolygons {CUBE_FACES} {CUBE_POINTS}"),
        &format!("GeneralPolygon [4 3] \"P\" [{hole}]"),
        &format!("SubdivisionMesh \"catmull-clark\" {CUBE_FACES} {CUBE_POINTS}"),
        &format!("SubdivisionMesh \"loop\" {tetrahedron}"),
        &format!("Curves \"linear\" [4] \"nonperiodic\" {strand}"),
        &format!("Curves \"cubic\" [4] \"nonperiodic\" {strand}"),
        "Points \"P\" [-1 0 0  1 .5 0] \"width\" [.8 1.2]",
        &format!("Blobby 2 [1001 0 1001 16 0 2 0 1] [{} {}] [\"\"]", blob(-0.5), blob(0.6)),
        "Scale .5 .5 .5 Geometry \"teapot\"",
        "SolidBegin \"intersection\" SolidBegin \"primitive\" Sphere 1.3 -2 2 360 SolidEnd
            SolidBegin \"primitive\" Translate .5 0 0 Sphere 1.3 -2 2 360 SolidEnd SolidEnd",
    ]
    .map(String::from)
    .into()
}

/// A distant view, in which a unit is 10 pixels and perspective is slight.
fn view(camera: &str, world: &str) -> Picture {
    let frame = "Format 80 80 1 PixelSamples 4 4 Shutter 0 1 Projection \"perspective\" ScreenWindow -.02 .02 -.02 .02";
    render(&format!("{frame} {camera} Translate 0 0 200"), world)
}

pub const TILT: &str = "Rotate 50 1 .3 0";
pub const SLIDE: &str = "MotionBegin [0 1] Translate 0 0 0 Translate 2 0 0 MotionEnd";

#[test]
fn every_primitive_with_every_feature() {
    for primitive in primitives() {
        let tilted = format!("{TILT} {primitive}");
        let plain = view("", &tilted);
        assert!(plain.area() > 50.0, "{primitive}");
        let check = |feature: &str, picture: Picture, offset: f32| {
            assert_near(
                picture.area() / plain.area(),
                1.0,
                0.04,
                &format!("area of {primitive} with {feature}"),
            );
            assert_near(picture.offset(), offset, 0.5, &format!("offset of {primitive} with {feature}"));
        };
        let here = plain.offset();
        let shift = "Attribute \"displacementbound\" \"sphere\" 1.5 \"coordinatesystem\" \"camera\" Displacement \"shift\" \"x\" 1.5";
        check("displacement", view("", &format!("{shift} {tilted}")), here + 15.0);
        check("transform blur", view("", &format!("{SLIDE} {tilted}")), here + 10.0);
        check("camera blur", view(SLIDE, &tilted), here + 10.0);
        check("depth of field", view("DepthOfField 1 2 100", &tilted), here);
        check("mirroring", view("", &format!("Scale -1 1 1 {tilted}")), -here);
        check(
            "instancing",
            view("", &format!("ObjectBegin 1 {tilted} ObjectEnd Translate 1 0 0 ObjectInstance 1")),
            here + 10.0,
        );
        if !primitive.contains("Solid") && !primitive.contains("Geometry") {
            check("deformation", view("", &format!("{TILT} {}", deforming(&primitive))), here);
        }

        let veiled = view("", &format!("Opacity [.5 .5 .5] {tilted}"));
        let between = |(thin, solid): (&[f32; 4], &[f32; 4])| (0.49 * solid[3]..=solid[3]).contains(&thin[3]);
        assert!(
            veiled.pixels.iter().zip(&plain.pixels).all(between) && veiled.area() < 0.9 * plain.area(),
            "{primitive}"
        );
    }
}

/// The primitive as two equal keys of a deformation.
pub fn deforming(primitive: &str) -> String {
    let (before, request) = primitive.split_at(primitive.find("NuPatch").unwrap_or(0));
    format!("{before} MotionBegin [0 1] {request} {request} MotionEnd")
}

#[test]
fn every_primitive_through_the_eye_plane() {
    for primitive in primitives() {
        // Little of anything lies between these two near planes, and only one is close to the eye plane.
        let [close, closest] = [1e-3, 1e-10].map(|near| {
            let options =
                format!("Format 48 48 1 Clipping {near} 100 Projection \"perspective\" \"fov\" 150");
            render(&options, &format!("Translate .1 .35 .2 {TILT} {primitive}"))
        });
        assert!(close.area() > 20.0, "{primitive}");
        assert_near(closest.area(), close.area(), 1.0, &primitive);
        assert!(
            closest.counter("micropolygons") < 1_000_000,
            "{} in {primitive}",
            closest.counter("micropolygons")
        );
    }
}
