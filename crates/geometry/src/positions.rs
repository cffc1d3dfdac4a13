//! A shape's control vertices, taken from "P", "Pw" or "Pz" without copying.

use glam::{DVec4, Vec3, Vec4};

use crate::variable::take;
use crate::{Class, ShapeError, Type, Variable};

#[derive(Debug)]
pub(crate) enum Positions {
    Points(Vec<[f32; 3]>),
    Homogeneous(Vec<[f32; 4]>),
    Heights(Vec<f32>),
}

impl Positions {
    /// Takes `count` positions out of the variables, or as many as there are.
    pub fn take(variables: &mut Vec<Variable>, count: Option<usize>) -> Result<Self, ShapeError> {
        let given = [("Pw", Type::HPoint), ("P", Type::Point), ("Pz", Type::Float)]
            .map(|(name, kind)| Some(Variable { kind, ..take(variables, name)? }));
        let mut variable = given.into_iter().flatten().next().ok_or(ShapeError::NoPositions)?;
        (variable.class, variable.array_length) = (Class::Vertex, 1);
        variable.fit(count.unwrap_or(variable.floats.len().div_ceil(variable.width())))?;
        // A boxed slice has no spare capacity, so it can always be regrouped in place.
        let floats = variable.floats.into_boxed_slice();
        Ok(match variable.kind {
            Type::HPoint => Self::Homogeneous(bytemuck::cast_slice_box(floats).into_vec()),
            Type::Point => Self::Points(bytemuck::cast_slice_box(floats).into_vec()),
            _ => Self::Heights(floats.into_vec()),
        })
    }

    #[inline]
    pub fn homogeneous(&self, index: usize) -> DVec4 {
        match self {
            Self::Points(points) => Vec3::from(points[index]).as_dvec3().extend(1.0),
            Self::Homogeneous(points) => Vec4::from(points[index]).as_dvec4(),
            Self::Heights(heights) => DVec4::new(0.0, 0.0, f64::from(heights[index]), 1.0),
        }
    }

    /// Plain points, for shapes that have no rational form.
    pub fn into_points(self) -> Result<Vec<[f32; 3]>, ShapeError> {
        match self {
            Self::Points(points) => Ok(points),
            Self::Homogeneous(points) => {
                let points: Vec<_> = points.iter().map(|&[x, y, z, w]| [x / w, y / w, z / w]).collect();
                crate::error::require_finite(
                    "points of \"Pw\" divided by their weights",
                    points.as_flattened(),
                )?;
                Ok(points)
            }
            Self::Heights(_) => Err(ShapeError::Invalid("only patches may be height fields (\"Pz\")".into())),
        }
    }
}
