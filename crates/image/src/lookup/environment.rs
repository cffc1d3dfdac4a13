//! `environment()`: look-ups by direction, in a latitude-longitude or a cube map.
//!
//! The footprint is measured, and the probes are spread, in the plane that touches the unit sphere at
//! its centre. Each probe then finds its own place in the map, so filters run across seams and poles.

use std::f32::consts::{PI, TAU};

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use tomales_math::transcendental::atan2;

use super::ellipse::{Ellipses, Probe};
use super::texels::Texels;
use super::{Footprints, LANES, Lookup, first_lanes, load_all};
use crate::{Error, MapKind, Texture, Wrap};

impl Texture {
    /// As [`Texture::texture`]. Any map but a cube is read by latitude and longitude.
    pub fn environment(
        &self,
        footprints: &Footprints<3>,
        lookup: &Lookup,
        out: &mut [&mut [f32]],
    ) -> Result<(), Error> {
        self.require_flat(lookup, out)?;
        dispatch!(Level::new(), simd => look_up(simd, self, footprints, lookup, out))
    }
}

#[simd]
fn look_up<S: Simd>(
    simd: S,
    texture: &Texture,
    footprints: &Footprints<3>,
    lookup: &Lookup,
    out: &mut [&mut [f32]],
) -> Result<(), Error> {
    let (count, info) = (out.first().map_or(0, |plane| plane.len()), texture.info());
    let zoom = if let MapKind::Cube { fov } = info.kind {
        Some((0.5 * fov.to_radians()).tan().recip())
    } else {
        None
    };
    let texels_per_radian = info.resolution[1] as f32 * zoom.map_or(1.0 / PI, |zoom| zoom / 4.0);
    let mut texels = Texels::new(texture, lookup.channel);
    for start in (0..count).step_by(LANES) {
        let center = load_all(simd, footprints.center, start);
        let length = dot(center, center).sqrt();
        let wanted = first_lanes(simd, count - start) & length.is_normal();
        let probe = SphereProbe::new(center, length, texels_per_radian, zoom);
        let (a, b) = (load_all(simd, footprints.edges[0], start), load_all(simd, footprints.edges[1], start));
        let scale = length.recip() * texels_per_radian;
        let (across, down) = (scale * lookup.width[0], scale * lookup.width[1]);
        let edges = [
            [dot(a, probe.east) * across, dot(a, probe.north) * down],
            [dot(b, probe.east) * across, dot(b, probe.north) * down],
        ];
        // A blur of 1 is half a turn.
        let (blur, half_turn) = (load_all(simd, lookup.blur, start), PI * texels_per_radian);
        let ellipses = Ellipses::new(edges, [blur[0] * half_turn, blur[1] * half_turn], lookup, wanted);
        ellipses.average(&mut texels, &probe).store(texture, lookup, start, out);
    }
    texels.finish()
}

type Vectors<S> = [f32x16<S>; 3];

#[inline(always)]
fn dot<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> f32x16<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

struct SphereProbe<S: Simd> {
    /// Its length is a radian's in texels.
    forward: Vectors<S>,
    east: Vectors<S>,
    north: Vectors<S>,
    /// For a cube, the cotangent of half a face's field of view.
    zoom: Option<f32>,
}

#[derive(Clone, Copy)]
struct Spot<S: Simd> {
    /// The column and row of a cube's face.
    face: [f32x16<S>; 2],
    /// From 0 to 1 across the face or the map.
    place: [f32x16<S>; 2],
}

impl<S: Simd> SphereProbe<S> {
    #[inline(always)]
    fn new(center: Vectors<S>, length: f32x16<S>, texels_per_radian: f32, zoom: Option<f32>) -> Self {
        let [x, y, z] = [center[0] / length, center[1] / length, center[2] / length];
        let (radius, zero) = ((x * x + y * y).sqrt(), f32x16::splat(x.token(), 0.0));
        let is_pole = radius.simd_lt(1e-10);
        let east = [is_pole.select(zero, -y / radius), is_pole.select(zero + 1.0, x / radius), zero];
        let forward = [x * texels_per_radian, y * texels_per_radian, z * texels_per_radian];
        Self { forward, east, north: [-z * east[1], z * east[0], radius], zoom }
    }
}

impl<S: Simd> Probe<S> for SphereProbe<S> {
    type Spot = Spot<S>;

    #[inline(always)]
    fn aim(&self, offset: [f32x16<S>; 2]) -> Spot<S> {
        let mut direction = self.forward;
        for (axis, component) in direction.iter_mut().enumerate() {
            *component += offset[0] * self.east[axis] + offset[1] * self.north[axis];
        }
        let ([x, y, z], zero) = (direction, f32x16::splat(offset[0].token(), 0.0));
        let Some(zoom) = self.zoom else {
            let (turns, from_pole) = (atan2(y, x) * TAU.recip(), atan2((x * x + y * y).sqrt(), z));
            return Spot { face: [zero; 2], place: [turns - turns.floor(), from_pole * PI.recip()] };
        };
        // The orientations are those of the specification's `MakeCubeFaceEnvironment`.
        let is_x = x.abs().simd_ge(y.abs().max(z.abs()));
        let is_y = !is_x & y.abs().simd_ge(z.abs());
        let forward = is_x.select(x, is_y.select(y, z));
        let sign = (zero + 1.0).copysign(forward);
        let (right, up) = (is_x.select(-z * sign, is_y.select(x, x * sign)), is_y.select(-z * sign, y));
        let scale = forward.abs().recip() * (0.5 * zoom);
        Spot {
            face: [is_x.select(zero, is_y.select(zero + 1.0, zero + 2.0)), (-sign).max(0.0)],
            place: [right * scale + 0.5, -up * scale + 0.5],
        }
    }

    #[inline(always)]
    fn position(&self, Spot { face, place }: Spot<S>, size: [f32x16<S>; 2]) -> [f32x16<S>; 2] {
        if self.zoom.is_none() {
            return [place[0] * size[0], place[1] * size[1]];
        }
        let (width, height) = (size[0] / 3.0, size[1] * 0.5);
        [
            face[0] * width + (place[0] * width).max(0.5).min(width - 0.5),
            face[1] * height + (place[1] * height).max(0.5).min(height - 0.5),
        ]
    }

    #[inline(always)]
    fn wrap(&self) -> [Wrap; 2] {
        MapKind::LatLong.wrap()
    }
}
