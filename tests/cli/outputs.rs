//! Where a scene may write, and what becomes of earlier files when writing fails.

use std::fs;

use crate::{BALL, Folder, file_display, scene};

#[test]
fn a_scene_writes_only_where_it_may() {
    let outside = scene(&file_display("../out.png"), BALL);
    let folder = Folder::with(&[("a.rib", &outside), ("../beside.rib", &outside), ("notes.txt", "mine")]);
    folder.run("a.rib").expect(2, &["--allow-write"]);
    folder.pipe(&scene(&file_display("notes.txt"), BALL), "-").expect(2, &["notes.txt", "not an image"]);
    folder
        .pipe(&scene(&(file_display("a.png") + &file_display("+../out.png")), BALL), "-")
        .expect(1, &["out.png"]);
    folder
        .pipe("MakeTexture \"a.png\" \"../out.png\" \"clamp\" \"clamp\" \"box\" 1 1", "-")
        .expect(2, &["--allow-write"]);
    assert!(!folder.path("../out.png").exists());
    assert_eq!(folder.read("notes.txt"), b"mine");
    for arguments in ["a.rib --allow-write ..", "a.rib -o ../out.png", "../beside.rib"] {
        folder.run(arguments).expect(0, &[]);
        fs::remove_file(folder.path("../out.png")).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_scene_out() {
    let folder = Folder::with(&[]);
    folder.pipe(&scene("", BALL), "- -o ../old.png").expect(0, &[]);
    let old = folder.read("../old.png");
    folder.write("a.png", &old);
    for (link, target) in [("up", ".."), ("old.png", "../old.png"), ("new.png", "../new.png")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    for name in ["up/new.png", "old.png", "new.png", "up/work/../new.png"] {
        let displays = ["file", "zfile", "shadow", "deepshad"]
            .map(|kind| scene(&format!("Display \"{name}\" \"{kind}\" \"z\""), BALL));
        let maps = [
            format!("MakeTexture \"a.png\" \"{name}\" \"clamp\" \"clamp\" \"box\" 1 1"),
            format!("MakeLatLongEnvironment \"a.png\" \"{name}\" \"box\" 1 1"),
            format!("MakeCubeFaceEnvironment {} \"{name}\" 90 \"box\" 1 1", "\"a.png\" ".repeat(6)),
            format!("MakeShadow \"a.png\" \"{name}\""),
        ];
        for text in displays.iter().chain(&maps) {
            folder
                .pipe(text, "-")
                .expect(2, &[if name == "new.png" { "left alone" } else { "--allow-write" }]);
        }
    }
    assert!(folder.read("../old.png") == old && !folder.path("../new.png").exists());
}

#[test]
fn a_scene_names_no_file_for_statistics() {
    let folder = Folder::with(&[]);
    let options =
        "Option \"statistics\" \"endofframe\" 1 \"string filename\" \"b\" \"string xmlfilename\" \"c\"";
    folder.pipe(&scene(options, BALL), "- -o a.png").expect(0, &[]);
    assert_eq!(folder.names(), ["a.png"]);
}

/// Each command, and the file that it writes.
#[cfg(unix)]
const WRITERS: [(&str, &str); 11] = [
    ("a.rib -o a.tif", "a.tif"),
    ("a.rib -o a.png", "a.png"),
    ("a.rib -o a.exr", "a.exr"),
    ("a.rib -o a.jpg", "a.jpg"),
    ("a.rib -o a.bmp", "a.bmp"),
    ("deep.rib", "a.dsm"),
    ("texture a.png a.tex", "a.tex"),
    ("merge a.png -o b.png", "b.png"),
    ("convert a.rib b.rib", "b.rib"),
    ("null.rib --stats-json a.json", "a.json"),
    ("null.rib --hider path --samples 1 --checkpoint a.part", "a.part"),
];

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_earlier_file() {
    let world = format!("{} Sphere 1 -1 1 360", "Sides 2 ".repeat(200));
    let folder = Folder::with(&[
        ("a.rib", &scene("", &world)),
        ("deep.rib", &scene("Display \"a.dsm\" \"deepshad\" \"z\"", BALL)),
        ("null.rib", &scene("Display \"a\" \"null\" \"rgb\"", BALL)),
    ]);
    for (arguments, file) in WRITERS {
        folder.run(arguments).expect(0, &[]);
        let (before, names) = (folder.read(file), folder.names());
        assert!(before.len() > 512, "{file}");
        // A file may have one block of 512 bytes. A write beyond that fails, or else its signal kills.
        folder.run_within("ulimit -f 1; trap '' XFSZ", arguments).expect(2, &["cannot write", file]);
        assert_eq!(folder.names(), names);
        assert!(folder.run_within("ulimit -f 1; ulimit -c 0", arguments).status > 128);
        assert!(folder.read(file) == before, "{file}");
    }
}

#[cfg(unix)]
#[test]
fn a_private_picture_stays_private() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with(&[("a.png", "")]);
    fs::set_permissions(folder.path("a.png"), fs::Permissions::from_mode(0o600)).unwrap();
    folder.pipe(&scene("", BALL), "- -o a.png").expect(0, &[]);
    assert_eq!(fs::metadata(folder.path("a.png")).unwrap().permissions().mode() & 0o777, 0o600);
}
