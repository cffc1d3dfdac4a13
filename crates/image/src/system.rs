//! Finds textures by name, and opens each once.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use crate::allowance::Allowance;
use crate::cache::TileCache;
use crate::read::ImageFile;
use crate::{Error, Raster, Texture, find};

type Opened = OnceLock<Result<Arc<Texture>, Error>>;

/// The textures of one frame. A file that is rewritten is seen afresh by the next frame's system.
pub struct TextureSystem {
    folders: Vec<PathBuf>,
    textures: RwLock<HashMap<String, Arc<Opened>>>,
    opened: AtomicUsize,
    cache: Arc<TileCache>,
    whole: Arc<Allowance>,
}

impl TextureSystem {
    /// Looks in `folders` in order, then in the working directory, and keeps at most `memory` bytes of tiles.
    pub fn new(folders: Vec<PathBuf>, memory: usize) -> Self {
        let cache = Arc::new(TileCache::new(memory));
        let whole = Arc::new(Allowance::new(usize::MAX));
        Self { folders, textures: RwLock::default(), opened: AtomicUsize::new(0), cache, whole }
    }

    /// Refuses a picture that is not tiled once those take more than `bytes` together.
    pub fn with_whole_limit(self, bytes: usize) -> Self {
        Self { whole: Arc::new(Allowance::new(bytes)), ..self }
    }

    /// Reads a picture whole. `decode` turns colours that are stored as integers, scaled to `0..1`, into linear ones.
    pub fn raster(&self, path: &Path, decode: fn(f32) -> f32) -> Result<Raster, Error> {
        let picture = ImageFile::open(path)?.read_whole()?;
        self.whole.take(path, picture.bytes())?;
        Ok(Raster::new(picture, decode))
    }

    pub fn open(&self, name: &str) -> Result<Arc<Texture>, Error> {
        let known = self.textures.read().unwrap_or_else(PoisonError::into_inner).get(name).cloned();
        let cell = known.unwrap_or_else(|| {
            self.textures
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(name.into())
                .or_default()
                .clone()
        });
        let open = || {
            let file = ImageFile::open(&find(name, &self.folders)?)?;
            let number = self.opened.fetch_add(1, Ordering::Relaxed);
            Ok(Arc::new(Texture::new(file, number, &self.cache, &self.whole)))
        };
        cell.get_or_init(open).clone()
    }

    /// Every name that has been asked for, found or not, in alphabetical order.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.textures.read().unwrap_or_else(PoisonError::into_inner).keys().cloned().collect();
        names.sort();
        names
    }

    pub fn textures_opened(&self) -> u64 {
        self.opened.load(Ordering::Relaxed) as u64
    }

    /// The bytes of the pictures that are held whole, outside the cache.
    pub fn whole_bytes(&self) -> usize {
        self.whole.taken()
    }

    /// Counts a tile again each time that it comes back after being evicted.
    pub fn tiles_read(&self) -> u64 {
        self.cache.tiles_read.load(Ordering::Relaxed)
    }
}

impl fmt::Debug for TextureSystem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("TextureSystem").field("folders", &self.folders).finish_non_exhaustive()
    }
}
