//! Trim curves: closed loops in a NURBS patch's parameters that say which parts of it exist.
//!
//! The loops are flattened once. A point is inside if a ray from it crosses them an odd number of times.

use std::sync::Arc;

use glam::{DVec2, DVec4, Vec4Swizzles};

use crate::error::{leading, require_finite, total};
use crate::face::net::{Control, de_casteljau};
use crate::nurbs::KnotAxis;
use crate::{Knots, ShapeError};

/// The arrays of a `TrimCurve` request.
#[derive(Clone, Copy, Debug)]
pub struct TrimCurves<'a> {
    /// The number of curves in each loop.
    pub curve_counts: &'a [u32],
    pub orders: &'a [u32],
    pub knots: &'a [f32],
    pub min: &'a [f32],
    pub max: &'a [f32],
    /// The number of control vertices of each curve.
    pub counts: &'a [u32],
    pub u: &'a [f32],
    pub v: &'a [f32],
    pub w: &'a [f32],
}

/// Which side of the loops is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TrimSense {
    #[default]
    Inside,
    Outside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Kept,
    Removed,
    Mixed,
}

/// Flattened loops in the space of a patch's knots. Clones share them.
#[derive(Clone, Debug)]
pub struct TrimLoops(Arc<Bands>);

/// How far a flattened loop may stray from the true one, relative to its curve's size.
const TOLERANCE: f64 = 2e-5;
const MAX_STEPS_IN_SPAN: f64 = 256.0;

type Edge = [DVec2; 2];

impl TrimLoops {
    pub fn new(curves: &TrimCurves) -> Result<Self, ShapeError> {
        let curve_count = total("number of trim curves", curves.curve_counts)?;
        let orders = leading("trim curve orders", curves.orders, curve_count)?;
        let counts = leading("trim curve vertex counts", curves.counts, curve_count)?;
        let min = leading("trim curve minima", curves.min, curve_count)?;
        let max = leading("trim curve maxima", curves.max, curve_count)?;
        let vertex_count = total("number of trim curve vertices", counts)?;
        let knot_count = vertex_count + total("sum of the trim curve orders", orders)?;
        let knots = leading("trim curve knots", curves.knots, knot_count)?;
        for coordinates in [curves.u, curves.v, curves.w] {
            require_finite(
                "trim curve coordinates",
                leading("trim curve coordinates", coordinates, vertex_count)?,
            )?;
        }
        let vertex = |i: usize| DVec4::new(curves.u[i].into(), curves.v[i].into(), 0.0, curves.w[i].into());

        let (mut curve, mut first_vertex, mut first_knot) = (0, 0, 0);
        let mut edges = Vec::new();
        for &curves_in_loop in curves.curve_counts {
            let mut points = Vec::new();
            for _ in 0..curves_in_loop {
                let (count, order) = (counts[curve] as usize, orders[curve] as usize);
                let knots =
                    Knots { count, order, knots: &knots[first_knot..], min: min[curve], max: max[curve] };
                // Exporters write curves of no length, which add nothing to a loop.
                if knots.min != knots.max {
                    let control: Vec<_> = (first_vertex..first_vertex + count).map(vertex).collect();
                    flatten(&KnotAxis::new(&knots)?, &control, &mut points);
                }
                (curve, first_vertex, first_knot) =
                    (curve + 1, first_vertex + count, first_knot + count + order);
            }
            if !points.iter().all(|point| point.is_finite()) {
                return Err(ShapeError::Invalid("a trim curve's weight passes through 0".into()));
            }
            edges.extend(points.iter().zip(points.iter().cycle().skip(1)).map(|(&start, &end)| [start, end]));
        }
        Ok(Self(Arc::new(Bands::new(edges))))
    }
}

fn flatten(curve: &KnotAxis, vertices: &[DVec4], points: &mut Vec<DVec2>) {
    let project = |point: &DVec4| point.xy() / point.w;
    let [min, max] = rectangle(vertices.iter().map(project).filter(|point| point.is_finite()));
    let tolerance = TOLERANCE * (max - min).max_element();
    let order = curve.axis.order;
    for (index, span) in curve.axis.spans.iter().enumerate() {
        let mut control = Control::from_slice(&vertices[span.first_vertex as usize..][..order]);
        curve.axis.convert(index, &mut control, 1);
        // Wang's formula for the steps that a Bézier curve needs.
        let bends =
            control.windows(3).map(|p| (project(&p[0]) - 2.0 * project(&p[1]) + project(&p[2])).length());
        let bend = bends.fold(0.0, f64::max) * (order * order) as f64;
        let steps = ((bend / (8.0 * tolerance)).sqrt().ceil().clamp(1.0, MAX_STEPS_IN_SPAN) as usize).max(1);
        points.extend(
            (0..=steps).map(|step| project(&de_casteljau(control.clone(), step as f64 / steps as f64))),
        );
    }
}

fn rectangle(points: impl Iterator<Item = DVec2>) -> [DVec2; 2] {
    points.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[min, max], point| [min.min(point), max.max(point)])
}

/// Edges sorted into bands of v, so that a test meets only the few at its own height.
#[derive(Debug)]
struct Bands {
    edges: Vec<Edge>,
    members: Vec<Vec<u32>>,
    bottom: f64,
    bands_in_unit: f64,
}

impl Bands {
    fn new(mut edges: Vec<Edge>) -> Self {
        edges.retain(|[start, end]| start != end);
        let [min, max] = rectangle(edges.iter().flatten().copied());
        let count = (edges.len() / 4).clamp(1, 256);
        let bands_in_unit = count as f64 / (max.y - min.y);
        let mut bands =
            Self { edges: Vec::new(), members: vec![Vec::new(); count], bottom: min.y, bands_in_unit };
        for (index, [start, end]) in edges.iter().enumerate() {
            for band in bands.band(start.y.min(end.y))..=bands.band(start.y.max(end.y)) {
                bands.members[band].push(index as u32);
            }
        }
        Self { edges, ..bands }
    }

    fn band(&self, v: f64) -> usize {
        (((v - self.bottom) * self.bands_in_unit) as usize).min(self.members.len() - 1)
    }

    fn edges_in(&self, band: usize) -> impl Iterator<Item = &Edge> {
        self.members[band].iter().map(|&index| &self.edges[index as usize])
    }

    fn encloses(&self, point: DVec2) -> bool {
        self.edges_in(self.band(point.y)).fold(false, |inside, &[start, end]| {
            let spans = (start.y > point.y) != (end.y > point.y);
            inside ^ (spans & (((end - start).perp_dot(point - start) > 0.0) == (end.y > start.y)))
        })
    }

    /// Whether an edge passes through the inside of a rectangle.
    fn crosses(&self, min: DVec2, max: DVec2) -> bool {
        let (centre, reach) = (0.5 * (min + max), 0.5 * (max - min));
        (self.band(min.y)..=self.band(max.y)).flat_map(|band| self.edges_in(band)).any(|&[start, end]| {
            let normal = (end - start).perp();
            start.min(end).cmplt(max).all()
                && start.max(end).cmpgt(min).all()
                && normal.dot(centre - start).abs() <= normal.abs().dot(reach)
        })
    }
}

/// The trim of one patch, asked in the space of `Corners::uv`.
#[derive(Debug)]
pub struct Trim {
    loops: TrimLoops,
    sense: TrimSense,
    origin: DVec2,
    size: DVec2,
}

impl Trim {
    /// No loops mean no trim.
    pub(crate) fn new(loops: &TrimLoops, sense: TrimSense, [u, v]: [[f64; 2]; 2]) -> Option<Self> {
        let (origin, size) = (DVec2::new(u[0], v[0]), DVec2::new(u[1] - u[0], v[1] - v[0]));
        (!loops.0.edges.is_empty()).then(|| Self { loops: loops.clone(), sense, origin, size })
    }

    /// Loops often run along the patch's own border, which must count as being on the patch's side of them.
    fn in_knot_space(&self, uv: [f32; 2]) -> DVec2 {
        const MARGIN: f64 = 1e-6;
        self.origin + self.size * DVec2::from(uv.map(|t| f64::from(t).clamp(MARGIN, 1.0 - MARGIN)))
    }

    pub fn keeps(&self, u: f32, v: f32) -> bool {
        self.loops.0.encloses(self.in_knot_space([u, v])) == (self.sense == TrimSense::Inside)
    }

    pub fn classify(&self, min: [f32; 2], max: [f32; 2]) -> Coverage {
        if self.loops.0.crosses(self.in_knot_space(min), self.in_knot_space(max)) {
            Coverage::Mixed
        } else if self.keeps(0.5 * (min[0] + max[0]), 0.5 * (min[1] + max[1])) {
            Coverage::Kept
        } else {
            Coverage::Removed
        }
    }
}
