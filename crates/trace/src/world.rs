//! All that rays can hit in one frame.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use glam::DMat4;
use tomales_accel::{Build, Kind};
use tomales_geometry::Shape;
use tomales_geometry::dice::Ruler;
use tomales_hider::{Frame, Statistics, lock};
use tomales_math::Bounds;
use tomales_scene::{Accelerator, Object};

use crate::Tally;
use crate::cache::Cache;
use crate::group::Group;
use crate::member::Prototype;
use crate::tessellation::Tessellation;

/// The shape is held so that no other takes its address.
type SharedTessellation = (Arc<Shape>, Arc<Tessellation>);

pub struct World<'a> {
    pub frame: &'a Frame<'a>,
    /// For what is built on demand, where no parallel work may start.
    pub(crate) build: Build,
    pub(crate) cache: Cache,
    root: OnceLock<(Group, Duration)>,
    /// By the address of the shape, and for tessellations the exponent of the step too.
    prototypes: Mutex<HashMap<usize, Arc<Prototype>>>,
    tessellations: Mutex<HashMap<(usize, i32), SharedTessellation>>,
}

impl<'a> World<'a> {
    /// Builds nothing yet. `memory` is the bytes that tessellations may hold.
    pub fn new(frame: &'a Frame<'a>, memory: usize) -> Self {
        let kind = match frame.scene.tracing.accelerator.unwrap_or_default() {
            Accelerator::Bvh => Kind::Bvh,
            Accelerator::Kd => Kind::Kd,
            Accelerator::Octree => Kind::Octree,
            Accelerator::Grid => Kind::Grid,
        };
        Self {
            frame,
            build: Build { kind, parallel: false },
            cache: Cache::new(memory),
            root: OnceLock::new(),
            prototypes: Mutex::default(),
            tessellations: Mutex::default(),
        }
    }

    /// Builds the top level on all threads. Otherwise the first ray builds it on one.
    pub fn prepare(&self) {
        self.root_by(Build { parallel: true, ..self.build });
    }

    pub(crate) fn root(&self) -> &Group {
        self.root_by(self.build)
    }

    fn root_by(&self, build: Build) -> &Group {
        let timed = || {
            let start = Instant::now();
            (Group::new(&self.frame.scene.objects, None, self, build), start.elapsed())
        };
        &self.root.get_or_init(timed).0
    }

    pub(crate) fn prototype(&self, object: &Object) -> Arc<Prototype> {
        let shapes = object.content.shapes();
        let new = || Arc::new(Prototype::new(&shapes[0]));
        if shapes.len() > 1 {
            return new();
        }
        lock(&self.prototypes).entry(Arc::as_ptr(&shapes[0]).addr()).or_insert_with(new).clone()
    }

    /// `None` if the object is so near that its parts need different rates. The rate depends on the
    /// placement alone, so that the patches of one instance meet.
    pub(crate) fn shared_tessellation(
        &self,
        object: &Object,
        placement: &DMat4,
        bounds: &Bounds,
    ) -> Option<Arc<Tessellation>> {
        let (shape, origin) = (&object.content.shapes()[0], placement.w_axis.truncate().as_vec3());
        let reach = (bounds.max - origin).max(origin - bounds.min).max_element();
        let is_compact = !self.frame.optics.perspective || reach < 0.5 * origin.abs().max_element();
        let axes = [placement.x_axis, placement.y_axis, placement.z_axis];
        let stretch = axes.map(|axis| axis.length() as f32).into_iter().fold(0.0, f32::max);
        let exponent = (Ruler::new(self.frame.frustum, 1.0).step_at(origin) / stretch).log2().floor() as i32;
        is_compact.then(|| {
            let new = || (shape.clone(), Arc::new(Tessellation::in_object_space(2_f32.powi(exponent), self)));
            lock(&self.tessellations)
                .entry((Arc::as_ptr(shape).addr(), exponent))
                .or_insert_with(new)
                .1
                .clone()
        })
    }

    /// Adds what rays cost, if there were any.
    pub fn report(&self, tally: &Tally, statistics: &mut Statistics) {
        let Some((_, build_time)) = self.root.get() else { return };
        statistics.stages.push(("build for rays", *build_time + tally.building));
        tally.report(statistics);
        statistics.counters.push(("bytes built for rays", self.cache.bytes() as u64));
    }
}
