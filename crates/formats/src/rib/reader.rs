//! Hands the requests of a stream to a sink, while another thread parses those that come next.

use std::path::Path;
use std::sync::Arc;

use tomales_diagnostics::{Location, Log, Severity};
use tomales_scene::ri::{Flow, Origin, Reader, Sink, Source};

use super::lexer::Lexer;
use super::page::Page;
use super::parser::{Batch, Ending, Item, Parser, unreadable};
use super::window::Window;
use crate::gzip::decompressed;

/// Reads RIB in text or binary, compressed with gzip or not.
#[derive(Clone, Copy, Debug, Default)]
pub struct RibReader;

impl Reader for RibReader {
    fn read(&self, source: Source<'_>, sink: &mut dyn Sink, log: &Log) -> Flow {
        let Source { bytes, name, folder, parallel, .. } = source;
        let stream = match decompressed(bytes) {
            Ok((stream, _)) => stream,
            Err(error) => {
                log.report(unreadable(&name, &error));
                return sink.damaged();
            }
        };
        let mut parser = Parser::new(Lexer::new(Window::new(stream, name.clone()), parallel), name);
        let (mut batch, mut next) = (Batch::default(), Batch::default());
        parser.fill(&mut batch);
        loop {
            match batch.ending {
                Ending::Stream => return deliver(&mut batch, &folder, sink, log),
                Ending::Full if parallel => rayon::in_place_scope(|scope| {
                    scope.spawn(|_| parser.fill(&mut next));
                    deliver(&mut batch, &folder, sink, log)
                })?,
                Ending::Full | Ending::World => {
                    deliver(&mut batch, &folder, sink, log)?;
                    parser.fill(&mut next);
                }
            }
            std::mem::swap(&mut batch, &mut next);
        }
    }
}

fn deliver(batch: &mut Batch, folder: &Option<Arc<Path>>, sink: &mut dyn Sink, log: &Log) -> Flow {
    for item in batch.items.drain(..) {
        match item {
            Item::Request(request, mark) => {
                sink.request(request, &Marked { pages: &batch.pages, mark, folder })?
            }
            Item::Report(diagnostic) => {
                let is_loss = diagnostic.severity == Severity::Error;
                log.report(diagnostic);
                if is_loss {
                    sink.damaged()?;
                }
            }
        }
    }
    Flow::Continue(())
}

struct Marked<'a> {
    pages: &'a [Page],
    mark: usize,
    folder: &'a Option<Arc<Path>>,
}

impl Origin for Marked<'_> {
    fn location(&self) -> Option<Location> {
        Page::find(self.pages.iter(), self.mark)
    }

    fn folder(&self) -> Option<Arc<Path>> {
        self.folder.clone()
    }
}
