//! Martin Newell's teapot, upright along z with its spout towards +x, and closed by a flat base.
//!
//! The body, the lid, the base and each half of the spout and of the handle is a Bézier patch mesh
//! with its own unit square of u and v.

use crate::{Class, Corners, CubicBasis, Face, Form, PatchAxis, Shape, Spline, Surface, Type, Variable};

/// Radii and heights, from the foot to the inside of the rim.
#[rustfmt::skip]
const BODY: [[f32; 2]; 10] = [
    [1.5, 0.0], [1.5, 0.075], [2.0, 0.3], [2.0, 0.75], [2.0, 1.2], [1.75, 1.725], [1.5, 2.25],
    [1.4375, 2.38125], [1.3375, 2.38125], [1.4, 2.25],
];

/// From the edge to the top of the knob.
const LID: [[f32; 2]; 7] =
    [[1.3, 2.25], [1.3, 2.4], [0.4, 2.4], [0.2, 2.55], [0.0, 2.7], [0.8, 3.0], [0.0, 3.0]];

/// From the middle to the foot.
const BASE: [[f32; 2]; 4] = [[0.0, 0.0], [0.5, 0.0], [1.0, 0.0], [1.5, 0.0]];

/// Cross-sections: the x and z of one side, the x and z of the other, and how far they bulge in y.
#[rustfmt::skip]
const SPOUT: [[f32; 5]; 7] = [
    [2.8, 2.25, 3.2, 2.25, 0.15], [2.9, 2.325, 3.45, 2.3625, 0.15], [2.8, 2.325, 3.525, 2.34375, 0.25],
    [2.7, 2.25, 3.3, 2.25, 0.25], [2.3, 1.95, 2.4, 1.875, 0.25], [2.6, 1.275, 3.1, 0.675, 0.66],
    [1.7, 1.275, 1.7, 0.45, 0.66],
];

#[rustfmt::skip]
const HANDLE: [[f32; 5]; 7] = [
    [-2.0, 0.75, -1.9, 0.45, 0.3], [-2.5, 0.975, -2.65, 0.7875, 0.3], [-2.7, 1.425, -3.0, 1.2, 0.3],
    [-2.7, 1.65, -3.0, 1.65, 0.3], [-2.7, 1.875, -3.0, 2.1, 0.3], [-2.3, 1.875, -2.5, 2.1, 0.3],
    [-1.6, 1.875, -1.5, 2.1, 0.3],
];

impl Shape {
    pub fn teapot() -> Self {
        let mut parts = vec![part(&BODY.map(circle)), part(&LID.map(circle)), part(&BASE.map(circle))];
        for tube in [SPOUT, HANDLE] {
            parts.push(part(&tube.map(arch)));
            parts.push(part(&tube.map(|[x0, z0, x1, z1, y]| arch([x1, z1, x0, z0, -y]))));
        }
        Self::new(Form::Surface(Box::new(Teapot(parts))), Vec::new())
    }
}

fn circle([radius, z]: [f32; 2]) -> [[f32; 3]; 13] {
    let quarter = [[radius, 0.0], [radius, 0.56 * radius], [0.56 * radius, radius]];
    std::array::from_fn(|index| {
        let [x, y] = (0..index / 3).fold(quarter[index % 3], |[x, y], _| [-y, x]);
        [x, y, z]
    })
}

fn arch([x0, z0, x1, z1, y]: [f32; 5]) -> [[f32; 3]; 4] {
    [[x0, 0.0, z0], [x0, y, z0], [x1, y, z1], [x1, 0.0, z1]]
}

fn part<const COLUMNS: usize>(rows: &[[[f32; 3]; COLUMNS]]) -> Box<dyn Surface> {
    let axis = |count| PatchAxis { spline: Spline::Cubic(CubicBasis::BEZIER), count, periodic: false };
    let points = Variable::new("P", Class::Vertex, Type::Point, rows.as_flattened().as_flattened().to_vec());
    match Shape::patch_mesh(axis(COLUMNS), axis(rows.len()), vec![points]).map(|shape| shape.form) {
        Ok(Form::Surface(surface)) => surface,
        _ => unreachable!("the teapot's tables are whole patch meshes"),
    }
}

#[derive(Debug)]
struct Teapot(Vec<Box<dyn Surface>>);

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
