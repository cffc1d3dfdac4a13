//! A binary tree of nearby things: the faces of a mesh, the curves of a set, the objects of a
//! scene. It is cut from a Morton order (Lauterbach et al. 2009), so it is built in linear time.

use std::ops::Range;

use glam::{UVec3, Vec3};
use tomales_math::Bounds;

const AXIS_BITS: u32 = 10;
/// So many items are worth more threads. Those are not the pool's: a tree is built inside a
/// write-once cell, for which a stolen task could wait.
const SHARED_COUNT: usize = 1 << 17;

#[derive(Debug)]
pub struct Hierarchy {
    order: Vec<u32>,
    /// Children come before their parent.
    clusters: Vec<Cluster>,
}

#[derive(Debug)]
pub struct Cluster {
    pub bounds: Bounds,
    pub children: Option<[u32; 2]>,
    members: Range<u32>,
}

impl Cluster {
    /// Where its members stand among those of the root.
    pub fn places(&self) -> Range<usize> {
        self.members.start as usize..self.members.end as usize
    }
}

impl Hierarchy {
    /// Clusters the items `0..count`, at most `leaf_size` to a leaf.
    pub fn new(count: usize, leaf_size: usize, bound: impl Fn(usize) -> Bounds + Sync) -> Self {
        let threads = if count < SHARED_COUNT { 1 } else { rayon::current_num_threads() };
        let mut builder = Builder { clusters: Vec::new(), leaf_size, bound: &bound };
        let mut keys: Vec<u64> = (0..count as u64).collect();
        builder.sort(&mut keys, threads);
        builder.build(&mut keys, 0, 0, threads);
        Self { order: keys.iter().map(|&key| key as u32).collect(), clusters: builder.clusters }
    }

    pub fn root(&self) -> u32 {
        self.clusters.len() as u32 - 1
    }

    pub fn cluster(&self, index: u32) -> &Cluster {
        &self.clusters[index as usize]
    }

    pub fn members(&self, index: u32) -> &[u32] {
        &self.order[self.cluster(index).places()]
    }

    /// The clusters two levels below one, or `None` for a leaf.
    pub fn grandchildren(&self, index: u32) -> Option<impl Iterator<Item = u32>> {
        let below = |child: u32| match self.cluster(child).children {
            Some([first, second]) => [Some(first), Some(second)],
            None => [Some(child), None],
        };
        Some(self.cluster(index).children?.into_iter().flat_map(below).flatten())
    }
}

/// Works on keys that hold a Morton code above an item's index.
struct Builder<'a, F> {
    clusters: Vec<Cluster>,
    leaf_size: usize,
    bound: &'a F,
}

impl<F: Fn(usize) -> Bounds + Sync> Builder<'_, F> {
    /// Items that share a code are coded afresh among themselves, this many times at most.
    const MOST_RECODINGS: u32 = 4;

    fn sort(&self, keys: &mut [u64], threads: usize) {
        let centre = |key: u64| (self.bound)(key as u32 as usize).centre();
        // A sample sets the scale; the few items beyond it land in the outermost cells.
        let sample = keys.iter().step_by(keys.len().div_ceil(4096).max(1));
        let around = Bounds::of(sample.map(|&key| centre(key)).filter(|point| point.is_finite()));
        let last_cell = ((1 << AXIS_BITS) - 1) as f32;
        let scale = last_cell / around.size().max_element();
        let code = |keys: &mut [u64]| {
            for key in keys {
                let cell = ((centre(*key) - around.min) * scale).min(Vec3::splat(last_cell)).as_uvec3();
                *key = u64::from(interleave(cell)) << 32 | u64::from(*key as u32);
            }
        };
        std::thread::scope(|scope| {
            let mut shares = keys.chunks_mut(keys.len().div_ceil(threads).max(SHARED_COUNT / 2));
            let own = shares.next();
            shares.for_each(|share| drop(scope.spawn(|| code(share))));
            own.map(code)
        });
        sort_by_code(keys);
    }

    fn build(&mut self, keys: &mut [u64], start: usize, mut recodings: u32, threads: usize) -> u32 {
        let members = start as u32..(start + keys.len()) as u32;
        let (bounds, children) = if keys.len() <= self.leaf_size {
            let bounds = keys.iter().map(|&key| (self.bound)(key as u32 as usize));
            (bounds.fold(Bounds::EMPTY, Bounds::union), None)
        } else {
            if first_change(keys).is_none() && recodings < Self::MOST_RECODINGS {
                self.sort(keys, 1);
                recodings += 1;
            }
            let middle = first_change(keys).unwrap_or(keys.len() / 2);
            let (low, high) = keys.split_at_mut(middle);
            let children = if threads > 1 && low.len().min(high.len()) >= SHARED_COUNT / 2 {
                let mut other = Self { clusters: Vec::new(), ..*self };
                let [first, second] = std::thread::scope(|scope| {
                    let second = scope.spawn(|| other.build(high, start + middle, recodings, threads / 2));
                    let first = self.build(low, start, recodings, threads.div_ceil(2));
                    [first, second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))]
                });
                let shift = self.clusters.len() as u32;
                self.clusters.extend(other.clusters.into_iter().map(|cluster| Cluster {
                    children: cluster.children.map(|children| children.map(|child| child + shift)),
                    ..cluster
                }));
                [first, second + shift]
            } else {
                [
                    self.build(low, start, recodings, threads),
                    self.build(high, start + middle, recodings, threads),
                ]
            };
            let [first, second] = children.map(|child| self.clusters[child as usize].bounds);
            (first.union(second), Some(children))
        };
        self.clusters.push(Cluster { bounds, children, members });
        self.clusters.len() as u32 - 1
    }
}

/// Where the highest bit that differs among sorted codes changes.
fn first_change(keys: &[u64]) -> Option<usize> {
    let bit = ((keys[0] ^ keys[keys.len() - 1]) >> 32).checked_ilog2()? + 32;
    Some(keys.partition_point(|key| key >> bit & 1 == 0))
}

fn interleave(cell: UVec3) -> u32 {
    let spread = (cell | cell << 16) & 0x0300_00ff_u32;
    let spread = (spread | spread << 8) & 0x0300_f00f_u32;
    let spread = (spread | spread << 4) & 0x030c_30c3_u32;
    let spread: UVec3 = (spread | spread << 2) & 0x0924_9249_u32;
    spread.x | spread.y << 1 | spread.z << 2
}

/// A radix sort, where there are keys enough to pay for its counters.
fn sort_by_code(keys: &mut [u64]) {
    if keys.len() < 1 << AXIS_BITS {
        keys.sort_unstable();
        return;
    }
    let mut spare = keys.to_vec();
    let (mut from, mut to) = (&mut spare[..], keys);
    for pass in 0..3 {
        let digit = |key: u64| (key >> (32 + pass * AXIS_BITS)) as usize % (1 << AXIS_BITS);
        let mut starts = [0_u32; 1 << AXIS_BITS];
        from.iter().for_each(|&key| starts[digit(key)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &key in from.iter() {
            to[starts[digit(key)] as usize] = key;
            starts[digit(key)] += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
}

#[cfg(test)]
mod tests {
    use tomales_math::hash::Stream;

    use super::*;

    fn leaves(hierarchy: &Hierarchy, index: u32, points: &[Vec3]) -> Vec<u32> {
        let bounds = hierarchy.cluster(index).bounds;
        assert!(hierarchy.members(index).iter().all(|&item| bounds.contains(points[item as usize])));
        match hierarchy.grandchildren(index) {
            Some(below) => below.flat_map(|child| leaves(hierarchy, child, points)).collect(),
            None => vec![index],
        }
    }

    #[test]
    fn threads_do_not_change_the_tree() {
        let place = |item: usize| Bounds::of([Vec3::new((item % 997) as f32, (item % 1009) as f32, 0.0)]);
        let [alone, shared] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            format!("{:?}", pool.install(|| Hierarchy::new(2 * SHARED_COUNT, 4096, place)))
        });
        assert!(alone == shared);
    }

    #[test]
    fn every_item_is_in_one_small_leaf_despite_an_outlier_and_repeats() {
        let mut random = Stream::new(1);
        let mut points = vec![Vec3::splat(1e9)];
        points.extend([Vec3::ONE; 100]);
        points.extend((0..5000).map(|_| Vec3::new(random.between(0.0, 1.0), random.between(0.0, 1.0), 0.0)));
        let hierarchy = Hierarchy::new(points.len(), 16, |item| Bounds::of([points[item]]));
        let leaves = leaves(&hierarchy, hierarchy.root(), &points);
        let mut items: Vec<u32> = leaves.iter().flat_map(|&leaf| hierarchy.members(leaf)).copied().collect();
        items.sort_unstable();
        assert!(items.into_iter().eq(0..points.len() as u32));
        for leaf in leaves {
            assert!(hierarchy.members(leaf).len() <= 16);
            assert!(hierarchy.cluster(leaf).bounds.size().max_element() < 0.3);
        }
    }
}
