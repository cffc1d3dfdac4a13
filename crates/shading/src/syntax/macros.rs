//! Macro definitions and their expansion, as in C. Tokens from a macro's body take the place of
//! its use, so that messages point at the shader and not into a header.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::lexer::{Token, TokenKind, lex, spell};
use super::{Fault, Span};
use crate::limits;

struct Macro {
    parameters: Option<Vec<Arc<str>>>,
    body: Vec<Token>,
}

enum Pending {
    Token(Token),
    /// The end of the innermost expansion.
    Close,
}

#[derive(Default)]
pub struct Macros {
    definitions: HashMap<Arc<str>, Rc<Macro>>,
    /// The macros whose expansions are being read.
    open: Vec<Arc<str>>,
    tokens_made: usize,
}

impl Macros {
    /// Reads what follows `#define`.
    pub fn define(&mut self, line: &[Token], directive: Span) -> Result<(), Fault> {
        let Some((name, mut body)) = line.split_first().filter(|(name, _)| name.kind == TokenKind::Word)
        else {
            return Err(directive.error("`#define` needs a name"));
        };
        let mut parameters = None;
        if body.first().is_some_and(|token| token.is("(") && !token.follows_space) {
            let close = body.iter().position(|token| token.is(")"));
            let close =
                close.ok_or_else(|| body[0].span.error("this list of macro parameters never ends"))?;
            if close > 2 * limits::ALTERNATIVES {
                return Err(name.span.over_limit("macro parameters", limits::ALTERNATIVES));
            }
            let names = body[1..close].iter().filter(|token| !token.is(","));
            parameters = Some(
                names.map(|name| if name.is("...") { REST.into() } else { name.text.clone() }).collect(),
            );
            body = &body[close + 1..];
        }
        self.definitions.insert(name.text.clone(), Rc::new(Macro { parameters, body: body.to_vec() }));
        Ok(())
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    /// Counts tokens against the limit.
    pub fn charge(&mut self, count: usize, span: Span) -> Result<(), Fault> {
        self.tokens_made += count;
        if self.tokens_made > limits::TOKENS {
            return Err(span.over_limit("include and macro expansion, in tokens", limits::TOKENS));
        }
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>, Fault> {
        self.expand_within(tokens, 0)
    }

    fn expand_within(&mut self, tokens: Vec<Token>, depth: usize) -> Result<Vec<Token>, Fault> {
        let mut expanded = Vec::with_capacity(tokens.len());
        let mut pending: Vec<_> = tokens.into_iter().rev().map(Pending::Token).collect();
        while let Some(mut token) = self.next(&mut pending) {
            let definition = (token.kind == TokenKind::Word).then(|| self.definitions.get(&token.text));
            let Some(definition) = definition.flatten().cloned() else {
                expanded.push(token);
                continue;
            };
            token.spent |= self.open.contains(&token.text);
            if token.spent || (definition.parameters.is_some() && !opens_arguments(&pending)) {
                expanded.push(token);
                continue;
            }
            if depth + self.open.len() > limits::NESTING {
                return Err(token.span.over_limit("macro nesting", limits::NESTING));
            }
            let arguments = match &definition.parameters {
                Some(parameters) => self.arguments(&token, parameters, &mut pending)?,
                None => Vec::new(),
            };
            let replacement = self.substitute(&token, &definition, &arguments, depth)?;
            self.open.push(token.text);
            pending.push(Pending::Close);
            pending.extend(replacement.into_iter().rev().map(Pending::Token));
        }
        Ok(expanded)
    }

    fn next(&mut self, pending: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::Close => self.open.pop(),
            };
        }
    }

    fn arguments(
        &mut self,
        name: &Token,
        parameters: &[Arc<str>],
        pending: &mut Vec<Pending>,
    ) -> Result<Vec<Vec<Token>>, Fault> {
        let takes_rest = parameters.last().is_some_and(|last| &**last == REST);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next(pending);
        loop {
            let unclosed = || name.span.error(format!("the arguments of macro `{}` never end", name.text));
            let token = self.next(pending).ok_or_else(unclosed)?;
            match &*token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 && !(takes_rest && arguments.len() + 1 == parameters.len()) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        if !(parameters.is_empty() && arguments.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        if arguments.len() != parameters.len() {
            let (wanted, given) = (parameters.len(), arguments.len());
            return Err(name
                .span
                .error(format!("macro `{}` takes {wanted} arguments, not {given}", name.text)));
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        name: &Token,
        definition: &Macro,
        arguments: &[Vec<Token>],
        depth: usize,
    ) -> Result<Vec<Token>, Fault> {
        let argument = |token: &Token| {
            let index = definition.parameters.as_ref()?.iter().position(|name| *name == token.text)?;
            Some(&arguments[index])
        };
        let mut result: Vec<Token> = Vec::new();
        let (mut pasting, mut last_was_empty) = (false, false);
        let mut body = definition.body.iter().peekable();
        while let Some(token) = body.next() {
            if token.is("##") {
                pasting = !last_was_empty;
                continue;
            }
            let quoted = if token.is("#") { body.next_if(|next| argument(next).is_some()) } else { None };
            let mut piece = match (quoted.and_then(argument), argument(token)) {
                (Some(tokens), _) => {
                    let text = spell(tokens).replace('\\', "\\\\").replace('"', "\\\"");
                    self.charge(text.len(), name.span)?;
                    vec![Token::new(TokenKind::Text, &format!("\"{text}\""), name.span)]
                }
                (_, Some(tokens)) if pasting || body.peek().is_some_and(|next| next.is("##")) => {
                    tokens.clone()
                }
                (_, Some(tokens)) => {
                    self.charge(weight(tokens), name.span)?;
                    self.expand_within(tokens.clone(), depth + 1)?
                }
                _ => vec![Token { span: name.span, ..token.clone() }],
            };
            self.charge(weight(&piece) + weight(std::slice::from_ref(token)), name.span)?;
            last_was_empty = piece.is_empty() && !pasting;
            if std::mem::take(&mut pasting)
                && !piece.is_empty()
                && let Some(left) = result.pop()
            {
                let joined = format!("{}{}", left.text, piece.remove(0).text);
                self.charge(joined.len(), name.span)?;
                let tokens =
                    lex(&joined, 0).map_err(|_| name.span.error("`##` makes the start of a comment"))?;
                result.extend(tokens.into_iter().map(|token| Token { span: name.span, ..token }));
            }
            result.append(&mut piece);
        }
        if let Some(first) = result.first_mut() {
            first.follows_space = name.follows_space;
        }
        Ok(result)
    }
}

/// The name of the parameter that `...` declares.
const REST: &str = "__VA_ARGS__";

/// What tokens count for against the limit: a long one counts as several.
fn weight(tokens: &[Token]) -> usize {
    tokens.iter().map(|token| 1 + token.text.len() / 16).sum()
}

fn opens_arguments(pending: &[Pending]) -> bool {
    let next = pending.iter().rev().find(|item| matches!(item, Pending::Token(_)));
    matches!(next, Some(Pending::Token(token)) if token.is("("))
}
