//! A picture held whole, for look-ups that want single points of its finest level.

use glam::{Vec2, Vec4};

use crate::Wrap;
use crate::picture::{Picture, Values};

pub struct Raster {
    picture: Picture,
    /// The colour that each integer stands for.
    colors: Vec<f32>,
}

impl Raster {
    pub(crate) fn new(picture: Picture, decode: fn(f32) -> f32) -> Self {
        let largest = match picture.values {
            Values::U8(_) => u8::MAX.into(),
            Values::U16(_) => u16::MAX,
            Values::F32(_) => return Self { picture, colors: Vec::new() },
        };
        let colors = (0..=largest).map(|value| decode(f32::from(value) / f32::from(largest))).collect();
        Self { picture, colors }
    }

    pub fn size(&self) -> [u32; 2] {
        self.picture.size
    }

    /// Red, green, blue and alpha. One or two channels are grey, and a missing alpha is 1.
    #[inline]
    pub fn texel(&self, [x, y]: [i32; 2], wrap: [Wrap; 2]) -> Vec4 {
        let Picture { size, channels, values } = &self.picture;
        let (Some(x), Some(y)) = (wrap[0].apply(x, size[0]), wrap[1].apply(y, size[1])) else {
            return Vec4::ZERO;
        };
        let first = self.picture.index(x, y);
        let [red, green, blue, alpha] =
            if *channels < 3 { [0, 0, 0, 1] } else { [0, 1, 2, 3] }.map(|at| first + at);
        let decode = |[red, green, blue, alpha]: [usize; 4]| {
            let alpha = alpha as f32 / (self.colors.len() - 1) as f32;
            Vec4::new(self.colors[red], self.colors[green], self.colors[blue], alpha)
        };
        let texel = match values {
            Values::U8(values) => decode([red, green, blue, alpha].map(|at| values[at].into())),
            Values::U16(values) => decode([red, green, blue, alpha].map(|at| values[at].into())),
            Values::F32(values) => Vec4::new(values[red], values[green], values[blue], values[alpha]),
        };
        if matches!(channels, 1 | 3) { texel.with_w(1.0) } else { texel }
    }

    /// `place` runs from 0 to 1, rightwards and downwards.
    #[inline]
    pub fn nearest(&self, place: Vec2, wrap: [Wrap; 2]) -> Vec4 {
        self.texel(self.in_texels(place).floor().as_ivec2().to_array(), wrap)
    }

    #[inline]
    pub fn bilinear(&self, place: Vec2, wrap: [Wrap; 2]) -> Vec4 {
        let place = self.in_texels(place) - 0.5;
        let (corner, share) = (place.floor().as_ivec2(), place - place.floor());
        let row = |y: i32| self.texel([corner.x, y], wrap).lerp(self.texel([corner.x + 1, y], wrap), share.x);
        row(corner.y).lerp(row(corner.y + 1), share.y)
    }

    #[inline]
    fn in_texels(&self, place: Vec2) -> Vec2 {
        const FAR: Vec2 = Vec2::splat(1e9);
        (place * Vec2::from(self.picture.size.map(|side| side as f32))).max(-FAR).min(FAR)
    }
}
