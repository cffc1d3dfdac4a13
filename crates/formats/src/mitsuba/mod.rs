//! Scenes in the XML of Mitsuba 3, as requests for the path hider.
//!
//! The `document` becomes a tree of plug-ins. Those become requests in three lists, so that patterns
//! and shared meshes come before their uses, and lights before the shapes. Meshes load last, in parallel.

mod bsdf;
mod document;
mod emitter;
mod indices;
mod meshes;
mod plugin;
mod sensor;
mod shape;
mod spectrum;
mod texture;

use std::collections::HashMap;
use std::rc::Rc;

use tomales_diagnostics::Log;
use tomales_scene::ri::{Flow, Request, Sink, Source};

use self::document::{DEEPEST, Document, Place};
use self::meshes::Meshes;
use self::plugin::{Plugin, Property};
use crate::script::Script;
use crate::stream::Fallible;

pub fn read(source: Source<'_>, sink: &mut dyn Sink, log: &Log) -> Flow {
    let parallel = source.parallel;
    match Document::read(source, log).and_then(|(document, scene)| Translator::run(document, &scene, log)) {
        Ok(translator) => translator.deliver(parallel, sink),
        Err(error) => {
            log.report(error);
            sink.damaged()
        }
    }
}

/// Requests, and the element that they stand for. A mesh may follow them.
struct Passage {
    script: Script,
    mesh: Option<usize>,
    place: Place,
}

impl Passage {
    fn new(script: Script, plugin: &Plugin) -> Self {
        Self { script, mesh: None, place: plugin.place.clone() }
    }

    fn of(request: Request, plugin: &Plugin) -> Self {
        Self::new(Script(vec![request]), plugin)
    }
}

struct Translator<'a> {
    document: Document<'a>,
    log: &'a Log,
    /// The options, up to `WorldBegin`, and then patterns and lights.
    opening: Vec<Passage>,
    groups: Vec<Passage>,
    shapes: Vec<Passage>,
    meshes: Meshes,
    /// The names of the patterns and objects that textures and shape groups have become.
    names: HashMap<*const Plugin, String>,
    /// How many plug-ins are being translated inside one another.
    depth: usize,
}

impl<'a> Translator<'a> {
    fn run(document: Document<'a>, scene: &Plugin, log: &'a Log) -> Fallible<Self> {
        let (opening, groups, shapes) = Default::default();
        let mut this = Self {
            document,
            log,
            opening,
            groups,
            shapes,
            meshes: Meshes::default(),
            names: HashMap::new(),
            depth: 0,
        };
        let plugins = scene.entries.iter().filter_map(|entry| match &entry.property {
            Property::Plugin(plugin) => Some(plugin),
            _ => None,
        });
        let first = |tag: &str| plugins.clone().find(|plugin| plugin.tag == tag);
        let sensor = first("sensor").ok_or_else(|| scene.place.error("the scene has no sensor"))?;
        let mut options = this.within(sensor, |this| this.sensor(sensor))?;
        options.push(this.integrator(first("integrator").cloned())?);
        options.push(Request::WorldBegin);
        this.opening.push(Passage::new(options, sensor));
        for plugin in plugins {
            let outcome = match plugin.tag.as_str() {
                "emitter" => this.within(plugin, |this| this.emitter(plugin)),
                "shape" if plugin.kind != "shapegroup" => {
                    this.shape(plugin).map(|shape| this.shapes.extend(shape))
                }
                _ => Ok(()),
            };
            outcome.unwrap_or_else(|error| log.report(error));
        }
        this.shapes.push(Passage::of(Request::WorldEnd, scene));
        Ok(this)
    }

    /// Translates one plug-in, and names those of its properties that `translate` did not ask for.
    fn within<T>(
        &mut self,
        plugin: &Plugin,
        translate: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        if self.depth == DEEPEST {
            return Err(plugin.place.error(format!("references nest deeper than the limit of {DEEPEST}")));
        }
        self.depth += 1;
        let outcome = translate(self);
        self.depth -= 1;
        outcome.inspect(|_| plugin.report_unused(self.log))
    }

    fn first_nested(&self, parent: &Plugin, tag: &str) -> Fallible<Option<Rc<Plugin>>> {
        Ok(self.document.nested(parent, tag)?.into_iter().next())
    }

    fn deliver(self, parallel: bool, sink: &mut dyn Sink) -> Flow {
        let mut meshes = self.meshes.load(parallel, self.log);
        let mut play = |passages: Vec<Passage>, meshes: &mut meshes::Loaded| {
            for Passage { script, mesh, place } in passages {
                let mesh = mesh.map(|mesh| meshes.place(mesh)).unwrap_or_default();
                script.0.into_iter().chain(mesh.0).try_for_each(|request| sink.request(request, &place))?;
            }
            Flow::Continue(())
        };
        let shared = meshes.define_shared();
        [self.opening, shared, self.groups, self.shapes]
            .into_iter()
            .try_for_each(|list| play(list, &mut meshes))
    }
}
