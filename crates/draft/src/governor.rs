//! Turns the time that a frame may take into a plan, from what the last frames took.
//!
//! Geometry gets the time that all else leaves. Where shading alone takes too long, the
//! picture is made smaller.

use std::time::Duration;

use crate::{Drawn, Plan};

/// The most pixels in a draft.
const MOST_PIXELS: f32 = 960.0 * 540.0;
/// Each time that the picture shrinks it loses half its pixels, this many times at most.
const MOST_HALVINGS: i32 = 6;
/// Shares of the budget: the least for geometry, and the most for shading. Together they overrun it a little.
const LEAST_GEOMETRY: f32 = 0.33;
const MOST_SHADING: f32 = 0.8;

/// Times are in seconds.
#[derive(Clone, Debug)]
pub struct Governor {
    resolution: [u32; 2],
    halvings: i32,
    frames: usize,
    /// The time of a unit of predicted work.
    pace: f32,
    overhead: f32,
    /// Of a picture that is not shrunk.
    shading: f32,
}

impl Governor {
    /// For a scene of this many pixels, drawn by this many threads.
    pub fn new(resolution: [u32; 2], threads: usize) -> Self {
        Self {
            resolution,
            halvings: 0,
            frames: 0,
            pace: 1.5e-9 / threads as f32,
            overhead: 0.0,
            shading: 0.016 / threads as f32,
        }
    }

    fn shading_after(&self, halvings: i32) -> f32 {
        self.shading * 0.5_f32.powi(halvings)
    }

    pub fn plan(&mut self, budget: Duration) -> Plan {
        let budget = budget.as_secs_f32();
        while self.halvings < MOST_HALVINGS && self.shading_after(self.halvings) > MOST_SHADING * budget {
            self.halvings += 1;
        }
        // It grows again only with time to spare, or it would change size at every frame.
        while self.halvings > 0 && self.shading_after(self.halvings - 1) < 0.85 * MOST_SHADING * budget {
            self.halvings -= 1;
        }
        let [width, height] = self.resolution.map(|side| side as f32);
        let scale = ((MOST_PIXELS / (width * height)).min(1.0) * 0.5_f32.powi(self.halvings)).sqrt();
        let geometry =
            (budget - self.overhead - self.shading_after(self.halvings)).max(LEAST_GEOMETRY * budget);
        Plan {
            size: [width, height].map(|side| (side * scale).round().max(1.0) as u32),
            work: geometry / self.pace,
        }
    }

    /// Takes in what the last plan came to.
    pub fn learn(&mut self, plan: &Plan, drawn: &Drawn) {
        self.frames += 1;
        // The first frame also opens textures and fills caches.
        let follow =
            if self.frames <= 2 { |estimate: &mut f32, reading| *estimate = reading } else { follow };
        follow(&mut self.overhead, drawn.overhead.as_secs_f32());
        follow(&mut self.shading, drawn.shading.as_secs_f32() * 2_f32.powi(self.halvings));
        // A frame with little work says little of the pace.
        let (time, unspent) = (drawn.rasterising.as_secs_f32(), (0.5 * plan.work - drawn.work).max(0.0));
        let pace = (time + unspent * self.pace) / (drawn.work + unspent);
        follow(&mut self.pace, pace.max(1e-12));
    }
}

/// Moves an estimate toward a reading: quickly up, slowly down, and not far for one hiccup.
fn follow(estimate: &mut f32, reading: f32) {
    let reading = if *estimate > 0.0 { reading.min(3.0 * *estimate) } else { reading };
    *estimate += (reading - *estimate) * if reading > *estimate { 0.3 } else { 0.15 };
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The plan and the time of a frame, once a governor has settled on a machine that takes `shading`
    /// seconds for a million pixels and `pace` for a unit of work.
    fn settled(shading: f32, pace: f32) -> (Plan, f32) {
        let mut governor = Governor::new([1920, 1080], 2);
        let frames = (0..60).map(|_| {
            let plan = governor.plan(Duration::from_millis(25));
            let drawn = Drawn {
                work: plan.work,
                overhead: Duration::from_millis(2),
                rasterising: Duration::from_secs_f32(plan.work * pace),
                shading: Duration::from_secs_f32(shading * 1e-6 * (plan.size[0] * plan.size[1]) as f32),
                ..Drawn::default()
            };
            governor.learn(&plan, &drawn);
            (plan, (drawn.overhead + drawn.rasterising + drawn.shading).as_secs_f32())
        });
        frames.reduce(|_, last| last).unwrap()
    }

    #[test]
    fn frames_come_to_fill_their_time_on_fast_and_slow_machines() {
        for (shading, pace, size) in
            [(0.01, 1e-10, [960, 540]), (0.01, 2e-8, [960, 540]), (0.1, 1e-9, [480, 270])]
        {
            let (plan, time) = settled(shading, pace);
            assert_eq!(plan.size, size);
            assert!((time - 0.025).abs() < 5e-4, "{time}");
        }
    }
}
