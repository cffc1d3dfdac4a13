//! Drafts, against the hiders and against their budgets.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use glam::{DMat4, DVec3};
use tomales_draft::{Draft, Drawn, Paint, Plan, Stage, View};
use tomales_math::hash::Stream;
use tomales_render::{Overrides, Settings};
use tomales_scene::{Scene, Viewpoint};

use crate::render;

const SIZE: [u32; 2] = [200, 120];
const LIGHTS: &str = r#"LightSource "ambientlight" 1 "intensity" [0.2]
    LightSource "distantlight" 2 "intensity" [0.7] "from" [-1 2 -1.5] "to" [0 0 0]"#;

fn scene(projection: &str, world: &str) -> String {
    format!("Format 200 120 1 PixelFilter \"box\" 1 1 {projection} Clipping 0.01 1000 Rotate -15 1 0 0 Translate 0 -2 6
        ShadingInterpolation \"smooth\" WorldBegin {LIGHTS} Surface \"plastic\" {world} WorldEnd")
}

fn perspective(world: &str) -> String {
    scene("Projection \"perspective\" \"fov\" [45]", world)
}

fn stage(scene: Scene) -> Arc<Stage> {
    Arc::new(Stage::new(scene, &AtomicBool::new(false)).unwrap())
}

fn draft_of(rib: &str) -> Draft {
    Draft::new(stage(render(rib, Settings::default()).0))
}

fn draw(draft: &mut Draft, to_camera: DMat4, work: f32) -> Drawn {
    draft.draw(&View { to_camera, zoom: 1.0 }, &Plan { size: SIZE, work }, Paint::Shaders)
}

fn orbit(angle: f64) -> DMat4 {
    DMat4::from_translation(6.0 * DVec3::Z)
        * DMat4::from_rotation_y(angle)
        * DMat4::from_translation(-6.0 * DVec3::Z)
}

/// Instances of one sphere, in rows from `nearest` on.
fn crowd(side: i32, nearest: f32) -> String {
    let ball = |index: i32| {
        let (x, z) = (0.5 * (index % side - side / 2) as f32, nearest + index as f32 / side as f32);
        format!("TransformBegin Translate {x} 0 {z} ObjectInstance 1 TransformEnd\n")
    };
    format!("ObjectBegin 1 Sphere 0.22 -1 1 360 ObjectEnd {}", (0..side * side).map(ball).collect::<String>())
}

#[test]
fn a_draft_from_any_viewpoint_resembles_the_final_picture() {
    let folder = tempfile::tempdir().unwrap();
    let shaders = [
        (
            "bands",
            "surface bands() { Ci = color(s, t, 0.5 + 0.5 * sin(3 * xcomp(transform(\"object\", P)))); Oi = 1; }",
        ),
        (
            "slopes",
            "surface slopes() { Ci = Cs * abs(normalize(calculatenormal(P)) . normalize(I)); Oi = 1; }",
        ),
        ("swell", "displacement swell() { P += 0.3 * normalize(N); N = calculatenormal(P); }"),
    ];
    for (name, text) in shaders {
        std::fs::write(folder.path().join(format!("{name}.sl")), text).unwrap();
    }
    let world = r#"
        Polygon "P" [-40 -1 -40  40 -1 -40  40 -1 40  -40 -1 40] "Cs" [1 0 0  0 1 0  0 1 1  1 0 1]
        ObjectBegin 1 Cone 1.5 0.6 360 ObjectEnd
        AttributeBegin Color 1 0.5 0 Translate 2.5 -1 0 Rotate -90 1 0 0 ObjectInstance 1
            Color 0 0.5 1 Translate -1 1.5 0 Scale -2 1 1.5 ObjectInstance 1 AttributeEnd
        AttributeBegin Surface "bands" Translate -2.5 0 0 Rotate 40 1 1 0 Torus 0.8 0.3 0 360 360 AttributeEnd
        AttributeBegin Surface "slopes" Translate -1 1.5 2 Sphere 0.9 -1 1 360 AttributeEnd
        AttributeBegin Displacement "swell" Attribute "displacementbound" "sphere" [0.3] Sphere 0.5 -1 1 360 AttributeEnd
        AttributeBegin Sides 1 Translate 1 2 0 Sphere 0.9 -0.9 0.1 360 Translate 2 0 0 ReverseOrientation Sphere 0.9 -0.9 0.1 360 AttributeEnd
        Points "P" [-3 2 0  -4 1.5 1] "constantwidth" [0.7]"#;
    let settings = |viewpoint| {
        let overrides =
            Overrides { viewpoint, shader_folders: vec![folder.path().into()], ..Overrides::default() };
        Settings { overrides, ..Settings::default() }
    };
    for rib in [perspective(world), scene("ScreenWindow -5 6 -3 3.6 Projection \"orthographic\"", world)] {
        let mut draft = Draft::new(stage(render(&rib, settings(None)).0));
        for (movement, zoom) in [(DMat4::IDENTITY, 1.0), (orbit(0.4), 1.5), (orbit(-2.8), 1.0)] {
            let (_, picture) = render(&rib, settings(Some(Viewpoint { movement, zoom })));
            draft.draw(&View { to_camera: movement, zoom }, &Plan { size: SIZE, work: 1e12 }, Paint::Shaders);
            // A draft has one sample a pixel, so at an edge it may have a neighbour's colour.
            let is_off = |&(at, bytes): &(i32, &[u8; 4])| {
                let mut around =
                    (0..9).filter_map(|step| picture.pixel(at % 200 + step % 3 - 1, at / 200 + step / 3 - 1));
                let is_near =
                    |(&byte, value): (&u8, &f32)| (f32::from(byte) / 255.0 - value.min(1.0)).abs() < 0.1;
                !around.any(|values| bytes.iter().zip(values).all(is_near))
            };
            let count = (0..).zip(draft.pixels()).filter(is_off).count();
            assert!(count < 120, "{count} pixels differ at {movement}");
        }
    }
}

#[test]
fn a_closed_surface_around_the_eye_has_no_holes() {
    let room = r#"PointsPolygons [4 4 4 4 4 4] [0 1 3 2  4 6 7 5  0 4 5 1  2 3 7 6  0 2 6 4  1 5 7 3]
        "P" [-20 -20 -20  20 -20 -20  -20 20 -20  20 20 -20  -20 -20 20  20 -20 20  -20 20 20  20 20 20]"#;
    let mut random = Stream::new(1);
    for world in [room, "Sphere 20 -20 20 360"] {
        let mut draft = draft_of(&perspective(world));
        for _ in 0..30 {
            let [turn, shift] =
                [(); 2].map(|()| DVec3::from([(); 3].map(|()| f64::from(random.between(-4.0, 4.0)))));
            draw(
                &mut draft,
                DMat4::from_rotation_translation(glam::DQuat::from_scaled_axis(turn), shift),
                1e12,
            );
            assert!(draft.pixels().iter().all(|pixel| pixel[3] == 255));
        }
    }
}

#[test]
fn what_showed_last_time_hides_the_rest_and_loses_nothing() {
    let wall = r#"Polygon "P" [-9 -9 0  6 -9 0  6 9 0  -9 9 0]"#;
    let mut draft = draft_of(&perspective(&format!("{wall} {}", crowd(20, 3.0))));
    assert!(draw(&mut draft, DMat4::IDENTITY, 1e12).objects > 300);
    let second = draw(&mut draft, DMat4::IDENTITY, 1e12);
    assert_eq!((second.objects, second.visible), (1, 1));

    let mut fresh = Draft::new(draft.stage().clone());
    let aside = DMat4::from_translation(-8.0 * DVec3::X);
    let [seasoned, first] = [&mut draft, &mut fresh].map(|draft| draw(draft, aside, 1e12));
    assert!(seasoned.visible > 1 && seasoned.objects < first.objects);
    assert!(draft.pixels() == fresh.pixels());
}

#[test]
fn less_work_buys_coarser_levels_and_then_leaves_objects_out() {
    let mut draft = draft_of(&perspective(&crowd(30, -2.0)));
    let mut last = draw(&mut draft, DMat4::IDENTITY, 1e12);
    let covered = |draft: &Draft| draft.pixels().iter().filter(|pixel| pixel[3] > 0).count();
    let whole = covered(&draft);
    assert_eq!(last.left_out, 0);
    for work in [0.5, 0.2, 0.05, 0.02].map(|share| share * last.work) {
        let drawn = [(); 3].map(|()| draw(&mut draft, DMat4::IDENTITY, work));
        assert!(drawn.iter().all(|drawn| drawn.work <= work));
        assert!(drawn[2].work > 0.3 * work && drawn[2].elements < last.elements, "{drawn:?}");
        last = drawn[2];
    }
    assert!(last.left_out > 0);
    assert!(covered(&draft) > whole / 10, "a fiftieth of the work should buy far more of the picture");
}

#[test]
fn a_trembling_camera_switches_no_levels() {
    let mut draft = draft_of(&perspective(&crowd(30, -2.0)));
    let mut tremble = |frame: i32| {
        draw(&mut draft, DMat4::from_translation(0.1 * f64::from(1 - frame % 2) * DVec3::Z), 1e12)
    };
    let switches: Vec<usize> = (0..6).map(|frame| tremble(frame).switches).collect();
    assert!(switches[1] + switches[2] > 0, "the tremble crosses no threshold");
    assert_eq!(switches[3..], [0; 3]);
}

#[test]
fn levels_settle_when_work_is_short() {
    let mut draft = draft_of(&perspective(&crowd(30, -2.0)));
    let whole = draw(&mut draft, DMat4::IDENTITY, 1e12).work;
    for share in [0.5, 0.2] {
        let frames: Vec<Drawn> = (0..60).map(|_| draw(&mut draft, DMat4::IDENTITY, share * whole)).collect();
        let switches: Vec<usize> = frames[40..].iter().map(|drawn| drawn.switches).collect();
        assert!(switches.iter().sum::<usize>() < 100, "{switches:?}");
    }
}

#[test]
fn an_empty_scene_gives_an_empty_draft() {
    let mut draft = draft_of(&perspective(""));
    assert_eq!(draw(&mut draft, DMat4::IDENTITY, 1e6).objects, 0);
    assert!(draft.pixels().iter().all(|pixel| *pixel == [0; 4]) && draft.pick(10, 10).is_none());
}
