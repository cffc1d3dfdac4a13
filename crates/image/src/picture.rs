//! Pixels in memory, in the type that their file has: a whole image, a mip-map level or a tile.

use std::ops::Range;

use crate::SampleType;
use crate::write::whole;

/// Values are read four at a time, whatever the number of channels, so a few spare ones follow the last.
const PADDING: usize = 4;

/// Interleaved channels, row by row.
#[derive(Debug)]
pub enum Values {
    U8(Vec<u8>),
    U16(Vec<u16>),
    F32(Vec<f32>),
}

/// Evaluates `$body` with `$name` bound to the vector inside, whichever type it has.
macro_rules! with_values {
    ($values:expr, $name:ident => $body:expr) => {
        match $values {
            $crate::picture::Values::U8($name) => $body,
            $crate::picture::Values::U16($name) => $body,
            $crate::picture::Values::F32($name) => $body,
        }
    };
}
pub(crate) use with_values;

/// A stored number.
pub trait Value: Copy + Default + Into<f32> {
    /// What stands for 1.
    const ONE: f32;
    fn nearest(value: f32) -> Self;
}

impl Value for u8 {
    const ONE: f32 = 255.0;
    #[inline]
    fn nearest(value: f32) -> Self {
        whole(value.clamp(0.0, Self::ONE)) as u8
    }
}

impl Value for u16 {
    const ONE: f32 = 65535.0;
    #[inline]
    fn nearest(value: f32) -> Self {
        whole(value.clamp(0.0, Self::ONE))
    }
}

impl Value for f32 {
    const ONE: f32 = 1.0;
    #[inline]
    fn nearest(value: f32) -> Self {
        value
    }
}

#[derive(Debug)]
pub struct Picture {
    pub size: [u32; 2],
    pub channels: usize,
    pub values: Values,
}

impl Picture {
    /// Too few values are filled up with zeros.
    pub fn new(size: [u32; 2], channels: usize, mut values: Values) -> Self {
        let length = size[0] as usize * size[1] as usize * channels + PADDING;
        with_values!(&mut values, values => {
            values.reserve_exact(length.saturating_sub(values.len()));
            values.resize(length, Default::default());
        });
        Self { size, channels, values }
    }

    pub fn black(size: [u32; 2], channels: usize, sample: SampleType) -> Self {
        let length = size[0] as usize * size[1] as usize * channels + PADDING;
        let values = match sample {
            SampleType::U8 => Values::U8(vec![0; length]),
            SampleType::U16 => Values::U16(vec![0; length]),
            SampleType::F32 => Values::F32(vec![0.0; length]),
        };
        Self { size, channels, values }
    }

    /// Joins pictures of one channel each.
    pub fn interleave(planes: &[Self]) -> Self {
        let mut picture = Self::black(planes[0].size, planes.len(), planes[0].sample());
        for (channel, plane) in planes.iter().enumerate() {
            with_values!(&mut picture.values, target => with_values!(&plane.values, source => {
                convert(target[channel..].iter_mut().step_by(planes.len()), source);
            }));
        }
        picture
    }

    pub fn sample(&self) -> SampleType {
        match self.values {
            Values::U8(_) => SampleType::U8,
            Values::U16(_) => SampleType::U16,
            Values::F32(_) => SampleType::F32,
        }
    }

    pub fn bytes(&self) -> usize {
        with_values!(&self.values, values => size_of_val(&values[..]))
    }

    /// The index of a pixel's first value.
    #[inline(always)]
    pub fn index(&self, x: u32, y: u32) -> usize {
        (y as usize * self.size[0] as usize + x as usize) * self.channels
    }

    pub fn row(&self, y: u32) -> Range<usize> {
        self.index(0, y)..self.index(0, y + 1)
    }

    /// Copies `source` from its pixel `from` to this picture's pixel `to`, as far as both reach.
    /// They must have as many channels.
    pub fn paste(&mut self, to: [u32; 2], source: &Self, from: [u32; 2]) {
        let [width, height] =
            [0, 1].map(|axis| (self.size[axis] - to[axis]).min(source.size[axis] - from[axis]));
        let length = width as usize * self.channels;
        for row in 0..height {
            let (to, from) = (self.index(to[0], to[1] + row), source.index(from[0], from[1] + row));
            let (to, from) = (to..to + length, from..from + length);
            match (&mut self.values, &source.values) {
                (Values::U8(target), Values::U8(source)) => target[to].copy_from_slice(&source[from]),
                (Values::U16(target), Values::U16(source)) => target[to].copy_from_slice(&source[from]),
                (Values::F32(target), Values::F32(source)) => target[to].copy_from_slice(&source[from]),
                (target, source) => {
                    with_values!(target, target => with_values!(source, source => convert(&mut target[to], &source[from])));
                }
            }
        }
    }
}

fn convert<'a, To: Value + 'a, From: Value>(target: impl IntoIterator<Item = &'a mut To>, source: &[From]) {
    for (target, &source) in target.into_iter().zip(source) {
        *target = To::nearest(source.into() * (To::ONE / From::ONE));
    }
}
