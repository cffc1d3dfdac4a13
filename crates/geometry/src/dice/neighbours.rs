//! Derivatives for points that are displaced by themselves, in camera space.
//!
//! Each point gets two neighbours, a shading step away in `u` and `v`, that depend on nothing but the
//! point. Where surfaces meet, the two sides would choose different neighbours and so tear apart.
//! There a neighbour differs from its point in position only.

use tomales_math::Axis;
use tomales_math::planes::{set_vector, vector_at};

use super::cluster::element_count;
use super::sites::Layout;
use super::{Dicer, Sites};
use crate::{Face, Vertices, Wanted};

/// What a step is said to be where no parameter changes.
const NOMINAL_STEP: f32 = 1e-3;

/// What meets the rim of a face. Each is by the axis that runs into that rim.
struct Joins {
    /// Whether the face closes on itself.
    seams: [bool; 2],
    /// At 0 and at 1: whether the rim is a pole, or may have another face beyond it.
    foreign: [[bool; 2]; 2],
}

impl Joins {
    fn of(face: &Face, is_alone: bool) -> Self {
        if !is_alone {
            return Self { seams: [false; 2], foreign: [[true; 2]; 2] };
        }
        let point = |axis: usize, end: f64, along: f64| {
            if axis == 0 { face.point(end, along) } else { face.point(along, end) }.as_vec3()
        };
        Self {
            seams: [0, 1].map(|axis| point(axis, 0.0, 0.5) == point(axis, 1.0, 0.5)),
            foreign: [0, 1].map(|axis| [0.0, 1.0].map(|end| point(axis, end, 0.0) == point(axis, end, 0.5))),
        }
    }

    /// The axes along which a point's neighbour must have the point's own parameters.
    fn frozen(&self, point: [f64; 2]) -> [bool; 2] {
        let end = |axis: usize| [0.0, 1.0].iter().position(|&end| end == point[axis]);
        let is_foreign = (0..2).any(|axis| end(axis).is_some_and(|end| self.foreign[axis][end]));
        [0, 1].map(|axis| is_foreign || (self.seams[axis] && end(axis).is_some()))
    }
}

impl Dicer {
    /// Adds a span of points with their neighbours.
    pub(super) fn push_with_neighbours(
        &self,
        sites: &mut Sites,
        index: u32,
        face: &Face,
        parameters: &[[f64; 2]],
    ) {
        let wanted = Wanted { normals: true, tangents: true };
        let joins = Joins::of(face, element_count(self.shape()) == 1);
        let (first, count) = (sites.len(), parameters.len());
        face.evaluate_points(parameters, wanted, &mut sites.vertices);
        let mut all = parameters.to_vec();
        for axis in 0..2 {
            for (point, &start) in (first..).zip(parameters) {
                let Vertices { position, u_tangent, v_tangent, .. } = &sites.vertices;
                let speed = vector_at([u_tangent, v_tangent][axis], point).length();
                let step = f64::from(self.ruler.step_at(vector_at(position, point)) / speed).min(0.25);
                let mut neighbour = start;
                neighbour[axis] +=
                    if joins.frozen(start)[axis] { 0.0 } else { step.copysign(0.5 - start[axis]) };
                all.push(neighbour);
            }
            face.evaluate_points(&all[count * (1 + axis)..], wanted, &mut sites.vertices);
        }
        sites.push_scattered(index, &all, Layout::Offset);

        let extents = [Axis::U, Axis::V].map(|axis| self.extent(&sites.spans[sites.spans.len() - 1], axis));
        for (offset, &start) in parameters.iter().enumerate() {
            let (frozen, point) = (joins.frozen(start), first + offset);
            let step =
                |axis: usize| (all[count * (1 + axis) + offset][axis] - start[axis]) as f32 * extents[axis];
            sites.offsets.push([0, 1].map(|axis| if frozen[axis] { NOMINAL_STEP } else { step(axis) }));
            for axis in (0..2).filter(|&axis| frozen[axis]) {
                let Vertices { position, normal, u_tangent, v_tangent } = &mut sites.vertices;
                let (here, normal) = (vector_at(position, point), vector_at(normal, point));
                // Both sides of a seam have the same normal, and the same tangent along it.
                let direction = match (axis, frozen[1 - axis]) {
                    (_, true) => <[_; 2]>::from(normal.any_orthonormal_pair())[axis],
                    (0, false) => vector_at(v_tangent, point).cross(normal).normalize_or_zero(),
                    (_, false) => normal.cross(vector_at(u_tangent, point)).normalize_or_zero(),
                };
                set_vector(position, point + (1 + axis) * count, here + direction * self.ruler.step_at(here));
            }
        }
        (0..2).for_each(|_| sites.offsets.extend_from_within(first..first + count));
    }
}
