//! The rays that shaders cast from the points of one batch.

use glam::{Affine3A, Vec3, Vec3A};
use tomales_accel::Ray;
use tomales_geometry::Form;
use tomales_geometry::dice::Sites;
use tomales_hider::{Subject, given_normals_at};
use tomales_math::hash;
use tomales_math::planes::vector_at;
use tomales_scene::Object;
use tomales_shading::{Output, Probe, Radiance, RayInfo, RayKind, Rays, Tracer};

use crate::contact::{LIFT, TOLERANCE};
use crate::member::Member;
use crate::{Caster, Cone, Departure, Hit, Incoming, Leaving, Query};

/// Unless the scene says otherwise.
const MAX_DEPTH: u32 = 8;
const MAX_DIFFUSE_DEPTH: u8 = 1;
/// Shaders that decide on opacity may cast shadow rays themselves, this deep.
const MAX_SHADOW_DEPTH: u32 = 2;
/// In shading steps: how far above its grid a ray starts, and how far the tessellation may be from it.
const SAG_LIFT: f32 = 0.25;
const SAG_TOLERANCE: f32 = 3.0;
/// A shadow ray stops this share short of its end, which is often on a surface.
const SHORTFALL: f32 = 1e-4;

pub struct Launch<'a, 'w> {
    caster: &'a Caster<'w>,
    info: RayInfo<'a>,
    /// For each point. Points that only serve derivatives cast no rays.
    pub(crate) starts: Vec<Option<Start<'a>>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Start<'a> {
    object: &'a Object,
    /// If rays must be carried from the pose in which it is shaded.
    member: Option<&'a Member>,
    position: Vec3A,
    /// From the point as it is shaded to where its rays start, in that pose.
    drift: Vec3A,
    pub departure: Departure,
    time: f32,
    dissolve: f32,
    cone: Cone,
    weight: f32,
}

impl<'a> Start<'a> {
    pub fn at_hit(hit: &Hit<'a>, query: &Query, position: Vec3, drift: Vec3, weight: f32) -> Self {
        Self {
            object: hit.object,
            member: hit.member.motion.is_some().then_some(hit.member),
            position: position.into(),
            drift: drift.into(),
            departure: hit.departure(query),
            time: query.time,
            dissolve: query.dissolve,
            cone: Cone {
                width: query.cone.width_at(hit.t),
                spread: query.cone.spread / query.ray.direction.length(),
            },
            weight,
        }
    }

    fn is_near(&self, point: Vec3A) -> bool {
        point.distance_squared(self.position) <= self.departure.tolerance.powi(2)
    }

    #[inline]
    fn query(&self, rays: &Rays, index: usize) -> Query {
        let (mut origin, mut direction) =
            (Vec3A::from(rays.origins[index]), Vec3A::from(rays.directions[index]));
        let far = rays.far[index] * if rays.kind == RayKind::Transmission { 1.0 - SHORTFALL } else { 1.0 };
        let mut leaving = Leaving::NOTHING;
        if self.is_near(origin) {
            direction = self.departure.skim(direction);
            (origin, leaving) = self.departure.start(origin, direction);
        }
        let near = rays.bias.or(self.object.attributes.rays.bias).unwrap_or(0.0).max(0.0);
        let mut ray = Ray { origin: origin + self.drift, direction, near, far };
        if let Some(carry) = self.carry() {
            (ray.origin, ray.direction) =
                (carry.transform_point3a(ray.origin), carry.transform_vector3a(direction));
        }
        let cone = Cone { spread: self.cone.spread + 2.0 * rays.spreads[index], ..self.cone };
        Query { ray, kind: rays.kind, time: self.time, dissolve: self.dissolve, cone, leaving }
    }

    fn carry(&self) -> Option<Affine3A> {
        self.member?.carry(self.time)
    }
}

impl<'a, 'w> Launch<'a, 'w> {
    pub(crate) fn new(caster: &'a Caster<'w>, info: RayInfo<'a>) -> Self {
        Self { caster, info, starts: Vec::new() }
    }

    /// For some `points` of a grid. `fronts` are its geometric normals before they follow the primitive's own.
    /// Their rays see the world as it is when the shutter opens.
    pub fn from_grid(
        caster: &'a Caster<'w>,
        subject: &'a Subject,
        sites: &Sites,
        fronts: &[Vec<f32>; 3],
        points: impl Iterator<Item = usize>,
    ) -> Self {
        let (Subject { object, dicer, .. }, frame) = (subject, caster.world.frame);
        let magnitude = dicer.whole().bounds.magnitudes().max_element();
        let is_mesh = matches!(dicer.shape().form, Form::Mesh(_)) && subject.probed.is_none();
        let is_exact = subject.probed.is_none() && (is_mesh || !crate::member::is_curved(object));
        let warp = dicer.warp(sites);
        let given = sites.shading_normal.is_none().then(|| given_normals_at(sites, subject)).flatten();
        let smooth_normals = sites.shading_normal.as_ref().or(given.as_ref());
        let pixel = frame.frustum.pixels.abs().max_element().recip();
        let step = pixel * object.attributes.shading_rate.sqrt();
        let start = |point: usize| {
            let at = |planes| Vec3A::from(vector_at(planes, point));
            let (position, normal) = (at(&sites.vertices.position), at(fronts));
            let size = position.abs().max_element();
            let w = frame.optics.w(size);
            let lift = LIFT * size + 2.0 * dicer.rounding + if is_exact { 0.0 } else { SAG_LIFT * pixel * w };
            let sag = if is_mesh { 2.0 * warp } else { SAG_TOLERANCE * step.max(pixel) * w };
            let departure = Departure {
                normal,
                smooth_normal: normal,
                lift,
                tolerance: lift + sag + TOLERANCE * magnitude,
                identity: object.identity,
                level: 0,
            };
            let [least, most] = object.presence;
            let random =
                position.to_array().map(f32::to_bits).into_iter().fold(frame.scene.film.seed, hash::combine);
            Some(Start {
                object,
                member: None,
                position,
                // In the corner of a room, a point on the rim is in the next wall too.
                drift: sites
                    .inward(point)
                    .map_or(Vec3A::ZERO, |way| (0.1 * way + 2.0 * lift * way.normalize_or_zero()).into()),
                departure: smooth_normals
                    .map_or(departure, |normals| departure.with_smooth_normal(at(normals))),
                time: 0.0,
                dissolve: least + (most - least) * 0.999 * hash::unit(random),
                cone: Cone { width: step * w, spread: if frame.optics.perspective { step } else { 0.0 } },
                weight: 1.0,
            })
        };
        Self { caster, info: RayInfo::default(), starts: points.map(start).collect() }
    }

    fn may_cast(&self, start: &Start, kind: RayKind) -> bool {
        let (info, own, tracing) =
            (&self.info, &start.object.attributes.rays, &self.caster.world.frame.scene.tracing);
        let goes_on = info.depth < tracing.max_depth.unwrap_or(MAX_DEPTH);
        match kind {
            RayKind::Transmission => info.shadow_depth < MAX_SHADOW_DEPTH,
            RayKind::Diffuse => {
                goes_on && info.diffuse_depth < own.max_diffuse_depth.unwrap_or(MAX_DIFFUSE_DEPTH).into()
            }
            _ => goes_on && own.max_specular_depth.is_none_or(|most| info.specular_depth < most.into()),
        }
    }

    /// Calls `trace` with the rays that are within the limits, and the place of each among `rays`.
    fn cast(&self, rays: &Rays, trace: impl FnOnce(Incoming, &[usize])) {
        self.cast_above(0.0, rays, trace);
    }

    fn cast_above(&self, min_weight: f32, rays: &Rays, trace: impl FnOnce(Incoming, &[usize])) {
        let (mut queries, mut weights, mut places) =
            (Vec::with_capacity(rays.len()), Vec::with_capacity(rays.len()), Vec::with_capacity(rays.len()));
        for (index, &point) in rays.points.iter().enumerate() {
            let Some(Some(start)) = self.starts.get(point as usize) else { continue };
            let weight = start.weight * rays.weights[index];
            if self.may_cast(start, rays.kind) && (min_weight == 0.0 || weight.abs() >= min_weight) {
                queries.push(start.query(rays, index));
                weights.push(weight);
                places.push(index);
            }
        }
        trace(Incoming { queries: &queries, weights: &weights, info: self.info.after(rays) }, &places);
    }
}

impl Tracer for Launch<'_, '_> {
    fn transmission(&self, rays: &Rays, out: &mut [Vec3]) {
        self.cast(rays, |incoming, places| {
            let clear = self.caster.transmission(incoming, rays.subset);
            places.iter().zip(clear).for_each(|(&place, clear)| out[place] = clear.into());
        });
    }

    fn occluded(&self, rays: &Rays, out: &mut [f32]) {
        self.cast(rays, |incoming, places| {
            self.caster.occluded(incoming.queries, rays.subset, |ray, _| out[places[ray]] = 1.0)
        });
    }

    fn probe(&self, rays: &Rays, out: &mut [Probe]) {
        self.cast(rays, |incoming, places| {
            let mut arrivals = Vec::new();
            self.caster.nearest(incoming.queries, rays.subset, &mut arrivals);
            for crate::Arrival { ray, hit } in arrivals {
                let normal = hit.contact(&incoming.queries[ray as usize]).departure.smooth_normal.into();
                out[places[ray as usize]] = Probe { distance: hit.t, normal };
            }
        });
    }

    fn radiance(&self, rays: &Rays, out: &mut [Radiance]) {
        let min_weight = self.caster.world.frame.scene.tracing.min_weight.unwrap_or(0.0);
        self.cast_above(min_weight, rays, |incoming, places| {
            for (&place, seen) in places.iter().zip(self.caster.radiance(incoming, rays.subset, &mut [])) {
                let (color, opacity) = (seen.layers.color.into(), (1.0 - seen.layers.clear).into());
                out[place] = Radiance { color, opacity, distance: seen.nearest };
            }
        });
    }

    fn gather(&self, rays: &Rays, wanted: &[Output], distances: &mut [f32], values: &mut [f32]) {
        let width = values.len() / rays.len();
        self.cast(rays, |incoming, places| {
            let mut arrivals = Vec::new();
            self.caster.nearest(incoming.queries, rays.subset, &mut arrivals);
            arrivals.iter().for_each(|arrival| distances[places[arrival.ray as usize]] = arrival.hit.t);
            if wanted.is_empty() {
                return;
            }
            self.caster.shade(
                incoming,
                &arrivals,
                &|material| material.answer_uses(wanted),
                &mut |hits, workspace| {
                    for (column, plane) in
                        hits.material.answer(wanted, hits, &hits.messages, workspace).enumerate()
                    {
                        for &(point, arrival) in &hits.points {
                            values[places[arrivals[arrival as usize].ray as usize] * width + column] =
                                plane.at(point as usize);
                        }
                    }
                },
            );
        });
    }

    fn info(&self) -> RayInfo<'_> {
        self.info
    }
}
