//! Turns hits into visible points.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Vec2, Vec3A};
use tomales_geometry::dice::{Linear, Outline};
use tomales_hider::{Frame, Pattern};

use super::hit::{Hit, Hits, Test, blend};
use super::lanes::Lanes;
use super::{Survivor, splat};
use crate::bust::Busted;
use crate::shade::Shading;
use crate::visible::{DEPTH, EXTRAS, Entry, Owner, VisiblePoints};

pub struct Recorder<'a> {
    pub points: &'a mut VisiblePoints,
    pub pattern: &'a Pattern,
    /// If not empty, hits only mark here the vertices that they would read.
    pub read: &'a mut [bool],
    frame: &'a Frame<'a>,
    grid: &'a Busted,
    /// Absent while the question is only whether any sample survives.
    shading: Option<&'a Shading>,
    smooth: bool,
    matte: bool,
    /// Whether a trim curve, a clipping plane or a level of detail may refuse a hit.
    filtered: bool,
    /// Whether opaque hits are listed too.
    lists_all: bool,
    owner: u32,
}

impl<'a> Recorder<'a> {
    pub fn new(
        grid: &'a Busted,
        shading: Option<&'a Shading>,
        pattern: &'a Pattern,
        points: &'a mut VisiblePoints,
        frame: &'a Frame<'a>,
    ) -> Self {
        let object = &grid.subject.object;
        let (matte, lists_all) = (object.attributes.matte, object.solid.is_some() || frame.wants_midpoint);
        let mut owner = 0;
        if shading.is_some_and(|shading| {
            object.solid.is_some() || (matte && (lists_all || !shading.opacities.is_empty()))
        }) {
            owner = points.lists.owners.len() as u32;
            points.lists.owners.push(Owner {
                matte,
                solid: object.solid.clone(),
                surrounds_eye: grid.subject.surrounds_eye,
            });
        }
        let filtered = !grid.trim_parameters.is_empty()
            || !frame.clipping_planes.is_empty()
            || object.presence != [0.0, 1.0];
        Self {
            points,
            pattern,
            read: &mut [],
            frame,
            grid,
            shading,
            smooth: object.attributes.smooth,
            matte,
            filtered,
            lists_all,
            owner,
        }
    }

    /// Whether the question is only if any sample survives.
    pub fn is_probing(&self) -> bool {
        self.shading.is_none() && self.read.is_empty()
    }

    /// The grid's shading, if its hits need no care beyond colour and opacity.
    pub fn plain_shading(&self) -> Option<&'a Shading> {
        self.shading
            .filter(|shading| !self.filtered && !self.lists_all && !self.matte && shading.extras.is_empty())
    }

    /// The values at the corners of a micropolygon, or its first corner's alone if shading is constant.
    #[inline(always)]
    pub fn corners<T: Copy, U: From<T>>(&self, values: &[T], [a, b, c, d]: [u16; 4]) -> [U; 4] {
        let at = |vertex: u16| values[usize::from(if self.smooth { vertex } else { a })].into();
        [at(a), at(b), at(c), at(d)]
    }

    /// Decides and records a hit that the vector test was unsure of.
    #[cold]
    #[inline(never)]
    pub fn record_exactly(
        &mut self,
        cell: usize,
        test: &Test,
        corners: [[f32; 3]; 4],
        vertices: [u16; 4],
    ) -> Result<(), Survivor> {
        for hit in test.exact(corners).into_iter().flatten() {
            if hit.depth + test.bias < self.points.depths()[cell] {
                self.record(cell, hit, vertices)?;
            }
        }
        Ok(())
    }

    /// Records a hit that is nearer than its sample's limit.
    #[inline(always)]
    pub fn record(&mut self, cell: usize, hit: Hit, vertices: [u16; 4]) -> Result<(), Survivor> {
        let outline = self.grid.outline;
        if outline != Outline::Whole && splat::offset_squared(hit.weights) > 1.0 {
            return Ok(());
        }
        if self.filtered && self.refuses(cell, hit, vertices) {
            return Ok(());
        }
        if !self.read.is_empty() {
            vertices[..if self.smooth { 4 } else { 1 }]
                .iter()
                .for_each(|&vertex| self.read[usize::from(vertex)] = true);
            return Ok(());
        }
        let shading = self.shading.ok_or(Survivor)?;
        let color: Vec3A = self.at(&shading.colors, vertices, hit);
        let opacity = if shading.opacities.is_empty() {
            Vec3A::ONE
        } else {
            self.at(&shading.opacities, vertices, hit)
        };
        let is_opaque = opacity.cmpge(Vec3A::ONE).all();
        let size = self.points.plane_size;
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
            for (plane, value) in
                [color.x * alpha, color.y * alpha, color.z * alpha, alpha, hit.depth].into_iter().enumerate()
            {
                self.points.planes[plane * size + cell] = value;
            }
            for (extra, values) in shading.extras.iter().enumerate() {
                self.points.planes[(EXTRAS + extra) * size + cell] =
                    self.at::<_, f32>(values, vertices, hit) * alpha;
            }
            return Ok(());
        }
        let (row, column) = (cell / self.points.stride, cell % self.points.stride);
        for values in &shading.extras {
            let value: f32 = self.at(values, vertices, hit);
            self.points.lists.extras[row].push(value);
        }
        let lists = &mut self.points.lists;
        lists.rows[row].push(Entry::new(color, hit.depth, opacity, Entry::tag(self.owner, column as u32)));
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

    #[inline(always)]
    fn at<T: Copy, U: Linear + From<T>>(&self, values: &[T], vertices: [u16; 4], hit: Hit) -> U {
        blend(self.corners(values, vertices), hit.weights)
    }

    #[inline(never)]
    fn refuses(&self, cell: usize, hit: Hit, vertices: [u16; 4]) -> bool {
        let Self { grid, pattern, frame, .. } = self;
        let [first, last] = grid.subject.object.presence;
        let absent = || [first, last] != [0.0, 1.0] && !(first..last).contains(&pattern.dissolve[cell]);
        let trimmed = || {
            grid.subject.trim().filter(|_| !grid.trim_parameters.is_empty()).is_some_and(|trim| {
                let Vec2 { x: u, y: v } =
                    blend(vertices.map(|vertex| grid.trim_parameters[usize::from(vertex)]), hit.weights);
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
