//! What objects take from the graphics state.

use std::sync::Arc;

use glam::DVec3;
use tomales_scene::Content;

use crate::{Loaded, assert_near, origin, world};

#[test]
fn blocks_restore_what_they_saved() {
    let objects = world(
        "AttributeBegin Color 1 0 0 Translate 1 0 0 AttributeEnd BALL
        TransformBegin Color 0 1 0 Translate 1 0 0 TransformEnd BALL",
    );
    let facts: Vec<_> = objects.iter().map(|object| (object.attributes.color, origin(object))).collect();
    assert_eq!(facts, [([1.0; 3], [0.0; 3]), ([0.0, 1.0, 0.0], [0.0; 3])]);
    assert_ne!(objects[0].identity, objects[1].identity);
}

#[test]
fn transforms_apply_in_reverse_order_and_spaces_can_be_named() {
    let scene = Loaded::text(
        r#"Translate 0 0 5 WorldBegin Rotate 90 0 0 1 Translate 1 0 0 BALL CoordinateSystem "arm"
        Identity BALL CoordSysTransform "arm" BALL Identity Skew 45 0 1 0 1 0 0 BALL WorldEnd"#,
    )
    .clean();
    for (object, expected) in scene.objects.iter().zip([[0.0, 1.0, 5.0], [0.0, 0.0, 5.0], [0.0, 1.0, 5.0]]) {
        assert_near(origin(object), expected);
    }
    assert_near(scene.objects[3].placement.to_camera.transform_vector3(DVec3::Y), [1.0, 1.0, 0.0]);
}

#[test]
fn the_orientation_follows_mirroring() {
    for (camera, model, reversed) in [
        ("", "", false),
        ("", "ReverseOrientation", true),
        ("", "Orientation \"rh\"", true),
        ("", "Scale -1 1 1", true),
        ("", "Scale -1 1 1 Orientation \"lh\"", false),
        ("", "Orientation \"lh\" Scale -1 1 1", true),
        ("", "Scale -1 1 1 Orientation \"inside\"", false),
        ("Scale 1 1 -1", "", true),
        ("Scale 1 1 -1 Orientation \"rh\"", "", true),
        ("Scale 1 1 -1 Orientation \"rh\"", "Scale 1 -1 1", false),
    ] {
        let scene = Loaded::text(&format!("{camera} WorldBegin {model} BALL WorldEnd")).clean();
        assert_eq!(scene.objects[0].reversed, reversed, "{camera} / {model}");
    }
}

#[test]
fn objects_share_a_material_while_their_shaders_and_variables_agree() {
    let objects = world(
        r#"LightSource "pointlight" "lamp" Surface "matte" BALL Color 1 0 0 BALL
        Illuminate "lamp" 0 BALL Illuminate "lamp" 1 BALL BALL "constant float Kd" 1 BALL "Kd" 0.5"#,
    );
    let shared = |a: usize, b: usize| Arc::ptr_eq(&objects[a].material, &objects[b].material);
    assert_eq!(
        [shared(0, 1), shared(0, 2), shared(0, 3), shared(0, 4), shared(4, 5)],
        [true, false, true, false, true]
    );
}

#[test]
fn a_displacement_bound_is_measured_in_its_own_space() {
    for (space, radius) in [("object", 12.0), ("world", 1.0), ("camera", 0.5), ("shader", 3.0), ("mine", 3.0)]
    {
        let scene = Loaded::text(&format!(
            r#"Scale 2 2 2 WorldBegin Attribute "displacementbound" "sphere" 0.5 "coordinatesystem" "{space}"
            Rotate 30 1 1 0 Scale 3 3 3 CoordinateSystem "mine" Displacement "bumpy" Scale 1 4 1 BALL WorldEnd"#
        ))
        .clean();
        let bound = scene.objects[0].attributes.displacement_bound.as_ref().unwrap();
        assert_near([f64::from(bound.camera_radius())], [radius]);
    }
}

#[test]
fn levels_of_detail_tile_the_samples() {
    // The bound covers 5 by 5 pixels.
    for (factor, expected) in
        [(0.1, vec![[0.0, 1.0]]), (1.0, vec![[0.25, 1.0], [0.0, 0.25]]), (1.6, vec![[0.0, 1.0]])]
    {
        let scene = Loaded::text(&format!(
            "Format 10 10 1 RelativeDetail {factor} WorldBegin Detail [0 1 0 1 -1 1]
            DetailRange 0 0 20 40 BALL DetailRange 20 40 1e38 1e38 BALL WorldEnd"
        ))
        .clean();
        assert_eq!(scene.objects.iter().map(|object| object.presence).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn nested_solids_form_one_tree() {
    let objects = world(
        r#"SolidBegin "difference" SolidBegin "intersection"
        SolidBegin "primitive" BALL BALL SolidEnd SolidBegin "primitive" BALL SolidEnd SolidEnd
        SolidBegin "primitive" BALL SolidEnd SolidEnd BALL"#,
    );
    let leaves: Vec<_> = objects.iter().map(|object| object.solid.as_ref().map(|part| part.1)).collect();
    let [Some(a), Some(again), Some(b), Some(c), None] = leaves[..] else { panic!("{leaves:?}") };
    let (solid, _) = objects[0].solid.as_ref().unwrap();
    let holds = |set: &u32| {
        let mut inside = tomales_scene::Inside::default();
        let entered = [a, b, c].into_iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1);
        entered.fold(false, |holds, (_, leaf)| holds ^ inside.cross(solid, leaf))
    };
    assert_eq!(((0..8).filter(holds).collect::<Vec<_>>(), a), (vec![0b011], again));
}

#[test]
fn conditions_see_options_and_attributes() {
    let scene = Loaded::text(
        r#"Option "user" "string pass" "shadow" FrameBegin 3 WorldBegin Attribute "user" "float size" 2
        IfBegin "$user:pass == 'beauty'" IfBegin "1" BALL Else BALL IfEnd
        ElseIf "$Attribute:user:size > 1 && $Frame == 3" Translate 1 0 0 BALL
        ElseIf "1" BALL Else BALL IfEnd WorldEnd FrameEnd"#,
    )
    .clean();
    assert_eq!(scene.objects.iter().map(origin).collect::<Vec<_>>(), [[1.0, 0.0, 0.0]]);
}

#[test]
fn a_resource_restores_only_its_subset() {
    let objects = world(
        r#"AttributeBegin Color 1 0 0 Translate 1 0 0 Resource "red" "attributes" "operation" "save" AttributeEnd
        Resource "red" "attributes" "string operation" "restore" "string subset" "shading" BALL"#,
    );
    assert_eq!((objects[0].attributes.color, origin(&objects[0])), ([1.0, 0.0, 0.0], [0.0; 3]));
}

#[test]
fn other_colour_samples_become_red_green_and_blue() {
    let scene = Loaded::text("ColorSamples [1 1 0] [0.5 0.5 0] WorldBegin Color [0.5] BALL WorldEnd").clean();
    assert_eq!(scene.objects[0].attributes.color, [0.5, 0.5, 0.0]);
}

#[test]
fn every_primitive_makes_an_object() {
    let square = r#""P" [0 0 0 1 0 0 1 1 0 0 1 0]"#;
    let primitives = r#"Cone 1 1 360|Cylinder 1 0 1 360|Hyperboloid 1 0 0 0 1 1 360|Paraboloid 1 0 1 360|Disk 0 1 90
        |Torus 2 1 0 360 360|Polygon @|GeneralPolygon [4] @|PointsPolygons [4] [0 1 2 3] @
        |PointsGeneralPolygons [1] [4] [0 1 2 3] @ "facevarying float[2] st" [0 0 1 0 1 1 0 1]|Patch "bilinear" @
        |PatchMesh "bilinear" 2 "periodic" 2 "nonperiodic" @|Points @ "constantwidth" 1|Geometry "teapot"
        |TrimCurve [1] [2] [0 0 1 2 3 3] [0] [3] [4] [0 1 1 0] [0 0 1 0] [1 1 1 1] NuPatch 2 2 [0 0 1 1] 0 1 2 2 [0 0 1 1] 0 1 @
        |Curves "cubic" [4] "nonperiodic" @
        |SubdivisionMesh "catmull-clark" [4] [0 1 2 3] ["interpolateboundary"] [0 0] [] [] @
        |SubdivisionMesh "loop" [3] [0 1 2] ["interpolateboundary" "corner"] [0 0 1 1] [2] [9] @
        |HierarchicalSubdivisionMesh "catmull-clark" [4] [0 1 2 3] ["interpolateboundary" "creasemethod" "crease"] [0 0 0 0 0 1 2 1 0] [0 1] [9] ["chaikin"] @
        |Blobby 1 [1001 0] [1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1] [""]"#;
    for primitive in primitives.split('|') {
        let object = world(&primitive.replace('@', square)).remove(0);
        let object = match &object.content {
            Content::Procedural(blobby) => blobby.expand(100.0).remove(0),
            _ => object,
        };
        assert_eq!(object.content.shapes().len(), 1, "{primitive}");
    }
}

#[test]
fn neighbours_that_nothing_tells_apart_become_one_object() {
    let count = |between: &str| {
        let triangle = r#"Polygon "P" [0 0 1 1 0 1 0 1 1]"#;
        Loaded::text(&format!("WorldBegin {triangle} {between} {triangle} WorldEnd")).clean().objects.len()
    };
    assert_eq!(count(""), 1);
    assert_eq!(count("Color [1 1 1] Translate 0 0 0"), 1);
    for change in ["Color [1 0 0]", "Translate 1 0 0", "ReverseOrientation", r#"Surface "matte""#] {
        assert_eq!(count(change), 2, "{change}");
    }
}
