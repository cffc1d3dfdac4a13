//! Sixteen paths side by side: their floats, vectors and colours.

use std::f32::consts::TAU;
use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};
use glam::{Vec3, Vec3A, Vec4};
use tomales_math::transcendental::sin_cos;

pub const LANES: usize = 16;
/// The largest float below 1.
pub const NEARLY_ONE: f32 = 1.0 - f32::EPSILON / 2.0;

pub type Floats<S> = f32x16<S>;
pub type Bits<S> = u32x16<S>;
pub type Mask<S> = mask32x16<S>;

/// A field of each of 1 to 16 items. Lanes beyond the last hold zeros.
#[inline(always)]
pub fn gather<S: Simd, T>(simd: S, items: &[T], field: impl Fn(&T) -> f32) -> Floats<S> {
    Floats::load_array(simd, column(items, field))
}

#[inline(always)]
pub fn column<T, V: Copy + Default>(items: &[T], field: impl Fn(&T) -> V) -> [V; LANES] {
    let mut values = [V::default(); LANES];
    for (value, item) in values.iter_mut().zip(items) {
        *value = field(item);
    }
    values
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// `value` where `mask` holds, and 0 elsewhere, even for a NaN.
#[inline(always)]
pub fn only<S: Simd>(mask: Mask<S>, value: Floats<S>) -> Floats<S> {
    mask.select(value, splat(value.simd, 0.0))
}

/// The sine that goes with a cosine, or the other way round.
#[inline(always)]
pub fn cofunction<S: Simd>(value: Floats<S>) -> Floats<S> {
    (1.0 - value * value).max(0.0).sqrt()
}

/// Whether `random` falls below `chance`. It is stretched to be uniform again, and stays stratified.
#[inline(always)]
pub fn decide<S: Simd>(random: &mut Floats<S>, chance: Floats<S>) -> Mask<S> {
    let below = random.simd_lt(chance);
    *random = (below.select(*random, *random - chance) / below.select(chance, 1.0 - chance)).min(NEARLY_ONE);
    below
}

/// The numbers of the lanes in which a mask holds.
#[inline(always)]
pub fn each<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask() as u32;
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// Vectors or colours.
#[derive(Clone, Copy)]
pub struct Triples<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Triples<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Self { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
    }

    #[inline(always)]
    pub fn grey(value: Floats<S>) -> Self {
        Self { x: value, y: value, z: value }
    }

    /// A field of each of 1 to 16 items. Lanes beyond the last hold zeros.
    #[inline(always)]
    pub fn gather<T, V: Into<Vec3A>>(simd: S, items: &[T], field: impl Fn(&T) -> V) -> Self {
        let rows: [[f32; 4]; LANES] = column(items, |item| {
            let value: Vec3A = field(item).into();
            value.extend(0.0).to_array()
        });
        let [a, b, c, d]: &[[f32; LANES]; 4] = bytemuck::cast_ref(&rows);
        let (first_xz, first_yw) =
            Floats::load_array_ref(simd, a).deinterleave(Floats::load_array_ref(simd, b));
        let (last_xz, last_yw) =
            Floats::load_array_ref(simd, c).deinterleave(Floats::load_array_ref(simd, d));
        let (x, z) = first_xz.deinterleave(last_xz);
        Self { x, y: first_yw.unzip_low(last_yw), z }
    }

    /// For reading many lanes.
    #[inline(always)]
    pub fn rows(self) -> Rows {
        let ((first_xz, last_xz), (first_y, last_y)) = (self.x.interleave(self.z), self.y.interleave(self.z));
        let ((a, b), (c, d)) = (first_xz.interleave(first_y), last_xz.interleave(last_y));
        Rows(bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()]))
    }

    /// At the height `z`, and `turns` of a circle of `radius` around that axis.
    #[inline(always)]
    pub fn cylindrical(radius: Floats<S>, turns: Floats<S>, z: Floats<S>) -> Self {
        let (sine, cosine) = sin_cos(turns * TAU);
        Self { x: radius * cosine, y: radius * sine, z }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Vec3) {
        [self.x[lane], self.y[lane], self.z[lane]] = value.to_array();
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y), z: mask.select(yes.z, no.z) }
    }

    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        Self { x: only(mask, self.x), y: only(mask, self.y), z: only(mask, self.z) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn length(self) -> Floats<S> {
        self.dot(self).sqrt()
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self / self.length().max(1e-30)
    }

    /// Without its part along a unit vector.
    #[inline(always)]
    pub fn reject(self, axis: Self) -> Self {
        self - axis * self.dot(axis)
    }

    #[inline(always)]
    pub fn largest(self) -> Floats<S> {
        self.x.max(self.y).max(self.z)
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self { x: self.x.sqrt(), y: self.y.sqrt(), z: self.z.sqrt() }
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, share: Floats<S>) -> Self {
        self + (other - self) * share
    }
}

/// Triples, one lane after another.
pub struct Rows([[f32; 4]; LANES]);

impl Rows {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3A {
        Vec3A::from_vec4(Vec4::from_array(self.0[lane]))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Triples<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Mul<Floats<S>> for Triples<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Floats<S>) -> Self {
        self * Self::grey(factor)
    }
}

impl<S: Simd> Div<Floats<S>> for Triples<S> {
    type Output = Self;
    #[inline(always)]
    fn div(self, divisor: Floats<S>) -> Self {
        self * Self::grey(1.0 / divisor)
    }
}

impl<S: Simd> Neg for Triples<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

/// Three axes at right angles.
#[derive(Clone, Copy)]
pub struct Frames<S: Simd> {
    pub x: Triples<S>,
    pub y: Triples<S>,
    pub z: Triples<S>,
}

impl<S: Simd> Frames<S> {
    /// Duff et al. 2017.
    #[inline(always)]
    pub fn around(z: Triples<S>) -> Self {
        let sign = splat(z.z.simd, 1.0).copysign(z.z);
        let a = -1.0 / (sign + z.z);
        let b = z.x * z.y * a;
        let x = Triples { x: 1.0 + sign * z.x * z.x * a, y: sign * b, z: -sign * z.x };
        Self { x, y: Triples { x: b, y: sign + z.y * z.y * a, z: -z.y }, z }
    }

    /// Turned so that x follows `tangent`, where that is not zero.
    #[inline(always)]
    pub fn along(self, tangent: Triples<S>) -> Self {
        let tangent = tangent.reject(self.z);
        let x = Triples::select(tangent.dot(tangent).simd_gt(1e-6), tangent.normalize(), self.x);
        Self { x, y: self.z.cross(x), z: self.z }
    }

    #[inline(always)]
    pub fn inward(&self, vector: Triples<S>) -> Triples<S> {
        Triples { x: vector.dot(self.x), y: vector.dot(self.y), z: vector.dot(self.z) }
    }

    #[inline(always)]
    pub fn outward(&self, local: Triples<S>) -> Triples<S> {
        self.x * local.x + self.y * local.y + self.z * local.z
    }
}
