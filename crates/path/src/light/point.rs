//! Lights that reach a point from one direction alone, so that no scattered ray can find them.

use glam::{FloatExt, Vec3};
use tomales_scene::physical::Spot;
use tomales_shading::{Axis, Batch, Filled, Input, Material, Messages, Workspace, stride};

/// The light on a surface that faces it.
#[derive(Clone, Copy, Default)]
pub struct Beam {
    pub direction: Vec3,
    pub distance: f32,
    pub irradiance: Vec3,
}

pub fn from_point(point: Vec3, position: Vec3, intensity: Vec3, spot: Option<&Spot>) -> Beam {
    let (direction, distance) = (position - point).normalize_and_length();
    let share = spot.map_or(1.0, |spot| fade(spot, -direction.dot(spot.axis)));
    Beam { direction, distance, irradiance: intensity * (share / (distance * distance).max(1e-30)) }
}

fn fade(&Spot { angles: [beam, cutoff], beam_distribution, .. }: &Spot, cosine: f32) -> f32 {
    let ramp =
        |from: f32, to: f32, at: f32| if at <= from { 0.0 } else { f32::inverse_lerp(from, to, at).min(1.0) };
    let Some(exponent) = beam_distribution else {
        return ramp(-cutoff, -beam, -cosine.clamp(-1.0, 1.0).acos());
    };
    let edge = ramp(cutoff.cos(), beam.cos().max(cutoff.cos()), cosine);
    edge * edge * (3.0 - 2.0 * edge) * cosine.max(0.0).powf(exponent)
}

/// Points with nothing but their place.
struct Places(Vec<Vec3>);

impl Batch for Places {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn fill(&self, input: Input, out: &mut [f32]) -> Filled {
        out.fill(0.0);
        if matches!(input, Input::P | Input::I) {
            for (axis, plane) in out.chunks_mut(stride(self.len())).enumerate() {
                plane.iter_mut().zip(&self.0).for_each(|(out, place)| *out = place[axis]);
            }
        }
        Filled::Varying
    }

    fn string(&self, _: usize, _: usize, _: usize) -> &str {
        ""
    }

    fn differentiate(&self, _: Axis, _: &[f32], out: &mut [f32]) {
        out.fill(0.0);
    }
}

/// `meter` gives a light shader's `Cl` and `L`. The light is distant if `L` is the same a step away.
pub fn from_shader(points: &[Vec3], meter: &Material, workspace: &mut Workspace) -> Vec<Beam> {
    let pairs = points.iter().flat_map(|&point| [point, point + 0.01 * point.abs().max_element().max(1e-3)]);
    let shaded = meter.shade(&Places(pairs.collect()), &Messages::default(), workspace);
    let toward = |point: usize| Vec3::from(shaded.opacity.map(|plane| plane.at(point)));
    let beam = |point: usize| {
        let (direction, distance) = toward(point).normalize_and_length();
        let color = Vec3::from(shaded.color.map(|plane| plane.at(point))).max(Vec3::ZERO);
        let distance = if toward(point) == toward(point + 1) { f32::INFINITY } else { distance };
        Beam { direction, distance, irradiance: color * std::f32::consts::PI }
    };
    (0..points.len()).map(|index| beam(2 * index)).collect()
}
