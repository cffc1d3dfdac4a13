//! Curves and points, which turn to face each ray.
//!
//! A part of a curve is carried into a space in which the ray runs along z, and there cut into
//! chords (Nakamaru and Ohno 2002).

use std::ops::ControlFlow;
use std::sync::Arc;

use fearless_simd::Simd;
use glam::{Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};
use tomales_accel::{Boxes, Build, Counts, Ray, Verdict};
use tomales_geometry::dice::{Grid, Spot};
use tomales_geometry::{Form, Segment, Shape};
use tomales_hider::Phase;
use tomales_math::{Bounds, bezier};

use crate::sheet::obey;

const CHORDS: usize = 8;
const MOST_PARTS: u8 = 4;

/// Strands on their way into an accelerator.
#[derive(Default)]
pub struct Yarn {
    /// For each key of the deformation: a position and a radius for each point, or four for each part of a curve.
    control: Vec<Vec<Vec4>>,
    /// Empty if the points are those of a whole shape.
    parts: Vec<Part>,
    is_curves: bool,
    /// The shape, if its points are squares, spheres or oriented discs.
    solid_points: Option<Arc<Shape>>,
}

/// A point, or the part `index` of `count` of a segment.
#[derive(Clone, Copy)]
struct Part {
    element: u32,
    index: u8,
    count: u8,
}

pub struct Strands {
    yarn: Yarn,
    boxes: Boxes,
}

/// The control points of the part `from..to` of a segment, each with its radius.
fn portion(segment: &Segment, from: f32, to: f32) -> [Vec4; 4] {
    let [start, end] = segment.widths.map(|width| 0.5 * width.abs());
    let control: [Vec4; 4] = std::array::from_fn(|index| {
        segment.control[index].extend(start + (end - start) * index as f32 / 3.0)
    });
    bezier::portion(control, from, to)
}

impl Yarn {
    pub fn of(keys: &[Arc<Shape>]) -> Self {
        let mut yarn = Self::default();
        for shape in keys {
            match &shape.form {
                Form::Points(points) => {
                    let disc = |(index, &position)| {
                        Vec3::from(position).extend(points.reach() * points.width(index))
                    };
                    yarn.solid_points = (!points.are_particles()).then(|| keys[0].clone());
                    yarn.control.push(points.positions.iter().enumerate().map(disc).collect());
                }
                Form::Curves(curves) => {
                    if !std::mem::replace(&mut yarn.is_curves, true) {
                        for element in 0..curves.segment_count() {
                            let count = part_count(&curves.segment(element));
                            yarn.parts.extend((0..count).map(|index| Part {
                                element: element as u32,
                                index,
                                count,
                            }));
                        }
                    }
                    let control = |part: &Part| {
                        let [from, to] =
                            [part.index, part.index + 1].map(|end| f32::from(end) / f32::from(part.count));
                        portion(&curves.segment(part.element as usize), from, to)
                    };
                    yarn.control.push(yarn.parts.iter().flat_map(control).collect());
                }
                Form::Surface(_) | Form::Mesh(_) => {}
            }
        }
        yarn
    }

    pub fn add_discs(&mut self, grid: &Grid) {
        self.parts.extend(grid.spots().iter().map(|spot| Part { element: spot.element, index: 0, count: 1 }));
        self.control.resize(grid.positions.len(), Vec::new());
        for (control, centres) in self.control.iter_mut().zip(&grid.positions) {
            control.extend(centres.iter().zip(&grid.radii).map(|(centre, &radius)| centre.extend(radius)));
        }
    }

    fn stride(&self) -> usize {
        if self.is_curves { 4 } else { 1 }
    }

    pub fn len(&self) -> usize {
        self.control.first().map_or(0, Vec::len) / self.stride()
    }

    pub fn build(self, build: Build) -> Strands {
        let ball = |point: &Vec4| Bounds::of([point.xyz()]).padded(point.w);
        let bounds = |index: usize| {
            let control = self.control.iter().flat_map(|key| &key[index * self.stride()..][..self.stride()]);
            control.map(ball).fold(Bounds::EMPTY, Bounds::union)
        };
        Strands { boxes: Boxes::new(&(0..self.len()).map(bounds).collect::<Vec<_>>(), build), yarn: self }
    }
}

/// Enough parts that chords stay within a tenth of the width, and that boxes are not mostly empty.
fn part_count(segment: &Segment) -> u8 {
    let ([a, b, c, d], width) = (segment.control, segment.widths[0].abs().max(segment.widths[1].abs()));
    let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
    let parts = ((7.5 * bend / width).sqrt() / CHORDS as f32).max(a.distance(d) / (64.0 * width)).ceil();
    (parts as u8).clamp(1, MOST_PARTS)
}

/// The space in which a ray runs along z from the origin, and z is its `t`.
struct Sight {
    origin: Vec3A,
    axes: [Vec3A; 3],
}

impl Sight {
    /// Planes of one z lie across `facing`.
    #[inline(always)]
    fn of(ray: &Ray, facing: Vec3A) -> Self {
        let (x, y) = facing.normalize_or(Vec3A::Z).any_orthonormal_pair();
        let z = facing / facing.dot(ray.direction);
        Self { origin: ray.origin, axes: [x - z * x.dot(ray.direction), y - z * y.dot(ray.direction), z] }
    }

    #[inline(always)]
    fn view(&self, point: Vec4) -> Vec4 {
        let offset = Vec3A::from_vec4(point) - self.origin;
        Vec4::new(offset.dot(self.axes[0]), offset.dot(self.axes[1]), offset.dot(self.axes[2]), point.w)
    }
}

/// Where the z axis crosses a part of a curve: the nearest point of its middle, and `(u, v)`.
#[inline(always)]
fn cross_curve(control @ [a, b, c, d]: [Vec4; 4]) -> Option<(Vec4, Vec2)> {
    let (low, high) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
    if low.xy().max(-high.xy()).max_element() > high.w {
        return None;
    }
    // Beyond the lines across its ends, a crossing belongs to the next part.
    let [head, tail] =
        [b - a, d - c].map(|tangent| if tangent.xy() == Vec2::ZERO { d - a } else { tangent }.xy());
    let (mut from, mut best) = (a, None::<(f32, Vec4, Vec2)>);
    for chord in 0..CHORDS {
        let to = bezier::blossom(control, [(chord + 1) as f32 / CHORDS as f32; 3]);
        let along = (to - from).xy();
        let share = (-from.xy().dot(along) / along.length_squared()).clamp(0.0, 1.0);
        let share = if share.is_nan() { 0.0 } else { share };
        let nearest = from + (to - from) * share;
        let distance = nearest.xy().length_squared();
        let is_beyond =
            (chord == 0 && a.xy().dot(head) > 0.0) || (chord == CHORDS - 1 && d.xy().dot(tail) <= 0.0);
        if distance < best.map_or(f32::INFINITY, |best| best.0) {
            let side = distance.sqrt().copysign(nearest.xy().perp_dot(along)) / nearest.w;
            let u = if is_beyond { f32::INFINITY } else { 0.5 + 0.5 * side };
            best = Some((distance, nearest, Vec2::new(u, (chord as f32 + share) / CHORDS as f32)));
        }
        from = to;
    }
    best.filter(|best| (0.0..=1.0).contains(&best.2.x)).map(|(_, nearest, parameters)| (nearest, parameters))
}

impl Strands {
    pub fn bytes(&self) -> usize {
        let control: usize = self.yarn.control.iter().map(|key| size_of_val(&key[..])).sum();
        control + size_of_val(&self.yarn.parts[..]) + self.boxes.bytes()
    }

    /// Widths lie across `facing`. `judge` gets a crossing's `t`, its place, and the radius there in units of `t`.
    #[inline(always)]
    pub fn intersect<S: Simd>(
        &self,
        simd: S,
        ray: &mut Ray,
        (phase, facing): (Phase, Vec3A),
        counts: &mut Counts,
        mut judge: impl FnMut(f32, Spot, f32) -> Verdict,
    ) -> ControlFlow<()> {
        let (Yarn { control, parts, is_curves, solid_points }, sight) = (&self.yarn, Sight::of(ray, facing));
        let (from, to) = (&control[phase.from], &control[phase.to]);
        let view = |index: usize| sight.view(from[index] + (to[index] - from[index]) * phase.share);
        self.boxes.traverse(simd, ray, counts, |number, ray, _| {
            let first = number as usize;
            let crossing = if *is_curves {
                let control =
                    [view(4 * first), view(4 * first + 1), view(4 * first + 2), view(4 * first + 3)];
                cross_curve(control)
            } else if let Some(Form::Points(points)) = solid_points.as_ref().map(|shape| &shape.form) {
                let ball = from[first].lerp(to[first], phase.share);
                let t = points.meet(first, ball.xyz() - Vec3::from(ray.origin), ray.direction.into());
                t.map(|t| (ball.with_z(t), Vec2::ZERO))
            } else {
                Some((view(first), Vec2::ZERO))
                    .filter(|(disc, _)| disc.xy().length_squared() <= disc.w * disc.w)
            };
            let Some((at, Vec2 { x: u, y: v })) =
                crossing.filter(|(at, _)| (ray.near..=ray.far).contains(&at.z))
            else {
                return ControlFlow::Continue(());
            };
            let Part { element, index, count } =
                parts.get(first).copied().unwrap_or(Part { element: number, index: 0, count: 1 });
            let spot =
                Spot { element, parameters: [u, (f32::from(index) + v) / f32::from(count)].map(f64::from) };
            obey(judge(at.z, spot, at.w / ray.direction.length()), at.z, ray)
        })
    }
}
