//! The operations that a program is made of.

use crate::{Axis, Input};

/// An operation whose result at a point depends only on its operands at that point. None fuses the
/// rounding of separate operations, so a result has the same bits however a program was optimised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Copy,
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    Floor,
    /// Zero for a negative number.
    Sqrt,
    Min,
    Max,
    /// A value below the lower bound gives that bound, even if the bounds are crossed.
    Clamp,
    Mod,
    Mix,
    Smoothstep,
    Less,
    LessOrEqual,
    Equal,
    /// The second mask matters only where the first holds.
    And,
    Or,
    Not,
    /// Mask, where it holds, elsewhere.
    Select,
    /// An index, and then the values to choose from. The index is clamped.
    Choose,
    /// `a * b + c`
    MultiplyAdd,
    /// `mask ? a * b + c : c`
    MultiplyAddWhere,
    /// Of two triples.
    Dot,
    /// A triple to a triple; zero stays zero.
    Normalize,
    Sin,
    Cos,
    Exp,
    Log,
    Pow,
    Atan2,
    /// A seed and a count.
    Random,
    /// One to four coordinates. Each holds its channel.
    Noise(u8),
    /// The coordinates, and then their periods.
    PeriodicNoise(u8),
    CellNoise(u8),
    /// A direction of any size and an origin, to the unit direction and its length. The length is 0
    /// unless they make a ray.
    Aim,
    /// A direction in a cone: a unit axis, an angle, whether by cosine, a seed, an index and a count.
    Scatter,
}

/// Something that comes from outside the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Input(Input),
    Text {
        variable: usize,
        element: usize,
    },
    /// A plane that the displacement shader left.
    Message(usize),
    /// Of the rays that found the batch: the depth, that of diffuse, specular and shadow rays, the
    /// kind and the label.
    Ray,
}

/// An operation that is done one point at a time, or once if all its operands are uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    /// A matrix to a matrix; a singular one gives zero.
    Invert,
    Concat,
    /// A pattern, then each value behind its number of components (0 for a string).
    Format,
    /// A regular expression and a subject, to 1 or 0.
    Match,
    /// What `illuminance` asks for and a light's `__category`, to 1 or 0.
    InCategory,
    /// A mask, then as for `Format`.
    Print,
    /// Sends a report if the mask holds anywhere. Gives zero.
    Report(usize),
    /// A name, to the facts that [`crate::machine::describe_map`] lists.
    MapInfo,
}

impl Service {
    /// Whether the result follows from the operands alone.
    pub fn is_pure(self) -> bool {
        !matches!(self, Self::Print | Self::Report(_) | Self::MapInfo)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Map {
    Texture,
    Environment,
    Shadow,
}

/// What a fan of rays finds out. Each names its results, which are means over the rays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// The colour that passes.
    Transmission,
    /// The share of rays that hit, and the direction of the others.
    Occlusion,
    /// The distance and the normal of one ray's hit.
    Probe,
    /// As for `Occlusion`, and then the colour, the opacity and the distance.
    Radiance,
    /// The distance of one ray's hit, and then the values of a list in [`super::Tables::wanted`].
    Gather(usize),
}

/// The places of the operands of [`Operation::Cast`]. The first 16 are the prelude's fan.
pub mod fan {
    pub const ORIGIN: usize = 0;
    /// Of unit length.
    pub const AXIS: usize = 3;
    pub const ANGLE: usize = 6;
    pub const BY_COSINE: usize = 7;
    /// 0 for one ray along the axis, which stands for the whole cone.
    pub const SAMPLES: usize = 8;
    pub const SEED: usize = 9;
    /// No ray is cast unless it is positive.
    pub const FAR: usize = 10;
    /// Replaces [`SHARE`] unless it is negative.
    pub const WEIGHT: usize = 11;
    pub const KIND: usize = 12;
    pub const BIAS: usize = 13;
    /// Those two, the subset and the label.
    pub const SETTINGS: [usize; 4] = [KIND, BIAS, 14, 15];
    /// The points that cast rays. The others get the results of a miss.
    pub const MASK: usize = 16;
    pub const SHARE: usize = 17;
    pub const OPERANDS: usize = 18;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The bits of a float.
    Constant(u32),
    Parameter(usize),
    /// A further result of the node that is its operand.
    Part,
    Fetch(Source),
    Lane(Lane),
    Differentiate(Axis),
    Service(Service),
    /// A mask, and then the arguments of the prelude's `__texture`.
    Lookup(Map),
    /// Its operands are those of [`fan`].
    Cast(Query),
    /// A point of the unit square, to a position and a normal on one of [`super::Tables::emitters`].
    Emit(usize),
    /// Starts a loop, and is the mask of the points still in it: its first and its next value.
    Loop,
    /// A value that a loop changes: its first value, its next value and the loop.
    Carry,
    /// Ends the loop that is its operand. Holds the report for too many iterations.
    Repeat(usize),
}

impl Operation {
    /// Whether it has the same value wherever in a program it is asked for.
    pub fn is_leaf(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Parameter(_) | Self::Fetch(_))
    }

    /// Rough running time, in additions.
    pub fn cost(self) -> usize {
        match self {
            Self::Lane(
                Lane::Normalize | Lane::Aim | Lane::Smoothstep | Lane::Choose | Lane::Dot | Lane::Random,
            ) => 3,
            Self::Lane(Lane::Sin | Lane::Cos | Lane::Exp | Lane::Log | Lane::Atan2 | Lane::CellNoise(_)) => 6,
            Self::Lane(Lane::Pow) => 12,
            Self::Lane(Lane::Scatter) | Self::Cast(_) | Self::Emit(_) => 30,
            Self::Lane(Lane::Noise(_) | Lane::PeriodicNoise(_)) | Self::Service(_) | Self::Lookup(_) => 30,
            Self::Lane(_) | Self::Differentiate(_) => 1,
            _ => 0,
        }
    }
}
