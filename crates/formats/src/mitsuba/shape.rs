//! Shapes, with the texture coordinates that Mitsuba gives them, and their groups and instances.

use std::rc::Rc;

use glam::{DMat4, DQuat, DVec3, Vec3};
use tomales_scene::ri::{Handle, Parameters, Request};

use super::meshes::Recipe;
use super::plugin::Plugin;
use super::{Passage, Translator};
use crate::model::{Format, Mesh, Values};
use crate::script::{List, Script};
use crate::stream::Fallible;

const SQUARE: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
/// The directions of `v` and `u` on each side of a cube. The side faces along their cross product.
const CUBE: [[Vec3; 2]; 6] = [
    [Vec3::X, Vec3::Z],
    [Vec3::NEG_Z, Vec3::NEG_X],
    [Vec3::NEG_Z, Vec3::Y],
    [Vec3::X, Vec3::NEG_Y],
    [Vec3::Z, Vec3::Y],
    [Vec3::X, Vec3::Y],
];

impl Translator<'_> {
    pub(super) fn shape(&mut self, shape: &Plugin) -> Fallible<[Passage; 2]> {
        self.within(shape, |this| {
            let mut passage = Passage::of(Request::AttributeBegin, shape);
            let (script, to_world) = (&mut passage.script, shape.to_world()?);
            script.transform(to_world);
            if shape.kind == "instance" {
                let group = this.first_nested(shape, "shape")?.filter(|group| group.kind == "shapegroup");
                let group = group.ok_or_else(|| shape.place.error("an `instance` needs a `shapegroup`"))?;
                script.push(Request::ObjectInstance { handle: Handle::Name(this.group(&group)?) });
                return Ok([passage, Passage::of(Request::AttributeEnd, shape)]);
            }
            let (emitter, bsdf) = (this.first_nested(shape, "emitter")?, this.first_nested(shape, "bsdf")?);
            script.push(this.material(bsdf, emitter.is_some()));
            if let Some(emitter) = emitter {
                script.push(this.area_light(&emitter)?);
            }
            let flips_normals = shape.flag("flip_normals")? == Some(true);
            if let Some(format) = Format::with_extension(&shape.kind)
                .filter(|format| matches!(format, Format::Obj | Format::Ply))
            {
                let name =
                    shape.text("filename")?.ok_or_else(|| shape.place.error("a mesh needs a `filename`"))?;
                let recipe = Recipe {
                    path: this.document.find("mesh", &name, &shape.place)?,
                    format,
                    is_faceted: shape.flag("face_normals")? == Some(true),
                    flips_coordinates: shape.flag("flip_tex_coords")?.unwrap_or(format == Format::Obj),
                    flips_normals,
                    is_mirrored: to_world.determinant() < 0.0,
                };
                passage.mesh = Some(this.meshes.add(recipe, &shape.place));
            } else {
                script.0.extend(flips_normals.then_some(Request::ReverseOrientation));
                analytic(shape, script)?;
            }
            Ok([passage, Passage::of(Request::AttributeEnd, shape)])
        })
    }

    /// The name of the object that a shape group is.
    fn group(&mut self, group: &Rc<Plugin>) -> Fallible<String> {
        if let Some(name) = self.names.get(&Rc::as_ptr(group)) {
            return Ok(name.clone());
        }
        let name = format!("group {}", self.names.len());
        self.names.insert(Rc::as_ptr(group), name.clone());
        let mut passages =
            vec![Passage::of(Request::ObjectBegin { handle: Handle::Name(name.clone()) }, group)];
        self.within(group, |this| {
            for shape in this.document.nested(group, "shape")? {
                this.shape(&shape)
                    .map_or_else(|error| this.log.report(error), |shape| passages.extend(shape));
            }
            Ok(())
        })?;
        passages.push(Passage::of(Request::ObjectEnd, group));
        self.groups.extend(passages);
        Ok(name)
    }
}

fn analytic(shape: &Plugin, script: &mut Script) -> Fallible<()> {
    let (sweep, corners) = (360.0, |st: [f32; 8]| List::default().floats("st", st).done());
    let request = match shape.kind.as_str() {
        "rectangle" => squares(&[[Vec3::X, Vec3::Y]], 0.0, SQUARE),
        "cube" => squares(&CUBE, 1.0, SQUARE.map(|[v, u]| [u, v])),
        "disk" => {
            let parameters = corners([1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
            Request::Disk { height: 0.0, radius: 1.0, sweep, parameters }
        }
        "sphere" => {
            script.transform(DMat4::from_translation(shape.triple("center")?.unwrap_or_default()));
            let (radius, parameters) =
                (shape.float("radius", 1.0)?, corners([0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0]));
            Request::Sphere { radius, z_min: -radius, z_max: radius, sweep, parameters }
        }
        "cylinder" => {
            let start = shape.triple("p0")?.unwrap_or_default();
            let axis = shape.triple("p1")?.unwrap_or(DVec3::Z) - start;
            let turn = DQuat::from_rotation_arc(DVec3::Z, axis.normalize_or(DVec3::Z));
            script.transform(DMat4::from_rotation_translation(turn, start));
            let (radius, z_max) = (shape.float("radius", 1.0)?, axis.length() as f32);
            Request::Cylinder { radius, z_min: 0.0, z_max, sweep, parameters: Parameters::default() }
        }
        _ => return Err(shape.unsupported()),
    };
    script.push(request);
    Ok(())
}

/// Squares of side 2 with these two directions, at `distance` from the origin.
fn squares(sides: &[[Vec3; 2]], distance: f32, coordinates: [[f32; 2]; 4]) -> Request {
    let side = |&[across, up]: &[Vec3; 2]| {
        SQUARE.map(|[u, v]| across * (2.0 * u - 1.0) + up * (2.0 * v - 1.0) + across.cross(up) * distance)
    };
    let mesh = Mesh {
        positions: sides.iter().flat_map(side).flat_map(<[f32; 3]>::from).collect(),
        counts: vec![4; sides.len()],
        indices: (0..4 * sides.len() as u32).collect(),
        coordinates: Some(Values::of_vertices(coordinates.as_flattened().repeat(sides.len()))),
        ..Mesh::default()
    };
    mesh.into_request()
}
