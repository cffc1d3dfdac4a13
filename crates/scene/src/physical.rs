//! Materials, patterns and lights as the path hider takes them. Places are in camera space.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine2, Mat3, Vec3};
use tomales_image::Wrap;
use tomales_shading::{Emitter, Instance};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scattering {
    Diffuse,
    Conductor,
    Dielectric,
    ThinDielectric,
    Plastic,
    Principled,
}

/// Of the normals of microfacets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distribution {
    #[default]
    Ggx,
    Beckmann,
}

/// What a pattern can drive. Each kind of scattering reads some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// Diffuse reflectance, or the base colour.
    Color,
    Specular,
    Transmittance,
    Eta,
    K,
    Ior,
    Alpha,
    AlphaV,
    Roughness,
    Metallic,
    Anisotropic,
    Transmission,
    SpecularTint,
    Sheen,
    SheenTint,
    Clearcoat,
    ClearcoatGloss,
    Opacity,
    Bump,
    NormalMap,
    /// Radiance from both sides, which lights the scene only where paths happen on it.
    Glow,
}

impl Slot {
    pub fn is_color(self) -> bool {
        use Slot::*;
        matches!(self, Color | Specular | Transmittance | Eta | K | NormalMap | Glow)
    }
}

#[derive(Clone, Debug)]
pub struct Bxdf {
    pub scattering: Scattering,
    /// Every slot that the scattering reads, the opacity, and perhaps a bump, a normal map or a glow.
    pub inputs: Vec<(Slot, Input)>,
    pub distribution: Distribution,
    pub two_sided: bool,
    /// Whether light that bounces under a plastic's coat deepens its colour.
    pub nonlinear: bool,
    pub bump_scale: f32,
}

impl Bxdf {
    pub fn new(scattering: Scattering, inputs: Vec<(Slot, Input)>) -> Self {
        let distribution = Distribution::default();
        Self { scattering, inputs, distribution, two_sided: true, nonlinear: false, bump_scale: 1.0 }
    }

    pub fn input(&self, slot: Slot) -> Option<&Input> {
        self.inputs.iter().find(|input| input.0 == slot).map(|input| &input.1)
    }
}

/// A colour at each point of a surface. Where a float is wanted, it is the colour's luminance.
#[derive(Clone, Debug)]
pub enum Input {
    Constant(Vec3),
    /// With the one channel, from red to alpha, that is taken as grey.
    Pattern(Arc<Pattern>, Option<usize>),
}

impl Input {
    pub fn grey(value: f32) -> Self {
        Self::Constant(Vec3::splat(value))
    }

    /// `Cs` and `Os` are the attributes where the primitive has no such variable.
    pub fn variable(name: &str, scale: Vec3) -> Self {
        Pattern::Variable { name: name.into(), scale }.into()
    }
}

impl From<Pattern> for Input {
    fn from(pattern: Pattern) -> Self {
        Self::Pattern(Arc::new(pattern), None)
    }
}

#[derive(Debug)]
pub enum Pattern {
    Bitmap {
        bitmap: Bitmap,
        transform: Affine2,
        scale: Vec3,
    },
    Checkerboard {
        colors: [Input; 2],
        transform: Affine2,
    },
    Variable {
        name: Arc<str>,
        scale: Vec3,
    },
    /// The `Ci` and `Oi` of a surface shader.
    Shader(Arc<Instance>, Part),
}

/// What is taken of a surface shader's `Ci`.
#[derive(Clone, Debug)]
pub enum Part {
    /// As it is without lights.
    Unlit,
    /// Its `Oi`, where it is the object's own surface.
    Opacity,
    /// Its `Ci` without lights, over `Oi`.
    Glow,
    /// What this light, which makes `diffuse()` 1, adds to it; over `Oi`.
    Albedo(Arc<Instance>),
}

#[derive(Clone, Debug)]
pub struct Bitmap {
    pub file: PathBuf,
    /// Whether colours that are stored as integers are decoded.
    pub srgb: bool,
    pub wrap: Wrap,
    pub bilinear: bool,
}

/// What makes a primitive an area light.
#[derive(Clone, Debug)]
pub struct Emission {
    pub radiance: Input,
    pub two_sided: bool,
    /// The surface of an `AreaLightSource`, over whose area a constant radiance is still to be spread.
    pub surface: Option<Arc<Emitter>>,
}

impl Emission {
    /// Once the world has ended.
    pub fn spread(&self) -> Input {
        match (&self.radiance, self.surface.as_ref().map(|surface| surface.area() as f32)) {
            (Input::Constant(total), Some(area)) => {
                Input::Constant(if area > 0.0 { total / area } else { Vec3::ZERO })
            }
            (radiance, _) => radiance.clone(),
        }
    }
}

/// A light that has no primitives.
#[derive(Clone, Debug)]
pub enum Light {
    Point {
        position: Vec3,
        intensity: Vec3,
        spot: Option<Spot>,
    },
    /// `direction` is that of travel, and `radius` the source's in radians.
    Distant {
        direction: Vec3,
        irradiance: Vec3,
        radius: f32,
    },
    Environment {
        radiance: Vec3,
        picture: Option<Bitmap>,
        to_camera: Mat3,
        visible_to_camera: bool,
    },
    /// A light shader, and the surface shader that gives its `Cl` as `Ci` and its `L` as `Oi`.
    Shader {
        light: Arc<Instance>,
        meter: Arc<Instance>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub axis: Vec3,
    /// The angles from the axis, in radians, at which the light starts to fade and ends.
    pub angles: [f32; 2],
    /// With this the light fades as the standard `spotlight` does, and otherwise linearly in angle.
    pub beam_distribution: Option<f32>,
}

/// How paths are traced, the depth limit aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integrator {
    pub guiding: bool,
    pub hide_emitters: bool,
    /// Paths a pixel. Until the world ends, the least that there may be.
    pub samples: u32,
    /// Whether the user gave that number, and not the scene.
    pub has_given_samples: bool,
}

impl Default for Integrator {
    fn default() -> Self {
        // A scene without the request chose its `PixelSamples` for anti-aliasing alone.
        Self { guiding: true, hide_emitters: false, samples: 64, has_given_samples: false }
    }
}

/// What a conductor reflects of light that falls straight on it.
#[inline]
pub fn facing_reflectance(eta: Vec3, k: Vec3) -> Vec3 {
    ((eta - 1.0) * (eta - 1.0) + k * k) / ((eta + 1.0) * (eta + 1.0) + k * k)
}

/// The weights of red, green and blue in luminance, as Rec. 709 has them.
pub const LUMINANCE: Vec3 = Vec3::new(0.212_671, 0.715_16, 0.072_169);
