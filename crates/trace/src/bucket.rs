//! The raytrace hider's work on one bucket: a ray for each sample, or for as many as a pixel needs.

use glam::{IVec2, Vec2};
use tomales_film::{Film, Source, Tile};
use tomales_hider::Pattern;
use tomales_math::Rect;
use tomales_shading::RayInfo;

use crate::{Caster, Incoming, Sample, camera_query};

/// Adaptive sampling starts with this many samples in a pixel, and doubles them while it must.
const FIRST_SAMPLES: usize = 4;

pub struct Worker<'w> {
    pub caster: Caster<'w>,
    pattern: Pattern,
    /// As a film's tile has them.
    planes: Vec<Vec<f32>>,
    stride: usize,
}

/// The cells of a pixel, each as far as can be from those before it.
fn spread_order(samples: IVec2) -> Vec<IVec2> {
    let side = (samples.max_element() as u32).next_power_of_two();
    let (mut order, mut is_taken) = (Vec::new(), vec![false; samples.element_product() as usize]);
    for index in 0..side * side {
        // An ordered dither: each pair of bits picks a quarter, the coarsest first.
        let cell = (0..side.ilog2()).fold(IVec2::ZERO, |cell, digit| {
            2 * cell + [IVec2::ZERO, IVec2::ONE, IVec2::X, IVec2::Y][(index >> (2 * digit)) as usize % 4]
        });
        let cell = (cell + side as i32 / 4) % side as i32 * samples / side as i32;
        if !std::mem::replace(&mut is_taken[(cell.y * samples.x + cell.x) as usize], true) {
            order.push(cell);
        }
    }
    order
}

impl<'w> Worker<'w> {
    pub fn new(caster: Caster<'w>) -> Self {
        let planes = vec![Vec::new(); Source::Extra(caster.world.frame.scene.film.extra_floats).plane()];
        Self { caster, pattern: Pattern::default(), planes, stride: 0 }
    }

    pub fn render(&mut self, pixels: Rect, film: &Film) -> Result<(), tomales_film::Error> {
        let frame = self.caster.world.frame;
        let cells = frame.cells(pixels);
        self.stride = cells.width().next_multiple_of(8) + 8;
        self.pattern.clear();
        self.pattern.make_slopes(cells, self.stride, frame);
        self.pattern.make_blur(cells, self.stride, frame);
        self.planes.iter_mut().for_each(|plane| plane.resize(self.stride * cells.height(), 0.0));

        let offset = |cell: IVec2| cell.y as usize * self.stride + cell.x as usize;
        let order: Vec<usize> = spread_order(frame.samples).into_iter().map(offset).collect();
        let places = (0..pixels.height() as i32)
            .flat_map(|y| (0..pixels.width() as i32).map(move |x| IVec2::new(x, y)));
        let mut open: Vec<usize> = places.map(|pixel| offset(pixel * frame.samples)).collect();
        let limit = frame.scene.tracing.pixel_variance;
        let (mut done, mut wanted) = (0, limit.map_or(order.len(), |_| FIRST_SAMPLES.min(order.len())));
        while done < order.len() && !open.is_empty() {
            let samples =
                open.iter().flat_map(|pixel| order[done..wanted].iter().map(move |cell| pixel + cell));
            self.trace(&samples.collect::<Vec<_>>());
            (done, wanted) = (wanted, (2 * wanted).min(order.len()));
            if let Some(limit) = limit {
                open.retain(|&pixel| !self.settle(pixel, order.split_at(done), limit));
            }
        }
        let planes: Vec<&[f32]> = self.planes.iter().map(Vec::as_slice).collect();
        film.add(&Tile { pixels, stride: self.stride, planes: &planes })
    }

    fn trace(&mut self, cells: &[usize]) {
        let (frame, pattern) = (self.caster.world.frame, &self.pattern);
        let pair = |x: &[f32], y: &[f32], cell: usize| Vec2::new(x[cell], y[cell]);
        let query = |&cell: &usize| {
            let (slope, lens) = (
                pair(&pattern.slopes[0], &pattern.slopes[1], cell),
                pair(&pattern.lens[0], &pattern.lens[1], cell),
            );
            camera_query(
                frame,
                Sample { slope, lens, time: pattern.times[cell], dissolve: pattern.dissolve[cell] },
            )
        };
        let queries: Vec<_> = cells.iter().map(query).collect();
        let width = frame.scene.film.extra_floats;
        let mut extras = vec![0.0; width * cells.len()];
        let incoming = Incoming { queries: &queries, weights: &[], info: RayInfo::default() };
        for (index, (&cell, seen)) in
            cells.iter().zip(self.caster.radiance(incoming, "", &mut extras)).enumerate()
        {
            let color = seen.layers.color;
            let standard = [color.x, color.y, color.z, seen.layers.alpha(0.0), seen.nearest_opaque];
            let values = standard.iter().chain(&extras[index * width..][..width]);
            self.planes.iter_mut().zip(values).for_each(|(plane, &value)| plane[cell] = value);
        }
    }

    /// If the standard error of a pixel's mean is within `limit`, gives its other cells that mean.
    fn settle(&mut self, pixel: usize, (traced, rest): (&[usize], &[usize]), limit: f32) -> bool {
        let count = traced.len() as f32;
        let mean = |plane: &[f32]| traced.iter().map(|cell| plane[pixel + cell]).sum::<f32>() / count;
        let is_settled = self.planes[..Source::Depth.plane()].iter().all(|plane| {
            let mean = mean(plane);
            let squares: f32 = traced.iter().map(|cell| (plane[pixel + cell] - mean).powi(2)).sum();
            squares <= limit * limit * count * (count - 1.0)
        });
        for (index, plane) in self.planes.iter_mut().enumerate().filter(|_| is_settled) {
            let value = if index == Source::Depth.plane() { plane[pixel + traced[0]] } else { mean(plane) };
            rest.iter().for_each(|cell| plane[pixel + cell] = value);
        }
        is_settled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cell_comes_once_and_the_first_four_are_in_four_quarters() {
        for samples in [IVec2::ONE, IVec2::new(3, 5), IVec2::splat(4), IVec2::splat(8), IVec2::new(17, 2)] {
            assert_eq!(spread_order(samples).len(), samples.element_product() as usize);
        }
        let mut quarters: Vec<_> =
            spread_order(IVec2::splat(8))[..4].iter().map(|cell| (cell / 4).to_array()).collect();
        quarters.sort_unstable();
        assert_eq!(quarters, [[0, 0], [0, 1], [1, 0], [1, 1]]);
    }
}
