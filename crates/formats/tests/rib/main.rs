//! RIB in, scenes and diagnostics out.

mod archives;
mod camera;
mod damage;
mod displays;
mod glb;
mod mitsuba;
mod models;
mod motion;
mod state;
mod syntax;

use std::path::{Path, PathBuf};

use glam::DVec3;
use tomales_diagnostics::{Diagnostic, Log};
use tomales_formats::SceneReader;
use tomales_image::MapRequest;
use tomales_scene::ri::{Flow, Source};
use tomales_scene::{Context, Object, Overrides, Scene, Target};

const BALL: &str = "Sphere 1 -1 1 360";

#[derive(Default)]
struct Loaded {
    scenes: Vec<Scene>,
    /// Each with the number of frames before it.
    maps: Vec<(usize, MapRequest)>,
    log: Log,
}

impl Target for Loaded {
    fn render(&mut self, scene: Scene) -> Flow {
        self.scenes.push(scene);
        Flow::Continue(())
    }

    fn make_map(&mut self, request: &MapRequest, _: &[PathBuf]) -> Result<(), Diagnostic> {
        self.maps.push((self.scenes.len(), request.clone()));
        Ok(())
    }
}

impl Loaded {
    fn from_source(source: Source<'_>, overrides: Overrides) -> Self {
        let mut loaded = Self::default();
        let mut context = Context::new(overrides, SceneReader, loaded.log.clone(), &mut loaded);
        context.read(source);
        context.finish();
        loaded
    }

    /// `BALL` in the text stands for a unit sphere.
    fn with(text: &str, overrides: Overrides) -> Self {
        Self::from_source(Source::new("test.rib", text.replace("BALL", BALL).as_bytes()), overrides)
    }

    fn text(text: &str) -> Self {
        Self::with(text, Overrides::default())
    }

    fn file(path: &Path) -> Self {
        Self::from_source(Source::file(path).unwrap(), Overrides::default())
    }

    fn messages(&self) -> String {
        self.log.entries().iter().map(|(diagnostic, _)| format!("{diagnostic}\n")).collect()
    }

    /// The only scene, which must have loaded without a word.
    fn clean(mut self) -> Scene {
        assert_eq!(self.messages(), "");
        assert_eq!(self.scenes.len(), 1);
        self.scenes.remove(0)
    }

    #[track_caller]
    fn assert_error(&self, parts: &[&str]) {
        let messages = self.messages();
        assert!(self.log.has_errors(), "no error in {messages}");
        for part in parts {
            assert!(messages.contains(part), "{part:?} is not in {messages}");
        }
    }
}

fn world(contents: &str) -> Vec<Object> {
    Loaded::text(&format!("WorldBegin {contents} WorldEnd")).clean().objects
}

fn origin(object: &Object) -> [f64; 3] {
    object.placement.to_camera.transform_point3(DVec3::ZERO).into()
}

#[track_caller]
fn assert_near<const N: usize>(found: impl Into<[f64; N]>, expected: [f64; N]) {
    let found = found.into();
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?} is not {expected:?}");
}
