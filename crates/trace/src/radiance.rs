//! What lies along rays: surfaces shaded and composited front to back, and the light that passes them.

use glam::Vec3A;
use tomales_hider::Layers;
use tomales_scene::ShadowOpacity;
use tomales_shading::{Plane, RayKind};

use crate::search::Goal;
use crate::{Arrival, Caster, Incoming};

#[derive(Clone, Copy)]
pub struct Seen {
    pub layers: Layers,
    /// The `t` of the first hit, and of the first opaque one; infinite if there is none.
    pub nearest: f32,
    pub nearest_opaque: f32,
}

fn color_at(planes: &[Plane; 3], point: u32) -> Vec3A {
    Vec3A::new(planes[0].at(point as usize), planes[1].at(point as usize), planes[2].at(point as usize))
}

impl<'w> Caster<'w> {
    /// `extras` is empty, or has a row for each query, to which the frame's output variables are added.
    pub(crate) fn radiance(&self, incoming: Incoming, subset: &str, extras: &mut [f32]) -> Vec<Seen> {
        let Incoming { queries, info, .. } = incoming;
        let mut all =
            vec![
                Seen { layers: Layers::CLEAR, nearest: f32::INFINITY, nearest_opaque: f32::INFINITY };
                queries.len()
            ];
        let mut weights = incoming.weights.to_vec();
        weights.resize(queries.len(), 1.0);
        let width = extras.len() / queries.len().max(1);
        let mut arrivals = Vec::with_capacity(queries.len());
        self.nearest(queries, subset, &mut arrivals);
        while !arrivals.is_empty() {
            let mut passing = Vec::new();
            let incoming = Incoming { weights: &weights, ..incoming };
            self.shade(incoming, &arrivals, &|material| &material.needs().shading, &mut |hits, workspace| {
                let shaded = hits.material.shade(hits, &hits.messages, workspace);
                for &(point, arrival) in &hits.points {
                    let Arrival { ray, hit } = &arrivals[arrival as usize];
                    let (seen, opacity) = (&mut all[*ray as usize], color_at(&shaded.opacity, point));
                    let is_matte = info.kind == RayKind::Camera && hit.object.attributes.matte;
                    if width > 0 && !is_matte {
                        let share = seen.layers.clear.element_sum() / 3.0;
                        let row = extras[*ray as usize * width..][..width].iter_mut();
                        row.zip(shaded.extras())
                            .for_each(|(sum, plane)| *sum += share * plane.at(point as usize));
                    }
                    seen.layers.add(color_at(&shaded.color, point), opacity, is_matte);
                    seen.nearest = seen.nearest.min(hit.t);
                    if opacity.cmpge(Vec3A::ONE).all() {
                        seen.nearest_opaque = hit.t;
                    } else if !seen.layers.is_closed() {
                        passing.push((arrival, 1.0 - opacity.min_element().max(0.0)));
                    }
                }
            });
            passing.sort_unstable_by_key(|&(arrival, _)| arrivals[arrival as usize].ray);
            let behind = std::mem::take(&mut arrivals);
            let mut rays = passing.iter().map(|&(arrival, clear)| {
                let Arrival { ray, hit } = &behind[arrival as usize];
                weights[*ray as usize] *= clear;
                (*ray as usize, Some(hit))
            });
            self.search(queries, &mut rays, (Goal::Nearest, subset), &mut |ray, hit, _| {
                arrivals.extend(hit.map(|hit| Arrival { ray: ray as u32, hit }))
            });
        }
        all
    }

    /// The share of light that passes along each query.
    pub fn transmission(&self, incoming: Incoming, subset: &str) -> Vec<Vec3A> {
        let mut clear = vec![Vec3A::ONE; incoming.queries.len()];
        let mut arrivals = Vec::new();
        self.search_all(incoming.queries, (Goal::Shadow, subset), &mut |ray, blocker, passed| {
            if blocker.is_some() {
                return clear[ray] = Vec3A::ZERO;
            }
            arrivals.extend(passed.iter().map(|&hit| Arrival { ray: ray as u32, hit }));
        });
        if arrivals.is_empty() {
            return clear;
        }
        // The product is taken in order along the ray, so that it does not depend on the batches.
        let mut opacities = vec![Vec3A::ZERO; arrivals.len()];
        self.shade(incoming, &arrivals, &|material| material.opacity_uses(), &mut |hits, workspace| {
            let planes = hits.material.opacity(hits, &hits.messages, workspace);
            for &(point, arrival) in &hits.points {
                let attributes = &arrivals[arrival as usize].hit.object.attributes;
                opacities[arrival as usize] = match attributes.rays.shadow_opacity {
                    ShadowOpacity::Primitive => attributes.opacity.into(),
                    _ => color_at(&planes, point),
                };
            }
        });
        for (arrival, opacity) in arrivals.iter().zip(opacities) {
            clear[arrival.ray as usize] *= 1.0 - opacity.max(Vec3A::ZERO).min(Vec3A::ONE);
        }
        clear
    }
}
