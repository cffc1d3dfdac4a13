//! How much memory the caches may take, and how much the process has taken.

use std::fs;
use std::sync::Arc;

use tomales_image::TextureSystem;
use tomales_scene::Scene;

/// The grid cache takes up to a quarter of the machine's memory, or this where that is unknown.
const DEFAULT_GRID_BYTES: usize = 2 << 30;
/// Buckets sweep the image, so few tiles are in use at a time however large the textures are.
const DEFAULT_TEXTURE_BYTES: usize = 128 << 20;
const DEFAULT_TEXTURE_BYTES_PER_THREAD: usize = 4 << 20;

/// Bytes for each cache.
pub(crate) struct Budget {
    pub grids: usize,
    pub textures: usize,
}

impl Budget {
    /// Shares memory out for a frame on the current thread pool, and gives its shaders their textures.
    pub fn equip(scene: &Scene, total: Option<usize>) -> (Self, Arc<TextureSystem>) {
        let budget = Self::new(total, scene.texture_memory, rayon::current_num_threads());
        let textures = Arc::new(TextureSystem::new(scene.texture_folders.clone(), budget.textures));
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

/// The most bytes that this process has had resident. Known on Linux only.
pub fn peak_memory() -> Option<usize> {
    kernel_figure("/proc/self/status", "VmHWM:")
}

fn kernel_figure(file: &str, label: &str) -> Option<usize> {
    let text = fs::read_to_string(file).ok()?;
    let kilobytes = text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?;
    kilobytes.parse::<usize>().ok()?.checked_mul(1024)
}
