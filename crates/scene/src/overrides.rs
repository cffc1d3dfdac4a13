//! What the user says from outside a scene, which wins over what the scene says.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use tomales_shading::Printer;

/// Size, crop, samples, shading rate and brightness leave alone a frame that only makes a shadow map.
#[derive(Clone, Default)]
pub struct Overrides {
    pub resolution: Option<[u32; 2]>,
    /// As `CropWindow`.
    pub crop: Option<[f32; 4]>,
    /// As `PixelSamples`.
    pub pixel_samples: Option<[u32; 2]>,
    pub shading_rate: Option<f32>,
    /// Multiplies the gain of every display.
    pub brightness: Option<f32>,
    pub seed: u32,
    /// Frame blocks with other numbers are passed over.
    pub frames: Option<RangeInclusive<i32>>,
    pub shader_folders: Vec<PathBuf>,
    pub texture_folders: Vec<PathBuf>,
    pub archive_folders: Vec<PathBuf>,
    /// Whether the scene may start programs.
    pub allow_exec: bool,
    /// Where a shader's `printf` writes.
    pub printer: Option<Printer>,
}
