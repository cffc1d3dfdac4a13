//! The visible points of one bucket: one opaque hit a sample, and a list for all other hits.

use glam::Vec3A;
use tomales_film::{Film, Tile};
use tomales_hider::{Aligned, Frame};
use tomales_math::Rect;

use crate::lists::Lists;

/// The planes, in the film's order. Extra output variables follow.
pub const ALPHA: usize = 3;
pub const DEPTH: usize = 4;
pub const EXTRAS: usize = 5;

pub struct VisiblePoints {
    pub cells: Rect,
    /// Floats from one row to the next. Each row has a vector or more of padding, whose depth is
    /// minus infinity so that no hit lands there.
    pub stride: usize,
    /// Floats from one plane to the next.
    pub plane_size: usize,
    /// The nearest opaque hit of each sample. Its depth is also the limit for all later hits.
    pub planes: Aligned,
    pub lists: Lists,
    /// Planes of the depth that splats last gave each sample, and of the sum of their weights. Empty until there are any.
    pub splats: [Vec<f32>; 2],
}

impl VisiblePoints {
    pub fn new(frame: &Frame) -> Self {
        let size = (frame.bucket_size * frame.samples).as_usizevec2();
        let stride = size.x.next_multiple_of(16) + 16;
        // Planes a multiple of 4 KB apart would fight over the same lines of the cache.
        let plane_size = (stride * size.y).next_multiple_of(1024) + 144;
        let planes = Aligned::zeros(plane_size * (EXTRAS + frame.scene.film.extra_floats));
        let lists = Lists::new(plane_size);
        Self { cells: Rect::default(), stride, plane_size, planes, lists, splats: Default::default() }
    }

    pub fn clear(&mut self, cells: Rect, frame: &Frame) {
        self.cells = cells;
        self.splats.iter_mut().for_each(Vec::clear);
        for (index, plane) in self.planes.chunks_mut(self.plane_size).enumerate() {
            let plane = &mut plane[..self.stride * cells.height()];
            if index == DEPTH {
                for (row, padding) in plane.chunks_mut(self.stride).map(|row| row.split_at_mut(cells.width()))
                {
                    row.fill(frame.optics.far);
                    padding.fill(f32::NEG_INFINITY);
                }
            } else {
                plane.fill(0.0);
            }
        }
        let lists = &mut self.lists;
        lists.clear();
        lists.patience = (cells.width() * cells.height()) as isize;
        lists.first_depths.clear();
        lists.first_depths.resize(if frame.wants_midpoint { self.plane_size } else { 0 }, frame.optics.far);
    }

    #[inline]
    pub fn depths(&self) -> &[f32] {
        &self.planes[DEPTH * self.plane_size..][..self.plane_size]
    }

    /// Makes a hit the sample's nearest opaque one.
    #[inline(always)]
    pub fn paint(&mut self, cell: usize, color: Vec3A, alpha: f32, depth: f32) {
        for (plane, value) in [color.x, color.y, color.z, alpha, depth].into_iter().enumerate() {
            self.planes[plane * self.plane_size + cell] = value;
        }
    }

    /// Hands the composited samples to the film.
    pub fn expose(&self, pixels: Rect, film: &Film) -> Result<(), tomales_film::Error> {
        let planes: smallvec::SmallVec<[&[f32]; 8]> = self.planes.chunks(self.plane_size).collect();
        film.add(&Tile { pixels, stride: self.stride, planes: &planes })
    }
}
