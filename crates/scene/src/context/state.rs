//! The part of the graphics state that blocks save and restore. Its parts are shared until changed.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use tomales_shading::{Emitter, Instance};

use super::materials::Shaders;
use super::primitives::Modelling;
use super::recording::Recording;
use crate::physical::Pattern;
use crate::ri::{Handle, Value};
use crate::settings::Settings;
use crate::transform::Transform;
use crate::{Attributes, Placement};

#[derive(Clone)]
pub struct State {
    pub space: Space,
    /// What `Identity` goes back to: the world, or the place of the object instance being made.
    pub base: Arc<Transform>,
    pub attributes: Arc<Attributes>,
    pub shaders: Arc<Shaders>,
    /// Whether a `Bxdf` has replaced the `Surface`.
    pub has_bxdf: bool,
    /// The area light that primitives become part of.
    pub area_light: Option<Arc<Emitter>>,
    pub modelling: Arc<Modelling>,
    pub settings: Settings,
    /// Whether primitives have the opposite handedness to their coordinate system.
    pub inside_out: bool,
    /// The length in camera space of a unit of the displacement shader's space.
    pub displacement_unit: f32,
    /// The corners of the `Detail` bound in camera space.
    pub detail: Option<Arc<[DVec3; 8]>>,
    pub detail_range: Option<[f32; 4]>,
    /// Coordinate systems that end with the attribute block.
    pub scoped_spaces: Table<String, Transform>,
}

impl Default for State {
    fn default() -> Self {
        let mut settings = Settings::default();
        for (name, value) in [("ShadingRate", 1.0), ("Sides", 2.0), ("Matte", 0.0)] {
            settings.set(name, Value::Float(value));
        }
        Self {
            space: Space::default(),
            base: Arc::default(),
            attributes: Arc::default(),
            shaders: Arc::default(),
            has_bxdf: false,
            area_light: None,
            modelling: Arc::default(),
            settings,
            inside_out: false,
            displacement_unit: 1.0,
            detail: None,
            detail_range: None,
            scoped_spaces: Arc::default(),
        }
    }
}

/// The current transform, with the placement that objects share while it stays the same.
#[derive(Clone, Default)]
pub struct Space {
    transform: Transform,
    placement: Option<Arc<Placement>>,
}

impl Space {
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    pub fn transform_mut(&mut self) -> &mut Transform {
        self.placement = None;
        &mut self.transform
    }

    pub fn placement(&mut self, shutter: [f32; 2]) -> Arc<Placement> {
        self.placement.get_or_insert_with(|| Arc::new(self.transform.placement(shutter))).clone()
    }
}

pub type Table<K, V> = Arc<HashMap<K, V>>;

/// What a scene has named. Names last until the end of the frame or world that they were given in.
#[derive(Clone, Default)]
pub struct Names {
    /// A light whose shader is broken keeps its handle.
    pub lights: Table<Handle, Option<Arc<Instance>>>,
    /// So does a pattern that is at fault.
    pub patterns: Table<String, Option<Arc<Pattern>>>,
    pub objects: Table<Handle, Arc<Recording>>,
    pub archives: Table<String, Arc<Recording>>,
    pub spaces: Table<String, Transform>,
    pub resources: Table<String, State>,
}
