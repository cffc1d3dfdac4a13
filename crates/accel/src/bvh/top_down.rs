//! The top-down build by surface-area cost, with bins, after Wald, "On fast Construction of
//! SAH-based Bounding Volume Hierarchies" (2007). Items are costed by the group, since a full
//! vector takes no longer to test than one lane.

use glam::Vec3A;

use super::{Cluster, MAX_DEPTH, Prices, WIDTH};
use crate::ray::{Extent, Item};

/// Clusters with fewer items are not worth a task.
const TASK: usize = 2048;

pub(super) fn build(items: &mut [Item], extent: Extent, prices: &Prices, parallel: bool) -> Cluster {
    Builder { prices, parallel }.cluster(items, 0, extent, 0)
}

struct Builder<'a> {
    prices: &'a Prices,
    parallel: bool,
}

impl Builder<'_> {
    fn cluster(&self, items: &mut [Item], start: usize, extent: Extent, depth: usize) -> Cluster {
        if items.len() <= if extent.area() > self.prices.large { 1 } else { WIDTH } {
            return Cluster::group(extent, start..start + items.len(), self.prices);
        }
        let must_halve = depth + items.len().ilog2() as usize + 1 >= MAX_DEPTH;
        let split = match items.len() {
            _ if must_halve => None,
            _ if extent.area() > self.prices.large * items.len() as f32 / 4.0 => {
                cheapest_split::<32>(items, 1)
            }
            count if count <= WIDTH => cheapest_split::<8>(items, 1),
            ..=64 => cheapest_split::<8>(items, WIDTH as u32),
            65..=1024 => cheapest_split::<16>(items, WIDTH as u32),
            _ => cheapest_split::<32>(items, WIDTH as u32),
        };
        let (middle, [left_extent, right_extent]) = split.unwrap_or_else(|| median_split(items, &extent));
        let shared = self.parallel && items.len() >= TASK;
        let (left, right) = items.split_at_mut(middle);
        let mut left = || self.cluster(left, start, left_extent, depth + 1);
        let mut right = || self.cluster(right, start + middle, right_extent, depth + 1);
        let (left, right) = if shared { rayon::join(left, right) } else { (left(), right()) };
        Cluster::join(left, right, self.prices)
    }
}

/// Partitions the items at the cheapest plane between bins. Gives the size of the first part and
/// the boxes of both, or `None` if no plane parts them.
#[inline(always)]
fn cheapest_split<const BINS: usize>(items: &mut [Item], group: u32) -> Option<(usize, [Extent; 2])> {
    let centres =
        items.iter().fold(Extent::EMPTY, |all, item| all.union(Extent::point(item.extent.centre())));
    let scale = (BINS as f32 * 0.999 / centres.size()).min(Vec3A::MAX);
    // Adding 1.5 * 2^23 leaves a whole number in the low bits, and needs no conversion.
    let bins_of = |item: &Item| {
        let places = (item.extent.centre() - centres.min) * scale - 0.499 + 12_582_912.0;
        places.to_array().map(|place| place.to_bits() as usize % BINS)
    };
    let mut extents = [[Extent::EMPTY; BINS]; 3];
    let mut counts = [[0u32; BINS]; 3];
    for item in &*items {
        for (axis, bin) in bins_of(item).into_iter().enumerate() {
            extents[axis][bin] = extents[axis][bin].union(item.extent);
            counts[axis][bin] += 1;
        }
    }

    // An empty side costs infinity times zero, which is never the least.
    let cost = |extent: &Extent, count: u32| extent.area() * count.div_ceil(group) as f32;
    let (mut least, mut axis, mut plane) = (f32::INFINITY, 0, 0);
    for candidate in 0..3 {
        let mut above = [0.0; BINS];
        let (mut extent, mut count) = (Extent::EMPTY, 0);
        for bin in (1..BINS).rev() {
            (extent, count) = (extent.union(extents[candidate][bin]), count + counts[candidate][bin]);
            above[bin] = cost(&extent, count);
        }
        (extent, count) = (Extent::EMPTY, 0);
        for bin in 1..BINS {
            (extent, count) = (extent.union(extents[candidate][bin - 1]), count + counts[candidate][bin - 1]);
            let total = cost(&extent, count) + above[bin];
            if total < least {
                (least, axis, plane) = (total, candidate, bin);
            }
        }
    }
    if plane == 0 {
        return None;
    }

    let mut middle = 0;
    for next in 0..items.len() {
        let below = bins_of(&items[next])[axis] < plane;
        items.swap(middle, next);
        middle += usize::from(below);
    }
    let union = |bins: &[Extent]| bins.iter().copied().fold(Extent::EMPTY, Extent::union);
    Some((middle, [union(&extents[axis][..plane]), union(&extents[axis][plane..])]))
}

fn median_split(items: &mut [Item], extent: &Extent) -> (usize, [Extent; 2]) {
    let (axis, middle) = (extent.size().max_position(), items.len().next_power_of_two() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.extent.centre()[axis].total_cmp(&b.extent.centre()[axis]));
    (middle, [Extent::of(&items[..middle]), Extent::of(&items[middle..])])
}
