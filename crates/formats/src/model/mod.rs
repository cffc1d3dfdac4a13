//! Model files. Each reader makes a [`Model`], which becomes an archive's requests or a whole scene's.

mod gltf;
mod las;
mod material;
mod mesh;
mod mtl;
mod obj;
mod ply;
mod stage;

use std::rc::Rc;

use glam::{DMat4, DVec3};
use tomales_diagnostics::Log;
use tomales_scene::ri::{Handle, Request, Source};

use self::material::Material;
pub use self::material::full_name;
pub use self::mesh::{Class, Mesh, Values};
use crate::script::Script;
use crate::stream::{Fallible, Stream, unreadable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Obj,
    Ply,
    Gltf,
    Las,
}

#[derive(Default)]
pub struct Model {
    parts: Vec<Part>,
    /// What the model's coordinates are measured from.
    origin: DVec3,
    /// `None` if the format does not say.
    up: Option<DVec3>,
}

struct Part {
    mesh: Mesh,
    material: Option<Rc<Material>>,
    /// Everywhere that it stands.
    placements: Rc<[DMat4]>,
}

impl Part {
    fn new(mesh: Mesh, material: Option<Rc<Material>>) -> Self {
        Self { mesh, material, placements: [DMat4::IDENTITY].into() }
    }
}

impl Format {
    pub fn with_extension(extension: &str) -> Option<Self> {
        match extension {
            "obj" => Some(Self::Obj),
            "ply" => Some(Self::Ply),
            "gltf" | "glb" => Some(Self::Gltf),
            "las" | "laz" => Some(Self::Las),
            _ => None,
        }
    }

    pub fn read(self, source: Source<'_>, log: &Log) -> Fallible<Script> {
        let (name, is_archive) = (source.name.clone(), source.is_archive);
        let stream = Stream::new(source)?;
        let model = match self {
            Self::Obj => obj::read(stream, log)?,
            Self::Ply => ply::read(stream, log)?,
            Self::Gltf => gltf::read(stream, log)?,
            Self::Las => las::read(stream)?,
        };
        if model.parts.is_empty() {
            return Err(unreadable(&name, "it holds no faces and no points"));
        }
        if !is_archive {
            return stage::around(model).ok_or_else(|| unreadable(&name, "its coordinates are too large"));
        }
        let mut script = Script::default();
        script.block(|script| {
            script.transform(DMat4::from_translation(model.origin));
            model.write(&name, script);
        });
        Ok(script)
    }

    /// All the faces of a file as one mesh, and what its coordinates are measured from.
    pub fn read_mesh(self, source: Source<'_>, log: &Log) -> Fallible<(Mesh, DVec3)> {
        let (name, stream) = (source.name.clone(), Stream::new(source)?);
        let mut model =
            if self == Self::Obj { obj::read_plain(stream, log)? } else { ply::read(stream, log)? };
        let mesh = model.parts.pop().map(|part| part.mesh).filter(|mesh| !mesh.is_cloud());
        Ok((mesh.ok_or_else(|| unreadable(&name, "it holds no faces"))?, model.origin))
    }
}

impl Model {
    fn of_mesh(mesh: Mesh, material: Option<Material>) -> Self {
        let mut model = Self::default();
        model.add(Part::new(mesh, material.map(Rc::new)));
        model
    }

    fn add(&mut self, part: Part) {
        if !part.mesh.positions.is_empty() {
            self.parts.push(part);
        }
    }

    /// Adds the requests for the model, as measured from its origin.
    fn write(self, name: &str, script: &mut Script) {
        for Part { mut mesh, material, placements } in self.parts {
            script.block(|script| {
                if let Some(material) = material {
                    material.apply(&mut mesh, script);
                }
                if let [only] = placements[..] {
                    script.transform(only);
                    return script.push(mesh.into_request());
                }
                let handle = Handle::Name(format!("part of {name}"));
                script.push(Request::ObjectBegin { handle: handle.clone() });
                script.0.extend([mesh.into_request(), Request::ObjectEnd]);
                for &placement in placements.iter() {
                    script.block(|script| {
                        script.transform(placement);
                        script.push(Request::ObjectInstance { handle: handle.clone() });
                    });
                }
            });
        }
    }
}
