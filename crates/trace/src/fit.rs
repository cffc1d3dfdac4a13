//! Boxes over the branches of a tessellation's node, which shrink as the branches are diced.
//!
//! Until a displaced piece is diced, its box is padded by the whole displacement bound, and a ray near
//! the surface is inside hundreds of such boxes. Any generation of boxes gives the same hits.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use tomales_accel::{Boxes, Build};
use tomales_math::Bounds;

const GENERATIONS: usize = 10;
/// New boxes are built once their surface is less than this share of the old ones'.
const WORTHWHILE: f32 = 0.7;

/// Rays may be walking any generation, so all are kept.
#[derive(Default)]
pub struct Fits {
    generations: [OnceLock<Box<Fit>>; GENERATIONS],
    newest: AtomicUsize,
}

pub struct Fit {
    pub boxes: Boxes,
    /// Around them all.
    pub bounds: Bounds,
    surface: f32,
}

/// The geometric mean, so that a few vast boxes do not speak for all.
fn typical_surface(all: &[Bounds]) -> f32 {
    let logarithm = |bounds: &Bounds| {
        let size = bounds.size().as_dvec3();
        (size.x * size.y + size.y * size.z + size.z * size.x).clamp(1e-37, 1e37).ln()
    };
    (all.iter().filter(|bounds| !bounds.is_empty()).map(logarithm).sum::<f64>() / all.len() as f64).exp()
        as f32
}

impl Fits {
    /// `None` if there are no branches.
    #[inline(always)]
    pub fn newest(&self) -> Option<&Fit> {
        self.generations[self.newest.load(Ordering::Acquire)].get().map(Box::as_ref)
    }

    /// Takes the bounds of the branches as they are now known, if that is worth a build.
    pub fn offer(&self, all: &[Bounds], build: Build) {
        let (surface, newest) = (typical_surface(all), self.newest.load(Ordering::Acquire));
        let next = match self.generations[newest].get() {
            None if !all.is_empty() => newest,
            Some(fit) if surface < WORTHWHILE * fit.surface && newest + 1 < GENERATIONS => newest + 1,
            _ => return,
        };
        let bounds = all.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        self.generations[next]
            .get_or_init(|| Box::new(Fit { boxes: Boxes::new(all, build), bounds, surface }));
        self.newest.fetch_max(next, Ordering::Release);
    }
}
