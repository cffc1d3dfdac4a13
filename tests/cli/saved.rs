//! Files as people save them give the picture of clean ones, or a message that names the cause.

use assert_cmd::Command;
use image::{Rgba, RgbaImage};

use crate::{BACKDROP, Folder, Run, TOMALES, scene};

const HOME: &str = "mes scènes";

const SHADER: &str = "/* é */\n#include \"tint.h\"\n// è\nsurface paint(string map = \"\")\n{ Ci = TINT * texture(map); Oi = 1; }\n";
const HEADER: &str = "// é\n#define TINT \\\n  color(0.5, 1, 1)\n";
const OBJ: &str = "mtllib a.mtl\n# é\nv 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nvt 1 1\nusemtl tea\nf 1/1 2/2 3/2\n";
const MTL: &str = "newmtl tea\n# é\nKd 0.5 1 1\nmap_Kd maps\\tree.png\n";
const PLY: &str =
    "ply\nformat ascii 1.0\ncomment é\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z
element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n1 1 0\n3 0 1 2\n";
const GLTF: &str = r#"{"asset": {"version": "2.0", "copyright": "é"},
"buffers": [{"uri": "data:;base64,AAAAAQAAAQEA"}], "bufferViews": [{"buffer": 0, "byteLength": 9}],
"accessors": [{"bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5121}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]}"#;
const XML: &str = r#"<scene version="3.0.0"> <!-- é -->
<sensor type="perspective"><transform name="to_world"><translate z="-4"/></transform></sensor>
<emitter type="constant"/> <shape type="sphere"><bsdf type="diffuse">
<texture name="reflectance" type="bitmap"><string name="filename" value="maps\tree.png"/></texture>
</bsdf></shape></scene>"#;

fn render(folder: &Folder, scene: &str) -> Run {
    let options = "--size 16x16 --samples 1 --threads 1 -o a.png".split(' ');
    folder.start(Command::new(TOMALES).arg(format!("{HOME}/{scene}")).args(options))
}

#[test]
fn text_is_the_same_however_it_was_saved() {
    let rib = scene("# é", &format!("Surface \"paint\"\n\"map\" \"maps\\tree.png\" {BACKDROP}"));
    // Each file, and the scene that reads it.
    let files = [
        ("a.rib", &*rib, "a.rib"),
        ("paint.sl", SHADER, "a.rib"),
        ("tint.h", HEADER, "a.rib"),
        ("a.obj", OBJ, "a.obj"),
        ("a.mtl", MTL, "a.obj"),
        ("a.ply", PLY, "a.ply"),
        ("a.gltf", GLTF, "a.gltf"),
        ("a.xml", XML, "a.xml"),
    ];
    let folder = Folder::with(&[(&format!("{HOME}/maps/tree.png"), "")]);
    let save = |name: &str, bytes: &[u8]| folder.write(&format!("{HOME}/{name}"), bytes);
    RgbaImage::from_pixel(2, 2, Rgba([255, 90, 0, 255]))
        .save(folder.path(HOME).join("maps/tree.png"))
        .unwrap();
    files.iter().for_each(|(name, text, _)| save(name, text.as_bytes()));
    for (name, text, scene) in files {
        let picture = |scene: &str| {
            assert_eq!(render(&folder, scene).expect(0, &[]).messages, "");
            folder.picture("a.png")
        };
        let clean = picture(scene);
        assert!(clean.pixels().any(|pixel| pixel[0] > 20), "{name}");
        let latin = text.chars().map(|letter| letter as u8).collect();
        for bytes in [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            format!("\u{feff}{text}").into(),
            latin,
        ] as [Vec<u8>; 4]
        {
            save(name, &bytes);
            assert!(picture(scene) == clean, "{}", bytes.escape_ascii());
        }
        save(name, &format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        let refused = render(&folder, scene);
        assert!(refused.status > 0 && refused.messages.contains("UTF-16"), "{}", refused.messages);

        if name == scene || name == "paint.sl" {
            std::fs::remove_file(folder.path(HOME).join(name)).unwrap();
            let loud =
                name.split_once('.').map(|(stem, end)| format!("{stem}.{}", end.to_uppercase())).unwrap();
            save(&loud, text.as_bytes());
            assert!(picture(if name == scene { &loud } else { scene }) == clean, "{loud}");
        }
        save(name, text.as_bytes());
    }
}
