//! The tiles and open files that all textures share, each held to a limit.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use crate::Error;
use crate::picture::Picture;
use crate::read::{Chunks, ImageFile};

/// Well below the 256 open files that some systems allow a process.
const OPEN_LEVELS: usize = 128;
/// A shard must hold several of the largest tiles, or they would be read again at every look-up.
const SHARD_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TileKey {
    pub texture: usize,
    pub level: usize,
    pub place: [u32; 2],
}

/// A failure is kept too, so that a damaged tile is not decoded over and over.
type Tile = Result<Arc<Picture>, Error>;

#[derive(Clone)]
struct TileBytes;

impl Weighter<TileKey, Tile> for TileBytes {
    fn weight(&self, _: &TileKey, tile: &Tile) -> u64 {
        256 + tile.as_ref().map_or(0, |tile| tile.bytes() as u64)
    }
}

type OpenLevel = Arc<Mutex<Box<dyn Chunks>>>;

pub struct TileCache {
    tiles: Cache<TileKey, Tile, TileBytes>,
    open_levels: Cache<(usize, usize), OpenLevel>,
    pub tiles_read: AtomicU64,
}

impl TileCache {
    pub fn new(bytes: usize) -> Self {
        let options = OptionsBuilder::new()
            .shards(1 << (bytes / SHARD_BYTES).clamp(1, 64).ilog2())
            .estimated_items_capacity((bytes >> 14).min(1 << 16))
            .weight_capacity(bytes as u64)
            // Buckets sweep the image, so the tiles just read are the ones needed next.
            .hot_allocation(0.5)
            .build()
            .expect("the required options are set");
        let tiles = Cache::with_options(
            options,
            TileBytes,
            DefaultHashBuilder::default(),
            DefaultLifecycle::default(),
        );
        Self { tiles, open_levels: Cache::new(OPEN_LEVELS), tiles_read: AtomicU64::new(0) }
    }

    pub fn tile(&self, file: &ImageFile, key: TileKey) -> Tile {
        let Ok(tile) = self.tiles.get_or_insert_with(&key, || Ok::<_, Infallible>(self.read(file, key)));
        tile
    }

    fn read(&self, file: &ImageFile, key: TileKey) -> Tile {
        let open = || file.open_level(key.level).map(|chunks| Arc::new(Mutex::new(chunks)));
        let level = self.open_levels.get_or_insert_with(&(key.texture, key.level), open)?;
        let mut chunks = level.lock().unwrap_or_else(PoisonError::into_inner);
        self.tiles_read.fetch_add(1, Ordering::Relaxed);
        file.read_chunk(&mut **chunks, key.level, key.place).map(Arc::new)
    }
}
