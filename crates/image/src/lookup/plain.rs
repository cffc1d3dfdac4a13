//! `texture()`: look-ups by s and t.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::ellipse::{Ellipses, Probe};
use super::texels::Texels;
use super::{Footprints, LANES, Lookup, first_lanes, load_all};
use crate::{Error, Texture, Wrap};

/// Coordinates are held within this, so that texel numbers fit in an integer.
const FAR: f32 = 1000.0;

impl Texture {
    /// Fills up to four planes of equal length with the channels from `lookup.channel` on.
    pub fn texture(
        &self,
        footprints: &Footprints<2>,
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
    footprints: &Footprints<2>,
    lookup: &Lookup,
    out: &mut [&mut [f32]],
) -> Result<(), Error> {
    let (count, wrap) = (out.first().map_or(0, |plane| plane.len()), texture.info().kind.wrap());
    let [width, height] = texture.info().resolution.map(|side| side as f32);
    let mut texels = Texels::new(texture, lookup.channel);
    for start in (0..count).step_by(LANES) {
        let [s, t] = load_all(simd, footprints.center, start);
        let center = [reduce(s, wrap[0]), reduce(t, wrap[1])];
        let wanted = first_lanes(simd, count - start) & !(center[0] + center[1]).is_nan();
        let (a, b) = (load_all(simd, footprints.edges[0], start), load_all(simd, footprints.edges[1], start));
        let (across, down) = (width * lookup.width[0], height * lookup.width[1]);
        let edges = [[a[0] * across, a[1] * down], [b[0] * across, b[1] * down]];
        let blur = load_all(simd, lookup.blur, start);
        let ellipses = Ellipses::new(edges, [blur[0] * width, blur[1] * height], lookup, wanted);
        let probe = PlainProbe { center, texel_size: [width.recip(), height.recip()], wrap };
        ellipses.average(&mut texels, &probe).store(texture, lookup, start, out);
    }
    texels.finish()
}

struct PlainProbe<S: Simd> {
    center: [f32x16<S>; 2],
    texel_size: [f32; 2],
    wrap: [Wrap; 2],
}

impl<S: Simd> Probe<S> for PlainProbe<S> {
    type Spot = [f32x16<S>; 2];

    #[inline(always)]
    fn aim(&self, offset: [f32x16<S>; 2]) -> Self::Spot {
        [self.center[0] + offset[0] * self.texel_size[0], self.center[1] + offset[1] * self.texel_size[1]]
    }

    #[inline(always)]
    fn position(&self, [s, t]: Self::Spot, size: [f32x16<S>; 2]) -> [f32x16<S>; 2] {
        [s * size[0], t * size[1]]
    }

    #[inline(always)]
    fn wrap(&self) -> [Wrap; 2] {
        self.wrap
    }
}

/// An equivalent coordinate near the unit interval.
#[inline(always)]
fn reduce<S: Simd>(coordinate: f32x16<S>, wrap: Wrap) -> f32x16<S> {
    match wrap {
        Wrap::Periodic => coordinate - coordinate.floor(),
        Wrap::Mirror => coordinate - (coordinate * 0.5).floor() * 2.0,
        Wrap::Black | Wrap::Clamp => coordinate
            .abs()
            .simd_gt(FAR)
            .select(f32x16::splat(coordinate.token(), FAR).copysign(coordinate), coordinate),
    }
}
