//! Rendering, its options and its displays.

use std::fs;

use image::{Rgba, RgbaImage};

use crate::{BALL, Folder, RED, file_display, scene};

#[test]
fn a_scene_renders_in_silence_to_its_display() {
    let folder = Folder::with(&[("a.rib", &scene(&file_display("a.png"), BALL))]);
    for arguments in ["a.rib", "render a.rib"] {
        let run = folder.run(arguments).expect(0, &[]);
        assert_eq!(
            (run.output + &run.messages, folder.names()),
            (String::new(), vec!["a.png".into(), "a.rib".into()])
        );
        assert_eq!((folder.picture("a.png")[(16, 16)], folder.picture("a.png")[(1, 1)]), (RED, Rgba([0; 4])));
    }
    let permissions = |name| fs::metadata(folder.path(name)).unwrap().permissions();
    assert_eq!(permissions("a.png"), permissions("a.rib"));
}

#[test]
fn options_override_the_scene() {
    let folder = Folder::with(&[]);
    let arguments =
        "- -o b.png --size 64x48 --crop 0.5,1,0,0.75 --samples 9 --shading-rate 4 --brightness 0.2";
    folder.pipe(&scene(&file_display("a.png"), BALL), arguments).expect(0, &[]);
    let picture = folder.picture("b.png");
    assert_eq!((picture.dimensions(), picture[(0, 24)]), ((32, 36), Rgba([51, 0, 0, 255])));
    assert_eq!(folder.names(), ["b.png"]);
}

#[test]
fn chosen_frames_get_numbered_files() {
    let frames: String =
        (1..5).map(|frame| format!("FrameBegin {frame}\n{}FrameEnd\n", scene("", BALL))).collect();
    let folder = Folder::with(&[]);
    folder.pipe(&frames, "- --frames 2-3 -o f.##.png").expect(0, &[]);
    assert_eq!(folder.names(), ["f.02.png", "f.03.png"]);
    folder.pipe(&frames, "- --frames 9").expect(2, &["no frame"]);
}

#[test]
fn a_framebuffer_becomes_a_png_that_spares_other_pictures() {
    let folder = Folder::with(&[("ball.rib", &scene("", BALL))]);
    for _ in 0..2 {
        folder.run("ball.rib").expect(0, &["`ball.png`"]);
    }
    RgbaImage::new(2, 2).save(folder.path("wood.png")).unwrap();
    folder
        .pipe(&scene("Display \"wood.tif\" \"framebuffer\" \"rgb\"", BALL), "-")
        .expect(0, &["`wood-2.png`"]);
    assert_eq!((folder.picture("wood.png").width(), folder.picture("wood-2.png")[(16, 16)]), (2, RED));
}

#[test]
fn float_files_do_not_depend_on_threads_or_memory() {
    let world = "LightSource \"distantlight\" 1 Surface \"plastic\" Rotate 30 1 1 0 Torus 0.7 0.3 0 360 360";
    let folder = Folder::with(&[("a.rib", &scene("", world).replace("\"box\" 1 1", "\"catmull-rom\" 4 4"))]);
    let render = |options: &str| {
        folder.run(&format!("a.rib -o a.exr --size 150x100 {options}")).expect(0, &[]);
        folder.read("a.exr")
    };
    let first = render("--threads 1");
    assert!(first == render("--threads 2") && first == render("--threads 3 --memory 1K"));
    assert!(first != render("--seed 1"));
}

#[test]
fn statistics_come_as_a_table_and_as_json() {
    let folder = Folder::with(&[("a.rib", &scene(&file_display("a.png"), BALL))]);
    assert!(
        folder
            .run("a.rib --stats --stats-json a.json --threads 2")
            .expect(0, &[])
            .output
            .contains("read scene")
    );
    let json: serde_json::Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
    assert_eq!((&json["threads"], &json["frames"][0]["files"][0]), (&2.into(), &"a.png".into()));
    assert!(
        json["frames"][0]["counters"].as_object().unwrap().values().any(|count| count.as_u64() > Some(0))
    );
}

#[test]
fn an_imager_fills_the_background() {
    let folder = Folder::with(&[]);
    folder.pipe(&scene("Imager \"background\" \"background\" [0 0 1]", BALL), "- -o a.png").expect(0, &[]);
    assert_eq!(
        (folder.picture("a.png")[(16, 16)], folder.picture("a.png")[(1, 1)]),
        (RED, Rgba([0, 0, 255, 255]))
    );
}

#[test]
fn the_flags_of_other_renderers_are_taken() {
    let folder = Folder::with(&[("a.rib", &scene(&file_display("a.png"), BALL))]);
    let output = folder.run("-Progress -t:2 -res 40 20 -crop 0 0.5 0 1 -d a.rib").expect(0, &[]).output;
    assert!(output.ends_with("R90000 100%\n"), "{output}");
    assert_eq!(image::image_dimensions(folder.path("a.png")).unwrap(), (20, 20));
    folder.run("-progress").expect(2, &["no `WorldBegin`"]);
    folder.run("-res 0 0 a.rib").expect(2, &["image size limit"]);
}

#[test]
fn a_batch_run_never_waits_for_the_viewer() {
    let folder = Folder::with(&[("a.rib", &scene("Display \"a\" \"framebuffer\" \"rgba\"", BALL))]);
    assert_eq!(folder.run("a.rib").expect(0, &["a.png"]).output, "");
    let output = folder.run("a.rib --view --no-open -o b.png").expect(0, &[]).output;
    assert!(output.starts_with("The viewer is at http://127.0.0.1:") && folder.path("b.png").exists());
    folder.run("view lost.rib").expect(2, &["cannot view `lost.rib`"]);
    folder.run("view a.rib -o c.png").expect(2, &["--view"]);
}

#[test]
fn an_explanation_leaves_the_scenes_own_files_alone() {
    let folder = Folder::with(&[("a.rib", &scene(&file_display("a.png"), BALL))]);
    folder.run("a.rib --explain grids").expect(0, &["a-grids.png"]);
    assert!(folder.path("a-grids.png").exists() && !folder.path("a.png").exists());
    folder.run("a.rib --explain heat").expect(2, &["grids, size, depth"]);
}
