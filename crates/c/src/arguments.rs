//! The C types of arguments, and how each becomes the values that RIB would give.

use std::collections::VecDeque;
use std::ffi::{CStr, c_char, c_short, c_void};

use tomales_render::Diagnostic;
use tomales_scene::Conventions;
use tomales_scene::ri::Value;

use crate::constants::{BASES, FILTERS};
use crate::errors::{Code, Fault};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Token(pub *const c_char);

// SAFETY: the strings of shared tokens are never written.
unsafe impl Sync for Token {}

impl Token {
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        if self.0.is_null() { &[] } else { unsafe { CStr::from_ptr(self.0) }.to_bytes() }
    }

    pub unsafe fn text(self) -> String {
        String::from_utf8_lossy(unsafe { self.bytes() }).into()
    }
}

/// A point, a bound or a matrix.
#[repr(transparent)]
pub struct Floats<const N: usize>(pub *const f32);

#[repr(transparent)]
pub struct Color(*const f32);

#[repr(transparent)]
pub struct Basis(*const f32);

#[repr(transparent)]
pub struct Boolean(c_short);

/// The number of a light or an object.
#[repr(transparent)]
pub struct Handle(pub *mut c_void);

pub type FilterFunction = extern "C" fn(f32, f32, f32, f32) -> f32;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Filter(pub Option<FilterFunction>);

impl Filter {
    pub fn name(self) -> Option<&'static str> {
        let given = self.0?;
        FILTERS.iter().find(|(_, known)| std::ptr::fn_addr_eq(*known, given)).map(|(name, _)| *name)
    }
}

pub unsafe fn array<'a, T>(first: *const T, length: usize) -> Result<&'a [T], Fault> {
    if length == 0 {
        Ok(&[])
    } else if first.is_null() {
        Err(Fault(Code::MissingData, Diagnostic::error("an array is a null pointer")))
    } else if length > isize::MAX as usize / size_of::<T>() {
        Err(Fault(Code::Range, Diagnostic::error("the counts ask for an array larger than memory")))
    } else {
        Ok(unsafe { std::slice::from_raw_parts(first, length) })
    }
}

pub fn count(number: i32) -> Result<usize, Fault> {
    number.try_into().map_err(|_| Fault(Code::Range, Diagnostic::error(format!("a count is {number}"))))
}

pub fn sum<'a>(counts: impl IntoIterator<Item = &'a i32>) -> Result<usize, Fault> {
    counts.into_iter().try_fold(0, |sum, &number| Ok(sum + count(number)?))
}

/// The arguments of one call, in the order of the request table.
pub struct Values<'a> {
    pub list: VecDeque<Value>,
    pub conventions: &'a Conventions,
}

impl Values<'_> {
    pub unsafe fn add(&mut self, argument: impl Argument) -> Result<(), Fault> {
        let value = unsafe { argument.value(self.conventions) }?;
        self.list.extend(value);
        Ok(())
    }

    pub unsafe fn integers<'a>(&mut self, first: *const i32, length: usize) -> Result<&'a [i32], Fault> {
        let integers = unsafe { array(first, length) }?;
        self.list.push_back(integers.to_vec().into());
        Ok(integers)
    }

    pub unsafe fn floats(&mut self, first: *const f32, length: usize) -> Result<(), Fault> {
        self.list.push_back(unsafe { array(first, length) }?.into());
        Ok(())
    }

    pub unsafe fn strings(&mut self, first: *const Token, length: usize) -> Result<(), Fault> {
        let texts = unsafe { array(first, length) }?.iter().map(|token| unsafe { token.text() });
        self.list.push_back(Value::Strings(texts.collect()));
        Ok(())
    }
}

pub trait Argument {
    unsafe fn value(self, conventions: &Conventions) -> Result<Option<Value>, Fault>;
}

macro_rules! arguments {
    ($($type:ty: |$argument:ident, $conventions:pat_param| $value:expr;)*) => {$(
        impl Argument for $type {
            unsafe fn value(self, $conventions: &Conventions) -> Result<Option<Value>, Fault> {
                let $argument = self;
                Ok(Some(Value::from($value)))
            }
        }
    )*};
}

arguments! {
    f32: |number, _| number;
    i32: |number, _| number;
    Boolean: |flag, _| i32::from(flag.0 != 0);
    Handle: |handle, _| handle.0.addr() as i32;
    Token: |token, _| unsafe { token.text() };
    Color: |color, conventions| unsafe { array(color.0, conventions.color_samples) }?;
    Filter: |filter, _| filter.name().ok_or_else(|| {
        let message = "a program's own filter can only be the pixel filter of a picture that it renders";
        Fault(Code::Incapable, Diagnostic::error(message))
    })?;
    Basis: |basis, _| {
        let matrix = unsafe { array(basis.0, 16) }?;
        let known = BASES.iter().find(|(_, known)| known.as_flattened() == matrix);
        known.map_or_else(|| Value::from(matrix), |(name, _)| Value::from(*name))
    };
}

impl<const N: usize> Argument for Floats<N> {
    unsafe fn value(self, _: &Conventions) -> Result<Option<Value>, Fault> {
        Ok(Some(unsafe { array(self.0, N) }?.into()))
    }
}

/// A last argument that may be left out.
impl<T: Argument> Argument for Option<T> {
    unsafe fn value(self, conventions: &Conventions) -> Result<Option<Value>, Fault> {
        self.map_or(Ok(None), |argument| unsafe { argument.value(conventions) })
    }
}
