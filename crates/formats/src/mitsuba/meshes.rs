//! The mesh files of a scene. Each is read once, and one that is placed again becomes an object.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::DMat4;
use rayon::prelude::*;
use tomales_diagnostics::Log;
use tomales_scene::ri::{Handle, Request};

use super::Passage;
use super::document::Place;
use crate::model::Format;
use crate::script::Script;
use crate::stream::{self, Fallible};

/// A file, and all that decides what is made of it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub path: PathBuf,
    pub format: Format,
    pub is_faceted: bool,
    pub flips_coordinates: bool,
    pub flips_normals: bool,
    pub is_mirrored: bool,
}

#[derive(Default)]
pub struct Meshes {
    numbers: HashMap<Recipe, usize>,
    recipes: Vec<Recipe>,
    /// How often each is placed, and where first.
    uses: Vec<(usize, Place)>,
}

pub struct Loaded {
    scripts: Vec<Script>,
    uses: Vec<(usize, Place)>,
}

impl Meshes {
    pub fn add(&mut self, recipe: Recipe, place: &Place) -> usize {
        let number = *self.numbers.entry(recipe).or_insert_with_key(|recipe| {
            self.recipes.push(recipe.clone());
            self.uses.push((0, place.clone()));
            self.recipes.len() - 1
        });
        self.uses[number].0 += 1;
        number
    }

    pub fn load(self, parallel: bool, log: &Log) -> Loaded {
        let load = |recipe: &Recipe| recipe.load(log);
        let outcomes: Vec<_> = if parallel {
            self.recipes.par_iter().map(load).collect()
        } else {
            self.recipes.iter().map(load).collect()
        };
        let scripts = outcomes
            .into_iter()
            .map(|outcome| outcome.map_err(|error| log.report(error)).unwrap_or_default());
        Loaded { scripts: scripts.collect(), uses: self.uses }
    }
}

impl Recipe {
    fn load(&self, log: &Log) -> Fallible<Script> {
        log.note_input(&self.path);
        let (mut mesh, origin) = self.format.read_mesh(stream::open(&self.path)?, log)?;
        if self.flips_coordinates {
            mesh.flip_coordinates();
        }
        mesh.normals.take_if(|_| self.is_faceted);
        // Mitsuba finds normals from the winding after it has placed the vertices.
        let is_reversed = self.flips_normals != (self.is_mirrored && mesh.normals.is_none());
        if mesh.normals.is_none() && !self.is_faceted {
            mesh.smooth();
        }
        let mut script = Script::default();
        if is_reversed {
            mesh.normals
                .iter_mut()
                .flat_map(|normals| &mut normals.floats)
                .for_each(|value| *value = -*value);
            script.push(Request::ReverseOrientation);
        }
        script.transform(DMat4::from_translation(origin));
        script.push(mesh.into_request());
        Ok(script)
    }
}

fn handle(number: usize) -> Handle {
    Handle::Name(format!("mesh {number}"))
}

impl Loaded {
    pub fn define_shared(&mut self) -> Vec<Passage> {
        let shared = self.uses.iter().enumerate().filter(|(_, (count, _))| *count > 1);
        let definition = |(number, (_, place)): (usize, &(usize, Place))| {
            let mut script = Script(vec![Request::ObjectBegin { handle: handle(number) }]);
            script.append(std::mem::take(&mut self.scripts[number]));
            script.push(Request::ObjectEnd);
            Passage { script, mesh: None, place: place.clone() }
        };
        shared.map(definition).collect()
    }

    pub fn place(&mut self, number: usize) -> Script {
        match self.uses[number].0 {
            1 => std::mem::take(&mut self.scripts[number]),
            _ => Script(vec![Request::ObjectInstance { handle: handle(number) }]),
        }
    }
}
