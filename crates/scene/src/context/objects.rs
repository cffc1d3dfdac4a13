//! Makes an object of some content and the graphics state as it stands.

use std::sync::Arc;

use glam::{DMat4, DVec3, Vec3};
use tomales_diagnostics::Diagnostic;
use tomales_geometry::Shape;
use tomales_math::{Bounds, hash};

use super::{Context, Outcome};
use crate::transform::{largest_stretch, mirrors};
use crate::{Attributes, Content, Object, Placement, Solid};

/// Less than any of the numbers that scenes write for infinity.
const GREATEST_DETAIL: f32 = 1e29;

/// What the objects of a context inherit from the procedural that they come from.
#[derive(Clone)]
pub struct Lineage {
    identity: u32,
    /// How many objects the context has made.
    ordinal: u32,
    /// How many procedurals lie above.
    pub depth: usize,
    presence: [f32; 2],
    solid: Option<(Arc<Solid>, u32)>,
}

impl Default for Lineage {
    fn default() -> Self {
        Self { identity: 0, ordinal: 0, depth: 0, presence: [0.0, 1.0], solid: None }
    }
}

impl Lineage {
    pub fn below(&self, parent: &Object) -> Self {
        Self {
            identity: parent.identity,
            ordinal: 0,
            depth: self.depth + 1,
            presence: parent.presence,
            solid: parent.solid.clone(),
        }
    }
}

/// The interface's `xmin xmax ymin ymax zmin zmax`.
pub fn bounds([left, right, bottom, top, near, far]: [f32; 6]) -> Bounds {
    Bounds::of([Vec3::new(left, bottom, near), Vec3::new(right, top, far)])
}

pub fn corners(bound: Bounds, to_camera: &DMat4) -> [DVec3; 8] {
    bound.corners().map(|corner| to_camera.project_point3(corner.as_dvec3()))
}

impl Context<'_> {
    pub(super) fn add_shape(&mut self, shape: Arc<Shape>) -> Outcome {
        match &mut self.motion {
            Some(motion) => motion.shapes.push(shape),
            None => self.add_object(Content::Shape(shape))?,
        }
        Ok(())
    }

    pub(super) fn add_object(&mut self, content: Content) -> Outcome {
        let object = self.object(content)?;
        self.objects.extend(object);
        Ok(())
    }

    /// `None` at a level of detail that is not drawn.
    pub(super) fn object(&mut self, content: Content) -> Result<Option<Object>, Diagnostic> {
        let identity = hash::combine(self.lineage.identity, self.lineage.ordinal);
        self.lineage.ordinal = self.lineage.ordinal.wrapping_add(1);
        let Some(presence) = self.presence()? else { return Ok(None) };
        let shutter = self.stage()?.shutter;
        let placement = self.state.space.placement(shutter);
        if !placement.matrices().all(|matrix| matrix.as_mat4().is_finite()) {
            return Err(Diagnostic::error(
                "a primitive's transform is too large for a float, so it is left out",
            ));
        }
        let attributes = self.attributes_at(&placement)?;
        Ok(Some(Object {
            identity,
            reversed: self.state.inside_out != mirrors(&placement.to_camera),
            material: self.material(content.shapes().first().map_or(&[], |shape| &shape.variables))?,
            content,
            placement,
            attributes,
            presence,
            solid: self.lineage.solid.clone().or_else(|| self.solids.place()),
        }))
    }

    /// In a transition, the finer level has the numbers below a threshold and the coarser the rest.
    fn presence(&mut self) -> Result<Option<[f32; 2]>, Diagnostic> {
        let [mut low, mut high] = self.lineage.presence;
        if let Some([least, lower, upper, most]) = self.state.detail_range {
            let stage = self.stage()?.clone();
            let area =
                self.state.detail.as_ref().map_or(f32::MAX, |corners| stage.view.camera.detail(corners));
            let detail = (area * self.options.view.relative_detail).min(GREATEST_DETAIL);
            let ramp = |start: f32, end: f32| {
                if detail >= end { 1.0 } else { ((detail - start) / (end - start)).max(0.0) }
            };
            (low, high) = (low.max(ramp(upper, most)), high.min(ramp(least, lower)));
        }
        Ok((low < high).then_some([low, high]))
    }

    /// The attributes, with what depends on the object and on the command line filled in.
    fn attributes_at(&mut self, placement: &Placement) -> Result<Arc<Attributes>, Diagnostic> {
        if let Some(rate) = self.stage()?.shading_rate
            && rate != self.state.attributes.shading_rate
        {
            Arc::make_mut(&mut self.state.attributes).shading_rate = rate;
        }
        if let Some(mut bound) = self.state.attributes.displacement_bound.clone() {
            let unit = self.unit_of(&bound.space, placement);
            if unit != Some(bound.unit) {
                Arc::make_mut(&mut self.state.attributes).displacement_bound = unit.map(|unit| {
                    bound.unit = unit;
                    bound
                });
            }
        }
        Ok(self.state.attributes.clone())
    }

    /// A bound in a space that is unknown, or whose unit changes with depth, is as good as none.
    fn unit_of(&mut self, space: &str, placement: &Placement) -> Option<f32> {
        let unit = match space {
            "object" => placement.matrices().map(largest_stretch).fold(0.0, f64::max),
            "shader" => self.state.displacement_unit.into(),
            "screen" | "raster" | "NDC" => return None,
            _ => {
                let transform = self.space_named(space).map_err(|error| {
                    let warning =
                        Diagnostic::warning(format!("a displacement bound has an {}", error.message));
                    self.session.log.report(warning.with_note("the bound is measured instead"));
                });
                largest_stretch(&self.at_shutter_open(&transform.ok()?))
            }
        };
        Some(unit as f32).filter(|unit| unit.is_finite())
    }
}
