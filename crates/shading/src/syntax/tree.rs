//! The syntax tree: a shader as written, with names not yet resolved.

use std::sync::Arc;

use super::Span;
use crate::{Kind, Type};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Dot,
    Cross,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

/// Each binary operator with its spelling and how tightly it binds.
pub const OPERATORS: [(Operator, &str, u8); 14] = [
    (Operator::Or, "||", 1),
    (Operator::And, "&&", 2),
    (Operator::Equal, "==", 3),
    (Operator::NotEqual, "!=", 3),
    (Operator::Less, "<", 4),
    (Operator::LessOrEqual, "<=", 4),
    (Operator::Greater, ">", 4),
    (Operator::GreaterOrEqual, ">=", 4),
    (Operator::Add, "+", 5),
    (Operator::Subtract, "-", 5),
    (Operator::Cross, "^", 6),
    (Operator::Multiply, "*", 7),
    (Operator::Divide, "/", 7),
    (Operator::Dot, ".", 8),
];

#[derive(Debug)]
pub struct Expression {
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub enum Form {
    Number(f32),
    Text(Arc<str>),
    Variable(Arc<str>),
    /// `(a, b, c)`, or the sixteen elements of a matrix.
    Tuple(Vec<Expression>),
    /// `{a, b}`, the initial value of an array.
    List(Vec<Expression>),
    Index(Box<Expression>, Box<Expression>),
    Cast {
        element: Type,
        space: Option<Box<Expression>>,
        value: Box<Expression>,
    },
    Negate(Box<Expression>),
    Not(Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
    Conditional(Box<[Expression; 3]>),
    Assign(Option<Operator>, Box<Expression>, Box<Expression>),
    Call(Name, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Qualifiers {
    pub output: bool,
    pub external: bool,
    pub uniform: bool,
    pub varying: bool,
}

/// One variable or parameter.
#[derive(Debug)]
pub struct Declaration {
    pub qualifiers: Qualifiers,
    pub element: Type,
    pub name: Name,
    /// `Some(None)` is `[]`.
    pub length: Option<Option<Expression>>,
    pub initial: Option<Expression>,
    /// The initial value of a parameter, as it is spelt.
    pub spelling: String,
}

/// What a built-in function takes after its fixed parameters. Only the prelude may say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    Nothing,
    /// `...any`: values of any type.
    Any,
    /// `...more`: further values like the last.
    More,
    /// `...named`: pairs of a name and a value, for the parameters declared after it.
    Named,
}

#[derive(Debug)]
pub struct Parameters {
    pub list: Vec<Declaration>,
    /// How many are given by position.
    pub fixed: usize,
    pub rest: Rest,
}

#[derive(Debug)]
pub struct Function {
    /// `None` is `void`.
    pub returns: Option<Type>,
    pub name: Name,
    pub parameters: Parameters,
    /// A function of the prelude that has none is an intrinsic.
    pub body: Option<Vec<Statement>>,
}

#[derive(Debug)]
pub struct Shader {
    pub kind: Kind,
    pub name: Name,
    pub parameters: Vec<Declaration>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Loop {
    pub start: Option<Expression>,
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Statement,
}

/// `illuminance`, `illuminate`, `solar` or `gather`.
#[derive(Debug)]
pub struct Construct {
    pub name: Name,
    pub arguments: Vec<Expression>,
    pub body: Statement,
    pub otherwise: Option<Statement>,
}

#[derive(Debug)]
pub enum Statement {
    Block(Vec<Statement>),
    Declare(Vec<Declaration>),
    Function(Box<Function>),
    Evaluate(Expression),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    Loop(Box<Loop>),
    /// `break` or `continue`, with the number of loops.
    Leave(Name, usize),
    Return(Span, Option<Expression>),
    Construct(Box<Construct>),
}

#[derive(Debug)]
pub enum Item {
    /// A function or variables.
    Definition(Statement),
    Shader(Shader),
}
