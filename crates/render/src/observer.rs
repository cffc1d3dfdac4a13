//! Following a render, and collecting its pixels.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use tomales_film::{Driver, Film, Image, Rows};
use tomales_scene::Scene;

use crate::Frame;

/// Hears how a render is going, on the render's threads. `()` ignores everything.
pub trait Observer: Send + Sync {
    /// Whether to render a frame that has been read.
    fn wants_frame(&self, _scene: &Scene) -> bool {
        true
    }
    /// Whether to carry out a `Make...` request.
    fn wants_map(&self) -> bool {
        true
    }
    fn frame_started(&self, _main_file: &Path) {}
    /// The share of the frame that is done, from 0 to 1.
    fn progress(&self, _share: f32) {}
    /// Whether to be told of [`Self::rows`]. It is asked at the start of each frame.
    fn wants_rows(&self) -> bool {
        false
    }
    /// Finished rows, in any order, one call at a time. Each row of each display comes once as final;
    /// a progressive hider sends it before that too.
    fn rows(&self, _rows: &Rows) {}
    /// `None` if the frame failed or was cancelled.
    fn frame_ended(&self, _frame: Option<&Frame>) {}
}

impl Observer for () {}

/// Takes the rows of a watched film to the observer, and into the frame's images if those are kept.
pub(crate) struct Courier<'a> {
    film: &'a Film,
    observer: Option<&'a dyn Observer>,
    /// By display.
    images: Mutex<Vec<Option<Image>>>,
}

impl<'a> Courier<'a> {
    pub fn new(film: &'a Film, observer: Option<&'a dyn Observer>, keeps_images: bool) -> Self {
        let displays = film.spec().displays.iter();
        let images = displays.map(|display| {
            (keeps_images && display.driver != Driver::Deep).then(|| Image::new(film.spec(), display))
        });
        Self { film, observer, images: Mutex::new(images.collect()) }
    }

    pub fn deliver(&self) {
        // A worker that finds another one delivering leaves its rows for the next delivery.
        let Ok(mut images) = self.images.try_lock() else { return };
        for rows in self.film.take_rows() {
            if let (Some(image), true) = (&mut images[rows.display], rows.is_final) {
                image.paste(&rows.image);
            }
            self.observer.inspect(|observer| observer.rows(&rows));
        }
    }

    pub fn finish(self) -> Vec<Image> {
        self.deliver();
        self.images.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().flatten().collect()
    }
}
