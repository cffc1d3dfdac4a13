//! Martin Newell's teapot, upright along z with its spout towards +x.
//!
//! The body, the lid, the spout and the handle are each a Bézier patch mesh with its own unit square of u and v.

use crate::{Class, Corners, CubicBasis, Face, Form, PatchAxis, Shape, Spline, Surface, Type, Variable};

/// Radii and heights, from the middle of the base to the inside of the rim.
#[rustfmt::skip]
const BODY: [[f32; 2]; 13] = [
    [0.0, 0.0], [1.425, 0.0], [1.5, 0.075], [1.5, 0.15], [1.5, 0.225], [2.0, 0.45], [2.0, 0.9],
    [2.0, 1.35], [1.75, 1.875], [1.5, 2.4], [1.4375, 2.53125], [1.3375, 2.53125], [1.4, 2.4],
];

/// Radii and heights, from the edge to the top of the knob.
const LID: [[f32; 2]; 7] =
    [[1.3, 2.4], [1.3, 2.55], [0.4, 2.55], [0.2, 2.7], [0.0, 2.85], [0.8, 3.15], [0.0, 3.15]];

/// Cross-sections: the x and z of one side, the x and z of the other, and how far they bulge in y.
#[rustfmt::skip]
const SPOUT: [[f32; 5]; 7] = [
    [2.8, 2.4, 3.2, 2.4, 0.15], [2.9, 2.475, 3.45, 2.5125, 0.15], [2.8, 2.475, 3.525, 2.49375, 0.25],
    [2.7, 2.4, 3.3, 2.4, 0.25], [2.3, 2.1, 2.4, 2.025, 0.25], [2.6, 1.425, 3.1, 0.825, 0.66],
    [1.7, 1.425, 1.7, 0.6, 0.66],
];

#[rustfmt::skip]
const HANDLE: [[f32; 5]; 7] = [
    [-2.0, 0.9, -1.9, 0.6, 0.3], [-2.5, 1.125, -2.65, 0.9375, 0.3], [-2.7, 1.575, -3.0, 1.35, 0.3],
    [-2.7, 1.8, -3.0, 1.8, 0.3], [-2.7, 2.025, -3.0, 2.25, 0.3], [-2.3, 2.025, -2.5, 2.25, 0.3],
    [-1.6, 2.025, -1.5, 2.25, 0.3],
];

impl Shape {
    pub fn teapot() -> Self {
        let parts = [
            part(&BODY.map(circle)),
            part(&LID.map(circle)),
            part(&SPOUT.map(oval)),
            part(&HANDLE.map(oval)),
        ];
        Self::new(Form::Surface(Box::new(Teapot(parts))), Vec::new())
    }
}

fn circle([radius, z]: [f32; 2]) -> [[f32; 3]; 12] {
    let quarter = [[radius, 0.0], [radius, 0.56 * radius], [0.56 * radius, radius]];
    std::array::from_fn(|index| {
        let [x, y] = (0..index / 3).fold(quarter[index % 3], |[x, y], _| [-y, x]);
        [x, y, z]
    })
}

fn oval([x0, z0, x1, z1, y]: [f32; 5]) -> [[f32; 3]; 6] {
    [[x0, 0.0, z0], [x0, y, z0], [x1, y, z1], [x1, 0.0, z1], [x1, -y, z1], [x0, -y, z0]]
}

fn part<const AROUND: usize>(rows: &[[[f32; 3]; AROUND]]) -> Box<dyn Surface> {
    let axis = |count, periodic| PatchAxis { spline: Spline::Cubic(CubicBasis::BEZIER), count, periodic };
    let points = Variable::new("P", Class::Vertex, Type::Point, rows.as_flattened().as_flattened().to_vec());
    match Shape::patch_mesh(axis(AROUND, true), axis(rows.len(), false), vec![points]).map(|shape| shape.form)
    {
        Ok(Form::Surface(surface)) => surface,
        _ => unreachable!("the teapot's tables are whole patch meshes"),
    }
}

#[derive(Debug)]
struct Teapot([Box<dyn Surface>; 4]);

impl Teapot {
    /// The part that holds a face, and the face's index there.
    fn locate(&self, mut index: usize) -> (&dyn Surface, usize) {
        let mut part = 0;
        while index >= self.0[part].face_count() {
            index -= self.0[part].face_count();
            part += 1;
        }
        (&*self.0[part], index)
    }
}

impl Surface for Teapot {
    fn face_count(&self) -> usize {
        self.0.iter().map(|part| part.face_count()).sum()
    }

    fn face(&self, index: usize) -> Face {
        let (part, index) = self.locate(index);
        part.face(index)
    }

    fn corners(&self, index: usize) -> Corners {
        let (part, index) = self.locate(index);
        part.corners(index)
    }
}
