//! Makes an object of some content and the graphics state as it stands.

use std::sync::Arc;

use glam::{DMat4, DVec4};
use tomales_diagnostics::Diagnostic;
use tomales_geometry::dice::{Dicer, Ruler};
use tomales_geometry::{Form, Shape};
use tomales_math::hash;

use super::brood::Brood;
use super::{Context, Outcome, require};
use crate::transform::{largest_stretch, mirrors};
use crate::{Attributes, Content, Hider, Object, Placement, Solid};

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
    /// The procedurals among them; none outside all procedurals.
    pub brood: Option<Arc<Brood>>,
    presence: [f32; 2],
    solid: Option<(Arc<Solid>, u32)>,
}

impl Default for Lineage {
    fn default() -> Self {
        Self { identity: 0, ordinal: 0, depth: 0, brood: None, presence: [0.0, 1.0], solid: None }
    }
}

impl Lineage {
    /// The identity of the next object.
    pub fn place(&self) -> u32 {
        hash::combine(self.identity, self.ordinal)
    }

    pub fn below(&self, parent: &Object) -> Self {
        Self {
            identity: parent.identity,
            ordinal: 0,
            depth: self.depth + 1,
            brood: self.brood.clone(),
            presence: parent.presence,
            solid: parent.solid.clone(),
        }
    }
}

/// Appends the shape of `next` to that of `last`, if nothing else tells the two objects apart.
/// Exporters write hair, particles and polygons in many requests, which would each get grids of their own.
/// A shape that instances share is neither changed nor copied.
fn absorb(last: &mut Object, next: &Object) -> bool {
    let (Content::Shape(shape), Content::Shape(more)) = (&mut last.content, &next.content) else {
        return false;
    };
    !matches!(more.form, Form::Surface(_))
        && Arc::ptr_eq(&last.material, &next.material)
        && (Arc::ptr_eq(&last.attributes, &next.attributes) || last.attributes == next.attributes)
        && (Arc::ptr_eq(&last.placement, &next.placement) || last.placement == next.placement)
        && (last.reversed, last.presence) == (next.reversed, next.presence)
        && (last.solid.is_none() && next.solid.is_none())
        && Arc::strong_count(more) == 1
        && Arc::get_mut(shape).is_some_and(|shape| shape.append(more))
}

/// Whether the placement's `w` is 0 somewhere in the content's bound. No box holds the image of that.
fn reaches_infinity(content: &Content, placement: &Placement) -> bool {
    if placement.matrices().all(|matrix| matrix.row(3) == DVec4::W) {
        return false;
    }
    let bound = match content {
        Content::Procedural(procedural) => procedural.bound(),
        _ => {
            Dicer::new(content.shapes().iter().cloned(), DMat4::IDENTITY, Ruler::uniform(1.0)).whole().bounds
        }
    };
    let has_sign = |sign: f64| {
        let corners = bound.corners().map(|corner| sign * corner.as_dvec3().extend(1.0));
        placement.matrices().all(|matrix| corners.iter().all(|&corner| matrix.row(3).dot(corner) > 0.0))
    };
    !(bound.is_empty() || has_sign(1.0) || has_sign(-1.0))
}

impl Context<'_> {
    pub(super) fn add_shape(&mut self, shape: Arc<Shape>) -> Outcome {
        if let Some(motion) = &mut self.motion {
            motion.shapes.push(shape);
            return Ok(());
        }
        let Some(object) = self.object(Content::Shape(shape))? else { return Ok(()) };
        // Displacement is probed, and reported, object by object.
        let displaced = self.state.shaders.displacement.is_some();
        if displaced || !self.objects.last_mut().is_some_and(|last| absorb(last, &object)) {
            self.objects.push(object);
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
        let identity = self.lineage.place();
        self.lineage.ordinal = self.lineage.ordinal.wrapping_add(1);
        let Some(presence) = self.presence()? else { return Ok(None) };
        let shutter = self.stage()?.shutter;
        let placement = self.state.space.placement(shutter);
        if !placement.matrices().all(|matrix| matrix.as_mat4().is_finite()) {
            return Err(Diagnostic::error(
                "a primitive's transform is too large for a float, so it is left out",
            ));
        }
        require(!reaches_infinity(&content, &placement), || {
            "a projective transform sends part of a primitive's bound to infinity, so it is left out".into()
        })?;
        if self.tracing().hider == Some(Hider::Path) {
            self.make_physical()?;
        }
        let attributes = self.attributes_at(&placement)?;
        self.may_have_levels |= attributes.lod.is_some() || matches!(content, Content::Procedural(_));
        let mut object = Object {
            identity,
            reversed: self.state.inside_out != mirrors(&placement.to_camera),
            material: self.material(content.shapes().first().map_or(&[], |shape| &shape.variables))?,
            content,
            placement,
            attributes,
            presence,
            solid: self.lineage.solid.clone().or_else(|| self.solids.place()),
        };
        self.add_to_area_light(&mut object);
        Ok(Some(object))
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
