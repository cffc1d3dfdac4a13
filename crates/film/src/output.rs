//! One display: filtered pixels are exposed, quantised and handed to its file.

use tomales_diagnostics::{Diagnostic, Log};
use tomales_image::{Error, Format, PictureSpec, PictureWriter, SampleType, WritePolicy};
use tomales_math::hash;

use crate::{Channel, Display, Driver, Exposure, FilmSpec, Quantize, Source};

pub struct Output {
    pub writer: PictureWriter,
    pub channels: Vec<Source>,
    /// The channel that colours are divided by, if the format wants straight alpha.
    divisor: Option<usize>,
    exposure: Exposure,
    srgb: bool,
    quantize: Quantize,
    left: i32,
    seed: u32,
}

impl Output {
    /// Opens the display's file, adapting the request to what the format can hold.
    pub fn open(display: &Display, spec: &FilmSpec, policy: &WritePolicy, log: &Log) -> Result<Self, Error> {
        let format = display.format();
        let channels = storable_channels(display, format, log);
        let sources: Vec<Source> = channels.iter().map(|channel| channel.source).collect();
        let has_depth = sources.contains(&Source::Depth);
        // Depths would not survive the colours' quantiser.
        let wants_floats = display.driver == Driver::Depth || (has_depth && sources.len() > 1);
        let (quantize, sample) =
            storable_numbers(if wants_floats { Quantize::FLOAT } else { display.quantize }, format);
        let picture = PictureSpec {
            format,
            resolution: spec.resolution,
            window: spec.crop,
            pixel_aspect: spec.pixel_aspect,
            channels: channels.into_iter().map(|channel| channel.name).collect(),
            sample,
            view: has_depth.then_some(spec.view),
        };
        let straight_alpha = matches!(format, Format::Png | Format::Bmp);
        let gamma = if format == Format::Exr { 1.0 } else { display.exposure.gamma };
        Ok(Self {
            writer: PictureWriter::create(&display.name, picture, policy)?,
            divisor: sources.iter().position(|&source| straight_alpha && source == Source::Alpha),
            channels: sources,
            exposure: Exposure { gamma, ..display.exposure },
            srgb: display.srgb && gamma == 1.0 && sample != SampleType::F32,
            quantize,
            left: spec.crop.left,
            seed: spec.seed,
        })
    }

    /// Turns row `y`, given one channel after another, into the numbers that the file stores.
    #[inline(always)]
    pub fn develop(&self, y: i32, values: &mut [f32]) {
        let width = values.len() / self.channels.len();
        for (channel, _) in self.channels.iter().enumerate().filter(|(_, source)| source.is_color()) {
            let plane = |channel: usize| channel * width..(channel + 1) * width;
            if let Some(Ok([colors, alphas])) =
                self.divisor.map(|alpha| values.get_disjoint_mut([plane(channel), plane(alpha)]))
            {
                for (color, &mut alpha) in colors.iter_mut().zip(alphas) {
                    *color /= if alpha > 0.0 { alpha } else { 1.0 };
                }
            }
            expose(self.exposure, &mut values[plane(channel)]);
            if self.srgb {
                values[plane(channel)].iter_mut().for_each(|color| *color = srgb(*color));
            }
        }
        if self.quantize.one != 0.0 {
            let first_pixel = hash::combine(self.seed, y as u32).wrapping_add(self.left as u32);
            for plane in values.chunks_exact_mut(width) {
                quantize(self.quantize, first_pixel, plane);
            }
        }
    }
}

impl Display {
    pub fn format(&self) -> Format {
        match self.driver {
            Driver::Format(format) => format,
            Driver::Framebuffer => Format::Png,
            Driver::Depth => Format::Tiff,
            _ => Format::of_extension(&self.name).unwrap_or(Format::Tiff),
        }
    }

    /// A display that stores the same numbers, in a format that loses none and keeps the place of a crop.
    pub fn lossless(&self, log: &Log) -> Self {
        let format = self.format();
        if !matches!(format, Format::Jpeg | Format::Bmp) {
            return Self { driver: Driver::Format(format), ..self.clone() };
        }
        let (channels, quantize) =
            (storable_channels(self, format, log), storable_numbers(self.quantize, format).0);
        Self { driver: Driver::Format(Format::Png), channels, quantize, ..self.clone() }
    }

    /// What an 8-bit file holds for a linear value after the gain, from 0 to 1.
    pub fn encode(&self, linear: f32) -> f32 {
        let gamma = self.exposure.gamma;
        if self.srgb && gamma == 1.0 { srgb(linear) } else { linear.powf(gamma.recip()) }
    }
}

#[inline(always)]
fn expose(Exposure { gain, gamma }: Exposure, colors: &mut [f32]) {
    if gamma != 1.0 {
        colors.iter_mut().for_each(|color| *color = (*color * gain).max(0.0).powf(gamma.recip()));
    } else if gain != 1.0 {
        colors.iter_mut().for_each(|color| *color *= gain);
    }
}

#[inline(always)]
fn srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// All channels of a pixel get the same dither, so grey stays grey and colour does not pass alpha.
#[inline(always)]
fn quantize(Quantize { zero, one, min, max, dither }: Quantize, first_pixel: u32, values: &mut [f32]) {
    for (x, value) in values.iter_mut().enumerate() {
        // Strictly between -1 and 1, so that a dither of 0.5 leaves whole numbers alone.
        let random = ((hash::mix(first_pixel.wrapping_add(x as u32)) >> 25) as i32 as f32 - 63.5) / 64.0;
        *value = (zero + (one - zero) * *value + (dither * random + 0.5)).floor().max(min).min(max);
    }
}

fn storable_channels(display: &Display, format: Format, log: &Log) -> Vec<Channel> {
    if display.driver == Driver::Depth {
        return vec![Channel { name: "Z".into(), source: Source::Depth }];
    }
    let mut channels = display.channels.clone();
    let mut leave_out = |source: Source| {
        let is_mixed = channels.iter().any(|channel| channel.source != source);
        is_mixed && channels.extract_if(.., |channel| channel.source == source).count() > 0
    };
    if !matches!(format, Format::Tiff | Format::Exr) && leave_out(Source::Depth) {
        let message = format!("`{}` is written without its depth channel", display.name.display());
        log.report(Diagnostic::warning(message).with_note("TIFF and EXR files can hold depth beside colour"));
    }
    if format == Format::Jpeg {
        leave_out(Source::Alpha);
    }
    channels
}

fn storable_numbers(asked: Quantize, format: Format) -> (Quantize, SampleType) {
    let fits = |largest: f32| {
        asked.one != 0.0 && [asked.min, asked.max].iter().all(|end| (0.0..=largest).contains(end))
    };
    match format {
        Format::Exr => (Quantize::FLOAT, SampleType::F32),
        _ if fits(255.0) => (asked, SampleType::U8),
        Format::Tiff | Format::Png if fits(65535.0) => (asked, SampleType::U16),
        Format::Tiff => (asked, SampleType::F32),
        Format::Png => (Quantize { one: 65535.0, max: 65535.0, ..Quantize::FLOAT }, SampleType::U16),
        Format::Jpeg | Format::Bmp => (Quantize::default(), SampleType::U8),
    }
}
