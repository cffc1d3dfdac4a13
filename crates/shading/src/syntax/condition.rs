//! The integer expressions of `#if` and `#elif`.

use super::lexer::{Token, TokenKind};
use super::macros::Macros;
use super::{Fault, Span};
use crate::limits;

/// Binary operators, loosest first.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub fn holds(mut line: &[Token], directive: Span, macros: &mut Macros) -> Result<bool, Fault> {
    let mut resolved = Vec::new();
    while let [token, rest @ ..] = line {
        line = rest;
        if !token.is("defined") {
            resolved.push(token.clone());
            continue;
        }
        let name;
        (name, line) = match rest {
            [open, name, close, rest @ ..] if open.is("(") && close.is(")") => (name, rest),
            [name, rest @ ..] if name.kind == TokenKind::Word => (name, rest),
            _ => return Err(token.span.error("`defined` needs the name of a macro")),
        };
        let truth = if macros.is_defined(&name.text) { "1" } else { "0" };
        resolved.push(Token::new(TokenKind::Number, truth, token.span));
    }
    let tokens = macros.expand(resolved)?;
    let mut reader = Reader { tokens: &tokens, directive };
    let value = reader.conditional(0)?;
    if reader.tokens.is_empty() { Ok(value != 0) } else { Err(reader.malformed()) }
}

struct Reader<'a> {
    tokens: &'a [Token],
    directive: Span,
}

impl Reader<'_> {
    fn malformed(&self) -> Fault {
        self.tokens.first().map_or(self.directive, |token| token.span).error("this condition is malformed")
    }

    fn eat(&mut self, text: &str) -> bool {
        self.tokens.first().is_some_and(|token| token.is(text)) && self.tokens.split_off_first().is_some()
    }

    fn expect(&mut self, text: &str) -> Result<(), Fault> {
        if self.eat(text) { Ok(()) } else { Err(self.malformed()) }
    }

    fn conditional(&mut self, depth: usize) -> Result<i64, Fault> {
        let test = self.binary(0, depth)?;
        if !self.eat("?") {
            return Ok(test);
        }
        let yes = self.conditional(depth + 1)?;
        self.expect(":")?;
        let no = self.conditional(depth + 1)?;
        Ok(if test != 0 { yes } else { no })
    }

    fn binary(&mut self, loosest: usize, depth: usize) -> Result<i64, Fault> {
        let mut left = self.unary(depth)?;
        while let [token, rest @ ..] = self.tokens
            && let Some(level) = (loosest..LEVELS.len()).find(|&level| LEVELS[level].contains(&&*token.text))
        {
            self.tokens = rest;
            let right = self.binary(level + 1, depth + 1)?;
            left = match &*token.text {
                "||" => i64::from(left != 0 || right != 0),
                "&&" => i64::from(left != 0 && right != 0),
                "|" => left | right,
                "^" => left ^ right,
                "&" => left & right,
                "==" => i64::from(left == right),
                "!=" => i64::from(left != right),
                "<" => i64::from(left < right),
                ">" => i64::from(left > right),
                "<=" => i64::from(left <= right),
                ">=" => i64::from(left >= right),
                "<<" => left.wrapping_shl(right as u32),
                ">>" => left.wrapping_shr(right as u32),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "*" => left.wrapping_mul(right),
                "/" => left.checked_div(right).unwrap_or(0),
                _ => left.checked_rem(right).unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<i64, Fault> {
        if depth > limits::NESTING {
            return Err(self.directive.over_limit("nesting", limits::NESTING));
        }
        let malformed = self.malformed();
        let Some(token) = self.tokens.split_off_first() else { return Err(malformed) };
        match (token.kind, &*token.text) {
            (TokenKind::Word, _) => Ok(0),
            (TokenKind::Number, digits) => {
                digits.parse().map_err(|_| token.span.error("expected a whole number"))
            }
            (_, "!") => Ok(i64::from(self.unary(depth + 1)? == 0)),
            (_, "~") => Ok(!self.unary(depth + 1)?),
            (_, "-") => Ok(self.unary(depth + 1)?.wrapping_neg()),
            (_, "+") => self.unary(depth + 1),
            (_, "(") => {
                let value = self.conditional(depth + 1)?;
                self.expect(")").map(|()| value)
            }
            _ => Err(malformed),
        }
    }
}
