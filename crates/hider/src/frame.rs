//! What is fixed for a whole frame: the camera, in terms of sample cells.
//!
//! The image is a lattice of cells, one for each sample. A sample's ray passes through
//! `(lens * (1 - z / focal_distance) + slope * w, z)`, where `w` is `z`, or 1 without perspective.

use glam::{DVec2, IVec2, UVec2, Vec2, Vec4};
use tomales_diagnostics::Log;
use tomales_film::{DepthFilter, Film};
use tomales_geometry::dice::{Frustum, rounding};
use tomales_math::Rect;
use tomales_scene::{Content, Object, Projection, Scene};

use crate::displace::Displacements;

/// A bucket is about this many cells, so that its samples stay in a core's own cache. The grids that
/// are kept grow with its height; blur spreads each grid over many buckets, and wants fewer.
const BUCKET_CELLS: UVec2 = UVec2::new(128, 64);
/// Lists of translucent hits take many times the memory of the samples.
const LAYERED_BUCKET_CELLS: UVec2 = UVec2::new(64, 64);
const BLURRED_BUCKET_CELLS: UVec2 = UVec2::new(128, 128);
const MOST_BUCKET_CELLS: u32 = 512;

pub struct Frame<'a> {
    pub scene: &'a Scene,
    pub log: &'a Log,
    pub optics: Optics,
    pub frustum: Frustum,
    pub clipping_planes: Vec<Vec4>,
    /// Cells across and down a pixel.
    pub samples: IVec2,
    /// The pixels to sample.
    pub window: Rect,
    pub bucket_size: IVec2,
    /// Whether anything may move while the shutter is open.
    pub has_motion: bool,
    /// The least that the rounding of the scene's numbers may have moved any object.
    pub rounding: f32,
    pub wants_color: bool,
    pub wants_depth: bool,
    /// Whether depth is halfway between the first two surfaces.
    pub wants_midpoint: bool,
    /// A sample through which less light than this gets is closed to all behind.
    pub least_light: f32,
    pub displacements: Displacements,
}

#[derive(Clone, Copy, Debug)]
pub struct Optics {
    pub perspective: bool,
    pub near: f32,
    pub far: f32,
    /// `cell = scale * slope + offset`.
    pub scale: Vec2,
    pub offset: Vec2,
    /// In cells, more than the rounding of that map.
    pub slack: f32,
    pub lens_radius: f32,
    pub inverse_focal_distance: f32,
}

impl Optics {
    /// Scenes give single-precision numbers, so what was placed on the near plane may have been
    /// rounded to just before it. This moves the plane by that `rounding`, and at most halfway to the eye.
    pub fn lenient(self, rounding: f32) -> Self {
        Self { near: self.near - rounding.min(0.5 * self.near.abs()), ..self }
    }

    /// With no far plane if `surrounds_eye`.
    pub fn reaching(self, surrounds_eye: bool) -> Self {
        Self { far: if surrounds_eye { f32::MAX } else { self.far }, ..self }
    }

    pub fn w(&self, z: f32) -> f32 {
        if self.perspective { z } else { 1.0 }
    }

    /// How much of its offset on the lens a ray still has at depth `z`.
    pub fn defocus(&self, z: f32) -> f32 {
        1.0 - z * self.inverse_focal_distance
    }
}

impl<'a> Frame<'a> {
    pub fn new(scene: &'a Scene, film: &Film, log: &'a Log) -> Self {
        let camera = &scene.camera;
        let samples = UVec2::from(scene.film.samples);
        let resolution = UVec2::from(scene.film.resolution).as_dvec2();
        let offset = (camera.offset * samples.as_dvec2()).as_vec2();
        let has_lens = camera.lens_radius > 0.0 && camera.focal_distance > 0.0;
        let optics = Optics {
            perspective: camera.projection == Projection::Perspective,
            near: camera.near,
            far: camera.far,
            scale: (camera.scale * samples.as_dvec2()).as_vec2(),
            offset,
            slack: 1e-3 + 1e-6 * ((resolution * samples.as_dvec2()).as_vec2() + offset.abs()).max_element(),
            lens_radius: if has_lens { camera.lens_radius } else { 0.0 },
            inverse_focal_distance: if has_lens { camera.focal_distance.recip() } else { 0.0 },
        };
        let corners = [DVec2::ZERO, resolution].map(|raster| camera.slope(raster).as_vec2());
        let frustum = Frustum {
            perspective: optics.perspective,
            slopes: [corners[0].min(corners[1]), corners[0].max(corners[1])],
            pixels: camera.scale.as_vec2(),
            near: camera.near,
            lens_radius: optics.lens_radius,
            focal_distance: optics.inverse_focal_distance.recip(),
        };
        let may_move = |object: &Object| match object.content {
            Content::Shape(_) => object.placement.keys.is_some(),
            Content::Deforming(_) | Content::Procedural(_) => true,
        };
        let has_motion = scene.shutter[0] != scene.shutter[1] && scene.objects.iter().any(may_move);
        let cells = if has_motion || has_lens { BLURRED_BUCKET_CELLS } else { BUCKET_CELLS };
        Self {
            scene,
            log,
            optics,
            frustum,
            clipping_planes: camera.clipping_planes.iter().map(|plane| plane.as_vec4()).collect(),
            samples: samples.as_ivec2(),
            window: film.sample_window(),
            bucket_size: bucket_size(scene, cells),
            has_motion,
            rounding: scene
                .objects
                .iter()
                .map(|object| rounding(&object.placement.to_camera))
                .reduce(f32::min)
                .unwrap_or(0.0),
            wants_color: film.wants_color(),
            wants_depth: film.wants_depth(),
            wants_midpoint: film.wants_depth() && scene.film.depth_filter == DepthFilter::Midpoint,
            least_light: if film.wants_depth() || film.is_deep() {
                0.0
            } else {
                1.0 - scene.opacity_threshold
            },
            displacements: Displacements::default(),
        }
    }

    /// With the buckets that suit samples which list many hits.
    pub fn layered(self) -> Self {
        let is_blurred = self.has_motion || self.optics.lens_radius > 0.0;
        if is_blurred {
            self
        } else {
            Self { bucket_size: bucket_size(self.scene, LAYERED_BUCKET_CELLS), ..self }
        }
    }

    pub fn cells(&self, pixels: Rect) -> Rect {
        pixels.scaled(self.samples.x, self.samples.y)
    }
}

/// In pixels: what the scene asks for, or else about so many cells.
fn bucket_size(scene: &Scene, cells: UVec2) -> IVec2 {
    let samples = UVec2::from(scene.film.samples);
    let size = scene.bucket_size.map_or((cells / samples).min(UVec2::new(64, 32)), UVec2::from);
    size.min(MOST_BUCKET_CELLS / samples).max(UVec2::ONE).as_ivec2()
}
