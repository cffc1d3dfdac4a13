//! What names mean. Variables and functions have separate names, and functions may be overloaded.

use std::collections::HashMap;
use std::sync::Arc;

use tomales_diagnostics::nearest;

use super::globals::{self, GLOBALS};
use super::typed::{FunctionId, Shape, VariableId};
use super::{Checker, MOST_FAULTS};
use crate::limits;
use crate::syntax::tree::Declaration;
use crate::syntax::{Fault, Span};

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub variable: VariableId,
    pub shape: Shape,
    pub uniform: bool,
}

#[derive(Debug, Default)]
pub struct Scope {
    pub variables: HashMap<Arc<str>, Symbol>,
    pub functions: HashMap<Arc<str>, Vec<FunctionId>>,
}

impl Checker<'_> {
    pub(super) fn scope(&mut self) -> &mut Scope {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    pub(super) fn variable(&self, name: &str, span: Span) -> Result<Symbol, Fault> {
        self.variable_in(&self.scopes, name, span)
    }

    fn variable_in(&self, scopes: &[Scope], name: &str, span: Span) -> Result<Symbol, Fault> {
        if let Some(symbol) = scopes.iter().rev().find_map(|scope| scope.variables.get(name)) {
            return Ok(*symbol);
        }
        let Some(variable) = globals::find(name) else {
            let known = scopes.iter().flat_map(|scope| scope.variables.keys()).map(|name| &**name);
            let fault = span.error(format!("there is no variable `{name}` here"));
            return Err(self.suggest(fault, name, known.chain(GLOBALS.iter().map(|global| global.name))));
        };
        match (GLOBALS[variable].only, self.context.shader) {
            (Some(owner), Some(kind)) if owner != kind => Err(span
                .error(format!("there is no variable `{name}` in a {kind} shader"))
                .with_note(format!("only {owner} shaders are given it"))),
            _ => Ok(Symbol { variable, shape: Shape::One(GLOBALS[variable].element), uniform: false }),
        }
    }

    /// Follows an `extern` declaration.
    pub(super) fn import(&mut self, declaration: &Declaration) -> Result<(), Fault> {
        let name = &declaration.name;
        let outside =
            if self.context.function.is_some() { self.context.first_scope } else { self.scopes.len() };
        let symbol = self.variable_in(&self.scopes[..outside], &name.text, name.span)?;
        self.scope().variables.insert(name.text.clone(), symbol);
        match symbol.shape.element() {
            Some(actual) if actual == declaration.element => Ok(()),
            Some(actual) if actual.is_spatial() && declaration.element.is_spatial() => Ok(()),
            _ => Err(name
                .span
                .error(format!("`{}` is a {}, not a {}", name.text, symbol.shape, declaration.element))),
        }
    }

    /// The functions called `name`: the file's own, latest first, and then the built-in ones.
    pub(super) fn overloads(&self, name: &str, span: Span) -> Result<Vec<FunctionId>, Fault> {
        // BMRT's `rayserver.h` defines these as 0, for renderers that shade no hits themselves.
        const KEPT: [&str; 2] = ["raylevel", "isshadowray"];
        let is_kept = KEPT.contains(&name) && self.prelude.scope.functions.contains_key(name);
        let own = self.scopes.iter().rev().filter_map(|scope| scope.functions.get(name)).filter(|_| !is_kept);
        let own = own.flat_map(|functions| functions.iter().rev()).take(limits::ALTERNATIVES + 1);
        let all: Vec<_> =
            own.chain(self.prelude.scope.functions.get(name).into_iter().flatten()).copied().collect();
        if all.len() > limits::ALTERNATIVES {
            return Err(span.over_limit("functions of one name", limits::ALTERNATIVES));
        }
        if !all.is_empty() {
            return Ok(all);
        }
        if self.context.function.as_ref().is_some_and(|(current, _)| **current == *name) {
            return Err(span.error(format!("`{name}` calls itself, and functions cannot be recursive")));
        }
        let known = self.scopes.iter().chain([&self.prelude.scope]).flat_map(|scope| scope.functions.keys());
        let known = known.map(|name| &**name).filter(|name| !name.starts_with("__"));
        Err(self.suggest(span.error(format!("there is no function `{name}` here")), name, known))
    }

    fn suggest<'n>(&self, fault: Fault, name: &str, known: impl Iterator<Item = &'n str>) -> Fault {
        const LONGEST_NAME: usize = 64;
        let is_worthwhile = self.faults.len() < MOST_FAULTS && name.len() < LONGEST_NAME;
        match is_worthwhile.then(|| nearest(name, known)).flatten() {
            Some(near) => fault.with_note(format!("did you mean `{near}`?")),
            None => fault,
        }
    }
}
