//! The pipeline for one bucket: walk the split tree front to back, and sample what survives.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::Arc;

use tomales_film::Film;
use tomales_math::Rect;

use crate::bound::Extent;
use crate::bust::Busted;
use crate::composite::Compositor;
use crate::cull::DepthPyramid;
use crate::frame::Frame;
use crate::sample::Sampler;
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
    pub tally: Tally,
}

/// Nodes come before grids at one depth, so grids are sampled in an order that is the same in every
/// bucket. The first hit at a depth wins; that is how ties go by identity.
struct Queued<'a> {
    nearest: f32,
    node: Arc<Node<'a>>,
    grid: Option<(Extent, Arc<Busted>)>,
}

impl Ord for Queued<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let tie = |queued: &Self| (queued.grid.is_some(), queued.node.rank, queued.node.identity);
        other.nearest.total_cmp(&self.nearest).then_with(|| tie(other).cmp(&tie(self)))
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
    pub fn new(frame: &'a Frame<'a>, tree: &'tree Tree<'a>) -> Self {
        Self {
            frame,
            tree,
            queue: BinaryHeap::new(),
            points: VisiblePoints::new(frame),
            pyramid: DepthPyramid::default(),
            sampler: Sampler::default(),
            compositor: Compositor::default(),
            tools: Tools::default(),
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
        while let Some(Queued { nearest, node, grid }) = self.queue.pop() {
            if nearest >= self.pyramid.farthest() {
                self.queue.clear();
            } else if let Some((extent, grid)) = grid {
                if !self.cull(&extent, None) {
                    self.shade_and_sample(&extent, &grid);
                }
            } else if !self.cull(&node.extent, Some(&node)) {
                self.split(node);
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

    fn enqueue(&mut self, node: &Arc<Node<'a>>) {
        if !node.extent.cells.intersection(&self.points.cells).is_empty() {
            self.queue.push(Queued { nearest: node.extent.nearest, node: node.clone(), grid: None });
        }
    }

    fn cull(&mut self, extent: &Extent, node: Option<&Node>) -> bool {
        let hidden = self.pyramid.hides(extent, &self.points)
            || node
                .and_then(|node| node.sweep.as_deref())
                .is_some_and(|sweep| self.sampler.misses(sweep, &self.points, self.frame));
        self.tally.count(Counter::Culled, usize::from(hidden));
        hidden
    }

    fn split(&mut self, node: Arc<Node<'a>>) {
        let wanted = |extent: &Extent| !self.pyramid.hides(extent, &self.points);
        match self.tree.grow(&node, &self.points.cells, wanted, &mut self.tools, &mut self.tally) {
            Growth::Children(children) => children.iter().for_each(|child| self.enqueue(child)),
            Growth::Grid(extent, Some(grid)) if !extent.cells.intersection(&self.points.cells).is_empty() => {
                self.queue.push(Queued { nearest: extent.nearest, node, grid: Some((extent, grid)) });
            }
            Growth::Grid(..) => {}
        }
    }

    /// A grid is shaded only once one of its samples survives.
    fn shade_and_sample(&mut self, extent: &Extent, grid: &Busted) {
        self.tally.enter(Stage::Sample);
        if self.sampler.screen(grid, &self.points)
            && (grid.is_shaded() || self.sampler.sample(grid, None, &mut self.points, self.frame))
        {
            self.tally.enter(Stage::Shade);
            let shading = grid.shading(self.frame, &mut self.tools, &mut self.tally);
            self.tally.enter(Stage::Sample);
            self.sampler.sample(grid, Some(shading), &mut self.points, self.frame);
            self.pyramid.touch(&extent.cells, &self.points);
        }
        self.tally.enter(Stage::Cull);
    }
}
