//! Algebra on the graph. The rules are exact for finite numbers, up to the sign of zero.

use super::{Graph, Id, Lane};

impl Graph<'_> {
    /// A cheaper value that equals `lane` on `operands`, if one is known.
    pub(super) fn simplify(&mut self, lane: Lane, operands: &[Id]) -> Option<Id> {
        match (lane, operands) {
            (Lane::Add | Lane::Or, &[Id::ZERO, x] | &[x, Id::ZERO])
            | (Lane::Subtract, &[x, Id::ZERO])
            | (Lane::Multiply, &[Id::ONE, x] | &[x, Id::ONE])
            | (Lane::Divide, &[x, Id::ONE])
            | (Lane::And, &[Id::TRUE, x] | &[x, Id::TRUE])
            | (Lane::Mix, &[x, _, Id::ZERO] | &[_, x, Id::ONE])
            | (Lane::Select, &[Id::TRUE, x, _] | &[Id::FALSE, _, x] | &[x, Id::TRUE, Id::FALSE]) => Some(x),
            (Lane::Multiply | Lane::And, &[Id::ZERO, _] | &[_, Id::ZERO]) | (Lane::Negate, &[Id::ZERO]) => {
                Some(Id::ZERO)
            }
            (Lane::Or, &[Id::TRUE, _] | &[_, Id::TRUE]) => Some(Id::TRUE),
            (Lane::Pow, &[_, Id::ZERO]) => Some(Id::ONE),
            (Lane::And | Lane::Or | Lane::Min | Lane::Max, &[x, y]) | (Lane::Select, &[_, x, y])
                if x == y =>
            {
                Some(x)
            }
            (Lane::Not, &[x]) => Some(self.operands_of(x, Lane::Not)?[0]),
            (Lane::Negate, &[x]) => self.negated(x),
            (Lane::Add, &[x, y]) => {
                let sides = self.negated(y).map(|y| [x, y]).or_else(|| Some([y, self.negated(x)?]))?;
                Some(self.lane(Lane::Subtract, &sides))
            }
            (Lane::Pow, &[x, Id::ONE]) => Some(x),
            (Lane::Pow, &[x, power]) if self.value_of(power) == Some(2.0) => {
                Some(self.lane(Lane::Multiply, &[x, x]))
            }
            (Lane::Select, &[mask, yes, no]) => {
                let opposite = self.operands_of(mask, Lane::Not)?[0];
                Some(self.select(opposite, no, yes))
            }
            (Lane::Equal, &[x, constant] | &[constant, x]) if self.value_of(constant).is_some() => {
                self.compare_selection(x, constant)
            }
            (Lane::Dot, _) if operands.contains(&Id::ZERO) => {
                Some(self.sum_of_products((0..3).map(|axis| (operands[axis], operands[axis + 3]))))
            }
            (Lane::Dot, _) if self.negates_freely(operands) => {
                let opposite = self.each(Lane::Negate, &[operands]);
                Some(self.lane(Lane::Dot, &opposite))
            }
            (Lane::Choose, [index, choices @ ..]) => match self.value_of(*index) {
                Some(index) => Some(choices[(index as usize).min(choices.len() - 1)]),
                None => choices.iter().all(|&choice| choice == choices[0]).then_some(choices[0]),
            },
            _ => None,
        }
    }

    fn negated(&self, id: Id) -> Option<Id> {
        Some(self.operands_of(id, Lane::Negate)?[0])
    }

    /// Whether the opposites of these values take less work than they do.
    pub(super) fn negates_freely(&self, ids: &[Id]) -> bool {
        let is_negation = |&id: &Id| self.negated(id).is_some();
        ids.iter().any(is_negation) && ids.iter().all(|id| is_negation(id) || self.value_of(*id).is_some())
    }

    /// Comparing a selection between two constants with a third gives the mask back. This is how a
    /// truth value, which the language holds as a float, becomes a mask again at no cost.
    fn compare_selection(&mut self, selection: Id, constant: Id) -> Option<Id> {
        let &[mask, yes, no] = self.operands_of(selection, Lane::Select)? else { return None };
        let wanted = self.value_of(constant)?;
        Some(match (self.value_of(yes)? == wanted, self.value_of(no)? == wanted) {
            (true, true) => Id::TRUE,
            (true, false) => mask,
            (false, true) => self.not(mask),
            (false, false) => Id::FALSE,
        })
    }
}
