//! The checker: resolves names, gives every expression a type, and finds all the faults it can.
//!
//! It does not hold shaders to `uniform` and `varying`. The interpreter finds out for itself which
//! values are the same at all points, so a wrong declaration does no harm.

mod call;
mod convert;
mod expression;
pub mod globals;
mod scope;
mod statement;
pub mod typed;

use std::sync::Arc;

use crate::syntax::tree::{self, Item};
use crate::syntax::{Fault, Sources};
use crate::{Kind, Parameter, Shader};
use scope::{Scope, Symbol};
use typed::{Code, Function, Shape};

/// Faults in one file after which the rest are not shown.
pub const MOST_FAULTS: usize = 50;

/// The built-in functions, which every file starts with.
#[derive(Debug)]
pub struct Prelude {
    scope: Scope,
    functions: Vec<Arc<Function>>,
    variable_count: usize,
}

impl Default for Prelude {
    fn default() -> Self {
        Self { scope: Scope::default(), functions: Vec::new(), variable_count: globals::GLOBALS.len() }
    }
}

impl Prelude {
    /// This prelude with further functions, none of which has the name of an earlier one.
    pub fn extended(&self, items: &[Item], faults: &mut Vec<Fault>) -> Self {
        let mut checker = Checker::new(self, faults);
        for item in items {
            if let Item::Definition(definition) = item {
                checker.add_statement(definition, &mut Vec::new());
            }
        }
        let Checker { mut scopes, functions, variable_count, .. } = checker;
        let mut scope = scopes.swap_remove(0);
        scope.functions.extend(self.scope.functions.clone());
        Self { scope, functions, variable_count }
    }

    pub fn function_count(&self) -> usize {
        self.functions.len()
    }
}

/// The shaders of a file. They are of no use if an error was added to `faults`.
pub fn check(
    items: &[Item],
    prelude: &Prelude,
    sources: &Arc<Sources>,
    faults: &mut Vec<Fault>,
) -> Vec<Shader> {
    let mut checker = Checker::new(prelude, faults);
    let (mut preamble, mut bodies) = (Vec::new(), Vec::new());
    for item in items {
        match item {
            Item::Definition(definition) => checker.add_statement(definition, &mut preamble),
            Item::Shader(shader) => bodies.push((shader, checker.shader(shader))),
        }
    }
    let (functions, preamble): (Arc<[_]>, Arc<[_]>) = (checker.functions.into(), preamble.into());
    let shaders = bodies.into_iter().map(|(shader, (parameters, body))| {
        let described = shader.parameters.iter().zip(&parameters).map(|(written, checked)| Parameter {
            name: written.name.text.clone(),
            element: written.element,
            array_length: if let Shape::Array(_, length) = checked.shape { length } else { None },
            resizable: matches!(written.length, Some(None)),
            output: written.qualifiers.output,
            varying: written.qualifiers.varying,
            default: written.spelling.clone(),
        });
        Shader {
            name: shader.name.text.clone(),
            kind: shader.kind,
            parameters: described.collect(),
            queries_attributes: checker.queries_attributes,
            sources: sources.clone(),
            code: Code {
                functions: functions.clone(),
                variable_count: checker.variable_count,
                preamble: preamble.clone(),
                parameters,
                body,
                span: shader.name.span,
            },
        }
    });
    shaders.collect()
}

struct Checker<'a> {
    prelude: &'a Prelude,
    faults: &'a mut Vec<Fault>,
    /// Outermost first.
    scopes: Vec<Scope>,
    functions: Vec<Arc<Function>>,
    variable_count: usize,
    queries_attributes: bool,
    context: Context,
}

/// Where in a file the checker is.
#[derive(Clone, Default)]
struct Context {
    shader: Option<Kind>,
    /// The name and result of the innermost function.
    function: Option<(Arc<str>, Shape)>,
    /// The first scope of that function.
    first_scope: usize,
    loops: usize,
    in_lighting: bool,
    /// The value in hand goes to a `uniform` variable.
    uniform: bool,
}

impl<'a> Checker<'a> {
    fn new(prelude: &'a Prelude, faults: &'a mut Vec<Fault>) -> Self {
        Self {
            prelude,
            faults,
            scopes: vec![Scope::default()],
            functions: prelude.functions.clone(),
            variable_count: prelude.variable_count,
            queries_attributes: false,
            context: Context::default(),
        }
    }

    /// Runs `check` in a new scope and context.
    fn within<T>(&mut self, context: Context, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        self.scopes.push(Scope::default());
        let result = check(self);
        self.scopes.pop();
        self.context = outer;
        result
    }

    /// Notes a fault and goes on.
    fn recover<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.faults.push(fault)).ok()
    }

    fn shader(&mut self, shader: &tree::Shader) -> (Vec<typed::Declaration>, Vec<typed::Statement>) {
        self.within(Context { shader: Some(shader.kind), ..Context::default() }, |checker| {
            let parameters = shader.parameters.iter().map(|parameter| {
                let qualifiers = parameter.qualifiers;
                let declaration = checker.declare(parameter, !qualifiers.varying && !qualifiers.output);
                // An instance may give such an array another length than its default has.
                if matches!(parameter.length, Some(None))
                    && let Some(symbol) = checker.scope().variables.get_mut(&declaration.name)
                {
                    symbol.shape = Shape::Array(parameter.element, None);
                }
                declaration
            });
            (parameters.collect(), checker.block(&shader.body))
        })
    }

    fn function(&mut self, function: &tree::Function) {
        let (name, returns) = (function.name.text.clone(), function.returns.map_or(Shape::Void, Shape::One));
        let context = Context {
            shader: self.context.shader,
            function: Some((name.clone(), returns)),
            first_scope: self.scopes.len(),
            ..Context::default()
        };
        let tree::Parameters { list, fixed, rest } = &function.parameters;
        let (parameters, body) = self.within(context, |checker| {
            let parameters =
                list.iter().map(|parameter| checker.declare(parameter, parameter.qualifiers.uniform));
            (parameters.collect(), function.body.as_ref().map(|body| checker.block(body)))
        });
        let id = self.functions.len();
        self.scope().functions.entry(name.clone()).or_default().push(id);
        self.functions.push(Arc::new(Function {
            name,
            returns,
            parameters,
            fixed: *fixed,
            rest: *rest,
            body,
        }));
    }

    /// Brings a variable into scope, even if its declaration has faults.
    fn declare(&mut self, written: &tree::Declaration, uniform: bool) -> typed::Declaration {
        let name = &written.name;
        let mut shape = match &written.length {
            None => Shape::One(written.element),
            Some(None) => Shape::Array(written.element, None),
            Some(Some(length)) => {
                Shape::Array(written.element, self.recover(expression::array_length(length)).or(Some(1)))
            }
        };
        self.context.uniform = uniform;
        let initial = written.initial.as_ref().map(|value| self.initial_value(value, shape));
        self.context.uniform = false;
        let initial = self.recover(initial.transpose()).flatten();
        if let (Shape::Array(element, None), Some(Shape::Array(_, length))) =
            (shape, initial.as_ref().map(|value| value.shape))
        {
            shape = Shape::Array(element, length);
        }
        let variable = self.new_variable();
        if self.scope().variables.insert(name.text.clone(), Symbol { variable, shape, uniform }).is_some() {
            self.faults.push(name.span.warning(format!("`{}` is declared twice in this scope", name.text)));
        }
        let output = written.qualifiers.output;
        typed::Declaration { name: name.text.clone(), variable, shape, output, initial }
    }

    fn new_variable(&mut self) -> typed::VariableId {
        self.variable_count += 1;
        self.variable_count - 1
    }
}
