//! Hands out buckets in scanline order, and tells what no unfinished bucket needs.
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
    finished: AtomicUsize,
    /// For each job.
    waiting: Vec<Mutex<Waiting<T>>>,
}

/// What waits for a job, with the cells that it is kept for. `None` once the job is finished.
type Waiting<T> = Option<Vec<(Rect, T)>>;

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
            finished: AtomicUsize::new(0),
            waiting: (0..jobs).map(|_| Mutex::new(Some(Vec::new()))).collect(),
        }
    }

    pub fn claim(&self) -> Option<usize> {
        Some(self.claimed.fetch_add(1, Ordering::Relaxed)).filter(|&job| job < self.waiting.len())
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

    /// The jobs that touch some cells of the window, the last first.
    fn jobs_over(&self, cells: &Rect) -> impl Iterator<Item = usize> {
        let [first, last] = [[cells.left, cells.top], [cells.right - 1, cells.bottom - 1]].map(|cell| {
            let pixel =
                IVec2::from(cell).div_euclid(self.samples) - IVec2::new(self.window.left, self.window.top);
            (pixel / IVec2::new(self.run as i32, self.bucket_size.y)).as_usizevec2()
        });
        (first.y..=last.y)
            .rev()
            .flat_map(move |y| (first.x..=last.x).rev().map(move |x| y * self.jobs_across + x))
    }

    /// Has an item wait for the first of `jobs` that is unfinished. Gives it back if there is none.
    fn park(&self, jobs: impl Iterator<Item = usize>, cells: Rect, item: T) -> Option<T> {
        for job in jobs {
            if let Some(waiting) = &mut *lock(&self.waiting[job]) {
                waiting.push((cells, item));
                return None;
            }
        }
        Some(item)
    }

    /// Keeps `item` until no unfinished job touches `cells`. If none does, until the caller's `bucket` is finished.
    pub fn expire_after(&self, cells: &Rect, bucket: &Rect, item: T) {
        self.park(self.jobs_over(cells).chain(self.jobs_over(bucket)), *cells, item);
    }

    /// Passes on what has now expired, and returns the share of the frame that is done.
    pub fn finish(&self, job: usize, expire: impl FnMut(T)) -> f32 {
        let waiting = lock(&self.waiting[job]).take().unwrap_or_default();
        waiting
            .into_iter()
            .filter_map(|(cells, item)| self.park(self.jobs_over(&cells), cells, item))
            .for_each(expire);
        (self.finished.fetch_add(1, Ordering::Relaxed) + 1) as f32 / self.waiting.len() as f32
    }
}
