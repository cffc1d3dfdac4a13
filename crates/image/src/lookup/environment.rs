//! `environment()`: look-ups by direction, in a latitude-longitude or a cube map.
//!
//! The footprint is measured, and the probes are spread, in the plane that touches the unit sphere at
//! its centre. Each probe then finds its own place in the map, so filters run across seams and poles.

use std::f32::consts::{PI, TAU};

use fearless_simd::{Level, dispatch, f32x4, f32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;

use super::ellipse::{Ellipses, Probe};
use super::texels::{Texels, store};
use super::{Footprints, LANES, Lookup, load_all};
use crate::{Error, MapKind, Texture};

impl Texture {
    /// As [`Texture::texture`]. Any map but a cube is read by latitude and longitude.
    pub fn environment(
        &self,
        footprints: &Footprints<3>,
        lookup: &Lookup,
        out: &mut [&mut [f32]],
    ) -> Result<(), Error> {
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
        let sides = [load_all(simd, footprints.edges[0], start), load_all(simd, footprints.edges[1], start)];
        let mut frames = [None; LANES];
        let mut edges = [[f32x16::splat(simd, 0.0); 2]; 2];
        for (lane, frame) in frames.iter_mut().enumerate().take(count - start) {
            let vector = |[x, y, z]: &[f32x16<S>; 3]| Vec3::new(x[lane], y[lane], z[lane]);
            let Some(forward) = vector(&center).try_normalize() else { continue };
            let east = Vec3::Z.cross(forward).normalize_or(Vec3::Y);
            let tangents = [east, forward.cross(east)];
            let scale = texels_per_radian / vector(&center).length();
            for (edge, side) in edges.iter_mut().zip(&sides) {
                for axis in 0..2 {
                    edge[axis][lane] = vector(side).dot(tangents[axis]) * scale * lookup.width[axis];
                }
            }
            *frame = Some((forward, tangents.map(|tangent| tangent / texels_per_radian)));
        }
        // A blur of 1 is half a turn.
        let (blur, half_turn) = (load_all(simd, lookup.blur, start), PI * texels_per_radian);
        let ellipses = Ellipses::new(
            simd,
            edges,
            [blur[0] * half_turn, blur[1] * half_turn],
            lookup,
            texture.levels.len(),
        );

        let mut colors = [[0.0; 4]; LANES];
        for (lane, frame) in frames.into_iter().enumerate() {
            if let Some((forward, tangents)) = frame {
                let mut probe = SphereProbe { texels: &mut texels, forward, tangents, zoom, face: [0; 2] };
                colors[lane] = ellipses.average(simd, lane, &mut probe);
            }
        }
        store(texture, lookup, &colors, start, out);
    }
    texels.finish()
}

struct SphereProbe<'a, 't> {
    texels: &'a mut Texels<'t>,
    forward: Vec3,
    /// East and north, a texel long.
    tangents: [Vec3; 2],
    /// For a cube, the cotangent of half a face's field of view.
    zoom: Option<f32>,
    /// The column and row of the face last aimed at.
    face: [u32; 2],
}

impl Probe for SphereProbe<'_, '_> {
    fn aim(&mut self, offset: [f32; 2]) -> [f32; 2] {
        let direction = self.forward + offset[0] * self.tangents[0] + offset[1] * self.tangents[1];
        let Vec3 { x, y, z } = direction;
        let Some(zoom) = self.zoom else {
            let turns = y.atan2(x) / TAU;
            return [if turns < 0.0 { turns + 1.0 } else { turns }, (x * x + y * y).sqrt().atan2(z) / PI];
        };
        let axis = direction.abs().max_position();
        let sign = direction[axis].signum();
        // The orientations are those of the specification's `MakeCubeFaceEnvironment`.
        let (right, up) = [(-z * sign, y), (x, -z * sign), (x * sign, y)][axis];
        self.face = [axis as u32, u32::from(sign < 0.0)];
        let scale = 0.5 * zoom / direction[axis].abs();
        [0.5 + right * scale, 0.5 - up * scale]
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, level: usize, mut spot: [f32; 2]) -> f32x4<S> {
        let texture = self.texels.texture;
        let faces = texture.info().kind.faces();
        for axis in 0..2 {
            let side = texture.levels[level].size[axis] as f32 / faces[axis] as f32;
            spot[axis] *= side;
            if self.zoom.is_some() {
                spot[axis] = spot[axis].max(0.5).min(side - 0.5) + self.face[axis] as f32 * side;
            }
        }
        self.texels.bilinear(simd, level, spot, MapKind::LatLong.wrap())
    }
}
