//! What one thread's rays have cost.

use std::time::Duration;

use tomales_accel::Counts;
use tomales_hider::Statistics;

const RAYS: [&str; 4] = ["camera rays", "specular rays", "diffuse rays", "transmission rays"];

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// By [`tomales_shading::RayKind`].
    pub(crate) rays: [u64; 4],
    pub(crate) counts: Counts,
    pub(crate) hits_shaded: u64,
    pub(crate) triangles_diced: u64,
    /// Finding hits, which includes building on demand.
    pub(crate) searching: Duration,
    pub(crate) building: Duration,
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.rays.iter_mut().zip(other.rays).for_each(|(sum, count)| *sum += count);
        self.counts += other.counts;
        self.hits_shaded += other.hits_shaded;
        self.triangles_diced += other.triangles_diced;
        self.searching += other.searching;
        self.building += other.building;
    }

    /// The time that a hider must take from the stage in which rays were cast.
    pub fn time(&self) -> Duration {
        self.searching
    }

    pub(crate) fn report(&self, statistics: &mut Statistics) {
        let a_ray = |count: u64| count.div_ceil(self.rays.iter().sum::<u64>().max(1));
        statistics.stages.push(("trace", self.searching.saturating_sub(self.building)));
        statistics.counters.extend(RAYS.into_iter().zip(self.rays));
        statistics.counters.extend([
            ("nodes tested a ray", a_ray(self.counts.nodes)),
            ("primitives tested a ray", a_ray(self.counts.primitives)),
            ("hits shaded", self.hits_shaded),
            ("triangles diced for rays", self.triangles_diced),
        ]);
    }
}
