//! Follows a thousand paths together, one bounce at a time.
//!
//! ```text
//! camera -> trace -> arrive -> allot -> packet -+-> scatter -> trace ...
//!                      |                        +-> direct -> shadow rays
//!                      +-> emitters and skies
//! ```
//!
//! Lights' samples and scattered rays are weighed against each other by the power heuristic (Veach 1997).
//! No path's result depends on which others share its wave.

mod allot;
mod arrive;
mod camera;
mod direct;
mod ledger;
mod packet;
mod scatter;

use std::rc::Rc;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::Vec3A;
use tomales_shading::{RayKind, Workspace};
use tomales_trace::{Arrival, Caster, Contact, Query, Ray, Tally};

pub use self::camera::{Aperture, Seed};
pub use self::ledger::Outcome;
use self::ledger::{Account, Ledger};
use self::packet::{Group, Task};
use crate::bxdf::Model;
use crate::guide::{Guide, Lesson};
use crate::light::Rig;
use crate::skin::{Finish, Skin};
use crate::sobol::Key;
use crate::stage::Stage;
use crate::surface::{Surface, Wardrobe};

#[derive(Clone, Copy)]
struct Path {
    /// With the chances of its roulettes and splits.
    throughput: Vec3A,
    account: Account,
    key: Key,
    /// How many times it has scattered.
    depth: u16,
    /// How many paths would share its sample, had all its kin split as it did.
    kin: u16,
    /// That of the last direction, scaled to compare with a light's; infinite if no light's sample competes.
    density: f32,
    /// What the lights were told of the surface there.
    normal: Vec3A,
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

impl Path {
    #[inline(always)]
    fn new(throughput: Vec3A, account: Account, key: Key) -> Self {
        let (density, normal, errand) = (f32::INFINITY, Vec3A::ZERO, Errand::Scatter);
        Self {
            throughput,
            account,
            key,
            depth: 0,
            kin: 1,
            density,
            normal,
            sensitivity: 0.0,
            is_sharp: true,
            errand,
        }
    }
}

/// A path at a surface, which is turned to face it.
struct Vertex {
    normal: Vec3A,
    tangent: Vec3A,
    outgoing: Vec3A,
    ray: u32,
    arrival: u32,
    is_inside: bool,
}

/// What vertices refer to.
struct Bounce<'a> {
    stage: &'a Stage<'a>,
    guide: Option<&'a Guide>,
    rays: &'a Rays<Path>,
    arrivals: &'a [Arrival<'a>],
    contacts: &'a [Contact],
    skins: &'a [(Rc<Skin<'a>>, u32)],
    surfaces: &'a [Surface],
}

impl Bounce<'_> {
    #[inline(always)]
    fn path(&self, vertex: &Vertex) -> &Path {
        &self.rays.items[vertex.ray as usize]
    }

    #[inline(always)]
    fn contact(&self, vertex: &Vertex) -> &Contact {
        &self.contacts[vertex.arrival as usize]
    }

    fn rig(&self, vertex: &Vertex) -> Option<&Rig> {
        self.skins[vertex.arrival as usize].0.rig.as_deref()
    }

    #[inline(always)]
    fn finish(&self, vertex: &Vertex) -> &Finish {
        let (skin, own) = &self.skins[vertex.arrival as usize];
        self.surfaces.get(*own as usize).map_or(&skin.finish, |surface| &surface.finish)
    }
}

/// Light that arrives unless something is in its way.
struct Shadow {
    light: Vec3A,
    account: Account,
    key: Key,
    /// Of a light's sample and of a ray that the surface scatters, each times how many are taken.
    densities: [f32; 2],
    /// A cell, and what its mixture's density adds to the latter.
    guided: (u32, f32),
    /// `None` once it is blocked, and `Scatter` if it needs no further ray.
    errand: Option<Errand>,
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
    /// For each arrival: its contact, its skin, and the index of its surface if that is in range.
    contacts: Vec<Contact>,
    skins: Vec<(Rc<Skin<'s>>, u32)>,
    /// Whether each ray hit anything.
    marks: Vec<bool>,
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
    pub const SIZE: usize = 1024;

    pub fn new(stage: &'s Stage<'s>, guide: Option<&'s Guide>) -> Self {
        Self {
            stage,
            guide,
            caster: Caster::new(stage.world),
            wardrobe: Wardrobe::new(stage),
            level: Level::new(),
            current: Rays::new(),
            arrivals: Vec::new(),
            contacts: Vec::new(),
            skins: Vec::new(),
            marks: Vec::new(),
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
        self.harvest.ledger.open(seeds.len());
        dispatch!(self.level, simd => self.run(simd, seeds, aperture));
        &self.harvest.ledger.outcomes
    }

    /// Follows pilot paths, and appends what they found.
    pub fn explore(&mut self, seeds: &[Seed], lessons: &mut Vec<Lesson>) {
        self.harvest.ledger.open(seeds.len());
        self.harvest.ledger.is_learning = true;
        dispatch!(self.level, simd => self.run(simd, seeds, &Aperture::Square));
        self.harvest.ledger.settle(lessons);
    }

    #[simd]
    fn run<S: Simd>(&mut self, simd: S, seeds: &[Seed], aperture: &Aperture) {
        camera::start(simd, self.stage.frame, seeds, aperture, &mut self.harvest);
        while !self.harvest.next.items.is_empty() {
            std::mem::swap(&mut self.current, &mut self.harvest.next);
            self.harvest.next.clear();
            search(
                simd,
                self.stage,
                &self.caster,
                &self.current.queries,
                Wanted::Nearest,
                &mut self.arrivals,
            );
            self.arrive(simd);
            let Self { stage, guide, current, arrivals, contacts, skins, surfaces, harvest, turns, .. } =
                self;
            let bounce = Bounce { stage, guide: *guide, rays: current, arrivals, contacts, skins, surfaces };
            for (model, vertices) in &mut self.vertices {
                if let Some(model) = model.take() {
                    allot::allot(&bounce, &harvest.ledger, vertices, turns);
                    for turns in turns.chunks(crate::lanes::LANES) {
                        packet::serve(
                            simd,
                            &bounce,
                            Group { model, vertices, turns },
                            Task::Scatter,
                            harvest,
                        );
                    }
                    if self.wardrobe.has_met_rigs {
                        packet::light_by_rigs(simd, &bounce, Group { model, vertices, turns }, harvest);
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
        search(simd, self.stage, &self.caster, queries, Wanted::Any, &mut self.arrivals);
        for Arrival { ray, hit } in &self.arrivals {
            let is_masked = self.stage.has_masks && self.wardrobe.skin(hit.object).is_masked;
            items[*ray as usize].errand = is_masked.then_some(Errand::Pass);
        }
        for (query, shadow) in queries.iter().zip(&*items) {
            let Some(errand) = shadow.errand else { continue };
            let ([own, mut scattered], (cell, share)) = (shadow.densities, shadow.guided);
            if let Some(guide) = self.guide.filter(|_| share > 0.0) {
                let Ray { origin, direction, .. } = query.ray;
                scattered +=
                    share * guide.mixtures[cell as usize].density(simd, origin.into(), direction.into());
            }
            let light = shadow.light * power_heuristic(own, scattered);
            let path = || Path { depth: 1, errand, ..Path::new(light, shadow.account, shadow.key) };
            match errand {
                Errand::Scatter => ledger.credit(shadow.account, light),
                Errand::Pass => next.push(*query, path()),
                Errand::Fetch(_) => {
                    next.push(
                        Query {
                            ray: Ray { far: f32::INFINITY, ..query.ray },
                            kind: RayKind::Diffuse,
                            ..*query
                        },
                        path(),
                    );
                }
            }
        }
        self.harvest.shadows.clear();
    }
}

/// Which hit of each ray.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Nearest,
    Any,
}

/// Makes `arrivals` the hits of `queries`.
#[inline(always)]
fn search<'s, S: Simd>(
    simd: S,
    stage: &Stage<'s>,
    caster: &Caster<'s>,
    queries: &[Query],
    wanted: Wanted,
    arrivals: &mut Vec<Arrival<'s>>,
) {
    arrivals.clear();
    let is_any = wanted == Wanted::Any;
    match &stage.few {
        Some(few) => few.search(simd, caster, queries, is_any, arrivals),
        None if is_any => {
            caster.occluded(queries, "", |ray, hit| arrivals.push(Arrival { ray: ray as u32, hit }))
        }
        None => caster.nearest(queries, "", arrivals),
    }
}
