//! Parsers for the values of options.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use tomales_render::{Accelerator, Explanation, FilmSpec, Format, Hider, Switching};
use tomales_scene::{LEAST_SHADING_RATE, PointStyle};

const MAX_THREADS: usize = 1024;

fn list<T: FromStr, const N: usize>(text: &str, separator: char) -> Option<[T; N]> {
    text.split(separator).map(|part| part.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}

pub fn output(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    Format::of_extension(&path)
        .map(|_| path)
        .ok_or("the name must end in .tif, .png, .exr, .jpg or .bmp".into())
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let size: [u32; 2] =
        list(&text.to_lowercase(), 'x').ok_or("expected a width and a height, such as 1280x720")?;
    let limit = FilmSpec::MAX_RESOLUTION;
    let is_valid = size.iter().all(|side| (1..=limit).contains(side));
    is_valid.then_some(size).ok_or(format!("the image size limit is 1 to {limit} pixels a side"))
}

pub fn crop(text: &str) -> Result<[f32; 4], String> {
    let is_valid = |window: &[f32; 4]| {
        window.chunks(2).all(|ends| 0.0 <= ends[0] && ends[0] < ends[1] && ends[1] <= 1.0)
    };
    let expected = "expected left, right, top and bottom as shares of the frame, such as 0,0.5,0.25,0.75";
    list(text, ',').filter(is_valid).ok_or(expected.into())
}

pub fn frames(text: &str) -> Result<RangeInclusive<i32>, String> {
    let ends = list(text, '-').or_else(|| text.parse().ok().map(|frame| [frame; 2]));
    let range = ends.map(|[first, last]| first..=last).filter(|range| !range.is_empty());
    range.ok_or("expected a frame or a range, such as 7 or 1-24".into())
}

/// Samples across and down a pixel: exactly the total if that makes a fair lattice, or else a few more.
pub fn samples(text: &str) -> Result<[u32; 2], String> {
    let limit = FilmSpec::MAX_SAMPLES;
    let total = text.parse::<u32>().ok().filter(|total| (1..=limit * limit).contains(total));
    let total = total.ok_or(format!("the pixel samples limit is 1 to {} in total", limit * limit))?;
    let lattices = (1..=total.isqrt() + 1).map(|down| [total.div_ceil(down), down]);
    let fair = lattices.filter(|&[across, down]| across <= limit.min(3 * down) && down <= across);
    Ok(fair.min_by_key(|&[across, down]| (across * down, across)).unwrap_or([limit; 2]))
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    Duration::try_from_secs_f32(positive(text)?).map_err(|cause| cause.to_string())
}

fn number(text: &str, range: RangeInclusive<f32>) -> Result<f32, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

pub fn positive(text: &str) -> Result<f32, String> {
    let number = text.parse().ok().filter(|number: &f32| number.is_finite() && *number > 0.0);
    number.ok_or("expected a number above 0".into())
}

pub fn shading_rate(text: &str) -> Result<f32, String> {
    number(text, LEAST_SHADING_RATE..=f32::MAX)
        .map_err(|_| format!("the shading rate limit is {LEAST_SHADING_RATE} or more"))
}

pub fn share(text: &str) -> Result<f32, String> {
    number(text, 0.0..=1.0)
}

pub fn occlusion_threshold(text: &str) -> Result<f32, String> {
    number(text, 0.5..=1.0)
}

pub fn threads(text: &str) -> Result<NonZeroUsize, String> {
    let count = text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= MAX_THREADS);
    count.ok_or(format!("the thread limit is 1 to {MAX_THREADS}"))
}

/// A number of bytes, with a unit that is a power of 1024; megabytes if there is none.
pub fn memory(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit.to_lowercase().as_str() {
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" | "" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        "t" | "tb" | "tib" => Some(40),
        _ => None,
    };
    let bytes = shift
        .zip(positive(number.trim()).ok())
        .map(|(shift, number)| (f64::from(number) * 2_f64.powi(shift)) as usize);
    bytes.ok_or("expected a size, such as 256M or 1.5G".into())
}

pub fn folder(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder".into())
}

fn one_of(names: &[&str]) -> String {
    format!("expected one of {}", names.join(", "))
}

fn named<T: Copy, const N: usize>(text: &str, table: [(&str, T); N]) -> Result<T, String> {
    let found = table.iter().find(|entry| entry.0 == text).map(|entry| entry.1);
    found.ok_or_else(|| one_of(&table.map(|entry| entry.0)))
}

pub fn point_style(text: &str) -> Result<PointStyle, String> {
    named(text, PointStyle::NAMED)
}

pub fn switching(text: &str) -> Result<Switching, String> {
    named(text, Switching::NAMES)
}

pub fn hider(text: &str) -> Result<Hider, String> {
    Hider::named(text).ok_or_else(|| one_of(&Hider::NAMES))
}

pub fn explanation(text: &str) -> Result<Explanation, String> {
    Explanation::named(text).ok_or_else(|| one_of(&Explanation::NAMES))
}

pub fn accelerator(text: &str) -> Result<Accelerator, String> {
    Accelerator::named(text).ok_or_else(|| one_of(&Accelerator::NAMES))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_of_samples_becomes_a_lattice() {
        for (total, lattice) in
            [("1", [1, 1]), ("8", [4, 2]), ("7", [4, 2]), ("16", [4, 4]), ("4096", [64, 64])]
        {
            assert_eq!(samples(total), Ok(lattice));
        }
    }

    #[test]
    fn sizes_take_units() {
        assert_eq!([memory("256"), memory("256MB"), memory("0.25G")], [const { Ok(256 << 20) }; 3]);
        assert!(memory("lots").is_err() && memory("-1G").is_err());
    }
}
