//! Bad input is reported with its place, and the rest of the scene survives.

use tomales_math::hash::Stream;
use tomales_scene::ri::Source;
use tomales_scene::{Content, Overrides};

use crate::{BALL, Loaded};

#[test]
fn a_fault_costs_only_its_own_request() {
    for (line, place, cause) in [
        ("Spehre 1 -1 1 360", "3:1", "did you mean `Sphere`?"),
        ("Sphere 1 -1 1", "3:1", "`Sphere` needs a number for `sweep`"),
        ("Translate 1 NaN 0", "3:13", "`NaN` is not a number"),
        ("Translate 1,5 0 0", "3:11", "their decimal mark is a point"),
        ("Polygon \"P\" [0 0 0 1 -nan 0 1 1 0]", "3:22", "`-nan` is not a number"),
        ("Polygon \"P\" [0 0 0 1 0 0 1 1 0] \"Cs\" [1 0 0]", "3:1", "Cs"),
        ("Polygon \"P\" [0 0 0 1 0 0 1 1 0", "4:1", "an array is not closed"),
        ("Surface \"plastic", "3:9", "a string is not closed"),
        ("Surface \"matte\" \"Kd\"", "3:1", "needs a value for `Kd`"),
        ("Transform [1 0 0]", "3:1", "16 numbers, not 3"),
        ("Color [1 0]", "3:1", "a colour needs 3 numbers"),
        ("PointsPolygons [3] [0 1 -2] \"P\" [0 0 0]", "3:1", "not negative"),
        ("  Orientation \"insde\"", "3:3", "did you mean `inside`?"),
        ("ObjectInstance 7", "3:1", "there is no object 7"),
        ("Illuminate \"key\" 1", "3:1", "there is no light \"key\""),
        ("ReadArchive \"absent.rib\"", "3:1", "tried absent.rib"),
        ("System \"echo\"", "3:1", "--allow-exec"),
        ("Procedural \"RunProgram\" [\"echo\" \"\"] [0 1 0 1 0 1]", "3:1", "--allow-exec"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let loaded = Loaded::text(&["WorldBegin", "BALL", line, "BALL", "WorldEnd"].join(end));
            loaded.assert_error(&[&format!("test.rib:{place}"), cause]);
            assert_eq!(loaded.log.entries().len(), 1, "{}", loaded.messages());
            assert_eq!(loaded.scenes[0].objects.len(), 2, "{line}");
        }
    }
}

#[test]
fn a_request_is_still_quoted_after_megabytes_of_arguments() {
    let text =
        format!("WorldBegin\r\n{}Polygon \"Cs\" [{}]\r\nOops", "\r\n".repeat(300_000), "1 ".repeat(900_000));
    Loaded::text(&text).assert_error(&["test.rib:300002:1", "Polygon \"Cs\" [1 1", "test.rib:300003:1"]);
}

#[test]
fn a_file_that_is_cut_off_renders_as_far_as_it_goes() {
    let loaded = Loaded::text("FrameBegin 1 WorldBegin AttributeBegin BALL Polygon \"P\" [0 0");
    loaded.assert_error(&["the file ends inside an array", "`WorldBegin` has no `WorldEnd`"]);
    assert_eq!(loaded.scenes[0].objects.len(), 1);
}

#[test]
fn unbalanced_blocks_are_only_warnings() {
    let loaded =
        Loaded::text("WorldBegin AttributeEnd AttributeBegin TransformBegin AttributeEnd BALL WorldEnd");
    assert!(!loaded.log.has_errors());
    assert_eq!((loaded.log.entries().len(), loaded.scenes[0].objects.len()), (2, 1));
}

#[test]
fn abort_stops_at_the_first_error() {
    assert!(Loaded::text("ErrorHandler \"abort\" WorldBegin Oops BALL WorldEnd").scenes.is_empty());
}

#[test]
fn limits_are_refused_by_name() {
    let doubling = |begin: &str, using: &str, end: &str| -> String {
        let level = |n: usize| format!("{begin} \"{}\" {using} \"{n}\" {using} \"{n}\" {end} ", n + 1);
        let levels: String = (0..40).map(level).collect();
        format!("{begin} \"0\" {end} {levels}")
    };
    for (text, limit) in [
        ("Format 100000 100000 1 WorldBegin WorldEnd".into(), "image size limit"),
        ("PixelSamples 1e9 1 WorldBegin WorldEnd".into(), "pixel sample limit"),
        ("AttributeBegin ".repeat(5000), "blocks nest deeper than the limit"),
        ("MotionBegin [0 1] Scale 1 1 1 Scale 1 1 1 MotionEnd ".repeat(300), "limit of 256 motion blocks"),
        (
            "ArchiveBegin \"a\" ReadArchive \"a\" ReadArchive \"a\" ArchiveEnd ReadArchive \"a\"".into(),
            "nest deeper",
        ),
        (doubling("ArchiveBegin", "ReadArchive", "ArchiveEnd") + "ReadArchive \"40\"", "uses of archives"),
        (doubling("ObjectBegin", "ObjectInstance", "ObjectEnd"), "uses of archives and objects"),
        ("WorldBegin BALL \"float[4000000000] a\" [1] WorldEnd".into(), "limit of 65536"),
        ("x ".repeat(20_000), "limit of 10000 syntax errors"),
    ] {
        Loaded::text(&text).assert_error(&[limit]);
    }
    let binary = Source::new("test.rib", &b"Color\xcb\x3f\xff\xff\xff\0\0\0\0"[..]);
    Loaded::from_source(binary, Overrides::default())
        .assert_error(&["declares 1073741823 numbers", "after 1"]);
}

#[test]
fn shuffled_requests_never_make_a_broken_scene() {
    let words: Vec<&str> = r#"WorldBegin|WorldEnd|FrameBegin 1|FrameEnd|AttributeBegin|AttributeEnd|TransformBegin
        |TransformEnd|SolidBegin "union"|SolidBegin "primitive"|SolidEnd|MotionBegin [0 1]|MotionBegin [1 1 2]|MotionEnd
        |ObjectBegin 1|ObjectEnd|ObjectInstance 1|ArchiveBegin "a"|ArchiveEnd|ReadArchive "a"|IfBegin "1"|Else|IfEnd
        |Rotate 1e38 0 1 0|Scale 0 1e38 -1|Identity|Perspective 9|Shutter 0.5 1|Shutter 0.5 0.5|Disk 0 1 360
        |Procedural "DelayedReadArchive" ["a"] [0 1 0 1 0 1]|Detail [0 1 0 1 0 1]|DetailRange 0 1 2 3
        |CoordSysTransform "raster"|Format 1 0|[|]|"|7"#
        .split('|')
        .chain([BALL; 6])
        .collect();
    let mut random = Stream::new(5);
    let mut seen = 0;
    for _ in 0..400 {
        let text: Vec<&str> = (0..30).map(|_| words[random.below(words.len())]).collect();
        for object in Loaded::text(&format!("WorldBegin\n{}", text.join("\n")))
            .scenes
            .iter()
            .flat_map(|scene| &scene.objects)
        {
            seen += 1;
            assert!(object.placement.matrices().all(|matrix| matrix.is_finite()));
            if let Some((solid, leaf)) = &object.solid {
                let mut inside = tomales_scene::Inside::default();
                assert_eq!(inside.cross(solid, *leaf), inside.cross(solid, *leaf));
            }
            if let Content::Procedural(procedural) = &object.content {
                assert!(procedural.expand(1.0).iter().all(|child| child.presence[0] < child.presence[1]));
            }
        }
    }
    assert!(seen > 200);
}
