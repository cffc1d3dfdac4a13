//! One frame after another: what showed in the last is drawn first, and hides what it can of the rest.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use tomales_math::Rect;
use tomales_scene::Object;

use crate::choose::{Candidate, Demand, Troop, least_area};
use crate::lens::{Lens, View};
use crate::model::PACK;
use crate::palette::Palette;
use crate::raster::rasterise;
use crate::shade::{Paint, Shader};
use crate::stage::Stage;
use crate::survey::{Memory, Survey};
use crate::tile::{ACROSS, Draw, Tile, Tiles, WIDTH};

/// The least and the greatest share of the work that is kept for objects which did not show last time.
const RESERVE: [f32; 2] = [0.05, 0.7];

/// The least and the greatest area in pixels below which objects are drawn in swarms.
const TINY: [f32; 2] = [0.5, 20.0];

/// What one frame may cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// Stretched over the scene's whole frame.
    pub size: [u32; 2],
    /// For rasterising, in about nanoseconds of one core.
    pub work: f32,
}

/// What one frame did cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    /// Objects that were rasterised, those of them that show, and those that there was no time for.
    pub objects: usize,
    pub visible: usize,
    pub left_out: usize,
    /// Triangles and splats.
    pub elements: usize,
    /// Objects whose level is not that of the last frame, in which they were drawn too.
    pub switches: usize,
    /// As predicted.
    pub work: f32,
    /// The mean over the threads.
    pub rasterising: Duration,
    pub shading: Duration,
    /// The rest of the frame's time: culling, choosing and waiting.
    pub overhead: Duration,
}

pub struct Draft {
    stage: Arc<Stage>,
    pub palette: Palette,
    tiles: Tiles,
    memories: Vec<Memory>,
    /// Counted from 2, so that no memory seems to be of the frame before the first.
    frame: u32,
    /// What the newcomers of the last frame would have cost.
    reserve: f32,
    tiny: f32,
    colors: Vec<[u8; 4]>,
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

impl Draft {
    pub fn new(stage: Arc<Stage>) -> Self {
        let (memories, palette) = (vec![Memory::default(); stage.instances.len()], Palette::default());
        Self {
            stage,
            palette,
            tiles: Tiles::default(),
            memories,
            frame: 1,
            reserve: 0.0,
            tiny: TINY[0],
            colors: Vec::new(),
        }
    }

    pub fn stage(&self) -> &Arc<Stage> {
        &self.stage
    }

    /// Works on the current thread pool.
    pub fn draw(&mut self, view: &View, plan: &Plan, paint: Paint) -> Drawn {
        let (start, mut drawn) = (Instant::now(), Drawn::default());
        let lens = Lens::new(&self.stage, view, plan.size);
        self.tiles.begin(lens.window);
        self.frame += 1;

        let veterans = self.survey(&lens).veterans();
        let (demand, [low, high]) = (Demand::of(&veterans), RESERVE.map(|share| share * plan.work));
        let least = demand.affordable(plan.work - self.reserve.max(low).min(high));
        drawn.work = demand.cost(least);
        self.enlist(&veterans, least, &mut drawn);
        let occlude = |tile: &mut Tile| {
            tile.clear(lens.far);
            let time = timed(|| rasterise(tile, &self.stage, &lens));
            tile.gather_depths();
            time
        };
        let first: Duration = self.tiles.tiles.par_iter_mut().with_max_len(1).map(occlude).sum();

        let newcomers = self.survey(&lens).newcomers(&self.tiles, least);
        let demand = Demand::of(&newcomers);
        // Half way, or veterans and newcomers would take turns at having most of the work.
        self.reserve = self.reserve.min(high).midpoint(demand.cost(least).min(high));
        let least = demand.affordable(plan.work - drawn.work).max(least);
        drawn.work += demand.cost(least);
        self.tiny *= (least_area(least).clamp(TINY[0], TINY[1]) / self.tiny).powf(0.2);
        self.enlist(&newcomers, least, &mut drawn);
        let shader = Shader { stage: &self.stage, lens: &lens, palette: &self.palette, paint };
        let finish =
            |tile: &mut Tile| (timed(|| rasterise(tile, &self.stage, &lens)), timed(|| shader.shade(tile)));
        let times = self.tiles.tiles.par_iter_mut().with_max_len(1).map(finish);
        let (second, shading) = times.reduce(Default::default, |a, b| (a.0 + b.0, a.1 + b.1));

        self.assemble();
        drawn.visible = self.remember();
        let threads = rayon::current_num_threads().min(self.tiles.tiles.len()) as u32;
        (drawn.rasterising, drawn.shading) = ((first + second) / threads, shading / threads);
        drawn.overhead = start.elapsed().saturating_sub(drawn.rasterising + drawn.shading);
        drawn
    }

    /// The last frame, row by row: red, green, blue and alpha.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.colors
    }

    /// What a pixel of the last frame saw, and at what depth.
    pub fn pick(&self, x: i32, y: i32) -> Option<(&Object, f32)> {
        let pixel = Rect { left: x, top: y, right: x.checked_add(1)?, bottom: y.checked_add(1)? };
        let tile = self.tiles.tiles.iter().find(|tile| !tile.pixels.intersection(&pixel).is_empty())?;
        let Rect { left, top, .. } = tile.part_of(&pixel);
        let (strip, at) = (&tile.strips[top as usize * ACROSS + left as usize / PACK], left as usize % PACK);
        let instance = &self.stage.instances[tile.draws.get(strip.draw[at] as usize)?.instance as usize];
        Some((&self.stage.scene.objects[instance.object as usize], strip.depth[at]))
    }

    fn survey<'a>(&'a self, lens: &'a Lens) -> Survey<'a> {
        Survey { stage: &self.stage, lens, memories: &self.memories, frame: self.frame, tiny: self.tiny }
    }

    /// Gives the candidates their levels, and lists them in their tiles.
    fn enlist(&mut self, troops: &[Troop], least: usize, drawn: &mut Drawn) {
        for troop in troops {
            for (&Candidate { footprint, instance, habit, members, may_occlude }, step) in
                troop.choices(least)
            {
                let Some(step) = step else {
                    drawn.left_out += usize::from(members.max(1));
                    continue;
                };
                if may_occlude {
                    let memory = &mut self.memories[instance as usize];
                    (memory.frame, memory.level) = (self.frame, step.level);
                }
                drawn.objects += usize::from(members.max(1));
                drawn.elements += step.elements as usize;
                drawn.switches += usize::from(habit.is_some_and(|habit| habit != step.level));
                self.tiles.list(Draw { footprint, instance, level: step.level, members });
            }
        }
    }

    fn assemble(&mut self) {
        let width = self.tiles.window.width();
        self.colors.resize(width * self.tiles.window.height(), [0; 4]);
        for tile in &self.tiles.tiles {
            for (y, row) in tile.pixels.rows().zip(tile.colors.chunks(WIDTH)) {
                let start = y as usize * width + tile.pixels.left as usize;
                self.colors[start..][..tile.pixels.width()].copy_from_slice(&row[..tile.pixels.width()]);
            }
        }
    }

    /// Notes which objects show, and counts them.
    fn remember(&mut self) -> usize {
        self.memories.iter_mut().for_each(|memory| memory.coverage = 0);
        for tile in &self.tiles.tiles {
            for (draw, coverage) in tile.draws.iter().zip(&tile.coverage) {
                self.memories[draw.instance as usize].coverage += coverage;
            }
        }
        let mut visible = 0;
        for memory in &mut self.memories {
            memory.is_veteran = (memory.coverage > 0) & (memory.frame == self.frame);
            visible += usize::from(memory.coverage > 0);
        }
        visible
    }
}
