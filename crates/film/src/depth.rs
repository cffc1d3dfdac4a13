//! One depth for each pixel, from that pixel's own samples.

use crate::{DepthFilter, Source, Tile};

/// The depths of a tile's pixels, row by row. Where nothing was hit they are `f32::MAX`.
pub fn filter_depths(tile: &Tile, samples: [u32; 2], filter: DepthFilter) -> Vec<f32> {
    match filter {
        DepthFilter::Min | DepthFilter::Midpoint => fold(tile, samples, f32::MAX, f32::min),
        DepthFilter::Max => fold(tile, samples, f32::MIN, |most, depth| most.max(depth.min(f32::MAX))),
        DepthFilter::Average => {
            let add_hit = |(sum, hits), depth: f32| {
                if depth.is_finite() { (sum + depth, hits + 1.0) } else { (sum, hits) }
            };
            let totals = fold(tile, samples, (0.0, 0.0), add_hit);
            totals.into_iter().map(|(sum, hits)| if hits > 0.0 { sum / hits } else { f32::MAX }).collect()
        }
    }
}

fn fold<T: Copy>(tile: &Tile, samples: [u32; 2], start: T, step: impl Fn(T, f32) -> T) -> Vec<T> {
    let ([across, down], width) = (samples.map(|count| count as usize), tile.pixels.width());
    let mut pixels = vec![start; width * tile.pixels.height()];
    for line in 0..tile.pixels.height() * down {
        let depths = &tile.planes[Source::Depth.plane()][line * tile.stride..][..width * across];
        let row = &mut pixels[line / down * width..][..width];
        if across == 1 {
            // Shadow maps are large and have one sample a pixel; this loop becomes vector code.
            row.iter_mut().zip(depths).for_each(|(pixel, &depth)| *pixel = step(*pixel, depth));
            continue;
        }
        for (pixel, depths) in row.iter_mut().zip(depths.chunks_exact(across)) {
            *pixel = depths.iter().copied().fold(*pixel, &step);
        }
    }
    pixels
}
