//! Fuzz targets. Each takes any bytes, and passes if it returns: bad input must end in a message.
//!
//! The same targets, seeds and mutations serve libFuzzer (`src/bin/guided.rs`) and the seeded tests.

mod checkpoint;
mod mutate;
mod rib;
pub mod scene;
mod scene_files;
mod seeds;
mod shader;
mod workshop;

use tomales_math::hash::Stream;
use tomales_render::Log;

pub use workshop::Workshop;

pub struct Target {
    /// Returns the messages that the input led to.
    pub run: fn(&Workshop, &[u8]) -> Log,
    /// Sound inputs to start from.
    pub seeds: Vec<Vec<u8>>,
    /// Whether to breed only from inputs that give no error.
    pub wants_sound: bool,
    mutate: fn(&mut Vec<u8>, &[u8], &mut Stream),
}

impl Target {
    pub fn named(name: &str) -> Option<Self> {
        let of_text = |run, seeds| Self { run, seeds, wants_sound: false, mutate: mutate::text };
        Some(match name {
            "rib" => of_text(rib::run, rib::text_seeds()),
            "binary-rib" => of_text(rib::run, rib::binary_seeds()),
            "preprocessor" => of_text(shader::compile, shader::preprocessor_seeds()),
            "shader" => Self { wants_sound: true, ..of_text(shader::compile_and_render, shader::seeds()) },
            "xml" => of_text(scene_files::xml, seeds::files("fuzz/seeds/xml", "xml")),
            "models" => of_text(scene_files::model, seeds::files("fuzz/seeds/models", "")),
            "checkpoint" => of_text(checkpoint::run, checkpoint::seeds()),
            "scene" => Self { mutate: scene::mutate, ..of_text(scene::run, scene::seeds()) },
            _ => return None,
        })
    }

    pub fn any_seed(&self, random: &mut Stream) -> &[u8] {
        &self.seeds[random.below(self.seeds.len())]
    }

    pub fn mutate(&self, bytes: &mut Vec<u8>, random: &mut Stream) {
        (self.mutate)(bytes, self.any_seed(random), random);
    }
}
