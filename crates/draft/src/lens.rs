//! The camera of one draft.
//!
//! *Clip space* is `(x * w, y * w, depth)`, where pixel centres have whole `x` and `y`, and `w` is the
//! depth, or 1 without perspective. It is affine in every other space, so nothing needs clipping.

use glam::{Affine3A, DMat4, DVec2, DVec3, DVec4, UVec2, Vec2Swizzles, Vec3, Vec3A, Vec3Swizzles, Vec4};
use tomales_math::{Bounds, Rect};
use tomales_scene::Projection;

use crate::stage::{Stage, affine};

/// The radius in pixels of a small sphere.
const SMALL: f32 = 10.0;

/// Where a draft is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// From scene space to the camera's: a rotation and a translation.
    pub to_camera: DMat4,
    /// Enlarges the picture about the camera's axis.
    pub zoom: f64,
}

impl Default for View {
    fn default() -> Self {
        Self { to_camera: DMat4::IDENTITY, zoom: 1.0 }
    }
}

pub struct Lens {
    pub is_perspective: bool,
    pub near: f32,
    pub far: f32,
    pub window: Rect,
    /// From stage space.
    pub to_clip: Affine3A,
    /// From clip space.
    pub to_scene: Affine3A,
    pub stage_to_scene: Affine3A,
    /// In scene space.
    pub eye: Vec3A,
    /// Pixels to a unit of length, where `w` is 1.
    pub magnification: f32,
    /// Where the camera's axis meets the screen, twice.
    axis: Vec4,
    /// The scene's pixels to one of the draft's.
    pub spacing: f32,
}

/// Where on screen a box may show.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// Those whose centres it may cover; never empty.
    pub pixels: Rect,
    pub nearest: f32,
}

impl Footprint {
    #[inline(always)]
    pub fn area(&self) -> f32 {
        let Rect { left, top, right, bottom } = self.pixels;
        ((right - left) * (bottom - top)) as f32
    }

    /// From the least and greatest `x` and `y` on screen: left, top, right and bottom.
    #[inline(always)]
    fn new(sides: Vec4, nearest: f32, window: &Rect) -> Option<Self> {
        // Adding 2 ^ 23 leaves the nearest whole number in the low bits.
        let sides =
            (sides + Vec4::new(0.49, 0.49, 0.51, 0.51)).max(Vec4::ZERO).min(Vec4::splat(1e5)) + 8_388_608.0;
        let [left, top, right, bottom] = sides.to_array().map(|side| side.to_bits() as i32 & 0x7f_ffff);
        let pixels = Rect { left, top, right, bottom }.intersection(window);
        (!pixels.is_empty()).then_some(Self { pixels, nearest })
    }
}

impl Lens {
    pub fn new(stage: &Stage, view: &View, size: [u32; 2]) -> Self {
        let camera = &stage.scene.camera;
        let is_perspective = camera.projection == Projection::Perspective;
        let shrink = UVec2::from(size).as_dvec2() / UVec2::from(stage.scene.film.resolution).as_dvec2();
        let (scale, offset) = (camera.scale * shrink * view.zoom, camera.offset * shrink - 0.5);
        let (slant, shift) = if is_perspective { (offset, DVec2::ZERO) } else { (DVec2::ZERO, offset) };
        let [z, w] = [slant.extend(1.0).extend(0.0), shift.extend(0.0).extend(1.0)];
        let from_scene = DMat4::from_cols(DVec4::X * scale.x, DVec4::Y * scale.y, z, w) * view.to_camera;
        Self {
            is_perspective,
            near: camera.near,
            far: camera.far,
            window: Rect::sized(size[0] as i32, size[1] as i32),
            to_clip: affine(from_scene * stage.to_scene),
            to_scene: affine(from_scene.inverse()),
            stage_to_scene: affine(stage.to_scene),
            eye: view.to_camera.inverse().transform_point3(DVec3::ZERO).as_vec3().into(),
            magnification: scale.abs().max_element() as f32,
            axis: offset.as_vec2().xyxy(),
            spacing: shrink.x.recip() as f32,
        }
    }

    #[inline(always)]
    pub fn w(&self, depth: f32) -> f32 {
        if self.is_perspective { depth } else { 1.0 }
    }

    /// A map to clip space, with the corner of `tile` for its origin.
    #[inline]
    pub fn within(&self, tile: &Rect, to_clip: &Affine3A) -> Affine3A {
        let corner = Vec3A::new(tile.left as f32, tile.top as f32, 0.0);
        if !self.is_perspective {
            return Affine3A { translation: to_clip.translation - corner, ..*to_clip };
        }
        let shear = |axis: Vec3A| axis - corner * axis.z;
        Affine3A::from_cols(
            shear(to_clip.x_axis),
            shear(to_clip.y_axis),
            shear(to_clip.z_axis),
            shear(to_clip.w_axis),
        )
    }

    /// The footprint of a sphere in stage space, or the outer `None` if it is not small on screen.
    #[inline(always)]
    pub fn small_footprint(&self, centre: Vec3, radius: f32) -> Option<Option<Footprint>> {
        let centre = self.to_clip.transform_point3a(centre.into());
        let nearest = centre.z - radius;
        let is_small = radius * self.magnification < SMALL * self.w(nearest) && nearest > self.near;
        is_small.then(|| {
            let place = centre.xyxy() / self.w(centre.z);
            // Away from the camera's axis, a sphere is drawn out.
            let slant = if self.is_perspective { (place - self.axis).abs() } else { Vec4::ZERO };
            let reach = (slant + self.magnification) * (radius / self.w(nearest));
            Footprint::new(place + reach * Vec4::new(-1.0, -1.0, 1.0, 1.0), nearest, &self.window)
        })
    }

    /// `None` if the box covers the centre of no pixel in `window`.
    #[inline]
    pub fn footprint(&self, bounds: &Bounds, to_clip: &Affine3A, window: &Rect) -> Option<Footprint> {
        let (start, size) = (to_clip.transform_point3a(bounds.min.into()), bounds.size());
        let edges = [to_clip.x_axis * size.x, to_clip.y_axis * size.y, to_clip.z_axis * size.z];
        let [first, second] = [Vec4::new(0.0, 1.0, 0.0, 1.0), Vec4::new(0.0, 0.0, 1.0, 1.0)];
        let corners = |axis: usize| {
            let face = start[axis] + first * edges[0][axis] + second * edges[1][axis];
            [face, face + edges[2][axis]]
        };
        let (xs, ys, depths) = (corners(0), corners(1), corners(2));
        let (nearest, farthest) = span(depths);
        if farthest < self.near || nearest > self.far {
            return None;
        }
        let extent = |[low, high]: [Vec4; 2]| {
            if !self.is_perspective {
                span([low, high])
            } else if nearest > self.near {
                span([low / depths[0], high / depths[1]])
            } else {
                // What lies beyond the near plane of a box that crosses it has slopes without bound.
                let (least, greatest) = span([low, high]);
                let least = least / if least < 0.0 { self.near } else { farthest };
                (least, greatest / if greatest > 0.0 { self.near } else { farthest })
            }
        };
        let ((left, right), (top, bottom)) = (extent(xs), extent(ys));
        Footprint::new(Vec4::new(left, top, right, bottom), nearest, window)
    }
}

#[inline(always)]
fn span([low, high]: [Vec4; 2]) -> (f32, f32) {
    (low.min(high).min_element(), low.max(high).max_element())
}
