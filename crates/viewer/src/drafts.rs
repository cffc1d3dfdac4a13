//! Keeps a stage ready for drafts, and draws, encodes and picks from them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use rayon::ThreadPool;
use serde_json::{Value, json};
use tomales_diagnostics::lock;
use tomales_draft::{Draft, Drawn, Governor, Paint, Palette, Plan, Stage, View};
use tomales_film::Display;
use tomales_render::{Diagnostic, thread_pool};
use tomales_scene::{Scene, Viewpoint};

use crate::inspect::describe_object;
use crate::routes::Reply;

/// A new stage waits this long, unless a draft is wanted, so that the first pixels of the picture come first.
const COURTESY: Duration = Duration::from_millis(250);
/// The share of a frame's time that drawing and encoding aim at. The rest is for the browser, and for ill luck.
const AIM: f32 = 0.75;
const JPEG_QUALITY: u8 = 85;
/// A new stage is drawn this many times, at this rate, so that the first draft to be seen is on time.
const WARM_UP: (usize, f32) = (3, 30.0);
/// A pick can wait for all that shows.
const PICK_TIME: Duration = Duration::from_millis(100);

pub struct Drafts {
    pool: ThreadPool,
    easel: Mutex<Option<Easel>>,
    /// Whose exposure drafts take.
    display: Mutex<Display>,
    /// Stops the making of the latest stage.
    cancelled: Mutex<Arc<AtomicBool>>,
    is_wanted: AtomicBool,
}

struct Easel {
    draft: Draft,
    /// That the stage's scene was read with.
    viewpoint: Viewpoint,
    display: Option<Display>,
    governor: Governor,
    encoding: Duration,
}

fn unready() -> Reply {
    Reply::refusal(503, "The scene is not yet ready for drafts.")
}

impl Drafts {
    /// 0 threads stands for one a core.
    pub fn new(threads: usize) -> Result<Self, Diagnostic> {
        let (easel, display, cancelled, is_wanted) = Default::default();
        Ok(Self { pool: thread_pool(threads)?, easel, display, cancelled, is_wanted })
    }

    pub fn set_display(&self, display: Display) {
        *lock(&self.display) = display;
    }

    /// Makes a new stage in the background, and then calls `done`. The old one serves meanwhile.
    pub fn restage(
        self: &Arc<Self>,
        scene: Scene,
        viewpoint: Viewpoint,
        done: impl FnOnce() + Send + 'static,
    ) {
        let (drafts, cancelled, start) = (self.clone(), self.abandon(), Instant::now());
        self.is_wanted.store(false, Ordering::Relaxed);
        thread::spawn(move || {
            while start.elapsed() < COURTESY && !drafts.is_wanted.load(Ordering::Relaxed) {
                thread::sleep(Duration::from_millis(5));
            }
            let pool = thread_pool(drafts.pool.current_num_threads());
            let Some(fresh) =
                pool.ok().and_then(|pool| pool.install(|| Easel::new(scene, viewpoint, &cancelled)))
            else {
                return;
            };
            let mut easel = lock(&drafts.easel);
            if !cancelled.load(Ordering::Relaxed) {
                let old = easel.replace(fresh);
                // Freeing a large stage must not hold up a draft.
                drop(easel);
                done();
                drop(old);
            }
        });
    }

    /// Stops making a stage, and returns the flag for the next.
    pub fn abandon(&self) -> Arc<AtomicBool> {
        let mut cancelled = lock(&self.cancelled);
        std::mem::take(&mut *cancelled).store(true, Ordering::Relaxed);
        cancelled.clone()
    }

    /// One frame of `rate` a second, as a JPEG file.
    pub fn draw(&self, viewpoint: &Viewpoint, rate: f32, paint: Paint) -> Reply {
        self.is_wanted.store(true, Ordering::Relaxed);
        let Some(easel) = &mut *lock(&self.easel) else { return unready() };
        let start = Instant::now();
        let display = if paint == Paint::Shaders { lock(&self.display).clone() } else { Display::default() };
        if easel.display.as_ref() != Some(&display) {
            easel.draft.palette = Palette::new(display.exposure.gain, |value| display.encode(value));
            easel.display = Some(display);
        }
        let (plan, drawn) = self.pool.install(|| easel.draw(viewpoint, rate, paint));

        let (drawing, mut file) = (start.elapsed(), Vec::with_capacity(1 << 18));
        let (encoder, [width, height]) = (jpeg_encoder::Encoder::new(&mut file, JPEG_QUALITY), plan.size);
        let pixels = easel.draft.pixels().as_flattened();
        if let Err(cause) = encoder.encode(pixels, width as u16, height as u16, jpeg_encoder::ColorType::Rgba)
        {
            return Reply::refusal(500, &cause.to_string());
        }
        easel.encoding = (3 * easel.encoding + (start.elapsed() - drawing)) / 4;
        let milliseconds = [drawn.overhead, drawn.rasterising, drawn.shading, start.elapsed() - drawing];
        let facts = json!({
            "size": plan.size,
            "objects": drawn.objects,
            "visible": drawn.visible,
            "leftOut": drawn.left_out,
            "elements": drawn.elements,
            "milliseconds": milliseconds.map(|time| time.as_micros() as f64 / 1e3),
        });
        Reply::new("image/jpeg", file).with_header("Tomales-Draft", facts.to_string())
    }

    /// What is at a point of the frame, given in shares of its width and height, and how far off the whole view is.
    pub fn pick(&self, viewpoint: &Viewpoint, [x, y]: [f64; 2]) -> Reply {
        let Some(easel) = &mut *lock(&self.easel) else {
            self.is_wanted.store(true, Ordering::Relaxed);
            return unready();
        };
        let (view, plan) = (easel.view(viewpoint), easel.governor.clone().plan(PICK_TIME));
        self.pool.install(|| easel.draft.draw(&view, &plan, Paint::Levels));
        let pick = |x: f64, y: f64| easel.pick(&plan, x, y);
        let mut depths: Vec<f32> = (0..81)
            .filter_map(|at| Some(pick(f64::from(at % 9 + 2) / 12.0, f64::from(at / 9 + 2) / 12.0)?.1))
            .collect();
        depths.sort_by(f32::total_cmp);
        // A scene that lies before the eye as a whole is turned about its middle.
        let bounds = easel.draft.stage().bounds();
        let middle = view.to_camera.transform_point3(bounds.centre().as_dvec3()).z as f32;
        let is_compact = middle > 0.5 * bounds.size().max_element();
        let distance =
            depths.get(depths.len() / 4).filter(|_| !is_compact).map_or(middle.abs(), |depth| *depth);
        let hit = pick(x, y);
        Reply::json(&json!({
            "distance": distance,
            "depth": hit.map(|(_, depth)| depth),
            "object": hit.map_or(Value::Null, |(object, _)| describe_object(object, easel.draft.stage().scene())),
        }))
    }
}

impl Easel {
    fn new(scene: Scene, viewpoint: Viewpoint, cancelled: &AtomicBool) -> Option<Self> {
        let governor = Governor::new(scene.film.resolution, rayon::current_num_threads());
        let draft = Draft::new(Arc::new(Stage::new(scene, cancelled)?));
        let mut easel = Self { draft, viewpoint, display: None, governor, encoding: Duration::ZERO };
        for _ in (0..WARM_UP.0).take_while(|_| !cancelled.load(Ordering::Relaxed)) {
            easel.draw(&viewpoint, WARM_UP.1, Paint::Shaders);
        }
        Some(easel)
    }

    fn draw(&mut self, viewpoint: &Viewpoint, rate: f32, paint: Paint) -> (Plan, Drawn) {
        let plan = self.governor.plan(Duration::from_secs_f32(AIM / rate).saturating_sub(self.encoding));
        let drawn = self.draft.draw(&self.view(viewpoint), &plan, paint);
        self.governor.learn(&plan, &drawn);
        (plan, drawn)
    }

    fn view(&self, viewpoint: &Viewpoint) -> View {
        View {
            to_camera: viewpoint.movement * self.viewpoint.movement.inverse(),
            zoom: viewpoint.zoom / self.viewpoint.zoom,
        }
    }

    fn pick(&self, plan: &Plan, x: f64, y: f64) -> Option<(&tomales_scene::Object, f32)> {
        let [width, height] = plan.size.map(f64::from);
        self.draft.pick((x * width).floor() as i32, (y * height).floor() as i32)
    }
}
