//! Checks expressions.

use super::Checker;
use super::convert::distance;
use super::globals::Global;
use super::typed::{Expression, Form, Shape};
use crate::syntax::tree::{self, OPERATORS, Operator};
use crate::syntax::{Fault, Span};
use crate::{Type, limits};

const VECTOR: Shape = Shape::One(Type::Vector);
const MATRIX: Shape = Shape::One(Type::Matrix);

impl Checker<'_> {
    pub(super) fn expression_as(
        &mut self,
        written: &tree::Expression,
        wanted: Shape,
    ) -> Result<Expression, Fault> {
        let value = self.expression(written)?;
        self.convert(value, wanted)
    }

    pub(super) fn expression(&mut self, written: &tree::Expression) -> Result<Expression, Fault> {
        let span = written.span;
        match &written.form {
            tree::Form::Number(value) => Ok(Expression::number(*value, span)),
            tree::Form::Text(text) => Ok(Expression::text(text, span)),
            tree::Form::Variable(name) => self
                .variable(name, span)
                .map(|symbol| Expression::new(Form::Variable(symbol.variable), symbol.shape, span)),
            tree::Form::Tuple(parts) => self.tuple(parts, span),
            tree::Form::List(_) => Err(span.error("a list in braces can only initialise an array")),
            tree::Form::Index(whole, index) => {
                let whole = self.expression(whole)?;
                self.element(whole, index, span)
            }
            tree::Form::Cast { element, space, value } => {
                self.written_cast(*element, space.as_deref(), value, span)
            }
            tree::Form::Negate(operand) => self.negation(operand, span),
            tree::Form::Not(operand) => self
                .expression_as(operand, Shape::FLOAT)
                .map(|operand| Expression::new(Form::Not(Box::new(operand)), Shape::FLOAT, span)),
            tree::Form::Binary(operator, left, right) => self.binary(*operator, [left, right], span),
            tree::Form::Conditional(parts) => self.conditional(parts, span),
            tree::Form::Assign(operator, target, value) => self.assignment(*operator, target, value, span),
            tree::Form::Call(name, arguments) => self.written_call(name, arguments, span),
        }
    }

    pub(super) fn initial_value(
        &mut self,
        written: &tree::Expression,
        shape: Shape,
    ) -> Result<Expression, Fault> {
        let span = written.span;
        let Shape::Array(element, length) = shape else { return self.expression_as(written, shape) };
        let tree::Form::List(elements) = &written.form else {
            let value = self.expression(written)?;
            return match (value.shape, length) {
                (Shape::One(_), Some(_)) => self.convert(value, Shape::One(element)),
                _ => self.convert(value, shape),
            };
        };
        let length = length.unwrap_or(elements.len());
        if length > limits::ARRAY_LENGTH {
            return Err(span.over_limit("array length", limits::ARRAY_LENGTH));
        }
        if elements.len() > length {
            return Err(span.error(format!("{} values are given for an array of {length}", elements.len())));
        }
        let elements = elements.iter().map(|value| self.expression_as(value, Shape::One(element)));
        let elements = elements.collect::<Result<_, _>>()?;
        Ok(Expression::new(Form::Compose(elements), Shape::Array(element, Some(length)), span))
    }

    fn tuple(&mut self, parts: &[tree::Expression], span: Span) -> Result<Expression, Fault> {
        let shape = match parts.len() {
            3 => VECTOR,
            16 => MATRIX,
            count => {
                return Err(
                    span.error(format!("a triple has 3 values and a matrix 16, but here are {count}"))
                );
            }
        };
        let parts =
            parts.iter().map(|part| self.expression_as(part, Shape::FLOAT)).collect::<Result<_, _>>()?;
        Ok(Expression { form: Form::Compose(parts), shape, span, flexible: shape == VECTOR })
    }

    pub(super) fn element(
        &mut self,
        whole: Expression,
        index: &tree::Expression,
        span: Span,
    ) -> Result<Expression, Fault> {
        let (element, length) = match whole.shape {
            Shape::Array(element, length) => (element, length),
            shape if shape.is_triple() => (Type::Float, Some(3)),
            MATRIX if span.is_in_prelude() => (Type::Float, Some(16)),
            shape => return Err(whole.span.error(format!("a {shape} has no elements"))),
        };
        if let (Some(at), Some(length)) = (constant(index), length)
            && !(0.0..length as f32).contains(&at)
        {
            return Err(index.span.error(format!("index {at} is outside a {}", whole.shape)));
        }
        let index = self.expression_as(index, Shape::FLOAT)?;
        Ok(Expression::new(Form::Element(Box::new(whole), Box::new(index)), Shape::One(element), span))
    }

    fn written_cast(
        &mut self,
        element: Type,
        space: Option<&tree::Expression>,
        value: &tree::Expression,
        span: Span,
    ) -> Result<Expression, Fault> {
        let value = self.expression(value)?;
        let value = Expression { span, ..self.cast(value, Shape::One(element))? };
        match space {
            None => Ok(value),
            Some(space) if element == Type::Float => {
                Err(space.span.error("a float has no coordinate system"))
            }
            Some(space) => {
                let space = self.expression(space)?;
                let name = if element == Type::Color { "__from_color_space" } else { "__from_space" };
                self.call(name, vec![space, value], span)
            }
        }
    }

    fn negation(&mut self, operand: &tree::Expression, span: Span) -> Result<Expression, Fault> {
        let operand = self.expression(operand)?;
        let Expression { shape, flexible, .. } = operand;
        if !is_numeric(shape) {
            return Err(span.error(format!("a {shape} cannot be negated")));
        }
        Ok(Expression { form: Form::Negate(Box::new(operand)), shape, span, flexible })
    }

    fn binary(
        &mut self,
        operator: Operator,
        sides: [&tree::Expression; 2],
        span: Span,
    ) -> Result<Expression, Fault> {
        let (left, right) = (self.expression(sides[0])?, self.expression(sides[1])?);
        let common = common_shape(&left, &right);
        let (operands, shape) = match operator {
            Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide => {
                (common.filter(|&shape| is_numeric(shape)), common)
            }
            Operator::Dot | Operator::Cross => {
                let operands = common.map(|shape| if shape == Shape::FLOAT { VECTOR } else { shape });
                let shape = if operator == Operator::Dot { Shape::FLOAT } else { VECTOR };
                (operands.filter(|shape| shape.is_triple()), Some(shape))
            }
            Operator::Equal | Operator::NotEqual => (common, Some(Shape::FLOAT)),
            _ => (common.filter(|&shape| shape == Shape::FLOAT), Some(Shape::FLOAT)),
        };
        let (Some(operands), Some(mut shape)) = (operands, shape) else {
            return Err(mismatch(operator, left.shape, right.shape, span));
        };
        if operator == Operator::Subtract && [left.shape, right.shape] == [Shape::One(Type::Point); 2] {
            shape = VECTOR;
        }
        let is_arithmetic =
            matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide);
        let ([left, right], flexible) = self.unify([left, right], operands, is_arithmetic)?;
        Ok(Expression {
            form: Form::Binary(operator, Box::new(left), Box::new(right)),
            shape,
            span,
            flexible,
        })
    }

    /// Converts two operands to one type, and tells whether their combination is still flexible.
    fn unify(
        &mut self,
        sides: [Expression; 2],
        shape: Shape,
        may_flex: bool,
    ) -> Result<([Expression; 2], bool), Fault> {
        let flexible = may_flex
            && shape != MATRIX
            && sides.iter().any(|side| side.flexible)
            && sides.iter().all(|side| side.flexible || side.shape == Shape::FLOAT);
        let [left, right] = sides
            .map(|side| if flexible && side.shape == shape { Ok(side) } else { self.convert(side, shape) });
        Ok(([left?, right?], flexible))
    }

    fn conditional(&mut self, parts: &[tree::Expression; 3], span: Span) -> Result<Expression, Fault> {
        let test = self.expression_as(&parts[0], Shape::FLOAT)?;
        let (yes, no) = (self.expression(&parts[1])?, self.expression(&parts[2])?);
        let Some(shape) = common_shape(&yes, &no) else {
            return Err(
                span.error(format!("one side of `?:` is a {} and the other a {}", yes.shape, no.shape))
            );
        };
        let ([yes, no], flexible) = self.unify([yes, no], shape, true)?;
        Ok(Expression { form: Form::Conditional(Box::new([test, yes, no])), shape, span, flexible })
    }

    fn assignment(
        &mut self,
        operator: Option<Operator>,
        written: &tree::Expression,
        value: &tree::Expression,
        span: Span,
    ) -> Result<Expression, Fault> {
        let target = self.expression(written)?;
        let shape = target.shape;
        if target.variable().is_none_or(|variable| variable == Global::Pi.into()) {
            return Err(target.span.error("only a variable, or an element of one, can be assigned to"));
        }
        let uniform = self.is_uniform(written);
        let outer = std::mem::replace(&mut self.context.uniform, uniform);
        let value = self.expression_as(value, shape);
        self.context.uniform = outer;
        if let Some(operator) = operator.filter(|_| !is_numeric(shape)) {
            return Err(mismatch(operator, shape, shape, span));
        }
        Ok(Expression::new(Form::Assign(operator, Box::new(target), Box::new(value?)), shape, span))
    }

    fn is_uniform(&self, target: &tree::Expression) -> bool {
        match &target.form {
            tree::Form::Variable(name) => self.variable(name, target.span).is_ok_and(|symbol| symbol.uniform),
            tree::Form::Index(whole, _) => self.is_uniform(whole),
            _ => false,
        }
    }
}

fn is_numeric(shape: Shape) -> bool {
    matches!(shape, Shape::One(element) if element != Type::String)
}

/// The type that both sides of an operator are converted to.
fn common_shape(left: &Expression, right: &Expression) -> Option<Shape> {
    let rank = |side: &Expression| {
        let firmness = match side.shape {
            _ if side.flexible => 0,
            Shape::One(Type::Color) => 3,
            Shape::One(Type::Point) => 2,
            _ => 1,
        };
        (side.shape.width(), firmness)
    };
    let (first, second) = if rank(left) >= rank(right) { (left, right) } else { (right, left) };
    (matches!(first.shape, Shape::One(_)) && distance(second, first.shape).is_some()).then_some(first.shape)
}

fn mismatch(operator: Operator, left: Shape, right: Shape, span: Span) -> Fault {
    let spelling = OPERATORS.iter().find(|entry| entry.0 == operator).map_or("", |entry| entry.1);
    span.error(format!("`{spelling}` does not apply to a {left} and a {right}"))
}

/// The value of arithmetic on literal numbers.
fn constant(written: &tree::Expression) -> Option<f32> {
    match &written.form {
        tree::Form::Number(value) => Some(*value),
        tree::Form::Negate(operand) => Some(-constant(operand)?),
        tree::Form::Binary(Operator::Add, left, right) => Some(constant(left)? + constant(right)?),
        tree::Form::Binary(Operator::Subtract, left, right) => Some(constant(left)? - constant(right)?),
        tree::Form::Binary(Operator::Multiply, left, right) => Some(constant(left)? * constant(right)?),
        tree::Form::Binary(Operator::Divide, left, right) => Some(constant(left)? / constant(right)?),
        _ => None,
    }
}

pub(super) fn array_length(written: &tree::Expression) -> Result<usize, Fault> {
    match constant(written) {
        Some(length) if length > limits::ARRAY_LENGTH as f32 => {
            Err(written.span.over_limit("array length", limits::ARRAY_LENGTH))
        }
        Some(length) if length >= 1.0 => Ok(length as usize),
        _ => Err(written.span.error("the length of an array must be a constant of at least 1")),
    }
}
