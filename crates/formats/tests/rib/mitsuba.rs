//! Scenes in Mitsuba's XML. The expected values are what Mitsuba 3.9 gives.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use tomales_formats::{Encoding, RibWriter, SceneReader};
use tomales_scene::Scene;
use tomales_scene::physical::{Input, Light, Scattering, Slot};
use tomales_scene::ri::{Reader, Source};

use crate::models::{Folder, floats};
use crate::{Loaded, assert_near, origin};

const SENSOR: &str = r#"<sensor type="perspective"><float name="fov" value="90"/></sensor>"#;
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0.25\nf 1/1 2/1 3/1\n";

fn load(body: &str) -> Loaded {
    let scene = format!("<scene version=\"3.0.0\">\n{body}</scene>");
    let more =
        r#"<scene version="3.0.0"><default name="r" value="9"/><bsdf type="plastic" id="paint"/></scene>"#;
    Folder::with([("scene.xml", scene.as_str()), ("a b.obj", TRIANGLE), ("more.xml", more)]).load("scene.xml")
}

fn scene(body: &str) -> Scene {
    load(&format!("{SENSOR}{body}")).clean()
}

fn mesh(inside: &str) -> String {
    format!(r#"<shape type="obj"><string name="filename" value="a b.obj"/>{inside}</shape>"#)
}

fn constant(scene: &Scene, object: usize, slot: Slot) -> DVec3 {
    match scene.objects[object].attributes.bxdf.as_ref().unwrap().0.input(slot) {
        Some(Input::Constant(value)) => value.as_dvec3(),
        _ => panic!("{slot:?} is not a constant"),
    }
}

#[test]
fn the_field_of_view_spans_its_axis() {
    let angle =
        |axis: &str| format!(r#"<float name="fov" value="90"/><string name="fov_axis" value="{axis}"/>"#);
    let lens = r#"<string name="focal_length" value="43.266617mm"/>"#.to_owned();
    for (view, pixels) in [
        (angle("x"), 20.0),
        (angle("y"), 15.0),
        (angle("diagonal"), 25.0),
        (angle("larger"), 20.0),
        (lens, 50.0),
    ] {
        let film = r#"<film type="hdrfilm"><integer name="width" value="40"/><integer name="height" value="30"/></film>"#;
        let scene = load(&format!(r#"<sensor type="perspective">{view}{film}</sensor>"#)).clean();
        assert_near(scene.camera.scale, [pixels, -pixels]);
        assert!(scene.film.displays[0].srgb);
    }
}

#[test]
fn transforms_apply_in_order_in_a_right_handed_world() {
    let scene = load(
        r#"<sensor type="perspective"><transform name="to_world"><lookat origin="0,0,5" target="0,0,0" up="0,1,0"/></transform>
        <sampler type="independent"><integer name="sample_count" value="128"/></sampler></sensor>
        <shape type="sphere"><point name="center" x="1"/>
        <transform name="to_world"><scale value="2"/><rotate z="1" angle="90"/><translate x="3"/></transform></shape>"#,
    )
    .clean();
    assert_near(origin(&scene.objects[0]), [3.0, 2.0, 5.0]);
    assert_eq!(scene.film.samples, [16, 8]);
}

#[test]
fn meshes_are_shared_smoothed_and_flipped() {
    let mirror = r#"<transform name="to_world"><scale x="-1"/></transform>"#;
    let flat =
        r#"<boolean name="face_normals" value="true"/><boolean name="flip_tex_coords" value="false"/>"#;
    let group = format!(r#"<shape type="shapegroup" id="g">{}</shape>"#, mesh(""));
    let instance = r#"<shape type="instance"><ref id="g"/><transform name="to_world"><translate y="2"/></transform></shape>"#;
    let objects = scene(&[mesh(""), mesh(mirror), mesh(flat), group, instance.repeat(2)].concat()).objects;
    let shape = |index: usize| &objects[index].content.shapes()[0];
    assert_eq!(objects.len(), 5);
    assert!(Arc::ptr_eq(shape(0), shape(3)) && Arc::ptr_eq(shape(0), shape(4)));
    assert_near(origin(&objects[4]), [0.0, 2.0, 0.0]);
    assert_eq!(floats(&objects[0], "N")[..3], [0.0, 0.0, 1.0]);
    assert_eq!(floats(&objects[1], "N")[..3], [0.0, 0.0, -1.0]);
    assert!(floats(&objects[2], "N").is_empty());
    assert_eq!([0, 2].map(|index| floats(&objects[index], "st")[1]), [0.75, 0.25]);
}

#[test]
fn names_defaults_and_includes_become_numbers() {
    let scene = scene(
        r#"<default name="r" value="0.25"/><include filename="more.xml"/><alias id="paint" as="coat"/>
        <shape type="cube"><bsdf type="twosided"><bsdf type="roughconductor">
            <string name="material" value="Au"/><float name="alpha" value="$r"/></bsdf></bsdf></shape>
        <shape type="disk"><bsdf type="dielectric"><string name="int_ior" value="water"/></bsdf></shape>
        <shape type="cylinder"><ref id="coat"/></shape>
        <emitter type="constant"><spectrum name="radiance" value="360:1, 830:1"/></emitter>"#,
    );
    assert_near(constant(&scene, 0, Slot::Eta), [0.143, 0.375, 1.442]);
    assert_near(constant(&scene, 0, Slot::Alpha), [0.25; 3]);
    assert_near(constant(&scene, 1, Slot::Ior), [1.333 / 1.000277; 3]);
    let bxdf = |index: usize| &scene.objects[index].attributes.bxdf.as_ref().unwrap().0;
    assert!(bxdf(0).two_sided && !bxdf(2).two_sided && bxdf(2).scattering == Scattering::Plastic);
    let Light::Environment { radiance, .. } = scene.lighting.everywhere[0] else {
        panic!("not an environment")
    };
    assert!(radiance.abs_diff_eq(Vec3::new(1.205, 0.948, 0.909), 0.01), "{radiance}");
}

#[test]
fn what_is_not_supported_is_named_with_its_place() {
    for (body, message) in [
        (r#"<shape type="sdfgrid"/>"#, "the shape `sdfgrid` is not supported"),
        (r#"<shape type="cube"><bsdf type="hair"/></shape>"#, "the bsdf `hair` is not supported"),
        (
            r#"<shape type="cube"><medium type="homogeneous" name="interior"/></shape>"#,
            "a medium in the shape",
        ),
        (r#"<shape type="cube"><ref id="none"/></shape>"#, "nothing has the id `none`"),
        (
            r#"<shape type="sphere"><float name="radius" value="$size"/></shape>"#,
            "`$size` has no `<default>`",
        ),
        (r#"<shape type="ply"><string name="filename" value="no.ply"/></shape>"#, "cannot find the mesh"),
        (
            r#"<bsdf type="mask" id="m"><ref id="m"/></bsdf><shape type="cube"><ref id="m"/></shape>"#,
            "limit of 64",
        ),
    ] {
        let loaded = load(&format!(r#"{body}{SENSOR}<shape type="disk"/>"#));
        loaded.assert_error(&[message, "scene.xml:2:"]);
        assert!(!loaded.scenes[0].objects.is_empty(), "{body}");
    }
    load(r#"<include filename="scene.xml"/>"#).assert_error(&["limit of 64"]);
    load(&"<shape>".repeat(100_000)).assert_error(&["limit of 64"]);
}

#[test]
fn a_converted_scene_is_the_same_scene() {
    let text =
        format!(r#"<scene version="3.0.0">{SENSOR}{}</scene>"#, mesh(r#"<emitter type="area"/>"#).repeat(2));
    let folder = Folder::with([("scene.xml", text.as_str()), ("a b.obj", TRIANGLE)]);
    let write = |source: Source| {
        let mut writer = RibWriter::new(Vec::new(), Encoding::Text);
        assert!(SceneReader.read(source, &mut writer, &Default::default()).is_continue());
        String::from_utf8(writer.finish().unwrap()).unwrap()
    };
    let rib = write(Source::file(&folder.path("scene.xml")).unwrap());
    assert_eq!(write(Source::new("scene.rib", rib.as_bytes())), rib);
    assert_eq!(rib.matches("PointsPolygons").count(), 1);
    assert!(Loaded::text(&rib).clean().objects.iter().all(|object| object.attributes.emission.is_some()));
}
