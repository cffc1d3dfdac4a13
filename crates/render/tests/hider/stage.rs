//! Renders RIB text to floats.

use std::fs;
use std::num::NonZeroUsize;

use tiff::decoder::{Decoder, DecodingResult};
use tomales_render::{Input, Log, Renderer, Settings};

const SHADERS: &[(&str, &str)] = &[
    (
        "bumps",
        "displacement bumps(float height = 0.1, frequency = 5) {
            P += height * float noise(transform(\"object\", P) * frequency) * normalize(N);
            N = calculatenormal(P);
        }",
    ),
    (
        // Its height depends on the size of a micropolygon, as that of a filtered texture does.
        "filtered",
        "displacement filtered(float height = 0.1) {
            float fade = 1 / (1 + 20 * sqrt(area(P)));
            P += height * fade * float noise(transform(\"object\", P) * 5) * normalize(N);
        }",
    ),
    ("steep", "displacement steep() { P += vector \"camera\" (Dv(0.5 * v), 0, 0); }"),
    ("places", "surface places() { Oi = Os; Ci = Os * color(u, v, abs(normalize(N)[2])); }"),
    ("range", "surface range() { point hit; normal side; Ci = rayhittest(P, vector(0, 0, 3), hit, side); }"),
    ("shift", "displacement shift(float x = 0) { P += vector \"camera\" (x, 0, 0); }"),
    (
        "facing",
        "surface facing() { Oi = 1; Ci = normalize(Ng) . normalize(I) < 0 ? color(0, 1, 0) : color(1, 0, 0); }",
    ),
    ("ao", "surface ao(string only = \"\") { Ci = occlusion(P, -I, 256, \"subset\", only); }"),
    ("bounce", "surface bounce() { Ci = indirectdiffuse(P, -I, 256); }"),
    (
        "feeler",
        "surface feeler() {
            float heat = 0; point hit;
            gather(\"illuminance\", P, I, 0, 1, \"primitive:heat\", heat, \"surface:P\", hit) Ci = (heat, hit[2], 1);
        }",
    ),
    ("absorb", "volume absorb() { Ci *= exp(-length(I)); }"),
    ("slopes", "surface slopes() { Oi = 1; Ci = color(Du(u * u) - 2 * u, Dv(v), distance(Du(P), dPdu)); }"),
];

pub const HIDERS: [&str; 2] = ["Hider \"hidden\"", "Hider \"raytrace\""];

/// Each pixel is exactly one sample.
pub const ONE_SAMPLE: &str = "PixelSamples 1 1 PixelFilter \"box\" 1 1";

pub struct Picture {
    pub width: usize,
    pub pixels: Vec<[f32; 4]>,
    pub log: Log,
    pub notes: Vec<String>,
    counters: Vec<(&'static str, u64)>,
}

pub fn render(options: &str, world: &str) -> Picture {
    let picture =
        render_with(Settings { threads: NonZeroUsize::new(2), ..Settings::default() }, options, world);
    assert!(!picture.log.has_errors(), "{:#?}\nin {options}\n{world}", picture.log);
    picture
}

pub fn render_with(settings: Settings, options: &str, world: &str) -> Picture {
    render_channels("rgba", settings, options, world)
}

/// Only with four `channels` is an element of `pixels` a pixel.
pub fn render_channels(channels: &str, settings: Settings, options: &str, world: &str) -> Picture {
    let folder = tempfile::tempdir().unwrap();
    for (name, source) in SHADERS {
        fs::write(folder.path().join(name).with_extension("sl"), source).unwrap();
    }
    let (scene, image) = (folder.path().join("scene.rib"), folder.path().join("image.tif"));
    let head = format!("Display {image:?} \"file\" {channels:?} Quantize \"rgba\" 0 0 0 0");
    fs::write(&scene, format!("{head}\n{options}\nWorldBegin Surface \"constant\"\n{world}\nWorldEnd\n"))
        .unwrap();
    let log = Log::default();
    let mut report = Renderer::new(settings, log.clone()).unwrap().render(&Input::File(scene), &());
    let frame = report.frames.pop().unwrap_or_else(|| panic!("{log:#?}"));
    let mut decoder = Decoder::new(fs::File::open(image).unwrap()).unwrap();
    let width = decoder.dimensions().unwrap().0 as usize;
    let Ok(DecodingResult::F32(floats)) = decoder.read_image() else {
        panic!("the image does not hold floats")
    };
    Picture {
        width,
        pixels: floats.as_chunks().0.to_vec(),
        log,
        notes: frame.notes,
        counters: frame.counters,
    }
}

impl Picture {
    pub fn at(&self, x: usize, y: usize) -> [f32; 4] {
        self.pixels[y * self.width + x]
    }

    pub fn middle(&self) -> [f32; 4] {
        self.at(self.width / 2, self.pixels.len() / self.width / 2)
    }

    pub fn counter(&self, name: &str) -> u64 {
        self.counters.iter().find(|counter| counter.0 == name).unwrap().1
    }

    /// In pixels.
    pub fn area(&self) -> f32 {
        self.pixels.iter().map(|pixel| pixel[3]).sum()
    }

    /// How far the middle of the covered area is to the right of the image's, in pixels.
    pub fn offset(&self) -> f32 {
        let x = |index: usize| (index % self.width) as f32 + 0.5 - 0.5 * self.width as f32;
        self.pixels.iter().enumerate().map(|(index, pixel)| x(index) * pixel[3]).sum::<f32>() / self.area()
    }

    /// The surfaces of opacity one half that each single sample went through.
    pub fn crossings(&self) -> impl Iterator<Item = u32> {
        self.pixels.iter().map(|pixel| -(1.0 - pixel[3]).log2().round() as u32)
    }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32, what: &str) {
    assert!((found - expected).abs() <= tolerance, "{what}: found {found}, expected {expected}");
}

pub fn array<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" "))
}

/// The corners and faces of the cube from -1 to 1.
pub const CUBE_POINTS: &str = "\"P\" [-1 -1 -1  1 -1 -1  -1 1 -1  1 1 -1  -1 -1 1  1 -1 1  -1 1 1  1 1 1]";
pub const CUBE_FACES: &str = "[4 4 4 4 4 4] [0 2 3 1  4 5 7 6  0 1 5 4  2 6 7 3  0 4 6 2  1 3 7 5]";
