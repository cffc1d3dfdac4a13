//! Dicing points that are more than particles: clouds with merged levels, and squares, discs, splats
//! and spheres.
//!
//! A flat point is one shading point and one quadrilateral, which the hider rounds by the grid's
//! [`Outline`]. A sphere is a lattice over the half that faces the eye.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU};

use glam::{Mat3, Vec2, Vec3};
use tomales_math::Bounds;
use tomales_math::planes::{set_vector, vector_at};

use super::cluster::Pack;
use super::{
    Blend, Dicer, Displace, GRID_POINTS, Grid, Outline, Part, Piece, Refined, Scratch, Sites, Strike,
};
use crate::PointStyle;
use crate::cloud::Levels;

/// Splats with a smaller radius than this, in shading steps, are drawn as discs that face the eye.
const SMALL_SPLAT: f32 = 1.5;
const MOST_RINGS: f32 = 64.0;

impl Dicer {
    pub(super) fn levels(&self) -> Option<&Levels> {
        if let crate::Form::Points(points) = &self.shape().form { points.levels.as_deref() } else { None }
    }

    /// How far beyond their centres points of this width need their bounds to reach.
    pub(super) fn point_padding(&self, width: f32) -> f32 {
        // A splat blends with those up to a radius before it, and its quadrilateral has corners.
        let share = match self.points(0).style {
            PointStyle::Splat => FRAC_1_SQRT_2 + 0.5,
            PointStyle::Disk | PointStyle::Square => FRAC_1_SQRT_2,
            PointStyle::Particle | PointStyle::Sphere => 0.5,
        };
        1.002 * share * width * self.scale()
    }

    pub(super) fn cloud_cluster(&self, levels: &Levels, index: u32) -> Piece {
        let (bounds, widest) = levels.cluster(index);
        let bounds = bounds.transformed(&self.to_camera).padded(self.point_padding(widest));
        self.piece(bounds, Vec2::ZERO, Part::Cluster(index))
    }

    pub(super) fn split_cloud(
        &self,
        levels: &Levels,
        index: u32,
        bounds: &Bounds,
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Refined {
        // Half the diagonal of a micropolygon.
        let limit =
            FRAC_1_SQRT_2 * self.ruler.step_at(Vec3::ZERO.max(bounds.min).min(bounds.max)) / self.scale();
        match levels.cut(index, limit, GRID_POINTS) {
            Ok(particles) => self.split_points(&particles, shader, scratch),
            Err(below) => Refined::Split(below.map(|index| self.cloud_cluster(levels, index)).collect()),
        }
    }

    pub(super) fn split_points(
        &self,
        particles: &[u32],
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Refined {
        let points = self.points(0);
        let are_small = || {
            let widths: f32 = particles.iter().map(|&particle| points.width(particle as usize)).sum();
            let mean = 0.5 * self.scale() * widths / particles.len() as f32;
            particles
                .first()
                .is_none_or(|&first| mean < SMALL_SPLAT * self.ruler.step_at(self.centre(0, first)))
        };
        match points.style {
            _ if points.are_particles() || self.displacement.is_some() || self.ruler.by_flatness => {}
            PointStyle::Sphere => return Refined::Split(self.pack_spheres(particles)),
            PointStyle::Splat if are_small() => {}
            _ => return Refined::Diced(self.dice_flats(particles)),
        }
        Refined::Diced(self.dice_discs(particles, shader, scratch))
    }

    fn dice_flats(&self, particles: &[u32]) -> Box<Grid> {
        let (count, points, half_scale) = (particles.len() as u16, self.points(0), 0.5 * self.scale());
        let radii = particles.iter().map(|&particle| points.width(particle as usize) * half_scale);
        let mut grid = Box::new(Grid {
            blends: (0..4 * count)
                .map(|corner| Blend { from: corner / 4, to: corner / 4, share: 0.0 })
                .collect(),
            micropolygons: (0..count)
                .map(|point| [0, 1, 2, 3].map(|corner| count + 4 * point + corner))
                .collect(),
            outline: match points.style {
                PointStyle::Disk => Outline::Round,
                PointStyle::Splat => {
                    Outline::Gaussian { depth: radii.clone().sum::<f32>() / f32::from(count) }
                }
                _ => Outline::Whole,
            },
            ..Grid::default()
        });
        for key in 0..self.keys.len() {
            let sites = self.particle_sites(key, particles);
            let mut positions: Vec<Vec3> = sites.positions().collect();
            for (point, (&particle, radius)) in particles.iter().zip(radii.clone()).enumerate() {
                let [across, up] = match self.points(key).normal(particle as usize) {
                    Some(normal) => <[Vec3; 2]>::from(normal.any_orthonormal_pair()).map(|axis| {
                        self.to_camera.transform_vector3(axis.as_dvec3()).as_vec3().normalize_or_zero()
                    }),
                    None => [Vec3::X, Vec3::NEG_Y],
                };
                let centre = positions[point];
                positions.extend(
                    Outline::CORNERS.map(|corner| centre + (across * corner.x + up * corner.y) * radius),
                );
            }
            grid.add_key(sites, positions);
        }
        grid
    }

    /// A sphere is shaded where the ray meets it, and any other point at its centre.
    pub(super) fn struck_points(&self, strikes: &[Strike]) -> Sites {
        let particles: Vec<u32> = strikes.iter().map(|strike| strike.spot.element).collect();
        let mut sites = self.particle_sites(0, &particles);
        if self.points(0).style == PointStyle::Sphere && self.displacement.is_none() && self.keys.len() == 1 {
            for (point, strike) in strikes.iter().enumerate() {
                let outward = strike.position - vector_at(&sites.vertices.position, point);
                set_vector(&mut sites.vertices.normal, point, outward.normalize_or(-strike.direction));
                set_vector(&mut sites.vertices.position, point, strike.position);
            }
        }
        sites
    }

    /// A sphere within a shading step has none, and is a disc.
    fn rings(&self, particle: u32) -> usize {
        let radius = 0.5 * self.scale() * self.points(0).width(particle as usize);
        let steps = radius / self.ruler.step_at(self.centre(0, particle));
        if steps < 1.0 { 0 } else { (FRAC_PI_2 * steps).ceil().clamp(3.0, MOST_RINGS) as usize }
    }

    fn pack_spheres(&self, particles: &[u32]) -> Vec<Piece> {
        let (mut pieces, mut packs) = (Vec::new(), [(); 2].map(|()| Pack::new(Part::Spheres, Vec2::ZERO)));
        for &particle in particles {
            let padding = self.point_padding(self.points(0).width(particle as usize));
            let bounds = self.over_keys(|key| Bounds::of([self.centre(key, particle)])).padded(padding);
            let rings = self.rings(particle);
            packs[rings.min(1)].add(particle, (4 * rings * (rings + 1)).max(1), bounds, self, &mut pieces);
        }
        packs.iter_mut().for_each(|pack| pack.close(self, &mut pieces));
        pieces
    }

    pub(super) fn dice_spheres(
        &self,
        spheres: &[u32],
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Box<Grid> {
        if self.rings(spheres[0]) == 0 {
            return self.dice_discs(spheres, shader, scratch);
        }
        let (mut grid, mut particles, mut normals) = (Box::<Grid>::default(), Vec::new(), Vec::new());
        for &sphere in spheres {
            let sight =
                if self.ruler.perspective() { self.centre(0, sphere).normalize_or(Vec3::Z) } else { Vec3::Z };
            let ((across, up), rings) = (sight.any_orthonormal_pair(), self.rings(sphere));
            let (frame, sides, first) = (Mat3::from_cols(across, up, -sight), 4 * rings, particles.len());
            let around: Vec<Vec2> =
                (0..sides).map(|side| Vec2::from_angle(TAU * side as f32 / sides as f32)).collect();
            for ring in 0..=rings {
                let (sine, cosine) = (FRAC_PI_2 * ring as f32 / rings as f32).sin_cos();
                normals.extend(around.iter().map(|&direction| frame * (direction * sine).extend(cosine)));
            }
            let vertex = |ring: usize, side: usize| (first + ring * sides + side % sides) as u16;
            for ring in 0..rings {
                let quad = |side| {
                    [
                        vertex(ring + 1, side + 1),
                        vertex(ring + 1, side),
                        vertex(ring, side),
                        vertex(ring, side + usize::from(ring > 0)),
                    ]
                };
                grid.micropolygons.extend((0..sides).map(quad));
            }
            particles.resize(normals.len(), sphere);
        }
        let half_scale = 0.5 * self.scale();
        for key in 0..self.keys.len() {
            let mut sites = self.particle_sites(key, &particles);
            for (point, (&normal, &particle)) in normals.iter().zip(&particles).enumerate() {
                let radius = half_scale * self.points(0).width(particle as usize);
                let position = vector_at(&sites.vertices.position, point) + normal * radius;
                set_vector(&mut sites.vertices.position, point, position);
                set_vector(&mut sites.vertices.normal, point, normal);
            }
            let positions = sites.positions().collect();
            grid.add_key(sites, positions);
        }
        grid
    }
}
