//! What an image stands for when it is used as a map, and requests to make one.

use std::path::PathBuf;

use glam::{Mat4, Vec3, Vec4};
use tomales_math::Rect;

use crate::Filter;

/// What a texture holds outside `0..1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Black,
    Clamp,
    Periodic,
    Mirror,
}

impl Wrap {
    pub const NAMED: [(&str, Self); 4] = [
        ("black", Self::Black),
        ("clamp", Self::Clamp),
        ("periodic", Self::Periodic),
        ("mirror", Self::Mirror),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, wrap)| wrap)
    }

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// The texel that stands at `index` in a row of `size`; `None` is black.
    #[inline(always)]
    pub(crate) fn apply(self, index: i32, size: u32) -> Option<u32> {
        if (index as u32) < size {
            return Some(index as u32);
        }
        let size = size as i32;
        match self {
            Self::Black => None,
            Self::Clamp => Some(index.clamp(0, size - 1) as u32),
            Self::Periodic => Some(index.rem_euclid(size) as u32),
            Self::Mirror => {
                let index = index.rem_euclid(2 * size);
                Some(index.min(2 * size - 1 - index) as u32)
            }
        }
    }
}

/// The camera that an image was made with. Matrices act on column vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    pub world_to_camera: Mat4,
    /// After the division by w, the whole image spans -1 to 1 in x (rightwards) and in y (upwards).
    pub world_to_screen: Mat4,
}

impl View {
    /// To coordinates that run from 0 to 1, rightwards and downwards.
    pub(crate) const SCREEN_TO_NDC: Mat4 = Mat4::from_cols(
        Vec4::new(0.5, 0.0, 0.0, 0.0),
        Vec4::new(0.0, -0.5, 0.0, 0.0),
        Vec4::Z,
        Vec4::new(0.5, 0.5, 0.0, 1.0),
    );

    /// The width and height of a pixel, as lengths in camera space where the projection's divisor is 1.
    pub fn pixel_size(&self, resolution: [u32; 2]) -> [f32; 2] {
        let camera_to_screen = self.camera_to_screen();
        [0, 1].map(|axis| {
            2.0 / resolution[axis] as f32 / camera_to_screen.row(axis).truncate().truncate().length()
        })
    }

    pub fn camera_to_screen(&self) -> Mat4 {
        self.world_to_screen * self.world_to_camera.inverse()
    }

    /// The view whose whole image is `window`.
    pub(crate) fn cropped(self, window: Rect, resolution: [u32; 2]) -> Self {
        Self { world_to_screen: Self::crop(window, resolution) * self.world_to_screen, ..self }
    }

    /// The view of the whole frame, from that of a window.
    pub(crate) fn uncropped(self, window: Rect, resolution: [u32; 2]) -> Self {
        Self { world_to_screen: Self::crop(window, resolution).inverse() * self.world_to_screen, ..self }
    }

    fn crop(window: Rect, resolution: [u32; 2]) -> Mat4 {
        let [width, height] = resolution.map(|size| size as f32);
        let center = Vec3::new(
            (window.left + window.right) as f32 / width - 1.0,
            1.0 - (window.top + window.bottom) as f32 / height,
            0.0,
        );
        let zoom = Vec3::new(width / window.width() as f32, height / window.height() as f32, 1.0);
        Mat4::from_scale(zoom) * Mat4::from_translation(-center)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapKind {
    Texture {
        wrap: [Wrap; 2],
    },
    LatLong,
    /// Six faces, each of which spans `fov` degrees.
    Cube {
        fov: f32,
    },
    Shadow,
}

impl MapKind {
    /// What an ordinary picture is taken to be.
    pub const PICTURE: Self = Self::Texture { wrap: [Wrap::Periodic; 2] };

    /// A texture with the wrap modes that a file gives as `"black,clamp"`, or with spaces and more words.
    pub(crate) fn with_wrap_modes(modes: &str) -> Self {
        let mut modes = modes.split([',', ' ']).filter_map(Wrap::named);
        modes.next().map_or(Self::PICTURE, |s| Self::Texture { wrap: [s, modes.next().unwrap_or(s)] })
    }

    pub(crate) fn wrap(self) -> [Wrap; 2] {
        match self {
            Self::Texture { wrap } => wrap,
            Self::LatLong => [Wrap::Periodic, Wrap::Clamp],
            Self::Cube { .. } | Self::Shadow => [Wrap::Clamp; 2],
        }
    }

    /// How many pictures lie across and down the image. A cube has +x, +y, +z above -x, -y, -z.
    pub(crate) fn faces(self) -> [u32; 2] {
        if matches!(self, Self::Cube { .. }) { [3, 2] } else { [1, 1] }
    }
}

/// `MakeTexture`, `MakeLatLongEnvironment`, `MakeCubeFaceEnvironment` or `MakeShadow`.
#[derive(Clone, Debug, PartialEq)]
pub struct MapRequest {
    pub kind: MapKind,
    /// One picture; for a cube six, in the order +x, -x, +y, -y, +z, -z.
    pub pictures: Vec<String>,
    pub output: PathBuf,
    /// Makes each level of the mip-map from the one before.
    pub filter: Filter,
}
