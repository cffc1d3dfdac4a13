//! The right result for each kind of fault that fuzzing has found.

use tomales_fuzz::Workshop;
use tomales_fuzz::scene::Generated;
use tomales_render::ri::{Parameters, Request};
use tomales_render::{Hider, Input, Log, Report};

const HIDERS: [Hider; 3] = [Hider::Reyes, Hider::Raytrace, Hider::Path];
const CAMERA: &str = r#"Projection "perspective" "fov" 50 Shutter 0 1 Translate 0 0 3"#;

/// Of a frame of 8 by 8 pixels.
struct Rendered {
    /// In pixels.
    coverage: f32,
    messages: String,
    has_errors: bool,
}

impl From<(Report, Log)> for Rendered {
    fn from((report, log): (Report, Log)) -> Self {
        let pixels = report.frames.iter().flat_map(|frame| frame.images[0].pixels().chunks(4));
        Self {
            coverage: pixels.map(|pixel| pixel[3]).sum(),
            messages: log.entries().iter().map(|(message, _)| format!("{message}\n")).collect(),
            has_errors: log.has_errors(),
        }
    }
}

impl Rendered {
    #[track_caller]
    fn assert_error(&self, cause: &str) {
        assert!(self.has_errors && self.messages.contains(cause), "{cause:?} is not in {:?}", self.messages);
    }

    #[track_caller]
    fn assert_covers(&self, pixels: f32) {
        assert_eq!(self.messages, "");
        assert!((self.coverage - pixels).abs() <= 0.15 * pixels, "it covers {} pixels", self.coverage);
    }
}

/// Under each hider.
fn render(options: &str, world: &str) -> [Rendered; 3] {
    let workshop = Workshop::default();
    let scene = Input::Bytes(format!("{CAMERA} {options} WorldBegin {world} WorldEnd").into());
    HIDERS.map(|hider| workshop.render(&scene, workshop.settings([8, 8], Some(hider))).into())
}

#[test]
fn a_call_with_nan_is_left_out_and_infinity_is_the_largest_float() {
    let workshop = Workshop::default();
    let call = |request| {
        let disk =
            Request::Disk { height: 1.0, radius: 9.0, sweep: 360.0, parameters: Parameters::default() };
        let requests = vec![request, Request::WorldBegin, disk, Request::WorldEnd];
        Rendered::from(Generated { settings: workshop.settings([8, 8], None), requests }.render(&workshop))
    };
    let parameters = Parameters::default().with("bucketsize", [f32::NAN; 2]);
    for (request, cause) in [
        (Request::ScreenWindow { window: [-1.0, f32::NAN, -1.0, 1.0] }, "in place of NaN for `window`"),
        (Request::Translate { offset: [f32::NAN; 3] }, "`Translate` needs a number"),
        (Request::Option { name: "limits".into(), parameters }, "in place of NaN for `parameters`"),
    ] {
        let rendered = call(request);
        rendered.assert_error(cause);
        assert_eq!(rendered.coverage, 64.0);
    }
    call(Request::Clipping { near: 0.5, far: f32::INFINITY }).assert_covers(64.0);
}

/// A quadratic strip whose middle control points have this weight, and the others 1.
fn strip(weight: f32) -> String {
    let rows = format!("-1 -1 0 1  0 0 1 {weight}  1 -1 0 1   -1 1 0 1  0 0 1 {weight}  1 1 0 1");
    format!(r#"NuPatch 3 3 [0 0 0 1 1 1] 0 1  2 2 [0 0 1 1] 0 1 "Pw" [{rows}]"#)
}

#[test]
fn a_weight_that_changes_sign_is_refused_at_once() {
    for patch in [r#"Patch "bilinear" "Pw" [0 0 0 1  1 0 0 -1  0 1 0 1  1 1 0 1]"#, &strip(-3.0)] {
        for rendered in render("", &format!("Disk 9 99 360 {patch}")) {
            rendered.assert_error("changes sign");
            assert_eq!(rendered.coverage, 64.0);
        }
    }
    for wide_arc in render("", &format!("Disk 9 99 360 {}", strip(-0.5))) {
        wide_arc.assert_covers(64.0);
    }
}

#[test]
fn endless_splitting_ends_at_its_limit_and_spares_the_other_objects() {
    // A trim might cut the pole away, so this patch is not refused.
    let world = r#"Disk 9 99 360 Attribute "identifier" "name" "pole"
        TrimCurve [1] [2] [0 0 1 2 3 3] [0] [3] [4] [-1 4 -1 -1] [-1 -1 4 -1] [1 1 1 1]
        NuPatch 2 2 [0 0 1 1] 0 1  2 2 [0 0 1 1] 0 1 "Pw" [0 0 0 1  1 0 0 -1  0 1 0 1  1 1 0 1]"#;
    for rendered in render("", world) {
        rendered.assert_error("\"pole\" needs more than the limit of 256 splits");
        assert_eq!(rendered.coverage, 64.0);
    }
    for rendered in render("", "ShadingRate 1e-10 Disk 0 9 360") {
        rendered.assert_error("the limit of 0.0001");
        assert_eq!(rendered.coverage, 64.0);
    }
}

#[test]
fn the_lattice_of_a_blobby_follows_the_frame() {
    let blob = |[x, y, z]: [f32; 3]| format!("{x} 0 0 0  0 {y} 0 0  0 0 {z} 0  0 0 0 1");
    let around_the_eye = format!(r#"Blobby 1 [1001 0] [{}] [""]"#, blob([4.0; 3]));
    let with_specks = format!(
        r#"Blobby 3 [1001 0 1001 16 1001 16 0 3 0 1 2] [{} {}] [""]"#,
        blob([2.0; 3]),
        blob([1e-4; 3])
    );
    // Spheres of radius 2 and 1 at a distance of 3.
    for (world, pixels) in [(around_the_eye, 64.0), (with_specks, 28.9)] {
        render("", &world).iter().for_each(|rendered| rendered.assert_covers(pixels));
    }
}

#[test]
fn curves_look_the_same_in_a_scene_of_any_size() {
    let workshop = Workshop::default();
    for size in ["1e-12", "1", "1e12", "1e15"] {
        let scene = format!(
            r#"Projection "perspective" Scale {size} {size} {size} WorldBegin
            Curves "linear" [2] "nonperiodic" "P" [-1e3 0 1e3  1e3 0 1e3] "constantwidth" 1e3 WorldEnd"#
        );
        let scene = Input::Bytes(scene.into());
        Rendered::from(workshop.render(&scene, workshop.settings([8, 8], None))).assert_covers(32.0);
    }
}

#[test]
fn a_projective_transform_may_not_pass_through_infinity() {
    let world = |w: &str| format!("ConcatTransform [1 0 0 {w}  0 1 0 0  0 0 1 0  0 0 0 1] Sphere 1 -1 1 360");
    for rendered in render("", &world("2")) {
        rendered.assert_error("to infinity, so it is left out");
        assert_eq!(rendered.coverage, 0.0);
    }
    render("", &world("0.01")).iter().for_each(|rendered| rendered.assert_covers(28.9));
}

#[test]
fn a_camera_that_floats_cannot_hold_is_refused() {
    for (options, cause) in [
        ("ScreenWindow -1e-40 1e-40 -1 1", "pixels a unit"),
        ("FrameAspectRatio 1e30", "pixels a unit"),
        ("Identity Translate 1e10 0 0 Projection \"orthographic\"", "from the camera's axis"),
        ("DepthOfField 1e-30 1e30 1", "`DepthOfField` is beyond"),
    ] {
        render(options, "Disk 0 1 360").iter().for_each(|rendered| rendered.assert_error(cause));
    }
}

#[test]
fn nothing_that_has_an_area_vanishes_in_silence() {
    let square = r#""P" [-1 -1 0  1 -1 0  -1 1 0  1 1 0]"#;
    for crossed in render("", &format!("Polygon {square}")) {
        assert!(crossed.coverage >= 12.0, "{}", crossed.coverage);
    }
    for all_boundary in render("", &format!(r#"SubdivisionMesh "catmull-clark" [4] [0 1 3 2] {square}"#)) {
        assert!(!all_boundary.has_errors && all_boundary.messages.contains("no face of a subdivision mesh"));
    }
}

#[test]
fn a_curved_light_is_cut_more_coarsely_under_a_long_lens() {
    let workshop = Workshop::default();
    let scene = r#"Option "limits" "splits" 8192 Projection "perspective" "fov" 0.001 Translate 0 0 3 WorldBegin
        Light "area" "lamp" Patch "bilinear" "P" [-1 -1 0  1 -1 0  -1 1 0  1 1 1] WorldEnd"#;
    let settings = workshop.settings([8, 8], Some(Hider::Path));
    Rendered::from(workshop.render(&Input::Bytes(scene.into()), settings)).assert_covers(64.0);
}
