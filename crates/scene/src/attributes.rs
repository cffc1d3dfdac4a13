//! The attributes that a hider needs of each object.

use std::sync::Arc;

use crate::physical::{Bxdf, Emission};
use crate::{Lod, RayAttributes, Shared};

/// A hundred micropolygons along each side of a pixel.
pub const LEAST_SHADING_RATE: f32 = 1e-4;

#[derive(Clone, Debug, PartialEq)]
pub struct Attributes {
    pub color: [f32; 3],
    pub opacity: [f32; 3],
    /// The area of a micropolygon in pixels; positive.
    pub shading_rate: f32,
    /// Whether colour is interpolated across a micropolygon.
    pub smooth: bool,
    pub two_sided: bool,
    pub matte: bool,
    /// `(s, t)` at `(u, v)` = (0, 0), (1, 0), (0, 1) and (1, 1). Polygons do not use them.
    pub texture_coordinates: [[f32; 2]; 4],
    pub displacement_bound: Option<DisplacementBound>,
    /// How much coarser shading may become with motion blur, and with depth of field; `None` if unsaid.
    pub motion_factor: Option<f32>,
    pub focus_factor: Option<f32>,
    /// `Attribute "identifier" "name"`.
    pub name: Option<Arc<str>>,
    pub visible_to_camera: bool,
    pub cull_backfacing: bool,
    /// `None` unless the scene speaks of levels of detail.
    pub lod: Option<Arc<Lod>>,
    /// Under the path hider every object has one: the scene's, or the equal of its surface shader.
    pub bxdf: Option<Shared<Bxdf>>,
    pub emission: Option<Shared<Emission>>,
    pub rays: RayAttributes,
}

impl Default for Attributes {
    fn default() -> Self {
        Self {
            color: [1.0; 3],
            opacity: [1.0; 3],
            shading_rate: 1.0,
            smooth: false,
            two_sided: true,
            matte: false,
            texture_coordinates: [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]],
            displacement_bound: None,
            motion_factor: None,
            focus_factor: None,
            name: None,
            visible_to_camera: true,
            cull_backfacing: true,
            lod: None,
            bxdf: None,
            emission: None,
            rays: RayAttributes::default(),
        }
    }
}

/// How far the scene says that displacement moves a point.
#[derive(Clone, Debug, PartialEq)]
pub struct DisplacementBound {
    /// As declared, in the units of `space`.
    pub radius: f32,
    pub space: Arc<str>,
    /// The most that one unit of `space` measures in camera space, for this object.
    pub unit: f32,
}

impl DisplacementBound {
    pub fn camera_radius(&self) -> f32 {
        self.radius * self.unit
    }
}
