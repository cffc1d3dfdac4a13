//! Hands out buckets in scanline order, and tells what no later bucket will need.
//!
//! A job is a short run of buckets in one row. Workers on neighbouring buckets would wait for each
//! other's grids; workers on neighbouring runs seldom do.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::IVec2;
use tomales_hider::{Frame, lock};
use tomales_math::Rect;

const LONGEST_RUN: usize = 8;

pub struct Schedule<T> {
    window: Rect,
    bucket_size: IVec2,
    samples: IVec2,
    /// The pixels across a job.
    run: usize,
    jobs_across: usize,
    claimed: AtomicUsize,
    /// For each job, what is not needed after it.
    expiring: Vec<Mutex<Vec<T>>>,
    progress: Mutex<Progress>,
}

struct Progress {
    finished: Vec<bool>,
    /// Every job before this one is finished.
    front: usize,
}

impl<T> Schedule<T> {
    pub fn new(frame: &Frame, workers: usize) -> Self {
        let (window, bucket) = (frame.window, frame.bucket_size.as_usizevec2());
        let run = (window.width() / bucket.x / (2 * workers)).clamp(1, LONGEST_RUN) * bucket.x;
        let jobs_across = window.width().div_ceil(run);
        let jobs = jobs_across * window.height().div_ceil(bucket.y);
        Self {
            window,
            bucket_size: frame.bucket_size,
            samples: frame.samples,
            run,
            jobs_across,
            claimed: AtomicUsize::new(0),
            expiring: (0..jobs).map(|_| Mutex::default()).collect(),
            progress: Mutex::new(Progress { finished: vec![false; jobs], front: 0 }),
        }
    }

    pub fn claim(&self) -> Option<usize> {
        Some(self.claimed.fetch_add(1, Ordering::Relaxed)).filter(|&job| job < self.expiring.len())
    }

    pub fn pixels(&self, job: usize) -> Rect {
        let left = self.window.left + (job % self.jobs_across * self.run) as i32;
        let top = self.window.top + (job / self.jobs_across) as i32 * self.bucket_size.y;
        Rect { left, top, right: left + self.run as i32, bottom: top + self.bucket_size.y }
            .intersection(&self.window)
    }

    /// The pixels of each bucket of a job.
    pub fn buckets(&self, job: usize) -> impl Iterator<Item = Rect> {
        let (whole, width) = (self.pixels(job), self.bucket_size.x);
        whole.columns().step_by(width as usize).map(move |left| Rect {
            left,
            right: whole.right.min(left + width),
            ..whole
        })
    }

    /// The last job that touches some cells of the window.
    fn last_job(&self, cells: &Rect) -> usize {
        let last = IVec2::new(cells.right - 1, cells.bottom - 1).div_euclid(self.samples);
        let (x, y) = ((last.x - self.window.left) as usize, (last.y - self.window.top) as usize);
        y / self.bucket_size.y as usize * self.jobs_across + x / self.run
    }

    /// Keeps `item` until no unfinished job touches `cells`, and at least while the caller's `bucket` is unfinished.
    pub fn expire_after(&self, cells: &Rect, bucket: &Rect, item: T) {
        lock(&self.expiring[self.last_job(cells).max(self.last_job(bucket))]).push(item);
    }

    /// Passes on what has now expired, and returns the share of the frame that is done.
    pub fn finish(&self, job: usize, expire: impl FnMut(T)) -> f32 {
        let passed = {
            let progress = &mut *lock(&self.progress);
            progress.finished[job] = true;
            let before = progress.front;
            progress.front += progress.finished[before..].iter().take_while(|&&finished| finished).count();
            before..progress.front
        };
        self.expiring[passed.clone()]
            .iter()
            .flat_map(|items| std::mem::take(&mut *lock(items)))
            .for_each(expire);
        passed.end as f32 / self.expiring.len() as f32
    }
}
