//! The visible points of one bucket: one opaque hit a sample, and a list for all other hits.

use std::sync::Arc;

use glam::Vec3;
use tomales_film::{Film, Tile};
use tomales_math::Rect;
use tomales_scene::Solid;

use crate::frame::Frame;

/// The planes, in the film's order. Extra output variables follow.
pub const ALPHA: usize = 3;
pub const DEPTH: usize = 4;
pub const EXTRAS: usize = 5;

/// Ends a list.
pub const NONE: u32 = u32::MAX;

pub struct VisiblePoints {
    pub cells: Rect,
    /// Floats from one row to the next. Each row has a vector or more of padding, whose depth is
    /// minus infinity so that no hit lands there.
    pub stride: usize,
    /// Floats from one plane to the next.
    pub plane_size: usize,
    /// The nearest opaque hit of each sample. Its depth is also the limit for all later hits.
    pub planes: Vec<f32>,
    pub lists: Lists,
}

/// Hits that are translucent or part of a solid, or all hits if the second surface matters.
#[derive(Default)]
pub struct Lists {
    /// The latest entry for each sample.
    pub heads: Vec<u32>,
    pub entries: Vec<Entry>,
    /// The extra output variables of each entry in turn.
    pub extras: Vec<f32>,
    pub owners: Vec<Owner>,
    /// The depth of each sample's nearest opaque entry, if the limit is its second nearest.
    pub first_depths: Vec<f32>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub color: Vec3,
    pub depth: f32,
    pub opacity: Vec3,
    pub next: u32,
    pub owner: u32,
}

/// What compositing must know of the object that an entry is from.
pub struct Owner {
    pub matte: bool,
    pub solid: Option<(Arc<Solid>, u32)>,
    pub surrounds_eye: bool,
}

impl Lists {
    pub fn len(&self) -> usize {
        self.entries.len()
    }
}

impl VisiblePoints {
    pub fn new(frame: &Frame) -> Self {
        let size = (frame.bucket_size * frame.samples).as_usizevec2();
        let stride = size.x.next_multiple_of(8) + 8;
        // Planes a multiple of 4 KB apart would fight over the same lines of the cache.
        let plane_size = (stride * size.y).next_multiple_of(1024) + 144;
        let planes = vec![0.0; plane_size * (EXTRAS + frame.scene.film.extra_floats)];
        let lists = Lists { heads: vec![NONE; plane_size], ..Lists::default() };
        Self { cells: Rect::default(), stride, plane_size, planes, lists }
    }

    pub fn clear(&mut self, cells: Rect, frame: &Frame) {
        self.cells = cells;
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
        if !lists.entries.is_empty() {
            lists.heads.fill(NONE);
        }
        lists.entries.clear();
        lists.extras.clear();
        lists.owners.clear();
        lists.first_depths.clear();
        lists.first_depths.resize(if frame.wants_midpoint { self.plane_size } else { 0 }, frame.optics.far);
    }

    #[inline]
    pub fn depths(&self) -> &[f32] {
        &self.planes[DEPTH * self.plane_size..][..self.plane_size]
    }

    /// Hands the composited samples to the film.
    pub fn expose(&self, pixels: Rect, film: &Film) -> Result<(), tomales_film::Error> {
        let planes: smallvec::SmallVec<[&[f32]; 8]> = self.planes.chunks(self.plane_size).collect();
        film.add(&Tile { pixels, stride: self.stride, planes: &planes })
    }
}
