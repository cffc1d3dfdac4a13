//! Hits as batches for the shading interpreter: those of one material go together, whatever their objects.
//!
//! A hit is shaded in the pose in which the Reyes hider shades its object. If the shaders take
//! derivatives, it gets neighbours that are the ray's width away.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec3, Vec3A};
use tomales_geometry::Form;
use tomales_geometry::dice::{Displace, Sites, Strike};
use tomales_hider::{Displacer, Frame, Points, Subject, follow_given_normals};
use tomales_math::planes::{set_vector, vector_at};
use tomales_scene::Content;
use tomales_shading::{
    Axis, Batch, Filled, Input, Material, Messages, RayInfo, RayKind, Tracer, Uses, Workspace, stride,
};

use crate::caster::Tools;
use crate::launch::Start;
use crate::member::Body;
use crate::{Caster, Hit, Launch, Query};

/// The most hits in a batch.
const BATCH_HITS: usize = 384;
const KEPT_SUBJECTS: usize = 1024;

#[derive(Clone, Copy)]
pub struct Arrival<'w> {
    /// The index of its query.
    pub ray: u32,
    pub hit: Hit<'w>,
}

/// The rays that found some hits.
#[derive(Clone, Copy)]
pub struct Incoming<'a> {
    pub queries: &'a [Query],
    /// The share of each in its sample; 1 for all if empty.
    pub weights: &'a [f32],
    pub info: RayInfo<'a>,
}

pub struct Hits<'a, 'w> {
    pub material: &'w Material,
    pub messages: Messages,
    /// The point of the batch at which each arrival is shaded, and its index among all arrivals.
    pub points: Vec<(u32, u32)>,
    frame: &'w Frame<'w>,
    parts: Vec<(Rc<Subject>, Sites)>,
    /// `I` and `E` at each point.
    sights: Vec<[Vec3; 2]>,
    launch: Launch<'a, 'w>,
    room: RefCell<Vec<f32>>,
}

impl<'w> Caster<'w> {
    /// Gathers arrivals into displaced batches. `uses` says what the program that `run` will choose asks for.
    pub fn shade<'a, 'u>(
        &'a self,
        incoming: Incoming<'a>,
        arrivals: &[Arrival<'w>],
        uses: &dyn Fn(&'w Material) -> &'u Uses,
        run: &mut dyn FnMut(&Hits<'a, 'w>, &mut Workspace),
    ) {
        let key = |(index, Arrival { hit, .. }): (usize, &Arrival)| {
            (
                Arc::as_ptr(&hit.object.material).addr(),
                std::ptr::from_ref(hit.object).addr(),
                hit.element(),
                index as u32,
            )
        };
        let mut order: Vec<_> = arrivals.iter().enumerate().map(key).collect();
        order.sort_unstable();
        // What a displacement shader tells the others belongs to one object's points.
        let displaces = |index: u32| arrivals[index as usize].hit.object.material.needs().displaces;
        let groups = order.chunk_by(|a, b| a.1 == b.1 || (a.0 == b.0 && !displaces(a.3)));
        self.with_tools(|tools| {
            tools.tally.hits_shaded += arrivals.len() as u64;
            for batch in groups.flat_map(|group| group.chunks(BATCH_HITS)) {
                let material = &*arrivals[batch[0].3 as usize].hit.object.material;
                let mut hits = Hits {
                    material,
                    messages: Messages::default(),
                    points: Vec::with_capacity(batch.len()),
                    frame: self.world.frame,
                    parts: Vec::new(),
                    sights: Vec::with_capacity(batch.len()),
                    launch: Launch::new(self, incoming.info),
                    room: RefCell::default(),
                };
                for part in batch.chunk_by(|a, b| a.1 == b.1) {
                    let indices: Vec<u32> = part.iter().map(|key| key.3).collect();
                    let subject = self.subject(&arrivals[indices[0] as usize].hit, uses(material));
                    hits.add(subject, &indices, (arrivals, incoming), uses(material).traces, tools);
                }
                run(&hits, &mut tools.workspace);
                hits.parts.into_iter().for_each(|(_, sites)| tools.dicing.recycle(sites));
            }
        });
    }

    fn subject(&self, hit: &Hit, uses: &Uses) -> Rc<Subject> {
        let uses = [uses, &hit.object.material.needs().displacement];
        let neighbours = uses.iter().any(|uses| uses.depends_on_spacing());
        let tangents = uses.iter().any(|uses| uses.reads(Input::DPdu) || uses.reads(Input::DPdv));
        let address = std::ptr::from_ref(hit.object).addr();
        let key = address | usize::from(neighbours) | usize::from(tangents) << 1;
        let mut subjects = self.subjects.borrow_mut();
        subjects.resize(KEPT_SUBJECTS, None);
        match &mut subjects[address / size_of_val(hit.object) % KEPT_SUBJECTS] {
            Some((known, subject)) if *known == key => subject.clone(),
            place => {
                let probed = if let Body::Diced(tessellation) = &hit.member.body {
                    tessellation.probed()
                } else {
                    None
                };
                let mut subject =
                    Subject::new(hit.object, self.world.frame).with_displacement(probed.cloned());
                (subject.dicer.wants_neighbours, subject.dicer.wants_tangents) = (neighbours, tangents);
                place.insert((key, Rc::new(subject))).1.clone()
            }
        }
    }
}

impl<'a, 'w> Hits<'a, 'w> {
    /// Adds the arrivals at one object.
    fn add(
        &mut self,
        subject: Rc<Subject>,
        indices: &[u32],
        (arrivals, incoming): (&[Arrival<'w>], Incoming),
        traces: bool,
        tools: &mut Tools,
    ) {
        let arrival = |owner: usize| {
            let Arrival { ray, hit } = &arrivals[indices[owner] as usize];
            (hit, &incoming.queries[*ray as usize], *ray as usize)
        };
        let strikes: Vec<Strike> =
            (0..indices.len()).map(arrival).map(|(hit, query, _)| hit.strike(query)).collect();
        let mut owners = Vec::with_capacity(strikes.len());
        let mut sites = subject.dicer.sites_at(&strikes, &mut tools.dicing, &mut owners);
        if self.material.needs().displaces {
            let mut displacer = Displacer {
                frame: self.frame,
                subject: &subject,
                workspace: &mut tools.workspace,
                messages: None,
            };
            displacer.displace(&subject.dicer, &mut sites);
            self.messages = displacer.messages.unwrap_or_default();
        }

        // `P` goes where the ray really is, unless the object has another shape by then, or is a point.
        let keeps_place = matches!(subject.object.content, Content::Deforming(_))
            || matches!(subject.dicer.shape().form, Form::Points(_));
        let by_camera = incoming.info.kind == RayKind::Camera;
        let mut misses = Vec::with_capacity(strikes.len());
        for (point, &owner) in owners.iter().enumerate() {
            let (owner, mut position) = (owner as usize, vector_at(&sites.vertices.position, point));
            let ((hit, query, ray), strike) = (arrival(owner), &strikes[owner]);
            let is_first = owner == misses.len();
            if is_first {
                misses.push(strike.position - position);
                self.points.push((self.sights.len() as u32, indices[owner]));
            }
            if !keeps_place {
                position += misses[owner];
                set_vector(&mut sites.vertices.position, point, position);
            }
            if subject.probed.is_some()
                && let Some(normal) = hit.front().and_then(Vec3A::try_normalize)
            {
                set_vector(&mut sites.vertices.normal, point, normal.into());
            }
            let incident = strike.direction * (hit.t * query.ray.direction.length());
            self.sights.push(match (by_camera, self.frame.optics.perspective) {
                (true, true) => [position, Vec3::ZERO],
                (true, false) => [Vec3::Z * position.z, Vec3::ZERO],
                (false, _) => [incident, position - incident],
            });
            if traces {
                let weight = incoming.weights.get(ray).copied().unwrap_or(1.0);
                let drift = if keeps_place { misses[owner] } else { Vec3::ZERO };
                self.launch.starts.push(is_first.then(|| {
                    let mut start = Start::at_hit(hit, query, position, drift, weight);
                    let exact = hit.is_diced().then_some(&sites.vertices.normal);
                    if let Some(normals) = sites.shading_normal.as_ref().or(exact).filter(|_| !keeps_place) {
                        start.departure =
                            start.departure.with_smooth_normal(vector_at(normals, point).into());
                    }
                    start
                }));
            }
        }
        follow_given_normals(&mut sites, &subject);
        self.parts.push((subject, sites));
    }

    fn each_part(&self) -> impl Iterator<Item = (usize, Points<'_>)> {
        self.parts.iter().scan(0, |next, (subject, sites)| {
            Some((std::mem::replace(next, *next + sites.len()), Points::new(self.frame, subject, sites)))
        })
    }
}

impl Batch for Hits<'_, '_> {
    fn len(&self) -> usize {
        self.sights.len()
    }

    fn fill(&self, input: Input, out: &mut [f32]) -> Filled {
        let whole = stride(self.len());
        if matches!(input, Input::I | Input::E) {
            for (axis, plane) in out.chunks_mut(whole).enumerate() {
                let sights = plane.iter_mut().zip(&self.sights);
                sights.for_each(|(out, sight)| *out = sight[usize::from(input == Input::E)][axis]);
            }
            return Filled::Varying;
        }
        let room = &mut *self.room.borrow_mut();
        for (first, points) in self.each_part() {
            let (count, own) = (points.len(), stride(points.len()));
            if count == self.len() {
                return points.fill(input, out);
            }
            room.resize(out.len() / whole * own, 0.0);
            let filled = points.fill(input, room);
            for (index, plane) in out.chunks_mut(whole).enumerate() {
                match filled {
                    Filled::Uniform => plane[first..first + count].fill(room[index]),
                    Filled::Varying => {
                        plane[first..first + count].copy_from_slice(&room[index * own..][..count])
                    }
                }
            }
        }
        Filled::Varying
    }

    fn string(&self, variable: usize, element: usize, mut point: usize) -> &str {
        for (subject, sites) in &self.parts {
            if point < sites.len() {
                return subject.dicer.string(sites, variable, element, point);
            }
            point -= sites.len();
        }
        ""
    }

    fn differentiate(&self, axis: Axis, values: &[f32], out: &mut [f32]) {
        self.each_part()
            .for_each(|(first, points)| points.differentiate(axis, &values[first..], &mut out[first..]));
    }

    fn tracer(&self) -> Option<&dyn Tracer> {
        Some(&self.launch)
    }
}
