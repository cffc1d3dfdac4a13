//! Checks statements. A fault in one statement does not hide those in the next.

use super::typed::{Cone, Declaration, Emission, Expression, Form, Illuminance, Loop, Shape, Statement};
use super::{Checker, Context};
use crate::syntax::tree::{self, Construct, Operator};
use crate::syntax::{Fault, Span};
use crate::{Kind, Type};

const POINT: Shape = Shape::One(Type::Point);

impl Checker<'_> {
    pub(super) fn block(&mut self, written: &[tree::Statement]) -> Vec<Statement> {
        self.within(self.context.clone(), |checker| {
            let mut statements = Vec::new();
            for statement in written {
                checker.add_statement(statement, &mut statements);
            }
            statements
        })
    }

    /// Checks a statement whose declarations last no longer than it does.
    pub(super) fn statement(&mut self, written: &tree::Statement) -> Statement {
        match written {
            tree::Statement::Block(statements) => Statement::Block(self.block(statements)),
            other => Statement::Block(self.block(std::slice::from_ref(other))),
        }
    }

    pub(super) fn add_statement(&mut self, written: &tree::Statement, statements: &mut Vec<Statement>) {
        let checked = match written {
            tree::Statement::Declare(declarations) => return self.declarations(declarations, statements),
            tree::Statement::Function(function) => return self.function(function),
            tree::Statement::Block(block) => Ok(Statement::Block(self.block(block))),
            tree::Statement::Evaluate(value) => self.expression(value).map(Statement::Evaluate),
            tree::Statement::If(condition, yes, no) => Ok(self.branch(condition, yes, no.as_deref())),
            tree::Statement::Loop(repetition) => self.repetition(repetition),
            tree::Statement::Leave(name, levels) => self.leave(name, *levels),
            tree::Statement::Return(span, value) => self.result(*span, value.as_ref()),
            tree::Statement::Construct(construct) => self.construct(construct),
        };
        statements.extend(self.recover(checked));
    }

    fn declarations(&mut self, declarations: &[tree::Declaration], statements: &mut Vec<Statement>) {
        for written in declarations {
            if written.qualifiers.external {
                let imported = self.import(written);
                self.recover(imported);
                continue;
            }
            if matches!(written.length, Some(None)) && written.initial.is_none() {
                self.faults.push(written.name.span.error("this array needs a length or initial values"));
            }
            statements.push(Statement::Declare(self.declare(written, written.qualifiers.uniform)));
        }
    }

    fn condition(&mut self, written: &tree::Expression) -> Expression {
        let condition = self.expression_as(written, Shape::FLOAT);
        self.recover(condition).unwrap_or(Expression::number(0.0, written.span))
    }

    fn branch(
        &mut self,
        condition: &tree::Expression,
        yes: &tree::Statement,
        no: Option<&tree::Statement>,
    ) -> Statement {
        let condition = self.condition(condition);
        let sides = [self.statement(yes), no.map_or(Statement::NOTHING, |no| self.statement(no))];
        Statement::If(condition, Box::new(sides))
    }

    fn loop_body(&mut self, body: &tree::Statement, in_lighting: bool) -> Statement {
        let outer = &self.context;
        let context = Context {
            loops: outer.loops + 1,
            in_lighting: in_lighting || outer.in_lighting,
            ..outer.clone()
        };
        self.within(context, |checker| checker.statement(body))
    }

    fn repetition(&mut self, written: &tree::Loop) -> Result<Statement, Fault> {
        let start = written.start.as_ref().map(|start| self.expression(start)).transpose()?;
        let condition = match &written.condition {
            Some(condition) => self.condition(condition),
            None => Expression::number(1.0, Span::default()),
        };
        let step = written.step.as_ref().map(|step| self.expression(step)).transpose()?;
        let repetition =
            Statement::Loop(Box::new(Loop { condition, step, body: self.loop_body(&written.body, false) }));
        Ok(Statement::Block(start.map(Statement::Evaluate).into_iter().chain([repetition]).collect()))
    }

    fn leave(&self, name: &tree::Name, levels: usize) -> Result<Statement, Fault> {
        match self.context.loops {
            0 => Err(name.span.error(format!("`{}` is outside any loop", name.text))),
            loops if !(1..=loops).contains(&levels) => Err(name
                .span
                .error(format!("`{}` takes a number of loops from 1 to {loops} here", name.text))),
            _ if &*name.text == "break" => Ok(Statement::Break(levels)),
            _ => Ok(Statement::Continue(levels)),
        }
    }

    fn result(&mut self, span: Span, value: Option<&tree::Expression>) -> Result<Statement, Fault> {
        match (self.context.function.as_ref().map_or(Shape::Void, |function| function.1), value) {
            (Shape::Void, None) => Ok(Statement::Return(None)),
            (Shape::Void, Some(value)) => {
                Err(value.span.error("a shader or a void function returns no value"))
            }
            (shape, None) => Err(span.error(format!("this function must return a {shape}"))),
            (shape, Some(value)) => Ok(Statement::Return(Some(self.expression_as(value, shape)?))),
        }
    }

    fn construct(&mut self, written: &Construct) -> Result<Statement, Fault> {
        let name = &written.name;
        let arguments = written.arguments.iter().map(|argument| self.expression(argument));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        if &*name.text == "gather" {
            return self.gather(written, arguments);
        }
        if self.context.in_lighting {
            return Err(name
                .span
                .error(format!("`{}` cannot be inside another lighting statement", name.text)));
        }
        let gathers = &*name.text == "illuminance";
        if let Some(kind) = self.context.shader.filter(|&kind| gathers == (kind == Kind::Light)) {
            return Err(name.span.error(format!("`{}` cannot be used in a {kind} shader", name.text)));
        }
        if gathers { self.illuminance(written, arguments) } else { self.emission(written, arguments) }
    }

    fn cone(&mut self, arguments: Vec<Expression>, name: &tree::Name) -> Result<Option<Cone>, Fault> {
        match <[_; 2]>::try_from(arguments) {
            Ok([axis, angle]) => Ok(Some(Cone {
                axis: self.convert(axis, Shape::One(Type::Vector))?,
                angle: self.convert(angle, Shape::FLOAT)?,
            })),
            Err(arguments) if arguments.is_empty() => Ok(None),
            Err(_) => Err(name.span.error(format!("the cone of `{}` is an axis and an angle", name.text))),
        }
    }

    fn position(&mut self, arguments: &mut Vec<Expression>, name: &tree::Name) -> Result<Expression, Fault> {
        if arguments.is_empty() {
            return Err(name.span.error(format!("`{}` needs a position", name.text)));
        }
        self.convert(arguments.remove(0), POINT)
    }

    fn illuminance(
        &mut self,
        written: &Construct,
        mut arguments: Vec<Expression>,
    ) -> Result<Statement, Fault> {
        let is_string = |argument: &Expression| argument.shape == Shape::STRING;
        let category = arguments.first().is_some_and(is_string).then(|| arguments.remove(0));
        let position = self.position(&mut arguments, &written.name)?;
        let named = arguments.split_off(arguments.iter().position(is_string).unwrap_or(arguments.len()));
        let cone = self.cone(arguments, &written.name)?;
        let mut body = Vec::new();
        for [name, variable] in named.as_chunks().0 {
            if let Form::Text(text) = &name.form
                && let Some(message) = text.strip_prefix("light:")
            {
                let arguments = vec![Expression::text(message, name.span), variable.clone()];
                body.push(Statement::Evaluate(self.call("lightsource", arguments, name.span)?));
            }
        }
        body.push(self.loop_body(&written.body, true));
        Ok(Statement::Illuminance(Box::new(Illuminance {
            category,
            position,
            cone,
            body: Statement::Block(body),
        })))
    }

    fn emission(&mut self, written: &Construct, mut arguments: Vec<Expression>) -> Result<Statement, Fault> {
        let is_local = &*written.name.text == "illuminate";
        let position = is_local.then(|| self.position(&mut arguments, &written.name)).transpose()?;
        let cone = self.cone(arguments, &written.name)?;
        let context = Context { in_lighting: true, ..self.context.clone() };
        let body = self.within(context, |checker| checker.statement(&written.body));
        Ok(Statement::Emit(Box::new(Emission { position, cone, body })))
    }

    /// A loop that casts one ray of a fan at a time. A name with a colon asks for a value of the hit.
    fn gather(&mut self, written: &Construct, mut arguments: Vec<Expression>) -> Result<Statement, Fault> {
        const FIXED: usize = 5;
        let span = written.name.span;
        let mut outputs = Vec::new();
        for pair in arguments.split_off(FIXED.min(arguments.len())).chunks(2) {
            match pair {
                [Expression { form: Form::Text(name), .. }, variable] if name.contains(':') => {
                    if variable.variable().is_none() {
                        return Err(variable
                            .span
                            .error("`gather` writes to this argument, so it must be a variable"));
                    }
                    outputs.extend_from_slice(pair);
                }
                _ => arguments.extend_from_slice(pair),
            }
        }
        let mut statements = Vec::new();
        let mut declare = |checker: &mut Self, initial: Expression| {
            let (name, variable, shape) = (written.name.text.clone(), checker.new_variable(), initial.shape);
            let initial = Some(initial);
            statements.push(Statement::Declare(Declaration {
                name,
                variable,
                shape,
                output: false,
                initial,
            }));
            Expression::new(Form::Variable(variable), shape, span)
        };
        let fan = self.call("__gather", arguments, span).map_err(|_| {
            span.error("`gather` takes a category, a point, a direction, an angle and a number of samples")
                .with_note("pairs of a name and a value may follow")
        })?;
        let fan = declare(self, fan);
        let count = self.call("__gather_count", vec![fan.clone()], span)?;
        let (count, index) = (declare(self, count), declare(self, Expression::number(0.0, span)));
        outputs.insert(0, self.call("__single", vec![fan, index.clone()], span)?);
        let hit = self.call("__hit", outputs, span)?;
        let miss = written.otherwise.as_ref().map_or(Statement::NOTHING, |miss| self.loop_body(miss, false));
        let body = Statement::If(hit, Box::new([self.loop_body(&written.body, false), miss]));
        let float = |form| Expression::new(form, Shape::FLOAT, span);
        let [index, count, one] = [index, count, Expression::number(1.0, span)].map(Box::new);
        let condition = float(Form::Binary(Operator::Less, index.clone(), count));
        let step = Some(float(Form::Assign(Some(Operator::Add), index, one)));
        statements.push(Statement::Loop(Box::new(Loop { condition, step, body })));
        Ok(Statement::Block(statements))
    }
}
