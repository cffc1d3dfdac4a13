//! A smooth piece of surface over the unit square, and how to bound and evaluate it.
//!
//! All arithmetic is in double precision and is rounded once, so that faces and primitives
//! that share a vertex give it the same bits.

pub(crate) mod basis;
pub(crate) mod lanes;
pub(crate) mod net;
mod vertices;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use glam::{DMat4, DVec3, DVec4};
use tomales_math::Bounds;

use crate::{Anchor, Subdivision};
use basis::Basis;
use lanes::{Jet, Lanes, lane};
use net::NetView;
pub use net::{MAX_ORDER, Net};
use vertices::{DEGENERATE, Writer};
pub use vertices::{Vertices, Wanted};

/// A rectangle inside a face's unit square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    pub u: [f64; 2],
    pub v: [f64; 2],
}

impl Domain {
    pub const UNIT: Self = Self { u: [0.0, 1.0], v: [0.0, 1.0] };

    fn quarters(&self) -> [Self; 4] {
        let halves = |[start, end]: [f64; 2]| [[start, 0.5 * (start + end)], [0.5 * (start + end), end]];
        std::array::from_fn(|index| Self { u: halves(self.u)[index % 2], v: halves(self.v)[index / 2] })
    }
}

/// The least and the greatest corner of a box.
pub(crate) type Extent = [DVec3; 2];

/// Stands for the bound of a rational face that may pass through infinity. Its square is still finite.
pub(crate) const UNBOUNDED: Extent = [DVec3::splat(-1e18), DVec3::splat(1e18)];

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a face is made for each grid, and must not allocate")]
pub enum Face {
    /// The corners (0,0), (1,0), (0,1) and (1,1).
    Bilinear([DVec3; 4]),
    Net(Net),
    Subdivision(Subdivision),
}

/// A face as the kernels see it.
#[derive(Clone, Copy)]
enum View<'a> {
    Net(NetView<'a>),
    Subdivision(&'a Subdivision),
}

impl Face {
    /// The face under an affine or projective transform.
    pub fn transformed(&self, transform: &DMat4) -> Self {
        match self {
            Self::Bilinear(corners) if transform.row(3) == DVec4::W => {
                Self::Bilinear(corners.map(|corner| transform.transform_point3(corner)))
            }
            Self::Bilinear(corners) => {
                let control = corners.iter().map(|corner| corner.extend(1.0)).collect();
                Self::Net(Net::bezier([2, 2], control).transformed(transform))
            }
            Self::Net(net) => Self::Net(net.transformed(transform)),
            Self::Subdivision(face) => Self::Subdivision(face.transformed(transform)),
        }
    }

    /// What to hold on to, if anything, so that making this face again is cheap.
    pub fn anchor(&self) -> Option<Anchor> {
        if let Self::Subdivision(face) = self { Some(face.anchor()) } else { None }
    }

    /// A box that holds every point of a part of the face.
    pub fn bound(&self, domain: &Domain) -> Bounds {
        let (u, v) = (domain.u, domain.v);
        let bounds = match self {
            Self::Bilinear(corners) => {
                Bounds::of_precise([0, 1, 2, 3].map(|corner| bilinear(corners, u[corner % 2], v[corner / 2])))
            }
            // Most faces are bounded whole, and then a Bézier patch's hull needs no working out.
            Self::Net(Net {
                bases: [Basis::Bernstein(_), Basis::Bernstein(_)],
                rational: false,
                control,
            }) if *domain == Domain::UNIT => Bounds::of_precise(control.iter().map(|point| point.truncate())),
            Self::Net(net) => Bounds::of_precise(net_extent(&net.view(), domain, 3)),
            Self::Subdivision(face) => Bounds::of_precise(face.extent(domain)),
        };
        // Vertices are snapped to a lattice that is set by their largest coordinate.
        bounds.padded(bounds.magnitudes().max_element() * 1e-10)
    }

    pub fn point(&self, u: f64, v: f64) -> DVec3 {
        match self {
            Self::Bilinear(corners) => bilinear(corners, u, v),
            _ => self.with_view(|view| dispatch!(Level::new(), simd => view.position(simd, u, v))),
        }
    }

    /// Appends the vertices of the lattice `us` x `vs`, with u varying fastest.
    pub fn evaluate(&self, us: &[f64], vs: &[f64], wanted: Wanted, out: &mut Vertices) {
        let mut writer = Writer::new(out, wanted, us.len() * vs.len());
        self.with_view(|view| match view {
            View::Net(net) => dispatch!(Level::new(), simd => net.lattice(simd, us, vs, &mut writer)),
            View::Subdivision(_) => {
                let mut uv = vs.iter().flat_map(|&v| us.iter().map(move |&u| [u, v]));
                let mut batch = [[0.0; 2]; 32];
                for first in (0..us.len() * vs.len()).step_by(batch.len()) {
                    let count = batch.iter_mut().zip(&mut uv).map(|(slot, at)| *slot = at).count();
                    dispatch!(Level::new(), simd => scattered(simd, view, &batch[..count], first, &mut writer));
                }
            }
        });
        writer.finish(|index| self.limit_normal(us[index % us.len()], vs[index / us.len()]));
    }

    /// Appends vertices at unrelated parameters. They get the same bits as from `evaluate`.
    pub fn evaluate_points(&self, uv: &[[f64; 2]], wanted: Wanted, out: &mut Vertices) {
        let mut writer = Writer::new(out, wanted, uv.len());
        self.with_view(|view| dispatch!(Level::new(), simd => scattered(simd, view, uv, 0, &mut writer)));
        writer.finish(|index| self.limit_normal(uv[index][0], uv[index][1]));
    }

    #[inline]
    fn with_view<R>(&self, action: impl FnOnce(View) -> R) -> R {
        let control;
        action(match self {
            Self::Bilinear(corners) => {
                control = corners.map(|corner| corner.extend(1.0));
                View::Net(NetView { bases: [Basis::Bernstein(2); 2], rational: false, control: &control })
            }
            Self::Net(net) => View::Net(net.view()),
            Self::Subdivision(face) => View::Subdivision(face),
        })
    }

    /// The normal at a pole, an apex or a collapsed edge, approached from inside the face.
    fn limit_normal(&self, u: f64, v: f64) -> DVec3 {
        if let Self::Bilinear([a, b, c, d]) = *self {
            return (d - a).cross(c - b).normalize_or(DVec3::Z);
        }
        let tangents = |u_step: f64, v_step: f64| {
            let inward = |t: f64, step: f64| if t < 0.5 { t + step } else { t - step };
            let (u, v) = (inward(u, u_step), inward(v, v_step));

            self.with_view(|view| dispatch!(Level::new(), simd => view.tangents(simd, u, v)))
        };
        let dwarfs = |a: DVec3, b: DVec3| b.length_squared() <= a.length_squared() * DEGENERATE;
        let normal = |(u_tangent, v_tangent): (DVec3, DVec3)| {
            let normal = u_tangent.normalize_or_zero().cross(v_tangent.normalize_or_zero());
            (normal.length_squared() > DEGENERATE).then(|| normal.normalize())
        };
        let (u_tangent, v_tangent) = tangents(0.0, 0.0);
        for step in [1e-6, 1e-4, 1e-2, 0.25] {
            // A tangent that does not vanish here is exact, so it is kept.
            let one_moved = match (dwarfs(v_tangent, u_tangent), dwarfs(u_tangent, v_tangent)) {
                (true, false) => Some((tangents(0.0, step).0, v_tangent)),
                (false, true) => Some((u_tangent, tangents(step, 0.0).1)),
                _ => None,
            };
            let sound = |pair: (DVec3, DVec3)| {
                normal(pair).filter(|_| !dwarfs(pair.0, pair.1) && !dwarfs(pair.1, pair.0))
            };
            if let Some(normal) = one_moved.and_then(sound).or_else(|| sound(tangents(step, step))) {
                return normal;
            }
        }
        normal((u_tangent, v_tangent)).unwrap_or(DVec3::Z)
    }
}

impl View<'_> {
    #[inline(always)]
    fn jet<S: Simd>(&self, u: Lanes<S>, v: Lanes<S>, slopes: bool) -> Jet<S> {
        match self {
            Self::Net(net) => net.jet::<S>(u, v, slopes),
            Self::Subdivision(face) => face.jet::<S>(u, v, slopes),
        }
    }

    #[inline(always)]
    fn position<S: Simd>(&self, simd: S, u: f64, v: f64) -> DVec3 {
        let slopes = false;
        lane::<S>(&self.jet::<S>(S::f64s::splat(simd, u), S::f64s::splat(simd, v), slopes).position, 0)
    }

    #[inline(always)]
    fn tangents<S: Simd>(&self, simd: S, u: f64, v: f64) -> (DVec3, DVec3) {
        let slopes = true;
        let jet = self.jet::<S>(S::f64s::splat(simd, u), S::f64s::splat(simd, v), slopes);
        (lane::<S>(&jet.u_tangent, 0), lane::<S>(&jet.v_tangent, 0))
    }
}

/// Writes the vertices at `uv` from index `first` on.
#[simd]
fn scattered<S: Simd>(simd: S, view: View, uv: &[[f64; 2]], first: usize, writer: &mut Writer) {
    for (chunk, uv) in uv.chunks(S::f64s::LEN).enumerate() {
        let u = S::f64s::from_fn(simd, |lane| uv[lane.min(uv.len() - 1)][0]);
        let v = S::f64s::from_fn(simd, |lane| uv[lane.min(uv.len() - 1)][1]);
        writer.write(first + chunk * S::f64s::LEN, &view.jet::<S>(u, v, writer.needs_slopes()));
    }
}

fn bilinear(&[a, b, c, d]: &[DVec3; 4], u: f64, v: f64) -> DVec3 {
    (a * (1.0 - v) + c * v) * (1.0 - u) + (b * (1.0 - v) + d * v) * u
}

/// Weights of mixed sign give no hull, but those of the parts may: up to `splits` halvings are tried.
pub(crate) fn net_extent(net: &NetView, domain: &Domain, splits: u32) -> Extent {
    match dispatch!(Level::new(), simd => net.hull(simd, domain)) {
        Some(extent) => extent,
        None if splits == 0 => UNBOUNDED,
        None => extent_of(domain.quarters().iter().flat_map(|part| net_extent(net, part, splits - 1))),
    }
}

pub(crate) fn extent_of(points: impl IntoIterator<Item = DVec3>) -> Extent {
    let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    points.into_iter().fold(empty, |[min, max], point| [min.min(point), max.max(point)])
}
