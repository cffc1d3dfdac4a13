//! Lengths on screen, in shading steps, measured without dividing by depth.
//!
//! The divisor is instead `w = max(z, floor) + 4 * (distance outside the frustum)`, which is the
//! depth for what can be seen and stays positive everywhere else, behind the eye too. So a surface
//! through the eye plane is diced finely where it shows and ever more coarsely where it does not.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3};

/// How fast rates fall outside the frustum.
const FALL_OFF: f32 = 4.0;
/// A chord as long as its `w` takes at least this many steps, so that one seen end on is still cut
/// until its ends speak for its middle.
const LEAST_STEPS: f32 = 16.0;
/// A blur factor of 1 keeps this many shading steps across a blur.
const STEPS_ACROSS_BLUR: f32 = 16.0;

/// The whole frame's view, whatever the crop.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    pub perspective: bool,
    /// The least and greatest `(x / z, y / z)` in view; `(x, y)` without perspective.
    pub slopes: [Vec2; 2],
    /// Pixels to a unit of slope.
    pub pixels: Vec2,
    pub near: f32,
    pub lens_radius: f32,
    pub focal_distance: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Ruler {
    frustum: Frustum,
    /// Shading steps to a unit of slope.
    steps: Vec2,
    floor: f32,
    /// Steps for a chord as long as its `w`, whichever way it points.
    plain_steps: f32,
    /// Points this close to the frustum count as inside it.
    margin: f32,
    /// Whether only the shape matters, and not the spacing of shading points.
    pub(super) by_flatness: bool,
    pub motion_factor: f32,
    pub focus_factor: f32,
}

type Points<S> = [f32x8<S>; 3];

/// What the ruler reads at eight points.
struct Gauge<S: Simd> {
    inverse_w: f32x8<S>,
    slope: [f32x8<S>; 2],
}

impl Ruler {
    /// `shading_rate` is the area of a micropolygon in pixels.
    pub fn new(frustum: Frustum, shading_rate: f32) -> Self {
        Self {
            frustum,
            steps: frustum.pixels.abs() / shading_rate.sqrt(),
            floor: frustum.near.max(1e-12),
            plain_steps: if frustum.perspective { LEAST_STEPS } else { 0.0 },
            margin: 0.0,
            by_flatness: false,
            motion_factor: 0.0,
            focus_factor: 0.0,
        }
    }

    /// A ruler whose steps are `step` long everywhere.
    pub fn uniform(step: f32) -> Self {
        let slopes = [Vec2::splat(-1e30), Vec2::splat(1e30)];
        let pixels = Vec2::splat(step.recip());
        Self::new(
            Frustum { perspective: false, slopes, pixels, near: 0.0, lens_radius: 0.0, focal_distance: 1.0 },
            1.0,
        )
    }

    /// For rays, which come from all sides and shade where they hit. A smooth surface is cut only
    /// until its chords are within about an eighth of a step of it.
    pub fn for_rays(self) -> Self {
        Self { plain_steps: self.plain_steps.max(self.steps.max_element()), by_flatness: true, ..self }
    }

    /// Measures nothing as nearer than about `floor`. It is rounded so that neighbouring objects agree on it.
    pub(super) fn with_floor(self, floor: f32) -> Self {
        Self { floor: self.floor.max(f32::from_bits(floor.to_bits() & 0x7f80_0000)), ..self }
    }

    /// For a surface that may yet move by `reach`. Displacement turns parts of a surface that is
    /// seen edge on toward the eye, so it keeps a quarter of its plain length.
    pub(super) fn for_displacement(self, reach: f32) -> Self {
        let plain_steps = self.plain_steps.max(0.25 * self.steps.max_element());
        Self { plain_steps, margin: reach, ..self }
    }

    pub(super) fn perspective(&self) -> bool {
        self.frustum.perspective
    }

    pub(super) fn near(&self) -> f32 {
        self.frustum.near
    }

    /// The slope of the line of sight that is nearest to `point`, if there is just one.
    pub(super) fn sight_at(&self, point: Vec3) -> Vec2 {
        let Frustum { perspective, slopes: [low, high], lens_radius, .. } = self.frustum;
        let slope = point.truncate() / point.z.max(self.floor);
        if perspective && lens_radius == 0.0 && slope.is_finite() {
            slope.clamp(low, high)
        } else {
            Vec2::ZERO
        }
    }

    /// How many shading steps wide the lens spreads a point at a depth beyond the near plane.
    pub(super) fn blur_at(&self, z: f32) -> f32 {
        let Frustum { perspective, lens_radius, focal_distance, .. } = self.frustum;
        let width = 2.0 * lens_radius * (1.0 - z / focal_distance).abs() * self.steps.max_element();
        if perspective { width / z } else { width }
    }

    /// The length in camera space of about one shading step at `point`.
    pub fn step_at(&self, point: Vec3) -> f32 {
        let w = if self.frustum.perspective { point.abs().max_element().max(self.floor) } else { 1.0 };
        w / self.steps.max_element()
    }

    /// The length of each chord between `points`: the greater of now and `later`, if they move.
    /// A chord's length depends on its two ends alone, to the bit, and not on their order.
    pub(super) fn measure(
        &self,
        points: &[Vec3],
        later: Option<&[Vec3]>,
        chords: &[[u16; 2]],
        lengths: &mut [f32],
    ) {
        dispatch!(Level::new(), simd => measure(simd, self, points, later, chords, lengths));
    }

    #[inline(always)]
    fn gauge<S: Simd>(&self, [x, y, z]: Points<S>, floor: f32x8<S>) -> Gauge<S> {
        let Frustum { perspective, slopes: [low, high], near, .. } = self.frustum;
        let ahead = if perspective { z.max(0.0) } else { f32x8::splat(z.simd, 1.0) };
        let beside =
            (x - ahead * high.x).max(ahead * low.x - x).max(y - ahead * high.y).max(ahead * low.y - y);
        if !perspective {
            let w = (beside - self.margin).max(0.0) * (FALL_OFF / (high - low).max_element()) + 1.0;
            return Gauge { inverse_w: 1.0 / w, slope: [f32x8::splat(z.simd, 0.0); 2] };
        }
        let outside = (beside.max(near - z) - self.margin).max(0.0);
        let depth = z.max(floor);
        let inverse_w = 1.0 / (outside * FALL_OFF + depth);
        Gauge {
            inverse_w,
            slope: [(x * inverse_w).max(low.x).min(high.x), (y * inverse_w).max(low.y).min(high.y)],
        }
    }

    /// The squared length of `chord` across the line of sight.
    #[inline(always)]
    fn across<S: Simd>(&self, at: &Gauge<S>, [dx, dy, dz]: Points<S>) -> f32x8<S> {
        let (dx, dy, dz) = (dx * at.inverse_w, dy * at.inverse_w, dz * at.inverse_w);
        let (x, y) = ((dx - dz * at.slope[0]) * self.steps.x, (dy - dz * at.slope[1]) * self.steps.y);
        (x * x + y * y).max((dx * dx + dy * dy + dz * dz) * (self.plain_steps * self.plain_steps))
    }

    /// The squared length of `chord` at one of its ends, which moves by `travel`.
    #[inline(always)]
    fn at_end<S: Simd>(&self, end: Points<S>, chord: Points<S>, travel: Option<Points<S>>) -> f32x8<S> {
        let mut floor = f32x8::splat(end[0].simd, self.floor);
        if let Some([x, y, z]) = travel {
            floor = floor.max((x * x + y * y + z * z).sqrt() * 0.25);
        }
        let gauge = self.gauge(end, floor);
        let length = self.across(&gauge, chord);
        if self.motion_factor == 0.0 && self.focus_factor == 0.0 {
            return length;
        }
        let Frustum { lens_radius, focal_distance, .. } = self.frustum;
        let defocus = (1.0 - end[2] / focal_distance) * gauge.inverse_w;
        let mut blur = defocus.abs() * (2.0 * lens_radius * self.steps.x * self.focus_factor);
        if let Some(travel) = travel {
            blur = blur.max(self.across(&gauge, travel).sqrt() * self.motion_factor);
        }
        let coarsening = (blur / STEPS_ACROSS_BLUR).max_precise(1.0);
        length / (coarsening * coarsening)
    }

    #[inline(always)]
    fn chord<S: Simd>(&self, [from, to]: [Points<S>; 2], travel: Option<[Points<S>; 2]>) -> f32x8<S> {
        let chord = difference(to, from);
        let at_start = self.at_end(from, chord, travel.map(|ends| ends[0]));
        at_start.max(self.at_end(to, chord, travel.map(|ends| ends[1])))
    }
}

#[inline(always)]
fn difference<S: Simd>(to: Points<S>, from: Points<S>) -> Points<S> {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

#[inline(always)]
fn gather<S: Simd>(simd: S, points: &[Vec3], chords: &[[u16; 2]]) -> [Points<S>; 2] {
    let mut lanes = [[0.0; 8]; 6];
    for (lane, &[from, to]) in chords.iter().enumerate().take(8) {
        let (from, to) = (points[usize::from(from)], points[usize::from(to)]);
        for (plane, value) in lanes.iter_mut().zip([from.x, from.y, from.z, to.x, to.y, to.z]) {
            plane[lane] = value;
        }
    }
    let [a, b, c, d, e, f] = lanes;
    [
        [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd)],
        [d.simd_into(simd), e.simd_into(simd), f.simd_into(simd)],
    ]
}

#[simd]
fn measure<S: Simd>(
    simd: S,
    ruler: &Ruler,
    points: &[Vec3],
    later: Option<&[Vec3]>,
    chords: &[[u16; 2]],
    lengths: &mut [f32],
) {
    for (chords, lengths) in chords.chunks(8).zip(lengths.chunks_mut(8)) {
        let now = gather(simd, points, chords);
        let squared = match later {
            None => ruler.chord(now, None),
            Some(later) => {
                let later = gather(simd, later, chords);
                let travel = Some([difference(later[0], now[0]), difference(later[1], now[1])]);
                ruler.chord(now, travel).max(ruler.chord(later, travel))
            }
        };
        // What overflows has no length, so that splitting ends.
        let steps = squared.is_finite().select(squared.sqrt(), f32x8::splat(simd, 0.0));
        lengths.copy_from_slice(&steps.as_slice()[..lengths.len()]);
    }
}
