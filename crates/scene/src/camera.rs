//! The camera: from camera space (x right, y up, z away from the eye) to raster pixels (y down).

use glam::{DMat4, DVec2, DVec3, DVec4};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    Perspective,
    Orthographic,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    pub projection: Projection,
    /// Positive for a perspective camera.
    pub near: f32,
    /// Beyond `near`, and finite.
    pub far: f32,
    /// `raster = scale * (x / z, y / z) + offset`, or the same of `(x, y)` if orthographic.
    /// Either part of the scale may be negative, and y's usually is.
    pub scale: DVec2,
    pub offset: DVec2,
    /// In camera units; 0 is a pinhole.
    pub lens_radius: f32,
    pub focal_distance: f32,
    /// A point is clipped away where `plane.dot((x, y, z, 1))` is positive. The normals have length 1.
    pub clipping_planes: Vec<DVec4>,
}

impl Camera {
    /// The raster position of a point in front of the eye.
    pub fn raster(&self, point: DVec3) -> DVec2 {
        let depth = if self.projection == Projection::Perspective { point.z } else { 1.0 };
        self.scale * point.truncate() / depth + self.offset
    }

    /// The `x / z` and `y / z` of the points that a raster position sees, or their `x` and `y` if orthographic.
    pub fn slope(&self, raster: DVec2) -> DVec2 {
        (raster - self.offset) / self.scale
    }

    /// The projective map to raster pixels, whose depth runs from 0 at `near` to 1 at `far`.
    pub fn to_raster(&self) -> DMat4 {
        let (near, far) = (f64::from(self.near), f64::from(self.far));
        let (scale, offset) = (self.scale, self.offset);
        let [z, w] = match self.projection {
            Projection::Perspective => {
                let stretch = far / (far - near);
                [DVec4::new(offset.x, offset.y, stretch, 1.0), DVec4::Z * (-near * stretch)]
            }
            Projection::Orthographic => {
                [DVec4::Z / (far - near), DVec4::new(offset.x, offset.y, -near / (far - near), 1.0)]
            }
        };
        DMat4::from_cols(DVec4::X * scale.x, DVec4::Y * scale.y, z, w)
    }

    /// The detail of a box, given by its corners: the raster area of what lies beyond the near plane.
    pub fn detail(&self, corners: &[DVec3; 8]) -> f32 {
        let [low, high] = self.raster_bounds(corners);
        (high - low).max(DVec2::ZERO).element_product() as f32
    }

    /// The least and greatest raster position of the part of a box that lies beyond the near plane.
    pub fn raster_bounds(&self, corners: &[DVec3; 8]) -> [DVec2; 2] {
        let near = f64::from(self.near);
        let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        for inside in corners.iter().filter(|corner| corner.z >= near) {
            // Diagonals cut the near plane between the edges' cuts, so they do no harm.
            let cuts = corners.iter().filter(|corner| corner.z < near).map(|outside| {
                inside.lerp(*outside, (inside.z - near) / (inside.z - outside.z)).with_z(near)
            });
            for raster in cuts.chain([*inside]).map(|point| self.raster(point)) {
                (low, high) = (low.min(raster), high.max(raster));
            }
        }
        [low, high]
    }
}
