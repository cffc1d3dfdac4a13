//! Turns a blobby's field into triangles, by surface nets (Gibson 1998): a vertex in each cell of a lattice
//! that the surface crosses, and a quadrilateral across each edge that it crosses.
//!
//! An octree skips every box whose interval misses the surface, so the work follows the surface's area.

use std::collections::HashMap;

use glam::{DVec3, DVec4, IVec3, Vec3};

use super::key::Key;
use super::program::Program;
use super::{Blobby, THRESHOLD};
use crate::Shape;

/// Cells along each side of the octree's smallest boxes.
const BLOCK: i32 = 4;
const SIDE: usize = BLOCK as usize + 1;

struct Contour<'a> {
    blobby: &'a Blobby,
    origin: DVec3,
    cell: f64,
    /// The vertex of each cell that has one.
    vertices: HashMap<IVec3, u32>,
    /// The four cells round each crossed edge, anticlockwise from outside.
    crossings: Vec<[IVec3; 4]>,
    keys: Vec<Key<'a>>,
    samples: Vec<DVec4>,
    flow: Vec<f64>,
    shares: Vec<(usize, f64)>,
}

/// The surface at each key, from a lattice of cubes of this size round the first.
pub(super) fn contour(keys: &[Blobby], cell: f64) -> Vec<Shape> {
    let blobby = &keys[0];
    let [min, max] = blobby.support;
    let mut contour = Contour {
        blobby,
        origin: min - cell,
        cell,
        vertices: HashMap::new(),
        crossings: Vec::new(),
        keys: keys.iter().map(|key| Key::new(key, blobby)).collect(),
        samples: Vec::new(),
        flow: Vec::new(),
        shares: Vec::new(),
    };
    if min.cmple(max).all() {
        let cells = ((max - min).max_element() / cell) as u32 + 3;
        contour.visit(&blobby.program, IVec3::ZERO, (cells.next_power_of_two() as i32).max(BLOCK));
    }

    let triangles = contour.triangles();
    contour.keys.into_iter().map(|key| key.into_shape(triangles.clone())).collect()
}

/// One of the eight corners of the unit cube.
fn corner(index: usize) -> IVec3 {
    IVec3::new(index as i32, index as i32 >> 1, index as i32 >> 2) & 1
}

impl Contour<'_> {
    fn point(&self, lattice: DVec3) -> DVec3 {
        self.origin + lattice * self.cell
    }

    /// The field less its threshold, so that it is positive inside.
    fn sample(&mut self, program: &Program, point: DVec3) -> DVec4 {
        program.sample(&self.blobby.leaves, point, &mut self.samples) - DVec4::W * THRESHOLD
    }

    fn visit(&mut self, program: &Program, first: IVec3, size: i32) {
        // The margin keeps rounding from hiding a crossing on the box's own border.
        let region = [self.point(first.as_dvec3() - 1e-6), self.point((first + size).as_dvec3() + 1e-6)];
        if region[0].cmpgt(self.blobby.support[1] + self.cell).any() {
            return;
        }
        let (program, [least, most]) = program.pruned(&self.blobby.leaves, &region);
        if least > THRESHOLD || most <= THRESHOLD {
            return;
        }
        if size == BLOCK {
            return self.block(&program, first);
        }
        for child in 0..8 {
            self.visit(&program, first + corner(child) * (size / 2), size / 2);
        }
    }

    fn block(&mut self, program: &Program, first: IVec3) {
        let offset = |index: usize, side: usize| {
            IVec3::from([index % side, index / side % side, index / (side * side)].map(|step| step as i32))
        };
        let values: [f64; SIDE * SIDE * SIDE] = std::array::from_fn(|index| {
            self.sample(program, self.point((first + offset(index, SIDE)).as_dvec3())).w
        });
        for local in (0..BLOCK.pow(3) as usize).map(|index| offset(index, BLOCK as usize)) {
            let strides = IVec3::new(1, SIDE as i32, (SIDE * SIDE) as i32);
            let values: [f64; 8] =
                std::array::from_fn(|index| values[(local + corner(index)).dot(strides) as usize]);
            let inside = values.map(|value| value > 0.0);
            if inside == [inside[0]; 8] {
                continue;
            }
            let cell = first + local;
            self.add_vertex(program, cell, &values);
            for axis in (0..3).filter(|axis| inside[1 << axis] != inside[0]) {
                let (a, b) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
                let (a, b) = if inside[0] { (a, b) } else { (b, a) };
                self.crossings.push([cell, cell - a, cell - a - b, cell - b]);
            }
        }
    }

    /// Starts at the mean of the crossings on a cell's edges, and takes two steps of Newton's method within it.
    fn add_vertex(&mut self, program: &Program, cell: IVec3, values: &[f64; 8]) {
        let edges = (0..8).flat_map(|start| [1, 2, 4].map(|step| (start, start | step)));
        let crossings =
            edges.filter(|&(start, end)| (values[start] > 0.0) != (values[end] > 0.0)).map(|(start, end)| {
                let along =
                    Some(values[start] / (values[start] - values[end])).filter(|along| along.is_finite());
                corner(start).as_dvec3().lerp(corner(end).as_dvec3(), along.unwrap_or(0.5)).extend(1.0)
            });
        let mut point = self.point(cell.as_dvec3() + crossings.sum::<DVec4>().project());
        let (low, high) = (self.point(cell.as_dvec3()), self.point((cell + 1).as_dvec3()));
        let mut sample = self.sample(program, point);
        for _ in 0..2 {
            let step = sample.truncate() * (sample.w / sample.truncate().length_squared());
            if step.is_finite() {
                point = (point - step).max(low).min(high);
                sample = self.sample(program, point);
            }
        }
        self.vertices.insert(cell, self.vertices.len() as u32);
        if self.keys.iter().any(Key::needs_shares) {
            program.shares(&self.samples, &mut self.flow, &mut self.shares);
        }
        let normal = (-sample.truncate()).normalize_or(DVec3::Z);
        self.keys.iter_mut().for_each(|key| key.push(point, normal, &self.shares));
    }

    /// Cuts each quadrilateral along its shorter diagonal.
    fn triangles(&self) -> Vec<u32> {
        let mut indices = Vec::with_capacity(6 * self.crossings.len());
        let position = |vertex: u32| Vec3::from(self.keys[0].positions[vertex as usize]);
        for cells in &self.crossings {
            // A cell is missing only where an endless surface leaves the lattice.
            if let [Some(&a), Some(&b), Some(&c), Some(&d)] = cells.map(|cell| self.vertices.get(&cell)) {
                let shorter =
                    position(a).distance_squared(position(c)) <= position(b).distance_squared(position(d));
                indices.extend(if shorter { [a, b, c, a, c, d] } else { [a, b, d, b, c, d] });
            }
        }
        indices
    }
}
