//! Dicing points: each is one shading point and one disc that faces the camera.

use glam::{DMat3, Vec3};

use super::sites::extend_planes;
use super::variables::normal_transform;
use super::{Dicer, Displace, Grid, Sites};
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
        let (points, count) = (self.points(key), particles.len());
        let mut sites = Sites { key, particles: particles.to_vec(), ..Sites::default() };
        // Fetched in a loop of their own, many can miss the cache at once.
        let mut centres: Vec<Vec3> =
            particles.iter().map(|&particle| points.position(particle as usize)).collect();
        centres
            .iter_mut()
            .for_each(|centre| *centre = self.to_camera.project_point3(centre.as_dvec3()).as_vec3());
        extend_planes(&mut sites.vertices.position, &centres);
        let constant = |direction: Vec3| direction.to_array().map(|component| vec![component; count]);
        if points.normals.is_empty() {
            sites.vertices.normal = constant(Vec3::NEG_Z);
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
        sites
    }

    pub(super) fn dice_discs(&self, particles: &[u32], shader: &mut dyn Displace) -> Box<Grid> {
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
            let mut sites = self.particle_sites(key, particles);
            self.displace(&mut sites, shader);
            let positions = sites.positions().collect();
            grid.add_key(sites, positions);
        }
        grid
    }
}
