//! Cubic Bézier curves, by their polar form (Ramshaw 1987), with control points of any dimension.

use std::ops::{Add, Mul};

/// With three equal parameters, the point of the curve there. Exact at both ends.
#[inline(always)]
pub fn blossom<V>([a, b, c, d]: [V; 4], [first, second, third]: [f32; 3]) -> V
where
    V: Copy + Add<Output = V> + Mul<f32, Output = V>,
{
    let (a, b, c) = (lerp(a, b, first), lerp(b, c, first), lerp(c, d, first));
    lerp(lerp(a, b, second), lerp(b, c, second), third)
}

/// The control points of the part `from..to` of a curve.
#[inline]
pub fn portion<V>(control: [V; 4], from: f32, to: f32) -> [V; 4]
where
    V: Copy + Add<Output = V> + Mul<f32, Output = V>,
{
    [[from; 3], [from, from, to], [from, to, to], [to; 3]].map(|parameters| blossom(control, parameters))
}

#[inline(always)]
fn lerp<V: Add<Output = V> + Mul<f32, Output = V>>(from: V, to: V, share: f32) -> V {
    from * (1.0 - share) + to * share
}
