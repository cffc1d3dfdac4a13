//! What a ray has gathered after some of the surfaces that it crosses, and which solids it is in.

use std::sync::Arc;

use glam::Vec3A;
use tomales_scene::Solid;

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

/// The leaves that a ray is inside, each by the address of its solid.
#[derive(Default)]
pub struct Inside(Vec<(usize, u32)>);

impl Inside {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn toggle(&mut self, solid: &Arc<Solid>, leaf: u32) {
        let leaf = (Arc::as_ptr(solid).addr(), leaf);
        match self.0.iter().position(|&other| other == leaf) {
            Some(place) => drop(self.0.swap_remove(place)),
            None => self.0.push(leaf),
        }
    }

    /// Crosses the surface of a leaf, and says whether that enters or leaves the whole solid.
    pub fn cross(&mut self, solid: &Arc<Solid>, leaf: u32) -> bool {
        let holds =
            |inside: &Self| solid.contains(&|leaf| inside.0.contains(&(Arc::as_ptr(solid).addr(), leaf)));
        let before = holds(self);
        self.toggle(solid, leaf);
        before != holds(self)
    }
}
