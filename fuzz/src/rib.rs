//! RIB, in text or binary: it is written out and read again, and goes through the graphics state.

use tomales_formats::{Encoding, RibReader, RibWriter};
use tomales_render::{Input, Log, Observer};
use tomales_scene::Scene;
use tomales_scene::ri::{Nowhere, Reader, Request, Sink, Source};

use crate::{Workshop, scene, seeds};

/// Keeps a scene from rendering or writing anything.
struct OnlyReading;

impl Observer for OnlyReading {
    fn wants_frame(&self, _: &Scene) -> bool {
        false
    }

    fn wants_map(&self) -> bool {
        false
    }
}

pub fn run(workshop: &Workshop, bytes: &[u8]) -> Log {
    let requests = read(bytes);
    let text = write(&requests, Encoding::Text);
    for written in [&text, &write(&requests, Encoding::Binary)] {
        let again = write(&read(written), Encoding::Text);
        assert_eq!(String::from_utf8_lossy(&again), String::from_utf8_lossy(&text), "converting changes it");
    }
    let mut settings = workshop.settings([1, 1], None);
    (settings.overrides.resolution, settings.overrides.pixel_samples) = (None, None);
    let (renderer, log) = workshop.renderer(settings);
    renderer.render(&Input::Bytes(bytes.into()), &OnlyReading);
    log
}

pub fn read(bytes: &[u8]) -> Vec<Request> {
    let mut requests = Vec::new();
    let _ = RibReader.read(Source::new("input.rib", bytes), &mut requests, &Log::default());
    requests
}

pub fn write(requests: &[Request], encoding: Encoding) -> Vec<u8> {
    let mut writer = RibWriter::new(Vec::new(), encoding);
    assert!(requests.iter().all(|request| writer.request(request.clone(), &Nowhere).is_continue()));
    writer.finish().unwrap()
}

pub fn text_seeds() -> Vec<Vec<u8>> {
    let options = scene::OPTIONS.iter().map(|piece| format!("{piece}\nWorldBegin WorldEnd\n"));
    let worlds = scene::ATTRIBUTES
        .iter()
        .chain(&*scene::PRIMITIVES)
        .map(|piece| format!("WorldBegin\n{piece}\nWorldEnd\n"));
    let files = ["examples/tutorial", "fuzz/seeds/rib"].map(|folder| seeds::files(folder, "rib"));
    options.chain(worlds).map(String::into_bytes).chain(files.concat()).collect()
}

pub fn binary_seeds() -> Vec<Vec<u8>> {
    let converted = text_seeds().into_iter().map(|text| write(&read(&text), Encoding::Binary));
    // The codes that the writer has no use for: fixed point, a double, and strings by number.
    let others = b"Translate\x85\x01\x80\x8b\0\x01\0\0\xa5\x3f\xf0\0\0\0\0\0\0\
        \xcd\x01\x95matte\xce\x01\x02\xa0\x02Kd Surface\xcf\x01\xd0\x01\x02\xc9\0\x01\x3f\0\0\0";
    converted.chain([others.to_vec()]).collect()
}
