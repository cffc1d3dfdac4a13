//! The visible points of one bucket: one opaque hit a sample, and a list for all other hits.

use std::sync::Arc;

use glam::{Vec3A, Vec4};
use tomales_film::{Film, Tile};
use tomales_hider::{Aligned, Frame};
use tomales_math::Rect;
use tomales_scene::Solid;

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

/// Hits that are translucent or part of a solid, or all hits if the second surface matters.
///
/// Each row of cells has one list. Lists are written and read in order, and one at a time fits the
/// cache while it is sorted; a linked list for each sample was four times slower on hair.
#[derive(Default)]
pub struct Lists {
    pub rows: Vec<Vec<Entry>>,
    /// For each row, the extra output variables of its entries in turn.
    pub extras: Vec<Vec<f32>>,
    /// The first is that of all ordinary objects.
    pub owners: Vec<Owner>,
    /// The depth of each sample's nearest opaque entry, if the limit is its second nearest.
    pub first_depths: Vec<f32>,
}

/// One vector: colour, depth, opacity, and the bits of the owner's number above the column's.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Entry(pub [f32; 8]);

impl Entry {
    pub const DEPTH: usize = 3;
    pub const TAG: usize = 7;
    const COLUMN_BITS: u32 = 10;

    #[inline(always)]
    pub fn new(color: Vec3A, depth: f32, opacity: Vec3A, tag: f32) -> Self {
        Self([color.x, color.y, color.z, depth, opacity.x, opacity.y, opacity.z, tag])
    }

    #[inline(always)]
    pub fn tag(owner: u32, column: u32) -> f32 {
        f32::from_bits(owner << Self::COLUMN_BITS | column)
    }

    #[inline(always)]
    pub fn color(&self) -> Vec3A {
        Vec3A::from_vec4(Vec4::from_slice(&self.0[..4]))
    }

    #[inline(always)]
    pub fn depth(&self) -> f32 {
        self.0[Self::DEPTH]
    }

    #[inline(always)]
    pub fn opacity(&self) -> Vec3A {
        // The tag would be a denormal number, which is slow to compute with.
        Vec3A::from_vec4(Vec4::from_slice(&self.0[4..]).with_w(0.0))
    }

    #[inline(always)]
    pub fn column(&self) -> usize {
        self.0[Self::TAG].to_bits() as usize % (1 << Self::COLUMN_BITS)
    }

    #[inline(always)]
    pub fn owner(&self) -> usize {
        (self.0[Self::TAG].to_bits() >> Self::COLUMN_BITS) as usize
    }
}

/// What compositing must know of the object that an entry is from.
#[derive(Default)]
pub struct Owner {
    pub matte: bool,
    pub solid: Option<(Arc<Solid>, u32)>,
    pub surrounds_eye: bool,
}

impl Lists {
    pub fn len(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }
}

impl VisiblePoints {
    pub fn new(frame: &Frame) -> Self {
        let size = (frame.bucket_size * frame.samples).as_usizevec2();
        let stride = size.x.next_multiple_of(16) + 16;
        // Planes a multiple of 4 KB apart would fight over the same lines of the cache.
        let plane_size = (stride * size.y).next_multiple_of(1024) + 144;
        let planes = Aligned::zeros(plane_size * (EXTRAS + frame.scene.film.extra_floats));
        let lists =
            Lists { rows: vec![Vec::new(); size.y], extras: vec![Vec::new(); size.y], ..Lists::default() };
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
        lists.rows.iter_mut().for_each(Vec::clear);
        lists.extras.iter_mut().for_each(Vec::clear);
        lists.owners.clear();
        lists.owners.push(Owner::default());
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
