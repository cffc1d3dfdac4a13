//! The path hider's patterns, guiding and progressive rendering.

use std::num::NonZeroUsize;
use std::time::Duration;

use tomales_render::{
    Cancel, Destination, Input, Log, Observer, Overrides, PathOptions, Renderer, Rows, Settings,
};

use crate::furnaces::{SKY, WALL, mean, options};
use crate::stage::{CUBE_FACES, CUBE_POINTS, Picture, assert_near, render, render_channels, render_with};

/// A room whose only light is a small bright patch on its ceiling, from a lamp in a deep shade.
fn den() -> String {
    format!(
        r#"Bxdf "diffuse" "d" "color reflectance" 0.4 Rotate 20 0 1 0
        AttributeBegin Scale 3 3 3 PointsPolygons {CUBE_FACES} {CUBE_POINTS} AttributeEnd
        Translate 0 2 0 Rotate -90 1 0 0 Bxdf "diffuse" "d" "color reflectance" 0
        Cylinder 0.2 0 0.8 360 Light "area" "l" "color radiance" 3000 Disk 0 0.2 360"#
    )
}

fn den_options(guiding: u8, samples: u32) -> String {
    format!(
        r#"Format 64 48 1 PixelSamples {samples} {samples} PixelFilter "triangle" 2 2 Projection "perspective" "fov" 50
        Integrator "path" "i" "int maxdepth" 3 "int guiding" {guiding}"#
    )
}

fn settings(threads: usize, overrides: Overrides) -> Settings {
    Settings { threads: NonZeroUsize::new(threads), overrides, ..Settings::default() }
}

#[test]
fn guiding_keeps_the_mean_lowers_the_noise_and_is_repeatable() {
    let render = |guiding, threads, overrides| {
        render_with(settings(threads, overrides), &den_options(guiding, 14), &den())
    };
    let seeded = |seed| Overrides { seed, ..Overrides::default() };
    let [plain, guided] = [0, 1].map(|guiding| [1, 2].map(|seed| render(guiding, 2, seeded(seed))));
    let noise = |[a, b]: &[Picture; 2]| {
        a.pixels.iter().zip(&b.pixels).map(|(a, b)| (a[0] - b[0]).powi(2)).sum::<f32>()
    };
    assert!(noise(&guided) < 0.5 * noise(&plain), "{} against {}", noise(&guided), noise(&plain));
    let [plain_mean, guided_mean] = [&plain, &guided].map(|[a, b]| mean(a) + mean(b));
    assert_near(guided_mean, plain_mean, 0.02 * plain_mean, "the mean");

    let crop = render(1, 3, Overrides { crop: Some([0.25, 0.5, 0.5, 0.75]), ..seeded(1) });
    for (index, pixel) in crop.pixels.iter().enumerate() {
        assert_eq!(*pixel, guided[0].at(16 + index % 16, 24 + index / 16));
    }
}

#[test]
fn any_input_can_come_from_a_pattern() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("é paint.tif");
    let mut encoder = tiff::encoder::TiffEncoder::new(std::fs::File::create(&file).unwrap()).unwrap();
    encoder.write_image::<tiff::encoder::colortype::RGB8>(2, 1, &[188, 0, 0, 0, 255, 0]).unwrap();
    let bitmap = format!(r#""bitmap" "p" "string filename" {file:?} "int srgb" 1 "string filter" "nearest""#);
    let polygon = r#"Polygon "P" [-1 1 4  1 1 4  1 -1 4  -1 -1 4] "st" [0 0  1 0  1 1  0 1]"#;
    for shape in [polygon, r#"Patch "bilinear" "P" [-1 1 4  1 1 4  -1 -1 4  1 -1 4]"#] {
        for (pattern, reference, expected) in [
            (&*bitmap, "p", [0.503, 0.0]),
            (&bitmap, "p:g", [0.0, 1.0]),
            (r#""checkerboard" "p""#, "p", [0.4, 0.2]),
            (r#""checkerboard" "p" "float[6] transform" [1 0 0.5  0 1 0]"#, "p", [0.2, 0.4]),
            (r#""primvar" "p" "string name" "tint""#, "p", [0.7; 2]),
            (r#""constant" "p""#, "p", [0.3; 2]),
        ] {
            let world = format!(
                r#"{SKY} Color 0.3 0 0 Pattern {pattern} Bxdf "diffuse" "b" "reference color reflectance" {reference:?}
                {shape} "constant color tint" [0.7 0 0]"#
            );
            let picture = render(&options(1, 1.0), &world);
            assert_near(picture.at(1, 1)[0], expected[0], 0.002, &world);
            assert_near(picture.at(6, 1)[0], expected[1], 0.002, &world);
        }
    }
}

#[test]
fn bumps_and_normal_maps_tilt_the_normal_channel() {
    let patch = r#"Patch "bilinear" "P" [-1 1 4  1 1 4  -1 -1 4  1 -1 4] "varying float h" [0 3 0 3]"#;
    let height = r#"Pattern "primvar" "h" "string name" "h""#;
    for (inputs, expected) in [
        ("", [0.0, 0.0, -1.0]),
        (r#""reference float bump" "h" "float bumpscale" 0.5"#, [-0.6, 0.0, -0.8]),
        (r#""color normalmap" [0.8 0.5 0.9]"#, [0.6, 0.0, -0.8]),
        (r#""color normalmap" [0.5 0.8 0.9]"#, [0.0, 0.6, -0.8]),
    ] {
        let world = format!(r#"{height} Bxdf "diffuse" "b" {inputs} {patch}"#);
        let normal = render_channels("N,a", Settings::default(), &options(1, 0.5), &world).middle();
        (0..3).for_each(|axis| assert_near(normal[axis], expected[axis], 0.002, inputs));
    }
    let world = format!(r#"Bxdf "diffuse" "b" "color reflectance" [0.25 0.5 0.75] {WALL}"#);
    let albedo = render_channels("color albedo,a", Settings::default(), &options(1, 0.5), &world);
    assert_eq!(albedo.middle(), [0.25, 0.5, 0.75, 1.0]);
}

#[test]
fn a_panorama_is_placed_and_sampled_as_documented() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("sky.tif");
    // Only the upper half of the side toward -x shines.
    let texels: Vec<f32> =
        (0..128 * 64).map(|index| f32::from(index % 128 >= 64 && index / 128 < 32)).collect();
    let mut encoder = tiff::encoder::TiffEncoder::new(std::fs::File::create(&file).unwrap()).unwrap();
    encoder.write_image::<tiff::encoder::colortype::Gray32Float>(128, 64, &texels).unwrap();
    let sky = format!(r#"Light "environment" "e" "string filename" {file:?}"#);
    let seen = render(&format!(r#"{} Projection "perspective""#, options(1, 1.0)), &sky);
    assert_eq!([[1, 1], [6, 1], [1, 6]].map(|[x, y]| seen.at(x, y)[0]), [1.0, 0.0, 0.0]);
    assert_near(
        mean(&render(&options(1, 1.0), &format!(r#"{sky} Bxdf "diffuse" "b" {WALL}"#))),
        0.25,
        0.003,
        "a wall",
    );
}

#[test]
fn a_checkpoint_resumes_to_the_same_picture_and_refuses_another_scene() {
    /// Cancels once it has seen a pass.
    struct Impatient(Cancel);
    impl Observer for Impatient {
        fn wants_rows(&self) -> bool {
            true
        }
        fn rows(&self, _: &Rows) {
            self.0.cancel();
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("den.checkpoint");
    let run = |checkpoint: bool, world: &str, is_impatient: bool| {
        let paths = PathOptions { checkpoint: checkpoint.then(|| file.clone()), ..PathOptions::default() };
        let (log, impatient) = (Log::default(), Impatient(Cancel::default()));
        let renderer = Renderer::new(
            Settings { paths, destination: Destination::Memory, ..Settings::default() },
            log.clone(),
        );
        let scene = Input::Bytes(format!("{} WorldBegin {world} WorldEnd", den_options(1, 3)).into());
        let observer: &dyn Observer = if is_impatient { &impatient } else { &() };
        let frame = renderer.unwrap().render_until(&scene, observer, &impatient.0).frames.pop();
        frame.map(|mut frame| frame.images.remove(0)).ok_or_else(|| format!("{log:?}"))
    };
    let (whole, early) = (run(false, &den(), false).unwrap(), run(true, &den(), true).unwrap());
    assert!(early != whole && early.pixels().chunks(4).all(|pixel| pixel[3] == 1.0));
    let saved = std::fs::read(&file).unwrap();
    assert!(run(true, &den().replace("3000", "2000"), false).unwrap_err().contains("another scene"));
    assert!(std::fs::read(&file).unwrap() == saved);
    assert!(run(true, &den(), false).unwrap() == whole);
    for (bytes, cause) in [(&saved[..saved.len() - 1], "cut short"), (&[b'x'; 99], "not a checkpoint")] {
        std::fs::write(&file, bytes).unwrap();
        assert!(run(true, &den(), false).unwrap_err().contains(cause));
    }
}

#[test]
fn the_shortest_time_limit_still_gives_every_pixel_a_sample() {
    let paths = PathOptions { time_limit: Some(Duration::from_nanos(1)), ..PathOptions::default() };
    let picture = render_with(Settings { paths, ..Settings::default() }, &options(1, 1.0), SKY);
    assert_eq!((picture.counter("samples a pixel"), mean(&picture)), (1, 1.0));
}
