//! Rounds of pilot paths over the whole frame, each guided by what those before it found.

use rayon::prelude::*;
use tomales_math::hash;

use crate::guide::{Guide, Lesson, Student};
use crate::stage::Stage;
use crate::wave::{Seed, Wave};

/// The paths that one thread takes at a time.
const JOB: usize = 2048;
/// Rounds grow slowly, since a guide learns more from many small ones.
const FIRST_ROUND: usize = 4 * JOB;
const LARGEST_ROUND: usize = 128 * JOB;
/// After this many paths, a scene with less noise than this goes without a guide, which would cost more
/// time than it saves. The Cornell box has 1, and a room that is lit through a crack 6.
const TRIAL: usize = 16 * JOB;
const LEAST_NOISE: f32 = 1.6;

/// The pilot paths for a frame of so many `paths`.
fn budget(paths: f64) -> usize {
    (0.25 * paths).min(400.0 * paths.sqrt()).min(8e6) as usize
}

pub struct Learnt {
    pub guide: Guide,
    /// The pilot paths that it took.
    pub paths: usize,
}

/// `None` if the frame is too small or too easy to gain by one.
pub fn learn(stage: &Stage, paths: f64, must_stop: &(dyn Fn() -> bool + Sync)) -> Option<Learnt> {
    if budget(paths) < 2 * TRIAL {
        return None;
    }
    let (mut student, mut done, mut round) = (Student::new(), 0, FIRST_ROUND);
    while done + round <= budget(paths) && !must_stop() {
        let jobs = (done / JOB..(done + round) / JOB).into_par_iter();
        let explore = |wave: &mut Wave, job| if must_stop() { Vec::new() } else { explore(stage, wave, job) };
        let lessons: Vec<_> = jobs.map_init(|| Wave::new(stage, Some(&student.guide)), explore).collect();
        student.learn(&lessons);
        if (done + 1..=done + round).contains(&TRIAL) && student.noise() < LEAST_NOISE {
            return None;
        }
        done += round;
        round = (round + round / 10).next_multiple_of(JOB).min(LARGEST_ROUND);
    }
    (done >= TRIAL).then_some(Learnt { guide: student.guide, paths: done })
}

fn explore(stage: &Stage, wave: &mut Wave, job: usize) -> Vec<Lesson> {
    let film = &stage.frame.scene.film;
    let mut stream = hash::Stream::new(hash::combine(!film.seed, job as u32));
    let seeds = Seed::scattered(JOB as u32, film.resolution, stream.bits(), &mut stream);
    let mut lessons = Vec::new();
    seeds.chunks(Wave::SIZE).for_each(|seeds| wave.explore(seeds, &mut lessons));
    lessons
}
