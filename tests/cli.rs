//! The command line as a user meets it: files, messages and exit statuses.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use image::{Rgba, RgbaImage};
use tempfile::TempDir;

/// Looks down z at the square from -1 to 1.
const CAMERA: &str = "Format 32 32 1 Quantize \"rgba\" 255 0 255 0 PixelFilter \"box\" 1 1 Translate 0 0 5";
const BALL: &str = "Surface \"constant\" Color 1 0 0 Sphere 0.5 -0.5 0.5 360";
const BACKDROP: &str = "Patch \"bilinear\" \"P\" [-1 1 1  1 1 1  -1 -1 1  1 -1 1]";
const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);

/// A scene whose world begins on line 4.
fn scene(display: &str, world: &str) -> String {
    format!("{display}\n{CAMERA}\nWorldBegin\n{world}\nWorldEnd\n")
}

fn file_display(name: &str) -> String {
    format!("Display \"{name}\" \"file\" \"rgba\"")
}

/// A working directory, inside a folder that scenes may not write to.
struct Folder(TempDir);

struct Run {
    status: i32,
    output: String,
    messages: String,
}

impl Run {
    #[track_caller]
    fn expect(self, status: i32, parts: &[&str]) -> Self {
        assert_eq!(self.status, status, "{}", self.messages);
        for part in parts {
            assert!(self.messages.contains(part), "{part:?} is not in:\n{}", self.messages);
        }
        self
    }
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::create_dir(folder.path("")).unwrap();
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments)
    }

    fn pipe(&self, input: &str, arguments: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tomales"));
        let done = command
            .current_dir(self.path(""))
            .args(arguments.split_whitespace())
            .write_stdin(input)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: done.status.code().unwrap(), output: text(done.stdout), messages: text(done.stderr) }
    }

    fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().to_rgba8()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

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
    assert_eq!(fs::read(folder.path("notes.txt")).unwrap(), b"mine");
    for arguments in ["a.rib --allow-write ..", "a.rib -o ../out.png", "../beside.rib"] {
        folder.run(arguments).expect(0, &[]);
        fs::remove_file(folder.path("../out.png")).unwrap();
    }
}

#[test]
fn float_files_do_not_depend_on_threads_or_memory() {
    let world = "LightSource \"distantlight\" 1 Surface \"plastic\" Rotate 30 1 1 0 Torus 0.7 0.3 0 360 360";
    let folder = Folder::with(&[("a.rib", &scene("", world).replace("\"box\" 1 1", "\"catmull-rom\" 4 4"))]);
    let render = |options: &str| {
        folder.run(&format!("a.rib -o a.exr --size 150x100 {options}")).expect(0, &[]);
        fs::read(folder.path("a.exr")).unwrap()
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
    let json: serde_json::Value = serde_json::from_slice(&fs::read(folder.path("a.json")).unwrap()).unwrap();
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
fn a_picture_and_its_texture_paint_alike() {
    let folder =
        Folder::with(&[("maps/paint.sl", "surface paint(string map = \"\") { Ci = texture(map); Oi = 1; }")]);
    let quarters =
        RgbaImage::from_fn(64, 64, |x, y| Rgba([(x / 32 * 255) as u8, (y / 32 * 255) as u8, 0, 255]));
    quarters.save(folder.path("maps/a.png")).unwrap();
    folder.run("texture maps/a.png maps/a.tex --wrap clamp").expect(0, &[]);
    let paint = |map: &str| {
        let world = format!("Surface \"paint\" \"map\" \"{map}\" {BACKDROP}");
        folder.pipe(&scene("", &world), "- -o out.png --texture-path maps --shader-path maps")
    };
    for map in ["a.png", "a.tex"] {
        paint(map).expect(0, &[]);
        assert_eq!(folder.picture("out.png")[(24, 8)], RED);
    }
    paint("missing.tex").expect(1, &["maps/missing.tex"]);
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

#[test]
fn shaders_are_checked_and_described() {
    let source = "#include \"tint.h\"\nsurface glow(output color tint = TINT) { Ci = tint * GAIN; }";
    let folder = Folder::with(&[("glow.sl", source), ("headers/tint.h", "#define TINT (1, 0, 0)")]);
    folder.run("shader check glow.sl -I headers -D GAIN=2").expect(0, &[]);
    folder.run("shader check glow.sl -I headers").expect(1, &["glow.sl:2:54", "no variable `GAIN`"]);
    let listing = folder.run("shader info matte").expect(0, &[]).output;
    assert_eq!(
        listing,
        "surface matte (<standard matte>)\n    uniform float Ka = 1\n    uniform float Kd = 1\n"
    );
    folder.run("shader info mate").expect(1, &["did you mean `matte`?"]);
}

#[test]
fn a_converted_scene_renders_to_the_same_bits_from_another_folder() {
    let world = "Rotate 33.3 1 0.1 0 Surface \"stripe\" ReadArchive \"ball.rib\"";
    let folder = Folder::with(&[
        ("in/a.rib", &scene("Option \"searchpath\" \"shader\" \"looks\"", world)),
        ("in/ball.rib", "Sphere 0.7 -0.5 0.6 300"),
        ("in/looks/stripe.sl", "surface stripe() { Ci = s; Oi = 1; }"),
    ]);
    folder.run("convert in/a.rib text.rib").expect(0, &[]);
    folder.run("convert text.rib binary.rib --binary").expect(0, &[]);
    let [original, text, binary] = ["in/a", "text", "binary"].map(|name| {
        folder.run(&format!("{name}.rib -o out.exr")).expect(0, &[]);
        fs::read(folder.path("out.exr")).unwrap()
    });
    assert!(original == text && original == binary);

    assert!(
        folder
            .pipe("Color 1 0 0 Oops", "convert - -")
            .expect(1, &["Oops"])
            .output
            .ends_with("Color [1 0 0]\n")
    );
    folder.run("convert in/looks/stripe.sl text.rib").expect(2, &["holds no RIB requests"]);
    folder.run("convert text.rib out.exr").expect(2, &["must end in .rib"]);
    folder.run("text.rib -o out.exr").expect(0, &[]);
}

#[test]
fn merged_crops_are_the_whole_frame() {
    for (mode, extension, quantize) in [
        ("rgba", "tif", 255),
        ("rgba", "png", 65535),
        ("rgb,N", "exr", 0),
        ("rgba,N", "tif", 0),
        ("a", "png", 255),
    ] {
        let head = format!(
            "Display \"a\" \"file\" \"{mode}\" Format 37 29 1.5 Quantize \"rgba\" {quantize} 0 {quantize} 0.5"
        );
        let folder = Folder::with(&[(
            "a.rib",
            &format!("{head} WorldBegin Translate 0 0 5 Sphere 1 -1 1 360 WorldEnd"),
        )]);
        let crops = [("whole", "0,1,0,1"), ("1", "0,1,0,0.3"), ("2", "0,0.4,0.3,1"), ("3", "0.4,1,0.3,1")];
        for (name, crop) in crops {
            folder.run(&format!("a.rib --crop {crop} -o {name}.{extension}")).expect(0, &[]);
        }
        let merge = |parts: &str| folder.run(&format!("merge {parts} -o merged.E").replace('E', extension));
        merge("1.E 3.E").expect(2, &["column 0, row 9"]);
        assert!(!folder.path(&format!("merged.{extension}")).exists());
        merge("3.E 1.E 2.E").expect(0, &[]);
        let [whole, merged] =
            ["whole", "merged"].map(|name| fs::read(folder.path(&format!("{name}.{extension}"))).unwrap());
        assert!(whole == merged, "{mode} as {extension}");
    }
}

#[test]
fn a_farm_plans_maps_before_the_frames_that_read_them() {
    let frame = |number: u32, display: &str, world: &str| {
        format!("FrameBegin {number} {} FrameEnd\n", scene(display, world))
    };
    let shadow = |number, name: &str| frame(number, &format!("Display \"{name}\" \"shadow\" \"z\""), BALL);
    let lit = |number: u32, name: &str| {
        frame(
            number,
            &file_display(&format!("{number}.png")),
            &format!("LightSource \"shadowspot\" 1 \"shadowname\" \"{name}\""),
        )
    };
    let animation = |first, second| shadow(1, first) + &lit(2, first) + &shadow(3, second) + &lit(4, second);
    let folder = Folder::with(&[
        ("own.rib", &animation("a.shd", "b.shd")),
        ("reused.rib", &animation("a.shd", "a.shd")),
        ("lost.rib", &(lit(1, "").repeat(2))),
        ("far.rib", &scene(&file_display("../far.png"), "System \"touch ran\"")),
    ]);
    for (arguments, plan) in [
        ("own.rib", "stage 1:\n  a.shd\n  b.shd\nstage 2:\n  2.png\n  4.png\n4 of 4"),
        ("reused.rib", "stage 1:\n  a.shd\nstage 2:\n  2.png\nstage 3:\n  a.shd\nstage 4:\n  4.png\n"),
        ("own.rib --frames 2 --tiles 2", "  2.png (part 2 of 2)\nstage 2:\n  2.png (merge)\n"),
        ("far.rib --allow-exec -o it's$(x).png", "'-o' 'it'\\''s$(x).png'\n"),
    ] {
        let printed = folder.run(&format!("farm --dry-run {arguments}")).expect(0, &[]).output;
        assert!(printed.contains(plan), "{printed}");
    }
    folder.run("farm --dry-run lost.rib").expect(2, &["several frames write `1.png`"]);
    folder.run("farm --dry-run far.rib").expect(2, &["--allow-write"]);
    folder.run("farm --dry-run own.rib --sample-parts 2").expect(2, &["--tiles"]);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 4);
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
fn the_manual_and_the_completions_know_every_command() {
    for command in ["manual", "completions bash"] {
        let text = Folder::with(&[]).run(command).expect(0, &[]).output.replace('\\', "");
        assert!(["--shading-rate", "--tiles", "--binary"].iter().all(|option| text.contains(option)));
    }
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
