//! Fits a mixture to weighted rays by expectation and maximisation.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3};

use super::mixture::{Crossings, LOBES, Mixture, Window};

/// A window's half width over its distance, at least and at most.
const WIDTHS: [f32; 2] = [1e-3, 1.2];
/// What one ray alone says of a window's half width, as an angle.
const LONE_WIDTH: f32 = 0.2;
/// A window with less weight than this is put to better use.
const IDLE_WEIGHT: f32 = 0.015;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
    /// One over the distance to where its light comes from.
    pub nearness: f32,
    pub weight: f32,
}

/// The ball that the rays start in.
#[derive(Clone, Copy)]
pub struct Region {
    pub centre: Vec3,
    pub radius: f32,
}

impl Region {
    /// Windows keep clear of the region, so that all of it sees them from one side.
    fn distance(&self, nearness: f32) -> f32 {
        nearness.recip().clamp(3.0 * self.radius, 1e3 * self.radius)
    }

    fn window(&self, ray: &Ray, width: f32, weight: f32) -> Window {
        let ((u, v), distance) = (ray.direction.any_orthonormal_pair(), self.distance(ray.nearness));
        Window {
            weight,
            centre: self.centre + ray.direction * distance,
            axes: [u, v].map(|axis| axis * width * distance),
        }
    }
}

/// Broad windows around rays that are spread through the list.
pub fn first_guess(rays: &[Ray], region: Region) -> Mixture {
    let window = |lobe: usize| region.window(&rays[lobe * rays.len() / LOBES], 0.5, 1.0 / LOBES as f32);
    Mixture::new(std::array::from_fn(window))
}

/// For each window, sums over the rays that it accounts for.
struct Sums<S: Simd> {
    weight: f32x8<S>,
    squared_weight: f32x8<S>,
    nearness: f32x8<S>,
    /// Of 1, u, v, uu, uv and vv, where outlying rays count less.
    moments: [f32x8<S>; 6],
}

/// One step. `rays` must not be empty.
#[simd]
pub fn improve<S: Simd>(simd: S, mixture: &Mixture, rays: &[Ray], region: Region) -> Mixture {
    let zero = f32x8::splat(simd, 0.0);
    let mut sums = Sums { weight: zero, squared_weight: zero, nearness: zero, moments: [zero; 6] };
    let total: f32 = rays.iter().map(|ray| ray.weight).sum();
    let mut neediest = (0.0, &rays[0]);
    for ray in rays {
        let Crossings { densities, place: [u, v, w] } = mixture.cross(simd, ray.origin, ray.direction);
        let (density, share) = (densities.reduce_sum() + 1e-4, ray.weight / total);
        if share / density > neediest.0 {
            neediest = (share / density, ray);
        }
        let weight = densities * (share / density);
        sums.weight += weight;
        sums.squared_weight += weight * share;
        sums.nearness += weight * ray.nearness;
        let damped = weight / (u * u + v * v + w * w).max(1e-15);
        let terms = [w * w, u * w, v * w, u * u, u * v, v * v];
        for (moment, term) in sums.moments.iter_mut().zip(terms) {
            *moment = damped.mul_add(term, *moment);
        }
    }
    let mut windows = mixture.windows();
    for (lobe, window) in windows.iter_mut().enumerate() {
        let weight = sums.weight[lobe];
        let count = weight * weight / sums.squared_weight[lobe];
        let moved = refit(
            window,
            sums.moments.map(|sum| sum[lobe] / weight),
            count,
            sums.nearness[lobe] / weight,
            region,
        );
        *window = Window { weight: weight.max(1e-3), ..moved.unwrap_or(*window) };
    }
    if let Some(idle) = windows.iter_mut().min_by(|a, b| a.weight.total_cmp(&b.weight))
        && idle.weight < IDLE_WEIGHT
    {
        *idle = region.window(neediest.1, LONE_WIDTH, 2.0 * IDLE_WEIGHT);
    }
    let total: f32 = windows.iter().map(|window| window.weight).sum();
    Mixture::new(windows.map(|window| Window { weight: window.weight / total, ..window }))
}

/// The window that has these moments in the plane of `old`, turned to face the region.
/// `count` is how many equal rays would say as much.
fn refit(
    old: &Window,
    [one, u, v, uu, uv, vv]: [f32; 6],
    count: f32,
    nearness: f32,
    region: Region,
) -> Option<Window> {
    let mean = Vec2::new(u, v) / one;
    let offset = old.centre + old.axes[0] * mean.x + old.axes[1] * mean.y - region.centre;
    let direction = offset.try_normalize()?;
    // The old axes as angles about the new direction, and the covariance in those terms.
    let (x, y) = direction.any_orthonormal_pair();
    let [a, b] = old.axes.map(|axis| Vec2::new(axis.dot(x), axis.dot(y)) / offset.length());
    let [uu, uv, vv] = [uu - u * mean.x, uv - u * mean.y, vv - v * mean.y].map(|moment| 4.0 * moment);
    let Vec2 { x: xx, y: yy } = (a * a * uu + 2.0 * a * b * uv + b * b * vv).max(Vec2::ZERO);
    let xy = a.x * a.y * uu + (a.x * b.y + a.y * b.x) * uv + b.x * b.y * vv;
    let (middle, reach) = (0.5 * (xx + yy), (0.5 * (xx - yy)).hypot(xy));
    let major = Vec2::from_angle(0.5 * (2.0 * xy).atan2(xx - yy));
    let distance = region.distance(nearness);
    let axes = [(major, middle + reach), (major.perp(), middle - reach)].map(|(axis, variance)| {
        // A window is widened by how little is known of it.
        let doubt = (LONE_WIDTH / count).powi(2) + (variance + 0.02 * middle) * 2.0 / count;
        (x * axis.x + y * axis.y) * (variance + doubt).max(0.0).sqrt().clamp(WIDTHS[0], WIDTHS[1]) * distance
    });
    let centre = region.centre + direction * distance;
    (centre.is_finite() && axes[0].cross(axes[1]).length().is_normal()).then_some(Window {
        weight: 0.0,
        centre,
        axes,
    })
}
