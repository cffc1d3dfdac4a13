//! What the user says from outside a scene, which wins over what the scene says.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use tomales_shading::Printer;

use crate::{Switching, Tracing, Tweaks, Viewpoint};

/// Size, crop, samples, shading rate and brightness leave alone a pass: a frame that only
/// makes a shadow map, or that has one of the `pass_displays`.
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
    /// A pass keeps its own hider.
    pub tracing: Tracing,
    /// A pass keeps its own camera.
    pub viewpoint: Option<Viewpoint>,
    /// If given, shaders' instances are labelled.
    pub tweaks: Option<Tweaks>,
    /// Levels of detail for every mesh, and the error in pixels by which they are chosen. Either implies them.
    pub lod: Option<Switching>,
    pub lod_error: Option<f32>,
    /// As `Option "limits" "occlusionthreshold"`.
    pub occlusion_threshold: Option<f32>,
    pub seed: u32,
    /// As `Attribute "points" "type"`.
    pub point_style: Option<tomales_geometry::PointStyle>,
    /// `Display` requests whose files the scene reads, by the frame that they stand in and their name as given.
    pub pass_displays: HashSet<(Option<i32>, String)>,
    /// Frame blocks with other numbers are passed over.
    pub frames: Option<RangeInclusive<i32>>,
    pub shader_folders: Vec<PathBuf>,
    pub texture_folders: Vec<PathBuf>,
    pub archive_folders: Vec<PathBuf>,
    /// Whether the scene may start programs.
    pub allow_exec: bool,
    /// Opens the libraries of `DynamicLoad`; the C binding has one.
    pub loader: Option<crate::Loader>,
    /// Where a shader's `printf` writes.
    pub printer: Option<Printer>,
}

impl Overrides {
    /// Whether any of those that leave a pass alone is given.
    pub fn alter_pictures(&self) -> bool {
        self.resolution.is_some()
            || self.crop.is_some()
            || self.pixel_samples.is_some()
            || self.shading_rate.is_some()
            || self.brightness.is_some()
    }
}
