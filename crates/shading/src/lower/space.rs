//! Matrices and named coordinate systems. "current" space is camera space. A matrix is sixteen
//! values in rows, and acts on row vectors, so `a * b` does `a` first.

use std::collections::BTreeMap;

use glam::Mat4;

use super::Lowering;
use crate::Input;
use crate::program::{Id, Ids, Lane, Operation, Service};

/// The last column of a matrix, and what it holds when there is no perspective.
const AFFINE: [(usize, Id); 4] = [(3, Id::ZERO), (7, Id::ZERO), (11, Id::ZERO), (15, Id::ONE)];

#[derive(Clone, Copy)]
enum Space {
    ToCamera(Mat4),
    FromCamera(Mat4),
    Object,
    Shader,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    ToCamera,
    FromCamera,
}

impl Lowering<'_> {
    pub(super) fn matrix_product(&mut self, left: &[Id], right: &[Id]) -> Ids {
        let pairs =
            |index: usize| (0..4).map(move |term| (left[index / 4 * 4 + term], right[term * 4 + index % 4]));
        (0..16).map(|index| self.graph.sum_of_products(pairs(index))).collect()
    }

    pub(super) fn inverse(&mut self, matrix: &[Id]) -> Ids {
        let inverse = self.graph.apply(Operation::Service(Service::Invert), matrix, 16);
        if AFFINE.iter().all(|&(index, value)| matrix[index] == value) { affine(inverse) } else { inverse }
    }

    /// The matrix from one named space to another.
    pub(super) fn between(&mut self, from: Id, to: Id) -> Ids {
        if from == to {
            return self.constant_matrix(Mat4::IDENTITY);
        }
        let (first, second) =
            (self.named_matrix(from, Way::ToCamera), self.named_matrix(to, Way::FromCamera));
        self.matrix_product(&first, &second)
    }

    fn constant_matrix(&mut self, matrix: Mat4) -> Ids {
        // Adding zero turns -0, which no simplification knows, into 0.
        matrix.to_cols_array().into_iter().map(|value| self.graph.constant(value + 0.0)).collect()
    }

    /// The matrix between a named space and camera space. An unknown name is reported, and stands
    /// for camera space.
    fn named_matrix(&mut self, name: Id, way: Way) -> Ids {
        let (frame, defined) = (&self.linker.frame, self.linker.spaces());
        let named = defined.iter().chain(&*self.recipe.look.spaces);
        let mut spaces: BTreeMap<_, _> =
            named.map(|(name, matrix)| (&**name, Space::ToCamera(*matrix))).collect();
        spaces.extend(["", "current", "camera"].map(|name| (name, Space::ToCamera(Mat4::IDENTITY))));
        spaces.extend([
            ("world", Space::ToCamera(frame.world_to_camera)),
            ("screen", Space::FromCamera(frame.camera_to_screen)),
            ("NDC", Space::FromCamera(frame.camera_to_ndc)),
            ("raster", Space::FromCamera(frame.camera_to_raster)),
            ("object", Space::Object),
            ("shader", Space::Shader),
        ]);
        let spaces = self.matching(name, spaces);
        self.require_match(name, &spaces, "coordinate system");
        let mut result = self.constant_matrix(Mat4::IDENTITY);
        for (mask, space) in spaces {
            let mut matrix = match space {
                Space::ToCamera(matrix) | Space::FromCamera(matrix) => self.constant_matrix(matrix),
                Space::Object => affine(self.input(Input::ObjectToCamera, 16)),
                Space::Shader => self.shader_to_camera(),
            };
            if matches!(space, Space::FromCamera(_)) != (way == Way::FromCamera) {
                matrix = self.inverse(&matrix);
            }
            result = self.graph.each(Lane::Select, &[&[mask], &matrix, &result]);
        }
        result
    }

    pub(super) fn shader_to_camera(&mut self) -> Ids {
        affine(self.instance_numbers(0..16))
    }
}

fn affine(mut matrix: Ids) -> Ids {
    AFFINE.into_iter().for_each(|(index, value)| matrix[index] = value);
    matrix
}
