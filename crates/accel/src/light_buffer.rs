//! A light buffer, after Haines and Greenberg, "The Light Buffer: A Shadow-Testing Accelerator" (1986).
//!
//! A cube around a point light is cut into windows. Each lists what can be seen through it, from the
//! light outward, so a shadow ray needs one look-up in place of a walk down the hierarchy.

use std::ops::ControlFlow;

use fearless_simd::Simd;
use glam::{Vec2, Vec3A};

use crate::ray::{Extent, SLACK};
use crate::triangles::offer_leaf;
use crate::watertight::Shear;
use crate::{Counts, Crossing, Ray, Triangles, Verdict};

/// The windows along the side of a face.
const SIDE: usize = 128;

pub struct LightBuffer<'a> {
    triangles: &'a Triangles,
    light: Vec3A,
    /// How far a ray may miss the light. Every box is padded by twice this.
    tolerance: f32,
    /// Where each window's entries start, and where the last one's end.
    starts: Vec<u32>,
    /// The least distance of a leaf from the light along the face's axis, and the leaf.
    entries: Vec<(f32, u32)>,
}

/// The window through which a slope passes, along each side of a face.
#[inline(always)]
fn window(slope: Vec2) -> [usize; 2] {
    let place = ((slope + 1.0) * (0.5 * SIDE as f32)).as_uvec2();
    [(place.x as usize).min(SIDE - 1), (place.y as usize).min(SIDE - 1)]
}

/// A vector's two coordinates across an axis.
#[inline(always)]
fn across(vector: Vec3A, axis: usize) -> Vec2 {
    Vec2::new(vector[(axis + 1) % 3], vector[(axis + 2) % 3])
}

impl<'a> LightBuffer<'a> {
    pub fn new(triangles: &'a Triangles, light: Vec3A) -> Self {
        let tolerance = light.abs().max(triangles.bounds().magnitudes().into()).max_element() * 8.0 * SLACK;
        let mut listed: Vec<(u32, f32, u32)> = Vec::new();
        let mut latest = vec![usize::MAX; 6 * SIDE * SIDE];
        for (leaf, quads) in triangles.leaves().iter().enumerate() {
            for (Extent { min, max }, face) in
                quads.extents().flat_map(|extent| (0..6).map(move |face| (extent, face)))
            {
                let (min, max, axis) =
                    (min - light - 2.0 * tolerance, max - light + 2.0 * tolerance, face / 2);
                let (near, far) =
                    if face % 2 == 0 { (min[axis], max[axis]) } else { (-max[axis], -min[axis]) };
                let (near, low, high) = (near.max(f32::MIN_POSITIVE), across(min, axis), across(max, axis));
                let (low, high) = ((low / near).min(low / far), (high / near).max(high / far));
                if far <= 0.0 || low.max_element() > 1.0 || high.min_element() < -1.0 {
                    continue;
                }
                let ([left, top], [right, bottom]) = (window(low), window(high));
                for index in
                    (top..=bottom).flat_map(|y| (left..=right).map(move |x| (face * SIDE + y) * SIDE + x))
                {
                    match listed.get_mut(latest[index]) {
                        Some(entry) if entry.2 == leaf as u32 => entry.1 = entry.1.min(near),
                        _ => {
                            latest[index] = listed.len();
                            listed.push((index as u32, near, leaf as u32));
                        }
                    }
                }
            }
        }
        listed.sort_unstable_by_key(|&(index, near, leaf)| (index, near.to_bits(), leaf));
        let start = |index| listed.partition_point(|entry| entry.0 < index) as u32;
        let starts = (0..=latest.len() as u32).map(start).collect();
        let entries = listed.iter().map(|&(_, near, leaf)| (near, leaf)).collect();
        Self { triangles, light, tolerance, starts, entries }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.starts[..]) + size_of_val(&self.entries[..])
    }

    /// [`Triangles::occluded`], for any ray. The buffer serves those that reach the light at `t = 1`
    /// and keep within `0..=1`.
    #[inline(always)]
    pub fn occluded<S: Simd>(
        &self,
        simd: S,
        ray: &mut Ray,
        counts: &mut Counts,
        mut judge: impl FnMut(Crossing) -> Verdict,
    ) -> ControlFlow<()> {
        let (outward, leaves) = (ray.origin - self.light, self.triangles.leaves());
        let miss = (outward + ray.direction).abs() + ray.origin.abs().max_element() * SLACK;
        let is_served = miss.cmplt(Vec3A::splat(self.tolerance)).all() && ray.near >= 0.0 && ray.far <= 1.0;
        if !is_served || leaves.is_empty() {
            return self.triangles.occluded(simd, ray, counts, judge);
        }
        let axis = outward.abs().max_position();
        let (distance, face) = (outward[axis].abs(), 2 * axis + usize::from(outward[axis] < 0.0));
        let [x, y] = window(across(outward, axis) / distance);
        let index = (face * SIDE + y) * SIDE + x;
        let (shear, mut accepted) = (Shear::new(ray), u32::MAX);
        counts.nodes += 1;
        for &(near, leaf) in &self.entries[self.starts[index] as usize..self.starts[index + 1] as usize] {
            if near > distance {
                break;
            }
            counts.primitives += leaves[leaf as usize].len();
            offer_leaf::<S, true>(simd, &leaves[leaf as usize], ray, &shear, &mut accepted, &mut judge)?;
        }
        ControlFlow::Continue(())
    }
}
