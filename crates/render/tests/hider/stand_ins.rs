//! `Bxdf` and `Light` under the hiders that run shaders.

use tomales_render::Settings;

use crate::stage::{ONE_SAMPLE, assert_near, render, render_with};

const WALL: &str = r#"Patch "bilinear" "P" [-1 1 1  1 1 1  -1 -1 1  1 -1 1]"#;

#[test]
fn a_bxdf_is_lit_from_the_eye_until_there_is_a_light() {
    let options = format!("Format 8 8 1 {ONE_SAMPLE}");
    let checks = r#"Pattern "checkerboard" "c" "color color0" [1 0 0] "color color1" [0 0.5 0]
        Bxdf "diffuse" "b" "reference color reflectance" "c""#;
    let headlit = render(&options, &format!("{checks} {WALL}"));
    assert_eq!([headlit.at(1, 1), headlit.at(6, 1)], [[1.0, 0.0, 0.0, 1.0], [0.0, 0.5, 0.0, 1.0]]);
    let sunlit = render(&options, &format!(r#"{checks} Light "distant" "sun" "color irradiance" 2 {WALL}"#));
    assert_near(sunlit.at(1, 1)[0], 2.0 / std::f32::consts::PI, 1e-5, "radiance");
}

#[test]
fn a_bitmap_stands_in_as_a_texture() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("paint.tif");
    let mut encoder = tiff::encoder::TiffEncoder::new(std::fs::File::create(&file).unwrap()).unwrap();
    encoder.write_image::<tiff::encoder::colortype::RGB8>(4, 4, &[255, 0, 51].repeat(16)).unwrap();
    let world = format!(
        r#"Pattern "bitmap" "p" "string filename" {file:?} "float[6] transform" [3 0 0 0 3 0]
        Bxdf "diffuse" "b" "reference color reflectance" "p" {WALL}"#
    );
    let picture = render(&format!("Format 8 8 1 {ONE_SAMPLE}"), &world);
    assert_near(picture.at(1, 1)[2], 0.2, 1e-3, "blue");
}

#[test]
fn faults_are_named() {
    for (world, message) in [
        (r#"Bxdf "difuse" "b""#, "did you mean `diffuse`?"),
        (r#"Bxdf "plastic" "b" "float alpah" 1"#, "did you mean `alpha`?"),
        (r#"Bxdf "diffuse" "b" "reference color reflectance" "p""#, "unknown pattern `p`"),
        (r#"Pattern "bitmap" "p" "string filename" "none.png""#, "cannot find the picture `none.png`"),
        (r#"Light "point" "l" "color intensity" [1 2]"#, "needs a number or a colour"),
    ] {
        let log = format!("{:?}", render_with(Settings::default(), "Format 2 2 1", world).log);
        assert!(log.contains(message), "{world}: {log}");
    }
}
