//! The world block, and the scene that its end gives.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use tomales_diagnostics::Diagnostic;
use tomales_film::FilmSpec;
use tomales_shading::{Frame, Imager, Linker, Output};

use super::archives::RepeatedFiles;
use super::blocks::BlockKind;
use super::displays::check_samples;
use super::materials::Materials;
use super::objects::Lineage;
use super::view::{View, check_camera, check_resolution};
use super::{Context, Outcome, require};
use crate::physical::Integrator;
use crate::ri::{Nowhere, Origin, Value};
use crate::transform::Transform;
use crate::{Camera, Overrides, Scene, Tracing};

#[derive(Clone)]
pub struct World {
    pub to_camera: Arc<Transform>,
    pub stage: Option<Arc<Stage>>,
}

/// What the objects of a world depend on. It is fixed by the first of them and not by `WorldBegin`,
/// because exporters give options after that.
pub struct Stage {
    pub view: View,
    pub shutter: [f32; 2],
    /// Replaces that of every object.
    pub shading_rate: Option<f32>,
    pub outputs: Vec<Output>,
    pub linker: Arc<Linker>,
    pub materials: Materials,
    pub repeated_files: RepeatedFiles,
    /// How many deeply nested procedurals have been expanded.
    pub deep_expansions: AtomicUsize,
}

/// What is hidden could have changed white by a sixteenth of an 8-bit step.
const OPACITY_THRESHOLD: f32 = 1.0 - 1.0 / 4096.0;

impl Context<'_> {
    pub(super) fn begin_world(&mut self, origin: &dyn Origin) -> Outcome {
        require(!self.is_enclosed(), || "an object or a procedural cannot begin a world".into())?;
        self.close_motion(origin);
        self.close_if_open(BlockKind::World, origin);
        self.begin_block(BlockKind::World)?;
        if let Some(viewpoint) = self.frame_overrides().and_then(|given| given.viewpoint) {
            self.state.space.transform_mut().prepend(&viewpoint.movement);
        }
        self.state.base = Arc::new(self.state.space.transform_mut().clone());
        self.world = Some(World { to_camera: self.state.base.clone(), stage: None });
        (self.lineage, self.state.area_light) = (Lineage::default(), None);
        Ok(())
    }

    /// The overrides that are meant for this frame.
    fn frame_overrides(&self) -> Option<&Overrides> {
        (!self.options.displays.is_pass()).then_some(&self.session.overrides)
    }

    pub(super) fn tracing(&self) -> Tracing {
        let hider = self.frame_overrides().and_then(|given| given.tracing.hider);
        Tracing { hider, ..self.session.overrides.tracing }.or(self.options.tracing)
    }

    pub(super) fn stage(&mut self) -> Result<&Arc<Stage>, Diagnostic> {
        let outside = || Diagnostic::error("a primitive outside `WorldBegin` and `WorldEnd` is left out");
        if let Some(World { to_camera, stage: None }) = &self.world {
            let to_camera = to_camera.clone();
            let stage = Some(Arc::new(self.new_stage(&to_camera)));
            self.world = Some(World { to_camera, stage });
        }
        self.world.as_ref().and_then(|world| world.stage.as_ref()).ok_or_else(outside)
    }

    fn new_stage(&self, world_to_camera: &Transform) -> Stage {
        let overrides = self.frame_overrides();
        let mut view_options = self.options.view.clone();
        if let Some(resolution) = overrides.and_then(|given| given.resolution) {
            (view_options.resolution, view_options.pixel_aspect) = (resolution, 1.0);
        }
        let mut view = view_options.resolve();
        view.camera.scale *=
            overrides.and_then(|given| given.viewpoint).map_or(1.0, |viewpoint| viewpoint.zoom);
        let mut settings = self.options.settings.clone();
        view_options.describe(&view, &mut settings);
        settings.set("Frame", Value::Integer(self.frame.unwrap_or(0)));
        let outputs = self.options.displays.outputs();
        let linker = Linker::new(Frame {
            world_to_camera: self.at_shutter_open(world_to_camera).as_mat4(),
            camera_to_screen: view.to_screen().as_mat4(),
            camera_to_ndc: view.to_ndc().as_mat4(),
            camera_to_raster: view.camera.to_raster().as_mat4(),
            clipping: [view.camera.near, view.camera.far],
            shutter: view_options.shutter,
            options: settings.facts(),
            outputs: outputs.clone(),
            log: self.session.log.clone(),
            printer: self.session.overrides.printer.clone(),
        });
        Stage {
            view,
            shutter: view_options.shutter,
            shading_rate: overrides.and_then(|given| given.shading_rate),
            outputs,
            linker,
            materials: Materials::default(),
            repeated_files: RepeatedFiles::default(),
            deep_expansions: AtomicUsize::new(0),
        }
    }

    pub(super) fn end_world(&mut self, origin: &dyn Origin) {
        self.close_recorders(origin);
        let scene = self.scene();
        (self.world, self.recent_material, self.objects) = (None, None, Vec::new());
        match (scene, &mut self.target) {
            (Ok(scene), Some(target)) if !self.stopped => self.stopped = target.render(scene).is_break(),
            (Err(error), _) => self.report(error.with_note("the frame is not rendered"), origin),
            _ => {}
        }
    }

    fn scene(&mut self) -> Result<Scene, Diagnostic> {
        let lighting = self.take_lighting()?;
        let stage = self.stage()?.clone();
        let film = self.film(&stage)?;
        for (name, transform) in self.names.spaces.iter() {
            stage.linker.define_space(name, self.at_shutter_open(transform).as_mat4());
        }
        self.objects.shrink_to_fit();
        let options = &self.options;
        let has_given_samples = self.frame_overrides().is_some_and(|given| given.pixel_samples.is_some());
        let least = if has_given_samples { 1 } else { options.integrator.samples };
        let samples = least.max(film.samples[0] * film.samples[1]);
        let integrator = Integrator { samples, has_given_samples, ..options.integrator };
        Ok(Scene {
            frame: self.frame,
            film,
            is_pass: options.displays.is_pass(),
            imager: options.imager.clone().map(|instance| Arc::new(Imager::new(&stage.linker, instance))),
            camera: Camera {
                clipping_planes: options.view.clipping_planes.clone(),
                ..stage.view.camera.clone()
            },
            shutter: stage.shutter,
            tracing: self.tracing(),
            jitter: !options.regular_samples,
            occlusion_threshold: self
                .session
                .overrides
                .occlusion_threshold
                .or(options.occlusion_threshold)
                .unwrap_or(1.0),
            bucket_size: options.bucket_size,
            opacity_threshold: options.opacity_threshold.unwrap_or(OPACITY_THRESHOLD),
            split_limit: options.split_limit,
            statistics: options.statistics,
            texture_folders: self.texture_folders(&Nowhere),
            texture_memory: options.texture_memory,
            linker: stage.linker.clone(),
            integrator,
            lighting,
            may_have_levels: std::mem::take(&mut self.may_have_levels),
            objects: std::mem::take(&mut self.objects),
        })
    }

    fn film(&mut self, stage: &Stage) -> Result<FilmSpec, Diagnostic> {
        let world = self.space_named("world")?;
        let world_to_camera = self.at_shutter_open(&world);
        let (options, overrides) = (&self.options, self.frame_overrides());
        let resolution = stage.view.resolution;
        check_resolution(resolution)?;
        check_camera(&stage.view.camera)?;
        let samples = overrides.and_then(|given| given.pixel_samples).unwrap_or(options.displays.samples);
        check_samples(samples)?;
        let crop = overrides.and_then(|given| given.crop).unwrap_or(options.view.crop);
        let crop = FilmSpec::crop_pixels(resolution, crop);
        require(!crop.is_empty(), || "the crop window holds no pixel".into())?;
        let brightness = overrides.and_then(|given| given.brightness).unwrap_or(1.0);
        let mut displays = options.displays.resolve(&stage.outputs, brightness);
        if self.tracing().hider == Some(crate::Hider::Path) && options.displays.srgb.is_none() {
            displays.iter_mut().for_each(|display| display.srgb = true);
        }
        Ok(FilmSpec {
            resolution,
            pixel_aspect: if overrides.is_some_and(|given| given.resolution.is_some()) {
                1.0
            } else {
                options.view.pixel_aspect
            },
            crop,
            samples,
            depth_filter: options.depth_filter,
            extra_floats: stage.outputs.iter().map(|output| output.element.components()).sum(),
            displays,
            view: tomales_film::View {
                world_to_camera: world_to_camera.as_mat4(),
                world_to_screen: (stage.view.to_window([-1.0, 1.0, -1.0, 1.0]) * world_to_camera).as_mat4(),
            },
            seed: self.session.overrides.seed,
        })
    }
}
