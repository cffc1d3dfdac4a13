//! Uniform splines, as patches, patch meshes and curves use them, and their conversion to Bézier form.

use crate::ShapeError;

/// A cubic basis, and how many control vertices lie between one segment and the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CubicBasis {
    /// Row i holds the weights of the four control vertices in Bézier point i.
    pub(crate) to_bezier: [[f64; 4]; 4],
    pub(crate) step: usize,
    /// Whether `to_bezier` is the identity.
    bezier: bool,
}

impl CubicBasis {
    pub const BEZIER: Self = Self {
        to_bezier: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]],
        step: 3,
        bezier: true,
    };

    /// One of the five bases that RIB knows by name.
    pub fn named(name: &str, step: usize) -> Option<Self> {
        let sixths: [[i8; 4]; 4] = match name {
            "bezier" => return Some(Self { step, ..Self::BEZIER }),
            "b-spline" => [[1, 4, 1, 0], [0, 4, 2, 0], [0, 2, 4, 0], [0, 1, 4, 1]],
            "catmull-rom" => [[0, 6, 0, 0], [-1, 6, 1, 0], [0, 1, 6, -1], [0, 0, 6, 0]],
            "hermite" => [[6, 0, 0, 0], [6, 2, 0, 0], [0, 0, 6, -2], [0, 0, 6, 0]],
            "power" => [[0, 0, 0, 6], [0, 0, 2, 6], [0, 2, 4, 6], [6, 6, 6, 6]],
            _ => return None,
        };
        Some(Self {
            to_bezier: sixths.map(|row| row.map(|weight| f64::from(weight) / 6.0)),
            step,
            bezier: false,
        })
    }

    /// The basis whose matrix has these rows: the weights of t cubed, t squared, t and 1.
    pub fn new(matrix: [f32; 16], step: usize) -> Self {
        let columns = [0, 1, 2, 3].map(|column| {
            let [a, b, c, d] = [0, 4, 8, 12].map(|row| f64::from(matrix[row + column]));
            [d, d + c / 3.0, d + (2.0 * c + b) / 3.0, a + b + c + d]
        });
        let mut to_bezier = [0, 1, 2, 3].map(|row| columns.map(|column| column[row]));
        // A matrix written in decimals joins its segments only roughly, which would leave cracks.
        let next_start = [0, 1, 2, 3].map(|i: usize| i.checked_sub(step).map_or(0.0, |i| to_bezier[0][i]));
        if next_start.iter().zip(to_bezier[3]).all(|(start, end)| (start - end).abs() < 1e-3) {
            to_bezier[3] = next_start;
        }
        Self { to_bezier, step, bezier: to_bezier == Self::BEZIER.to_bezier }
    }

    #[inline]
    pub(crate) fn is_bezier(&self) -> bool {
        self.bezier
    }

    /// Whether each segment starts where the one before it ends.
    pub(crate) fn is_continuous(&self) -> bool {
        let [start, .., end] = self.to_bezier;
        (0..4_usize).all(|i| end[i] == i.checked_sub(self.step).map_or(0.0, |i| start[i]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spline {
    Linear,
    Cubic(CubicBasis),
}

impl Spline {
    /// The control vertices of one segment.
    pub(crate) fn order(&self) -> usize {
        match self {
            Self::Linear => 2,
            Self::Cubic(_) => 4,
        }
    }

    #[inline]
    pub fn step(&self) -> usize {
        match self {
            Self::Linear => 1,
            Self::Cubic(basis) => basis.step,
        }
    }

    /// The segments that `count` control vertices make: at least one.
    pub fn segment_count(&self, count: usize, periodic: bool) -> Result<usize, ShapeError> {
        if let Self::Cubic(basis) = self
            && (basis.step == 0 || !basis.to_bezier.as_flattened().iter().all(|weight| weight.is_finite()))
        {
            return Err(ShapeError::Invalid("a basis needs a finite matrix and a step of at least 1".into()));
        }
        let least = if periodic { self.step() } else { self.order() };
        match count.checked_sub(least) {
            Some(spare) => Ok(spare / self.step() + 1),
            None => Err(ShapeError::Invalid(format!(
                "one segment needs {least} control vertices, but there are {count}"
            ))),
        }
    }
}

/// The Bernstein polynomials of degree three.
pub(crate) fn cubic_bernstein(t: f64) -> [f64; 4] {
    let rest = 1.0 - t;
    [rest * rest * rest, 3.0 * rest * rest * t, 3.0 * rest * t * t, t * t * t]
}
