//! The transform of one request, and how it passes into that of the next key of a motion block.
//!
//! Matrices are split into translation, rotation and stretch and each is interpolated by itself, so
//! that a turning object keeps its shape (Shoemake and Duff 1992, "Matrix animation and polar decomposition").

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Kept apart because its angle, in radians, may exceed half a turn. The axis has length 1.
    Rotation {
        angle: f64,
        axis: DVec3,
    },
    Matrix(DMat4),
}

impl Step {
    /// `None` if there is no axis to turn about.
    pub fn rotation(degrees: f32, axis: DVec3) -> Option<Self> {
        let axis = axis.try_normalize().or((degrees == 0.0).then_some(DVec3::Z))?;
        Some(Self::Rotation { angle: f64::from(degrees).to_radians(), axis })
    }

    /// Moves points parallel to `along` so that `from` turns towards it. `None` if it cannot turn so far.
    pub fn skew(degrees: f32, from: DVec3, along: DVec3) -> Option<Self> {
        let along = along.try_normalize()?;
        let across = from.reject_from_normalized(along).try_normalize()?;
        let before = from.dot(along).atan2(from.dot(across));
        let after = before + f64::from(degrees).to_radians();
        let shift = along * (after.tan() - before.tan());
        let shear = DMat3::IDENTITY + DMat3::from_cols(shift * across.x, shift * across.y, shift * across.z);
        (after.abs() < std::f64::consts::FRAC_PI_2).then(|| Self::Matrix(DMat4::from_mat3(shear)))
    }

    /// Divides x and y by `z tan(fov / 2)`, and takes z to `1 - 1 / z`.
    pub fn perspective(degrees: f32) -> Option<Self> {
        let slope = (f64::from(degrees) / 2.0).to_radians().tan();
        let matrix =
            DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::new(0.0, 0.0, slope, slope), DVec4::Z * -slope);
        (degrees > 0.0 && degrees < 180.0).then_some(Self::Matrix(matrix))
    }

    pub fn matrix(&self) -> DMat4 {
        match *self {
            Self::Rotation { angle, axis } => DMat4::from_axis_angle(axis, angle),
            Self::Matrix(matrix) => matrix,
        }
    }
}

/// The way from one step to another.
#[derive(Clone, Debug)]
pub enum Passage {
    Spin { axis: DVec3, angles: [f64; 2] },
    Decomposed([Parts; 2]),
    Straight([DMat4; 2]),
}

impl Passage {
    pub fn new(from: &Step, to: &Step) -> Self {
        if let (&Step::Rotation { angle: start, axis: first }, &Step::Rotation { angle: end, axis }) =
            (from, to)
        {
            // A turn of nothing has any axis.
            let axis = if end == 0.0 { first } else { axis };
            if start == 0.0 || first.cross(axis).length() < 1e-7 {
                return Self::Spin { axis, angles: [start * first.dot(axis).signum(), end] };
            }
        }
        let ends = [from.matrix(), to.matrix()];
        match ends.map(Parts::of) {
            [Some(start), Some(end)]
                if start.mirrored == end.mirrored && start.rotation.angle_between(end.rotation) > 1e-6 =>
            {
                Self::Decomposed([start, end])
            }
            _ => Self::Straight(ends),
        }
    }

    /// The transform `share` of the way along.
    pub fn at(&self, share: f64) -> DMat4 {
        match self {
            Self::Spin { axis, angles: [start, end] } => {
                DMat4::from_axis_angle(*axis, start + (end - start) * share)
            }
            Self::Straight([start, end]) => *start + (*end - *start) * share,
            Self::Decomposed([start, end]) => {
                let rotation = DMat3::from_quat(start.rotation.slerp(end.rotation, share).normalize());
                let stretch = start.stretch + (end.stretch - start.stretch) * share;
                DMat4::from_translation(start.translation.lerp(end.translation, share))
                    * DMat4::from_mat3(rotation * stretch)
            }
        }
    }

    /// The angle turned on the whole way, in radians.
    pub fn turn(&self) -> f64 {
        match self {
            Self::Spin { angles: [start, end], .. } => (end - start).abs(),
            Self::Decomposed([start, end]) => start.rotation.angle_between(end.rotation),
            Self::Straight(_) => 0.0,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Parts {
    translation: DVec3,
    rotation: DQuat,
    /// Negated if the matrix mirrors.
    stretch: DMat3,
    mirrored: bool,
}

impl Parts {
    /// `None` for a matrix that is projective or flattens space.
    fn of(matrix: DMat4) -> Option<Self> {
        let linear = DMat3::from_mat4(matrix);
        let mirrored = linear.determinant() < 0.0;
        if matrix.row(3) != DVec4::W || !linear.determinant().is_normal() {
            return None;
        }
        // Newton's iteration for the nearest rotation, scaled so that it converges in a few steps.
        let mut nearest = if mirrored { -linear } else { linear };
        for _ in 0..40 {
            let scaled = nearest * nearest.determinant().cbrt().recip();
            nearest = (scaled + scaled.inverse().transpose()) * 0.5;
            if nearest.abs_diff_eq(scaled, 1e-13) {
                return Some(Self {
                    translation: matrix.w_axis.truncate(),
                    rotation: DQuat::from_mat3(&nearest).normalize(),
                    stretch: nearest.transpose() * linear,
                    mirrored,
                });
            }
        }
        None
    }
}
