//! Tensor-product surfaces: P(u, v) is the sum of U_i(u) V_j(v) times homogeneous control point (i, j).
//!
//! With Bernstein polynomials for U and V that is a Bézier patch. With cosines and sines it is a surface
//! of revolution. So one kernel evaluates and bounds both, and a transform only moves control points.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DMat4, DVec3, DVec4};
use smallvec::SmallVec;

use super::basis::{Basis, UNROLLED, Weights, live};
use super::lanes::{Jet, Lanes, load};
use super::vertices::Writer;
use super::{Domain, Extent};

/// The highest order of a spline in either direction.
pub const MAX_ORDER: usize = 32;

/// Control points, with u varying fastest.
pub(crate) type Control = SmallVec<[DVec4; 16]>;

/// The homogeneous point of a Bézier curve at `t`.
pub(crate) fn de_casteljau(mut control: Control, t: f64) -> DVec4 {
    for remaining in (1..control.len()).rev() {
        for index in 0..remaining {
            control[index] = control[index] * (1.0 - t) + control[index + 1] * t;
        }
    }
    control[0]
}

/// A rational Bézier patch or a surface of revolution.
#[derive(Clone, Debug)]
pub struct Net {
    pub(crate) bases: [Basis; 2],
    /// If not, the weighted sum of the control points' w is 1 everywhere.
    pub(crate) rational: bool,
    pub(crate) control: Control,
}

impl Net {
    pub(crate) fn bezier(orders: [usize; 2], control: Control) -> Self {
        Self { bases: orders.map(Basis::Bernstein), rational: false, control }
    }

    pub(crate) fn transformed(&self, transform: &DMat4) -> Self {
        let mut control = Control::from_slice(&self.control);
        control.iter_mut().for_each(|point| *point = *transform * *point);
        Self { bases: self.bases, rational: self.rational || transform.row(3) != DVec4::W, control }
    }

    pub(crate) fn view(&self) -> NetView<'_> {
        NetView { bases: self.bases, rational: self.rational, control: &self.control }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct NetView<'a> {
    pub bases: [Basis; 2],
    pub rational: bool,
    pub control: &'a [DVec4],
}

/// For each of x, y, z and w, the control points of a curve along u in each lane.
type Curves<S, const CAPACITY: usize> = [[Lanes<S>; CAPACITY]; 4];

/// The curves along u at each lane's v, and their derivatives with respect to v.
struct Rows<S: Simd, const CAPACITY: usize> {
    value: Curves<S, CAPACITY>,
    slope: Curves<S, CAPACITY>,
}

/// Calls the version of a kernel that has just enough room for a net's orders.
macro_rules! by_order {
    ($kernel:ident($simd:expr, $net:expr, $($argument:expr),*)) => {
        match $net.bases[0].order().max($net.bases[1].order()) {
            ..=2 => $kernel::<S, 2>($simd, $net, $($argument),*),
            3..=4 => $kernel::<S, 4>($simd, $net, $($argument),*),
            5..=6 => $kernel::<S, 6>($simd, $net, $($argument),*),
            _ => $kernel::<S, MAX_ORDER>($simd, $net, $($argument),*),
        }
    };
}

impl NetView<'_> {
    /// Sums the control points along v.
    #[inline(always)]
    fn collapse<S: Simd, const CAPACITY: usize>(
        &self,
        weights: &[Lanes<S>; CAPACITY],
        curves: &mut Curves<S, CAPACITY>,
    ) {
        let orders = [self.bases[0].order(), self.bases[1].order()];
        // The same call, but with constants the loops unroll.
        if CAPACITY <= UNROLLED && orders == [CAPACITY; 2] {
            self.collapse_rectangle::<S, _>([CAPACITY; 2], weights, curves);
        } else {
            self.collapse_rectangle::<S, _>(
                [orders[0].min(CAPACITY), orders[1].min(CAPACITY)],
                weights,
                curves,
            );
        }
    }

    #[inline(always)]
    fn collapse_rectangle<S: Simd, const CAPACITY: usize>(
        &self,
        [columns, rows]: [usize; 2],
        weights: &[Lanes<S>; CAPACITY],
        curves: &mut Curves<S, CAPACITY>,
    ) {
        let control = &self.control[..columns * rows];
        let [xs, ys, zs, ws] = curves;
        for column in 0..columns {
            let [mut x, mut y, mut z, mut w] = [S::f64s::splat(weights[0].token(), 0.0); 4];
            for row in 0..rows {
                let (point, weight) = (&control[row * columns + column], weights[row]);
                (x, y, z) =
                    (weight.mul_add(point.x, x), weight.mul_add(point.y, y), weight.mul_add(point.z, z));
                w = weight.mul_add(point.w, w);
            }
            (xs[column], ys[column], zs[column], ws[column]) = (x, y, z, w);
        }
    }

    /// Sums one coordinate along u: each lane on its own curve, or all of them on the curve in lane `row`.
    #[inline(always)]
    fn sum<S: Simd, const CAPACITY: usize>(
        &self,
        weights: &[Lanes<S>; CAPACITY],
        curves: &[Lanes<S>; CAPACITY],
        row: Option<usize>,
    ) -> Lanes<S> {
        let simd = weights[0].token();
        let mut sum = S::f64s::splat(simd, 0.0);
        for column in 0..live::<CAPACITY>(self.bases[0].order()) {
            let point = match row {
                Some(row) => S::f64s::splat(simd, curves[column][row % S::f64s::LEN]),
                None => curves[column],
            };
            sum = weights[column].mul_add(point, sum);
        }
        sum
    }

    #[inline(always)]
    fn fill_rows<S: Simd, const CAPACITY: usize>(
        &self,
        v: Lanes<S>,
        slopes: bool,
        rows: &mut Rows<S, CAPACITY>,
    ) {
        let weights = self.bases[1].weights::<S, _>(v);
        self.collapse::<S, _>(&weights.value, &mut rows.value);
        if slopes {
            self.collapse::<S, _>(&weights.slope, &mut rows.slope);
        }
    }

    #[inline(always)]
    fn jet_on_rows<S: Simd, const CAPACITY: usize>(
        &self,
        u: &Weights<S, CAPACITY>,
        rows: &Rows<S, CAPACITY>,
        row: Option<usize>,
        slopes: bool,
    ) -> Jet<S> {
        let mut jet = Jet::zero(u.value[0].token());
        for axis in 0..3 {
            jet.position[axis] = self.sum::<S, _>(&u.value, &rows.value[axis], row);
        }
        if slopes {
            for axis in 0..3 {
                jet.u_tangent[axis] = self.sum::<S, _>(&u.slope, &rows.value[axis], row);
                jet.v_tangent[axis] = self.sum::<S, _>(&u.value, &rows.slope[axis], row);
            }
        }
        if self.rational {
            jet.divide([
                self.sum::<S, _>(&u.value, &rows.value[3], row),
                self.sum::<S, _>(&u.slope, &rows.value[3], row),
                self.sum::<S, _>(&u.value, &rows.slope[3], row),
            ]);
        }
        jet
    }

    /// Evaluates unrelated points. The tangents mean something only if `slopes` is set.
    #[inline(always)]
    pub fn jet<S: Simd>(&self, u: Lanes<S>, v: Lanes<S>, slopes: bool) -> Jet<S> {
        by_order!(scattered(u.token(), self, u, v, slopes))
    }

    /// Evaluates the lattice `us` x `vs`, to the same bits as `jet`.
    #[inline(always)]
    pub fn lattice<S: Simd>(&self, simd: S, us: &[f64], vs: &[f64], writer: &mut Writer) {
        by_order!(lattice(simd, self, us, vs, writer));
    }

    /// The box around the control points of a part of the net, unless their weights differ in sign.
    #[inline(always)]
    pub fn hull<S: Simd>(&self, simd: S, domain: &Domain) -> Option<Extent> {
        by_order!(hull(simd, self, domain))
    }
}

#[inline(always)]
fn no_curves<S: Simd, const CAPACITY: usize>(simd: S) -> Curves<S, CAPACITY> {
    [[S::f64s::splat(simd, 0.0); CAPACITY]; 4]
}

#[simd]
fn scattered<S: Simd, const CAPACITY: usize>(
    simd: S,
    net: &NetView,
    u: Lanes<S>,
    v: Lanes<S>,
    slopes: bool,
) -> Jet<S> {
    let mut rows = Rows::<S, CAPACITY> { value: no_curves(simd), slope: no_curves(simd) };
    net.fill_rows(v, slopes, &mut rows);
    net.jet_on_rows(&net.bases[0].weights::<S, _>(u), &rows, None, slopes)
}

#[simd]
fn lattice<S: Simd, const CAPACITY: usize>(
    simd: S,
    net: &NetView,
    us: &[f64],
    vs: &[f64],
    writer: &mut Writer,
) {
    let slopes = writer.needs_slopes();
    let mut rows = Rows::<S, CAPACITY> { value: no_curves(simd), slope: no_curves(simd) };
    for (block, vs) in vs.chunks(S::f64s::LEN).enumerate() {
        net.fill_rows(load(simd, vs), slopes, &mut rows);
        // From right to left, so that the spare lanes at the end of a row are overwritten by the next.
        for chunk in (0..us.len().div_ceil(S::f64s::LEN)).rev() {
            let weights = net.bases[0].weights::<S, _>(load(simd, &us[chunk * S::f64s::LEN..]));
            for row in 0..vs.len() {
                let jet = net.jet_on_rows(&weights, &rows, Some(row), slopes);
                writer.write((block * S::f64s::LEN + row) * us.len() + chunk * S::f64s::LEN, &jet);
            }
        }
    }
}

#[simd]
fn hull<S: Simd, const CAPACITY: usize>(simd: S, net: &NetView, domain: &Domain) -> Option<Extent> {
    let mut min = [S::f64s::splat(simd, f64::INFINITY); 4];
    let mut max = [S::f64s::splat(simd, f64::NEG_INFINITY); 4];
    let mut curves = no_curves::<S, CAPACITY>(simd);
    let (columns, rows) = (net.bases[0].hull_size(domain.u), net.bases[1].hull_size(domain.v));
    for first_row in (0..rows).step_by(S::f64s::LEN) {
        net.collapse::<S, _>(&net.bases[1].hull(simd, domain.v, first_row).value, &mut curves);
        for first_column in (0..columns).step_by(S::f64s::LEN) {
            let weights = net.bases[0].hull(simd, domain.u, first_column).value;
            for row in 0..(rows - first_row).min(S::f64s::LEN) {
                let mut scale = S::f64s::splat(simd, 1.0);
                if net.rational {
                    let weight = net.sum::<S, _>(&weights, &curves[3], Some(row));
                    (min[3], max[3], scale) = (min[3].min(weight), max[3].max(weight), scale / weight);
                }
                for axis in 0..3 {
                    let value = net.sum::<S, _>(&weights, &curves[axis], Some(row)) * scale;
                    (min[axis], max[axis]) = (min[axis].min(value), max[axis].max(value));
                }
            }
        }
    }
    if net.rational && min[3].reduce_min() <= 0.0 && max[3].reduce_max() >= 0.0 {
        return None;
    }
    Some([
        DVec3::new(min[0].reduce_min(), min[1].reduce_min(), min[2].reduce_min()),
        DVec3::new(max[0].reduce_max(), max[1].reduce_max(), max[2].reduce_max()),
    ])
}
