//! Pyramids of ever smaller pictures (Williams 1983). Each level spans the same unit square.

use crate::picture::{Picture, Value, Values};
use crate::{Filter, Wrap};

/// The picture and its levels down to one pixel.
pub fn pyramid(picture: Picture, filter: Filter, wrap: [Wrap; 2]) -> Vec<Picture> {
    let next = |level: &Picture| (level.size != [1, 1]).then(|| halve(level, filter, wrap));
    std::iter::successors(Some(picture), next).collect()
}

fn halve(picture: &Picture, filter: Filter, wrap: [Wrap; 2]) -> Picture {
    let size = picture.size.map(|size| size.div_ceil(2));
    let taps = [0, 1].map(|axis| {
        let filter = Filter { width: [filter.width[axis].max(1.0); 2], ..filter };
        taps(filter, wrap[axis], picture.size[axis], size[axis])
    });
    let values = match &picture.values {
        Values::U8(values) => Values::U8(resample(picture, values, &taps)),
        Values::U16(values) => Values::U16(resample(picture, values, &taps)),
        Values::F32(values) => Values::F32(resample(picture, values, &taps)),
    };
    Picture::new(size, picture.channels, values)
}

/// For each new texel along one axis, the old texels under its filter and their weights.
type Taps = Vec<Vec<(u32, f32)>>;

fn taps(filter: Filter, wrap: Wrap, from: u32, to: u32) -> Taps {
    let ratio = from as f32 / to as f32;
    let reach = 0.5 * filter.width[0] * ratio;
    let taps_of = |texel: u32| {
        let center = (texel as f32 + 0.5) * ratio;
        // Where the ratio is not 2, the filter's edge cuts old texels, so each is weighed at four places.
        let weight = |source: i32| {
            let at = |place: f32| filter.weight((source as f32 + place - center) / ratio, 0.0);
            [0.125, 0.375, 0.625, 0.875].map(at).iter().sum::<f32>()
        };
        let sources = (center - reach).floor() as i32..(center + reach).ceil() as i32;
        // Black is left out here, or look-ups would darken the border twice.
        let mut taps: Vec<_> =
            sources.filter_map(|source| Some((wrap.apply(source, from)?, weight(source)))).collect();
        let total: f32 = taps.iter().map(|(_, weight)| weight).sum();
        taps.iter_mut().for_each(|(_, weight)| *weight /= total);
        taps
    };
    (0..to).map(taps_of).collect()
}

fn resample<T: Value>(picture: &Picture, values: &[T], [across, down]: &[Taps; 2]) -> Vec<T> {
    // Channels go four at a time, and what spills over is overwritten by the next texel.
    let (channels, spare) = (picture.channels, 3);
    let mut result = Vec::with_capacity(across.len() * down.len() * channels);
    let mut wide = vec![0.0; picture.row(0).len() + spare];
    let mut narrow = vec![0.0; across.len() * channels + spare];
    for rows in down {
        wide.fill(0.0);
        for &(y, weight) in rows {
            wide.iter_mut()
                .zip(&values[picture.row(y)])
                .for_each(|(sum, &value)| *sum += weight * value.into());
        }
        for (texel, columns) in across.iter().enumerate() {
            for first in (0..channels).step_by(4) {
                let mut sums = [0.0; 4];
                for &(x, weight) in columns {
                    let values = &wide[x as usize * channels + first..][..4];
                    sums = std::array::from_fn(|channel| sums[channel] + weight * values[channel]);
                }
                narrow[texel * channels + first..][..4].copy_from_slice(&sums);
            }
        }
        result.extend(narrow[..across.len() * channels].iter().map(|&value| T::nearest(value)));
    }
    result
}
