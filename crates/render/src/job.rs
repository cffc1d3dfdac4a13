//! The work that one scene asks for: its frames, from film to files, and its maps.

use std::collections::HashSet;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tomales_diagnostics::{Diagnostic, Severity};
use tomales_film::{DepthFilter, Display, Driver, Film, PixelRow};
use tomales_hider::Control;
use tomales_image::{MapRequest, TextureSystem, WritePolicy, find, make_map};
use tomales_scene::ri::Flow;
use tomales_scene::{Hider, LevelChooser, Scene, Target};
use tomales_shading::{Imager, Pixels, Workspace};

use crate::displays::{explanatory_display, framebuffer_file, is_framebuffer, numbered};
use crate::memory::{Budget, check_path_frame, check_textures};
use crate::observer::Courier;
use crate::occlusion::choose_levels;
use crate::passes::Altered;
use crate::{Cancel, Destination, Frame, Observer, Renderer, Report, Settings};

/// A borrowed or a shared observer.
type AnyObserver<'a> = Box<dyn Deref<Target = dyn Observer + 'a> + Send + Sync + 'a>;

pub struct Job<'a> {
    renderer: Renderer,
    scene_file: Option<PathBuf>,
    pub policy: WritePolicy,
    observer: AnyObserver<'a>,
    cancel: Cancel,
    /// The files of all displays so far.
    taken: HashSet<PathBuf>,
    altered: Altered,
    levels: LevelChooser,
    pub report: Report,
    pub frames_made: usize,
    /// Failed frames count too.
    pub frame_time: Duration,
}

impl<'a> Job<'a> {
    pub fn new(
        renderer: &Renderer,
        scene_file: Option<&Path>,
        observer: AnyObserver<'a>,
        cancel: &Cancel,
    ) -> Self {
        Self {
            renderer: renderer.clone(),
            scene_file: scene_file.map(Into::into),
            policy: renderer.write_policy(scene_file),
            observer,
            cancel: cancel.clone(),
            taken: HashSet::new(),
            altered: Altered::default(),
            levels: LevelChooser::new(&renderer.settings.overrides),
            report: Report::default(),
            frames_made: 0,
            frame_time: Duration::ZERO,
        }
    }

    /// What a run of `#` in a name stands for.
    fn frame_number(&self, scene: &Scene) -> i32 {
        scene.frame.unwrap_or(self.frames_made as i32 + 1)
    }

    /// Whether a display's pixels go to memory in place of a file.
    fn stays_in_memory(&self, display: &Display, is_pass: bool) -> bool {
        match self.renderer.settings.destination {
            Destination::Files => false,
            Destination::Both => is_framebuffer(display),
            Destination::Memory => is_framebuffer(display) || !(is_pass || display.driver.makes_shadows()),
        }
    }

    /// Gives the main display the user's name, and each framebuffer a file. Returns the framebuffers' files.
    pub fn name_displays(&mut self, scene: &mut Scene) -> Vec<PathBuf> {
        for display in &mut scene.film.displays {
            if self.stays_in_memory(display, scene.is_pass) {
                display.driver = Driver::Null;
            }
        }
        let number = self.frame_number(scene);
        let (displays, output) = (&mut scene.film.displays, self.renderer.settings.output.as_deref());
        if let (Some(output), Some(main), false) = (output, displays.first_mut(), scene.is_pass) {
            main.name = numbered(output, number);
            main.driver = Driver::File;
            self.policy.allow(&main.name);
            if self.taken.contains(&main.name) {
                let warning =
                    Diagnostic::warning(format!("a later frame replaces `{}`", main.name.display()));
                self.renderer
                    .log
                    .report(warning.with_note("`####` in the output's name stands for the frame's number"));
            }
        }
        self.taken.extend(
            displays.iter().filter(|display| !is_framebuffer(display)).map(|display| display.name.clone()),
        );
        let mut framebuffers = Vec::new();
        for display in displays.iter_mut().filter(|display| is_framebuffer(display)) {
            display.name = framebuffer_file(display, self.scene_file.as_deref(), &self.taken);
            self.taken.insert(display.name.clone());
            framebuffers.push(display.name.clone());
        }
        framebuffers
    }

    /// The files that the scene names for this frame, and whether the user's options alter each.
    pub fn pictures(&self, scene: &Scene) -> Vec<(PathBuf, bool)> {
        let Settings { overrides, output, .. } = &*self.renderer.settings;
        let is_altered = |index, display| {
            !scene.is_pass && (overrides.alter_pictures() || index == 0 && output.is_some())
                || self.stays_in_memory(display, scene.is_pass)
        };
        let displays = scene.film.displays.iter().enumerate();
        let files =
            displays.filter(|(_, display)| !is_framebuffer(display) && display.driver != Driver::Null);
        files.map(|(index, display)| (display.name.clone(), is_altered(index, display))).collect()
    }

    /// Tells the log of the pictures that are read, but for those that the scene itself makes.
    fn note_inputs(&self, names: &[String], folders: &[PathBuf]) {
        let made = || self.taken.iter().chain(&self.report.maps);
        for path in names.iter().filter_map(|name| find(name, folders).ok()) {
            if made().all(|file| file.file_name() != path.file_name()) {
                self.renderer.log.note_input(&path);
            }
        }
    }

    fn path_options(&self, scene: &Scene) -> tomales_path::Options {
        let mut options = self.renderer.settings.paths.clone();
        let number = self.frame_number(scene);
        options.checkpoint =
            options.checkpoint.filter(|_| !scene.is_pass).map(|name| numbered(&name, number));
        options
    }

    /// `Ok(None)` if the frame was cancelled.
    fn render_frame(
        &mut self,
        scene: &mut Scene,
        (budget, textures): (Budget, &TextureSystem),
        start: Instant,
    ) -> Result<Option<Frame>, Diagnostic> {
        let (Renderer { settings, log, .. }, cancelled) = (&self.renderer, &*self.cancel.is_cancelled);
        choose_levels(&mut self.levels, scene, log, cancelled, budget.grids)?;
        let watcher = self.observer.wants_rows().then_some(&**self.observer);
        let keeps_images = settings.destination != Destination::Files;
        let open = if keeps_images || watcher.is_some() { Film::watched } else { Film::new };
        let explanation = settings.explanation.filter(|_| !scene.is_pass);
        let hider = explanation.map_or_else(|| hider_for(scene), |_| Hider::Reyes);
        self.cancel.is_progressive.store(hider == Hider::Path, Ordering::Relaxed);
        if hider != Hider::Path && !scene.is_pass && settings.paths != tomales_path::Options::default() {
            let message = "a time limit, a checkpoint and denoising apply only to the path hider";
            log.report(Diagnostic::warning(message).with_note("choose it with `--hider path`"));
        }
        if let Some(asked) = scene.tracing.hider.filter(|&asked| asked != hider && explanation.is_none()) {
            let message = format!(
                "a frame with a deep display or `midpoint` depths is rendered by the Reyes hider, not by `{}`",
                Hider::NAMES[asked as usize]
            );
            log.report(Diagnostic::warning(message).with_note("give such a display a frame of its own"));
        }
        if hider == Hider::Path {
            check_path_frame(scene)?;
        }
        let spec = if hider == Hider::Path { &tomales_path::film_spec(&scene.film) } else { &scene.film };
        let mut film = open(spec, &self.policy, log).map_err(error)?;
        if let Some(imager) = scene.imager.take().filter(|_| explanation.is_none()) {
            film.set_imager(Box::new(move |row| run_imager(&imager, row)));
        }

        let courier = Courier::new(&film, watcher, keeps_images);
        let progress = |share| {
            courier.deliver();
            self.observer.progress(share);
        };
        let control = Control { log, progress: &progress, cancelled, memory: budget.grids };
        let statistics = match hider {
            _ if let Some(explanation) = explanation => {
                tomales_reyes::explain(scene, &film, &control, explanation).map(Some).map_err(error)
            }
            Hider::Reyes => tomales_reyes::render(scene, &film, &control).map(Some).map_err(error),
            Hider::Raytrace => tomales_trace::render(scene, &film, &control).map(Some).map_err(error),
            Hider::Path => {
                tomales_path::render(scene, &film, &control, &self.path_options(scene)).map_err(error)
            }
        };
        self.note_inputs(&textures.names(), &scene.texture_folders);
        check_textures(textures, settings.memory, log);
        // The path hider has a whole picture after its first pass.
        if self.cancel.is_cancelled() && hider != Hider::Path {
            return Ok(None);
        }
        let Some(mut statistics) = statistics? else { return Ok(None) };
        textures.names().iter().try_for_each(|name| self.altered.check(name, &scene.texture_folders))?;
        statistics.counters.extend([
            ("textures", textures.textures_opened()),
            ("texture tiles read", textures.tiles_read()),
        ]);
        Ok(Some(Frame {
            number: scene.frame,
            images: courier.finish(),
            files: film.finish().map_err(error)?,
            time: start.elapsed(),
            stages: statistics.stages,
            counters: statistics.counters,
            notes: statistics.notes,
            wants_statistics: scene.statistics > 0,
        }))
    }
}

impl Target for Job<'_> {
    fn render(&mut self, mut scene: Scene) -> Flow {
        let settings = &self.renderer.settings;
        let (budget, textures) = Budget::equip(&scene, settings.memory);
        if let Some(explanation) = settings.explanation.filter(|_| !scene.is_pass) {
            scene.film.displays = vec![explanatory_display(explanation, self.scene_file.as_deref())];
        }
        if !self.observer.wants_frame(&scene) {
            return self.cancel.flow();
        }
        let (start, log) = (Instant::now(), self.renderer.log.clone());
        let pictures = self.pictures(&scene);
        let framebuffers = self.name_displays(&mut scene);
        self.observer.frame_started(scene.film.displays.first().map_or(Path::new(""), |main| &main.name));
        let frame = self.render_frame(&mut scene, (budget, &textures), start).unwrap_or_else(|error| {
            log.report(error);
            None
        });
        self.cancel.is_progressive.store(false, Ordering::Relaxed);
        self.observer.frame_ended(frame.as_ref());
        for file in frame.iter().flat_map(|frame| &frame.files).filter(|file| framebuffers.contains(file)) {
            log.report(Diagnostic::new(Severity::Note, format!("the picture is in `{}`", file.display())));
        }
        for (picture, is_altered) in pictures {
            self.altered.set(&picture, is_altered);
        }
        self.frames_made += usize::from(frame.is_some());
        self.report.frames.extend(frame);
        self.frame_time += start.elapsed();
        // Freeing millions of objects is slow, and need not end before the process does. If no thread
        // can be had, the scene is freed here.
        drop(std::thread::Builder::new().spawn(move || drop(scene)));
        self.cancel.flow()
    }

    fn make_map(&mut self, request: &MapRequest, texture_folders: &[PathBuf]) -> Result<(), Diagnostic> {
        if !self.observer.wants_map() {
            return Ok(());
        }
        self.note_inputs(&request.pictures, texture_folders);
        let checked = request.pictures.iter().try_for_each(|name| self.altered.check(name, texture_folders));
        // A map left by an earlier run must not stand in for this one.
        self.altered.set(&request.output, checked.is_err());
        checked?;
        let start = Instant::now();
        let result = make_map(request, texture_folders, &self.policy);
        self.report.map_time += start.elapsed();
        result.map(|()| self.report.maps.push(request.output.clone())).map_err(error)
    }
}

/// Only the Reyes hider keeps the surfaces behind the first, which deep maps and midpoint depths need.
pub fn hider_for(scene: &Scene) -> Hider {
    let is_deep = scene.film.displays.iter().any(|display| display.driver == Driver::Deep);
    let needs_reyes = is_deep || scene.film.depth_filter == DepthFilter::Midpoint;
    scene.tracing.hider.filter(|_| !needs_reyes).unwrap_or_default()
}

pub fn error(cause: impl ToString) -> Diagnostic {
    Diagnostic::error(cause.to_string())
}

fn run_imager(imager: &Imager, row: PixelRow) {
    let ([red, green, blue, alpha], start) = (row.planes, [row.left as usize, row.y as usize]);
    imager.run(Pixels { start, spacing: 1.0, color: [red, green, blue], alpha }, &mut Workspace::default());
}
