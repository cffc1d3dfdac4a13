//! Occlusion queries: how many samples of a box would show, if it were drawn?

use std::sync::atomic::AtomicBool;

use glam::{DMat4, DVec2, DVec3, IVec2, UVec2};
use tomales_diagnostics::{Diagnostic, Log};
use tomales_film::{Film, FilmSpec};
use tomales_formats::SceneReader;
use tomales_hider::Control;
use tomales_image::{MapRequest, WritePolicy};
use tomales_math::{Bounds, Rect};
use tomales_scene::ri::Flow;
use tomales_scene::{Camera, Context, LevelChooser, Projection, Scene, Target};

use crate::memory::Budget;
use crate::{Cancel, Input, Renderer};

/// A box is not hidden by a surface that lies on it, to within this share of their depth.
const TOLERANCE: f64 = 1e-5;
/// An estimate tests no more than this many pixels across, and as many down.
const ESTIMATE_SIDE: usize = 64;

/// The depth of the nearest opaque surface at the centre of each pixel of one frame.
///
/// What may be translucent hides nothing, and neither do the parts of solids.
pub struct Occlusion {
    camera: Camera,
    world_to_camera: DMat4,
    frame: Rect,
    depths: Vec<f32>,
}

impl Renderer {
    /// Finds what hides what in the first frame of a scene that is no shadow pass. No file is written.
    pub fn occlusion(&self, input: &Input) -> Result<Occlusion, Diagnostic> {
        let mut first = FirstFrame { renderer: self, found: None };
        let mut context =
            Context::new(self.overrides(input.path()), SceneReader, self.log.clone(), &mut first);
        let source = input.open()?;
        self.pool.install(|| {
            context.read(source);
            context.finish();
        });
        first.found.unwrap_or_else(|| Err(Diagnostic::error("the scene has no frame to query")))
    }
}

struct FirstFrame<'a> {
    renderer: &'a Renderer,
    found: Option<Result<Occlusion, Diagnostic>>,
}

impl Target for FirstFrame<'_> {
    fn render(&mut self, mut scene: Scene) -> Flow {
        if scene.is_pass {
            return Flow::Continue(());
        }
        let Renderer { settings, log, .. } = self.renderer;
        let (budget, _) = Budget::equip(&scene, settings.memory);
        LevelChooser::new(&settings.overrides).choose(&mut scene, None);
        self.found = Some(Occlusion::of(&mut scene, log, &Cancel::default().is_cancelled, budget.grids));
        Flow::Break(())
    }

    fn make_map(&mut self, _: &MapRequest, _: &[std::path::PathBuf]) -> Result<(), Diagnostic> {
        Ok(())
    }
}

/// Gives a scene's meshes their levels of detail. If those depend on what is hidden, that is first
/// found with the levels that the meshes would have if nothing were.
pub(crate) fn choose_levels(
    chooser: &mut LevelChooser,
    scene: &mut Scene,
    log: &Log,
    cancelled: &AtomicBool,
    memory: usize,
) -> Result<(), Diagnostic> {
    if !chooser.wants_visible_areas(scene) {
        chooser.choose(scene, None);
        return Ok(());
    }
    let objects = scene.objects.clone();
    chooser.without_history().choose(scene, None);
    let occlusion = Occlusion::of(scene, log, cancelled, memory)?;
    scene.objects = objects;
    chooser.choose(scene, Some(Box::new(move |bounds, to_camera| occlusion.estimate(bounds, to_camera))));
    Ok(())
}

impl Occlusion {
    /// Leaves the scene as it was.
    fn of(scene: &mut Scene, log: &Log, cancelled: &AtomicBool, memory: usize) -> Result<Self, Diagnostic> {
        let IVec2 { x: width, y: height } = UVec2::from(scene.film.resolution).as_ivec2();
        let frame = Rect::sized(width, height);
        let spec = FilmSpec {
            crop: frame,
            samples: [1, 1],
            extra_floats: 0,
            displays: Vec::new(),
            ..scene.film.clone()
        };
        let film = Film::new(&spec, &WritePolicy::default(), log)
            .map_err(|cause| Diagnostic::error(cause.to_string()))?;
        let own = (std::mem::replace(&mut scene.film, spec), std::mem::take(&mut scene.jitter));
        let depths = tomales_reyes::opaque_depths(
            scene,
            &film,
            &Control { log, progress: &|_| (), cancelled, memory },
        );
        (scene.film, scene.jitter) = own;
        let world_to_camera = scene.film.view.world_to_camera.as_dmat4();
        Ok(Self { camera: scene.camera.clone(), world_to_camera, frame, depths })
    }

    /// How many pixels see a box of world space before they see anything opaque. As in RIB, `bound`
    /// is `xmin xmax ymin ymax zmin zmax`.
    pub fn visible_samples(&self, bound: [f32; 6]) -> u64 {
        self.count(Bounds::of_ranges(bound), &self.world_to_camera, 1)
    }

    /// What is seen between the pixels' centres is taken to be one pixel.
    fn estimate(&self, bounds: Bounds, to_camera: &DMat4) -> f32 {
        let pixels = self.pixels_of(bounds, to_camera);
        let step = pixels.width().max(pixels.height()).div_ceil(ESTIMATE_SIDE).max(1);
        (self.count(bounds, to_camera, step) + 1) as f32 * (step * step) as f32
    }

    fn pixels_of(&self, bounds: Bounds, to_camera: &DMat4) -> Rect {
        let [low, high] = self.camera.raster_bounds(&bounds.corners_under(to_camera));
        let (low, high) = (low.floor().as_ivec2(), high.ceil().as_ivec2());
        let pixels =
            Rect { left: low.x, top: low.y, right: high.x, bottom: high.y }.intersection(&self.frame);
        if pixels.is_empty() { Rect::default() } else { pixels }
    }

    /// Of every `step`th pixel.
    fn count(&self, bounds: Bounds, to_camera: &DMat4, step: usize) -> u64 {
        let (pixels, to_box) = (self.pixels_of(bounds, to_camera), to_camera.inverse());
        let shows = |x: i32, y: i32| {
            let slope = self.camera.slope(DVec2::new(x.into(), y.into()) + 0.5);
            // A ray's parameter is its depth, in the box's space too.
            let (origin, direction) = match self.camera.projection {
                Projection::Perspective => (DVec3::ZERO, slope.extend(1.0)),
                Projection::Orthographic => (slope.extend(0.0), DVec3::Z),
            };
            let (origin, direction) = (to_box.transform_point3(origin), to_box.transform_vector3(direction));
            let [first, second] =
                [bounds.min, bounds.max].map(|corner| (corner.as_dvec3() - origin) / direction);
            let depth = f64::from(self.depths[y as usize * self.frame.width() + x as usize]);
            let enters = first.min(second).max_element().max(self.camera.near.into());
            enters <= first.max(second).min_element().min(depth + TOLERANCE * depth.abs())
        };
        let row = |y: i32| (pixels.left..pixels.right).step_by(step).filter(|&x| shows(x, y)).count() as u64;
        pixels.rows().step_by(step).map(row).sum()
    }
}
