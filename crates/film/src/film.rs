//! The film takes buckets of samples from any thread, and streams finished rows to its displays.
//!
//! The worker that brings a tile filters it, and the worker that completes a band of tiles finishes
//! the rows that waited for it. The only work under a lock is noting the tile and appending to the files.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use tomales_diagnostics::{Diagnostic, Log, lock};
use tomales_image::{Filter, PackedRows, WritePolicy};
use tomales_math::Rect;

use crate::bands::{Bands, ReadyRows};
use crate::deep::{DeepOutput, ListCrossings};
use crate::depth::filter_depths;
use crate::output::Output;
use crate::sums::{Row, Sums, sum_tile};
use crate::weights::Weights;
use crate::{Driver, Error, FilmSpec, Image, Rows, Source};

/// The resolved samples of one bucket.
pub struct Tile<'a> {
    pub pixels: Rect,
    /// Floats from one row of sample cells to the next.
    pub stride: usize,
    /// Lattices of sample cells, indexed by [`Source::plane`]. Colours are premultiplied, and depth is
    /// infinite where nothing was hit. The depth plane may be empty unless [`Film::wants_depth`].
    pub planes: &'a [&'a [f32]],
}

/// A run of filtered pixels, for an imager to change.
pub struct PixelRow<'a> {
    pub left: i32,
    pub y: i32,
    /// Red, green, blue and alpha.
    pub planes: [&'a mut [f32]; 4],
}

pub type Imager = dyn Fn(PixelRow) + Send + Sync;

pub struct Film {
    spec: FilmSpec,
    window: Rect,
    layers: Vec<Layer>,
    /// Each display, and for each of its channels the index of a plane among the filtered ones:
    /// depth comes first, then four for each layer.
    outputs: Vec<(Output, Vec<usize>)>,
    deep_outputs: Vec<DeepOutput>,
    /// For each display whose rows are kept, its index and its planes.
    watched: Vec<(usize, Vec<usize>)>,
    /// Shared with the film's previews.
    kept_rows: Arc<Mutex<Vec<Rows>>>,
    is_preview: bool,
    imager: Option<Arc<Imager>>,
    bands: Mutex<Bands<FilteredTile>>,
    log: Log,
    level: Level,
}

/// Four planes that go through one filter together.
struct Layer {
    filter: Filter,
    planes: [usize; 4],
    weights: Weights,
}

#[derive(Clone, Copy, PartialEq)]
enum Watch {
    Nobody,
    Rows,
}

const COLOR_PLANES: [usize; 4] = [0, 1, 2, 3];

struct FilteredTile {
    pixels: Rect,
    layers: Vec<Sums>,
    depths: Vec<f32>,
}

impl Film {
    /// Opens the displays. One that cannot be written is reported to `log` and left out.
    pub fn new(spec: &FilmSpec, policy: &WritePolicy, log: &Log) -> Result<Self, Error> {
        Self::open(spec, policy, Watch::Nobody, log)
    }

    /// A film that also keeps the finished rows of all but its deep displays, for [`Self::take_rows`].
    pub fn watched(spec: &FilmSpec, policy: &WritePolicy, log: &Log) -> Result<Self, Error> {
        Self::open(spec, policy, Watch::Rows, log)
    }

    /// A film for one early pass of a progressive render, if this one is watched. It writes no file, and
    /// its rows come out of this film's [`Self::take_rows`].
    pub fn preview(&self) -> Option<Self> {
        if self.watched.is_empty() {
            return None;
        }
        let mut spec = self.spec.clone();
        spec.displays.iter_mut().for_each(|display| display.driver = Driver::Null);
        let mut preview = Self::open(&spec, &WritePolicy::default(), Watch::Rows, &self.log).ok()?;
        preview.watched.retain(|(index, _)| self.spec.displays[*index].driver != Driver::Deep);
        let (kept_rows, imager) = (self.kept_rows.clone(), self.imager.clone());
        Some(Self { kept_rows, imager, is_preview: true, ..preview })
    }

    /// The rows finished since the last call.
    pub fn take_rows(&self) -> Vec<Rows> {
        std::mem::take(&mut lock(&self.kept_rows))
    }

    fn open(spec: &FilmSpec, policy: &WritePolicy, watch: Watch, log: &Log) -> Result<Self, Error> {
        let spec = checked(spec)?;
        let (mut layers, mut outputs, mut deep_outputs) = (Vec::new(), Vec::new(), Vec::new());
        let (mut watched, mut has_failed) = (Vec::new(), false);
        for (index, display) in spec.displays.iter().enumerate() {
            if watch == Watch::Rows && display.driver != Driver::Deep {
                let sources = display.channels.iter().map(|channel| channel.source);
                let planes = sources.map(|source| place(source, display.filter, &spec, &mut layers));
                watched.push((index, planes.collect()));
            }
            let opened = match display.driver {
                Driver::Null => Ok(()),
                Driver::Deep => {
                    DeepOutput::open(display, &spec, policy).map(|output| deep_outputs.push(output))
                }
                _ => Output::open(display, &spec, policy, log).map(|output| {
                    let place = |&source: &Source| place(source, display.filter, &spec, &mut layers);
                    let planes = output.channels.iter().map(place).collect();
                    outputs.push((output, planes));
                }),
            };
            has_failed |=
                opened.inspect_err(|error| log.report(Diagnostic::error(error.to_string()))).is_err();
        }
        if has_failed && outputs.is_empty() && deep_outputs.is_empty() {
            return Err(Error::NoDisplay);
        }
        let reach =
            [0, 1].map(|axis| layers.iter().map(|layer| layer.weights.reach[axis]).max().unwrap_or(0));
        let window = spec.crop.padded(reach[0], reach[1]);
        let bands = Mutex::new(Bands::new(window, reach[1]));
        Ok(Self {
            spec,
            window,
            layers,
            outputs,
            deep_outputs,
            watched,
            kept_rows: Arc::default(),
            is_preview: false,
            imager: None,
            bands,
            log: log.clone(),
            level: Level::new(),
        })
    }

    /// Runs `imager` on the filtered colours of every row, before exposure.
    pub fn set_imager(&mut self, imager: Box<Imager>) {
        self.imager = Some(imager.into());
    }

    pub fn spec(&self) -> &FilmSpec {
        &self.spec
    }

    /// The pixels whose samples are needed: the crop and the filters' margin, also beyond the frame.
    pub fn sample_window(&self) -> Rect {
        self.window
    }

    pub fn wants_depth(&self) -> bool {
        self.outputs.iter().any(|(output, _)| output.channels.contains(&Source::Depth))
            || self.watched.iter().any(|(_, planes)| planes.contains(&0))
    }

    pub fn is_deep(&self) -> bool {
        !self.deep_outputs.is_empty()
    }

    /// False if only depth is written.
    pub fn wants_color(&self) -> bool {
        !self.layers.is_empty()
    }

    /// Takes one bucket. The buckets must tile the sample window exactly, in rows. Any order gives
    /// the same files, but finished rows wait in memory until all those above them have come.
    pub fn add(&self, tile: &Tile) -> Result<(), Error> {
        let sum =
            |layer: &Layer| dispatch!(self.level, simd => sum_tile(simd, tile, layer.planes, &layer.weights));
        let layers: Vec<Sums> = self.layers.iter().map(sum).collect();
        if layers.iter().any(|sums| sums.saw_nan) {
            self.log
                .report(Diagnostic::warning("a shader gave values that are not numbers; they count as 0"));
        }
        let depths =
            self.wants_depth().then(|| filter_depths(tile, self.spec.samples, self.spec.depth_filter));
        let filtered = FilteredTile { pixels: tile.pixels, layers, depths: depths.unwrap_or_default() };
        let ready = lock(&self.bands).add(tile.pixels, filtered);
        ready.map_or(Ok(()), |ready| dispatch!(self.level, simd => finish_rows(simd, self, &ready)))
    }

    /// Takes the surfaces that a bucket's samples cross. `list` is called only if there is a deep display.
    pub fn add_deep(&self, pixels: Rect, list: &mut ListCrossings) -> Result<(), Error> {
        Ok(self.deep_outputs.iter().try_for_each(|output| output.add(pixels, list))?)
    }

    /// Gives the files their names, and returns those. A film that is dropped instead leaves no trace.
    pub fn finish(self) -> Result<Vec<PathBuf>, Error> {
        let mut files = Vec::new();
        for (output, _) in self.outputs {
            files.push(output.writer.path().to_owned());
            output.writer.finish()?;
        }
        for output in self.deep_outputs {
            files.push(output.writer.path().to_owned());
            output.writer.finish()?;
        }
        Ok(files)
    }
}

#[simd]
fn finish_rows<S: Simd>(simd: S, film: &Film, ready: &ReadyRows<FilteredTile>) -> Result<(), Error> {
    let (crop, width) = (film.spec.crop, film.spec.crop.width());
    let tiles: Vec<&FilteredTile> = ready.bands.iter().flat_map(|band| &band.tiles).collect();
    let mut rows: Vec<Row> = film.layers.iter().map(|layer| Row::new(film.window, &layer.weights)).collect();
    let mut packed: Vec<PackedRows> = film.outputs.iter().map(|_| PackedRows::default()).collect();
    let mut filtered = vec![0.0; (1 + 4 * film.layers.len()) * width];
    let mut values = Vec::new();
    let window = Rect { top: ready.rows.start, bottom: ready.rows.end, ..crop };
    let begin_rows = |&(display, _): &(usize, _)| {
        let image = Image::empty(&film.spec, &film.spec.displays[display], window);
        Rows { display, is_final: !film.is_preview, image }
    };
    let mut kept: Vec<Rows> = film.watched.iter().map(begin_rows).collect();
    for y in ready.rows.clone() {
        let (depths, layers) = filtered.split_at_mut(width);
        gather_depths(&tiles, Rect { top: y, bottom: y + 1, ..crop }, depths);
        for (index, pixels) in layers.chunks_exact_mut(4 * width).enumerate() {
            let (layer, row) = (&film.layers[index], &mut rows[index]);
            for tile in &tiles {
                row.add(simd, y, &tile.layers[index], &layer.weights);
            }
            row.resolve(crop.left, &layer.weights, pixels);
            if let (Some(imager), COLOR_PLANES) = (&film.imager, layer.planes) {
                let mut planes = pixels.chunks_exact_mut(width);
                imager(PixelRow {
                    left: crop.left,
                    y,
                    planes: std::array::from_fn(|_| planes.next().unwrap_or_default()),
                });
            }
        }
        for ((output, planes), packed) in film.outputs.iter().zip(&mut packed) {
            values.clear();
            planes.iter().for_each(|plane| values.extend_from_slice(&filtered[plane * width..][..width]));
            output.develop(y, &mut values);
            output.writer.pack(y, &values, packed)?;
        }
        for ((display, planes), rows) in film.watched.iter().zip(&mut kept) {
            let planes = planes.iter().map(|plane| &filtered[plane * width..][..width]);
            rows.image.push_row(planes, film.spec.displays[*display].exposure.gain);
        }
    }
    lock(&film.kept_rows).append(&mut kept);
    Ok(film.outputs.iter().zip(packed).try_for_each(|((output, _), packed)| output.writer.write(packed))?)
}

fn gather_depths(tiles: &[&FilteredTile], row: Rect, depths: &mut [f32]) {
    for tile in tiles.iter().take_while(|tile| !tile.depths.is_empty()) {
        let shared = tile.pixels.intersection(&row);
        if !shared.is_empty() {
            let start = (row.top - tile.pixels.top) as usize * tile.pixels.width()
                + (shared.left - tile.pixels.left) as usize;
            depths[(shared.left - row.left) as usize..][..shared.width()]
                .copy_from_slice(&tile.depths[start..][..shared.width()]);
        }
    }
}

/// Finds or makes the layer that filters `source`, and returns the index of its filtered plane.
fn place(source: Source, filter: Filter, spec: &FilmSpec, layers: &mut Vec<Layer>) -> usize {
    let (planes, lane) = match source {
        Source::Depth => return 0,
        Source::Extra(index) => {
            let plane =
                |lane: usize| Source::Extra((index / 4 * 4 + lane).min(spec.extra_floats - 1)).plane();
            (std::array::from_fn(plane), index % 4)
        }
        _ => (COLOR_PLANES, source.plane()),
    };
    let known = layers.iter().position(|layer| layer.filter == filter && layer.planes == planes);
    let layer = known.unwrap_or_else(|| {
        layers.push(Layer { filter, planes, weights: Weights::new(filter, spec.samples) });
        layers.len() - 1
    });
    1 + 4 * layer + lane
}

/// The specification with its crop held to the frame, if it is within the limits.
fn checked(spec: &FilmSpec) -> Result<FilmSpec, Error> {
    let ([width, height], [across, down]) = (spec.resolution, spec.samples);
    if !spec.resolution.iter().all(|size| (1..=FilmSpec::MAX_RESOLUTION).contains(size)) {
        return Err(Error::Resolution(width, height));
    }
    if !spec.samples.iter().all(|count| (1..=FilmSpec::MAX_SAMPLES).contains(count)) {
        return Err(Error::Samples(across, down));
    }
    if let Some(display) = spec.displays.iter().find(|display| !display.filter.has_valid_width()) {
        return Err(Error::FilterWidth(display.filter.width[0], display.filter.width[1]));
    }
    let crop = spec.crop.intersection(&Rect::sized(width as i32, height as i32));
    if crop.is_empty() { Err(Error::EmptyCrop) } else { Ok(FilmSpec { crop, ..spec.clone() }) }
}
