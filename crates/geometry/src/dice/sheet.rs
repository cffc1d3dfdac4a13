//! Sheets: panels of flat faces, which a hider can sample whole instead of as micropolygons.
//!
//! A sheet is shaded on the same lattice as any panel. It has no ring of border vertices, so it
//! meets its neighbours only to within rounding, and whoever samples it must overlap them by that.

use glam::{DVec2, DVec3};

use super::edge::Edge;
use super::panel::{Border, Panel};
use super::{Dicer, Part, Piece, Scratch, Sites};
use crate::Face;

/// Smaller panels are better off sharing a grid.
const FEWEST_POINTS: usize = 48;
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
    /// The panel as a piece of its own, if sheets are wanted and it can be one.
    pub(super) fn sheet(&self, panel: &Panel, face: &Face) -> Option<Piece> {
        let (Face::Bilinear(_), Border::Stitched(edges)) = (face, panel.border) else { return None };
        let is_plain = self.wants_sheets && self.displacement.is_none() && !self.moves();
        if !is_plain || panel.points() < FEWEST_POINTS || edges.contains(&Edge::Collapsed) {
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
        (is_clear && is_convex && is_flat).then(|| {
            self.piece(
                bounds,
                glam::Vec2::ZERO,
                Part::Sheet(Box::new(Sheet { corners, taper, warp, panel: panel.clone() })),
            )
        })
    }

    /// The shading points of a sheet.
    pub fn dice_sheet(&self, sheet: &Sheet, scratch: &mut Scratch) -> Sites {
        let (panel, mut sites) = (&sheet.panel, scratch.sites(0, sheet.panel.points()));
        let steps = panel.steps();
        self.face(0, panel.element).evaluate(
            &steps[0].list(),
            &steps[1].list(),
            self.wanted(),
            &mut sites.vertices,
        );
        sites.push_lattice(panel.element, steps);
        self.orient(&mut sites);
        sites
    }
}
