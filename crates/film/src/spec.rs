//! What a scene asks of the film: its size, and the files to be made from its samples.

use std::path::PathBuf;

use tomales_image::{Filter, Format, View};
use tomales_math::Rect;

#[derive(Clone, Debug, PartialEq)]
pub struct FilmSpec {
    /// The size of the whole frame in pixels.
    pub resolution: [u32; 2],
    pub pixel_aspect: f32,
    /// The pixels to make; see [`FilmSpec::crop_pixels`].
    pub crop: Rect,
    /// Samples across and down each pixel.
    pub samples: [u32; 2],
    pub depth_filter: DepthFilter,
    /// How many floats of extra output variables each sample carries.
    pub extra_floats: usize,
    /// The first is the main display.
    pub displays: Vec<Display>,
    /// Stored with depths, which makes them usable as a shadow map.
    pub view: View,
    /// Varies the dither.
    pub seed: u32,
}

impl Default for FilmSpec {
    fn default() -> Self {
        Self {
            resolution: [640, 480],
            pixel_aspect: 1.0,
            crop: Rect::sized(640, 480),
            samples: [2, 2],
            depth_filter: DepthFilter::Min,
            extra_floats: 0,
            displays: Vec::new(),
            view: View::default(),
            seed: 0,
        }
    }
}

impl FilmSpec {
    /// The most pixels along either side of a frame.
    pub const MAX_RESOLUTION: u32 = 65_536;
    /// The most samples along either side of a pixel.
    pub const MAX_SAMPLES: u32 = 64;

    /// The pixels of `CropWindow xmin xmax ymin ymax`. Windows that abut give pixels that abut.
    pub fn crop_pixels(resolution: [u32; 2], [left, right, top, bottom]: [f32; 4]) -> Rect {
        let edge = |size: u32, share: f32| (size as f32 * share.clamp(0.0, 1.0)).ceil() as i32;
        let [width, height] = resolution;
        Rect {
            left: edge(width, left),
            top: edge(height, top),
            right: edge(width, right),
            bottom: edge(height, bottom),
        }
    }
}

/// How the depths of a pixel's samples become one. Samples that hit nothing count only for `Max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DepthFilter {
    #[default]
    Min,
    Max,
    Average,
    /// The least, over the samples, of the depth halfway between the first two surfaces.
    Midpoint,
}

impl DepthFilter {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "min" => Some(Self::Min),
            "max" => Some(Self::Max),
            "average" => Some(Self::Average),
            "midpoint" => Some(Self::Midpoint),
            _ => None,
        }
    }
}

/// One output file.
#[derive(Clone, Debug, PartialEq)]
pub struct Display {
    /// Without any leading `+`. May be empty for a framebuffer.
    pub name: PathBuf,
    pub driver: Driver,
    pub channels: Vec<Channel>,
    pub filter: Filter,
    /// Applies to red, green and blue.
    pub exposure: Exposure,
    /// Whether a file of whole numbers gets the sRGB curve, unless the exposure has a gamma of its own.
    pub srgb: bool,
    /// Applies to all channels; for a display of depth alone, this is the `"z"` quantiser.
    pub quantize: Quantize,
}

impl Default for Display {
    /// What a scene without a `Display` request gets.
    fn default() -> Self {
        Self {
            name: PathBuf::new(),
            driver: Driver::Framebuffer,
            channels: Channel::of_mode("rgba").unwrap_or_default(),
            filter: Filter::default(),
            exposure: Exposure::default(),
            srgb: false,
            quantize: Quantize::default(),
        }
    }
}

/// The type of a `Display` request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// The format that the name's extension says, or else TIFF.
    File,
    Format(Format),
    /// A PNG file named after the display or the scene.
    Framebuffer,
    /// Depths with the camera's matrices: a `zfile` or `shadow` display.
    Depth,
    /// Opacity as a function of depth: a deep shadow map.
    Deep,
    Null,
}

impl Driver {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "file" => Some(Self::File),
            "framebuffer" | "zframebuffer" | "it" => Some(Self::Framebuffer),
            "zfile" | "shadow" => Some(Self::Depth),
            "deepshad" | "dsm" => Some(Self::Deep),
            "null" => Some(Self::Null),
            _ => Format::named(name).map(Self::Format),
        }
    }

    /// Such a display ignores its mode.
    pub fn makes_shadows(self) -> bool {
        matches!(self, Self::Depth | Self::Deep)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Channel {
    /// As an EXR file calls it: `R`, `G`, `B`, `A`, `Z`, or `layer.X` for a variable.
    pub name: String,
    pub source: Source,
}

impl Channel {
    /// The channels of a mode that is made of the letters `r`, `g`, `b`, `a` and `z`.
    pub fn of_mode(mode: &str) -> Option<Vec<Self>> {
        let channel = |letter: char| {
            let source = *Source::STANDARD.get("rgbaz".find(letter)?)?;
            Some(Self { name: letter.to_ascii_uppercase().into(), source })
        };
        mode.chars().map(channel).collect::<Option<Vec<_>>>().filter(|channels| !channels.is_empty())
    }

    /// The channels of an output variable whose `floats` floats begin at extra float `first`.
    pub fn of_variable(name: &str, first: usize, floats: usize, is_color: bool) -> Vec<Self> {
        let part = |index: usize| match floats {
            1 => name.to_owned(),
            3 => format!("{name}.{}", if is_color { ["R", "G", "B"] } else { ["X", "Y", "Z"] }[index]),
            _ => format!("{name}.{index}"),
        };
        (0..floats).map(|index| Self { name: part(index), source: Source::Extra(first + index) }).collect()
    }
}

/// One float of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Red,
    Green,
    Blue,
    Alpha,
    Depth,
    Extra(usize),
}

impl Source {
    pub const STANDARD: [Self; 5] = [Self::Red, Self::Green, Self::Blue, Self::Alpha, Self::Depth];

    /// The index of this float among a tile's planes.
    pub fn plane(self) -> usize {
        match self {
            Self::Red => 0,
            Self::Green => 1,
            Self::Blue => 2,
            Self::Alpha => 3,
            Self::Depth => 4,
            Self::Extra(index) => Self::STANDARD.len() + index,
        }
    }

    pub fn is_color(self) -> bool {
        matches!(self, Self::Red | Self::Green | Self::Blue)
    }
}

/// Colours become `(color * gain) ^ (1 / gamma)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    pub gain: f32,
    pub gamma: f32,
}

impl Default for Exposure {
    fn default() -> Self {
        Self { gain: 1.0, gamma: 1.0 }
    }
}

/// Values become `clamp(round(zero + (one - zero) * value + dither * random), min, max)`,
/// or stay floats if `one` is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantize {
    pub zero: f32,
    pub one: f32,
    pub min: f32,
    pub max: f32,
    pub dither: f32,
}

impl Quantize {
    pub const FLOAT: Self = Self { zero: 0.0, one: 0.0, min: 0.0, max: 0.0, dither: 0.0 };
}

impl Default for Quantize {
    fn default() -> Self {
        Self { zero: 0.0, one: 255.0, min: 0.0, max: 255.0, dither: 0.5 }
    }
}
