//! The vertices of a blobby's mesh at one key of its motion.
//!
//! Only the first key is polygonised. At the others each vertex follows its leaves, by their shares in it.

use glam::{DAffine3, DMat3, DVec3};

use super::Blobby;
use crate::{Class, Form, Mesh, Shape, Type, Variable};

pub(super) struct Key<'a> {
    blobby: &'a Blobby,
    /// How each leaf carries points and normals here from the first key. Empty for the first key itself.
    motions: Vec<(DAffine3, DMat3)>,
    pub positions: Vec<[f32; 3]>,
    normals: Vec<f32>,
    /// The variables of the leaves, and the same blended at each vertex.
    blended: Vec<(&'a Variable, Variable)>,
}

impl<'a> Key<'a> {
    pub fn new(blobby: &'a Blobby, first: &Blobby) -> Self {
        let motions = first.leaves.iter().zip(&blobby.leaves).map(|(from, to)| from.motion_to(to));
        let motions = motions.map(|motion| (motion, motion.matrix3.inverse().transpose()));
        let of_leaves = blobby.variables.iter().filter(|variable| variable.class.is_interpolated());
        Self {
            blobby,
            motions: if std::ptr::eq(blobby, first) { Vec::new() } else { motions.collect() },
            positions: Vec::new(),
            normals: Vec::new(),
            blended: of_leaves.map(|source| (source, source.emptied())).collect(),
        }
    }

    pub fn needs_shares(&self) -> bool {
        !(self.motions.is_empty() && self.blended.is_empty())
    }

    /// Adds a vertex, given as it is at the first key.
    pub fn push(&mut self, point: DVec3, normal: DVec3, shares: &[(usize, f64)]) {
        let (mut position, mut turned) = (point, normal);
        for &(leaf, share) in shares {
            if let Some((of_points, of_normals)) = self.motions.get(leaf) {
                position += (of_points.transform_point3(point) - point) * share;
                turned += ((*of_normals * normal).normalize_or(normal) - normal) * share;
            }
        }
        let [min, max] = self.blobby.support;
        self.positions.push(position.max(min).min(max).as_vec3().into());
        self.normals.extend(turned.normalize_or(normal).as_vec3().to_array());
        self.blended.iter_mut().for_each(|(source, values)| values.push_blend(source, shares));
    }

    pub fn into_shape(self, triangles: Vec<u32>) -> Shape {
        let whole = self.blobby.variables.iter().filter(|variable| !variable.class.is_interpolated());
        let mut variables = vec![Variable::new("N", Class::Varying, Type::Normal, self.normals)];
        variables.extend(whole.map(|source| Variable { class: Class::Constant, ..source.clone() }));
        variables
            .extend(self.blended.into_iter().map(|(_, values)| Variable { class: Class::Varying, ..values }));
        Shape::new(Form::Mesh(Mesh::of_triangles(self.positions, triangles)), variables)
    }
}
