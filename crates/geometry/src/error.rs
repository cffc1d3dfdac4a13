//! Why a shape could not be made, and the checks that several shapes share.

use std::sync::Arc;

use crate::variable::first_non_finite;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ShapeError {
    #[error("the positions \"P\" are missing")]
    NoPositions,
    #[error("\"{name}\" needs {expected} values for {count} {class} elements, but has {actual}")]
    ShortVariable { name: Arc<str>, class: &'static str, count: usize, expected: usize, actual: usize },
    #[error("value {index} of \"{name}\" is not a finite number")]
    NonFiniteVariable { name: Arc<str>, index: usize },
    #[error("the array of {what} needs {expected} values, but has {actual}")]
    ShortArray { what: &'static str, expected: usize, actual: usize },
    #[error("the {what} must be finite numbers")]
    NonFinite { what: &'static str },
    #[error("there is no {what} {index}: there are {count}, numbered from 0")]
    OutOfRange { what: &'static str, index: usize, count: usize },
    #[error("the {what} is {actual}, over the limit of {limit}")]
    OverLimit { what: &'static str, actual: usize, limit: usize },
    #[error("{0}")]
    Invalid(String),
}

/// The first `expected` values of an array.
pub(crate) fn leading<'a, T>(
    what: &'static str,
    values: &'a [T],
    expected: usize,
) -> Result<&'a [T], ShapeError> {
    values.get(..expected).ok_or(ShapeError::ShortArray { what, expected, actual: values.len() })
}

pub(crate) fn require_finite(what: &'static str, values: &[f32]) -> Result<(), ShapeError> {
    first_non_finite(values).map_or(Ok(()), |_| Err(ShapeError::NonFinite { what }))
}

pub(crate) fn require_index(what: &'static str, index: usize, count: usize) -> Result<usize, ShapeError> {
    if index < count { Ok(index) } else { Err(ShapeError::OutOfRange { what, index, count }) }
}

pub(crate) fn require_within(what: &'static str, actual: usize, limit: usize) -> Result<usize, ShapeError> {
    if actual <= limit { Ok(actual) } else { Err(ShapeError::OverLimit { what, actual, limit }) }
}

/// The sum of an array of counts, small enough for every index derived from it to fit in 32 bits.
pub(crate) fn total(what: &'static str, counts: &[u32]) -> Result<usize, ShapeError> {
    let sum: u64 = counts.iter().map(|&count| u64::from(count)).sum();
    require_within(what, usize::try_from(sum).unwrap_or(usize::MAX), 1 << 30)
}
