//! What a hider gives to the interpreter, and what it gets back. Everything is in camera space.
//!
//! Values travel as planes: one run of floats for each component, [`stride`] floats apart.

use tomales_math::{Axis, MAX_LANES};

use crate::Tracer;

/// The distance between the planes of a batch of `len` points.
pub fn stride(len: usize) -> usize {
    len.next_multiple_of(MAX_LANES)
}

/// Something that a shader may ask of the points it shades.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    P,
    N,
    Ng,
    I,
    E,
    U,
    V,
    Du,
    Dv,
    S,
    T,
    DPdu,
    DPdv,
    Cs,
    Os,
    Time,
    Dtime,
    DPdtime,
    /// 1 where `Ng` points along `dPdu ^ dPdv`, and -1 where it points against it.
    Orientation,
    /// The object-to-camera matrix, as by `Mat4::to_cols_array`.
    ObjectToCamera,
    /// The identity of each point for `random()`: a hash, as by `f32::from_bits`.
    Seed,
    /// The same for a `random()` that is assigned to a `uniform` variable: the identity of the grid.
    GridSeed,
    /// The numeric primitive variable at this index of the material's layout: a plane for each
    /// component of each element.
    Variable(usize),
}

/// How [`Batch::fill`] answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filled {
    /// One value for all points, whose components are the first floats of `out`, side by side.
    Uniform,
    /// One plane for each component. The padding of the planes may hold anything.
    Varying,
}

impl Filled {
    /// Answers with one value for all points.
    #[inline]
    pub fn uniform(components: &[f32], out: &mut [f32]) -> Self {
        out[..components.len()].copy_from_slice(components);
        Self::Uniform
    }
}

/// Points that are shaded together: a grid, a pack of small faces, curves or points, or ray hits.
pub trait Batch {
    /// The number of points, at least 1.
    fn len(&self) -> usize;

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Writes an input to `out`, which has room for exactly its planes. Only live inputs are asked for.
    fn fill(&self, input: Input, out: &mut [f32]) -> Filled;

    /// An element of the string primitive variable at index `variable` of the layout, at one point.
    fn string(&self, variable: usize, element: usize, point: usize) -> &str;

    /// Writes the derivative of the plane `values` with respect to `u` or `v` to the plane `out`.
    fn differentiate(&self, axis: Axis, values: &[f32], out: &mut [f32]);

    /// Without one, as during displacement, every ray misses and every point is seen by the camera.
    fn tracer(&self) -> Option<&dyn Tracer> {
        None
    }
}

/// One component of a result.
#[derive(Clone, Copy, Debug)]
pub enum Plane<'a> {
    Uniform(f32),
    /// [`stride`] floats.
    Varying(&'a [f32]),
}

impl Plane<'_> {
    #[inline(always)]
    pub fn at(self, point: usize) -> f32 {
        match self {
            Self::Uniform(value) => value,
            Self::Varying(values) => values[point],
        }
    }

    /// Writes the first `out.len()` points.
    pub fn copy_to(self, out: &mut [f32]) {
        match self {
            Self::Uniform(value) => out.fill(value),
            Self::Varying(values) => out.copy_from_slice(&values[..out.len()]),
        }
    }
}

/// What one run of shaders asks of a [`Batch`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Uses {
    /// String variables are listed too.
    pub inputs: Vec<Input>,
    /// Whether [`Batch::differentiate`] may be called.
    pub differentiates: bool,
    /// Whether rays may be cast.
    pub traces: bool,
}

impl Uses {
    pub fn reads(&self, input: Input) -> bool {
        self.inputs.contains(&input)
    }

    /// Whether the result may depend on a point's neighbours or on the spacing of the grid.
    pub fn depends_on_spacing(&self) -> bool {
        self.differentiates || self.reads(Input::Du) || self.reads(Input::Dv)
    }
}

/// What a material asks of the hider.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// Whether `displace` changes anything. If not, skip it and shade with empty messages.
    pub displaces: bool,
    /// Whether `displace` changes `P`, and not only `N` or messages.
    pub moves_points: bool,
    /// Of `displace_positions`.
    pub positions: Uses,
    /// Of `displace`.
    pub displacement: Uses,
    /// Of `shade`.
    pub shading: Uses,
    /// Whether `Oi` is known to be 1 wherever the batch's `Os` is 1.
    pub keeps_opacity: bool,
    /// Whether `shade` may cast rays.
    pub traces: bool,
}
