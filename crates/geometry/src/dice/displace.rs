//! Displacement that never tears, in camera space.
//!
//! A border vertex is displaced by itself, from nothing but its place on the surface, so every grid
//! that shares it moves it alike. No point moves further than the bound that culling relied on.

use glam::Vec3;
use tomales_math::Axis;
use tomales_math::hash::Stream;
use tomales_math::planes::{set_vector, vector_at, vectors};

use super::cluster::element_count;
use super::sites::{Layout, Steps};
use super::{Dicer, POSITIONS, Scratch, Sites};
use crate::{Face, Form};

/// A displacement shader.
pub trait Displace {
    /// Changes the positions and `shading_normal` of the shading points of a grid.
    fn displace(&mut self, dicer: &Dicer, sites: &mut Sites);

    /// Changes positions alone.
    fn displace_positions(&mut self, dicer: &Dicer, sites: &mut Sites);
}

/// How far an object's points move, in camera space.
#[derive(Clone, Copy, Debug)]
pub struct Displacement {
    /// Nothing moves further than this.
    pub bound: f32,
    /// The furthest that a probe moved.
    pub found: f32,
    /// Whether positions depend on derivatives or on the spacing of points.
    pub uses_neighbours: bool,
}

/// Points on one face.
pub(super) struct Run<'a> {
    pub index: u32,
    pub face: &'a Face,
    pub parameters: &'a [[f64; 2]],
}

impl Displacement {
    pub(super) fn is_near_eye(&self, point: Vec3) -> bool {
        point.length() < 8.0 * self.found
    }
}

impl Dicer {
    /// Declares that the object is displaced.
    pub fn set_displacement(&mut self, displacement: Displacement) {
        // Shaders work in single precision, far from the eye perhaps: closer than this, their
        // rounding would be measured as detail.
        let noise = 1e-4 * self.to_camera.w_axis.truncate().length() as f32;
        self.ruler = self.ruler.with_floor(noise.max(displacement.found / 256.0));
        self.displacement = Some(displacement);
    }

    /// The furthest that `shader` moves any of about `count` points spread over the object.
    pub fn probe_displacement(&self, count: usize, uses_neighbours: bool, shader: &mut dyn Displace) -> f32 {
        let elements = element_count(self.shape());
        let chosen = elements.min(count / 9);
        let side = (count / chosen.max(1)).isqrt();
        let mut random = Stream::new(0);
        let mut furthest = 0.0_f32;
        for element in (0..chosen).map(|index| (index * elements / chosen) as u32) {
            // A lattice that is set in at random does not fall into step with a periodic pattern.
            let [us, vs] = [(); 2].map(|()| {
                let [before, after] = [(); 2].map(|()| f64::from(random.between(0.0, 0.4)) / side as f64);
                (before, (1.0 - before - after) / side as f64)
            });
            let steps = |(start, step): (f64, f64), first: usize| Steps {
                first: start + step * first as f64,
                step,
                count: (side - first).min(32) as u16 + 1,
            };
            for block in 0..side.div_ceil(32).pow(2) {
                let (column, row) = (block % side.div_ceil(32), block / side.div_ceil(32));
                let mut sites =
                    self.probe_sites(element, [steps(us, 32 * column), steps(vs, 32 * row)], uses_neighbours);
                let before: Vec<Vec3> = sites.positions().collect();
                shader.displace_positions(self, &mut sites);
                let moves = sites.positions().zip(before).map(|(after, before)| after.distance(before));
                furthest = moves.filter(|distance| distance.is_finite()).fold(furthest, f32::max);
            }
        }
        furthest
    }

    fn probe_sites(&self, element: u32, steps: [Steps; 2], uses_neighbours: bool) -> Sites {
        let mut sites = Sites::default();
        match &self.shape().form {
            Form::Points(_) => return self.particle_sites(0, &[element]),
            Form::Curves(_) => self.evaluate_ribbon(0, element, steps, &mut sites.vertices),
            _ => self.face(0, element).evaluate(
                &steps[0].list(),
                &steps[1].list(),
                self.wanted(),
                &mut sites.vertices,
            ),
        }
        sites.push_lattice(element, steps);
        if uses_neighbours && self.surface(0).is_some() {
            // A filtered shader would leave out the detail that is finer than the probes are apart.
            let parameters = sites.parameters_of(&sites.spans[0]);
            sites.clear();
            self.push_with_neighbours(&mut sites, element, &self.face(0, element), &parameters);
        }
        self.orient(&mut sites);
        sites
    }

    /// Displaces the shading points of a grid, and turns their geometric normals to match.
    pub(super) fn displace(&self, sites: &mut Sites, shader: &mut dyn Displace) {
        let Some(displacement) = self.displacement else { return };
        let before = sites.vertices.position.clone();
        shader.displace(self, sites);
        hold(sites, &before, displacement.bound);
        let tangent = |axis: Axis| {
            sites.vertices.position.each_ref().map(|values| {
                let mut slopes = vec![0.0; values.len()];
                self.differentiate(sites, axis, values, &mut slopes);
                slopes
            })
        };
        let (across, along) = (tangent(Axis::U), tangent(Axis::V));
        for (index, (across, along)) in vectors(&across).zip(vectors(&along)).enumerate() {
            if let Some(normal) = across.cross(along).try_normalize() {
                set_vector(&mut sites.vertices.normal, index, normal * self.orientation());
            }
        }
    }

    /// Appends the positions, after displacement, of points that have no lattice around them.
    pub(super) fn scattered_positions<'a>(
        &self,
        key: usize,
        runs: impl Iterator<Item = Run<'a>>,
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
        out: &mut Vec<Vec3>,
    ) {
        let Some(displacement) = self.displacement else {
            scratch.probes.clear();
            runs.for_each(|run| run.face.evaluate_points(run.parameters, POSITIONS, &mut scratch.probes));
            out.extend(vectors(&scratch.probes.position));
            return;
        };
        let mut sites = scratch.sites(key, 0);
        for Run { index, face, parameters } in runs {
            if displacement.uses_neighbours {
                self.push_with_neighbours(&mut sites, index, face, parameters);
            } else {
                face.evaluate_points(parameters, self.wanted(), &mut sites.vertices);
                sites.push_scattered(index, parameters, Layout::Scattered);
            }
        }
        self.orient(&mut sites);
        let before = sites.vertices.position.clone();
        shader.displace_positions(self, &mut sites);
        hold(&mut sites, &before, displacement.bound);
        for span in &sites.spans {
            let count = span.points().len() / if span.layout == Layout::Offset { 3 } else { 1 };
            out.extend(span.points().take(count).map(|index| vector_at(&sites.vertices.position, index)));
        }
        scratch.recycle(sites);
    }
}

/// Pulls back points that moved further than `bound`, and puts back those that went nowhere real.
fn hold(sites: &mut Sites, before: &[Vec<f32>; 3], bound: f32) {
    // Rounding must not carry a held point past the bound.
    let limit = 0.999 * bound;
    // As bits, lengths keep their order and NaN is the longest.
    let moves = sites
        .positions()
        .zip(vectors(before))
        .map(|(after, before)| after.distance_squared(before).to_bits());
    sites.furthest_move = f32::from_bits(moves.max().unwrap_or(0)).sqrt();
    if sites.furthest_move <= limit {
        return;
    }
    sites.furthest_move = 0.0;
    for (index, before) in vectors(before).enumerate() {
        let after = vector_at(&sites.vertices.position, index);
        let distance = after.distance(before);
        if !distance.is_finite() {
            set_vector(&mut sites.vertices.position, index, before);
            continue;
        }
        sites.furthest_move = sites.furthest_move.max(distance);
        if distance > limit {
            set_vector(&mut sites.vertices.position, index, before + (after - before) * (limit / distance));
        }
    }
}
