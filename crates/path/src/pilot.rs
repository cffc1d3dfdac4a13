//! Rounds of pilot paths over the whole frame, each guided by what those before it found.

use rayon::prelude::*;
use tomales_math::hash;

use crate::guide::{Guide, Lesson, Student};
use crate::sobol::Sequences;
use crate::stage::Stage;
use crate::tune;
use crate::wave::{Seed, Wave};

/// The paths that one thread takes at a time.
const JOB: usize = 2048;
/// After this many paths, a scene whose light is found easily goes without a guide.
const TRIAL: usize = 16 * JOB;
const LARGEST_ROUND: usize = 1 << 18;
const MOST_PATHS: f64 = (1 << 23) as f64;

/// `None` if a frame of so many `paths` is too small to gain by a guide. Returns the count of pilot paths too.
pub fn learn(stage: &Stage, paths: f64, must_stop: &(dyn Fn() -> bool + Sync)) -> Option<(Guide, usize)> {
    let budget = (paths * f64::from(tune!("PILOT", 0.1))).min(MOST_PATHS) as usize;
    let (mut student, mut done, mut round) = (Student::new(), 0, tune!("FIRST", 8.0) as usize * JOB);
    let mut is_hard = false;
    while done + round <= budget && !must_stop() {
        let jobs = (done / JOB..(done + round) / JOB).into_par_iter();
        let explore = |wave: &mut Wave, job| if must_stop() { Vec::new() } else { explore(stage, wave, job) };
        let lessons: Vec<_> = jobs.map_init(|| Wave::new(stage, Some(&student.guide)), explore).collect();
        student.learn(&lessons);
        done += round;
        round = ((round as f32 * tune!("GROW", 1.25)) as usize).next_multiple_of(JOB).min(LARGEST_ROUND);
        if done >= TRIAL && !is_hard && student.noise() < tune!("EASY", 1.6) {
            return None;
        }
        is_hard = done >= TRIAL;
        if tune!("TALK", 0.0) > 0.0 {
            let (n, g) = lessons
                .iter()
                .flatten()
                .fold((0, 0), |(n, g), l| (n + 1, g + usize::from(l.density != l.own_density)));
            let lit = lessons.iter().flatten().filter(|l| l.scattered > 0.0).count();
            eprintln!(
                "{done} cells {} lessons {n} guided {:.2} lit {:.3} noise {}",
                student.guide.cells.len(),
                g as f32 / n as f32,
                lit as f32 / n as f32,
                student.noise()
            );
        }
    }
    (done > 0).then_some((student.guide, done))
}

fn explore(stage: &Stage, wave: &mut Wave, job: usize) -> Vec<Lesson> {
    let film = &stage.frame.scene.film;
    let mut stream = hash::Stream::new(hash::combine(!film.seed, job as u32));
    let keys = Sequences::new(stream.bits(), JOB as u32, false).keys([0, 0]);
    let seed = |index| Seed {
        pixel: film.resolution.map(|side| stream.below(side as usize) as u32),
        key: keys(index),
    };
    let seeds: Vec<Seed> = (0..JOB as u32).map(seed).collect();
    let mut lessons = Vec::new();
    seeds.chunks(Wave::size()).for_each(|seeds| wave.explore(seeds, &mut lessons));
    lessons
}
