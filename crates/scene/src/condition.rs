//! The expressions of `IfBegin` and `ElseIf`, evaluated as they are parsed.

use std::cmp::Ordering;

use crate::ri::Value;

const DEEPEST_NESTING: usize = 64;

/// Binary operators and how tightly each binds. An operator comes before those that are its prefix.
const OPERATORS: [(&str, u8); 17] = [
    ("||", 1),
    ("&&", 2),
    ("==", 6),
    ("!=", 6),
    ("=~", 6),
    ("<=", 7),
    (">=", 7),
    ("**", 10),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("<", 7),
    (">", 7),
    ("+", 8),
    ("-", 8),
    ("*", 9),
    ("/", 9),
];
const UNARY: u8 = 10;

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Number(f64),
    Text(String),
    /// A variable without a value. It is false and equal to nothing.
    Undefined,
}

impl Term {
    fn is_true(&self) -> bool {
        match self {
            Self::Number(number) => *number != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::Undefined => false,
        }
    }

    fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.parse().ok(),
            Self::Undefined => None,
        }
    }

    fn text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text,
            Self::Undefined => String::new(),
        }
    }

    /// Numbers compare as the floats that a scene can hold.
    fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Text(left), Self::Text(right)) => Some(left.cmp(right)),
            _ => (self.number()? as f32).partial_cmp(&(other.number()? as f32)),
        }
    }
}

impl From<bool> for Term {
    fn from(truth: bool) -> Self {
        Self::Number(f64::from(u8::from(truth)))
    }
}

/// Whether `expression` holds. The error says what is wrong with its syntax.
pub fn holds(expression: &str, variable: &dyn Fn(&str) -> Option<Value>) -> Result<bool, String> {
    let mut parser = Parser { rest: expression, variable, depth: 0 };
    let term = parser.expression(0)?;
    match parser.rest.trim() {
        "" => Ok(term.is_true()),
        rest => Err(format!("expected an operator before `{rest}`")),
    }
}

struct Parser<'a> {
    rest: &'a str,
    variable: &'a dyn Fn(&str) -> Option<Value>,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// An operand, and all operators after it that bind at least as tightly as `least`.
    fn expression(&mut self, least: u8) -> Result<Term, String> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            return Err(format!("it nests deeper than the limit of {DEEPEST_NESTING}"));
        }
        let mut left = self.operand()?;
        while let Some(&(operator, binding)) =
            OPERATORS.iter().find(|entry| self.rest.trim_start().starts_with(entry.0))
            && binding >= least
        {
            self.eat(operator);
            left = apply(operator, left, self.expression(binding + u8::from(operator != "**"))?);
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Term, String> {
        if self.eat("!") {
            Ok((!self.expression(UNARY)?.is_true()).into())
        } else if self.eat("-") {
            Ok(apply("-", Term::Number(0.0), self.expression(UNARY)?))
        } else if self.eat("(") {
            self.closed_by(")")
        } else if self.eat("$") {
            let name = if self.eat("(") { self.closed_by(")")?.text() } else { self.word().into() };
            let Some(value) = (self.variable)(&name) else { return Ok(Term::Undefined) };
            let text = value.text().map(|text| Term::Text(text.into()));
            Ok(text.or(value.number_at(0).map(Term::Number)).unwrap_or(Term::Undefined))
        } else if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            let (text, rest) = self.rest.split_once(quote).ok_or("a string is not closed")?;
            self.rest = rest;
            Ok(Term::Text(text.into()))
        } else if self.eat("defined") {
            self.expect("(")?;
            self.eat("$");
            let defined = (self.variable)(self.word()).is_some();
            self.expect(")").map(|()| defined.into())
        } else if self.eat("concat") {
            self.expect("(")?;
            Ok(Term::Text(self.closed_by(",")?.text() + &self.closed_by(")")?.text()))
        } else {
            let place = self.rest;
            let number = self.word().parse().map(Term::Number);
            number.map_err(|_| format!("expected a number, a 'string' or a $variable at `{place}`"))
        }
    }

    fn closed_by(&mut self, closer: &str) -> Result<Term, String> {
        let term = self.expression(0)?;
        self.expect(closer).map(|()| term)
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        self.rest =
            text.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_:.".contains(letter));
        &text[..text.len() - self.rest.len()]
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(format!("`{token}` is missing")) }
    }
}

fn apply(operator: &str, left: Term, right: Term) -> Term {
    let order = left.compare(&right);
    let arithmetic = |operation: fn(f64, f64) -> f64| {
        left.number().zip(right.number()).map_or(Term::Undefined, |(a, b)| Term::Number(operation(a, b)))
    };
    match operator {
        "||" => (left.is_true() || right.is_true()).into(),
        "&&" => (left.is_true() && right.is_true()).into(),
        "==" => order.is_some_and(Ordering::is_eq).into(),
        "!=" => order.is_none_or(Ordering::is_ne).into(),
        "<" => order.is_some_and(Ordering::is_lt).into(),
        "<=" => order.is_some_and(Ordering::is_le).into(),
        ">" => order.is_some_and(Ordering::is_gt).into(),
        ">=" => order.is_some_and(Ordering::is_ge).into(),
        "=~" => (left != Term::Undefined && matches(left.text().as_bytes(), right.text().as_bytes())).into(),
        "|" => arithmetic(|a, b| (a as i64 | b as i64) as f64),
        "^" => arithmetic(|a, b| (a as i64 ^ b as i64) as f64),
        "&" => arithmetic(|a, b| (a as i64 & b as i64) as f64),
        "+" => arithmetic(|a, b| a + b),
        "-" => arithmetic(|a, b| a - b),
        "*" => arithmetic(|a, b| a * b),
        "/" => arithmetic(|a, b| a / b),
        _ => arithmetic(f64::powf),
    }
}

/// Whether `text` fits a pattern in which `*` is any run of bytes and `?` any one.
fn matches(text: &[u8], pattern: &[u8]) -> bool {
    let (mut at, mut next, mut retry) = (0, 0, None);
    while at < text.len() {
        (at, next) = match (pattern.get(next), retry) {
            (Some(b'*'), _) => *retry.insert((at, next + 1)),
            (Some(&letter), _) if letter == b'?' || letter == text[at] => (at + 1, next + 1),
            (_, Some((start, after_star))) => *retry.insert((start + 1, after_star)),
            (_, None) => return false,
        };
    }
    pattern[next..].iter().all(|&letter| letter == b'*')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluated(expression: &str) -> Result<bool, String> {
        holds(expression, &|name| match name {
            "user:pass" => Some(Value::String("shadow_key".into())),
            "user:level" => Some(Value::Floats(vec![0.1])),
            _ => None,
        })
    }

    #[test]
    fn expressions_have_the_meaning_that_they_have_in_c() {
        for expression in [
            "1 + 2 * 3 == 7 && 8 - 2 - 1 == 5",
            "2 ** 3 ** 2 == 512 && -2 ** 2 == -4",
            "$user:pass =~ 's*_k?y' && !($user:pass =~ '*x*')",
            "$(concat('user:', 'level')) == 0.1",
            "defined(user:pass) && !defined(user:none) && $user:none != 1",
            "(6 & 3 | 8) == 10 || 0",
        ] {
            assert_eq!(evaluated(expression), Ok(true), "{expression}");
        }
        assert_eq!(evaluated("$user:none == 0"), Ok(false));
    }

    #[test]
    fn bad_syntax_is_an_error() {
        for expression in ["", "1 +", "(1", "1 2", "'a", "pass == 1", &"(".repeat(100_000)] {
            assert!(evaluated(expression).is_err());
        }
    }
}
