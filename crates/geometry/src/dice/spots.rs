//! Where rays hit a shape: the places of a grid's vertices, and shading points at such places.

use glam::{DVec2, DVec3, Vec3};
use tomales_math::Axis;
use tomales_math::planes::vector_at;

use super::sites::{Layout, Steps};
use super::{Dicer, Grid, Scratch, Sites};
use crate::{Face, Form, Vertices, Wanted};

/// A place on a face or on a segment of a curve, or one point of a cloud.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    pub element: u32,
    pub parameters: [f64; 2],
}

/// Where a ray has hit, in the space that the dicer calls the camera's.
#[derive(Clone, Copy, Debug)]
pub struct Strike {
    /// On a flat face only the element counts, and `position` says the rest.
    pub spot: Spot,
    pub position: Vec3,
    /// The ray's direction, of unit length, and its width there.
    pub direction: Vec3,
    pub width: f32,
}

impl Strike {
    /// The change of a parameter that moves a point across the ray's width.
    fn step(&self, tangent: Vec3) -> f64 {
        let across = tangent.reject_from_normalized(self.direction).length().max(0.05 * tangent.length());
        // Neighbours that are only a few roundings apart would give noise for derivatives.
        let width = self.width.max(2e-5 * self.position.abs().max_element());
        f64::from(width / across).clamp(1e-12, 0.25)
    }
}

impl Grid {
    /// The place of each vertex. The grid must not be of facets.
    pub fn spots(&self) -> Vec<Spot> {
        let mut spots = Vec::with_capacity(self.positions[0].len());
        spots.extend(self.sites.particles.iter().map(|&element| Spot { element, parameters: [0.0; 2] }));
        for span in &self.sites.spans {
            let parameters = self.sites.parameters_of(span).into_iter();
            spots.extend(parameters.map(|parameters| Spot { element: span.element, parameters }));
        }
        for (blend, &parameters) in self.blends.iter().zip(&self.rim) {
            spots.push(Spot { element: spots[usize::from(blend.from)].element, parameters });
        }
        spots
    }
}

impl Sites {
    /// For a point of a grid that may be on the rim of its face, the way to a place further in.
    pub fn inward(&self, point: usize) -> Option<Vec3> {
        let span = self.spans.get(self.spans.partition_point(|span| span.end as usize <= point))?;
        let at = |point: usize| vector_at(&self.vertices.position, point);
        let Layout::Lattice(steps) = span.layout else {
            return Some(
                span.points().map(|other| at(other) - at(point)).sum::<Vec3>() / span.points().len() as f32,
            );
        };
        let (index, width) = (point - span.start as usize, usize::from(steps[0].count));
        let way = |steps: Steps, place: usize, pitch: usize| match steps.at(place as u16) {
            0.0 => at(point + pitch) - at(point),
            end if place + 1 == steps.count.into() && end > 1.0 - 0.01 * steps.step => {
                at(point - pitch) - at(point)
            }
            _ => Vec3::ZERO,
        };
        let ways = [way(steps[0], index % width, 1), way(steps[1], index / width, width)];
        let shortest = ways.map(Vec3::length).into_iter().filter(|&length| length > 0.0).reduce(f32::min)?;
        Some((ways[0].normalize_or_zero() + ways[1].normalize_or_zero()) * (0.5 * shortest))
    }
}

/// The parameters of the point of a bilinear face that is nearest to `point`.
pub fn bilinear_parameters([a, b, c, d]: [DVec3; 4], point: DVec3) -> [f64; 2] {
    let solve = |u: DVec3, v: DVec3, offset: DVec3| {
        let normal = u.cross(v);
        let step =
            DVec2::new(offset.cross(v).dot(normal), u.cross(offset).dot(normal)) / normal.length_squared();
        if step.is_finite() { step } else { DVec2::ZERO }
    };
    if c == d {
        // The apex has no derivatives, so it is never quite reached.
        let DVec2 { x, y } = solve(b - a, c - a, point - a);
        let v = y.clamp(0.0, 0.9999);
        return [(x / (1.0 - v)).clamp(0.0, 1.0), v];
    }
    let (twist, mut at) = (a - b - c + d, DVec2::splat(0.5));
    for _ in 0..8 {
        let (u, v) = (b - a + twist * at.y, c - a + twist * at.x);
        let step = solve(u, v, point - (a + (b - a) * at.x + v * at.y));
        at = (at + step).clamp(DVec2::ZERO, DVec2::ONE);
        if twist == DVec3::ZERO || step.length_squared() < 1e-9 {
            break;
        }
    }
    at.to_array()
}

fn push(planes: &mut [Vec<f32>; 3], vector: DVec3) {
    planes.iter_mut().zip(vector.as_vec3().to_array()).for_each(|(plane, value)| plane.push(value));
}

/// Hits come one to a face, too few for the vector code of [`Face::evaluate_points`].
fn evaluate_bilinear([a, b, c, d]: [DVec3; 4], [u, v]: [f64; 2], tangents: bool, out: &mut Vertices) {
    let twist = a - b - c + d;
    let (along_u, along_v) = (b - a + twist * v, c - a + twist * u);
    push(&mut out.position, a + (b - a) * u + along_v * v);
    let normal = if c == d { (b - a).cross(c - a) } else { along_u.cross(along_v) };
    push(
        &mut out.normal,
        normal.try_normalize().unwrap_or_else(|| (d - a).cross(c - b).normalize_or(DVec3::Z)),
    );
    if tangents {
        push(&mut out.u_tangent, along_u);
        push(&mut out.v_tangent, along_v);
    }
}

impl Dicer {
    /// Shading points for `strikes`, before displacement; those of one element should be adjacent.
    /// With `wants_neighbours` there are more points than strikes. `owners` gets the strike of each
    /// point, and a strike's own point comes before its neighbours.
    pub fn sites_at(&self, strikes: &[Strike], scratch: &mut Scratch, owners: &mut Vec<u32>) -> Sites {
        if let Form::Points(_) = self.shape().form {
            owners.extend(0..strikes.len() as u32);
            return self.struck_points(strikes);
        }
        let (mut sites, mut first) = (scratch.sites(0, strikes.len()), 0);
        let on_curve = self.surface(0).is_none();
        for run in strikes.chunk_by(|a, b| !on_curve && a.spot.element == b.spot.element) {
            let before = sites.len();
            if on_curve {
                self.push_on_curve(&run[0], &mut sites);
            } else {
                self.push_on_face(run, &mut sites);
            }
            owners.extend((first..first + run.len() as u32).cycle().take(sites.len() - before));
            first += run.len() as u32;
        }
        self.orient(&mut sites);
        sites
    }

    fn push_on_face(&self, strikes: &[Strike], sites: &mut Sites) {
        let (element, first, start) = (strikes[0].spot.element, sites.len(), sites.parameters.len());
        let face = self.face(0, element);
        let tangents = self.wants_tangents || self.wants_neighbours;
        let evaluate = |parameters: &[[f64; 2]], out: &mut Vertices| match face {
            Face::Bilinear(corners) => {
                parameters.iter().for_each(|&at| evaluate_bilinear(corners, at, tangents, out))
            }
            _ => face.evaluate_points(parameters, Wanted { normals: true, tangents }, out),
        };
        let is_diced = self.displacement.is_some() || self.keys.len() > 1;
        sites.parameters.extend(strikes.iter().map(|strike| match face {
            Face::Bilinear(corners) if !is_diced => bilinear_parameters(corners, strike.position.as_dvec3()),
            _ => strike.spot.parameters,
        }));
        evaluate(&sites.parameters[start..], &mut sites.vertices);
        if !self.wants_neighbours {
            return sites.push_span(element, strikes.len(), Layout::Scattered);
        }
        sites.push_span(element, 3 * strikes.len(), Layout::Offset);
        sites.offsets.resize(first + strikes.len(), [0.0; 2]);
        for axis in [Axis::U, Axis::V] {
            let extent = self.extent(&sites.spans[sites.spans.len() - 1], axis);
            let axis = axis as usize;
            for (index, strike) in strikes.iter().enumerate() {
                let tangents = [&sites.vertices.u_tangent, &sites.vertices.v_tangent][axis];
                let mut neighbour = sites.parameters[start + index];
                let step = strike.step(vector_at(tangents, first + index)).copysign(0.5 - neighbour[axis]);
                neighbour[axis] += step;
                sites.parameters.push(neighbour);
                sites.offsets[first + index][axis] = step as f32 * extent;
            }
        }
        evaluate(&sites.parameters[start + strikes.len()..], &mut sites.vertices);
        (0..2).for_each(|_| sites.offsets.extend_from_within(first..first + strikes.len()));
    }

    fn push_on_curve(&self, strike: &Strike, sites: &mut Sites) {
        let Spot { element, parameters } = strike.spot;
        let mut steps = parameters.map(|first| Steps { first, step: 1.0, count: 1 });
        if self.wants_neighbours {
            let along = strike.step(self.spine_chord(element));
            steps[0] = Steps { step: 0.25, count: 2, ..steps[0] };
            steps[1] = Steps { step: along, count: 2, ..steps[1] };
        }
        self.evaluate_ribbon(0, element, steps, &mut sites.vertices);
        sites.push_lattice(element, steps);
    }

    /// How far the points of a grid may lie from the two triangles of their polygon.
    pub fn warp(&self, sites: &Sites) -> f32 {
        let Form::Mesh(mesh) = &self.shape().form else { return 0.0 };
        let lattices = sites.spans.iter().filter(|span| matches!(span.layout, Layout::Lattice(_)));
        lattices.map(|span| mesh.warp(span.element as usize)).fold(0.0, f32::max) * self.scale()
    }
}
