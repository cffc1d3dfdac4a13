//! Displays, their channels, and maps.

use tomales_film::{Driver, Kernel, Quantize, Source};

use crate::Loaded;

#[test]
fn each_display_has_its_own_channels_and_processing() {
    let film = Loaded::text(
        r#"Display "old.tif" "file" "rgb" Display "a.tif" "file" "rgba" Quantize "rgba" 65535 0 65535 0
        DisplayChannel "varying color shine" "quantize" [0 0 0 0]
        Display "+n.tif" "tiff" "N" "filter" "box" "filterwidth" [1 1] "exposure" [2 1]
        Display "+all.exr" "openexr" "Ci,a,shine,N,float wet"
        WorldBegin BALL Display "+z.tif" "file" "z" PixelFilter "sinc" 4 4 WorldEnd"#,
    )
    .clean()
    .film;
    let [main, normal, layers, depth] = &film.displays[..] else { panic!("{:?}", film.displays) };
    assert_eq!(film.extra_floats, 7);
    assert_eq!((main.quantize.one, main.filter.kernel), (65535.0, Kernel::Sinc));
    assert_eq!((normal.filter.kernel, normal.exposure.gain), (Kernel::Box, 2.0));
    let names: Vec<&str> = layers.channels.iter().map(|channel| &*channel.name).collect();
    assert_eq!(names, ["R", "G", "B", "A", "shine.R", "shine.G", "shine.B", "N.X", "N.Y", "N.Z", "wet"]);
    assert_eq!([4, 7, 10].map(|index| layers.channels[index].source), [3, 0, 6].map(Source::Extra));
    assert_eq!((layers.quantize.one, depth.quantize), (0.0, Quantize::FLOAT));
}

#[test]
fn a_scene_without_a_display_has_a_framebuffer() {
    let film = Loaded::text("Exposure 1 2.2 WorldBegin WorldEnd").clean().film;
    assert_eq!((film.displays[0].driver, film.displays[0].exposure.gamma), (Driver::Framebuffer, 2.2));
}

#[test]
fn maps_are_made_in_their_turn() {
    let loaded = Loaded::text(
        r#"MakeTexture "a.tif" "a.tex" "clamp" "periodic" "box" 1 1 WorldBegin WorldEnd MakeShadow "a.z" "a.shd""#,
    );
    let made: Vec<_> =
        loaded.maps.iter().map(|(frames, map)| (*frames, map.output.to_str().unwrap())).collect();
    assert_eq!(made, [(0, "a.tex"), (1, "a.shd")]);
}
