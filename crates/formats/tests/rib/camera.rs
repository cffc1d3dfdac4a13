//! From camera space to pixels.

use glam::DVec3;
use tomales_math::Rect;
use tomales_scene::{Camera, Overrides, Projection};

use crate::{Loaded, assert_near, origin};

fn camera(options: &str) -> Camera {
    Loaded::text(&format!("{options} WorldBegin WorldEnd")).clean().camera
}

#[test]
fn points_land_where_the_specification_puts_them() {
    let point = DVec3::new(1.0, 1.0, 2.0);
    for (options, pixel) in [
        ("", [560.0, 0.0]),
        ("Format 200 100 1 Projection \"perspective\"", [125.0, 25.0]),
        ("Format 100 200 1 Projection \"perspective\" \"float fov\" [53.130102]", [100.0, 50.0]),
        ("Format 100 100 2", [75.0, 0.0]),
        ("Format 100 100 1 ScreenWindow 4 0 -1 3", [75.0, 50.0]),
        ("Format 200 100 1 FrameAspectRatio 1", [100.0, 0.0]),
        ("Format 100 100 1 Translate 0.5 0 0 Scale -1 1 1 Projection \"perspective\"", [50.0, 25.0]),
        ("Format 100 100 1 Perspective 90 Projection \"null\"", [75.0, 25.0]),
        ("Format 100 100 1 Transform [2 0 0 0 0 2 0 0 0 0 1 1 0 0 -1 0] Projection \"null\"", [100.0, 0.0]),
    ] {
        let camera = camera(options);
        assert_near(camera.raster(point), pixel);
        assert_near(camera.to_raster().project_point3(point).truncate(), pixel);
    }
}

#[test]
fn the_lens_and_the_clipping_planes_are_in_camera_units() {
    let camera = camera(
        "Projection \"perspective\" Clipping 0 9 DepthOfField 2 0.5 7 Translate 0 0 5 ClippingPlane 0 0 1 0 0 3",
    );
    assert_eq!((camera.projection, camera.near, camera.far), (Projection::Perspective, 1e-10, 9.0));
    assert_eq!((camera.lens_radius, camera.focal_distance), (0.125, 7.0));
    assert_near(camera.clipping_planes[0], [0.0, 0.0, 1.0, -6.0]);
}

#[test]
fn frames_restore_the_options_and_may_be_selected() {
    let text = "Format 10 10 1 Translate 0 0 1
        FrameBegin 1 Format 20 20 1 Translate 0 0 1 WorldBegin BALL WorldEnd FrameEnd
        FrameBegin 2 WorldBegin BALL WorldEnd FrameEnd";
    let facts = |loaded: Loaded| -> Vec<_> {
        loaded
            .scenes
            .iter()
            .map(|scene| (scene.frame, scene.film.resolution[0], origin(&scene.objects[0])[2]))
            .collect()
    };
    assert_eq!(facts(Loaded::text(text)), [(Some(1), 20, 2.0), (Some(2), 10, 1.0)]);
    assert_eq!(
        facts(Loaded::with(text, Overrides { frames: Some(2..=5), ..Default::default() })),
        [(Some(2), 10, 1.0)]
    );
}

#[test]
fn overrides_win_except_in_a_shadow_pass() {
    let overrides = Overrides {
        resolution: Some([40, 20]),
        crop: Some([0.5, 1.0, 0.0, 0.5]),
        shading_rate: Some(4.0),
        ..Default::default()
    };
    let text = r#"Format 8 8 1 Display "a.z" "zfile" "z" WorldBegin BALL WorldEnd
        Display "a.tif" "file" "rgb" WorldBegin ShadingRate 2 BALL WorldEnd"#;
    let loaded = Loaded::with(text, overrides);
    let facts: Vec<_> = loaded
        .scenes
        .iter()
        .map(|scene| (scene.film.crop, scene.objects[0].attributes.shading_rate))
        .collect();
    assert_eq!(facts, [(Rect::sized(8, 8), 1.0), (Rect { left: 20, top: 0, right: 40, bottom: 10 }, 4.0)]);
}
