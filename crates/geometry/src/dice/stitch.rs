//! Micropolygons of one panel: rectangular inside, and zipped to its edges' own vertices.
//!
//! ```text
//! o-----o-----o-----o     the ring, whose vertices the neighbouring panels share
//! | \  / \   / \  / |
//! |  +--+--+--+--+  |     the lattice less its outermost vertices
//! o--+--+--+--+--+--o
//! ```
//!
//! Every micropolygon runs anticlockwise in `(u, v)`.

use super::grid::Blend;

/// Where a panel's shading points are among the vertices of its grid.
#[derive(Clone, Copy)]
pub struct Lattice {
    pub first: u16,
    pub cells: [u16; 2],
}

impl Lattice {
    fn vertex(&self, column: u16, row: u16) -> u16 {
        self.first + row * (self.cells[0] + 1) + column
    }

    /// The vertex `step` along a side and `inset` in from it.
    fn beside(&self, side: usize, step: u16, inset: u16) -> u16 {
        let [across, along] = self.cells;
        match side {
            0 => self.vertex(step, inset),
            1 => self.vertex(across - inset, step),
            2 => self.vertex(across - step, along - inset),
            _ => self.vertex(inset, along - step),
        }
    }

    /// Appends the quads that lie `inset` or more from the outside. They come in bands four wide,
    /// so that any eight in a row are close together.
    pub fn quads(&self, inset: u16, quads: &mut Vec<[u16; 4]>) {
        let [across, along] = self.cells;
        let pitch = across + 1;
        for band in (inset..across - inset).step_by(4) {
            for row in inset..along - inset {
                let corners = self.vertex(band, row)..self.vertex((band + 4).min(across - inset), row);
                quads.extend(corners.map(|corner| [corner, corner + 1, corner + pitch + 1, corner + pitch]));
            }
        }
    }

    /// How the ring vertex `step` of `segments` along a side takes its shading from the lattice.
    pub fn blend(&self, side: usize, step: u16, segments: u16) -> Blend {
        let place = step * self.cells[side % 2];
        let (cell, rest) = (place / segments, place % segments);
        let share = f32::from(rest) / f32::from(segments);
        Blend { from: self.beside(side, cell, 0), to: self.beside(side, cell + 1, 0), share }
    }

    /// Appends the strip between the inner vertices and a ring that starts at vertex `ring`.
    pub fn stitch(&self, ring: u16, sides: [u16; 4], quads: &mut Vec<[u16; 4]>) {
        if self.cells == [1, 1] {
            quads.push([ring, ring + 1, ring + 2, ring + 3]);
            return;
        }
        let ring_length: u16 = sides.iter().sum();
        let mut start = 0;
        for (side, segments) in sides.into_iter().enumerate() {
            let cells = self.cells[side % 2];
            let outer = |step: u16| if start + step == ring_length { ring } else { ring + start + step };
            let inner = |step: u16| self.beside(side, step, 1);
            let (mut out, mut within) = (0, 1);
            // Whether the ring's next segment has its middle before the lattice's.
            let ring_leads = |out: u16, within: u16| {
                within + 1 == cells
                    || (out < segments && (2 * out + 1) * cells <= (2 * within + 1) * segments)
            };
            while out < segments || within + 1 < cells {
                let (step_out, step_within) = if ring_leads(out, within) {
                    (true, within + 1 < cells && !ring_leads(out + 1, within))
                } else {
                    (out < segments && ring_leads(out, within + 1), true)
                };
                // Constant shading takes the first vertex, which as in the lattice has the least `u` and `v`.
                let triangle = |corners: [u16; 3], first: [usize; 4]| {
                    [0, 1, 2, 2].map(|turn| corners[(first[side] + turn) % 3])
                };
                quads.push(match (step_out, step_within) {
                    (true, true) => {
                        let corners = [outer(out), outer(out + 1), inner(within + 1), inner(within)];
                        [4, 5, 6, 7].map(|turn| corners[(turn - side) % 4])
                    }
                    (true, false) => triangle([outer(out), outer(out + 1), inner(within)], [0, 2, 2, 1]),
                    _ => triangle([inner(within + 1), inner(within), outer(out)], [2, 1, 0, 2]),
                });
                out += u16::from(step_out);
                within += u16::from(step_within);
            }
            start += segments;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn only_the_ring_is_left_as_a_boundary() {
        for cells in [[2, 2], [2, 9], [7, 3], [32, 20]] {
            for sides in [[1, 1, 1, 1], [32, 1, 4, 2], [8, 8, 8, 8], [2, 32, 16, 32]] {
                let (lattice, ring) = (Lattice { first: 0, cells }, 2000);
                let mut quads = Vec::new();
                lattice.quads(1, &mut quads);
                lattice.stitch(ring, sides, &mut quads);
                let mut unpaired = HashSet::new();
                for (from, to) in quads.iter().flat_map(|quad| (0..4).map(|i| (quad[i], quad[(i + 1) % 4]))) {
                    assert!(from == to || unpaired.remove(&(to, from)) || unpaired.insert((from, to)));
                }
                let length: u16 = sides.iter().sum();
                assert_eq!(
                    unpaired,
                    (0..length).map(|step| (ring + step, ring + (step + 1) % length)).collect()
                );
            }
        }
    }
}
