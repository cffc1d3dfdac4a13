//! The viewer without a browser: drafts against final pictures, explanations, and the server's answers.

mod client;
mod drafts;
mod explanations;
mod guards;
mod studio;

use std::sync::Mutex;

use tomales_render::{Destination, Image, Input, Log, Observer, Outcome, Renderer, Settings};
use tomales_scene::Scene;

#[derive(Default)]
struct Keeper(Mutex<Option<Scene>>);

impl Observer for Keeper {
    fn wants_frame(&self, scene: &Scene) -> bool {
        *self.0.lock().unwrap() = Some(scene.clone());
        true
    }
}

/// A scene as it was read, and its picture.
fn render(rib: &str, settings: Settings) -> (Scene, Image) {
    let (keeper, log) = (Keeper::default(), Log::default());
    let renderer =
        Renderer::new(Settings { destination: Destination::Memory, ..settings }, log.clone()).unwrap();
    let mut report = renderer.render(&Input::Bytes(rib.into()), &keeper);
    assert_eq!(report.outcome, Outcome::Complete, "{log:?}");
    (keeper.0.into_inner().unwrap().unwrap(), report.frames.remove(0).images.remove(0))
}
