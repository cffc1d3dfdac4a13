//! What an image stands for when it is used as a map, and requests to make one.

use std::path::PathBuf;

use glam::Mat4;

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
}

/// The camera that an image was made with. Matrices act on column vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    pub world_to_camera: Mat4,
    /// After the division by w, the whole image spans -1 to 1 in x (rightwards) and in y (upwards).
    pub world_to_screen: Mat4,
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
