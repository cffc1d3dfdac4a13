//! The seven quadrics. Each is a profile, along v, that u turns about the z axis.

use glam::{DVec3, DVec4, Vec3};

use crate::error::require_finite;
use crate::face::basis::Basis;
use crate::face::net::Control;
use crate::variable::Counts;
use crate::{Corners, Face, Form, Implicit, Net, Shape, ShapeError, Surface, Variable};

#[derive(Debug)]
struct Quadric {
    profile: Profile,
    /// In quarter turns.
    sweep: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Profile {
    Line([[f32; 3]; 2]),
    /// An arc in the xz plane about a centre on the x axis, with angles in quarter turns.
    Arc {
        centre: f32,
        radius: f32,
        angles: [f64; 2],
    },
    /// The parabola through the origin and the rim, between two fractions of the rim's height.
    Parabola {
        rim_radius: f32,
        rim_height: f32,
        heights: [f64; 2],
    },
}

/// Angles are in degrees. A sweep of more than a whole turn is cut to one.
impl Shape {
    pub fn sphere(
        radius: f32,
        z_min: f32,
        z_max: f32,
        theta_max: f32,
        variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        require_finite(DIMENSIONS, &[radius, z_min, z_max])?;
        let latitude = |z: f32| {
            let sine = if radius == 0.0 { 0.0 } else { f64::from(z) / f64::from(radius) };
            sine.clamp(-1.0, 1.0).asin() / std::f64::consts::FRAC_PI_2
        };
        let angles = [latitude(z_min), latitude(z_max)];
        revolve(Profile::Arc { centre: 0.0, radius, angles }, theta_max, variables)
    }

    pub fn cone(
        height: f32,
        radius: f32,
        theta_max: f32,
        variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        Self::hyperboloid([radius, 0.0, 0.0], [0.0, 0.0, height], theta_max, variables)
    }

    pub fn cylinder(
        radius: f32,
        z_min: f32,
        z_max: f32,
        theta_max: f32,
        variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        Self::hyperboloid([radius, 0.0, z_min], [radius, 0.0, z_max], theta_max, variables)
    }

    pub fn disk(
        height: f32,
        radius: f32,
        theta_max: f32,
        variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        Self::hyperboloid([radius, 0.0, height], [0.0, 0.0, height], theta_max, variables)
    }

    pub fn hyperboloid(
        start: [f32; 3],
        end: [f32; 3],
        theta_max: f32,
        variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        require_finite(DIMENSIONS, [start, end].as_flattened())?;
        revolve(Profile::Line([start, end]), theta_max, variables)
    }

    pub fn paraboloid(
        rim_radius: f32,
        z_min: f32,
        z_max: f32,
        theta_max: f32,
        variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        require_finite(DIMENSIONS, &[rim_radius, z_min, z_max])?;
        if z_max == 0.0 {
            return Err(ShapeError::Invalid("a paraboloid's zmax must not be 0".into()));
        }
        // There is no surface beyond the apex.
        let heights = [(f64::from(z_min) / f64::from(z_max)).max(0.0), 1.0];
        revolve(Profile::Parabola { rim_radius, rim_height: z_max, heights }, theta_max, variables)
    }

    pub fn torus(
        major_radius: f32,
        minor_radius: f32,
        phi_min: f32,
        phi_max: f32,
        theta_max: f32,
        variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        require_finite(DIMENSIONS, &[major_radius, minor_radius, phi_min, phi_max])?;
        let start = f64::from(phi_min) % 360.0 / 90.0;
        let angles = [start, start + sweep(f64::from(phi_max) - f64::from(phi_min))];
        revolve(Profile::Arc { centre: major_radius, radius: minor_radius, angles }, theta_max, variables)
    }
}

const DIMENSIONS: &str = "dimensions of a quadric";

fn sweep(degrees: f64) -> f64 {
    degrees.clamp(-360.0, 360.0) / 90.0
}

fn revolve(profile: Profile, theta_max: f32, mut variables: Vec<Variable>) -> Result<Shape, ShapeError> {
    require_finite(DIMENSIONS, &[theta_max])?;
    Counts::new(1, 4, 4).fit(&mut variables)?;
    let quadric = Quadric { profile, sweep: sweep(f64::from(theta_max)) };
    Ok(Shape::new(Form::Surface(Box::new(quadric)), variables))
}

impl Surface for Quadric {
    fn face_count(&self) -> usize {
        1
    }

    fn face(&self, _index: usize) -> Face {
        let along = |axis: DVec4, length: f32| axis * f64::from(length);
        let (basis, profile) = match self.profile {
            Profile::Line(ends) => {
                let [start, end] = ends.map(|end| DVec3::from(Vec3::from(end)).extend(1.0));
                (Basis::Bernstein(2), [start, end, DVec4::ZERO])
            }
            Profile::Arc { centre, radius, angles } => (
                Basis::Arc(angles),
                [along(DVec4::X, radius), along(DVec4::Z, radius), along(DVec4::X, centre) + DVec4::W],
            ),
            Profile::Parabola { rim_radius, rim_height, heights } => (
                Basis::Parabola(heights),
                [along(DVec4::X, rim_radius), along(DVec4::Z, rim_height), DVec4::W],
            ),
        };
        let mut control = [DVec4::ZERO; 16];
        for (row, point) in control.chunks_exact_mut(3).zip(profile) {
            // The parts of the turned point that go with the cosine, the sine and 1.
            row[0] = DVec4::new(point.x, point.y, 0.0, 0.0);
            row[1] = DVec4::new(-point.y, point.x, 0.0, 0.0);
            row[2] = DVec4::new(0.0, 0.0, point.z, point.w);
        }
        let control = Control::from_buf_and_len(control, 3 * basis.order());
        Face::Net(Net { bases: [Basis::Arc([0.0, self.sweep]), basis], rational: false, control })
    }

    fn corners(&self, _index: usize) -> Corners {
        Corners::WHOLE
    }

    fn sphere(&self) -> Option<f32> {
        let Profile::Arc { centre: 0.0, radius, angles: [start, end] } = self.profile else { return None };
        (self.sweep.abs() == 4.0 && (end - start).abs() >= 2.0).then_some(radius.abs())
    }

    fn implicit(&self) -> Option<Implicit> {
        Implicit::new(self.profile, self.sweep)
    }
}
