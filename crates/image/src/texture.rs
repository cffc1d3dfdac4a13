//! An open map, whose tiles come from the cache or from a pyramid in memory.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::allowance::Allowance;
use crate::cache::{TileCache, TileKey};
use crate::mipmap::pyramid;
use crate::picture::Picture;
use crate::read::{Contents, ImageFile, LevelShape, MAX_SIDE};
use crate::{Error, Filter, MapKind, View};

/// The most values in a tile that goes through the cache.
const MAX_TILE_VALUES: usize = 1 << 20;
/// A tile's column and its row each fit in this many bits.
pub(crate) const TILE_PLACE_BITS: u32 = 13;

/// What `textureinfo` can tell.
#[derive(Clone, Debug, PartialEq)]
pub struct Info {
    pub resolution: [u32; 2],
    pub channels: usize,
    pub kind: MapKind,
    pub view: Option<View>,
}

pub struct Texture {
    info: Info,
    /// The size of each level of the mip-map.
    pub(crate) levels: Vec<[u32; 2]>,
    /// The binary logarithm of the tiles' size.
    pub(crate) tile_shift: [u32; 2],
    pub(crate) file: ImageFile,
    storage: Storage,
}

enum Storage {
    Cached {
        cache: Arc<TileCache>,
        number: usize,
    },
    /// Each level is one tile. The file is read at the first look-up.
    Resident(OnceLock<Result<Vec<Arc<Picture>>, Error>>, Arc<Allowance>),
}

impl Texture {
    /// `number` tells this texture's tiles from the others in the cache.
    pub(crate) fn new(
        file: ImageFile,
        number: usize,
        cache: &Arc<TileCache>,
        whole: &Arc<Allowance>,
    ) -> Self {
        let contents = &file.contents;
        let (resolution, channels, view) = (contents.levels[0].size, contents.channels, contents.view);
        let holds_depths = contents.kind == MapKind::Shadow || (view.is_some() && channels == 1);
        let kind = if holds_depths { MapKind::Shadow } else { contents.kind };
        let (mut levels, tile_shift, storage): (Vec<_>, _, _) =
            if is_tiled(contents) && (holds_depths || contents.levels.len() > 1) {
                let sizes = contents.levels.iter().map(|level| level.size).collect();
                (
                    sizes,
                    contents.levels[0].chunk.map(u32::ilog2),
                    Storage::Cached { cache: cache.clone(), number },
                )
            } else {
                let halve = |size: &[u32; 2]| {
                    (*size != [1, 1] && !holds_depths).then(|| size.map(|side| side.div_ceil(2)))
                };
                (
                    std::iter::successors(Some(resolution), halve).collect(),
                    [MAX_SIDE.ilog2(); 2],
                    Storage::Resident(OnceLock::new(), whole.clone()),
                )
            };
        let has_all_faces = |size: &&[u32; 2]| size[0] >= kind.faces()[0] && size[1] >= kind.faces()[1];
        levels.truncate(levels.iter().take_while(has_all_faces).count().max(1));
        Self { info: Info { resolution, channels, kind, view }, levels, tile_shift, file, storage }
    }

    #[inline]
    pub fn info(&self) -> &Info {
        &self.info
    }

    pub(crate) fn tile(&self, level: usize, place: [u32; 2]) -> Result<Arc<Picture>, Error> {
        match &self.storage {
            Storage::Cached { cache, number } => {
                cache.tile(&self.file, TileKey { texture: *number, level, place })
            }
            Storage::Resident(levels, whole) => match levels.get_or_init(|| self.read_levels(whole)) {
                Ok(levels) => Ok(levels[level].clone()),
                Err(error) => Err(error.clone()),
            },
        }
    }

    fn read_levels(&self, whole: &Allowance) -> Result<Vec<Arc<Picture>>, Error> {
        let picture = self.file.read_whole()?;
        let levels = match self.info.kind {
            MapKind::Shadow => vec![picture],
            kind => pyramid(picture, Filter::UNIT_BOX, kind.wrap()),
        };
        whole.take(&self.file.path, levels.iter().map(Picture::bytes).sum())?;
        Ok(levels.into_iter().map(Arc::new).collect())
    }
}

/// Whether all levels have the same tiles, of a kind that look-ups can address.
fn is_tiled(contents: &Contents) -> bool {
    let tile = contents.levels[0].chunk;
    let fits = |level: &LevelShape| {
        level.chunk == tile && level.chunks().iter().all(|&count| count <= 1 << TILE_PLACE_BITS)
    };
    tile.iter().all(|side| side.is_power_of_two())
        && tile[0] as usize * tile[1] as usize * contents.channels <= MAX_TILE_VALUES
        && contents.levels.iter().all(fits)
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Texture").field(&self.file.path).finish()
    }
}
