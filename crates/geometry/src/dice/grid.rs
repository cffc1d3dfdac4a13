//! A grid: points to shade, and the micropolygons between them, in camera space.

use std::ops::{Add, Mul, Sub};

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::Sites;

/// The first vertices of a grid are its shading points. The rest lie on its borders, where they
/// meet other grids, and take their shading from two shading points each.
#[derive(Debug, Default)]
pub struct Grid {
    pub sites: Sites,
    /// For each vertex after the shading points.
    pub blends: Vec<Blend>,
    /// Where each of those is on its face.
    pub(super) rim: Vec<[f64; 2]>,
    /// Every vertex, displaced, at each key of the deformation.
    pub positions: SmallVec<[Vec<Vec3>; 1]>,
    /// Each is the triangles `0 1 2` and `0 2 3`, anticlockwise in `(u, v)`. A lone triangle repeats
    /// its last vertex, and a disc its only one.
    pub micropolygons: Vec<[u16; 4]>,
    /// For each vertex, if the micropolygons are discs that face the camera; otherwise empty.
    pub radii: Vec<f32>,
    pub outline: Outline,
    /// The furthest that displacement asked to move a shading point.
    pub furthest_move: f32,
}

/// How much of each micropolygon is drawn, if each is a whole point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outline {
    #[default]
    Whole,
    /// The disc inside it.
    Round,
    /// That disc, blended with others that lie within `depth` of it along the line of sight.
    Gaussian { depth: f32 },
}

impl Outline {
    /// Where a micropolygon's corners are, in radii from its centre.
    pub const CORNERS: [Vec2; 4] = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)];

    /// How far behind a visible point a hit may still count.
    pub fn depth(self) -> f32 {
        if let Self::Gaussian { depth } = self { depth } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Blend {
    pub from: u16,
    pub to: u16,
    /// Of `to`.
    pub share: f32,
}

/// A value that can be interpolated.
pub trait Linear: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Linear for T {}

impl Blend {
    /// Its value, given that of any shading point.
    #[inline]
    pub fn of<T: Linear>(&self, value: impl Fn(usize) -> T) -> T {
        let (from, to) = (value(self.from.into()), value(self.to.into()));
        from + (to - from) * self.share
    }

    /// Extends values at a grid's shading points to all its vertices.
    pub fn extend<T: Linear>(blends: &[Self], values: &mut Vec<T>) {
        for blend in blends {
            values.push(blend.of(|point| values[point]));
        }
    }
}

impl Grid {
    /// Adds the next key of the deformation. The first is the one that is shaded.
    pub(super) fn add_key(&mut self, sites: Sites, positions: Vec<Vec3>) {
        self.furthest_move = self.furthest_move.max(sites.furthest_move);
        if self.positions.is_empty() {
            self.sites = sites;
        }
        self.positions.push(positions);
    }
}
