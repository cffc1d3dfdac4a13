//! The ways to call `texture` and `textureinfo`. Filtering is tested with the texture system.

use image::{Rgb, RgbImage};

use crate::support::*;

#[test]
fn look_ups_take_channels_named_arguments_and_varying_names() {
    let folder = tempfile::tempdir().unwrap();
    let [halves, blue] = ["halves.png", "blue.png"].map(|name| folder.path().join(name));
    RgbImage::from_fn(16, 8, |x, _| Rgb(if x < 8 { [255, 0, 0] } else { [0, 255, 0] }))
        .save(&halves)
        .unwrap();
    RgbImage::from_pixel(4, 4, Rgb([0, 0, 255])).save(&blue).unwrap();
    let check = |body: &str, wanted: &dyn Fn(f32) -> [f32; 3]| {
        let source = format!("surface test(string halves = {halves:?}, blue = {blue:?}) {{ {body} }}");
        assert_shades(&source, look(&source), |u, _| wanted(u));
    };
    check("Ci = texture(halves, 0.75, t, \"width\", 0);", &|_| [0.0, 1.0, 0.0]);
    check("Ci = texture(halves[1], 0.75, 0.5, \"fill\", 0.5, \"unknown\", Cs);", &|_| [1.0, 0.0, 0.5]);
    check("Ci = float texture(halves, 0.2, 0, 0.3, 0, 0.2, 0.1, 0.3, 0.1);", &|_| [1.0; 3]);
    check("Ci = texture(u < 0.45 ? halves : blue, 0.25, 0.5);", &|u| {
        if u < 0.45 { [1.0, 0.0, 0.0] } else { [0.0, 0.0, 1.0] }
    });
    check("if (u > 0.45 && v > -1) Ci = texture(blue);", &|u| [0.0, 0.0, (u > 0.45).into()]);
    check(
        "float size[2]; string kind; matrix view; textureinfo(halves, \"resolution\", size); textureinfo(blue, \"type\", kind);
        Ci = (size[0] + size[1], kind == \"texture\", textureinfo(blue, \"viewingmatrix\", view));",
        &|_| [24.0, 1.0, 0.0],
    );
}
