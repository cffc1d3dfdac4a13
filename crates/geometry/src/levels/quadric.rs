//! Sums of squared distances from planes (Garland and Heckbert 1997).
//!
//! The fourth coordinate is the value of one attribute (Hoppe 1999). A quadric is measured from the
//! vertex that holds it, not from the origin, which is what lets single precision suffice.

use glam::{Mat4, Vec4};

#[derive(Clone, Copy, Debug)]
pub struct Quadric {
    square: Mat4,
    linear: Vec4,
    constant: f32,
}

impl Quadric {
    pub const ZERO: Self = Self { square: Mat4::ZERO, linear: Vec4::ZERO, constant: 0.0 };

    /// Adds a plane through the quadric's own vertex.
    pub fn add_plane(&mut self, normal: Vec4, weight: f32) {
        let scaled = normal * weight;
        self.square +=
            Mat4::from_cols(scaled * normal.x, scaled * normal.y, scaled * normal.z, scaled * normal.w);
    }

    #[inline]
    pub fn at(&self, offset: Vec4) -> f32 {
        offset.dot(self.square * offset + 2.0 * self.linear) + self.constant
    }

    /// The same function, measured from `offset`.
    pub fn moved(&self, offset: Vec4) -> Self {
        Self { square: self.square, linear: self.linear + self.square * offset, constant: self.at(offset) }
    }

    pub fn add(&mut self, other: &Self) {
        self.square += other.square;
        self.linear += other.linear;
        self.constant += other.constant;
    }
}
