//! Procedural primitives: archives, programs and blobbies, whose contents are made only if their bound is seen.

use std::sync::{Arc, OnceLock};

use tomales_diagnostics::Diagnostic;
use tomales_geometry::Blobby;
use tomales_math::Bounds;

use super::brood::{Brood, area};
use super::objects::Lineage;
use super::recording::Place;
use super::{Context, Outcome, Snapshot, unknown};
use crate::ri::{Origin, Parameters, Source};
use crate::{Content, Object, Procedural, search};

/// A bound that reaches the eye has endless detail, but a blobby's is at most that of this many frames.
const MOST_FRAMES_OF_DETAIL: f32 = 32.0;

pub enum Recipe {
    Blobby {
        times: Vec<f32>,
        keys: Vec<Blobby>,
    },
    Archive(String),
    Generator(Arc<dyn super::Generator>),
    /// The first reply is kept, so that every expansion is the same.
    Program {
        command: Vec<String>,
        data: String,
        reply: OnceLock<Result<Vec<u8>, String>>,
    },
}

struct Delayed {
    bound: Bounds,
    /// Of the bound, in camera space.
    area: f32,
    recipe: Recipe,
    snapshot: Snapshot,
    place: Place,
    /// Known once the object that holds this has been made.
    inherited: OnceLock<Lineage>,
}

impl Procedural for Delayed {
    fn bound(&self) -> Bounds {
        self.bound
    }

    fn expand(&self, detail: f32) -> Vec<Object> {
        let mut context = Context::from_snapshot(self.snapshot.clone());
        context.lineage = self.inherited.get().cloned().unwrap_or_default();
        let brood = Brood::below(context.lineage.brood.take());
        if !brood.has_run_away() {
            context.lineage.brood = Some(brood.clone());
            let outcome =
                context.admit_brood(&brood).and_then(|()| context.follow(&self.recipe, detail, &self.place));
            context.settle(outcome, &self.place);
            context.close_all();
            brood.measure(self.area, &context.objects);
        }
        context.objects
    }
}

impl Context<'_> {
    pub(super) fn procedural(
        &mut self,
        name: &str,
        arguments: Vec<String>,
        bound: [f32; 6],
        origin: &dyn Origin,
    ) -> Outcome {
        let mut arguments = arguments.into_iter();
        let file = arguments
            .next()
            .ok_or_else(|| Diagnostic::error(format!("`{name}` needs the name of a file")))?;
        let recipe = match name {
            "DelayedReadArchive" | "DelayedReadArchive2" => Recipe::Archive(file),
            "RunProgram" => {
                self.check_exec("`RunProgram`", &file)?;
                let command = self.command(&file, origin);
                Recipe::Program {
                    command,
                    data: arguments.next().unwrap_or_default(),
                    reply: OnceLock::new(),
                }
            }
            "DynamicLoad" => self.load(&file, &arguments.next().unwrap_or_default(), origin)?,
            _ => {
                return Err(unknown("procedural", name, ["DelayedReadArchive", "RunProgram", "DynamicLoad"]));
            }
        };
        self.delay(recipe, Bounds::of_ranges(bound), origin)
    }

    pub(super) fn procedural2(
        &mut self,
        name: &str,
        parameters: &Parameters,
        origin: &dyn Origin,
    ) -> Outcome {
        let file = ["filename", "__dsoname", "dsoname"].into_iter().find_map(|name| parameters.text(name));
        let bound = parameters.get("bound").or(parameters.get("__bound"));
        match (bound.and_then(|bound| bound.floats().first_chunk().copied()), file) {
            (None, Some(file)) if name.starts_with("DelayedReadArchive") => self.read_archive(file, origin),
            (bound, _) => self.procedural(
                name,
                file.map(String::from).into_iter().collect(),
                bound.unwrap_or_default(),
                origin,
            ),
        }
    }

    /// The words of a command line. A program that no search path holds is left to the system's `PATH`.
    fn command(&self, line: &str, origin: &dyn Origin) -> Vec<String> {
        let folders = self.folders(&[], &self.options.paths.procedural, origin);
        let in_full = |word: &str| {
            let path =
                search::find("program", word, &folders).ok().and_then(|path| std::path::absolute(path).ok());
            path.map_or_else(|| word.into(), |path| path.to_string_lossy().into_owned())
        };
        let mut words = line.split_whitespace();
        words.next().map(in_full).into_iter().chain(words.map(String::from)).collect()
    }

    pub(super) fn delay(&mut self, recipe: Recipe, bound: Bounds, origin: &dyn Origin) -> Outcome {
        let stage = self.stage()?.clone();
        let in_camera_space = bound.corners_under(&self.to_camera());
        // The operands of a solid must be known at its end, and a bound without an end hides nothing.
        if self.solids.expects_operands() || bound.magnitudes().max_element() >= 1e30 {
            return self.enclosed(|context| {
                context.follow(&recipe, stage.view.camera.detail(&in_camera_space), origin)
            });
        }
        let mut snapshot = self.snapshot();
        // This object has passed the detail range. Its contents may have ranges of their own.
        snapshot.state.detail_range = None;
        snapshot.state.detail.get_or_insert_with(|| Arc::new(in_camera_space));
        let (place, area) = (Place::of(origin), area(bound, &self.to_camera()));
        let delayed = Arc::new(Delayed { bound, area, recipe, snapshot, place, inherited: OnceLock::new() });
        if let Some(object) = self.object(Content::Procedural(delayed.clone()))? {
            delayed.inherited.get_or_init(|| self.lineage.below(&object));
            self.objects.push(object);
        }
        Ok(())
    }

    fn follow(&mut self, recipe: &Recipe, detail: f32, origin: &dyn Origin) -> Outcome {
        match recipe {
            Recipe::Blobby { times, keys } => {
                let [width, height] = self.stage()?.view.resolution.map(|side| side as f32);
                let detail = detail.min(MOST_FRAMES_OF_DETAIL * width * height);
                let shapes = Blobby::polygonise(keys, detail).into_iter().map(Arc::new).collect();
                self.add_object(Content::of_keys(times.clone(), shapes))
            }
            Recipe::Generator(generator) => self.generate(&**generator, detail, origin),
            Recipe::Archive(name) => self.read_archive(name, origin),
            Recipe::Program { command, data, reply } => {
                let name = command.join(" ");
                let ask =
                    || self.session.programs.ask(command, detail, data).map_err(|error| error.to_string());
                let reply = reply.get_or_init(ask).as_ref();
                let reply =
                    reply.map_err(|error| Diagnostic::error(format!("cannot run `{name}`: {error}")))?;
                let source = Source::new(&format!("<output of {name}>"), reply.as_slice());
                self.read_nested(1, Source { folder: origin.folder(), ..source })
            }
        }
    }
}
