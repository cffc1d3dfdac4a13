//! The limit surface of an irregular face: a tree of polynomial patches that closes in on each feature
//! (Nießner et al. 2012). It grows only where it is asked for a point, and holds object-space data.

use std::sync::{Arc, OnceLock};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DMat2, DMat4, DVec2, DVec3, DVec4};

use super::rings::Rings;
use super::{Scheme, catmull_clark, loop_scheme};
use crate::face::basis::Basis;
use crate::face::lanes::{Jet, Lanes, MOST_LANES};
use crate::face::net::NetView;
use crate::face::{Extent, extent_of, net_extent};
use crate::{Domain, Net};

/// A point closer to a feature than this many halvings is taken to be on it.
const MAX_DEPTH: u32 = 32;

/// A face of a subdivision surface. One of Loop's triangles is collapsed along v = 1.
#[derive(Clone, Debug)]
pub struct Subdivision {
    root: Arc<Node>,
    scheme: Scheme,
    transform: DMat4,
}

/// While one of these lives, its surface hands out the same tree for the face and does not grow a new one.
#[derive(Clone, Debug)]
pub struct Anchor {
    _root: Arc<Node>,
}

#[derive(Debug)]
pub(super) enum Node {
    Regular(Patch),
    Irregular(Box<Irregular>),
}

#[derive(Debug)]
pub(super) struct Irregular {
    rings: Rings,
    /// For each corner, whether its limit is taken from its ring: where that is exact, or nothing else is.
    has_tip: [bool; 4],
    children: OnceLock<[Node; 4]>,
    /// The tangent plane at each corner.
    tips: [OnceLock<Patch>; 4],
}

/// A square Bézier patch.
#[derive(Debug)]
pub(super) struct Patch {
    order: usize,
    control: Box<[DVec4]>,
}

impl Patch {
    fn new(control: &[DVec4]) -> Self {
        Self { order: (control.len() as u8).isqrt().into(), control: control.into() }
    }
}

impl Node {
    pub fn new(scheme: Scheme, rings: &Rings) -> Self {
        if rings.are_regular(scheme) {
            return Self::Regular(match scheme {
                Scheme::CatmullClark => Patch::new(&catmull_clark::bezier(rings)),
                Scheme::Loop => Patch::new(&loop_scheme::bezier(rings)),
            });
        }
        let mut has_tip = [false; 4];
        for (corner, has_tip) in has_tip[..rings.count()].iter_mut().enumerate() {
            let ring = rings.at(corner);
            *has_tip = ring.smooth || (ring.is_settled() && !ring.is_regular(scheme));
        }
        let (children, tips) = Default::default();
        Self::Irregular(Box::new(Irregular { rings: rings.clone(), has_tip, children, tips }))
    }
}

impl Irregular {
    #[inline]
    fn children(&self, scheme: Scheme) -> &[Node; 4] {
        self.children.get_or_init(|| {
            let (refined, mut rings) = (self.rings.refined(scheme), Rings::new());
            std::array::from_fn(|child| {
                rings.clear();
                match scheme {
                    Scheme::CatmullClark => catmull_clark::child(&refined, child, child, &mut rings),
                    Scheme::Loop => loop_scheme::child(&refined, child, &mut rings),
                }
                Node::new(scheme, &rings)
            })
        })
    }

    /// A flat patch that starts at a corner's limit point, with the limit's tangents along the node's u and v.
    fn tip(&self, scheme: Scheme, corner: usize) -> &Patch {
        self.tips[corner].get_or_init(|| {
            let (ring, corners) = (self.rings.at(corner), scheme.corners());
            let side = |step: usize| corners[(corner + step) % corners.len()] - corners[corner];
            let to_spokes = DMat2::from_cols(side(1), side(corners.len() - 1)).inverse();
            let [next, previous] = ring.tangents(scheme);
            let [u, v] = [to_spokes.x_axis, to_spokes.y_axis].map(|axis| next * axis.x + previous * axis.y);
            let point = ring.limit(scheme);
            Patch::new(&[point, point + u, point + v, point + u + v].map(|point| point.extend(1.0)))
        })
    }
}

impl Scheme {
    /// The parameters of a node's corners.
    fn corners(self) -> &'static [DVec2] {
        match self {
            Self::CatmullClark => &[DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y],
            Self::Loop => &[DVec2::ZERO, DVec2::X, DVec2::Y],
        }
    }

    #[inline]
    fn child_at(self, at: DVec2) -> usize {
        match self {
            Self::CatmullClark => [0, 1, 3, 2][usize::from(at.x >= 0.5) + 2 * usize::from(at.y >= 0.5)],
            Self::Loop if at.x + at.y <= 0.5 => 0,
            Self::Loop if at.x >= 0.5 => 1,
            Self::Loop if at.y >= 0.5 => 2,
            Self::Loop => 3,
        }
    }

    /// The scale and the offset that take a node's parameters to a child's.
    #[inline]
    fn to_child(self, child: usize) -> (f64, DVec2) {
        self.corners().get(child).map_or((-2.0, DVec2::ONE), |&corner| (2.0, -corner))
    }
}

/// A point's place in the tree.
#[derive(Clone, Copy)]
struct Place<'a> {
    patch: &'a Patch,
    at: DVec2,
    /// The rate of the patch's parameters against the root's.
    scale: f64,
}

impl Subdivision {
    pub(super) fn new(scheme: Scheme, root: Arc<Node>) -> Self {
        Self { root, scheme, transform: DMat4::IDENTITY }
    }

    pub(crate) fn anchor(&self) -> Anchor {
        Anchor { _root: self.root.clone() }
    }

    pub(crate) fn transformed(&self, transform: &DMat4) -> Self {
        Self { root: self.root.clone(), scheme: self.scheme, transform: *transform * self.transform }
    }

    fn locate(&self, mut at: DVec2) -> Place<'_> {
        let (mut node, mut scale, mut depth) = (&*self.root, 1.0, 0);
        loop {
            let irregular = match node {
                Node::Regular(patch) => return Place { patch, at, scale },
                Node::Irregular(irregular) => irregular,
            };
            let child = self.scheme.child_at(at);
            let (factor, offset) = self.scheme.to_child(child);
            if (irregular.has_tip[child] && at == -offset) || depth == MAX_DEPTH {
                let patch = irregular.tip(self.scheme, child % irregular.rings.count());
                return Place { patch, at: DVec2::ZERO, scale };
            }
            node = &irregular.children(self.scheme)[child];
            (at, scale, depth) = (at * factor + offset, scale * factor, depth + 1);
        }
    }

    /// Evaluates unrelated points.
    #[inline(always)]
    pub(crate) fn jet<S: Simd>(&self, u: Lanes<S>, v: Lanes<S>, slopes: bool) -> Jet<S> {
        scattered(u.token(), self, u, v, slopes)
    }

    pub(crate) fn extent(&self, domain: &Domain) -> Extent {
        let Domain { u, v } = *domain;
        let [min, max] = match self.scheme {
            Scheme::CatmullClark => [DVec2::new(u[0], v[0]), DVec2::new(u[1], v[1])],
            Scheme::Loop => [DVec2::new(u[0] * (1.0 - v[1]), v[0]), DVec2::new(u[1] * (1.0 - v[0]), v[1])],
        };
        self.extent_in(&self.root, min, max, 0)
    }

    /// The box around the part of a node within a rectangle of its parameters, which may reach beyond it.
    fn extent_in(&self, node: &Node, min: DVec2, max: DVec2, depth: u32) -> Extent {
        let low = min.clamp(DVec2::ZERO, DVec2::ONE);
        let room = if self.scheme == Scheme::Loop { 1.0 - DVec2::new(low.y, low.x) } else { DVec2::ONE };
        let high = max.min(room);
        // A rectangle that only touches the node is covered by the node's neighbour, unless it has no area.
        let missed =
            if min.cmplt(max).all() { high.cmple(low) } else { high.cmplt(low) | min.cmpgt(DVec2::ONE) };
        if missed.any() {
            return extent_of([]);
        }
        let irregular = match node {
            Node::Irregular(irregular) => irregular,
            Node::Regular(patch) => {
                let net =
                    Net::bezier([patch.order; 2], patch.control[..].into()).transformed(&self.transform);
                return net_extent(&net.view(), &Domain { u: [low.x, high.x], v: [low.y, high.y] }, 3);
            }
        };
        // The control points reach a face's width beyond it, so they serve only once that is small.
        if (max - min).max_element() >= 2.0 || depth == MAX_DEPTH {
            let spokes = irregular.rings.spokes.iter();
            let points =
                spokes.flat_map(|spoke| [spoke.end, spoke.across]).map(|p| self.transform * p.extend(1.0));
            return projected_extent(points);
        }
        let parts = irregular.children(self.scheme).iter().enumerate().map(|(index, child)| {
            let (factor, offset) = self.scheme.to_child(index);
            let (a, b) = (min * factor + offset, max * factor + offset);
            self.extent_in(child, a.min(b), a.max(b), depth + 1)
        });
        parts.fold(extent_of([]), |all, part| [all[0].min(part[0]), all[1].max(part[1])])
    }
}

fn projected_extent(points: impl Iterator<Item = DVec4>) -> Extent {
    let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
    let extent = extent_of(points.map(|point| -> DVec3 {
        (least, most) = (least.min(point.w), most.max(point.w));
        point.truncate() * point.w.recip()
    }));
    if least > 0.0 || most < 0.0 { extent } else { crate::face::UNBOUNDED }
}

#[simd]
fn scattered<S: Simd>(simd: S, face: &Subdivision, u: Lanes<S>, v: Lanes<S>, slopes: bool) -> Jet<S> {
    let a = if face.scheme == Scheme::Loop { u * (-v + 1.0) } else { u };
    let mut places = [face.locate(DVec2::new(a[0], v[0])); MOST_LANES];
    for lane in 1..S::f64s::LEN {
        let repeated = (a[lane], v[lane]) == (a[lane - 1], v[lane - 1]);
        places[lane] = if repeated { places[lane - 1] } else { face.locate(DVec2::new(a[lane], v[lane])) };
    }
    let patch_u = S::f64s::from_fn(simd, |lane| places[lane].at.x);
    let patch_v = S::f64s::from_fn(simd, |lane| places[lane].at.y);

    // Each patch is evaluated once, for all the lanes that lie on it.
    let mut jet = Jet::zero(simd);
    let mut waiting = u8::MAX >> (MOST_LANES - S::f64s::LEN);
    while waiting != 0 {
        let patch = places[waiting.trailing_zeros() as usize].patch;
        let own = (0..S::f64s::LEN)
            .fold(0, |bits, lane| bits | u8::from(std::ptr::eq(places[lane].patch, patch)) << lane);
        let net =
            NetView { bases: [Basis::Bernstein(patch.order); 2], rational: false, control: &patch.control };
        let part = net.jet::<S>(patch_u, patch_v, slopes);
        let mask = S::mask64s::from_bitmask(simd, own.into());
        for axis in 0..3 {
            jet.position[axis] = mask.select(part.position[axis], jet.position[axis]);
            jet.u_tangent[axis] = mask.select(part.u_tangent[axis], jet.u_tangent[axis]);
            jet.v_tangent[axis] = mask.select(part.v_tangent[axis], jet.v_tangent[axis]);
        }
        waiting &= !own;
    }

    let scale = S::f64s::from_fn(simd, |lane| places[lane].scale);
    for axis in 0..3 {
        jet.u_tangent[axis] *= scale;
        jet.v_tangent[axis] *= scale;
        if face.scheme == Scheme::Loop {
            jet.v_tangent[axis] -= jet.u_tangent[axis] * u;
            // Kept from vanishing at the collapsed edge, so that the normal there is the exact one.
            jet.u_tangent[axis] *= (-v + 1.0).max(1e-6);
        }
    }
    jet.transformed(&face.transform)
}
