//! The checked form of a shader: names are numbers, overloads are chosen and conversions are explicit.

use std::fmt;
use std::sync::Arc;

use super::globals::Global;
use crate::Type;
use crate::syntax::Span;
use crate::syntax::tree::{Operator, Rest};

/// Unique in one file with its includes and the prelude. The globals come first.
pub type VariableId = usize;
pub type FunctionId = usize;

/// The type of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Void,
    One(Type),
    /// A parameter may leave the length to its caller.
    Array(Type, Option<usize>),
}

impl Shape {
    pub const FLOAT: Self = Self::One(Type::Float);
    pub const STRING: Self = Self::One(Type::String);

    pub fn element(self) -> Option<Type> {
        match self {
            Self::Void => None,
            Self::One(element) | Self::Array(element, _) => Some(element),
        }
    }

    /// The number of components, as far as it is known.
    pub fn width(self) -> usize {
        match self {
            Self::Void => 0,
            Self::One(element) => element.components(),
            Self::Array(element, length) => element.components() * length.unwrap_or(0),
        }
    }

    pub fn is_triple(self) -> bool {
        matches!(self, Self::One(element) if element.components() == 3)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => write!(formatter, "void"),
            Self::One(element) => write!(formatter, "{element}"),
            Self::Array(element, None) => write!(formatter, "{element}[]"),
            Self::Array(element, Some(length)) => write!(formatter, "{element}[{length}]"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub form: Form,
    pub shape: Shape,
    pub span: Span,
    /// Context may still change the type: this is, or is arithmetic on, a bare triple or a call
    /// of a function that is overloaded on its result.
    pub flexible: bool,
}

#[derive(Clone, Debug)]
pub enum Form {
    Number(f32),
    Text(Arc<str>),
    Variable(VariableId),
    /// An element of an array, or a component of a triple.
    Element(Box<Expression>, Box<Expression>),
    /// The components of all the parts, in order.
    Compose(Vec<Expression>),
    /// A float as a triple or a diagonal matrix.
    Promote(Box<Expression>),
    Negate(Box<Expression>),
    Not(Box<Expression>),
    /// Both sides have the same number of components. Truth is 1 and falsehood 0.
    Binary(Operator, Box<Expression>, Box<Expression>),
    Conditional(Box<[Expression; 3]>),
    Assign(Option<Operator>, Box<Expression>, Box<Expression>),
    Call(Box<Call>),
}

impl Expression {
    pub fn new(form: Form, shape: Shape, span: Span) -> Self {
        Self { form, shape, span, flexible: false }
    }

    pub fn number(value: f32, span: Span) -> Self {
        Self::new(Form::Number(value), Shape::FLOAT, span)
    }

    pub fn text(text: &str, span: Span) -> Self {
        Self::new(Form::Text(text.into()), Shape::STRING, span)
    }

    /// The variable that an assignment to this expression would change.
    pub fn variable(&self) -> Option<VariableId> {
        match &self.form {
            Form::Variable(variable) => Some(*variable),
            Form::Element(whole, _) => whole.variable(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: FunctionId,
    pub arguments: Vec<Expression>,
    /// Arguments given by name, each with the index of its parameter.
    pub named: Vec<(usize, Expression)>,
    /// The overloads that differ from `function` only in their result.
    pub alternatives: Vec<FunctionId>,
    /// The result goes to a `uniform` variable.
    pub uniform: bool,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Arc<str>,
    pub variable: VariableId,
    pub shape: Shape,
    pub output: bool,
    /// Zero, or the empty string, if there is none.
    pub initial: Option<Expression>,
}

#[derive(Debug)]
pub struct Function {
    pub name: Arc<str>,
    pub returns: Shape,
    pub parameters: Vec<Declaration>,
    /// How many parameters are given by position.
    pub fixed: usize,
    pub rest: Rest,
    /// `None` for an intrinsic.
    pub body: Option<Vec<Statement>>,
}

#[derive(Clone, Debug)]
pub struct Cone {
    pub axis: Expression,
    pub angle: Expression,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub condition: Expression,
    pub step: Option<Expression>,
    pub body: Statement,
}

#[derive(Clone, Debug)]
pub struct Illuminance {
    pub category: Option<Expression>,
    pub position: Expression,
    pub cone: Option<Cone>,
    pub body: Statement,
}

/// `illuminate`, or without a position `solar`.
#[derive(Clone, Debug)]
pub struct Emission {
    pub position: Option<Expression>,
    pub cone: Option<Cone>,
    pub body: Statement,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Block(Vec<Statement>),
    Declare(Declaration),
    Evaluate(Expression),
    If(Expression, Box<[Statement; 2]>),
    Loop(Box<Loop>),
    /// With the number of loops to leave.
    Break(usize),
    Continue(usize),
    Return(Option<Expression>),
    Illuminance(Box<Illuminance>),
    Emit(Box<Emission>),
}

impl Statement {
    pub const NOTHING: Self = Self::Block(Vec::new());
}

/// The code of one shader.
#[derive(Debug)]
pub struct Code {
    pub functions: Arc<[Arc<Function>]>,
    pub variable_count: usize,
    /// Declares the variables that are outside any shader or function.
    pub preamble: Arc<[Statement]>,
    pub parameters: Vec<Declaration>,
    pub body: Vec<Statement>,
    pub span: Span,
}

impl From<Global> for VariableId {
    fn from(global: Global) -> Self {
        global as Self
    }
}
