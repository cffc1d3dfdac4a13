//! The two ends of a stream of requests: what reads scene files, and what consumes their requests.

use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use tomales_diagnostics::{Location, Log};

use super::Request;

/// Whether a sink wants further requests.
pub type Flow = ControlFlow<()>;

/// Takes requests in order: the graphics state, or a writer of scene files.
pub trait Sink {
    fn request(&mut self, request: Request, origin: &dyn Origin) -> Flow;

    /// Told that a request was left out, after its fault has been reported.
    fn damaged(&mut self) -> Flow {
        Flow::Continue(())
    }
}

impl Sink for Vec<Request> {
    fn request(&mut self, request: Request, _: &dyn Origin) -> Flow {
        self.push(request);
        Flow::Continue(())
    }
}

/// Where a request came from. It is asked only when there is something to report or to look for.
pub trait Origin {
    fn location(&self) -> Option<Location>;

    /// The folder of the file that holds the request.
    fn folder(&self) -> Option<Arc<Path>>;
}

/// The origin of a request that a program makes directly.
#[derive(Clone, Copy, Debug)]
pub struct Nowhere;

impl Origin for Nowhere {
    fn location(&self) -> Option<Location> {
        None
    }

    fn folder(&self) -> Option<Arc<Path>> {
        None
    }
}

/// The bytes of a scene or an archive.
pub struct Source<'a> {
    pub bytes: Box<dyn Read + Send + 'a>,
    /// What messages call it.
    pub name: Arc<str>,
    /// Where to look for the files that it names.
    pub folder: Option<Arc<Path>>,
    /// Whether reading may use other threads. It may not inside a hider's worker.
    pub parallel: bool,
    /// How many bytes there are, if that is known.
    pub length: Option<u64>,
    /// A model gets a camera and lights of its own unless it is an archive.
    pub is_archive: bool,
}

impl Source<'static> {
    pub fn file(path: &Path) -> std::io::Result<Self> {
        let file = std::fs::File::open(path)?;
        let length = Some(file.metadata()?).filter(|file| file.is_file()).map(|file| file.len());
        Ok(Self { folder: path.parent().map(Arc::from), length, ..Self::new(&path.to_string_lossy(), file) })
    }

    pub fn standard_input() -> Self {
        Self::new("<standard input>", std::io::stdin())
    }
}

impl<'a> Source<'a> {
    pub fn new(name: &str, bytes: impl Read + Send + 'a) -> Self {
        let (bytes, name) = (Box::new(bytes), name.into());
        Self { bytes, name, folder: None, parallel: true, length: None, is_archive: false }
    }
}

/// Turns bytes into requests. The graphics state reads archives through this and so knows no syntax.
pub trait Reader: Send + Sync {
    fn read(&self, source: Source<'_>, sink: &mut dyn Sink, log: &Log) -> Flow;
}
