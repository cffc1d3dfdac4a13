//! Frames whose pictures and maps later frames read.

use crate::{BACKDROP, BALL, Folder, RED, file_display, scene};

/// A frame that shows the picture of the one before it, or a map made of that.
fn two_passes(displays: &str, between: &str, texture: &str) -> String {
    let painted = format!(
        "LightSource \"ambientlight\" 1 Surface \"paintedplastic\" \"texturename\" \"{texture}\" {BACKDROP}"
    );
    let last = scene(&file_display("last.png"), &painted);
    format!("FrameBegin 1 {} FrameEnd {between} FrameBegin 2 {last} FrameEnd", scene(displays, BALL))
}

const MAKE_TEXTURE: &str = "MakeTexture \"pass.tif\" \"pass.tex\" \"black\" \"black\" \"box\" 1 1";

#[test]
fn options_leave_alone_a_frame_whose_picture_the_scene_reads() {
    let (main, further) = (file_display("pass.tif"), file_display("first.png") + &file_display("+pass.tif"));
    for text in [
        two_passes(&main, "", "pass.tif"),
        two_passes(&further, "", "./pass.tif"),
        two_passes(&main, MAKE_TEXTURE, "pass.tex"),
    ] {
        let folder = Folder::with(&[("a.rib", &text)]);
        assert_eq!(folder.run("a.rib -o part.png --crop 0.5,1,0,0.5").expect(0, &[]).messages, "");
        folder.run("a.rib").expect(0, &[]);
        let whole = folder.picture("last.png");
        assert_eq!(whole[(16, 15)], RED);
        assert_eq!(folder.picture("part.png"), image::imageops::crop_imm(&whole, 16, 0, 16, 16).to_image());
    }
}

#[test]
fn options_leave_alone_a_last_frame_that_becomes_a_map() {
    let folder = Folder::with(&[("a.rib", &(scene(&file_display("pass.tif"), BALL) + MAKE_TEXTURE))]);
    folder.run("a.rib -o other.png").expect(0, &[]);
    assert_eq!(folder.names(), ["a.rib", "pass.tex", "pass.tif"]);
}

#[test]
fn a_pass_that_is_found_too_late_is_an_error() {
    for (between, texture) in [("", "pass.tif"), (MAKE_TEXTURE, "pass.tex")] {
        let text = two_passes(&file_display("pass.tif"), between, texture);
        let folder = Folder::with(&[]);
        for arguments in ["- -o out.##.png", "- --crop 0,0.5,0,0.5"] {
            folder.pipe(&text, arguments).expect(1, &["reads `pass.tif`", "`--frames`"]);
        }
        assert_eq!(folder.names(), ["out.01.png", "pass.tif"]);
        folder.pipe(&text, "- --frames 1").expect(0, &[]);
        folder.pipe(&text, "- --frames 2 --crop 0,0.5,0,0.5").expect(0, &[]);
    }
}

#[test]
fn a_shadow_map_is_read_afresh_in_each_frame() {
    let shader = "surface shade() { Ci = color(1 - shadow(\"a.shd\", P, \"bias\", 0.1), 0, 0); Oi = 1; }";
    let shot = |x: f32, name: &str| {
        let depths = scene("Display \"a.z\" \"zfile\" \"z\"", &format!("Translate {x} 0.5 0 {BALL}"));
        let picture = scene(&file_display(name), &format!("Surface \"shade\" {BACKDROP}"));
        format!(
            "FrameBegin 1 {depths} FrameEnd MakeShadow \"a.z\" \"a.shd\" FrameBegin 2 {picture} FrameEnd\n"
        )
    };
    let folder = Folder::with(&[("shade.sl", shader)]);
    folder.pipe(&(shot(-0.5, "left.png") + &shot(0.5, "right.png")), "-").expect(0, &[]);
    let light = |name| [(8, 8), (24, 8), (8, 24)].map(|place| folder.picture(name)[place][0]);
    assert_eq!((light("left.png"), light("right.png")), ([0, 255, 255], [255, 0, 255]));
}

#[test]
fn a_deep_shadow_takes_the_colour_of_the_glass() {
    let shader = "surface shade() { Ci = 1 - shadow(\"a.dsm\", P, \"bias\", 0.01); Oi = 1; }";
    let casters = format!("{BACKDROP} Opacity 0.2 0.6 1 Translate 0.5 0 0 {BALL}");
    let deep = scene("Display \"a.dsm\" \"deepshad\" \"deepopacity\"", &casters);
    let picture = scene(&file_display("a.png"), &format!("Surface \"shade\" {BACKDROP}"));
    let folder = Folder::with(&[("shade.sl", shader)]);
    folder.pipe(&format!("FrameBegin 1 {deep} FrameEnd FrameBegin 2 {picture} FrameEnd"), "-").expect(0, &[]);
    // The light crosses the ball twice: 0.8 and 0.4 squared, of 255.
    assert_eq!(
        [(8, 16), (24, 16)].map(|place| folder.picture("a.png")[place].0),
        [[255; 4], [163, 41, 0, 255]]
    );
}
