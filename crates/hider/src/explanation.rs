//! Pictures that explain how a frame is rendered, in place of showing it.

use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Explanation {
    Grids,
    Size,
    Depth,
    Culled,
    Detail,
    Cost,
}

impl Explanation {
    pub const ALL: [Self; 6] = [Self::Grids, Self::Size, Self::Depth, Self::Culled, Self::Detail, Self::Cost];
    pub const NAMES: [&str; 6] = ["grids", "size", "depth", "culled", "detail", "cost"];

    pub fn named(name: &str) -> Option<Self> {
        Some(Self::ALL[Self::NAMES.iter().position(|&known| known == name)?])
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Grids => "Each grid in a colour of its own",
            Self::Size => "Pixels to a micropolygon",
            Self::Depth => "Surfaces along each ray",
            Self::Culled => "Culled objects in orange, through the rest in grey",
            Self::Detail => "Share of a mesh's triangles that is drawn",
            Self::Cost => "Microseconds to a pixel",
        }
    }

    /// The values of the five colours of [`heat`], which rise by one factor.
    pub fn legend(self) -> &'static [f32] {
        match self {
            Self::Grids | Self::Culled => &[],
            Self::Size => &[0.0625, 0.25, 1.0, 4.0, 16.0],
            Self::Depth => &[1.0, 3.0, 9.0, 27.0, 81.0],
            Self::Detail => &[0.0001, 0.001, 0.01, 0.1, 1.0],
            Self::Cost => &[0.1, 0.4, 1.6, 6.4, 25.6],
        }
    }

    /// The colour of a value, by the legend.
    pub fn color(self, value: f32) -> Vec3 {
        let &[least, .., most] = self.legend() else { return Vec3::ONE };
        heat((value / least).ln() / (most / least).ln())
    }
}

/// Blue at 0, through cyan, green and yellow, to red at 1. For the screen as it is, with no gamma.
pub fn heat(share: f32) -> Vec3 {
    const STOPS: [[f32; 3]; 5] =
        [[0.19, 0.23, 0.62], [0.12, 0.66, 0.86], [0.37, 0.8, 0.36], [0.98, 0.79, 0.18], [0.86, 0.16, 0.12]];
    let place = if share > 0.0 { 4.0 * share.min(1.0) } else { 0.0 };
    let stop = (place as usize).min(3);
    Vec3::from(STOPS[stop]).lerp(STOPS[stop + 1].into(), place - stop as f32)
}
