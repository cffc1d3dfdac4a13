//! How each type of field in a request is taken from a list of values, and given back as one.
//!
//! Taking is as lenient as real exporters need: numbers may come with or without brackets, and
//! arrays may be longer than their use.

use std::collections::VecDeque;
use std::fmt;

use super::value::{Parameter, Parameters, Value, whole};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("needs {expected} for `{field}`")]
pub struct ArgumentError {
    pub field: String,
    pub expected: String,
}

/// The values of one request, consumed from the front.
pub(super) struct Arguments<'a> {
    values: &'a mut VecDeque<Value>,
    /// Elements of the first value that have been taken as single numbers.
    taken: usize,
    field: &'static str,
}

impl<'a> Arguments<'a> {
    pub fn new(values: &'a mut VecDeque<Value>) -> Self {
        Self { values, taken: 0, field: "" }
    }

    pub fn take<T: Argument>(&mut self, field: &'static str) -> Result<T, ArgumentError> {
        self.field = field;
        T::take(self)
    }

    /// Drops what is left of an array that was longer than its use.
    pub fn close_array(&mut self) {
        if std::mem::take(&mut self.taken) > 0 {
            self.values.pop_front();
        }
    }

    fn needs(&self, expected: impl Into<String>) -> ArgumentError {
        ArgumentError { field: self.field.replace('_', " "), expected: expected.into() }
    }

    fn peek(&mut self) -> Option<&Value> {
        self.close_array();
        self.values.front()
    }

    fn next(&mut self) -> Option<Value> {
        self.close_array();
        self.values.pop_front()
    }

    fn number(&mut self) -> Option<f64> {
        let first = self.values.front()?;
        let number = first.number_at(self.taken)?;
        self.taken += 1;
        if self.taken == first.len() {
            self.close_array();
        }
        Some(number)
    }

    /// The next value, where a run of numbers without brackets counts as one array.
    fn gathered(&mut self) -> Option<Value> {
        self.close_array();
        match self.values.iter().take_while(|value| value.is_bare_number()).count() {
            0 | 1 => self.next(),
            run => Some(Value::Floats(self.values.drain(..run).filter_map(|value| value.float()).collect())),
        }
    }
}

pub(super) trait Argument: Sized {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError>;
    fn give(self, values: &mut Vec<Value>);

    /// Turns its infinities into the largest floats, and says whether it is then finite.
    fn make_finite(&mut self) -> bool {
        true
    }
}

/// What is wrong with a field that holds a NaN.
pub(super) fn not_a_number(field: &str) -> ArgumentError {
    ArgumentError { field: field.replace('_', " "), expected: "a number in place of NaN".into() }
}

impl Argument for f32 {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        arguments.number().map(|number| number as f32).ok_or_else(|| arguments.needs("a number"))
    }

    fn give(self, values: &mut Vec<Value>) {
        values.push(Value::Float(self));
    }

    fn make_finite(&mut self) -> bool {
        *self = self.clamp(f32::MIN, f32::MAX);
        self.is_finite()
    }
}

impl Argument for i32 {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        arguments.number().and_then(whole).ok_or_else(|| arguments.needs("a whole number"))
    }

    fn give(self, values: &mut Vec<Value>) {
        values.push(Value::Integer(self));
    }
}

impl Argument for u32 {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        let count = arguments.number().and_then(whole).and_then(|count| count.try_into().ok());
        count.ok_or_else(|| arguments.needs("a whole number that is not negative"))
    }

    fn give(self, values: &mut Vec<Value>) {
        values.push(Value::Integer(self.cast_signed()));
    }
}

impl Argument for bool {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        arguments.next().and_then(|value| value.flag()).ok_or_else(|| arguments.needs("0 or 1"))
    }

    fn give(self, values: &mut Vec<Value>) {
        values.push(Value::Integer(self.into()));
    }
}

impl Argument for String {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        match arguments.next() {
            Some(Value::String(text)) => Ok(text),
            Some(Value::Strings(mut texts)) if texts.len() == 1 => Ok(texts.swap_remove(0)),
            _ => Err(arguments.needs("a string")),
        }
    }

    fn give(self, values: &mut Vec<Value>) {
        values.push(Value::String(self));
    }
}

impl<const N: usize> Argument for [f32; N] {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        let mut numbers = [0.0; N];
        for (index, slot) in numbers.iter_mut().enumerate() {
            let number = arguments.number();
            *slot = number.ok_or_else(|| arguments.needs(format!("{N} numbers, not {index},")))? as f32;
        }
        Ok(numbers)
    }

    /// Only matrices and bounds are bracketed, as the specification's grammar has it.
    fn give(self, values: &mut Vec<Value>) {
        if N == 16 || N == 6 {
            values.push(Value::Floats(self.to_vec()));
        } else {
            values.extend(self.map(Value::Float));
        }
    }

    fn make_finite(&mut self) -> bool {
        self.iter_mut().all(f32::make_finite)
    }
}

impl Argument for Vec<f32> {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        arguments.next().and_then(Value::into_floats).ok_or_else(|| arguments.needs("an array of numbers"))
    }

    fn give(self, values: &mut Vec<Value>) {
        values.push(Value::Floats(self));
    }

    fn make_finite(&mut self) -> bool {
        self.iter_mut().all(f32::make_finite)
    }
}

impl Argument for Vec<u32> {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        let integers = arguments.next().and_then(Value::into_integers);
        let integers = integers.ok_or_else(|| arguments.needs("an array of whole numbers"))?;
        if integers.iter().fold(0, |bits, integer| bits | integer) < 0 {
            return Err(arguments.needs("whole numbers that are not negative"));
        }
        Ok(integers.into_iter().map(i32::cast_unsigned).collect())
    }

    fn give(self, values: &mut Vec<Value>) {
        values.push(Value::Integers(self.into_iter().map(u32::cast_signed).collect()));
    }
}

impl Argument for Vec<String> {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        arguments.next().and_then(Value::into_texts).ok_or_else(|| arguments.needs("an array of strings"))
    }

    fn give(self, values: &mut Vec<Value>) {
        values.push(Value::Strings(self));
    }
}

/// All the arguments of a request that belongs to another kind of renderer, kept as they are.
impl Argument for Vec<Value> {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        Ok(arguments.values.drain(..).collect())
    }

    fn give(self, values: &mut Vec<Value>) {
        values.extend(self);
    }
}

/// A last argument that may be left out.
impl<T: Argument> Argument for Option<T> {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        (!arguments.values.is_empty()).then(|| T::take(arguments)).transpose()
    }

    fn give(self, values: &mut Vec<Value>) {
        if let Some(argument) = self {
            argument.give(values);
        }
    }

    fn make_finite(&mut self) -> bool {
        self.as_mut().is_none_or(T::make_finite)
    }
}

/// Any count of numbers, with or without brackets: a colour, or the times of a motion block.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers(pub Vec<f32>);

impl Argument for Numbers {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        arguments.gathered().and_then(Value::into_floats).map(Self).ok_or_else(|| arguments.needs("numbers"))
    }

    fn give(self, values: &mut Vec<Value>) {
        self.0.give(values);
    }

    fn make_finite(&mut self) -> bool {
        self.0.make_finite()
    }
}

impl Argument for Parameters {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        let mut list = Vec::with_capacity(arguments.values.len() / 2);
        while let Some(token) = arguments.next() {
            let Value::String(token) = token else {
                return Err(arguments.needs("a name before each value"));
            };
            let Some(value) = arguments.gathered() else {
                return Err(ArgumentError { field: token, expected: "a value".into() });
            };
            list.push(Parameter { token, value });
        }
        Ok(Self(list))
    }

    fn give(self, values: &mut Vec<Value>) {
        for Parameter { token, value } in self.0 {
            values.extend([Value::String(token), value]);
        }
    }

    fn make_finite(&mut self) -> bool {
        self.0.iter_mut().all(|parameter| match &mut parameter.value {
            Value::Float(float) => float.make_finite(),
            Value::Floats(floats) => floats.make_finite(),
            _ => true,
        })
    }
}

/// What a scene calls a light or an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    Number(i32),
    Name(String),
    Missing,
}

impl fmt::Display for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Name(name) => write!(formatter, "\"{name}\""),
            Self::Missing => formatter.write_str("without a handle"),
        }
    }
}

impl Argument for Handle {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        match arguments.peek() {
            None => Ok(Self::Missing),
            Some(first) if first.is_text() => String::take(arguments).map(Self::Name),
            Some(_) => i32::take(arguments).map(Self::Number),
        }
    }

    fn give(self, values: &mut Vec<Value>) {
        match self {
            Self::Number(number) => number.give(values),
            Self::Name(name) => name.give(values),
            Self::Missing => {}
        }
    }
}

/// A light's handle and its parameters. Parameters come in pairs, so a handle is the odd one out.
impl Argument for (Handle, Parameters) {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        let values = &*arguments.values;
        let continues_run = |(a, b): &(&Value, &Value)| a.is_bare_number() && b.is_bare_number();
        let groups = values.len() - values.iter().zip(values.iter().skip(1)).filter(continues_run).count();
        let missing = groups.is_multiple_of(2) && values.front().is_none_or(Value::is_text);
        let handle = if missing { Handle::Missing } else { Handle::take(arguments)? };
        Ok((handle, Parameters::take(arguments)?))
    }

    fn give(self, values: &mut Vec<Value>) {
        self.0.give(values);
        self.1.give(values);
    }

    fn make_finite(&mut self) -> bool {
        self.1.make_finite()
    }
}

/// A cubic basis, by name or as a matrix.
#[derive(Clone, Debug, PartialEq)]
pub enum BasisChoice {
    Named(String),
    Matrix([f32; 16]),
}

impl Argument for BasisChoice {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        if arguments.peek().is_some_and(Value::is_text) {
            return String::take(arguments).map(Self::Named);
        }
        let matrix = Argument::take(arguments)?;
        arguments.close_array();
        Ok(Self::Matrix(matrix))
    }

    fn give(self, values: &mut Vec<Value>) {
        match self {
            Self::Named(name) => name.give(values),
            Self::Matrix(matrix) => matrix.give(values),
        }
    }

    fn make_finite(&mut self) -> bool {
        if let Self::Matrix(matrix) = self { matrix.make_finite() } else { true }
    }
}

/// The tags of a subdivision mesh, in the interface's packed form.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags {
    pub names: Vec<String>,
    /// For each tag, how many integers, floats and, in a hierarchical mesh, strings it takes.
    pub counts: Vec<u32>,
    pub integers: Vec<u32>,
    pub floats: Vec<f32>,
    /// Only a hierarchical mesh has these.
    pub strings: Option<Vec<String>>,
}

impl Argument for Tags {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self, ArgumentError> {
        /// The arrays may stop short, where the parameter list begins.
        fn array<T: Argument>(arguments: &mut Arguments<'_>) -> Result<Option<T>, ArgumentError> {
            let present = arguments.peek().is_some_and(|value| !matches!(value, Value::String(_)));
            present.then(|| T::take(arguments)).transpose()
        }
        Ok(Self {
            names: array(arguments)?.unwrap_or_default(),
            counts: array(arguments)?.unwrap_or_default(),
            integers: array(arguments)?.unwrap_or_default(),
            floats: array(arguments)?.unwrap_or_default(),
            strings: array(arguments)?,
        })
    }

    fn give(self, values: &mut Vec<Value>) {
        self.names.give(values);
        self.counts.give(values);
        self.integers.give(values);
        self.floats.give(values);
        self.strings.give(values);
    }
}
