//! Dicing points: each is one shading point and one disc that faces the camera.

use glam::{DMat3, Vec3};
use tomales_math::planes::extend_planes;

use super::variables::normal_transform;
use super::{Dicer, Displace, Grid, Scratch, Sites};
use crate::{Form, Points};

impl Dicer {
    pub(super) fn points(&self, key: usize) -> &Points {
        match &self.keys[key].form {
            Form::Points(points) => points,
            _ => unreachable!("only points are diced into discs"),
        }
    }

    #[inline]
    pub(super) fn centre(&self, key: usize, particle: u32) -> Vec3 {
        self.to_camera.project_point3(self.points(key).position(particle as usize).as_dvec3()).as_vec3()
    }

    pub(super) fn particle_sites(&self, key: usize, particles: &[u32]) -> Sites {
        self.fill_particle_sites(Sites { key, ..Sites::default() }, particles).0
    }

    /// Also returns the positions.
    fn fill_particle_sites(&self, mut sites: Sites, particles: &[u32]) -> (Sites, Vec<Vec3>) {
        let (points, count) = (self.points(sites.key), particles.len());
        sites.particles.extend_from_slice(particles);
        // Fetched in a loop of their own, many can miss the cache at once.
        let mut centres: Vec<Vec3> =
            particles.iter().map(|&particle| points.position(particle as usize)).collect();
        centres
            .iter_mut()
            .for_each(|centre| *centre = self.to_camera.project_point3(centre.as_dvec3()).as_vec3());
        extend_planes(&mut sites.vertices.position, &centres);
        let constant = |direction: Vec3| direction.to_array().map(|component| vec![component; count]);
        if points.normals.is_empty() {
            sites
                .vertices
                .normal
                .iter_mut()
                .zip([0.0, 0.0, -1.0])
                .for_each(|(plane, value)| plane.resize(count, value));
        } else {
            let turn = normal_transform(DMat3::from_mat4(self.to_camera));
            let normals = particles.iter().filter_map(|&particle| points.normal(particle as usize));
            let normals: Vec<Vec3> =
                normals.map(|normal| (turn * normal).normalize_or(Vec3::NEG_Z)).collect();
            extend_planes(&mut sites.vertices.normal, &normals);
        }
        if self.wants_tangents {
            (sites.vertices.u_tangent, sites.vertices.v_tangent) = (constant(Vec3::X), constant(Vec3::NEG_Y));
        }
        (sites, centres)
    }

    pub(super) fn dice_discs(
        &self,
        particles: &[u32],
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Box<Grid> {
        let (points, half_scale) = (self.points(0), 0.5 * self.scale());
        let mut grid = Box::new(Grid {
            micropolygons: (0..particles.len() as u16).map(|vertex| [vertex; 4]).collect(),
            radii: particles
                .iter()
                .map(|&particle| points.width(particle as usize).abs() * half_scale)
                .collect(),
            ..Grid::default()
        });
        for key in 0..self.keys.len() {
            let (mut sites, mut positions) =
                self.fill_particle_sites(scratch.sites(key, particles.len()), particles);
            if self.displacement.is_some() {
                self.displace(&mut sites, shader);
                positions = sites.positions().collect();
            }
            grid.add_key(sites, positions);
        }
        grid
    }
}
