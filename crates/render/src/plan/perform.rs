//! Carries out one step of a scene, or a share of one.

use std::path::{Path, PathBuf};

use tomales_diagnostics::Diagnostic;
use tomales_film::{Display, Driver, Format, Image};
use tomales_formats::SceneReader;
use tomales_image::{MapRequest, Merger};
use tomales_math::{Rect, hash};
use tomales_scene::ri::Flow;
use tomales_scene::{Context, Scene, Target};

use super::Address;
use super::survey::Outline;
use crate::cancel::Until;
use crate::job::{Job, error};
use crate::{Cancel, Input, Observer, Renderer, Settings};

#[derive(Clone, Debug, PartialEq)]
pub enum Share {
    Whole,
    /// Left, top, right and bottom, in pixels.
    Tile([i32; 4]),
    /// So many samples a pixel, with the random numbers of this part.
    Samples {
        part: u32,
        count: u32,
    },
    /// Writes each output from the mean of its parts of samples, as its display asks.
    Develop(Vec<Vec<PathBuf>>),
}

/// The file for a tile of an output, in a format that loses nothing and keeps the tile's place.
pub fn part_file(stem: &Path, format: Format) -> PathBuf {
    stem.with_added_extension(match format {
        Format::Tiff => "tif",
        Format::Exr => "exr",
        Format::Png | Format::Jpeg | Format::Bmp => "png",
    })
}

impl Renderer {
    /// Writes the `files` of a step of the [plan](Self::plan): its outputs, or parts of them. They are
    /// written wherever they are. Returns whether they were; faults go to the log.
    pub fn perform(
        &self,
        scene: &Path,
        address: Address,
        share: &Share,
        files: &[PathBuf],
        cancel: &Cancel,
    ) -> bool {
        let mut overrides = self.overrides(Some(scene));
        #[allow(clippy::reversed_empty_ranges, reason = "a step outside all frame blocks needs none of them")]
        let frames = address.frame.map_or(1..=0, |frame| frame..=frame);
        overrides.frames = Some(frames);
        let renderer =
            self.with(Settings { output: None, ..Settings::clone(&self.settings) }, self.log.clone());
        let mut job = Job::new(&renderer, Some(scene), Box::new(&() as &dyn Observer), cancel);
        files.iter().for_each(|file| job.policy.allow(file));
        let done = Cancel::default();
        let mut performer = Performer {
            renderer: self,
            job,
            done: done.clone(),
            before: Some(address.ordinal),
            share,
            files,
            is_written: false,
        };
        let input = Input::File(scene.into());
        let Ok(source) = input.open().map_err(|error| self.log.report(error)) else { return false };
        self.pool.install(|| {
            let (log, target) = (self.log.clone(), &mut performer);
            let mut context = match share {
                Share::Develop(_) => Context::new(overrides, Outline::default(), Default::default(), target),
                _ => Context::new(overrides, Until(Until(SceneReader, cancel.clone()), done), log, target),
            };
            context.read(source);
            context.finish();
        });
        if performer.before.is_some() && !cancel.is_cancelled() {
            self.log.report(Diagnostic::error("the scene does not reach the step that was planned"));
        }
        performer.is_written
    }
}

struct Performer<'a> {
    renderer: &'a Renderer,
    job: Job<'a>,
    /// How many steps are still to pass. `None` once the step has come.
    before: Option<usize>,
    share: &'a Share,
    files: &'a [PathBuf],
    is_written: bool,
    /// Ends the reading after a map.
    done: Cancel,
}

impl Performer<'_> {
    fn is_due(&mut self) -> bool {
        let is_due = self.before == Some(0);
        self.before = self.before.and_then(|before| before.checked_sub(1));
        is_due
    }

    /// Aims the frame at this share and its files.
    fn adapt(&self, scene: &mut Scene) -> Result<(), Diagnostic> {
        let film = &mut scene.film;
        if let (Some(output), Some(main), false) =
            (&self.renderer.settings.output, film.displays.first_mut(), scene.is_pass)
        {
            (main.name, main.driver) = (output.clone(), Driver::File);
        }
        film.displays.retain(|display| display.driver != Driver::Null);
        if film.displays.len() != self.files.len() {
            return Err(Diagnostic::error("the frame's displays are not those that were planned"));
        }
        for (display, file) in film.displays.iter_mut().zip(self.files) {
            match self.share {
                Share::Tile(_) => *display = display.lossless(&self.renderer.log),
                Share::Samples { .. } => display.driver = Driver::Format(Format::Exr),
                _ if display.driver.makes_shadows() => {}
                _ => display.driver = Driver::Format(display.format()),
            }
            display.name.clone_from(file);
        }
        match *self.share {
            Share::Tile([left, top, right, bottom]) => film.crop = Rect { left, top, right, bottom },
            Share::Samples { part, count } => {
                film.seed = hash::combine(film.seed, part);
                (scene.integrator.samples, scene.integrator.has_given_samples) = (count, true);
            }
            _ => {}
        }
        Ok(())
    }

    fn develop(&self, scene: &Scene, display: &Display, parts: &[PathBuf]) -> Result<(), Diagnostic> {
        let (first, others) = parts.split_first().ok_or_else(|| error("a frame has no parts"))?;
        let image = Image::merged(&scene.film, display, &Merger::open(first, others).map_err(error)?);
        image.and_then(|image| image.write(&self.job.policy, &self.renderer.log)).map_err(error)
    }
}

impl Target for Performer<'_> {
    fn render(&mut self, mut scene: Scene) -> Flow {
        if !self.is_due() {
            return if self.before.is_some() { Flow::Continue(()) } else { Flow::Break(()) };
        }
        let written = self.adapt(&mut scene).and_then(|()| match self.share {
            Share::Develop(parts) => {
                let mut displays = scene.film.displays.iter().zip(parts);
                displays.try_for_each(|(display, parts)| self.develop(&scene, display, parts)).map(|()| true)
            }
            _ => {
                let _ = self.job.render(scene);
                Ok(self.job.report.frames.iter().any(|frame| frame.files.len() == self.files.len()))
            }
        });
        self.is_written = written.map_err(|error| self.renderer.log.report(error)) == Ok(true);
        Flow::Break(())
    }

    fn make_map(&mut self, request: &MapRequest, texture_folders: &[PathBuf]) -> Result<(), Diagnostic> {
        if self.is_due() {
            self.done.cancel();
            self.job.make_map(request, texture_folders)?;
            self.is_written = true;
        }
        Ok(())
    }
}
