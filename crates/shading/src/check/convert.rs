//! Conversions between types, and the way that context settles a flexible expression.

use super::Checker;
use super::typed::{Expression, Form, Shape};
use crate::Type;
use crate::syntax::Fault;

/// How far a value is from a wanted type, nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Same,
    /// Among points, vectors and normals, or from a bare triple.
    Kindred,
    /// From a float that context may turn into a triple.
    Flexible,
    FloatToTriple,
    FloatToMatrix,
    /// Between a colour and a point-like type.
    Dubious,
}

pub fn distance(value: &Expression, wanted: Shape) -> Option<Distance> {
    match (value.shape, wanted) {
        (Shape::One(from), Shape::One(to)) => match (from.components(), to.components()) {
            _ if from == to => Some(Distance::Same),
            (3, 3) if value.flexible || (from.is_spatial() && to.is_spatial()) => Some(Distance::Kindred),
            (3, 3) => Some(Distance::Dubious),
            _ if from != Type::Float => None,
            (_, 3) if value.flexible => Some(Distance::Flexible),
            (_, 3) => Some(Distance::FloatToTriple),
            (_, 16) => Some(Distance::FloatToMatrix),
            _ => None,
        },
        (Shape::Array(_, Some(from)), Shape::Array(_, Some(to))) if from != to => None,
        (Shape::Array(from, _), Shape::Array(to, _)) if from == to => Some(Distance::Same),
        (Shape::Array(from, _), Shape::Array(to, _)) if from.is_spatial() && to.is_spatial() => {
            Some(Distance::Kindred)
        }
        _ => None,
    }
}

impl Checker<'_> {
    /// `value` as a `wanted`, where the language converts without a cast.
    pub(super) fn convert(&mut self, value: Expression, wanted: Shape) -> Result<Expression, Fault> {
        if distance(&value, wanted) == Some(Distance::Dubious) {
            let fault = value.span.warning(format!("a {} is used as a {wanted}", value.shape));
            self.faults.push(fault.with_note(format!("if that is meant, write `{wanted}(...)` around it")));
        }
        self.cast(value, wanted)
    }

    pub(super) fn cast(&self, mut value: Expression, wanted: Shape) -> Result<Expression, Fault> {
        self.settle(&mut value, wanted);
        if distance(&value, wanted).is_none() {
            let fault = value.span.error(format!("expected a {wanted}, found a {}", value.shape));
            return Err(match value.shape {
                Shape::One(Type::Color) if wanted == Shape::FLOAT => {
                    fault.with_note("`comp(color, 0)` takes one component")
                }
                shape if shape.is_triple() && wanted == Shape::FLOAT => {
                    fault.with_note("`xcomp(...)` takes one component, and `length(...)` the length")
                }
                _ => fault,
            });
        }
        Ok(match value.shape {
            Shape::FLOAT if wanted != Shape::FLOAT => {
                let span = value.span;
                Expression::new(Form::Promote(Box::new(value)), wanted, span)
            }
            Shape::Array(..) => value,
            _ => Expression { shape: wanted, ..value },
        })
    }

    /// Gives a flexible expression the wanted type if it can have it, and ends its flexibility.
    fn settle(&self, value: &mut Expression, wanted: Shape) {
        if !std::mem::take(&mut value.flexible) {
            return;
        }
        let operands = match &mut value.form {
            Form::Call(call) => {
                let returns = |function: &&usize| self.functions[**function].returns;
                let exact = call.alternatives.iter().find(|function| returns(function) == wanted);
                let near = || call.alternatives.iter().find(|f| wanted.is_triple() && returns(f).is_triple());
                if let Some(function) = exact.or_else(near) {
                    value.shape = returns(&function);
                    call.function = *function;
                }
                return;
            }
            Form::Negate(operand) => vec![&mut **operand],
            Form::Binary(_, left, right) => vec![&mut **left, &mut **right],
            Form::Conditional(parts) => parts[1..].iter_mut().collect(),
            _ => Vec::new(),
        };
        if !wanted.is_triple() {
            return;
        }
        for operand in operands {
            let taken = std::mem::replace(operand, Expression::number(0.0, value.span));
            if let Ok(converted) = self.cast(taken, wanted) {
                *operand = converted;
            }
        }
        value.shape = wanted;
    }
}
