//! The middle line of a ribbon and the rungs across it, in camera space.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};
use tomales_math::{Bounds, bezier};

use crate::Domain;

/// One segment of a curve in camera space.
pub struct Spine {
    pub control: [Vec3A; 4],
    pub widths: [f32; 2],
    /// The directions at the two ends, shared with joined segments so that the ribbon has no gap.
    pub joints: [Vec3A; 2],
    pub normals: Option<[Vec3A; 2]>,
    pub perspective: bool,
}

/// Eight lines across a ribbon, as planes of components.
#[derive(Default)]
pub struct Rungs {
    pub middle: [[f32; 8]; 3],
    /// From one rim to the other.
    pub across: [[f32; 8]; 3],
    pub tangent: [[f32; 8]; 3],
    pub normal: [[f32; 8]; 3],
}

impl Rungs {
    pub fn point(&self, rung: usize, u: f32) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| self.middle[axis][rung] + self.across[axis][rung] * (u - 0.5)))
    }
}

/// The unit directions at the ends of a Bézier curve, also where control points repeat.
pub fn end_directions([a, b, c, d]: [Vec3A; 4]) -> [Vec3A; 2] {
    let first_of =
        |chords: [Vec3A; 3]| chords.into_iter().find_map(Vec3A::try_normalize).unwrap_or(Vec3A::ZERO);
    [first_of([b - a, c - a, d - a]), first_of([d - c, d - b, d - a])]
}

impl Spine {
    pub fn rungs(&self, vs: [f32; 8]) -> Rungs {
        dispatch!(Level::new(), simd => rungs(simd, self, vs))
    }

    pub fn bounds(&self, domain: &Domain) -> Bounds {
        let [start, end] = domain.v.map(|v| v as f32);
        let bounds = Bounds::of(bezier::portion(self.control, start, end).map(Vec3::from));
        let rounding = 8.0 * f32::EPSILON * self.control[0].abs().max(self.control[3].abs()).max_element();
        bounds.padded(0.501 * self.widths[0].abs().max(self.widths[1].abs()) + rounding)
    }
}

type Vectors<S> = [f32x8<S>; 3];

#[inline(always)]
fn splat<S: Simd>(simd: S, vector: Vec3A) -> Vectors<S> {
    [f32x8::splat(simd, vector.x), f32x8::splat(simd, vector.y), f32x8::splat(simd, vector.z)]
}

/// Exact at both ends, so that joined segments meet.
#[inline(always)]
fn lerp<S: Simd>(from: Vectors<S>, to: Vectors<S>, share: f32x8<S>) -> Vectors<S> {
    let rest = 1.0 - share;
    [from[0] * rest + to[0] * share, from[1] * rest + to[1] * share, from[2] * rest + to[2] * share]
}

#[inline(always)]
fn cross<S: Simd>([ax, ay, az]: Vectors<S>, [bx, by, bz]: Vectors<S>) -> Vectors<S> {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

#[inline(always)]
fn normalize_or<S: Simd>([x, y, z]: Vectors<S>, fallback: Vec3A) -> Vectors<S> {
    let scale = 1.0 / (x * x + y * y + z * z).sqrt();
    let (sound, fallback) = (scale.is_finite(), splat(x.simd, fallback));
    [
        sound.select(x * scale, fallback[0]),
        sound.select(y * scale, fallback[1]),
        sound.select(z * scale, fallback[2]),
    ]
}

#[simd]
fn rungs<S: Simd>(simd: S, spine: &Spine, vs: [f32; 8]) -> Rungs {
    let (v, [a, b, c, d]) = (f32x8::load_array(simd, vs), spine.control);
    let (a, b, c, d) = (splat(simd, a), splat(simd, b), splat(simd, c), splat(simd, d));
    let (a, b, c) = (lerp(a, b, v), lerp(b, c, v), lerp(c, d, v));
    let (before, after) = (lerp(a, b, v), lerp(b, c, v));
    let middle = lerp(before, after, v);
    let mut rungs = Rungs::default();
    let mut direction = middle;
    // Without this, the squared length of `side` would go with the fourth power of the scene's size.
    let shrink = spine.control[0].abs().max(spine.control[3].abs()).max_element().max(1e-18).recip();
    for axis in 0..3 {
        let tangent = (after[axis] - before[axis]) * 3.0;
        let [start, end] =
            [f32x8::splat(simd, spine.joints[0][axis]), f32x8::splat(simd, spine.joints[1][axis])];
        direction[axis] = v.simd_eq(0.0).select(start, v.simd_eq(1.0).select(end, tangent * shrink));
        rungs.tangent[axis] = tangent.to_array();
    }
    let side = if let Some([start, end]) = spine.normals {
        cross(direction, lerp(splat(simd, start), splat(simd, end), v))
    } else {
        // Like a point's disc, a ribbon that faces the eye has its width parallel to the image.
        let [x, y, _] = cross(if spine.perspective { middle } else { splat(simd, Vec3A::Z) }, direction);
        [x, y, f32x8::splat(simd, 0.0)]
    };
    let side = normalize_or(side, Vec3A::X);
    let normal = normalize_or(cross(side, direction), Vec3A::NEG_Z);
    let width = (1.0 - v) * spine.widths[0] + v * spine.widths[1];
    for axis in 0..3 {
        rungs.middle[axis] = middle[axis].to_array();
        rungs.across[axis] = (side[axis] * width).to_array();
        rungs.normal[axis] = normal[axis].to_array();
    }
    rungs
}
