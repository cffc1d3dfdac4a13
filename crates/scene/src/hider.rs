//! Which hider renders a frame, and how it follows rays.

/// The most surfaces along one chain of rays.
pub const MOST_DEPTH: u32 = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hider {
    #[default]
    Reyes,
    Raytrace,
    Path,
}

impl Hider {
    pub const NAMES: [&str; 3] = ["reyes", "raytrace", "path"];

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "hidden" | "reyes" | "stochastic" | "zbuffer" => Some(Self::Reyes),
            "raytrace" => Some(Self::Raytrace),
            "path" => Some(Self::Path),
            _ => None,
        }
    }
}

/// The structure that finds what a ray may hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Accelerator {
    #[default]
    Bvh,
    Kd,
    Octree,
    Grid,
}

impl Accelerator {
    pub const NAMES: [&str; 4] = ["bvh", "kd", "octree", "grid"];

    pub fn named(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|&known| known == name)?;
        Some([Self::Bvh, Self::Kd, Self::Octree, Self::Grid][index])
    }
}

/// Each is `None` if unsaid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tracing {
    pub hider: Option<Hider>,
    pub accelerator: Option<Accelerator>,
    /// The most rays in a chain after the camera's, shadow rays aside.
    pub max_depth: Option<u32>,
    /// A ray whose share in its sample is less than this is not traced.
    pub min_weight: Option<f32>,
    /// The error that adaptive anti-aliasing may leave in a pixel.
    pub pixel_variance: Option<f32>,
}

impl Tracing {
    /// These settings, and `other`'s where they are silent.
    pub fn or(self, other: Self) -> Self {
        Self {
            hider: self.hider.or(other.hider),
            accelerator: self.accelerator.or(other.accelerator),
            max_depth: self.max_depth.or(other.max_depth),
            min_weight: self.min_weight.or(other.min_weight),
            pixel_variance: self.pixel_variance.or(other.pixel_variance),
        }
    }
}
