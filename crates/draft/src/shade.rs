//! Shades each pixel of a tile once, with the scene's own shaders, and develops it for the screen.

use std::cell::RefCell;

use tomales_hider::heat;
use tomales_shading::{Imager, Messages, Pixels as Row, Plane, Workspace};

use crate::lens::Lens;
use crate::model::{Elements, PACK};
use crate::palette::Palette;
use crate::pixels::Pixels;
use crate::samples::Samples;
use crate::stage::Stage;
use crate::tile::{ACROSS, HEIGHT, Tile, WIDTH};

/// Pixels to a batch.
const BATCH: usize = 512;
const PIXELS: usize = WIDTH * HEIGHT;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paint {
    #[default]
    Shaders,
    /// From blue for an object's coarsest level to red for its finest. Splats are darker.
    Levels,
}

/// Buffers that one thread reuses.
#[derive(Default)]
struct Bench {
    workspace: Workspace,
    samples: Samples,
    /// The pixels that see something, by look and then by draw.
    order: Vec<u16>,
    bytes: Vec<[u8; 4]>,
    /// For an imager: red, green, blue and alpha.
    planes: Vec<f32>,
}

thread_local! {
    static BENCH: RefCell<Bench> = RefCell::default();
}

pub struct Shader<'a> {
    pub stage: &'a Stage,
    pub lens: &'a Lens,
    pub palette: &'a Palette,
    pub paint: Paint,
}

impl Shader<'_> {
    pub fn shade(&self, tile: &mut Tile) {
        BENCH.with_borrow_mut(|bench| self.shade_on(tile, bench));
    }

    fn shade_on(&self, tile: &mut Tile, bench: &mut Bench) {
        let Bench { workspace, samples, order, bytes, planes } = bench;
        let runs = self.sort_pixels(tile, order);
        let imager = self.stage.scene.imager.as_ref().filter(|_| self.paint == Paint::Shaders);
        planes.clear();
        planes.resize(imager.map_or(0, |_| 4 * PIXELS), 0.0);
        tile.colors.fill([0; 4]);
        let mut start = 0;
        for (look, end) in runs {
            let look = &self.stage.looks[look as usize];
            for batch in order[start..end].chunks(BATCH) {
                if self.paint == Paint::Levels {
                    self.paint_levels(tile, batch);
                    continue;
                }
                let pixels = Pixels::new(self, look, tile, batch, samples);
                let [red, green, blue] = look.material.shade(&pixels, &Messages::default(), workspace).color;
                // An imager needs the pixels in rows, and before they are developed.
                for (plane, values) in planes.chunks_mut(PIXELS).zip([red, green, blue, Plane::Uniform(1.0)])
                {
                    batch
                        .iter()
                        .enumerate()
                        .for_each(|(at, &pixel)| plane[usize::from(pixel)] = values.at(at));
                }
                bytes.resize(batch.len(), [0; 4]);
                self.palette.develop([red, green, blue], bytes);
                batch
                    .iter()
                    .zip(&*bytes)
                    .for_each(|(&pixel, color)| tile.colors[usize::from(pixel)] = *color);
            }
            start = end;
        }
        if let Some(imager) = imager {
            self.run_imager(imager, tile, planes, workspace);
        }
    }

    /// Counts each draw's pixels and lists them in `order`. Returns each look with the end of its pixels there.
    fn sort_pixels(&self, tile: &mut Tile, order: &mut Vec<u16>) -> Vec<(u32, usize)> {
        let Tile { strips, coverage, draws, pixels, .. } = tile;
        let columns = pixels.width().div_ceil(PACK);
        let seen = || {
            let strips = strips.iter().enumerate().filter(|(index, _)| index % ACROSS < columns);
            strips.map(|(index, strip)| (index * PACK, &strip.draw, strip.draw == [strip.draw[0]; PACK]))
        };
        coverage.clear();
        coverage.resize(draws.len(), 0);
        let mut count =
            |draw: u32, amount| coverage.get_mut(draw as usize).into_iter().for_each(|sum| *sum += amount);
        for (_, draws, is_even) in seen() {
            if is_even { count(draws[0], PACK as u32) } else { draws.iter().for_each(|&draw| count(draw, 1)) }
        }

        let look_of = |draw: usize| self.stage.instances[draws[draw].instance as usize].look;
        let mut showing: Vec<(u32, usize)> =
            (0..draws.len()).filter(|&draw| coverage[draw] > 0).map(|draw| (look_of(draw), draw)).collect();
        showing.sort_unstable();
        let (mut places, mut runs, mut end) = (vec![0; draws.len()], Vec::new(), 0);
        for group in showing.chunk_by(|a, b| a.0 == b.0) {
            for &(_, draw) in group {
                (places[draw], end) = (end, end + coverage[draw] as usize);
            }
            runs.push((group[0].0, end));
        }

        order.resize(end, 0);
        let mut list = |draw: u32, first: usize, amount: usize| {
            if let Some(place) = places.get_mut(draw as usize) {
                order[*place..][..amount]
                    .iter_mut()
                    .zip(first as u16..)
                    .for_each(|(slot, pixel)| *slot = pixel);
                *place += amount;
            }
        };
        for (first, draws, is_even) in seen() {
            if is_even {
                list(draws[0], first, PACK)
            } else {
                (0..PACK).for_each(|at| list(draws[at], first + at, 1))
            }
        }
        runs
    }

    fn paint_levels(&self, tile: &mut Tile, batch: &[u16]) {
        for pixel in batch.iter().map(|&pixel| usize::from(pixel)) {
            let draw = &tile.draws[tile.strips[pixel / PACK].draw[pixel % PACK] as usize];
            let levels = &self.stage.models[self.stage.specks[draw.instance as usize].model as usize].levels;
            let is_splats = matches!(levels[draw.level as usize].elements, Elements::Splats(_));
            let color =
                heat(f32::from(draw.level + 1) / levels.len() as f32) * if is_splats { 160.0 } else { 255.0 };
            tile.colors[pixel] = color.extend(255.0).as_u8vec4().into();
        }
    }

    fn run_imager(&self, imager: &Imager, tile: &mut Tile, planes: &mut [f32], workspace: &mut Workspace) {
        let (width, ([red, green, blue, alpha], _)) = (tile.pixels.width(), planes.as_chunks_mut::<PIXELS>())
        else {
            return;
        };
        for ((row, y), bytes) in tile.pixels.rows().enumerate().zip(tile.colors.chunks_mut(WIDTH)) {
            let [red, green, blue, alpha] =
                [&mut *red, green, blue, alpha].map(|plane| &mut plane[row * WIDTH..][..width]);
            let start = [tile.pixels.left as usize, y as usize];
            imager
                .run(Row { start, spacing: self.lens.spacing, color: [red, green, blue], alpha }, workspace);
            self.palette.develop(
                [Plane::Varying(red), Plane::Varying(green), Plane::Varying(blue)],
                &mut bytes[..width],
            );
        }
    }
}
