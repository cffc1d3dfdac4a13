//! Requests that set attributes other than shaders and the transform.

use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
use tomales_math::Bounds;

use super::dispatch::Claim;
use super::{Context, choose, require};
use crate::Attributes;
use crate::attributes::LEAST_SHADING_RATE;
use crate::ri::{Origin, Parameter, Request, Value};
use crate::transform::mirrors;

impl Context<'_> {
    pub(super) fn set_attribute(&mut self, request: Request, origin: &dyn Origin) -> Claim {
        Ok(match request {
            Request::Color { color } => self.rgb(&color.0).map(|color| self.attributes().color = color),
            Request::Opacity { color } => self.rgb(&color.0).map(|color| self.attributes().opacity = color),
            Request::TextureCoordinates { corners } => {
                self.attributes().texture_coordinates.as_flattened_mut().copy_from_slice(&corners);
                Ok(())
            }
            Request::ShadingRate { area } => require(area >= LEAST_SHADING_RATE, || {
                format!("`ShadingRate` must be positive, and no less than the limit of {LEAST_SHADING_RATE}")
            })
            .map(|()| {
                self.attributes().shading_rate = area;
                self.state.settings.set("ShadingRate", Value::Float(area));
            }),
            Request::ShadingInterpolation { kind } => {
                choose("shading interpolation", &kind, &[("constant", false), ("smooth", true)])
                    .map(|smooth| self.attributes().smooth = smooth)
            }
            Request::Matte { on } => {
                self.attributes().matte = on;
                self.state.settings.set("Matte", Value::Float(u8::from(on).into()));
                Ok(())
            }
            Request::Sides { sides } => require(matches!(sides, 1 | 2), || "`Sides` must be 1 or 2".into())
                .map(|()| {
                    self.attributes().two_sided = sides == 2;
                    self.state.settings.set("Sides", Value::Float(sides as f32));
                }),
            Request::Orientation { orientation } => {
                // Camera space is left-handed, so a mirrored coordinate system is right-handed.
                let right_handed = mirrors(&self.to_camera());
                let choices =
                    [("outside", false), ("inside", true), ("lh", right_handed), ("rh", !right_handed)];
                choose("orientation", &orientation, &choices)
                    .map(|inside_out| self.state.inside_out = inside_out)
            }
            Request::ReverseOrientation => {
                self.state.inside_out ^= true;
                Ok(())
            }
            Request::Detail { bound } => {
                self.state.detail = Some(Arc::new(Bounds::of_ranges(bound).corners_under(&self.to_camera())));
                Ok(())
            }
            Request::DetailRange { range } => {
                require(range.is_sorted(), || "`DetailRange` must not decrease".into())
                    .map(|()| self.state.detail_range = Some(range))
            }
            Request::GeometricApproximation { kind, value } => {
                self.attribute("GeometricApproximation", Parameter::new(kind, Value::Float(value)))
            }
            Request::Attribute { name, parameters } => {
                for parameter in parameters.0 {
                    let outcome = self.attribute(&name, parameter);
                    self.settle(outcome, origin);
                }
                Ok(())
            }
            request => return self.set_modelling(request),
        })
    }

    pub(super) fn attributes(&mut self) -> &mut Attributes {
        Arc::make_mut(&mut self.state.attributes)
    }

    fn rgb(&self, samples: &[f32]) -> Result<[f32; 3], Diagnostic> {
        let count = self.options.color_samples();
        require(samples.len() >= count, || format!("a colour needs {count} numbers, not {}", samples.len()))?;
        Ok(self.options.rgb(samples))
    }
}
