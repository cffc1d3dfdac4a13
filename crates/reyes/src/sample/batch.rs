//! Lays out a few micropolygons, and the rows of cells under them, for [`super::scan`].

use fearless_simd::{f32x4, prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A, Vec4};
use tomales_accel::prefetch;

use super::hit::{Rays, Test};
use super::lanes::{Lanes, Points, moved, splat};
use super::record::Recorder;
use super::screen::Candidate;
use super::{Paint, Stretch};
use crate::deferred::{CORNER_WEIGHTS, mark};
use crate::lists::Entry;
use crate::shade::{Opacities, corners};

/// Few enough to stay in the first cache.
pub const BATCH: usize = 32;

#[derive(Default)]
pub struct Batch {
    pub micropolygons: [Micropolygon; BATCH],
    rows: Vec<u32>,
    row_count: usize,
}

/// Eight cells side by side, to test against one micropolygon: the first cell above its place in the batch.
#[derive(Clone, Copy, Default)]
pub struct Row(u32);

impl Row {
    #[inline(always)]
    pub fn cell(self) -> usize {
        self.0 as usize / BATCH
    }

    #[inline(always)]
    pub fn slot(self) -> usize {
        self.0 as usize % BATCH
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Micropolygon {
    /// Each with its `w`.
    corners: [[f32; 4]; 4],
    /// Laid out like an [`Entry`]: the first corner's, then how the others' differ from it.
    shades: [[f32; 8]; 4],
    travel: [Vec3; 4],
    /// In its grid.
    pub index: u32,
    pub alpha: f32,
    pub radius: f32,
    /// Whether its hits go on the lists, and the most light that they let through.
    pub is_listed: bool,
    pub clarity: f32,
}

impl Batch {
    pub fn rows(&self, most: usize) -> impl Iterator<Item = impl Iterator<Item = Row>> {
        self.rows[..self.row_count].chunks(most).map(|rows| rows.iter().map(|&row| Row(row)))
    }
}

/// Starts loading the vertices of the `next` batch and the micropolygons of the one `after`. A grid
/// from an earlier bucket has left the cache.
pub fn look_ahead(stretch: &Stretch, [next, after]: [&[Candidate]; 2], paint: Paint) {
    let micropolygon = |candidate: &Candidate| &stretch.grid.micropolygons[candidate.micropolygon as usize];
    after.iter().step_by(4).for_each(|candidate| prefetch(micropolygon(candidate)));
    for candidate in next.iter().step_by(2) {
        let vertex = usize::from(micropolygon(candidate)[2]);
        prefetch(&stretch.poses[0][vertex]);
        if let Paint::Shading(shading) = paint {
            prefetch(&shading.colors[vertex]);
            if let Opacities::Grey(opacities) = &shading.opacities {
                prefetch(&opacities[vertex]);
            }
        }
    }
}

#[simd]
pub fn set_up<S: Simd>(
    simd: S,
    batch: &mut Batch,
    stretch: &Stretch,
    candidates: &[Candidate],
    paint: Paint,
    recorder: &Recorder,
) {
    let (&Stretch { grid, poses, test, is_blurred, .. }, stride) = (stretch, recorder.points.stride as u32);
    let below = u32x8::from_fn(simd, |row| row as u32) * (stride * BATCH as u32);
    let is_in_solid = recorder.is_in_solid();
    let opacities = match paint {
        Paint::Shading(shading) if is_in_solid || !shading.opacities.is_opaque() => Some(&shading.opacities),
        _ => None,
    };
    let mut count = 0;
    for (slot, candidate) in candidates.iter().enumerate() {
        let micropolygon = &mut batch.micropolygons[slot % BATCH];
        let vertices = grid.micropolygons[candidate.micropolygon as usize];
        micropolygon.index = candidate.micropolygon;
        micropolygon.radius = grid.radii.get(usize::from(vertices[0])).copied().unwrap_or(0.0);
        let shaded = grid.shaded(vertices);
        let colors;
        (colors, micropolygon.alpha) = match paint {
            Paint::Shading(shading) => (corners(&shading.colors, shaded), 1.0),
            Paint::Marks { first } => (CORNER_WEIGHTS, mark(first + candidate.micropolygon)),
            Paint::Nothing => ([Vec3A::ZERO; 4], 0.0),
        };
        let mut first = Vec4::ZERO;
        for corner in 0..4 {
            let vertex = usize::from(vertices[corner]);
            let point = poses[0][vertex];
            micropolygon.corners[corner] = [point.x, point.y, point.z, test.optics.w(point.z)];
            if is_blurred {
                micropolygon.travel[corner] = poses[1][vertex] - point;
            }
            let shade = colors[corner].extend(point.z);
            f32x4::load_array(simd, (shade - first).to_array())
                .store_slice(&mut micropolygon.shades[corner][..4]);
            first = if corner == 0 { shade } else { first };
        }
        if let Some(opacities) = opacities {
            let [a, b, c, d] = opacities.at(shaded);
            let least = a.min(b).min(c.min(d)).min_element();
            micropolygon.is_listed = is_in_solid || least < 1.0;
            micropolygon.clarity = if is_in_solid || least < 0.0 { 1.0 } else { 1.0 - least };
            let shades =
                [a.extend(recorder.owner), (b - a).extend(0.0), (c - a).extend(0.0), (d - a).extend(0.0)];
            for (corner, shade) in shades.iter().enumerate() {
                f32x4::load_array(simd, shade.to_array()).store_slice(&mut micropolygon.shades[corner][4..]);
            }
        }

        // Writing eight rows and keeping some saves a mispredicted loop.
        let ([left, right], [top, bottom]) = (candidate.columns, candidate.rows);
        let (mut column, mut row) = (u32::from(left), u32::from(top));
        while column < u32::from(right) {
            if batch.rows.len() < count + 8 {
                batch.rows.resize(2 * count + 8, 0);
            }
            (below + ((row * stride + column) * BATCH as u32 + slot as u32))
                .store_slice(&mut batch.rows[count..count + 8]);
            count += (u32::from(bottom) - row).min(8) as usize;
            (column, row) =
                if row + 8 < u32::from(bottom) { (column, row + 8) } else { (column + 8, top.into()) };
        }
    }
    batch.row_count = count;
}

impl Micropolygon {
    /// Where a corner is at `share` of the stretch.
    #[inline(always)]
    pub fn corner<S: Simd>(&self, corner: usize, share: Lanes<S>) -> Points<S> {
        moved(
            &splat(share.simd, Vec3::from_slice(&self.corners[corner])),
            &splat(share.simd, self.travel[corner]),
            share,
        )
    }

    /// The same bits as [`Test::shear`] gives, with less work if there is no blur.
    #[inline(always)]
    fn shear<S: Simd, const BLUR: bool>(
        &self,
        corner: usize,
        test: &Test,
        rays: &Rays<S>,
        share: Lanes<S>,
    ) -> Points<S> {
        if BLUR {
            return test.shear::<S, true>(self.corner(corner, share), rays);
        }
        let ([x, y, z, w], [across, down]) = (self.corners[corner], rays.slope);
        [(-across).mul_add(w, x), (-down).mul_add(w, y), Lanes::splat(share.simd, z)]
    }

    #[inline(always)]
    pub fn sheared<S: Simd, const BLUR: bool>(
        &self,
        test: &Test,
        rays: &Rays<S>,
        share: Lanes<S>,
    ) -> [Points<S>; 4] {
        [
            self.shear::<S, BLUR>(0, test, rays, share),
            self.shear::<S, BLUR>(1, test, rays, share),
            self.shear::<S, BLUR>(2, test, rays, share),
            self.shear::<S, BLUR>(3, test, rays, share),
        ]
    }

    /// The colour of the first corner.
    #[inline(always)]
    pub fn color(&self) -> [f32; 3] {
        [self.shades[0][0], self.shades[0][1], self.shades[0][2]]
    }

    /// One float of an [`Entry`] at eight hits.
    #[inline(always)]
    pub fn shade<S: Simd>(&self, float: usize, [b, c, d]: [Lanes<S>; 3]) -> Lanes<S> {
        let shades = &self.shades;
        d.mul_add(
            shades[3][float],
            c.mul_add(shades[2][float], b.mul_add(shades[1][float], shades[0][float])),
        )
    }

    /// The whole [`Entry`] of one hit, but for its depth if it is blurred.
    #[inline(always)]
    pub fn entry<S: Simd>(&self, simd: S, [b, c, d]: [f32; 3]) -> Entry {
        let shade = |corner: usize| Lanes::load_array(simd, self.shades[corner]);
        Entry(shade(3).mul_add(d, shade(2).mul_add(c, shade(1).mul_add(b, shade(0)))).to_array())
    }
}
