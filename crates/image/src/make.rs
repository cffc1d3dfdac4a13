//! Turns pictures into maps: tiled, uncompressed TIFF files with Pixar's tags.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::PathBuf;

use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use crate::error::Cause;
use crate::mipmap::pyramid;
use crate::picture::{Picture, with_values};
use crate::read::ImageFile;
use crate::search::find;
use crate::tags::{self, Layout};
use crate::{Error, Filter, MapKind, MapRequest, SampleType, View, WritePolicy};

const TILE_SIDE: u32 = 64;

/// Makes the map, from pictures that are looked for in `folders` and then in the working directory.
pub fn make_map(request: &MapRequest, folders: &[PathBuf], policy: &WritePolicy) -> Result<(), Error> {
    let failed = |cause: Cause| Error::write(&request.output, cause);
    check(request).map_err(failed)?;
    let open = |name: &String| ImageFile::open(&find(name, folders)?);
    let files = request.pictures.iter().map(open).collect::<Result<Vec<_>, _>>()?;
    let (file, pending) = policy.create(&request.output)?;
    let levels_of = |file: &ImageFile| Ok(pyramid(file.read_whole()?, request.filter, request.kind.wrap()));
    let levels = match request.kind {
        MapKind::Texture { .. } | MapKind::LatLong => levels_of(&files[0])?,
        MapKind::Cube { .. } => {
            cube(files.iter().map(levels_of).collect::<Result<_, Error>>()?).map_err(failed)?
        }
        MapKind::Shadow => vec![depths(&files[0])?],
    };
    let view = files[0].contents.view.filter(|_| request.kind == MapKind::Shadow);
    let is_straight = files[0].contents.has_straight_alpha;
    let bytes: u64 =
        levels.iter().map(|level| tiles(level).count() as u64 * tile_like(level).bytes() as u64).sum();
    let write = if bytes < tags::SMALL_FILE_BYTES { write::<TiffKindStandard> } else { write::<TiffKindBig> };
    write(file, &levels, Facts { kind: request.kind, view, is_straight }).map_err(failed)?;
    pending.commit().map_err(|cause| failed(cause.into()))
}

fn check(request: &MapRequest) -> Result<(), Cause> {
    let needed = request.kind.faces().iter().product::<u32>() as usize;
    if request.pictures.len() != needed {
        return Err(format!(
            "this kind of map is made from {needed} pictures, not {}",
            request.pictures.len()
        )
        .into());
    }
    if !request.filter.width.iter().all(|&width| width <= Filter::MAX_WIDTH) {
        return Err(format!("its filter is over the filter width limit of {}", Filter::MAX_WIDTH).into());
    }
    match request.kind {
        MapKind::Cube { fov } if !(fov > 0.0 && fov < 180.0) => {
            Err("a face's field of view must be between 0 and 180 degrees".into())
        }
        _ => Ok(()),
    }
}

fn depths(file: &ImageFile) -> Result<Picture, Error> {
    file.require_flat()?;
    if file.contents.view.is_none() || file.contents.channels != 1 {
        return Err(Error::NotAShadowMap(file.path.clone()));
    }
    file.read_whole()
}

/// Lays six pyramids side by side.
fn cube(faces: Vec<Vec<Picture>>) -> Result<Vec<Picture>, Cause> {
    let first = &faces[0][0];
    if faces.iter().any(|levels| (levels[0].size, levels[0].channels) != (first.size, first.channels)) {
        return Err("the six faces differ in size or in channels".into());
    }
    let sample = faces.iter().map(|levels| levels[0].sample()).fold(SampleType::U8, Ord::max);
    let level = |level: usize| {
        let [width, height] = faces[0][level].size;
        let mut sheet = Picture::black([3 * width, 2 * height], first.channels, sample);
        for (face, levels) in (0..).zip(&faces) {
            sheet.paste([face / 2 * width, face % 2 * height], &levels[level], [0, 0]);
        }
        sheet
    };
    Ok((0..faces[0].len()).map(level).collect())
}

/// The corner of each tile.
fn tiles(level: &Picture) -> impl Iterator<Item = [u32; 2]> {
    let [columns, rows] = level.size.map(|side| (0..side).step_by(TILE_SIDE as usize));
    rows.flat_map(move |y| columns.clone().map(move |x| [x, y]))
}

fn tile_like(level: &Picture) -> Picture {
    Picture::black([TILE_SIDE; 2], level.channels, level.sample())
}

/// What a map says of itself at every level.
struct Facts {
    kind: MapKind,
    view: Option<View>,
    /// Of its alpha.
    is_straight: bool,
}

fn write<K: TiffKind>(file: File, levels: &[Picture], facts: Facts) -> Result<(), Cause> {
    let Facts { kind, view, is_straight } = facts;
    let mut file = BufWriter::with_capacity(1 << 18, file);
    let mut encoder = TiffEncoder::<_, K>::new_generic(&mut file)?;
    for level in levels {
        let mut directory = encoder.image_directory()?;
        let length = level.channels * (TILE_SIDE * TILE_SIDE) as usize;
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for corner in tiles(level) {
            let mut tile = tile_like(level);
            tile.paste([0, 0], level, corner);
            offsets.push(K::convert_offset(
                with_values!(&tile.values, values => directory.write_data(&values[..length]))?,
            )?);
            lengths.push(K::OffsetType::try_from(length * level.sample().bytes())?);
        }
        let (size, channels) = (level.size, level.channels);
        let alpha = matches!(channels, 2 | 4).then(|| channels - 1);
        tags::write_layout(
            &mut directory,
            Layout { size, channels, alpha, is_straight, sample: level.sample() },
        )?;
        directory.write_tag(Tag::TileWidth, TILE_SIDE)?;
        directory.write_tag(Tag::TileLength, TILE_SIDE)?;
        directory.write_tag(Tag::TileOffsets, K::convert_slice(&offsets))?;
        directory.write_tag(Tag::TileByteCounts, K::convert_slice(&lengths))?;
        write_kind(&mut directory, kind)?;
        if let Some(view) = &view {
            tags::write_view(&mut directory, view)?;
        }
        directory.finish()?;
    }
    Ok(file.flush()?)
}

fn write_kind<W: Write + Seek, K: TiffKind>(
    directory: &mut DirectoryEncoder<W, K>,
    kind: MapKind,
) -> Result<(), Cause> {
    let name = match kind {
        MapKind::Texture { .. } => tags::PLAIN,
        MapKind::LatLong => tags::LAT_LONG,
        MapKind::Shadow => tags::SHADOW,
        MapKind::Cube { fov } => {
            directory.write_tag(tags::FOV_COTANGENT, (0.5 * fov.to_radians()).tan().recip())?;
            tags::CUBE
        }
    };
    directory.write_tag(tags::TEXTURE_FORMAT, name)?;
    Ok(directory.write_tag(tags::WRAP_MODES, kind.wrap().map(|wrap| wrap.name()).join(",").as_str())?)
}
