//! The camera's options, and the view that they come to once the defaults are filled in.

use std::ops::RangeInclusive;

use glam::{DMat4, DVec2, DVec3, DVec4};
use tomales_film::FilmSpec;

use super::{Outcome, require};
use crate::ri::Value;
use crate::settings::Settings;
use crate::{Camera, Projection};

/// The specification's `RI_EPSILON` and `RI_INFINITY`.
const EPSILON: f32 = 1e-10;
const INFINITY: f32 = 1e38;
pub const DEFAULT_RESOLUTION: [u32; 2] = [640, 480];

#[derive(Clone)]
pub struct ViewOptions {
    pub resolution: [u32; 2],
    pub pixel_aspect: f32,
    pub frame_aspect: Option<f32>,
    pub screen_window: Option<[f32; 4]>,
    pub crop: [f32; 4],
    /// In degrees; `None` is orthographic.
    pub field_of_view: Option<f32>,
    /// Zooms so that the picture just holds this many fields of view across and down.
    pub fit: Option<DVec2>,
    /// The scale and offset that follow the projection.
    pub screen: [DVec2; 2],
    pub clipping: [f32; 2],
    pub clipping_planes: Vec<DVec4>,
    /// The f-stop, the focal length and the focal distance.
    pub lens: [f32; 3],
    pub shutter: [f32; 2],
    pub relative_detail: f32,
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self {
            resolution: DEFAULT_RESOLUTION,
            pixel_aspect: 1.0,
            frame_aspect: None,
            screen_window: None,
            crop: [0.0, 1.0, 0.0, 1.0],
            field_of_view: None,
            fit: None,
            screen: [DVec2::ONE, DVec2::ZERO],
            clipping: [EPSILON, INFINITY],
            clipping_planes: Vec::new(),
            lens: [INFINITY, 0.0, 1.0],
            shutter: [0.0; 2],
            relative_detail: 1.0,
        }
    }
}

pub struct View {
    pub camera: Camera,
    pub resolution: [u32; 2],
    /// Left, right, bottom and top.
    window: [f64; 4],
}

impl View {
    pub fn to_ndc(&self) -> DMat4 {
        let [width, height] = self.resolution.map(f64::from);
        DMat4::from_scale(DVec3::new(width, height, 1.0).recip()) * self.camera.to_raster()
    }

    pub fn to_screen(&self) -> DMat4 {
        self.to_window(self.window)
    }

    /// The projection under which the image spans `left..right` and `bottom..top`.
    pub fn to_window(&self, [left, right, bottom, top]: [f64; 4]) -> DMat4 {
        DMat4::from_translation(DVec3::new(left, top, 0.0))
            * DMat4::from_scale(DVec3::new(right - left, bottom - top, 1.0))
            * self.to_ndc()
    }
}

impl ViewOptions {
    fn aspect(&self) -> f64 {
        let [width, height] = self.resolution.map(f64::from);
        self.frame_aspect.map_or(width * f64::from(self.pixel_aspect) / height, f64::from)
    }

    pub fn resolve(&self) -> View {
        // The picture is the largest of its aspect ratio that fits the format.
        let (aspect, [width, height]) = (self.aspect(), self.resolution.map(f64::from));
        let in_pixels = aspect / f64::from(self.pixel_aspect);
        let size =
            DVec2::new(width.min(height * in_pixels), height.min(width / in_pixels)).round().max(DVec2::ONE);
        let [x, y] = if aspect >= 1.0 { [aspect, 1.0] } else { [1.0, aspect.recip()] };
        let window = self.screen_window.map_or([-x, x, -y, y], |window| window.map(f64::from));
        let [left, right, bottom, top] = window;
        let pixels = size / DVec2::new(right - left, bottom - top);

        let zoom =
            self.field_of_view.map_or(1.0, |angle| (f64::from(angle) / 2.0).to_radians().tan().recip());
        let zoom = zoom * self.fit.map_or(1.0, |fit| (DVec2::new(x, y) / fit).min_element());
        let projection =
            if self.field_of_view.is_some() { Projection::Perspective } else { Projection::Orthographic };
        let [near, far] = self.clipping;
        let near = if projection == Projection::Perspective { near.max(EPSILON) } else { near };
        let [f_stop, focal_length, focal_distance] = self.lens;
        let camera = Camera {
            projection,
            near,
            far: far.min(INFINITY).max(near.next_up()),
            scale: pixels * self.screen[0] * zoom,
            offset: pixels * (self.screen[1] - DVec2::new(left, top)),
            lens_radius: if f_stop < 1e30 { 0.5 * focal_length / f_stop } else { 0.0 },
            focal_distance,
            clipping_planes: self.clipping_planes.clone(),
        };
        View { camera, resolution: size.as_uvec2().into(), window }
    }

    /// Adds what `option()` may ask about the view.
    pub fn describe(&self, view: &View, settings: &mut Settings) {
        let format = [view.resolution[0] as f32, view.resolution[1] as f32, self.pixel_aspect];
        for (name, numbers) in [
            ("Format", &format[..]),
            ("DeviceResolution", &format),
            ("FrameAspectRatio", &[self.aspect() as f32]),
            ("ScreenWindow", &view.window.map(|edge| edge as f32)),
            ("CropWindow", &self.crop),
            ("DepthOfField", &self.lens),
            ("Shutter", &self.shutter),
            ("Clipping", &[view.camera.near, view.camera.far]),
        ] {
            settings.set(name, Value::Floats(numbers.to_vec()));
        }
    }
}

/// The hit tests multiply lengths on the screen, in single precision.
pub fn check_camera(camera: &Camera) -> Outcome {
    const SCALES: RangeInclusive<f64> = 1e-18..=1e15;
    const FARTHEST: f64 = 1e9;
    let is_within = camera.scale.to_array().iter().all(|scale| SCALES.contains(&scale.abs()));
    require(is_within, || {
        format!(
            "the field of view, screen window and aspect ratio give {:.1e} by {:.1e} pixels a unit, beyond the limits of {:e} to {:e}",
            camera.scale.x.abs(),
            camera.scale.y.abs(),
            SCALES.start(),
            SCALES.end()
        )
    })?;
    require(camera.offset.abs().max_element() <= FARTHEST, || {
        format!("the screen window is further from the camera's axis than the limit of {FARTHEST:e} pixels")
    })?;
    require(f64::from(camera.lens_radius).max(camera.focal_distance.recip().into()) <= 1e18, || {
        "`DepthOfField` is beyond the limits of a lens radius of 1e18 and a focal distance of 1e-18".into()
    })
}

pub fn check_resolution(resolution: [u32; 2]) -> Outcome {
    let ([width, height], limit) = (resolution, FilmSpec::MAX_RESOLUTION);
    require(width.max(height) <= limit, || {
        format!("an image of {width} by {height} pixels is beyond the image size limit of {limit} a side")
    })
}
