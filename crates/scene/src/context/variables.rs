//! From a primitive's parameter list to its variables. The numbers are moved, not copied.

use tomales_diagnostics::Diagnostic;
use tomales_geometry::{Class, Type, Variable};

use super::{Context, require};
use crate::declaration::{Declaration, type_named};
use crate::ri::{Origin, Parameter, Parameters};

const MOST_VARIABLES: usize = 1024;

impl Context<'_> {
    /// A variable that is at fault is reported and left out, and the primitive does without it.
    pub(super) fn variables(&mut self, parameters: Parameters, origin: &dyn Origin) -> Vec<Variable> {
        let mut variables: Vec<Variable> = Vec::with_capacity(parameters.0.len());
        for parameter in parameters.0 {
            let outcome = self.variable_of(parameter).and_then(|variable| {
                variables.retain(|earlier| earlier.name != variable.name);
                require(variables.len() < MOST_VARIABLES, || {
                    format!("a primitive has more than the limit of {MOST_VARIABLES} variables")
                })
                .map(|()| variables.push(variable))
            });
            self.settle(outcome, origin);
        }
        variables
    }

    fn variable_of(&mut self, parameter: Parameter) -> Result<Variable, Diagnostic> {
        let declared = self.declarations.find(&parameter.token)?;
        self.met_undeclared |= declared.is_none();
        let Declaration { name, class, kind, array_length, .. } =
            declared.map_or_else(|| self.implied(&parameter), Ok)?;
        let needs = |what: &str| Diagnostic::error(format!("the variable `{name}` needs {what}"));
        let (mut floats, mut strings) = (Vec::new(), Vec::new());
        if kind == Type::String {
            let texts = parameter.value.into_texts().ok_or_else(|| needs("strings"))?;
            strings.extend(texts.into_iter().map(Into::into));
        } else {
            floats = parameter.value.into_floats().ok_or_else(|| needs("numbers"))?;
        }
        if kind == Type::Color {
            floats = self.options.colors(floats);
        }
        Ok(Variable { name, class, kind, array_length, floats, strings })
    }

    /// A variable that was never declared may still be one value for a parameter of the current shaders.
    fn implied(&self, parameter: &Parameter) -> Result<Declaration, Diagnostic> {
        let name = parameter.name();
        let shaders = &self.state.shaders;
        let instances = [&shaders.surface, &shaders.displacement].into_iter().flatten();
        let Some(known) = instances.into_iter().find_map(|instance| instance.0.shader().parameter(name))
        else {
            return Err(Diagnostic::warning(format!(
                "the variable `{name}` is not declared and is passed over"
            ))
            .with_note(format!("give its class and type, as in \"varying float {name}\"")));
        };
        let array_length = known.array_length.unwrap_or(1);
        let is_single = parameter.value.len() == array_length * known.element.components();
        Ok(Declaration {
            name: name.into(),
            class: if is_single { Class::Constant } else { Class::Varying },
            kind: type_named(known.element.name()).unwrap_or(Type::Float),
            is_integer: false,
            array_length,
        })
    }
}
