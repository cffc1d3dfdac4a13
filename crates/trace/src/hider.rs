//! The raytrace hider: threads claim buckets in reading order, and trace each to the film.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use tomales_film::Film;
use tomales_hider::{Control, Frame, Statistics};
use tomales_math::Rect;
use tomales_scene::Scene;

use crate::bucket::Worker;
use crate::{Caster, Tally, World};

/// Renders a frame to `film` on the current thread pool.
pub fn render(scene: &Scene, film: &Film, control: &Control) -> Result<Statistics, tomales_film::Error> {
    let frame = Frame::new(scene, film, control.log);
    let world = World::new(&frame, control.memory);
    world.prepare();
    let (window, size) = (frame.window, frame.bucket_size);
    let across = window.width().div_ceil(size.x as usize);
    let count = across * window.height().div_ceil(size.y as usize);
    let (next, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let results = rayon::broadcast(|_| -> Result<(Tally, Duration), tomales_film::Error> {
        let (mut worker, start) = (Worker::new(Caster::new(&world)), Instant::now());
        while let Some(job) =
            Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&job| job < count && !control.is_cancelled())
        {
            let (left, top) =
                (window.left + (job % across) as i32 * size.x, window.top + (job / across) as i32 * size.y);
            let pixels = Rect { left, top, right: left + size.x, bottom: top + size.y }.intersection(&window);
            worker.render(pixels, film).inspect_err(|_| next.store(count, Ordering::Relaxed))?;
            (control.progress)((finished.fetch_add(1, Ordering::Relaxed) + 1) as f32 / count as f32);
        }
        Ok((worker.caster.tally(), start.elapsed()))
    });
    let (mut tally, mut time) = (Tally::default(), Duration::ZERO);
    for result in results {
        let (own, own_time) = result?;
        tally.add(&own);
        time += own_time;
    }
    let mut statistics =
        Statistics { notes: frame.displacements.report(control.log), ..Statistics::default() };
    world.report(&tally, &mut statistics);
    statistics.stages.push(("shade, filter and write", time.saturating_sub(tally.time())));
    Ok(statistics)
}
