//! Explain: pictures of the hider's own work. Grids are painted in place of being shaded.
//!
//! What is culled, and what each pixel costs, are learnt in a rehearsal: the frame is rendered as
//! usual, and its samples are thrown away.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use glam::{IVec2, Vec3};
use tomales_film::Film;
use tomales_geometry::dice::Blend;
use tomales_hider::{Control, Explanation, Frame, Statistics, lock};
use tomales_math::{Rect, hash};
use tomales_scene::Scene;

use crate::bust::{Busted, Unshaded};
use crate::for_each_bucket;
use crate::shade::{Opacities, Shading};
use crate::split::Cast;
use crate::visible::{ALPHA, VisiblePoints};

/// Costs are kept for squares of pixels, no more than about this many.
const MOST_SQUARES: usize = 1 << 22;
const CULLED: Vec3 = Vec3::new(1.0, 0.52, 0.12);

struct Explainer {
    explanation: Explanation,
    is_rehearsal: AtomicBool,
    /// The objects of which the rehearsal shaded anything.
    shaded: Mutex<HashSet<u32>>,
    costs: Mutex<Costs>,
}

/// One worker's share in an explanation.
pub struct Witness {
    explainer: Arc<Explainer>,
    since: Instant,
}

/// Draws an explanation of a frame to `film`, on the current thread pool.
pub fn explain(
    scene: &Scene,
    film: &Film,
    control: &Control,
    explanation: Explanation,
) -> Result<Statistics, tomales_film::Error> {
    let frame = Frame::new(scene, film, control.log);
    let rehearses = matches!(explanation, Explanation::Culled | Explanation::Cost);
    let costs = Mutex::new(Costs::new(&frame, explanation == Explanation::Cost));
    let explainer =
        Arc::new(Explainer { explanation, is_rehearsal: rehearses.into(), shaded: Mutex::default(), costs });
    let pass = |cast: Cast, film: Option<&Film>, start: f32| {
        let progress = |share: f32| (control.progress)(start + share / (1.0 + f32::from(rehearses)));
        for_each_bucket(&frame, cast, &Control { progress: &progress, ..*control }, |worker, pixels| {
            worker.explain(pixels, film, Witness { explainer: explainer.clone(), since: Instant::now() })
        })
    };
    let rehearsal = rehearses.then(|| pass(Cast::All, None, 0.0)).transpose()?;
    explainer.is_rehearsal.store(false, Ordering::Relaxed);
    lock(&explainer.costs).settle();
    let cast = match explanation {
        Explanation::Grids => Cast::All,
        Explanation::Depth | Explanation::Culled => Cast::Layers,
        Explanation::Size | Explanation::Detail | Explanation::Cost => Cast::Micropolygons,
    };
    let statistics = pass(cast, Some(film), 0.5 * f32::from(rehearses))?;
    Ok(rehearsal.unwrap_or(statistics))
}

impl Witness {
    fn is_rehearsal(&self) -> bool {
        self.explainer.is_rehearsal.load(Ordering::Relaxed)
    }

    pub fn is_timing(&self) -> bool {
        self.explainer.explanation == Explanation::Cost && self.is_rehearsal()
    }

    /// Spreads the time since the last charge over some cells.
    pub fn charge(&mut self, cells: &Rect) {
        if self.is_timing() {
            let microseconds = 1e6 * self.since.elapsed().as_secs_f64();
            lock(&self.explainer.costs).add(cells, microseconds);
            self.since = Instant::now();
        }
    }

    /// What stands in for a grid's shading, unless it is to be shaded in earnest.
    pub fn paint(&self, grid: &Busted, unshaded: &Unshaded, frame: &Frame) -> Option<Shading> {
        let (Explainer { explanation, shaded, .. }, identity) =
            (&*self.explainer, grid.subject.object.identity);
        if self.is_rehearsal() {
            if *explanation == Explanation::Culled {
                lock(shaded).insert(identity);
            }
            return None;
        }
        let mut reliefs = reliefs(unshaded, frame);
        Blend::extend(&unshaded.blends, &mut reliefs);
        let lit = |color: Vec3| reliefs.iter().map(|relief| color * relief).collect();
        // Clear layers add up their colours, so red counts them. Green is hidden as usual.
        let (colors, opacities) = match explanation {
            Explanation::Grids => (lit(random_color(grid.identity)), Opacities::Opaque),
            Explanation::Size => (
                areas(grid, frame).into_iter().map(|area| explanation.color(area)).collect(),
                Opacities::Opaque,
            ),
            Explanation::Detail => {
                (lit(explanation.color(grid.subject.dicer.shape().detail)), Opacities::Opaque)
            }
            Explanation::Cost => (lit(Vec3::ONE), Opacities::Opaque),
            Explanation::Culled if lock(shaded).contains(&identity) => {
                (lit(Vec3::Y), Opacities::Uniform(Vec3::Y))
            }
            Explanation::Culled | Explanation::Depth => {
                (vec![Vec3::X; reliefs.len()], Opacities::Uniform(Vec3::ZERO))
            }
        };
        Some(Shading {
            colors: colors.into_iter().map(Vec3::into).collect(),
            opacities,
            extras: vec![vec![0.0; reliefs.len()]; frame.scene.film.extra_floats],
        })
    }

    /// Turns a bucket's composited samples into the colours of the picture.
    pub fn develop(&self, points: &mut VisiblePoints) {
        let (explanation, cells, size) = (self.explainer.explanation, points.cells, points.plane_size);
        let costs = (explanation == Explanation::Cost).then(|| lock(&self.explainer.costs));
        for (row, y) in cells.rows().enumerate() {
            for (at, x) in (row * points.stride..).zip(cells.columns()) {
                let [red, green, blue, alpha] =
                    [0, 1, 2, ALPHA].map(|plane| points.planes[plane * size + at]);
                let color = match (explanation, &costs) {
                    (_, Some(costs)) => explanation.color(costs.at(x, y)) * (0.3 * red + 1.0 - 0.3 * alpha),
                    (Explanation::Depth, _) if red > 0.5 => explanation.color(red),
                    (Explanation::Culled, _) => {
                        Vec3::splat(0.5 * green).lerp(CULLED, 0.85 * red / (red + 4.0))
                    }
                    _ => Vec3::new(red, green, blue),
                };
                for (plane, value) in color.extend(1.0).to_array().into_iter().enumerate() {
                    points.planes[plane * size + at] = value;
                }
            }
        }
    }
}

/// For each shading point, a brightness that shows the shape.
fn reliefs(unshaded: &Unshaded, frame: &Frame) -> Vec<f32> {
    let [x, y, z] = &unshaded.sites.vertices.normal;
    let relief = |(at, position): (usize, Vec3)| {
        let sight = if frame.optics.perspective { position.normalize_or_zero() } else { Vec3::Z };
        0.4 + 0.6 * Vec3::new(x[at], y[at], z[at]).dot(sight).abs().min(1.0)
    };
    unshaded.sites.positions().enumerate().map(relief).collect()
}

fn random_color(identity: u32) -> Vec3 {
    let mut random = hash::Stream::new(identity);
    Vec3::from_array([(); 3].map(|()| random.between(0.2, 1.0)))
}

/// For each vertex, the mean area in pixels of its micropolygons.
fn areas(grid: &Busted, frame: &Frame) -> Vec<f32> {
    let (camera, positions) = (&frame.scene.camera, &grid.positions[0]);
    let raster = |point: Vec3| camera.raster(point.with_z(point.z.max(camera.near)).as_dvec3());
    let mut sums = vec![(0.0, 0.0); positions.len()];
    for quad in grid.micropolygons.iter().map(|quad| quad.map(usize::from)) {
        let [a, b, c, d] = quad.map(|vertex| raster(positions[vertex]));
        let area = match grid.radii.get(quad[0]) {
            Some(radius) => {
                std::f64::consts::PI * a.distance_squared(raster(positions[quad[0]] + Vec3::X * radius))
            }
            None => 0.5 * (c - a).perp_dot(d - b).abs(),
        };
        quad.iter().for_each(|&vertex| sums[vertex] = (sums[vertex].0 + area as f32, sums[vertex].1 + 1.0));
    }
    sums.into_iter().map(|(sum, count)| sum / f32::max(count, 1.0)).collect()
}

/// Time spread over rectangles. Until it is settled, only their corners are marked (Crow 1984).
struct Costs {
    /// In cells, as is the side of a square.
    window: Rect,
    side: IVec2,
    pixels_to_a_square: f64,
    stride: usize,
    sums: Vec<f64>,
}

impl Costs {
    fn new(frame: &Frame, is_wanted: bool) -> Self {
        let (width, height) = (frame.window.width(), frame.window.height());
        let side = (width * height / MOST_SQUARES).isqrt() + 1;
        let (stride, rows) = (width / side + 2, if is_wanted { height / side + 2 } else { 0 });
        Self {
            window: frame.cells(frame.window),
            side: frame.samples * side as i32,
            pixels_to_a_square: (side * side) as f64,
            stride,
            sums: vec![0.0; stride * rows],
        }
    }

    fn square(&self, x: i32, y: i32) -> [usize; 2] {
        (IVec2::new(x - self.window.left, y - self.window.top) / self.side).as_usizevec2().into()
    }

    fn add(&mut self, cells: &Rect, time: f64) {
        let cells = cells.intersection(&self.window);
        if cells.is_empty() {
            return;
        }
        let [left, top] = self.square(cells.left, cells.top);
        let [right, bottom] = self.square(cells.right - 1, cells.bottom - 1).map(|last| last + 1);
        let share = time / (((right - left) * (bottom - top)) as f64 * self.pixels_to_a_square);
        for (x, y, sign) in [(left, top, 1.0), (right, top, -1.0), (left, bottom, -1.0), (right, bottom, 1.0)]
        {
            self.sums[y * self.stride + x] += sign * share;
        }
    }

    fn settle(&mut self) {
        for row in self.sums.chunks_mut(self.stride) {
            (1..row.len()).for_each(|x| row[x] += row[x - 1]);
        }
        (self.stride..self.sums.len()).for_each(|at| self.sums[at] += self.sums[at - self.stride]);
    }

    /// For a pixel, by one of its cells.
    fn at(&self, x: i32, y: i32) -> f32 {
        let [x, y] = self.square(x, y);
        self.sums[y * self.stride + x] as f32
    }
}
