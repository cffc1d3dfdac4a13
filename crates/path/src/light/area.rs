//! Triangles and spheres that emit, sampled evenly over the solid angle that they fill.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use tomales_math::transcendental::{atan2, sin_cos};

use crate::lanes::{Floats, Frames, LANES, Triples, cofunction, gather, only, splat};

/// A triangle that fills less than this is sampled by area, which is as good there, and more precise.
const LEAST_SOLID_ANGLE: f32 = 2e-3;

#[derive(Clone, Copy, Default)]
pub struct Triangle {
    /// The front is where `(b - a) x (c - a)` points.
    pub corners: [Vec3; 3],
    pub two_sided: bool,
}

/// It emits outward.
#[derive(Clone, Copy, Default)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

#[derive(Clone, Copy)]
pub struct Aim<S: Simd> {
    pub direction: Triples<S>,
    pub distance: Floats<S>,
    /// In solid angle; 0 where there is nothing to aim at.
    pub density: Floats<S>,
}

/// Triangles, each as seen from a point.
pub struct SeenTriangles<S: Simd> {
    corners: [Triples<S>; 3],
    directions: [Triples<S>; 3],
    /// Twice as long as the area is large.
    normal: Triples<S>,
    /// Of the plane above the point, times the normal's length; 0 if the dark side is seen.
    height: Floats<S>,
    solid_angle: Floats<S>,
}

impl<S: Simd> SeenTriangles<S> {
    #[simd]
    pub fn new(simd: S, triangles: &[&Triangle; LANES], point: Triples<S>) -> Self {
        let a = Triples::gather(simd, triangles, |triangle| triangle.corners[0]);
        let b = Triples::gather(simd, triangles, |triangle| triangle.corners[1]);
        let c = Triples::gather(simd, triangles, |triangle| triangle.corners[2]);
        let normal = (b - a).cross(c - a);
        let corners @ [a, b, c] = [a - point, b - point, c - point];
        let depth = a.dot(normal);
        let two_sided = gather(simd, triangles, |triangle| f32::from(triangle.two_sided)).simd_gt(0.0);
        let height = only(two_sided | depth.simd_lt(0.0), depth.abs());
        let scales = [1.0 / a.length().max(1e-15), 1.0 / b.length().max(1e-15), 1.0 / c.length().max(1e-15)];
        let directions @ [a, b, c] = [a * scales[0], b * scales[1], c * scales[2]];
        // Van Oosterom and Strackee 1983.
        let volume = height * scales[0] * scales[1] * scales[2];
        let solid_angle = 2.0 * atan2(volume, 1.0 + a.dot(b) + b.dot(c) + c.dot(a));
        Self { corners, directions, normal, height, solid_angle }
    }

    /// `direction` must meet the triangle.
    #[inline(always)]
    pub fn aim(&self, direction: Triples<S>) -> Aim<S> {
        let slant = direction.dot(self.normal).abs().max(1e-30);
        let distance = self.height / slant;
        let by_angle = self.solid_angle.simd_gt(LEAST_SOLID_ANGLE);
        let density = by_angle.select(1.0 / self.solid_angle, 2.0 * distance * distance / slant);
        Aim { direction, distance, density: only(self.height.simd_gt(0.0), density) }
    }

    /// Arvo 1995: a share of the solid angle gives a point on the arc from a to c, and the sample
    /// lies between that and b.
    #[simd]
    pub fn sample(&self, _: S, [share, along]: [Floats<S>; 2]) -> Aim<S> {
        let [a, b, c] = self.directions;
        let across = (c - a).reject(a).normalize();
        let (sine, cosine) = sin_cos(0.5 * share * self.solid_angle);
        let rise = sine * (1.0 + a.dot(b));
        let run = cosine * a.dot(b.cross(across)).abs() - sine * b.dot(across);
        let cut = (a * (run * run - rise * rise) + across * (2.0 * rise * run)).normalize();
        let chord = cut - b;
        let drop = along * 0.5 * chord.dot(chord);
        let by_angle = b * (1.0 - drop) + chord.reject(b).normalize() * (drop * (2.0 - drop)).max(0.0).sqrt();

        let [a, b, c] = self.corners;
        let by_area = b.lerp(a.lerp(c, share), along.sqrt());
        self.aim(Triples::select(self.solid_angle.simd_gt(LEAST_SOLID_ANGLE), by_angle, by_area).normalize())
    }
}

/// Spheres, each as seen from a point.
pub struct SeenSpheres<S: Simd> {
    axis: Triples<S>,
    distance: Floats<S>,
    radius: Floats<S>,
    /// 1 less the cosine of the cone's half angle.
    drop: Floats<S>,
}

impl<S: Simd> SeenSpheres<S> {
    #[inline(always)]
    pub fn new(simd: S, spheres: &[&Sphere; LANES], point: Triples<S>) -> Self {
        let offset = Triples::gather(simd, spheres, |sphere| sphere.centre) - point;
        let (distance, radius) = (offset.length().max(1e-15), gather(simd, spheres, |sphere| sphere.radius));
        let sine = radius / distance;
        Self { axis: offset / distance, distance, radius, drop: sine * sine / (1.0 + cofunction(sine)) }
    }

    #[inline(always)]
    pub fn density(&self) -> Floats<S> {
        only(self.distance.simd_gt(self.radius), splat(self.drop.simd, 1.0 / TAU) / self.drop)
    }

    #[simd]
    pub fn sample(&self, _: S, [turns, share]: [Floats<S>; 2]) -> Aim<S> {
        let drop = share * self.drop;
        let sine = (drop * (2.0 - drop)).max(0.0).sqrt();
        let direction = Frames::around(self.axis).outward(Triples::cylindrical(sine, turns, 1.0 - drop));
        let distance =
            self.distance * (1.0 - drop) - self.radius * cofunction(self.distance * sine / self.radius);
        Aim { direction, distance, density: self.density() }
    }
}
