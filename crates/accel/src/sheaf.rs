//! The leaf test for a beam that is narrow beside the triangles. The beam's middle ray culls
//! triangles for all, and each that is left meets the rays with one ray in each lane.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use glam::{Vec3, Vec3A};

use crate::BEAM;
use crate::bvh::members;
use crate::ray::Extent;
use crate::watertight::{Shear, Weighed};

/// The rays that are weighed at a time.
const RUN: usize = 16;

/// The shears of those rays of a beam that have the same longest axis as its first.
#[repr(align(64))]
pub(crate) struct Sheaf {
    origins: [[f32; BEAM]; 3],
    slopes: [[f32; BEAM]; 3],
    pub rays: u64,
    pub middle: Shear,
    /// A point's image for any ray is within `stray[0] + stray[1] * depth` of that for the middle one.
    pub stray: [f32; 2],
}

/// `t`, `u` and `v` for each ray.
#[repr(align(64))]
pub(crate) struct Crossings(pub [[f32; BEAM]; 3]);

impl Sheaf {
    /// The `live` rays must be finite, or a NaN would wipe out the others' ranges.
    #[inline(always)]
    pub fn new(shears: &[Shear; BEAM], live: u64) -> Self {
        let (rows, middle) = ([[0.0; BEAM]; 3], shears[live.trailing_zeros() as usize % BEAM]);
        let mut sheaf = Self { origins: rows, slopes: rows, rays: 0, middle, stray: [0.0; 2] };
        let (mut origins, mut slopes) = (Extent::EMPTY, Extent::EMPTY);
        for index in members(live) {
            let shear = &shears[index];
            if shear.axes[2] as u8 == middle.axes[2] as u8 {
                for axis in 0..3 {
                    (sheaf.origins[axis][index], sheaf.slopes[axis][index]) =
                        (shear.origin[axis], shear.slopes[axis]);
                }
                origins = origins.union(Extent::point(shear.origin.into()));
                slopes = slopes.union(Extent::point(shear.slopes.into()));
                sheaf.rays |= 1 << index;
            }
        }
        let radius = |range: Extent| Vec3A::max(range.max - range.centre(), range.centre() - range.min);
        (sheaf.middle.origin, sheaf.middle.slopes) = (origins.centre().into(), slopes.centre().into());
        sheaf.stray = [2.0 * radius(origins).max_element(), radius(slopes).truncate().max_element()];
        sheaf
    }

    /// Weighs a triangle whose coordinates are in the order of the shears' axes. Gives those of `rays`
    /// that clearly cross it within their spans, and those that only the full test can tell about.
    #[inline(always)]
    pub fn weigh<S: Simd>(
        &self,
        simd: S,
        [a, b, c]: [Vec3; 3],
        rays: u64,
        [near, far]: [&[f32; BEAM]; 2],
        Crossings([t, u, v]): &mut Crossings,
    ) -> (u64, u64) {
        let (mut inside, mut unclear) = (0, 0);
        for start in [0, RUN, 2 * RUN, 3 * RUN] {
            if (rays >> start) as u16 == 0 {
                continue;
            }
            let mut sides = [0; RUN];
            // The scalar test's own arithmetic, so that the bits are the same. The compiler vectorises it.
            for (lane, side) in sides.iter_mut().enumerate() {
                let ray = (start + lane) % BEAM;
                let origin = [self.origins[0][ray], self.origins[1][ray], self.origins[2][ray]];
                let slopes = [self.slopes[0][ray], self.slopes[1][ray], self.slopes[2][ray]];
                let shear = Shear { origin, slopes, ..self.middle };
                let weighed = Weighed::new(shear.apply(a), shear.apply(b), shear.apply(c));
                (t[ray], u[ray], v[ray]) = weighed.crossing();
                *side = i32::from(weighed.is_clearly_inside()) - i32::from(weighed.is_clearly_outside());
            }
            let sides = i32x16::load_array(simd, sides);
            let t = f32x16::from_slice(simd, &t[start..][..RUN]);
            let is_within = t.simd_gt(f32x16::from_slice(simd, &near[start..][..RUN]))
                & t.simd_le(f32x16::from_slice(simd, &far[start..][..RUN]));
            inside |= (sides.simd_gt(0) & is_within).to_bitmask() << start;
            unclear |= sides.simd_eq(0).to_bitmask() << start;
        }
        (inside & rays, unclear & rays)
    }
}
