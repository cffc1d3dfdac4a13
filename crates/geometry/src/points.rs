//! Particles.

use crate::positions::Positions;
use crate::shape::MOST_APPENDED;
use crate::variable::{Counts, take};
use crate::{Class, Form, Shape, ShapeError, Type, Variable};

#[derive(Debug)]
pub struct Points {
    pub positions: Vec<[f32; 3]>,
    /// One for each point, or one for all.
    widths: Vec<f32>,
}

impl Shape {
    pub fn points(mut variables: Vec<Variable>) -> Result<Self, ShapeError> {
        let positions = Positions::take(&mut variables, None)?.into_points()?;
        let counts = Counts::new(1, positions.len(), positions.len());
        let (_, widths) = take_widths(&mut variables, &counts)?;
        counts.fit(&mut variables)?;
        Ok(Self::new(Form::Points(Points { positions, widths }), variables))
    }
}

impl Points {
    /// A point's diameter in object space.
    #[inline]
    pub fn width(&self, index: usize) -> f32 {
        self.widths[index.min(self.widths.len() - 1)]
    }

    pub(crate) fn append(&mut self, more: &Self) -> bool {
        let counts = [self.positions.len(), more.positions.len()];
        if counts[0] + counts[1] > MOST_APPENDED {
            return false;
        }
        if self.widths.len() != 1 || self.widths != more.widths {
            append_spread(&mut self.widths, &more.widths, counts);
        }
        self.positions.extend_from_slice(&more.positions);
        true
    }
}

/// Joins two lists of `counts` widths, either of which may have one width that stands for all.
pub(crate) fn append_spread(widths: &mut Vec<f32>, more: &[f32], counts: [usize; 2]) {
    widths.resize(counts[0], widths.last().copied().unwrap_or_default());
    widths.extend_from_slice(more);
    widths.resize(counts[0] + counts[1], more.last().copied().unwrap_or_default());
}

/// Takes "width", or else "constantwidth", or else 1. No width is negative.
pub(crate) fn take_widths(
    variables: &mut Vec<Variable>,
    counts: &Counts,
) -> Result<(Class, Vec<f32>), ShapeError> {
    let constant = take(variables, "constantwidth");
    let Some(mut widths) = take(variables, "width").or(constant) else {
        return Ok((Class::Constant, vec![1.0]));
    };
    (widths.kind, widths.array_length) = (Type::Float, 1);
    if widths.floats.len() == 1 {
        widths.class = Class::Constant;
    }
    widths.fit(counts.of(widths.class))?;
    widths.floats.iter_mut().for_each(|width| *width = width.abs());
    Ok((widths.class, widths.floats))
}
