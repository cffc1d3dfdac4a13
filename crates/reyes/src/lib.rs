//! The Reyes hider (Cook, Carpenter and Catmull 1987).
//!
//! ```text
//! bound -> cull -> split -+-> dice -> displace -> bust -> cull -> shade -> sample -> composite -> film
//!   ^                     |
//!   +---------------------+
//! ```
//!
//! `bucket` runs that pipeline for one bucket of samples. All buckets share the `split` tree,
//! so nothing is diced or shaded twice while memory lasts.

mod bound;
mod bucket;
mod bust;
mod composite;
mod crowd;
mod cull;
mod deferred;
mod explain;
mod footprints;
mod lists;
mod sample;
mod schedule;
mod shade;
mod sparse;
mod split;
mod statistics;
mod trim;
mod visible;
mod walk;

use std::convert::Infallible;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use tomales_film::Film;
use tomales_hider::{Control, Frame, Statistics, is_opaque, lock};
use tomales_math::Rect;
use tomales_scene::{Object, Scene};
use tomales_trace::World;

use crate::bucket::Worker;
pub use crate::explain::explain;
use crate::split::{Cast, Tree};
use crate::statistics::{Stage, Tally};

/// Renders a frame to `film` on the current thread pool.
pub fn render(scene: &Scene, film: &Film, control: &Control) -> Result<Statistics, tomales_film::Error> {
    let mut frame = Frame::new(scene, film, control.log);
    let is_listed = |object: &Object| object.solid.is_some() || !is_opaque(object);
    if scene.objects.par_iter().any(is_listed) {
        frame = frame.layered();
    }
    let mut statistics =
        for_each_bucket(&frame, Cast::All, control, |worker, pixels| worker.render(pixels, film))?;
    statistics.notes.extend(frame.displacements.report(control.log));
    Ok(statistics)
}

/// For each sample of a film's window, row by row, the depth of the nearest surface that is known to be
/// opaque, or that of the far plane. The film must have no displays, so that nothing is shaded.
pub fn opaque_depths(scene: &Scene, film: &Film, control: &Control) -> Vec<f32> {
    let frame = Frame::new(scene, film, control.log);
    let all = frame.cells(frame.window);
    let depths = Mutex::new(vec![frame.optics.far; all.width() * all.height()]);
    let Ok(_) = for_each_bucket::<Infallible>(&frame, Cast::Occluders, control, |worker, pixels| {
        let (points, mut depths) = (worker.hide(pixels), lock(&depths));
        for (y, row) in points.cells.rows().zip(points.depths().chunks(points.stride)) {
            let start = (y - all.top) as usize * all.width() + (points.cells.left - all.left) as usize;
            depths[start..][..points.cells.width()].copy_from_slice(&row[..points.cells.width()]);
        }
        Ok(())
    });
    std::mem::take(&mut lock(&depths))
}

fn for_each_bucket<E: Send>(
    frame: &Frame,
    cast: Cast,
    control: &Control,
    work: impl Fn(&mut Worker, Rect) -> Result<(), E> + Sync,
) -> Result<Statistics, E> {
    let mut tally = Tally::default();
    let traces =
        cast == Cast::All && frame.scene.objects.par_iter().any(|object| object.material.needs().traces);
    let (world, grid_memory) = (World::new(frame, control.memory / 2), control.memory >> u8::from(traces));
    if traces {
        world.prepare();
    }
    let tree = Tree::new(frame, cast, grid_memory, &mut tally);
    let failed = AtomicBool::new(false);
    let stopped = || failed.load(Ordering::Relaxed) || control.is_cancelled();
    let results = rayon::broadcast(|_| -> Result<_, E> {
        let mut worker = Worker::new(&world, &tree);
        while let Some(job) = tree.schedule.claim() {
            worker.begin_job(tree.schedule.pixels(job));
            for pixels in tree.schedule.buckets(job).take_while(|_| !stopped()) {
                work(&mut worker, pixels).inspect_err(|_| failed.store(true, Ordering::Relaxed))?;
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
    let mut statistics = tally.into_statistics();
    world.report(&rays, &mut statistics);
    Ok(statistics)
}
