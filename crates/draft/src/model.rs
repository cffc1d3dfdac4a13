//! A model: the levels of detail that all instances of a shape share.
//!
//! Polygon meshes bring their own simplified levels, and other surfaces are diced at several rates.
//! Below those come splats.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use tomales_geometry::{Form, PointStyle, Shape};
use tomales_math::Bounds;

use crate::splats::Scatterer;
use crate::tessellate::{Soup, Tessellator, is_trimmed};

/// Elements to a pack: one SIMD vector.
pub const PACK: usize = 8;
/// Packs that are culled together.
pub const CHUNK: usize = 32;
/// The most steps across a model, when it is smooth and when it is displaced.
const FINEST: [f32; 2] = [1024.0, 2048.0];
/// Nanoseconds of one core, roughly. Only their ratio matters: the governor measures the rest.
const TRIANGLE_COST: f32 = 12.0;
const SPLAT_COST: f32 = 8.0;

pub struct Model {
    pub bounds: Bounds,
    /// The area that it covers, in the mean over all directions.
    pub silhouette: f32,
    /// From the cheapest to the truest.
    pub levels: Vec<Level>,
}

pub struct Level {
    /// How far it strays from the shape.
    pub error: f32,
    pub cost: f32,
    /// The radius of its first splat, or 0.
    pub grain: f32,
    pub elements: Elements,
    /// The bounds of each chunk; none if there is only one.
    pub chunks: Vec<Bounds>,
    /// For each element, the records of its corners.
    pub corners: Vec<[u32; 3]>,
    pub records: Vec<f32>,
}

/// Packs are padded with zeros.
pub enum Elements {
    /// Three coordinates for each of three corners.
    Triangles(Vec<[[f32; PACK]; 9]>),
    /// Centre and radius.
    Splats(Vec<[[f32; PACK]; 4]>),
}

/// What decides how finely a model is made.
pub struct Measures {
    /// From lengths in the shape to lengths in the model.
    pub scale: f32,
    /// About the model's diagonal.
    pub size: f32,
    /// Of any level that is diced, but for the first.
    pub most_triangles: usize,
}

impl Model {
    pub fn new(tessellator: &mut Tessellator, shape: &Arc<Shape>, measures: Measures) -> Self {
        let Measures { scale, size, most_triangles } = measures;
        let is_displaced = tessellator.is_displaced();
        let soups = match &shape.form {
            Form::Mesh(_) if !is_displaced => simplified(tessellator, shape, scale),
            Form::Mesh(_) | Form::Surface(_) => diced(tessellator, shape, size, most_triangles),
            Form::Curves(_) => vec![(tessellator.soup(shape, f32::INFINITY), 0.0)],
            Form::Points(points) => {
                // A scan's points merge within a step, and a sphere within one is a disc.
                let is_spheres = points.style == PointStyle::Sphere && !points.positions.is_empty();
                let least = if is_spheres { scale * points.width(0) } else { 0.0 };
                vec![(tessellator.soup(shape, least.max(size / FINEST[0])), 0.0)]
            }
        };
        let bounds = soups.iter().map(|(soup, _)| bound(&soup.triangles, &soup.discs));
        let bounds = bounds.fold(Bounds::EMPTY, Bounds::union);
        let Some((finest, _)) = soups.last().filter(|_| !bounds.is_empty()) else {
            return Self { bounds, silhouette: 0.0, levels: Vec::new() };
        };
        let scatterer = Scatterer::new(finest, &bounds, tessellator.record_width());
        let silhouette = 0.25 * scatterer.outer_area;
        let counts =
            (0..).map(|power| 1 << (2 * power)).take_while(|count| 3 * count <= finest.corners.len());
        let mut levels = Vec::new();
        for count in counts {
            let error = scatterer.radius(count).max(0.25 * bounds.size().length() / (count as f32).sqrt());
            let is_beaten =
                |(soup, other): &(Soup, f32)| *other <= error && cost(soup) <= count as f32 * SPLAT_COST;
            if !soups.iter().any(is_beaten) {
                levels.push(Level::new(scatterer.scatter(count), error));
            }
        }
        levels.extend(soups.into_iter().map(|(soup, error)| Level::new(soup, error)));
        levels.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        // Triangles stay even where splats beat them, since splats cannot stand close to the eye.
        let mut least = f32::INFINITY;
        levels.retain_mut(|level| {
            let is_kept = level.error < least || matches!(level.elements, Elements::Triangles(_));
            least = least.min(level.error);
            is_kept && !level.corners.is_empty()
        });
        Self { bounds, silhouette, levels }
    }
}

/// Soups with their errors, from coarse to fine.
fn simplified(tessellator: &mut Tessellator, shape: &Arc<Shape>, scale: f32) -> Vec<(Soup, f32)> {
    let Some(levels) = shape.levels() else { return vec![(tessellator.soup(shape, f32::INFINITY), 0.0)] };
    let soup = |level| (tessellator.soup(&levels.shape(level), f32::INFINITY), scale * levels.error(level));
    (0..=levels.coarsest()).rev().map(soup).collect()
}

fn diced(tessellator: &mut Tessellator, shape: &Arc<Shape>, size: f32, most: usize) -> Vec<(Soup, f32)> {
    let is_displaced = tessellator.is_displaced();
    let is_trimmed = is_trimmed(shape);
    let mut soups: Vec<(Soup, f32)> = Vec::new();
    let mut steps = if is_displaced || is_trimmed { 8.0 } else { 1.0 };
    loop {
        let soup = tessellator.soup(shape, size / steps);
        let error = if is_displaced || is_trimmed { 0.25 * size / steps } else { soup.sag };
        let count = soup.corners.len();
        // Curvature sets the rate of the first few steps, which then come out alike.
        soups.pop_if(|(coarser, _)| 2 * count < 3 * coarser.corners.len());
        soups.push((soup, error));
        if steps >= FINEST[usize::from(is_displaced)] || 4 * count > most || error < 1e-5 * size {
            return soups;
        }
        steps = (2.0 * steps).max(16.0);
    }
}

fn cost(soup: &Soup) -> f32 {
    soup.triangles.len() as f32 * TRIANGLE_COST + soup.discs.len() as f32 * SPLAT_COST
}

fn bound(triangles: &[[[f32; 3]; 3]], discs: &[[f32; 4]]) -> Bounds {
    let around = |&disc: &[f32; 4]| Bounds::of([Vec4::from(disc).truncate()]).padded(disc[3]);
    let flat = Bounds::of(triangles.as_flattened().iter().map(|&corner| Vec3::from(corner)));
    discs.iter().map(around).fold(flat, Bounds::union)
}

/// Turns rows of `N` floats into packs.
fn packs<const N: usize>(floats: &[f32]) -> Vec<[[f32; PACK]; N]> {
    let pack = |rows: &[f32]| {
        std::array::from_fn(|plane| std::array::from_fn(|lane| *rows.get(lane * N + plane).unwrap_or(&0.0)))
    };
    floats.chunks(N * PACK).map(pack).collect()
}

impl Level {
    fn new(soup: Soup, error: f32) -> Self {
        let (cost, grain) = (cost(&soup), soup.discs.first().map_or(0.0, |disc| disc[3]));
        let Soup { triangles, discs, corners, mut records, .. } = soup;
        let mut chunks = Vec::new();
        if corners.len() > CHUNK * PACK {
            chunks.extend(triangles.chunks(CHUNK * PACK).map(|triangles| bound(triangles, &[])));
            chunks.extend(discs.chunks(CHUNK * PACK).map(|discs| bound(&[], discs)));
        }
        let elements = if discs.is_empty() {
            Elements::Triangles(packs(triangles.as_flattened().as_flattened()))
        } else {
            Elements::Splats(packs(discs.as_flattened()))
        };
        records.shrink_to_fit();
        Self { error, cost, grain, elements, chunks, corners, records }
    }
}
