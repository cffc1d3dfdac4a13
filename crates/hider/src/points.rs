//! Points on one object, as a batch for the shading interpreter.

use glam::Vec3;
use tomales_geometry::dice::Sites;
use tomales_geometry::{Class, Form, Type};
use tomales_math::hash;
use tomales_shading::{Axis, Batch, Filled, Input, Tracer, stride};

use crate::{Frame, Subject};

/// The primitive's own normals, if it has any.
pub fn given_normals_at(sites: &Sites, subject: &Subject) -> Option<[Vec<f32>; 3]> {
    let (variable, count) = (subject.dicer.shape().normals_index()?, sites.len());
    let mut planes = vec![0.0; 3 * count];
    subject.dicer.variable(sites, variable, count, &mut planes);
    Some([0, 1, 2].map(|axis| planes[axis * count..][..count].to_vec()))
}

/// Where a primitive has its own normals, they say which side is out, whatever its winding.
pub fn follow_given_normals(sites: &mut Sites, subject: &Subject) {
    if subject.dicer.shape().normals_index().is_none() {
        return;
    }
    if sites.shading_normal.is_none() {
        sites.shading_normal = given_normals_at(sites, subject);
    }
    let (Some([sx, sy, sz]), [gx, gy, gz]) = (&sites.shading_normal, &mut sites.vertices.normal) else {
        return;
    };
    let shading = sx.iter().zip(sy).zip(sz);
    for (((gx, gy), gz), ((sx, sy), sz)) in gx.iter_mut().zip(gy).zip(gz).zip(shading) {
        let sign = 1_f32.copysign(*gx * sx + *gy * sy + *gz * sz);
        (*gx, *gy, *gz) = (*gx * sign, *gy * sign, *gz * sign);
    }
}

/// Points of one object, as the shading interpreter wants them.
pub struct Points<'a> {
    frame: &'a Frame<'a>,
    subject: &'a Subject,
    sites: &'a Sites,
    /// The identity of the grid, and its vertices at each key of the deformation. Absent during
    /// displacement, which must not depend on the grid that a point is in.
    grid: Option<(u32, &'a [Vec<Vec3>])>,
    pub tracer: Option<&'a dyn Tracer>,
}

impl<'a> Points<'a> {
    pub fn new(frame: &'a Frame<'a>, subject: &'a Subject, sites: &'a Sites) -> Self {
        Self { frame, subject, sites, grid: None, tracer: None }
    }

    pub fn of_grid(self, identity: u32, positions: &'a [Vec<Vec3>]) -> Self {
        Self { grid: Some((identity, positions)), ..self }
    }

    fn copy(&self, planes: &[Vec<f32>; 3], out: &mut [f32]) {
        out.chunks_mut(stride(self.len()))
            .zip(planes)
            .for_each(|(out, plane)| out[..plane.len()].copy_from_slice(plane));
    }

    /// The default `s` (0) or `t` (1).
    fn texture_coordinate(&self, axis: usize, out: &mut [f32]) {
        let dicer = &self.subject.dicer;
        let [a, b, c, d] = match dicer.shape().form {
            Form::Mesh(_) => [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]],
            _ => self.subject.object.attributes.texture_coordinates,
        }
        .map(|corner| corner[axis]);
        dicer.parametric(self.sites, |u, v| a + u * (b - a) + v * (c - a) + u * v * (a - b - c + d), out);
    }

    fn velocity(&self, out: &mut [f32]) -> Filled {
        let (motion, [open, close]) = (&self.subject.motion, self.frame.scene.shutter);
        let Some((_, positions)) = self.grid.filter(|_| !motion.is_still()) else {
            return Filled::uniform(&[0.0; 3], out);
        };
        let (mut first, mut last) = (Vec::new(), Vec::new());
        let poses = motion.pose(0, positions, &mut first).iter().zip(motion.pose(
            motion.times.len() - 1,
            positions,
            &mut last,
        ));
        for (point, (from, to)) in poses.take(self.len()).enumerate() {
            let velocity = ((to - from) / (close - open)).to_array();
            (0..3).for_each(|axis| out[axis * stride(self.len()) + point] = velocity[axis]);
        }
        Filled::Varying
    }
}

impl Batch for Points<'_> {
    fn len(&self) -> usize {
        self.sites.len()
    }

    fn fill(&self, input: Input, out: &mut [f32]) -> Filled {
        let Self { frame, subject: Subject { object, dicer, .. }, sites, .. } = *self;
        let ([open, close], stride) = (frame.scene.shutter, stride(self.len()));
        let normals = dicer.shape().normals_index();
        match input {
            Input::P => self.copy(&sites.vertices.position, out),
            Input::I if frame.optics.perspective => self.copy(&sites.vertices.position, out),
            Input::I => {
                out.fill(0.0);
                out[2 * stride..][..self.len()].copy_from_slice(&sites.vertices.position[2]);
            }
            Input::E => return Filled::uniform(&Vec3::ZERO.to_array(), out),
            Input::Ng => self.copy(&sites.vertices.normal, out),
            Input::N => match (&sites.shading_normal, normals) {
                (Some(normal), _) => self.copy(normal, out),
                (None, Some(variable)) => dicer.variable(sites, variable, stride, out),
                (None, None) => self.copy(&sites.vertices.normal, out),
            },
            Input::Variable(index) if normals == Some(index) => return self.fill(Input::N, out),
            Input::Variable(index) => {
                let variable = &dicer.shape().variables[index];
                if variable.class == Class::Constant
                    && matches!(variable.kind, Type::Float | Type::Color | Type::Matrix)
                {
                    return Filled::uniform(&variable.floats[..variable.width()], out);
                }
                dicer.variable(sites, index, stride, out);
            }
            Input::U => dicer.parametric(sites, |u, _| u, out),
            Input::V => dicer.parametric(sites, |_, v| v, out),
            Input::S => self.texture_coordinate(0, out),
            Input::T => self.texture_coordinate(1, out),
            Input::Du => dicer.spacing(sites, Axis::U, out),
            Input::Dv => dicer.spacing(sites, Axis::V, out),
            Input::DPdu | Input::DPdv => {
                let axis = if input == Input::DPdu { Axis::U } else { Axis::V };
                out.chunks_mut(stride)
                    .enumerate()
                    .for_each(|(component, out)| dicer.tangent(sites, axis, component, out));
            }
            Input::Cs => return Filled::uniform(&object.attributes.color, out),
            Input::Os => return Filled::uniform(&object.attributes.opacity, out),
            Input::Time => return Filled::uniform(&[open], out),
            Input::Dtime => return Filled::uniform(&[close - open], out),
            Input::DPdtime => return self.velocity(out),
            Input::Orientation => return Filled::uniform(&[dicer.orientation()], out),
            Input::ObjectToCamera => {
                return Filled::uniform(&dicer.to_camera().as_mat4().to_cols_array(), out);
            }
            Input::Seed => {
                let seed = hash::combine(object.identity, frame.scene.film.seed);
                for (out, position) in out.iter_mut().zip(sites.positions()) {
                    *out = f32::from_bits(
                        position
                            .to_array()
                            .map(|at| (at + 0.0).to_bits())
                            .into_iter()
                            .fold(seed, hash::combine),
                    );
                }
            }
            Input::GridSeed => {
                let identity = self.grid.map_or(object.identity, |(identity, _)| identity);
                return Filled::uniform(
                    &[f32::from_bits(hash::combine(identity, frame.scene.film.seed))],
                    out,
                );
            }
        }
        Filled::Varying
    }

    fn tracer(&self) -> Option<&dyn Tracer> {
        self.tracer
    }

    fn string(&self, variable: usize, element: usize, point: usize) -> &str {
        self.subject.dicer.string(self.sites, variable, element, point)
    }

    fn differentiate(&self, axis: Axis, values: &[f32], out: &mut [f32]) {
        self.subject.dicer.differentiate(self.sites, axis, values, out);
    }
}
