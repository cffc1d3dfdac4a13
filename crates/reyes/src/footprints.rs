//! Bounds each micropolygon of a grid in sample cells.
//!
//! Projection only picks the candidate samples. Vertices stay in camera space for the hit test.
//! Rectangles of cells are `[left, top, -right, -bottom]`, so that one maximum clips them.

use fearless_simd::{Level, dispatch, f32x4, i32x4, prelude::*};
use fearless_simd_macros::simd;
use glam::{IVec4, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use smallvec::SmallVec;
use tomales_geometry::dice::Grid;
use tomales_hider::{Optics, Subject};
use tomales_math::{Bounds, Rect};

use crate::bound::{Extent, Project, REMOTE, nearest_depth};
use crate::bust::Reach;

/// Once blur makes the bounds of micropolygons this many times larger, samples look for
/// micropolygons instead of micropolygons for samples.
const LARGE_BLUR: f32 = 10.0;
/// So many micropolygons in a row are tested against a bucket together.
pub const RUN: usize = 16;

pub struct Footprints {
    /// The rectangle around each [`RUN`] of micropolygons.
    pub runs: Vec<[i32; 4]>,
    /// For each micropolygon, how far its rectangle lies inside its run's, or less if that does not fit.
    pub insets: Vec<[u16; 4]>,
    pub nearest: Vec<f32>,
}

/// Buffers that one thread reuses.
pub struct Room {
    /// All the cells that are sampled.
    window: Rect,
    pose: Vec<Vec3>,
    projection: Projection,
    /// The rectangle of each micropolygon.
    cells: Vec<[i32; 4]>,
}

#[derive(Default)]
struct Projection {
    /// For each vertex, the least `[x, y, -x, -y]` in cells that blur takes it to.
    reach: Vec<Vec4>,
    /// For each vertex, its least depth.
    nearest: Vec<f32>,
}

impl Room {
    pub fn new(window: Rect) -> Self {
        Self { window, pose: Vec::new(), projection: Projection::default(), cells: Vec::new() }
    }

    pub fn bound(&mut self, grid: &Grid, subject: &Subject) -> (Extent, Reach) {
        let (Subject { motion, optics, .. }, Self { window, pose, projection, cells }) = (subject, self);
        let widest = grid.radii.iter().copied().fold(0.0, f32::max) * Vec3::new(1.0, 1.0, 0.0);
        projection.clear(grid);
        let keys: SmallVec<[Bounds; 2]> = (0..motion.times.len())
            .map(|key| projection.add(motion.pose(key, &grid.positions, pose), &grid.radii, optics))
            .map(|Bounds { min, max }| Bounds { min: min - widest, max: max + widest })
            .collect();
        if grid.micropolygons.is_empty() {
            return (Extent::EMPTY, Reach::Swept(keys));
        }
        let whole = keys.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let is_blurred = !motion.is_still() || optics.lens_radius > 0.0;
        let crosses_near = whole.min.z < optics.near;
        if whole.max.z < optics.near || whole.min.z > optics.far || (is_blurred && crosses_near) {
            return (optics.bound_moving(&keys), Reach::Swept(keys));
        }
        let nearest = nearest_depth(whole.min.z, whole.max.z);
        let depths = projection.bound(grid, whole.min.z - nearest, cells);
        for (cells, corners) in cells.iter_mut().zip(&grid.micropolygons).take_while(|_| crosses_near) {
            let corners = corners.map(|vertex| grid.positions[0][usize::from(vertex)]);
            if corners.iter().any(|corner| corner.z < optics.near) {
                *cells = cut_at_near(corners, optics);
            }
        }
        let footprints = dispatch!(Level::new(), simd => pack(simd, cells, depths, *window));
        let [left, top, right, bottom] =
            footprints.runs.iter().fold(IVec4::splat(REMOTE as i32), |all, &run| all.min(run.into())).into();
        let extent = Extent { cells: Rect { left, top, right: -right, bottom: -bottom }, nearest };
        if is_blurred {
            let blurred = work(cells) * (keys.len() - 1).max(1) as f32;
            let pinhole = Optics { lens_radius: 0.0, ..*optics };
            projection.clear(grid);
            projection.add(motion.pose(0, &grid.positions, pose), &grid.radii, &pinhole);
            projection.bound(grid, 0.0, cells);
            if blurred > LARGE_BLUR * work(cells) {
                return (extent, Reach::Swept(keys));
            }
        }
        (extent, Reach::Footprints(footprints))
    }
}

/// The candidate samples of all micropolygons.
fn work(cells: &[[i32; 4]]) -> f32 {
    cells.iter().map(|&[left, top, right, bottom]| (left + right) as f32 * (top + bottom) as f32).sum()
}

impl Projection {
    fn clear(&mut self, grid: &Grid) {
        self.reach.clear();
        self.reach.resize(grid.positions[0].len(), Vec4::INFINITY);
        self.nearest.clear();
        self.nearest.resize(self.reach.len(), f32::INFINITY);
    }

    /// Takes in one pose of the vertices, and returns their bounds.
    fn add(&mut self, positions: &[Vec3], radii: &[f32], optics: &Optics) -> Bounds {
        let both_ways = |vector: Vec2| Vec4::new(vector.x, vector.y, -vector.x, -vector.y);
        let (scale, offset) = (both_ways(optics.scale), both_ways(optics.offset) - optics.slack);
        let (mut least, mut greatest) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        let is_sharp = optics.lens_radius == 0.0 && radii.is_empty();
        for (vertex, ((position, reach), nearest)) in
            positions.iter().zip(&mut self.reach).zip(&mut self.nearest).enumerate()
        {
            let point = position.extend(0.0);
            let mut spread = point.xyxy() * scale;
            if !is_sharp {
                spread -= scale.abs()
                    * (optics.lens_radius * optics.defocus(position.z).abs()
                        + radii.get(vertex).unwrap_or(&0.0));
            }
            *reach = (spread / optics.w(position.z) + offset).min(*reach);
            *nearest = lesser(position.z, *nearest);
            (least, greatest) = (point.min(least), point.max(greatest));
        }
        Bounds { min: least.truncate(), max: greatest.truncate() }
    }

    /// Writes the rectangle of each micropolygon, and returns their least depths, less `rounding`.
    fn bound(&self, grid: &Grid, rounding: f32, cells: &mut Vec<[i32; 4]>) -> Vec<f32> {
        let mut nearest = vec![0.0; grid.micropolygons.len()];
        cells.resize(nearest.len(), [0; 4]);
        dispatch!(Level::new(), simd => bound(simd, self, &grid.micropolygons, rounding, cells, &mut nearest));
        nearest
    }
}

/// One instruction, unlike `f32::min`.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[simd]
fn bound<S: Simd>(
    simd: S,
    projection: &Projection,
    micropolygons: &[[u16; 4]],
    rounding: f32,
    cells: &mut [[i32; 4]],
    nearest: &mut [f32],
) {
    let (reach, depths) = (&projection.reach[..], &projection.nearest[..projection.reach.len()]);
    for ((&[a, b, c, d], cells), nearest) in micropolygons.iter().zip(cells).zip(nearest) {
        let [a, b, c, d] = [usize::from(a), usize::from(b), usize::from(c), usize::from(d)];
        let least = f32x4::load_array(simd, reach[a].min(reach[b]).min(reach[c].min(reach[d])).to_array());
        *cells = least.min(REMOTE).max(-REMOTE).floor().to_int::<i32x4<S>>().to_array();
        *nearest = lesser(lesser(depths[a], depths[b]), lesser(depths[c], depths[d])) - rounding;
    }
}

#[simd]
fn pack<S: Simd>(simd: S, cells: &[[i32; 4]], nearest: Vec<f32>, window: Rect) -> Footprints {
    let clip = i32x4::load_array(simd, [window.left, window.top, -window.right, -window.bottom]);
    let (mut runs, mut insets) = (vec![[0; 4]; cells.len().div_ceil(RUN)], vec![[0; 4]; cells.len()]);
    for ((members, insets), run) in cells.chunks(RUN).zip(insets.chunks_mut(RUN)).zip(&mut runs) {
        let mut around = i32x4::splat(simd, REMOTE as i32);
        for &cells in members {
            around = around.min(i32x4::load_array(simd, cells));
        }
        around = around.max(clip);
        *run = around.to_array();
        for (&cells, insets) in members.iter().zip(insets) {
            let inset = (i32x4::load_array(simd, cells) - around).max(0).min(u16::MAX as i32);
            *insets = [inset[0] as u16, inset[1] as u16, inset[2] as u16, inset[3] as u16];
        }
    }
    Footprints { runs, insets, nearest }
}

/// The cells of the part of a micropolygon that lies beyond the near plane.
fn cut_at_near(corners: [Vec3; 4], optics: &Optics) -> [i32; 4] {
    let (corners, near) = (corners.map(|corner| corner.as_dvec3()), f64::from(optics.near));
    let (mut least, mut greatest) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for inside in corners.iter().filter(|corner| corner.z >= near) {
        // Hits are accepted by an interpolated depth, so the cut is as uncertain as that.
        let cuts = corners.iter().filter(|corner| corner.z < near).map(|outside| {
            let share = (inside.z - near) / (inside.z - outside.z);
            inside.lerp(*outside, share + 1e-6).with_z(near)
        });
        for point in cuts.chain([*inside]) {
            let slope = (point.xy() / f64::from(optics.w(point.z as f32))).as_vec2();
            (least, greatest) = (least.min(slope), greatest.max(slope));
        }
    }
    if least.x > greatest.x {
        return [REMOTE as i32; 4];
    }
    let Rect { left, top, right, bottom } = optics.cells_between(least, greatest).padded(1, 1);
    [left, top, -right, -bottom]
}
