//! Displace: runs displacement shaders for the dicer, and finds how far they really move things.
//!
//! A declared displacement bound may be wrong or missing, so every displaced object is probed
//! before it is bounded. What the user should declare is reported at the end of the frame.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use tomales_diagnostics::{Diagnostic, Location, Log};
use tomales_geometry::dice::{Dicer, Displace, Displacement, Sites};
use tomales_scene::Attributes;
use tomales_shading::{Instance, Kind, Messages, Plane, Workspace};

use crate::frame::Frame;
use crate::subject::{Subject, label};
use crate::{Points, lock};

/// Probes for an object with a declared bound, and for one without.
const PROBES: [usize; 2] = [1024, 4096];
/// The bound is at least this many times the furthest probe, with a declared bound and without.
const PADDING: [f32; 2] = [1.25, 2.5];
/// A bound that is more than this many times what is used is worth tightening.
const WASTEFUL: f32 = 2.0;

pub struct Displacer<'a> {
    pub frame: &'a Frame<'a>,
    pub subject: &'a Subject,
    pub workspace: &'a mut Workspace,
    /// From the first grid that was displaced.
    pub messages: Option<Messages>,
}

fn store(planes: [Plane; 3], into: &mut [Vec<f32>; 3]) {
    planes.into_iter().zip(into).for_each(|(plane, values)| plane.copy_to(values));
}

impl Displace for Displacer<'_> {
    fn displace(&mut self, _: &Dicer, sites: &mut Sites) {
        let material = &self.subject.object.material;
        let displaced = material.displace(&Points::new(self.frame, self.subject, sites), self.workspace);
        let count = sites.len();
        store(displaced.position, &mut sites.vertices.position);
        store(displaced.normal, sites.shading_normal.insert([(); 3].map(|()| vec![0.0; count])));
        self.messages.get_or_insert(displaced.messages);
    }

    fn displace_positions(&mut self, _: &Dicer, sites: &mut Sites) {
        let material = &self.subject.object.material;
        let positions =
            material.displace_positions(&Points::new(self.frame, self.subject, sites), self.workspace);
        store(positions, &mut sites.vertices.position);
    }
}

/// What is known of one object's displacement, in camera space.
#[derive(Debug)]
pub struct Probed {
    pub displacement: Displacement,
    attributes: Arc<Attributes>,
    shader: Option<Arc<Instance>>,
    /// The bits of the furthest move so far. They order as the distances do.
    furthest: AtomicU32,
}

impl Probed {
    pub fn note_move(&self, distance: f32) {
        // Looking first spares the threads a fight over the line of the cache.
        if distance.to_bits() > self.furthest.load(Ordering::Relaxed) {
            self.furthest.fetch_max(distance.to_bits(), Ordering::Relaxed);
        }
    }
}

/// Every displaced object of a frame.
#[derive(Default)]
pub struct Displacements(Mutex<Vec<Arc<Probed>>>);

/// The worst of the objects that share a name and a declared bound, in the units of that bound.
#[derive(Default)]
struct Usage {
    furthest: f32,
    held: bool,
    /// The first request for one of their shaders.
    place: Option<Box<Location>>,
}

impl Displacements {
    /// Probes an object, if its shader moves points.
    pub fn probe(&self, frame: &Frame, subject: &Subject, workspace: &mut Workspace) -> Option<Arc<Probed>> {
        let needs = subject.object.material.needs();
        needs.moves_points.then(|| {
            let attributes = subject.object.attributes.clone();
            let declared = attributes.displacement_bound.as_ref().map_or(0.0, |bound| bound.camera_radius());
            let undeclared = usize::from(declared <= 0.0);
            let mut displacer = Displacer { frame, subject, workspace, messages: None };
            let uses_neighbours = needs.positions.depends_on_spacing();
            let found = subject.dicer.probe_displacement(PROBES[undeclared], uses_neighbours, &mut displacer);
            let bound = (1.01 * declared).max(PADDING[undeclared] * found);
            let displacement = Displacement { bound, found, uses_neighbours };
            let shader = subject
                .object
                .material
                .instances()
                .find(|own| own.shader().kind() == Kind::Displacement)
                .cloned();
            let probed = Arc::new(Probed {
                displacement,
                attributes,
                shader,
                furthest: AtomicU32::new(found.to_bits()),
            });
            lock(&self.0).push(probed.clone());
            probed
        })
    }

    /// Warns of bounds that are missing or too small, and returns notes on those that are too large.
    pub fn report(&self, log: &Log) -> Vec<String> {
        let mut usages: BTreeMap<(String, String, u32), Usage> = BTreeMap::new();
        for probed in lock(&self.0).iter() {
            let (name, displacement_bound) =
                (label(&probed.attributes), &probed.attributes.displacement_bound);
            let (space, radius, unit) = displacement_bound
                .as_ref()
                .map_or(("camera", 0.0, 1.0), |bound| (&bound.space, bound.radius, bound.unit));
            let furthest = f32::from_bits(probed.furthest.load(Ordering::Relaxed));
            let usage = usages.entry((name, space.into(), radius.to_bits())).or_default();
            usage.furthest = usage.furthest.max(furthest / unit);
            usage.held |= furthest > probed.displacement.bound;
            if let Some(place) = probed.shader.as_ref().and_then(|shader| shader.place.as_ref())
                && usage
                    .place
                    .as_ref()
                    .is_none_or(|first| (&place.file, place.line) < (&first.file, first.line))
            {
                usage.place = Some(place.clone());
            }
        }
        let mut notes = Vec::new();
        for ((name, space, radius), Usage { furthest, held, place }) in usages {
            let declared = f32::from_bits(radius);
            let mend = format!(
                "declare Attribute \"displacementbound\" \"sphere\" [{}] \"coordinatesystem\" [\"{space}\"]",
                rounded_up(furthest)
            );
            let fault = if declared > 0.0 {
                format!("more than its bound of {declared}")
            } else {
                "with no bound".into()
            };
            let message = format!("{name} is displaced by {}, {fault}", rounded_up(furthest));
            if held {
                let error = Diagnostic::error(format!("{message}, and its peaks were flattened"));
                log.report(Diagnostic { location: place, ..error.with_note(mend) });
            } else if furthest > 1.01 * declared {
                log.report(Diagnostic { location: place, ..Diagnostic::warning(message).with_note(mend) });
            } else if declared > WASTEFUL * furthest {
                let used = 100.0 * furthest / declared;
                notes.push(format!("{name} uses {used:.0}% of its displacement bound of {declared}: {mend}"));
            }
        }
        notes
    }
}

/// To two significant digits.
fn rounded_up(value: f32) -> f32 {
    let unit = 10_f64.powf(f64::from(value.max(f32::MIN_POSITIVE)).log10().floor() - 1.0);
    ((f64::from(value) / unit - 1e-3).ceil().max(0.0) * unit) as f32
}
