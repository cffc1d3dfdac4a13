//! Parses expressions, by precedence climbing.

use super::lexer::TokenKind;
use super::parser::Parser;
use super::tree::{Expression, Form, OPERATORS, Operator};
use super::{Fault, Span};
use crate::Type;

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expression, Fault> {
        self.descend()?;
        let left = self.binary(0)?;
        let start = left.span;
        let assignment = match &*self.peek(0).text {
            "=" => Some(None),
            "+=" => Some(Some(Operator::Add)),
            "-=" => Some(Some(Operator::Subtract)),
            "*=" => Some(Some(Operator::Multiply)),
            "/=" => Some(Some(Operator::Divide)),
            _ => None,
        };
        let expression = if let Some(operator) = assignment {
            self.advance();
            let value = self.expression()?;
            self.finish(start, Form::Assign(operator, Box::new(left), Box::new(value)))
        } else if self.eat("?") {
            let yes = self.expression()?;
            self.expect(":")?;
            let no = self.expression()?;
            self.finish(start, Form::Conditional(Box::new([left, yes, no])))
        } else {
            left
        };
        self.depth -= 1;
        Ok(expression)
    }

    pub fn initial_value(&mut self) -> Result<Expression, Fault> {
        let start = self.peek(0).span;
        if !self.eat("{") {
            return self.expression();
        }
        let elements = self.list("}")?;
        Ok(self.finish(start, Form::List(elements)))
    }

    /// Expressions between commas, and the mark that ends them.
    pub fn list(&mut self, end: &str) -> Result<Vec<Expression>, Fault> {
        let mut elements = Vec::new();
        while !self.eat(end) {
            elements.push(self.expression()?);
            if !self.eat(",") {
                self.expect(end)?;
                break;
            }
        }
        Ok(elements)
    }

    fn finish(&self, start: Span, form: Form) -> Expression {
        Expression { form, span: start.to(self.previous()) }
    }

    fn binary(&mut self, loosest: u8) -> Result<Expression, Fault> {
        let depth = self.depth;
        let mut left = self.unary()?;
        while self.peek(0).kind == TokenKind::Mark
            && let Some(&(operator, _, level)) =
                OPERATORS.iter().find(|&&(_, text, level)| level >= loosest && self.peek(0).is(text))
        {
            self.descend()?;
            self.advance();
            let right = self.binary(level + 1)?;
            left = self.finish(left.span, Form::Binary(operator, Box::new(left), Box::new(right)));
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression, Fault> {
        let first = self.peek(0);
        let cast = Type::from_name(&first.text);
        if cast.is_none() && !["-", "+", "!"].contains(&&*first.text) {
            return self.indexed();
        }
        self.descend()?;
        self.advance();
        let names_space =
            cast.is_some_and(|element| element != Type::String) && self.peek(0).kind == TokenKind::Text;
        let space = names_space.then(|| self.primary().map(Box::new)).transpose()?;
        let value = Box::new(self.unary()?);
        self.depth -= 1;
        let form = match cast {
            Some(element) => Form::Cast { element, space, value },
            None if first.is("-") => Form::Negate(value),
            None if first.is("!") => Form::Not(value),
            None => value.form,
        };
        Ok(self.finish(first.span, form))
    }

    fn indexed(&mut self) -> Result<Expression, Fault> {
        let depth = self.depth;
        let mut value = self.primary()?;
        while self.eat("[") {
            self.descend()?;
            let index = self.expression()?;
            self.expect("]")?;
            value = self.finish(value.span, Form::Index(Box::new(value), Box::new(index)));
        }
        self.depth = depth;
        Ok(value)
    }

    fn primary(&mut self) -> Result<Expression, Fault> {
        let first = self.peek(0);
        let form = match first.kind {
            TokenKind::Number => Form::Number(
                self.advance()
                    .text
                    .trim_end_matches('f')
                    .parse()
                    .map_err(|_| first.span.error("this number is malformed"))?,
            ),
            TokenKind::Text => {
                let mut text = String::new();
                while self.peek(0).kind == TokenKind::Text {
                    text += &self.advance().unquoted();
                }
                Form::Text(text.into())
            }
            _ if self.at_name() => {
                let name = self.name()?;
                if self.eat("(") { Form::Call(name, self.list(")")?) } else { Form::Variable(name.text) }
            }
            _ if self.eat("(") => match <[_; 1]>::try_from(self.list(")")?) {
                Ok([only]) => only.form,
                Err(elements) => Form::Tuple(elements),
            },
            _ => return Err(self.unexpected("an expression")),
        };
        Ok(self.finish(first.span, form))
    }
}
