//! NURBS patches. Each knot span becomes a Bézier face, by blossoming (Ramshaw 1987).

use crate::error::{leading, require_finite, require_within};
use crate::patch::{Axis, PatchGrid, Span};
use crate::positions::Positions;
use crate::variable::Counts;
use crate::{Class, Form, MAX_ORDER, Shape, ShapeError, Trim, TrimLoops, TrimSense, Variable};

/// One direction of a NURBS patch, or one trim curve.
#[derive(Clone, Copy, Debug)]
pub struct Knots<'a> {
    /// The number of control vertices.
    pub count: usize,
    pub order: usize,
    pub knots: &'a [f32],
    /// The part of the knots' range that is used.
    pub min: f32,
    pub max: f32,
}

impl Shape {
    pub fn nurbs(
        u: Knots,
        v: Knots,
        trim: Option<(&TrimLoops, TrimSense)>,
        mut variables: Vec<Variable>,
    ) -> Result<Self, ShapeError> {
        let [u, v] = [KnotAxis::new(&u)?, KnotAxis::new(&v)?];
        let vertex_count = u.axis.vertex_count.saturating_mul(v.axis.vertex_count);
        let positions = Positions::take(&mut variables, Some(vertex_count))?;
        let segments = [u.axis.segment_count, v.axis.segment_count];
        let counts =
            Counts::new(segments[0] * segments[1], (segments[0] + 1) * (segments[1] + 1), vertex_count);
        for variable in &mut variables {
            if matches!(variable.class, Class::Varying | Class::FaceVarying | Class::FaceVertex) {
                // Exporters also give just the four corners of the whole patch.
                let whole = variable.element_count() == 4 && counts.varying > 4;
                variable.fit(if whole { 4 } else { counts.varying })?;
                *variable = resample(variable, [&u, &v], whole);
            }
        }
        Counts::new(counts.uniform, u.axis.varying_count * v.axis.varying_count, vertex_count)
            .fit(&mut variables)?;
        let trim = trim.and_then(|(loops, sense)| Trim::new(loops, sense, [u.range, v.range])).map(Box::new);
        let grid = PatchGrid { axes: [u.axis, v.axis], positions, trim };
        grid.require_no_pole()?;
        Ok(Self::new(Form::Surface(Box::new(grid)), variables))
    }
}

/// The spans of a knot vector that are not empty, cut to the range in use.
pub(crate) struct KnotAxis {
    pub axis: Axis,
    range: [f64; 2],
    /// Where each span's ends lie in its whole segment, from 0 to 1.
    cuts: Vec<[f64; 2]>,
}

impl KnotAxis {
    pub fn new(given: &Knots) -> Result<Self, ShapeError> {
        let (order, knots) = checked_knots(given)?;
        let count = given.count;
        let range = [f64::from(given.min).max(knots[order - 1]), f64::from(given.max).min(knots[count])];
        if range[0] >= range[1] {
            return Err(ShapeError::Invalid(format!(
                "the range {} to {} leaves nothing of the knots' range, {} to {}",
                given.min,
                given.max,
                knots[order - 1] as f32,
                knots[count] as f32
            )));
        }
        let segment_count = count + 1 - order;
        let (mut spans, mut cuts, mut to_bezier) = (Vec::new(), Vec::new(), Vec::new());
        for (segment, local) in knots.windows(2 * order).enumerate() {
            let whole = [local[order - 1], local[order]];
            let ends = [whole[0].max(range[0]), whole[1].min(range[1])];
            if ends[0] >= ends[1] {
                continue;
            }
            let fractions = |[start, end]: [f64; 2]| ends.map(|t| (t - start) / (end - start));
            let first = 2 * spans.len() as u32;
            spans.push(Span {
                first_vertex: segment as u32,
                segment: segment as u32,
                varying: [first, first + 1],
                range: fractions(range).map(|fraction| fraction as f32),
            });
            cuts.push(fractions(whole));
            for point in 0..order {
                to_bezier.extend(&blossom(local, |step| ends[usize::from(step < point)])[..order]);
            }
        }
        let varying_count = 2 * spans.len();
        let axis = Axis { order, vertex_count: count, segment_count, varying_count, spans, to_bezier };
        Ok(Self { axis, range, cuts })
    }

    /// For both ends of each span, the given element before it and how far it lies towards the next.
    fn samples(&self, whole: bool) -> impl Iterator<Item = (usize, f64)> {
        self.axis.spans.iter().zip(&self.cuts).flat_map(move |(span, cuts)| match whole {
            true => span.range.map(|fraction| (0, f64::from(fraction))),
            false => cuts.map(|fraction| (span.segment as usize, fraction)),
        })
    }
}

/// The order and knots to use. With fewer vertices than its order, a spline is one Bézier segment.
fn checked_knots(given: &Knots) -> Result<(usize, Vec<f64>), ShapeError> {
    if given.order == 0 || given.count == 0 {
        return Err(ShapeError::Invalid("a spline's order and number of vertices must be at least 1".into()));
    }
    require_within("order of a spline", given.order, MAX_ORDER)?;
    let knots = leading("knots", given.knots, given.count.saturating_add(given.order))?;
    require_finite("knots", knots)?;
    require_finite("ends of a spline's range", &[given.min, given.max])?;
    if let Some(index) = knots.windows(2).position(|pair| pair[0] > pair[1]) {
        let (before, after) = (knots[index], knots[index + 1]);
        return Err(ShapeError::Invalid(format!("knots must not decrease, but {after} follows {before}")));
    }
    if given.count < given.order {
        let ends = [knots[0], knots[knots.len() - 1]];
        return Ok((given.count, ends.iter().flat_map(|&end| vec![f64::from(end); given.count]).collect()));
    }
    Ok((given.order, knots.iter().copied().map(f64::from).collect()))
}

/// The weights of a span's control vertices in a blossom: de Boor's recurrence with a new parameter at each
/// step. The span lies between the middle two of `knots`.
fn blossom(knots: &[f64], parameter: impl Fn(usize) -> f64) -> [f64; MAX_ORDER] {
    let order = knots.len() / 2;
    let mut weights = [0.0; MAX_ORDER];
    weights[0] = 1.0;
    for degree in 1..order {
        let t = parameter(degree - 1);
        let mut carried = 0.0;
        for index in 0..degree {
            let (left, right) = (knots[order + index - degree], knots[order + index]);
            let share = (t - left) / (right - left);
            (weights[index], carried) = (carried + (1.0 - share) * weights[index], share * weights[index]);
        }
        weights[degree] = carried;
    }
    weights
}

/// Gives each face its own four corner values, since a face may be only a part of a segment.
fn resample(variable: &Variable, [u, v]: [&KnotAxis; 2], whole: bool) -> Variable {
    let row_length = if whole { 2 } else { u.axis.segment_count + 1 };
    let mut resampled = variable.emptied();
    for (row, down) in v.samples(whole) {
        for (column, across) in u.samples(whole) {
            let first = row * row_length + column;
            let terms = [
                (first, (1.0 - across) * (1.0 - down)),
                (first + 1, across * (1.0 - down)),
                (first + row_length, (1.0 - across) * down),
                (first + row_length + 1, across * down),
            ];
            resampled.push_blend(variable, &terms);
        }
    }
    resampled
}
