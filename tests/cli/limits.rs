//! Scenes that ask for too much. Each runs under a cap on memory and processor time, which it must not meet.

#![cfg(unix)]

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{BACKDROP, BALL, Folder, RED, Run, scene};

const DELAYED: &str = "Procedural \"DelayedReadArchive\" [\"NAME\"] [-0.1 0.1 -0.1 0.1 -0.1 0.1] ";
const READ: &str = "ReadArchive \"NAME\" ";

fn capped(folder: &Folder, arguments: &str) -> Run {
    folder.run_within("ulimit -d 3000000; ulimit -t 60", &format!("{arguments} --threads 2 -o a.png"))
}

/// `world` is refused by name, and the ball after it is still drawn.
#[track_caller]
fn assert_refused(folder: &Folder, world: &str, hider: &str, cause: &str) {
    folder
        .write("a.rib", scene("", &format!("AttributeBegin Translate 0.8 0 0 {world} AttributeEnd {BALL}")));
    capped(folder, &format!("a.rib --hider {hider}")).expect(1, &[cause]);
    assert_eq!(folder.picture("a.png")[(16, 16)], RED);
}

#[test]
fn an_archive_that_reads_itself_is_stopped() {
    for (request, copies) in [(READ, 1), (READ, 2), (DELAYED, 1), (DELAYED, 2), (DELAYED, 10)] {
        let request = request.replace("NAME", "b.rib");
        let contents = format!("{} Sphere 0.1 -0.1 0.1 360", request.repeat(copies));
        for hider in ["reyes", "raytrace"] {
            assert_refused(&Folder::with(&[("b.rib", &contents)]), &request, hider, "limit");
        }
        let inline = format!("ArchiveBegin \"b.rib\" {contents} ArchiveEnd {request}");
        assert_refused(&Folder::with(&[]), &inline, "reyes", "limit");
    }
}

/// Definitions of which each uses the one before it `copies` times, and a use of the last.
fn tower(define: &str, use_of: &str, first: &str, [levels, copies]: [usize; 2]) -> String {
    let uses = |level: usize| use_of.replace("NAME", &level.to_string());
    let level = |level: usize| {
        let contents = if level == 0 { first.into() } else { uses(level - 1).repeat(copies) };
        define.replace("NAME", &level.to_string()).replace("...", &contents)
    };
    (0..=levels).map(level).collect::<String>() + &uses(levels)
}

#[test]
fn growth_by_powers_is_stopped() {
    let (object, instance) = ("ObjectBegin NAME ... ObjectEnd\n", "ObjectInstance NAME ");
    let (archive, speck) = ("ArchiveBegin \"NAME\" ... ArchiveEnd\n", "Sphere 0.1 -0.1 0.1 360 ");
    for (world, cause) in [
        (tower(object, instance, speck, [40, 2]), "uses of archives and objects"),
        (tower(archive, READ, speck, [40, 2]), "uses of archives and objects"),
        (tower(object, instance, &speck.repeat(1000), [22, 2]), "requests"),
        (tower(archive, DELAYED, speck, [8, 20]), "overlap"),
    ] {
        assert_refused(&Folder::with(&[]), &world, "reyes", cause);
    }
    let folder = Folder::with(&[("0", speck)]);
    (0..40).for_each(|level| {
        folder.write(&(level + 1).to_string(), READ.replace("NAME", &level.to_string()).repeat(2))
    });
    assert_refused(&folder, &READ.replace("NAME", "40"), "reyes", "uses of archives and objects");
}

#[test]
fn a_shader_without_an_end_is_stopped() {
    let doubling: String =
        (0..50).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    for (source, cause) in [
        (doubling + "surface s() { M50 }", "macro expansion"),
        ("#include \"s.sl\"\n#include \"s.sl\"".into(), "include nesting"),
        ("#include \"40.h\"".into(), "macro expansion"),
        (
            "surface s() { float i = 0, j; while (i >= 0) for (j = 0; j < 900; j += 1) i += 1; Ci = i; }"
                .into(),
            "loop iterations",
        ),
    ] {
        let folder = Folder::with(&[("s.sl", &source), ("0.h", "")]);
        (0..40).for_each(|level| {
            folder.write(&format!("{}.h", level + 1), format!("#include \"{level}.h\"\n").repeat(2))
        });
        folder.write("a.rib", scene("", &format!("Surface \"s\" {BACKDROP}")));
        capped(&folder, "a.rib --size 600x600 --samples 1").expect(1, &[cause]);
    }
}

#[test]
fn a_gzip_bomb_is_stopped() {
    let packed = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    // 16 GB of blanks.
    let (folder, blanks) = (Folder::with(&[]), packed(&" ".repeat(1 << 22)).repeat(4096));
    for (name, opening) in [("a.rib", "Surface \""), ("a.gltf", "")] {
        folder.write(name, [&packed(opening)[..], &blanks].concat());
        capped(&folder, name).expect(2, &["gzip limit"]);
    }
}

#[test]
fn a_header_is_not_believed_beyond_its_file() {
    let ply =
        |count| format!("ply\nformat ascii 1.0\nelement vertex {count}\nproperty float x\nend_header\n");
    let gltf = |accessor: &str| {
        let primitives = ["{\"attributes\": {\"POSITION\": 0}}"; 100].join(",");
        format!(
            r#"{{"asset": {{"version": "2.0"}}, "meshes": [{{"primitives": [{primitives}]}}],
            "buffers": [{{"uri": "data:;base64,AAAA"}}], "bufferViews": [{{"buffer": 0, "byteLength": 3}}],
            "accessors": [{{"type": "VEC3", "componentType": 5126.0, {accessor}}}]}}"#
        )
    };
    let las = [&b"LASF"[..], &[0; 92], &[227, 0, 0, 0], &[0; 5], &[20, 0], &[255; 4], &[0; 200]].concat();
    let files: [(_, Vec<u8>, _); 7] = [
        ("a.rib", b"Points \"P\" \xcb\xff\xff\xff\xff....".into(), "limit"),
        ("a.rib", b"Points \"P\" \xcb\x3f\xff\xff\xff....".into(), "the file ends"),
        ("a.ply", ply(4_000_000_000_u32).into(), "limit"),
        ("a.ply", ply(2_000_000_000).into(), "holds less"),
        ("a.gltf", gltf("\"bufferView\": 0, \"count\": 4000000000").into(), "holds less"),
        ("a.gltf", gltf("\"count\": 4000000").into(), "limit"),
        ("a.las", las, "holds less"),
    ];
    let folder = Folder::with(&[]);
    for (name, bytes, cause) in files {
        folder.write(name, bytes);
        capped(&folder, name).expect(2, &[cause]);
    }
}

#[test]
fn a_texture_is_not_believed_beyond_its_file() {
    let folder = Folder::with(&[]);
    for extension in ["tif", "png", "exr", "jpg", "bmp"] {
        let name = format!("t.{extension}");
        folder.pipe(&scene("", BALL), &format!("- --size 251x251 --samples 1 -o {name}")).expect(0, &[]);
        let whole = folder.read(&name);
        // Each side is written as 251, or in EXR as 250, and its next byte makes it 65,531.
        let mut swollen = whole.clone();
        let is_little = matches!(extension, "tif" | "exr" | "bmp");
        for at in (1..400).filter(|&at| whole[at] == if extension == "exr" { 250 } else { 251 }) {
            let high = if is_little { at + 1 } else { at - 1 };
            swollen[high] = if whole[high] == 0 { 255 } else { whole[high] };
        }
        for bytes in [&swollen[..], &whole[..whole.len() * 3 / 4]] {
            folder.write(&name, bytes);
            let painted = format!(
                "LightSource \"ambientlight\" 1 Surface \"paintedplastic\" \"texturename\" \"{name}\" {BACKDROP}"
            );
            assert_refused(&folder, &painted, "reyes", &format!("cannot read `{name}`"));
        }
    }
}

#[test]
fn numbers_beyond_all_use_are_refused() {
    let folder = Folder::with(&[]);
    for (request, options, status, cause) in [
        ("Format 1000000 1000 1", "", 2, "image size limit"),
        ("PixelSamples 100000 100000", "", 2, "sample limit"),
        ("PixelFilter \"sinc\" 1e6 1e6", "", 1, "limit of 32"),
        ("ShadingRate 1e-12", "", 1, "limit"),
        ("", "--shading-rate 1e-12", 2, "shading rate limit"),
    ] {
        folder.write("a.rib", scene("", BALL).replace("WorldBegin", &format!("{request} WorldBegin")));
        capped(&folder, &format!("a.rib {options}")).expect(status, &[cause]);
    }
}
