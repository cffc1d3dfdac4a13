//! Casts a fan of rays from each point that needs one, and keeps the mean of what they find.

use std::f32::consts::PI;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_math::MAX_LANES;

use super::cone::Cone;
use super::{Run, Workspace};
use crate::program::{Query, Register, fan};
use crate::strings::Strings;
use crate::{Output, Plane, Probe, Radiance, RayKind, Rays, Tracer, stride};

/// The rays that are handed over at once: enough to share the cost of a call, and few enough to stay
/// in the cache. One point's rays are never parted.
const CHUNK: usize = 2048;

/// What shaders take for the distance of a miss.
const NO_DISTANCE: f32 = 1e38;

/// The kinds of ray, by the numbers that the prelude has for them.
pub const RAY_KINDS: [RayKind; 4] =
    [RayKind::Camera, RayKind::Specular, RayKind::Diffuse, RayKind::Transmission];

/// The rays of some points.
#[derive(Debug, Default)]
struct Chunk {
    points: Vec<u32>,
    origins: Vec<Vec3>,
    directions: Vec<Vec3>,
    far: Vec<f32>,
    spreads: Vec<f32>,
    weights: Vec<f32>,
}

/// Room for a chunk, and for what its rays find.
#[derive(Debug, Default)]
pub struct RayBuffers {
    /// The points that cast rays.
    owners: Vec<u32>,
    chunk: Chunk,
    tints: Vec<Vec3>,
    floats: Vec<f32>,
    rows: Vec<f32>,
    probes: Vec<Probe>,
    radiances: Vec<Radiance>,
}

/// The operands of a cast, laid out as in [`fan`].
struct Operands<'a>([Plane<'a>; fan::OPERANDS]);

impl Operands<'_> {
    #[inline(always)]
    fn at(&self, operand: usize, point: u32) -> f32 {
        self.0[operand].at(point as usize)
    }

    #[inline(always)]
    fn triple(&self, first: usize, point: u32) -> Vec3 {
        Vec3::new(self.at(first, point), self.at(first + 1, point), self.at(first + 2, point))
    }

    /// What all the rays of one call have in common.
    fn settings(&self, point: u32) -> [u32; 4] {
        fan::SETTINGS.map(|operand| self.at(operand, point).to_bits())
    }

    #[inline(always)]
    fn angle(&self, point: u32) -> f32 {
        let angle = self.at(fan::ANGLE, point);
        if angle > 0.0 { angle.min(PI) } else { 0.0 }
    }

    /// How many rays a point spreads over its cone; 0 for one along the axis.
    #[inline(always)]
    fn samples(&self, point: u32) -> usize {
        if self.at(fan::ANGLE, point) > 0.0 { self.at(fan::SAMPLES, point) as usize } else { 0 }
    }

    #[inline(always)]
    fn weight(&self, point: u32) -> f32 {
        let given = self.at(fan::WEIGHT, point);
        let weight = if given >= 0.0 { given } else { self.at(fan::SHARE, point) };
        if weight.is_finite() { weight } else { 1.0 }
    }
}

/// Some points that cast rays in one call.
#[derive(Clone, Copy)]
struct Fans<'a> {
    operands: &'a Operands<'a>,
    owners: &'a [u32],
    /// Whether each is known to have one ray, along its axis.
    are_single: bool,
}

impl Fans<'_> {
    /// The first few, which have the same settings and about a chunk of rays.
    fn head(self) -> Self {
        let Self { operands, owners, are_single } = self;
        let mut count = owners.len().min(CHUNK);
        if !are_single {
            count = self.each().position(|(_, rays)| rays.start >= CHUNK).unwrap_or(count);
        }
        if fan::SETTINGS.iter().any(|&operand| matches!(operands.0[operand], Plane::Varying(_))) {
            let first = operands.settings(owners[0]);
            count =
                owners[..count].iter().position(|&point| operands.settings(point) != first).unwrap_or(count);
        }
        Self { owners: &owners[..count], ..self }
    }

    /// Each point, with the places of its rays.
    #[inline(always)]
    fn each(self) -> impl Iterator<Item = (u32, Range<usize>)> {
        self.owners.iter().scan(0, move |end, &point| {
            let start = std::mem::replace(end, *end + self.operands.samples(point).max(1));
            Some((point, start..*end))
        })
    }

    /// Gives each ray a value of its point.
    #[inline(always)]
    fn fill<T: Copy>(self, list: &mut Vec<T>, value: impl Fn(u32) -> T) {
        list.clear();
        if self.are_single {
            list.extend(self.owners.iter().map(|&point| value(point)));
        } else {
            self.each().for_each(|(point, rays)| list.resize(rays.end, value(point)));
        }
    }

    fn write(self, chunk: &mut Chunk, level: Level) {
        let operands = self.operands;
        self.fill(&mut chunk.points, |point| point);
        self.fill(&mut chunk.origins, |point| operands.triple(fan::ORIGIN, point));
        self.fill(&mut chunk.directions, |point| operands.triple(fan::AXIS, point));
        self.fill(&mut chunk.far, |point| operands.at(fan::FAR, point));
        self.fill(&mut chunk.weights, |point| operands.weight(point));
        if self.are_single {
            self.fill(&mut chunk.spreads, |point| operands.angle(point));
        } else {
            let spread = |point| operands.angle(point) / (operands.samples(point).max(1) as f32).sqrt();
            self.fill(&mut chunk.spreads, spread);
            dispatch!(level, simd => spread_out(simd, self, &mut chunk.directions));
        }
    }
}

#[simd]
fn spread_out<S: Simd>(simd: S, fans: Fans<'_>, directions: &mut [Vec3]) {
    const INDICES: [f32; MAX_LANES] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
    const CONE: [usize; 6] = [fan::AXIS, fan::AXIS + 1, fan::AXIS + 2, fan::ANGLE, fan::BY_COSINE, fan::SEED];
    let lanes = S::f32s::LEN;
    for (point, rays) in fans.each() {
        if fans.operands.samples(point) == 0 {
            continue;
        }
        let mut arguments = [S::f32s::splat(simd, 0.0); 6];
        for index in 0..6 {
            arguments[index] = S::f32s::splat(simd, fans.operands.at(CONE[index], point));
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
    level: Level,
    results: Results<'a>,
}

impl Run<'_> {
    /// `unused` has a bit for each of the first results that nothing reads. Returns the number of rays.
    pub(super) fn cast(
        &self,
        (query, unused): (Query, u16),
        inputs: &[Register],
        outputs: &[Register],
        workspace: &mut Workspace,
    ) -> usize {
        let (Workspace { registers, scratch, rays: buffers }, mut count) = (workspace, 0);
        let operands = &Operands(std::array::from_fn(|operand| registers.plane(inputs[operand])));
        let mut owners = std::mem::take(&mut buffers.owners);
        owners.clear();
        for &block in registers.active() {
            let first = block * MAX_LANES as u32;
            let points = first..(registers.points() as u32).min(first + MAX_LANES as u32);
            owners.extend(points.filter(|&point| {
                operands.at(fan::MASK, point).to_bits() != 0 && operands.at(fan::FAR, point) > 0.0
            }));
        }
        let miss = |result: usize| match (query, result) {
            (Query::Transmission, _) => 1.0,
            (Query::Probe | Query::Gather(_), 0) | (Query::Radiance, 10) => NO_DISTANCE,
            _ => 0.0,
        };
        if let Some(tracer) = self.batch.tracer().filter(|_| !owners.is_empty()) {
            let stride = stride(registers.points());
            scratch.clear();
            (0..outputs.len()).for_each(|result| scratch.resize((result + 1) * stride, miss(result)));
            let wanted =
                if let Query::Gather(list) = query { &self.program.tables.wanted[list][..] } else { &[] };
            let results = Results { planes: scratch, stride, unused };
            let mut job =
                Job { query, wanted, tracer, strings: &self.linker.strings, level: registers.level, results };
            let are_single = [fan::ANGLE, fan::SAMPLES]
                .iter()
                .any(|&operand| matches!(operands.0[operand], Plane::Uniform(0.0)));
            let mut rest = &owners[..];
            while !rest.is_empty() {
                let fans = Fans { operands, owners: rest, are_single }.head();
                job.trace(fans, buffers);
                count += buffers.chunk.points.len();
                rest = &rest[fans.owners.len()..];
            }
            registers.set_planes(outputs, scratch);
        } else {
            outputs
                .iter()
                .enumerate()
                .for_each(|(result, &output)| registers.set_uniform(output, miss(result)));
        }
        buffers.owners = owners;
        count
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
    fn trace(&mut self, fans: Fans<'_>, buffers: &mut RayBuffers) {
        let RayBuffers { chunk, tints, floats, rows, probes, radiances, .. } = buffers;
        fans.write(chunk, self.level);
        let [kind, bias, subset, label] = fans.operands.settings(fans.owners[0]).map(f32::from_bits);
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
        let (results, count) = (&mut self.results, rays.len());
        match self.query {
            Query::Transmission => {
                self.tracer.transmission(&rays, reset(tints, count, Vec3::ONE));
                results.set_triple(fans, 0, |ray| tints[ray]);
            }
            Query::Occlusion => {
                self.tracer.occluded(&rays, reset(floats, count, 0.0));
                results.set_coverage(fans, &rays, |ray| floats[ray]);
            }
            Query::Probe => {
                self.tracer.probe(&rays, reset(probes, count, Probe::MISS));
                results.set(fans, 0, |ray| probes[ray].distance.min(NO_DISTANCE));
                results.set_triple(fans, 1, |ray| probes[ray].normal);
            }
            Query::Radiance => {
                self.tracer.radiance(&rays, reset(radiances, count, Radiance::MISS));
                results.set_coverage(fans, &rays, |ray| radiances[ray].distance.is_finite().into());
                results.set_triple(fans, 4, |ray| radiances[ray].color);
                results.set_triple(fans, 7, |ray| radiances[ray].opacity);
                results.set(fans, 10, |ray| radiances[ray].distance.min(NO_DISTANCE));
            }
            Query::Gather(_) => {
                let width = self.wanted.iter().map(|output| output.element.components()).sum::<usize>();
                let (distances, rows) =
                    (reset(floats, count, f32::INFINITY), reset(rows, count * width, f32::NAN));
                self.tracer.gather(&rays, self.wanted, distances, rows);
                results.set(fans, 0, |ray| distances[ray].min(NO_DISTANCE));
                (0..width).for_each(|column| results.set(fans, 1 + column, |ray| rows[ray * width + column]));
            }
        }
    }
}

/// The planes that [`Query`] describes.
struct Results<'a> {
    planes: &'a mut [f32],
    stride: usize,
    unused: u16,
}

impl Results<'_> {
    /// Gives each point the mean of a value of its rays.
    #[inline(always)]
    fn set(&mut self, fans: Fans<'_>, result: usize, value: impl Fn(usize) -> f32) {
        if self.unused.checked_shr(result as u32).is_some_and(|bits| bits & 1 != 0) {
            return;
        }
        let plane = &mut self.planes[result * self.stride..][..self.stride];
        if fans.are_single {
            fans.owners.iter().enumerate().for_each(|(ray, &point)| plane[point as usize] = value(ray));
        } else {
            for (point, rays) in fans.each() {
                plane[point as usize] = rays.clone().map(&value).sum::<f32>() / rays.len() as f32;
            }
        }
    }

    #[inline(always)]
    fn set_triple(&mut self, fans: Fans<'_>, first: usize, value: impl Fn(usize) -> Vec3) {
        self.set(fans, first, |ray| value(ray).x);
        self.set(fans, first + 1, |ray| value(ray).y);
        self.set(fans, first + 2, |ray| value(ray).z);
    }

    /// `hit` is 1 for each ray that hit, and 0 for the others.
    #[inline(always)]
    fn set_coverage(&mut self, fans: Fans<'_>, rays: &Rays<'_>, hit: impl Fn(usize) -> f32) {
        self.set(fans, 0, &hit);
        self.set_triple(fans, 1, |ray| rays.directions[ray] * (1.0 - hit(ray)));
    }
}
