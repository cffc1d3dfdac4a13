//! Pixels in memory: a display's whole picture, or some of its rows.

use std::path::Path;

use tomales_diagnostics::Log;
use tomales_image::{Merger, PackedRows, WritePolicy};
use tomales_math::Rect;

use crate::output::Output;
use crate::{Display, Driver, Error, Exposure, FilmSpec};

/// Linear floats, as an EXR file would hold them: filtered, premultiplied, through the imager and
/// the exposure's gain, but without gamma or quantising.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The frame, whose only display is this image's.
    frame: FilmSpec,
    /// Row by row from the top, with each pixel's channels together.
    pixels: Vec<f32>,
}

/// Rows that a watched film has finished.
#[derive(Clone, Debug)]
pub struct Rows {
    /// The index of the display; the main one is 0.
    pub display: usize,
    /// False for an early pass of a progressive render, which later rows replace.
    pub is_final: bool,
    pub image: Image,
}

impl Image {
    /// A black image of one of the frame's displays, as large as the crop.
    pub fn new(frame: &FilmSpec, display: &Display) -> Self {
        let mut image = Self::empty(frame, display, frame.crop);
        image.pixels = vec![0.0; frame.crop.width() * frame.crop.height() * display.channels.len()];
        image
    }

    /// The image whose parts were written as EXR files.
    pub fn merged(frame: &FilmSpec, display: &Display, parts: &Merger) -> Result<Self, Error> {
        let (mut image, names) = (Self::empty(frame, display, parts.spec.window), &parts.spec.channels);
        let places =
            display.channels.iter().map(|channel| names.iter().position(|name| *name == channel.name));
        let places: Vec<usize> = places.collect::<Option<_>>().ok_or(Error::OtherChannels)?;
        parts.rows(|_, row| {
            let pixels = row.chunks_exact(names.len());
            image.pixels.extend(pixels.flat_map(|pixel| places.iter().map(|&place| pixel[place])));
            Ok(())
        })?;
        Ok(image)
    }

    /// An image that [`Self::push_row`] is to fill.
    pub(crate) fn empty(frame: &FilmSpec, display: &Display, window: Rect) -> Self {
        let display = Display { exposure: Exposure { gain: 1.0, ..display.exposure }, ..display.clone() };
        Self { frame: FilmSpec { crop: window, displays: vec![display], ..*frame }, pixels: Vec::new() }
    }

    /// `planes` has one row for each channel.
    pub(crate) fn push_row<'a>(&mut self, planes: impl Iterator<Item = &'a [f32]>, gain: f32) {
        let (start, channels) = (self.pixels.len(), &self.frame.displays[0].channels);
        self.pixels.resize(start + self.frame.crop.width() * channels.len(), 0.0);
        for (index, plane) in planes.enumerate() {
            let gain = if channels[index].source.is_color() { gain } else { 1.0 };
            for (pixel, value) in self.pixels[start..].chunks_exact_mut(channels.len()).zip(plane) {
                pixel[index] = value * gain;
            }
        }
    }

    /// The name, channels, gamma and quantiser that the scene asked for.
    pub fn display(&self) -> &Display {
        &self.frame.displays[0]
    }

    /// The size of the whole frame.
    pub fn resolution(&self) -> [u32; 2] {
        self.frame.resolution
    }

    /// The pixels of the frame that this image holds.
    pub fn window(&self) -> Rect {
        self.frame.crop
    }

    pub fn channel_count(&self) -> usize {
        self.display().channels.len()
    }

    /// Row by row from the top, with each pixel's channels together.
    pub fn pixels(&self) -> &[f32] {
        &self.pixels
    }

    /// The channels of one pixel, counted from the top left of the whole frame.
    pub fn pixel(&self, x: i32, y: i32) -> Option<&[f32]> {
        let is_inside = self.window().columns().contains(&x) && self.window().rows().contains(&y);
        is_inside.then(|| &self.pixels[self.offset(x, y)..][..self.channel_count()])
    }

    /// Copies in the pixels that both hold. `other` must be of the same display.
    pub fn paste(&mut self, other: &Self) {
        let shared = self.window().intersection(&other.window());
        let length = shared.width() * self.channel_count();
        for y in shared.rows().filter(|_| length > 0) {
            let start = self.offset(shared.left, y);
            self.pixels[start..][..length]
                .copy_from_slice(&other.pixels[other.offset(shared.left, y)..][..length]);
        }
    }

    /// Writes the image as its display would, in the format that the extension says.
    pub fn save(&self, path: &Path, log: &Log) -> Result<(), Error> {
        let mut policy = WritePolicy::default();
        policy.allow(path);
        self.write_as(
            &Display { name: path.into(), driver: Driver::File, ..self.display().clone() },
            &policy,
            log,
        )
    }

    /// Writes the display's own file.
    pub fn write(&self, policy: &WritePolicy, log: &Log) -> Result<(), Error> {
        self.write_as(self.display(), policy, log)
    }

    fn write_as(&self, display: &Display, policy: &WritePolicy, log: &Log) -> Result<(), Error> {
        let output = Output::open(display, &self.frame, policy, log)?;
        let (count, mut values) = (self.channel_count(), Vec::new());
        let rows = self.pixels.chunks_exact(self.window().width() * count);
        for (y, row) in self.window().rows().zip(rows) {
            values.clear();
            for &source in &output.channels {
                let index = display.channels.iter().position(|channel| channel.source == source);
                values.extend(row[index.unwrap_or_default()..].iter().step_by(count));
            }
            output.develop(y, &mut values);
            let mut packed = PackedRows::default();
            output.writer.pack(y, &values, &mut packed)?;
            output.writer.write(packed)?;
        }
        Ok(output.writer.finish()?)
    }

    fn offset(&self, x: i32, y: i32) -> usize {
        let window = self.window();
        ((y - window.top) as usize * window.width() + (x - window.left) as usize) * self.channel_count()
    }
}
