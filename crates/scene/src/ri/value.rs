//! The untyped values that requests carry, and parameter lists of them.

use std::borrow::Cow;

/// One argument as a scene file gives it. Whole numbers stay integers so that large indices are exact.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i32),
    Float(f32),
    String(String),
    Integers(Vec<i32>),
    Floats(Vec<f32>),
    Strings(Vec<String>),
}

impl Value {
    /// The number of elements; a scalar has one.
    pub fn len(&self) -> usize {
        match self {
            Self::Integer(_) | Self::Float(_) | Self::String(_) => 1,
            Self::Integers(values) => values.len(),
            Self::Floats(values) => values.len(),
            Self::Strings(values) => values.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::String(_) | Self::Strings(_))
    }

    /// Whether this is a number outside any array.
    pub fn is_bare_number(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Float(_))
    }

    /// The element at `index`, if it is a number. Every integer and float is exact as an `f64`.
    pub fn number_at(&self, index: usize) -> Option<f64> {
        match self {
            Self::Integer(value) => (index == 0).then_some(f64::from(*value)),
            Self::Float(value) => (index == 0).then_some(f64::from(*value)),
            Self::Integers(values) => values.get(index).copied().map(f64::from),
            Self::Floats(values) => values.get(index).copied().map(f64::from),
            Self::String(_) | Self::Strings(_) => None,
        }
    }

    /// The first element, if it is a number.
    pub fn float(&self) -> Option<f32> {
        self.number_at(0).map(|number| number as f32)
    }

    /// The first element, if it is a string.
    pub fn text(&self) -> Option<&str> {
        self.texts().first().map(String::as_str)
    }

    /// A switch, which scenes spell as a number or as a word.
    pub fn flag(&self) -> Option<bool> {
        match self.text() {
            Some(word) => Some(!matches!(word, "off" | "false" | "no" | "none" | "0" | "")),
            None => self.float().map(|number| number != 0.0),
        }
    }

    /// The elements if they are numbers, and otherwise none.
    pub fn floats(&self) -> Cow<'_, [f32]> {
        match self {
            Self::Floats(values) => Cow::Borrowed(values),
            _ => (0..self.len()).filter_map(|index| Some(self.number_at(index)? as f32)).collect(),
        }
    }

    /// The elements if they are strings, and otherwise none.
    pub fn texts(&self) -> &[String] {
        match self {
            Self::String(text) => std::slice::from_ref(text),
            Self::Strings(texts) => texts,
            _ => &[],
        }
    }

    /// The numbers as floats, in the memory that they already have.
    pub fn into_floats(self) -> Option<Vec<f32>> {
        match self {
            Self::Integer(value) => Some(vec![value as f32]),
            Self::Float(value) => Some(vec![value]),
            Self::Integers(values) => Some(values.into_iter().map(|value| value as f32).collect()),
            Self::Floats(values) => Some(values),
            Self::String(_) | Self::Strings(_) => None,
        }
    }

    /// The numbers as integers, in the memory that they already have, if all are whole.
    pub fn into_integers(self) -> Option<Vec<i32>> {
        match self {
            Self::Integer(value) => Some(vec![value]),
            Self::Integers(values) => Some(values),
            other => other.into_floats()?.into_iter().map(|value| whole(f64::from(value))).collect(),
        }
    }

    pub fn into_texts(self) -> Option<Vec<String>> {
        match self {
            Self::String(text) => Some(vec![text]),
            Self::Strings(texts) => Some(texts),
            other => other.is_empty().then(Vec::new),
        }
    }
}

macro_rules! conversions {
    ($($variant:ident($type:ty)),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    Integer(i32), Float(f32), String(&str), String(String),
    Integers(Vec<i32>), Floats(Vec<f32>), Floats(&[f32]), Strings(Vec<String>)
}

impl<const N: usize> From<[f32; N]> for Value {
    fn from(numbers: [f32; N]) -> Self {
        Self::Floats(numbers.into())
    }
}

pub(super) fn whole(number: f64) -> Option<i32> {
    let integer = number as i32;
    (f64::from(integer) == number).then_some(integer)
}

/// A token and its value. The token is a name, or a declaration such as `varying color tint`.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub token: String,
    pub value: Value,
}

impl Parameter {
    pub fn new(token: impl Into<String>, value: Value) -> Self {
        Self { token: token.into(), value }
    }

    pub fn name(&self) -> &str {
        Self::name_in(&self.token)
    }

    /// A token without its class, type and array length.
    pub fn name_in(token: &str) -> &str {
        let token = token.trim_end();
        let token =
            if token.ends_with(']') { token.rsplit_once('[').map_or(token, |cut| cut.0) } else { token };
        token.trim_end().rsplit([' ', '\t', '\n', ']']).next().unwrap_or(token)
    }
}

/// The parameter list that ends many requests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameters(pub Vec<Parameter>);

impl Parameters {
    pub fn with(mut self, token: impl Into<String>, value: impl Into<Value>) -> Self {
        self.0.push(Parameter::new(token, value.into()));
        self
    }

    /// The value of the last parameter called `name`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().rev().find(|parameter| parameter.name() == name).map(|parameter| &parameter.value)
    }

    pub fn float(&self, name: &str) -> Option<f32> {
        self.get(name)?.float()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.text()
    }
}
