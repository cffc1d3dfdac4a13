//! What is hidden costs little, and can be asked about.

use tomales_render::{Input, Log, Renderer, Settings};

use crate::stage::{ONE_SAMPLE, render};

const VIEW: &str = "Format 64 64 1";

fn wall(left: f32, right: f32, depth: f32) -> String {
    format!("Polygon \"P\" [{left} -2 {depth}  {right} -2 {depth}  {right} 2 {depth}  {left} 2 {depth}]\n")
}

#[test]
fn hidden_objects_and_archives_are_never_opened() {
    let ball = |index: usize| {
        format!(
            "TransformBegin Translate {} 0 {} Sphere 0.1 -1 1 360 TransformEnd\n",
            (index % 10) as f32 * 0.1,
            5 + index
        )
    };
    let archive = "Procedural \"DelayedReadArchive\" [\"absent.rib\"] [-1 1 -1 1 3 4]";
    let alone = render(VIEW, &wall(-2.0, 2.0, 1.0));
    let crowded = render(
        VIEW,
        &format!("{} {archive} {}", (0..2000).map(ball).collect::<String>(), wall(-2.0, 2.0, 1.0)),
    );
    assert_eq!(crowded.pixels, alone.pixels);
    assert_eq!(crowded.counter("objects opened"), 1);
    assert!(crowded.counter("splits") <= alone.counter("splits") + 16);
}

#[test]
fn a_threshold_culls_what_shows_only_through_a_chink() {
    let world =
        format!("{} {} Color 1 0 0 {}", wall(-2.0, 0.1, 1.0), wall(0.11, 2.0, 1.0), wall(-2.0, 2.0, 2.0));
    let exact = render(&format!("{VIEW} PixelSamples 4 4"), &world);
    let rough =
        render(&format!("{VIEW} PixelSamples 4 4 Option \"limits\" \"occlusionthreshold\" 0.7"), &world);
    assert_eq!(
        (exact.counter("objects opened") - rough.counter("objects opened"), exact.area().round()),
        (1, 4096.0)
    );
    assert!((rough.area() - 4096.0 * 0.995).abs() < 4.0, "{}", rough.area());
}

#[test]
fn culling_of_micropolygons_backs_off_only_where_nothing_is_hidden() {
    let balls = |opacity: f32| {
        let ball = "Translate 0.01 0 2 Sphere 0.9 -1 1 360\n";
        render("Format 128 128 1", &format!("Opacity {opacity} {opacity} {opacity} {}", ball.repeat(8)))
    };
    let (clear, solid) = (balls(0.25), balls(1.0));
    assert_eq!(clear.counter("micropolygons culled"), 0);
    assert!(clear.counter("micropolygons spared culling") > clear.counter("micropolygons") * 3 / 4);
    assert!(solid.counter("micropolygons culled") > solid.counter("micropolygons spared culling"));
}

#[test]
fn a_query_counts_the_pixels_of_a_box_that_no_opaque_surface_hides() {
    for projection in ["\"orthographic\"", "\"perspective\" \"fov\" 90"] {
        let scene = format!(
            "{VIEW} {ONE_SAMPLE} Clipping 0.1 100 Projection {projection} Translate 0 0 1 WorldBegin Surface \"constant\" {} Opacity .5 .5 .5 {} WorldEnd",
            wall(-2.0, 0.0, -0.5),
            wall(-2.0, 2.0, -0.25)
        );
        let renderer = Renderer::new(Settings::default(), Log::default()).unwrap();
        let occlusion = renderer.occlusion(&Input::Bytes(scene.into())).unwrap();
        assert_eq!(occlusion.visible_samples([-0.5, 0.5, -0.5, 0.5, 0.0, 1.0]), 16 * 32);
        assert_eq!(occlusion.visible_samples([-0.5, -0.1, -0.5, 0.5, 0.0, 1.0]), 0);
        assert_eq!(occlusion.visible_samples([-0.5, 0.5, -0.5, 0.5, -9.0, -2.0]), 0);
        assert_eq!(occlusion.visible_samples([-9.0, 9.0, -9.0, 9.0, -9.0, 9.0]), 64 * 64);
    }
}
