//! Passes: frames whose pictures the scene itself reads. The user's size, crop and output are not for them.
//!
//! A scene file is read ahead to find its passes. One that this misses is caught when its picture is read.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use tomales_diagnostics::{Diagnostic, Log};
use tomales_formats::{RibReader, SceneReader};
use tomales_image::{file_name, find};
use tomales_scene::ri::{Flow, Origin, Reader, Request, Sink, Source};

/// A larger scene file is not read ahead.
const MOST_BYTES: u64 = 16 << 20;

/// The displays, by frame number and name, whose files the scene names as inputs.
pub fn read_ahead(scene: &Path) -> HashSet<(Option<i32>, String)> {
    if !SceneReader::is_rib(&scene.to_string_lossy()) {
        return HashSet::new();
    }
    // A pipe can be read only once.
    let is_small = scene.metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES);
    let Some(Ok(bytes)) = is_small.then(|| fs::read(scene)) else { return HashSet::new() };
    let has_one_step = |text: &str| text.matches("WorldBegin").nth(1).is_none() && !text.contains("Make");
    if str::from_utf8(&bytes).is_ok_and(has_one_step) {
        return HashSet::new();
    }
    let mut survey = Survey::default();
    // Faults are reported when the scene is read in earnest.
    let _ = RibReader.read(Source::new("", &bytes[..]), &mut survey, &Log::default());
    let earlier = survey.displays.drain(..survey.readable);
    earlier.filter(|(_, name)| survey.inputs.contains(file_name(name.trim_start_matches('+')))).collect()
}

#[derive(Default)]
struct Survey {
    frame: Option<i32>,
    displays: Vec<(Option<i32>, String)>,
    /// How many of them belong to worlds that have ended, and how many to those with a world or a map after them.
    ended: usize,
    readable: usize,
    /// Whatever may be the name of an input, without its folders.
    inputs: HashSet<String>,
}

impl Sink for Survey {
    fn request(&mut self, request: Request, _: &dyn Origin) -> Flow {
        match request {
            Request::FrameBegin { number } => self.frame = Some(number.unwrap_or(0)),
            Request::FrameEnd => self.frame = None,
            Request::WorldEnd => (self.readable, self.ended) = (self.ended, self.displays.len()),
            Request::Display { name, .. } => self.displays.push((self.frame, name)),
            request => {
                if request.kind().name().starts_with("Make") {
                    self.readable = self.ended;
                }
                let mut values = Vec::new();
                request.into_values(&mut values);
                // A bare word, such as the name of a shader or an object, is no sign of a picture.
                let texts = values.iter().flat_map(|value| value.texts()).filter(|text| text.contains('.'));
                self.inputs.extend(texts.map(|text| file_name(text).to_owned()));
            }
        }
        Flow::Continue(())
    }
}

/// The pictures that the user's options have changed or kept from being written, by file name.
#[derive(Default)]
pub struct Altered(HashMap<String, Vec<PathBuf>>);

impl Altered {
    pub fn set(&mut self, picture: &Path, is_altered: bool) {
        let namesakes = self.0.entry(file_name(&picture.to_string_lossy()).into()).or_default();
        namesakes.retain(|other| other != picture);
        namesakes.extend(is_altered.then(|| picture.into()));
    }

    /// Refuses an input that is one of them.
    pub fn check(&self, input: &str, folders: &[PathBuf]) -> Result<(), Diagnostic> {
        let mut namesakes = self.0.get(file_name(input)).into_iter().flatten();
        let is_input = |picture: &&PathBuf| {
            find(input, folders)
                .map_or(true, |found| found.canonicalize().ok() == picture.canonicalize().ok())
        };
        namesakes.find(is_input).map_or(Ok(()), |picture| Err(altered(picture)))
    }
}

pub fn altered(picture: &Path) -> Diagnostic {
    Diagnostic::error(format!(
        "the scene reads `{}`, but the command line's options changed the frame that makes it",
        picture.display()
    ))
    .with_note("render that frame without them, and then choose the later frames with `--frames`")
}
