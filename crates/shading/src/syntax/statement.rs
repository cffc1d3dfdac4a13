//! Parses statements.

use super::Fault;
use super::lexer::TokenKind;
use super::parser::Parser;
use super::tree::{Construct, Expression, Loop, Name, Statement};

impl Parser<'_> {
    pub fn block(&mut self) -> Result<Vec<Statement>, Fault> {
        self.expect("{")?;
        let opened = self.previous();
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.peek(0).kind == TokenKind::End {
                return Err(opened.error("this `{` is never closed"));
            }
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement, Fault> {
        self.descend()?;
        let first = self.peek(0);
        let name = Name { text: first.text.clone(), span: first.span };
        let statement = match &*first.text {
            "{" => self.block().map(Statement::Block),
            ";" => self.expect(";").map(|()| Statement::Block(Vec::new())),
            "if" => self.branch(),
            "while" | "for" => self.repetition(),
            "break" | "continue" => self.leave(name),
            "return" => {
                self.advance();
                self.expression_before(";").map(|value| Statement::Return(first.span, value))
            }
            "illuminance" | "illuminate" | "solar" | "gather" if self.peek(1).is("(") => self.construct(name),
            _ if self.at_type() || first.is("void") => self.definition(),
            _ if self.at_name() && self.peek(1).kind == TokenKind::Word && !self.peek(1).starts_line => {
                Err(first
                    .span
                    .error(format!("`{}` is not a type", first.text))
                    .with_note("the types are float, color, point, vector, normal, matrix and string"))
            }
            _ => self.expression().and_then(|value| self.expect(";").map(|()| Statement::Evaluate(value))),
        };
        self.depth -= 1;
        statement
    }

    /// An optional expression, and the mark that ends it.
    fn expression_before(&mut self, end: &str) -> Result<Option<Expression>, Fault> {
        let value = if self.peek(0).is(end) { None } else { Some(self.expression()?) };
        self.expect(end).map(|()| value)
    }

    fn otherwise(&mut self) -> Result<Option<Statement>, Fault> {
        self.eat("else").then(|| self.statement()).transpose()
    }

    fn branch(&mut self) -> Result<Statement, Fault> {
        self.advance();
        let condition = self.expression_in_brackets()?;
        Ok(Statement::If(condition, Box::new(self.statement()?), self.otherwise()?.map(Box::new)))
    }

    fn expression_in_brackets(&mut self) -> Result<Expression, Fault> {
        self.expect("(")?;
        let value = self.expression()?;
        self.expect(")").map(|()| value)
    }

    fn repetition(&mut self) -> Result<Statement, Fault> {
        let (start, condition, step) = if self.advance().is("while") {
            (None, Some(self.expression_in_brackets()?), None)
        } else {
            self.expect("(")?;
            (self.expression_before(";")?, self.expression_before(";")?, self.expression_before(")")?)
        };
        Ok(Statement::Loop(Box::new(Loop { start, condition, step, body: self.statement()? })))
    }

    fn leave(&mut self, name: Name) -> Result<Statement, Fault> {
        self.advance();
        let counted = self.peek(0).kind == TokenKind::Number;
        let levels = if counted { self.advance().text.parse().unwrap_or(0) } else { 1 };
        self.expect(";").map(|()| Statement::Leave(name, levels))
    }

    fn construct(&mut self, name: Name) -> Result<Statement, Fault> {
        self.advance();
        self.advance();
        let arguments = self.list(")")?;
        let body = self.statement()?;
        let otherwise = if &*name.text == "gather" { self.otherwise()? } else { None };
        Ok(Statement::Construct(Box::new(Construct { name, arguments, body, otherwise })))
    }
}
