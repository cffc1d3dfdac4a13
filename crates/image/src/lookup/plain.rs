//! `texture()`: look-ups by s and t.

use fearless_simd::{Level, dispatch, f32x4, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::ellipse::{Ellipses, Probe};
use super::texels::{Texels, store};
use super::{Footprints, LANES, Lookup, load_all};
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
    let texel_size = [width.recip(), height.recip()];
    let mut texels = Texels::new(texture, lookup.channel);
    for start in (0..count).step_by(LANES) {
        let [s, t] = load_all(simd, footprints.center, start);
        let (s, t) = (reduce(s, wrap[0]).to_array(), reduce(t, wrap[1]).to_array());
        let (a, b) = (load_all(simd, footprints.edges[0], start), load_all(simd, footprints.edges[1], start));
        let (across, down) = (width * lookup.width[0], height * lookup.width[1]);
        let blur = load_all(simd, lookup.blur, start);
        let edges = [[a[0] * across, a[1] * down], [b[0] * across, b[1] * down]];
        let ellipses =
            Ellipses::new(simd, edges, [blur[0] * width, blur[1] * height], lookup, texture.levels.len());

        let mut colors = [[0.0; 4]; LANES];
        for lane in (0..LANES.min(count - start)).filter(|&lane| !(s[lane] + t[lane]).is_nan()) {
            let mut probe = PlainProbe { texels: &mut texels, center: [s[lane], t[lane]], texel_size, wrap };
            colors[lane] = ellipses.average(simd, lane, &mut probe);
        }
        store(texture, lookup, &colors, start, out);
    }
    texels.finish()
}

struct PlainProbe<'a, 't> {
    texels: &'a mut Texels<'t>,
    center: [f32; 2],
    texel_size: [f32; 2],
    wrap: [Wrap; 2],
}

impl Probe for PlainProbe<'_, '_> {
    #[inline(always)]
    fn aim(&mut self, offset: [f32; 2]) -> [f32; 2] {
        [self.center[0] + offset[0] * self.texel_size[0], self.center[1] + offset[1] * self.texel_size[1]]
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, level: usize, [s, t]: [f32; 2]) -> f32x4<S> {
        let [width, height] = self.texels.texture.levels[level].size;
        self.texels.bilinear(simd, level, [s * width as f32, t * height as f32], self.wrap)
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
