//! Turns rounds of pilot paths into a guide. A cell splits once it has seen enough to teach two.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::fit::{Ray, Region, first_guess, improve};
use super::{Cell, Guide, Mixture, Node, ROOTS};

const CHOICES: usize = 4;
/// The shares of guided directions that a cell chooses among. Some are always left to the surface.
/// None is 0: what guiding saves is rare samples, so a cell's own lessons often fail to show it.
const SHARES: [f32; CHOICES] = [0.3, 0.5, 0.7, 0.85];
/// A cell splits after this many lessons, of which this many found light.
const SPLIT_AFTER: [f64; 2] = [1500.0, 150.0];
/// What is left of earlier rounds after each round.
const FADE: f32 = 0.75;
/// Steps of fitting in each round.
const STEPS: usize = 3;
/// About as many rays are kept, and none may have more than this share of their weight.
const KEPT_RAYS: f32 = 400.0;
const HEAVIEST: f32 = 0.2;
/// Fewer rays than this are not fitted.
const FEWEST_RAYS: usize = 8;

/// What one scattering of a pilot path found. Light is over the surface's albedo.
#[derive(Clone, Copy, Default)]
pub struct Lesson {
    pub cell: u32,
    pub position: Vec3,
    pub direction: Vec3,
    /// One over the length of the scattered ray.
    pub nearness: f32,
    /// With which that direction was drawn, and with which the surface alone would draw it.
    pub density: f32,
    pub own_density: f32,
    /// The two estimates of the light that leaves the surface.
    pub direct: f32,
    pub scattered: f32,
}

/// Sums over lessons, in which old ones fade.
#[derive(Clone, Default)]
struct Tally {
    count: f64,
    light: f64,
    /// Of the direct light, the scattered light, and both.
    squares: [f64; 3],
    /// Of the scattered light, had each of the shares been guided.
    trials: [f64; CHOICES],
    /// Of the position, and of its square.
    place: [DVec3; 2],
    placed: f64,
    /// The lessons in which the scattered ray found light.
    lit: f64,
}

#[derive(Clone, Default)]
struct Pupil {
    tally: Tally,
    /// A fair selection of the rays that found light.
    rays: Vec<Ray>,
    mixture: Option<Mixture>,
}

enum Growth {
    Leaf(Box<Pupil>),
    Fork { axis: usize, plane: f32, halves: Box<[Growth; 2]> },
}

pub struct Student {
    pub guide: Guide,
    /// For each cell, its node and what it has seen.
    pupils: Vec<(usize, Pupil)>,
}

impl Student {
    pub fn new() -> Self {
        Self { guide: Guide::new(), pupils: (0..ROOTS).map(|node| (node, Pupil::default())).collect() }
    }

    pub fn learn(&mut self, lessons: &[Vec<Lesson>]) {
        let mut by_cell = vec![Vec::new(); self.pupils.len()];
        lessons.iter().flatten().for_each(|lesson| by_cell[lesson.cell as usize].push(lesson));
        let pupils = std::mem::take(&mut self.pupils).into_par_iter().zip(by_cell);
        let grown: Vec<_> = pupils.map(|((node, pupil), lessons)| (node, pupil.grow(&lessons))).collect();
        self.guide.cells.clear();
        self.guide.mixtures.clear();
        grown.into_iter().for_each(|(node, growth)| self.plant(node, growth));
    }

    /// The mean over all lessons of their cell's deviation over its mean; 0 if no light was found.
    pub fn noise(&self) -> f32 {
        let cells = self.guide.cells.iter().zip(&self.pupils).filter(|(cell, _)| cell.deviation > 0.0);
        let [sum, count] = cells.fold([0.0; 2], |[sum, count], (cell, (_, pupil))| {
            [sum + pupil.tally.count as f32 * cell.deviation / cell.mean, count + pupil.tally.count as f32]
        });
        sum / count.max(1.0)
    }

    fn plant(&mut self, node: usize, growth: Growth) {
        let guide = &mut self.guide;
        match growth {
            Growth::Leaf(pupil) => {
                guide.nodes[node] = Node::leaf(node, guide.cells.len());
                guide.cells.push(pupil.tally.cell(pupil.mixture.is_some()));
                guide.mixtures.push(pupil.mixture.clone().unwrap_or_default());
                self.pupils.push((node, *pupil));
            }
            Growth::Fork { axis, plane, halves } => {
                let first = guide.nodes.len();
                guide.nodes[node] = Node { plane, axis: axis as u8, first: first as u32, cell: 0 };
                guide.nodes.extend([guide.nodes[node]; 2]);
                (first..).zip(*halves).for_each(|(node, half)| self.plant(node, half));
            }
        }
    }
}

impl Tally {
    fn fade(&mut self, factor: f64) {
        let sums =
            [&mut self.count, &mut self.light].into_iter().chain(&mut self.squares).chain(&mut self.trials);
        sums.for_each(|sum| *sum *= factor);
    }

    fn locate(&mut self, lessons: &[&Lesson]) {
        for lesson in lessons {
            let position = lesson.position.as_dvec3();
            self.place = [self.place[0] + position, self.place[1] + position * position];
            self.lit += f64::from(lesson.scattered > 0.0);
        }
        self.placed += lessons.len() as f64;
    }

    /// The mean and the variance of the positions.
    fn spread(&self) -> [Vec3; 2] {
        let mean = self.place[0] / self.placed;
        [mean, (self.place[1] / self.placed - mean * mean).max(DVec3::ZERO)].map(|moment| moment.as_vec3())
    }

    /// The mixture has not been fitted to these lessons, so the trials are fair.
    #[simd]
    fn add<S: Simd>(&mut self, simd: S, lessons: &[&Lesson], mixture: Option<&Mixture>) {
        self.count += lessons.len() as f64;
        for lesson in lessons {
            let [direct, scattered] = [lesson.direct, lesson.scattered].map(f64::from);
            self.light += direct + scattered;
            for (sum, light) in self.squares.iter_mut().zip([direct, scattered, direct + scattered]) {
                *sum += light * light;
            }
            if let Some(mixture) = mixture
                && (scattered > 0.0 && lesson.density.is_finite())
            {
                let (own, guided) =
                    (lesson.own_density, mixture.density(simd, lesson.position, lesson.direction));
                for (sum, share) in self.trials.iter_mut().zip(SHARES) {
                    *sum += scattered
                        * scattered
                        * f64::from(lesson.density / (own + share * (guided - own)).max(1e-6));
                }
            }
        }
    }

    fn cell(&self, has_mixture: bool) -> Cell {
        if self.count < 16.0 || self.light <= 0.0 {
            return Cell::default();
        }
        let [direct, scattered, both] = self.squares.map(|sum| (sum / self.count).sqrt() as f32);
        let mean = (self.light / self.count) as f32;
        let best = (0..CHOICES).min_by(|&a, &b| self.trials[a].total_cmp(&self.trials[b])).unwrap_or(0);
        // Were a path's first cell thought free of noise, all that follows would be split.
        let deviation = (both * both - mean * mean).max(0.0).sqrt().max(0.2 * both);
        Cell { guided: if has_mixture { SHARES[best] } else { 0.0 }, direct, scattered, mean, deviation }
    }
}

impl Pupil {
    fn grow(mut self, lessons: &[&Lesson]) -> Growth {
        self.tally.locate(lessons);
        let [centre, variance] = self.tally.spread();
        let radius = variance.element_sum().sqrt();
        let is_roomy = radius > 1e-5 * centre.length();
        if is_roomy && self.tally.placed > SPLIT_AFTER[0] && self.tally.lit > SPLIT_AFTER[1] {
            let axis = variance.max_position();
            let old = &self;
            let half = |is_above: bool| {
                let holds = |position: Vec3| (position[axis] >= centre[axis]) == is_above;
                let mut tally =
                    Tally { place: Default::default(), placed: 0.0, lit: 0.0, ..old.tally.clone() };
                tally.fade(0.3);
                let rays = old.rays.iter().filter(|ray| holds(ray.origin)).copied().collect();
                let lessons: Vec<_> =
                    lessons.iter().filter(|lesson| holds(lesson.position)).copied().collect();
                Self { tally, rays, mixture: old.mixture.clone() }.grow(&lessons)
            };
            let halves = rayon::join(|| half(false), || half(true));
            return Growth::Fork { axis, plane: centre[axis], halves: Box::new(halves.into()) };
        }
        if !lessons.is_empty() {
            dispatch!(Level::new(), simd => self.study(simd, lessons, is_roomy.then_some(Region { centre, radius })));
        }
        Growth::Leaf(Box::new(self))
    }

    fn study<S: Simd>(&mut self, simd: S, lessons: &[&Lesson], region: Option<Region>) {
        self.tally.fade(FADE.into());
        self.tally.add(simd, lessons, self.mixture.as_ref());
        self.rays.iter_mut().for_each(|ray| ray.weight *= FADE);
        self.rays.extend(
            lessons.iter().filter(|lesson| lesson.scattered > 0.0 && lesson.density.is_finite()).map(
                |lesson| Ray {
                    origin: lesson.position,
                    direction: lesson.direction,
                    nearness: lesson.nearness,
                    weight: lesson.scattered,
                },
            ),
        );
        thin(&mut self.rays);
        if let Some(region) = region.filter(|_| self.rays.len() >= FEWEST_RAYS) {
            let mut mixture = self.mixture.take().unwrap_or_else(|| first_guess(&self.rays, region));
            for _ in 0..STEPS {
                mixture = improve(simd, &mixture, &self.rays, region);
            }
            self.mixture = Some(mixture);
        }
    }
}

/// Merges light rays into fewer by systematic sampling, and keeps any one from outweighing the rest.
fn thin(rays: &mut Vec<Ray>) {
    let total: f32 = rays.iter().map(|ray| ray.weight).sum();
    let (least, most) = (total / KEPT_RAYS, total * HEAVIEST);
    let mut carried = 0.5 * least;
    rays.retain_mut(|ray| {
        if ray.weight < least {
            carried += ray.weight;
            if carried < least {
                return false;
            }
            carried -= least;
        }
        ray.weight = ray.weight.max(least).min(most);
        ray.weight.is_normal()
    });
}
