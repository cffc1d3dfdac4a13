//! Sheets: panels of flat faces, which a hider can sample whole instead of as micropolygons.
//!
//! A sheet is shaded on the same lattice as any panel. It has no ring of border vertices, so it
//! meets its neighbours only to within rounding, and whoever samples it must overlap them by that.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{DVec2, DVec3};

use super::edge::Edge;
use super::panel::{Border, Panel};
use super::patch::{Patch, Survey};
use super::{Dicer, Part, Piece, Scratch, Sites};
use crate::{Face, Vertices};

/// Smaller panels are better off sharing a grid.
const FEWEST_POINTS: usize = 48;
/// Larger sheets cost less to find, but more of what is hidden gets shaded.
const MOST_POINTS: usize = 1200;
const MOST_CELLS: f32 = 96.0;
/// A lens may spread a sheet over this many times its area. Past that, too few of the samples there hit it.
const GREATEST_SPREAD: f32 = 25.0;
/// How far a sheet's last corner may lie from the plane of the others, in shading steps.
const GREATEST_WARP: f32 = 1e-3;

/// A flat convex quadrilateral in camera space. Its point at `(u, v)` is
/// `corners[0] + (u + taper.x * u * v) * across + (v + taper.y * u * v) * along`, where `across` and
/// `along` lead to the second and third corners.
#[derive(Clone, Debug)]
pub struct Sheet {
    /// At (0, 0), (1, 0), (0, 1) and (1, 1).
    pub corners: [DVec3; 4],
    pub taper: DVec2,
    /// How far the last corner is from the plane.
    pub warp: f64,
    panel: Panel,
}

impl Sheet {
    /// The lattice has one more point than this each way, row by row.
    #[inline]
    pub fn cells(&self) -> [u16; 2] {
        self.panel.cells
    }

    pub(super) fn panel(&self) -> &Panel {
        &self.panel
    }
}

impl Piece {
    pub fn sheet(&self) -> Option<&Sheet> {
        if let Part::Sheet(sheet) = &self.part { Some(sheet) } else { None }
    }
}

impl Dicer {
    /// The patch as a piece of its own, if sheets are wanted and it can be one.
    pub(super) fn sheet(&self, survey: &Survey, face: &Face) -> Option<Piece> {
        let is_plain = self.wants_sheets && self.displacement.is_none() && !self.moves();
        let Patch { face: element, domain, edges, .. } = survey.patch;
        if !is_plain || !matches!(face, Face::Bilinear(_)) || edges.contains(&Edge::Collapsed) {
            return None;
        }
        let cells = survey.cells.map(|cells| cells.ceil().clamp(1.0, MOST_CELLS + 1.0));
        let panel = Panel { element, domain, cells: cells.map(|cells| cells as u16), border: Border::Free };
        if !(FEWEST_POINTS..=MOST_POINTS).contains(&panel.points())
            || cells[0].max(cells[1]) > MOST_CELLS
            || survey.is_uneven()
        {
            return None;
        }
        let corners =
            [0, 1, 2, 3].map(|corner| face.point(panel.domain.u[corner % 2], panel.domain.v[corner / 2]));
        let [a, b, c, d] = corners;
        let (across, along, twist) = (b - a, c - a, (d - c) - (b - a));
        let normal = across.cross(along);
        let taper = DVec2::new(twist.cross(along).dot(normal), across.cross(twist).dot(normal))
            / normal.length_squared();
        let warp = twist.dot(normal).abs() / normal.length();
        let bounds = tomales_math::Bounds::of_precise(corners);
        // Near the eye plane, the rounding of a vertex is no longer small on screen.
        let is_clear = bounds.min.z > self.ruler.near()
            && (!self.ruler.perspective() || bounds.max.z < 2.0 * bounds.min.z);
        let is_convex = taper.min_element().min(taper.element_sum()) > -0.75 && taper.max_element() < 3.0;
        let is_flat = warp <= f64::from(GREATEST_WARP * self.ruler.step_at(a.as_vec3()));
        let blur = self.ruler.blur_at(bounds.min.z).max(self.ruler.blur_at(bounds.max.z));
        let is_distinct = (cells[0] + blur) * (cells[1] + blur) <= GREATEST_SPREAD * cells[0] * cells[1];
        (is_clear && is_convex && is_flat && is_distinct).then(|| {
            self.piece(bounds, glam::Vec2::ZERO, Part::Sheet(Box::new(Sheet { corners, taper, warp, panel })))
        })
    }

    /// The shading points of a sheet.
    pub fn dice_sheet(&self, sheet: &Sheet, scratch: &mut Scratch) -> Sites {
        let (panel, mut sites) = (&sheet.panel, scratch.sites(0, sheet.panel.points()));
        if self.wants_tangents {
            let [us, vs] = panel.steps().map(|steps| steps.list());
            self.face(0, panel.element).evaluate(&us, &vs, self.wanted(), &mut sites.vertices);
        } else {
            dispatch!(Level::new(), simd => evaluate(simd, sheet, &mut sites.vertices));
        }
        sites.push_lattice(panel.element, panel.steps());
        self.orient(&mut sites);
        sites
    }
}

/// Appends the positions and normals of a sheet's lattice.
#[simd]
fn evaluate<S: Simd>(_: S, sheet: &Sheet, out: &mut Vertices) {
    /// Rows are written in whole runs of this many points, each over the spare ones of the last.
    const RUN: usize = 8;
    let ([a, b, c, d], [across, along]) = (sheet.corners, sheet.panel.cells.map(usize::from));
    let (count, normal) = (sheet.panel.points(), (d - a).cross(c - b).normalize_or(DVec3::Z).as_vec3());
    let (per_column, per_row) = (1.0 / across as f64, 1.0 / along as f64);
    for axis in 0..3 {
        out.normal[axis].resize(count, normal[axis]);
        let plane = &mut out.position[axis];
        plane.resize(count + RUN, 0.0);
        for row in 0..=along {
            let share = row as f64 * per_row;
            let (start, end) = (a[axis] + (c[axis] - a[axis]) * share, b[axis] + (d[axis] - b[axis]) * share);
            let step = (end - start) * per_column;
            let runs =
                plane[row * (across + 1)..][..(across + 1).next_multiple_of(RUN)].as_chunks_mut::<RUN>().0;
            for (index, run) in runs.iter_mut().enumerate() {
                let first = start + step * (index * RUN) as i32 as f64;
                for (lane, value) in run.iter_mut().enumerate() {
                    *value = (first + step * lane as f64) as f32;
                }
            }
        }
        plane.truncate(count);
    }
}
