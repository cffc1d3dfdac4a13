//! The ray-triangle test, after Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013).
//!
//! Corners are sheared into a space where the ray is the z axis. A corner's image depends on it and
//! the ray alone, and the signs of the edge functions there are exact. A ray that meets an edge
//! exactly is taken to pass infinitely little to one side. So it crosses a shared edge or vertex
//! exactly once, whichever way the triangles wind and whichever structures hold them.

use glam::{Vec3, Vec3A};

use crate::Ray;

/// The map into a ray's space.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Shear {
    /// The axes that become x, y and z. The last is the ray's longest.
    pub axes: [Axis; 3],
    /// The origin, along `axes`.
    pub origin: [f32; 3],
    /// The ray's slopes in x and y, and the reciprocal of its length in z.
    pub slopes: [f32; 3],
}

/// An index that needs no bounds check.
#[derive(Clone, Copy, Default)]
pub(crate) enum Axis {
    #[default]
    X,
    Y,
    Z,
}

impl Shear {
    #[inline(always)]
    pub fn new(ray: &Ray) -> Self {
        use Axis::{X, Y, Z};
        // By which components are the longest. A table, because a branch here is a coin's toss.
        const AXES: [[Axis; 3]; 8] =
            [[X, Y, Z], [Y, Z, X], [Z, X, Y], [Z, X, Y], [X, Y, Z], [X, Y, Z], [X, Y, Z], [X, Y, Z]];
        let lengths = ray.direction.abs();
        let axes = AXES[lengths.cmpeq(Vec3A::splat(lengths.max_element())).bitmask() as usize & 7];
        let (x, y, z) = (axes[0] as usize, axes[1] as usize, axes[2] as usize);
        let (origin, direction) = (&ray.origin, &ray.direction);
        Self {
            axes,
            origin: [origin[x], origin[y], origin[z]],
            slopes: [direction[x] / direction[z], direction[y] / direction[z], 1.0 / direction[z]],
        }
    }

    /// The image of a point whose coordinates are already in the order of `axes`.
    #[inline(always)]
    pub fn apply(&self, Vec3 { x, y, z }: Vec3) -> Vec3 {
        let depth = z - self.origin[2];
        Vec3::new(
            (x - self.origin[0]) - depth * self.slopes[0],
            (y - self.origin[1]) - depth * self.slopes[1],
            depth * self.slopes[2],
        )
    }

    #[inline(always)]
    pub fn point(&self, point: [f32; 3]) -> Vec3 {
        let [x, y, z] = self.axes;
        self.apply(Vec3::new(point[x as usize], point[y as usize], point[z as usize]))
    }
}

/// Where the ray crosses the triangle: `t`, and the weights of corners 1 and 2.
#[inline]
pub fn cross_triangle(ray: &Ray, corners: [Vec3A; 3]) -> Option<(f32, f32, f32)> {
    let shear = Shear::new(ray);
    let [a, b, c] = corners;
    let found = cross([shear.point(a.into()), shear.point(b.into()), shear.point(c.into())]);
    found.filter(|&(t, ..)| ray.near < t && t <= ray.far && ray.direction.is_finite())
}

/// [`cross_triangle`] for the ray's whole line, with corners in the ray's space.
#[inline(always)]
pub(crate) fn cross([a, b, c]: [Vec3; 3]) -> Option<(f32, f32, f32)> {
    let weighed = Weighed::new(a, b, c);
    let [first, second, third] = weighed.edges;
    if weighed.is_clearly_inside() || inside_by_ties([(first, b, c), (second, c, a), (third, a, b)]) {
        return Some(weighed.crossing());
    }
    None
}

/// The edge function opposite each corner of a triangle, and the corner's depth.
pub(crate) struct Weighed {
    edges: [f64; 3],
    depths: [f64; 3],
}

impl Weighed {
    #[inline(always)]
    pub fn new(a: Vec3, b: Vec3, c: Vec3) -> Self {
        Self { edges: [edge(b, c), edge(c, a), edge(a, b)], depths: [a.z.into(), b.z.into(), c.z.into()] }
    }

    #[inline(always)]
    pub fn is_clearly_inside(&self) -> bool {
        let [first, second, third] = self.edges;
        (first * second > 0.0) & (second * third > 0.0)
    }

    #[inline(always)]
    pub fn is_clearly_outside(&self) -> bool {
        let [first, second, third] = self.edges;
        (first * second < 0.0) | (second * third < 0.0)
    }

    #[inline(always)]
    pub fn crossing(&self) -> (f32, f32, f32) {
        let ([first, second, third], [a, b, c]) = (self.edges, self.depths);
        let scale = 1.0 / (first + second + third);
        (
            ((first * a + second * b + third * c) * scale) as f32,
            (second * scale) as f32,
            (third * scale) as f32,
        )
    }
}

/// Twice the signed area between the ray and an edge. The products are exact, and so is the sign.
#[inline(always)]
fn edge(from: Vec3, to: Vec3) -> f64 {
    f64::from(from.x) * f64::from(to.y) - f64::from(from.y) * f64::from(to.x)
}

/// Whether the edges' signs agree once the ray is moved to `(e, e * e)` for an infinitely small `e`.
#[inline(always)]
fn inside_by_ties(edges: [(f64, Vec3, Vec3); 3]) -> bool {
    let mut sum = 0;
    for (area, from, to) in edges {
        let side = if area != 0.0 {
            area
        } else if from.y != to.y {
            f64::from(from.y - to.y)
        } else {
            f64::from(to.x - from.x)
        };
        sum += i32::from(side > 0.0) - i32::from(side < 0.0);
    }
    sum.abs() == 3
}
