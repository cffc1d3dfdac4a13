//! One ray's way through the world: down groups, into bodies, and past what it must not hit.

use std::ops::ControlFlow::{self, Continue};

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3A};
use tomales_accel::{Counts, Crossing, Ray, Verdict};
use tomales_geometry::dice::Spot;
use tomales_geometry::{Form, Implicit};
use tomales_hider::{Phase, expand};
use tomales_scene::Object;
use tomales_shading::RayKind;

use crate::cache::Held;
use crate::caster::Tools;
use crate::group::{self, Group, Pool};
use crate::member::{Body, Member};
use crate::query::{Hit, Place, Query};
use crate::sheet::obey;
use crate::solid::SolidGroup;
use crate::strands::{Strands, Yarn};
use crate::tessellation::{Branch, Level};
use crate::world::World;

/// A ray does not meet the curves or points that it starts on within this many of their radii.
const OWN_RADII: f32 = 3.0;
/// A prime, so that refitting does not fall into step with the depth of a tessellation.
const VISITS_TO_A_REFIT: u64 = 251;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Nearest,
    Any,
    /// Any hit that is known to stop light, or else all the others.
    Shadow,
    /// Within a solid.
    All,
}

pub struct Search<'w, 'a> {
    pub world: &'w World<'w>,
    pub tools: &'a mut Tools,
    pub query: &'a Query,
    pub subset: &'a str,
    pub goal: Goal,
    pub trail: &'a mut Trail<'w>,
}

/// What one ray has met so far.
#[derive(Default)]
pub struct Trail<'w> {
    /// The index of its query.
    pub query: usize,
    /// Only hits later than this in [`Hit::order`] count.
    pub after: Option<(f32, u32, u32)>,
    pub found: Option<Hit<'w>>,
    /// The hits that did not end the search.
    pub passed: Vec<Hit<'w>>,
}

/// A member on a ray's way.
#[derive(Clone, Copy)]
struct Visit<'w> {
    object: &'w Object,
    member: &'w Member,
    phase: Phase,
}

impl<'w> Visit<'w> {
    #[inline(always)]
    fn hit(&self, t: f32, place: Place) -> Hit<'w> {
        Hit { object: self.object, member: self.member, t, place }
    }
}

impl<'w> Search<'w, '_> {
    #[inline(always)]
    fn sees(&self, object: &Object, member: &Member) -> bool {
        member.is_seen_by(self.query.kind)
            && (self.subset.is_empty()
                || matches!(member.body, Body::Procedural(_))
                || object.attributes.rays.is_in(self.subset))
    }

    #[inline(always)]
    fn enters(&self, object: &Object, member: &Member) -> bool {
        (self.goal == Goal::All || self.sees(object, member))
            && (!member.dissolves || (object.presence[0]..object.presence[1]).contains(&self.query.dissolve))
    }

    /// Whether a hit is on the surface that the ray leaves, or on a back that the camera does not see.
    #[inline(never)]
    fn passes(&self, hit: &Hit, is_own: bool, is_culled: bool) -> bool {
        let Query { ray, time, leaving, .. } = self.query;
        if let Place::Strand { radius, .. } = hit.place {
            return is_own && hit.t < OWN_RADII * radius;
        }
        let direction = hit.member.posed(ray, *time).direction;
        let is_back = hit.front().unwrap_or(Vec3A::ZERO).dot(direction) > 0.0;
        (is_culled && is_back) || (is_own && hit.t < leaving.reach && is_back == leaving.from_front)
    }

    #[inline(always)]
    fn judge(&mut self, hit: Hit<'w>) -> Verdict {
        if self.goal == Goal::All {
            self.trail.passed.push(hit);
            return Verdict::Ignore;
        }
        let leaving = &self.query.leaving;
        let is_own = (hit.t < leaving.reach || matches!(hit.place, Place::Strand { .. }))
            && leaving.is_from(hit.object);
        let is_culled = hit.member.is_one_sided && self.query.kind == RayKind::Camera;
        if (is_own || is_culled) && self.passes(&hit, is_own, is_culled) {
            return Verdict::Ignore;
        }
        match self.goal {
            Goal::Nearest => {
                // Between an object's own flat faces, the accelerator has settled the tie.
                let is_behind = self.trail.found.as_ref().is_some_and(|found| {
                    found.t == hit.t
                        && match hit.place {
                            Place::Flat { .. } => found.order() < hit.order(),
                            _ => found.order() <= hit.order(),
                        }
                });
                if is_behind || self.trail.after.is_some_and(|after| hit.order() <= after) {
                    return Verdict::Ignore;
                }
                self.trail.found = Some(hit);
                Verdict::Accept
            }
            Goal::Shadow if !hit.member.stops_shadow_rays => {
                self.trail.passed.push(hit);
                Verdict::Ignore
            }
            _ => {
                self.trail.found = Some(hit);
                Verdict::Stop
            }
        }
    }

    #[inline(always)]
    pub fn judge_pooled(
        &mut self,
        (objects, group): (&'w [Object], &'w Group),
        pool: &Pool,
        crossing: Crossing,
    ) -> Verdict {
        let index = pool.owners[crossing.triangle as usize] as usize;
        let (object, member) = (&objects[index], &group.members[index]);
        if !self.enters(object, member) {
            return Verdict::Ignore;
        }
        let facet = pool.polygons.facets[crossing.triangle as usize];
        self.judge(Hit {
            object,
            member,
            t: crossing.t,
            place: Place::Flat { facet, weights: [crossing.u, crossing.v] },
        })
    }

    /// Runs what is built on demand, and counts its time.
    #[cold]
    fn build<T>(&mut self, make: impl FnOnce(&'w World<'w>, &mut Tools) -> T) -> T {
        let start = std::time::Instant::now();
        let made = make(self.world, self.tools);
        self.tools.tally.building += start.elapsed();
        made
    }
}

#[simd]
fn group<'w, S: Simd>(
    simd: S,
    search: &mut Search<'w, '_>,
    objects: &'w [Object],
    group: &'w Group,
    ray: &mut Ray,
    counts: &mut Counts,
) -> ControlFlow<()> {
    if let Some(pool) = &group.pool {
        let is_ordered = search.goal == Goal::Nearest;
        let judge = |crossing| search.judge_pooled((objects, group), pool, crossing);
        if is_ordered {
            pool.polygons.triangles.intersect(simd, ray, counts, judge)?;
        } else {
            pool.polygons.triangles.occluded(simd, ray, counts, judge)?;
        }
    }
    let Some(boxes) = &group.boxes else { return Continue(()) };
    boxes.traverse(simd, ray, counts, |index, ray, counts| {
        part(simd, search, (objects, group), index, ray, counts)
    })
}

/// The member or solid in one of a group's boxes.
#[inline(always)]
pub fn part<'w, S: Simd>(
    simd: S,
    search: &mut Search<'w, '_>,
    (objects, group): (&'w [Object], &'w Group),
    index: u32,
    ray: &mut Ray,
    counts: &mut Counts,
) -> ControlFlow<()> {
    let index = index as usize;
    match index.checked_sub(objects.len()) {
        None => member(simd, search, &objects[index], &group.members[index], ray, counts),
        Some(index) => solid(simd, search, (objects, group), &group.solids[index], ray, counts),
    }
}

#[simd]
fn member<'w, S: Simd>(
    simd: S,
    search: &mut Search<'w, '_>,
    object: &'w Object,
    member: &'w Member,
    ray: &mut Ray,
    counts: &mut Counts,
) -> ControlFlow<()> {
    if !search.enters(object, member) {
        return Continue(());
    }
    let (time, frame) = (search.query.time, search.world.frame);
    let visit = Visit {
        object,
        member,
        phase: member.motion.as_ref().map_or(Phase::STILL, |motion| motion.phase_at(time)),
    };
    let inner = &mut member.in_body(&member.posed(ray, time));
    let flow = match &member.body {
        Body::Pooled => Continue(()),
        Body::Quadric(implicit) => quadric(search, visit, implicit, inner),
        Body::Polygons(prototype) => {
            let build = || search.build(|world, _| group::polygons(prototype, world, world.build));
            let polygons = prototype.polygons.get_or_init(build);
            polygons.triangles.intersect(simd, inner, counts, |crossing| {
                let facet = polygons.facets[crossing.triangle as usize];
                search.judge(visit.hit(crossing.t, Place::Flat { facet, weights: [crossing.u, crossing.v] }))
            })
        }
        Body::Strands(prototype) => {
            let all = prototype.strands.get_or_init(|| {
                let strands = search.build(|world, _| Yarn::of(object.content.shapes()).build(world.build));
                search.world.cache.count(strands.bytes());
                strands
            });
            strands(simd, search, visit, all, inner, counts)
        }
        Body::Diced(tessellation) => {
            let number = tessellation.level_for(search.query, object, frame);
            let level = tessellation.level(number, object, frame);
            diced(simd, search, &(visit, level, number), &level.root, inner, counts)
        }
        Body::Procedural(contents) => {
            let (objects, below) = contents.get_or_init(|| {
                search.build(|world, _| {
                    let objects = expand(object, frame);
                    let below = Group::new(&objects, Some(member.rank), world, world.build);
                    (objects, below)
                })
            });
            return group(simd, search, objects, below, ray, counts);
        }
    };
    ray.far = inner.far;
    flow
}

#[inline(always)]
fn quadric<'w>(
    search: &mut Search<'w, '_>,
    visit: Visit<'w>,
    implicit: &Implicit,
    ray: &mut Ray,
) -> ControlFlow<()> {
    let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
    for exact in implicit.crossings(origin, direction) {
        let t = exact as f32;
        if (ray.near..=ray.far).contains(&t) {
            let point = (origin + direction * exact).as_vec3();
            obey(search.judge(visit.hit(t, Place::Quadric { point })), t, ray)?;
        }
    }
    Continue(())
}

#[simd]
fn strands<'w, S: Simd>(
    simd: S,
    search: &mut Search<'w, '_>,
    visit: Visit<'w>,
    strands: &Strands,
    ray: &mut Ray,
    counts: &mut Counts,
) -> ControlFlow<()> {
    // For the camera they are parallel to the image, as the Reyes hider draws them.
    let is_camera = search.query.kind == RayKind::Camera && visit.member.motion.is_none();
    let facing = if is_camera { visit.member.to_body.matrix3.z_axis.into() } else { ray.direction };
    strands.intersect(simd, ray, (visit.phase, facing), counts, |t, spot, radius| {
        search.judge(visit.hit(t, Place::Strand { spot, radius }))
    })
}

fn is_trimmed_away(object: &Object, spot: Spot) -> bool {
    let Form::Surface(surface) = &object.content.shapes()[0].form else { return false };
    surface.trim().is_some_and(|trim| {
        let [a, b, c, d] = surface.corners(spot.element as usize).uv.map(Vec2::from);
        let [u, v] = spot.parameters.map(|parameter| parameter as f32);
        let at = a.lerp(b, u).lerp(c.lerp(d, u), v);
        !trim.keeps(at.x, at.y)
    })
}

#[simd]
fn diced<'w, S: Simd>(
    simd: S,
    search: &mut Search<'w, '_>,
    way: &(Visit<'w>, &Level, u8),
    branch: &Branch,
    ray: &mut Ray,
    counts: &mut Counts,
) -> ControlFlow<()> {
    let (&(visit, level, number), world) = (way, search.world);
    let node = match branch.slot.get() {
        Some(Some(node)) => Held::Staying(node),
        _ => world.cache.fill(&branch.slot, branch.key, &mut || {
            search.build(|world, tools| level.grow(branch, world.frame, world.build, tools))
        }),
    };
    if let Some(sheet) = &node.sheet {
        sheet.intersect(simd, ray, visit.phase, counts, |crossing| {
            let is_blocked = search.goal == Goal::Shadow && visit.member.stops_shadow_rays;
            let is_own =
                crossing.t < search.query.leaving.reach && search.query.leaving.is_from(visit.object);
            let (spot, normal) = if is_blocked && !is_own && !level.is_trimmed {
                Default::default()
            } else {
                sheet.describe(crossing, visit.phase)
            };
            if level.is_trimmed && is_trimmed_away(visit.object, spot) {
                return Verdict::Ignore;
            }
            search.judge(visit.hit(crossing.t, Place::Diced { spot, normal, level: number }))
        })?;
    }
    if let Some(discs) = &node.discs {
        strands(simd, search, visit, discs, ray, counts)?;
    }
    let Some(fit) = node.fits.newest() else { return Continue(()) };
    search.tools.visits += 1;
    if search.tools.visits.is_multiple_of(VISITS_TO_A_REFIT) {
        node.refit(world.build);
    }
    fit.boxes.traverse(simd, ray, counts, |index, ray, counts| {
        diced(simd, search, way, &node.branches[index as usize], ray, counts)
    })
}

#[simd]
fn solid<'w, S: Simd>(
    simd: S,
    search: &mut Search<'w, '_>,
    (objects, group): (&'w [Object], &'w Group),
    solid: &SolidGroup,
    ray: &mut Ray,
    counts: &mut Counts,
) -> ControlFlow<()> {
    let (goal, first) = (std::mem::replace(&mut search.goal, Goal::All), search.trail.passed.len());
    let mut whole = Ray { near: search.query.ray.near, far: f32::INFINITY, ..*ray };
    let _ = solid.boxes.traverse(simd, &mut whole, counts, |index, ray, counts| {
        let index = solid.members[index as usize] as usize;
        member(simd, search, &objects[index], &group.members[index], ray, counts)
    });
    search.goal = goal;
    if goal == Goal::All {
        // These are the contents of a procedural that is itself part of the solid.
        return Continue(());
    }
    let mut crossings = search.trail.passed.split_off(first);
    solid.keep_boundaries((whole.origin + whole.direction * whole.near).into(), &mut crossings);
    for hit in crossings {
        if (ray.near..=ray.far).contains(&hit.t) && search.sees(hit.object, hit.member) {
            obey(search.judge(hit), hit.t, ray)?;
        }
    }
    Continue(())
}
