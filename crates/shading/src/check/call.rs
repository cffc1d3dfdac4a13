//! Checks calls and chooses among overloads.

use super::Checker;
use super::convert::{Distance, distance};
use super::typed::{Call, Expression, Form, Function, FunctionId, Shape};
use crate::syntax::tree::{self, Name, Rest};
use crate::syntax::{Fault, Span};

/// The functions whose first argument may be followed by a channel: `texture(name[2])`.
const MAP_FUNCTIONS: [&str; 3] = ["texture", "environment", "shadow"];

impl Checker<'_> {
    pub(super) fn written_call(
        &mut self,
        name: &Name,
        written: &[tree::Expression],
        span: Span,
    ) -> Result<Expression, Fault> {
        self.overloads(&name.text, name.span)?;
        self.queries_attributes |= &*name.text == "attribute";
        let (mut arguments, mut channel) = (Vec::new(), Vec::new());
        for argument in written {
            let checked = match &argument.form {
                tree::Form::Index(whole, index)
                    if arguments.is_empty() && MAP_FUNCTIONS.contains(&&*name.text) =>
                {
                    let whole = self.expression(whole)?;
                    if whole.shape == Shape::STRING {
                        channel = vec![Expression::text("channel", index.span), self.expression(index)?];
                        whole
                    } else {
                        self.element(whole, index, argument.span)?
                    }
                }
                _ => self.expression(argument)?,
            };
            arguments.push(checked);
        }
        arguments.append(&mut channel);
        self.call(&name.text, arguments, span)
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        mut arguments: Vec<Expression>,
        span: Span,
    ) -> Result<Expression, Fault> {
        let overloads = self.overloads(name, span)?;
        let scored = overloads.iter().filter_map(|&id| Some((self.score(id, &arguments)?, id)));
        let Some((_, id)) = scored.min_by_key(|&(score, _)| score) else {
            return Err(self.no_match(name, &overloads, &arguments, span));
        };
        let function = self.functions[id].clone();
        let mut alternatives = overloads;
        alternatives.retain(|&other| same_parameters(&self.functions[other], &function));
        let flexible = alternatives.iter().any(|&other| self.functions[other].returns != function.returns);
        let named = match function.rest {
            Rest::Named => self.named(&function, arguments.split_off(function.fixed))?,
            _ => Vec::new(),
        };
        let mut converted = Vec::with_capacity(arguments.len());
        for (index, argument) in arguments.into_iter().enumerate() {
            let Some(parameter) = parameter_at(&function, index) else {
                converted.push(argument);
                continue;
            };
            if parameter.output && argument.variable().is_none() && self.is_built_in(id) {
                let message = format!("`{name}` writes to this argument, so it must be a variable");
                return Err(argument.span.error(message));
            }
            converted.push(self.convert(argument, parameter.shape)?);
        }
        let call =
            Call { function: id, arguments: converted, named, alternatives, uniform: self.context.uniform };
        Ok(Expression { form: Form::Call(Box::new(call)), shape: function.returns, span, flexible })
    }

    fn is_built_in(&self, function: FunctionId) -> bool {
        function < self.prelude.functions.len()
    }

    /// How badly a function fits, if it does. A file's own function beats a built-in one even when
    /// it says `point` for a normal; a float result beats others until context says otherwise.
    fn score(&self, id: FunctionId, arguments: &[Expression]) -> Option<(usize, bool, usize, bool)> {
        let function = &self.functions[id];
        let extra = arguments.get(function.fixed..)?;
        let fits = match function.rest {
            Rest::Nothing => extra.is_empty(),
            Rest::Any => extra.iter().all(|argument| argument.shape != Shape::Void),
            Rest::More => true,
            Rest::Named => extra.chunks(2).all(|pair| pair.len() == 2 && pair[0].shape == Shape::STRING),
        };
        let (mut conversions, mut mixings) = (0, 0);
        for (index, argument) in arguments.iter().enumerate() {
            let Some(parameter) = parameter_at(function, index) else { break };
            let widens = argument.shape == Shape::FLOAT && parameter.shape != Shape::FLOAT;
            if parameter.output && widens && argument.variable().is_some() {
                return None;
            }
            match distance(argument, parameter.shape)? {
                Distance::Same => {}
                Distance::Kindred => mixings += 1,
                Distance::Dubious => conversions += 100,
                far => conversions += far as usize,
            }
        }
        fits.then_some((conversions, self.is_built_in(id), mixings, function.returns != Shape::FLOAT))
    }

    /// Matches pairs of a name and a value to parameters. Other renderers' names are passed over,
    /// as the specification asks.
    fn named(
        &mut self,
        function: &Function,
        pairs: Vec<Expression>,
    ) -> Result<Vec<(usize, Expression)>, Fault> {
        let mut named = Vec::new();
        let mut pairs = pairs.into_iter();
        while let (Some(name), Some(value)) = (pairs.next(), pairs.next()) {
            let Form::Text(text) = &name.form else {
                self.faults
                    .push(name.span.warning("this argument is ignored: its name is not a literal string"));
                continue;
            };
            let mut optional = function.parameters.iter().enumerate().skip(function.fixed);
            if let Some((index, parameter)) = optional.find(|(_, parameter)| parameter.name == *text) {
                named.push((index, self.convert(value, parameter.shape)?));
            }
        }
        Ok(named)
    }

    fn no_match(&self, name: &str, overloads: &[FunctionId], arguments: &[Expression], span: Span) -> Fault {
        const MOST_SHOWN: usize = 8;
        let given: Vec<_> = arguments.iter().map(|argument| argument.shape.to_string()).collect();
        let mut forms: Vec<String> = Vec::new();
        for &id in overloads {
            let function = &self.functions[id];
            let fixed = function.parameters[..function.fixed].iter();
            let mut taken: Vec<_> = fixed
                .map(|parameter| {
                    format!("{}{}", if parameter.output { "output " } else { "" }, parameter.shape)
                })
                .collect();
            taken.extend((function.rest != Rest::Nothing).then(|| "...".into()));
            let form = format!("there is `{name}({})`", taken.join(", "));
            if forms.len() < MOST_SHOWN && !forms.contains(&form) {
                forms.push(form);
            }
        }
        let fault = span.error(format!("no function `{name}` takes ({})", given.join(", ")));
        forms.into_iter().fold(fault, Fault::with_note)
    }
}

/// The parameter that takes the argument at `index`, if one does by position.
fn parameter_at(function: &Function, index: usize) -> Option<&super::typed::Declaration> {
    let fixed = &function.parameters[..function.fixed];
    fixed.get(index).or(fixed.last().filter(|_| function.rest == Rest::More))
}

fn same_parameters(first: &Function, second: &Function) -> bool {
    first.rest == second.rest
        && first.parameters.len() == second.parameters.len()
        && first.parameters.iter().zip(&second.parameters).all(|(first, second)| first.shape == second.shape)
}
