//! Shade last: for grids whose shaders cast rays, hide the whole bucket first.
//!
//! Their hits are painted unshaded. A sample's colour planes then hold the weights of its micropolygon's
//! corners, and its alpha is negative and names that micropolygon. Only what is still there at the end is shaded.

use std::sync::Arc;

use glam::Vec3A;
use tomales_hider::lock;
use tomales_trace::Caster;

use crate::bust::Busted;
use crate::sample::blend;
use crate::shade::corners;
use crate::split::Tools;
use crate::statistics::{Counter, Tally};
use crate::visible::{ALPHA, EXTRAS, VisiblePoints};

/// Of the grids that wait. Their micropolygons are then far fewer than a float can name.
const MOST_BYTES: usize = 8 << 20;
/// What the corners of an unshaded micropolygon are painted with.
pub const CORNER_WEIGHTS: [Vec3A; 4] = [Vec3A::ZERO, Vec3A::X, Vec3A::Y, Vec3A::Z];

/// The alpha that names a micropolygon, by its number among all that are deferred.
#[inline(always)]
pub fn mark(number: u32) -> f32 {
    -1.0 - number as f32
}

#[inline(always)]
fn number_of(alpha: f32) -> Option<usize> {
    (alpha < 0.0).then_some((-1.0 - alpha) as i32 as usize)
}

#[derive(Default)]
pub struct Deferred {
    grids: Vec<Arc<Busted>>,
    bytes: usize,
    /// For each of their micropolygons in turn: 0 unless a sample sees it, and later its place in `colors`.
    places: Vec<u32>,
    /// At the corners of each that is seen.
    colors: Vec<[Vec3A; 4]>,
    extras: Vec<[f32; 4]>,
}

impl Deferred {
    /// Returns the number of the grid's first micropolygon.
    pub fn add(&mut self, grid: &Arc<Busted>) -> u32 {
        let first = self.places.len();
        self.places.resize(first + grid.micropolygons.len(), 0);
        self.grids.push(grid.clone());
        self.bytes += grid.bytes;
        first as u32
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MOST_BYTES
    }

    /// Gives every marked sample its colour.
    pub fn shade(
        &mut self,
        points: &mut VisiblePoints,
        caster: &Caster,
        tools: &mut Tools,
        tally: &mut Tally,
    ) {
        if self.grids.is_empty() {
            return;
        }
        let (size, cells) = (points.plane_size, points.stride * points.cells.height());
        for number in points.planes[ALPHA * size..][..cells].iter().copied().filter_map(number_of) {
            self.places[number] = 1;
        }
        let mut first = 0;
        for grid in std::mem::take(&mut self.grids) {
            self.shade_grid(&grid, first, caster, tools, tally);
            tools.charge(&grid.extent.cells.intersection(&points.cells));
            first += grid.micropolygons.len();
        }
        let (planes, extra_floats) = (&mut points.planes[..], caster.world.frame.scene.film.extra_floats);
        for cell in 0..cells {
            let Some(number) = number_of(planes[ALPHA * size + cell]) else { continue };
            let (place, weights) =
                (self.places[number] as usize, [0, 1, 2].map(|plane| planes[plane * size + cell]));
            let color = blend(self.colors[place], weights);
            for (plane, value) in [color.x, color.y, color.z, 1.0].into_iter().enumerate() {
                planes[plane * size + cell] = value;
            }
            for extra in 0..extra_floats {
                planes[(EXTRAS + extra) * size + cell] =
                    blend(self.extras[place * extra_floats + extra], weights);
            }
        }
        self.bytes = 0;
        self.places.clear();
        self.colors.clear();
        self.extras.clear();
    }

    fn shade_grid(
        &mut self,
        grid: &Busted,
        first: usize,
        caster: &Caster,
        tools: &mut Tools,
        tally: &mut Tally,
    ) {
        let places = &mut self.places[first..first + grid.micropolygons.len()];
        if !places.contains(&1) {
            return;
        }
        let mut wanted = vec![false; grid.positions[0].len()];
        for (_, &vertices) in places.iter().zip(&grid.micropolygons).filter(|(place, _)| **place != 0) {
            grid.shaded(vertices).into_iter().for_each(|vertex| wanted[usize::from(vertex)] = true);
        }
        let mut sparse = lock(grid.sparse(caster.world.frame, tools, tally));
        tally.count(Counter::ShadedPoints, sparse.shade(&mut wanted, grid, caster, &mut tools.workspace));
        for (place, &vertices) in places.iter_mut().zip(&grid.micropolygons).filter(|(place, _)| **place != 0)
        {
            let vertices = grid.shaded(vertices);
            *place = self.colors.len() as u32;
            self.colors.push(corners(&sparse.shading.colors, vertices));
            self.extras
                .extend(sparse.shading.extras.iter().map(|values| corners::<_, f32>(values, vertices)));
        }
    }
}
