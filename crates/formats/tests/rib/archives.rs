//! Instances, archives and procedurals.

use std::fs;
use std::sync::Arc;

use tempfile::TempDir;
use tomales_scene::{Content, Object};

use crate::{BALL, Loaded, origin, world};

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.replace("BALL", BALL)).unwrap();
    }
    folder
}

fn expand(object: &Object, detail: f32) -> Vec<Object> {
    let Content::Procedural(procedural) = &object.content else { panic!("it is not a procedural") };
    procedural.expand(detail)
}

#[test]
fn instances_share_their_shapes_and_take_the_state_around_them() {
    let objects = world(
        r#"ObjectBegin "ball" Transform [1 0 0 0 0 1 0 0 0 0 1 0 0 1 0 1] BALL ObjectEnd
        ObjectBegin 2 ObjectInstance "ball" Color 0 0 1 ObjectInstance "ball" ObjectEnd
        Color 1 0 0 Translate 3 0 0 ObjectInstance 2 BALL"#,
    );
    let facts: Vec<_> = objects.iter().map(|object| (object.attributes.color[0], origin(object))).collect();
    assert_eq!(facts, [(1.0, [3.0, 1.0, 0.0]), (0.0, [3.0, 1.0, 0.0]), (1.0, [3.0, 0.0, 0.0])]);
    assert!(Arc::ptr_eq(&objects[0].content.shapes()[0], &objects[1].content.shapes()[0]));
}

#[test]
fn an_inline_archive_acts_as_if_its_text_stood_there() {
    let objects = world(
        r#"ArchiveBegin "step" Translate 1 0 0 IfBegin "defined(user:on)" BALL IfEnd ArchiveEnd
        ReadArchive "step" Attribute "user" "int on" 1 ReadArchive "step" ReadArchive "step""#,
    );
    assert_eq!(objects.iter().map(|object| origin(object)[0]).collect::<Vec<_>>(), [2.0, 3.0]);
    assert!(Arc::ptr_eq(&objects[0].content.shapes()[0], &objects[1].content.shapes()[0]));
}

#[test]
fn archives_are_found_on_the_path_beside_their_file_and_by_bare_name() {
    let folder = folder_with(&[
        (
            "scene.rib",
            r#"Option "searchpath" "archive" "C:\Users\me:parts:@" ReadArchive "open.rib"
            ReadArchive "D:\gone\ball.rib" ReadArchive "deep\twig.rib" WorldEnd"#,
        ),
        ("parts/open.rib", "WorldBegin"),
        ("ball.rib", "BALL"),
        ("deep/twig.rib", "ReadArchive \"leaf.rib\""),
        ("deep/leaf.rib", "BALL"),
    ]);
    assert_eq!(Loaded::file(&folder.path().join("scene.rib")).clean().objects.len(), 2);
}

#[test]
fn a_file_that_reads_itself_twice_is_stopped() {
    let folder = folder_with(&[("a.rib", "ReadArchive \"a.rib\" ReadArchive \"a.rib\"")]);
    Loaded::file(&folder.path().join("a.rib")).assert_error(&["nest deeper than the limit of 64"]);
}

#[test]
fn a_delayed_archive_is_read_on_demand_in_the_state_that_it_was_given_in() {
    let folder = folder_with(&[
        (
            "scene.rib",
            r#"WorldBegin Translate 1 0 0 Color 1 0 0 SolidBegin "primitive"
            Procedural "DelayedReadArchive" ["pair.rib"] [-1 1 -1 3 -1 1] SolidEnd Color 0 1 0
            Procedural2 "DelayedReadArchive2" "SimpleBound" "filename" "absent.rib" "bound" [0 1 0 1 0 1] WorldEnd"#,
        ),
        ("pair.rib", "BALL Translate 0 2 0 BALL"),
    ]);
    let loaded = Loaded::file(&folder.path().join("scene.rib"));
    let objects = &loaded.scenes[0].objects;
    let children = expand(&objects[0], 1.0);
    assert_eq!((origin(&children[1]), children[1].attributes.color), ([1.0, 2.0, 0.0], [1.0, 0.0, 0.0]));
    let (solid, leaf) = children[1].solid.as_ref().unwrap();
    assert!(tomales_scene::Inside::default().cross(solid, *leaf));
    assert_eq!(children[1].identity, expand(&objects[0], 1.0)[1].identity);
    assert_ne!(children[1].identity, objects[1].identity);
    assert_eq!(loaded.messages(), "");
    assert!(expand(&objects[1], 1.0).is_empty());
    loaded.assert_error(&["cannot find the archive `absent.rib`", "scene.rib:3:13"]);
}

#[cfg(unix)]
#[test]
fn one_helper_program_answers_all_its_procedurals() {
    let script =
        r#"n=0; while read detail data; do n=$((n+1)); printf "Translate $n $detail $data BALL\n\377"; done"#;
    let folder = folder_with(&[("helper.sh", script)]);
    let call =
        format!(r#"Procedural "RunProgram" ["sh {}/helper.sh" "7"] [0 1 0 1 0 1]"#, folder.path().display());
    let overrides = tomales_scene::Overrides { allow_exec: true, ..Default::default() };
    let objects = Loaded::with(&format!("WorldBegin {call} {call} WorldEnd"), overrides).clean().objects;
    let places = [0, 1, 0].map(|index| origin(&expand(&objects[index], 50.0)[0]));
    assert_eq!(places, [[1.0, 50.0, 7.0], [2.0, 50.0, 7.0], [1.0, 50.0, 7.0]]);
}

#[test]
fn repeated_files_share_their_shapes_until_a_declaration_changes() {
    let folder = folder_with(&[
        (
            "scene.rib",
            r#"WorldBegin BALL Declare "tag" "float" ReadArchive "a.rib" ReadArchive "a.rib" ReadArchive "a.rib"
            ObjectBegin 1 ReadArchive "a.rib" ObjectEnd Declare "tag" "color" ReadArchive "a.rib" ObjectInstance 1 WorldEnd"#,
        ),
        ("a.rib", "BALL \"tag\" [1 2 3]"),
    ]);
    let objects = Loaded::file(&folder.path().join("scene.rib")).clean().objects;
    let shapes: Vec<_> = objects[1..].iter().map(|object| &object.content.shapes()[0]).collect();
    assert!(Arc::ptr_eq(shapes[1], shapes[2]));
    assert_eq!(
        shapes.iter().map(|shape| shape.variables[0].floats.len()).collect::<Vec<_>>(),
        [1, 1, 1, 3, 1]
    );
}
