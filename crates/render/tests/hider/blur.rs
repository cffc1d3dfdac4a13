//! Motion blur and depth of field against their analytic profiles.

use crate::stage::{assert_near, render};

const WALL: &str = "Patch \"bilinear\" \"P\" [-9 -9 0  0 -9 0  -9 9 0  0 9 0]";
const FRAME: &str = "Format 64 64 1 PixelSamples 4 4 PixelFilter \"box\" 1 1 Shutter 0 1";

/// Compares the mean alpha of each column with a function of its x, from -1 to 1.
fn assert_profile(options: &str, world: &str, expected: impl Fn(f32) -> f32) {
    let picture = render(&format!("{FRAME} {options}"), world);
    for column in 0..64 {
        let mean = (0..64).map(|row| picture.at(column, row)[3]).sum::<f32>() / 64.0;
        assert_near(
            mean,
            expected((column as f32 + 0.5) / 32.0 - 1.0),
            0.04,
            &format!("column {column} of {world}"),
        );
    }
}

#[test]
fn a_moving_edge_is_a_ramp() {
    for travel in [0.0625, 0.9] {
        let ramp = |x: f32| (1.0 - x / travel).clamp(0.0, 1.0);
        let slide = format!("MotionBegin [0 1] Translate 0 0 1 Translate {travel} 0 1 MotionEnd");
        assert_profile("", &format!("{slide} {WALL}"), ramp);
        assert_profile(&slide, WALL, ramp);
        let stretched = WALL.replace("  0 ", &format!("  {travel} "));
        assert_profile("", &format!("Translate 0 0 1 MotionBegin [0 1] {WALL} {stretched} MotionEnd"), ramp);
    }
}

#[test]
fn keys_may_be_many_uneven_and_outside_the_shutter() {
    // The edge waits at 0 for half of the shutter, and is at 0.5 when it closes.
    let keys = [-1.0, 0.0, 0.0, 1.5].map(|x| format!("Translate {x} 0 1")).join(" ");
    let expected = |x: f32| if x < 0.0 { 1.0 } else { (0.5 - x).max(0.0) };
    assert_profile("", &format!("MotionBegin [-1 0 .5 2] {keys} MotionEnd {WALL}"), expected);
}

#[test]
fn a_spinning_disk_keeps_its_size() {
    let world = "Translate 0 0 1 MotionBegin [0 1] Rotate 0 0 0 1 Rotate 180 0 0 1 MotionEnd Disk 0 .75 360";
    assert_near(render(FRAME, world).area(), std::f32::consts::PI * 24.0 * 24.0, 10.0, "area");
}

#[test]
fn a_defocused_edge_is_the_share_of_a_disc() {
    // The lens has radius 0.5, and the blur a radius of 0.5 * |1 / depth - 1 / focus|.
    for (depth, focus) in [(1.0, 1e6), (4.0, 1.0), (2.0, 2.5_f32)] {
        let radius = 0.5 * (1.0 / depth - 1.0 / focus).abs();
        let segment = |x: f32| (x.acos() - x * (1.0 - x * x).sqrt()) / std::f32::consts::PI;
        let lens = format!("DepthOfField 1 1 {focus} Projection \"perspective\" \"fov\" 90");
        assert_profile(&lens, &format!("Translate 0 0 {depth} {WALL}"), |x| {
            segment((x / radius).clamp(-1.0, 1.0))
        });
    }
}

#[test]
fn blur_factors_coarsen_shading_only_when_asked() {
    let slide = "MotionBegin [0 1] Translate -1 0 2 Translate 1 0 2 MotionEnd";
    for (factor, lens, motion) in
        [("motionfactor", "", slide), ("focusfactor", "DepthOfField 1 1 .5", "Translate 0 0 2")]
    {
        let [plain, coarse] = [0, 4].map(|amount| {
            let world = format!("GeometricApproximation \"{factor}\" {amount} {motion} Disk 0 .9 360");
            render(&format!("{FRAME} Format 128 128 1 {lens} Projection \"perspective\""), &world)
        });
        assert!(4 * coarse.counter("points shaded") < plain.counter("points shaded"), "{factor}");
        assert_near(coarse.area() / plain.area(), 1.0, 0.05, factor);
    }
}

#[test]
fn what_is_hidden_at_every_moment_is_not_shaded() {
    let shaded = |behind: &str| {
        let world =
            format!("MotionBegin [0 1] Translate -.6 0 1 Translate .6 0 1 MotionEnd Disk 0 .4 360 {behind}");
        render(&format!("{FRAME} Format 256 256 1"), &world).counter("points shaded")
    };
    assert_eq!(shaded("Translate 0 0 1 Sphere .25 -1 1 360"), shaded(""));
}

#[test]
fn motion_toward_the_eye_is_even_in_space_and_not_on_screen() {
    // The edge is at 1 / depth on screen, so it has passed x for as long as the depth is under 1 / x.
    let approach = "MotionBegin [0 1] Translate 1 0 5 Translate 1 0 1 MotionEnd";
    let expected = |x: f32| if x < 0.2 { 1.0 } else { (1.0 / x - 1.0) / 4.0 };
    assert_profile("Projection \"perspective\" \"fov\" 90", &format!("{approach} {WALL}"), expected);
}
