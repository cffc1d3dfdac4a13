//! Chooses a reader by the name of the file.

use std::path::Path;

use tomales_diagnostics::Log;
use tomales_scene::ri::{Flow, Reader, Sink, Source};

use crate::{RibReader, mitsuba, model};

/// Reads RIB, Mitsuba's XML and models. Whatever has no known extension is RIB.
#[derive(Clone, Copy, Debug, Default)]
pub struct SceneReader;

enum Format {
    Rib,
    Mitsuba,
    Model(model::Format),
}

impl Format {
    fn of(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let extension = Path::new(name.strip_suffix(".gz").unwrap_or(&name)).extension();
        match extension.and_then(|extension| extension.to_str()).unwrap_or_default() {
            "xml" => Self::Mitsuba,
            other => model::Format::with_extension(other).map_or(Self::Rib, Self::Model),
        }
    }
}

impl SceneReader {
    /// Whether a file of this name is read as RIB.
    pub fn is_rib(name: &str) -> bool {
        matches!(Format::of(name), Format::Rib)
    }
}

impl Reader for SceneReader {
    fn read(&self, source: Source<'_>, sink: &mut dyn Sink, log: &Log) -> Flow {
        log.note_input(Path::new(&*source.name));
        let script = match Format::of(&source.name) {
            Format::Rib => return RibReader.read(source, sink, log),
            Format::Mitsuba => return mitsuba::read(source, sink, log),
            Format::Model(format) => format.read(source, log),
        };
        match script {
            Ok(script) => script.play(sink),
            Err(error) => {
                log.report(error);
                sink.damaged()
            }
        }
    }
}
