//! Dicing surfaces. A panel is a regular lattice of shading points over a patch, with a ring of
//! border vertices that depend on the patch's edges alone.

use super::displace::Run;
use super::edge::Edge;
use super::patch::{BOTTOM, LEFT, Patch, RIGHT, TOP};
use super::sites::Steps;
use super::stitch::Lattice;
use super::{Dicer, Displace, Grid, Scratch};
use crate::Domain;

#[derive(Clone, Debug)]
pub struct Panel {
    /// A face, or a segment of a curve.
    pub element: u32,
    pub domain: Domain,
    pub cells: [u16; 2],
    pub border: Border,
}

#[derive(Clone, Copy, Debug)]
pub enum Border {
    Stitched([Edge; 4]),
    /// Nothing but the triangle between the ends and the middle of this side.
    Sliver(usize),
    /// The lattice's own outermost vertices.
    Free,
}

impl Panel {
    /// The sliver on one side of a patch that is `depth` micropolygons deep.
    pub fn sliver(patch: &Patch, side: usize, depth: f32) -> Self {
        let mut domain = patch.domain;
        let share = 1.0 / f64::from(depth.max(1.0));
        let [start, end] = if matches!(side, BOTTOM | TOP) { &mut domain.v } else { &mut domain.u };
        match side {
            BOTTOM | LEFT => *end = *start + (*end - *start) * share,
            _ => *start = *end - (*end - *start) * share,
        }
        Self { element: patch.face, domain, cells: [1, 1], border: Border::Sliver(side) }
    }

    pub fn points(&self) -> usize {
        usize::from(self.cells[0] + 1) * usize::from(self.cells[1] + 1)
    }

    /// The parameters of the lattice's columns and rows.
    pub fn steps(&self) -> [Steps; 2] {
        // Where an edge is one point there are no derivatives along it, so shading stays just off it.
        let inset = |side: usize| match self.border {
            Border::Stitched(edges) if edges[side] == Edge::Collapsed => 0.25,
            _ => 0.0,
        };
        let axes = [(self.domain.u, LEFT, RIGHT), (self.domain.v, BOTTOM, TOP)];
        std::array::from_fn(|axis| {
            let ([start, end], before, after) = axes[axis];
            let step = (end - start) / (f64::from(self.cells[axis]) + inset(before) + inset(after));
            Steps { first: start + step * inset(before), step, count: self.cells[axis] + 1 }
        })
    }

    /// The segments on each side of the ring.
    fn sides(&self) -> [u16; 4] {
        match self.border {
            Border::Stitched(edges) => edges.map(|edge| edge.segments().into()),
            Border::Sliver(side) => std::array::from_fn(|other| if other == side { 2 } else { 1 }),
            Border::Free => [0; 4],
        }
    }

    /// The exact parameters of the vertex `share` of the way along a side.
    fn ring_parameters(&self, side: usize, share: f64) -> [f64; 2] {
        let Domain { u: [left, right], v: [bottom, top] } = self.domain;
        match side {
            BOTTOM => [left + (right - left) * share, bottom],
            RIGHT => [right, bottom + (top - bottom) * share],
            TOP => [right - (right - left) * share, top],
            _ => [left, top - (top - bottom) * share],
        }
    }
}

impl Grid {
    /// The micropolygons of `panels`, with no vertices yet, and the parameters of all their rings.
    pub(super) fn of_panels(panels: &[Panel]) -> (Box<Self>, Vec<[f64; 2]>) {
        let points: usize = panels.iter().map(Panel::points).sum();
        let ring_length = panels.iter().flat_map(Panel::sides).map(usize::from).sum();
        let mut grid = Box::<Self>::default();
        grid.micropolygons.reserve(points + ring_length / 2);
        grid.blends.reserve(ring_length);
        let mut parameters = Vec::with_capacity(ring_length);
        let mut first = 0;
        for panel in panels {
            let (lattice, sides) = (Lattice { first, cells: panel.cells }, panel.sides());
            let ring = (points + parameters.len()) as u16;
            for (side, segments) in sides.into_iter().enumerate() {
                let share = 1.0 / f64::from(segments);
                parameters
                    .extend((0..segments).map(|step| panel.ring_parameters(side, f64::from(step) * share)));
                grid.blends.extend((0..segments).map(|step| lattice.blend(side, step, segments)));
            }
            match panel.border {
                Border::Stitched(_) => {
                    lattice.quads(1, &mut grid.micropolygons);
                    lattice.stitch(ring, sides, &mut grid.micropolygons);
                }
                Border::Sliver(side) => {
                    grid.micropolygons.push([0, 2, 1, 1].map(|step| ring + (side as u16 + step) % 5))
                }
                Border::Free => lattice.quads(0, &mut grid.micropolygons),
            }
            first += panel.points() as u16;
        }
        (grid, parameters)
    }
}

impl Dicer {
    pub(super) fn dice_panels(
        &self,
        panels: &[Panel],
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Box<Grid> {
        let (mut grid, parameters) = Grid::of_panels(panels);
        let mut faces = std::mem::take(&mut scratch.faces);
        for key in 0..self.keys.len() {
            faces.extend(panels.iter().map(|panel| self.face(key, panel.element)));
            let mut sites = scratch.sites(key, panels.iter().map(Panel::points).sum());
            for (panel, face) in panels.iter().zip(&faces) {
                let steps = panel.steps();
                face.evaluate(&steps[0].list(), &steps[1].list(), self.wanted(), &mut sites.vertices);
                sites.push_lattice(panel.element, steps);
            }
            self.orient(&mut sites);
            self.displace(&mut sites, shader);
            let mut positions = Vec::with_capacity(sites.len() + parameters.len());
            positions.extend(sites.positions());

            let mut rest = &parameters[..];
            let rings = panels.iter().zip(&faces).map(|(panel, face)| {
                let parameters;
                (parameters, rest) = rest.split_at(panel.sides().into_iter().map(usize::from).sum());
                Run { index: panel.element, face, parameters }
            });
            self.scattered_positions(key, rings, shader, scratch, &mut positions);
            grid.add_key(sites, positions);
            faces.clear();
        }
        scratch.faces = faces;
        grid.rim = parameters;
        grid
    }
}
