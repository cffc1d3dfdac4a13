//! Resumes a path-traced frame from a checkpoint.
//!
//! A checkpoint is mostly its fingerprint of the scene, which would take nearly all the mutations.
//! So an input is a checkpoint without that.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use tomales_render::{Hider, Input, Log};

use crate::Workshop;

const SCENE: &[u8] = b"Projection \"perspective\" WorldBegin Disk 2 1 360 WorldEnd";
const FINGERPRINT: Range<usize> = 76..76 + 4096 * 8;

pub fn run(workshop: &Workshop, bytes: &[u8]) -> Log {
    let (head, tail) = bytes.split_at(FINGERPRINT.start.min(bytes.len()));
    let fingerprint = if tail.is_empty() { &[] } else { &sound()[FINGERPRINT] };
    let given = [head, fingerprint, tail].concat();
    let file = workshop.write("checkpoint", &given);
    let log = render(workshop, &file, 2);
    if log.has_errors() {
        assert!(fs::read(file).unwrap() == given, "a refused checkpoint is changed");
    }
    log
}

pub fn seeds() -> Vec<Vec<u8>> {
    vec![[&sound()[..FINGERPRINT.start], &sound()[FINGERPRINT.end..]].concat()]
}

fn sound() -> &'static [u8] {
    static SOUND: OnceLock<Vec<u8>> = OnceLock::new();
    SOUND.get_or_init(|| {
        let workshop = Workshop::default();
        let file = workshop.folder().join("checkpoint");
        render(&workshop, &file, 1);
        fs::read(file).unwrap()
    })
}

fn render(workshop: &Workshop, checkpoint: &Path, samples: u32) -> Log {
    let mut settings = workshop.settings([17, 1], Some(Hider::Path));
    settings.overrides.pixel_samples = Some([samples, 1]);
    settings.paths.checkpoint = Some(checkpoint.into());
    workshop.render(&Input::Bytes(SCENE.into()), settings).1
}
