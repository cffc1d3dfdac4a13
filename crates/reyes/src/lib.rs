//! The Reyes hider (Cook, Carpenter and Catmull 1987).
//!
//! ```text
//! bound -> cull -> split -+-> dice -> displace -> bust -> cull -> shade -> sample -> composite -> film
//!   ^                     |
//!   +---------------------+
//! ```
//!
//! [`bucket`] runs that pipeline for one bucket of samples. All buckets share the [`split`] tree,
//! so nothing is diced or shaded twice while memory lasts.

mod bound;
mod bucket;
mod bust;
mod composite;
mod crowd;
mod cull;
mod sample;
mod schedule;
mod shade;
mod sparse;
mod split;
mod statistics;
mod visible;

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use tomales_film::Film;
use tomales_hider::{Control, Frame, Statistics};
use tomales_scene::Scene;
use tomales_trace::World;

use crate::bucket::Worker;
use crate::split::Tree;
use crate::statistics::{Stage, Tally};

/// Renders a frame to `film` on the current thread pool.
pub fn render(scene: &Scene, film: &Film, control: &Control) -> Result<Statistics, tomales_film::Error> {
    let frame = Frame::new(scene, film, control.log);
    let mut tally = Tally::default();
    let traces = scene.objects.par_iter().any(|object| object.material.needs().traces);
    let (world, grid_memory) = (World::new(&frame, control.memory / 2), control.memory >> u8::from(traces));
    if traces {
        world.prepare();
    }
    let tree = Tree::new(&frame, &scene.objects, grid_memory, &mut tally);
    let failed = AtomicBool::new(false);
    let stopped = || failed.load(Ordering::Relaxed) || control.is_cancelled();
    let results = rayon::broadcast(|_| -> Result<_, tomales_film::Error> {
        let mut worker = Worker::new(&world, &tree);
        while let Some(job) = tree.schedule.claim() {
            for pixels in tree.schedule.buckets(job).take_while(|_| !stopped()) {
                worker.render(pixels, film).inspect_err(|_| failed.store(true, Ordering::Relaxed))?;
            }
            (control.progress)(tree.finish(job));
        }
        Ok((worker.tally, worker.caster.tally()))
    });
    let mut rays = tomales_trace::Tally::default();
    for result in results {
        let (own, own_rays) = result?;
        tally.add(&own);
        rays.add(&own_rays);
    }
    tally.discount(Stage::Shade, rays.time());
    let mut statistics = tally.into_statistics(frame.displacements.report(control.log));
    world.report(&rays, &mut statistics);
    Ok(statistics)
}
