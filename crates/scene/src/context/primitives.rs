//! From the request for a primitive to its shape, and the attributes that take part in that.

use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
use tomales_geometry::{
    CubicBasis, Knots, PatchAxis, PointOptions, Shape, Spline, TrimCurves, TrimLoops, TrimSense,
};

use super::dispatch::Claim;
use super::{Context, Outcome, choose, require, subdivision, unknown};
use crate::ri::{BasisChoice, Origin, Request, RequestKind};
use crate::shared::Shared;

/// The attributes that a shape is made with.
#[derive(Clone, PartialEq)]
pub struct Modelling {
    bases: [CubicBasis; 2],
    trim: Option<Shared<TrimLoops>>,
    pub trim_sense: TrimSense,
    pub points: PointOptions,
}

impl Default for Modelling {
    fn default() -> Self {
        Self {
            bases: [CubicBasis::BEZIER; 2],
            trim: None,
            trim_sense: TrimSense::Inside,
            points: PointOptions::default(),
        }
    }
}

impl Modelling {
    pub fn steps(&self) -> [usize; 2] {
        self.bases.map(|basis| Spline::Cubic(basis).step())
    }
}

impl RequestKind {
    pub fn makes_shape(self) -> bool {
        use RequestKind::*;
        matches!(self, Sphere | Cone | Cylinder | Hyperboloid | Paraboloid | Disk | Torus)
            || matches!(self, Polygon | GeneralPolygon | PointsPolygons | PointsGeneralPolygons)
            || matches!(self, Patch | PatchMesh | NuPatch | Points | Curves)
            || matches!(self, SubdivisionMesh | HierarchicalSubdivisionMesh | Geometry)
    }
}

impl Context<'_> {
    pub(super) fn set_modelling(&mut self, request: Request) -> Claim {
        Ok(match request {
            Request::Basis { u_basis, u_step, v_basis, v_step } => basis(u_basis, u_step).and_then(|u| {
                Arc::make_mut(&mut self.state.modelling).bases = [u, basis(v_basis, v_step)?];
                Ok(())
            }),
            Request::TrimCurve { curve_counts, orders, knots, min, max, point_counts, u, v, w } => self
                .set_trim(&TrimCurves {
                    curve_counts: &curve_counts,
                    orders: &orders,
                    knots: &knots,
                    min: &min,
                    max: &max,
                    counts: &point_counts,
                    u: &u,
                    v: &v,
                    w: &w,
                }),
            request => return Err(Box::new(request)),
        })
    }

    fn set_trim(&mut self, curves: &TrimCurves<'_>) -> Outcome {
        let trim = &mut Arc::make_mut(&mut self.state.modelling).trim;
        *trim = None;
        if curves.curve_counts.iter().any(|&count| count > 0) {
            let loops =
                TrimLoops::new(curves).map_err(|error| Diagnostic::error(format!("`TrimCurve`: {error}")))?;
            *trim = Some(Shared(Arc::new(loops)));
        }
        Ok(())
    }

    /// The shape of a request of a kind that [makes one](RequestKind::makes_shape).
    pub(super) fn shape(&mut self, request: Request, origin: &dyn Origin) -> Result<Arc<Shape>, Diagnostic> {
        use Request::*;
        let name = request.kind().name();
        let modelling = self.state.modelling.clone();
        let [u_basis, v_basis] = modelling.bases;
        let point_options = PointOptions {
            style: self.session.overrides.point_style.or(modelling.points.style),
            deforms: self.motion.is_some(),
            parallel: !self.is_in_procedural(),
            ..modelling.points
        };
        let mut variables = |parameters| self.variables(parameters, origin);
        let made = match request {
            Sphere { radius, z_min, z_max, sweep, parameters } => {
                Shape::sphere(radius, z_min, z_max, sweep, variables(parameters))
            }
            Cone { height, radius, sweep, parameters } => {
                Shape::cone(height, radius, sweep, variables(parameters))
            }
            Cylinder { radius, z_min, z_max, sweep, parameters } => {
                Shape::cylinder(radius, z_min, z_max, sweep, variables(parameters))
            }
            Hyperboloid { start, end, sweep, parameters } => {
                Shape::hyperboloid(start, end, sweep, variables(parameters))
            }
            Paraboloid { radius, z_min, z_max, sweep, parameters } => {
                Shape::paraboloid(radius, z_min, z_max, sweep, variables(parameters))
            }
            Disk { height, radius, sweep, parameters } => {
                Shape::disk(height, radius, sweep, variables(parameters))
            }
            Torus { major_radius, minor_radius, phi_min, phi_max, sweep, parameters } => {
                Shape::torus(major_radius, minor_radius, phi_min, phi_max, sweep, variables(parameters))
            }
            Polygon { parameters } => Shape::polygon(variables(parameters)),
            GeneralPolygon { vertex_counts, parameters } => {
                Shape::general_polygon(&vertex_counts, variables(parameters))
            }
            PointsPolygons { vertex_counts, vertices, parameters } => {
                Shape::points_polygons(&vertex_counts, vertices, variables(parameters))
            }
            PointsGeneralPolygons { loop_counts, vertex_counts, vertices, parameters } => {
                Shape::points_general_polygons(&loop_counts, &vertex_counts, vertices, variables(parameters))
            }
            Patch { kind, parameters } => {
                Shape::patch(spline(&kind, u_basis)?, spline(&kind, v_basis)?, variables(parameters))
            }
            PatchMesh { kind, u_count, u_wrap, v_count, v_wrap, parameters } => {
                let u = PatchAxis {
                    spline: spline(&kind, u_basis)?,
                    count: u_count as usize,
                    periodic: periodic(&u_wrap)?,
                };
                let v = PatchAxis {
                    spline: spline(&kind, v_basis)?,
                    count: v_count as usize,
                    periodic: periodic(&v_wrap)?,
                };
                Shape::patch_mesh(u, v, variables(parameters))
            }
            NuPatch {
                u_count,
                u_order,
                u_knots,
                u_min,
                u_max,
                v_count,
                v_order,
                v_knots,
                v_min,
                v_max,
                parameters,
            } => {
                let u = Knots {
                    count: u_count as usize,
                    order: u_order as usize,
                    knots: &u_knots,
                    min: u_min,
                    max: u_max,
                };
                let v = Knots {
                    count: v_count as usize,
                    order: v_order as usize,
                    knots: &v_knots,
                    min: v_min,
                    max: v_max,
                };
                let trim = modelling.trim.as_ref().map(|loops| (&*loops.0, modelling.trim_sense));
                Shape::nurbs(u, v, trim, variables(parameters))
            }
            SubdivisionMesh { scheme, vertex_counts, vertices, tags, parameters }
            | HierarchicalSubdivisionMesh { scheme, vertex_counts, vertices, tags, parameters } => {
                let (variables, (tags, warnings)) = (variables(parameters), subdivision::unpack(&tags)?);
                warnings.into_iter().for_each(|warning| self.report(warning, origin));
                Shape::subdivision(subdivision::scheme(&scheme)?, &vertex_counts, vertices, &tags, variables)
                    .inspect(|shape| self.settle(subdivision::check_shown(shape), origin))
            }
            Geometry { name, .. } if name == "teapot" => Ok(Shape::teapot()),
            Geometry { name, .. } => return Err(unknown("geometry", &name, ["teapot"])),
            Points { parameters } => Shape::points(variables(parameters), point_options),
            Curves { kind, vertex_counts, wrap, parameters } => Shape::curves(
                spline(&kind, v_basis)?,
                &vertex_counts,
                periodic(&wrap)?,
                variables(parameters),
            ),
            _ => return Err(Diagnostic::error(format!("`{name}` is not a primitive"))),
        };
        let mut shape = made.map_err(|error| Diagnostic::error(format!("`{name}`: {error}")))?;
        if let Some(first) = self.motion.as_ref().and_then(|motion| motion.shapes.first()) {
            shape.cut_like(first);
        }
        Ok(Arc::new(shape))
    }
}

fn basis(choice: BasisChoice, step: u32) -> Result<CubicBasis, Diagnostic> {
    require((1..=4).contains(&step), || "the step of a basis must be 1, 2, 3 or 4".into())?;
    match choice {
        BasisChoice::Matrix(matrix) => Ok(CubicBasis::new(matrix, step as usize)),
        BasisChoice::Named(name) => CubicBasis::named(&name, step as usize).ok_or_else(|| {
            unknown("basis", &name, ["bezier", "b-spline", "catmull-rom", "hermite", "power"])
        }),
    }
}

fn spline(kind: &str, basis: CubicBasis) -> Result<Spline, Diagnostic> {
    let (linear, cubic) = (Spline::Linear, Spline::Cubic(basis));
    choose(
        "type of patch or curve",
        kind,
        &[("bilinear", linear), ("bicubic", cubic), ("linear", linear), ("cubic", cubic)],
    )
}

fn periodic(wrap: &str) -> Result<bool, Diagnostic> {
    choose("wrap", wrap, &[("nonperiodic", false), ("periodic", true), ("nowrap", false), ("wrap", true)])
}
