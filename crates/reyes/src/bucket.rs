//! The pipeline for one bucket: walk the split tree front to back, and sample what survives.

use std::sync::Arc;

use tomales_film::Film;
use tomales_geometry::dice::Outline;
use tomales_hider::Frame;
use tomales_math::Rect;
use tomales_trace::{Caster, World};

use crate::bound::{Extent, Sweep};
use crate::bust::{Busted, Reach};
use crate::composite::Compositor;
use crate::cull::DepthPyramid;
use crate::deferred::Deferred;
use crate::explain::Witness;
use crate::sample::{Flat, Paint, Sampler, strips};
use crate::sparse;
use crate::split::{Tools, Tree};
use crate::statistics::{Counter, Stage, Tally};
use crate::visible::VisiblePoints;
use crate::walk::Walk;

pub struct Worker<'a, 'tree> {
    frame: &'a Frame<'a>,
    tree: &'tree Tree<'a>,
    walk: Walk<'a>,
    points: VisiblePoints,
    pyramid: DepthPyramid,
    sampler: Sampler,
    deferred: Deferred,
    compositor: Compositor,
    tools: Tools,
    pub caster: Caster<'a>,
    pub tally: Tally,
}

impl<'a, 'tree> Worker<'a, 'tree> {
    pub fn new(world: &'a World<'a>, tree: &'tree Tree<'a>) -> Self {
        let frame = world.frame;
        Self {
            frame,
            tree,
            walk: Walk::default(),
            points: VisiblePoints::new(frame),
            pyramid: DepthPyramid::default(),
            sampler: Sampler::default(),
            deferred: Deferred::default(),
            compositor: Compositor::default(),
            tools: Tools::new(frame),
            caster: Caster::new(world),
            tally: Tally::default(),
        }
    }

    pub fn begin_job(&mut self, pixels: Rect) {
        self.walk.begin_job(&self.tree.root, self.frame.cells(pixels));
    }

    /// Finds the visible points of a bucket of the job.
    pub fn hide(&mut self, pixels: Rect) -> &VisiblePoints {
        self.tally.enter(Stage::Cull);
        let (cells, mut walk) = (self.frame.cells(pixels), std::mem::take(&mut self.walk));
        self.points.clear(cells, self.frame);
        self.pyramid.clear(&self.points, self.frame.scene.occlusion_threshold);
        self.sampler.clear();
        walk.begin_bucket(cells);
        while let Some(turn) = walk.next(self.pyramid.farthest()) {
            self.settle_solids(walk.bounds(turn).0.nearest);
            if !self.cull(walk.bounds(turn)) {
                match walk.grid(turn) {
                    Some(grid) if let Reach::Flat(flat) = &grid.reach => self.shade_and_paint(grid, flat),
                    Some(grid) => self.shade_and_sample(grid),
                    None => {
                        walk.descend(turn, |node| {
                            self.tree.grow(node, &cells, &mut self.tools, &mut self.tally)
                        });
                        continue;
                    }
                }
                if let Some(witness) = &mut self.tools.witness {
                    witness.charge(&walk.bounds(turn).0.cells.intersection(&cells));
                }
            }
            walk.release(turn);
        }
        self.walk = walk;
        self.shade_deferred();
        &self.points
    }

    pub fn render(&mut self, pixels: Rect, film: &Film) -> Result<(), tomales_film::Error> {
        self.hide(pixels);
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

    /// As [`Self::render`], for an explanation. Its rehearsal has no film.
    pub fn explain(
        &mut self,
        pixels: Rect,
        film: Option<&Film>,
        witness: Witness,
    ) -> Result<(), tomales_film::Error> {
        self.tools.witness = Some(witness);
        self.hide(pixels);
        self.compositor.composite(&mut self.points, self.frame);
        self.tools.charge(&self.points.cells);
        let (Some(film), Some(witness)) = (film, &self.tools.witness) else { return Ok(()) };
        witness.develop(&mut self.points);
        self.points.expose(pixels, film)
    }

    fn settle_solids(&mut self, front: f32) {
        if self.points.lists.patience < 0
            && !self.frame.wants_midpoint
            && self.frame.scene.film.extra_floats == 0
        {
            self.tally.enter(Stage::Composite);
            self.compositor.settle(&mut self.points, front);
            self.pyramid.touch(&self.points.cells, &self.points);
            self.tally.enter(Stage::Cull);
        }
    }

    fn cull(&mut self, (extent, sweep): (&Extent, Option<&Sweep>)) -> bool {
        let hidden = self.pyramid.hides(extent, &self.points)
            || sweep.is_some_and(|sweep| self.sampler.misses(sweep, &self.points, self.frame));
        self.tally.count(Counter::Culled, usize::from(hidden));
        hidden
    }

    /// A sheet is diced and shaded only once one of its samples survives.
    fn shade_and_paint(&mut self, grid: &Busted, flat: &Flat) {
        self.tally.enter(Stage::Sample);
        for strip in strips(grid.extent.cells, self.points.cells) {
            let Some(found) = self.sampler.find(flat, strip, &self.points, self.frame) else { continue };
            if !grid.is_shaded() {
                self.tally.enter(Stage::Shade);
                grid.shading(&self.caster, &mut self.tools, &mut self.tally);
                self.tally.enter(Stage::Sample);
            }
            flat.paint(
                found,
                &grid.shading(&self.caster, &mut self.tools, &mut self.tally).colors,
                &mut self.points,
            );
            self.pyramid.touch(&strip, &self.points);
        }
        self.tally.enter(Stage::Cull);
    }

    /// A grid is shaded only once one of its samples survives.
    fn shade_and_sample(&mut self, grid: &Arc<Busted>) {
        self.tally.enter(Stage::Sample);
        if self.sampler.screen(grid, &self.points, &mut self.tally) {
            if self.defers(grid) {
                let first = self.deferred.add(grid);
                self.sample(grid, Paint::Marks { first });
            } else if grid.is_shaded()
                || self.sampler.sample(grid, Paint::Nothing, &mut self.points, self.frame)
            {
                self.tally.enter(Stage::Shade);
                let shading = grid.shading(&self.caster, &mut self.tools, &mut self.tally);
                self.tally.enter(Stage::Sample);
                self.sample(grid, Paint::Shading(shading));
            }
        }
        if self.deferred.is_full() {
            self.shade_deferred();
        }
        self.tally.enter(Stage::Cull);
    }

    fn defers(&self, grid: &Busted) -> bool {
        sparse::suits(&grid.subject, self.frame)
            && !matches!(grid.outline, Outline::Gaussian { .. })
            && self.tools.witness.as_ref().is_none_or(Witness::is_timing)
    }

    fn sample(&mut self, grid: &Busted, paint: Paint) {
        self.sampler.sample(grid, paint, &mut self.points, self.frame);
        self.pyramid.touch(&grid.extent.cells, &self.points);
    }

    fn shade_deferred(&mut self) {
        self.tally.enter(Stage::Shade);
        self.deferred.shade(&mut self.points, &self.caster, &mut self.tools, &mut self.tally);
    }
}
