//! One part of a frame, as a file holds it: its place, its channels and its stored numbers.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use exr::meta::MetaData;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;
use tomales_math::Rect;

use crate::error::Cause;
use crate::format::Signature;
use crate::picture::with_values;
use crate::read::{ImageFile, MAX_SIDE, exr_channels};
use crate::{Error, Format, PictureSpec, SampleType, tags};

pub struct Part {
    pub path: PathBuf,
    /// A PNG file does not know its frame's resolution, which is then 0 by 0.
    pub spec: PictureSpec,
    file: ImageFile,
    /// Where the pixels of a TIFF file begin. Its decoder would drop the channels after alpha.
    start: Option<u64>,
}

impl Part {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = ImageFile::open(path)?;
        let [width, height] = file.contents.levels[0].size;
        let mut spec = PictureSpec {
            format: Format::Png,
            resolution: [width, height],
            window: Rect::sized(width as i32, height as i32),
            pixel_aspect: 1.0,
            channels: Vec::new(),
            sample: SampleType::F32,
            view: None,
        };
        let mut start = None;
        let mut describe = || -> Result<(), Cause> {
            let [left, top] = match Signature::of(path)? {
                Some(Signature::Picture(Format::Png)) => png(path, &mut spec)?,
                Some(Signature::Picture(Format::Exr)) => exr(path, &mut spec)?,
                Some(Signature::Picture(Format::Tiff)) => tiff(path, &mut spec, &mut start)?,
                _ => return Err("only TIFF, EXR and PNG files keep their place in the frame".into()),
            };
            if ![left, top].iter().all(|&offset| (0..=MAX_SIDE as i32).contains(&offset)) {
                return Err("it lies outside its frame".into());
            }
            spec.window = Rect { left, top, right: left + width as i32, bottom: top + height as i32 };
            Ok(())
        };
        describe().map_err(|cause| Error::read(path, cause))?;
        spec.view = file.contents.view.map(|view| view.uncropped(spec.window, spec.resolution));
        Ok(Self { path: path.into(), spec, file, start })
    }

    /// Row by row, with each pixel's channels together.
    pub fn read(&self) -> Result<Vec<f32>, Error> {
        let length = self.spec.window.width() * self.spec.window.height() * self.spec.channels.len();
        let values: Vec<f32> = match self.start {
            None => with_values!(&self.file.read_whole()?.values, values => floats(values, length)),
            Some(start) => self.read_raw(start, length).map_err(|cause| Error::read(&self.path, cause))?,
        };
        if values.len() == length { Ok(values) } else { Err(Error::read(&self.path, "it is cut off")) }
    }

    fn read_raw(&self, start: u64, length: usize) -> Result<Vec<f32>, Cause> {
        let (mut file, mut bytes) = (File::open(&self.path)?, Vec::new());
        file.seek(SeekFrom::Start(start))?;
        file.take((length * self.spec.sample.bytes()) as u64).read_to_end(&mut bytes)?;
        Ok(match self.spec.sample {
            SampleType::U8 => floats(&bytes, length),
            SampleType::U16 => {
                bytes.as_chunks().0.iter().map(|&two| u16::from_ne_bytes(two).into()).collect()
            }
            SampleType::F32 => bytes.as_chunks().0.iter().map(|&four| f32::from_ne_bytes(four)).collect(),
        })
    }
}

fn floats<T: Copy + Into<f32>>(values: &[T], most: usize) -> Vec<f32> {
    values.iter().take(most).map(|&value| value.into()).collect()
}

fn channel_names(count: usize, alpha: Option<usize>) -> Vec<String> {
    let name = |index| match (index, count) {
        _ if alpha == Some(index) => "A".into(),
        (0, ..3) => "Y".into(),
        (..3, 3..) => ["R", "G", "B"][index].into(),
        _ => format!("channel{index}"),
    };
    (0..count).map(name).collect()
}

/// Each of these completes `spec`, and returns the place of the first pixel.
fn png(path: &Path, spec: &mut PictureSpec) -> Result<[i32; 2], Cause> {
    let mut file = BufReader::new(File::open(path)?);
    let reader = png::Decoder::new(&mut file).read_info()?;
    let ((color, depth), density) = (reader.output_color_type(), reader.info().pixel_dims);
    drop(reader);
    spec.pixel_aspect = density.map_or(1.0, |density| density.yppu as f32 / density.xppu.max(1) as f32);
    if color == png::ColorType::Indexed || (depth as u8) < 8 {
        return Err("it has a palette, or fewer than 8 bits".into());
    }
    let count = color.samples();
    spec.channels = channel_names(count, count.is_multiple_of(2).then_some(count - 1));
    spec.sample = if depth == png::BitDepth::Eight { SampleType::U8 } else { SampleType::U16 };
    spec.resolution = [0; 2];
    // The decoder does not know the `oFFs` chunk, which comes before the pixels.
    file.seek(SeekFrom::Start(8))?;
    loop {
        let mut words = [[0; 4]; 4];
        file.read_exact(words.as_flattened_mut())?;
        match words {
            [_, [b'o', b'F', b'F', b's'], left, top] => return Ok([left, top].map(i32::from_be_bytes)),
            [_, [b'I', b'D', b'A', b'T'], ..] => return Ok([0; 2]),
            [length, ..] => file.seek_relative(i64::from(u32::from_be_bytes(length)) - 4)?,
        }
    }
}

fn exr(path: &Path, spec: &mut PictureSpec) -> Result<[i32; 2], Cause> {
    let header = &MetaData::read_from_file(path, false)?.headers[0];
    let frame = header.shared_attributes.display_window;
    spec.format = Format::Exr;
    spec.resolution = [frame.size.width().try_into()?, frame.size.height().try_into()?];
    spec.pixel_aspect = header.shared_attributes.pixel_aspect;
    spec.channels = exr_channels(header);
    let corner = header.own_attributes.layer_position - frame.position;
    Ok([corner.x(), corner.y()])
}

fn tiff(path: &Path, spec: &mut PictureSpec, start: &mut Option<u64>) -> Result<[i32; 2], Cause> {
    let mut decoder = Decoder::new(BufReader::new(File::open(path)?))?;
    let is_native = decoder.byte_order() == tiff::tags::ByteOrder::native();
    let mut numbers = |tag| decoder.find_tag_unsigned_vec::<u64>(tag).ok().flatten().unwrap_or_default();
    let (offsets, lengths) = (numbers(Tag::StripOffsets), numbers(Tag::StripByteCounts));
    let ends = offsets.iter().zip(&lengths).map(|(offset, length)| offset.saturating_add(*length));
    let is_plain = numbers(Tag::Compression) == [1]
        && numbers(Tag::PlanarConfiguration) != [2]
        && ends.zip(offsets.iter().skip(1)).all(|(end, &next)| end == next);
    let bits = numbers(Tag::BitsPerSample);
    spec.sample = match (bits.first(), numbers(Tag::SampleFormat).first(), is_native && is_plain) {
        (Some(8), Some(1) | None, true) if !offsets.is_empty() => SampleType::U8,
        (Some(16), Some(1) | None, true) if !offsets.is_empty() => SampleType::U16,
        (Some(32), Some(3), true) if !offsets.is_empty() => SampleType::F32,
        _ => return Err("it is not an uncompressed TIFF picture, as Tomales writes them".into()),
    };
    let count = numbers(Tag::SamplesPerPixel).first().map_or(1, |&count| count as u16 as usize);
    let extra = numbers(Tag::ExtraSamples);
    let alpha = extra.iter().position(|&meaning| meaning == u64::from(tags::PREMULTIPLIED_ALPHA));
    spec.channels = channel_names(count, alpha.map(|index| count.saturating_sub(extra.len()) + index));
    if let (&[width], &[height]) = (&numbers(tags::FULL_WIDTH)[..], &numbers(tags::FULL_HEIGHT)[..]) {
        spec.resolution = [width.try_into()?, height.try_into()?];
    }
    let mut ratio = |tag| match decoder.find_tag(tag) {
        Ok(Some(Value::Rational(above, below))) => Some(f64::from(above) / f64::from(below)),
        _ => None,
    };
    let [across, down] = [Tag::XResolution, Tag::YResolution].map(|tag| ratio(tag).unwrap_or(1.0));
    let [left, top] = [tags::X_POSITION, tags::Y_POSITION].map(|tag| ratio(tag).unwrap_or(0.0));
    (spec.format, spec.pixel_aspect, *start) = (Format::Tiff, (down / across) as f32, Some(offsets[0]));
    Ok([left * across, top * down].map(|pixels| pixels.round() as i32))
}
