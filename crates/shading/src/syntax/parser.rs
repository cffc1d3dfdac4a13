//! A recursive-descent parser: its cursor, and the definitions at the top of a file.

use super::lexer::{Token, TokenKind, spell};
use super::tree::{Declaration, Function, Item, Name, Parameters, Qualifiers, Rest, Shader, Statement};
use super::{Fault, Span};
use crate::{Kind, Type, limits};

const QUALIFIERS: [&str; 4] = ["output", "extern", "uniform", "varying"];
const KEYWORDS: [&str; 8] = ["if", "else", "for", "while", "break", "continue", "return", "void"];

/// Parses preprocessed tokens, stopping at the first fault.
pub fn parse(tokens: &[Token], is_prelude: bool) -> Result<Vec<Item>, Fault> {
    let mut parser = Parser { tokens, position: 0, depth: 0, is_prelude };
    let mut items = Vec::new();
    while parser.peek(0).kind != TokenKind::End {
        if !parser.eat(";") {
            items.push(parser.item()?);
        }
    }
    Ok(items)
}

pub(super) struct Parser<'a> {
    tokens: &'a [Token],
    position: usize,
    pub depth: usize,
    is_prelude: bool,
}

impl<'a> Parser<'a> {
    pub fn peek(&self, ahead: usize) -> &'a Token {
        &self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> &'a Token {
        let token = self.peek(0);
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn previous(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0).is(text);
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Fault> {
        if self.eat(text) {
            return Ok(());
        }
        let found = self.peek(0);
        if found.starts_line && found.kind != TokenKind::Stray {
            let end = self.previous().end;
            let place = Span { start: end, ..self.previous() };
            return Err(place.error(format!("expected `{text}` before `{}`", found.text)));
        }
        Err(self.unexpected(&format!("`{text}`")))
    }

    pub fn unexpected(&self, wanted: &str) -> Fault {
        let found = self.peek(0);
        found.span.error(match found.kind {
            TokenKind::End => format!("expected {wanted}, but the file ends"),
            TokenKind::Stray if found.text.starts_with('"') => "this string never ends".into(),
            _ => format!("expected {wanted}, found `{}`", found.text),
        })
    }

    /// Goes one level deeper. The caller restores `depth`.
    pub fn descend(&mut self) -> Result<(), Fault> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(self.peek(0).span.over_limit("nesting", limits::NESTING));
        }
        Ok(())
    }

    pub fn at_name(&self) -> bool {
        let token = self.peek(0);
        token.kind == TokenKind::Word && !self.at_type() && !KEYWORDS.contains(&&*token.text)
    }

    pub fn name(&mut self) -> Result<Name, Fault> {
        if !self.at_name() {
            return Err(self.unexpected("a name"));
        }
        let token = self.advance();
        Ok(Name { text: token.text.clone(), span: token.span })
    }

    /// Whether a type or a qualifier comes next.
    pub fn at_type(&self) -> bool {
        let text = &*self.peek(0).text;
        Type::from_name(text).is_some() || QUALIFIERS.contains(&text)
    }

    fn item(&mut self) -> Result<Item, Fault> {
        let first = self.peek(0);
        if let Some(kind) = Kind::from_name(&first.text) {
            self.advance();
            let name = self.name()?;
            let parameters = self.parameters()?.list;
            return Ok(Item::Shader(Shader { kind, name, parameters, body: self.block()? }));
        }
        if self.at_name() && self.peek(1).is("(") {
            return self.function(Some(Type::Float)).map(Item::Definition);
        }
        match &*first.text {
            "class" | "struct" | "shader" => Err(first.span.error(format!(
                "`{}` belongs to class-based shaders (RSL 2), which are not supported",
                first.text
            ))),
            "transformation" => Err(first.span.error("transformation shaders are not supported")),
            _ if self.at_type() || first.is("void") => self.definition().map(Item::Definition),
            _ => Err(self.unexpected("a shader or a function")),
        }
    }

    /// A function, or a list of variables.
    pub fn definition(&mut self) -> Result<Statement, Fault> {
        if self.eat("void") {
            return self.function(None);
        }
        let (qualifiers, element) = self.qualified_type()?;
        if self.peek(1).is("(") {
            return self.function(Some(element));
        }
        let mut declarations = vec![self.declarator(qualifiers, element, false)?];
        while self.eat(",") {
            declarations.push(self.declarator(qualifiers, element, false)?);
        }
        self.expect(";")?;
        Ok(Statement::Declare(declarations))
    }

    fn function(&mut self, returns: Option<Type>) -> Result<Statement, Fault> {
        let name = self.name()?;
        let parameters = self.parameters()?;
        let body = if self.is_prelude && self.eat(";") { None } else { Some(self.block()?) };
        Ok(Statement::Function(Box::new(Function { returns, name, parameters, body })))
    }

    fn qualified_type(&mut self) -> Result<(Qualifiers, Type), Fault> {
        let mut qualifiers = Qualifiers::default();
        loop {
            match &*self.peek(0).text {
                "output" => qualifiers.output = true,
                "extern" => qualifiers.external = true,
                "uniform" => qualifiers.uniform = true,
                "varying" => qualifiers.varying = true,
                other => {
                    let element = Type::from_name(other).ok_or_else(|| self.unexpected("a type"))?;
                    self.advance();
                    return Ok((qualifiers, element));
                }
            }
            self.advance();
        }
    }

    fn declarator(
        &mut self,
        qualifiers: Qualifiers,
        element: Type,
        spelt: bool,
    ) -> Result<Declaration, Fault> {
        let name = self.name()?;
        let mut length = None;
        if self.eat("[") {
            length = Some(if self.peek(0).is("]") { None } else { Some(self.expression()?) });
            self.expect("]")?;
        }
        let (mut initial, mut spelling) = (None, String::new());
        if self.eat("=") {
            let start = self.position;
            initial = Some(self.initial_value()?);
            if spelt && !self.is_prelude {
                spelling = spell(&self.tokens[start..self.position]);
            }
        }
        Ok(Declaration { qualifiers, element, name, length, initial, spelling })
    }

    fn parameters(&mut self) -> Result<Parameters, Fault> {
        self.expect("(")?;
        let (mut list, mut fixed, mut rest) = (Vec::new(), None, Rest::Nothing);
        let mut current = None;
        if self.peek(1).is(")") {
            self.eat("void");
        }
        while !self.eat(")") {
            if self.eat(";") {
                current = None;
            } else if self.is_prelude && self.eat("...") {
                fixed = Some(list.len());
                rest = match &*self.advance().text {
                    "any" => Rest::Any,
                    "more" => Rest::More,
                    _ => Rest::Named,
                };
            } else {
                let (qualifiers, element) = match current {
                    Some(current) if !self.at_type() => current,
                    _ => self.qualified_type()?,
                };
                current = Some((qualifiers, element));
                list.push(self.declarator(qualifiers, element, true)?);
                if !self.eat(",") && !self.peek(0).is(")") {
                    self.expect(";")?;
                    current = None;
                }
            }
        }
        Ok(Parameters { fixed: fixed.unwrap_or(list.len()), list, rest })
    }
}
