//! One frame, from its scene to its film.

use std::time::{Duration, Instant};

use tomales_diagnostics::{Diagnostic, lock};
use tomales_film::Film;
use tomales_hider::{Control, Frame, Statistics};
use tomales_math::Rect;
use tomales_scene::Scene;
use tomales_trace::World;

use crate::channels::Channels;
use crate::checkpoint::Checkpoint;
use crate::denoise::Denoiser;
use crate::passes::{self, Passes, Progress};
use crate::pilot::Learnt;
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
    let job = Job::new(scene, film, control, options);
    let denoiser = options.denoise.then(Denoiser::load).transpose()?;
    let frame = Frame::new(scene, film, control.log);
    let world = World::new(&frame, control.memory);
    let stage = Stage::new(&world);

    let mut passes = job.passes(&stage);
    let plate = Plate::new(film.spec().crop, options.denoise || job.channels.need_features());
    let mut progress = Progress { plate, samples: vec![0; passes.tiles.len()] };
    let checkpoint = job.resume(&stage, &mut progress)?;

    let (learnt, learning) = busy_time(|| job.learn(&stage, &progress));
    passes.guide = learnt.as_ref().map(|learnt| &learnt.guide);
    let (refined, rendering) = busy_time(|| job.refine(&passes, &mut progress, checkpoint.as_ref()));
    refined?;
    if progress.least_samples() == 0 {
        return Ok(None);
    }
    job.finish(&progress.plate, denoiser)?;

    let tally = *lock(&passes.tally);
    let mut statistics =
        Statistics { notes: frame.displacements.report(control.log), ..Statistics::default() };
    statistics.stages.push(("learn the guide", learning));
    world.report(&tally, &mut statistics);
    statistics.stages.push(("scatter and filter", rendering.saturating_sub(tally.time())));
    statistics.counters.extend([
        ("samples a pixel", progress.least_samples().into()),
        ("lights", stage.lights.len() as u64),
        ("pilot paths", learnt.as_ref().map_or(0, |learnt| learnt.paths as u64)),
        ("cells of the guide", learnt.as_ref().map_or(0, |learnt| learnt.guide.cells.len() as u64)),
    ]);
    Ok(Some(statistics))
}

/// The result of some work, and its time as if all threads had been busy with it.
fn busy_time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed() * rayon::current_num_threads() as u32)
}

/// What is asked of one frame.
struct Job<'a> {
    scene: &'a Scene,
    film: &'a Film,
    control: &'a Control<'a>,
    options: &'a Options,
    channels: Channels,
    start: Instant,
    /// The samples a pixel that sequences and the guide are laid out for, and the most that are taken.
    planned_samples: u32,
    most_samples: u32,
}

impl<'a> Job<'a> {
    fn new(scene: &'a Scene, film: &'a Film, control: &'a Control, options: &'a Options) -> Self {
        let is_open_ended = options.time_limit.is_some() && !scene.integrator.has_given_samples;
        let [planned_samples, most_samples] =
            if is_open_ended { OPEN_ENDED } else { [scene.integrator.samples; 2] };
        let (start, channels) = (Instant::now(), Channels::new(scene, control.log));
        Self { scene, film, control, options, channels, start, planned_samples, most_samples }
    }

    /// Without a guide so far. A denoiser wants pixels whose noise is independent, so then the filter is sampled.
    fn passes<'s>(&self, stage: &'s Stage) -> Passes<'s> {
        let (spec, samples) = (&self.scene.film, self.planned_samples);
        let (filter, [width, height]) = (main_filter(spec), spec.resolution);
        let (sequences, aperture, footprint) = if self.options.denoise {
            (Sequences::separate(spec.seed, samples), Aperture::of(filter), Footprint::new(None))
        } else {
            (Sequences::shared(spec.seed, samples), Aperture::Square, Footprint::new(Some(filter)))
        };
        let window = self.film.spec().crop.padded(footprint.reach[0], footprint.reach[1]);
        let tiles = passes::tiles(window.intersection(&Rect::sized(width as i32, height as i32)));
        Passes { stage, guide: None, sequences, aperture, footprint, tiles, tally: Default::default() }
    }

    /// Saves at once too, so that a file that cannot be written is found before the work is done.
    fn resume(&self, stage: &Stage, progress: &mut Progress) -> Result<Option<Checkpoint<'a>>, Error> {
        let Some(path) = &self.options.checkpoint else { return Ok(None) };
        let checkpoint = Checkpoint::new(path, stage, progress, self.options.denoise);
        checkpoint.load(progress)?;
        checkpoint.save(progress)?;
        Ok(Some(checkpoint))
    }

    fn learn(&self, stage: &Stage, progress: &Progress) -> Option<Learnt> {
        let (start, [width, height]) = (Instant::now(), self.scene.film.resolution.map(f64::from));
        let must_stop = || self.control.is_cancelled() || self.share_of_time(start) > PILOT_TIME;
        let wants_guide = self.scene.integrator.guiding && progress.least_samples() < self.most_samples;
        wants_guide
            .then(|| pilot::learn(stage, width * height * f64::from(self.planned_samples), &must_stop))?
    }

    /// Makes one pass after another, until there are samples enough or it must stop.
    fn refine(
        &self,
        passes: &Passes,
        progress: &mut Progress,
        checkpoint: Option<&Checkpoint>,
    ) -> Result<(), Error> {
        let save =
            |progress: &Progress| checkpoint.map_or((), |checkpoint| self.settle(checkpoint.save(progress)));
        let (count, step) = (passes.tiles.len(), TILES_A_THREAD * rayon::current_num_threads());
        let mut saved = Instant::now();
        loop {
            let done = progress.least_samples();
            let must_stop =
                || self.control.is_cancelled() || (done > 0 && self.share_of_time(self.start) >= 1.0);
            if done >= self.most_samples || must_stop() {
                save(progress);
                return Ok(());
            }
            if let Some(preview) = self.film.preview().filter(|_| done > 0) {
                self.channels.deliver(&preview, &progress.plate, &progress.plate.develop())?;
            }
            let goal = passes::next_goal(done).min(self.most_samples);
            for first in (0..count).step_by(step).take_while(|_| !must_stop()) {
                let samples = done as f32 + (goal - done) as f32 * first as f32 / count as f32;
                let share = (samples / self.most_samples as f32).max(self.share_of_time(self.start));
                (self.control.progress)(share.min(1.0));
                passes.advance(progress, first..count.min(first + step), goal, &must_stop);
                if saved.elapsed() > SAVE_EVERY {
                    save(progress);
                    saved = Instant::now();
                }
            }
        }
    }

    fn finish(&self, plate: &Plate, denoiser: Option<Denoiser>) -> Result<(), Error> {
        let mut planes = plate.develop();
        if let Some(denoiser) = denoiser {
            self.settle(denoiser.run(&mut planes, plate.window.width()));
        }
        self.channels.deliver(self.film, plate, &planes)?;
        (self.control.progress)(1.0);
        Ok(())
    }

    /// Of the time limit; 0 without one.
    fn share_of_time(&self, since: Instant) -> f32 {
        self.options.time_limit.map_or(0.0, |limit| since.elapsed().div_duration_f32(limit))
    }

    /// Reports a failure that the picture can outlive.
    fn settle(&self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.control.log.report(Diagnostic::error(error.to_string()));
        }
    }
}
