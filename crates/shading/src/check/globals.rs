//! The variables that every shader is given.

use crate::{Input, Kind, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Global {
    P,
    N,
    Ci,
    Oi,
    L,
    Cl,
    Ol,
    Ps,
    Alpha,
    Pi,
    Ncomps,
    Ng,
    I,
}

pub struct Definition {
    pub name: &'static str,
    pub element: Type,
    /// Where its first value comes from.
    pub input: Option<Input>,
    /// The one kind of shader that has it, if not all do.
    pub only: Option<Kind>,
}

const fn global(name: &'static str, element: Type, input: Option<Input>) -> Definition {
    Definition { name, element, input, only: None }
}

/// Those that [`Global`] names come first, in its order.
pub const GLOBALS: [Definition; 28] = [
    global("P", Type::Point, Some(Input::P)),
    global("N", Type::Normal, Some(Input::N)),
    global("Ci", Type::Color, None),
    global("Oi", Type::Color, None),
    global("L", Type::Vector, None),
    global("Cl", Type::Color, None),
    global("Ol", Type::Color, None),
    Definition { only: Some(Kind::Light), ..global("Ps", Type::Point, Some(Input::P)) },
    Definition { only: Some(Kind::Imager), ..global("alpha", Type::Float, None) },
    global("PI", Type::Float, None),
    global("ncomps", Type::Float, None),
    global("Ng", Type::Normal, Some(Input::Ng)),
    global("I", Type::Vector, Some(Input::I)),
    global("Ns", Type::Normal, Some(Input::N)),
    global("E", Type::Point, Some(Input::E)),
    global("u", Type::Float, Some(Input::U)),
    global("v", Type::Float, Some(Input::V)),
    global("du", Type::Float, Some(Input::Du)),
    global("dv", Type::Float, Some(Input::Dv)),
    global("s", Type::Float, Some(Input::S)),
    global("t", Type::Float, Some(Input::T)),
    global("dPdu", Type::Vector, Some(Input::DPdu)),
    global("dPdv", Type::Vector, Some(Input::DPdv)),
    global("Cs", Type::Color, Some(Input::Cs)),
    global("Os", Type::Color, Some(Input::Os)),
    global("time", Type::Float, Some(Input::Time)),
    global("dtime", Type::Float, Some(Input::Dtime)),
    global("dPdtime", Type::Vector, Some(Input::DPdtime)),
];

pub fn find(name: &str) -> Option<usize> {
    GLOBALS.iter().position(|global| global.name == name)
}
