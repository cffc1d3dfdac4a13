//! Expressions, assignments and calls.

use std::ops::Range;

use smallvec::smallvec;

use super::Lowering;
use crate::Type;
use crate::check::typed::{Call, Expression, Form, Function, Shape};
use crate::program::{Id, Ids, Lane};
use crate::syntax::tree::Operator;

/// Where the value of an expression is kept.
pub(super) enum Storage {
    Slots(Range<usize>),
    /// The element of `width` components at an index that is not known yet.
    Indexed {
        whole: Box<Storage>,
        index: Id,
        width: usize,
    },
    /// Nowhere: what is stored here is lost.
    Temporary(Ids),
}

impl Lowering<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Ids {
        if !self.descend() {
            return smallvec![Id::ZERO; expression.shape.width()];
        }
        let values = match &expression.form {
            Form::Number(value) => smallvec![self.graph.constant(*value)],
            Form::Text(text) => smallvec![self.graph.text(text)],
            Form::Variable(_) | Form::Element(..) => {
                let storage = self.storage(expression);
                self.load(&storage)
            }
            Form::Compose(parts) => self.compose(parts, expression.shape.width()),
            Form::Promote(value) => {
                let (value, width) = (self.evaluate(value)[0], expression.shape.width());
                (0..width).map(|index| if width == 3 || index % 5 == 0 { value } else { Id::ZERO }).collect()
            }
            Form::Negate(operand) => {
                let operand = self.evaluate(operand);
                self.graph.each(Lane::Negate, &[&operand])
            }
            Form::Not(operand) => {
                let condition = self.condition(operand);
                smallvec![self.graph.select(condition, Id::ZERO, Id::ONE)]
            }
            Form::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                self.logic(*operator, left, right)
            }
            Form::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                self.operate(*operator, &left, &right)
            }
            Form::Conditional(parts) => self.conditional(parts),
            Form::Assign(operator, target, value) => self.assign(*operator, target, value),
            Form::Call(call) => {
                self.visit(expression.span);
                self.call(call)
            }
        };
        self.depth -= 1;
        values
    }

    fn compose(&mut self, parts: &[Expression], width: usize) -> Ids {
        let mut values: Ids = parts.iter().flat_map(|part| self.evaluate(part)).collect();
        values.resize(width, Id::ZERO);
        values
    }

    fn logic(&mut self, operator: Operator, left: &Expression, right: &Expression) -> Ids {
        let (left, mut second) = (self.condition(left), Id::FALSE);
        self.branch(left, |lowering, side| {
            if (side == 0) == (operator == Operator::And) {
                second = lowering.condition(right);
            }
        });
        let mask =
            self.graph.lane(if operator == Operator::And { Lane::And } else { Lane::Or }, &[left, second]);
        smallvec![self.graph.indicator(mask)]
    }

    fn conditional(&mut self, parts: &[Expression; 3]) -> Ids {
        let condition = self.condition(&parts[0]);
        let mut sides = [smallvec![Id::ZERO], smallvec![Id::ZERO]];
        self.branch(condition, |lowering, side| sides[side] = lowering.evaluate(&parts[1 + side]));
        self.graph.each(Lane::Select, &[&[condition], &sides[0], &sides[1]])
    }

    fn assign(&mut self, operator: Option<Operator>, target: &Expression, value: &Expression) -> Ids {
        let mut values = self.evaluate(value);
        let storage = self.storage(target);
        if let Some(operator) = operator {
            let current = self.load(&storage);
            values = self.operate(operator, &current, &values);
        }
        self.store(&storage, &values);
        values
    }

    fn operate(&mut self, operator: Operator, left: &[Id], right: &[Id]) -> Ids {
        let graph = &mut self.graph;
        let mask = match operator {
            Operator::Multiply if left.len() == 16 => return self.matrix_product(left, right),
            Operator::Divide if left.len() == 16 => {
                let inverse = self.inverse(right);
                return self.matrix_product(left, &inverse);
            }
            Operator::Add => return graph.each(Lane::Add, &[left, right]),
            Operator::Subtract => return graph.each(Lane::Subtract, &[left, right]),
            Operator::Multiply => return graph.each(Lane::Multiply, &[left, right]),
            Operator::Divide => return graph.each(Lane::Divide, &[left, right]),
            Operator::Dot => return smallvec![graph.dot(left, right)],
            Operator::Cross => {
                let turned = |vector: &[Id], by: usize| [0, 1, 2].map(|axis| vector[(axis + by) % 3]);
                let first = graph.each(Lane::Multiply, &[&turned(left, 1), &turned(right, 2)]);
                let second = graph.each(Lane::Multiply, &[&turned(left, 2), &turned(right, 1)]);
                return graph.each(Lane::Subtract, &[&first, &second]);
            }
            Operator::Less => graph.lane(Lane::Less, &[left[0], right[0]]),
            Operator::LessOrEqual => graph.lane(Lane::LessOrEqual, &[left[0], right[0]]),
            Operator::Greater => graph.lane(Lane::Less, &[right[0], left[0]]),
            Operator::GreaterOrEqual => graph.lane(Lane::LessOrEqual, &[right[0], left[0]]),
            _ => {
                let equal = graph.each(Lane::Equal, &[left, right]);
                let all = equal.into_iter().fold(Id::TRUE, |all, one| graph.and(all, one));
                if operator == Operator::Equal { all } else { graph.not(all) }
            }
        };
        smallvec![graph.indicator(mask)]
    }

    pub(super) fn storage(&mut self, expression: &Expression) -> Storage {
        match &expression.form {
            Form::Variable(variable) => Storage::Slots(self.activation.places[*variable].clone()),
            Form::Element(whole, index) => {
                let (whole, index) = (self.storage(whole), self.evaluate(index)[0]);
                self.visit(expression.span);
                self.element(whole, index, expression.shape.width())
            }
            _ => Storage::Temporary(self.evaluate(expression)),
        }
    }

    /// An index outside the array is reported, and stands for the nearest element.
    fn element(&mut self, whole: Storage, index: Id, width: usize) -> Storage {
        let length = match &whole {
            Storage::Slots(slots) => slots.len(),
            Storage::Indexed { width, .. } => *width,
            Storage::Temporary(values) => values.len(),
        } / width;
        let known = self.graph.value_of(index);
        if !known.is_some_and(|index| (0.0..length as f32).contains(&index)) {
            let end = self.graph.constant(length as f32);
            let below = self.graph.lane(Lane::Less, &[index, Id::ZERO]);
            let above = self.graph.lane(Lane::LessOrEqual, &[end, index]);
            let outside = self.graph.or(below, above);
            let fault =
                self.place.warning(format!("an index is outside the {length} elements that there are"));
            self.complain(fault, outside);
        }
        match (whole, known) {
            _ if length == 0 => Storage::Temporary(smallvec![Id::ZERO; width]),
            (Storage::Slots(slots), Some(index)) => {
                let first = slots.start + (index as usize).min(length - 1) * width;
                Storage::Slots(first..first + width)
            }
            (whole, _) => Storage::Indexed { whole: Box::new(whole), index, width },
        }
    }

    pub(super) fn load(&mut self, storage: &Storage) -> Ids {
        match storage {
            Storage::Slots(slots) => {
                self.graph.work += slots.len() / 4;
                self.read(slots.clone())
            }
            Storage::Temporary(values) => values.clone(),
            Storage::Indexed { whole, index, width } => {
                let whole = self.load(whole);
                (0..*width)
                    .map(|part| self.choose(*index, whole[part..].iter().step_by(*width).copied()))
                    .collect()
            }
        }
    }

    pub(super) fn choose(&mut self, index: Id, choices: impl Iterator<Item = Id>) -> Id {
        self.graph.lane(Lane::Choose, &[index].into_iter().chain(choices).collect::<Ids>())
    }

    pub(super) fn store(&mut self, storage: &Storage, values: &[Id]) {
        match storage {
            Storage::Slots(slots) => self.write(slots.clone(), values),
            Storage::Temporary(_) => {}
            Storage::Indexed { whole, index, width } => {
                let mut all = self.load(whole);
                let last = self.graph.constant((all.len() / width - 1) as f32);
                let index = self.graph.lane(Lane::Floor, &[*index]);
                let index = self.graph.lane(Lane::Clamp, &[index, Id::ZERO, last]);
                for (position, element) in all.chunks_mut(*width).enumerate() {
                    let position = self.graph.constant(position as f32);
                    let chosen = self.graph.lane(Lane::Equal, &[index, position]);
                    let updated = self.graph.each(Lane::Select, &[&[chosen], values, element]);
                    element.copy_from_slice(&updated);
                }
                self.store(whole, &all);
            }
        }
    }

    fn named_argument(&mut self, function: &Function, index: usize, value: &Expression) -> Storage {
        if function.parameters[index].output {
            self.storage(value)
        } else {
            Storage::Temporary(self.evaluate(value))
        }
    }

    /// Inlines a call. Arguments are passed by reference.
    fn call(&mut self, call: &Call) -> Ids {
        let function = &self.activation.shader().code.functions[call.function];
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.storage(argument)).collect();
        let Some(body) = &function.body else { return self.intrinsic(function, call, &arguments) };
        let named: Vec<_> = call
            .named
            .iter()
            .map(|(index, value)| (*index, self.named_argument(function, *index, value)))
            .collect();
        let height = self.state.slots.len();
        let mut copies = Vec::new();
        for (index, parameter) in function.parameters.iter().enumerate() {
            let given =
                arguments.get(index).or_else(|| Some(&named.iter().rfind(|(named, _)| *named == index)?.1));
            let values = match given {
                Some(Storage::Slots(slots)) => {
                    self.activation.places[parameter.variable] = slots.clone();
                    continue;
                }
                Some(storage) => self.load(storage),
                None => self.initial_value(parameter),
            };
            self.bind(parameter, &values);
            copies.extend(given.map(|storage| (storage, parameter.variable, values)));
        }
        let result = self.run_body(body, function.returns.width());
        for (storage, variable, before) in copies {
            let after = self.read(self.activation.places[variable].clone());
            if after != before {
                self.store(storage, &after);
            }
        }
        let result = self.read(result);
        self.state.slots.truncate(height);
        result
    }
}

/// Whether values of this shape are strings.
pub(super) fn is_text(shape: Shape) -> bool {
    shape.element() == Some(Type::String)
}
