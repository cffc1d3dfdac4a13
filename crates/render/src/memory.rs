//! How much memory the caches may take, and how much the process has taken.

use std::fs;
use std::sync::Arc;

use tomales_diagnostics::{Diagnostic, Log};
use tomales_image::TextureSystem;
use tomales_scene::Scene;

/// The grid cache takes up to a quarter of the machine's memory, or this where that is unknown.
const DEFAULT_GRID_BYTES: usize = 2 << 30;
/// Buckets sweep the image, so few tiles are in use at a time however large the textures are.
const DEFAULT_TEXTURE_BYTES: usize = 128 << 20;
const DEFAULT_TEXTURE_BYTES_PER_THREAD: usize = 4 << 20;

/// What the path hider keeps of each pixel, at the least.
const PATH_PIXEL_BYTES: usize = 24;

/// Bytes for each cache.
pub(crate) struct Budget {
    pub grids: usize,
    pub textures: usize,
}

impl Budget {
    /// Shares memory out for a frame on the current thread pool, and gives its shaders their textures.
    pub fn equip(scene: &Scene, total: Option<usize>) -> (Self, Arc<TextureSystem>) {
        let budget = Self::new(total, scene.texture_memory, rayon::current_num_threads());
        let textures = Arc::new(
            TextureSystem::new(scene.texture_folders.clone(), budget.textures)
                .with_whole_limit(whole_limit()),
        );
        scene.linker.set_textures(textures.clone());
        (budget, textures)
    }

    /// The user's `total` wins over the scene's `texturememory`.
    fn new(total: Option<usize>, texture_memory: Option<usize>, threads: usize) -> Self {
        match total {
            Some(total) => Self { grids: total / 2, textures: total / 2 },
            None => Self {
                grids: kernel_figure("/proc/meminfo", "MemTotal:")
                    .map_or(DEFAULT_GRID_BYTES, |bytes| bytes / 4),
                textures: texture_memory
                    .unwrap_or(DEFAULT_TEXTURE_BYTES + threads * DEFAULT_TEXTURE_BYTES_PER_THREAD),
            },
        }
    }
}

/// The most bytes for pictures that are held whole: all that the grids leave by default.
fn whole_limit() -> usize {
    kernel_figure("/proc/meminfo", "MemTotal:").map_or(usize::MAX, |bytes| bytes / 4 * 3)
}

/// Refuses a frame that the path hider could not hold.
pub(crate) fn check_path_frame(scene: &Scene) -> Result<(), Diagnostic> {
    let (crop, limit) = (scene.film.crop, whole_limit());
    let bytes = PATH_PIXEL_BYTES * crop.width() * crop.height();
    if bytes <= limit {
        return Ok(());
    }
    let message =
        format!("a path-traced frame of {} MB is beyond the memory limit of {} MB", bytes >> 20, limit >> 20);
    Err(Diagnostic::error(message)
        .with_note("render it in parts with `--crop`, and join them with `tomales merge`"))
}

/// Warns if whole pictures take more than the user's `total` leaves for textures.
pub(crate) fn check_textures(textures: &TextureSystem, total: Option<usize>, log: &Log) {
    if total.is_some_and(|total| textures.whole_bytes() > total / 2) {
        let megabytes = textures.whole_bytes().div_ceil(1 << 20);
        let warning = Diagnostic::warning(format!(
            "images that are held whole take {megabytes} MB on top of `--memory`"
        ));
        log.report(warning.with_note("shaders read a map tile by tile if `tomales texture` has made it"));
    }
}

/// The most bytes that this process has had resident. Known on Linux only.
pub fn peak_memory() -> Option<usize> {
    kernel_figure("/proc/self/status", "VmHWM:")
}

fn kernel_figure(file: &str, label: &str) -> Option<usize> {
    let text = fs::read_to_string(file).ok()?;
    let kilobytes = text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?;
    kilobytes.parse::<usize>().ok()?.checked_mul(1024)
}
