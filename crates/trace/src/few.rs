//! A world of a few polygons and spheres needs no hierarchy: sixteen rays at a time are tried against
//! them all. That test is not watertight, so a ray that comes near an edge, a tie or its own surface
//! is left to the usual search.

use std::time::Instant;

use fearless_simd::{f32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{DMat3, DVec3, Vec3, Vec3A, Vec4};
use tomales_geometry::Form;
use tomales_scene::Object;
use tomales_shading::RayKind;

use crate::flat::{self, Facet, Soup};
use crate::member::{Body, Member};
use crate::query::Place;
use crate::search::Goal;
use crate::{Arrival, Caster, Hit, Query, World};

const LANES: usize = 16;
/// Past this many triangles, a hierarchy is as quick.
const MOST_TRIANGLES: usize = 128;
/// Distances, and places within a face, are in doubt by this share.
const DOUBT: f32 = 1e-4;

type Floats<S> = f32x16<S>;

pub struct Few<'w> {
    things: Vec<Thing<'w>>,
    /// For each object, the unit normal of each of its facets.
    fronts: Vec<Vec<Option<Vec3A>>>,
}

struct Thing<'w> {
    object: &'w Object,
    member: &'w Member,
    figure: Figure,
}

enum Figure {
    /// A triangle, or a parallelogram of two. The rows give a point's place along two edges, and its height.
    Face {
        rows: [Vec4; 3],
        facets: (Facet, Option<Facet>),
        margin: f32,
    },
    Sphere {
        center: Vec3,
        radius: f32,
    },
}

/// The centre and the radius in camera space, at shutter open, if an object is a whole, round sphere.
pub fn whole_sphere(object: &Object) -> Option<(Vec3, f32)> {
    let Form::Surface(surface) = &object.content.shapes().first()?.form else { return None };
    let (radius, placement) = (surface.implicit()?.whole_sphere()?, &object.placement.to_camera);
    let (matrix, scale) = (DMat3::from_mat4(*placement), placement.x_axis.length());
    let is_round = (matrix.transpose() * matrix / (scale * scale)).abs_diff_eq(DMat3::IDENTITY, 1e-6);
    is_round.then(|| (placement.w_axis.truncate().as_vec3(), (radius * scale) as f32))
}

fn faces(object: &Object, magnitude: f32) -> Vec<Figure> {
    let mut soup = Soup::default();
    soup.add(&object.content.shapes()[0], &object.placement.to_camera);
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| soup.positions[vertex as usize].as_dvec3());
    let (mut triangles, mut figures) =
        (soup.indices.iter().map(corners).zip(&soup.facets).peekable(), Vec::new());
    let rounding = f64::from(f32::EPSILON * magnitude);
    while let Some(([a, b, c], &facet)) = triangles.next() {
        let second =
            triangles.next_if(|&([e, f, d], _)| [e, f] == [a, c] && (a + c).distance(b + d) < 4.0 * rounding);
        let (u, v) = (b - a, second.map_or(c, |([.., d], _)| d) - a);
        let Some(normal) = u.cross(v).try_normalize() else { continue };
        let inverse = DMat3::from_cols(u, v, normal).inverse().transpose();
        let row = |row: DVec3| row.extend(-row.dot(a)).as_vec4();
        figures.push(Figure::Face {
            rows: [inverse.x_axis, inverse.y_axis, inverse.z_axis].map(row),
            facets: (facet, second.map(|second| *second.1)),
            margin: DOUBT + (32.0 * rounding * (inverse.x_axis.length() + inverse.y_axis.length())) as f32,
        });
    }
    figures
}

/// What sixteen rays have met so far.
struct Found<S: Simd> {
    t: Floats<S>,
    /// The index of the thing; -1 for none.
    thing: Floats<S>,
    /// Positive if the ray is sure to meet that thing.
    clearance: Floats<S>,
    /// Where the next nearest thing may be.
    second: Floats<S>,
}

impl<S: Simd> Found<S> {
    #[inline(always)]
    fn add(&mut self, index: Floats<S>, t: Floats<S>, may_meet: mask32x16<S>, clearance: Floats<S>) {
        let t = may_meet.select(t, Floats::splat(t.simd, f32::INFINITY));
        let is_nearer = t.simd_lt(self.t);
        self.second = self.second.min(t.max(self.t));
        self.t = t.min(self.t);
        self.thing = is_nearer.select(index, self.thing);
        self.clearance = is_nearer.select(clearance, self.clearance);
    }
}

#[inline(always)]
fn along<S: Simd>(row: Vec4, [x, y, z]: [Floats<S>; 3], w: f32) -> Floats<S> {
    x.mul_add(row.x, y.mul_add(row.y, z.mul_add(row.z, w)))
}

#[inline(always)]
fn dot<S: Simd>(a: [Floats<S>; 3], b: [Floats<S>; 3]) -> Floats<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
fn advance<S: Simd>(from: [Floats<S>; 3], way: [Floats<S>; 3], t: Floats<S>) -> [Floats<S>; 3] {
    [way[0].mul_add(t, from[0]), way[1].mul_add(t, from[1]), way[2].mul_add(t, from[2])]
}

impl<'w> Few<'w> {
    /// `None` if there is more in the world, or if some rays do not see all of it.
    pub fn new(world: &'w World<'w>) -> Option<Self> {
        let (mut things, mut room) = (Vec::new(), MOST_TRIANGLES);
        for (object, member) in world.frame.scene.objects.iter().zip(&world.root().members) {
            let kinds = [RayKind::Camera, RayKind::Specular, RayKind::Diffuse, RayKind::Transmission];
            let is_plain = kinds.into_iter().all(|kind| member.is_seen_by(kind))
                && !(member.dissolves
                    || member.is_one_sided
                    || member.motion.is_some()
                    || object.solid.is_some());
            room = room
                .checked_sub(2 * flat::face_count(object.content.shapes().first()?))
                .filter(|_| is_plain)?;
            let figures = match member.body {
                Body::Pooled | Body::Polygons(_) => faces(object, member.magnitude),
                Body::Quadric(_) => {
                    whole_sphere(object).map(|(center, radius)| vec![Figure::Sphere { center, radius }])?
                }
                _ => return None,
            };
            things.extend(figures.into_iter().map(|figure| Thing { object, member, figure }));
        }
        let mut fronts = vec![Vec::new(); world.frame.scene.objects.len()];
        for &Thing { object, member, ref figure } in &things {
            let Figure::Face { facets: (first, second), .. } = *figure else { continue };
            for facet in second.into_iter().chain([first]) {
                let hit = Hit { object, member, t: 0.0, place: Place::Flat { facet, weights: [0.0; 2] } };
                let fronts = &mut fronts[member.rank as usize];
                fronts.resize(fronts.len().max(facet.index() + 1), None);
                fronts[facet.index()] = hit.front().and_then(Vec3A::try_normalize);
            }
        }
        Some(Self { things, fronts })
    }

    /// For [`Hit::contact_with`].
    #[inline(always)]
    pub fn front(&self, hit: &Hit) -> Option<Vec3A> {
        let Place::Flat { facet, .. } = hit.place else { return None };
        *self.fronts[hit.member.rank as usize].get(facet.index())?
    }

    /// For up to sixteen rays: each one's nearest thing and its distance, a bit for each that surely
    /// meets that, and a bit for each that is in doubt.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, queries: &[Query]) -> ([[f32; LANES]; 2], [u32; 2]) {
        let mut planes = [[0.0; LANES]; 9];
        for (lane, Query { ray, leaving, .. }) in queries.iter().take(LANES).enumerate() {
            let (origin, way) = (ray.origin, ray.direction);
            let values =
                [origin.x, origin.y, origin.z, way.x, way.y, way.z, ray.near, ray.far, leaving.reach];
            (0..9).for_each(|plane| planes[plane][lane] = values[plane]);
        }
        let origin = [
            Floats::load_array(simd, planes[0]),
            Floats::load_array(simd, planes[1]),
            Floats::load_array(simd, planes[2]),
        ];
        let way = [
            Floats::load_array(simd, planes[3]),
            Floats::load_array(simd, planes[4]),
            Floats::load_array(simd, planes[5]),
        ];
        let (near, far) = (Floats::load_array(simd, planes[6]), Floats::load_array(simd, planes[7]));
        let (first, never) = (near - near.abs() * DOUBT, Floats::splat(simd, f32::INFINITY));
        let mut found = Found { t: never, thing: Floats::splat(simd, -1.0), clearance: never, second: never };
        let inverse_length2 = 1.0 / dot(way, way);
        let mut index = found.thing;
        for thing in &self.things {
            index += 1.0;
            match thing.figure {
                Figure::Face { rows: [u, v, height], facets, margin } => {
                    let t = along(-height, origin, -height.w) / along(height, way, 0.0);
                    let point = advance(origin, way, t);
                    let (u, v) = (along(u, point, u.w), along(v, point, v.w));
                    let inside = u.min(v).min(1.0 - if facets.1.is_some() { u.max(v) } else { u + v });
                    found.add(index, t, inside.simd_gt(-margin) & t.simd_gt(first), inside - margin);
                }
                Figure::Sphere { center, radius } => {
                    let from = [origin[0] - center.x, origin[1] - center.y, origin[2] - center.z];
                    let middle = -dot(from, way) * inverse_length2;
                    let closest = advance(from, way, middle);
                    let depth = radius * radius - dot(closest, closest);
                    let margin = (dot(from, from).sqrt() + center.abs().max_element())
                        * (radius * 32.0 * f32::EPSILON);
                    let half = ((depth + margin).max(0.0) * inverse_length2).sqrt();
                    let t = middle - (depth.max(0.0) * inverse_length2).sqrt();
                    let is_clear = depth.simd_gt(margin * 16.0) & (middle - half).simd_gt(near);
                    found.add(
                        index,
                        is_clear.select(t, (middle - half).max(near)),
                        depth.simd_gt(-margin) & (middle + half).simd_gt(first),
                        is_clear.select(never, -never),
                    );
                }
            }
        }
        let (low, high) = (found.t - found.t.abs() * DOUBT, found.t + found.t.abs() * DOUBT);
        let may_meet = found.thing.simd_ge(0.0) & low.simd_le(far) & near.simd_le(far);
        let is_apart =
            low.simd_gt(near.max(Floats::load_array(simd, planes[8]))) & high.simd_lt(far.min(found.second));
        let (meets, live) =
            (may_meet & found.clearance.simd_gt(0.0) & is_apart, (1 << queries.len().min(LANES)) - 1);
        (
            [found.thing.to_array(), found.t.to_array()],
            [meets.to_bitmask() as u32 & live, (may_meet & !meets).to_bitmask() as u32 & live],
        )
    }

    #[inline(always)]
    fn hit(&self, thing: f32, t: f32, Query { ray, .. }: &Query) -> Hit<'w> {
        let (&Thing { object, member, ref figure }, point) =
            (&self.things[thing as usize], ray.origin + ray.direction * t);
        let place = match *figure {
            Figure::Face { rows: [u, v, _], facets: (facet, second), .. } => {
                let (u, v) = (u.dot(point.extend(1.0)), v.dot(point.extend(1.0)));
                let shared = if second.is_some() { u.min(v) } else { 0.0 };
                let is_second = second.is_some() & (v > u);
                let (facet, weights) = std::hint::select_unpredictable(
                    is_second,
                    (second.unwrap_or(facet), [u, v - shared]),
                    (facet, [u - shared, v]),
                );
                Place::Flat { facet, weights }
            }
            Figure::Sphere { .. } => Place::Quadric { point: member.to_body.transform_point3(point.into()) },
        };
        Hit { object, member, t, place }
    }

    /// As [`Caster::nearest`], but in no order; or with `is_any`, as [`Caster::occluded`].
    #[simd]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        caster: &Caster<'w>,
        queries: &[Query],
        is_any: bool,
        arrivals: &mut Vec<Arrival<'w>>,
    ) {
        let (start, mut doubtful, mut rays) = (Instant::now(), Vec::new(), [0; 4]);
        for (first, packet) in (0..).step_by(LANES).zip(queries.chunks(LANES)) {
            let ([things, ts], [mut meets, doubts]) = self.test(simd, packet);
            packet.iter().for_each(|query| rays[query.kind as usize] += 1);
            while meets != 0 {
                let lane = meets.trailing_zeros() as usize % LANES;
                meets &= meets - 1;
                arrivals.push(Arrival {
                    ray: (first + lane) as u32,
                    hit: self.hit(things[lane], ts[lane], &packet[lane]),
                });
            }
            if doubts != 0 {
                doubtful.extend(
                    (0..LANES).filter(|lane| doubts >> lane & 1 != 0).map(|lane| (first + lane, None)),
                );
            }
        }
        doubtful.iter().for_each(|&(ray, _)| rays[queries[ray].kind as usize] -= 1);
        caster.with_tools(|tools| {
            tools.tally.rays.iter_mut().zip(rays).for_each(|(sum, count)| *sum += count);
            tools.tally.searching += start.elapsed();
        });
        if !doubtful.is_empty() {
            let goal = if is_any { Goal::Any } else { Goal::Nearest };
            caster.search(queries, &mut doubtful.into_iter(), (goal, ""), &mut |ray, hit, _| {
                arrivals.extend(hit.map(|hit| Arrival { ray: ray as u32, hit }))
            });
        }
    }
}
