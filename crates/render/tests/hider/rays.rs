//! Rays against the Reyes hider and against arithmetic, on every primitive.

use std::num::NonZeroUsize;

use tomales_render::{Accelerator, Settings};

use crate::matrix::{SLIDE, TILT, deforming, primitives};
use crate::stage::{CUBE_FACES, CUBE_POINTS, HIDERS, ONE_SAMPLE, Picture, assert_near, render, render_with};
use crate::watertight::closed_surfaces;

const TRACED: &str = "Hider \"raytrace\"";
const SHADOWS: &str = "Attribute \"light\" \"shadows\" \"on\"";

fn mean_difference(first: &Picture, second: &Picture) -> f32 {
    let pairs = first.pixels.as_flattened().iter().zip(second.pixels.as_flattened());
    pairs.map(|(a, b)| (a - b).abs()).sum::<f32>() / (4.0 * first.area().max(100.0))
}

#[test]
fn both_hiders_see_every_primitive_with_every_feature_alike() {
    let view = "Format 40 40 1 Shutter 0 1 Projection \"perspective\" \"fov\" 3";
    for primitive in primitives() {
        let plain = format!("{TILT} {primitive}");
        let crowd = "TransformBegin Translate 99 0 0 ObjectInstance 1 TransformEnd ".repeat(20);
        let mut worlds = vec![
            format!("Displacement \"shift\" \"x\" .3 {plain}"),
            format!("Translate -1 0 0 {SLIDE} {plain}"),
            format!("Sides 1 Scale -1 1 1 {plain}"),
            format!(
                "ObjectBegin 1 {plain} ObjectEnd ObjectBegin 2 ObjectInstance 1 {crowd} ObjectEnd ObjectInstance 2"
            ),
            format!("Opacity [.3 .5 .7] {plain}"),
        ];
        if !primitive.contains("Solid") && !primitive.contains("Geometry") {
            worlds.push(format!("{TILT} {}", deforming(&primitive)));
        }
        for world in worlds {
            let world = format!(
                "ShadingInterpolation \"smooth\" ShadingRate .5 Surface \"places\" Translate 0 0 70 {world}"
            );
            let [reyes, traced] = HIDERS.map(|hider| render(&format!("{view} {hider}"), &world));
            assert!(
                mean_difference(&reyes, &traced) < 0.04,
                "{} in {world}",
                mean_difference(&reyes, &traced)
            );
        }
    }
}

/// With the light at the eye, nothing that is seen is in shadow.
#[test]
fn no_surface_shadows_itself_at_any_scale() {
    for (index, primitive) in primitives().into_iter().enumerate() {
        let scale = [1e-5, 1.0, 1e5][index % 3];
        let world = |shadows: &str| {
            format!(
                "{shadows} LightSource \"distantlight\" 1 Surface \"matte\" Scale {scale} {scale} {scale} Translate 0 0 40 {TILT}
                Scale 1 .7 -1 {primitive}"
            )
        };
        for hider in HIDERS {
            let window = 2.0 * scale;
            let view = format!(
                "Format 48 48 1 {ONE_SAMPLE} {hider} ScreenWindow -{window} {window} -{window} {window}"
            );
            let [plain, shadowed] = ["", SHADOWS].map(|shadows| render(&view, &world(shadows)));
            // A micropolygon may reach out from behind an outline, and bring its shadow along.
            let allowed = if hider == TRACED { 1e-3 } else { 0.015 };
            assert!(
                mean_difference(&plain, &shadowed) < allowed,
                "{} with {hider} at {scale}: {primitive}",
                mean_difference(&plain, &shadowed)
            );
        }
    }
}

#[test]
fn no_light_leaks_into_a_closed_surface() {
    for (index, surface) in closed_surfaces().into_iter().enumerate() {
        let (scale, shader) = (
            [1e-4, 1.0, 1e4][index % 3],
            if surface.smooth && index % 2 == 1 { "Displacement \"bumps\" \"height\" .00001" } else { "" },
        );
        let world = format!(
            "{SHADOWS} LightSource \"distantlight\" 1 \"to\" [.3 .2 1] Surface \"matte\" Scale {scale} {scale} {scale} {shader} {TILT} {}",
            surface.rib
        );
        for hider in HIDERS {
            let picture =
                render(&format!("Format 48 48 1 {hider} Projection \"perspective\" \"fov\" 60"), &world);
            let light: f32 = picture.pixels.iter().map(|pixel| pixel[0]).sum();
            assert!(picture.area() > 2303.0 && light == 0.0, "{light} with {hider}: {world:.300}");
        }
    }
}

#[test]
fn distances_stay_right_in_squashed_and_mirrored_instances() {
    let cube = format!("PointsPolygons {CUBE_FACES} {CUBE_POINTS}");
    for shape in ["Sphere 1 -1 1 360", &cube, "Rotate 90 1 0 0 Torus .7 .3 0 360 360"] {
        let world = format!(
            "AttributeBegin Attribute \"visibility\" \"camera\" [0] ObjectBegin 1 {shape} ObjectEnd
            Translate 0 0 20 Scale 3 -5 4 ObjectInstance 1 Translate 9 0 0 ObjectInstance 1 AttributeEnd
            Surface \"range\" Disk 2 1 360"
        );
        for hider in HIDERS {
            let picture = render(&format!("Format 5 5 1 {hider} ScreenWindow -.01 .01 -.01 .01"), &world);
            assert_near(picture.middle()[0], 14.0, 1e-3, &world);
        }
    }
}

fn hall_of_mirrors(settings: Settings, options: &str) -> Picture {
    let world = format!(
        "{SHADOWS} LightSource \"pointlight\" 1 \"from\" [-3 4 0] \"intensity\" 30 Translate 0 0 5 Surface \"mirror\" \"Kd\" .5 \"Kr\" .5
        AttributeBegin Displacement \"bumps\" \"height\" .2 Patch \"bilinear\" \"P\" [-3 -1.2 3  3 -1.2 3  -3 -1.2 -2  3 -1.2 -2] AttributeEnd
        AttributeBegin Translate 1.5 0 0 Sphere 1 -1 1 360 AttributeEnd
        AttributeBegin Opacity [.2 .5 .7] Translate -1 0 0 Rotate 40 1 1 0 Torus .8 .3 0 360 360 AttributeEnd
        AttributeBegin MotionBegin [0 1] Translate 0 1 1 Translate 1 1 1 MotionEnd Scale .5 .5 .5 PointsPolygons {CUBE_FACES} {CUBE_POINTS} AttributeEnd
        Curves \"cubic\" [4] \"nonperiodic\" \"P\" [-3 0 -1  -1 3 0  1 -2 -2  3 1 0] \"constantwidth\" .1"
    );
    let view = "Format 48 36 1 PixelSamples 2 1 Shutter 0 1 Projection \"perspective\" \"fov\" 45";
    let picture = render_with(settings, &format!("{view} {options}"), &world);
    assert!(!picture.log.has_errors(), "{:#?}", picture.log);
    picture
}

#[test]
fn threads_memory_crops_and_accelerators_change_nothing() {
    let threads = |count| Settings { threads: NonZeroUsize::new(count), ..Settings::default() };
    for hider in HIDERS {
        let whole = hall_of_mirrors(threads(1), hider);
        assert!(whole.counter("specular rays") > 1000 && whole.counter("transmission rays") > 1000);
        let small_buckets = format!("{hider} Option \"limits\" \"bucketsize\" [13 7]");
        assert!(hall_of_mirrors(threads(3), &small_buckets).pixels == whole.pixels, "threads, {hider}");
        let forgetful = hall_of_mirrors(Settings { memory: Some(6 << 20), ..threads(2) }, hider);
        assert!(forgetful.pixels == whole.pixels, "memory, {hider}");
        let crop = hall_of_mirrors(threads(2), &format!("{hider} CropWindow .25 .75 .5 1"));
        assert!(
            (0..24 * 18).all(|index| crop.pixels[index] == whole.at(12 + index % 24, 18 + index / 24)),
            "crop, {hider}"
        );
        for accelerator in
            [Accelerator::Kd, Accelerator::Octree, Accelerator::Grid].into_iter().filter(|_| hider == TRACED)
        {
            let mut settings = threads(2);
            settings.overrides.tracing.accelerator = Some(accelerator);
            assert!(mean_difference(&whole, &hall_of_mirrors(settings, hider)) < 1e-6, "{accelerator:?}");
        }
    }
}

/// Between two facing mirrors, each hit adds half as much as the one before.
#[test]
fn depth_and_weight_end_a_chain_of_rays() {
    let world =
        "LightSource \"ambientlight\" 1 Surface \"mirror\" \"Ka\" 1 \"Kr\" .5 Disk 1 9 360 Disk -1 9 360";
    for (limits, hits) in
        [("\"maxdepth\" 0", 1), ("\"maxdepth\" 3", 4), ("\"maxdepth\" 99 \"float minweight\" .2", 3)]
    {
        for hider in HIDERS {
            let picture = render(&format!("Format 4 4 1 {hider} Option \"trace\" {limits}"), world);
            assert_near(picture.middle()[0], 2.0 - 0.5_f32.powi(hits - 1), 1e-5, limits);
        }
    }
}

#[test]
fn pixel_variance_spends_samples_on_edges() {
    let view = format!("Format 48 48 1 PixelSamples 8 8 {TRACED}");
    let [full, adaptive] =
        ["", "PixelVariance .005"].map(|limit| render(&format!("{view} {limit}"), "Disk 1 .8 360"));
    assert!(adaptive.counter("camera rays") * 6 < full.counter("camera rays"));
    assert!(mean_difference(&full, &adaptive) < 0.005);
}

#[test]
fn instances_share_what_is_built_and_unseen_archives_stay_closed() {
    let scene = |count: usize| {
        let instances = "Translate 0 0 .001 ObjectInstance 1 ".repeat(count);
        let unseen = "Procedural \"DelayedReadArchive\" [\"absent.rib\"] [90 91 0 1 0 1]";
        let world =
            format!("ObjectBegin 1 Geometry \"teapot\" ObjectEnd Translate 0 0 9 {instances} {unseen}");
        render(&format!("Format 32 32 1 ScreenWindow -4 4 -4 4 {TRACED}"), &world)
            .counter("triangles diced for rays")
    };
    assert_eq!(scene(20), scene(200));
}
