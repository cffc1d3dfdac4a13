//! Trim: sorts a grid's micropolygons into those that trim curves keep, cross and remove.

use glam::Vec2;
use tomales_geometry::dice::{Blend, Grid};
use tomales_geometry::{Coverage, Trim};
use tomales_hider::Subject;

/// The micropolygons of a grid whose hits must be tested one by one.
pub struct Trimmed {
    /// They are the last of the grid, from this one on.
    pub first: u32,
    /// The surface parameters of each vertex.
    pub parameters: Vec<Vec2>,
}

/// Drops the micropolygons that are trimmed away, and moves those that a curve crosses to the end.
pub fn trim(grid: &mut Grid, subject: &Subject) -> Option<Box<Trimmed>> {
    let trim = subject.trim()?;
    let plane = |value: fn(f32, f32) -> f32| {
        let mut values = vec![0.0; grid.sites.len()];
        subject.dicer.parametric(&grid.sites, value, &mut values);
        values
    };
    let mut parameters: Vec<Vec2> =
        plane(|u, _| u).into_iter().zip(plane(|_, v| v)).map(Vec2::from).collect();
    Blend::extend(&grid.blends, &mut parameters);
    let all = std::mem::take(&mut grid.micropolygons);
    let mut sorter =
        Sorter { trim, parameters: &parameters, kept: Vec::with_capacity(all.len()), crossed: Vec::new() };
    sorter.sort(&all);
    let Sorter { kept, crossed, .. } = sorter;
    let first = kept.len() as u32;
    grid.micropolygons = kept;
    grid.micropolygons.extend_from_slice(&crossed);
    (!crossed.is_empty()).then(|| Box::new(Trimmed { first, parameters }))
}

struct Sorter<'a> {
    trim: &'a Trim,
    parameters: &'a [Vec2],
    kept: Vec<[u16; 4]>,
    crossed: Vec<[u16; 4]>,
}

impl Sorter<'_> {
    /// Neighbours in the list are neighbours on the surface, so most are decided many at a time.
    fn sort(&mut self, micropolygons: &[[u16; 4]]) {
        let corners = micropolygons.as_flattened().iter().map(|&vertex| self.parameters[usize::from(vertex)]);
        let [least, greatest] = corners
            .fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[least, most], at| [least.min(at), most.max(at)]);
        match self.trim.classify(least.into(), greatest.into()) {
            Coverage::Kept => self.kept.extend_from_slice(micropolygons),
            Coverage::Removed => {}
            Coverage::Mixed if micropolygons.len() <= 1 => self.crossed.extend_from_slice(micropolygons),
            Coverage::Mixed => {
                micropolygons.chunks(micropolygons.len().div_ceil(4)).for_each(|part| self.sort(part))
            }
        }
    }
}
