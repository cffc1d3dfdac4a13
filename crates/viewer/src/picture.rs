//! The pixels of the frame being shown, and how they become bytes for the screen.

use tomales_film::{Driver, FilmSpec, Source};
use tomales_math::Rect;
use tomales_render::{Image, Rows};

#[derive(Default)]
pub struct Picture {
    film: FilmSpec,
    /// By display.
    layers: Vec<Option<Layer>>,
}

struct Layer {
    image: Image,
    /// For each row of the image, the board's version when it last came; 0 if it has not.
    versions: Vec<u64>,
}

/// Some rows, as red, green, blue and alpha.
pub struct Band {
    pub window: Rect,
    pub version: u64,
    bytes: Vec<[u8; 4]>,
}

impl Picture {
    pub fn new(film: &FilmSpec) -> Self {
        let layer = |display: &tomales_film::Display| {
            (display.driver != Driver::Deep)
                .then(|| Layer { image: Image::new(film, display), versions: vec![0; film.crop.height()] })
        };
        Self { film: film.clone(), layers: film.displays.iter().map(layer).collect() }
    }

    fn layer(&self, display: usize) -> Option<&Layer> {
        self.layers.get(display)?.as_ref()
    }

    pub fn image(&self, display: usize) -> Option<&Image> {
        self.layer(display).map(|layer| &layer.image)
    }

    /// When rows last came.
    pub fn version(&self) -> u64 {
        self.layers.iter().flatten().flat_map(|layer| &layer.versions).copied().max().unwrap_or(0)
    }

    pub fn paste(&mut self, rows: &Rows, version: u64) {
        if let Some(Some(Layer { image, versions })) = self.layers.get_mut(rows.display) {
            // The renderer may have changed the display since the scene was read.
            if versions.iter().all(|&version| version == 0) {
                *image = Image::new(&self.film, rows.image.display());
            }
            image.paste(&rows.image);
            let shared = rows.image.window().intersection(&image.window());
            shared.rows().for_each(|y| versions[(y - image.window().top) as usize] = version);
        }
    }

    pub fn pixel(&self, display: usize, x: i32, y: i32) -> Option<&[f32]> {
        let Layer { image, versions } = self.layer(display)?;
        image.pixel(x, y).filter(|_| versions[(y - image.window().top) as usize] > 0)
    }

    /// One `channel` in grey, or else the first three in colour, over black. `None` if no row is newer than `since`.
    pub fn band(&self, display: usize, channel: Option<usize>, since: u64) -> Option<Band> {
        let Layer { image, versions } = self.layer(display)?;
        let (count, channels) = (image.channel_count(), &image.display().channels);
        let shown = channel.filter(|&channel| channel < count).or((count < 3).then_some(0));
        let shown = shown.map_or([0, 1, 2], |channel| [channel; 3]);
        let source = channels[shown[0]].source;
        versions.iter().find(|&&version| version > since)?;
        // The range of depths grows as rows come, and changes the grey of all.
        let since = if source == Source::Depth { 0 } else { since };
        let rows = versions.iter().position(|&version| version > since)?
            ..versions.iter().rposition(|&version| version > since)? + 1;

        let lines = || image.pixels().chunks_exact(count * image.window().width()).zip(versions);
        let tone = match source {
            Source::Depth => {
                let known = lines().filter(|(_, version)| **version > 0);
                depth_tone(known.flat_map(|(line, _)| line[shown[0]..].iter().copied().step_by(count)))
            }
            _ if source.is_color() => {
                let palette = tomales_draft::Palette::new(1.0, |value| image.display().encode(value));
                Box::new(move |value| palette.byte(value))
            }
            _ => Box::new(|value: f32| (255.0 * value + 0.5) as u8),
        };
        let mut bytes = Vec::with_capacity(rows.len() * image.window().width());
        for (line, &version) in lines().take(rows.end).skip(rows.start) {
            let alpha = if version > 0 { 255 } else { 0 };
            bytes.extend(
                line.chunks_exact(count).map(|pixel| {
                    [tone(pixel[shown[0]]), tone(pixel[shown[1]]), tone(pixel[shown[2]]), alpha]
                }),
            );
        }
        let top = image.window().top;
        let window = Rect { top: top + rows.start as i32, bottom: top + rows.end as i32, ..image.window() };
        Some(Band { window, version: self.version(), bytes })
    }
}

/// From white for the nearest to dark grey for the farthest, evenly in the logarithm. Empty pixels are black.
fn depth_tone(depths: impl Iterator<Item = f32>) -> Box<dyn Fn(f32) -> u8> {
    let is_hit = |depth: f32| depth.abs() < 1e30;
    let hits = depths.filter(|&depth| is_hit(depth));
    let (near, far) = hits.fold((f32::MAX, f32::MIN), |(near, far), depth| (near.min(depth), far.max(depth)));
    let unit = near.abs().max(1e-3 * (far - near));
    let way = move |depth: f32| ((depth - near) / unit).ln_1p();
    Box::new(move |depth| if is_hit(depth) { 255 - (215.0 * way(depth) / way(far)) as u8 } else { 0 })
}

impl Band {
    pub fn encode(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut file = Vec::new();
        let mut encoder =
            png::Encoder::new(&mut file, self.window.width() as u32, self.window.height() as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fastest);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.bytes.as_flattened())?;
        writer.finish()?;
        Ok(file)
    }
}
