//! What a ray has gathered after some of the surfaces that it crosses.

use glam::Vec3A;

#[derive(Clone, Copy, Debug)]
pub struct Layers {
    pub color: Vec3A,
    /// The share that mattes have taken.
    pub held_out: Vec3A,
    pub clear: Vec3A,
}

impl Layers {
    pub const CLEAR: Self = Self { color: Vec3A::ZERO, held_out: Vec3A::ZERO, clear: Vec3A::ONE };

    /// Puts a surface behind the others.
    #[inline(always)]
    pub fn add(&mut self, color: Vec3A, opacity: Vec3A, matte: bool) {
        let opacity = opacity.max(Vec3A::ZERO).min(Vec3A::ONE);
        if matte {
            self.held_out += self.clear * opacity;
        } else {
            self.color += self.clear * color;
        }
        self.clear *= 1.0 - opacity;
    }

    /// Whether nothing further can show. Going on would lead to denormal numbers, which are slow.
    #[inline(always)]
    pub fn is_closed(&self) -> bool {
        self.clear.cmplt(Vec3A::splat(1e-20)).all()
    }

    /// Over something whose alpha is `behind`.
    #[inline(always)]
    pub fn alpha(&self, behind: f32) -> f32 {
        1.0 - (self.held_out + self.clear * (1.0 - behind)).element_sum() / 3.0
    }
}
