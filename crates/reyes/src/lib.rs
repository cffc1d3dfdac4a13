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
mod split;
mod statistics;
mod visible;

use std::sync::atomic::{AtomicBool, Ordering};

use tomales_film::Film;
use tomales_hider::{Control, Frame, Statistics};
use tomales_scene::Scene;

use crate::bucket::Worker;
use crate::split::Tree;
use crate::statistics::Tally;

/// Renders a frame to `film` on the current thread pool.
pub fn render(scene: &Scene, film: &Film, control: &Control) -> Result<Statistics, tomales_film::Error> {
    let frame = Frame::new(scene, film, control.log);
    let mut tally = Tally::default();
    let tree = Tree::new(&frame, &scene.objects, control.memory, &mut tally);
    let failed = AtomicBool::new(false);
    let stopped = || failed.load(Ordering::Relaxed) || control.is_cancelled();
    let results = rayon::broadcast(|_| -> Result<Tally, tomales_film::Error> {
        let mut worker = Worker::new(&frame, &tree);
        while let Some(job) = tree.schedule.claim() {
            for pixels in tree.schedule.buckets(job).take_while(|_| !stopped()) {
                worker.render(pixels, film).inspect_err(|_| failed.store(true, Ordering::Relaxed))?;
            }
            (control.progress)(tree.finish(job));
        }
        Ok(worker.tally)
    });
    for result in results {
        tally.add(&result?);
    }
    Ok(tally.into_statistics(frame.displacements.report(control.log)))
}
