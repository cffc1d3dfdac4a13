//! Messages and exit statuses.

use crate::{BALL, Folder, RED, file_display, scene};

#[test]
fn slips_in_names_give_warnings_and_foreign_names_do_not() {
    let run = |requests| Folder::with(&[]).pipe(&scene(&(file_display("a.png") + requests), BALL), "-");
    run(r#"Projection "perspective" "FOV" 28"#).expect(0, &["`FOV`", "`fov`"]);
    run(r#"Attribute "displacmentbound" "sphere" 1"#).expect(0, &["`displacementbound:sphere`"]);
    run(r#"Option "searchpath" "shaders" "a""#).expect(0, &["`searchpath:shader`"]);
    let foreign = r#"Option "limits" "brickmemory" 1 Option "user" "name" "a" Attribute "cull" "hidden" 0
        Attribute "light" "shadowname" "a" Projection "PxrCamera" "fov" 30 "tilt" 0"#;
    assert_eq!(run(foreign).expect(0, &[]).messages, "");
}

#[test]
fn a_fault_is_placed_and_the_rest_still_renders() {
    let faults: [(&str, &[&str]); 4] = [
        ("Spehre 1 -1 1 360", &["a.rib:4:1", "Spehre", "`Sphere`"]),
        ("Patch \"bilinear\" \"P\" [0 0 9  1 0 9  0 1 9]", &["a.rib:4:", "\"P\"", "12"]),
        ("Surface \"nowhere\"", &["a.rib:4:", "`nowhere`"]),
        ("Surface \"broken\"", &["broken.sl:2:", "Ci = 1 + ;"]),
    ];
    for (fault, parts) in faults {
        let text = scene(&file_display("a.png"), &format!("{fault}\n{BALL}"));
        let folder =
            Folder::with(&[("a.rib", &text), ("broken.sl", "surface broken() {\n  Ci = 1 + ;\n}\n")]);
        folder.run("a.rib").expect(1, parts);
        assert_eq!(folder.picture("a.png")[(16, 16)], RED);
    }
}

#[test]
fn repeats_are_counted_and_floods_are_cut_short() {
    let flood: String = (0..150).map(|number| format!("Nonsense{number}\n")).collect();
    let text = scene(&file_display("a.png"), &("Spehre\n".repeat(7) + &flood));
    let run = Folder::with(&[]).pipe(&text, "-").expect(1, &["7 times", "51 more messages"]);
    assert_eq!(run.messages.matches("error:").count(), 100);
}

#[test]
fn nothing_to_render_is_status_two() {
    let huge = scene("", BALL).replace("32 32", "999999 999999");
    let folder = Folder::with(&[("empty.rib", ""), ("a.rib", &scene("", BALL))]);
    for (arguments, part) in [
        ("", "Usage"),
        ("missing.rib", "`missing.rib`"),
        (".", "."),
        ("empty.rib", "WorldBegin"),
        ("shader.sl", "not a scene"),
        ("a.rib --size 60000x60000 -o a.bmp", "size limit"),
        ("a.rib --size 99999x2", "image size limit"),
        ("a.rib --samples 0", "samples limit"),
        ("a.rib --crop 0.5,0.4,0,1", "--crop"),
        ("a.rib --crop 0.501,0.502,0,1", "no pixel"),
        ("a.rib -o a.gif", ".png"),
        ("a.rib -o missing/a.png", "missing/a.png"),
        ("texture a.rib a.tex", "not a TIFF"),
    ] {
        folder.run(arguments).expect(2, &[part]);
    }
    assert_eq!(folder.names(), ["a.rib", "empty.rib"]);
    assert!(folder.pipe(&huge, "-").messages.contains("limit"));
}

#[test]
fn faults_that_only_rendering_finds_have_their_line() {
    let folder = Folder::with(&[
        ("bad.png", "no picture"),
        ("lift.sl", "displacement lift() { P += 0.1 * normalize(N); }"),
    ]);
    for (requests, hider, status, cause) in [
        ("Surface \"paintedplastic\" \"texturename\" \"lost.png\"", "reyes", 1, "cannot find the texture"),
        ("Surface \"paintedplastic\" \"texturename\" \"bad.png\"", "raytrace", 1, "cannot read `bad.png`"),
        ("Light \"environment\" \"sky\" \"string filename\" \"bad.png\"", "path", 1, "cannot read `bad.png`"),
        ("Displacement \"lift\"", "reyes", 0, "with no bound"),
    ] {
        let world = format!("LightSource \"ambientlight\" 1\n{requests}\nSphere 0.5 -0.5 0.5 360");
        folder.write("a.rib", scene("", &world));
        folder.run(&format!("a.rib -o a.png --hider {hider}")).expect(status, &[cause, "a.rib:5:1"]);
    }
}

#[test]
fn a_hider_that_cannot_be_had_is_named() {
    let folder = Folder::with(&[]);
    let deep = file_display("a.png") + "Display \"+a.dsm\" \"deepshad\" \"z\"";
    folder.pipe(&scene(&deep, BALL), "- --hider path").expect(0, &["Reyes hider", "`path`"]);
    assert_eq!(folder.pipe(&scene(&deep, BALL), "-").expect(0, &[]).messages, "");
}
