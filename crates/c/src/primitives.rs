//! The primitives with arrays: how long each array is, and how many values each class of variable has.

use std::ffi::c_void;

use tomales_geometry::{Counts, CubicBasis, Spline};
use tomales_render::Diagnostic;
use tomales_scene::ri::RequestKind;

use crate::arguments::{Token, Values, array, count, sum};
use crate::errors::{Code, Fault};
use crate::parameters::{List, ONE};
use crate::stream::send;

/// A call with a parameter list, whose body adds the arguments and gives the counts.
macro_rules! listed {
    ($($function:ident $kind:ident($($name:ident: $type:ty),*) |$values:ident| $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function($($name: $type,)* n: i32, tokens: *const Token, data: *const *const c_void) {
            #[allow(unused_variables)]
            unsafe { send(RequestKind::$kind, List(n, tokens, data), |$values| Ok($body)) }
        }
    )*};
}
pub(crate) use listed;

listed! {
    RiPolygonV Polygon(vertices: i32) |values| {
        Counts::new(1, count(vertices)?, count(vertices)?)
    }
    RiGeneralPolygonV GeneralPolygon(loops: i32, counts: *const i32) |values| {
        let vertices = sum(values.integers(counts, count(loops)?)?)?;
        Counts::new(1, vertices, vertices)
    }
    RiPointsPolygonsV PointsPolygons(polygons: i32, counts: *const i32, vertices: *const i32) |values| {
        mesh(values, count(polygons)?, counts, vertices)?
    }
    RiPointsGeneralPolygonsV PointsGeneralPolygons(
        polygons: i32, loop_counts: *const i32, counts: *const i32, vertices: *const i32
    ) |values| {
        let loops = sum(values.integers(loop_counts, count(polygons)?)?)?;
        Counts { uniform: count(polygons)?, ..mesh(values, loops, counts, vertices)? }
    }
    RiSubdivisionMeshV SubdivisionMesh(
        scheme: Token, faces: i32, counts: *const i32, vertices: *const i32,
        tag_count: i32, tags: *const Token, lengths: *const i32, integers: *const i32, floats: *const f32
    ) |values| {
        values.add(scheme)?;
        let counts = mesh(values, count(faces)?, counts, vertices)?;
        values.strings(tags, count(tag_count)?)?;
        let lengths = values.integers(lengths, 2 * count(tag_count)?)?;
        values.integers(integers, sum(lengths.iter().step_by(2))?)?;
        values.floats(floats, sum(lengths.iter().skip(1).step_by(2))?)?;
        counts
    }
    RiPatchV Patch(kind: Token) |values| {
        values.add(kind)?;
        Counts::new(1, 4, if is_cubic(kind)? { 16 } else { 4 })
    }
    RiPatchMeshV PatchMesh(kind: Token, u_count: i32, u_wrap: Token, v_count: i32, v_wrap: Token) |values| {
        values.add(kind).and(values.add(u_count)).and(values.add(u_wrap))?;
        values.add(v_count).and(values.add(v_wrap))?;
        let [u_step, v_step] = values.conventions.steps;
        let (u, v) = (spans(kind, u_step, u_count, u_wrap)?, spans(kind, v_step, v_count, v_wrap)?);
        Counts::new(u.uniform * v.uniform, u.varying * v.varying, u.vertex * v.vertex)
    }
    RiNuPatchV NuPatch(
        u_count: i32, u_order: i32, u_knots: *const f32, u_min: f32, u_max: f32,
        v_count: i32, v_order: i32, v_knots: *const f32, v_min: f32, v_max: f32
    ) |values| {
        let mut axis = |points: i32, order: i32, knots, min: f32, max: f32| {
            values.add(points).and(values.add(order))?;
            values.floats(knots, count(points)? + count(order)?)?;
            values.add(min).and(values.add(max))?;
            Ok::<_, Fault>(count(points)?.saturating_sub(count(order)?) + 1)
        };
        let u = axis(u_count, u_order, u_knots, u_min, u_max)?;
        let v = axis(v_count, v_order, v_knots, v_min, v_max)?;
        Counts::new(u * v, (u + 1) * (v + 1), count(u_count)? * count(v_count)?)
    }
    RiPointsV Points(points: i32) |values| {
        Counts::new(1, count(points)?, count(points)?)
    }
    RiCurvesV Curves(kind: Token, curves: i32, counts: *const i32, wrap: Token) |values| {
        values.add(kind)?;
        let counts = values.integers(counts, count(curves)?)?;
        values.add(wrap)?;
        let mut varying = 0;
        for &vertices in counts {
            varying += spans(kind, values.conventions.steps[1], vertices, wrap)?.varying;
        }
        Counts::new(counts.len(), varying, sum(counts)?)
    }
    RiBlobbyV Blobby(
        leaves: i32, code_length: i32, code: *const i32, float_count: i32, floats: *const f32,
        string_count: i32, strings: *const Token
    ) |values| {
        values.add(leaves)?;
        values.integers(code, count(code_length)?)?;
        values.floats(floats, count(float_count)?)?;
        values.strings(strings, count(string_count)?)?;
        Counts::new(1, count(leaves)?, count(leaves)?)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiTrimCurve(
    loops: i32,
    curve_counts: *const i32,
    orders: *const i32,
    knots: *const f32,
    min: *const f32,
    max: *const f32,
    point_counts: *const i32,
    u: *const f32,
    v: *const f32,
    w: *const f32,
) {
    unsafe {
        send(RequestKind::TrimCurve, List::EMPTY, |values| {
            let curves = sum(values.integers(curve_counts, count(loops)?)?)?;
            let orders = sum(values.integers(orders, curves)?)?;
            let points = sum(array(point_counts, curves)?)?;
            values.floats(knots, orders + points)?;
            values.floats(min, curves).and(values.floats(max, curves))?;
            values.integers(point_counts, curves)?;
            [u, v, w].into_iter().try_for_each(|part| values.floats(part, points)).map(|()| ONE)
        })
    }
}

unsafe fn mesh(
    values: &mut Values<'_>,
    faces: usize,
    counts: *const i32,
    vertices: *const i32,
) -> Result<Counts, Fault> {
    let corners = sum(unsafe { values.integers(counts, faces) }?)?;
    let last = unsafe { values.integers(vertices, corners) }?.iter().copied().max();
    let points = last.map_or(Ok(0), |last| count(last).map(|last| last + 1))?;
    Ok(Counts { uniform: faces, varying: points, vertex: points, face_varying: corners })
}

unsafe fn is_cubic(kind: Token) -> Result<bool, Fault> {
    match unsafe { kind.bytes() } {
        b"bilinear" | b"linear" => Ok(false),
        b"bicubic" | b"cubic" => Ok(true),
        _ => Err(Fault(
            Code::BadToken,
            Diagnostic::error(format!("unknown type `{}`", unsafe { kind.text() })),
        )),
    }
}

/// The counts along one curve, or one direction of a patch mesh.
unsafe fn spans(kind: Token, step: usize, vertices: i32, wrap: Token) -> Result<Counts, Fault> {
    let basis = if unsafe { is_cubic(kind) }? { CubicBasis::named("bezier", step) } else { None };
    let periodic = matches!(unsafe { wrap.bytes() }, b"periodic" | b"wrap");
    let segments = basis.map_or(Spline::Linear, Spline::Cubic).segment_count(count(vertices)?, periodic);
    let segments =
        segments.map_err(|error| Fault(Code::Consistency, Diagnostic::error(error.to_string())))?;
    Ok(Counts::new(segments, segments + usize::from(!periodic), count(vertices)?))
}
