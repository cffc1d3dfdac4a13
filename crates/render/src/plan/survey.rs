//! Reads a scene without its geometry, and notes each step and the names that it uses.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use tomales_diagnostics::{Diagnostic, Log, lock};
use tomales_film::Driver;
use tomales_formats::SceneReader;
use tomales_image::{MapRequest, file_name};
use tomales_scene::ri::{Flow, Origin, Reader, Request, RequestKind, Sink, Source};
use tomales_scene::{Context, Hider, Scene, Target};

use super::order::{Found, order};
use super::{Address, Picture, Step};
use crate::job::{Job, hider_for};
use crate::{Cancel, Input, Observer, Renderer};

impl Renderer {
    /// The steps of a scene, in its order. Nothing is written, and no program is run.
    pub fn plan(&self, scene: &Path) -> Result<Vec<Step>, Diagnostic> {
        let (input, outline) = (Input::File(scene.into()), Outline::default());
        let job = Job::new(self, Some(scene), Box::new(&() as &dyn Observer), &Cancel::default());
        let mut survey = Survey {
            job,
            outline: outline.clone(),
            found: Vec::new(),
            ordinals: HashMap::new(),
            writers: HashMap::new(),
            fault: None,
        };
        let source = input.open()?;
        self.pool.install(|| {
            // The tasks will tell of the scene's faults, which may differ once its programs run.
            let mut context = Context::new(self.overrides(Some(scene)), outline, Log::default(), &mut survey);
            context.read(source);
            context.finish();
        });
        survey.fault.map_or_else(|| order(survey.found), Err)
    }
}

/// A reader that leaves out shapes and programs, and keeps the strings of all requests.
#[derive(Clone, Default)]
pub struct Outline(Arc<Mutex<Names>>);

#[derive(Default)]
struct Names {
    frame: Option<i32>,
    is_in_world: bool,
    /// Without their folders: those from outside all blocks, and those of the open frame or world.
    lasting: HashSet<String>,
    current: HashSet<String>,
}

impl Outline {
    fn names(&self) -> MutexGuard<'_, Names> {
        lock(&self.0)
    }
}

impl Reader for Outline {
    fn read(&self, source: Source<'_>, sink: &mut dyn Sink, log: &Log) -> Flow {
        SceneReader.read(source, &mut Sieve { outline: self, sink }, log)
    }
}

struct Sieve<'a> {
    outline: &'a Outline,
    sink: &'a mut dyn Sink,
}

impl Sink for Sieve<'_> {
    fn request(&mut self, request: Request, origin: &dyn Origin) -> Flow {
        use RequestKind::*;
        let (kind, mut names) = (request.kind(), self.outline.names());
        match request {
            Request::FrameBegin { number } => names.frame = Some(number.unwrap_or(0)),
            Request::WorldBegin => names.is_in_world = true,
            _ => {}
        }
        let is_left_out = kind.makes_shape() || matches!(kind, Blobby | Procedural | Procedural2 | System);
        let (kept, told) = if is_left_out { (None, request) } else { (Some(request.clone()), request) };
        if kind != Display && !kind.name().starts_with("Make") {
            let mut values = Vec::new();
            told.into_values(&mut values);
            let is_inside = names.frame.is_some() || names.is_in_world;
            let set = if is_inside { &mut names.current } else { &mut names.lasting };
            set.extend(values.iter().flat_map(|value| value.texts()).map(|text| file_name(text).to_owned()));
        }
        drop(names);
        let flow = kept.map_or(Flow::Continue(()), |request| self.sink.request(request, origin));
        let names = &mut *self.outline.names();
        if matches!(kind, FrameEnd | WorldEnd) {
            (names.frame, names.is_in_world) = (names.frame.filter(|_| kind == WorldEnd), false);
            if names.frame.is_none() {
                names.current.clear();
            }
        }
        flow
    }

    fn damaged(&mut self) -> Flow {
        self.sink.damaged()
    }
}

struct Survey<'a> {
    job: Job<'a>,
    outline: Outline,
    found: Vec<Found>,
    /// How many steps each frame has had.
    ordinals: HashMap<Option<i32>, usize>,
    /// By file name, the latest step that the scene has write each path, and whether the user's options alter that.
    writers: HashMap<String, HashMap<PathBuf, (usize, bool)>>,
    fault: Option<Diagnostic>,
}

impl Survey<'_> {
    /// The steps that write files of these names, which are products from now on.
    fn named<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> BTreeSet<usize> {
        let mut named = BTreeSet::new();
        for name in names {
            for (file, &(step, is_altered)) in self.writers.get(name).into_iter().flatten() {
                // A bare word, such as the name of a shader or an object, is no sign of a picture.
                if self.found[step].is_product || name.contains('.') {
                    self.found[step].is_product = true;
                    named.insert(step);
                    self.fault = self.fault.take().or(is_altered.then(|| crate::passes::altered(file)));
                }
            }
        }
        named
    }

    fn add(&mut self, frame: Option<i32>, mut found: Found, promised: Vec<(PathBuf, bool)>) {
        let earlier = |frame| self.ordinals.get(&frame).copied().unwrap_or(0);
        found.step.address = Address { frame, ordinal: earlier(None) + frame.map_or(0, |_| earlier(frame)) };
        *self.ordinals.entry(frame).or_default() += 1;
        for (file, is_altered) in promised {
            let name = file_name(&file.to_string_lossy()).to_owned();
            self.writers.entry(name).or_default().insert(file, (self.found.len(), is_altered));
        }
        let refusal = found.step.outputs.iter().find_map(|file| self.job.policy.check(file).err());
        self.fault = self.fault.take().or(refusal.map(|error| Diagnostic::error(error.to_string())));
        self.found.push(found);
    }
}

fn step(outputs: Vec<PathBuf>, picture: Option<Picture>) -> Step {
    let address = Address { frame: None, ordinal: 0 };
    Step { address, outputs, picture, stage: 0, fleeting_inputs: Vec::new() }
}

impl Target for Survey<'_> {
    fn render(&mut self, mut scene: Scene) -> Flow {
        let promised = self.job.pictures(&scene);
        self.job.name_displays(&mut scene);
        self.job.frames_made += 1;
        let outline = self.outline.clone();
        let names = outline.names();
        let named = self.named(names.lasting.iter().chain(&names.current).map(String::as_str));

        let displays = || scene.film.displays.iter().filter(|display| display.driver != Driver::Null);
        let is_product = scene.is_pass || displays().any(|display| display.driver.makes_shadows());
        let crop = scene.film.crop;
        let picture = Picture {
            window: [crop.left, crop.top, crop.right, crop.bottom],
            formats: displays().map(|display| display.format()).collect(),
            path_samples: (hider_for(&scene) == Hider::Path).then_some(scene.integrator.samples),
        };
        let step = step(displays().map(|display| display.name.clone()).collect(), Some(picture));
        self.add(scene.frame, Found { step, is_map: false, is_product, named }, promised);
        Flow::Continue(())
    }

    fn make_map(&mut self, request: &MapRequest, _: &[PathBuf]) -> Result<(), Diagnostic> {
        let sources = || request.pictures.iter().map(|picture| file_name(picture));
        for &(step, _) in sources().filter_map(|name| self.writers.get(name)).flat_map(HashMap::values) {
            self.found[step].is_product = true;
        }
        let (named, frame) = (self.named(sources()), self.outline.names().frame);
        let found =
            Found { step: step(vec![request.output.clone()], None), is_map: true, is_product: true, named };
        self.add(frame, found, vec![(request.output.clone(), false)]);
        Ok(())
    }
}
