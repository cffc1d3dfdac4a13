//! Chooses a level of detail for each mesh that opts in, before any hider sees the scene.
//!
//! Selection gives a fractional level from the object's distance and size. Switching turns that into
//! the objects that are drawn. Both follow Akenine-Möller, Haines and Hoffman, *Real-Time Rendering*.
//! Distance counts in every direction, so what only rays can see is treated like what is in view.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use glam::{DMat4, DVec2, DVec3};
use rayon::prelude::*;
use tomales_diagnostics::lock;
use tomales_geometry::{Levels, Shape};
use tomales_math::{Bounds, hash};

use crate::transform::largest_stretch;
use crate::{Camera, Content, Lod, Object, Overrides, Procedural, Projection, Scene, Selection, Switching};

/// A geomorph has this many steps from one level to the next, so that instances can share them.
const MORPH_STEPS: f32 = 32.0;

/// Tells how many pixels of a box show, given its transform to camera space.
pub type VisibleArea = dyn Fn(Bounds, &DMat4) -> f32 + Send + Sync;

/// Serves the frames of one animation in turn. It knows an object again by its place in the scene.
pub struct LevelChooser {
    wishes: Wishes,
    last: Option<Arc<Choices>>,
}

/// What the user says from outside the scene.
#[derive(Clone, Copy)]
struct Wishes {
    switching: Option<Switching>,
    error: Option<f32>,
}

impl Wishes {
    /// `None` if the object keeps its own shape. One that gives light does, since the light is sampled from it.
    fn lod_of(self, object: &Object) -> Option<Lod> {
        let implied = || (self.switching.is_some() || self.error.is_some()).then(Lod::default);
        let mut lod = object.attributes.lod.as_deref().copied().or_else(implied)?;
        lod.switching = self.switching.unwrap_or(lod.switching);
        lod.selection = self.error.map_or(lod.selection, Selection::Error);
        (lod.switching != Switching::Off && object.attributes.emission.is_none()).then_some(lod)
    }
}

/// What the objects of one frame share.
struct Choices {
    wishes: Wishes,
    camera: Camera,
    /// The secant of the angle to the frame's furthest corner.
    widest_secant: f64,
    visible_area: Option<Box<VisibleArea>>,
    /// The levels of objects with hysteresis, in the last frame and in this one.
    earlier: HashMap<u32, usize>,
    levels: Mutex<HashMap<u32, usize>>,
    /// By the original's address, and the step.
    morphs: Mutex<HashMap<(usize, u32), Arc<Morph>>>,
}

/// It lasts only while objects use it, so the contents of a procedural can still be freed.
struct Morph {
    /// Keeps any other shape from having the original's address.
    _original: Weak<Shape>,
    shape: Mutex<Weak<Shape>>,
}

/// A procedural whose contents get their levels as they are made.
struct Chosen {
    procedural: Arc<dyn Procedural>,
    choices: Arc<Choices>,
}

impl Procedural for Chosen {
    fn bound(&self) -> Bounds {
        self.procedural.bound()
    }

    fn expand(&self, detail: f32) -> Vec<Object> {
        let mut objects = self.procedural.expand(detail);
        let blended: Vec<Object> =
            objects.iter_mut().filter_map(|object| self.choices.apply(object)).collect();
        objects.extend(blended);
        objects.retain(is_present);
        objects
    }
}

fn is_present(object: &Object) -> bool {
    object.presence[0] < object.presence[1]
}

impl LevelChooser {
    pub fn new(overrides: &Overrides) -> Self {
        Self { wishes: Wishes { switching: overrides.lod, error: overrides.lod_error }, last: None }
    }

    pub fn without_history(&self) -> Self {
        Self { wishes: self.wishes, last: None }
    }

    /// Whether any object's selection wants to know what is hidden.
    pub fn wants_visible_areas(&self, scene: &Scene) -> bool {
        let wants = |lod: Lod| matches!(lod.selection, Selection::VisibleArea(_));
        scene.may_have_levels
            && scene.objects.iter().any(|object| self.wishes.lod_of(object).is_some_and(wants))
    }

    /// Replaces meshes by their levels, building those on the current thread pool. With no
    /// `visible_area`, nothing counts as hidden.
    pub fn choose(&mut self, scene: &mut Scene, visible_area: Option<Box<VisibleArea>>) {
        // A shadow map has a camera of its own, which must not disturb the picture's history.
        let last = if scene.is_pass { None } else { self.last.take() };
        let camera = scene.camera.clone();
        let corners = [DVec2::ZERO, glam::UVec2::from(scene.film.resolution).as_dvec2()];
        let [first, second] = corners.map(|raster| camera.slope(raster).abs());
        let choices = Arc::new(Choices {
            wishes: self.wishes,
            widest_secant: first.max(second).extend(1.0).length(),
            camera,
            visible_area,
            earlier: last.map(|last| std::mem::take(&mut *lock(&last.levels))).unwrap_or_default(),
            levels: Mutex::default(),
            morphs: Mutex::default(),
        });
        if scene.may_have_levels || self.wishes.switching.is_some() || self.wishes.error.is_some() {
            let blended: Vec<Object> =
                scene.objects.par_iter_mut().filter_map(|object| choices.apply(object)).collect();
            scene.objects.extend(blended);
            scene.objects.retain(is_present);
        }
        if !scene.is_pass {
            self.last = Some(choices);
        }
    }
}

/// How an object looks from the eye.
#[derive(Clone, Copy)]
struct Look {
    /// To the nearest point of its bounding sphere.
    distance: f32,
    /// The most pixels that a unit of object space covers.
    pixels: f32,
}

impl Choices {
    /// Gives an object its level, and returns the other level of a blend.
    fn apply(self: &Arc<Self>, object: &mut Object) -> Option<Object> {
        let lod = self.wishes.lod_of(object);
        let original = match &mut object.content {
            Content::Shape(shape) => shape,
            Content::Procedural(procedural) => {
                *procedural = Arc::new(Chosen { procedural: procedural.clone(), choices: self.clone() });
                return None;
            }
            Content::Deforming(_) => return None,
        };
        let (lod, original) = (lod?, original.clone());
        let levels = original.levels()?;
        let looks = object.placement.matrices().map(|matrix| self.look(levels.bounds(), matrix));
        let look = looks
            .reduce(|a, b| Look { distance: a.distance.min(b.distance), pixels: a.pixels.max(b.pixels) })?;
        let size = look.pixels * levels.bounds().size().length();
        let disc = std::f32::consts::FRAC_PI_4 * size * size;
        let wanted = match lod.selection {
            Selection::Error(pixels) => levels.with_error(pixels / look.pixels),
            Selection::Area(pixels) => levels.with_triangles(disc / pixels),
            Selection::VisibleArea(pixels) => {
                // The levels that hide things may reach beyond their own bounds.
                let padded = levels
                    .bounds()
                    .padded(levels.error(levels.with_triangles(disc / pixels).ceil() as usize));
                let visible = |area: &VisibleArea| area(padded, &object.placement.to_camera).min(disc);
                levels.with_triangles(self.visible_area.as_deref().map_or(disc, visible) / pixels)
            }
            Selection::Range(range) => {
                levels.with_triangles(levels.triangle_count(0) as f32 * (range / look.distance).powi(2))
            }
        };
        let ([first, last], level, share) = (object.presence, wanted as usize, wanted.fract());
        object.content = Content::Shape(match lod.switching {
            Switching::Geomorph => self.morph(&original, levels, wanted),
            Switching::Blend => levels.shape(level),
            _ => levels.shape(self.steady(object.identity, wanted, lod.hysteresis).min(levels.coarsest())),
        });
        if lod.switching == Switching::Fade && size < lod.fade[1] {
            let width = (last - first) * ((size - lod.fade[0]) / (lod.fade[1] - lod.fade[0])).max(0.0);
            // Objects that overlap must not all show in the same samples.
            let start = first + (last - first - width) * hash::unit(hash::mix(object.identity));
            object.presence = [start, start + width];
        }
        (lod.switching == Switching::Blend && share > 0.0).then(|| {
            object.presence[0] = first + (last - first) * share;
            Object {
                identity: hash::combine(object.identity, 1),
                content: Content::Shape(levels.shape(level + 1)),
                presence: [first, object.presence[0]],
                ..object.clone()
            }
        })
    }

    fn look(&self, bounds: Bounds, to_camera: &DMat4) -> Look {
        let (stretch, centre) =
            (largest_stretch(to_camera), to_camera.project_point3(bounds.centre().as_dvec3()));
        let distance = (centre.length() - 0.5 * stretch * f64::from(bounds.size().length())).max(0.0);
        let mut pixels = stretch * self.camera.scale.abs().max_element();
        if self.camera.projection == Projection::Perspective {
            // Perspective enlarges what is toward the frame's edge.
            let secant = centre.normalize_or(DVec3::Z).z.max(self.widest_secant.recip()).recip();
            pixels *= secant * secant / distance;
        }
        Look { distance: distance as f32, pixels: pixels as f32 }
    }

    /// The whole level for a fractional one: the last frame's, if that is near enough.
    fn steady(&self, identity: u32, wanted: f32, hysteresis: f32) -> usize {
        if hysteresis == 0.0 {
            return wanted as usize;
        }
        let holds = |&level: &usize| (-hysteresis..1.0 + hysteresis).contains(&(wanted - level as f32));
        let level = self.earlier.get(&identity).copied().filter(holds).unwrap_or(wanted as usize);
        lock(&self.levels).insert(identity, level);
        level
    }

    fn morph(&self, original: &Arc<Shape>, levels: Levels<'_>, wanted: f32) -> Arc<Shape> {
        let step = (wanted * MORPH_STEPS).floor();
        let (level, share) = ((step / MORPH_STEPS) as usize, (step / MORPH_STEPS).fract());
        if share == 0.0 {
            return levels.shape(level);
        }
        let unmade = || Arc::new(Morph { _original: Arc::downgrade(original), shape: Mutex::default() });
        let morph = lock(&self.morphs)
            .entry((Arc::as_ptr(original).addr(), step as u32))
            .or_insert_with(unmade)
            .clone();
        let mut kept = lock(&morph.shape);
        let shape = kept.upgrade().unwrap_or_else(|| Arc::new(levels.morphed(level, share)));
        *kept = Arc::downgrade(&shape);
        shape
    }
}
