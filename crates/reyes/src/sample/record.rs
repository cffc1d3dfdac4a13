//! Turns hits into visible points.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Vec2, Vec3A};
use tomales_geometry::dice::Outline;
use tomales_hider::{Frame, Pattern};

use super::hit::{Hit, Hits, Test, blend};
use super::lanes::Lanes;
use super::{Paint, Survivor, splat};
use crate::bust::Busted;
use crate::deferred::mark;
use crate::lists::{Entry, Owner};
use crate::shade::{Shading, corners};
use crate::visible::{DEPTH, EXTRAS, VisiblePoints};

pub struct Recorder<'a> {
    pub points: &'a mut VisiblePoints,
    pub pattern: &'a Pattern,
    frame: &'a Frame<'a>,
    grid: &'a Busted,
    paint: Paint<'a>,
    matte: bool,
    /// Whether a clipping plane or a level of detail may refuse a hit.
    filtered: bool,
    /// Whether a trim curve may.
    pub is_trimmed: bool,
    /// Whether opaque hits are listed too.
    lists_all: bool,
    /// Of the entries.
    pub owner: f32,
}

impl<'a> Recorder<'a> {
    pub fn new(
        grid: &'a Busted,
        paint: Paint<'a>,
        pattern: &'a Pattern,
        points: &'a mut VisiblePoints,
        frame: &'a Frame<'a>,
    ) -> Self {
        let object = &grid.subject.object;
        let (matte, lists_all) = (object.attributes.matte, object.solid.is_some() || frame.wants_midpoint);
        let mut owner = 0.0;
        if let Paint::Shading(shading) = paint
            && (object.solid.is_some() || (matte && (lists_all || !shading.opacities.is_opaque())))
        {
            owner = points.lists.admit(Owner {
                matte,
                solid: object.solid.clone(),
                surrounds_eye: grid.subject.surrounds_eye,
            });
        }
        let filtered = !frame.clipping_planes.is_empty() || object.presence != [0.0, 1.0];
        Self {
            points,
            pattern,
            frame,
            grid,
            paint,
            matte,
            filtered,
            is_trimmed: grid.trimmed.is_some(),
            lists_all,
            owner,
        }
    }

    /// Whether the question is only if any sample survives.
    pub fn is_probing(&self) -> bool {
        matches!(self.paint, Paint::Nothing)
    }

    /// The paint, if hits need no care beyond colour and opacity, and otherwise nothing.
    pub fn plain_paint(&self) -> Paint<'a> {
        let has_extras = matches!(self.paint, Paint::Shading(shading) if !shading.extras.is_empty());
        let needs_care = self.filtered || self.is_trimmed || self.frame.wants_midpoint || self.matte;
        if has_extras || needs_care { Paint::Nothing } else { self.paint }
    }

    /// Whether the grid is part of a solid, so that any of its hits may turn out not to count.
    #[inline(always)]
    pub fn is_in_solid(&self) -> bool {
        self.grid.subject.object.solid.is_some()
    }

    /// A sample through which less light than this gets is closed to all behind.
    pub fn least_light(&self) -> f32 {
        self.frame.least_light
    }

    /// Decides and records a hit that the vector test was unsure of.
    #[cold]
    #[inline(never)]
    pub fn record_exactly(
        &mut self,
        cell: usize,
        test: &Test,
        corners: [[f32; 3]; 4],
        micropolygon: u32,
    ) -> Result<(), Survivor> {
        for hit in test.exact(corners).into_iter().flatten() {
            if hit.depth + test.bias < self.points.depths()[cell] {
                self.record(cell, hit, micropolygon)?;
            }
        }
        Ok(())
    }

    /// Records a hit that is nearer than its sample's limit.
    #[inline(always)]
    pub fn record(&mut self, cell: usize, hit: Hit, micropolygon: u32) -> Result<(), Survivor> {
        let (outline, vertices) = (self.grid.outline, self.grid.micropolygons[micropolygon as usize]);
        if outline != Outline::Whole && splat::offset_squared(hit.weights) > 1.0 {
            return Ok(());
        }
        if (self.filtered || self.is_trimmed) && self.refuses(cell, hit, vertices) {
            return Ok(());
        }
        let (size, shaded) = (self.points.plane_size, self.grid.shaded(vertices));
        let shading = match self.paint {
            Paint::Nothing => return Err(Survivor),
            Paint::Shading(shading) => shading,
            Paint::Marks { first } => {
                self.points.paint(cell, hit.weights.into(), mark(first + micropolygon), hit.depth);
                return Ok(());
            }
        };
        let color: Vec3A = blend(corners(&shading.colors, shaded), hit.weights);
        let opacity = blend(shading.opacities.at(shaded), hit.weights);
        let is_opaque = opacity.cmpge(Vec3A::ONE).all();
        if let Outline::Gaussian { depth } = outline {
            if is_opaque && !self.lists_all && !self.matte && !self.grid.subject.surrounds_eye {
                self.blend_splat(cell, hit, depth, shading, usize::from(vertices[0]));
                return Ok(());
            }
            if hit.depth >= self.points.depths()[cell] && !self.grid.subject.surrounds_eye {
                return Ok(());
            }
        }
        if is_opaque && !self.lists_all {
            let alpha = if self.matte { 0.0 } else { 1.0 };
            self.points.paint(cell, color * alpha, alpha, hit.depth);
            for (extra, values) in shading.extras.iter().enumerate() {
                self.points.planes[(EXTRAS + extra) * size + cell] =
                    blend::<f32>(corners(values, shaded), hit.weights) * alpha;
            }
            return Ok(());
        }
        let lists = &mut self.points.lists;
        lists.expect(1, self.grid.subject.object.solid.is_some());
        *lists.push(cell) = Entry::new(color, hit.depth, opacity, self.owner);
        if !shading.extras.is_empty() {
            for (extra, values) in
                lists.last_extras(cell, shading.extras.len()).iter_mut().zip(&shading.extras)
            {
                *extra = blend(corners(values, shaded), hit.weights);
            }
        }
        if is_opaque && self.grid.subject.object.solid.is_none() {
            let first = &mut lists.first_depths[cell];
            self.points.planes[DEPTH * size + cell] = first.max(hit.depth);
            *first = first.min(hit.depth);
        }
        Ok(())
    }

    /// One hit, as the first of a row.
    #[inline(never)]
    fn blend_splat(&mut self, cell: usize, hit: Hit, reach: f32, shading: &Shading, vertex: usize) {
        let extras = (EXTRAS..).zip(shading.extras.iter().map(|values| values[vertex]));
        let values =
            Vec3A::from(shading.colors[vertex]).extend(1.0).to_array().into_iter().enumerate().chain(extras);
        dispatch!(Level::new(), simd => {
            let (found, depth) = (Lanes::from_fn(simd, |lane| lane as f32).simd_eq(0.0), Lanes::splat(simd, hit.depth));
            let hits = Hits { found, depth, weights: hit.weights.map(|weight| Lanes::splat(simd, weight)) };
            splat::blend(self.points, cell, &hits, reach, values)
        });
    }

    #[inline(never)]
    fn refuses(&self, cell: usize, hit: Hit, vertices: [u16; 4]) -> bool {
        let Self { grid, pattern, frame, .. } = self;
        let [first, last] = grid.subject.object.presence;
        let absent = || [first, last] != [0.0, 1.0] && !(first..last).contains(&pattern.dissolve[cell]);
        let trimmed = || {
            grid.subject.trim().zip(grid.trimmed.as_ref()).is_some_and(|(trim, trimmed)| {
                let Vec2 { x: u, y: v } = blend(corners(&trimmed.parameters, vertices), hit.weights);
                !trim.keeps(u, v)
            })
        };
        let clipped = |plane: &glam::Vec4| {
            let optics = &frame.optics;
            let lens = |axis: usize| if optics.lens_radius > 0.0 { pattern.lens[axis][cell] } else { 0.0 };
            let [x, y] = [0, 1].map(|axis| {
                pattern.slopes[axis][cell] * optics.w(hit.depth) + lens(axis) * optics.defocus(hit.depth)
            });
            plane.dot(glam::Vec4::new(x, y, hit.depth, 1.0)) > 0.0
        };
        absent() || trimmed() || frame.clipping_planes.iter().any(clipped)
    }
}
