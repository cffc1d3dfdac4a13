//! The commands beside `render`.

use std::fs;

use image::{Rgba, RgbaImage};

use crate::{BACKDROP, BALL, Folder, RED, file_display, scene};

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
        folder.read("out.exr")
    });
    assert!(original == text && original == binary);

    assert!(
        folder
            .pipe("Color 1 0 0 Oops", "convert - -")
            .expect(1, &["Oops"])
            .output
            .ends_with("Color [1 0 0]\n")
    );
    folder.pipe("# Nothing", "convert - text.rib").expect(2, &["holds no RIB requests"]);
    folder.write("bad.ply", "ply\nnonsense");
    assert_eq!(
        folder.run("convert bad.ply text.rib").expect(2, &["bad.ply:2"]).messages.matches("error").count(),
        1
    );
    folder.write("slip.rib", "Color 1 0 0 Oops");
    folder.run("convert slip.rib ./slip.rib").expect(2, &["left as it is"]);
    assert_eq!(folder.read("slip.rib"), b"Color 1 0 0 Oops");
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
        let [whole, merged] = ["whole", "merged"].map(|name| folder.read(&format!("{name}.{extension}")));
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
fn the_manual_and_the_completions_know_every_command() {
    for command in ["manual", "completions bash"] {
        let text = Folder::with(&[]).run(command).expect(0, &[]).output.replace('\\', "");
        assert!(["--shading-rate", "--tiles", "--binary"].iter().all(|option| text.contains(option)));
    }
}
