//! Bust: bounds each micropolygon of a grid in sample cells.
//!
//! Projection only picks the candidate samples. Vertices stay in camera space for the hit test.

use std::sync::{Arc, Mutex, OnceLock};

use fearless_simd::{Level, dispatch, f32x4, i32x4, prelude::*};
use fearless_simd_macros::simd;
use glam::{IVec4, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use smallvec::SmallVec;
use tomales_geometry::Coverage;
use tomales_geometry::dice::{Blend, Grid, Outline, Sheet, Sites};
use tomales_hider::{Frame, Optics, Subject, lock};
use tomales_math::{Bounds, Rect};
use tomales_shading::Messages;
use tomales_trace::Caster;

use crate::bound::{Extent, Project, REMOTE, UNHIDDEN, nearest_depth};
use crate::sample::Flat;
use crate::shade::{Shading, shade};
use crate::sparse::Sparse;
use crate::split::Tools;
use crate::statistics::{Counter, Tally};

/// Once blur makes the bounds of micropolygons this many times larger, samples look for
/// micropolygons instead of micropolygons for samples.
const LARGE_BLUR: f32 = 10.0;
/// The bytes of a vertex and its micropolygon, roughly, before or after shading.
const VERTEX_BYTES: usize = 80;

/// So many micropolygons in a row are tested against a bucket together.
pub const RUN: usize = 16;

/// A grid that is ready to be sampled.
pub struct Busted {
    pub subject: Arc<Subject>,
    pub identity: u32,
    pub extent: Extent,
    pub bytes: usize,
    pub positions: SmallVec<[Vec<Vec3>; 1]>,
    pub micropolygons: Vec<[u16; 4]>,
    pub radii: Vec<f32>,
    pub outline: Outline,
    pub reach: Reach,
    /// The surface parameters of each vertex, if a trim curve crosses the grid.
    pub trim_parameters: Vec<Vec2>,
    unshaded: Mutex<Option<Unshaded>>,
    shading: OnceLock<Shading>,
    /// In place of `shading`, where that suits.
    sparse: OnceLock<Box<Mutex<Sparse>>>,
}

/// What a grid's samples are looked for with.
pub enum Reach {
    Footprints(Footprints),
    /// The bounds of the whole grid at each time key.
    Swept(SmallVec<[Bounds; 2]>),
    /// A sheet, which is diced only when it is shaded.
    Flat(Box<Flat>),
}

/// Rectangles of cells are `[left, top, -right, -bottom]`, so that one maximum clips them.
pub struct Footprints {
    /// For each micropolygon.
    pub cells: Vec<[i32; 4]>,
    pub nearest: Vec<f32>,
    /// For each [`RUN`] of micropolygons.
    pub runs: Vec<[i32; 4]>,
}

/// What only shading needs.
pub struct Unshaded {
    pub sites: Sites,
    pub blends: Vec<Blend>,
    pub messages: Option<Messages>,
}

/// Buffers that one thread reuses.
#[derive(Default)]
pub struct Room {
    pose: Vec<Vec3>,
    projection: Projection,
}

#[derive(Default)]
struct Projection {
    /// For each vertex, the least `[x, y, -x, -y]` in cells that blur takes it to.
    reach: Vec<Vec4>,
    /// For each vertex, its least depth.
    nearest: Vec<f32>,
}

impl Busted {
    pub fn new(
        grid: Grid,
        messages: Option<Messages>,
        subject: &Arc<Subject>,
        identity: u32,
        room: &mut Room,
    ) -> Self {
        if let Some(probed) = &subject.probed {
            probed.note_move(grid.furthest_move);
        }
        let (mut extent, reach) = bound(&grid, subject, &subject.optics, room);
        extent.nearest -= grid.outline.depth();
        if subject.surrounds_eye {
            extent.nearest = UNHIDDEN;
        }
        let trim_parameters = trim(&grid, subject).unwrap_or_else(|| {
            extent = Extent::EMPTY;
            Vec::new()
        });
        let Grid { sites, blends, positions, micropolygons, radii, outline, .. } = grid;
        Self {
            subject: subject.clone(),
            identity,
            extent,
            bytes: positions[0].len() * (VERTEX_BYTES + positions.len() * size_of::<Vec3>()),
            positions,
            micropolygons,
            radii,
            outline,
            reach,
            trim_parameters,
            unshaded: Mutex::new(Some(Unshaded { sites, blends, messages })),
            shading: OnceLock::new(),
            sparse: OnceLock::new(),
        }
    }

    pub fn flat(sheet: &Sheet, subject: &Arc<Subject>, identity: u32) -> Self {
        let (flat, extent) = Flat::new(sheet, subject);
        let points: usize = sheet.cells().into_iter().map(|cells| usize::from(cells) + 1).product();
        Self {
            subject: subject.clone(),
            identity,
            extent,
            bytes: size_of::<Self>() + size_of::<Flat>() + points * size_of::<Vec3>(),
            positions: SmallVec::new(),
            micropolygons: Vec::new(),
            radii: Vec::new(),
            outline: Outline::Whole,
            reach: Reach::Flat(Box::new(flat)),
            trim_parameters: Vec::new(),
            unshaded: Mutex::new(None),
            sparse: OnceLock::new(),
            shading: OnceLock::new(),
        }
    }

    /// The depth at which its turn comes. A sheet waits for its middle, so that a wall which runs away
    /// from the eye comes after the one that hides it.
    pub fn turn(&self) -> f32 {
        self.extent.nearest + if let Reach::Flat(flat) = &self.reach { 0.5 * flat.thickness() } else { 0.0 }
    }

    pub fn is_shaded(&self) -> bool {
        self.shading.get().is_some()
    }

    pub fn sparse(&self, frame: &Frame, tools: &mut Tools, tally: &mut Tally) -> &Mutex<Sparse> {
        self.sparse.get_or_init(|| {
            let unshaded = lock(&self.unshaded).take().expect("a grid is shaded once");
            tally.count(Counter::ShadedGrids, 1);
            Box::new(Sparse::new(unshaded, &self.subject, frame, &mut tools.workspace).into())
        })
    }

    pub fn shading(&self, caster: &Caster, tools: &mut Tools, tally: &mut Tally) -> &Shading {
        self.shading.get_or_init(|| {
            let unshaded = match &self.reach {
                Reach::Flat(flat) => Unshaded {
                    sites: self.subject.dicer.dice_sheet(&flat.sheet, &mut tools.dicing),
                    // A spare colour, since painting reads whole vectors.
                    blends: vec![Blend { from: 0, to: 0, share: 0.0 }],
                    messages: None,
                },
                _ => lock(&self.unshaded).take().expect("a grid is shaded once"),
            };
            tally.count(Counter::ShadedGrids, 1);
            tally.count(Counter::ShadedPoints, unshaded.sites.len());
            let painted =
                tools.witness.as_ref().and_then(|witness| witness.paint(self, &unshaded, caster.world.frame));
            let shading = painted.unwrap_or_else(|| shade(unshaded, self, caster, tools));
            tools.charge(&self.extent.cells);
            shading
        })
    }
}

/// The parameters to test hits with: none if all of the grid is kept, and `None` if none of it is.
fn trim(grid: &Grid, subject: &Subject) -> Option<Vec<Vec2>> {
    let Some(trim) = subject.trim() else { return Some(Vec::new()) };
    let plane = |value: fn(f32, f32) -> f32| {
        let mut values = vec![0.0; grid.sites.len()];
        subject.dicer.parametric(&grid.sites, value, &mut values);
        values
    };
    let mut parameters: Vec<Vec2> =
        plane(|u, _| u).into_iter().zip(plane(|_, v| v)).map(Vec2::from).collect();
    Blend::extend(&grid.blends, &mut parameters);
    let least = parameters.iter().copied().fold(Vec2::INFINITY, Vec2::min);
    match trim.classify(least.into(), parameters.iter().copied().fold(Vec2::NEG_INFINITY, Vec2::max).into()) {
        Coverage::Kept => Some(Vec::new()),
        Coverage::Mixed => Some(parameters),
        Coverage::Removed => None,
    }
}

fn bound(grid: &Grid, subject: &Subject, optics: &Optics, room: &mut Room) -> (Extent, Reach) {
    let (motion, Room { pose, projection }) = (&subject.motion, room);
    let widest = grid.radii.iter().copied().fold(0.0, f32::max) * Vec3::new(1.0, 1.0, 0.0);
    projection.clear(grid);
    let keys: SmallVec<[Bounds; 2]> = (0..motion.times.len())
        .map(|key| projection.add(motion.pose(key, &grid.positions, pose), &grid.radii, optics))
        .map(|Bounds { min, max }| Bounds { min: min - widest, max: max + widest })
        .collect();
    let whole = keys.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    let (blurred, crosses_near) = (!motion.is_still() || optics.lens_radius > 0.0, whole.min.z < optics.near);
    if whole.max.z < optics.near || whole.min.z > optics.far || (blurred && crosses_near) {
        return (optics.bound_moving(&keys), Reach::Swept(keys));
    }
    let nearest = nearest_depth(whole.min.z, whole.max.z);
    let mut footprints = projection.footprints(grid, whole.min.z - nearest);
    if crosses_near {
        for (cells, corners) in footprints.cells.iter_mut().zip(&grid.micropolygons) {
            let corners = corners.map(|vertex| grid.positions[0][usize::from(vertex)]);
            if corners.iter().any(|corner| corner.z < optics.near) {
                *cells = cut_at_near(corners, optics);
            }
        }
        footprints.runs = footprints.cells.chunks(RUN).map(enclosing).collect();
    }
    let [left, top, right, bottom] = enclosing(&footprints.runs);
    let extent = Extent { cells: Rect { left, top, right: -right, bottom: -bottom }, nearest };
    if blurred {
        projection.clear(grid);
        projection.add(
            motion.pose(0, &grid.positions, pose),
            &grid.radii,
            &Optics { lens_radius: 0.0, ..*optics },
        );
        let stretches = (keys.len() - 1).max(1) as f32;
        if work(&footprints.cells) * stretches > LARGE_BLUR * work(&projection.footprints(grid, 0.0).cells) {
            return (extent, Reach::Swept(keys));
        }
    }
    (extent, Reach::Footprints(footprints))
}

fn enclosing(cells: &[[i32; 4]]) -> [i32; 4] {
    cells.iter().fold(IVec4::splat(REMOTE as i32), |all, &one| all.min(one.into())).into()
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

    /// Depths are lessened by `rounding`.
    fn footprints(&self, grid: &Grid, rounding: f32) -> Footprints {
        dispatch!(Level::new(), simd => footprints(simd, self, &grid.micropolygons, rounding))
    }
}

/// One instruction, unlike `f32::min`.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[simd]
fn footprints<S: Simd>(
    simd: S,
    projection: &Projection,
    micropolygons: &[[u16; 4]],
    rounding: f32,
) -> Footprints {
    let count = micropolygons.len();
    let (mut cells, mut nearest, mut runs) =
        (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count.div_ceil(RUN)));
    let (reach, depths) = (&projection.reach[..], &projection.nearest[..projection.reach.len()]);
    for members in micropolygons.chunks(RUN) {
        let (mut run, mut run_cells, mut run_nearest) =
            (i32x4::splat(simd, REMOTE as i32), [[0; 4]; RUN], [0.0; RUN]);
        for ((&[a, b, c, d], cells), nearest) in members.iter().zip(&mut run_cells).zip(&mut run_nearest) {
            let [a, b, c, d] = [usize::from(a), usize::from(b), usize::from(c), usize::from(d)];
            let least = reach[a].min(reach[b]).min(reach[c].min(reach[d]));
            let least = f32x4::load_array(simd, least.to_array())
                .min(REMOTE)
                .max(-REMOTE)
                .floor()
                .to_int::<i32x4<S>>();
            (run, *cells) = (run.min(least), least.to_array());
            *nearest = lesser(lesser(depths[a], depths[b]), lesser(depths[c], depths[d])) - rounding;
        }
        cells.extend_from_slice(&run_cells[..members.len()]);
        nearest.extend_from_slice(&run_nearest[..members.len()]);
        runs.push(run.to_array());
    }
    Footprints { cells, nearest, runs }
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
