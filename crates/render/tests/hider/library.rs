//! The library's own promises: images in memory, Ri calls, rows as they come, and cancelling.

use std::fs;
use std::sync::Mutex;

use tomales_render::ri::{Parameters, Request};
use tomales_render::{
    Cancel, Destination, Input, Log, Observer, Outcome, Overrides, Renderer, Rows, Settings,
};

const BALL: &str = "Format 64 200 1 WorldBegin Translate 0 0 5 Sphere 0.5 -1 1 360 WorldEnd";

fn renderer(destination: Destination) -> Renderer {
    Renderer::new(Settings { destination, ..Settings::default() }, Log::default()).unwrap()
}

fn rib(text: &str) -> Input {
    Input::Bytes(text.into())
}

#[test]
fn an_image_in_memory_saves_as_its_display_would_and_writes_nothing_itself() {
    let folder = tempfile::tempdir().unwrap();
    let [scene, direct, saved] = ["a.rib", "direct.tif", "saved.tif"].map(|name| folder.path().join(name));
    let options = "CropWindow 0.2 0.9 0.3 0.6 Exposure 0.8 2.2";
    fs::write(&scene, format!("Display {direct:?} \"file\" \"rgba\" {options} {BALL}")).unwrap();
    let report = renderer(Destination::Memory).render(&Input::File(scene.clone()), &());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    report.frames[0].images[0].save(&saved, &Log::default()).unwrap();
    renderer(Destination::Files).render(&Input::File(scene), &());
    assert!(fs::read(direct).unwrap() == fs::read(saved).unwrap());
}

#[test]
fn calls_give_the_image_that_their_rib_gives_and_go_on_after_a_fault() {
    let renderer = renderer(Destination::Memory);
    let mut session = renderer.begin(&() as &dyn Observer, &Cancel::default());
    session.read(&rib("Format 64 200 1 WorldBegin")).unwrap();
    for _ in 0..2 {
        let error = session.call(Request::Rotate { angle: 1.0, axis: [0.0; 3] }).unwrap_err();
        assert!(error.message.contains("axis"), "{error}");
    }
    session.call(Request::Translate { offset: [0.0, 0.0, 5.0] }).unwrap();
    let parameters = Parameters::default();
    session.call(Request::Sphere { radius: 0.5, z_min: -1.0, z_max: 1.0, sweep: 360.0, parameters }).unwrap();
    session.call(Request::WorldEnd).unwrap();
    let called = session.take_frames().remove(0).images;
    assert_eq!(session.finish().outcome, Outcome::Incomplete);

    let read = renderer.render(&rib(BALL), &());
    assert_eq!(read.outcome, Outcome::Complete, "an earlier session's errors do not count");
    assert!(called == read.frames[0].images);
    assert_eq!([called[0].pixel(32, 100).unwrap()[3], called[0].pixel(0, 0).unwrap()[3]], [1.0, 0.0]);
}

#[derive(Default)]
struct Watcher {
    rows: Mutex<Vec<Rows>>,
    cancel: Option<Cancel>,
}

impl Observer for Watcher {
    fn wants_rows(&self) -> bool {
        true
    }

    fn rows(&self, rows: &Rows) {
        self.rows.lock().unwrap().push(rows.clone());
        self.cancel.iter().for_each(Cancel::cancel);
    }
}

#[test]
fn every_row_comes_once_and_a_cancelled_renderer_is_usable_again() {
    let renderer = renderer(Destination::Memory);
    let cancel = Cancel::default();
    let impatient = Watcher { cancel: Some(cancel.clone()), ..Watcher::default() };
    let report = renderer.render_until(&rib(&BALL.repeat(3)), &impatient, &cancel);
    assert_eq!(report.outcome, Outcome::Cancelled);
    assert!(report.frames.len() <= 1);

    let watcher = Watcher::default();
    let report = renderer.render(&rib(BALL), &watcher);
    let mut rows = watcher.rows.into_inner().unwrap();
    rows.sort_by_key(|rows| rows.image.window().top);
    let pixels: Vec<f32> = rows.iter().flat_map(|rows| rows.image.pixels()).copied().collect();
    assert!(pixels == report.frames[0].images[0].pixels());
}

#[test]
fn a_pass_still_reaches_the_frame_that_reads_it() {
    let folder = tempfile::tempdir().unwrap();
    let [scene, pass] = ["a.rib", "pass.tif"].map(|name| folder.path().join(name));
    let square = "Patch \"bilinear\" \"P\" [-2 -2 1  2 -2 1  -2 2 1  2 2 1]";
    let text = format!(
        "Format 8 8 1 FrameBegin 1 Display {pass:?} \"file\" \"rgb\"
        WorldBegin Color 0 1 0 Surface \"constant\" {square} WorldEnd FrameEnd
        WorldBegin LightSource \"ambientlight\" 1
        Surface \"paintedplastic\" \"texturename\" {pass:?} {square} WorldEnd"
    );
    fs::write(&scene, text).unwrap();
    let overrides = Overrides::default();
    let settings = Settings { overrides, destination: Destination::Memory, ..Settings::default() };
    let report = renderer(Destination::Files).with(settings, Log::default()).render(&Input::File(scene), &());
    let color = report.frames[1].images[0].pixel(4, 4).unwrap();
    assert!(color[0] == 0.0 && color[1] > 0.99, "{color:?}");
}
