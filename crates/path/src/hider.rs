//! One frame, from its scene to its film.

use std::time::{Duration, Instant};

use tomales_diagnostics::{Diagnostic, Log};
use tomales_film::{Film, Tile};
use tomales_hider::{Control, Frame, Statistics, lock};
use tomales_math::Rect;
use tomales_scene::Scene;
use tomales_trace::World;

use crate::checkpoint::Checkpoint;
use crate::denoise::Denoiser;
use crate::passes::{self, Passes, Progress};
use crate::plate::{Footprint, Plate};
use crate::sobol::Sequences;
use crate::stage::Stage;
use crate::wave::Aperture;
use crate::{Error, Options, main_filter, pilot};

/// The samples that a render without a set number is laid out for, and the most that it takes.
const OPEN_ENDED: [u32; 2] = [1024, 1 << 24];
/// The share of a time limit that pilot paths may take.
const PILOT_TIME: f32 = 0.15;
const SAVE_EVERY: Duration = Duration::from_secs(60);
/// Progress is told after this many tiles a thread.
const TILES_A_THREAD: usize = 64;

/// Renders a frame on the current thread pool, to a film that was opened with [`crate::film_spec`].
///
/// If it is cancelled, the film gets the picture so far; or nothing, and the result is `None`, if some
/// pixel has no sample yet.
pub fn render(
    scene: &Scene,
    film: &Film,
    control: &Control,
    options: &Options,
) -> Result<Option<Statistics>, Error> {
    let start = Instant::now();
    let denoiser = options.denoise.then(Denoiser::load).transpose()?;
    let extras = extra_planes(scene, control.log);
    let frame = Frame::new(scene, film, control.log);
    let world = World::new(&frame, control.memory);
    let stage = Stage::new(&world);

    // A denoiser wants pixels whose noise is independent, so then the filter is sampled.
    let (filter, [width, height]) = (main_filter(&scene.film), scene.film.resolution);
    let footprint = Footprint::new((!options.denoise).then_some(filter));
    let crop = film.spec().crop;
    let tiles = passes::tiles(
        crop.padded(footprint.reach[0], footprint.reach[1])
            .intersection(&Rect::sized(width as i32, height as i32)),
    );
    let plate = Plate::new(crop, options.denoise || extras.iter().any(Option::is_some));
    let mut progress = Progress { plate, samples: vec![0; tiles.len()] };
    let checkpoint =
        options.checkpoint.as_deref().map(|path| Checkpoint::new(path, &stage, &progress, options.denoise));
    if let Some(checkpoint) = &checkpoint {
        checkpoint.load(&mut progress)?;
        checkpoint.save(&progress)?;
    }

    let is_open_ended = options.time_limit.is_some() && !scene.integrator.has_given_samples;
    let [planned, samples] = if is_open_ended { OPEN_ENDED } else { [scene.integrator.samples; 2] };
    let least = |progress: &Progress| progress.samples.iter().copied().min().unwrap_or(0);
    let share_of_time =
        |since: Instant| options.time_limit.map_or(0.0, |limit| since.elapsed().div_duration_f32(limit));
    let (learning, paths) = (Instant::now(), f64::from(width) * f64::from(height) * f64::from(planned));
    let must_stop = || control.is_cancelled() || share_of_time(learning) > PILOT_TIME;
    let wants_guide = scene.integrator.guiding && least(&progress) < samples;
    let learnt = wants_guide.then(|| pilot::learn(&stage, paths, &must_stop)).flatten();
    let mut statistics = Statistics::default();
    statistics.stages.push(("learn the guide", learning.elapsed() * rayon::current_num_threads() as u32));

    let passes = Passes {
        stage: &stage,
        guide: learnt.as_ref().map(|learnt| &learnt.0),
        sequences: Sequences::new(scene.film.seed, planned, !options.denoise),
        aperture: if options.denoise { Aperture::of(filter) } else { Aperture::Square },
        footprint,
        tiles,
        tally: Default::default(),
    };
    let (rendering, mut saved) = (Instant::now(), Instant::now());
    let save = |progress: &Progress| {
        let failure = checkpoint.as_ref().and_then(|checkpoint| checkpoint.save(progress).err());
        failure.into_iter().for_each(|error| control.log.report(Diagnostic::error(error.to_string())));
    };
    loop {
        let done = least(&progress);
        let must_stop = || control.is_cancelled() || (done > 0 && share_of_time(start) >= 1.0);
        if done >= samples || must_stop() {
            break;
        }
        if let Some(preview) = film.preview().filter(|_| done > 0) {
            deliver(&preview, &progress.plate, &progress.plate.develop(), &extras)?;
        }
        let (goal, count, step) = (
            passes::next_goal(done).min(samples),
            passes.tiles.len(),
            TILES_A_THREAD * rayon::current_num_threads(),
        );
        for first in (0..count).step_by(step).take_while(|_| !must_stop()) {
            let share = (done as f32 + (goal - done) as f32 * first as f32 / count as f32) / samples as f32;
            (control.progress)(share.max(share_of_time(start)).min(1.0));
            passes.advance(&mut progress, first..count.min(first + step), goal, &must_stop);
            if saved.elapsed() > SAVE_EVERY {
                save(&progress);
                saved = Instant::now();
            }
        }
    }
    save(&progress);
    let (tally, busy) = (*lock(&passes.tally), rendering.elapsed() * rayon::current_num_threads() as u32);
    if least(&progress) == 0 {
        return Ok(None);
    }

    let mut planes = progress.plate.develop();
    if let Some(Err(error)) = denoiser.map(|denoiser| denoiser.run(&mut planes, crop.width())) {
        control.log.report(Diagnostic::error(error.to_string()));
    }
    deliver(film, &progress.plate, &planes, &extras)?;
    (control.progress)(1.0);
    statistics.notes = frame.displacements.report(control.log);
    world.report(&tally, &mut statistics);
    statistics.stages.push(("scatter and filter", busy.saturating_sub(tally.time())));
    statistics.counters.extend([
        ("samples a pixel", least(&progress).into()),
        ("lights", stage.lights.len() as u64),
        ("pilot paths", learnt.as_ref().map_or(0, |learnt| learnt.1 as u64)),
        ("cells of the guide", learnt.as_ref().map_or(0, |learnt| learnt.0.cells.len() as u64)),
    ]);
    Ok(Some(statistics))
}

/// For each extra float of the film, the developed plane that holds it.
fn extra_planes(scene: &Scene, log: &Log) -> Vec<Option<usize>> {
    let planes = |output: &tomales_shading::Output| {
        let first = match (&*output.name, output.element.components()) {
            ("albedo", 3) => Some(4),
            ("N", 3) => Some(7),
            (name, _) => {
                let warning =
                    Diagnostic::warning(format!("the path hider has no output `{name}`, so it is black"));
                log.report(warning.with_note("it has `color albedo` and `N`"));
                None
            }
        };
        (0..output.element.components()).map(move |component| first.map(|first| first + component))
    };
    scene.linker.outputs().iter().flat_map(planes).collect()
}

fn deliver(
    film: &Film,
    plate: &Plate,
    developed: &[Vec<f32>],
    extras: &[Option<usize>],
) -> Result<(), Error> {
    const ROWS: usize = 64;
    let (window, black) =
        (plate.window, vec![0.0; if extras.contains(&None) { plate.depths.len() } else { 0 }]);
    let extras = extras.iter().map(|plane| plane.map_or(&black, |plane| &developed[plane]));
    let planes: Vec<&Vec<f32>> = developed[..4].iter().chain([&plate.depths]).chain(extras).collect();
    for top in window.rows().step_by(ROWS) {
        let planes: Vec<&[f32]> =
            planes.iter().map(|plane| &plane[(top - window.top) as usize * window.width()..]).collect();
        let pixels = Rect { top, bottom: window.bottom.min(top + ROWS as i32), ..window };
        film.add(&Tile { pixels, stride: window.width(), planes: &planes })?;
    }
    Ok(())
}
