//! Casts a fan of rays from each point that needs one, and keeps the mean of what they find.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_math::MAX_LANES;

use super::cone::Cone;
use super::{Registers, Run, Workspace};
use crate::program::{Query, Register, fan};
use crate::strings::Strings;
use crate::{Output, Plane, Probe, Radiance, RayKind, Rays, Tracer, limits, stride};

/// The rays that are handed over at once: enough to share the cost of a call, and few enough to stay
/// in the cache. One point's rays are never parted.
const CHUNK: usize = 2048;

/// What shaders take for the distance of a miss.
const NO_DISTANCE: f32 = 1e38;

/// The kinds of ray, by the numbers that the prelude has for them.
pub const RAY_KINDS: [RayKind; 4] =
    [RayKind::Camera, RayKind::Specular, RayKind::Diffuse, RayKind::Transmission];

/// The rays that wait to be traced.
#[derive(Debug, Default)]
struct Chunk {
    points: Vec<u32>,
    origins: Vec<Vec3>,
    directions: Vec<Vec3>,
    far: Vec<f32>,
    spreads: Vec<f32>,
    weights: Vec<f32>,
    /// The rays of each point.
    fans: Vec<Range<usize>>,
    /// The fans whose rays are yet to be spread out, each with the arguments of [`Cone::new`].
    cones: Vec<(Range<usize>, [f32; 6])>,
}

/// A chunk, and room for what its rays find.
#[derive(Debug, Default)]
pub struct RayBuffers {
    chunk: Chunk,
    tints: Vec<Vec3>,
    floats: Vec<f32>,
    rows: Vec<f32>,
    probes: Vec<Probe>,
    radiances: Vec<Radiance>,
}

/// The operands of a cast, laid out as in [`fan`]. Each has a mask that sends every index to 0 if it is uniform.
struct Operands<'a>([(&'a [f32], usize); fan::OPERANDS]);

impl<'a> Operands<'a> {
    fn new(registers: &'a Registers, inputs: &[Register]) -> Self {
        Self(std::array::from_fn(|index| {
            let register = inputs[index];
            (
                registers.slice(register, 0..registers.points()),
                if registers.is_varying(register) { !0 } else { 0 },
            )
        }))
    }

    #[inline(always)]
    fn at(&self, operand: usize, point: usize) -> f32 {
        let (values, mask) = self.0[operand];
        values[point & mask]
    }

    #[inline(always)]
    fn triple(&self, first: usize, point: usize) -> Vec3 {
        Vec3::new(self.at(first, point), self.at(first + 1, point), self.at(first + 2, point))
    }

    /// What all the rays of one call have in common.
    fn settings(&self, point: usize) -> [u32; 4] {
        fan::SETTINGS.map(|operand| self.at(operand, point).to_bits())
    }
}

impl Chunk {
    /// Adds a point's rays, unless they lead nowhere.
    #[inline(always)]
    fn add(&mut self, operands: &Operands<'_>, point: usize) {
        let at = |operand| operands.at(operand, point);
        let (origin, axis) = (operands.triple(fan::ORIGIN, point), operands.triple(fan::AXIS, point));
        let far = at(fan::FAR);
        if !((origin + axis).is_finite() && axis != Vec3::ZERO && far > 0.0) {
            return;
        }
        let weight = if at(fan::WEIGHT) >= 0.0 { at(fan::WEIGHT) } else { at(fan::SHARE) };
        let weight = if weight.is_finite() { weight } else { 1.0 };
        let angle = if at(fan::ANGLE) > 0.0 { at(fan::ANGLE).min(std::f32::consts::PI) } else { 0.0 };
        let start = self.points.len();
        if angle > 0.0 && at(fan::SAMPLES) > 0.0 {
            let count = (at(fan::SAMPLES) as usize).clamp(1, limits::RAY_SAMPLES);
            let end = start + count;
            self.points.resize(end, point as u32);
            self.origins.resize(end, origin);
            self.directions.resize(end, axis);
            self.far.resize(end, far);
            self.spreads.resize(end, angle / (count as f32).sqrt());
            self.weights.resize(end, weight);
            self.cones.push((start..end, [axis.x, axis.y, axis.z, angle, at(fan::BY_COSINE), at(fan::SEED)]));
        } else {
            self.points.push(point as u32);
            self.origins.push(origin);
            self.directions.push(axis);
            self.far.push(far);
            self.spreads.push(angle);
            self.weights.push(weight);
        }
        self.fans.push(start..self.points.len());
    }

    fn clear(&mut self) {
        [&mut self.far, &mut self.spreads, &mut self.weights].into_iter().for_each(Vec::clear);
        [&mut self.origins, &mut self.directions].into_iter().for_each(Vec::clear);
        self.points.clear();
        self.fans.clear();
        self.cones.clear();
    }
}

#[simd]
fn spread_out<S: Simd>(simd: S, cones: &[(Range<usize>, [f32; 6])], directions: &mut [Vec3]) {
    const INDICES: [f32; MAX_LANES] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
    let lanes = S::f32s::LEN;
    for (rays, numbers) in cones {
        let mut arguments = [S::f32s::splat(simd, 0.0); 6];
        for index in 0..6 {
            arguments[index] = S::f32s::splat(simd, numbers[index]);
        }
        let (cone, count) = (Cone::new(simd, arguments), S::f32s::splat(simd, rays.len() as f32));
        let mut indices = S::f32s::from_slice(simd, &INDICES[..lanes]);
        for directions in directions[rays.clone()].chunks_mut(lanes) {
            let (direction, mut planes) = (cone.direction(indices, count), [[0.0; MAX_LANES]; 3]);
            for axis in 0..3 {
                direction[axis].store_slice(&mut planes[axis][..lanes]);
            }
            for lane in 0..directions.len() {
                directions[lane] = Vec3::new(planes[0][lane], planes[1][lane], planes[2][lane]);
            }
            indices += lanes as f32;
        }
    }
}

/// One cast instruction at work on one batch.
struct Job<'a> {
    query: Query,
    wanted: &'a [Output],
    tracer: &'a dyn Tracer,
    strings: &'a Strings,
    registers: &'a Registers,
    buffers: &'a mut RayBuffers,
    /// A plane for each result.
    planes: &'a mut [f32],
}

impl Run<'_> {
    pub(super) fn cast(
        &self,
        query: Query,
        inputs: &[Register],
        outputs: &[Register],
        workspace: &mut Workspace,
    ) {
        let Workspace { registers, scratch, rays: buffers } = workspace;
        let miss = |result: usize| match (query, result) {
            (Query::Transmission, _) => 1.0,
            (Query::Probe | Query::Gather(_), 0) | (Query::Radiance, 10) => NO_DISTANCE,
            _ => 0.0,
        };
        let Some(tracer) = self.batch.tracer().filter(|_| registers.any(inputs[fan::MASK])) else {
            return outputs
                .iter()
                .enumerate()
                .for_each(|(index, &output)| registers.set_uniform(output, miss(index)));
        };
        let stride = stride(registers.points());
        scratch.clear();
        (0..outputs.len()).for_each(|result| scratch.resize((result + 1) * stride, miss(result)));
        let wanted =
            if let Query::Gather(list) = query { &self.program.tables.wanted[list][..] } else { &[] };
        let strings = &self.linker.strings;
        Job { query, wanted, tracer, strings, registers, buffers, planes: scratch }.run(inputs);
        registers.set_planes(outputs, scratch);
    }

    /// The facts that the prelude's `__ray` gives.
    pub(super) fn describe_ray(&self, out: &mut [f32]) {
        let info = self.batch.tracer().map(Tracer::info).unwrap_or_default();
        let kind = RAY_KINDS.iter().position(|kind| *kind == info.kind).unwrap_or(0);
        let label = if info.label.is_empty() { 0.0 } else { self.linker.strings.number(info.label) };
        let depths = [info.depth, info.diffuse_depth, info.specular_depth, info.shadow_depth];
        out[..4].copy_from_slice(&depths.map(|depth| depth as f32));
        out[4..6].copy_from_slice(&[kind as f32, label]);
    }
}

/// Makes `list` hold `count` copies of `value`.
fn reset<T: Clone>(list: &mut Vec<T>, count: usize, value: T) -> &mut [T] {
    list.clear();
    list.resize(count, value);
    list
}

impl Job<'_> {
    fn run(&mut self, inputs: &[Register]) {
        let registers = self.registers;
        let operands = Operands::new(registers, inputs);
        let settings_vary = fan::SETTINGS
            .iter()
            .any(|&operand| matches!(registers.plane(inputs[operand]), Plane::Varying(_)));
        let mut settings = operands.settings(0);
        for &block in registers.active() {
            let first = block as usize * MAX_LANES;
            for point in first..registers.points().min(first + MAX_LANES) {
                if operands.at(fan::MASK, point).to_bits() == 0 {
                    continue;
                }
                if self.buffers.chunk.points.len() >= CHUNK
                    || settings_vary && operands.settings(point) != settings
                {
                    self.trace(settings);
                    settings = operands.settings(point);
                }
                self.buffers.chunk.add(&operands, point);
            }
        }
        self.trace(settings);
    }

    /// Traces the rays that wait, and writes the results of their points.
    fn trace(&mut self, settings: [u32; 4]) {
        let RayBuffers { chunk, tints, floats, rows, probes, radiances } = self.buffers;
        let count = chunk.points.len();
        if count == 0 {
            return;
        }
        dispatch!(self.registers.level, simd => spread_out(simd, &chunk.cones, &mut chunk.directions));
        let [kind, bias, subset, label] = settings.map(f32::from_bits);
        let [subset, label] = [subset, label].map(|text| (text != 0.0).then(|| self.strings.text(text)));
        let rays = Rays {
            kind: RAY_KINDS[(kind as usize).clamp(1, 3)],
            points: &chunk.points,
            origins: &chunk.origins,
            directions: &chunk.directions,
            far: &chunk.far,
            spreads: &chunk.spreads,
            weights: &chunk.weights,
            bias: (0.0..f32::MAX).contains(&bias).then_some(bias),
            subset: subset.as_deref().unwrap_or_default(),
            label: label.as_deref().unwrap_or_default(),
        };
        let mut results =
            Results { planes: self.planes, stride: stride(self.registers.points()), rays: &rays };
        let fans = chunk.fans.iter().cloned();
        match self.query {
            Query::Transmission => {
                self.tracer.transmission(&rays, reset(tints, count, Vec3::ONE));
                fans.for_each(|fan| {
                    results.set(&fan, 0, &mean(tints[fan.clone()].iter().copied()).to_array())
                });
            }
            Query::Occlusion => {
                self.tracer.occluded(&rays, reset(floats, count, 0.0));
                fans.for_each(|fan| results.set_coverage(&fan, floats[fan.clone()].iter().copied()));
            }
            Query::Probe => {
                self.tracer.probe(&rays, reset(probes, count, Probe::MISS));
                for fan in fans {
                    let Probe { distance, normal } = probes[fan.start];
                    results.set(&fan, 0, &[distance.min(NO_DISTANCE), normal.x, normal.y, normal.z]);
                }
            }
            Query::Radiance => {
                self.tracer.radiance(&rays, reset(radiances, count, Radiance::MISS));
                fans.for_each(|fan| results.set_radiance(&fan, &radiances[fan.clone()]));
            }
            Query::Gather(_) => {
                let width = self.wanted.iter().map(|output| output.element.components()).sum::<usize>();
                let (distances, rows) =
                    (reset(floats, count, f32::INFINITY), reset(rows, count * width, f32::NAN));
                self.tracer.gather(&rays, self.wanted, distances, rows);
                for fan in fans {
                    results.set(&fan, 0, &[distances[fan.start].min(NO_DISTANCE)]);
                    results.set(&fan, 1, &rows[fan.start * width..][..width]);
                }
            }
        }
        chunk.clear();
    }
}

#[inline(always)]
fn mean(values: impl ExactSizeIterator<Item = Vec3>) -> Vec3 {
    let count = values.len();
    let sum = values.fold(Vec3::ZERO, |sum, value| sum + value);
    if count == 1 { sum } else { sum / count as f32 }
}

/// The planes that [`Query`] describes.
struct Results<'a> {
    planes: &'a mut [f32],
    stride: usize,
    rays: &'a Rays<'a>,
}

impl Results<'_> {
    #[inline(always)]
    fn set(&mut self, fan: &Range<usize>, first: usize, values: &[f32]) {
        let point = self.rays.points[fan.start] as usize;
        for (index, &value) in values.iter().enumerate() {
            self.planes[(first + index) * self.stride + point] = value;
        }
    }

    /// `hits` is 1 for each ray that hit, and 0 for the others.
    #[inline(always)]
    fn set_coverage(&mut self, fan: &Range<usize>, hits: impl Iterator<Item = f32>) {
        let (mut blocked, mut open) = (0.0, Vec3::ZERO);
        for (hit, direction) in hits.zip(&self.rays.directions[fan.clone()]) {
            (blocked, open) = (blocked + hit, open + direction * (1.0 - hit));
        }
        self.set(fan, 0, &[blocked / fan.len() as f32, open.x, open.y, open.z]);
    }

    #[inline(always)]
    fn set_radiance(&mut self, fan: &Range<usize>, found: &[Radiance]) {
        self.set_coverage(fan, found.iter().map(|ray| ray.distance.is_finite().into()));
        self.set(fan, 4, &mean(found.iter().map(|ray| ray.color)).to_array());
        self.set(fan, 7, &mean(found.iter().map(|ray| ray.opacity)).to_array());
        self.set(fan, 10, &[found.iter().fold(NO_DISTANCE, |nearest, ray| nearest.min(ray.distance))]);
    }
}
