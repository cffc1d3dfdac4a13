//! Merged points, each of which stands for four of the level below (Rusinkiewicz and Levoy 2000).

use std::ops::Range;

use glam::{Vec3, Vec3A};
use tomales_math::Bounds;

use crate::{Points, Variable, packed};

/// The merged points of this level and above are the clusters that a cloud is split into. One of
/// the lowest holds a grid's worth of given points.
const CLUSTER_LEVEL: usize = 4;

#[derive(Debug)]
pub struct Levels {
    /// The number of the first point of each level, and one beyond the last of all.
    starts: Vec<usize>,
    /// For each merged point, its centre, and how far from that its given points lie.
    balls: Vec<[f32; 4]>,
    /// For each cluster, the box around its given points' centres, and the greatest width in it.
    clusters: Vec<(Bounds, f32)>,
    /// Whether merged points are drawn.
    merges: bool,
}

impl Levels {
    pub fn root(&self) -> u32 {
        self.starts[self.starts.len() - 1] as u32 - 1
    }

    #[inline]
    pub fn centre(&self, point: usize) -> Vec3 {
        Vec3::from_slice(&self.balls[point - self.starts[1]])
    }

    pub fn cluster(&self, point: u32) -> (Bounds, f32) {
        self.clusters[point as usize - self.starts[CLUSTER_LEVEL]]
    }

    #[inline]
    fn spread(&self, point: usize) -> f32 {
        point.checked_sub(self.starts[1]).map_or(0.0, |merged| self.balls[merged][3])
    }

    #[inline]
    fn below(&self, level: usize, point: usize) -> Range<usize> {
        let first = self.starts[level - 1] + 4 * (point - self.starts[level]);
        first..(first + 4).min(self.starts[level])
    }

    /// The coarsest points that stand for a cluster and spread no further than `limit`. If those are
    /// more than `most`, the clusters below it.
    pub fn cut(&self, cluster: u32, limit: f32, most: usize) -> Result<Vec<u32>, Range<u32>> {
        let (cluster, limit) = (cluster as usize, if self.merges { limit } else { -1.0 });
        let level = self.starts.partition_point(|&start| start <= cluster) - 1;
        let is_lowest = level == CLUSTER_LEVEL;
        let mut points = Vec::new();
        if is_lowest || self.spread(cluster) <= 48.0 * limit {
            points.reserve(most);
            if self.gather(level, cluster, limit, &mut points, if is_lowest { usize::MAX } else { most }) {
                return Ok(points);
            }
        }
        let below = self.below(level, cluster);
        Err(below.start as u32..below.end as u32)
    }

    fn gather(&self, level: usize, point: usize, limit: f32, points: &mut Vec<u32>, most: usize) -> bool {
        if self.spread(point) <= limit {
            points.push(point as u32);
        } else if level == 1 {
            points.extend(self.below(level, point).map(|given| given as u32));
        } else if !self.below(level, point).all(|finer| self.gather(level - 1, finer, limit, points, most)) {
            return false;
        }
        points.len() <= most
    }
}

impl Points {
    /// Adds all levels. The points must be sorted.
    pub(crate) fn merge(&mut self, variables: &mut [Variable], merges: bool) {
        let count = self.positions.len();
        let (mut starts, mut size) = (vec![0, count], count);
        while size > 1 || starts.len() < CLUSTER_LEVEL + 2 {
            size = size.div_ceil(4);
            starts.push(starts[starts.len() - 1] + size);
        }
        let added = starts[starts.len() - 1] - count;
        self.widths.reserve_exact(count + added - self.widths.len());
        self.widths.resize(count, self.widths[0]);
        let mut varying: Vec<_> =
            variables.iter_mut().filter(|variable| variable.class.is_interpolated()).collect();
        let lists = varying.iter_mut().map(|variable| &mut variable.floats);
        for list in lists.chain([&mut self.normals, &mut self.colors]) {
            list.reserve_exact(list.len() / count * added);
        }
        let mut levels = Levels { starts, balls: Vec::with_capacity(added), clusters: Vec::new(), merges };
        for level in 1..levels.starts.len() - 1 {
            for point in levels.starts[level]..levels.starts[level + 1] {
                self.add_merged(levels.below(level, point), &mut levels, &mut varying);
                if level >= CLUSTER_LEVEL {
                    levels.clusters.push(self.bound(&levels, level, point));
                }
            }
        }
        self.levels = Some(Box::new(levels));
    }

    /// Values are weighted by area. The merged point has the area of its members, or else just covers them.
    fn add_merged(&mut self, members: Range<usize>, levels: &mut Levels, variables: &mut [&mut Variable]) {
        // A missing member repeats the first, with no weight.
        let indices =
            [0, 1, 2, 3].map(|offset| members.start + if offset < members.len() { offset } else { 0 });
        let widths = indices.map(|member| self.widths[member]);
        let widest = widths.into_iter().fold(1e-15, f32::max);
        let mut areas = widths.map(|width| (width / widest).powi(2) + 1e-12);
        areas[members.len()..].fill(0.0);
        let area: f32 = areas.iter().sum();
        let weights = areas.map(|own| own / area);
        let mean = |values: [Vec3A; 4]| (0..4).map(|member| values[member] * weights[member]).sum::<Vec3A>();

        let centres = indices.map(|member| match self.positions.get(member) {
            Some(&given) => given.into(),
            None => levels.centre(member).into(),
        });
        let (centre, mut spread, mut covering) = (mean(centres), 0.0_f32, 0.0_f32);
        for member in 0..4 {
            let distance = centres[member].distance(centre);
            spread = spread.max(distance + levels.spread(indices[member]));
            covering = covering.max(2.0 * distance + widths[member]);
        }
        levels.balls.push(centre.extend(spread).into());
        self.widths.push(covering.min(widest * area.sqrt()));
        if !self.colors.is_empty() {
            let color = mean(indices.map(|member| packed::color(self.colors[member]).into()));
            self.colors.push(packed::from_color(color.into()));
        }
        if !self.normals.is_empty() {
            // Found normals may point to either side.
            let normals = indices.map(|member| Vec3A::from(packed::normal(self.normals[member])));
            let normal = mean(normals.map(|normal| normal * 1_f32.copysign(normal.dot(normals[0]))));
            self.normals.push(packed::from_normal(normal.into()));
        }
        for variable in variables {
            let width = variable.width();
            for component in 0..width {
                let terms = (0..4)
                    .map(|member| variable.floats[indices[member] * width + component] * weights[member]);
                variable.floats.push(terms.sum());
            }
        }
    }

    fn bound(&self, levels: &Levels, level: usize, point: usize) -> (Bounds, f32) {
        let bound = |finer: usize| match level - 1 {
            0 => (Bounds::of([Vec3::from(self.positions[finer])]), self.widths[finer]),
            CLUSTER_LEVEL.. => levels.cluster(finer as u32),
            lower => self.bound(levels, lower, finer),
        };
        let join = |all: (Bounds, f32), one: (Bounds, f32)| (all.0.union(one.0), all.1.max(one.1));
        levels.below(level, point).map(bound).fold((Bounds::EMPTY, self.widths[point]), join)
    }
}
