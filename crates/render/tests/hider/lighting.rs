//! A light shader shines on the same objects under every hider.

use tomales_render::Settings;

use crate::furnaces::options;
use crate::stage::{Picture, assert_near, render, render_with};

const LEFT: &str = r#"Surface "matte" Patch "bilinear" "P" [-1 1 4  0 1 4  -1 -1 4  0 -1 4]"#;
const RIGHT: &str = r#"Surface "matte" Patch "bilinear" "P" [0 1 4  1 1 4  0 -1 4  1 -1 4]"#;

fn delayed(contents: &str) -> String {
    format!(r#"ArchiveBegin "a" {contents} ArchiveEnd Procedural "DelayedReadArchive" ["a"] [-1 1 -1 1 3 5]"#)
}

fn halves(picture: &Picture) -> [f32; 2] {
    [picture.at(1, 4)[0], picture.at(6, 4)[0]]
}

#[test]
fn a_light_shines_only_where_it_is_on() {
    let fill = r#"LightSource "distantlight" 9 "intensity" 0.25"#;
    for light in [
        r#"LightSource "distantlight" 1 "intensity" 0.5"#,
        r#"LightSource "pointlight" 1 "intensity" 5000 "from" [0 0 -96]"#,
        r#"LightSource "ambientlight" 1 "intensity" 0.5"#,
    ] {
        for (world, expected) in [
            (format!("{LEFT} {light} {RIGHT}"), [0.0, 0.5]),
            (format!("{fill} {light} {LEFT} Illuminate 1 0 {RIGHT}"), [0.75, 0.25]),
            (format!("AttributeBegin {light} {LEFT} AttributeEnd {fill} {RIGHT}"), [0.5, 0.25]),
            (format!("{fill} {LEFT} {}", delayed(&format!("{light} {RIGHT}"))), [0.25, 0.75]),
        ] {
            for frame in [options(2, 1.0), "Format 8 8 1".into()] {
                for (found, expected) in halves(&render(&frame, &world)).into_iter().zip(expected) {
                    assert_near(found, expected, 0.01, &format!("{frame}\n{world}"));
                }
            }
        }
    }
}

#[test]
fn the_default_sky_leaves_out_what_a_procedural_lights() {
    let lit = delayed(&format!(r#"{LEFT} LightSource "distantlight" 1 "intensity" 0.5 {RIGHT}"#));
    let picture = render(&options(1, 1.0), &format!(r#"Surface "" {lit}"#));
    for (found, expected) in halves(&picture).into_iter().zip([1.0, 0.5]) {
        assert_near(found, expected, 0.01, "a half");
    }
}

#[test]
fn a_restored_surface_brings_its_own_equal() {
    let resource = |operation| {
        format!(r#"Resource "r" "attributes" "string operation" "{operation}" "string subset" "shading""#)
    };
    let (save, restore, wall) =
        (resource("save"), resource("restore"), RIGHT.replace(r#"Surface "matte""#, ""));
    let picture = render(&options(1, 1.0), &format!("{save} {LEFT} {restore} {wall}"));
    assert_eq!(halves(&picture), [0.0, 1.0], "only the constant surface glows");
}

#[test]
fn a_light_that_cannot_be_switched_off_is_reported() {
    let log = |world: String| format!("{:?}", render_with(Settings::default(), &options(1, 1.0), &world).log);
    let inside = delayed(&format!("Illuminate 1 0 {RIGHT}"));
    assert!(log(format!(r#"LightSource "distantlight" 1 {inside}"#)).contains("still shines"));
    let lamp = r#"AttributeBegin AreaLightSource "pointlight" 1 Disk -1 1 360 AttributeEnd"#;
    assert!(log(format!("{lamp} {LEFT}")).contains("for which it is off"));
    assert!(!log(format!("{lamp} Illuminate 1 1 {LEFT}")).contains("for which it is off"));
}
