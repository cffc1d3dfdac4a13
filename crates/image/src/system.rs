//! Finds textures by name, and opens each once.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use crate::cache::TileCache;
use crate::read::ImageFile;
use crate::{Error, Texture, is_file_or_part};

type Opened = OnceLock<Result<Arc<Texture>, Error>>;

/// The textures of one frame. A file that is rewritten is seen afresh by the next frame's system.
pub struct TextureSystem {
    folders: Vec<PathBuf>,
    textures: RwLock<HashMap<String, Arc<Opened>>>,
    opened: AtomicUsize,
    cache: Arc<TileCache>,
}

impl TextureSystem {
    /// Looks in `folders` in order, then in the working directory, and keeps at most `memory` bytes of tiles.
    pub fn new(folders: Vec<PathBuf>, memory: usize) -> Self {
        let cache = Arc::new(TileCache::new(memory));
        Self { folders, textures: RwLock::default(), opened: AtomicUsize::new(0), cache }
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
            Ok(Arc::new(Texture::new(file, number, self.cache.clone())))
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

/// `name` without its folders, which may be parted as on any system.
pub fn file_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// A name may hold folders from another machine, so its last part is tried too.
pub fn find(name: &str, folders: &[PathBuf]) -> Result<PathBuf, Error> {
    let mut tried = Vec::new();
    for spelling in [name, &name.replace('\\', "/"), file_name(name)] {
        for folder in folders.iter().map(PathBuf::as_path).chain([Path::new("")]) {
            let path = folder.join(spelling);
            if is_file_or_part(&path) {
                return Ok(path);
            }
            if !tried.contains(&path) {
                tried.push(path);
            }
        }
    }
    Err(Error::NotFound { name: name.into(), tried })
}
