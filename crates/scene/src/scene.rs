//! One finished frame, and the trait that receives frames.

use std::path::PathBuf;
use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
use tomales_film::FilmSpec;
use tomales_image::MapRequest;
use tomales_shading::{Imager, Linker};

use crate::physical::Integrator;
use crate::ri::Flow;
use crate::{Camera, Lighting, Object, Tracing};

/// All that was said between `WorldBegin` and `WorldEnd`, with the options in force.
#[derive(Clone)]
pub struct Scene {
    /// The number of the enclosing `FrameBegin`.
    pub frame: Option<i32>,
    /// Resolution, crop, pixel samples, seed, depth filter, extra floats and displays.
    pub film: FilmSpec,
    /// Whether the command line's size, crop and output are not meant for this frame.
    pub is_pass: bool,
    pub imager: Option<Arc<Imager>>,
    pub camera: Camera,
    /// The times at which the shutter opens and closes. They may be equal.
    pub shutter: [f32; 2],
    /// What the user says wins over what the scene says.
    pub tracing: Tracing,
    pub jitter: bool,
    /// A tile counts as hidden once this share of its samples is. Below 1, that changes the picture.
    pub occlusion_threshold: f32,
    pub bucket_size: Option<[u32; 2]>,
    /// Translucent surfaces that are together more opaque than this hide what is behind them.
    pub opacity_threshold: f32,
    /// The most splits of one object, if the scene says.
    pub split_limit: Option<usize>,
    /// The level of `Option "statistics" "endofframe"`; 0 asks for none.
    pub statistics: u32,
    /// Where textures are looked for, in order. The empty path is the working directory.
    pub texture_folders: Vec<PathBuf>,
    /// `Option "limits" "texturememory"`, in bytes.
    pub texture_memory: Option<usize>,
    /// What all the materials of the frame share.
    pub linker: Arc<Linker>,
    pub objects: Vec<Object>,
    /// False if no object is a procedural or has `Attribute "lod"`.
    pub may_have_levels: bool,
    pub integrator: Integrator,
    pub lighting: Lighting,
}

/// Does the work that a stream of requests asks for, in the order of the stream.
pub trait Target: Send {
    /// Called at each `WorldEnd`. Breaking ends the reading of the stream.
    fn render(&mut self, scene: Scene) -> Flow;

    /// Called for each `Make...` request. The caller adds the request's location to an error and reports it.
    fn make_map(&mut self, request: &MapRequest, texture_folders: &[PathBuf]) -> Result<(), Diagnostic>;
}

impl<T: Target + ?Sized> Target for &mut T {
    fn render(&mut self, scene: Scene) -> Flow {
        T::render(self, scene)
    }

    fn make_map(&mut self, request: &MapRequest, texture_folders: &[PathBuf]) -> Result<(), Diagnostic> {
        T::make_map(self, request, texture_folders)
    }
}
