//! Bare models: their framing, and their colours from file to file.

use std::fs;

use image::{ImageFormat, Rgb, RgbImage, RgbaImage};
use tomales_render::{Input, Log, Renderer, Settings};

/// Red at the top left, and a middling blue elsewhere.
fn texture() -> Vec<u8> {
    let picture = RgbImage::from_fn(16, 16, |x, y| Rgb(if x.max(y) < 8 { [255, 0, 0] } else { [0, 0, 128] }));
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Renders the first of the files.
fn render(files: &[(&str, &[u8])], hider: &str, size: [u32; 2]) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let (output, log) = (folder.path().join("out.png"), Log::default());
    let mut settings = Settings { output: Some(output.clone()), ..Settings::default() };
    (settings.overrides.resolution, settings.overrides.tracing.hider) =
        (Some(size), tomales_scene::Hider::named(hider));
    Renderer::new(settings, log.clone()).unwrap().render(&Input::File(folder.path().join(files[0].0)), &());
    assert!(log.entries().is_empty(), "{log:#?}");
    image::open(output).unwrap().into_rgba8()
}

const OBJ: &[u8] = b"mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 -1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
    f 1/1 2/2 3/3 4/4\nf 1/1 2/1 5/1";

#[test]
fn a_model_fills_any_frame_and_shows_its_texture_upright() {
    let files = [
        ("a.obj", OBJ),
        ("a.mtl", b"newmtl paint\nmap_Kd -s 1 1 1 my maps\\a b.png"),
        ("a b.png", &texture()),
    ];
    for (hider, size) in
        [("reyes", [80, 40]), ("reyes", [40, 80]), ("raytrace", [40, 40]), ("path", [40, 40])]
    {
        let picture = render(&files, hider, size);
        let covered = || picture.enumerate_pixels().filter(|pixel| pixel.2[3] > 127).map(|(x, y, _)| [x, y]);
        let margin = covered().map(|[x, y]| x.min(y).min(size[0] - 1 - x).min(size[1] - 1 - y)).min();
        assert!(matches!(margin, Some(1..=3)), "{margin:?} under {hider}");
        let [left, right] =
            [size[0] / 2 - 10, size[0] / 2 + 8].map(|x| picture.get_pixel(x, size[1] / 2 - 8));
        assert!(left[0] > 150 && left[2] < 90 && right[2] > right[0], "{left:?} and {right:?} under {hider}");
    }
}

#[test]
fn a_picture_inside_a_glb_comes_out_as_it_went_in() {
    let (picture, corners) =
        (texture(), [[0, 0, 0, 0, 1], [1, 0, 0, 1, 1], [0, 1, 0, 0, 0], [1, 1, 0, 1, 0]]);
    let json = format!(
        r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{}}], "images": [{{"bufferView": 1}}], "textures": [{{"source": 0}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 20, "byteStride": 5}}, {{"buffer": 0, "byteOffset": 20, "byteLength": {}}}],
        "accessors": [{{"bufferView": 0, "componentType": 5121, "count": 4, "type": "VEC3"}},
                      {{"bufferView": 0, "byteOffset": 3, "componentType": 5121, "count": 4, "type": "VEC2"}}],
        "materials": [{{"pbrMetallicRoughness": {{"baseColorTexture": {{"index": 0}}}}, "extensions": {{"KHR_materials_unlit": {{}}}}}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "TEXCOORD_0": 1}}, "mode": 5, "material": 0}}]}}]}}"#,
        picture.len()
    );
    let glb = crate::glb::container(&json, &[corners.as_flattened(), &picture].concat());
    for hider in ["reyes", "raytrace", "path"] {
        let picture = render(&[("a.glb", &glb)], hider, [40, 40]);
        assert_eq!(
            [picture.get_pixel(12, 10).0, picture.get_pixel(27, 29).0],
            [[255, 0, 0, 255], [0, 0, 128, 255]],
            "{hider}"
        );
    }
}
