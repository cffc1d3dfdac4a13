//! The same scene gives the same bits, however the work is divided.

use std::num::NonZeroUsize;

use tomales_render::Settings;

use crate::stage::{CUBE_FACES, CUBE_POINTS, Picture, render_with};

/// Something of every kind, with coincident surfaces among them.
fn busy(settings: Settings, options: &str) -> Picture {
    let world = format!(
        "LightSource \"distantlight\" 1 \"to\" [1 -1 1] Surface \"plastic\" ShadingInterpolation \"smooth\" Translate 0 0 5
        AttributeBegin Displacement \"bumps\" \"height\" .4 \"frequency\" 9
            Patch \"bilinear\" \"P\" [-9 -1.5 9  9 -1.5 9  -9 -1.5 -9  9 -1.5 -9] AttributeEnd
        AttributeBegin Color [1 0 0] Disk 2 3 360 Color [0 1 0] Disk 2 3 200 AttributeEnd
        AttributeBegin Opacity [.2 .5 .7] Rotate 40 1 1 0 Torus 1.2 .4 0 360 360 AttributeEnd
        AttributeBegin MotionBegin [0 1] Translate -2 0 0 Translate 1 1 -6 MotionEnd Sphere .5 -1 1 360 AttributeEnd
        AttributeBegin MotionBegin [0 1] Rotate 0 0 1 1 Rotate 2 0 1 1 MotionEnd Scale .6 .6 .6
            PointsPolygons {CUBE_FACES} {CUBE_POINTS} AttributeEnd
        Curves \"cubic\" [4] \"nonperiodic\" \"P\" [-3 0 -1  -1 3 0  1 -2 -2  3 1 0] \"constantwidth\" .1
        Points \"P\" [0 1 -2  .1 1 -2  1 0 -2] \"constantwidth\" .3"
    );
    let camera = "Format 120 90 1 PixelSamples 3 2 PixelFilter \"catmull-rom\" 3 3 Shutter 0 1 Projection \"perspective\" \"fov\" 50";
    let picture = render_with(settings, &format!("{camera} {options}"), &world);
    assert!(!picture.log.has_errors(), "{:#?}", picture.log);
    picture
}

fn threads(count: usize) -> Settings {
    Settings { threads: NonZeroUsize::new(count), ..Settings::default() }
}

#[test]
fn threads_buckets_memory_and_crops_change_nothing() {
    for lens in ["", "DepthOfField 1 .3 4"] {
        let whole = busy(threads(1), lens);
        assert!(whole.area() > 5000.0);
        for count in [2, 3] {
            assert!(busy(threads(count), lens).pixels == whole.pixels, "{count} threads, {lens}");
        }
        let small_buckets = format!("{lens} Option \"limits\" \"bucketsize\" [13 7]");
        assert!(busy(threads(2), &small_buckets).pixels == whole.pixels, "small buckets, {lens}");

        let forgetful = busy(Settings { memory: Some(1), ..threads(2) }, lens);
        assert!(forgetful.pixels == whole.pixels, "no memory, {lens}");
        assert!(forgetful.counter("grids") > whole.counter("grids"));

        let crop = busy(threads(2), &format!("{lens} CropWindow .25 .75 .5 1"));
        assert_eq!((crop.width, crop.pixels.len()), (60, 60 * 45));
        assert!(
            (0..60 * 45).all(|index| crop.pixels[index] == whole.at(30 + index % 60, 45 + index / 60)),
            "crop, {lens}"
        );
    }
}

#[test]
fn the_eyesplit_limits_change_nothing() {
    let plain = busy(threads(1), "");
    for limits in ["\"eyesplits\" [0]", "\"eyesplits\" [99] \"gprimsplits\" [-1] \"nearhither\" [1]"] {
        let limited =
            busy(threads(1), &format!("Option \"limits\" {limits} Attribute \"limits\" \"eyesplits\" [1]"));
        assert!(limited.pixels == plain.pixels && limited.counter("grids") == plain.counter("grids"));
    }
}
