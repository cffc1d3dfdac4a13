//! `Light` and `Integrator`.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3};
use tomales_diagnostics::Diagnostic;

use super::given::Given;
use super::{Context, Outcome, require, unknown};
use crate::physical::{Emission, Input, Integrator, Light, Spot};
use crate::ri::{Origin, Parameters};
use crate::shared::Shared;
use crate::{Hider, MOST_DEPTH};

fn light(kind: &str, to_camera: Mat4, given: &mut Given) -> Result<Light, Diagnostic> {
    require(to_camera.is_finite() && to_camera.determinant().is_normal(), || {
        "a light's transform is flat or too large, so it is left out".into()
    })?;
    let (position, axis) = (to_camera.w_axis.truncate(), to_camera.z_axis.truncate().normalize());
    let mut power = |name| given.color(name).unwrap_or(Vec3::ONE).max(Vec3::ZERO);
    Ok(match kind {
        "point" => Light::Point { position, intensity: power("intensity"), spot: None },
        "spot" => {
            let intensity = power("intensity");
            let cutoff = given.float("cutoffangle").unwrap_or(20.0).clamp(0.0, 180.0);
            let beam = given.float("beamangle").unwrap_or(15.0).clamp(0.0, cutoff);
            let spot = Spot { axis, angles: [beam, cutoff].map(f32::to_radians), beam_distribution: None };
            Light::Point { position, intensity, spot: Some(spot) }
        }
        "distant" => Light::Distant {
            direction: axis,
            irradiance: power("irradiance"),
            radius: given.float("angle").unwrap_or(0.0).clamp(0.0, 180.0).to_radians() / 2.0,
        },
        "environment" => Light::Environment {
            radiance: power("radiance"),
            picture: given.bitmap()?,
            to_camera: Mat3::from_mat4(to_camera),
            visible_to_camera: true,
        },
        _ => {
            return Err(unknown(
                "kind of `Light`",
                kind,
                ["area", "point", "spot", "distant", "environment"],
            ));
        }
    })
}

fn emission(given: &mut Given) -> Result<Emission, Diagnostic> {
    let radiance = given.input("radiance").unwrap_or(Input::grey(1.0));
    Ok(Emission { radiance, two_sided: given.flag("twosided").unwrap_or(false), surface: None })
}

impl Context<'_> {
    pub(super) fn light(&mut self, kind: &str, parameters: &Parameters, origin: &dyn Origin) -> Outcome {
        if kind == "area" {
            let emission = self.take(kind, parameters, origin, emission)?;
            Arc::make_mut(&mut self.state.attributes).emission = Some(Shared(Arc::new(emission)));
            return self.choose_stand_in();
        }
        require(self.world.is_some(), || "a `Light` outside `WorldBegin` and `WorldEnd` is left out".into())?;
        require(!self.is_in_procedural(), || {
            "a `Light` in a procedural is left out, unless an area light".into()
        })?;
        let to_camera = self.to_camera().as_mat4();
        let light = self.take(kind, parameters, origin, |given| light(kind, to_camera, given))?;
        self.lights.push(light.clone());
        if self.tracing().hider == Some(Hider::Path) { Ok(()) } else { self.add_stand_in_light(&light) }
    }

    /// The integrators of other renderers are passed over.
    pub(super) fn integrator(&mut self, kind: &str, parameters: &Parameters, origin: &dyn Origin) -> Outcome {
        if kind != "path" {
            return Ok(());
        }
        let (depth, integrator) = self.take(kind, parameters, origin, |given| {
            let guiding = given.flag("guiding").unwrap_or(true);
            let hide_emitters = given.flag("hideemitters").unwrap_or(false);
            Ok((
                given.float("maxdepth"),
                Integrator { guiding, hide_emitters, samples: 1, has_given_samples: false },
            ))
        })?;
        let options = self.options();
        options.integrator = integrator;
        options.tracing.hider = Some(Hider::Path);
        options.tracing.max_depth = depth.map(|depth| (depth as u32).min(MOST_DEPTH));
        Ok(())
    }
}
