//! A uniform grid. A ray's span is cut into layers of cells along x, each layer's part into rows
//! along y, and each row's into cells. That meets the cells in the order of a 3D line-drawing walk,
//! and also those that a thick ray only grazes.

use glam::{UVec3, Vec3A};

use super::{Cursor, LISTINGS, Subdivision};
use crate::ray::{Extent, Item, SLACK, Slabs, Span};

const CELLS_AN_ITEM: f32 = 4.0;
const MAX_SIDE: f32 = 512.0;

pub(super) struct Grid {
    corner: Vec3A,
    cell: Vec3A,
    shape: UVec3,
    /// What finding a cell may be wrong by, which grows with the grid's coordinates.
    slack: f32,
    /// Where each cell's members start, and where the last one's end.
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Grid {
    pub fn new(items: &[Item], extent: Extent) -> Self {
        let size = extent.size().clamp(Vec3A::splat(f32::MIN_POSITIVE), Vec3A::MAX);
        let slack = extent.min.abs().max(extent.max.abs()).max_element() * SLACK;
        let (starts, members) = (Vec::new(), Vec::new());
        let mut grid = Self { corner: extent.min, cell: size, shape: UVec3::ONE, slack, starts, members };
        // The finest grid of near cubes with neither too many cells nor too many listings.
        let mut side = MAX_SIDE;
        loop {
            let shape = (size / size.max_element() * side).round().max(Vec3A::ONE);
            (grid.shape, grid.cell) = (shape.as_uvec3(), size / shape);
            let listings = |item| grid.block(item).iter().map(|range| range.len()).product::<usize>();
            if shape.element_product() <= CELLS_AN_ITEM * items.len() as f32
                && items.iter().map(listings).sum::<usize>() <= LISTINGS * items.len()
            {
                break;
            }
            side *= 0.8;
        }

        let mut listings = Vec::new();
        for (member, item) in items.iter().enumerate() {
            let [xs, ys, zs] = grid.block(item);
            for (x, y) in xs.flat_map(|x| ys.clone().map(move |y| (x, y))) {
                listings.extend(zs.clone().map(|z| (grid.index([x, y, z]) as u32, member as u32)));
            }
        }
        listings.sort_unstable();
        grid.starts = vec![0; grid.shape.element_product() as usize + 1];
        listings.iter().for_each(|&(cell, _)| grid.starts[cell as usize + 1] += 1);
        (1..grid.starts.len()).for_each(|cell| grid.starts[cell] += grid.starts[cell - 1]);
        grid.members = listings.iter().map(|&(_, member)| member).collect();
        grid
    }

    fn index(&self, [x, y, z]: [u32; 3]) -> usize {
        ((x * self.shape.y + y) * self.shape.z + z) as usize
    }

    fn layer(&self, axis: usize, place: f32) -> u32 {
        (((place - self.corner[axis]) / self.cell[axis]) as u32).min(self.shape[axis] - 1)
    }

    /// The cells that an item touches.
    fn block(&self, Item { extent, .. }: &Item) -> [std::ops::Range<u32>; 3] {
        [0, 1, 2].map(|axis| {
            self.layer(axis, extent.min[axis] - self.slack)
                ..self.layer(axis, extent.max[axis] + self.slack) + 1
        })
    }

    /// The layers along one axis that the ray touches within `span`, each with its part of the span.
    fn layers(&self, slabs: Slabs, axis: usize, span: Span) -> impl Iterator<Item = (u32, Span)> {
        let (inverse, enter, leave) = (slabs.inverse[axis], slabs.enter[axis], slabs.leave[axis]);
        let first = self.layer(axis, (span.near - leave) / inverse);
        let last = self.layer(axis, (span.far - enter) / inverse);
        (0..=first.abs_diff(last)).map(move |step| {
            let layer = if last < first { first - step } else { first + step };
            let low = self.corner[axis] + layer as f32 * self.cell[axis];
            let (a, b) = (low * inverse, (low + self.cell[axis]) * inverse);
            (layer, Span { near: span.near.max(a.min(b) + enter), far: span.far.min(a.max(b) + leave) })
        })
    }
}

impl Subdivision for Grid {
    fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.members[..])
    }

    fn walk(&self, slabs: Slabs, span: Span) -> Box<dyn Cursor<'_> + '_> {
        let cells = self.layers(slabs, 0, span).flat_map(move |(x, layer)| {
            self.layers(slabs, 1, layer).flat_map(move |(y, row)| {
                self.layers(slabs, 2, row).map(move |(z, cell)| ([x, y, z], layer.near, cell.near))
            })
        });
        Box::new(Walk { grid: self, cells })
    }
}

struct Walk<'a, I> {
    grid: &'a Grid,
    /// Each cell, with where the ray enters its layer and where it enters the cell.
    cells: I,
}

impl<'a, I: Iterator<Item = ([u32; 3], f32, f32)>> Cursor<'a> for Walk<'a, I> {
    fn next(&mut self, far: f32, nodes: &mut u64) -> Option<&'a [u32]> {
        let (cell, ..) = self.cells.by_ref().take_while(|cell| cell.1 <= far).find(|cell| cell.2 <= far)?;
        *nodes += 1;
        let Grid { starts, members, .. } = self.grid;
        let index = self.grid.index(cell);
        Some(&members[starts[index] as usize..starts[index + 1] as usize])
    }
}
