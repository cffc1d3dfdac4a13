//! The pipeline for one bucket: walk the split tree front to back, and sample what survives.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::Arc;

use tomales_film::Film;
use tomales_hider::{Frame, lock};
use tomales_math::Rect;
use tomales_trace::{Caster, World};

use crate::bound::{Extent, Sweep};
use crate::bust::Busted;
use crate::composite::Compositor;
use crate::cull::DepthPyramid;
use crate::sample::Sampler;
use crate::sparse;
use crate::split::{Growth, Node, Tools, Tree};
use crate::statistics::{Counter, Stage, Tally};
use crate::visible::VisiblePoints;

pub struct Worker<'a, 'tree> {
    frame: &'a Frame<'a>,
    tree: &'tree Tree<'a>,
    queue: BinaryHeap<Queued<'a>>,
    points: VisiblePoints,
    pyramid: DepthPyramid,
    sampler: Sampler,
    compositor: Compositor,
    tools: Tools,
    pub caster: Caster<'a>,
    pub tally: Tally,
}

/// Nodes come before grids at one depth, so grids are sampled in an order that is the same in every
/// bucket. The first hit at a depth wins; that is how ties go by identity.
struct Queued<'a> {
    order: u128,
    item: Item<'a>,
}

enum Item<'a> {
    Node(Arc<Node<'a>>),
    Grid(Arc<Busted>),
}

impl<'a> Queued<'a> {
    fn new(nearest: f32, node: &Node, item: Item<'a>) -> Self {
        let bits = nearest.to_bits();
        let depth = if nearest.is_sign_negative() { !bits } else { bits | 1 << 31 };
        let words = [depth, u32::from(matches!(item, Item::Grid(_))), node.rank, node.identity];
        Self { order: words.into_iter().fold(0, |order, word| order << 32 | u128::from(word)), item }
    }
}

impl Ord for Queued<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.order.cmp(&self.order)
    }
}

impl PartialOrd for Queued<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Queued<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Queued<'_> {}

impl<'a, 'tree> Worker<'a, 'tree> {
    pub fn new(world: &'a World<'a>, tree: &'tree Tree<'a>) -> Self {
        let frame = world.frame;
        Self {
            frame,
            tree,
            queue: BinaryHeap::new(),
            points: VisiblePoints::new(frame),
            pyramid: DepthPyramid::default(),
            sampler: Sampler::default(),
            compositor: Compositor::default(),
            tools: Tools::default(),
            caster: Caster::new(world),
            tally: Tally::default(),
        }
    }

    pub fn render(&mut self, pixels: Rect, film: &Film) -> Result<(), tomales_film::Error> {
        self.tally.enter(Stage::Cull);
        let cells = self.frame.cells(pixels);
        self.points.clear(cells, self.frame);
        self.pyramid.clear(&self.points);
        self.sampler.clear();
        self.enqueue(&self.tree.root.clone());
        while let Some(Queued { item, .. }) = self.queue.pop() {
            match item {
                Item::Node(node) if node.extent.nearest >= self.pyramid.farthest() => self.queue.clear(),
                Item::Node(node) if !self.cull(node.known_extent(), node.sweep.as_deref()) => {
                    self.split(&node)
                }
                Item::Grid(grid) if !self.cull(&grid.extent, None) => self.shade_and_sample(&grid),
                Item::Node(_) | Item::Grid(_) => {}
            }
        }
        self.tally.enter(Stage::Composite);
        self.tally.count(Counter::ListedPoints, self.points.lists.len());
        film.add_deep(pixels, &mut |row, columns| {
            self.compositor.list(&self.points, row, self.frame, columns)
        })?;
        self.compositor.composite(&mut self.points, self.frame);
        self.tally.enter(Stage::Filter);
        let result = self.points.expose(pixels, film);
        self.tally.enter(Stage::Idle);
        result
    }

    fn touches(&self, extent: &Extent) -> bool {
        !extent.cells.intersection(&self.points.cells).is_empty()
    }

    fn enqueue(&mut self, node: &Arc<Node<'a>>) {
        if self.touches(node.known_extent()) {
            self.queue.push(Queued::new(node.extent.nearest, node, Item::Node(node.clone())));
        }
    }

    fn cull(&mut self, extent: &Extent, sweep: Option<&Sweep>) -> bool {
        let hidden = self.pyramid.hides(extent, &self.points)
            || sweep.is_some_and(|sweep| self.sampler.misses(sweep, &self.points, self.frame));
        self.tally.count(Counter::Culled, usize::from(hidden));
        hidden
    }

    fn split(&mut self, node: &Arc<Node<'a>>) {
        match self.tree.grow(node, &self.points.cells, &mut self.tools, &mut self.tally) {
            Growth::Children(children) => children.iter().for_each(|child| self.enqueue(child)),
            Growth::Grid(grid) if self.touches(&grid.extent) => {
                self.queue.push(Queued::new(grid.extent.nearest, node, Item::Grid(grid)))
            }
            Growth::Grid(_) => {}
        }
    }

    fn shade_sparsely_and_sample(&mut self, grid: &Busted) {
        if !self.sampler.screen(grid, &self.points) {
            return;
        }
        let mut wanted = self.sampler.vertices_read(grid, &mut self.points, self.frame);
        if wanted.contains(&true) {
            self.tally.enter(Stage::Shade);
            let mut sparse = lock(grid.sparse(self.frame, &mut self.tools, &mut self.tally));
            let count = sparse.shade(&mut wanted, grid, &self.caster, &mut self.tools.workspace);
            self.tally.count(Counter::ShadedPoints, count);
            self.tally.enter(Stage::Sample);
            self.sampler.sample(grid, Some(&sparse.shading), &mut self.points, self.frame);
            self.pyramid.touch(&grid.extent.cells, &self.points);
        }
    }

    /// A grid is shaded only once one of its samples survives.
    fn shade_and_sample(&mut self, grid: &Busted) {
        self.tally.enter(Stage::Sample);
        if sparse::suits(&grid.subject, self.frame) {
            self.shade_sparsely_and_sample(grid);
        } else if self.sampler.screen(grid, &self.points)
            && (grid.is_shaded() || self.sampler.sample(grid, None, &mut self.points, self.frame))
        {
            self.tally.enter(Stage::Shade);
            let shading = grid.shading(&self.caster, &mut self.tools, &mut self.tally);
            self.tally.enter(Stage::Sample);
            self.sampler.sample(grid, Some(shading), &mut self.points, self.frame);
            self.pyramid.touch(&grid.extent.cells, &self.points);
        }
        self.tally.enter(Stage::Cull);
    }
}
