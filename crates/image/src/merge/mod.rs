//! Joins the parts of a frame. Crops keep their stored numbers, and floats that overlap are averaged.

mod part;

use std::path::{Path, PathBuf};

use tomales_math::Rect;

use self::part::Part;
use crate::{Error, Format, PackedRows, PictureSpec, PictureWriter, SampleType, WritePolicy};

pub struct Merger {
    parts: Vec<Part>,
    /// Its window is the bound of all parts.
    pub spec: PictureSpec,
}

impl Merger {
    pub fn open(first: &Path, others: &[PathBuf]) -> Result<Self, Error> {
        let mut parts = vec![Part::open(first)?];
        let mut spec = parts[0].spec.clone();
        for path in others {
            let part = Part::open(path)?;
            let kind =
                |spec: &PictureSpec| (spec.format, spec.resolution, spec.sample, spec.channels.clone());
            if kind(&part.spec) != kind(&spec) {
                let cause =
                    format!("its format, frame size or channels are not those of `{}`", first.display());
                return Err(Error::read(path, cause));
            }
            let (all, one) = (spec.window, part.spec.window);
            spec.window = Rect {
                left: all.left.min(one.left),
                top: all.top.min(one.top),
                right: all.right.max(one.right),
                bottom: all.bottom.max(one.bottom),
            };
            parts.push(part);
        }
        let [width, height] = spec.resolution;
        spec.resolution = [width.max(spec.window.right as u32), height.max(spec.window.bottom as u32)];
        Ok(Self { parts, spec })
    }

    /// Hands `take` each row from the top, with each pixel's channels together. Only the rows between
    /// two edges of parts are in memory at a time.
    pub fn rows(&self, mut take: impl FnMut(i32, &[f32]) -> Result<(), Error>) -> Result<(), Error> {
        let windows = self.parts.iter().map(|part| part.spec.window);
        let mut edges: Vec<i32> = windows.flat_map(|window| [window.top, window.bottom]).collect();
        edges.sort_unstable();
        edges.dedup();
        for ends in edges.windows(2) {
            let band = Rect { top: ends[0], bottom: ends[1], ..self.spec.window };
            let values = self.band(band)?;
            let mut rows = band.rows().zip(values.chunks_exact(band.width() * self.spec.channels.len()));
            rows.try_for_each(|(y, row)| take(y, row))?;
        }
        Ok(())
    }

    fn band(&self, band: Rect) -> Result<Vec<f32>, Error> {
        let parts = || self.parts.iter().filter(|part| !part.spec.window.intersection(&band).is_empty());
        let columns = |window: Rect| (window.left - band.left) as usize..(window.right - band.left) as usize;
        let mut counts = vec![0_u32; band.width()];
        parts().flat_map(|part| columns(part.spec.window)).for_each(|x| counts[x] += 1);
        if let Some(x) = counts.iter().position(|&count| count == 0) {
            return Err(Error::Gap(band.left + x as i32, band.top));
        }
        counts.fill(0);
        let (names, mut values) = (&self.spec.channels, Vec::new());
        for part in parts() {
            let (window, given) = (part.spec.window, part.read()?);
            values.resize(band.width() * band.height() * names.len(), 0.0_f32);
            let counts = &mut counts[columns(window)];
            counts.iter_mut().for_each(|count| *count += 1);
            let rows =
                given.chunks_exact(window.width() * names.len()).skip((band.top - window.top) as usize);
            for (row, given) in values.chunks_exact_mut(band.width() * names.len()).zip(rows) {
                let pixels = row.chunks_exact_mut(names.len()).skip(columns(window).start);
                for ((pixel, given), &count) in pixels.zip(given.chunks_exact(names.len())).zip(&*counts) {
                    if count == 1 {
                        pixel.copy_from_slice(given);
                    } else if self.spec.sample == SampleType::F32 {
                        average(pixel, given, names, count);
                    } else if pixel != given {
                        let cause =
                            "it differs from another part where they overlap, and only floats are averaged";
                        return Err(Error::read(&part.path, cause));
                    }
                }
            }
        }
        Ok(values)
    }

    /// Writes the frame. In the parts' own format, every number stays as it is.
    pub fn write(&self, path: &Path, format: Format, policy: &WritePolicy) -> Result<(), Error> {
        let (given, mut spec) = (&self.spec, PictureSpec { format, ..self.spec.clone() });
        let needs = match (format, spec.sample) {
            (Format::Exr, SampleType::U8 | SampleType::U16) => Some("floats"),
            (Format::Png, SampleType::F32) => Some("8 or 16 bits"),
            (Format::Jpeg | Format::Bmp, SampleType::U16 | SampleType::F32) => Some("8 bits"),
            _ => None,
        };
        if let Some(needs) = needs {
            return Err(Error::write(
                path,
                format!("this format needs parts of {needs}; give it the parts' own"),
            ));
        }
        let (count, alpha) = (given.channels.len(), given.channels.iter().position(|name| name == "A"));
        let is_straight = |format| matches!(format, Format::Png | Format::Bmp);
        let one = if spec.sample == SampleType::U8 { 255.0 } else { 65535.0 };
        let convert = |value: f32, alpha: f32| match (is_straight(given.format), is_straight(format)) {
            (true, false) => (value * alpha / one).round(),
            (false, true) if alpha > 0.0 => (value * one / alpha).round().min(one),
            _ => value,
        };
        let kept: Vec<usize> =
            (0..count).filter(|&index| format != Format::Jpeg || Some(index) != alpha).collect();
        spec.channels = kept.iter().map(|&index| given.channels[index].clone()).collect();
        let (writer, mut planes) = (PictureWriter::create(path, spec, policy)?, Vec::new());
        self.rows(|y, row| {
            planes.clear();
            for &index in &kept {
                planes.extend(row.chunks_exact(count).map(|pixel| match alpha {
                    Some(alpha) if alpha != index => convert(pixel[index], pixel[alpha]),
                    _ => pixel[index],
                }));
            }
            let mut packed = PackedRows::default();
            writer.pack(y, &planes, &mut packed)?;
            writer.write(packed)
        })?;
        writer.finish()
    }
}

/// Adds the `count`th pixel to a running mean. Of depths, the nearest is kept.
fn average(means: &mut [f32], given: &[f32], names: &[String], count: u32) {
    for ((mean, &value), name) in means.iter_mut().zip(given).zip(names) {
        if name == "Z" {
            *mean = mean.min(value);
        } else if *mean != value {
            *mean += (value - *mean) / count as f32;
        }
    }
}
