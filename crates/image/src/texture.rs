//! An open map, whose tiles come from the cache or from a pyramid in memory.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::cache::{TileCache, TileKey};
use crate::mipmap::pyramid;
use crate::picture::Picture;
use crate::read::{ImageFile, LevelShape};
use crate::{Error, Filter, MapKind, View};

/// The most values in a tile that goes through the cache.
const MAX_TILE_VALUES: usize = 1 << 20;

/// What `textureinfo` can tell.
#[derive(Clone, Debug, PartialEq)]
pub struct Info {
    pub resolution: [u32; 2],
    pub channels: usize,
    pub kind: MapKind,
    pub view: Option<View>,
}

/// One level of a mip-map.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub size: [u32; 2],
    /// The binary logarithm of the tiles' size.
    pub tile_shift: [u32; 2],
}

pub struct Texture {
    info: Info,
    pub(crate) levels: Vec<Level>,
    pub(crate) file: ImageFile,
    storage: Storage,
}

enum Storage {
    Cached {
        cache: Arc<TileCache>,
        number: usize,
    },
    /// Each level is one tile. The file is read at the first look-up.
    Resident(OnceLock<Result<Vec<Arc<Picture>>, Error>>),
}

impl Texture {
    /// `number` tells this texture's tiles from the others in the cache.
    pub(crate) fn new(file: ImageFile, number: usize, cache: Arc<TileCache>) -> Self {
        let contents = &file.contents;
        let (resolution, channels, view) = (contents.levels[0].size, contents.channels, contents.view);
        let holds_depths = contents.kind == MapKind::Shadow || (view.is_some() && channels == 1);
        let kind = if holds_depths { MapKind::Shadow } else { contents.kind };
        let is_tiled = |LevelShape { chunk: [width, height], .. }: &LevelShape| {
            width.is_power_of_two()
                && height.is_power_of_two()
                && *width as usize * *height as usize * channels <= MAX_TILE_VALUES
        };
        let (mut levels, storage): (Vec<Level>, _) =
            if contents.levels.iter().all(is_tiled) && (holds_depths || contents.levels.len() > 1) {
                let level =
                    |shape: &LevelShape| Level { size: shape.size, tile_shift: shape.chunk.map(u32::ilog2) };
                (contents.levels.iter().map(level).collect(), Storage::Cached { cache, number })
            } else {
                let halve = |size: &[u32; 2]| {
                    (*size != [1, 1] && !holds_depths).then(|| size.map(|side| side.div_ceil(2)))
                };
                let sizes = std::iter::successors(Some(resolution), halve);
                (
                    sizes.map(|size| Level { size, tile_shift: [31; 2] }).collect(),
                    Storage::Resident(OnceLock::new()),
                )
            };
        let has_all_faces =
            |level: &&Level| level.size[0] >= kind.faces()[0] && level.size[1] >= kind.faces()[1];
        levels.truncate(levels.iter().take_while(has_all_faces).count().max(1));
        Self { info: Info { resolution, channels, kind, view }, levels, file, storage }
    }

    pub fn info(&self) -> &Info {
        &self.info
    }

    pub(crate) fn tile(&self, level: usize, place: [u32; 2]) -> Result<Arc<Picture>, Error> {
        match &self.storage {
            Storage::Cached { cache, number } => {
                cache.tile(&self.file, TileKey { texture: *number, level, place })
            }
            Storage::Resident(levels) => match levels.get_or_init(|| self.read_levels()) {
                Ok(levels) => Ok(levels[level].clone()),
                Err(error) => Err(error.clone()),
            },
        }
    }

    fn read_levels(&self) -> Result<Vec<Arc<Picture>>, Error> {
        let picture = self.file.read_whole()?;
        let levels = match self.info.kind {
            MapKind::Shadow => vec![picture],
            kind => pyramid(picture, Filter::UNIT_BOX, kind.wrap()),
        };
        Ok(levels.into_iter().map(Arc::new).collect())
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Texture").field(&self.file.path).finish()
    }
}
