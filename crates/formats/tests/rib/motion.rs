//! Motion blocks, as the keys that a hider joins with straight lines.

use glam::{DMat4, DVec3};
use tomales_geometry::Form;
use tomales_scene::{Content, Object};

use crate::{Loaded, assert_near, origin};

fn object(options: &str, contents: &str) -> Object {
    Loaded::text(&format!("{options} WorldBegin {contents} WorldEnd")).clean().objects.remove(0)
}

fn keys(shutter: &str, motion: &str) -> Vec<(f32, DMat4)> {
    object(&format!("Shutter {shutter}"), &format!("{motion} BALL"))
        .placement
        .keys
        .as_deref()
        .unwrap_or_default()
        .to_vec()
}

#[test]
fn a_translation_keeps_its_corners_and_is_cut_to_the_shutter() {
    let keys = keys("1 5", "MotionBegin [0 2 4] Translate 0 0 0 Translate 2 0 0 Translate 2 8 0 MotionEnd");
    let found: Vec<_> = keys.iter().map(|(time, matrix)| (*time, matrix.w_axis.x, matrix.w_axis.y)).collect();
    assert_eq!(found, [(0.0, 1.0, 0.0), (0.25, 2.0, 0.0), (0.75, 2.0, 8.0), (1.0, 2.0, 8.0)]);
}

#[test]
fn a_rotation_keeps_its_shape_and_its_whole_angle() {
    let quarter = "[0 2 0 0 -2 0 0 0 0 0 -2 0 0 0 0 1]";
    for (motion, degrees, radius, count) in [
        ("Rotate 0 1 0 0 Rotate 270 0 0 1".into(), 270.0, 1.0, 46),
        ("Rotate 0 0 0 1 Rotate -3600 0 0 -1".into(), 3600.0, 1.0, 64),
        (format!("Scale 2 2 -2 ConcatTransform {quarter}"), 90.0, 2.0, 16),
    ] {
        let keys = keys("0 1", &format!("MotionBegin [0 1] {motion} MotionEnd"));
        assert_eq!(keys.len(), count);
        for (time, matrix) in keys {
            let (sine, cosine) = (f64::from(time) * f64::to_radians(degrees)).sin_cos();
            assert_near(matrix.transform_point3(DVec3::X), [radius * cosine, radius * sine, 0.0]);
        }
    }
}

#[test]
fn the_camera_moves_everything_that_does_not_move_with_it() {
    let camera = "MotionBegin [0 1] Translate 0 0 0 Translate 1 0 0 MotionEnd Shutter 0 1";
    assert_eq!(object(camera, "Identity BALL").placement.keys.as_ref().unwrap()[1].1.w_axis.x, 1.0);
    assert_eq!(object(camera, "CoordSysTransform \"camera\" BALL").placement.keys, None);
    assert_eq!(
        object(camera, "MotionBegin [0 1] Translate 0 0 0 Translate -1 0 0 MotionEnd BALL").placement.keys,
        None
    );
}

#[test]
fn a_deformation_has_the_keys_that_the_shutter_sees() {
    let motion = "MotionBegin [0 1 2 3] Disk 0 1 360 Disk 1 1 360 Disk 2 1 360 Disk 3 1 360 MotionEnd";
    let Content::Deforming(deformation) = object("Shutter 1.5 2", motion).content else {
        panic!("it is still")
    };
    assert_eq!(deformation.times, [-1.0, 1.0]);
    assert!(matches!(object("Shutter 3 4", motion).content, Content::Shape(_)));
}

#[test]
fn a_shutter_of_no_length_sees_one_instant() {
    let object = object(
        "Shutter 0.25 0.25",
        r#"MotionBegin [0 1] Translate 0 0 0 Translate 4 0 0 MotionEnd
        MotionBegin [0 1] Points "P" [0 0 0] Points "P" [0 8 0] MotionEnd"#,
    );
    assert_eq!((origin(&object), &object.placement.keys), ([1.0, 0.0, 0.0], &None));
    let [shape] = object.content.shapes() else { panic!("it deforms") };
    assert!(matches!(&shape.form, Form::Points(points) if points.positions[0][1] == 2.0));
}

#[test]
fn keys_that_do_not_match_leave_a_still_object() {
    let loaded = Loaded::text(
        r#"Shutter 0 1 WorldBegin MotionBegin [0 1] BALL Points "P" [0 0 0] MotionEnd WorldEnd"#,
    );
    loaded.assert_error(&["keys of a moving primitive differ"]);
    assert!(matches!(loaded.scenes[0].objects[0].content, Content::Shape(_)));
}

#[test]
fn a_blobby_is_bounded_and_meshed_at_each_key() {
    let blobby = |x: u32| format!("Blobby 1 [1001 0] [1 0 0 0 0 1 0 0 0 0 1 0 {x} 0 0 1] []");
    let motion = format!("MotionBegin [0 1] {} {} MotionEnd", blobby(0), blobby(8));
    for (shutter, keys, reach) in [("Shutter 0 1", 2, 9.0), ("Shutter 0.5 0.5", 1, 5.0)] {
        let Content::Procedural(procedural) = object(shutter, &motion).content else {
            panic!("it is meshed")
        };
        assert_near([f64::from(procedural.bound().max.x)], [reach]);
        assert_eq!(procedural.expand(100.0)[0].content.shapes().len(), keys);
    }
}
