//! What makes a light more than its shader: traced shadows, and the surface of an area light.

use std::sync::{Arc, PoisonError, RwLock};

use glam::Vec3;

/// How the scene asks for a light to be run.
#[derive(Clone, Debug, Default)]
pub struct Casting {
    /// Whether rays shadow the light, unless its shader casts shadows itself.
    pub shadows: bool,
    pub emitter: Option<Arc<Emitter>>,
}

/// The surface of an area light, in camera space. It grows while the scene is read, and must be
/// whole before anything is shaded.
#[derive(Debug)]
pub struct Emitter {
    /// At how many places the shader runs for each point that is lit.
    pub(crate) samples: usize,
    facets: RwLock<Facets>,
}

#[derive(Debug, Default)]
struct Facets {
    triangles: Vec<[Vec3; 3]>,
    /// For each triangle, its area and that of all before it.
    areas: Vec<f64>,
}

impl Emitter {
    pub const MOST_SAMPLES: usize = 256;

    pub fn new(samples: usize) -> Self {
        Self { samples: samples.clamp(1, Self::MOST_SAMPLES), facets: RwLock::default() }
    }

    /// The normal of a triangle `[a, b, c]` is along `(b - a) x (c - a)`.
    pub fn extend(&self, more: impl IntoIterator<Item = [Vec3; 3]>) {
        let Facets { triangles, areas } = &mut *self.facets.write().unwrap_or_else(PoisonError::into_inner);
        for triangle @ [a, b, c] in more {
            let area = (b - a).as_dvec3().cross((c - a).as_dvec3()).length() / 2.0;
            if area.is_normal() {
                triangles.push(triangle);
                areas.push(areas.last().unwrap_or(&0.0) + area);
            }
        }
    }

    pub fn area(&self) -> f64 {
        self.facets.read().unwrap_or_else(PoisonError::into_inner).areas.last().copied().unwrap_or(0.0)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.facets.read().unwrap_or_else(PoisonError::into_inner).triangles.is_empty()
    }

    /// Spreads points of the unit square evenly over the surface, which is not empty. Gives each
    /// one's key, position and unit normal to `found`.
    pub(crate) fn sample(
        &self,
        squares: impl Iterator<Item = (usize, [f32; 2])>,
        mut found: impl FnMut(usize, [Vec3; 2]),
    ) {
        let Facets { triangles, areas } = &*self.facets.read().unwrap_or_else(PoisonError::into_inner);
        let last = areas.len() - 1;
        for (key, [u, v]) in squares {
            let area = f64::from(u) * areas[last];
            let index = areas[..last].partition_point(|&end| end <= area);
            let start = index.checked_sub(1).map_or(0.0, |earlier| areas[earlier]);
            let reach = (((area - start) / (areas[index] - start)) as f32).clamp(0.0, 1.0).sqrt();
            let [a, b, c] = triangles[index];
            let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize().as_vec3();
            found(key, [a.lerp(b.lerp(c, v), reach), normal]);
        }
    }
}
