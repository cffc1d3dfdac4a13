//! Follows a few hundred paths together, one bounce at a time.
//!
//! ```text
//! camera -> trace -> arrive -> allot -> scatter -+-> trace ...
//!                      |                         +-> shadow rays
//!                      +-> emitters and skies
//! ```
//!
//! Lights' samples and scattered rays are weighed against each other by the power heuristic (Veach 1997).
//! No path's result depends on which others share its wave.

mod allot;
mod arrive;
mod camera;
mod ledger;
mod scatter;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_shading::Workspace;
use tomales_trace::{Arrival, Caster, Cone, Departure, Query, Tally};

pub use self::camera::{Aperture, Seed};
pub use self::ledger::Outcome;
use self::ledger::{Account, Ledger};
use crate::bxdf::{Model, Values};
use crate::guide::{Finish, Guide, Lesson};
use crate::sobol::Key;
use crate::stage::Stage;
use crate::surface::{Surface, Wardrobe};

#[derive(Clone, Copy)]
struct Path {
    /// With the chances of its roulettes and splits.
    throughput: Vec3,
    account: Account,
    key: Key,
    /// How many times it has scattered.
    depth: u16,
    /// How many paths would share its sample, had all its kin split as it did.
    kin: u16,
    /// That of the last direction, scaled to compare with a light's; infinite if no light's sample competes.
    density: f32,
    /// What the lights were told of the surface there.
    normal: Vec3,
    /// One over the noise that its pixel is expected to have; 0 until known.
    sensitivity: f32,
    /// Whether it has met only mirrors and glass.
    is_sharp: bool,
    errand: Errand,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Errand {
    Scatter,
    /// A shadow ray among masks. Its throughput is the light that it brings if it gets through.
    Pass,
    /// It brings what this source's object emits, if that is what it meets.
    Fetch(u32),
}

/// A path at a surface, which is turned to face it.
struct Vertex {
    path: Path,
    position: Vec3,
    departure: Departure,
    normal: Vec3,
    tangent: Vec3,
    outgoing: Vec3,
    values: Values,
    albedo: Vec3,
    /// How it is guided; `None` for a near mirror.
    finish: Option<Finish>,
    refracts: bool,
    cone: Cone,
    time: f32,
    dissolve: f32,
}

/// Light that arrives unless something is in its way.
struct Shadow {
    path: Path,
    /// Of a light's sample and of a ray that the surface scatters, each times its chance of being taken.
    densities: [f32; 2],
    /// A cell, and what its mixture's density adds to the latter.
    guided: (u32, f32),
    is_blocked: bool,
}

struct Rays<T> {
    queries: Vec<Query>,
    items: Vec<T>,
}

impl<T> Rays<T> {
    fn new() -> Self {
        Self { queries: Vec::new(), items: Vec::new() }
    }

    #[inline(always)]
    fn push(&mut self, query: Query, item: T) {
        self.queries.push(query);
        self.items.push(item);
    }

    fn clear(&mut self) {
        self.queries.clear();
        self.items.clear();
    }
}

/// What one bounce gives to the next, and to the picture.
struct Harvest {
    next: Rays<Path>,
    shadows: Rays<Shadow>,
    ledger: Ledger,
    workspace: Workspace,
}

/// One thread's means of following paths.
pub struct Wave<'s> {
    stage: &'s Stage<'s>,
    guide: Option<&'s Guide>,
    caster: Caster<'s>,
    wardrobe: Wardrobe<'s>,
    level: Level,
    current: Rays<Path>,
    arrivals: Vec<Arrival<'s>>,
    /// Those that need a batch, and their surfaces.
    batched: Vec<Arrival<'s>>,
    surfaces: Vec<Surface>,
    /// By the index of their model.
    vertices: [(Option<Model>, Vec<Vertex>); Model::COUNT],
    sightings: Vec<arrive::Sighting>,
    turns: Vec<allot::Turn>,
    harvest: Harvest,
}

/// The weight of the strategy with the density `own`.
#[inline(always)]
fn power_heuristic(own: f32, other: f32) -> f32 {
    let ratio = other / own;
    if other > 0.0 { 1.0 / (1.0 + ratio * ratio) } else { 1.0 }
}

impl<'s> Wave<'s> {
    /// The most paths that are worth starting together: more would spill from a core's cache.
    pub fn size() -> usize {
        crate::tune!("WAVE", 512.0) as usize
    }

    pub fn new(stage: &'s Stage<'s>, guide: Option<&'s Guide>) -> Self {
        Self {
            stage,
            guide,
            caster: Caster::new(stage.world),
            wardrobe: Wardrobe::new(stage),
            level: Level::new(),
            current: Rays::new(),
            arrivals: Vec::new(),
            batched: Vec::new(),
            surfaces: Vec::new(),
            vertices: Default::default(),
            sightings: Vec::new(),
            turns: Vec::new(),
            harvest: Harvest {
                next: Rays::new(),
                shadows: Rays::new(),
                ledger: Ledger::default(),
                workspace: Workspace::default(),
            },
        }
    }

    pub fn tally(&self) -> Tally {
        self.caster.tally()
    }

    /// One outcome for each seed.
    pub fn follow(&mut self, seeds: &[Seed], aperture: &Aperture) -> &[Outcome] {
        self.harvest.ledger.open(seeds.len(), false);
        dispatch!(self.level, simd => self.run(simd, seeds, aperture));
        &self.harvest.ledger.outcomes
    }

    /// Follows pilot paths, and appends what they found.
    pub fn explore(&mut self, seeds: &[Seed], lessons: &mut Vec<Lesson>) {
        self.harvest.ledger.open(seeds.len(), true);
        dispatch!(self.level, simd => self.run(simd, seeds, &Aperture::Square));
        self.harvest.ledger.settle(lessons);
    }

    #[simd]
    fn run<S: Simd>(&mut self, simd: S, seeds: &[Seed], aperture: &Aperture) {
        camera::start(simd, self.stage.frame, seeds, aperture, &mut self.harvest);
        while !self.harvest.next.items.is_empty() {
            std::mem::swap(&mut self.current, &mut self.harvest.next);
            self.harvest.next.clear();
            self.arrivals.clear();
            self.caster.nearest(&self.current.queries, "", &mut self.arrivals);
            self.arrive(simd);
            for (model, vertices) in &mut self.vertices {
                if let Some(model) = model.take() {
                    allot::allot(self.guide, self.harvest.ledger.is_learning, vertices, &mut self.turns);
                    for turns in self.turns.chunks(crate::lanes::LANES) {
                        scatter::scatter(
                            simd,
                            (self.stage, self.guide),
                            model,
                            vertices,
                            turns,
                            &mut self.harvest,
                        );
                    }
                    vertices.clear();
                }
            }
            self.cast_shadows(simd);
        }
    }

    #[simd]
    fn cast_shadows<S: Simd>(&mut self, simd: S) {
        let Harvest { next, shadows: Rays { queries, items }, ledger, .. } = &mut self.harvest;
        let has_masks = self.stage.has_masks;
        self.caster.occluded(queries, "", |index, hit| {
            if items[index].path.errand != Errand::Scatter {
                return;
            }
            let is_masked = has_masks && self.wardrobe.skin(hit.object).is_masked;
            items[index].is_blocked = !is_masked;
            items[index].path.errand = Errand::Pass;
        });
        for (query, Shadow { path, densities, guided: (cell, share), is_blocked }) in
            queries.iter().zip(&*items)
        {
            if *is_blocked {
                continue;
            }
            let mut scattered = densities[1];
            if let Some(guide) = self.guide.filter(|_| *share > 0.0) {
                scattered += share
                    * guide.mixtures[*cell as usize].density(
                        simd,
                        query.ray.origin.into(),
                        query.ray.direction.into(),
                    );
            }
            let throughput = path.throughput * power_heuristic(densities[0], scattered);
            match path.errand {
                Errand::Scatter => ledger.credit(path.account, throughput),
                Errand::Pass => next.push(*query, Path { throughput, ..*path }),
                Errand::Fetch(_) => {
                    let ray = tomales_trace::Ray { far: f32::INFINITY, ..query.ray };
                    next.push(
                        Query { ray, kind: tomales_shading::RayKind::Diffuse, ..*query },
                        Path { throughput, ..*path },
                    );
                }
            }
        }
        self.harvest.shadows.clear();
    }
}
