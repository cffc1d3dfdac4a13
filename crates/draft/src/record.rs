//! What a vertex must remember for the shaders of its material, in the space of its model.

use glam::{Affine3A, Mat3A, Vec3A};
use tomales_geometry::{Shape, Type};
use tomales_shading::{Input, Material};

/// The floats of a record. The shading normal always comes first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub fields: Vec<Field>,
    pub width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub input: Input,
    pub start: usize,
    pub width: usize,
    pub kind: Kind,
}

/// How a field changes from one space to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Plain,
    Point,
    Vector,
    Normal,
}

impl Layout {
    /// For a material, and any of the shapes that have it.
    pub fn new(material: &Material, shape: &Shape) -> Self {
        let mut layout = Self { fields: Vec::new(), width: 0 };
        layout.push(Input::N, 3, Kind::Normal);
        for &input in &material.needs().shading.inputs {
            match input {
                Input::U | Input::V | Input::S | Input::T => layout.push(input, 1, Kind::Plain),
                Input::DPdu | Input::DPdv => layout.push(input, 3, Kind::Vector),
                Input::Variable(index) => {
                    let variable = &shape.variables[index];
                    match variable.kind {
                        Type::String => {}
                        Type::Point | Type::HPoint => {
                            layout.push(input, 3 * variable.array_length, Kind::Point)
                        }
                        Type::Vector => layout.push(input, variable.width(), Kind::Vector),
                        Type::Normal => layout.push(input, variable.width(), Kind::Normal),
                        _ => layout.push(input, variable.width(), Kind::Plain),
                    }
                }
                _ => {}
            }
        }
        layout
    }

    fn push(&mut self, input: Input, width: usize, kind: Kind) {
        self.fields.push(Field { input, start: self.width, width, kind });
        self.width += width;
    }

    pub fn field(&self, input: Input) -> Option<&Field> {
        self.fields.iter().find(|field| field.input == input)
    }
}

impl Kind {
    /// What carries values of this kind, where `map` carries points. Normals change their length.
    #[inline]
    pub fn carrier(self, map: &Affine3A) -> Affine3A {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = map.matrix3;
        let matrix3 = match self {
            Self::Plain => return Affine3A::IDENTITY,
            Self::Point => return *map,
            Self::Vector => map.matrix3,
            Self::Normal => {
                let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
                cofactors * (x.dot(cofactors.x_axis).signum() / x.length_squared().max(y.length_squared()))
            }
        };
        Affine3A { matrix3, translation: Vec3A::ZERO }
    }
}
